//! `.magpie.toml`, as it is on disk or as an edit would leave it.

use super::{Edit, TuneError};
use crate::config::{REPO_CONFIG, RepoConfig};
use crate::git::{self, Repo};

#[derive(Clone)]
pub struct RulesFile {
    /// `None` if there is no such file.
    text: Option<String>,
    pub(super) settings: RepoConfig,
}

impl RulesFile {
    pub fn read(repo: &Repo) -> Result<Self, TuneError> {
        let text = RepoConfig::on_disk(&repo.root)?;
        Ok(Self { settings: RepoConfig::parse("on disk", text.as_deref().unwrap_or_default())?, text })
    }

    pub(super) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Or why the edit does not fit.
    pub fn edited(&self, edit: &Edit) -> Result<Self, String> {
        let text = edit.apply(self.text())?;
        let settings = RepoConfig::parse("with the edit", &text).map_err(|error| error.to_string())?;
        Ok(Self { text: Some(text), settings })
    }

    pub fn diff_from(&self, before: &Self) -> String {
        git::unified_diff(REPO_CONFIG, before.text.as_deref(), self.text())
    }

    /// Fails if the file on disk is no longer `before`, since that is not the diff that was accepted.
    pub fn save_over(&self, before: &Self, repo: &Repo) -> Result<(), TuneError> {
        Ok(repo.rewrite(REPO_CONFIG, before.text.as_deref(), self.text())?)
    }
}
