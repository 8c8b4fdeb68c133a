//! `stats`: what each seat, lens and severity has raised, and what became of it.

mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use jiff::ZonedDateTime;
use jiff::civil::Date;
use tokio::runtime::Runtime;

use super::args::{Cli, Format, OutputArgs};
use super::output::Output;
use super::page::ReportFormat;
use super::{dashboard, launch, logging};
use crate::app::StatsRequest;
use crate::config::Dirs;
use crate::git::{GitError, Repo};
use crate::review::stats::{Archive, Figures, Inquiry, Period, Start, ThreadSearch, Threads};
use crate::review::{Audience, Launch, project_of};
use crate::runtime::Opening;

#[derive(clap::Args)]
pub struct StatsArgs {
    /// The first day, such as 2027-01-31, or how far back: 30d, 12w, 1y
    #[arg(long, value_name = "WHEN", default_value = "all")]
    since: Start,
    /// The last day [default: today]
    #[arg(long, value_name = "DATE")]
    until: Option<Date>,
    /// Count the reviews of every repository, as outside of one
    #[arg(long)]
    all_repos: bool,

    /// Also read what became of our threads on this repository's pull requests, for reviews in CI or by the bot
    #[arg(long, help_heading = "Pull requests")]
    forge: bool,
    /// Trust this account's threads as well as the token's own. On Azure DevOps, give its id. Implies --forge
    #[arg(long, value_name = "ACCOUNT", help_heading = "Pull requests")]
    posted_by: Vec<String>,
    /// Read so many pull requests, the most recent first. Implies --forge [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=2000), help_heading = "Pull requests")]
    pulls: Option<u16>,

    /// Print the figures instead of opening the dashboard
    #[arg(short, long, help_heading = "Result")]
    format: Option<ReportFormat>,
    /// Write them to a file, by default in the format that its name suggests
    #[arg(short, long, value_name = "FILE", help_heading = "Result")]
    output: Option<PathBuf>,
}

pub fn run(cli: &Cli, args: &StatsArgs, dirs: Dirs, runtime: &Runtime) -> anyhow::Result<ExitCode> {
    logging::start(&dirs.logs(), cli.debug);
    let (now, period) = (ZonedDateTime::now(), Period { start: args.since, end: args.until });
    if let Some(first) = period.first_day(now.date()).filter(|first| *first > args.until.unwrap_or(now.date())) {
        return Err(StatsError::Backwards { first }.into());
    }
    let reads_forge = args.forge || args.pulls.is_some() || !args.posted_by.is_empty();
    let repo = match Repo::discover(&std::env::current_dir()?) {
        Err(GitError::NotARepository { .. }) if !reads_forge => None,
        found => Some(found?),
    };
    let root = repo.as_ref().map(|repo| repo.root.clone());
    let inquiry = Inquiry { repository: root.clone().filter(|_| !args.all_repos), period };
    let most_pulls = args.pulls.map_or(ThreadSearch::default().most_pulls, usize::from);
    let search = ThreadSearch { most_pulls, posters: args.posted_by.clone() };
    let wanted = OutputArgs { format: args.format.map(Format::from), output: args.output.clone(), also: Vec::new() };

    if super::audience(&wanted) == Audience::Dashboard {
        let config = Arc::new(launch::config(&cli.panel, &dirs)?);
        let repo = repo.map_or_else(|| Repo::keep_at(&dirs.no_repository()), Ok)?;
        let forges = cli.forge.forges(&config);
        let launch = Launch { forges, ..Launch::new(repo, config, dirs, runtime.handle().clone()) };
        let request = StatsRequest { inquiry, root, search, reads_forge };
        dashboard::open(launch, Opening::Stats(request), false, None, runtime)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut threads = None;
    if let Some(repo) = repo.filter(|_| reads_forge) {
        let forges = cli.forge.forges(&launch::config(&cli.panel, &dirs)?);
        let (connection, [since, _]) = (forges.connect(&project_of(&repo, &forges)?)?, period.bounds(&now));
        threads = Some(runtime.block_on(Threads::read(&connection, repo.root, &search, since))?);
    }
    let figures = Figures::of(&Archive::read(&dirs), threads.as_ref(), &inquiry, &now);
    let mut output = Output::open_plain(&wanted)?;
    match wanted.format() {
        Format::Json | Format::Jsonl => output.json(&report::Json::of(&figures, &now)),
        format => output.write(&report::page(&figures).written_as(format)),
    }
    output.close()?;
    Ok(ExitCode::SUCCESS)
}

#[derive(Debug, thiserror::Error)]
pub enum StatsError {
    #[error("the period starts on {first}, which is after it ends")]
    Backwards { first: Date },
}

impl StatsError {
    pub fn hint(&self) -> String {
        "Give --since a day that is no later than --until, or than today.".to_owned()
    }
}
