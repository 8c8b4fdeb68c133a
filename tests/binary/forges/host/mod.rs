//! A forge with one private repository, as a test sees it: a fake of GitHub, GitLab or Azure DevOps, or a real Gitea.

mod fake;
mod front;
mod gitea;
mod http;

pub use self::front::{Fault, Front};
pub use self::http::{Answer, Call};
use crate::support::Scratch;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Github,
    Gitlab,
    Azure,
    /// Needs the server that `scripts/real-gitea.sh` starts.
    Gitea,
}

impl Kind {
    pub fn start(self) -> Box<dyn Host> {
        match self {
            Self::Gitea => Box::new(gitea::Gitea::start()),
            _ => Box::new(fake::Fake::start(self)),
        }
    }

    /// As the config and `--platform` spell it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Person {
    /// Opens every pull request, and so may resolve its threads, but has no write access.
    Author,
    Maintainer,
    /// Owns the program's token, and has write access.
    Bot,
}

impl Person {
    pub const ALL: [Self; 3] = [Self::Author, Self::Maintainer, Self::Bot];

    pub fn name(self) -> &'static str {
        ["ada", "maya", "robin"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Read,
    Write,
}

#[derive(Debug, Clone, Copy)]
pub struct Proposal {
    pub title: &'static str,
    pub description: &'static str,
    pub base: &'static str,
    pub branch: &'static str,
    pub is_fork: bool,
}

impl Default for Proposal {
    fn default() -> Self {
        Self { title: "Share the total", description: "", base: "main", branch: "feature", is_fork: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Open,
    Draft,
    Closed,
}

/// A GitHub App.
pub struct App {
    pub id: u64,
    pub public_key: Vec<u8>,
    /// How long its tokens last.
    pub token_seconds: i64,
}

/// A thread on the diff, or a note on the whole pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Posted {
    pub id: u64,
    /// `a.rs:7` or `a.rs:7-9`, and `a.rs:old 7` on the old side. A note has none.
    pub place: Option<String>,
    pub author: Person,
    pub body: String,
    pub resolved_by: Option<Person>,
}

pub trait Host: Send + Sync {
    fn front(&self) -> &Front;

    /// The repository's path on the site.
    fn path(&self) -> String;

    fn pull_url(&self, number: u64) -> String;

    /// Lets anyone read it.
    fn make_public(&self);

    /// The bot's.
    fn token(&self, scope: Scope) -> String;

    /// Force-pushes the head of `from` to a branch of the repository or of the author's fork. Pull requests follow.
    fn push(&self, from: &Scratch, branch: &str, is_fork: bool);

    /// Of a branch that has been pushed. Returns its number.
    fn open(&self, proposal: Proposal) -> u64;

    fn retarget(&self, number: u64, base: &'static str);

    fn set_standing(&self, number: u64, standing: Standing);

    /// `false` for a fake, which sends no deliveries.
    fn add_webhook(&self, url: &str, secret: &str) -> bool;

    fn install(&self, app: App);

    /// Oldest first.
    fn posted(&self, number: u64) -> Vec<Posted>;

    /// On a line of the new side, or else as a note.
    fn comment(&self, number: u64, by: Person, line: Option<(&str, u32)>, body: &str);

    /// As someone does who means to dismiss it: on Azure DevOps, with the reply that says so.
    fn resolve(&self, number: u64, thread: &Posted, by: Person);

    fn resolve_saying(&self, number: u64, thread: &Posted, by: Person, reply: Option<&str>) {
        assert_eq!(reply, None, "only a fake takes replies");
        self.resolve(number, thread, by);
    }

    /// The bot begins a review, and leaves it unsent.
    fn start_draft(&self, number: u64, line: (&str, u32), body: &str);

    /// The file as the thread's suggestion would leave it. `None` if the forge would offer none.
    fn apply_suggestion(&self, number: u64, thread: &Posted) -> Option<String>;

    /// The state of each of the commit's checks: `pending`, `success`, `failure`, `error` or `skipped`.
    fn statuses(&self, commit: &str) -> Vec<String>;

    /// Approvals, demands for changes, and commands that a comment set off.
    fn actions(&self, number: u64) -> Vec<String>;
}
