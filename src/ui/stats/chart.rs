//! One row over time, as bars.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::bar::{Bar, Part, UNKNOWN, UPWARD, key, title};
use crate::app::{Chart, StatsScreen};
use crate::review::stats::{self, Calendar, Count, TOO_FEW};
use crate::ui::canvas::{Canvas, Labels, inner_width, take_bottom, take_left};
use crate::ui::theme::Theme;
use crate::ui::wrap::{Row, Spans, blanks, width_of};

const WIDEST_SLOT: usize = 9;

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
    let tallest = bars.iter().max_by(|a, b| a.value().total_cmp(&b.value())).filter(|bar| bar.value() > 0.0);
    let labels = Labels {
        title: vec![theme.strong.on(title(chart)), theme.muted.on(format!(" by {}", calendar.grain.noun()))],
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
    let (in_view, margin) = (first..first + fitting, (width - fitting * slot) / 2);
    take_left(&mut inner, margin as u16);
    canvas.row(take_bottom(&mut inner, 1), &dates(calendar, in_view.clone(), slot, width - margin, theme));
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
    let cells: Vec<_> = bars[in_view].iter().map(|bar| (bar, bar.cells(rows_per_unit, &key, UPWARD))).collect();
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
