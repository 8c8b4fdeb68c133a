use std::num::{NonZeroU32, NonZeroU64};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::{Arg, Args, Parser, ValueEnum};

use super::purpose_args::{DescribeArgs, DiscussArgs, QuizArgs};
use super::survey::SurveyArgs;
use crate::config::{Config, Depth, FailOn, ForgeKind};
use crate::forge::Forges;
use crate::forge::ci::System;

/// Code review by a panel of AI models. With no command, opens the start screen.
#[derive(Parser)]
#[command(name = "magpie-tui", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Subcommand>,
    /// Also log requests, replies and tool calls, with keys masked
    #[arg(long, global = true)]
    pub debug: bool,
    #[command(flatten)]
    pub panel: PanelArgs,
    #[command(flatten)]
    pub forge: ForgeArgs,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Pull requests")]
pub struct ForgeArgs {
    /// The kind of forge, where the remote's address does not tell
    #[arg(long, global = true)]
    pub platform: Option<ForgeKind>,
    /// The remote whose pull requests are meant [default: upstream, else origin]
    #[arg(long, global = true, value_name = "NAME")]
    pub git_remote: Option<String>,
}

impl ForgeArgs {
    pub fn forges(&self, config: &Config) -> Forges {
        Forges::new(config, self.platform, self.git_remote.clone())
    }
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Review a change: by default the CI job's pull request, else the branch, else uncommitted work
    #[command(after_help = "Exit codes: 0 pass or nothing to review, 1 block, 2 wrong call or set-up, 3 incomplete")]
    Review(Box<ReviewArgs>),
    /// Have the panel debate a question, and conclude
    Discuss(Box<DiscussArgs>),
    /// Draft a title and description for a branch or pull request
    Describe(Box<DescribeArgs>),
    /// Ask a change's author about its risky parts, and grade the answers
    Quiz(Box<QuizArgs>),
    /// Watch a scripted panel review a sample repository. Needs no key and no network
    Demo(OutputArgs),
    /// List the saved reviews, or resume, export or remove them
    #[command(args_conflicts_with_subcommands = true)]
    Sessions {
        #[command(subcommand)]
        action: Option<SessionsAction>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Show what each seat, lens and severity has raised, and what became of it
    Stats(Box<super::stats::StatsArgs>),
    /// Measure a panel on cases with known bugs
    Eval(Box<super::eval::EvalArgs>),
    /// Suggest edits to the repository's rules from how findings were triaged
    Tune(Box<super::tune::TuneArgs>),
    /// Serve reviews to a coding agent over MCP, on standard input and output
    Mcp(Box<super::mcp::McpArgs>),
    /// Write a first config, from what is installed here or from Magpie's. With --ci, set up reviews in CI
    Init(InitArgs),
    /// Edit the config in your editor. It is saved only if it is valid
    Config {
        /// Only print where the file is
        #[arg(long)]
        path: bool,
    },
    /// Check git, the config, each seat, the forge and the sandbox, and say how to mend what fails. Sends no code
    Doctor,
    /// Inside a sandbox: run an agent, and join its connections to the gateway's socket
    #[cfg(unix)]
    #[command(hide = true)]
    Relay { socket: PathBuf, program: std::ffi::OsString, args: Vec<std::ffi::OsString> },
    /// Review pull requests as a forge's webhooks announce them, as [bot] in the config says
    Serve,
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write it and one for each command to a folder
    Man { folder: Option<PathBuf> },
}

#[derive(clap::Subcommand)]
pub enum SessionsAction {
    /// List them, newest first
    List(OutputArgs),
    /// Open one as it was left, and make the calls that were cut short
    Resume {
        /// Its id or a start of it [default: the last of this repository]
        id: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Print one's report. Calls no model
    #[command(alias = "show")]
    Export {
        /// Its id or a start of it [default: the last of this repository]
        id: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Delete some
    Remove {
        #[arg(required = true)]
        ids: Vec<String>,
    },
    /// Delete those that have long been untouched
    Prune {
        #[arg(long, value_name = "DAYS", default_value_t = 30)]
        older_than: u32,
    },
}

#[derive(Args)]
pub struct InitArgs {
    /// Ask nothing: convert Magpie's config if there is one, else seat what is found
    #[arg(short, long)]
    pub yes: bool,
    /// The Magpie config to convert [default: ~/.magpie/config.yaml]
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Replace a config that exists, keeping a copy. With --ci, replace the CI file
    #[arg(long)]
    pub force: bool,
    /// Instead of a config, write the CI file that reviews each pull request [default: the remote's own system]
    #[arg(long, value_name = "SYSTEM", conflicts_with = "from", help_heading = "CI")]
    pub ci: Option<Option<System>>,
    /// The git repository of magpie-tui that the job builds [default: the job's variable MAGPIE_SOURCE]
    #[arg(long, value_name = "URL[#REV]", requires = "ci", help_heading = "CI")]
    pub source: Option<String>,
    /// Only comment, and never fail the job for a finding
    #[arg(long, requires = "ci", help_heading = "CI")]
    pub trial: bool,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Panel")]
pub struct PanelArgs {
    /// The config file [default: MAGPIE_CONFIG, else config.toml in your config folder]
    #[arg(short, long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Seat this model instead of the config's panel, such as claude-code or openai:gpt-6.1-sol. Repeat it for more seats
    #[arg(long, global = true)]
    pub model: Vec<String>,
    /// The OpenAI-compatible server that has --model. Its key, if any, goes in MAGPIE_API_KEY
    #[arg(long, global = true, value_name = "URL", requires = "model")]
    pub base_url: Option<String>,
    /// Use only these seats of the config
    #[arg(long, global = true, value_name = "NAME,…", value_delimiter = ',', conflicts_with_all = ["all", "model"])]
    pub reviewers: Vec<String>,
    /// Use every seat of the config, whatever its `reviewers` says
    #[arg(short, long, global = true)]
    pub all: bool,
}

#[derive(Args, Default)]
pub struct ReviewArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    /// With --branch, leave uncommitted work out
    #[arg(long, conflicts_with_all = ["pull", "local", "staged", "commit", "files", "patch"], help_heading = "What to review")]
    pub committed: bool,

    #[command(flatten)]
    pub survey: SurveyArgs,

    /// What the panel should attend to
    #[arg(long, value_name = "TEXT", help_heading = "How")]
    pub instructions: Option<String>,
    /// How thorough to be [default: standard]
    #[arg(long, help_heading = "How")]
    pub depth: Option<Depth>,
    /// The most rounds. The first pass is round 1 and the cross-check round 2 [default: 3]
    #[arg(short, long, value_name = "N", help_heading = "How")]
    pub rounds: Option<NonZeroU32>,
    /// Debate disputed findings for all the rounds, even if nobody moves
    #[arg(long, help_heading = "How")]
    pub no_converge: bool,
    /// Do not have the seats check each other
    #[arg(long, help_heading = "How")]
    pub no_cross_check: bool,
    /// Do not have the summarizer write a conclusion
    #[arg(long, help_heading = "How")]
    pub no_conclusion: bool,
    /// Give no pointers to callers, history and docs
    #[arg(long, help_heading = "How")]
    pub skip_context: bool,
    /// Rounds of tool calls in one turn [default: 25]
    #[arg(long, value_name = "N", help_heading = "How")]
    pub max_steps: Option<u32>,
    /// Read the analysis and ask about it before the seats start
    #[arg(short, long, help_heading = "How")]
    pub interactive: bool,
    /// Have a seat write a script for each serious finding, and run it in a sandbox
    #[arg(long, help_heading = "How")]
    pub reproduce: bool,
    /// Stop every seat when one fails
    #[arg(long, help_heading = "How")]
    pub fail_fast: bool,
    /// The language that models write in
    #[arg(long, help_heading = "How")]
    pub language: Option<String>,

    /// Print the plan and its estimate, and call no model
    #[arg(long, help_heading = "Cost")]
    pub plan_only: bool,
    /// Make no request that would take the cost past this
    #[arg(long, value_name = "USD", help_heading = "Cost")]
    pub budget: Option<f64>,
    /// Make no request that would take the tokens of the whole review past this
    #[arg(long, value_name = "N", help_heading = "Cost")]
    pub max_tokens: Option<NonZeroU64>,
    /// Reuse nothing of an earlier review
    #[arg(long, help_heading = "Cost")]
    pub reanalyze: bool,
    /// Start without asking, even if the review is large or goes to providers that were discovered
    #[arg(short, long, help_heading = "Cost")]
    pub yes: bool,

    /// Post the review on the pull request and set a commit status, with no dashboard
    #[arg(long, conflicts_with_all = ["branch", "committed", "local", "staged", "commit", "files", "patch"], help_heading = "Pull requests")]
    pub post: bool,
    /// Post nothing, whatever else is asked
    #[arg(long, help_heading = "Pull requests")]
    pub no_post: bool,

    /// The least severity that blocks: P0 to P3, or never [default: P1]
    #[arg(long, value_name = "SEVERITY", help_heading = "Result")]
    pub fail_on: Option<FailOn>,
    /// Write the report of --session, or else of this repository's last session, and call no model
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "post", "pull", "branch", "local", "staged", "commit", "files", "patch"], help_heading = "Result")]
    pub export: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args, Default)]
#[group(multiple = false)]
#[command(next_help_heading = "What to review")]
pub struct TargetArgs {
    /// A pull request: its number, or the address of its page
    #[arg(value_name = "PR|URL")]
    pub pull: Option<String>,
    /// All that differs from where the branch left BASE, uncommitted work included
    #[arg(short, long, alias = "base", value_name = "BASE")]
    pub branch: Option<Option<String>>,
    /// Uncommitted work: staged, unstaged and new files
    #[arg(short, long)]
    pub local: bool,
    /// What is staged
    #[arg(long)]
    pub staged: bool,
    /// A commit, or the commits of a range
    #[arg(long, value_name = "REV|A..B")]
    pub commit: Option<String>,
    /// Whole files and folders, as they are on disk
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub files: Vec<PathBuf>,
    /// A unified diff, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub patch: Option<PathBuf>,
    /// The whole repository, feature by feature
    #[arg(long, conflicts_with_all = ["committed", "post", "export", "interactive"])]
    pub repo: bool,
    /// Resume a saved review: its id, a start of it, or `last`
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// List the saved reviews
    #[arg(long)]
    pub list_sessions: bool,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Result")]
pub struct OutputArgs {
    /// Print the result instead of opening the dashboard
    #[arg(short, long)]
    pub format: Option<Format>,
    /// Write the result to a file, by default in the format that its name suggests
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the result to this file too, such as review.sarif or json=report. Repeat it for more files
    #[arg(long, value_name = "[FORMAT=]FILE")]
    pub also: Vec<ReportFile>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
    /// The session's events, as they happen
    Jsonl,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitLab's Code Quality report
    Codequality,
}

impl Format {
    fn suggested_by(path: &Path) -> Self {
        const ENDINGS: [(&str, Format); 7] = [
            (".sarif", Format::Sarif),
            (".sarif.json", Format::Sarif),
            ("code-quality-report.json", Format::Codequality),
            ("codequality.json", Format::Codequality),
            (".json", Format::Json),
            (".jsonl", Format::Jsonl),
            (".txt", Format::Text),
        ];
        let name = path.to_string_lossy();
        ENDINGS.into_iter().find(|(ending, _)| name.ends_with(ending)).map_or(Self::Markdown, |(_, format)| format)
    }
}

/// A file that `--also` names.
#[derive(Clone)]
pub struct ReportFile {
    pub format: Format,
    pub path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=').filter(|(name, _)| name.chars().all(char::is_alphanumeric)) {
            Some((name, path)) => match Format::from_str(name, true) {
                Ok(format) => Ok(Self { format, path: path.into() }),
                Err(_) => Err(format!("`{name}` is not one of the formats of --format")),
            },
            None => Ok(Self { format: Format::suggested_by(Path::new(text)), path: text.into() }),
        }
    }
}

impl OutputArgs {
    /// Keeps what needs findings out of the help of a command that has none.
    pub fn without_findings(arg: Arg) -> Arg {
        match arg.get_id().as_str() {
            "also" => arg.hide(true),
            "format" => arg
                .hide_possible_values(true)
                .help("Print the result as text, markdown, json or jsonl, with no dashboard"),
            _ => arg,
        }
    }

    pub fn format(&self) -> Format {
        self.format.or(self.output.as_deref().map(Format::suggested_by)).unwrap_or(Format::Text)
    }

    /// Whether a result was asked for, instead of the dashboard.
    pub fn is_headless(&self) -> bool {
        self.format.is_some() || self.output.is_some() || !self.also.is_empty()
    }
}
