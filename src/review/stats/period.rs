//! The days that figures are for, and the bars that a chart cuts them into. A day is one of the user's own time zone.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};
use serde::Serialize;

use crate::text::count;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Period {
    pub start: Start,
    /// The last day that is in it. `None` is today.
    pub end: Option<Date>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Start {
    #[default]
    Ever,
    /// So many days, the last one included.
    Days(u16),
    On(Date),
}

impl FromStr for Start {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let days = [('d', 1), ('w', 7), ('y', 365)].into_iter().find_map(|(unit, days): (char, u16)| {
            text.strip_suffix(unit)?.parse::<u16>().ok()?.checked_mul(days).filter(|days| *days > 0)
        });
        let start = days.map(Self::Days).or_else(|| text.parse().ok().map(Self::On));
        start
            .or((text == "all").then_some(Self::Ever))
            .ok_or("expected a date such as 2027-01-31, or 30d, 12w, 1y or all")
    }
}

impl Period {
    /// `None` if it has always been going.
    pub fn first_day(self, today: Date) -> Option<Date> {
        match self.start {
            Start::Ever => None,
            Start::Days(days) => Some(self.end.unwrap_or(today).saturating_sub((i32::from(days) - 1).days())),
            Start::On(day) => Some(day),
        }
    }

    /// Its first moment, and the first after it.
    pub fn bounds(self, now: &ZonedDateTime) -> [Option<Timestamp>; 2] {
        let after = self.end.map(|day| day.saturating_add(1.day()));
        [self.first_day(now.date()), after].map(|day| Some(dawn(day?, now.time_zone())))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.start, self.end) {
            (Start::Ever, None) => f.write_str("all time"),
            (Start::Ever, Some(end)) => write!(f, "up to {end}"),
            (Start::Days(1), None) => f.write_str("today"),
            (Start::Days(days), None) => write!(f, "last {days} days"),
            (Start::Days(days), Some(end)) => write!(f, "{} up to {end}", count(days.into(), "day")),
            (Start::On(start), None) => write!(f, "since {start}"),
            (Start::On(start), Some(end)) => write!(f, "{start} to {end}"),
        }
    }
}

fn dawn(day: Date, zone: &TimeZone) -> Timestamp {
    let beyond = if day.year() < 0 { Timestamp::MIN } else { Timestamp::MAX };
    day.to_zoned_datetime(zone.clone()).map_or(beyond, |dawn| dawn.timestamp())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grain {
    Day,
    /// From Monday.
    Week,
    Month,
    Year,
}

impl Grain {
    pub fn noun(self) -> &'static str {
        ["day", "week", "month", "year"][self as usize]
    }

    fn length(self) -> Span {
        [1.day(), 1.week(), 1.month(), 1.year()][self as usize]
    }

    fn start_of(self, day: Date) -> Date {
        match self {
            Self::Day => day,
            Self::Week => day.saturating_sub(day.weekday().to_monday_zero_offset().days()),
            Self::Month => day.first_of_month(),
            Self::Year => day.first_of_year(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Calendar {
    pub grain: Grain,
    /// The first day of each bar. Never empty.
    pub starts: Vec<Date>,
    #[serde(skip)]
    dawns: Vec<Timestamp>,
}

impl Calendar {
    /// `events` are the first and last moments that must have a bar.
    pub(super) fn of(period: Period, events: Option<(Timestamp, Timestamp)>, now: &ZonedDateTime) -> Self {
        let (zone, today) = (now.time_zone(), now.date());
        let day_of = |time| zone.to_datetime(time).date();
        let (earliest, latest) = events.map(|(earliest, latest)| (day_of(earliest), day_of(latest))).unzip();
        let last = latest.into_iter().fold(period.end.unwrap_or(today).min(today), Date::max);
        // Years in which nothing happened would squeeze the rest into one bar.
        let first = period.first_day(today).filter(|first| (last - *first).get_days() <= 366).or(earliest);
        let first = first.unwrap_or(last).min(last);
        let grain = match (last - first).get_days() {
            ..=31 => Grain::Day,
            32..=200 => Grain::Week,
            201..=1100 => Grain::Month,
            _ => Grain::Year,
        };
        let starts: Vec<_> = grain.start_of(first).series(grain.length()).take_while(|day| *day <= last).collect();
        Self { grain, dawns: starts.iter().map(|day| dawn(*day, zone)).collect(), starts }
    }

    pub(super) fn bar_of(&self, time: Timestamp) -> usize {
        self.dawns.partition_point(|dawn| *dawn <= time).saturating_sub(1)
    }

    /// `4 Jan`, `Jan 2027`
    pub fn label(&self, bar: usize) -> String {
        let form = match self.grain {
            Grain::Day | Grain::Week => "%-d %b",
            Grain::Month => "%b %Y",
            Grain::Year => "%Y",
        };
        self.starts[bar].strftime(form).to_string()
    }

    /// `week of 4 Jan`
    pub fn name(&self, bar: usize) -> String {
        format!("{}{}", if self.grain == Grain::Week { "week of " } else { "" }, self.label(bar))
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::offset;

    use super::*;

    /// Monday, just after midnight, while it is still Sunday in Greenwich.
    fn now() -> ZonedDateTime {
        time("2027-01-03T15:30:00Z").to_zoned_datetime(TimeZone::fixed(offset(9)))
    }

    fn time(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    fn period(start: &str, end: Option<&str>) -> Period {
        Period { start: start.parse().unwrap(), end: end.map(|end| end.parse().unwrap()) }
    }

    #[test]
    fn a_period_is_whole_local_days_with_both_ends_in_it() {
        assert_eq!(period("1w", None).bounds(&now()), [Some(time("2026-12-28T15:00:00Z")), None]);
        let one_day = [Some(time("2026-11-30T15:00:00Z")), Some(time("2026-12-01T15:00:00Z"))];
        assert_eq!(period("2026-12-01", Some("2026-12-01")).bounds(&now()), one_day);
        assert_eq!(period("1d", Some("2026-12-01")).bounds(&now()), one_day);
        assert!(["0d", "-3d", "7", "d", "9999y", "2026-13-01", ""].iter().all(|text| text.parse::<Start>().is_err()));
    }

    #[test]
    fn weeks_start_on_the_local_monday() {
        let calendar = Calendar::of(period("90d", None), None, &now());
        assert_eq!((calendar.name(0), calendar.name(13)), ("week of 5 Oct".into(), "week of 4 Jan".into()));
        let bars = ["2027-01-03T14:59:59Z", "2027-01-03T15:00:00Z"].map(|text| calendar.bar_of(time(text)));
        assert_eq!(bars, [12, 13]);
    }

    #[test]
    fn the_bars_of_an_endless_period_span_only_what_happened() {
        let events = Some((time("2027-01-01T00:00:00Z"), time("2027-01-05T00:00:00Z")));
        let endless = period("0001-01-01", Some("9999-12-31"));
        assert!(endless.bounds(&now())[1] > Some(time("9999-12-01T00:00:00Z")));
        assert_eq!(Calendar::of(endless, events, &now()).starts.len(), 5);
    }
}
