//! The stats screen: a table, and under it the selected row's chart and rates.

mod bar;
mod chart;
mod comparison;
mod detail;
mod table;

use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, Labels, inner_width, take_bottom, take_left, take_top};
use super::marks;
use super::theme::{Ink, Theme};
use super::wrap::{Row, Spans, clip, fit, hang, spread, width_of, wrap};
use crate::app::{Action, Pane, Panel, StatsAction, StatsScreen, Tab};
use crate::config::Severity;
use crate::review::stats::{self, Figures};
use crate::review::{Member, SeatId};

/// The borders and the row of headings.
const TABLE_TRIM: usize = 3;
const LEAST_CHART_ROWS: usize = 11;
const DETAIL_ROWS: usize = 13;
const LEAST_CHART_COLUMNS: u16 = 30;
const LEGEND_COLUMN: usize = 11;

pub fn draw(canvas: &mut Canvas, mut area: Rect, screen: &StatsScreen, panel: &Panel) {
    let theme = canvas.theme;
    draw_header(canvas, take_top(&mut area, 1).inner(Margin::new(1, 0)), screen);
    let labels = Labels { title: tabs(screen, theme), has_focus: true, ..Labels::default() };
    let Some(figures) = &screen.figures else {
        let inner = canvas.frame(area, labels);
        return canvas.row(inner, &theme.muted.on("Reading the saved reviews…").into());
    };
    if screen.tab == Tab::Notes || figures.is_empty() {
        let width = inner_width(area);
        let lead = if figures.is_empty() { nothing_yet(canvas, width) } else { Vec::new() };
        let legend = if screen.tab == Tab::Notes { legend(width, theme) } else { Vec::new() };
        let parts = [lead, remarks(figures, width, theme), legend].into_iter().filter(|part| !part.is_empty());
        let inner = canvas.frame(area, labels);
        return canvas.scrolled(Pane::Stats, inner, &[&parts.collect::<Vec<_>>().join(&Row::default())], screen.notes);
    }

    // As tall as the longest table, so that the chart stays put from tab to tab.
    let longest = Tab::ALL.iter().map(|tab| tab.rows(figures).len()).max().unwrap_or(0);
    let room = usize::from(area.height).saturating_sub(LEAST_CHART_ROWS + 1).max(TABLE_TRIM + 2);
    let ink_of = |row: &stats::Row| ink(row, screen.tab, panel, theme);
    table::draw(canvas, take_top(&mut area, (longest + TABLE_TRIM).min(room)), labels, screen, ink_of);

    let mut remarks = remarks(figures, usize::from(area.width).saturating_sub(2), theme);
    let spare = usize::from(area.height).saturating_sub(LEAST_CHART_ROWS);
    let shown = remarks.len().min(spare.min(2).max(spare / 2));
    let mut strip = take_bottom(&mut area, shown).inner(Margin::new(1, 0));
    canvas.rows(strip, &remarks);
    if (1..remarks.len()).contains(&shown) {
        let last = remarks.swap_remove(shown - 1);
        let more = canvas.pointer(Action::Stats(StatsAction::Notes), "more");
        canvas.row(take_bottom(&mut strip, 1), &spread(last.spans, more, strip.width.into()));
    }

    let Some(row) = screen.rows().get(screen.selected).copied().filter(|_| area.height > 2) else {
        return;
    };
    let detail_width = (area.width * 2 / 5).clamp(40, 56);
    if let Some(width) = area.width.checked_sub(detail_width).filter(|width| *width >= LEAST_CHART_COLUMNS) {
        chart::draw(canvas, take_left(&mut area, width), row, screen, &figures.calendar);
    }
    if let Some(rows) = usize::from(area.height).checked_sub(DETAIL_ROWS).filter(|rows| *rows > screen.rows().len()) {
        comparison::draw(canvas, take_bottom(&mut area, rows), screen, ink_of);
    }
    detail::draw(canvas, area, row, ink_of(row), screen.tally_of(row));
}

fn draw_header(canvas: &mut Canvas, area: Rect, screen: &StatsScreen) {
    let (theme, figures, width) = (canvas.theme, screen.figures.as_ref(), usize::from(area.width));
    let title = figures.map_or(&screen.inquiry, |figures| &figures.inquiry).title();
    let left =
        vec![theme.selected.on("magpie"), theme.strong.on("  stats"), theme.muted.on(" › "), theme.text.on(title)];
    let right = match figures {
        _ if screen.is_asking_forge => vec![theme.warning.on("reading the forge…")],
        Some(figures) => clip(vec![theme.muted.on(figures.headline())], width.saturating_sub(width_of(&left) + 2)),
        None => Vec::new(),
    };
    canvas.row(area, &spread(left, right, width));
}

fn tabs(screen: &StatsScreen, theme: &Theme) -> Spans {
    let named = Tab::ALL.map(|tab| {
        let name = format!("{tab:?}");
        vec![if tab == screen.tab { theme.selected.on(format!("[{name}]")) } else { theme.muted.on(name) }]
    });
    named.join(&theme.muted.on(" "))
}

/// A seat of today's panel has the colour that it has in a review.
fn ink(row: &stats::Row, tab: Tab, panel: &Panel, theme: &Theme) -> Ink {
    let seat = panel.seats.iter().position(|seat| seat.name == row.name).filter(|_| row.model.is_some());
    let severity =
        Severity::ALL.into_iter().find(|severity| tab == Tab::Severities && severity.to_string() == row.name);
    seat.map(|place| theme.member(Member::Seat(SeatId(place))))
        .or(severity.map(|severity| theme.severity(severity)))
        .unwrap_or(theme.text)
}

fn nothing_yet(canvas: &Canvas, width: usize) -> Vec<Row> {
    let ways = [
        (StatsAction::CyclePeriod, "tries another period"),
        (StatsAction::ToggleAll, "counts every repository"),
        (StatsAction::ToggleForge, "reads our threads on the forge, for reviews in CI or by the bot"),
    ];
    let ways = ways.into_iter().flat_map(|(action, what)| wrap(&canvas.pointer(Action::Stats(action), what), width));
    let said = wrap(&[canvas.theme.text.on("No review is on record. Each one that you run is counted here.")], width);
    said.into_iter().chain([Row::default()]).chain(ways).collect()
}

/// The most pressing first.
fn remarks(figures: &Figures, width: usize, theme: &Theme) -> Vec<Row> {
    let (warnings, notes) = (figures.warnings(), figures.notes());
    let advice = figures
        .advice
        .iter()
        .flat_map(|text| hang(&[theme.accent.on("→ ")], &marks::with_code(text, theme.text, theme), width));
    let warnings = warnings.iter().flat_map(|text| marks::caveat(text, width, theme));
    warnings.chain(advice).chain(notes.iter().flat_map(|text| marks::note(text, width, theme))).collect()
}

fn legend(width: usize, theme: &Theme) -> Vec<Row> {
    let explain =
        |(word, meaning)| hang(&fit(vec![theme.strong.on(word)], LEGEND_COLUMN), &[theme.text.on(meaning)], width);
    Figures::LEGEND.into_iter().flat_map(explain).collect()
}
