//! How far the review of a repository has come.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BatchId, Extent, FeatureId, Survey};
use crate::review::{Coverage, FileStatus, Finding, Plan, Review, Status};
use crate::text::count;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SurveyState {
    /// The engine waits for [`Command::Choose`](crate::review::Command::Choose).
    pub is_choosing: bool,
    /// What the last choice would cost, if it must be sent again with that accepted.
    pub quote: Option<Quote>,
    batches: BTreeMap<BatchId, BatchState>,
}

/// As [`Plan::arithmetic`] and [`Plan::cost`] word it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub arithmetic: String,
    pub cost: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum BatchState {
    Running,
    /// Something in it failed or was cut short, so a resumed review takes it up again.
    Flawed,
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FeatureState {
    NotPicked,
    Waiting,
    /// Some of it is being read or checked, or has been.
    Reading,
    Reviewed,
    /// The review is done with it, and some of its files went unreviewed.
    Incomplete,
}

impl fmt::Display for FeatureState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotPicked => "not picked",
            Self::Waiting => "waiting",
            Self::Reading => "reading",
            Self::Reviewed => "reviewed",
            Self::Incomplete => "INCOMPLETE",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct FeatureProgress {
    pub state: FeatureState,
    pub files: usize,
    /// It rises as each batch's checks end.
    pub files_reviewed: usize,
    /// Refuted ones aside.
    pub findings: usize,
}

/// `reviewed · 12 of 12 files · 3 findings`
impl fmt::Display for FeatureProgress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (state, files) = (self.state, count(self.files, "file"));
        match (state, self.findings) {
            (FeatureState::NotPicked | FeatureState::Waiting, 0) => write!(f, "{state} · {files}"),
            (_, findings) => write!(f, "{state} · {} of {files} · {}", self.files_reviewed, count(findings, "finding")),
        }
    }
}

impl SurveyState {
    pub(in crate::review) fn is_whole(&self, batch: BatchId) -> bool {
        self.batches.get(&batch) == Some(&BatchState::Whole)
    }

    pub(in crate::review) fn start(&mut self, batch: BatchId) {
        self.batches.insert(batch, BatchState::Running);
    }

    pub(in crate::review) fn end_choice(&mut self) {
        (self.is_choosing, self.quote) = (false, None);
    }

    pub(in crate::review) fn resume(&mut self) {
        self.end_choice();
        self.batches.retain(|_, state| *state == BatchState::Whole);
    }
}

impl Review {
    /// `None` in the review of a change.
    pub fn survey(&self) -> Option<&Survey> {
        self.plan.survey.as_deref()
    }

    /// By its file, or else by what was being read when it was raised.
    pub fn feature_of(&self, finding: &Finding) -> Option<FeatureId> {
        let survey = self.survey()?;
        let file = finding.lead().claim.path.as_deref().and_then(|path| self.change.place_of(path));
        file.and_then(|file| survey.feature_holding(file))
            .or_else(|| Some(self.plan.batch(self.plan.batch_that_raised(finding)?)?.feature))
    }

    /// One for each of [`Survey::features`]. It visits every file and finding, so keep it between events.
    pub fn feature_progress(&self) -> Vec<FeatureProgress> {
        let Some(survey) = self.survey() else {
            return Vec::new();
        };
        let mut findings = vec![0; survey.features.len()];
        let standing = self.findings().filter(|finding| finding.status() != Status::Refuted);
        standing.filter_map(|finding| self.feature_of(finding)).for_each(|feature| findings[feature.0] += 1);
        survey.feature_ids().map(|feature| self.progress_in(survey, feature, findings[feature.0])).collect()
    }

    fn progress_in(&self, survey: &Survey, feature: FeatureId, findings: usize) -> FeatureProgress {
        let files = &survey.features[feature.0].files;
        let is_reviewed =
            |file: &&usize| self.coverage.0.get(&self.change.files[**file].path) == Some(&FileStatus::Reviewed);
        let files_reviewed = files.iter().filter(is_reviewed).count();
        let own = survey.batches.iter().enumerate().filter(|(_, batch)| batch.feature == feature);
        let mut batches = own.map(|(place, _)| self.survey_state.batches.get(&BatchId(place)));
        let is_over = self.judged.is_some()
            || batches.clone().all(|state| matches!(state, Some(BatchState::Whole | BatchState::Flawed)));
        let state = match is_over {
            _ if !survey.is_chosen => FeatureState::Waiting,
            _ if !survey.choice.features.contains(&feature) => FeatureState::NotPicked,
            true if files_reviewed == files.len() => FeatureState::Reviewed,
            true => FeatureState::Incomplete,
            false if batches.any(|state| state.is_some()) => FeatureState::Reading,
            false => FeatureState::Waiting,
        };
        FeatureProgress { state, files: files.len(), files_reviewed, findings }
    }

    /// For the summary, where it reads less than every feature.
    pub(in crate::review) fn narrowing(&self) -> Option<String> {
        let survey = self.survey().filter(|survey| survey.is_chosen)?;
        let (picked, features) = (survey.choice.features.len(), survey.features.len());
        match survey.request.extent {
            Extent::Overview => Some("overview only".to_owned()),
            _ => (picked < features).then(|| format!("{picked} of {} picked", count(features, "feature"))),
        }
    }

    /// Whether an overview was all that was asked for, and there is none.
    pub(in crate::review) fn lacks_overview(&self) -> bool {
        self.survey().is_some_and(|survey| survey.request.extent == Extent::Overview && !survey.features.is_empty())
            && self.analysis().is_none()
    }

    pub(in crate::review) fn replan(&mut self, plan: &Arc<Plan>) {
        self.plan = Arc::clone(plan);
        self.coverage = Coverage::of(self);
        self.survey_state.end_choice();
    }

    pub(in crate::review) fn end_batch(&mut self, batch: BatchId, is_whole: bool) {
        self.survey_state.batches.insert(batch, if is_whole { BatchState::Whole } else { BatchState::Flawed });
        let shards = self.plan.batch(batch).map_or(0..0, |batch| batch.shards.clone());
        let read = Coverage::of_shards(self, shards);
        self.coverage.0.extend(read.0);
        self.let_go();
    }
}
