//! What a forge says of a pull request. All of its text is untrusted.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::ForgeKind;
use crate::git::ObjectId;

/// A repository on a forge.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Project {
    pub kind: ForgeKind,
    /// Where the forge's pages start, with no final slash: `https://github.com`, `https://example.com/gitea`.
    pub site: String,
    /// `owner/repo`, `group/subgroup/repo`, or on Azure DevOps `org/project/_git/repo`.
    pub path: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PullNumber(pub u64);

impl fmt::Display for PullNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PullAddress {
    pub project: Project,
    pub number: PullNumber,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Account {
    /// What the forge's API knows it by.
    pub id: String,
    /// What people know it by.
    pub name: String,
}

/// A row of the list of open pull requests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListedPull {
    pub number: PullNumber,
    pub title: String,
    pub author: String,
    pub head_branch: String,
    pub is_draft: bool,
    pub is_fork: bool,
}

/// The same row, as GitHub, GitLab and Gitea all send it.
#[derive(Deserialize)]
pub(super) struct Touched {
    #[serde(alias = "iid")]
    number: PullNumber,
    updated_at: Timestamp,
}

impl Touched {
    pub fn since(rows: Vec<Self>, time: Timestamp) -> Vec<PullNumber> {
        rows.into_iter().filter(|row| row.updated_at >= time).map(|row| row.number).collect()
    }

    pub fn recent(rows: Vec<Self>) -> Vec<RecentPull> {
        rows.into_iter().map(|row| RecentPull { number: row.number, touched: Some(row.updated_at) }).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RecentPull {
    pub number: PullNumber,
    /// When it was last updated. Azure DevOps tells only when one was closed.
    pub touched: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    pub address: PullAddress,
    /// Its page.
    pub url: String,
    pub title: String,
    pub description: String,
    pub author: Account,
    pub is_open: bool,
    pub is_draft: bool,
    pub is_fork: bool,
    pub base_branch: String,
    /// Of the project, if the forge says it here.
    pub default_branch: Option<String>,
    pub head_branch: String,
    pub head: ObjectId,
    /// A ref of the project that leads to `head`: `refs/pull/7/head`.
    pub head_ref: String,
    /// A commit of the base branch whose merge base with `head` is where the change starts, if the forge names one.
    pub base: Option<ObjectId>,
}

impl From<Pull> for ListedPull {
    fn from(pull: Pull) -> Self {
        let Pull { address, title, author, head_branch, is_draft, is_fork, .. } = pull;
        Self { number: address.number, title, author: author.name, head_branch, is_draft, is_fork }
    }
}

/// The mark that a commit gets among a pull request's checks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommitStatus {
    pub check: Check,
    pub state: CommitState,
    pub description: String,
    pub url: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Review,
    Quiz,
}

impl Check {
    pub fn name(self) -> &'static str {
        match self {
            Self::Review => "magpie-tui",
            Self::Quiz => "magpie-tui/quiz",
        }
    }

    /// For a status that belongs to the commit. Against another base the same commit is another change, whose pass must
    /// not stand in for this one's.
    pub(super) fn name_into(self, base: &str, default_branch: Option<&str>) -> String {
        match default_branch {
            Some(default) if default != base => format!("{} ({base})", self.name()),
            _ => self.name().to_owned(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommitState {
    Pending,
    Passed,
    Failed,
    /// The review did not finish.
    Broken,
    /// There was nothing to review.
    NotApplicable,
}
