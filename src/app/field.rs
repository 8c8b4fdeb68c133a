//! A place to type.

use crossterm::event::KeyEvent;
use ratatui::style::Style;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use crate::text::for_terminal;

#[derive(Debug, Clone)]
pub struct Field {
    area: Box<TextArea<'static>>,
    has_lines: bool,
}

impl Field {
    pub(super) fn line(text: &str, placeholder: &str) -> Self {
        Self::new(text, placeholder, false)
    }

    /// A line that shows none of what is typed.
    pub(super) fn secret() -> Self {
        let mut field = Self::line("", "");
        field.area.set_mask_char('•');
        field
    }

    pub(super) fn paragraphs(text: &str, placeholder: &str) -> Self {
        Self::new(text, placeholder, true)
    }

    fn new(text: &str, placeholder: &str, has_lines: bool) -> Self {
        let mut area = TextArea::from(for_terminal(text).split('\n'));
        area.set_cursor_line_style(Style::new());
        area.set_placeholder_text(placeholder);
        area.set_placeholder_style(Style::new().dim());
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        area.set_wrap_mode(if has_lines { WrapMode::WordOrGlyph } else { WrapMode::None });
        Self { area: Box::new(area), has_lines }
    }

    pub fn widget(&self) -> &TextArea<'static> {
        &self.area
    }

    pub fn has_lines(&self) -> bool {
        self.has_lines
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n").trim().to_owned()
    }

    pub(super) fn edit(&mut self, edit: Edit) {
        match edit {
            Edit::Key(key) => {
                self.area.input(key);
                // Several keys break a line, and a single line must stay one.
                if !self.has_lines && self.area.lines().len() > 1 {
                    self.area.undo();
                }
            }
            Edit::Insert(text) => {
                // Terminals paste a line break as a carriage return.
                let text = text.replace("\r\n", "\n").replace('\r', "\n");
                let text = for_terminal(&text);
                self.area.insert_str(if self.has_lines { text.into_owned() } else { text.replace('\n', " ") });
            }
            Edit::Clear => {
                self.area.select_all();
                self.area.cut();
            }
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Edit<'a> {
    Key(KeyEvent),
    Insert(&'a str),
    Clear,
}
