//! A repository's own settings. They come with the code, so they can name no provider, address or command.

use serde::Deserialize;

use super::error::parse_toml;
use super::{ConfigError, PathPatterns};

pub const REPO_CONFIG: &str = ".magpie.toml";
/// Where the dashboard offers to save the queue. The next review skips it.
pub const QUEUE_FILE: &str = "magpie-review.md";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RepoConfig {
    pub guidance: Option<String>,
    /// Not reviewed, but tools can still read them.
    pub ignore: PathPatterns,
    /// Hidden from every model and tool.
    pub withhold: PathPatterns,
    pub risks: Vec<Risk>,
    /// Can only tighten the built-in limit.
    pub max_file_kb: Option<u64>,
    /// Seated only if the user's `allowed_models` lists it.
    pub model: Option<String>,
}

/// Questions that every seat must consider when a change touches one of the paths.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Risk {
    pub paths: PathPatterns,
    #[serde(default)]
    pub questions: Vec<String>,
}

impl RepoConfig {
    /// Its text in the working tree at `root`, if there is one.
    pub fn on_disk(root: &std::path::Path) -> Result<Option<String>, ConfigError> {
        super::user::read(&root.join(REPO_CONFIG))
    }

    /// `origin` says which version of the file this is, for messages.
    pub fn parse(origin: &str, text: &str) -> Result<Self, ConfigError> {
        parse_toml(&format!("{REPO_CONFIG} {origin}"), text, |_| Ok(()))
    }

    /// The `withhold` list of a version whose other keys have no say. A fault in it matters only if it could hide that list.
    pub fn parse_withhold(origin: &str, text: &str) -> Result<PathPatterns, ConfigError> {
        #[derive(Deserialize)]
        struct Part {
            withhold: PathPatterns,
        }
        match (Self::parse(origin, text), toml::from_str(text)) {
            (Err(error @ ConfigError::TooLarge { .. }), _) => Err(error),
            (Ok(Self { withhold, .. }), _) | (_, Ok(Part { withhold })) => Ok(withhold),
            (Err(error), _) if text.to_lowercase().contains("hold") => Err(error),
            _ => Ok(PathPatterns::default()),
        }
    }
}
