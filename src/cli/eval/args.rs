use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use crate::cli::args::{Format, OutputArgs};
use crate::cli::page::ReportFormat;
use crate::config::{Depth, FailOn, Severity};
use crate::review::Limits;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 every case was scored, 2 wrong call or set-up, 3 some were not")]
pub struct EvalArgs {
    /// Cases: a TOML file of your own, or the JSON of AACR-Bench or Code Review Bench
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write cases from this repository's history, and call no model
    #[arg(long, conflicts_with_all = ["files", "report", "against", "plan_only", "format"])]
    pub mine: bool,
    /// Work out a saved evaluation's figures again, and call no model
    #[arg(long, value_name = "ID", conflicts_with_all = ["files", "against", "judge", "limit", "plan_only"])]
    pub report: Option<String>,
    /// Take only so many cases, spread evenly over the files. With --mine, find so many with bugs [default: 20]
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Run the panel of this config too, and compare the two
    #[arg(long, value_name = "CONFIG")]
    pub against: Option<PathBuf>,
    /// The model that matches findings to bugs [default: the verifier, else the first seat]
    #[arg(long, value_name = "MODEL")]
    pub judge: Option<String>,
    /// How thorough each review is [default: its config's]
    #[arg(long)]
    pub depth: Option<Depth>,
    /// Count only findings of this severity or worse
    #[arg(long, value_name = "SEVERITY", default_value = "P3", value_parser = severity)]
    pub at_least: Severity,
    /// Another number reviews every case afresh. The same one resumes
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub take: u32,

    #[command(flatten)]
    pub cost: CostArgs,
    /// Start without asking, even if the run is large or goes to providers that were discovered
    #[arg(short, long, help_heading = "Cost")]
    pub yes: bool,

    #[command(flatten)]
    pub result: ResultArgs,
}

#[derive(clap::Args)]
pub struct CostArgs {
    /// Print the plan and its estimate, and call no model
    #[arg(long, help_heading = "Cost")]
    pub plan_only: bool,
    /// Make no request that would take the cost of all reviews and the judge past this
    #[arg(long, value_name = "USD", help_heading = "Cost")]
    budget: Option<f64>,
    /// The same, in tokens
    #[arg(long, value_name = "N", help_heading = "Cost")]
    max_tokens: Option<NonZeroU64>,
}

#[derive(clap::Args)]
pub struct ResultArgs {
    /// The form of the result
    #[arg(short, long, help_heading = "Result")]
    format: Option<ReportFormat>,
    /// Write the result to a file, by default in the format that its name suggests
    #[arg(short, long, value_name = "FILE", help_heading = "Result")]
    pub output: Option<PathBuf>,
}

fn severity(text: &str) -> Result<Severity, &'static str> {
    match text.parse() {
        Ok(FailOn::AtLeast(severity)) => Ok(severity),
        _ => Err("expected P0, P1, P2 or P3"),
    }
}

impl CostArgs {
    pub fn limits(&self) -> Limits {
        Limits { usd: self.budget, tokens: self.max_tokens }
    }
}

impl ResultArgs {
    pub fn output(&self) -> OutputArgs {
        OutputArgs { format: self.format.map(Format::from), output: self.output.clone(), also: Vec::new() }
    }
}
