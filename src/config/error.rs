use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use crate::text::{nearest, secrets};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("there is no home folder to keep sessions in")]
    NoHome,
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{file} is over the limit of 1 MB")]
    TooLarge { file: String },
    #[error("{file}, line {line}: unknown key `{key}`")]
    UnknownKey { file: String, line: usize, key: String, nearest: String },
    #[error("{file}, line {line}: curly quotes, where TOML needs straight ones")]
    CurlyQuotes { file: String, line: usize },
    #[error("{file}, line {line}: {problem}")]
    Malformed { file: String, line: usize, problem: String },
}

impl ConfigError {
    pub fn hint(&self) -> String {
        match self {
            Self::NoHome => "Set HOME or MAGPIE_HOME.".to_owned(),
            Self::Unreadable { cause, .. } if cause.kind() == io::ErrorKind::InvalidData => {
                "Save the file as UTF-8.".to_owned()
            }
            Self::Unreadable { .. } => "Check the path, which may come from --config or MAGPIE_CONFIG.".to_owned(),
            Self::TooLarge { .. } => "Check that this is the file you meant.".to_owned(),
            Self::UnknownKey { nearest, .. } => format!("The nearest valid key is `{nearest}`."),
            Self::CurlyQuotes { .. } => "Retype them as \".".to_owned(),
            Self::Malformed { .. } => "Correct that line; docs/config.md lists every key.".to_owned(),
        }
    }

    pub(super) fn at(file: &str, text: &str, offset: usize, problem: &str) -> Self {
        let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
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
        if text.get(offset..).is_some_and(|rest| rest.starts_with(['“', '”', '‘', '’'])) {
            return Self::CurlyQuotes { file, line };
        }
        Self::Malformed { file, line, problem: secrets::mask(problem).into_owned() }
    }
}

pub(super) const MAX_CONFIG_BYTES: usize = 1 << 20;

/// Reads TOML. An error names its line without showing it, since that line may hold a key.
pub(super) fn parse_toml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, ConfigError> {
    if text.len() > MAX_CONFIG_BYTES {
        return Err(ConfigError::TooLarge { file: file.to_owned() });
    }
    toml::from_str(text)
        .map_err(|error| ConfigError::at(file, text, error.span().map_or(0, |span| span.start), error.message()))
}
