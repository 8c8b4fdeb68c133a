//! The command line: reads the arguments, wires the parts together, and turns the outcome into an exit code.

mod args;
mod console;
mod dashboard;
mod demo;
mod doctor;
mod edit_config;
mod eval;
mod exit;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod headless;
mod init;
mod init_ci;
mod job_log;
mod job_result;
mod json_log;
mod launch;
mod logging;
mod mcp;
mod output;
mod page;
mod progress;
mod purpose_args;
mod purposes;
mod reference;
mod serve;
mod sessions;
mod stats;
mod survey;
mod text_report;
mod tune;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use tokio::runtime::Runtime;

use self::args::{Cli, OutputArgs, ReviewArgs, SessionsAction, Subcommand, TargetArgs};
use self::exit::UsageError;
use self::purposes::Errand;
pub use self::reference::public_commands;
use crate::app::Parting;
use crate::config::Dirs;
use crate::review::Audience;
use crate::runtime::Opening;

pub fn main() -> ExitCode {
    crate::heap::limit_slack();
    run(Cli::parse()).unwrap_or_else(|error| exit::report(&error))
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    // One thread is enough: the engine only waits on streams, and reads code on the blocking pool.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).max_blocking_threads(8).enable_all().build()?;
    let outcome = dispatch(cli, &runtime);
    // Context that missed its deadline may still be reading.
    runtime.shutdown_background();
    outcome
}

fn dispatch(cli: Cli, runtime: &Runtime) -> anyhow::Result<ExitCode> {
    let dirs = || Dirs::locate(cli.panel.config.as_deref());
    let done = |outcome: anyhow::Result<()>| outcome.map(|()| ExitCode::SUCCESS);
    let errand = |(args, errand): (ReviewArgs, Errand)| review(&cli, &args, errand, Opening::Review, dirs()?, runtime);
    match &cli.command {
        Some(Subcommand::Discuss(args)) if args.list => {
            done(sessions::list(&dirs()?, &args.run.output, Some("discussion")))
        }
        Some(Subcommand::Discuss(args)) => errand(purposes::discuss(args, &dirs()?)?),
        Some(Subcommand::Describe(args)) => errand(purposes::describe(args)),
        Some(Subcommand::Quiz(args)) => errand(purposes::quiz(args, &dirs()?)?),
        Some(Subcommand::Demo(output)) => demo::run(output, runtime),
        Some(Subcommand::Init(args)) => done(match args.ci {
            Some(system) => init_ci::run(system, args, &cli, &dirs()?),
            None => init::run(args, &dirs()?),
        }),
        Some(Subcommand::Config { path: true }) => {
            console::say(&dirs()?.config_file.to_string_lossy());
            Ok(ExitCode::SUCCESS)
        }
        Some(Subcommand::Config { path: false }) => done(edit_config::run(&dirs()?)),
        #[cfg(unix)]
        Some(Subcommand::Relay { socket, program, args }) => {
            let status = runtime.block_on(crate::providers::gateway::relay(socket, program, args))?;
            Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
        }
        Some(Subcommand::Stats(args)) => stats::run(&cli, args, dirs()?, runtime),
        Some(Subcommand::Eval(args)) => eval::run(&cli, args, dirs()?, runtime),
        Some(Subcommand::Tune(args)) => tune::run(&cli, args, dirs()?, runtime),
        Some(Subcommand::Mcp(args)) => mcp::run(&cli, args, dirs()?, runtime),
        Some(Subcommand::Completions { shell }) => done(Ok(reference::completions(*shell)?)),
        Some(Subcommand::Man { folder: None }) => done(Ok(reference::print_man_page()?)),
        Some(Subcommand::Man { folder: Some(folder) }) => done(Ok(reference::write_man_pages(folder)?)),
        Some(Subcommand::Serve) => done(serve::run(&cli, dirs()?, runtime)),
        Some(Subcommand::Doctor) => Ok(doctor::run(&cli, &dirs()?, runtime)),
        Some(
            Subcommand::Sessions { action: None, output }
            | Subcommand::Sessions { action: Some(SessionsAction::List(output)), .. },
        ) => done(sessions::list(&dirs()?, output, None)),
        Some(Subcommand::Sessions { action: Some(SessionsAction::Resume { id, output }), .. }) => {
            let target =
                TargetArgs { session: Some(id.as_deref().unwrap_or("last").to_owned()), ..TargetArgs::default() };
            errand((ReviewArgs { target, output: output.clone(), ..ReviewArgs::default() }, Errand::default()))
        }
        Some(Subcommand::Sessions { action: Some(SessionsAction::Export { id, output }), .. }) => {
            done(sessions::export(&dirs()?, id.as_deref(), output))
        }
        Some(Subcommand::Sessions { action: Some(SessionsAction::Remove { ids }), .. }) => {
            done(sessions::remove(&dirs()?, ids))
        }
        Some(Subcommand::Sessions { action: Some(SessionsAction::Prune { older_than }), .. }) => {
            sessions::prune(&dirs()?, *older_than);
            Ok(ExitCode::SUCCESS)
        }
        Some(Subcommand::Review(args)) if args.target.list_sessions => {
            done(sessions::list(&dirs()?, &args.output, None))
        }
        Some(Subcommand::Review(args)) if args.export.is_some() => {
            let output = OutputArgs { output: args.export.clone(), ..args.output.clone() };
            done(sessions::export(&dirs()?, args.target.session.as_deref(), &output))
        }
        Some(Subcommand::Review(args)) => review(&cli, args, Errand::default(), Opening::Review, dirs()?, runtime),
        None => review(&cli, &ReviewArgs::default(), Errand::default(), Opening::StartScreen, dirs()?, runtime),
    }
}

fn review(
    cli: &Cli,
    args: &ReviewArgs,
    errand: Errand,
    opening: Opening,
    dirs: Dirs,
    runtime: &Runtime,
) -> anyhow::Result<ExitCode> {
    logging::start(&dirs.logs(), cli.debug);
    let audience = if args.plan_only || (args.post && !args.no_post) { unattended() } else { audience(&args.output) };
    let launch = launch::from_arguments(cli, args, errand, dirs, audience, runtime)?;
    match audience {
        Audience::Dashboard => match dashboard::open(launch, opening, args.yes, None, runtime)? {
            Parting::Reviewed(review) => Ok(exit::code_of(&review)),
            Parting::Idle => Ok(ExitCode::SUCCESS),
            Parting::ForTheDemo => demo::run(&OutputArgs::default(), runtime),
        },
        _ if opening == Opening::StartScreen => Err(UsageError::NoTerminal.into()),
        _ if args.plan_only => headless::print_plan(&launch, &args.output).map(|()| ExitCode::SUCCESS),
        _ => {
            let review = headless::review(&launch, &args.output, args.yes, runtime)?;
            job_result::publish(&review);
            Ok(exit::code_of_unattended(&review))
        }
    }
}

fn audience(output: &OutputArgs) -> Audience {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if has_terminal && !output.is_headless() { Audience::Dashboard } else { unattended() }
}

fn unattended() -> Audience {
    let is_set =
        |name| std::env::var(name).is_ok_and(|value| !matches!(value.to_lowercase().as_str(), "" | "0" | "false"));
    // Azure Pipelines is the one that does not set CI.
    if is_set("CI") || is_set("TF_BUILD") { Audience::Ci } else { Audience::Headless }
}
