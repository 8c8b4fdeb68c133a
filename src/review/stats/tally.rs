//! The counts of one seat, lens or severity in one stretch of time, and the rates and prices that follow from them.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::trail::Trail;
use super::{ENOUGH, Fate, Rate, Spend};
use crate::review::Status;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Raised,
    Confirmed,
    Refuted,
    Posted,
    Fixed,
    Dismissed,
    Accepted,
    Alone,
}

impl Count {
    pub const ALL: [Self; 8] = [
        Self::Raised,
        Self::Confirmed,
        Self::Refuted,
        Self::Posted,
        Self::Fixed,
        Self::Dismissed,
        Self::Accepted,
        Self::Alone,
    ];

    pub fn word(self) -> &'static str {
        ["raised", "confirmed", "refuted", "posted", "fixed", "dismissed", "accepted", "alone"][self as usize]
    }

    pub fn short_word(self) -> &'static str {
        ["raised", "conf.", "ref.", "posted", "fixed", "dism.", "acc.", "alone"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    /// Saved ones.
    pub reviews: usize,
    /// `None` if no session tells, and for a severity.
    pub spend: Option<Spend>,
    /// In the order of [`Count::ALL`].
    counts: [usize; Count::ALL.len()],
    pub alone_accepted: usize,
    /// Accepted, and raised by someone else too.
    pub(super) shared_accepted: usize,
    /// Refuted, and neither accepted nor dismissed: no person had to judge it.
    pub folded: usize,
    /// The part that sessions hold. Threads hold no refuted finding and no cost, so those rates rest on this alone.
    saved: Saved,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Saved {
    raised: usize,
    confirmed: usize,
    /// Dismissed, or folded away.
    wrong: usize,
    accepted: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rates {
    pub confirmed: Rate,
    /// Refuted or dismissed.
    pub wrong: Rate,
    pub accepted: Rate,
    pub dismissed: Rate,
}

impl Rates {
    pub fn named(self) -> [(&'static str, Rate); 4] {
        let Self { confirmed, wrong, accepted, dismissed } = self;
        [("confirmed", confirmed), ("wrong", wrong), ("accepted", accepted), ("dismissed", dismissed)]
    }
}

/// What was spent, divided among some findings.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Price {
    pub findings: usize,
    pub is_too_few: bool,
    /// `None` if any part has an unknown price.
    pub usd: Option<f64>,
    pub tokens: u64,
    pub seconds: f64,
}

impl Tally {
    /// One finding's. It `is_saved` if a session shows this seat raising it, and `is_sole` if nobody else did.
    pub(super) fn of(trail: &Trail, is_saved: bool, is_sole: bool) -> Self {
        let (is_accepted, is_dismissed) = (trail.is_accepted(), trail.fate == Fate::Dismissed);
        let is_folded = trail.status == Status::Refuted && !is_accepted && !is_dismissed;
        let is_alone = is_sole && trail.had_rivals && !is_folded && !is_dismissed;
        let holds = |count| match count {
            Count::Raised => true,
            Count::Confirmed => trail.status == Status::Confirmed,
            Count::Refuted => trail.status == Status::Refuted,
            Count::Posted => trail.is_posted,
            Count::Fixed => trail.fate == Fate::Fixed,
            Count::Dismissed => is_dismissed,
            Count::Accepted => is_accepted,
            Count::Alone => is_alone,
        };
        let saved = |holds: bool| usize::from(is_saved && holds);
        Self {
            counts: Count::ALL.map(|count| holds(count).into()),
            alone_accepted: (is_alone && is_accepted).into(),
            shared_accepted: (!is_sole && is_accepted).into(),
            folded: is_folded.into(),
            saved: Saved {
                raised: saved(true),
                confirmed: saved(holds(Count::Confirmed)),
                wrong: saved(is_folded || is_dismissed),
                accepted: saved(is_accepted),
            },
            ..Self::default()
        }
    }

    pub(super) fn of_review(spend: Option<Spend>) -> Self {
        Self { reviews: 1, spend, ..Self::default() }
    }

    pub fn count(&self, count: Count) -> usize {
        self.counts[count as usize]
    }

    /// Neither accepted, dismissed nor folded away.
    pub fn open(&self) -> usize {
        self.count(Count::Raised) - self.count(Count::Accepted) - self.count(Count::Dismissed) - self.folded
    }

    pub fn rates(&self) -> Rates {
        let of_saved = |part| Rate { part, whole: self.saved.raised };
        let of_shown = |count| Rate { part: self.count(count), whole: self.count(Count::Raised) - self.folded };
        Rates {
            confirmed: of_saved(self.saved.confirmed),
            wrong: of_saved(self.saved.wrong),
            accepted: of_shown(Count::Accepted),
            dismissed: of_shown(Count::Dismissed),
        }
    }

    /// For each accepted finding that a session holds. `None` if there is none, or no cost on record.
    pub fn price(&self) -> Option<Price> {
        let (spend, findings) = (self.spend?, self.saved.accepted);
        (findings > 0).then(|| Price {
            findings,
            is_too_few: findings < ENOUGH,
            usd: spend.usd().map(|usd| usd / findings as f64),
            tokens: spend.tokens / findings as u64,
            seconds: spend.seconds / findings as f64,
        })
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.reviews += other.reviews;
        if let Some(spend) = other.spend {
            *self.spend.get_or_insert_default() += spend;
        }
        self.counts.iter_mut().zip(other.counts).for_each(|(own, other)| *own += other);
        self.alone_accepted += other.alone_accepted;
        self.shared_accepted += other.shared_accepted;
        self.folded += other.folded;
        self.saved.raised += other.saved.raised;
        self.saved.confirmed += other.saved.confirmed;
        self.saved.wrong += other.saved.wrong;
        self.saved.accepted += other.saved.accepted;
    }
}

impl<'a> Sum<&'a Self> for Tally {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += *part);
        sum
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_map(None)?;
        fields.serialize_entry("reviews", &self.reviews)?;
        Count::ALL.into_iter().try_for_each(|count| fields.serialize_entry(count.word(), &self.count(count)))?;
        fields.serialize_entry("alone_accepted", &self.alone_accepted)?;
        fields.serialize_entry("rates", &self.rates())?;
        fields.serialize_entry("spent", &self.spend.map(Spend::published))?;
        fields.serialize_entry("per_accepted", &self.price())?;
        fields.end()
    }
}
