//! `tune`: suggests edits to the repository's rules, and makes those that a person accepts.

mod args;
mod report;

use std::num::NonZeroU64;
use std::process::ExitCode;
use std::sync::Arc;

use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use tokio::runtime::Runtime;

pub use self::args::TuneArgs;
use super::args::{Cli, Format};
use super::exit::UsageError;
use super::output::Output;
use super::{console, eval, launch, logging};
use crate::config::{Dirs, REPO_CONFIG};
use crate::git::Repo;
use crate::review::eval::Outlook;
use crate::review::stats::Period;
pub use crate::review::tune::TuneError;
use crate::review::tune::{Advice, Assessment, Census, Evidence, Record, RulesFile, Tuning};
use crate::review::{Audience, Launch, Limits};
use crate::text::{dollars, tokens};

/// The estimate knows nothing of tool calls and disputes.
const HEADROOM: u64 = 2;

pub fn run(cli: &Cli, args: &TuneArgs, dirs: Dirs, runtime: &Runtime) -> anyhow::Result<ExitCode> {
    logging::start(&dirs.logs(), cli.debug);
    let repo = Repo::discover(&std::env::current_dir()?)?;
    if let Some(id) = &args.report {
        let record = Record::load(&dirs, &repo, id)?;
        return match args.accept {
            Some(number) => offer(&record, number, &repo, || Ok(true)).map(|()| ExitCode::SUCCESS),
            None => conclude(&record, args, &repo, &dirs, Output::open_plain(&args.result.output())?),
        };
    }
    let config = Arc::new(launch::config(&cli.panel, &dirs)?);
    let [since, _] = Period { start: args.since, end: None }.bounds(&ZonedDateTime::now());
    let evidence = Evidence::gather(&repo, &dirs, since.unwrap_or(Timestamp::UNIX_EPOCH))?;
    let census = evidence.census.clone();
    if !census.is_enough() {
        return print(&Assessment::of_too_little(census), args, Output::open_plain(&args.result.output())?);
    }
    let mut launch = Launch::new(repo.clone(), config, dirs.clone(), runtime.handle().clone());
    (launch.audience, launch.settings.depth) = (super::unattended(), args.depth.unwrap_or(launch.settings.depth));
    let tuning = Tuning::plan(launch, evidence, args.judge.clone(), args.limit.into())?;
    if args.cost.plan_only {
        return print_plan(&tuning, &census, args);
    }
    let Some(limit) = accepted_limit(&tuning, &census, args)? else {
        console::note("No model was called.");
        return Ok(ExitCode::SUCCESS);
    };
    let output = Output::open_plain(&args.result.output())?;
    let stop = eval::stop_on_signal(runtime)?;
    let record = tuning.run(limit, &stop, &mut eval::tell)?;
    // The signals are ours from now on, so Ctrl-C at a question would do nothing.
    if !stop.is_cancelled() {
        runtime.spawn(async move {
            stop.cancelled().await;
            std::process::exit(130);
        });
    }
    conclude(&record, args, &repo, &dirs, output)
}

fn can_ask(args: &TuneArgs) -> bool {
    super::audience(&args.result.output()) == Audience::Dashboard
}

/// `None` if the user declines.
fn accepted_limit(tuning: &Tuning, census: &Census, args: &TuneArgs) -> anyhow::Result<Option<Limits>> {
    let outlook = &tuning.outlook;
    let given = args.cost.limits();
    let (is_given, (proposed, amount, option)) = (given != Limits::NONE, proposal(outlook));
    let recipients: Vec<_> = outlook.new_recipients.iter().filter(|_| !args.yes).cloned().collect();
    let needs_budget = !is_given && outlook.runs > 0;
    if !can_ask(args) && !recipients.is_empty() {
        return Err(UsageError::NeedsAgreement { recipients }.into());
    }
    if !can_ask(args) && needs_budget {
        return Err(TuneError::NeedsBudget { cost: eval::report::cost(outlook), option }.into());
    }
    report::plan(tuning, census).iter().for_each(|line| console::note(line));
    if !recipients.is_empty() && !console::confirm_explicitly(&format!("Send your code to {}?", recipients.join("; ")))?
    {
        return Ok(None);
    }
    if needs_budget && !console::confirm_explicitly(&format!("Spend up to {amount} in all?"))? {
        return Ok(None);
    }
    Ok(Some(if is_given { given } else { proposed }))
}

/// A limit that should be enough, in words, and as an option.
fn proposal(Outlook { estimate, spent, .. }: &Outlook) -> (Limits, String, String) {
    // Where nothing is charged, as on a server of one's own, only tokens set a bound.
    match estimate.cost_usd.filter(|usd| *usd > 0.0).zip(spent.cost_usd) {
        Some((estimate, spent)) => {
            let usd = ((spent + estimate * HEADROOM as f64) * 100.0).ceil() / 100.0;
            (Limits { usd: Some(usd), tokens: None }, dollars(usd), format!("--budget {usd:.2}"))
        }
        None => {
            let most = (spent.tokens() + estimate.tokens() * HEADROOM).max(1).next_multiple_of(100_000);
            let limit = Limits { usd: None, tokens: NonZeroU64::new(most) };
            (limit, format!("{} tokens", tokens(most)), format!("--max-tokens {most}"))
        }
    }
}

fn conclude(record: &Record, args: &TuneArgs, repo: &Repo, dirs: &Dirs, output: Output) -> anyhow::Result<ExitCode> {
    let assessment = Assessment::of(record, dirs, &RulesFile::read(repo)?)?;
    let code = print(&assessment, args, output)?;
    for edit in
        assessment.edits.iter().filter(|edit| can_ask(args) && edit.advice == Advice::Accept && edit.diff.is_some())
    {
        let question = format!("Make edit {} to {REPO_CONFIG}?", edit.number);
        match offer(record, edit.number, repo, || console::confirm_explicitly(&question)) {
            // Two edits may reword the same passage.
            Err(error) if matches!(error.downcast_ref(), Some(TuneError::Unfit { .. })) => {
                console::note(&format!("Skipped: {error}."))
            }
            outcome => outcome?,
        }
    }
    Ok(code)
}

/// Shows the diff against the file as it is now, and writes just that if it is accepted.
fn offer(
    record: &Record,
    number: usize,
    repo: &Repo,
    accepts: impl FnOnce() -> Result<bool, UsageError>,
) -> anyhow::Result<()> {
    let before = RulesFile::read(repo)?;
    let after = before.edited(record.edit(number)?).map_err(|problem| TuneError::Unfit { number, problem })?;
    console::say(&format!("\n{}", after.diff_from(&before)));
    if accepts()? {
        after.save_over(&before, repo)?;
        console::say(&format!("Wrote {REPO_CONFIG}. Reviews read it from their base, so it counts once it is merged."));
    }
    Ok(())
}

fn print_plan(tuning: &Tuning, evidence: &Census, args: &TuneArgs) -> anyhow::Result<ExitCode> {
    #[derive(Serialize)]
    struct JsonPlan<'a> {
        version: u32,
        evidence: &'a Census,
        model: &'a str,
        changes: usize,
        #[serde(flatten)]
        outlook: &'a Outlook,
    }
    let mut output = Output::open_plain(&args.result.output())?;
    match args.result.output().format() {
        Format::Json | Format::Jsonl => output.json(&JsonPlan {
            version: 1,
            evidence,
            model: &tuning.model,
            changes: tuning.changes(),
            outlook: &tuning.outlook,
        }),
        _ => report::plan(tuning, evidence).iter().for_each(|line| output.write(&format!("{line}\n"))),
    }
    output.close()?;
    Ok(ExitCode::SUCCESS)
}

fn print(assessment: &Assessment, args: &TuneArgs, mut output: Output) -> anyhow::Result<ExitCode> {
    match args.result.output().format() {
        Format::Json | Format::Jsonl => output.json(assessment),
        format => output.write(&report::page(assessment).written_as(format)),
    }
    output.close()?;
    Ok(ExitCode::from(if assessment.is_complete() { 0 } else { 3 }))
}
