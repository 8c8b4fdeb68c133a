//! Saved reviews, read without starting anything.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::stats::{Clerk, Minutes};
use super::{Event, Record, Review, Status, Verdict};
use crate::config::Dirs;
pub use crate::store::SessionError;
use crate::store::{Index, Records, SavedSession};

#[derive(Debug)]
pub struct Listing {
    pub id: String,
    pub summary: Result<Summary, SessionError>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// `review`, `discussion`, `description` or `quiz`.
    pub kind: String,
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

/// All that is remembered of a session, so that it is folded again only once it has changed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Precis {
    pub summary: Summary,
    /// `None` if it is no evidence of how the panel reviews.
    pub minutes: Option<Minutes>,
}

/// Raise the number when a [`Precis`] of the same events would come out differently.
const PRECIS_VERSION: (&str, u32) = (env!("CARGO_PKG_VERSION"), 3);
/// Most of a review's bytes, and nothing that its [`Precis`] rests on.
const TALK: [&str; 4] = ["passage_written", "tool_called", "context_gathered", "turn_noted"];

impl Precis {
    /// Of every session, by its id and newest first. Blocks.
    pub(super) fn all(dirs: &Dirs) -> Vec<(String, Result<Self, SessionError>)> {
        index(dirs).summarize(SavedSession::all(&dirs.sessions()), Self::of)
    }

    fn of(session: &SavedSession) -> Result<Self, SessionError> {
        let (mut records, mut clerk) = (session.records()?, Clerk::default());
        let mut review = begin(session, &mut records)?;
        // The verdict of any other rests on what was written, and so does the time that a linter took.
        let skips_talk = review.plan.purpose.is_review() && review.survey().is_none() && review.plan.linters.is_empty();
        while let Some(record) =
            records.read_with(|line| skim(line, skips_talk).filter(|it| it.iter().all(|it| review.admits(&it.event))))
        {
            if let Some(record) = record? {
                clerk.note(&record, &review);
                review.apply(&record);
            }
        }
        let standing = || review.findings().filter(|finding| finding.status() != Status::Refuted);
        let summary = Summary {
            kind: review.plan.purpose.noun().to_owned(),
            repository: review.change.repository.clone().into(),
            title: review.change.title.clone(),
            started: review.started,
            verdict: review.verdict().filter(|_| review.halt.is_none()),
            is_held: review.is_held,
            findings: standing().count(),
            undecided: standing().filter(|finding| finding.is_undecided()).count(),
        };
        Ok(Self { summary, minutes: clerk.minutes(&review) })
    }
}

fn index(dirs: &Dirs) -> Index {
    Index::new(dirs, &PRECIS_VERSION)
}

/// Reads the time and the type off the start of a line, which spares serde a copy of each event. Talk is only
/// checked for damage, and gives `Some(None)`.
fn skim(line: &str, skips_talk: bool) -> Option<Option<Record>> {
    let start = line.strip_prefix(r#"{"at":""#).and_then(|rest| rest.split_once('"'));
    let Some((at, kind)) = start.and_then(|(at, rest)| Some((at, rest.strip_prefix(r#","type":""#)?))) else {
        return serde_json::from_str(line).ok().map(Some);
    };
    if skips_talk && TALK.contains(&kind.split_once('"')?.0) {
        return serde_json::from_str::<IgnoredAny>(line).ok().map(|_| None);
    }
    Some(Some(Record { at: at.parse().ok()?, event: serde_json::from_str(line).ok()? }))
}

/// Newest first. Blocks.
pub fn list(dirs: &Dirs) -> Vec<Listing> {
    let all = Precis::all(dirs).into_iter();
    all.map(|(id, precis)| Listing { id, summary: precis.map(|precis| precis.summary) }).collect()
}

/// For a session that is being closed, so that whoever lists it next need not fold it. Blocks.
pub fn sum_up(session: &SavedSession) {
    Index::leave_entry(&PRECIS_VERSION, session, Precis::of);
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
    SavedSession::find(&dirs.sessions(), id)?.remove()?;
    forget_removed(dirs);
    Ok(())
}

/// So that not even the title of a removed session stays behind.
pub fn forget_removed(dirs: &Dirs) {
    index(dirs).retain::<Precis>(&SavedSession::all(&dirs.sessions()));
}

pub(super) fn read(session: &SavedSession) -> Result<Review, SessionError> {
    fold(session, &mut session.records()?)
}

pub(super) fn fold(session: &SavedSession, records: &mut Records<Record>) -> Result<Review, SessionError> {
    let mut review = begin(session, records)?;
    while let Some(record) = next(records, &review) {
        review.apply(&record?);
    }
    Ok(review)
}

fn next(records: &mut Records<Record>, review: &Review) -> Option<Result<Record, SessionError>> {
    records.read_with(|line| serde_json::from_str(line).ok().filter(|record: &Record| review.admits(&record.event)))
}

fn begin(session: &SavedSession, records: &mut Records<Record>) -> Result<Review, SessionError> {
    let mut review = Review::default();
    match next(records, &review).transpose()? {
        Some(first @ Record { event: Event::ReviewStarted { .. }, .. }) => review.apply(&first),
        _ => return Err(session.damaged(2)),
    }
    Ok(review)
}
