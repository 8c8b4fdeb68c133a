//! Draws an [`App`]. All that it keeps between frames is text that has already been laid out.

mod canvas;
mod clock;
mod cross_check;
mod finding;
mod header;
mod highlight;
mod hints;
mod live;
mod markdown;
mod marks;
mod memo;
mod overlay;
mod overview;
mod picker;
mod start;
mod theme;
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
use transcript::Transcripts;

use crate::app::{App, ReviewScreen, Screen, View, Viewport};
use crate::review::Finding;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colours {
    Palette,
    /// For `NO_COLOR`. Bold, dim and reverse remain.
    None,
}

pub struct Ui {
    theme: Theme,
    colours: Colours,
    laid_out: LaidOut,
}

/// The rows of one review.
#[derive(Default)]
struct LaidOut {
    review_started: Timestamp,
    transcripts: Transcripts,
    finding: Memo<(Finding, Size)>,
    overview: Memo<overview::Revision>,
    queue: Memo<(String, usize)>,
}

impl Ui {
    pub fn new(colours: Colours) -> Self {
        Self { theme: Theme::default(), colours, laid_out: LaidOut::default() }
    }

    /// Fills an empty `buffer`, and returns where the panes came out.
    pub fn draw(&mut self, buffer: &mut Buffer, app: &App) -> Vec<Viewport> {
        let (theme, mut area) = (&self.theme, buffer.area);
        let mut canvas = Canvas { buffer, theme, now: app.now, viewports: Vec::new() };
        if let Some(banner) = &app.banner {
            let label = wrap::clip(vec![theme.banner.on(format!(" ◆ {banner}"))], area.width.into());
            canvas.row(take_top(&mut area, 1), &label.into());
        }
        let footer = take_bottom(&mut area, 1).inner(Margin::new(1, 0));
        let hints = hints::footer(app, footer.width.into(), theme);
        canvas.row(footer, &wrap::clip(hints.spans, footer.width.into()).into());
        match &app.screen {
            Screen::Blank => {}
            Screen::Start => start::draw(&mut canvas, area, &app.start),
            Screen::Review(screen) => self.laid_out.draw_review(&mut canvas, area, screen),
        }
        if let Some(overlay) = &app.overlay {
            overlay::draw(&mut canvas, area, app, overlay, &mut self.laid_out.queue);
        }
        if self.colours == Colours::None {
            canvas.buffer.content.iter_mut().for_each(|cell| (cell.fg, cell.bg) = (Color::Reset, Color::Reset));
        }
        canvas.viewports
    }
}

impl LaidOut {
    fn draw_review(&mut self, canvas: &mut Canvas, mut area: Rect, screen: &ReviewScreen) {
        if self.review_started != screen.review.started {
            *self = Self { review_started: screen.review.started, ..Self::default() };
        }
        header::draw(canvas, &mut area, screen);
        match screen.view {
            View::Live => live::draw(canvas, area, screen, &mut self.transcripts),
            View::Triage => triage::draw(canvas, area, screen, &mut self.finding),
            View::Overview => overview::draw(canvas, area, screen, &mut self.overview),
        }
    }
}
