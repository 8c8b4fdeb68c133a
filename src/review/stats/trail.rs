//! Follows each finding from review to review, so that it counts once and has one fate.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::Serialize;

use super::archive::{Archive, Filter, Home, SavedReview};
use super::minutes::{Author, Likeness, Seat, Sighting};
use super::threads::{PostedFinding, Threads};
use crate::config::Severity;
use crate::review::{Status, Triage};
use crate::text::Digest;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Open,
    /// Its fix was applied, or a review of the edited change no longer held it.
    Fixed,
    /// A person called it wrong.
    Dismissed,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Raiser {
    Seat(Seat),
    /// In a review of which there is no session here, so only its model is known.
    Elsewhere {
        model: String,
    },
    KeyScan,
    User,
}

pub(super) type Seen<'a> = (&'a SavedReview, &'a Sighting);

pub(super) struct Trail<'a> {
    pub raised: Timestamp,
    /// `None` if only a thread tells of it.
    pub first: Option<Seen<'a>>,
    pub last: Option<Seen<'a>>,
    pub dismissal: Option<Seen<'a>>,
    /// Each seat that raised it on its own, in any review.
    pub seats: BTreeSet<&'a Seat>,
    /// Those that its thread names.
    pub seats_on_forge: BTreeSet<&'a Seat>,
    /// Who it started with. It counts only if no seat is known.
    pub authors: &'a [Author],
    pub had_rivals: bool,
    pub severity: Severity,
    pub status: Status,
    pub is_chosen: bool,
    pub is_posted: bool,
    /// Of the thread or summary that a session last knew it to be in.
    url: Option<&'a str>,
    pub fate: Fate,
}

impl<'a> Trail<'a> {
    fn new(raised: Timestamp, authors: &'a [Author], severity: Severity) -> Self {
        Self {
            raised,
            first: None,
            last: None,
            dismissal: None,
            seats: BTreeSet::new(),
            seats_on_forge: BTreeSet::new(),
            authors,
            had_rivals: false,
            severity,
            status: Status::Unchecked,
            is_chosen: false,
            is_posted: false,
            url: None,
            fate: Fate::Open,
        }
    }

    /// Someone acted on it. A post that no person chose shows nothing.
    pub fn is_accepted(&self) -> bool {
        self.fate == Fate::Fixed || (self.is_chosen && self.fate == Fate::Open)
    }

    /// If not, it is known only because it was posted or stood, and what it cost is not on record.
    pub fn is_raised_in_a_session(&self) -> bool {
        !self.seats.is_empty() || (self.first.is_some() && self.authors.contains(&Author::KeyScan))
    }

    pub fn is_a_persons(&self) -> bool {
        self.authors == [Author::User]
    }

    pub fn all_seats(&self) -> impl Iterator<Item = &'a Seat> {
        self.seats.union(&self.seats_on_forge).copied()
    }

    pub fn raisers(&self) -> Vec<Raiser> {
        let others =
            self.authors.iter().filter(|_| self.all_seats().next().is_none()).filter_map(|author| match author {
                Author::Seat(_) => None,
                Author::Carried(model) => Some(Raiser::Elsewhere { model: model.clone() }),
                Author::KeyScan => Some(Raiser::KeyScan),
                Author::User => Some(Raiser::User),
            });
        self.all_seats().map(|seat| Raiser::Seat(seat.clone())).chain(others).collect()
    }

    /// Whether `review` is of the change that it was last seen in, after an edit.
    fn was_edited_for(&self, review: &SavedReview) -> bool {
        self.last.is_some_and(|(last, _)| {
            last.minutes.change == review.minutes.change && last.minutes.head != review.minutes.head
        })
    }

    fn see(&mut self, seen @ (review, sighting): Seen<'a>) {
        let seats = sighting.by.iter().filter_map(|author| match author {
            Author::Seat(seat) => Some(&review.minutes.seats.get(*seat)?.seat),
            _ => None,
        });
        self.seats.extend(seats);
        let is_refuted = sighting.status == Status::Refuted;
        if self.was_edited_for(review) {
            self.fate = match self.fate {
                // Its lines are still there, so the cure was made elsewhere.
                Fate::Open if is_refuted && self.status == Status::Confirmed => Fate::Fixed,
                Fate::Fixed if !is_refuted => Fate::Open,
                fate => fate,
            };
        }
        // A dismissed finding is not checked again, and a fixed one was not wrong.
        if sighting.status != Status::Unchecked && !(is_refuted && self.fate == Fate::Fixed) {
            (self.status, self.severity) = (sighting.status, sighting.severity);
        } else if self.status == Status::Unchecked {
            self.severity = sighting.severity;
        }
        if sighting.is_fix_applied {
            self.fate = Fate::Fixed;
        } else if sighting.triage == Triage::Dismissed {
            (self.fate, self.dismissal) = (Fate::Dismissed, self.dismissal.or(Some(seen)));
        } else if self.fate == Fate::Dismissed && (sighting.is_chosen || sighting.triage == Triage::Skipped) {
            (self.fate, self.dismissal) = (Fate::Open, None);
        }
        self.had_rivals |= sighting.had_rivals;
        self.is_chosen |= sighting.is_chosen;
        self.is_posted |= sighting.url.is_some();
        self.url = sighting.url.as_deref().or(self.url);
        (self.first, self.last) = (self.first.or(Some(seen)), Some(seen));
    }

    /// A session that has settled its fate, or has checked it, is not overruled.
    fn see_thread(&mut self, PostedFinding { origin, fate, .. }: &'a PostedFinding) {
        self.seats_on_forge.extend(&origin.seats);
        (self.raised, self.is_posted) = (self.raised.min(origin.raised), true);
        self.had_rivals |= origin.had_rivals;
        if self.first.is_none() {
            self.status = origin.status;
        }
        if self.fate == Fate::Open {
            self.fate = *fate;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clue<'a> {
    /// The code that it quotes, in any change: work is often reviewed uncommitted, then as a branch.
    Code(Home<'a>, &'a Digest),
    /// A change and a title, for a finding whose line was edited without curing it.
    Title(&'a Digest, &'a Digest),
}

#[derive(Default)]
pub(super) struct Trails<'a> {
    pub all: Vec<Trail<'a>>,
    /// Places in `all`, oldest first.
    leads: HashMap<Clue<'a>, Vec<usize>>,
}

impl<'a> Trails<'a> {
    /// Of the filter's repository, whatever its period.
    pub fn of(archive: &'a Archive, filter: &'a Filter) -> Self {
        let mut trails = Self::default();
        archive.reviews_in(filter).for_each(|review| trails.follow(review, archive.home_of(review)));
        trails
    }

    fn follow(&mut self, review: &'a SavedReview, home: Home<'a>) {
        let (minutes, change) = (&review.minutes, &review.minutes.change);
        let likenesses: Vec<_> = minutes.findings.iter().map(|sighting| &sighting.likeness).collect();
        let known = self.pair(&likenesses, vec![None; likenesses.len()], home, change);
        let gone = self.pair(&minutes.gone.iter().collect::<Vec<_>>(), vec![None; minutes.gone.len()], home, change);
        for place in gone.into_iter().flatten().filter(|place| !known.contains(&Some(*place))) {
            let trail = &mut self.all[place];
            // On the same code, a finding that is not raised again has only been missed.
            let is_edited = trail.last.is_some_and(|(last, _)| last.minutes.head != minutes.head);
            if trail.fate == Fate::Open && trail.status != Status::Refuted && is_edited {
                trail.fate = Fate::Fixed;
            }
        }
        for (sighting, place) in minutes.findings.iter().zip(known) {
            let place =
                place.unwrap_or_else(|| self.start(Trail::new(review.started, &sighting.by, sighting.severity)));
            self.all[place].see((review, sighting));
            let Likeness { fingerprints, title } = &sighting.likeness;
            for clue in fingerprints.iter().map(|code| Clue::Code(home, code)).chain([Clue::Title(change, title)]) {
                let places = self.leads.entry(clue).or_default();
                if !places.contains(&place) {
                    places.push(place);
                }
            }
        }
    }

    /// Joins each thread to the finding that a session has of it, or else starts a trail. It comes after all sessions.
    pub fn add_threads(&mut self, archive: &'a Archive, threads: &'a Threads) {
        let linked = self.all.iter().enumerate().filter_map(|(place, trail)| Some((trail.url?, place)));
        let (linked, home): (HashMap<_, _>, _) = (linked.collect(), archive.home_at(&threads.root));
        for (change, findings) in &threads.pulls {
            let known = findings.iter().map(|posted| linked.get(posted.url.as_str()).copied()).collect();
            let likenesses: Vec<_> = findings.iter().map(|posted| &posted.likeness).collect();
            for (posted, place) in findings.iter().zip(self.pair(&likenesses, known, home, change)) {
                let new = || Trail::new(posted.origin.raised, std::slice::from_ref(&posted.author), posted.severity);
                let place = place.unwrap_or_else(|| self.start(new()));
                self.all[place].see_thread(posted);
            }
        }
    }

    fn start(&mut self, trail: Trail<'a>) -> usize {
        self.all.push(trail);
        self.all.len() - 1
    }

    /// Fills the gaps in `paired`. The findings of one review are all different, so no two get the same trail.
    fn pair(
        &self,
        findings: &[&'a Likeness],
        mut paired: Vec<Option<usize>>,
        home: Home<'a>,
        change: &'a Digest,
    ) -> Vec<Option<usize>> {
        let mut taken: BTreeSet<_> = paired.iter().flatten().copied().collect();
        let led_to = |clue| self.leads.get(&clue).into_iter().flatten().rev().copied();
        // The surest matches go first, so that two faults on one line each keep their own.
        for (by_code, by_title) in [(true, true), (true, false), (false, true)] {
            for (likeness, own) in findings.iter().zip(&mut paired).filter(|(_, own)| own.is_none()) {
                let has_its_title = |place: &usize| {
                    self.all[*place].last.is_some_and(|(_, last)| last.likeness.title == likeness.title)
                };
                let is_free = |place: &usize| !taken.contains(place);
                *own = if by_code {
                    let places = likeness.fingerprints.iter().flat_map(|code| led_to(Clue::Code(home, code)));
                    places.filter(is_free).find(|place| !by_title || has_its_title(place))
                } else {
                    led_to(Clue::Title(change, &likeness.title))
                        .filter(is_free)
                        .find(|place| self.all[*place].fate != Fate::Fixed)
                };
                taken.extend(*own);
            }
        }
        paired
    }
}
