//! Where a finding stands, worked out from its reports and checks. No model decides this.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Check, Finding, Member, Report, Stance, Triage};
use crate::config::{FailOn, Severity};

/// In the order that people want to read them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Confirmed,
    Unchecked,
    Disputed,
    Refuted,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Confirmed => "confirmed",
            Self::Unchecked => "unchecked",
            Self::Disputed => "disputed",
            Self::Refuted => "refuted",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Claimed,
    /// We found the quote.
    Quoted,
    /// Another model confirmed it with a quote.
    Checked,
    /// We ran a script that shows it.
    Reproduced,
}

impl Finding {
    pub fn status(&self) -> Status {
        let refuters: BTreeSet<_> = self.checks_that(Stance::Refute).map(|check| &check.model).collect();
        let seats_suffice = self.lead().claim.severity <= Severity::P2 && refuters.len() >= 2;
        let has_support = self.verifier_says(Stance::Confirm) || self.backers().len() >= 2;
        if self.standing_reports().next().is_none()
            || (!has_support && (self.verifier_says(Stance::Refute) || seats_suffice))
        {
            Status::Refuted
        } else if !refuters.is_empty() {
            Status::Disputed
        } else if has_support {
            Status::Confirmed
        } else {
            Status::Unchecked
        }
    }

    pub fn evidence(&self) -> Evidence {
        let is_other_model =
            |check: &Check| self.reports.iter().any(|report| report.model != check.model) && !self.is_by(check.by);
        if self.is_reproduced() {
            Evidence::Reproduced
        } else if self.checks_that(Stance::Confirm).any(|check| check.by == Member::VERIFIER || is_other_model(check)) {
            Evidence::Checked
        } else if self.lead().anchor.is_some() {
            Evidence::Quoted
        } else {
            Evidence::Claimed
        }
    }

    /// The highest reported, as the verifier corrected it. It cannot go below what two models hold.
    pub fn severity(&self) -> Severity {
        if let Some(severity) = self.set_severity {
            return severity;
        }
        let Some(corrected) = self.quoted_verification().and_then(|check| check.severity) else {
            return self.lead().claim.severity;
        };
        let mut held: Vec<_> = self.backers().into_values().map(|view| view.severity).collect();
        held.sort_unstable();
        held.into_iter().rev().nth(1).map_or(corrected, |floor| corrected.max(floor))
    }

    pub fn is_question(&self) -> bool {
        self.reports.iter().all(|report| report.claim.question)
    }

    pub fn is_pre_existing(&self) -> bool {
        let verifier_marked_it = self.quoted_verification().is_some_and(|check| check.pre_existing);
        self.reports.iter().all(|report| report.claim.pre_existing)
            || (verifier_marked_it && self.backers().values().filter(|view| !view.pre_existing).count() < 2)
    }

    pub fn blocks(&self, fail_on: FailOn) -> bool {
        fail_on.blocks(self.severity())
            && self.triage != Triage::Dismissed
            && self.status() != Status::Refuted
            && !self.is_question()
            && !self.is_pre_existing()
    }

    /// Whether models are asked about it. They cannot see a key, and the user has had the last word on the rest.
    pub(super) fn is_for_checking(&self) -> bool {
        self.triage != Triage::Dismissed && !self.is_by(Member::KeyScan) && !self.is_by(Member::User)
    }

    /// How many models raised it on their own.
    pub fn agreement(&self) -> usize {
        self.standing_reports().map(|report| &report.model).collect::<BTreeSet<_>>().len()
    }

    fn checks_that(&self, stance: Stance) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(move |check| check.stance == stance)
    }

    fn verifier_says(&self, stance: Stance) -> bool {
        self.check_by(Member::VERIFIER).is_some_and(|check| check.stance == stance)
    }

    fn quoted_verification(&self) -> Option<&Check> {
        self.check_by(Member::VERIFIER).filter(|check| check.quote.is_some())
    }

    fn standing_reports(&self) -> impl Iterator<Item = &Report> {
        self.reports
            .iter()
            .filter(|report| self.check_by(report.by).is_none_or(|check| check.stance != Stance::Withdraw))
    }

    /// What each model that raised or confirmed it holds, the verifier aside.
    fn backers(&self) -> BTreeMap<&str, View> {
        let lead = &self.lead().claim;
        let raised = self.standing_reports().map(|report| {
            (report.model.as_str(), View { severity: report.claim.severity, pre_existing: report.claim.pre_existing })
        });
        let confirmed = self.checks_that(Stance::Confirm).filter(|check| check.by != Member::VERIFIER).map(|check| {
            (
                check.model.as_str(),
                View { severity: check.severity.unwrap_or(lead.severity), pre_existing: check.pre_existing },
            )
        });
        let mut views = BTreeMap::<_, View>::new();
        for (model, view) in raised.chain(confirmed) {
            let held = views.entry(model).or_insert(view);
            *held = View {
                severity: held.severity.max(view.severity),
                pre_existing: held.pre_existing && view.pre_existing,
            };
        }
        views
    }
}

#[derive(Clone, Copy)]
struct View {
    severity: Severity,
    pre_existing: bool,
}
