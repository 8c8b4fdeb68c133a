//! A tuning's edits, figures and advice. As JSON, this is what `tune` prints.

use serde::Serialize;

use super::{Advice, Census, Figures, Record, RulesFile, Suggestion, Trial, TuneError};
use crate::config::Dirs;
use crate::providers::Usage;
use crate::review::eval::Results;

#[derive(Debug, Clone, Serialize)]
pub struct Assessment {
    pub version: u32,
    /// `None` where there was too little to go on, and so no model was called.
    pub id: Option<String>,
    pub evidence: Census,
    pub too_few_to_tell: bool,
    pub model: Option<String>,
    pub matches: &'static str,
    pub edits: Vec<TriedEdit>,
    pub set_aside: Vec<String>,
    pub evaluation: Option<String>,
    pub unfinished: Option<String>,
    pub usage: Usage,
}

#[derive(Debug, Clone, Serialize)]
pub struct TriedEdit {
    /// From 1.
    pub number: usize,
    #[serde(flatten)]
    pub suggestion: Suggestion,
    /// Against the file as it is now. `None` if it has been made already, or no longer fits.
    pub diff: Option<String>,
    pub first_count: Figures,
    /// From the saved runs.
    pub trial: Trial,
    pub advice: Advice,
}

impl Assessment {
    pub fn of_too_little(evidence: Census) -> Self {
        Self {
            version: 1,
            id: None,
            evidence,
            too_few_to_tell: true,
            model: None,
            matches: "model-labelled",
            edits: Vec::new(),
            set_aside: Vec::new(),
            evaluation: None,
            unfinished: None,
            usage: Usage::default(),
        }
    }

    /// Reads the saved runs afresh. Blocks.
    pub fn of(record: &Record, dirs: &Dirs, rules: &RulesFile) -> Result<Self, TuneError> {
        let results = record.evaluation.as_ref().map(|id| Results::load(dirs, id)).transpose()?;
        let (mut edits, mut evidence) = (Vec::new(), record.census.clone());
        if let Some((today, edited)) = results.as_ref().and_then(|results| results.variants.split_first()) {
            for ((suggestion, first_count), edited) in record.suggestions.kept.iter().zip(&record.figures).zip(edited) {
                let trial = Trial::count(today, edited, suggestion);
                let advice = match record.unfinished {
                    Some(_) => Advice::Unfinished,
                    None if trial.all != *first_count => Advice::CountsDiffer,
                    None => trial.advice(),
                };
                let diff = rules.edited(&suggestion.edit).ok().map(|edited| edited.diff_from(rules));
                let (number, suggestion) = (edits.len() + 1, suggestion.clone());
                edits.push(TriedEdit { number, suggestion, diff, first_count: *first_count, trial, advice });
            }
        }
        evidence.damaged.extend(results.into_iter().flat_map(|results| results.damaged));
        Ok(Self {
            id: Some(record.id()),
            too_few_to_tell: false,
            model: Some(record.model.clone()),
            edits,
            set_aside: record.suggestions.set_aside.clone(),
            evaluation: record.evaluation.clone(),
            unfinished: record.unfinished.clone(),
            usage: record.usage,
            ..Self::of_too_little(evidence)
        })
    }

    pub fn is_complete(&self) -> bool {
        let is_whole = |edit: &TriedEdit| edit.trial.unscored.is_empty() && edit.advice != Advice::CountsDiffer;
        self.unfinished.is_none() && self.edits.iter().all(is_whole)
    }
}
