//! Every theme that can be chosen: the built-in ones, then the user's.

use std::fs;
use std::path::Path;

use super::theme::{DEFAULT, Theme};
use crate::app::{Problem, ThemeChoice};
use crate::config::{ConfigError, load_over, parse_over};

const BUILT_IN: &[(&str, &str)] = &[
    ("default", ""),
    ("midnight", include_str!("../../assets/themes/midnight.toml")),
    ("ember", include_str!("../../assets/themes/ember.toml")),
    ("forest", include_str!("../../assets/themes/forest.toml")),
    ("daylight", include_str!("../../assets/themes/daylight.toml")),
    ("paper", include_str!("../../assets/themes/paper.toml")),
    ("contrast-dark", include_str!("../../assets/themes/contrast-dark.toml")),
    ("contrast-light", include_str!("../../assets/themes/contrast-light.toml")),
];

/// A broken theme is kept with its error, so that it troubles only someone who picks it.
pub struct Themes(Vec<(String, Result<Theme, ConfigError>)>);

impl Default for Themes {
    fn default() -> Self {
        Self(BUILT_IN.iter().map(|(name, text)| (name.to_string(), parse_over(name, text, DEFAULT))).collect())
    }
}

impl Themes {
    /// Fails if `chosen` is missing or broken. A file in `folder` replaces the built-in theme of its name.
    pub fn load(folder: &Path, chosen: &str) -> Result<Self, ConfigError> {
        let Self(mut themes) = Self::default();
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> =
            files.filter(|path| path.extension().is_some_and(|end| end == "toml") && path.is_file()).collect();
        files.sort();
        for path in files {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            themes.retain(|(known, _)| *known != name);
            themes.push((name, load_over(&path, DEFAULT)));
        }
        match themes.iter().position(|(name, _)| name == chosen) {
            Some(place) if themes[place].1.is_ok() => Ok(Self(themes)),
            Some(place) => themes.swap_remove(place).1.map(|_| Self(themes)),
            None => Err(ConfigError::UnknownTheme {
                name: chosen.to_owned(),
                known: themes.into_iter().map(|(name, _)| name).collect(),
            }),
        }
    }

    pub fn choices(&self) -> Vec<ThemeChoice> {
        let problem = |error: &ConfigError| Problem::new(error, "Correct that line, and start again.");
        self.0
            .iter()
            .map(|(name, theme)| ThemeChoice { name: name.clone(), problem: theme.as_ref().err().map(problem) })
            .collect()
    }

    pub(super) fn get(&self, name: &str) -> Option<&Theme> {
        self.0.iter().find(|(known, _)| known == name)?.1.as_ref().ok()
    }
}
