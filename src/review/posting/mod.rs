//! What goes on a pull request, decided once for every forge.
//!
//! Nothing is kept on this machine about what has been posted. Each post starts by reading our own marked comments, and
//! sends what they lack, so it can be repeated after any failure.

mod deliver;
mod draft;
mod error;
mod fates;
mod ledger;
pub(super) mod marker;
mod memory;
mod mishap;
mod place;
mod proof;
pub(super) mod quiz;
mod summary;
mod tie;
mod wording;
mod words;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(super) use self::deliver::Courier;
pub(super) use self::draft::Draft;
pub use self::error::PostError;
pub(super) use self::fates::{ThreadFate, marked_by_others, thread_fates};
pub(super) use self::ledger::{Ledger, remarks};
pub use self::mishap::{Mishap, has_outcome};
pub(super) use self::summary::commit_status;
pub(super) use self::tie::{Tie, pair};
pub(super) use self::words::Words;
use super::FindingId;
use crate::git::ObjectId;

/// Whether a review of a pull request may write to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Posting {
    Off,
    /// What the user has queued, on [`Command::Post`](super::Command::Post).
    #[default]
    OnRequest,
    /// All that stands, once the review is done, and a commit status.
    Unattended,
}

/// How the latest request to preview or post stands.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Delivery {
    #[default]
    Idle,
    /// Waiting for the forge.
    Busy,
    Previewed(Arc<Preview>),
    Posted(Receipt),
    /// What was not posted is still queued.
    Failed {
        reason: String,
        hint: String,
    },
}

/// What posting would do now.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub threads: Vec<PreviewedThread>,
    /// Queued findings that go in the summary, since the forge's diff does not show their lines.
    pub in_summary: Vec<FindingId>,
    /// The titles of threads that would be resolved, as fixed or dismissed.
    pub closing: Vec<String>,
    /// Markdown: the summary of a review, or all that a description or a quiz would post.
    pub summary: String,
    /// The pull request's head, if that is no longer the reviewed commit.
    pub moved_to: Option<ObjectId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PreviewedThread {
    pub id: FindingId,
    /// Markdown.
    pub body: String,
    pub suggestion: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// Of the summary.
    pub url: String,
    pub opened: usize,
    pub closed: usize,
    /// What else the user should know, such as that the head has moved.
    pub notes: Vec<String>,
}
