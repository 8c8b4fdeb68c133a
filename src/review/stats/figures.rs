//! Adds up the trails and the reviews, for the panel and for each seat, lens and severity.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;

use super::archive::SavedReview;
use super::minutes::Author;
use super::trail::{Trail, Trails};
use super::{Archive, Calendar, Count, Filter, Period, Seat, Spend, Tally, Threads, advice};
use crate::config::Severity;

const NO_LENS: &str = "no lens";
const LINTERS: &str = "linters";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Inquiry {
    /// The root of a work tree. `None` is every repository.
    pub repository: Option<PathBuf>,
    pub period: Period,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Figures {
    #[serde(skip)]
    pub inquiry: Inquiry,
    pub calendar: Calendar,
    /// Each finding once, and the cost of the seats and the roles.
    pub panel: Row,
    /// The most accepted findings first, as are the lenses.
    pub seats: Vec<Row>,
    pub lenses: Vec<Row>,
    pub severities: Vec<Row>,
    /// By the analyzer, the verifier and the summarizer.
    #[serde(serialize_with = "publish")]
    pub roles: Spend,
    /// Findings that people added, and so that the panel missed. They are in no row.
    pub missed: usize,
    pub forge: Option<ForgeShare>,
    pub advice: Vec<String>,
    /// What could not be read, each by its name.
    pub skipped: Vec<String>,
}

fn publish<S: serde::Serializer>(spend: &Spend, to: S) -> Result<S::Ok, S::Error> {
    spend.published().serialize(to)
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    pub name: String,
    /// Its name, with as much more as tells it from a namesake.
    #[serde(skip)]
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lens: Option<String>,
    #[serde(flatten)]
    pub total: Tally,
    /// One for each bar of the calendar.
    pub over_time: Vec<Tally>,
}

/// What the forge added.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ForgeShare {
    pub project: String,
    pub pulls: usize,
    /// Findings of the period that no session holds.
    pub only_there: usize,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject<'a> {
    Panel,
    Seat(&'a Seat),
    /// Its seat is not known.
    Model(&'a str),
    KeyScan,
    Lens(&'a str),
    Severity(Reverse<Severity>),
}

fn lens_of(seat: &Seat) -> &str {
    seat.lens.as_deref().unwrap_or(if seat.is_linter() { LINTERS } else { NO_LENS })
}

/// A tally for each subject and bar.
struct Sheet<'a> {
    calendar: Calendar,
    rows: BTreeMap<Subject<'a>, Vec<Tally>>,
    roles: Spend,
}

impl<'a> Sheet<'a> {
    fn add(&mut self, subject: Subject<'a>, bar: usize, tally: Tally) {
        self.rows.entry(subject).or_insert_with(|| vec![Tally::default(); self.calendar.starts.len()])[bar] += tally;
    }

    fn add_review(&mut self, SavedReview { started, minutes, .. }: &'a SavedReview) {
        let (bar, mut whole, mut lenses) = (self.calendar.bar_of(*started), minutes.roles, BTreeMap::<_, Spend>::new());
        for sitting in &minutes.seats {
            self.add(Subject::Seat(&sitting.seat), bar, Tally::of_review(Some(sitting.spend)));
            *lenses.entry(lens_of(&sitting.seat)).or_default() += sitting.spend;
            whole += sitting.spend;
        }
        lenses.into_iter().for_each(|(lens, spend)| self.add(Subject::Lens(lens), bar, Tally::of_review(Some(spend))));
        self.add(Subject::Panel, bar, Tally::of_review(Some(whole)));
        self.roles += minutes.roles;
    }

    fn add_trail(&mut self, trail: &Trail<'a>) {
        let (bar, is_saved) = (self.calendar.bar_of(trail.raised), trail.is_raised_in_a_session());
        let seats: Vec<_> = trail.all_seats().collect();
        let others: Vec<_> = (trail.authors.iter())
            .filter_map(|author| match author {
                Author::Carried(model) if seats.is_empty() => Some(Subject::Model(model)),
                Author::KeyScan => Some(Subject::KeyScan),
                _ => None,
            })
            .collect();
        let is_sole = seats.len() + others.len() == 1;
        for seat in &seats {
            self.add(Subject::Seat(seat), bar, Tally::of(trail, trail.seats.contains(seat), is_sole));
        }
        others.into_iter().for_each(|subject| self.add(subject, bar, Tally::of(trail, is_saved, is_sole)));
        let lenses: BTreeSet<_> = seats.iter().map(|seat| lens_of(seat)).collect();
        for lens in &lenses {
            let is_saved = trail.seats.iter().any(|seat| lens_of(seat) == *lens);
            self.add(Subject::Lens(lens), bar, Tally::of(trail, is_saved, lenses.len() == 1));
        }
        for subject in [Subject::Panel, Subject::Severity(Reverse(trail.severity))] {
            self.add(subject, bar, Tally::of(trail, is_saved, is_sole));
        }
    }
}

impl Row {
    fn of(subject: Subject, over_time: Vec<Tally>) -> Self {
        let (name, model, lens) = match subject {
            Subject::Panel => ("Panel".to_owned(), None, None),
            Subject::Seat(Seat { name, model, lens }) => (name.clone(), Some(model.clone()), lens.clone()),
            Subject::Model(model) => (model.to_owned(), Some(model.to_owned()), None),
            Subject::KeyScan => ("key scan".to_owned(), None, None),
            Subject::Lens(lens) => (lens.to_owned(), None, None),
            Subject::Severity(Reverse(severity)) => (severity.to_string(), None, None),
        };
        Self { label: name.clone(), name, model, lens, total: over_time.iter().sum(), over_time }
    }
}

fn tell_namesakes_apart(seats: &mut [Row]) {
    for place in 0..seats.len() {
        let row = &seats[place];
        let namesakes = || seats.iter().filter(|other| other.name == row.name);
        let model = row.model.as_deref().filter(|_| namesakes().any(|other| other.model != row.model));
        let lens = namesakes().any(|other| other.lens != row.lens).then(|| row.lens.as_deref().unwrap_or(NO_LENS));
        let marks: Vec<_> = model.into_iter().chain(lens).collect();
        if !marks.is_empty() {
            seats[place].label = format!("{} ({})", row.name, marks.join(", "));
        }
    }
}

impl Figures {
    /// A finding belongs to the day on which it was first raised, and stands as it does now.
    pub fn of(archive: &Archive, threads: Option<&Threads>, inquiry: &Inquiry, now: &ZonedDateTime) -> Self {
        let [since, until] = inquiry.period.bounds(now);
        let filter = Filter { repository: inquiry.repository.clone(), since, until };
        let mut trails = Trails::of(archive, &filter);
        threads.into_iter().for_each(|threads| trails.add_threads(archive, threads));
        let (missed, trails): (Vec<_>, Vec<_>) =
            trails.all.iter().filter(|trail| filter.spans(trail.raised)).partition(|trail| trail.is_a_persons());
        let reviews: Vec<_> = archive.reviews_in(&filter).filter(|review| filter.spans(review.started)).collect();

        let times = || reviews.iter().map(|review| review.started).chain(trails.iter().map(|trail| trail.raised));
        let events: Option<(Timestamp, Timestamp)> = times().min().zip(times().max());
        let calendar = Calendar::of(inquiry.period, events, now);
        let mut sheet = Sheet { calendar, rows: BTreeMap::new(), roles: Spend::default() };
        let severities = Severity::ALL.map(Reverse).map(Subject::Severity);
        severities.into_iter().for_each(|subject| sheet.add(subject, 0, Tally::default()));
        reviews.iter().for_each(|review| sheet.add_review(review));
        trails.iter().for_each(|trail| sheet.add_trail(trail));

        let mut figures = Self {
            inquiry: inquiry.clone(),
            panel: Row::of(Subject::Panel, vec![Tally::default(); sheet.calendar.starts.len()]),
            calendar: sheet.calendar,
            seats: Vec::new(),
            lenses: Vec::new(),
            severities: Vec::new(),
            roles: sheet.roles,
            missed: missed.len(),
            forge: threads.map(|threads| ForgeShare {
                project: threads.project.clone(),
                pulls: threads.pulls.len(),
                only_there: trails.iter().filter(|trail| trail.first.is_none()).count(),
                notes: threads.notes.clone(),
            }),
            advice: Vec::new(),
            skipped: archive.skipped.iter().map(ToString::to_string).collect(),
        };
        figures.skipped.extend(threads.into_iter().flat_map(|threads| threads.skipped.clone()));
        for (subject, over_time) in sheet.rows {
            let row = Row::of(subject, over_time);
            match subject {
                Subject::Panel => figures.panel = row,
                Subject::Seat(_) | Subject::Model(_) | Subject::KeyScan => figures.seats.push(row),
                Subject::Lens(_) => figures.lenses.push(row),
                Subject::Severity(_) => figures.severities.push(row),
            }
        }
        for rows in [&mut figures.seats, &mut figures.lenses] {
            rows.sort_by_key(|row| Reverse([Count::Accepted, Count::Raised].map(|count| row.total.count(count))));
        }
        tell_namesakes_apart(&mut figures.seats);
        figures.advice = advice::on(&figures);
        figures
    }

    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }
}
