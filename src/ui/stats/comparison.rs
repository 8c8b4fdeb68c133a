//! The chart's measure for every row of the table, side by side.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::bar::{Bar, RIGHTWARD, key, title};
use crate::app::StatsScreen;
use crate::review::stats;
use crate::ui::canvas::{Canvas, Labels};
use crate::ui::theme::Ink;
use crate::ui::wrap::{Row, blanks, fit};

/// The panel's row is the sum of the rest, and would dwarf them.
pub fn draw(canvas: &mut Canvas, area: Rect, screen: &StatsScreen, ink_of: impl Fn(&stats::Row) -> Ink) {
    let (theme, rows) = (canvas.theme, screen.rows().split_off(1));
    let mut labels = Labels::titled(&title(screen.chart), false, theme);
    labels.title.push(theme.muted.on(" side by side"));
    let inner = canvas.frame(area, labels);
    let (width, key) = (usize::from(inner.width), key(screen.chart, theme));
    let bars: Vec<_> = rows.iter().map(|row| Bar::of(screen.tally_of(row), screen.chart)).collect();
    let names = rows.iter().map(|row| row.label.width()).max().unwrap_or(0).min(width / 3);
    let captions = bars.iter().map(|bar| bar.caption.width()).max().unwrap_or(0);
    let longest = bars.iter().map(Bar::value).fold(f64::EPSILON, f64::max);
    let cells_per_unit = width.saturating_sub(names + captions + 2) as f64 / longest;
    let lines = rows.iter().zip(&bars).map(|(row, bar)| {
        let name = fit(vec![ink_of(row).on(&row.label)], names).into_iter().chain([blanks(1)]);
        let cells = bar.cells(cells_per_unit, &key, RIGHTWARD).into_iter().map(|(glyph, ink)| ink.on(glyph));
        name.chain(cells).chain([theme.muted.on(format!(" {}", bar.caption))]).collect::<Row>()
    });
    let gaps = usize::from(2 * rows.len() <= usize::from(inner.height) + 1);
    let spaced = lines.flat_map(|line| std::iter::once(line).chain(std::iter::repeat_n(Row::default(), gaps)));
    canvas.rows(inner, &spaced.collect::<Vec<_>>());
}
