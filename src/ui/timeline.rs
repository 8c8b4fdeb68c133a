//! When each member of the panel was at work, and on what.

use jiff::Timestamp;

use super::clock::stopwatch;
use super::marks;
use super::theme::Theme;
use super::wrap::{Row, blanks, fit, spread, wrap};
use crate::review::{Review, Task, Turn};

const NAME_COLUMN: usize = 14;
const WIDEST_BAR: usize = 72;

fn turns(review: &Review) -> impl DoubleEndedIterator<Item = &Turn> {
    review.turns.iter().filter(|turn| !turn.task.is_aside())
}

/// `now` while the review runs, and afterwards when the last turn ended.
pub fn end(review: &Review, now: Option<Timestamp>) -> Timestamp {
    now.or_else(|| turns(review).map(|turn| turn.updated).max()).unwrap_or(review.started)
}

pub fn rows(review: &Review, end: Timestamp, width: usize, theme: &Theme) -> Vec<Row> {
    let cells = width.saturating_sub(NAME_COLUMN).clamp(1, WIDEST_BAR);
    let elapsed = |at: Timestamp| at.duration_since(review.started).as_secs_f64();
    let cell_of = |at| ((elapsed(at) / elapsed(end).max(0.001) * cells as f64) as usize).min(cells - 1);
    let mut rows = Vec::new();
    for member in review.plan.workers().filter(|member| turns(review).any(|turn| turn.member == *member)) {
        let mut bar = vec![theme.muted.on("·"); cells];
        for turn in turns(review).filter(|turn| turn.member == member) {
            let first = cell_of(turn.started);
            let last = cell_of(if turn.is_running() { end } else { turn.updated }).max(first);
            let is_checking = matches!(turn.task, Task::CrossCheck { .. } | Task::Verify { .. });
            bar[first..=last].fill(theme.member(member).on(if is_checking { "═" } else { "━" }));
            if turn.failure().is_some() {
                bar[last] = theme.bad.on("✗");
            }
        }
        rows.push([fit(vec![marks::name(member, &review.plan, theme)], NAME_COLUMN), bar].concat().into());
    }
    if !rows.is_empty() {
        let [first, last] = [review.started, end].map(|at| theme.muted.on(stopwatch(review.started, at)));
        rows.push(spread(vec![blanks(NAME_COLUMN), first], vec![last], NAME_COLUMN + cells));
        rows.extend(wrap(
            &[blanks(NAME_COLUMN), theme.muted.on("━ reads or writes  ═ checks  ✗ failed or stopped")],
            width,
        ));
    }
    rows
}
