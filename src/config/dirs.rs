use std::path::{Path, PathBuf};

use directories::ProjectDirs;

use super::ConfigError;

/// Where the program keeps its files.
#[derive(Debug, Clone)]
pub struct Dirs {
    pub config: PathBuf,
    pub config_file: PathBuf,
    pub data: PathBuf,
    pub cache: PathBuf,
}

impl Dirs {
    /// The platform's folders, or three under `MAGPIE_HOME`. `config_file` is the one that `--config` names.
    pub fn locate(config_file: Option<&Path>) -> Result<Self, ConfigError> {
        let variable = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let dirs = match variable("MAGPIE_HOME").and_then(|home| std::path::absolute(home).ok()) {
            Some(home) => Self::under(&home),
            None => {
                let dirs = ProjectDirs::from("", "", "magpie-tui").ok_or(ConfigError::NoHome)?;
                Self::new(dirs.config_dir().into(), dirs.data_dir().into(), dirs.cache_dir().into())
            }
        };
        let named = config_file.map(PathBuf::from).or_else(|| variable("MAGPIE_CONFIG"));
        Ok(Self { config_file: named.unwrap_or(dirs.config_file), ..dirs })
    }

    pub fn under(root: &Path) -> Self {
        Self::new(root.join("config"), root.join("data"), root.join("cache"))
    }

    fn new(config: PathBuf, data: PathBuf, cache: PathBuf) -> Self {
        Self { config_file: config.join("config.toml"), config, data, cache }
    }

    pub fn prompts(&self) -> PathBuf {
        self.config.join("prompts")
    }

    pub fn themes(&self) -> PathBuf {
        self.config.join("themes")
    }

    pub fn sessions(&self) -> PathBuf {
        self.data.join("sessions")
    }

    /// The runs of `eval`, which are no part of the user's sessions.
    pub fn evals(&self) -> PathBuf {
        self.data.join("evals")
    }

    /// The same config, and nothing that other reviews have left: no sessions, dismissals or finished calls.
    pub fn apart(&self, folder: &Path) -> Self {
        Self { data: folder.to_owned(), cache: folder.to_owned(), ..self.clone() }
    }

    pub fn finished_calls(&self) -> PathBuf {
        self.cache.join("calls")
    }

    pub fn last_reviews(&self) -> PathBuf {
        self.cache.join("reviews")
    }

    /// For pull requests that are reviewed from outside a clone.
    pub fn clones(&self) -> PathBuf {
        self.cache.join("clones")
    }

    /// An empty repository, for what needs one and was started outside of any.
    pub fn no_repository(&self) -> PathBuf {
        self.data.join("no-repository")
    }

    /// The queue and the clones of `serve`.
    pub fn bot(&self) -> PathBuf {
        self.data.join("bot")
    }

    pub fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }
}
