//! The rows of a branch or commit picker.

use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::canvas::{Canvas, take_left, take_top};
use super::clock::ago;
use super::theme::{Ink, Theme};
use super::wrap::{Row, Spans, fit, spread, wrap};
use crate::app::{Pane, Picker, Picking, StartScreen};

/// Narrower than this, a row has room for its name only.
const DETAILED: usize = 56;

pub fn title(picker: &Picker, start: &StartScreen) -> String {
    let branch = start.survey().and_then(|survey| survey.as_ref().ok()?.branch.as_deref()).unwrap_or("HEAD");
    match picker.picking {
        Picking::Base if start.leaves_disk_out => format!("Base branch for {branch}, commits only"),
        Picking::Base => format!("Base branch for {branch}"),
        Picking::Commit => format!("A commit of {branch}, or a range"),
    }
}

pub fn draw(canvas: &mut Canvas, mut area: Rect, picker: &Picker, start: &StartScreen) {
    let (theme, now, width) = (canvas.theme, canvas.now, usize::from(area.width));
    let tally = picker.tally().map(|(matching, all)| theme.muted.on(format!("{matching} of {all}")));
    let mut line = take_top(&mut area, 1);
    canvas.row(line, &spread(vec![theme.selected.on("›")], tally.clone().into_iter().collect(), width));
    take_left(&mut line, 2);
    line.width = line.width.saturating_sub(tally.map_or(0, |tally| tally.width() as u16 + 1));
    picker.query.widget().render(line, canvas.buffer);

    let typed = picker.query.text();
    let matching = picker.tally().map_or(0, |(matching, _)| matching);
    if matching == 0 {
        let said = match picker.tally() {
            None => vec![theme.muted.on("Reading the repository…")],
            Some(_) if typed.is_empty() => {
                vec![theme.muted.on("There is nothing to list. Type a name that git knows.")]
            }
            Some(_) => vec![theme.selected.on(format!("▸ {typed}")), theme.muted.on("  as typed, for git to look up")],
        };
        return canvas.rows(area, &wrap(&said, width));
    }
    canvas.list(Pane::Dialog, area, matching, picker.selected, |place| {
        let Some(choice) = picker.choice(place) else {
            return Row::default();
        };
        let (cursor, ink) = theme.cursor(place == picker.selected, true);
        let column = |text: String, cells| fit(vec![theme.muted.on(text)], cells);
        let age = column(format!(" {}", ago(choice.at, now)), 15);
        let details = match picker.picking {
            _ if width < DETAILED => Vec::new(),
            Picking::Commit => [column(choice.origin.clone(), 12), age].concat(),
            Picking::Base => {
                let ahead = start.distance(choice.tip).map(|commits| format!("{commits:>5} ahead"));
                [column(choice.origin.clone(), 7), age, column(ahead.unwrap_or_default(), 11)].concat()
            }
        };
        spread([vec![cursor], lit(&choice.label, &picker.lit_letters(choice), ink, theme)].concat(), details, width)
    });
}

fn lit(label: &str, places: &[usize], ink: Ink, theme: &Theme) -> Spans {
    let letters: Vec<_> = label.chars().enumerate().map(|(place, letter)| (places.contains(&place), letter)).collect();
    let runs = letters.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let ink = if run[0].0 { theme.matched } else { ink };
        ink.on(run.iter().map(|(_, letter)| letter).collect::<String>())
    });
    runs.collect()
}
