//! How a member stands, in a mark and a few words.

use jiff::Timestamp;

use super::clock::{seconds_between, spinner, stopwatch};
use super::theme::Theme;
use super::wrap::Spans;
use crate::providers::BYTES_PER_TOKEN;
use crate::review::{Failure, FailureKind, Member, Review, SeatState, Turn, TurnState};

/// After this long with no word, a rate would be a lie.
const SILENT_SECONDS: i64 = 3;

/// A member's turns, without those that the user asked for on the side.
pub fn planned_turns(review: &Review, member: Member) -> impl Iterator<Item = &Turn> {
    review.turns_of(member).filter(|turn| !turn.task.is_aside())
}

pub fn seat_failure(review: &Review, member: Member) -> Option<&Failure> {
    match member {
        Member::Seat(seat) if let SeatState::Failed(failure) = review.seat_state(seat) => Some(failure),
        _ => None,
    }
}

/// What a running turn is doing: `◐ 61 tok/s`, `↻ retry in 5s`.
pub fn activity(turn: &Turn, now: Timestamp, theme: &Theme) -> Spans {
    let quiet = seconds_between(turn.updated, now);
    let writing_for = now.duration_since(turn.first_output.unwrap_or(now)).as_secs_f64();
    let doing = match turn.state {
        TurnState::Retrying { at } if at > now => {
            let seconds = at.duration_since(now).as_secs_f64().ceil();
            return vec![theme.warning.on("↻"), theme.warning.on(format!(" retry in {seconds}s"))];
        }
        TurnState::Retrying { at } => format!("retrying {}s", seconds_between(at, now)),
        TurnState::Reasoning if quiet < SILENT_SECONDS => "thinking".to_owned(),
        TurnState::Writing if quiet < SILENT_SECONDS && writing_for < 1.0 => "writing".to_owned(),
        TurnState::Writing if quiet < SILENT_SECONDS => {
            format!("{:.0} tok/s", (turn.output_bytes / BYTES_PER_TOKEN) as f64 / writing_for)
        }
        _ => format!("waiting {quiet}s"),
    };
    vec![theme.member(turn.member).on(spinner(now)), theme.muted.on(format!(" {doing}"))]
}

pub fn standing(review: &Review, member: Member, now: Timestamp, theme: &Theme) -> Spans {
    let turns = || planned_turns(review, member);
    let (Some(first), Some(latest)) = (turns().next(), turns().max_by_key(|turn| (turn.is_running(), turn.updated)))
    else {
        return vec![if seat_failure(review, member).is_some() { theme.bad.on("✗") } else { theme.muted.on("○") }];
    };
    let is_unmended = |turn: &&Turn| !turns().any(|retry| retry.task == turn.task && retry.failure().is_none());
    match seat_failure(review, member).or(turns().filter(is_unmended).find_map(Turn::failure)) {
        _ if latest.is_running() => activity(latest, now, theme),
        Some(failure) if failure.kind == FailureKind::Stopped => vec![theme.muted.on("■"), theme.muted.on(" stopped")],
        Some(_) => vec![theme.bad.on("✗"), theme.bad.on(" failed")],
        None if matches!(member, Member::Seat(seat) if matches!(review.seat_state(seat), SeatState::Reading { .. })) => {
            vec![theme.muted.on("○"), theme.muted.on(" more to read")]
        }
        None => vec![theme.good.on("✓"), theme.muted.on(format!(" {}", stopwatch(first.started, latest.updated)))],
    }
}
