//! The options of `discuss`, `describe` and `quiz`.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use clap::Args;

use super::args::{OutputArgs, ReviewArgs, TargetArgs};
use crate::review::purpose::Purpose;

#[derive(Args)]
pub struct DiscussArgs {
    /// The question, a file that holds it, or - for standard input. With --resume, a follow-up
    #[arg(value_name = "TOPIC|FILE", required_unless_present_any = ["list", "resume"])]
    pub topic: Option<String>,
    /// Add a seat that argues against the others
    #[arg(short, long, conflicts_with = "resume")]
    pub devil_advocate: bool,
    /// Do not let the seats read the repository
    #[arg(long, conflicts_with = "resume")]
    pub no_code: bool,
    /// The most rounds. The independent opinions are round 1 [default: 3]
    #[arg(short, long, value_name = "N", conflicts_with = "resume")]
    pub rounds: Option<NonZeroU32>,
    /// Go through all the rounds, even if nobody moves
    #[arg(long, conflicts_with = "resume")]
    pub no_converge: bool,
    /// Stop every seat when one fails
    #[arg(long)]
    pub fail_fast: bool,
    /// Take follow-up questions from standard input. The dashboard always takes them
    #[arg(short, long)]
    pub interactive: bool,
    /// List the saved discussions
    #[arg(long, conflicts_with_all = ["topic", "resume"])]
    pub list: bool,
    /// Go on with a saved discussion: its id, a start of it, or `last`
    #[arg(long, value_name = "ID")]
    pub resume: Option<String>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct DescribeArgs {
    #[command(flatten)]
    pub change: ChangeArgs,
    /// Add it to the pull request's description, below what its author wrote, with no dashboard
    #[arg(long, conflicts_with_all = ["branch", "local", "staged", "commit"])]
    pub post: bool,
    /// When it is posted, also replace the pull request's title
    #[arg(long)]
    pub retitle: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct QuizArgs {
    #[command(flatten)]
    pub change: ChangeArgs,
    /// The most questions
    #[arg(long, value_name = "N", default_value_t = Purpose::QUIZ_QUESTIONS, value_parser = clap::value_parser!(u8).range(1..=10))]
    pub questions: u8,
    /// Grade these numbered answers to the last quiz of this repository. - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ChangeArgs", "post", "questions", "required"])]
    pub answers: Option<PathBuf>,
    /// Post the questions on the pull request, or grade its author's reply to them, with no dashboard
    #[arg(long, conflicts_with_all = ["branch", "local", "staged", "commit"])]
    pub post: bool,
    /// Exit 1 until the quiz is passed, and with --post set a commit status of its own
    #[arg(long)]
    pub required: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
#[group(multiple = false)]
#[command(next_help_heading = "The change")]
pub struct ChangeArgs {
    /// A pull request: its number, or the address of its page [default: as for `review`]
    #[arg(value_name = "PR|URL")]
    pub pull: Option<String>,
    /// All that differs from where the branch left BASE
    #[arg(short, long, value_name = "BASE")]
    pub branch: Option<Option<String>>,
    /// Uncommitted work
    #[arg(short, long)]
    pub local: bool,
    /// What is staged
    #[arg(long)]
    pub staged: bool,
    /// A commit, or the commits of a range
    #[arg(long, value_name = "REV|A..B")]
    pub commit: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "How", mut_args = OutputArgs::without_findings)]
pub struct RunArgs {
    /// What to attend to
    #[arg(long, value_name = "TEXT")]
    pub instructions: Option<String>,
    /// The language that models write in
    #[arg(long)]
    pub language: Option<String>,
    /// Make no request that would take the cost past this
    #[arg(long, value_name = "USD")]
    pub budget: Option<f64>,
    /// Make no request that would take the tokens past this
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<NonZeroU64>,
    /// Reuse no earlier answer
    #[arg(long)]
    pub reanalyze: bool,
    /// Start without asking
    #[arg(short, long)]
    pub yes: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

impl ChangeArgs {
    pub fn target(&self) -> TargetArgs {
        let Self { pull, branch, local, staged, commit } = self;
        let (pull, branch, commit) = (pull.clone(), branch.clone(), commit.clone());
        TargetArgs { pull, branch, local: *local, staged: *staged, commit, ..TargetArgs::default() }
    }
}

impl RunArgs {
    /// The same engine takes them, so they become the options of `review` that have their names.
    pub fn with(&self, target: TargetArgs) -> ReviewArgs {
        ReviewArgs {
            target,
            instructions: self.instructions.clone(),
            language: self.language.clone(),
            budget: self.budget,
            max_tokens: self.max_tokens,
            reanalyze: self.reanalyze,
            yes: self.yes,
            output: self.output.clone(),
            ..ReviewArgs::default()
        }
    }
}
