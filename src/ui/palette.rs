//! A theme's own values for the terminal's colours. They go on last, so that styles can go by the usual names.

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::style::Color;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Palette(BTreeMap<Slot, Value>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
enum Slot {
    Foreground,
    Background,
    Named(String),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Value(Color);

pub fn colour(word: &str) -> Result<Color, String> {
    word.parse().map_err(|_| format!("`{word}` is no colour or style"))
}

impl TryFrom<String> for Slot {
    type Error = String;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.as_str() {
            "foreground" => Ok(Self::Foreground),
            "background" => Ok(Self::Background),
            _ => colour(&name).map(|_| Self::Named(name)),
        }
    }
}

impl TryFrom<String> for Value {
    type Error = String;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        colour(&word).map(Self)
    }
}

impl Palette {
    pub fn paint(&self, buffer: &mut Buffer) {
        if self.0.is_empty() {
            return;
        }
        let named = self.0.iter().filter_map(|(slot, value)| match slot {
            Slot::Named(name) => Some((colour(name).ok()?, value.0)),
            Slot::Foreground | Slot::Background => None,
        });
        let named: Vec<_> = named.collect();
        let [foreground, background] =
            [Slot::Foreground, Slot::Background].map(|slot| self.0.get(&slot).map_or(Color::Reset, |value| value.0));
        let value = |colour, unset| match colour {
            Color::Reset => unset,
            _ => named.iter().find(|(name, _)| *name == colour).map_or(colour, |(_, value)| *value),
        };
        for cell in &mut buffer.content {
            (cell.fg, cell.bg) = (value(cell.fg, foreground), value(cell.bg, background));
        }
    }
}
