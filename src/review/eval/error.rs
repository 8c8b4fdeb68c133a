use std::io;
use std::path::PathBuf;

use crate::git::GitError;
use crate::review::SetupError;

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}: {problem}", path.display())]
    BadFile { path: PathBuf, problem: String },
    #[error("the name of {} does not say whether its comments are the right ones or the wrong ones", path.display())]
    UnsignedSamples { path: PathBuf },
    #[error("AACR-Bench's wrong comments alone would make every case look clean")]
    OnlyNegatives,
    #[error("two cases are named `{name}`")]
    SameName { name: String },
    #[error("there are no cases")]
    NoCases,
    #[error("no case can be reviewed. The first, `{name}`: {problem}")]
    NoneOpened { name: String, problem: String },
    #[error("no fix in the last {commits} could be traced to the commit that it mends")]
    NothingMined { commits: String },
    #[error("{} exists already", path.display())]
    Exists { path: PathBuf },
    #[error("there is no saved evaluation `{id}` that can be read")]
    Unknown { id: String },
    #[error("another magpie-tui is reviewing the case `{name}` with this panel")]
    InUse { name: String },
    #[error("cannot save the evaluation in {}: {cause}", folder.display())]
    Unsaved { folder: PathBuf, cause: io::Error },
}

impl EvalError {
    pub fn hint(&self) -> String {
        match self {
            Self::Setup(error) => return error.hint(),
            Self::Git(error) => return error.hint(),
            Self::Unreadable { cause, .. } if cause.kind() == io::ErrorKind::InvalidData => "Save it as UTF-8.",
            Self::Unreadable { .. } => "Check the path.",
            Self::BadFile { .. } => "Correct the file; docs/eval.md gives its form.",
            Self::UnsignedSamples { .. } => "Name it as published: positive_samples.json or negative_samples.json.",
            Self::OnlyNegatives => "Name positive_samples.json too.",
            Self::SameName { .. } => "Give each case a name of its own, and each file once.",
            Self::NoCases => {
                "Name a file of them. `magpie-tui eval --mine -o cases.toml` writes one from this repository's history."
            }
            Self::NoneOpened { .. } => "Check each case's repository and commits.",
            Self::NothingMined { .. } => "In a shallow clone, run `git fetch --unshallow`. Else write cases by hand.",
            Self::Exists { .. } => "Name another file, or remove that one.",
            Self::Unknown { .. } => "Give the id from the first line of its report, or run it again.",
            Self::InUse { .. } => "Wait for that run, and then run this again. It will reuse the review.",
            Self::Unsaved { .. } => "Make that folder writable, or set MAGPIE_HOME to one that is.",
        }
        .to_owned()
    }
}
