//! What one review tells about its panel. It holds none of the code, and none of a finding's words.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Spend;
use crate::config::Severity;
use crate::git::ObjectId;
use crate::review::{
    EarlierFinding, Event, FailureKind, Finding, FindingId, Member, Plan, Record, Report, Review, SeatId, SeatState,
    Status, Triage, Turn, TurnId,
};
use crate::text::Digest;

/// What stands for the model of a linter's seat.
const LINTER: &str = "linter";
const LONGEST_LENS_NAME: usize = 32;

#[derive(Debug, Serialize, Deserialize)]
pub struct Minutes {
    /// The same for each review of one pull request, branch or piece of uncommitted work.
    pub change: Digest,
    /// The address of its pull request's project.
    pub project: Option<String>,
    pub head: Option<ObjectId>,
    /// The linters come last.
    pub seats: Vec<Sitting>,
    /// By the analyzer, the verifier and the summarizer.
    pub roles: Spend,
    pub findings: Vec<Sighting>,
    /// What the last review of the change left open, and this one no longer holds.
    pub gone: Vec<Likeness>,
}

/// With another model or lens, a seat of the same name is another seat.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seat {
    pub name: String,
    pub model: String,
    pub lens: Option<String>,
}

impl Seat {
    pub fn is_linter(&self) -> bool {
        self.model == LINTER
    }

    /// In the order of [`Minutes::seats`].
    fn all(plan: &Plan) -> Vec<(Member, Self)> {
        let models = plan.seat_ids().zip(&plan.seats).map(|(id, seat)| {
            let lens = seat.lens.as_deref().map(lens_name);
            (Member::Seat(id), Self { name: seat.name.clone(), model: seat.model.clone(), lens })
        });
        let linters = plan.linter_ids().zip(&plan.linters).map(|(id, linter)| {
            (Member::Linter(id), Self { name: linter.name.clone(), model: LINTER.to_owned(), lens: None })
        });
        models.chain(linters).collect()
    }
}

/// A brief in the user's own words is too long for a table, and not for a pull request's readers.
fn lens_name(lens: &str) -> String {
    match lens.len() <= LONGEST_LENS_NAME && lens.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')) {
        true => lens.to_owned(),
        false => format!("own brief {:.4}", Digest::of(&lens).to_string()),
    }
}

/// Where a posted finding came from, for whoever has no session of it. A thread's marker carries it, so renaming a
/// field here or in [`Seat`] breaks posted comments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub raised: Timestamp,
    /// Those that raised it in the review that posted it.
    pub seats: Vec<Seat>,
    pub had_rivals: bool,
    pub status: Status,
}

impl Origin {
    pub fn of(finding: &Finding, review: &Review) -> Self {
        let raised_it = |member: &Member| finding.reports.iter().any(|report| report.by == *member && !report.carried);
        let seats = Seat::all(&review.plan).into_iter().filter(|(member, _)| raised_it(member));
        Self {
            raised: review.started,
            seats: seats.map(|(_, seat)| seat).collect(),
            had_rivals: had_rivals(finding, review, &finished_seats(review)),
            status: finding.status(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sitting {
    pub seat: Seat,
    pub spend: Spend,
}

/// What a finding is known again by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Likeness {
    /// Of the code that its reports quote.
    pub fingerprints: Vec<Digest>,
    /// Of its path and title.
    pub title: Digest,
}

impl Likeness {
    pub fn of<'a>(lead: &Report, reports: impl IntoIterator<Item = &'a Report>) -> Self {
        let fingerprints: BTreeSet<_> = reports.into_iter().map(Report::fingerprint).collect();
        let title = Digest::of(&(&lead.claim.path, &lead.claim.title));
        Self { fingerprints: fingerprints.into_iter().collect(), title }
    }

    fn of_earlier(earlier: &EarlierFinding) -> Self {
        Self { fingerprints: earlier.fingerprints.clone(), title: Digest::of(&(&earlier.path, &earlier.title)) }
    }
}

/// A finding, as one review left it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub id: FindingId,
    pub likeness: Likeness,
    pub by: Vec<Author>,
    /// A seat that did not raise it read the same files to the end.
    pub had_rivals: bool,
    pub severity: Severity,
    pub status: Status,
    pub triage: Triage,
    /// A person queued it. An unattended review posts without one.
    pub is_chosen: bool,
    pub is_fix_applied: bool,
    pub url: Option<String>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Author {
    /// Its place in [`Minutes::seats`].
    Seat(usize),
    /// This model raised it in an earlier review.
    Carried(String),
    KeyScan,
    User,
}

impl Author {
    fn of(report: &Report, plan: &Plan) -> Self {
        match report.by {
            Member::Seat(seat) if !report.carried => Self::Seat(seat.0),
            Member::Linter(linter) if !report.carried => Self::Seat(plan.seats.len() + linter.0),
            _ => Self::off_the_panel(report),
        }
    }

    pub fn off_the_panel(report: &Report) -> Self {
        match report.by {
            Member::User => Self::User,
            Member::KeyScan => Self::KeyScan,
            _ => Self::Carried(report.model.clone()),
        }
    }
}

/// Notes from a review's events what its fold does not keep.
#[derive(Default)]
pub struct Clerk {
    spent: BTreeMap<Member, Spend>,
    queued: BTreeSet<FindingId>,
}

impl Clerk {
    /// `review` has not had the record yet.
    pub fn note(&mut self, Record { at, event }: &Record, review: &Review) {
        let until = |end, turn: &Turn| Spend {
            seconds: turn.started.duration_until(end).as_secs_f64().max(0.0),
            ..Spend::default()
        };
        let is_linting = |id: &TurnId| review.turn(*id).is_some_and(|turn| matches!(turn.member, Member::Linter(_)));
        match event {
            // A linter says what it found as it ends, and its turn then stays open until the seats have read.
            Event::PassageWritten { turn, .. } if is_linting(turn) => {
                self.charge(review, *turn, |turn| until(*at, turn));
            }
            Event::TurnFinished { turn, .. } if is_linting(turn) => {}
            Event::UsageCounted { turn, usage } => self.charge(review, *turn, |_| (*usage).into()),
            // A turn that a kill cut is ended when its session is next opened, which may be days later.
            Event::TurnFailed { turn, failure } if failure.kind == FailureKind::Stopped => {
                self.charge(review, *turn, |turn| until(turn.updated, turn));
            }
            Event::TurnFinished { turn, reused: false } | Event::TurnFailed { turn, .. } => {
                self.charge(review, *turn, |turn| until(*at, turn));
            }
            Event::FindingTriaged { id, triage: Triage::Queued } => drop(self.queued.insert(*id)),
            _ => {}
        }
    }

    /// A chat or a fix that the user asked for is no part of what the review cost.
    fn charge(&mut self, review: &Review, turn: TurnId, spend: impl FnOnce(&Turn) -> Spend) {
        if let Some(turn) = review.turn(turn).filter(|turn| !turn.task.is_aside()) {
            *self.spent.entry(turn.member).or_default() += spend(turn);
        }
    }

    /// `None` for what reviewed no code: another purpose, a mock, an empty change or a review that never began.
    pub fn minutes(mut self, review: &Review) -> Option<Minutes> {
        let Review { change, plan, pull, .. } = review;
        if !plan.purpose.is_review()
            || review.is_mock()
            || review.is_held
            || (plan.shards.is_empty() && plan.kept.is_empty())
        {
            return None;
        }
        let sitting = |(member, seat)| Sitting { seat, spend: self.spent.remove(&member).unwrap_or_default() };
        let seats = Seat::all(plan).into_iter().map(sitting).collect();
        let mut roles = Spend::default();
        self.spent.into_values().for_each(|spend| roles += spend);
        let finished = finished_seats(review);
        let queued: BTreeSet<_> = self.queued.iter().filter_map(|id| Some(review.finding(*id)?.id)).collect();
        // Off a pull request, a file that has left the change may only have been stashed.
        let is_in_sight = |earlier: &&EarlierFinding| {
            pull.is_some() || earlier.path.as_ref().is_none_or(|path| change.file(path).is_some())
        };
        Some(Minutes {
            change: match pull {
                Some(pull) => Digest::of(&pull.address),
                None => Digest::of(&(&change.repository, &change.title, change.base)),
            },
            project: pull.as_ref().map(|pull| pull.address.project.url()),
            head: change.head,
            seats,
            roles,
            findings: review.findings().map(|finding| sight(finding, review, &finished, &queued)).collect(),
            gone: review.fixed().filter(is_in_sight).map(Likeness::of_earlier).collect(),
        })
    }
}

fn finished_seats(review: &Review) -> Vec<SeatId> {
    review.plan.seat_ids().filter(|seat| review.seat_state(*seat) == SeatState::Finished).collect()
}

fn had_rivals(finding: &Finding, review: &Review, finished: &[SeatId]) -> bool {
    let shards = finding.reports.iter().filter_map(|report| review.plan.shards.get(report.shard?.0));
    let mut readers = shards.flat_map(|shard| &shard.readers);
    readers.any(|seat| finished.contains(seat) && !finding.is_by(Member::Seat(*seat)))
}

fn sight(finding: &Finding, review: &Review, finished: &[SeatId], queued: &BTreeSet<FindingId>) -> Sighting {
    let authors: BTreeSet<_> = finding.reports.iter().map(|report| Author::of(report, &review.plan)).collect();
    Sighting {
        id: finding.id,
        likeness: Likeness::of(finding.lead(), &finding.reports),
        by: authors.into_iter().collect(),
        had_rivals: had_rivals(finding, review, finished),
        severity: finding.severity(),
        status: finding.status(),
        triage: finding.triage,
        is_chosen: queued.contains(&finding.id) && matches!(finding.triage, Triage::Queued | Triage::Posted),
        is_fix_applied: finding.is_fix_applied,
        url: finding.url.clone(),
    }
}
