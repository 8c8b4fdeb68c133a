//! Runs a few batches at a time: enough to keep the providers busy, and no more, since each holds its conversations.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::stream::{FuturesUnordered, StreamExt};

use crate::context::Context;
use crate::review::engine::checks::Checks;
use crate::review::engine::first_pass::FirstPass;
use crate::review::engine::run::Engine;
use crate::review::engine::span::Span;
use crate::review::last_review::Inheritance;
use crate::review::survey::{BatchId, Survey};
use crate::review::{Event, Failure, FailureKind, Plan, Review, SeatId, ShardId, Stage, Task};

/// A provider that has failed this many of a seat's shards in a row is not tried on later batches.
const MAX_FAILURES_IN_A_ROW: usize = 8;

impl Engine {
    pub(super) async fn judge_batches(&self, plan: &Plan, survey: &Survey) {
        let (caller, system) = (&self.caller, &self.brief.repository_system());
        let span = |batch| Span { plan, pieces: &survey.pieces, batch };
        let mut due = (0..survey.batches.len()).map(BatchId).peekable();
        // Twice the slots, so that while one batch waits for its slowest call there are others to fill them.
        let window = 2 * self.panel.seats.iter().map(|seat| seat.model.max_parallel()).max().unwrap_or(1);
        let (mut running, mut shards_running, mut streaks) = (FuturesUnordered::new(), 0, Streaks::default());
        self.enter(Stage::FirstPass);
        loop {
            let (is_paused, is_halted) = caller.journal.read(|review| (review.is_paused, review.halt.is_some()));
            let may_start = !is_paused && !is_halted && (shards_running < window || running.len() < 2);
            if let Some(batch) = due.next_if(|_| may_start) {
                if !caller.journal.read(|review| review.survey_state.is_whole(batch)) {
                    shards_running += span(Some(batch)).shards().len();
                    running.push(self.judge_batch(span(Some(batch)), batch, system, streaks.benched()));
                }
                continue;
            }
            if running.is_empty() && (is_halted || due.peek().is_none()) {
                break;
            }
            tokio::select! {
                biased;
                () = caller.proceed.notified() => self.enter(Stage::FirstPass),
                Some(over) = running.next() => {
                    shards_running -= over.shards().len();
                    caller.journal.read(|review| streaks.count(review, over));
                }
                () = caller.stop.cancelled(), if running.is_empty() => break,
            }
        }
        // What a seat first raised in a cross-check belongs to no batch.
        if caller.journal.read(|review| review.halt.is_none()) {
            let checks = Checks { engine: self, span: span(None), seat_system: system, pauses: false };
            checks.verify_the_rest(&[], &BTreeSet::new()).await;
        }
    }

    async fn judge_batch<'a>(
        &self,
        span: Span<'a>,
        batch: BatchId,
        system: &str,
        benched: BTreeMap<SeatId, Failure>,
    ) -> Span<'a> {
        self.record(Event::BatchStarted { batch });
        let paths: BTreeSet<_> = span.plan.shards[span.shards()].iter().flat_map(|shard| shard.paths.clone()).collect();
        let keys = self
            .caller
            .with_code(|code| paths.into_iter().map(|path| (code.snapshot.keys_in(&path), path)).collect::<Vec<_>>());
        keys.await.iter().for_each(|(keys, path)| self.report_keys(path, keys, "The repository holds a secret"));

        let (context, discussion) = (&Context::default(), &self.brief.feature(span.plan, batch));
        let first_pass = FirstPass { engine: self, span, system, context, discussion, benched: &benched };
        self.judge(first_pass, Inheritance::default(), Vec::new(), false).await;
        let is_whole = self.caller.journal.read(|review| is_whole(review, span));
        self.caller.journal.end_batch(batch, is_whole);
        span
    }
}

/// Whether nothing in it is left for a resumed review to do.
fn is_whole(review: &Review, span: Span) -> bool {
    let is_here = |id| review.finding(id).is_some_and(|finding| span.holds(finding));
    let mut failed = review.current_turns().filter(|turn| turn.failure().is_some());
    let readings: usize = span.plan.shards[span.shards()].iter().map(|shard| shard.readers.len()).sum();
    review.halt.is_none()
        && failures(review, span).filter(|(_, failure)| failure.is_none()).count() == readings
        && !failed.any(|turn| match &turn.task {
            Task::Lint { batch } => *batch == span.batch,
            Task::Verify { finding } => is_here(*finding),
            Task::CrossCheck { findings, .. } => findings.iter().copied().any(is_here),
            _ => false,
        })
}

/// How each reading ended.
fn failures<'a>(review: &'a Review, span: Span<'a>) -> impl Iterator<Item = (SeatId, Option<&'a Failure>)> {
    let readers = move |shard: usize| span.plan.shards[shard].readers.iter().map(move |seat| (*seat, ShardId(shard)));
    span.shards().flat_map(readers).filter_map(|key| Some((key.0, review.readings.get(&key)?.failure.as_ref())))
}

/// For each seat whose last reading failed at its provider: how many did in a row, and how.
#[derive(Default)]
struct Streaks(BTreeMap<SeatId, (usize, Failure)>);

impl Streaks {
    fn count(&mut self, review: &Review, span: Span) {
        let settled = span.shards().filter(|shard| review.is_settled(ShardId(*shard)));
        let finished = settled.flat_map(|shard| &span.plan.shards[shard].readers).map(|seat| (*seat, None));
        for (seat, failure) in finished.chain(failures(review, span)) {
            let so_far = self.0.remove(&seat).map_or(0, |(failures, _)| failures);
            let failure = failure.filter(|failure| failure.kind == FailureKind::Provider);
            self.0.extend(failure.map(|failure| (seat, (so_far + 1, failure.clone()))));
        }
    }

    fn benched(&self) -> BTreeMap<SeatId, Failure> {
        let lost = self.0.iter().filter(|(_, (failures, _))| *failures >= MAX_FAILURES_IN_A_ROW);
        lost.map(|(seat, (_, failure))| (*seat, failure.clone())).collect()
    }
}
