//! Saved reviews, read without starting anything.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{Event, Record, Review, Status, Triage, Verdict};
use crate::config::Dirs;
pub use crate::store::SessionError;
use crate::store::{Records, SavedSession};

#[derive(Debug)]
pub struct Listing {
    pub id: String,
    pub summary: Result<Summary, SessionError>,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Summary {
    /// `review`, `discussion`, `description` or `quiz`.
    pub kind: &'static str,
    pub repository: PathBuf,
    pub title: String,
    pub started: Timestamp,
    /// `None` if it was cut short, so that opening it goes on with the review.
    pub verdict: Option<Verdict>,
    /// It was opened for a chat, and never started.
    pub is_held: bool,
    /// Refuted ones aside.
    pub findings: usize,
    pub undecided: usize,
}

/// Newest first. Blocks.
pub fn list(dirs: &Dirs) -> Vec<Listing> {
    let summarize = |review: Review| {
        let standing = || review.findings().filter(|finding| finding.status() != Status::Refuted);
        Summary {
            kind: review.plan.purpose.noun(),
            repository: review.change.repository.clone().into(),
            title: review.change.title.clone(),
            started: review.started,
            verdict: review.verdict().filter(|_| review.halt.is_none()),
            is_held: review.is_held,
            findings: standing().count(),
            undecided: standing().filter(|finding| finding.triage == Triage::Undecided).count(),
        }
    };
    let sessions = SavedSession::all(&dirs.sessions()).into_iter();
    sessions.map(|session| Listing { summary: read(&session).map(summarize), id: session.id }).collect()
}

pub fn load(dirs: &Dirs, id: &str) -> Result<Review, SessionError> {
    read(&SavedSession::find(&dirs.sessions(), id)?)
}

/// The newest review of the repository at `root`.
pub fn last(dirs: &Dirs, root: &Path) -> Result<Review, SessionError> {
    let mut reviews = SavedSession::all(&dirs.sessions()).into_iter().filter_map(|session| read(&session).ok());
    reviews
        .find(|review| Path::new(&review.change.repository) == root)
        .ok_or_else(|| SessionError::Unknown { id: "last".to_owned() })
}

pub fn remove(dirs: &Dirs, id: &str) -> Result<(), SessionError> {
    SavedSession::find(&dirs.sessions(), id)?.remove()
}

fn read(session: &SavedSession) -> Result<Review, SessionError> {
    fold(session, &mut session.records()?)
}

pub(super) fn fold(session: &SavedSession, records: &mut Records<Record>) -> Result<Review, SessionError> {
    let mut review = Review::default();
    match records.next().transpose()? {
        Some(first @ Record { event: Event::ReviewStarted { .. }, .. }) => review.apply(&first),
        _ => return Err(session.damaged(2)),
    }
    records.try_for_each(|record| record.map(|record| review.apply(&record)))?;
    Ok(review)
}
