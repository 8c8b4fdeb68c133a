//! The dialog of a post: its preview, its progress and its outcome.

use std::sync::Arc;

use super::canvas::Canvas;
use super::clock::spinner;
use super::finding::snippet;
use super::memo::Memo;
use super::theme::Theme;
use super::wrap::{Row, Spans, blanks, hang, width_of, wrap};
use super::{markdown, marks};
use crate::app::ReviewScreen;
use crate::forge::Pull;
use crate::review::posting::{Delivery, Preview, PreviewedThread, Receipt};
use crate::review::{Finding, Review};
use crate::text::count;

/// By the preview, the width, and whether the review is running.
pub type Previewed = Memo<(Arc<Preview>, usize, bool)>;

/// Its title and its rows.
pub fn dialog(
    screen: &ReviewScreen,
    pull: &Pull,
    width: usize,
    canvas: &Canvas,
    memo: &mut Previewed,
) -> (String, Vec<Row>) {
    let (theme, review, number) = (canvas.theme, &screen.review, pull.address.number);
    let waiting =
        |what: String| hang(&[theme.accent.on(spinner(canvas.now)), blanks(1)], &[theme.text.on(what)], width);
    match &review.delivery {
        Delivery::Idle | Delivery::Busy if screen.has_confirmed => {
            let what = match screen.queued() {
                _ if !review.plan.purpose.is_review() => format!("Sending the {}…", review.plan.purpose.noun()),
                0 => "Writing the summary…".to_owned(),
                queued => format!("Sending {}, then the summary…", count(queued, "finding")),
            };
            (format!("Posting on #{number}"), waiting(what))
        }
        Delivery::Idle | Delivery::Busy => {
            (format!("Post on #{number}?"), waiting("Reading what is on the pull request already…".to_owned()))
        }
        Delivery::Previewed(preview) => {
            let key = (Arc::clone(preview), width, screen.is_running());
            let rows = memo.rows(key, || previewed(preview, screen, pull, width, theme));
            (format!("Post on #{number}?"), rows.to_vec())
        }
        Delivery::Posted(receipt) => (format!("Posted on #{number}"), received(receipt, review, width, theme)),
        Delivery::Failed { reason, hint } => {
            let kept = match (screen.queued(), screen.has_confirmed) {
                (0, false) => "Nothing was posted.".to_owned(),
                (queued, false) => {
                    format!("Nothing was posted, and the queue still holds {}.", count(queued, "finding"))
                }
                (0, true) => "Trying again sends only what is missing.".to_owned(),
                (queued, true) => {
                    format!(
                        "The queue still holds {}. Trying again sends only what is missing.",
                        count(queued, "finding")
                    )
                }
            };
            let parts = [marks::trouble(reason, hint, width, theme), wrap(&[theme.muted.on(kept)], width)];
            (format!("Posting on #{number} failed"), parts.join(&Row::default()))
        }
    }
}

fn previewed(preview: &Preview, screen: &ReviewScreen, pull: &Pull, width: usize, theme: &Theme) -> Vec<Row> {
    let review = &screen.review;
    if !review.plan.purpose.is_review() {
        let said = format!("The {} will read like this. What the author wrote is kept.", review.plan.purpose.noun());
        let opening = [wrap(&[theme.strong.on(said)], width), wrap(&[theme.markdown.link.on(&pull.url)], width)];
        return [opening.concat(), markdown::render(&preview.summary, width, theme)].join(&Row::default());
    }
    let what = match preview.threads.len() {
        0 => "The summary alone goes".to_owned(),
        threads => format!("{} and the summary go", count(threads, "thread")),
    };
    let mut opening = wrap(&[theme.strong.on(what), theme.text.on(" as a comment, never an approval, to")], width);
    opening.extend(wrap(&[theme.markdown.link.on(&pull.url)], width));
    let moved = preview.moved_to.map(|head| {
        format!(
            "The head has moved to {} since this review of {}. The summary says so.",
            head.short(),
            pull.head.short()
        )
    });
    let running = screen.is_running().then(|| "The review is still running, so the summary may yet change.".to_owned());
    opening.extend(moved.into_iter().chain(running).flat_map(|warning| marks::caveat(&warning, width, theme)));

    let titled = |title: &str, rows: Vec<Row>| {
        (!rows.is_empty()).then(|| [vec![rule(vec![theme.selected.on(title)], width, theme)], rows].concat())
    };
    let in_summary = preview.in_summary.iter().filter_map(|id| review.finding(*id));
    let in_summary = in_summary.flat_map(|finding| without_a_thread(finding, width, theme));
    let closing = preview
        .closing
        .iter()
        .flat_map(|title| hang(&[theme.good.on("✓ ")], &marks::with_code(title, theme.text, theme), width));
    let threads = preview.threads.iter().map(|previewed| thread(previewed, review, width, theme));
    let sections = [opening]
        .into_iter()
        .chain(threads)
        .chain(titled("In the summary, with no thread", in_summary.collect()))
        .chain(titled("Threads to close, as fixed or dismissed", closing.collect()))
        .chain(titled("The summary", markdown::render(&unfolded(&preview.summary), width, theme)));
    sections.collect::<Vec<_>>().join(&Row::default())
}

fn rule(title: Spans, width: usize, theme: &Theme) -> Row {
    let rest = theme.border.on(format!(" {}", "─".repeat(width.saturating_sub(width_of(&title) + 4))));
    [vec![theme.border.on("── ")], title, vec![rest]].concat().into()
}

fn thread(thread: &PreviewedThread, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let lead = review.finding(thread.id).map(Finding::lead);
    let place = lead.map(|lead| theme.text.on(format!(" · {}", lead.location())));
    let title = [theme.selected.on(format!("Thread for {}", thread.id))].into_iter().chain(place).collect();
    let mut rows = [vec![rule(title, width, theme)], markdown::render(&thread.body, width, theme)].concat();
    if let Some(lines) = &thread.suggestion {
        let path = lead.and_then(|lead| lead.claim.path.as_deref()).unwrap_or_default();
        rows.push(Row::default());
        rows.extend(snippet("Suggestion", theme.added.on("+ "), &lines.join("\n"), path, width, theme));
    }
    rows
}

fn without_a_thread(finding: &Finding, width: usize, theme: &Theme) -> Vec<Row> {
    let lead = finding.lead();
    let why = match (&lead.claim.path, &lead.anchor) {
        (None, _) => "it is about the whole change".to_owned(),
        (Some(path), None) => format!("it quotes no line that was found in {path}"),
        (Some(_), Some(_)) => format!("the forge's diff does not show {}", lead.location()),
    };
    let said = [marks::with_code(finding.title(), theme.text, theme), vec![theme.muted.on(format!(" · {why}"))]];
    hang(&[marks::severity(finding, theme), theme.muted.on(format!(" {} ", finding.id))], &said.concat(), width)
}

/// A forge folds these sections away. Here they are open, under a heading.
fn unfolded(summary: &str) -> String {
    let line = |line: &str| match line.strip_prefix("<details><summary>") {
        Some(title) => format!("### {}\n", title.trim_end_matches("</summary>")),
        None if line == "</details>" => String::new(),
        None => format!("{line}\n"),
    };
    summary.lines().map(line).collect()
}

fn received(receipt: &Receipt, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let done = [(receipt.opened, "Opened"), (receipt.closed, "Closed")].into_iter().filter(|(threads, _)| *threads > 0);
    let done = done.map(|(threads, verb)| format!("{verb} {}.", count(threads, "thread")));
    let what = if review.plan.purpose.is_review() { "summary" } else { review.plan.purpose.noun() };
    let tick = |said: String| hang(&[theme.good.on("✓ ")], &[theme.text.on(said)], width);
    let mut rows: Vec<_> = done.chain([format!("The {what} is at")]).flat_map(tick).collect();
    rows.extend(hang(&[blanks(2)], &[theme.markdown.link.on(&receipt.url)], width));
    rows.extend(receipt.notes.iter().flat_map(|note| marks::caveat(note, width, theme)));
    rows
}
