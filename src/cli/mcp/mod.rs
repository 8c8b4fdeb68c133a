//! `magpie-tui mcp`: reviews for a coding agent.

use std::io::{self, IsTerminal};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use tokio::runtime::Runtime;

use super::args::Cli;
use super::{console, headless, launch, logging};
use crate::config::Dirs;
use crate::mcp::{self, Setup};
use crate::review::{Launch, Limits};

#[derive(clap::Args)]
pub struct McpArgs {
    /// Print a skill file that teaches an agent to use the server
    #[arg(long, conflicts_with_all = ["root", "budget", "max_tokens"])]
    skill: bool,
    /// The repository to serve, or a folder of repositories
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    root: PathBuf,
    /// The most that all its reviews and questions may cost together [default: the config's budget]
    #[arg(long, value_name = "USD", help_heading = "Cost")]
    budget: Option<f64>,
    /// The most tokens that they may take together [default: the config's max_tokens]
    #[arg(long, value_name = "N", help_heading = "Cost")]
    max_tokens: Option<NonZeroU64>,
}

pub fn run(cli: &Cli, args: &McpArgs, dirs: Dirs, runtime: &Runtime) -> anyhow::Result<ExitCode> {
    if args.skill {
        console::say(mcp::SKILL.trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    if io::stdin().is_terminal() {
        console::note("This is an MCP server, for a coding agent to start. It is waiting for one; Ctrl-C ends it.");
    }
    logging::start(&dirs.logs(), cli.debug);
    let (panel, forge, engine) = (cli.panel.clone(), cli.forge.clone(), runtime.handle().clone());
    let setup = Setup {
        root: args.root.clone(),
        dirs: dirs.clone(),
        limits: Limits { usd: args.budget, tokens: args.max_tokens },
        launch: Box::new(move |repo| {
            let config = Arc::new(launch::config(&panel, &dirs)?);
            let (forges, audience) = (forge.forges(&config), super::unattended());
            Ok(Launch { forges, audience, ..Launch::new(repo, config, dirs.clone(), engine.clone()) })
        }),
    };
    let told_to_stop = runtime.block_on(async { headless::interruption() })?;
    runtime.block_on(mcp::serve(setup, told_to_stop))?;
    Ok(ExitCode::SUCCESS)
}
