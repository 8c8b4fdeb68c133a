//! `.magpie.toml`, as it is on disk or as an edit would leave it.

use std::{fs, io};

use super::{Edit, TuneError};
use crate::config::{ConfigError, REPO_CONFIG, RepoConfig};
use crate::git::Repo;

const CONTEXT_LINES: usize = 3;

#[derive(Clone)]
pub struct RulesFile {
    /// `None` if there is no such file.
    text: Option<String>,
    pub(super) settings: RepoConfig,
}

impl RulesFile {
    pub fn read(repo: &Repo) -> Result<Self, TuneError> {
        let text = match fs::read_to_string(repo.root.join(REPO_CONFIG)) {
            Ok(text) => Some(text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(ConfigError::Unreadable { path: REPO_CONFIG.into(), cause }.into()),
        };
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

    /// A unified diff with one hunk, which is all that one edit makes.
    pub fn diff_from(&self, before: &Self) -> String {
        let [old, new] = [before, self].map(|file| file.text().split_inclusive('\n').collect::<Vec<_>>());
        let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
        let (start, below) = (head.saturating_sub(CONTEXT_LINES), tail.min(CONTEXT_LINES));
        let range = |lines: &[&str]| {
            let length = lines.len() - tail + below - start;
            format!("{},{length}", start + usize::from(length > 0))
        };
        let from = if before.text.is_some() { format!("a/{REPO_CONFIG}") } else { "/dev/null".to_owned() };
        let mut diff = format!("--- {from}\n+++ b/{REPO_CONFIG}\n@@ -{} +{} @@\n", range(&old), range(&new));
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);
        let parts = [
            (' ', &old[start..head]),
            ('-', &old[head..old_end]),
            ('+', &new[head..new_end]),
            (' ', &old[old_end..][..below]),
        ];
        for (sign, line) in parts.into_iter().flat_map(|(sign, lines)| lines.iter().map(move |line| (sign, line))) {
            diff +=
                &format!("{sign}{line}{}", if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" });
        }
        diff
    }

    /// Fails if the file on disk is no longer `before`, since that is not the diff that was accepted.
    pub fn save_over(&self, before: &Self, repo: &Repo) -> Result<(), TuneError> {
        Ok(repo.rewrite(REPO_CONFIG, before.text.as_deref(), self.text())?)
    }
}
