use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use toml::de::DeTable;

use super::variables::Unset;
use crate::text::{nearest, secrets};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("there is no home folder to keep sessions in")]
    NoHome,
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot convert {}: {problem}", path.display())]
    Unconvertible { path: PathBuf, problem: String },
    #[error("{file}, line {line}: the variable {variable} is not set")]
    Unset { file: String, line: usize, variable: String },
    #[error("{file}, line {line}: a no-break, wide or zero-width space, where TOML needs a plain one")]
    OddSpace { file: String, line: usize },
    #[error("{file} is over the limit of 1 MB")]
    TooLarge { file: String },
    #[error("{file}, line {line}: unknown key `{key}`")]
    UnknownKey { file: String, line: usize, key: String, nearest: String },
    #[error("{file}, line {line}: curly quotes, where TOML needs straight ones")]
    CurlyQuotes { file: String, line: usize },
    #[error("{file}, line {line}: {problem}")]
    Malformed { file: String, line: usize, problem: String },
    #[error("{file}, line {line}: {problem}")]
    Keymap { file: String, line: usize, problem: String },
    #[error("there is no theme `{name}`")]
    UnknownTheme { name: String, known: Vec<String> },
}

impl ConfigError {
    pub fn hint(&self) -> String {
        match self {
            Self::NoHome => "Set HOME or MAGPIE_HOME.".to_owned(),
            Self::Unreadable { cause, .. } if cause.kind() == io::ErrorKind::InvalidData => {
                "Save the file as UTF-8.".to_owned()
            }
            Self::Unreadable { path, .. } if path.ends_with(super::REPO_CONFIG) => {
                "Make it a readable file.".to_owned()
            }
            Self::Unreadable { .. } => "Check the path, which may come from --config or MAGPIE_CONFIG.".to_owned(),
            Self::Unwritable { .. } => "Make its folder writable, or name another file with --config.".to_owned(),
            Self::Unconvertible { .. } => "Correct that file, or move it aside to start afresh.".to_owned(),
            Self::Unset { variable, .. } => {
                format!("Export {variable}, or write $${{{variable}}} if you mean that text.")
            }
            Self::OddSpace { .. } => "Retype that line.".to_owned(),
            Self::TooLarge { .. } => "Check that this is the file you meant.".to_owned(),
            Self::UnknownKey { nearest, .. } => format!("The nearest valid key is `{nearest}`."),
            Self::CurlyQuotes { .. } => "Retype them as \".".to_owned(),
            Self::Keymap { .. } => {
                "Correct that line; docs/keys.md names every action. An empty list frees an action's keys.".to_owned()
            }
            Self::UnknownTheme { known, .. } => format!("Set `theme` to one of: {}.", known.join(", ")),
            Self::Malformed { .. } => {
                "Correct that line. The keys are in docs/config.md, context.md and themes.md.".to_owned()
            }
        }
    }

    pub(super) fn at(file: &str, text: &str, offset: usize, problem: &str) -> Self {
        let line = line_at(text, offset);
        let file = file.to_owned();
        if let Some(rest) = problem.strip_prefix("unknown field ") {
            // serde words it: unknown field `key`, expected one of `a`, `b`
            let mut quoted = rest.split('`').skip(1).step_by(2);
            if let Some(key) = quoted.next()
                && let Some(nearest) = nearest(key, quoted)
            {
                return Self::UnknownKey { file, line, key: key.to_owned(), nearest: nearest.to_owned() };
            }
        }
        let written = text.lines().nth(line - 1).unwrap_or_default();
        let written = written.split('#').next().unwrap_or_default();
        // Between straight quotes, either is just text.
        let is_bare = |signs: &[char]| written.split('"').step_by(2).any(|part| part.contains(signs));
        if is_bare(&['“', '”', '‘', '’']) || written.trim_end().ends_with('”') {
            return Self::CurlyQuotes { file, line };
        }
        if is_bare(&['\u{a0}', '\u{3000}', '\u{200b}']) {
            return Self::OddSpace { file, line };
        }
        Self::Malformed { file, line, problem: secrets::mask(problem).into_owned() }
    }
}

pub(super) const MAX_CONFIG_BYTES: usize = 1 << 20;

/// Reads TOML. An error names its line without showing it, since that line may hold a key.
pub(super) fn parse_toml<'a, T: DeserializeOwned>(
    file: &str,
    text: &'a str,
    expand: impl FnOnce(&mut DeTable<'a>) -> Result<(), Unset>,
) -> Result<T, ConfigError> {
    if text.len() > MAX_CONFIG_BYTES {
        return Err(ConfigError::TooLarge { file: file.to_owned() });
    }
    let located = |error: toml::de::Error| {
        ConfigError::at(file, text, error.span().map_or(0, |span| span.start), error.message())
    };
    let mut table = DeTable::parse(text).map_err(located)?;
    expand(table.get_mut()).map_err(|Unset(variable, offset)| ConfigError::Unset {
        file: file.to_owned(),
        line: line_at(text, offset),
        variable,
    })?;
    T::deserialize(toml::Deserializer::from(table)).map_err(located)
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
