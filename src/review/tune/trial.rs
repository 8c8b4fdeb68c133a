//! What an edit did on past changes. It is counted here a second time, from the findings up and without `eval`'s tallies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Suggestion;
use crate::review::eval::{
    Checking, Comparison, Judged, Known, MIN_CASES, MIN_DIFFERING, Metric, Scorecard, VariantResults,
};
use crate::review::{Stance, Status};

/// How often chance alone may be taken for a difference.
const SIGNIFICANCE: f64 = 0.05;

/// How many of some findings the panel raised.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    /// Under today's rules.
    pub before: usize,
    pub after: usize,
    pub of: usize,
}

impl Count {
    fn add(&mut self, before: &BTreeSet<usize>, after: &BTreeSet<usize>, of: &[Known]) {
        *self = Self { before: self.before + before.len(), after: self.after + after.len(), of: self.of + of.len() };
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figures {
    /// Those that were scored both with and without the edit.
    pub changes: usize,
    pub dismissed: Count,
    /// Those that people accepted, or had to add.
    pub wanted: Count,
}

impl Figures {
    /// For each edit.
    pub(super) fn in_scorecard(card: &Scorecard) -> Vec<Self> {
        let figures = |comparison: &Comparison| {
            let count = |metric| {
                let counts = comparison.differences.get(&metric).and_then(|it| it.from.counts.zip(it.to.counts));
                counts.map(|([before, of], [after, _])| Count { before, after, of }).unwrap_or_default()
            };
            Self { changes: comparison.cases, dismissed: count(Metric::KnownFalse), wanted: count(Metric::Recall) }
        };
        card.comparisons.iter().filter(|comparison| comparison.checking == Checking::After).map(figures).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Trial {
    pub all: Figures,
    /// Only the changes that hold none of the edit's cases.
    pub others: Figures,
    /// Changes with a gain and no harm.
    pub better: usize,
    /// Changes that lost a wanted finding, or gained a dismissed one.
    pub worse: usize,
    /// The wanted findings that only today's rules raised.
    pub lost: Vec<Known>,
    /// A sentence for each change that is in no figure.
    pub unscored: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    Accept,
    /// Fewer wanted findings were raised, whatever else it did.
    LosesFindings,
    Worse,
    Unclear,
    TooFewToTell,
    /// The trial ended early, and what it did not reach may be where the harm is.
    Unfinished,
    /// The second count differs from the first.
    CountsDiffer,
}

impl Trial {
    pub(super) fn count(today: &VariantResults, edited: &VariantResults, suggestion: &Suggestion) -> Self {
        let mut trial = Self::default();
        for (case, with_edit) in today.outcomes.iter().zip(&edited.outcomes) {
            let (before, after) = match (&case.judged, &with_edit.judged) {
                (Ok(before), Ok(after)) => (Raised::in_review(before), Raised::in_review(after)),
                (Err(why), _) | (_, Err(why)) => {
                    trial.unscored.push(format!("{}: {why}", case.case));
                    continue;
                }
            };
            let is_other = suggestion.cases.iter().all(|lesson| lesson.change != case.case);
            for figures in [&mut trial.all].into_iter().chain(is_other.then_some(&mut trial.others)) {
                figures.changes += 1;
                figures.dismissed.add(&before.dismissed, &after.dismissed, &case.false_findings);
                figures.wanted.add(&before.wanted, &after.wanted, &case.bugs);
            }
            trial
                .lost
                .extend(before.wanted.difference(&after.wanted).filter_map(|place| case.bugs.get(*place).cloned()));
            let is_harmed = !before.wanted.is_subset(&after.wanted) || after.dismissed.len() > before.dismissed.len();
            let has_gained = after.wanted.len() > before.wanted.len() || after.dismissed.len() < before.dismissed.len();
            trial.worse += usize::from(is_harmed);
            trial.better += usize::from(has_gained && !is_harmed);
        }
        trial
    }

    pub(super) fn advice(&self) -> Advice {
        let Self { all, better, worse, .. } = *self;
        match is_beyond_chance(better, worse) {
            _ if all.changes < MIN_CASES || better + worse < MIN_DIFFERING => Advice::TooFewToTell,
            _ if all.wanted.after < all.wanted.before => Advice::LosesFindings,
            true if better > worse => Advice::Accept,
            true => Advice::Worse,
            false => Advice::Unclear,
        }
    }
}

/// Places in a case's lists.
#[derive(Default)]
struct Raised {
    wanted: BTreeSet<usize>,
    dismissed: BTreeSet<usize>,
}

impl Raised {
    /// What a person would have been shown as a fault of the change.
    fn in_review(judged: &Judged) -> Self {
        let mut raised = Self::default();
        for finding in judged.review.findings().filter(|it| it.status() != Status::Refuted && !it.is_pre_existing()) {
            for report in finding.reports.iter().filter(|report| !report.claim.question && !report.claim.pre_existing) {
                if finding.check_by(report.by).is_none_or(|check| check.stance != Stance::Withdraw) {
                    raised.wanted.extend(&judged.match_of(report).bugs);
                    raised.dismissed.extend(&judged.match_of(report).false_findings);
                }
            }
        }
        raised
    }
}

/// The sign test, on both sides. In logarithms, since a thousand halves are too small for a float.
fn is_beyond_chance(better: usize, worse: usize) -> bool {
    let tosses = (better + worse) as f64;
    let exactly = (0..=better.min(worse)).scan(tosses * 0.5_f64.ln(), |log, heads| {
        let chance = log.exp();
        *log += ((tosses - heads as f64) / (heads + 1) as f64).ln();
        Some(chance)
    });
    2.0 * exactly.sum::<f64>() <= SIGNIFICANCE
}

#[cfg(test)]
mod tests {
    use super::is_beyond_chance;

    #[test]
    fn the_sign_test_turns_where_the_exact_binomial_sum_passes_one_in_twenty() {
        for (better, worse) in [(6, 0), (8, 1), (10, 2), (15, 5), (60, 39)] {
            assert!(is_beyond_chance(better, worse) && is_beyond_chance(worse, better), "{better} to {worse}");
            assert!(!is_beyond_chance(better - 1, worse), "{} to {worse}", better - 1);
        }
    }
}
