//! What every screen draws with: boxes, rows and scrolled text.

use jiff::Timestamp;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::theme::Theme;
use super::wrap::{Row, Spans, blanks, clip, width_of};
use crate::app::{Action, Field, Keymap, Pane, Scroll, Viewport};

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    pub keymap: &'a Keymap,
    pub shows_jokes: bool,
    /// The chat takes every key, so the screen above it points to none.
    pub is_chatting: bool,
    pub now: Timestamp,
    pub viewports: Vec<Viewport>,
}

/// What is written in a box's border.
#[derive(Default)]
pub struct Labels {
    pub title: Spans,
    pub top_right: Spans,
    pub bottom: Spans,
    pub has_focus: bool,
}

impl Labels {
    pub fn titled(title: &str, has_focus: bool, theme: &Theme) -> Self {
        let ink = if has_focus { theme.selected } else { theme.strong };
        Self { title: vec![ink.on(title)], has_focus, ..Self::default() }
    }
}

/// The border and a blank column, on each side of a box.
pub const PADDING: Margin = Margin::new(2, 1);

impl Canvas<'_> {
    /// A key and what it does, for text that points to it.
    pub fn pointer(&self, action: Action, what: &str) -> Spans {
        if self.is_chatting {
            return Vec::new();
        }
        vec![self.theme.accent.on(self.keymap.key_for(action)), self.theme.muted.on(format!(" {what}"))]
    }

    /// Draws a line to type in, behind its prompt.
    pub fn field(&mut self, mut area: Rect, field: &Field) {
        self.row(take_left(&mut area, 2), &self.theme.selected.on("›").into());
        field.widget().render(area, self.buffer);
    }

    /// Draws a box, and returns the room inside it.
    pub fn frame(&mut self, area: Rect, labels: Labels) -> Rect {
        let border = if labels.has_focus { self.theme.focused_border } else { self.theme.border };
        Block::bordered().border_type(BorderType::Rounded).border_style(border.0).render(area, self.buffer);
        let edge = area.inner(Margin::new(1, 0));
        let room = usize::from(edge.width).saturating_sub(2);
        if width_of(&labels.title) + width_of(&labels.top_right) + 3 <= room {
            let indent = edge.width - 2 - width_of(&labels.top_right) as u16;
            self.label(Rect { x: edge.x + indent, width: edge.width - indent, ..edge }, labels.top_right);
        }
        self.label(edge, clip(labels.title, room));
        if let Some(bottom) = edge.rows().skip(1).last() {
            self.label(bottom, clip(labels.bottom, room));
        }
        area.inner(PADDING)
    }

    /// Writes over the start of a border, without taking on its style.
    pub fn label(&mut self, area: Rect, spans: Spans) {
        if width_of(&spans) > 0 {
            let label = Row::from([vec![blanks(1)], spans, vec![blanks(1)]].concat());
            let width = label.width().min(area.width.into()) as u16;
            let area = Rect { width, height: area.height.min(1), ..area };
            Clear.render(area, self.buffer);
            self.row(area, &label);
        }
    }

    pub fn row(&mut self, area: Rect, row: &Row) {
        self.rows(area, [row]);
    }

    pub fn rows<'r>(&mut self, area: Rect, rows: impl IntoIterator<Item = &'r Row>) {
        for (place, row) in area.intersection(self.buffer.area).rows().zip(rows) {
            self.buffer.set_line(place.x, place.y, row, place.width);
        }
    }

    /// Draws the part of a long text that is in view. The cost does not depend on the rest.
    pub fn scrolled(&mut self, pane: Pane, area: Rect, parts: &[&[Row]], scroll: Scroll) {
        let rows = parts.iter().map(|part| part.len()).sum();
        let top = scroll.top(rows, area.height);
        self.rows(area, parts.iter().copied().flatten().skip(top));
        self.record(Viewport { pane, area, rows, top });
    }

    /// Draws a list with its selected row in view. Only the rows in view are made.
    pub fn list(&mut self, pane: Pane, area: Rect, rows: usize, selected: usize, row: impl Fn(usize) -> Row) {
        let top = Scroll::Still(selected.saturating_sub(usize::from(area.height) / 2)).top(rows, area.height);
        self.rows(area, &(top..rows).take(area.height.into()).map(row).collect::<Vec<_>>());
        self.record(Viewport { pane, area, rows, top });
    }

    /// Notes where a pane is, and marks on its right border how much of it is in view.
    pub fn record(&mut self, viewport: Viewport) {
        self.viewports.push(viewport);
        let (Viewport { area, rows, top, .. }, height) = (viewport, usize::from(viewport.area.height));
        if rows <= height || area.is_empty() {
            return;
        }
        let length = (height * height / rows).max(1);
        let start = top * (height - length) / (rows - height);
        for place in area.rows().skip(start).take(length) {
            if let Some(cell) = self.buffer.cell_mut((area.right() + 1, place.y)) {
                cell.set_symbol("┃");
            }
        }
    }
}

/// Takes up to `rows` off the top of `area`.
pub fn take_top(area: &mut Rect, rows: usize) -> Rect {
    let top = Rect { height: rows.min(area.height.into()) as u16, ..*area };
    (area.y, area.height) = (top.bottom(), area.height - top.height);
    top
}

/// Takes up to `rows` off the bottom of `area`.
pub fn take_bottom(area: &mut Rect, rows: usize) -> Rect {
    let mut bottom = *area;
    *area = take_top(&mut bottom, usize::from(area.height).saturating_sub(rows));
    bottom
}

/// Takes up to `columns` off the left of `area`.
pub fn take_left(area: &mut Rect, columns: u16) -> Rect {
    let left = Rect { width: columns.min(area.width), ..*area };
    (area.x, area.width) = (left.right(), area.width - left.width);
    left
}

/// How wide text may be inside a box.
pub fn inner_width(area: Rect) -> usize {
    area.width.saturating_sub(PADDING.horizontal * 2).into()
}
