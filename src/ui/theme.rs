//! Styles by what they mean. `assets/themes/default.toml` gives them their colours.

use ratatui::style::{Modifier, Style};
use ratatui::text::Span;
use serde::Deserialize;

use super::highlight::Highlighter;
use super::palette::{Palette, colour};
use crate::config::Severity;
use crate::review::{Member, SeatId};
use crate::text::for_terminal;

/// A style, and the only way that the dashboard makes a span, so that no text reaches the terminal uncleaned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Ink(pub Style);

impl Ink {
    pub fn on(self, text: impl AsRef<str>) -> Span<'static> {
        Span::styled(for_terminal(text.as_ref()).replace('\n', " "), self.0)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0.patch(other.0))
    }

    pub fn bold(self) -> Self {
        Self(self.0.bold())
    }
}

impl TryFrom<String> for Ink {
    type Error = String;

    fn try_from(words: String) -> Result<Self, Self::Error> {
        let (mut style, mut words) = (Style::new(), words.split_whitespace());
        while let Some(word) = words.next() {
            style = match Modifier::from_name(&word.to_uppercase()) {
                Some(modifier) => style.add_modifier(modifier),
                None if word == "on" => style.bg(colour(words.next().unwrap_or_default())?),
                None => style.fg(colour(word)?),
            };
        }
        Ok(Self(style))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Theme {
    pub text: Ink,
    pub strong: Ink,
    pub muted: Ink,
    pub accent: Ink,
    pub selected: Ink,
    pub matched: Ink,
    pub border: Ink,
    pub focused_border: Ink,
    pub banner: Ink,
    pub good: Ink,
    pub warning: Ink,
    pub bad: Ink,
    pub added: Ink,
    pub removed: Ink,
    seats: Vec<Ink>,
    role: Ink,
    severity: SeverityInks,
    pub diff: DiffInks,
    pub palette: Palette,
    pub markdown: MarkdownInks,
    pub syntax: Highlighter,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SeverityInks {
    p0: Ink,
    p1: Ink,
    p2: Ink,
    p3: Ink,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarkdownInks {
    pub heading: Ink,
    pub code: Ink,
    pub link: Ink,
    pub quote: Ink,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DiffInks {
    pub added: Ink,
    pub removed: Ink,
    pub added_word: Ink,
    pub removed_word: Ink,
}

pub const DEFAULT: &str = include_str!("../../assets/themes/default.toml");

impl Default for Theme {
    fn default() -> Self {
        toml::from_str(DEFAULT).expect("the embedded theme is valid")
    }
}

impl Theme {
    pub fn member(&self, member: Member) -> Ink {
        match member {
            Member::Seat(SeatId(index)) => self.seats.iter().cycle().nth(index).copied().unwrap_or_default(),
            Member::Role(_) | Member::Linter(_) | Member::KeyScan | Member::User | Member::Earlier => self.role,
        }
    }

    pub fn severity(&self, severity: Severity) -> Ink {
        match severity {
            Severity::P0 => self.severity.p0,
            Severity::P1 => self.severity.p1,
            Severity::P2 => self.severity.p2,
            Severity::P3 => self.severity.p3,
        }
    }

    /// The mark before a row of a list, and the ink for the row's text.
    pub fn cursor(&self, is_selected: bool, has_focus: bool) -> (Span<'static>, Ink) {
        match (is_selected, has_focus) {
            (true, true) => (self.selected.on("▸ "), self.selected),
            (true, false) => (self.muted.on("▸ "), self.strong),
            (false, _) => (self.text.on("  "), self.text),
        }
    }
}
