//! Counts what a panel, or one seat or linter of it, got right in one case.

use std::collections::BTreeSet;
use std::iter::Sum;

use serde::Serialize;

use super::{Judged, Outcome};
use crate::config::Severity;
use crate::providers::Usage;
use crate::review::{Finding, Member, Report, Review, SeatId, Stance, Status, Task, Turn};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Checking {
    Before,
    After,
}

/// Whose findings are counted. Seats and linters go by name, since their numbers differ from case to case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "of", content = "name", rename_all = "snake_case")]
pub enum Contender {
    Panel,
    Seat(String),
    Linter(String),
}

/// Of one case, or summed over several.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub cases: usize,
    pub findings: usize,
    /// Findings that match a bug, but in no case more than the bugs found: saying a thing twice earns nothing.
    pub right: usize,
    pub bugs: usize,
    pub found: usize,
    pub clean: usize,
    /// Clean cases with a finding.
    pub alarmed: usize,
    pub known_false: usize,
    /// Known false findings that were raised again.
    pub repeated: usize,
    pub usage: Usage,
    pub seconds: f64,
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            cases: sum.cases + part.cases,
            findings: sum.findings + part.findings,
            right: sum.right + part.right,
            bugs: sum.bugs + part.bugs,
            found: sum.found + part.found,
            clean: sum.clean + part.clean,
            alarmed: sum.alarmed + part.alarmed,
            known_false: sum.known_false + part.known_false,
            repeated: sum.repeated + part.repeated,
            usage: sum.usage + part.usage,
            seconds: sum.seconds + part.seconds,
        })
    }
}

impl Outcome {
    /// `None` if the case is unscored, a seat was not given all of it, or a linter was left out.
    pub fn tally(&self, contender: &Contender, checking: Checking, least: Severity) -> Option<Tally> {
        let judged = self.judged.as_ref().ok()?;
        let plan = &judged.review.plan;
        let reads_all = |id: &SeatId| plan.shards.iter().all(|shard| shard.readers.contains(id));
        let seat = match contender {
            Contender::Panel => None,
            Contender::Seat(name) => {
                Some(Member::Seat(plan.seat_ids().filter(reads_all).find(|id| plan.seats[id.0].name == *name)?))
            }
            Contender::Linter(name) => {
                Some(Member::Linter(plan.linter_ids().find(|id| plan.linters[id.0].name == *name)?))
            }
        };
        let (mut findings, mut matching, mut found, mut repeated) =
            (0, 0, BTreeSet::<usize>::new(), BTreeSet::<usize>::new());
        for finding in judged.review.findings() {
            let matches: Vec<_> =
                counted(finding, seat, checking, least).map(|report| judged.match_of(report)).collect();
            findings += usize::from(!matches.is_empty());
            matching += usize::from(matches.iter().any(|matched| !matched.bugs.is_empty()));
            found.extend(matches.iter().flat_map(|matched| &matched.bugs));
            repeated.extend(matches.iter().flat_map(|matched| &matched.false_findings));
        }
        let (usage, seconds) = effort(judged, seat, checking);
        Some(Tally {
            cases: 1,
            findings,
            right: matching.min(found.len()),
            bugs: self.bugs.len(),
            found: found.len(),
            clean: self.bugs.is_empty().into(),
            alarmed: (self.bugs.is_empty() && findings > 0).into(),
            known_false: self.false_findings.len(),
            repeated: repeated.len(),
            usage,
            seconds,
        })
    }
}

/// The reports by which a finding counts. A question or a pre-existing fault is no claim that the change has a bug.
pub(super) fn counted(
    finding: &Finding,
    seat: Option<Member>,
    checking: Checking,
    least: Severity,
) -> impl Iterator<Item = &Report> {
    let stands = finding.status() != Status::Refuted && !finding.is_pre_existing() && finding.severity() >= least;
    finding.reports.iter().filter(move |report| {
        // One from a cross-check has no shard. Its author had seen the others' findings.
        let is_first_pass = report.shard.is_some() || !matches!(report.by, Member::Seat(_));
        let is_withdrawn = finding.check_by(report.by).is_some_and(|check| check.stance == Stance::Withdraw);
        !report.claim.question
            && !report.claim.pre_existing
            && seat.is_none_or(|seat| report.by == seat && is_first_pass)
            && match checking {
                Checking::Before => is_first_pass && report.claim.severity >= least,
                Checking::After => stands && !is_withdrawn && (seat.is_none() || report.claim.severity >= least),
            }
    })
}

/// The checks belong to the whole panel, so a seat has only its first pass.
fn effort(judged: &Judged, seat: Option<Member>, checking: Checking) -> (Usage, f64) {
    let is_whole = seat.is_none() && checking == Checking::After;
    let of_attempt = |review: &Review| {
        let is_reading = |turn: &Turn| {
            matches!(turn.task, Task::Read { .. } | Task::Lint { .. }) && seat.is_none_or(|seat| turn.member == seat)
        };
        let turns = || review.turns.iter().filter(|turn| is_whole || is_reading(turn));
        let end = review.judged.filter(|_| is_whole).or(turns().map(|turn| turn.updated).max());
        let seconds = end.map_or(0.0, |end| end.duration_since(review.started).as_secs_f64());
        (turns().map(|turn| turn.usage).sum::<Usage>(), seconds)
    };
    judged.attempts.iter().map(of_attempt).fold((Usage::default(), 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1))
}
