//! Each distinct finding in full, with what became of it.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;

use super::archive::SavedReview;
use super::trail::{Trail, Trails};
use super::{Archive, Fate, Filter, Raiser};
use crate::config::{Dirs, Severity};
use crate::git::ObjectId;
use crate::review::sessions::{self, SessionError};
use crate::review::{Claim, FindingId, Review, Status};
use crate::store::SavedSession;

/// A finding's words and place are those of the review that first raised it. The rest is as it stands today.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outcome {
    pub session: String,
    pub id: FindingId,
    pub raised: Timestamp,
    pub base: Option<ObjectId>,
    pub head: Option<ObjectId>,
    /// If so, `head` is a tree whose objects only the session holds.
    pub includes_uncommitted: bool,
    pub title: String,
    pub body: String,
    pub category: Option<String>,
    pub severity: Severity,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub quote: Option<String>,
    /// [`Raiser::User`] marks one that a person added, and so one that the panel missed.
    pub raised_by: Vec<Raiser>,
    pub status: Status,
    pub is_posted: bool,
    /// It was fixed, or a person queued it and nobody dismissed it.
    pub is_accepted: bool,
    pub fate: Fate,
    pub dismissal_reason: Option<String>,
}

#[derive(Debug, Default)]
pub struct Outcomes {
    /// Oldest first.
    pub findings: Vec<Outcome>,
    /// How many reviews the period holds.
    pub reviews: usize,
    pub skipped: Vec<SessionError>,
}

/// Every finding that a saved review of the period held, once. Blocks.
pub fn outcomes(dirs: &Dirs, filter: &Filter) -> Outcomes {
    let archive = Archive::read(dirs);
    let is_in_period = |trail: &&Trail| {
        let is_recent = trail.last.is_some_and(|(last, _)| filter.since.is_none_or(|since| since <= last.started));
        is_recent && filter.until.is_none_or(|until| trail.raised < until)
    };
    let mut shelf = Shelf { dirs, open: HashMap::new() };
    let findings = Trails::of(&archive, filter)
        .all
        .iter()
        .filter(is_in_period)
        .filter_map(|trail| shelf.spell_out(trail))
        .collect();
    let reviews = archive.reviews_in(filter).filter(|review| filter.spans(review.started)).count();
    let unreadable = shelf.open.into_values().filter_map(Result::err);
    Outcomes { findings, reviews, skipped: archive.skipped.into_iter().chain(unreadable).collect() }
}

/// Reads each session once.
struct Shelf<'a> {
    dirs: &'a Dirs,
    open: HashMap<String, Result<Review, SessionError>>,
}

impl Shelf<'_> {
    fn review(&mut self, SavedReview { id, .. }: &SavedReview) -> Option<&Review> {
        let read = || {
            let mut review = sessions::read(&SavedSession::named(&self.dirs.sessions(), id))?;
            (review.turns, review.context) = (Vec::new(), None);
            Ok(review)
        };
        self.open.entry(id.clone()).or_insert_with(read).as_ref().ok()
    }

    fn spell_out(&mut self, trail: &Trail) -> Option<Outcome> {
        let dismissal = trail.dismissal.filter(|_| trail.fate == Fate::Dismissed);
        let dismissal_reason =
            dismissal.and_then(|(saved, sighting)| self.review(saved)?.finding(sighting.id)?.dismissal_reason.clone());
        let (saved, sighting) = trail.first?;
        let review = self.review(saved)?;
        let lead = review.finding(sighting.id)?.lead();
        let Claim { title, body, category, path, quote, .. } = lead.claim.clone();
        Some(Outcome {
            session: saved.id.clone(),
            id: sighting.id,
            raised: trail.raised,
            base: review.change.base,
            head: review.change.head,
            includes_uncommitted: review.change.includes_uncommitted,
            title,
            body,
            category,
            severity: trail.severity,
            path,
            line: lead.anchor.as_ref().map(|anchor| anchor.line),
            quote,
            raised_by: trail.raisers(),
            status: trail.status,
            is_posted: trail.is_posted,
            is_accepted: trail.is_accepted(),
            fate: trail.fate,
            dismissal_reason,
        })
    }
}
