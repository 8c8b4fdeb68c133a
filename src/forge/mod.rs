//! Pull requests on GitHub, GitLab, Azure DevOps and Gitea, behind one trait. What to post is decided in `review`.

mod address;
mod azure;
pub mod ci;
mod connect;
mod error;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod gitea;
mod github;
mod gitlab;
mod http;
mod hunks;
mod pull;
mod sites;
mod suggestion;
mod thread;
mod token;
mod variables;
pub mod webhook;

use async_trait::async_trait;
use jiff::Timestamp;

pub use self::connect::{Access, Connection, Forges};
pub use self::error::ForgeError;
pub use self::github::GithubApp;
pub use self::pull::{
    Account, Check, CommitState, CommitStatus, ListedPull, Project, Pull, PullAddress, PullNumber, RecentPull,
};
pub use self::thread::{Comment, Conversation, HunkSpan, Hunks, MARKER_START, NewThread, Place, Resolution, Thread};

/// The list of open pull requests ends after this many.
const MOST_LISTED: usize = 300;

/// One project, as one token sees it.
///
/// Reads are retried. A write is repeated only after a rate limit refused it, since any other failure may have stored it.
#[async_trait]
pub trait Forge: Send + Sync {
    fn project(&self) -> &Project;

    /// The token's owner. `None` without a token.
    async fn viewer(&self) -> Result<Option<Account>, ForgeError> {
        Ok(None)
    }

    /// The most recently updated first.
    async fn open_pulls(&self) -> Result<Vec<ListedPull>, ForgeError>;

    /// Those of [`Self::open_pulls`] that anything has happened to since then. Azure DevOps does not tell.
    async fn touched_since(&self, _: Timestamp) -> Result<Vec<PullNumber>, ForgeError> {
        Ok(Vec::new())
    }

    /// Open or not, the most recently updated first. On Azure DevOps, the newest first.
    async fn recent_pulls(&self, most: usize) -> Result<Vec<RecentPull>, ForgeError>;

    async fn pull(&self, number: PullNumber) -> Result<Pull, ForgeError>;

    async fn conversation(&self, number: PullNumber) -> Result<Conversation, ForgeError>;

    /// Of the diff at `pull.head`. Empty if the forge reports none for that commit.
    async fn hunks(&self, pull: &Pull) -> Result<Hunks, ForgeError>;

    async fn can_write(&self, account: &Account) -> Result<bool, ForgeError>;

    /// Comments on `pull.head`, and never approves. A forge that has reviews takes all as one, headed by `intro`.
    /// Any other goes on past a thread that it refuses. After an error, only [`Self::conversation`] tells what was stored.
    async fn open_threads(&self, pull: &Pull, intro: &str, threads: &[NewThread]) -> Result<(), ForgeError>;

    /// Replaces the body of its opener.
    async fn edit_thread(&self, number: PullNumber, thread: &Thread, body: &str) -> Result<(), ForgeError>;

    /// `false` if this forge or this token cannot resolve threads.
    async fn resolve(&self, number: PullNumber, thread: &Thread) -> Result<bool, ForgeError>;

    /// Returns the note's address.
    async fn add_note(&self, number: PullNumber, body: &str) -> Result<String, ForgeError>;

    async fn edit_note(&self, number: PullNumber, note: &Comment, body: &str) -> Result<(), ForgeError>;

    /// On `pull.head`.
    async fn set_status(&self, pull: &Pull, status: &CommitStatus) -> Result<(), ForgeError>;

    async fn edit_pull(&self, number: PullNumber, title: &str, description: &str) -> Result<(), ForgeError>;
}
