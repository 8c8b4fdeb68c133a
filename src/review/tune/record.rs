//! What a tuning leaves, from which it can be reported and accepted later with no model.

use serde::{Deserialize, Serialize};

use super::suggestion::Suggestions;
use super::{Census, Edit, Figures, TuneError};
use crate::config::Dirs;
use crate::git::Repo;
use crate::providers::Usage;
use crate::store::Cache;
use crate::text::Digest;

/// Renaming a field breaks saved ones.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub(super) repository: String,
    /// Of the question and the model.
    pub(super) key: Digest,
    pub(super) census: Census,
    pub(super) model: String,
    pub(super) suggestions: Suggestions,
    /// The id that `eval --report` takes.
    pub(super) evaluation: Option<String>,
    /// For each edit, as the evaluation gave them when it ended.
    pub(super) figures: Vec<Figures>,
    /// Why it ended early.
    pub(super) unfinished: Option<String>,
    pub(super) usage: Usage,
}

fn shelf(dirs: &Dirs) -> Cache {
    Cache::at(dirs.evals().join("tunings"))
}

impl Record {
    /// It covers the edits, so that an id and a number always name the same one.
    pub fn id(&self) -> String {
        Digest::of(&(&self.key, &self.suggestions, &self.evaluation)).short()
    }

    pub fn load(dirs: &Dirs, repo: &Repo, id: &str) -> Result<Self, TuneError> {
        let record = shelf(dirs).get::<Self>(&Digest::of(&id)).filter(|record| record.repository == repo.identity());
        record.ok_or_else(|| TuneError::Unknown { id: id.to_owned() })
    }

    /// `number` counts from 1.
    pub fn edit(&self, number: usize) -> Result<&Edit, TuneError> {
        let suggestion = number.checked_sub(1).and_then(|place| self.suggestions.kept.get(place));
        Ok(&suggestion.ok_or(TuneError::NoSuchEdit { number, edits: self.suggestions.kept.len() })?.edit)
    }

    pub(super) fn save(&self, dirs: &Dirs) -> Result<(), TuneError> {
        let saved = shelf(dirs).write(&Digest::of(&self.id()), self);
        saved.map_err(|cause| TuneError::Unsaved { folder: dirs.evals(), cause })
    }
}
