//! The command line: reads the arguments, wires the parts together, and turns the outcome into an exit code.

mod args;
mod dashboard;
mod demo;
mod exit;
mod headless;
mod launch;
mod logging;
mod progress;
mod text_report;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use tokio::runtime::Runtime;

use self::args::{Cli, OutputArgs, ReviewArgs, Subcommand};
use self::exit::UsageError;
use crate::config::Dirs;
use crate::review::Audience;

pub fn main() -> ExitCode {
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
    let (args, opens_on_start_screen) = match cli.command {
        Some(Subcommand::Demo(output)) => return demo::run(&output, runtime),
        Some(Subcommand::Review(args)) => (*args, false),
        None => (ReviewArgs::default(), true),
    };
    let dirs = Dirs::locate()?;
    logging::start(&dirs.logs(), cli.debug);
    let audience = if args.plan_only { unattended() } else { audience(&args.output) };
    let launch = launch::from_arguments(&cli.panel, &args, dirs, audience)?;
    let review = match audience {
        Audience::Dashboard => dashboard::open(launch, opens_on_start_screen, args.yes, None, runtime)?,
        _ if opens_on_start_screen => return Err(UsageError::NoTerminal.into()),
        _ if args.plan_only => return headless::print_plan(&launch, &args.output).map(|()| ExitCode::SUCCESS),
        _ => Some(headless::review(&launch, &args.output, args.yes, runtime)?),
    };
    Ok(review.map_or(ExitCode::SUCCESS, |review| exit::code_of(&review)))
}

fn audience(output: &OutputArgs) -> Audience {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if has_terminal && output.format.is_none() && output.output.is_none() { Audience::Dashboard } else { unattended() }
}

fn unattended() -> Audience {
    let is_set =
        |name| std::env::var(name).is_ok_and(|value| !matches!(value.to_lowercase().as_str(), "" | "0" | "false"));
    // Azure Pipelines is the one that does not set CI.
    if is_set("CI") || is_set("TF_BUILD") { Audience::Ci } else { Audience::Headless }
}
