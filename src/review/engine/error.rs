use std::io;
use std::path::PathBuf;

use crate::forge::ForgeError;
use crate::git::GitError;
use crate::providers::ModelError;
use crate::review::posting::PostError;
use crate::sandbox::SandboxError;
use crate::store::SessionError;

/// Why a review cannot start. No model has been called.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error("`{typed}` is neither the number of a pull request nor its address")]
    NotAPull { typed: String },
    #[error(transparent)]
    Post(#[from] PostError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Saved(#[from] SessionError),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("no model is set up, and no agent CLI, API key or Ollama was found")]
    NoSeats { config: PathBuf },
    #[error("the config has no seat named `{name}`")]
    UnknownSeat { name: String, seats: Vec<String> },
    #[error("the seat name `{name}` is empty or used twice")]
    BadSeatName { name: String },
    #[error("{seats} seats are over the limit of 32")]
    TooManySeats { seats: usize },
    #[error("no seat is left. {why}")]
    AllLeftOut { why: String },
    #[error("`exclude` holds a bad glob: {0}")]
    BadExclude(#[from] globset::Error),
    #[error("a budget must be more than zero dollars")]
    BadBudget,
    #[error("a budget in dollars cannot be kept, because the price of `{model}` is unknown")]
    UnknownPrice { model: String },
    #[error("cannot read the prompt {}: {cause}", path.display())]
    Prompt { path: PathBuf, cause: io::Error },
    #[error("a session does not keep the patch that it reviewed")]
    PatchNotKept,
    #[error("that review was made on the branch {branch}, which is not checked out")]
    OtherBranch { branch: String },
    #[error("cannot create a session in {}: {cause}", folder.display())]
    Session { folder: PathBuf, cause: io::Error },
}

impl SetupError {
    pub fn hint(&self) -> String {
        match self {
            Self::Git(error) => error.hint(),
            Self::Forge(error) => error.hint(),
            Self::Post(error) => error.hint(),
            Self::NotAPull { .. } => "For a branch, a commit or files, use --branch, --commit or --files.".to_owned(),
            Self::Saved(error) => error.hint(),
            Self::Sandbox(error) => error.hint(),
            Self::Model(error) => error.hint(),
            Self::NoSeats { config } => {
                format!(
                    "Install Claude Code or Codex, export a key such as ANTHROPIC_API_KEY, pass --model NAME --base-url URL, \
                     or have `magpie-tui init` write {}. `magpie-tui demo` needs none of these.",
                    config.display()
                )
            }
            Self::UnknownSeat { seats, .. } => format!("Choose from: {}.", seats.join(", ")),
            Self::BadSeatName { .. } => "Give each seat a name of its own.".to_owned(),
            Self::TooManySeats { .. } => "Choose fewer with --reviewers.".to_owned(),
            Self::AllLeftOut { .. } => "Change that setting, or add another seat.".to_owned(),
            Self::BadExclude(_) => "Correct `exclude` in [defaults].".to_owned(),
            Self::BadBudget => "Give one such as --budget 0.50.".to_owned(),
            Self::UnknownPrice { model } => {
                format!("Use --max-tokens, or set price = {{ input = …, output = … }} under [models.\"{model}\"].")
            }
            Self::Prompt { .. } => "Save your prompt there as UTF-8, or remove the file.".to_owned(),
            Self::PatchNotKept => "Choose the patch file on the start screen.".to_owned(),
            Self::OtherBranch { .. } => "Switch to that branch first.".to_owned(),
            Self::Session { .. } => "Make that folder writable, or set MAGPIE_HOME to one that is.".to_owned(),
        }
    }
}
