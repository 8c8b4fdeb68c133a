use std::io;
use std::path::PathBuf;

use crate::config::{ConfigError, REPO_CONFIG};
use crate::git::{EditError, GitError};
use crate::review::SetupError;
use crate::review::eval::EvalError;
use crate::text::count;

#[derive(Debug, thiserror::Error)]
pub enum TuneError {
    #[error(transparent)]
    Eval(#[from] EvalError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Rules(#[from] ConfigError),
    #[error("trying edits needs a budget that you have accepted. It should take {cost}")]
    NeedsBudget { cost: String, option: String },
    #[error("this repository has no saved tuning `{id}`")]
    Unknown { id: String },
    #[error("there is no edit {number}: that tuning has {}", count(*edits, "edit"))]
    NoSuchEdit { number: usize, edits: usize },
    #[error("edit {number} does not fit {REPO_CONFIG} as it is now: {problem}")]
    Unfit { number: usize, problem: String },
    #[error(transparent)]
    Unwritten(#[from] EditError),
    #[error("cannot save the tuning in {}: {cause}", folder.display())]
    Unsaved { folder: PathBuf, cause: io::Error },
}

impl TuneError {
    pub fn hint(&self) -> String {
        match self {
            Self::Eval(error) => return error.hint(),
            Self::Setup(error) => return error.hint(),
            Self::Git(error) => return error.hint(),
            Self::Rules(error) => return error.hint(),
            Self::NeedsBudget { option, .. } => {
                return format!("Add a limit such as {option}, or run it on a terminal.");
            }
            Self::Unknown { .. } => "Give the id from the first line of its report, in the repository that it was for.",
            Self::NoSuchEdit { .. } => "Give a number from its report, which --report prints without --accept.",
            Self::Unfit { .. } => "Edit the file by hand, or run `magpie-tui tune` again.",
            Self::Unwritten(_) => {
                "The file is as it was. Accept the edit with --report and --accept, or make it by hand."
            }
            Self::Unsaved { .. } => "Make that folder writable, or set MAGPIE_HOME to one that is.",
        }
        .to_owned()
    }
}
