//! Why an agent could not do its job. Agents say so in prose, which is sorted here into what can be done about it.

use std::io;
use std::sync::LazyLock;

use regex::Regex;

use super::program::Program;
use crate::providers::ProviderError;
use crate::text::{one_line, secrets, truncate};

static HTTP_STATUS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:status|error|code)[:" (]+([45]\d\d)\b"#).expect("a valid pattern"));

const NO_LOGIN: &[&str] = &[
    "not logged in",
    "/login",
    "log in again",
    "sign in again",
    "authentication",
    "unauthorized",
    "invalid api key",
    "api key not valid",
    "api key is missing",
];
const NO_ALLOWANCE: &[&str] = &["usage limit", "hit your", "limit reached", "quota", "credit balance"];
const TOO_LONG: &[&str] = &["prompt is too long", "context window", "context length", "input exceeds"];
const UNKNOWN_FLAG: &[&str] = &["unknown option", "unknown argument", "unexpected argument", "unknown feature"];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AgentError {
    #[error("a provider of the kind `acp` needs a command")]
    NoCommand,
    #[error("`{program}` is not installed, or is not on PATH")]
    Missing { program: String, package: Option<&'static str> },
    #[error("`{program}` {version} is too old to be locked down; that takes {oldest} or later")]
    TooOld { program: String, version: String, oldest: String },
    #[error("`{program}` does not know a flag that locks it down: {said}")]
    FlagRefused { program: String, said: String },
    #[error("cannot start `{program}`: {cause}")]
    CannotStart { program: String, cause: String },
    #[error("cannot write the checkout for agents: {cause}")]
    NoCheckout { cause: String },
    #[error("`{program}` is not logged in: {said}")]
    NotLoggedIn { program: String, login: String, said: String },
    #[error("`{program}` has used up its allowance: {said}")]
    OutOfAllowance { program: String, said: String },
    #[error("`{program}` failed: {said}")]
    Failed { program: String, said: String },
}

impl AgentError {
    pub fn hint(&self) -> String {
        match self {
            Self::NoCommand => "Give its command line, such as command = [\"my-agent\", \"acp\"].".to_owned(),
            Self::Missing { package: Some(package), .. } => {
                format!("Install it with `npm install --global {package}`, or give its path as the provider's command.")
            }
            Self::Missing { .. } => "Install it, or give its path as the provider's command.".to_owned(),
            Self::TooOld { program, .. } | Self::FlagRefused { program, .. } => format!("Update `{program}`."),
            Self::CannotStart { program, .. } => format!("Check that `{program} --version` works."),
            Self::NoCheckout { .. } => "Make room in the temporary folder, or name another in TMPDIR.".to_owned(),
            Self::NotLoggedIn { login, .. } => format!("Log in with `{login}`, or correct the key that it is given."),
            Self::OutOfAllowance { .. } => "Wait until it is renewed, or leave this seat out with --reviewers.".into(),
            Self::Failed { program, .. } => {
                format!(
                    "Check the model's name, and that `{program}` works by itself. pass_env gives it more variables."
                )
            }
        }
    }
}

/// The files that are written for an agent all lie in the checkout's folder.
impl From<io::Error> for AgentError {
    fn from(error: io::Error) -> Self {
        Self::NoCheckout { cause: error.to_string() }
    }
}

pub(super) fn classify(program: &Program, status: Option<u16>, said: &str) -> ProviderError {
    let lower = said.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let status = status.or_else(|| HTTP_STATUS.captures(&lower)?[1].parse().ok());
    let said = truncate(&one_line(&secrets::mask(said)), 400).into_owned();
    let (login, program) = (program.login(), program.name.clone());
    match status {
        _ if mentions(UNKNOWN_FLAG) => AgentError::FlagRefused { program, said }.into(),
        _ if status == Some(401) || mentions(NO_LOGIN) => AgentError::NotLoggedIn { program, login, said }.into(),
        _ if mentions(TOO_LONG) => ProviderError::ContextOverflow { said },
        _ if mentions(NO_ALLOWANCE) && !lower.contains("rate limit") => {
            AgentError::OutOfAllowance { program, said }.into()
        }
        Some(status @ (429 | 500..)) => ProviderError::Busy { status, said, retry_after: None },
        _ => AgentError::Failed { program, said }.into(),
    }
}
