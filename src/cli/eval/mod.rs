//! `eval`: measures a panel on cases with known bugs.

mod args;
pub(super) mod report;

use std::process::ExitCode;
use std::sync::Arc;

use serde::Serialize;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

pub use self::args::{CostArgs, EvalArgs, ResultArgs};
use super::args::{Cli, Format};
use super::exit::UsageError;
use super::output::Output;
use super::{console, headless, launch, logging};
use crate::config::{Config, Dirs};
use crate::git::Repo;
pub use crate::review::eval::EvalError;
use crate::review::eval::{self, Ending, Evaluation, Options, Outlook, Progress, Results, Scorecard, Variant, sources};
use crate::review::{Launch, Limits};
use crate::text::{count, for_terminal, one_line};

const MINED_CASES: usize = 20;
const MINED_HEADER: &str = "\
# Mined from history by blame. Read each case, and delete those whose commit did not bring the bug.
# A clean case is only not known to be faulty: none of its code has been changed since.
";

pub fn run(cli: &Cli, args: &EvalArgs, dirs: Dirs, runtime: &Runtime) -> anyhow::Result<ExitCode> {
    logging::start(&dirs.logs(), cli.debug);
    if args.mine {
        return mine(args);
    }
    if let Some(id) = &args.report {
        let results = Results::load(&dirs, id)?;
        return print(&results, args, Output::open_plain(&args.result.output())?);
    }
    if args.files.is_empty() {
        return Err(EvalError::NoCases.into());
    }
    let mut cases = sources::load(&args.files)?;
    if let Some(limit) = args.limit.map(usize::from).filter(|limit| *limit < cases.len()) {
        cases = (0..limit).map(|place| cases[place * cases.len() / limit].clone()).collect();
    }
    let (bugs, wrong) =
        cases.iter().fold((0, 0), |sum, case| (sum.0 + case.bugs.len(), sum.1 + case.false_findings.len()));
    let size = cases.len();
    console::note(&format!(
        "{}: {}, {}.",
        count(size, "case"),
        count(bugs, "known bug"),
        count(wrong, "known false finding")
    ));
    let variants = variants(cli, args, &dirs, runtime)?;
    let (settings, panels) = (&variants[0].launch.settings, variants.len());
    let options = Options {
        judge: args.judge.clone(),
        limits: args.cost.limits().or(Limits::of(settings)),
        take: args.take,
        ..Options::default()
    };
    let evaluation = Evaluation::plan(cases, variants, &options, &mut tell)?;
    let outlook = &evaluation.outlook;
    if args.cost.plan_only {
        return print_plan(&evaluation, args);
    }
    if !outlook.new_recipients.is_empty() && !args.yes {
        return Err(UsageError::NeedsAgreement { recipients: outlook.new_recipients.iter().cloned().collect() }.into());
    }
    if outlook.needs_consent && !args.yes {
        let arithmetic = format!("{} × {}", count(size, "case"), count(panels, "panel"));
        return Err(UsageError::NeedsConsent { arithmetic, cost: report::cost(outlook) }.into());
    }
    let output = Output::open_plain(&args.result.output())?;
    report::plan(&evaluation).iter().for_each(|line| console::note(line));

    match evaluation.run(&stop_on_signal(runtime)?, &mut tell)? {
        Ending::Finished => {}
        Ending::BudgetSpent => {
            console::note("The budget ran out. Raise it and run this again; finished calls are not repeated.")
        }
        Ending::Stopped => console::note("Stopped. Run this again to go on; finished calls are not repeated."),
    }
    print(&Results::load(&dirs, &evaluation.id())?, args, output)
}

pub(super) fn stop_on_signal(runtime: &Runtime) -> std::io::Result<CancellationToken> {
    let (stop, interrupted) = (CancellationToken::new(), runtime.block_on(async { headless::interruption() })?);
    let on_signal = stop.clone();
    runtime.spawn(async move {
        interrupted.await;
        on_signal.cancel();
    });
    Ok(stop)
}

fn variants(cli: &Cli, args: &EvalArgs, dirs: &Dirs, runtime: &Runtime) -> anyhow::Result<Vec<Variant>> {
    // Each case brings its own.
    let repo = Repo::keep_at(&dirs.no_repository())?;
    let variant = |name: String, config: Config, dirs: Dirs| {
        let mut launch = Launch::new(repo.clone(), Arc::new(config), dirs, runtime.handle().clone());
        (launch.forges, launch.audience) = (cli.forge.forges(&launch.config), super::unattended());
        launch.settings.depth = args.depth.unwrap_or(launch.settings.depth);
        Variant { name, launch }
    };
    let name = match (&cli.panel.config, &cli.panel.model[..]) {
        (_, models @ [_, ..]) => models.join(" + "),
        (Some(path), _) => path.display().to_string(),
        (None, _) => "your config".to_owned(),
    };
    let mut variants = vec![variant(name, launch::config(&cli.panel, dirs)?, dirs.clone())];
    if let Some(path) = &args.against {
        let dirs = Dirs { config_file: path.clone(), ..dirs.clone() };
        variants.push(variant(path.display().to_string(), Config::load(path, true)?, dirs));
    }
    Ok(variants)
}

pub(super) fn tell(progress: Progress) {
    console::note(&one_line(&match progress {
        Progress::Fetching { case } => format!("Opening {case}"),
        Progress::Reviewing { number, cases, case, variant } => format!("[{number}/{cases}] {case} · {variant}"),
        Progress::Unscored { why } => format!("Not scored: {why}"),
    }));
}

fn mine(args: &EvalArgs) -> anyhow::Result<ExitCode> {
    // People prune such a file by hand.
    if let Some(path) = args.result.output.as_ref().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0)) {
        return Err(EvalError::Exists { path: path.clone() }.into());
    }
    let cases = eval::mine(&Repo::discover(&std::env::current_dir()?)?, args.limit.map_or(MINED_CASES, usize::from))?;
    let clean = cases.iter().filter(|case| case.bugs.is_empty()).count();
    console::note(&format!(
        "Found {} with bugs, and {clean} not known to have any.",
        count(cases.len() - clean, "commit")
    ));
    let mut output = Output::open_plain(&args.result.output())?;
    output.write(&for_terminal(&format!("{MINED_HEADER}\n{}", sources::write(cases))));
    output.close()?;
    Ok(ExitCode::SUCCESS)
}

fn print_plan(evaluation: &Evaluation, args: &EvalArgs) -> anyhow::Result<ExitCode> {
    #[derive(Serialize)]
    struct JsonPlan<'a> {
        version: u32,
        judge: &'a str,
        #[serde(flatten)]
        outlook: &'a Outlook,
    }
    let mut output = Output::open_plain(&args.result.output())?;
    match args.result.output().format() {
        Format::Json | Format::Jsonl => {
            output.json(&JsonPlan { version: 1, judge: evaluation.judge(), outlook: &evaluation.outlook })
        }
        _ => report::plan(evaluation).iter().for_each(|line| output.write(&format!("{line}\n"))),
    }
    output.close()?;
    Ok(ExitCode::SUCCESS)
}

fn print(results: &Results, args: &EvalArgs, mut output: Output) -> anyhow::Result<ExitCode> {
    let card = Scorecard::of(results, args.at_least);
    match args.result.output().format() {
        Format::Json | Format::Jsonl => output.json(&card),
        format => output.write(&report::page(&card).written_as(format)),
    }
    output.close()?;
    Ok(ExitCode::from(if card.is_complete() { 0 } else { 3 }))
}
