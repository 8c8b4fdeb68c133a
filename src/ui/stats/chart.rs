//! One row over time, as bars. The parts of a stacked bar differ in their glyph as well as in their colour.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::app::{Chart, StatsScreen};
use crate::review::stats::{self, Calendar, Count, TOO_FEW, Tally};
use crate::text::dollars;
use crate::ui::canvas::{Canvas, Labels, inner_width, take_bottom};
use crate::ui::theme::{Ink, Theme};
use crate::ui::wrap::{Row, Spans, blanks, width_of};

const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const WIDEST_SLOT: usize = 9;
/// Stands over a bar whose height is not known.
const UNKNOWN: &str = "?";

#[derive(Default)]
struct Bar {
    /// From the bottom.
    parts: Vec<f64>,
    caption: String,
}

impl Bar {
    fn of(tally: &Tally, chart: Chart) -> Self {
        let counted = |parts: &[usize]| Self {
            parts: parts.iter().map(|part| *part as f64).collect(),
            caption: Some(parts.iter().sum::<usize>())
                .filter(|sum| *sum > 0)
                .map(|sum| sum.to_string())
                .unwrap_or_default(),
        };
        let measured = |value: f64, caption: Option<String>| Self {
            parts: vec![value],
            caption: caption.unwrap_or_else(|| UNKNOWN.to_owned()),
        };
        match (chart, tally.rates().wrong, tally.spend) {
            (Chart::Outcomes, ..) => {
                counted(&[tally.count(Count::Accepted), tally.open(), tally.count(Count::Dismissed), tally.folded])
            }
            (Chart::Of(count), ..) => counted(&[tally.count(count)]),
            (Chart::WrongRate, rate, _) if rate.whole > 0 => measured(rate.value().unwrap_or(0.0), rate.percent()),
            (Chart::Cost, _, Some(spend)) => measured(spend.priced_usd, spend.usd().map(dollars)),
            (Chart::Cost, _, None) if tally.count(Count::Raised) > 0 => measured(0.0, None),
            (Chart::WrongRate | Chart::Cost, ..) => Self::default(),
        }
    }

    fn value(&self) -> f64 {
        self.parts.iter().sum()
    }

    /// Its cells from the bottom. Whatever is more than nothing shows.
    fn cells(&self, rows_per_unit: f64, key: &[Part]) -> Vec<(&'static str, Ink)> {
        let steps =
            |value: f64, per_row: f64| ((value * rows_per_unit * per_row).round() as usize).max((value > 0.0).into());
        if let [Part { ink, .. }] = key {
            let eighths = steps(self.value(), 8.0);
            return (0..eighths.div_ceil(8)).map(|row| (EIGHTHS[(eighths - row * 8).min(8)], *ink)).collect();
        }
        // Each cell is of the part that lies at its middle.
        let rows = steps(self.value(), 1.0);
        let part_at = |row: usize| {
            let mut left = (row as f64 + 0.5) / rows as f64 * self.value();
            let holds_it = |(size, _): &(&f64, &Part)| {
                left -= **size;
                left < 0.0
            };
            self.parts.iter().zip(key).find(holds_it).map(|(_, part)| (part.glyph, part.ink))
        };
        (0..rows).filter_map(part_at).collect()
    }
}

struct Part {
    glyph: &'static str,
    ink: Ink,
    /// `None` for the findings that are still open.
    count: Option<Count>,
}

fn key(chart: Chart, theme: &Theme) -> Vec<Part> {
    let part = |glyph, ink, count| Part { glyph, ink, count };
    let whole = |ink| vec![part(EIGHTHS[8], ink, None)];
    match chart {
        Chart::Outcomes => vec![
            part("█", theme.good, Some(Count::Accepted)),
            part("▓", theme.accent, None),
            part("▒", theme.bad, Some(Count::Dismissed)),
            part("░", theme.muted, Some(Count::Refuted)),
        ],
        Chart::WrongRate | Chart::Of(Count::Refuted | Count::Dismissed) => whole(theme.bad),
        Chart::Of(Count::Confirmed | Count::Fixed | Count::Accepted) => whole(theme.good),
        Chart::Cost | Chart::Of(_) => whole(theme.accent),
    }
}

fn legend(chart: Chart, key: &[Part], has_unknown: bool, width: usize, theme: &Theme) -> Spans {
    let named = |word: fn(Count) -> &'static str| {
        let part =
            |part: &Part| vec![part.ink.on(part.glyph), blanks(1), theme.muted.on(part.count.map_or("open", word))];
        key.iter().map(part).collect::<Vec<_>>().join(&blanks(1))
    };
    match chart {
        Chart::Outcomes => Some(named(Count::word))
            .filter(|whole| width_of(whole) <= width)
            .unwrap_or_else(|| named(Count::short_word)),
        Chart::WrongRate if has_unknown => vec![theme.muted.on(format!("{UNKNOWN} {TOO_FEW}"))],
        Chart::Cost if has_unknown => vec![theme.muted.on(format!("{UNKNOWN} some of its cost is unknown"))],
        _ => Vec::new(),
    }
}

pub fn draw(canvas: &mut Canvas, area: Rect, row: &stats::Row, screen: &StatsScreen, calendar: &Calendar) {
    let (theme, chart, width) = (canvas.theme, screen.chart, inner_width(area));
    let (bars, key): (Vec<_>, _) =
        (row.over_time.iter().map(|tally| Bar::of(tally, chart)).collect(), key(chart, theme));
    let measure = match chart {
        Chart::Outcomes => "Raised".to_owned(),
        Chart::WrongRate => "Share that was wrong".to_owned(),
        Chart::Cost => "Cost".to_owned(),
        Chart::Of(count) => format!("{count:?}"),
    };
    let tallest = bars.iter().max_by(|a, b| a.value().total_cmp(&b.value())).filter(|bar| bar.value() > 0.0);
    let labels = Labels {
        title: vec![theme.strong.on(measure), theme.muted.on(format!(" by {}", calendar.grain.noun()))],
        top_right: tallest
            .iter()
            .filter(|bar| bar.caption != UNKNOWN)
            .map(|bar| theme.muted.on(format!("peak {}", bar.caption)))
            .collect(),
        bottom: legend(chart, &key, bars.iter().any(|bar| bar.caption == UNKNOWN), width, theme),
        has_focus: false,
    };
    let mut inner = canvas.frame(area, labels);

    let slot = (width / bars.len()).clamp(1, WIDEST_SLOT);
    let (thickness, fitting) = (slot - usize::from(slot > 1), (width / slot).min(bars.len()));
    let first = (bars.len() - fitting).min(screen.bar.unwrap_or(usize::MAX));
    let in_view = first..first + fitting;
    canvas.row(take_bottom(&mut inner, 1), &dates(calendar, in_view.clone(), slot, width, theme));
    let centred = |text: Span<'static>| {
        let before = thickness.saturating_sub(text.width()).div_ceil(2).min(slot - text.width());
        [blanks(before), text.clone(), blanks(slot - before - text.width())]
    };
    let axis = in_view.clone().flat_map(|bar| match screen.bar == Some(bar) {
        true => [theme.selected.on("▲".repeat(thickness)), theme.border.on("─".repeat(slot - thickness))],
        false => [theme.border.on("─".repeat(slot)), blanks(0)],
    });
    canvas.row(take_bottom(&mut inner, 1), &axis.collect());

    // The top row is for the tallest bar's caption.
    let height = usize::from(inner.height);
    let rows_per_unit = tallest.map_or(0.0, |bar| height.saturating_sub(1) as f64 / bar.value());
    let has_captions = bars.iter().all(|bar| bar.caption.width() <= thickness);
    let cells: Vec<_> = bars[in_view].iter().map(|bar| (bar, bar.cells(rows_per_unit, &key))).collect();
    let level = |level: usize| -> Row {
        let slots = cells.iter().flat_map(|(bar, cells)| match cells.get(level) {
            Some((glyph, ink)) => centred(ink.on(glyph.repeat(thickness))),
            None if level == cells.len() && (has_captions || bar.caption == UNKNOWN) => {
                centred(theme.muted.on(&bar.caption))
            }
            None => centred(blanks(0)),
        });
        slots.collect()
    };
    canvas.rows(inner, &(0..height).rev().map(level).collect::<Vec<_>>());
}

/// Under as many bars as there is room for.
fn dates(calendar: &Calendar, bars: std::ops::Range<usize>, slot: usize, width: usize, theme: &Theme) -> Row {
    let widest = bars.clone().map(|bar| calendar.label(bar).width()).max().unwrap_or(0);
    let step = (widest + 2).div_ceil(slot);
    let labels = bars.step_by(step).map(|bar| calendar.label(bar)).enumerate();
    let fitting = labels.filter(|(place, label)| place * step * slot + label.width() <= width);
    fitting.map(|(_, label)| theme.muted.on(format!("{label:0$}", step * slot))).collect()
}
