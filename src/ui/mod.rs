//! Draws an [`App`]. All that it keeps between frames is text that has already been laid out.

mod canvas;
mod chat;
mod clock;
mod cross_check;
mod diff;
mod features;
mod finding;
mod header;
mod highlight;
mod hints;
mod history;
mod jokes;
mod live;
mod markdown;
mod marks;
mod memo;
mod outcome;
mod overlay;
mod overview;
mod pages;
mod palette;
mod picker;
mod posting;
mod questions;
mod reproduction;
mod standing;
mod start;
mod stats;
mod theme;
mod themes;
mod timeline;
mod transcript;
mod triage;
mod wrap;

use jiff::Timestamp;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect, Size};
use ratatui::style::Color;

use canvas::{Canvas, take_bottom, take_top};
use memo::Memo;
use theme::Theme;
pub use themes::Themes;
use transcript::Transcripts;

use crate::app::{App, Asking, Overlay, ReviewScreen, Screen, View, Viewport};
use crate::review::Finding;

const LEAST_DRAWER_ROWS: usize = 13;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colours {
    Palette,
    /// For `NO_COLOR`. Bold, dim and reverse remain.
    None,
}

pub struct Ui {
    themes: Themes,
    /// Stands in for a broken theme.
    plain: Theme,
    colours: Colours,
    laid_out: LaidOut,
    /// Of the last frame.
    height: u16,
}

/// The rows of one review.
#[derive(Default)]
struct LaidOut {
    /// When the review was started and opened, and the theme.
    made_for: (Option<[Timestamp; 2]>, String),
    colouring: diff::Colouring,
    transcripts: Transcripts,
    finding: Memo<(Finding, Size)>,
    outcome: outcome::Prose,
    overview: Memo<overview::Revision>,
    dialogs: overlay::Memos,
}

impl Ui {
    pub fn new(colours: Colours, themes: Themes) -> Self {
        Self { themes, plain: Theme::default(), colours, laid_out: LaidOut::default(), height: 0 }
    }

    /// Uses the moment after a frame has gone out, so that the next one is quick.
    pub fn look_ahead(&mut self, app: &App) {
        if let Some(screen) = app.review_screen() {
            let theme = self.themes.get(app.theme()).unwrap_or(&self.plain);
            diff::look_ahead(screen, self.height.into(), &mut self.laid_out.colouring, theme);
        }
    }

    /// Fills an empty `buffer`, and returns where the panes came out.
    pub fn draw(&mut self, buffer: &mut Buffer, app: &App) -> Vec<Viewport> {
        let (theme, mut area) = (self.themes.get(app.theme()).unwrap_or(&self.plain), buffer.area);
        self.height = area.height;
        let made_for =
            (app.review_screen().map(|screen| [screen.review.started, screen.opened]), app.theme().to_owned());
        if self.laid_out.made_for != made_for {
            self.laid_out = LaidOut { made_for, ..LaidOut::default() };
        }
        let mut canvas = Canvas {
            buffer,
            theme,
            keymap: &app.keymap,
            shows_jokes: app.shows_jokes,
            is_chatting: matches!(app.overlay, Some(Overlay::Chat)),
            now: app.now,
            viewports: Vec::new(),
        };
        if let Some(banner) = &app.banner {
            let label = wrap::clip(vec![theme.banner.on(format!(" ◆ {banner}"))], area.width.into());
            canvas.row(take_top(&mut area, 1), &label.into());
        }
        let footer = take_bottom(&mut area, 1).inner(Margin::new(1, 0));
        let hints = hints::footer(app, footer.width.into(), theme);
        canvas.row(footer, &wrap::clip(hints.spans, footer.width.into()).into());
        match &app.screen {
            Screen::Blank => {}
            Screen::Start => {
                let mut above = area;
                history::draw_recent(&mut canvas, &mut above, &app.history);
                start::draw(&mut canvas, above, &app.start);
            }
            Screen::History => history::draw(&mut canvas, area, &app.history),
            Screen::Stats => stats::draw(&mut canvas, area, &app.stats, &app.start.panel),
            Screen::Review(screen) if canvas.is_chatting => {
                let drawer = (usize::from(area.height) / 2).max(LEAST_DRAWER_ROWS);
                chat::draw(&mut canvas, take_bottom(&mut area, drawer), app, screen, &mut self.laid_out.transcripts);
                self.laid_out.draw_review(&mut canvas, area, screen);
            }
            Screen::Review(screen) => self.laid_out.draw_review(&mut canvas, area, screen),
        }
        match &app.overlay {
            // The list is filtered as the user types, so nothing may cover it.
            Some(Overlay::Prompt(Asking::Filter, field)) => canvas.field(footer, field),
            Some(overlay) => overlay::draw(&mut canvas, area, app, overlay, &mut self.laid_out.dialogs),
            None => {}
        }
        theme.palette.paint(canvas.buffer);
        if self.colours == Colours::None {
            canvas.buffer.content.iter_mut().for_each(|cell| (cell.fg, cell.bg) = (Color::Reset, Color::Reset));
        }
        canvas.viewports
    }
}

impl LaidOut {
    fn draw_review(&mut self, canvas: &mut Canvas, mut area: Rect, screen: &ReviewScreen) {
        header::draw(canvas, &mut area, screen);
        match screen.view {
            View::Live if !screen.review.plan.purpose.is_review() => {
                live::draw_with_outcome(canvas, area, screen, &mut self.transcripts, &mut self.outcome)
            }
            View::Live => live::draw(canvas, area, screen, &mut self.transcripts),
            View::Triage => triage::draw(canvas, area, screen, &mut self.finding),
            View::Diff => diff::draw(canvas, area, screen, &mut self.colouring),
            View::Overview => overview::draw(canvas, area, screen, &mut self.overview),
        }
    }
}
