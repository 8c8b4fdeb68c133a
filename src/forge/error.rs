use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Project, PullNumber};

/// Why a forge could not be asked, or what it answered instead.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ForgeError {
    /// It understood a write and refused what was in it.
    #[error("{host} refused it: {said}")]
    Rejected { host: String, said: String },
    /// A time-out, a broken connection or a server error. A write may have been stored.
    #[error("{host} did not answer: {cause}")]
    Unanswered { host: String, cause: String, status: Option<u16> },
    #[error("you have a pending review on this pull request")]
    PendingReview,
    #[error("{host} has no {what}, or {}", if *has_token { "the token cannot see it" } else { "it takes a token to see it" })]
    NotFound { host: String, what: String, has_token: bool, advice: String },
    #[error("pull request {number} has no commits")]
    NoCommits { number: PullNumber },
    #[error("there is no token for {host}")]
    MissingToken { host: String, advice: String },
    #[error("the token from {origin} holds a blank or a character that no token has")]
    MalformedToken { origin: String },
    #[error("{host} rejected the token from {origin}")]
    TokenRejected { host: String, origin: String, advice: String },
    #[error("{host} does not allow this to the token from {origin}: {said}")]
    Forbidden { host: String, origin: String, said: String, advice: String },
    /// Nothing was stored.
    #[error("{host} has reached its rate limit{}", until.map(until_clock).unwrap_or_default())]
    RateLimited { host: String, until: Option<Timestamp>, has_token: bool },
    #[error("the answer from {host} cannot be read: {cause}")]
    Unreadable { host: String, cause: String },
    #[error("{host} sent more than {limit}")]
    TooLarge { host: String, limit: String },
    #[error("{host} pointed to {other}, where its token must not go")]
    LedElsewhere { host: String, other: String },
    #[error("cannot tell which kind of forge {host} is")]
    UnknownHost { host: String },
    #[error("this repository has no remote")]
    NoRemote,
    #[error("this repository has no remote named {name}")]
    UnknownRemote { name: String, remotes: Vec<String> },
    #[error("this repository has several remotes, and none is named upstream or origin")]
    SeveralRemotes { remotes: Vec<String> },
    /// Its address is left out, because it may hold a password.
    #[error("the remote {remote} is not a project on a forge")]
    NotAProject { remote: String },
    #[error("that is not the address of a pull request")]
    NotAPull,
    #[error("cannot set up connections to {host}: {cause}")]
    NoClient { host: String, cause: String },
}

fn until_clock(until: Timestamp) -> String {
    format!(", until {}", until.to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S %Z"))
}

impl ForgeError {
    pub fn hint(&self) -> String {
        match self {
            Self::Rejected { .. } => "Try again. Nothing is posted twice.".to_owned(),
            Self::Unanswered { host, .. } => format!(
                "Try again. Nothing is posted twice. If it goes on, check your connection and the address: \
                 a forge without TLS needs a url with http:// in [forges.\"{host}\"]."
            ),
            Self::PendingReview => "Submit or discard it on the pull request's page, then post again.".to_owned(),
            Self::NotFound { advice, .. } => format!("Check the number and the remote (--git-remote). {advice}"),
            Self::NoCommits { .. } => "Push to its branch, then try again.".to_owned(),
            Self::MissingToken { advice, .. } | Self::Forbidden { advice, .. } => advice.clone(),
            Self::MalformedToken { .. } => "Copy the token again, with nothing around it.".to_owned(),
            Self::TokenRejected { advice, .. } => format!("It may have expired or been revoked. {advice}"),
            Self::RateLimited { has_token: true, .. } => "Wait, then try again. Nothing is posted twice.".to_owned(),
            Self::RateLimited { .. } => "Wait, or set a token, which has a higher limit.".to_owned(),
            Self::Unreadable { host, .. } | Self::LedElsewhere { host, .. } => {
                format!("Check the forge's kind and address. [forges.\"{host}\"] in your config sets kind and url.")
            }
            Self::TooLarge { .. } => "Review the branch locally instead.".to_owned(),
            Self::UnknownHost { host } => format!(
                "Pass --platform, or add this to your config:\n\n[forges.\"{host}\"]\n\
                 kind = \"gitea\"  # or github, gitlab, azure\nurl = \"https://{host}\"  # or http://\ntoken_env = \"GITEA_TOKEN\""
            ),
            Self::NoRemote => "Add one with `git remote add`. A pull request can also be named by its URL.".to_owned(),
            Self::UnknownRemote { remotes, .. } | Self::SeveralRemotes { remotes } => {
                format!("Give --git-remote one of: {}.", remotes.join(", "))
            }
            Self::NotAProject { .. } => {
                "Choose another with --git-remote. A pull request can also be named by its URL.".to_owned()
            }
            Self::NotAPull => "Copy the address of its page, such as https://github.com/OWNER/REPO/pull/7.".to_owned(),
            Self::NoClient { .. } => "Check the system's certificates and the proxy variables.".to_owned(),
        }
    }

    /// Names the pull request, if this says that something is not there.
    pub fn about(mut self, project: &Project, number: PullNumber) -> Self {
        if let Self::NotFound { what, .. } = &mut self {
            *what = format!("pull request {number} in {}", project.path);
        }
        self
    }
}
