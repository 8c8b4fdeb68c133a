//! A row for each seat, lens or severity. A narrow window gets short headings, and then loses columns from the right.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::app::{Pane, StatsScreen};
use crate::review::stats::{self, Count, Price, TOO_FEW, Tally};
use crate::ui::canvas::{Canvas, Labels, inner_width, take_top};
use crate::ui::theme::{Ink, Theme};
use crate::ui::wrap::{Row, blanks, fit};

const CURSOR: usize = 2;
const LEAST_LABEL: usize = 10;
const MOST_LABEL: usize = 40;
const WIDEST_GAP: usize = 4;
/// The counts and the cost of each accepted finding. Headings are cut short to keep these.
const ESSENTIAL: usize = Count::ALL.len() + 1;

struct Column {
    /// In full, and short.
    headings: [&'static str; 2],
    cells: Vec<Span<'static>>,
}

impl Column {
    fn width(&self, form: usize) -> usize {
        self.cells.iter().map(Span::width).fold(self.headings[form].width(), usize::max)
    }
}

fn columns(tallies: &[&Tally], theme: &Theme) -> Vec<Column> {
    let column = |headings, cell: &dyn Fn(&Tally) -> Option<Span<'static>>| Column {
        headings,
        cells: tallies.iter().map(|tally| cell(tally).unwrap_or_else(|| theme.muted.on("–"))).collect(),
    };
    let counts = Count::ALL.map(|count| {
        column([count.word(), count.short_word()], &|tally| {
            let number = tally.count(count);
            Some(if number == 0 { theme.muted } else { theme.text }.on(number.to_string()))
        })
    });
    let each = |price: Price, text: String| match price.is_too_few {
        true => theme.muted.on(text + "?"),
        false => theme.text.on(text),
    };
    let rest = [
        column(["cost each", "each"], &|tally| match tally.price()? {
            price @ Price { usd: None, .. } => Some(theme.muted.on(price.cost())),
            price => Some(each(price, price.cost())),
        }),
        column(["time each", "time"], &|tally| tally.price().map(|price| each(price, price.time()))),
        column(["wrong"; 2], &|tally| {
            let wrong = Some(tally.rates().wrong).filter(|rate| rate.whole > 0)?;
            Some(
                wrong
                    .percent()
                    .map_or_else(|| theme.muted.on(wrong.counts() + "?"), |_| theme.text.on(wrong.to_string())),
            )
        }),
        column(["reviews"; 2], &|tally| tally.spend.map(|_| theme.text.on(tally.reviews.to_string()))),
        column(["cost"; 2], &|tally| tally.spend.map(|spend| theme.text.on(spend.cost()))),
    ];
    counts.into_iter().chain(rest).collect()
}

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    mut labels: Labels,
    screen: &StatsScreen,
    ink_of: impl Fn(&stats::Row) -> Ink,
) {
    let (theme, rows, width) = (canvas.theme, screen.rows(), inner_width(area));
    let mut columns = columns(&rows.iter().map(|row| screen.tally_of(row)).collect::<Vec<_>>(), theme);
    let longest_label = rows.iter().map(|row| row.label.width()).max().unwrap_or(0).min(MOST_LABEL);
    let needed = |columns: &[Column], form, gap| columns.iter().map(|column| column.width(form) + gap).sum::<usize>();
    let room = |label: usize| width.saturating_sub(CURSOR + longest_label.min(label));
    let (form, least_gap) = if needed(&columns[..ESSENTIAL], 0, 2) <= room(2 * LEAST_LABEL) { (0, 2) } else { (1, 1) };
    while needed(&columns, form, least_gap)
        > room(if columns.len() > ESSENTIAL { 2 * LEAST_LABEL } else { LEAST_LABEL })
    {
        columns.pop();
    }
    let gap =
        (least_gap..=WIDEST_GAP).rfind(|gap| needed(&columns, form, *gap) <= room(MOST_LABEL)).unwrap_or(least_gap);
    let label_width =
        width.saturating_sub(CURSOR + needed(&columns, form, gap)).min(longest_label.max(2 * LEAST_LABEL));
    let widths: Vec<_> = columns.iter().map(|column| column.width(form) + gap).collect();
    let line = |lead: Vec<Span<'static>>, cell: &dyn Fn(&Column) -> Span<'static>| -> Row {
        let cells =
            columns.iter().map(cell).zip(&widths).flat_map(|(cell, width)| [blanks(width - cell.width()), cell]);
        fit(lead, CURSOR + label_width).into_iter().chain(cells).collect::<Vec<_>>().into()
    };

    let bar = screen.figures.as_ref().zip(screen.bar).map(|(figures, bar)| figures.calendar.name(bar));
    labels.top_right.extend(bar.map(|name| theme.selected.on(name)));
    let has_doubt = columns.iter().flat_map(|column| &column.cells).any(|cell| cell.content.ends_with('?'));
    let doubt = if has_doubt { format!(" · ? {TOO_FEW}") } else { String::new() };
    labels.bottom.extend(
        (columns.len() >= ESSENTIAL).then(|| theme.muted.on(format!("each: for each accepted finding{doubt}"))),
    );
    let mut inner = canvas.frame(area, labels);
    canvas.row(take_top(&mut inner, 1), &line(Vec::new(), &|column| theme.muted.on(column.headings[form])));
    canvas.list(Pane::Stats, inner, rows.len(), screen.selected, |place| {
        let is_selected = place == screen.selected;
        let stress = |span: Span<'static>| if is_selected { span.patch_style(theme.strong.0) } else { span };
        let lead = vec![theme.cursor(is_selected, true).0, stress(ink_of(rows[place]).on(&rows[place].label))];
        line(lead, &|column| stress(column.cells[place].clone()))
    });
}
