use std::path::{Path, PathBuf};

use directories::ProjectDirs;

use super::ConfigError;

/// Where the program keeps its files.
#[derive(Debug, Clone)]
pub struct Dirs {
    pub config: PathBuf,
    pub data: PathBuf,
    pub cache: PathBuf,
}

impl Dirs {
    /// The platform's folders, or three under `MAGPIE_HOME`.
    pub fn locate() -> Result<Self, ConfigError> {
        if let Some(home) = std::env::var_os("MAGPIE_HOME").and_then(|home| std::path::absolute(home).ok()) {
            return Ok(Self::under(&home));
        }
        let dirs = ProjectDirs::from("", "", "magpie-tui").ok_or(ConfigError::NoHome)?;
        Ok(Self { config: dirs.config_dir().into(), data: dirs.data_dir().into(), cache: dirs.cache_dir().into() })
    }

    pub fn under(root: &Path) -> Self {
        Self { config: root.join("config"), data: root.join("data"), cache: root.join("cache") }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn prompts(&self) -> PathBuf {
        self.config.join("prompts")
    }

    pub fn sessions(&self) -> PathBuf {
        self.data.join("sessions")
    }

    pub fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }
}
