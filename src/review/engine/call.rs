//! One request to a model: within the budget, watched for silence, and retried when that can help.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Launch;
use super::budget::{Budget, Tab};
use super::journal::Journal;
use super::linters::Lints;
use super::panel::Panel;
use super::seat_stops::SeatStops;
use super::toolbox::Toolbox;
use super::transcript::{Step, Transcript};
use super::workspace::Workspace;
use crate::git::{Change, Snapshot};
use crate::providers::gateway::Allowance;
use crate::providers::{Confined, Delta, ProviderError, Reply, Request, Usage};
use crate::review::blocks::{BlockParser, Ending};
use crate::review::quotes::Code;
use crate::review::survey::Choice;
use crate::review::{Event, Failure, FailureKind, Halt, Member, Record};
use crate::store::Cache;
use crate::text::Digest;

const MAX_RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);

/// What every turn needs, whoever takes it. `exchange.rs` builds turns out of its calls.
pub struct Caller {
    /// These two are dropped before the journal, whose end lets the program exit.
    pub(super) workspace: Workspace,
    pub(super) toolbox: Toolbox,
    pub journal: Journal,
    pub(super) lints: Lints,
    /// Ends everything, chats included, when the front end has gone.
    pub leave: CancellationToken,
    /// Ends the review's own turns.
    pub stop: CancellationToken,
    /// Ends a pause between rounds.
    pub proceed: Notify,
    /// The user's last choice of features, and whether they accept its cost.
    pub choices: watch::Sender<(Choice, bool)>,
    pub seat_stops: SeatStops,
    pub change: Arc<Change>,
    pub snapshot: Arc<Snapshot>,
    pub(super) finished_calls: Cache,
    pub(super) groupings: Cache,
    /// Of the code, base, prompts, rules and instructions. A finished call stands only for the same ones.
    pub(super) subject: Digest,
    pub(super) reuses: bool,
    pub(super) offers_tools: bool,
    pub(super) max_steps: u32,
    pub(super) turn_timeout: Duration,
    idle_timeout: Duration,
    budget: Budget,
}

pub enum Outcome {
    Replied(Reply, Option<Ending>),
    OutOfTime,
}

enum Broken {
    Provider(ProviderError),
    OutOfTime,
    Stopped,
}

pub fn stopped() -> Failure {
    Failure::new(FailureKind::Stopped, "stopped", "Run the review again; finished calls are not repeated.")
}

impl Caller {
    pub fn new(
        budget: Budget,
        subject: Digest,
        code: (Arc<Change>, Arc<Snapshot>),
        panel: &Panel,
        launch: &Launch,
    ) -> (Self, UnboundedReceiver<Record>) {
        let (settings, (change, snapshot)) = (&launch.settings, code);
        let [turn_timeout, idle_timeout] =
            [settings.turn_timeout, settings.idle_timeout].map(|seconds| Duration::from_secs(seconds.get().into()));
        let (journal, events) = Journal::new(&snapshot.repo, launch);
        let (finished_calls, leave) = (Cache::at(launch.dirs.finished_calls()), CancellationToken::new());
        let (stop, reuses, max_steps) = (leave.child_token(), !launch.reanalyze, settings.max_steps);
        let caller = Self {
            proceed: Notify::new(),
            choices: watch::Sender::default(),
            groupings: Cache::at(launch.dirs.last_reviews()),
            seat_stops: SeatStops::new(panel.seats.len(), &stop),
            leave,
            workspace: Workspace::default(),
            toolbox: Toolbox::new(panel.equipment.clone()),
            lints: Lints::default(),
            journal,
            stop,
            change,
            snapshot,
            finished_calls,
            subject,
            reuses,
            offers_tools: launch.purpose.reads_code(),
            max_steps,
            turn_timeout,
            idle_timeout,
            budget,
        };
        (caller, events)
    }

    /// Reads the snapshot off the engine's thread, where every seat's stream would wait for it.
    pub async fn with_code<T: Send + 'static>(&self, read: impl FnOnce(&Code) -> T + Send + 'static) -> T {
        let (change, snapshot) = (Arc::clone(&self.change), Arc::clone(&self.snapshot));
        let done = tokio::task::spawn_blocking(move || read(&Code { change: &change, snapshot: &snapshot })).await;
        done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    /// Once the verdict stands, nothing can make the review incomplete.
    pub fn note_halt(&self, halt: Halt) {
        if self.journal.read(|review| review.halt.is_none() && review.judged.is_none()) {
            self.journal.record(Event::ReviewHalted { halt });
        }
    }

    pub fn halt(&self, halt: Halt) {
        self.note_halt(halt);
        self.stop.cancel();
    }

    pub(super) async fn call(
        &self,
        transcript: &mut Transcript<'_>,
        request: Request<'_>,
        deadline: Instant,
    ) -> Result<Outcome, Failure> {
        let (turn, assignment) = (transcript.turn, transcript.assignment);
        let (price, stop) = (assignment.model.price, assignment.stop);
        let checkout = if assignment.model.is_agent { Some(self.checkout().await?) } else { None };
        let confinement = assignment.model.confinement.as_deref();
        let job_cap = confinement.and_then(|_| self.budget.job_cap());
        let tab = Tab { budget: job_cap.as_ref().unwrap_or(&self.budget), journal: &self.journal, turn, price };
        let confined = confinement.map(|confinement| Confined { confinement, allowance: &tab, expires: deadline });
        let over_budget = || {
            if !assignment.task.is_aside() && !matches!(assignment.member, Member::ANALYZER | Member::SUMMARIZER) {
                self.note_halt(Halt::BudgetSpent);
            }
            Failure::from(ProviderError::OverBudget)
        };
        let (request, mut retries) = (Request { checkout, confined, ..request }, 0);
        loop {
            // In the sandbox, the gateway pays for each of an agent's requests.
            let bill = if confined.is_some() {
                None
            } else {
                let reserved = stop.run_until_cancelled(tab.reserve(Usage::estimated(request.bytes(), 0))).await;
                Some(reserved.ok_or_else(stopped)?.ok_or_else(over_budget)?)
            };
            let (result, written) = self.stream(transcript, request, deadline).await;
            // A reply that broke off is billed too, though nobody tells us for how much.
            let counted = result.as_ref().ok().and_then(|(reply, _)| reply.usage);
            // Some servers report zeros for what they do not count, and no budget would ever run out.
            let counted = counted.filter(|usage| usage.tokens() > 0 || usage.cost_usd.is_some_and(|usd| usd > 0.0));
            let estimated = (result.is_ok() || written > 0).then(|| Usage::estimated(request.bytes(), written));
            if let Some((bill, usage)) = bill.zip(counted.or(estimated)) {
                bill(usage);
            }
            let error = match result {
                Ok((reply, ending)) => return Ok(Outcome::Replied(reply, ending)),
                Err(Broken::OutOfTime) => return Ok(Outcome::OutOfTime),
                Err(Broken::Stopped) => return Err(stopped()),
                Err(Broken::Provider(ProviderError::OverBudget)) => return Err(over_budget()),
                Err(Broken::Provider(error)) => error,
            };
            tracing::warn!(model = request.model, %error, "call failed");
            let Some(wait) =
                backoff(&error, retries).filter(|wait| *wait < deadline.saturating_duration_since(Instant::now()))
            else {
                return Err(error.into());
            };
            let retry_at = Timestamp::now().checked_add(wait).unwrap_or(Timestamp::MAX);
            // Said now, since a model that is only slow will be cut off again.
            let advice = if let ProviderError::Stalled { .. } = error { " (idle_timeout allows more)" } else { "" };
            self.journal.record(Event::CallFailed { turn, reason: format!("{error}{advice}"), retry_at });
            stop.run_until_cancelled(sleep(wait)).await.ok_or_else(stopped)?;
            retries += 1;
        }
    }

    /// Also returns how many bytes the model wrote. Whatever it gave before a break stays in the transcript.
    async fn stream(
        &self,
        transcript: &mut Transcript<'_>,
        request: Request<'_>,
        deadline: Instant,
    ) -> (Result<(Reply, Option<Ending>), Broken>, usize) {
        tracing::debug!(model = request.model, system = request.system, messages = ?request.messages, "request");
        let (turn, assignment) = (transcript.turn, transcript.assignment);
        let (sender, mut deltas) = mpsc::unbounded_channel();
        let (mut parser, mut written, stalled) = (BlockParser::for_task(&assignment.task), 0, CancellationToken::new());
        let idle_timeout = self.idle_timeout * assignment.model.provider().patience();
        transcript.problems.clear();
        transcript.prose.clear();
        let produce = async {
            tokio::select! {
                biased;
                () = assignment.stop.cancelled() => Err(Broken::Stopped),
                reply = assignment.model.provider().stream(request, sender) => reply.map_err(Broken::Provider),
                () = stalled.cancelled() => Err(Broken::Provider(ProviderError::Stalled { seconds: idle_timeout.as_secs() })),
                () = tokio::time::sleep_until(deadline) => Err(Broken::OutOfTime),
            }
        };
        let consume = async {
            while let Ok(Some(delta)) = timeout(idle_timeout, deltas.recv()).await.inspect_err(|_| stalled.cancel()) {
                let (bytes, shown, is_reasoning) = match delta {
                    Delta::Text(text) => (text.len(), transcript.take(parser.push(&text)).await, false),
                    Delta::Reasoning(text) => (text.len(), 0, true),
                    Delta::Progress => (0, 0, false),
                    Delta::Activity(summary) => {
                        transcript.add(Step::Tool(summary)).await;
                        continue;
                    }
                    Delta::Retracted => {
                        parser = BlockParser::for_task(&assignment.task);
                        transcript.prose.clear();
                        transcript.end_passage();
                        continue;
                    }
                    Delta::Notice(notice) => {
                        transcript.end_passage();
                        self.journal.record(Event::TurnNoted { turn, notice });
                        continue;
                    }
                };
                written += bytes;
                if bytes > shown {
                    self.journal.record(Event::ProgressMade { turn, bytes: bytes - shown, is_reasoning });
                }
            }
        };
        let (reply, ()) = tokio::join!(produce, consume);
        let (tokens, ending) = parser.finish();
        transcript.take(tokens).await;
        transcript.end_passage();
        if let Ok(reply) = &reply {
            tracing::debug!(model = request.model, ?reply, "reply");
        }
        (reply.map(|reply| (reply, ending)), written)
    }
}

/// How long to wait before trying again, if at all.
fn backoff(error: &ProviderError, retries: u32) -> Option<Duration> {
    let most = if matches!(error, ProviderError::Stalled { .. }) { 1 } else { MAX_RETRIES };
    (error.is_worth_retrying() && retries < most).then(|| match error {
        ProviderError::Busy { retry_after: Some(wait), .. } => *wait,
        // Spread out, so that seats that failed together do not return together.
        _ => (FIRST_BACKOFF * 2u32.pow(retries)).mul_f64(1.0 - fastrand::f64() / 4.0),
    })
}
