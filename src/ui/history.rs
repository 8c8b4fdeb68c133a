//! Saved reviews: the history screen, and the start screen's recent ones.

use jiff::Timestamp;
use ratatui::layout::Rect;

use super::canvas::{Canvas, Labels, inner_width, take_bottom};
use super::clock::ago;
use super::marks;
use super::theme::{Ink, Theme};
use super::wrap::{Row, Spans, fit, spread, wrap};
use crate::app::{Action, History, Mode, Pane, StartAction};
use crate::review::sessions::Listing;
use crate::text::count;

const MOST_RECENT: usize = 3;
/// The menu and the panel come first.
const ROWS_BEFORE_RECENT: usize = Mode::ALL.len() + 11;
const WIDEST_ROW: usize = 136;

pub fn draw(canvas: &mut Canvas, area: Rect, history: &History) {
    let (theme, listed, width) = (canvas.theme, history.listed(), inner_width(area));
    let mut labels = Labels::titled("History", true, theme);
    labels.title.push(theme.muted.on(if history.shows_all { " · every repository" } else { " · this repository" }));
    labels.top_right.extend(listed.get(history.selected).map(|listing| theme.muted.on(&listing.id)));
    let (inner, now) = (canvas.frame(area, labels), canvas.now);
    if listed.is_empty() {
        let why = if history.is_read() {
            "No review has been saved here yet. Every review is."
        } else {
            "Reading the saved reviews…"
        };
        return canvas.rows(inner, &wrap(&[theme.muted.on(why)], width));
    }
    canvas.list(Pane::History, inner, listed.len(), history.selected, |place| {
        let (cursor, ink) = theme.cursor(place == history.selected, true);
        let (left, right) = describe(listed[place], history.shows_all, ink, now, theme);
        spread([vec![cursor], left].concat(), right, width.min(WIDEST_ROW))
    });
}

/// Draws at the bottom of `area` if there is room, and leaves it the rest.
pub fn draw_recent(canvas: &mut Canvas, area: &mut Rect, history: &History) {
    let (theme, width) = (canvas.theme, inner_width(*area).min(WIDEST_ROW));
    let room = usize::from(area.height).saturating_sub(ROWS_BEFORE_RECENT + 2).min(MOST_RECENT);
    let described = history.recent().take(room).map(|listing| describe(listing, false, theme.text, canvas.now, theme));
    let rows: Vec<Row> = described.map(|(left, right)| spread(left, right, width)).collect();
    if !rows.is_empty() {
        let labels = Labels {
            top_right: canvas.pointer(Action::Start(StartAction::Stats), "stats"),
            bottom: canvas.pointer(Action::Start(StartAction::History), "to open one"),
            ..Labels::titled("Recent", false, theme)
        };
        let inner = canvas.frame(take_bottom(area, rows.len() + 2), labels);
        canvas.rows(inner, &rows);
    }
}

fn describe(listing: &Listing, names_repository: bool, ink: Ink, now: Timestamp, theme: &Theme) -> (Spans, Spans) {
    let summary = match &listing.summary {
        Ok(summary) => summary,
        Err(error) => return (vec![theme.bad.on("unreadable  "), ink.on(error.to_string())], Vec::new()),
    };
    let verdict = summary.verdict.map_or_else(
        || theme.warning.on(if summary.is_held { "not started" } else { "cut short" }),
        |verdict| marks::verdict_ink(verdict, theme).on(verdict.to_string()),
    );
    let repository = summary.repository.file_name().filter(|_| names_repository);
    let repository = repository.map(|name| theme.muted.on(format!("{} › ", name.to_string_lossy())));
    let left = [
        fit(vec![theme.muted.on(ago(summary.started, now))], 15),
        fit(vec![verdict], 13),
        repository.into_iter().collect(),
        vec![ink.on(&summary.title)],
    ];
    let standing = match (summary.findings, summary.undecided) {
        (0, _) if summary.verdict.is_none() => String::new(),
        (0, _) => "no findings".to_owned(),
        (findings, 0) => format!("{}, triaged", count(findings, "finding")),
        (findings, left) => format!("{left} of {findings} left to triage"),
    };
    (left.concat(), vec![theme.muted.on(standing)])
}
