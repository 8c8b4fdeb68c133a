//! The fold of a review's events. The engine and every front end hold one of these.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::posting::Delivery;
use super::purpose::Description;
use super::reproduction::Reproduction;
use super::survey::SurveyState;
use super::{
    Coverage, Entry, Event, Failure, Finding, FindingId, Halt, Member, Plan, Record, Report, SeatId, ShardId, Stage,
    Status, Task, Triage, Turn, TurnId, TurnState,
};
use crate::config::FailOn;
use crate::context::Context;
use crate::forge::Pull;
use crate::git::{Change, DiffLine};
use crate::providers::Usage;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Review {
    pub session: String,
    pub fail_on: FailOn,
    pub change: Arc<Change>,
    pub plan: Arc<Plan>,
    pub pull: Option<Arc<Pull>>,
    pub delivery: Delivery,
    pub context: Option<Arc<Context>>,
    pub stage: Stage,
    pub started: Timestamp,
    /// When the verdict was reached.
    pub judged: Option<Timestamp>,
    pub halt: Option<Halt>,
    pub is_paused: bool,
    /// It has not begun, and waits for the user.
    pub is_held: bool,
    pub survey_state: SurveyState,
    /// By id. In a whole repository, those of finished batches are merged into one for each member.
    pub turns: Vec<Turn>,
    /// The id that the next turn will have.
    pub next_turn: TurnId,
    /// Worked out when the first pass ends. Until then, every file that seats are given is unreviewed.
    pub coverage: Coverage,
    /// What the user has told the panel since it started.
    pub steering: Vec<String>,
    pub follow_ups: Vec<String>,
    /// With the draft that it is an edit of.
    pub(super) edited_description: Option<(Option<TurnId>, Description)>,
    /// The first turn since the review was last resumed. Failures before it have had another try.
    pub(super) first_current_turn: TurnId,
    /// The first turn since each seat was last called back, in this run.
    pub(super) recalls: BTreeMap<SeatId, TurnId>,
    whole_files: BTreeMap<String, Arc<[DiffLine]>>,
    notes: Vec<String>,
    findings: BTreeMap<FindingId, Finding>,
    folded: BTreeMap<FindingId, FindingId>,
    /// Findings, each with the place in the plan of an earlier one that it repeats.
    pub(super) repeats: Vec<(FindingId, usize)>,
    /// Without those of a batch that finished whole.
    pub(super) readings: BTreeMap<(SeatId, ShardId), Reading>,
}

/// How a seat's first pass over a shard ended.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Reading {
    pub unread: Vec<String>,
    pub failure: Option<Failure>,
}

/// How a seat's first pass stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SeatState<'a> {
    Reading { shards_done: usize, shards: usize },
    Finished,
    Failed(&'a Failure),
}

impl Review {
    /// Saved sessions are told from real reviews by these words, so they stay as they are.
    pub(super) const MOCK_NOTE: &str = "The mock model is seated. It reads no code and gives a fixed answer.";

    pub fn is_mock(&self) -> bool {
        self.change.notes.iter().any(|note| note == Self::MOCK_NOTE)
    }

    pub fn apply(&mut self, Record { at, event }: &Record) {
        match event {
            Event::ReviewStarted { session, fail_on, change, plan } => {
                (self.session, self.fail_on, self.started) = (session.clone(), *fail_on, *at);
                (self.change, self.plan, self.pull) = (Arc::clone(change), Arc::clone(plan), plan.pull.clone());
                self.coverage = Coverage::of(self);
            }
            Event::ContextGathered { context } => self.context = Some(Arc::clone(context)),
            Event::StageEntered { stage } => self.enter(*stage, *at),
            Event::Noted { note } => self.notes.push(note.clone()),
            Event::TurnStarted { member, task, .. } => {
                self.turns.push(Turn::new(self.next_turn, *member, task.clone(), *at));
                self.next_turn.0 += 1;
            }
            Event::TextStreamed { turn, text } => self.in_turn(*turn, *at, |turn| turn.stream(text)),
            Event::ProgressMade { turn, bytes, is_reasoning } => self.in_turn(*turn, *at, |turn| {
                turn.wrote(*bytes, if *is_reasoning { TurnState::Reasoning } else { TurnState::Writing });
            }),
            Event::PassageWritten { turn, text } => self.in_turn(*turn, *at, |turn| turn.settle(text)),
            Event::ToolCalled { turn, summary } => {
                self.pause(*turn, *at, Entry::Tool(summary.clone()), TurnState::Waiting)
            }
            Event::TurnNoted { turn, notice } => {
                self.pause(*turn, *at, Entry::Notice(notice.clone()), TurnState::Waiting)
            }
            Event::CallFailed { turn, reason, retry_at } => {
                self.pause(*turn, *at, Entry::Notice(reason.clone()), TurnState::Retrying { at: *retry_at });
            }
            Event::UsageCounted { turn, usage } => self.in_turn(*turn, *at, |turn| turn.usage += *usage),
            Event::TurnFinished { turn, reused } => {
                self.in_turn(*turn, *at, |turn| turn.state = TurnState::Finished { reused: *reused });
            }
            Event::TurnFailed { turn, failure } => {
                self.in_turn(*turn, *at, |turn| turn.state = TurnState::Failed(failure.clone()))
            }
            Event::ShardRead { seat, shard, unread, failure } => {
                self.readings.insert((*seat, *shard), Reading { unread: unread.clone(), failure: failure.clone() });
            }
            Event::FeaturesGrouped { plan } | Event::FeaturesChosen { plan } => self.replan(plan),
            Event::ChoiceAsked => self.survey_state.is_choosing = true,
            Event::CostQuoted { quote } => self.survey_state.quote = Some(quote.clone()),
            Event::BatchStarted { batch } => self.survey_state.start(*batch),
            Event::BatchFinished { batch, is_whole } => self.end_batch(*batch, *is_whole),
            Event::ReportRaised { turn, id, report } => {
                self.raise(*id, report);
                let entry =
                    Entry::Report { id: *id, severity: report.claim.severity, title: report.claim.title.clone() };
                self.list_block(*turn, *at, entry);
            }
            Event::FindingChecked { turn, id, check } => {
                self.in_finding(*id, |finding| finding.add_check(check.clone()));
                self.list_block(
                    *turn,
                    *at,
                    Entry::Check { id: *id, stance: check.stance, reason: check.reason.clone() },
                );
            }
            Event::FindingsFolded { id, into } => self.fold(*id, *into),
            Event::ReviewHalted { halt } => self.halt = self.halt.or(Some(*halt)),
            Event::FindingTriaged { id, triage } => self.decide(*id, *triage, None),
            Event::FindingDismissed { id, reason } => self.decide(*id, Triage::Dismissed, reason.clone()),
            Event::SeveritySet { id, severity } => self.in_finding(*id, |finding| finding.set_severity = *severity),
            Event::FixProposed { id, fix } => self.in_finding(*id, |finding| finding.requested_fix = Some(fix.clone())),
            Event::FixApplied { id } => self.in_finding(*id, |finding| finding.is_fix_applied = true),
            Event::FixUndone { id } => self.in_finding(*id, |finding| finding.is_fix_applied = false),
            Event::FixRefused { .. } => {}
            Event::ReproductionBegan { id } => self.in_finding(*id, |finding| finding.is_being_reproduced = true),
            Event::ReproductionEnded { id, reproduction } => self.in_finding(*id, |finding| {
                finding.reproduction = Reproduction::better(finding.reproduction.take(), Some(reproduction.clone()));
                finding.is_being_reproduced = false;
            }),
            Event::FileRevealed { path, lines } => drop(self.whole_files.insert(path.clone(), Arc::clone(lines))),
            Event::StatementMade { turn, statement } => {
                self.list_block(Some(*turn), *at, Entry::Statement(statement.clone()))
            }
            Event::FollowUpPut { text } => {
                self.follow_ups.push(text.clone());
                (self.judged, self.halt, self.first_current_turn) = (None, None, self.next_turn);
            }
            Event::DescriptionEdited { description } => {
                self.edited_description = Some((self.newest_draft(), description.clone()))
            }
            Event::ForgeAsked => self.delivery = Delivery::Busy,
            Event::PostPreviewed { preview } => self.delivery = Delivery::Previewed(Arc::clone(preview)),
            Event::FindingPosted { id, url } => self.in_finding(*id, |finding| {
                finding.url = Some(url.clone());
                if finding.triage != Triage::Dismissed {
                    finding.triage = Triage::Posted;
                }
            }),
            Event::ReviewPosted { receipt } => self.delivery = Delivery::Posted(receipt.clone()),
            Event::PostFailed { reason, hint } => {
                self.delivery = Delivery::Failed { reason: reason.clone(), hint: hint.clone() }
            }
            Event::PanelSteered { instruction } => self.steering.push(instruction.clone()),
            Event::ReviewPaused => self.is_paused = true,
            Event::ReviewHeld => self.is_held = true,
            Event::ReviewReleased => (self.is_held, self.started) = (false, *at),
            Event::SeatRecalled { seat } => self.recall(*seat),
            Event::ReviewResumed => {
                (self.is_held, self.recalls) = (false, BTreeMap::new());
                (self.stage, self.judged, self.halt, self.first_current_turn) =
                    (Stage::Context, None, None, self.next_turn);
                self.readings.retain(|_, reading| reading.failure.is_none());
                self.survey_state.resume();
            }
            Event::CommentEdited { id, comment } => {
                self.in_finding(*id, |finding| finding.edited_comment = comment.clone())
            }
        }
    }

    fn enter(&mut self, stage: Stage, at: Timestamp) {
        if self.stage <= Stage::FirstPass && stage > Stage::FirstPass {
            self.coverage = Coverage::of(self);
        }
        if stage == Stage::Judged {
            self.judged = Some(at);
            self.survey_state.end_choice();
        }
        (self.stage, self.is_paused) = (stage, false);
    }

    fn in_turn(&mut self, id: TurnId, at: Timestamp, update: impl FnOnce(&mut Turn)) {
        if let Ok(place) = self.turns.binary_search_by_key(&id, |turn| turn.id) {
            let turn = &mut self.turns[place];
            turn.updated = at;
            update(turn);
        }
    }

    fn pause(&mut self, turn: TurnId, at: Timestamp, entry: Entry, state: TurnState) {
        self.in_turn(turn, at, |turn| {
            turn.entries.push(entry);
            turn.state = state;
        });
    }

    fn list_block(&mut self, turn: Option<TurnId>, at: Timestamp, entry: Entry) {
        if let Some(turn) = turn {
            self.in_turn(turn, at, |turn| turn.entries.push(entry));
        }
    }

    fn in_finding(&mut self, id: FindingId, update: impl FnOnce(&mut Finding)) {
        if let Some(finding) = self.findings.get_mut(&self.current_id(id)) {
            update(finding);
        }
    }

    fn decide(&mut self, id: FindingId, triage: Triage, reason: Option<String>) {
        self.in_finding(id, |finding| (finding.triage, finding.dismissal_reason) = (triage, reason));
    }

    fn raise(&mut self, id: FindingId, report: &Report) {
        self.repeats.extend(self.repeated_by(report).into_iter().map(|place| (id, place)));
        let finding = self.findings.entry(id).and_modify(|finding| finding.reports.push(report.clone()));
        finding.or_insert_with(|| Finding::new(id, report.clone()));
    }

    fn fold(&mut self, id: FindingId, into: FindingId) {
        let (id, into) = (self.current_id(id), self.current_id(into));
        if id == into || !self.findings.contains_key(&into) {
            return;
        }
        let Some(folded) = self.findings.remove(&id) else {
            return;
        };
        self.folded.insert(id, into);
        self.in_finding(into, |finding| {
            finding.reports.extend(folded.reports);
            for check in folded.checks {
                if finding.check_by(check.by).is_none_or(|own| own.stance == super::Stance::Duplicate) {
                    finding.add_check(check);
                }
            }
            // The user may already have worked on either half.
            finding.triage = match (finding.triage, folded.triage) {
                // Dismissing one half says nothing of the other.
                (Triage::Dismissed, other) | (other, Triage::Dismissed) => other,
                (Triage::Undecided, other) | (_, other @ Triage::Queued) => other,
                (own, _) => own,
            };
            finding.url = finding.url.take().or(folded.url);
            finding.reproduction = Reproduction::better(folded.reproduction, finding.reproduction.take());
            finding.set_severity = finding.set_severity.max(folded.set_severity);
            let comments: Vec<_> = finding.edited_comment.take().into_iter().chain(folded.edited_comment).collect();
            finding.edited_comment = (!comments.is_empty()).then(|| comments.join("\n\n"));
        });
    }

    fn current_id(&self, mut id: FindingId) -> FindingId {
        while let Some(into) = self.folded.get(&id) {
            id = *into;
        }
        id
    }

    /// The finding with this id, or the one that it was folded into.
    pub fn finding(&self, id: FindingId) -> Option<&Finding> {
        self.findings.get(&self.current_id(id))
    }

    /// The ids that now lead to this finding.
    pub fn folded_into(&self, finding: &Finding) -> impl Iterator<Item = FindingId> {
        self.folded.keys().copied().filter(|id| self.current_id(*id) == finding.id)
    }

    /// By id.
    pub fn findings(&self) -> impl ExactSizeIterator<Item = &Finding> {
        self.findings.values()
    }

    pub(super) fn next_finding_id(&self) -> FindingId {
        FindingId((self.findings.len() + self.folded.len()) as u32 + 1)
    }

    /// The most pressing first, and refuted ones last. Agreement ranks a finding and never removes one.
    pub fn ranked(&self) -> Vec<&Finding> {
        let mut findings: Vec<_> = self.findings().collect();
        findings.sort_by_cached_key(|finding| {
            let status = finding.status();
            let aside = finding.is_pre_existing() || finding.is_question();
            (status == Status::Refuted, aside, Reverse(finding.severity()), status, Reverse(finding.agreement()))
        });
        findings
    }

    pub fn turn(&self, id: TurnId) -> Option<&Turn> {
        self.turns.binary_search_by_key(&id, |turn| turn.id).ok().map(|place| &self.turns[place])
    }

    pub fn turns_of(&self, member: Member) -> impl DoubleEndedIterator<Item = &Turn> {
        self.turns.iter().filter(move |turn| turn.member == member)
    }

    pub fn seat_state(&self, seat: SeatId) -> SeatState<'_> {
        if !self.plan.purpose.is_review() {
            return match self
                .current_turns()
                .filter(|turn| turn.member == Member::Seat(seat))
                .last()
                .map(|turn| &turn.state)
            {
                Some(TurnState::Failed(failure)) => SeatState::Failed(failure),
                Some(TurnState::Finished { .. }) => SeatState::Finished,
                None if self.judged.is_some() => SeatState::Finished,
                _ => SeatState::Reading { shards_done: 0, shards: 1 },
            };
        }
        let done = self.readings.range((seat, ShardId(0))..=(seat, ShardId(usize::MAX))).map(|(_, reading)| reading);
        let own = self.plan.shards.iter().enumerate().filter(|(_, shard)| shard.readers.contains(&seat));
        let settled = own.clone().filter(|(place, _)| self.is_settled(ShardId(*place))).count();
        let (shards_done, shards) = (settled + done.clone().count(), own.count());
        match done.filter_map(|reading| reading.failure.as_ref()).next() {
            _ if shards_done < shards => SeatState::Reading { shards_done, shards },
            Some(failure) => SeatState::Failed(failure),
            None => SeatState::Finished,
        }
    }

    /// A file after the change, with its diff laid over it, once [`Command::Reveal`](super::Command::Reveal) has been answered.
    pub fn whole_file(&self, path: &str) -> Option<&[DiffLine]> {
        self.whole_files.get(path).map(|lines| &**lines)
    }

    /// Who knows a finding best: the verifier if it checked it, else the seat that raised it.
    pub fn explainer(&self, finding: &Finding) -> Member {
        let verifier = finding
            .check_by(Member::VERIFIER)
            .map(|check| check.by)
            .filter(|_| self.plan.has_role(super::Role::Verifier));
        let author = Some(finding.lead().by).filter(|by| matches!(by, Member::Seat(_)));
        verifier.or(author).unwrap_or(Member::Seat(SeatId(0)))
    }

    pub fn usage(&self) -> Usage {
        self.turns.iter().map(|turn| turn.usage).sum()
    }

    pub fn usage_of(&self, member: Member) -> Usage {
        self.turns_of(member).map(|turn| turn.usage).sum()
    }

    pub fn analysis(&self) -> Option<String> {
        self.answer_to(&Task::Analyze)
    }

    pub fn conclusion(&self) -> Option<String> {
        self.answer_to(&Task::Conclude)
    }

    fn answer_to(&self, task: &Task) -> Option<String> {
        let turn =
            self.turns.iter().rfind(|turn| turn.task == *task && matches!(turn.state, TurnState::Finished { .. }))?;
        Some(turn.answer()).filter(|answer| !answer.is_empty())
    }

    /// What the change, the plan and the run each want the user to know.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        let corrections = self.survey().into_iter().flat_map(|survey| &survey.corrections);
        self.change.notes.iter().chain(&self.plan.notes).chain(corrections).chain(&self.notes).map(String::as_str)
    }
}
