//! Time, as the screens show it.

use jiff::Timestamp;

use crate::text::count;

pub fn seconds_between(from: Timestamp, to: Timestamp) -> i64 {
    to.duration_since(from).as_secs().max(0)
}

/// `0:42`
pub fn stopwatch(from: Timestamp, to: Timestamp) -> String {
    let seconds = seconds_between(from, to);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// `5 weeks ago`
pub fn ago(then: Timestamp, now: Timestamp) -> String {
    const DAY: i64 = 86_400;
    const UNITS: [(i64, &str); 6] =
        [(365 * DAY, "year"), (30 * DAY, "month"), (7 * DAY, "week"), (DAY, "day"), (3_600, "hour"), (60, "minute")];
    let seconds = seconds_between(then, now);
    let unit = UNITS.into_iter().find(|(length, _)| seconds >= *length);
    unit.map_or_else(|| "just now".to_owned(), |(length, name)| count((seconds / length) as usize, name) + " ago")
}

pub fn spinner(now: Timestamp) -> &'static str {
    ["◐", "◓", "◑", "◒"][(now.as_millisecond() / 200).rem_euclid(4) as usize]
}
