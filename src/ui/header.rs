//! What stands above every view of a review: the change, the cost, and the stage or the verdict with its caveats.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::canvas::{Canvas, take_top};
use super::clock::{spinner, stopwatch};
use super::marks;
use super::theme::{Ink, Theme};
use super::wrap::{Row, Spans, clip, spread, width_of, wrap};
use crate::app::{Action, LiveAction, ReviewAction, ReviewScreen, View};
use crate::review::export::heading;
use crate::review::{Review, Stage, Status, Task, Triage, Verdict};
use crate::text::{count, dollars, tokens};

/// Draws at the top of `area`, and leaves it the rest.
pub fn draw(canvas: &mut Canvas, area: &mut Rect, screen: &ReviewScreen) {
    let (theme, review, width) = (canvas.theme, &screen.review, usize::from(area.width).saturating_sub(2));
    let usage = review.usage();
    // Until a call has been counted, only the plan can tell whether the price is known.
    let price = usage.cost_usd.filter(|_| usage.tokens() > 0 || review.plan.estimate.cost_usd.is_some());
    let cost = price.map_or_else(|| format!("{} tokens, cost unknown", tokens(usage.tokens())), dollars);
    let stopped = review.turns.iter().map(|turn| turn.updated).max().unwrap_or(review.started);
    let end = review.judged.unwrap_or(if screen.is_busy() && screen.is_running() { canvas.now } else { stopped });
    let clock = if review.is_held { String::new() } else { stopwatch(review.started, end) + " · " };
    let meter = vec![theme.muted.on(clock + &cost)];

    let standing = match review.verdict() {
        Some(verdict) => vec![badge(verdict, theme), theme.text.on(format!(" {}", review.summary()))],
        None if review.is_held => {
            vec![theme.warning.bold().on("Not started"), theme.muted.on(format!(" · {}", review.plan.cost()))]
        }
        None if !review.plan.purpose.is_review() => {
            vec![theme.accent.on(spinner(canvas.now)), theme.selected.on(format!(" {}", doing(review)))]
        }
        None if let Some(survey) = review.survey() => {
            let mark = theme.accent.on(if screen.is_busy() { spinner(canvas.now) } else { "●" });
            let paused = theme.warning.on(if review.is_paused { "  paused" } else { "" });
            vec![mark, theme.selected.on(format!(" {}", super::features::standing(screen, survey))), paused]
        }
        None => stages(review, spinner(canvas.now), theme),
    };
    let tally = tally(screen, canvas);
    let mut rows = vec![spread(subject(review, width.saturating_sub(width_of(&meter) + 1), theme), meter, width)];
    match width_of(&standing) + width_of(&tally) < width {
        true => rows.push(spread(standing, tally, width)),
        false if screen.view == View::Triage && !tally.is_empty() => {
            rows.extend(wrap(&standing, width).into_iter().chain([spread(Vec::new(), tally, width)]))
        }
        false => rows.extend(wrap(&standing, width)),
    }
    if screen.view != View::Overview {
        rows.extend(abridged_remarks(review, width, (usize::from(area.height) / 7).max(1), canvas));
    }
    canvas.rows(take_top(area, rows.len()).inner(Margin::new(1, 0)), &rows);
}

/// What is compared with what. Where room is short the ids go first, and the word on uncommitted work last.
fn subject(review: &Review, room: usize, theme: &Theme) -> Spans {
    let (change, whole) = (&review.change, heading(review));
    let title = theme.strong.on(&change.title);
    let full = vec![title.clone(), theme.muted.on(whole.strip_prefix(&change.title).unwrap_or_default())];
    if width_of(&full) <= room {
        return full;
    }
    let disk = theme.muted.on(if change.includes_uncommitted { " (with uncommitted work)" } else { "" });
    [clip(vec![title], room.saturating_sub(disk.width())), vec![disk]].concat()
}

fn badge(verdict: Verdict, theme: &Theme) -> Span<'static> {
    let ink = marks::verdict_ink(verdict, theme);
    Ink(ink.0.bold().reversed()).on(format!(" {verdict} "))
}

fn doing(review: &Review) -> String {
    match (review.turns.iter().rfind(|turn| !turn.task.is_aside()).map(|turn| &turn.task), review.stage) {
        (Some(Task::Sum { .. }), _) => "concluding".to_owned(),
        (_, Stage::CrossCheck { round }) => format!("round {round}, of {} at most", review.plan.passes),
        (Some(Task::Opine { .. }), _) => "independent opinions".to_owned(),
        (Some(Task::Grade { .. }), _) => "grading".to_owned(),
        _ => format!("writing the {}", review.plan.purpose.noun()),
    }
}

fn stages(review: &Review, spinner: &str, theme: &Theme) -> Spans {
    let (current, check) = match review.stage {
        Stage::Context => (0, None),
        Stage::Analysis | Stage::Questions => (1, None),
        Stage::FirstPass => (2, None),
        Stage::CrossCheck { round: 3.. } => (3, Some("cross-check of disputes")),
        Stage::CrossCheck { .. } | Stage::Judged | Stage::Done => (3, Some("cross-check")),
    };
    let check = check.or((review.plan.passes > 1).then_some("cross-check"));
    let names = [Some("context"), (current == 1).then_some("questions"), Some("review"), check, Some("verdict")];
    let spinner = if review.stage == Stage::Questions || review.is_paused { "●" } else { spinner };
    let steps = names.into_iter().enumerate().filter_map(|(place, name)| {
        let (mark, ink) = match place.cmp(&current) {
            std::cmp::Ordering::Less => (theme.good.on("✓"), theme.muted),
            std::cmp::Ordering::Equal => (theme.accent.on(spinner), theme.selected),
            std::cmp::Ordering::Greater => (theme.muted.on("○"), theme.muted),
        };
        Some([mark, ink.on(format!(" {}  ", name?))])
    });
    steps.flatten().chain(review.is_paused.then(|| theme.warning.on("paused"))).collect()
}

/// `queued 1 · skipped 1 · left 2` once the user has decided anything, and until then the way to triage.
fn tally(screen: &ReviewScreen, canvas: &Canvas) -> Spans {
    let (review, theme) = (&screen.review, canvas.theme);
    let [posted, queued, skipped, dismissed] = [Triage::Posted, Triage::Queued, Triage::Skipped, Triage::Dismissed]
        .map(|triage| review.findings().filter(|finding| finding.triage == triage).count());
    let left =
        review.findings().filter(|finding| finding.is_undecided() && finding.status() != Status::Refuted).count();
    let fixed = review.findings().filter(|finding| finding.is_fix_applied).count();
    let fixes = if fixed > 0 { format!("fixed {fixed} · ") } else { String::new() };
    let dismissals = if dismissed > 0 { format!(" · dismissed {dismissed}") } else { String::new() };
    let posts = if posted > 0 { format!("posted {posted} · ") } else { String::new() };
    match (queued + skipped, left) {
        _ if screen.is_posting() => vec![theme.accent.on(spinner(canvas.now)), theme.muted.on(" posting")],
        _ if review.is_held && screen.view == View::Live => {
            canvas.pointer(Action::Live(LiveAction::Proceed), "starts it")
        }
        (0, 1..) if screen.view == View::Live && review.judged.is_some() => {
            let key = canvas.keymap.key_for(Action::Review(ReviewAction::Triage));
            vec![theme.selected.on(key), theme.strong.on(format!(" to triage {}", count(left, "finding")))]
        }
        (0, _) if dismissed + posted + fixed == 0 => Vec::new(),
        _ => {
            vec![theme.muted.on(format!("{posts}{fixes}queued {queued} · skipped {skipped}{dismissals} · left {left}"))]
        }
    }
}

/// Every caveat, then every note.
pub fn remarks(review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let caveats = review.caveats().into_iter().flat_map(|caveat| marks::caveat(&caveat, width, theme));
    caveats.chain(review.notes().flat_map(|note| marks::note(note, width, theme))).collect()
}

fn abridged_remarks(review: &Review, width: usize, room: usize, canvas: &Canvas) -> Vec<Row> {
    let mut rows = remarks(review, width, canvas.theme);
    if rows.len() > room {
        rows.truncate(room);
        let pointer = canvas.pointer(Action::Review(ReviewAction::Overview), "for more");
        let last = rows.pop().unwrap_or_default();
        rows.push(spread(last.spans, pointer, width));
    }
    rows
}
