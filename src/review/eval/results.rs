//! An evaluation as its saved runs have it. Reading it needs no model, config or repository.

use std::collections::BTreeMap;

use super::judge::{Docket, key_of};
use super::saved::{Attempts, Entry, Manifest};
use super::{EvalError, Known, Match};
use crate::config::Dirs;
use crate::providers::Usage;
use crate::review::{Report, Review};
use crate::text::Digest;

pub struct Results {
    pub id: String,
    pub judge: String,
    pub variants: Vec<VariantResults>,
    /// A sentence for each saved session that cannot be read.
    pub damaged: Vec<String>,
}

pub struct VariantResults {
    pub name: String,
    /// One for every case, in the order given.
    pub outcomes: Vec<Outcome>,
}

pub struct Outcome {
    pub case: String,
    pub bugs: Vec<Known>,
    pub false_findings: Vec<Known>,
    /// By every attempt, whatever came of it.
    pub reviewing: Usage,
    pub judging: Usage,
    /// Or why it cannot be scored.
    pub judged: Result<Judged, String>,
}

/// A review in which every seat and check finished, and whose every report the judge has read.
pub struct Judged {
    pub review: Review,
    /// It and those that were cut short, which paid for the calls that it reused.
    pub(super) attempts: Vec<Review>,
    matches: BTreeMap<Digest, Match>,
}

impl Judged {
    /// For a report of this review.
    pub fn match_of(&self, report: &Report) -> &Match {
        &self.matches[&key_of(report)]
    }
}

impl Results {
    /// Blocks.
    pub fn load(dirs: &Dirs, id: &str) -> Result<Self, EvalError> {
        let Manifest { judge, variants, cases } = Manifest::load(dirs, id)?;
        let mut damaged = Vec::new();
        let variants = variants.into_iter().enumerate().map(|(place, name)| VariantResults {
            name,
            outcomes: cases.iter().map(|entry| outcome(dirs, entry, place, &mut damaged)).collect(),
        });
        let variants = variants.collect();
        Ok(Self { id: id.to_owned(), judge, variants, damaged })
    }
}

fn outcome(dirs: &Dirs, entry: &Entry, variant: usize, damaged: &mut Vec<String>) -> Outcome {
    let (mut reviewing, mut judging) = (Usage::default(), Usage::default());
    let judged = entry.slots.as_ref().map_err(String::clone).and_then(|slots| {
        let slot = slots.get(variant).ok_or("not run")?;
        let judge_dirs = slot.judge_dirs(dirs);
        let (attempts, hearings) = (Attempts::read(&slot.review_dirs(dirs)), Attempts::read(&judge_dirs));
        (reviewing, judging) = (attempts.usage(), hearings.usage());
        let lost = attempts.damaged.iter().chain(&hearings.damaged);
        damaged.extend(lost.map(|error| format!("`{}`: {error}, so its cost and time are not counted.", entry.name)));
        let review = attempts.whole()?.clone();
        let matches = Docket::new(&judge_dirs, entry, &review).matches()?;
        Ok(Judged { review, attempts: attempts.reviews, matches })
    });
    let (bugs, false_findings) = (entry.bugs.clone(), entry.false_findings.clone());
    Outcome { case: entry.name.clone(), bugs, false_findings, reviewing, judging, judged }
}
