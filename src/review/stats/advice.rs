//! What the figures bear out. Each piece needs enough findings that chance is an unlikely cause.

use super::{Count, Figures, Rate, Row, Tally};
use crate::text::count;

/// Findings behind a piece of advice, or behind each side of a comparison.
pub(super) const ENOUGH_FOR_ADVICE: usize = 20;

pub(super) fn on(figures: &Figures) -> Vec<String> {
    let noisy = figures.seats.iter().filter_map(mostly_wrong);
    trend(figures).into_iter().chain(noisy).chain(redundant(figures)).collect()
}

fn range(rate: Rate) -> Option<[f64; 2]> {
    rate.interval().filter(|_| rate.whole >= ENOUGH_FOR_ADVICE)
}

/// Between the first half of the bars that have findings and the second.
fn trend(Figures { panel, calendar, .. }: &Figures) -> Option<String> {
    let has_findings = |tally: &Tally| tally.count(Count::Raised) > 0;
    let (first, last) =
        (panel.over_time.iter().position(has_findings)?, panel.over_time.iter().rposition(has_findings)?);
    let middle = (first + last).div_ceil(2);
    let [before, since] =
        [&panel.over_time[..middle], &panel.over_time[middle..]].map(|bars| bars.iter().sum::<Tally>().rates().wrong);
    let way = match (range(before)?, range(since)?) {
        ([low, _], [_, high]) if high < low => "less",
        ([_, high], [low, _]) if high < low => "more",
        _ => return None,
    };
    let from = calendar.label(middle);
    Some(format!("The panel is wrong {way} often: {since} from {from} on, against {before} before."))
}

fn mostly_wrong(seat: &Row) -> Option<String> {
    let wrong = seat.total.rates().wrong;
    (range(wrong)?[0] > 0.5).then(|| {
        format!(
            "Most of what {} raises is refuted or dismissed: {wrong}. Try another model, lens or set of rules.",
            seat.label
        )
    })
}

/// Only the costliest is named: two seats that find the same things can each be spared, but not both.
fn redundant(figures: &Figures) -> Option<String> {
    let is_covered = |seat: &&Row| seat.total.shared_accepted >= ENOUGH_FOR_ADVICE;
    let is_covered_always = |seat: &&Row| seat.total.shared_accepted == seat.total.count(Count::Accepted);
    let costly = figures.seats.iter().filter(is_covered).filter(is_covered_always).filter_map(|seat| {
        let spend = seat.total.spend.filter(|spend| spend.tokens > 0)?;
        Some((seat, spend))
    });
    let (seat, _) =
        costly.max_by(|(_, a), (_, b)| a.priced_usd.total_cmp(&b.priced_usd).then(a.tokens.cmp(&b.tokens)))?;
    Some(format!(
        "Another seat also raised each of {}'s {}. `magpie-tui eval --against` can try a panel without it.",
        seat.label,
        count(seat.total.shared_accepted, "accepted finding")
    ))
}
