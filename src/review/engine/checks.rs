//! Findings are tested against the code: by the verifier, by the other seats, and in debate where those disagree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::sync::mpsc::UnboundedReceiver;

use super::exchange::Assignment;
use super::first_pass::Conversation;
use super::run::Engine;
use super::span::Span;
use crate::config::Severity;
use crate::review::prompt::Candidate;
use crate::review::{Event, Finding, FindingId, Member, Report, Review, ShardId, Stage, Stance, Status, Task, Turn};
use crate::text::Digest;

const CROSS_CHECK_ROUND: u32 = 2;

pub struct Checks<'a> {
    pub engine: &'a Engine,
    pub span: Span<'a>,
    pub seat_system: &'a str,
    /// Whether each round waits for the user's word.
    pub pauses: bool,
}

impl Checks<'_> {
    /// Starts the verifier on each serious finding as it is raised, and on any that no other model will read.
    pub async fn verify_as_raised(&self, mut reports: UnboundedReceiver<(FindingId, Report)>) {
        let (mut started, mut running) = (BTreeSet::new(), FuturesUnordered::new());
        loop {
            tokio::select! {
                Some((id, report)) = reports.recv() => {
                    if (self.is_serious(report.claim.severity) || self.has_no_peer(&report)) && started.insert(id) {
                        running.push(self.verify(id, report));
                    }
                }
                Some(()) = running.next() => {}
                else => return,
            }
        }
    }

    fn findings<'a>(&'a self, review: &'a Review) -> impl Iterator<Item = &'a Finding> {
        review.findings().filter(|finding| self.span.holds(finding))
    }

    fn is_serious(&self, severity: Severity) -> bool {
        severity >= Severity::P1 || self.engine.settings.fail_on.blocks(severity)
    }

    fn has_no_peer(&self, report: &Report) -> bool {
        let (plan, panel) = (self.span.plan, &self.engine.panel);
        let mut readers = report.shard.iter().flat_map(|shard| &plan.shards[shard.0].readers);
        // With no cross-check, nobody else looks at what a linter says.
        (matches!(report.by, Member::Linter(_)) && plan.passes == 1)
            || readers.all(|seat| panel.seats[seat.0].model.name == report.model)
    }

    async fn verify(&self, id: FindingId, report: Report) {
        let Engine { panel, caller, brief, .. } = self.engine;
        let author = match report.by {
            Member::Seat(author) => &panel.seats[author.0],
            Member::Earlier | Member::Linter(_) => {
                panel.seats.iter().find(|seat| seat.model.name == report.model).unwrap_or(&panel.seats[0])
            }
            _ => return,
        };
        let is_wanted = caller.journal.read(|review| review.finding(id).is_some_and(Finding::is_for_checking));
        let Some(model) = panel.verifier_for(&author.model).filter(|_| is_wanted) else {
            return;
        };
        let (candidate, system) = (Candidate::new(id, &report), brief.verifier_system());
        let assignment = Assignment {
            member: Member::VERIFIER,
            model,
            task: Task::Verify { finding: id },
            system: &system,
            question: Digest::of(&("verify", &candidate.content)),
            candidates: vec![candidate.clone()],
            stop: &caller.stop,
        };
        let brief = Arc::clone(brief);
        let question = caller.with_code(move |code| brief.verification(code, &candidate, &report)).await;
        // A failed check is an event, and leaves the finding unchecked.
        caller.take_turn(&assignment, &mut Vec::new(), question).await.ok();
    }

    /// Each seat judges what the others raised in its shards.
    pub async fn cross_check(&self, conversations: &mut [Conversation]) {
        let is_open = |finding: &Finding, seat| !finding.is_by(seat);
        self.round(CROSS_CHECK_ROUND, conversations, is_open, |finding| Candidate::new(finding.id, finding.lead()))
            .await;
    }

    /// For what became serious in the cross-check, or was left without a peer by seats that failed.
    pub async fn verify_the_rest(&self, conversations: &[Conversation], settled: &BTreeSet<FindingId>) {
        let (Engine { caller, panel, .. }, plan) = (self.engine, self.span.plan);
        let wanted = caller.journal.read(|review| {
            let verified = settled_turns(review).filter_map(|turn| match turn.task {
                Task::Verify { finding } => Some(review.finding(finding)?.id),
                _ => None,
            });
            let verified: BTreeSet<_> = verified.collect();
            let needs_it = |finding: &&Finding| {
                let lead = finding.lead();
                let proposed = finding
                    .checks
                    .iter()
                    .filter(|check| check.stance == Stance::Confirm)
                    .filter_map(|check| check.severity);
                let is_peer = |reader: &Conversation| {
                    Some(reader.shard) == lead.shard && panel.seats[reader.seat.0].model.name != lead.model
                };
                self.is_serious(proposed.fold(lead.claim.severity, Severity::max))
                    || (lead.shard.is_some() && self.has_no_peer(lead))
                    || (plan.passes > 1 && finding.status() == Status::Unchecked && !conversations.iter().any(is_peer))
            };
            let unverified = self
                .findings(review)
                .filter(|finding| !verified.contains(&finding.id) && !settled.contains(&finding.id));
            unverified.filter(needs_it).map(|finding| (finding.id, finding.lead().clone())).collect::<Vec<_>>()
        });
        let verifications: Vec<_> = wanted.into_iter().map(|(id, report)| self.verify(id, report)).collect();
        join_all(verifications).await;
    }

    /// Further rounds, on disputed findings alone, until nobody moves.
    pub async fn debate(&self, conversations: &mut [Conversation]) {
        let Engine { caller, settings, .. } = self.engine;
        for round in CROSS_CHECK_ROUND + 1..=settings.rounds.get() {
            let before = caller.journal.read(|review| positions(self.findings(review)));
            let took_place = self
                .round(round, conversations, |finding, _| finding.status() == Status::Disputed, Candidate::disputed)
                .await;
            caller.journal.fold_duplicates(self.span.batch);
            // A round that was over before the review was resumed says nothing of whether the next is due.
            if !took_place
                && caller.journal.read(|review| {
                    !answered_in(review, round).is_empty()
                        && review
                            .turns
                            .iter()
                            .any(|turn| matches!(turn.task, Task::CrossCheck { round: later, .. } if later > round))
                })
            {
                continue;
            }
            if !took_place
                || (!settings.no_converge && caller.journal.read(|review| positions(self.findings(review))) == before)
            {
                return;
            }
        }
    }

    /// Every question is put before any answer comes, so all see the same material. Returns whether there were any.
    async fn round(
        &self,
        round: u32,
        conversations: &mut [Conversation],
        is_for: impl Fn(&Finding, Member) -> bool,
        present: impl Fn(&Finding) -> Candidate,
    ) -> bool {
        let Engine { caller, brief, panel, .. } = self.engine;
        let questions: Vec<_> = caller.journal.read(|review| {
            let mut by_shard = BTreeMap::<ShardId, Vec<&Finding>>::new();
            let answered = answered_in(review, round);
            for finding in self.findings(review).filter(|finding| finding.is_for_checking()) {
                for shard in finding.reports.iter().filter_map(|report| report.shard).collect::<BTreeSet<_>>() {
                    by_shard.entry(shard).or_default().push(finding);
                }
            }
            // Those of one seat and shard are adjacent. There are several if the shard had to be split.
            let readings = conversations.chunk_by(|a, b| (a.seat, a.shard) == (b.seat, b.shard));
            let parts = readings.flat_map(|parts| (0..parts.len()).map(move |index| (parts, index)));
            let ask = |(parts, index): (&[Conversation], usize)| {
                let (seat, findings) = (Member::Seat(parts[0].seat), by_shard.get(&parts[0].shard)?);
                let holds = |part: &Conversation, finding: &Finding| {
                    finding.lead().claim.path.as_ref().is_some_and(|path| part.paths.contains(path))
                };
                let is_here =
                    |finding: &&&Finding| parts.iter().position(|part| holds(part, finding)).unwrap_or(0) == index;
                let candidates: Vec<_> = findings
                    .iter()
                    .filter(is_here)
                    .filter(|finding| is_for(finding, seat) && !answered.contains(&(seat, finding.id)))
                    .map(|finding| present(finding))
                    .collect();
                let own: Vec<_> = findings.iter().copied().filter(|finding| finding.is_by(seat)).collect();
                (!candidates.is_empty()).then(|| (brief.cross_check(round, &candidates, &own), candidates))
            };
            parts.map(ask).collect()
        });
        if questions.iter().all(Option::is_none) || caller.stop.is_cancelled() {
            return false;
        }
        if self.pauses {
            let word = caller.proceed.notified();
            caller.journal.record(Event::ReviewPaused);
            if caller.stop.run_until_cancelled(word).await.is_none() {
                return false;
            }
        }
        self.engine.enter_in(self.span, Stage::CrossCheck { round });
        let mut turns = Vec::new();
        for (conversation, question) in conversations.iter_mut().zip(questions) {
            let Some((question, candidates)) = question else {
                continue;
            };
            let assignment = Assignment {
                member: Member::Seat(conversation.seat),
                model: &panel.seats[conversation.seat.0].model,
                task: Task::CrossCheck { round, findings: candidates.iter().map(|candidate| candidate.id).collect() },
                system: self.seat_system,
                candidates,
                question: Digest::of(&(&conversation.asked, &question)),
                stop: caller.seat_stops.of(conversation.seat),
            };
            turns.push(async move {
                if caller.take_turn(&assignment, &mut conversation.messages, question).await.is_ok() {
                    conversation.asked = assignment.question;
                }
            });
        }
        join_all(turns).await;
        true
    }
}

/// The turns that are not to be taken again: the finished ones, and failed ones that have had no retry.
fn settled_turns(review: &Review) -> impl Iterator<Item = &Turn> {
    review.turns.iter().filter(|turn| turn.is_finished() || review.is_current(turn))
}

fn answered_in(review: &Review, wanted: u32) -> BTreeSet<(Member, FindingId)> {
    let asked = settled_turns(review).flat_map(|turn| match &turn.task {
        Task::CrossCheck { round, findings } if *round == wanted => {
            findings.iter().map(|id| (turn.member, *id)).collect()
        }
        _ => Vec::new(),
    });
    asked.filter_map(|(member, id)| Some((member, review.finding(id)?.id))).collect()
}

/// Everyone's stance on every finding. An author that defends its finding has not moved.
fn positions<'a>(findings: impl Iterator<Item = &'a Finding>) -> BTreeMap<(FindingId, Member), Stance> {
    let stances = findings.flat_map(|finding| {
        let raised = finding.reports.iter().map(|report| (report.by, Stance::Confirm));
        raised
            .chain(finding.checks.iter().map(|check| (check.by, check.stance)))
            .map(|(by, stance)| ((finding.id, by), stance))
    });
    stances.collect()
}
