use std::io;
use std::path::PathBuf;

use crate::config::ConfigError;
use crate::git::GitError;
use crate::review::{FindingId, SetupError};
use crate::store::SessionError;

/// Why the server cannot run at all.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot serve {}: {cause}", folder.display())]
    Root { folder: PathBuf, cause: io::Error },
    #[error("the client did not open with MCP's handshake")]
    Handshake,
}

impl ServeError {
    pub fn hint(&self) -> String {
        match self {
            Self::Root { .. } => "Give --root a folder that exists.",
            Self::Handshake => "Have a coding agent start `magpie-tui mcp` as an MCP server on stdio.",
        }
        .to_owned()
    }
}

/// Why a call of a tool came to nothing. The agent reads it, so a hint says which steps are the user's.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the arguments are wrong: {0}")]
    Arguments(#[from] serde_json::Error),
    #[error("more than one change is named")]
    TwoChanges,
    #[error("`{argument}` is empty")]
    Empty { argument: &'static str },
    #[error("`{argument}` is over the limit of {} KB", super::tools::MAX_TEXT_BYTES >> 10)]
    TooLong { argument: &'static str },
    #[error("{} does not exist, or is not a folder that this server was started for", folder.display())]
    OutOfReach { folder: PathBuf },
    #[error("the user has not agreed to send code to: {}", recipients.join("; "))]
    NeedsAgreement { recipients: Vec<String> },
    #[error("this review is large enough to need the user's consent: {arithmetic}, which is {cost}")]
    NeedsConsent { arithmetic: String, cost: String },
    #[error("as many reviews are running as may: {}", sessions.join(", "))]
    TooMany { sessions: Vec<String> },
    #[error("that session is a {kind}, not a review")]
    NotAReview { kind: &'static str },
    #[error("that review has no finding {id}")]
    NoFinding { id: FindingId },
    #[error("the review is still running")]
    StillRunning,
    #[error("no model sat on that review")]
    NobodyToAsk,
    #[error("the call was cut off")]
    CutOff,
    #[error("the engine broke off")]
    Crashed,
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Session(#[from] SessionError),
    #[error(transparent)]
    Setup(#[from] SetupError),
}

impl Refusal {
    pub fn hint(&self) -> String {
        match self {
            Self::Arguments(_) => "Keep to the tool's input schema.",
            Self::TwoChanges => {
                "Give one of `changes`, `commit`, `files` and `pull_request`. `base` goes with a branch."
            }
            Self::Empty { .. } => "Fill it in.",
            Self::TooLong { .. } => "Shorten it. The panel can read the repository's files itself.",
            Self::OutOfReach { .. } => {
                "Check the path. The user can start the server there, or above it, with `mcp --root`."
            }
            Self::NeedsAgreement { .. } => {
                "Nothing was reviewed. Only the user can agree: ask them to run `magpie-tui init`, or one review, in \
                 their own terminal. Do not do it for them."
            }
            Self::NeedsConsent { .. } => {
                "Nothing was reviewed. Tell the user the cost. They can run `magpie-tui review` themselves, which \
                 `list_reviews` then shows, or raise confirm_above_runs and confirm_above_usd. Do neither for them."
            }
            Self::TooMany { .. } => "Wait for one with `follow_review`, or end one with `stop_review`.",
            Self::NotAReview { .. } | Self::Session(SessionError::Unknown { .. } | SessionError::Ambiguous { .. }) => {
                "`list_reviews` gives the reviews' ids."
            }
            Self::NoFinding { .. } => "`follow_review` lists them.",
            Self::StillRunning => "Wait for its end with `follow_review`, and ask then.",
            Self::NobodyToAsk => "`read_finding` has all that is known.",
            Self::CutOff => "Call again.",
            Self::Crashed => "Nothing can be said of the code. Tell the user, whose log has the cause.",
            Self::Session(SessionError::InUse { .. }) | Self::Setup(SetupError::Saved(SessionError::InUse { .. })) => {
                "Ask once the user has closed it. `read_finding` works meanwhile."
            }
            Self::Config(error) => return for_the_user(&error.hint()),
            Self::Git(error) | Self::Setup(SetupError::Git(error)) => return error.hint(),
            Self::Session(error) => return error.hint(),
            Self::Setup(error) => return for_the_user(&error.hint()),
        }
        .to_owned()
    }
}

fn for_the_user(hint: &str) -> String {
    format!("Pass this on to the user: {hint}")
}
