//! The one place where outcomes and errors become messages and exit codes.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use super::console;
use super::init_ci::CiSetupError;
use crate::bot::BotError;
use crate::config::ConfigError;
use crate::editor::EditorError;
use crate::forge::ForgeError;
use crate::forge::ci::JobError;
use crate::git::GitError;
use crate::providers::ModelError;
use crate::review::posting::Delivery;
use crate::review::survey::ChoiceError;
use crate::review::{Review, SetupError, Verdict};
use crate::store::SessionError;

#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("the start screen needs a terminal")]
    NoTerminal,
    #[error("this review is large: {arithmetic}, which is {cost}")]
    NeedsConsent { arithmetic: String, cost: String },
    #[error("{option} is an option of --repo")]
    NeedsRepo { option: &'static str },
    #[error("the panel that was found would send your code to: {}", recipients.join("; "))]
    NeedsAgreement { recipients: Vec<String> },
    #[error("{} exists already", path.display())]
    ConfigExists { path: PathBuf },
    #[error("the config file changed while you were editing it")]
    ConfigChanged,
    #[error(transparent)]
    Editor(#[from] EditorError),
    #[error("the input ended before the question was answered")]
    NoAnswer,
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("this job is for the commit {job}, but the pull request's head is {now}")]
    OtherHead { job: String, now: String },
    #[error("there is no file {}", path.display())]
    NoTopicFile { path: PathBuf },
    #[error("there has been no {kind} here yet")]
    NoneYet { kind: &'static str },
    #[error("{what} is empty")]
    Empty { what: &'static str },
    #[error("{what} is over the limit of 256 KB")]
    TooLong { what: &'static str },
    #[error("{} is not UTF-8 text", path.display())]
    NotUtf8 { path: PathBuf },
    #[error("{} is a file of keys, which no model is shown", path.display())]
    KeyFile { path: PathBuf },
    #[error("that session is a {found}, not a {kind}")]
    OtherKind { found: &'static str, kind: &'static str },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot write in {}: {cause}", path.display())]
    UnwritableFolder { path: PathBuf, cause: io::Error },
    #[error("{} is named for two results", path.display())]
    WrittenTwice { path: PathBuf },
    #[error("--also, sarif and codequality are for a review's report, and this prints none")]
    NeedsReport,
}

impl UsageError {
    fn hint(&self) -> String {
        match self {
            Self::NoTerminal => "Run `magpie-tui review` for a review that prints its result.",
            Self::NeedsConsent { .. } => "Add --yes to start it, or --plan-only to see the plan.",
            Self::NeedsRepo { .. } => "Add --repo. For a change, see --depth, --instructions and --files.",
            Self::NeedsAgreement { .. } => "Add --yes to agree once, or choose with --model or `magpie-tui init`.",
            Self::ConfigExists { .. } => "Edit it with `magpie-tui config`, or replace it with --force.",
            Self::ConfigChanged => "Run `magpie-tui config` again, and bring your edits over.",
            Self::Editor(_) => EditorError::HINT,
            Self::NoAnswer => "Run it on a terminal, or add -y.",
            Self::OtherHead { .. } => "A newer push has a job of its own. If there was none, run this one again.",
            Self::NoTopicFile { .. } => "Check the path. If that is the topic itself, put it as a question.",
            Self::NoneYet { .. } => "Start one first, without that option.",
            Self::Empty { .. } => "Write it out, or name a file that holds it.",
            Self::TooLong { .. } => "Shorten it. In a repository, seats can read the files that it names.",
            Self::NotUtf8 { .. } => "Save it as UTF-8.",
            Self::KeyFile { .. } => "Put the question in a file of its own.",
            Self::OtherKind { .. } => "`magpie-tui sessions` lists them all, and resumes any.",
            Self::Unreadable { cause, .. } if cause.kind() == io::ErrorKind::FileTooLarge => "Review it in parts.",
            Self::Unreadable { .. } => "Check the path.",
            Self::Unwritable { .. } => "Choose another --output. Finished calls are not repeated.",
            Self::UnwritableFolder { .. } => "Name a folder that you can write in.",
            Self::WrittenTwice { .. } => "Give --output and each --also a file of its own.",
            Self::NeedsReport => "Use --format text or json.",
        }
        .to_owned()
    }
}

/// A review that was to be posted and was not must not look like a job well done.
pub fn code_of_unattended(review: &Review) -> ExitCode {
    if matches!(review.delivery, Delivery::Failed { .. }) { ExitCode::from(2) } else { code_of(review) }
}

pub fn code_of(review: &Review) -> ExitCode {
    ExitCode::from(match review.verdict() {
        Some(Verdict::Pass | Verdict::Empty | Verdict::Done) => 0,
        Some(Verdict::Block) => 1,
        Some(Verdict::Incomplete) | None => 3,
    })
}

pub fn describe(error: &anyhow::Error) -> String {
    let hint = (error.downcast_ref().map(UsageError::hint))
        .or_else(|| error.downcast_ref().map(CiSetupError::hint))
        .or_else(|| error.downcast_ref().map(super::stats::StatsError::hint))
        .or_else(|| error.downcast_ref().map(super::eval::EvalError::hint))
        .or_else(|| error.downcast_ref().map(super::tune::TuneError::hint))
        .or_else(|| error.downcast_ref().map(crate::mcp::ServeError::hint))
        .or_else(|| error.downcast_ref().map(BotError::hint))
        .or_else(|| error.downcast_ref().map(SetupError::hint))
        .or_else(|| error.downcast_ref().map(ChoiceError::hint))
        .or_else(|| error.downcast_ref().map(ModelError::hint))
        .or_else(|| error.downcast_ref().map(SessionError::hint))
        .or_else(|| error.downcast_ref().map(ForgeError::hint))
        .or_else(|| error.downcast_ref().map(JobError::hint))
        .or_else(|| error.downcast_ref().map(GitError::hint))
        .or_else(|| error.downcast_ref().map(ConfigError::hint));
    match hint {
        Some(hint) => format!("error: {error}\n hint: {hint}"),
        None => format!("error: {error:#}"),
    }
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    let message = describe(error);
    tracing::error!("{message}");
    console::note(&message);
    ExitCode::from(2)
}
