//! The order of a review's stages, and what runs beside what.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::Audience;
use super::call::Caller;
use super::checks::Checks;
use super::first_pass::FirstPass;
use super::lineage::Lineage;
use super::panel::Panel;
use super::poster::Poster;
use super::reproducer::Reproducer;
use super::roles::{self, Analyzer};
use super::span::Span;
use crate::config::{ContextSettings, Settings, Severity};
use crate::context::{self, Context};
use crate::git::{AddedKey, Side};
use crate::heap;
use crate::review::last_review::Inheritance;
use crate::review::posting::Tie;
use crate::review::prompt::Brief;
use crate::review::prompt::listing::Piece;
use crate::review::quotes::Code;
use crate::review::{
    Anchor, Claim, Command, Event, Failure, Finding, FindingId, Member, Plan, Report, Review, SeatId, ShardId, Stage,
};

/// Context is what is ready this long after the review was asked for, or after collecting the change if that was slow.
const CONTEXT_WAIT: Duration = Duration::from_millis(220);
const LEAST_CONTEXT_WAIT: Duration = Duration::from_millis(80);
/// How long a finished headless review waits for an analysis that is still coming.
const ANALYZER_GRACE: Duration = Duration::from_secs(10);

/// What the stages share. It does not change once the review has started.
pub struct Engine {
    pub caller: Caller,
    pub brief: Arc<Brief>,
    pub panel: Panel,
    pub plan: Arc<Plan>,
    /// The lines of each of the plan's shards.
    pub shards: Vec<Vec<Piece>>,
    pub settings: Settings,
    pub poster: Poster,
    pub reproducer: Reproducer,
}

/// What only the run itself needs.
pub struct Start {
    pub began: Instant,
    pub context: Option<ContextSettings>,
    pub lineage: Option<Lineage>,
    pub inheritance: Inheritance,
    /// Our threads on the pull request.
    pub ties: Vec<Tie>,
    pub interactive: bool,
    pub audience: Audience,
    pub is_resumed: bool,
    /// Whether it waits for [`Command::Proceed`] before its first stage.
    pub is_held: bool,
    /// Seats that are not called again, each with how it failed.
    pub benched: BTreeMap<SeatId, Failure>,
    pub follow_up: Option<String>,
}

impl Engine {
    /// For a dashboard, triage and chat go on until it has gone. `start` is `None` for a session that has ended.
    pub async fn run(self, start: Option<Start>, audience: Audience, commands: UnboundedReceiver<Command>) {
        let (ask, questions) = mpsc::unbounded_channel();
        let over = tokio_util::sync::CancellationToken::new();
        let review = async {
            self.post_after(async {
                match start {
                    _ if !self.plan.purpose.is_review() => self.pursue(start, audience, questions).await,
                    Some(start) => self.review(start, questions).await,
                    None => self.reproduce_the_pressing().await,
                }
            })
            .await;
            self.rest().await;
            if audience != Audience::Dashboard {
                over.cancel();
            }
        };
        tokio::join!(biased; review, over.run_until_cancelled(self.obey(commands, ask)));
        self.caller.journal.sum_up().await;
    }

    /// Lets go of what only reading needs, since a dashboard may now stand idle for hours.
    pub(super) async fn rest(&self) {
        let release = |code: &Code| {
            code.snapshot.rest();
            heap::trim();
        };
        self.caller.with_code(release).await;
    }

    pub(super) fn record(&self, event: Event) {
        self.caller.journal.record(event);
    }

    pub(super) fn enter(&self, stage: Stage) {
        self.record(Event::StageEntered { stage });
    }

    /// Batches overlap, so the stage that one of them reaches is not the review's.
    pub(super) fn enter_in(&self, span: Span, stage: Stage) {
        if span.batch.is_none() {
            self.enter(stage);
        }
    }

    async fn review(&self, start: Start, mut questions: UnboundedReceiver<Option<String>>) {
        let Start {
            mut began,
            context,
            lineage,
            inheritance,
            ties,
            interactive,
            audience,
            is_resumed,
            is_held,
            benched,
            ..
        } = start;
        if is_held {
            self.record(Event::ReviewHeld);
            if self.caller.stop.run_until_cancelled(questions.recv()).await != Some(Some(None)) {
                return;
            }
            self.record(Event::ReviewReleased);
            began = Instant::now();
        }
        if self.plan.survey.is_some() {
            return self.survey(audience).await;
        }
        let has_work = !self.shards.is_empty();
        if has_work && !is_resumed {
            self.promise_decisions();
        }
        for file in &self.caller.change.files {
            self.report_keys(&file.path, &file.added_keys, "The change adds a secret");
        }
        let context = match context.filter(|_| has_work) {
            Some(settings) => self.gather(settings, began).await,
            None => Arc::default(),
        };

        let stop_analyzer = self.caller.stop.child_token();
        let analyze = || Analyzer::analyze(self, &context, &stop_analyzer);
        if interactive && !is_resumed && has_work && self.panel.analyzer.is_some() {
            self.enter(Stage::Analysis);
            if let Some(analyzer) = analyze().await {
                analyzer.take_questions(&mut questions).await;
            }
        }
        let discussion = if interactive { self.caller.journal.read(roles::discussion) } else { String::new() };
        let (analyzed, is_analyzed) = tokio::sync::oneshot::channel();
        let analysis = async {
            if has_work && !interactive {
                analyze().await;
            }
            analyzed.send(()).ok();
        };
        let verdict = async {
            let system = &self.brief.seat_system();
            let first_pass = FirstPass {
                engine: self,
                span: Span::whole(self),
                system,
                context: &context,
                discussion: &discussion,
                benched: &benched,
            };
            self.judge(first_pass, inheritance, ties, interactive && audience == Audience::Dashboard).await;
            tokio::join!(self.remember(lineage), async {
                self.reproduce_the_pressing().await;
                if has_work && self.caller.journal.read(|review| review.halt.is_none()) {
                    roles::conclude(self).await;
                }
            });
            if audience != Audience::Dashboard && tokio::time::timeout(ANALYZER_GRACE, is_analyzed).await.is_err() {
                stop_analyzer.cancel();
            }
        };
        // In this order, so that seats come before the analyzer for the provider's slots and for the budget.
        tokio::join!(biased; verdict, analysis);
        self.enter(Stage::Done);
    }

    async fn gather(&self, settings: ContextSettings, began: Instant) -> Arc<Context> {
        let deadline = (began + CONTEXT_WAIT).max(Instant::now() + LEAST_CONTEXT_WAIT);
        let (change, snapshot) = (Arc::clone(&self.caller.change), Arc::clone(&self.caller.snapshot));
        let gathered =
            tokio::task::spawn_blocking(move || context::gather(&change, &snapshot, &settings, deadline)).await;
        let context = Arc::new(gathered.unwrap_or_default());
        self.record(Event::ContextGathered { context: Arc::clone(&context) });
        context
    }

    /// Goes round once more for seats that were called back after the first pass. Only what is new is then checked.
    pub(super) async fn judge(
        &self,
        first_pass: FirstPass<'_>,
        mut inheritance: Inheritance,
        mut ties: Vec<Tie>,
        pauses: bool,
    ) {
        let (journal, span) = (&self.caller.journal, first_pass.span);
        let is_cross_checked = span.plan.passes > 1;
        let checks = Checks { engine: self, span, seat_system: first_pass.system, pauses };
        let (mut seats, mut conversations, mut settled) = (self.plan.seat_ids().collect(), Vec::new(), BTreeSet::new());
        loop {
            self.enter_in(span, Stage::FirstPass);
            let reports = journal.watch_reports(span.batch);
            let by_seats = async {
                self.lint_beside(first_pass.run(seats, &mut conversations), span).await;
                self.reopen(std::mem::take(&mut inheritance.reopened));
                journal.end_first_pass(span.batch);
                settled.extend(inheritance.settled.drain(..).filter_map(|finding| self.restore(finding)));
                let edited = self.take_in(std::mem::take(&mut ties), true);
                self.take_up_decisions(span, false).await;
                tokio::join!(biased; self.check_fixes(edited), async {
                    if is_cross_checked {
                        checks.cross_check(&mut conversations).await;
                    }
                });
            };
            tokio::join!(biased; by_seats, checks.verify_as_raised(reports));
            checks.verify_the_rest(&conversations, &settled).await;
            journal.fold_duplicates(span.batch);
            if is_cross_checked {
                checks.debate(&mut conversations).await;
            }
            seats = self.caller.seat_stops.take_recalled();
            if seats.is_empty() {
                self.take_up_decisions(span, true).await;
                return self.enter_in(span, Stage::Judged);
            }
        }
    }

    /// A seat that does not repeat a finding has not shown it to be fixed. Only a check can, so with no checks it lapses.
    fn reopen(&self, mut reports: Vec<Report>) {
        if reports.is_empty() {
            return;
        }
        let journal = &self.caller.journal;
        journal.read(|review| reports.retain(|earlier| !review.has_raised_again(earlier)));
        for mut report in reports {
            let shard = self.plan.shard_of(report.claim.path.as_ref());
            let was_read = |shard: ShardId| {
                self.caller.journal.read(|review| {
                    review.readings.iter().any(|((_, read), reading)| *read == shard && reading.failure.is_none())
                })
            };
            if self.panel.verifiers.is_empty() && shard.is_none_or(was_read) {
                continue;
            }
            report.shard = shard;
            journal.raise(None, report);
        }
    }

    fn restore(&self, finding: Finding) -> Option<FindingId> {
        let journal = &self.caller.journal;
        let reports = finding.reports.into_iter().map(|report| Report { carried: true, shard: None, ..report });
        let id = reports.fold(None, |home, report| Some(journal.raise_apart(home, report)))?;
        finding.checks.into_iter().for_each(|check| self.record(Event::FindingChecked { turn: None, id, check }));
        Some(id)
    }

    async fn remember(&self, lineage: Option<Lineage>) {
        let review = self.caller.journal.read(|review| {
            (review.halt.is_none() && review.steering.is_empty() && review.coverage.reviewed() > 0)
                .then(|| Review::clone(review))
        });
        if let (Some(lineage), Some(review)) = (lineage, review) {
            self.caller.with_code(move |code| lineage.remember(&review, code)).await;
        }
    }

    /// Models see only the mask, so these are never put to them.
    pub(super) fn report_keys(&self, path: &str, keys: &[AddedKey], title: &str) {
        for AddedKey { line, format } in keys {
            let claim = Claim {
                title: format!("{title}: {format}"),
                body: "Anyone who can read the repository can use it. Revoke it, and load its replacement from the \
                           environment or a secret store. It was masked before any model saw it."
                    .to_owned(),
                severity: Severity::P1,
                category: Some("security".to_owned()),
                path: Some(path.to_owned()),
                line: Some(line.new),
                quote: Some(line.text.clone()),
                fix: None,
                question: false,
                pre_existing: false,
            };
            let anchor =
                Some(Anchor { side: Side::New, line: line.new, end_line: line.new, excerpt: vec![line.clone()] });
            self.caller.journal.raise_apart(
                None,
                Report { by: Member::KeyScan, model: String::new(), shard: None, claim, anchor, carried: false },
            );
        }
    }
}
