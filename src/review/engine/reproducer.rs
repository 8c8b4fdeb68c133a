//! Has a seat write a script for a finding, and runs it in the sandbox. What is recorded is what we saw.

use futures_util::future::join_all;
use tokio::sync::{Mutex, OnceCell};
use tokio_util::sync::CancellationToken;

use super::call::stopped;
use super::exchange::Assignment;
use super::run::Engine;
use crate::config::SandboxConfig;
use crate::git::{GitError, Rewrite, Side};
use crate::providers::Message;
use crate::review::purpose::Statement;
use crate::review::quotes::Code;
use crate::review::reproduction::{Reproduction, Run, Script, Subject, Trial};
use crate::review::{Event, Failure, Finding, FindingId, Member, SeatId, Task};
use crate::sandbox::{Sandbox, SandboxError, private_folder};
use crate::text::{Digest, count, secrets};

pub struct Reproducer {
    config: SandboxConfig,
    /// Whether findings are taken on unasked.
    is_planned: bool,
    sandbox: OnceCell<Sandbox>,
    /// Two scripts at once would slow each other towards the deadline.
    bench: Mutex<()>,
}

impl Reproducer {
    /// If `is_planned` it probes now, so that a review that cannot reproduce is refused before it costs anything. Blocks.
    pub fn new(config: &SandboxConfig, is_planned: bool) -> Result<Self, SandboxError> {
        let sandbox = OnceCell::new_with(is_planned.then(|| Sandbox::probe(config)).transpose()?);
        Ok(Self { config: config.clone(), is_planned, sandbox, bench: Mutex::new(()) })
    }

    async fn sandbox(&self) -> Result<&Sandbox, SandboxError> {
        let config = self.config.clone();
        let probe = || async {
            tokio::task::spawn_blocking(move || Sandbox::probe(&config)).await.map_err(std::io::Error::other)?
        };
        self.sandbox.get_or_try_init(probe).await
    }
}

#[derive(Debug, thiserror::Error)]
enum Obstacle {
    #[error("{0}. {hint}", hint = .0.hint())]
    Sandbox(#[from] SandboxError),
    #[error("the code could not be copied: {0}")]
    Copy(#[from] GitError),
    #[error("the patch does not apply, so there is no code to run")]
    OnlyInPatch,
    #[error("the seat gave no script: {}", .0.message)]
    NoScript(Failure),
    #[error("it was stopped")]
    Stopped,
}

impl Engine {
    /// With `--reproduce`: the most pressing findings, but for those that were run before the review was resumed.
    pub(super) async fn reproduce_the_pressing(&self) {
        let (journal, most) = (&self.caller.journal, self.reproducer.config.max_findings);
        if !self.reproducer.is_planned || self.caller.stop.is_cancelled() {
            return;
        }
        let (untried, left_out) = journal.read(|review| {
            let mut wanted = review.ranked();
            wanted.retain(|finding| finding.is_worth_reproducing(review.fail_on));
            let untried = wanted.iter().take(most).filter(|finding| finding.trial().is_none());
            (untried.map(|finding| finding.id).collect::<Vec<_>>(), wanted.len().saturating_sub(most))
        });
        if left_out > 0 && !untried.is_empty() {
            let left_out = count(left_out, "finding");
            journal.record(Event::Noted { note: format!("{left_out} went untried: sandbox.max_findings is {most}.") });
        }
        join_all(untried.into_iter().map(|id| self.reproduce(id, &self.caller.stop))).await;
    }

    pub(super) async fn reproduce(&self, id: FindingId, stop: &CancellationToken) {
        let journal = &self.caller.journal;
        let Some(finding) = journal.read(|review| review.finding(id).filter(|it| !it.is_being_reproduced).cloned())
        else {
            return;
        };
        journal.record(Event::ReproductionBegan { id });
        let not_run = |why: Obstacle| Reproduction::NotRun { reason: secrets::mask(&why.to_string()).into_owned() };
        let reproduction = self.find_script_and_try(&finding, stop).await.map_or_else(not_run, Reproduction::Ran);
        journal.record(Event::ReproductionEnded { id, reproduction });
    }

    async fn find_script_and_try(&self, finding: &Finding, stop: &CancellationToken) -> Result<Trial, Obstacle> {
        let Engine { caller, brief, reproducer, .. } = self;
        reproducer.sandbox().await?;
        if !caller.snapshot.is_applied() {
            return Err(Obstacle::OnlyInPatch);
        }
        // A script that proved it is run again as it is, as for a fix that came later. A result is never reused.
        let key = Digest::of(&("reproduction", &caller.subject, finding.lead().fingerprint(), finding.title()));
        let known = match finding.trial() {
            Some(trial) => finding.is_reproduced().then(|| trial.script.clone()),
            None => caller.finished_calls.get(&key).filter(|_| caller.reuses),
        };
        if let Some(script) = known {
            return self.try_script(script, finding, stop).await;
        }

        let mut messages = Vec::new();
        let question = caller.journal.read(|review| brief.reproduction(review, finding, &reproducer.config));
        let script = self.ask_for_script(finding, &mut messages, question, stop).await.map_err(Obstacle::NoScript)?;
        let mut trial = self.try_script(script, finding, stop).await?;
        if trial.conclusion().is_the_scripts_fault()
            && let Ok(script) =
                self.ask_for_script(finding, &mut messages, brief.mended_reproduction(&trial), stop).await
        {
            trial = self.try_script(script, finding, stop).await?;
        }
        if !trial.conclusion().is_the_scripts_fault() {
            caller.finished_calls.put(&key, &trial.script);
        }
        Ok(trial)
    }

    async fn ask_for_script(
        &self,
        finding: &Finding,
        messages: &mut Vec<Message>,
        question: String,
        stop: &CancellationToken,
    ) -> Result<Script, Failure> {
        let seat = if let Member::Seat(author) = finding.lead().by { author } else { SeatId(0) };
        let assignment = Assignment {
            member: Member::Seat(seat),
            model: &self.panel.seats.get(seat.0).ok_or_else(stopped)?.model,
            task: Task::Reproduce { finding: finding.id },
            system: &self.brief.reproduction_system(),
            candidates: Vec::new(),
            question: Digest::of(&question),
            stop,
        };
        let turn = self.caller.take_turn(&assignment, messages, question).await?;
        let script = |said: &Statement| if let Statement::Script(script) = said { Some(script.clone()) } else { None };
        self.caller.journal.read(|review| review.turn(turn)?.statements().rev().find_map(script)).ok_or_else(stopped)
    }

    async fn try_script(&self, script: Script, finding: &Finding, stop: &CancellationToken) -> Result<Trial, Obstacle> {
        let (sandbox, deadline) = (self.reproducer.sandbox().await?, self.reproducer.config.timeout());
        let _bench = stop.run_until_cancelled(self.reproducer.bench.lock()).await.ok_or(Obstacle::Stopped)?;
        let finding = finding.clone();
        let mut fix = self.caller.with_code(move |code| fixed_file(&finding, code)).await;
        let mut trial = Trial { script, runs: Vec::new() };
        while let Some(on) = trial.next(self.caller.change.base.is_some(), fix.is_some()) {
            let side = if on == Subject::Base { Side::Old } else { Side::New };
            let (rewrite, copying) = (fix.take_if(|_| on == Subject::Fixed), stop.clone());
            let copy = self.caller.with_code(move |code| {
                let folder = private_folder()?;
                code.snapshot.copy_to(folder.path(), side, rewrite.as_ref(), || copying.is_cancelled()).map(|()| folder)
            });
            let (copy, case) = (copy.await?, [("CASE", if on == Subject::Control { "control" } else { "fault" })]);
            let run = sandbox.run(&trial.script.script, copy.path(), &case);
            let outcome = stop.run_until_cancelled(run).await.ok_or(Obstacle::Stopped)??;
            trial.runs.push(Run::of(on, &outcome, &trial.script, deadline));
        }
        Ok(trial)
    }
}

/// The finding's file with its fix, if it has one that fits.
fn fixed_file(finding: &Finding, code: &Code) -> Option<Rewrite> {
    let (lead, replacement) = (finding.lead(), finding.replacement()?);
    let (path, anchor) = (lead.claim.path.clone()?, lead.anchor.as_ref()?);
    let text = code.snapshot.read(Side::New, &path).ok()?;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (start, end) = ((anchor.line as usize).checked_sub(1)?, anchor.end_line as usize);
    let line_end = if lines.get(start)?.ends_with("\r\n") { "\r\n" } else { "\n" };
    let new: String = replacement.iter().flat_map(|line| [line.as_str(), line_end]).collect();
    Some(Rewrite { path, text: [lines[..start].concat(), new, lines.get(end..)?.concat()].concat() })
}
