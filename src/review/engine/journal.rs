//! The one place where events happen: each is folded, saved and sent, in one order.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::decisions::Decisions;
use super::dismissals::Dismissals;
use super::{Audience, Launch};
use crate::git::Repo;
use crate::review::merge::Merger;
use crate::review::survey::BatchId;
use crate::review::{Event, FindingId, Member, Record, Report, Review, Status, Task, Triage, TurnId, sessions};
use crate::store::SessionFile;

pub struct Journal {
    pages: Mutex<Pages>,
    pub dismissals: Dismissals,
}

struct Pages {
    review: Review,
    /// One for a change, and for a repository one for each batch under way.
    desks: BTreeMap<Option<BatchId>, Desk>,
    session: Option<SessionFile>,
    /// Only a dashboard has them: a script's result should not rest on what someone once skipped.
    decisions: Option<Decisions>,
    front_end: UnboundedSender<Record>,
    /// Whether it shows text as it streams. Waking one that does not for every word would only cost time.
    is_live: bool,
}

/// Where the reports on one span of shards come together.
#[derive(Default)]
struct Desk {
    merger: Merger,
    on_report: Option<UnboundedSender<(FindingId, Report)>>,
    /// Pairs that a checker called duplicates in this round.
    duplicates: BTreeSet<(FindingId, FindingId)>,
}

impl Pages {
    /// A new one starts with the reports that the session has from before it was resumed.
    fn desk(&mut self, batch: Option<BatchId>) -> &mut Desk {
        self.desks.entry(batch).or_insert_with(|| {
            let mut desk = Desk::default();
            for finding in self.review.findings() {
                let is_here =
                    |report: &&Report| report.shard.is_some_and(|shard| self.review.plan.batch_of(shard) == batch);
                finding.reports.iter().filter(is_here).for_each(|report| desk.merger.add(finding.id, report));
            }
            desk
        })
    }

    fn batch_that_raised(&self, id: FindingId) -> Option<BatchId> {
        self.review.plan.batch_that_raised(self.review.finding(id)?)
    }

    /// A report from a cross-check has no shard, and goes with the findings that were being checked.
    fn batch_of(&self, turn: Option<TurnId>, report: &Report) -> Option<BatchId> {
        match (report.shard, turn.and_then(|turn| self.review.turn(turn)).map(|turn| &turn.task)) {
            (Some(shard), _) => self.review.plan.batch_of(shard),
            (None, Some(Task::CrossCheck { findings, .. })) => self.batch_that_raised(*findings.first()?),
            _ => None,
        }
    }

    fn record(&mut self, event: Event) {
        let record = Record { at: Timestamp::now(), event };
        self.review.apply(&record);
        self.decisions.iter().for_each(|decisions| decisions.note(&record.event, &self.review));
        let saved =
            self.session.as_mut().filter(|_| record.event.is_saved()).map_or(Ok(()), |file| file.append(&record));
        if self.is_live
            || record.event.is_saved()
            || record.event.awaits_choice()
            || matches!(record.event, Event::PostFailed { .. })
        {
            // A front end that has gone is no reason to lose the session.
            self.front_end.send(record).ok();
        }
        if let Err(error) = saved {
            self.give_up_saving(&error);
        }
    }

    fn give_up_saving(&mut self, error: &io::Error) {
        self.session = None;
        self.record(Event::Noted { note: format!("The session is not being saved: {error}.") });
    }

    fn raise(
        &mut self,
        turn: Option<TurnId>,
        home: Option<FindingId>,
        report: Report,
        dismissals: &Dismissals,
    ) -> FindingId {
        let home = home.and_then(|id| self.review.finding(id));
        let id = home.map_or(self.review.next_finding_id(), |finding| finding.id);
        let outgrows_its_dismissal = home.is_some_and(|finding| {
            finding.triage == Triage::Dismissed && !finding.lead().claim.would_block() && report.claim.would_block()
        });
        self.record(Event::ReportRaised { turn, id, report: Box::new(report) });
        if outgrows_its_dismissal {
            self.record(Event::FindingTriaged { id, triage: Triage::Undecided });
        }
        self.heed(dismissals, id);
        id
    }

    fn fold(&mut self, id: FindingId, into: FindingId, dismissals: &Dismissals) {
        self.record(Event::FindingsFolded { id, into });
        self.heed(dismissals, into);
    }

    fn heed(&mut self, dismissals: &Dismissals, id: FindingId) {
        let open = self.review.finding(id).filter(|finding| finding.triage == Triage::Undecided);
        if let Some(dismissal) = open.and_then(|finding| dismissals.covering(finding)) {
            self.record(Event::FindingDismissed { id, reason: dismissal.reason });
        }
    }
}

impl Journal {
    pub fn new(repo: &Repo, launch: &Launch) -> (Self, UnboundedReceiver<Record>) {
        let (dismissals, is_live) = (Dismissals::of(repo, &launch.dirs), launch.audience == Audience::Dashboard);
        let decisions = is_live.then(|| Decisions::new(&launch.dirs));
        let (front_end, events) = mpsc::unbounded_channel();
        let (review, desks) = Default::default();
        (
            Self {
                pages: Mutex::new(Pages { review, desks, session: None, decisions, front_end, is_live }),
                dismissals,
            },
            events,
        )
    }

    fn pages(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, session: io::Result<SessionFile>, first: Event) {
        let mut pages = self.pages();
        let opened = session.map(|file| pages.session = Some(file));
        pages.record(first);
        if let Err(error) = opened {
            pages.give_up_saving(&error);
        }
    }

    /// Takes up a saved session, and ends the turns that its process left running.
    pub fn reopen(&self, review: Review, file: SessionFile) {
        let mut pages = self.pages();
        let cut: Vec<_> = review.turns.iter().filter(|turn| turn.is_running()).map(|turn| turn.id).collect();
        (pages.review, pages.session) = (review, Some(file));
        cut.into_iter().for_each(|turn| pages.record(Event::TurnFailed { turn, failure: super::call::stopped() }));
    }

    /// Leaves the session's summary. That of a whole repository is too long to read again while the user waits.
    pub async fn sum_up(&self) {
        let saved = self.pages().session.as_ref().map(|file| file.session.clone());
        if let Some(session) = saved.filter(|_| self.read(|review| review.survey().is_none())) {
            tokio::task::spawn_blocking(move || sessions::sum_up(&session)).await.ok();
        }
    }

    pub fn decisions(&self) -> Option<Decisions> {
        self.pages().decisions.clone()
    }

    pub fn record(&self, event: Event) {
        self.pages().record(event);
    }

    pub fn read<T>(&self, look: impl FnOnce(&Review) -> T) -> T {
        look(&self.pages().review)
    }

    pub fn start_turn(&self, member: Member, task: Task) -> TurnId {
        let mut pages = self.pages();
        let turn = pages.review.next_turn;
        pages.record(Event::TurnStarted { turn, member, task });
        turn
    }

    /// Every report from now until [`Self::end_first_pass`].
    pub fn watch_reports(&self, batch: Option<BatchId>) -> UnboundedReceiver<(FindingId, Report)> {
        let (sender, reports) = mpsc::unbounded_channel();
        self.pages().desk(batch).on_report = Some(sender);
        reports
    }

    /// Merges a report into the finding that it repeats, or starts a new one.
    pub fn raise(&self, turn: Option<TurnId>, report: Report) {
        let mut pages = self.pages();
        let batch = pages.batch_of(turn, &report);
        let desk = pages.desk(batch);
        let home = desk.merger.home_of(&report);
        // After the first pass a seat has seen the others' findings, so repeating one is no agreement.
        if desk.merger.repeats(&report) || (home.is_some() && desk.on_report.is_none()) {
            return;
        }
        let id = pages.raise(turn, home, report.clone(), &self.dismissals);
        let desk = pages.desk(batch);
        desk.merger.add(id, &report);
        if let Some(watcher) = &desk.on_report {
            watcher.send((id, report)).ok();
        }
    }

    /// Adds a report that nothing will merge with.
    pub fn raise_apart(&self, home: Option<FindingId>, report: Report) -> FindingId {
        let mut pages = self.pages();
        // A resumed review has it already.
        let known = pages
            .review
            .findings()
            .find(|finding| report.by != Member::User && finding.reports.contains(&report))
            .map(|finding| finding.id);
        known.unwrap_or_else(|| pages.raise(None, home, report, &self.dismissals))
    }

    pub fn end_first_pass(&self, batch: Option<BatchId>) {
        let mut pages = self.pages();
        pages.desk(batch).on_report = None;
        for (id, into) in pages.desk(batch).merger.settle() {
            pages.fold(id, into, &self.dismissals);
        }
    }

    pub fn mark_duplicates(&self, one: FindingId, other: FindingId) {
        let mut pages = self.pages();
        let batch = pages.batch_that_raised(one);
        // Another batch's findings were not before this checker.
        if batch == pages.batch_that_raised(other) {
            pages.desk(batch).duplicates.insert((one.min(other), one.max(other)));
        }
    }

    /// Lets go of all that only the batch's own checks needed.
    pub fn end_batch(&self, batch: BatchId, is_whole: bool) {
        let mut pages = self.pages();
        pages.desks.remove(&Some(batch));
        pages.record(Event::BatchFinished { batch, is_whole });
    }

    /// Waits for the end of a round, so that every checker in it has judged the same findings.
    pub fn fold_duplicates(&self, batch: Option<BatchId>) {
        let mut pages = self.pages();
        for (one, other) in std::mem::take(&mut pages.desk(batch).duplicates) {
            let (Some(one), Some(other)) = (pages.review.finding(one), pages.review.finding(other)) else {
                continue;
            };
            // If only one was refuted they are not the same, and folding would bury the other.
            let [one_doubted, other_doubted] = [one, other].map(|finding| finding.status() >= Status::Disputed);
            if one.id != other.id && one_doubted == other_doubted && one.is_for_checking() && other.is_for_checking() {
                let (id, into) = (one.id.max(other.id), one.id.min(other.id));
                pages.fold(id, into, &self.dismissals);
            }
        }
    }
}
