//! Runs the linters beside the seats' first pass, and raises what they say of the changed lines like any other report.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::join_all;
use tokio::sync::OnceCell;

use super::call::stopped;
use super::equipment::Equipment;
use super::run::Engine;
use super::span::Span;
use crate::config::{LinterConfig, Severity};
use crate::git::{Change, LineKind, Side};
use crate::review::quotes::Code;
use crate::review::sarif::{self, Level, Lint};
use crate::review::{
    Anchor, Claim, Event, Failure, FailureKind, LinterId, Member, PlannedLinter, Report, Task, TurnId,
};
use crate::sandbox::{Errand, Printed, Venue};
use crate::text::{count, one_line, secrets, truncate};

const FILES: &str = "{files}";
const MAX_OUTPUT_MEGABYTES: u64 = 32;
/// Each is checked by a model, and read by a person.
const MAX_REPORTS: usize = 50;
const MAX_QUOTED_LINES: u32 = 5;

/// By path.
type Found = Result<BTreeMap<String, Vec<Lint>>, Failure>;

/// A linter runs once, however many batches a repository has.
#[derive(Default)]
pub struct Lints(Mutex<BTreeMap<LinterId, Arc<OnceCell<Found>>>>);

pub fn planned(equipment: &Equipment) -> Vec<PlannedLinter> {
    let is_sandboxed = matches!(equipment.venue, Some(Venue::Sandbox(_)));
    equipment.linters.iter().map(|(name, _)| PlannedLinter { name: name.clone(), is_sandboxed }).collect()
}

fn failure(message: impl ToString, hint: &str) -> Failure {
    Failure::new(FailureKind::Provider, truncate(&secrets::mask(&one_line(&message.to_string())), 400), hint)
}

impl Engine {
    /// Their reports follow the seats', so that findings are numbered alike each time and finished checks can be reused.
    pub(super) async fn lint_beside(&self, first_pass: impl Future<Output = ()>, span: Span<'_>) {
        let linters = join_all(span.plan.linter_ids().map(|id| self.lint_with(id, span)));
        let ((), linted) = tokio::join!(biased; first_pass, linters);
        for (turn, reports) in linted.into_iter().flatten() {
            reports.into_iter().for_each(|report| self.caller.journal.raise(Some(turn), report));
            self.record(Event::TurnFinished { turn, reused: false });
        }
    }

    async fn lint_with(&self, id: LinterId, span: Span<'_>) -> Option<(TurnId, Vec<Report>)> {
        let (journal, name) = (&self.caller.journal, &span.plan.linters[id.0].name);
        let (by, task) = (Member::Linter(id), Task::Lint { batch: span.batch });
        let config = self.panel.equipment.linters.iter().find(|(known, _)| known == name).map(|(_, config)| config);
        let is_for_it =
            |path: &&String| config.and_then(|it| it.paths.as_ref()).is_none_or(|paths| paths.matches(path));
        let paths = span.plan.shards[span.shards()].iter().flat_map(|shard| &shard.paths).filter(is_for_it);
        let paths: BTreeSet<_> = paths.filter(|path| self.caller.snapshot.has(path)).collect();
        let is_done = journal.read(|review| review.turns_of(by).any(|turn| turn.task == task && turn.is_finished()));
        if paths.is_empty() || is_done {
            return None;
        }
        let turn = journal.start_turn(by, task);
        let once =
            Arc::clone(self.caller.lints.0.lock().unwrap_or_else(PoisonError::into_inner).entry(id).or_default());
        let found = self.caller.stop.run_until_cancelled(once.get_or_init(|| self.run_linter(config, &paths))).await;
        let found = found.map_or_else(|| Err(stopped()), |found| found.as_ref().map_err(Failure::clone));
        let found = found.map_err(|failure| journal.record(Event::TurnFailed { turn, failure })).ok()?;
        // A file that is spread over several batches is the first one's.
        let own = paths.into_iter().filter_map(|path| Some((found.get(path)?, span.plan.shard_of(Some(path))?)));
        let own = own.filter(|(_, shard)| span.shards().contains(&shard.0));
        let mut lints: Vec<_> =
            own.flat_map(|(lints, shard)| lints.iter().map(move |lint| (lint.clone(), shard))).collect();
        let text = format!(
            "{} on the lines under review, to be raised once the seats have read.",
            count(lints.len(), "result")
        );
        journal.record(Event::PassageWritten { turn, text });
        lints.sort_by_key(|(lint, _)| Reverse(lint.level));
        if lints.len() > MAX_REPORTS {
            let note = format!("Only the first {MAX_REPORTS} of {name}'s {} results are findings.", lints.len());
            journal.record(Event::Noted { note });
        }
        let worst = config.map_or(Severity::P2, |config| config.severity);
        let mut reports = Vec::new();
        for (lint, shard) in lints.into_iter().take(MAX_REPORTS) {
            let (claim, anchor) = self.caller.with_code(move |code| claim_of(lint, worst, code)).await;
            let model = format!("linter {name}");
            reports.push(Report { by, model, shard: Some(shard), claim, anchor, carried: false });
        }
        Some((turn, reports))
    }

    async fn run_linter(&self, config: Option<&LinterConfig>, paths: &BTreeSet<&String>) -> Found {
        let (Some(config), Some(venue)) = (config, &self.panel.equipment.venue) else {
            return Err(failure("it is no longer in the config, or has no sandbox", "`magpie-tui doctor` tries both."));
        };
        let change = &self.caller.change;
        let copy = self.caller.copy_of_the_code().await.map_err(|error| failure(error, "Review a commit instead."))?;
        let files = || match change.is_whole_repository {
            true => vec![".".to_owned()],
            false => paths.iter().map(|path| format!("./{path}")).collect(),
        };
        let args = config.command.args.iter().flat_map(|arg| if arg == FILES { files() } else { vec![arg.clone()] });
        let (program, folder) = (&config.command.program, copy.root());
        let errand = Errand { program, args: args.collect(), folder, env: &config.env, pass_env: &[] };
        let printed = venue.run(&errand, config.timeout_seconds, MAX_OUTPUT_MEGABYTES).await;
        let printed = printed.map_err(|error| failure(&error, &error.hint()))?;
        self.caller.with_code(move |code| sort_out(&printed, copy.root(), code.change)).await
    }
}

/// Linters exit with a failure whenever they find something, so only a failure with nothing found is one.
fn sort_out(Printed { code, stdout, stderr }: &Printed, root: &std::path::Path, change: &Change) -> Found {
    let broke = |what: String| {
        let last_words: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty()).rev().take(2).collect();
        let said: String = last_words.into_iter().rev().map(|line| format!(": {}", line.trim())).collect();
        failure(what + &said, "Run its command by hand. It must print SARIF on standard output.")
    };
    let lints = sarif::read(stdout, root).map_err(|error| broke(error.to_string()))?;
    if lints.is_empty() && *code != Some(0) {
        return Err(broke("it ended in an error, with no result on any file".to_owned()));
    }
    let (mut by_path, mut added) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for mut lint in lints {
        let Some(file) = change.file(&lint.path) else { continue };
        let lines: &Vec<_> = added
            .entry(&file.path)
            .or_insert_with(|| file.lines().filter(|line| line.kind == LineKind::Added).map(|line| line.new).collect());
        // It is shown from its first changed line, so that a forge can take a thread there.
        let first_changed =
            lines.get(lines.partition_point(|line| *line < lint.line)).filter(|line| **line <= lint.end_line);
        if let Some(line) = first_changed.copied().or(change.is_whole_repository.then_some(lint.line)) {
            lint.line = line;
            by_path.entry(lint.path.clone()).or_default().push(lint);
        }
    }
    Ok(by_path)
}

fn claim_of(lint: Lint, worst: Severity, code: &Code) -> (Claim, Option<Anchor>) {
    let Lint { path, line, end_line, level, rule, message } = lint;
    let text = code.snapshot.read(Side::New, &path).unwrap_or_default();
    let quoted = text.lines().skip(line as usize - 1).take((end_line - line + 1).min(MAX_QUOTED_LINES) as usize);
    let message = secrets::mask(&message);
    let mut claim = Claim {
        title: truncate(&one_line(message.lines().next().unwrap_or_default()), 100).into_owned(),
        body: rule.map_or_else(|| message.to_string(), |rule| format!("{message} ({})", secrets::mask(&rule))),
        severity: match (level, worst) {
            (Level::Error, _) => worst,
            (Level::Warning, Severity::P0 | Severity::P1) => Severity::P2,
            _ => Severity::P3,
        },
        category: Some("lint".to_owned()),
        path: Some(path),
        line: Some(line),
        quote: Some(quoted.collect::<Vec<_>>().join("\n")).filter(|quote| !quote.trim().is_empty()),
        fix: None,
        question: false,
        pre_existing: false,
    };
    let anchor = code.anchor(&mut claim);
    (claim, anchor)
}
