//! A review of a whole repository: its files are grouped into features, and the chosen ones are read a batch at a time.
//!
//! For a front end, it goes like this:
//! 1. [`Review::survey`](super::Review::survey) is `Some` from the start, with the [`Statistics`] and provisional features.
//! 2. In `Stage::Analysis` the analyzer groups the files, and `FeaturesGrouped` brings the real [`Survey::features`].
//! 3. While [`SurveyState::is_choosing`], the engine waits for `Command::Choose`. [`Survey::resolve`] gives what the
//!    command line asked for. If the choice is costly and the cost was not accepted, [`SurveyState::quote`] says what it
//!    is, and the engine goes on waiting.
//! 4. The stage is `FirstPass` until every batch is read and checked.
//!    [`Review::feature_progress`](super::Review::feature_progress) follows it, `Command::Pause` and `Command::Proceed`
//!    pause it, and `Command::Stop` leaves it for another day.

mod choice;
pub(super) mod folders;
pub(super) mod grouping;
mod letting_go;
mod state;
mod statistics;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::choice::{Choice, ChoiceError, Extent, Focus, SurveyRequest};
pub use self::state::{FeatureProgress, FeatureState, Quote, SurveyState};
pub use self::statistics::{LanguageShare, Statistics};
use super::prompt::listing::Piece;
use super::{Finding, Plan, ShardId};
use crate::providers::Usage;

/// The part of a [`Plan`] that is particular to a whole repository. Each step replaces the plan with a fuller one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub request: SurveyRequest,
    pub statistics: Statistics,
    /// Each file of code or text is in exactly one. They are read in this order.
    pub features: Vec<Feature>,
    pub grouped_by: GroupedBy,
    /// What code had to mend in the grouping, a sentence each.
    pub corrections: Vec<String>,
    /// What the plan's shards cover.
    pub choice: Choice,
    /// Whether `choice` is settled. Until then it is only what the command line suggests.
    pub is_chosen: bool,
    /// Whether `choice` is large enough that the user must agree to its cost.
    pub is_costly: bool,
    /// In the order of their shards.
    pub batches: Vec<Batch>,
    /// The lines of each of the plan's shards.
    pub(super) pieces: Vec<Vec<Piece>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GroupedBy {
    /// No model has been asked yet, so folders stand in.
    #[default]
    Pending,
    Model,
    /// The model failed.
    Folders,
}

/// A feature's place in [`Survey::features`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FeatureId(pub usize);

/// Its name and description are a model's words, on one line each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub description: String,
    /// Places in [`Change::files`](crate::git::Change::files), ascending.
    pub files: Vec<usize>,
    pub lines: u64,
    /// What reading it should take, with no tool calls and no dispute.
    pub runs: usize,
    pub estimate: Usage,
}

impl Feature {
    /// What `--features` knows it by: `template-engine`.
    pub fn key(&self) -> String {
        key_of(&self.name)
    }
}

fn key_of(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// A batch's place in [`Survey::batches`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BatchId(pub usize);

/// Whole files of one feature that are read, merged and checked together, like one change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub feature: FeatureId,
    /// Places in [`Plan::shards`].
    pub shards: Range<usize>,
}

impl Survey {
    pub fn feature_ids(&self) -> impl Iterator<Item = FeatureId> + use<> {
        (0..self.features.len()).map(FeatureId)
    }

    /// Whether the reading will wait for the user to agree to its cost.
    pub fn asks_first(&self) -> bool {
        self.is_costly && self.request.extent == Extent::Chosen
    }

    /// The feature of the file at this place in the change.
    pub fn feature_holding(&self, file: usize) -> Option<FeatureId> {
        self.features.iter().position(|feature| feature.files.binary_search(&file).is_ok()).map(FeatureId)
    }

    /// Whether all that it points at is among so many files and shards.
    pub(super) fn fits(&self, files: usize, shards: usize) -> bool {
        let named = self.features.iter().flat_map(|feature| &feature.files);
        let features = self.batches.iter().map(|batch| &batch.feature).chain(&self.choice.features);
        named.chain(self.pieces.iter().flatten().map(|piece| &piece.file)).all(|file| *file < files)
            && features.into_iter().all(|feature| feature.0 < self.features.len())
            && self.batches.iter().all(|batch| batch.shards.start <= batch.shards.end && batch.shards.end <= shards)
    }

    /// The files that the choice leaves out, and why.
    pub(super) fn passed_over(&self) -> (impl Iterator<Item = usize>, &'static str) {
        let left = self.feature_ids().filter(|feature| self.is_chosen && !self.choice.features.contains(feature));
        let reason = if self.request.extent == Extent::Overview { "overview only" } else { "feature not picked" };
        (left.flat_map(|feature| self.features[feature.0].files.iter().copied()), reason)
    }
}

impl Plan {
    /// `None` in the review of a change.
    pub fn batch_of(&self, shard: ShardId) -> Option<BatchId> {
        let batches = &self.survey.as_ref()?.batches;
        Some(BatchId(batches.partition_point(|batch| batch.shards.end <= shard.0)))
    }

    /// The batch in whose first pass a finding was raised.
    pub fn batch_that_raised(&self, finding: &Finding) -> Option<BatchId> {
        self.batch_of(finding.reports.iter().find_map(|report| report.shard)?)
    }

    pub fn batch(&self, batch: BatchId) -> Option<&Batch> {
        self.survey.as_ref()?.batches.get(batch.0)
    }
}
