//! Moving through lists and long text.

use ratatui::layout::Rect;

use crate::review::Member;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    First,
    Last,
}

impl Motion {
    /// Where it leads from `index`, among `0..=last`.
    pub(super) fn from(self, index: usize, last: usize, page: usize) -> usize {
        let moved = match self {
            Self::Up => index.saturating_sub(1),
            Self::Down => index + 1,
            Self::PageUp => index.saturating_sub(page),
            Self::PageDown => index + page,
            Self::First => 0,
            Self::Last => last,
        };
        moved.min(last)
    }

    pub(super) fn in_list(self, index: usize, length: usize) -> usize {
        const PAGE: usize = 6;
        self.from(index, length.saturating_sub(1), PAGE)
    }
}

/// A part of the screen that can be scrolled or pointed at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Modes,
    Panel,
    Transcript(Member),
    Findings,
    Finding,
    Features,
    Focus,
    History,
    Stats,
    Files,
    Diff,
    /// Rows of the diff differ in height, so each says where it came out.
    DiffRow(usize),
    Overview,
    Dialog,
}

/// How a pane came out in the last frame. Only drawing knows how many rows wrapped text takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    pub pane: Pane,
    pub area: Rect,
    pub rows: usize,
    pub top: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scroll {
    /// Text that stays where it is put.
    Still(usize),
    /// A transcript that shows its newest rows.
    Following,
    /// A transcript that the user scrolled. It follows again once they reach its end.
    Paused(usize),
}

impl Default for Scroll {
    fn default() -> Self {
        Self::Still(0)
    }
}

impl Scroll {
    /// The first row to show. Text may have shrunk since it was scrolled.
    pub fn top(self, rows: usize, height: u16) -> usize {
        let lowest = rows.saturating_sub(height.into());
        match self {
            Self::Still(top) | Self::Paused(top) => top.min(lowest),
            Self::Following => lowest,
        }
    }

    /// A transcript's rows are counted by estimate until they have been in view, so drawing may correct its place.
    pub(super) fn settle(&mut self, drawn_top: usize) {
        if let Self::Paused(top) = self {
            *top = drawn_top;
        }
    }

    pub(super) fn apply(&mut self, motion: Motion, viewport: Option<Viewport>) {
        let Some(Viewport { area, rows, .. }) = viewport else {
            return;
        };
        let lowest = Self::Following.top(rows, area.height);
        let top = motion.from(self.top(rows, area.height), lowest, area.height.div_ceil(2).into());
        *self = match self {
            Self::Still(_) => Self::Still(top),
            _ if top == lowest => Self::Following,
            _ => Self::Paused(top),
        };
    }
}
