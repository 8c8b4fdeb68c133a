use crate::cli::eval::{CostArgs, ResultArgs};
use crate::config::Depth;
use crate::review::eval::MIN_CASES;
use crate::review::stats::Start;

#[derive(clap::Args)]
#[command(after_help = "Without --budget or --max-tokens, a terminal asks for a limit.\n\
                        Exit codes: 0 done or too few to tell, 2 wrong call or set-up, 3 a trial is incomplete")]
pub struct TuneArgs {
    /// The first day whose findings are read, such as 2027-01-31, or how far back: 30d, 12w, 1y
    #[arg(long, value_name = "WHEN", default_value = "1w")]
    pub since: Start,
    /// Try each edit on at most so many past changes
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(MIN_CASES as i64..))]
    pub limit: u16,
    /// The model that suggests edits and matches findings [default: the verifier, else the first seat]
    #[arg(long, value_name = "MODEL")]
    pub judge: Option<String>,
    /// How thorough each review is [default: the config's]
    #[arg(long)]
    pub depth: Option<Depth>,
    /// Work out a saved tuning's figures again, and call no model
    #[arg(long, value_name = "ID", conflicts_with_all = ["since", "limit", "judge", "depth", "plan_only", "budget", "max_tokens"])]
    pub report: Option<String>,
    /// Write this edit of that report to .magpie.toml
    #[arg(long, value_name = "N", requires = "report", conflicts_with_all = ["format", "output"])]
    pub accept: Option<usize>,

    #[command(flatten)]
    pub cost: CostArgs,
    /// Agree to providers that were discovered. It accepts no budget and no edit
    #[arg(short, long, help_heading = "Cost")]
    pub yes: bool,

    #[command(flatten)]
    pub result: ResultArgs,
}
