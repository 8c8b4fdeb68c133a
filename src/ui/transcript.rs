//! What a member has written and done, as rows. Prose is laid out only while it is in view, and the rest once for each width.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use jiff::Timestamp;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::Canvas;
use super::clock::spinner;
use super::marks;
use super::pages::{Bookmark, Page, Part, paginate, repaginate};
use super::standing::{activity, planned_turns, seat_failure};
use super::theme::Theme;
use super::wrap::{Row, hang, wrap, wrap_behind};
use crate::app::{Chat, Pane, Scroll, is_in_chat};
use crate::review::{Entry, Failure, FailureKind, FindingId, Member, Review, Stage, Task, Turn, TurnId, TurnState};
use crate::text::count;

const GAP: &[Row] = &[Row { style: Style::new(), alignment: None, spans: Vec::new() }];
const WIDEST_CHAT: usize = 120;

#[derive(Default)]
pub struct Transcripts(HashMap<Thread, (Vec<TurnRows>, Bookmark)>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thread {
    Pane(Member),
    Chat(Option<FindingId>),
}

#[derive(Default)]
struct TurnRows {
    /// Which turn they show. The one that stands for earlier batches takes over an id.
    of: Option<(TurnId, Discriminant<Task>)>,
    width: usize,
    opening: Vec<Row>,
    entries: Vec<EntryRows>,
    /// A failure or a countdown.
    state: Vec<Row>,
}

/// Prose has pages, and anything else has rows.
#[derive(Default)]
struct EntryRows {
    rows: Vec<Row>,
    pages: Vec<Page>,
    is_streaming: bool,
}

impl Transcripts {
    /// `notes` stand above the talk.
    pub fn draw_chat(&mut self, canvas: &mut Canvas, area: Rect, review: &Review, chat: &Chat, notes: &[Row]) {
        let (laid_out, bookmark) = self.0.entry(Thread::Chat(chat.about)).or_default();
        let width = usize::from(area.width).min(WIDEST_CHAT);
        let turns = review.turns.iter().filter(|turn| is_in_chat(&turn.task, chat.about));
        let turns = catch_up(laid_out, turns, review, width, canvas);
        let parts = turns.into_iter().flat_map(|(turn, rows)| rows.parts(turn)).skip(usize::from(notes.is_empty()));
        let parts = std::iter::once(Part::Rows(notes)).chain(parts).collect();
        bookmark.draw(canvas, (Pane::Dialog, area), width, parts, chat.scroll);
    }

    /// `tail` stands under all that the member has written.
    pub fn draw_pane(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        review: &Review,
        (member, scroll): (Member, Scroll),
        tail: &[Row],
    ) {
        let ((laid_out, bookmark), width) = (self.0.entry(Thread::Pane(member)).or_default(), area.width.into());
        let mut turns = catch_up(laid_out, planned_turns(review, member), review, width, canvas);
        // Turns run side by side. Ended ones stack up in the order they ended, so that the tail is one that is talking.
        turns.sort_by_key(|(turn, _)| match turn.is_running() {
            false => (false, Some(turn.updated)),
            true => (true, turn.first_output),
        });
        let closing = closing(review, member, width, canvas.theme);
        let parts = turns.into_iter().flat_map(|(turn, rows)| rows.parts(turn)).skip(1);
        let parts = parts.chain([Part::Rows(&closing), Part::Rows(tail)]).collect();
        bookmark.draw(canvas, (Pane::Transcript(member), area), width, parts, scroll);
    }
}

fn catch_up<'a>(
    laid_out: &'a mut Vec<TurnRows>,
    turns: impl Iterator<Item = &'a Turn>,
    review: &Review,
    width: usize,
    canvas: &Canvas,
) -> Vec<(&'a Turn, &'a mut TurnRows)> {
    let turns: Vec<_> = turns.collect();
    let mut known = std::mem::take(laid_out).into_iter().peekable();
    laid_out.extend(turns.iter().map(|turn| {
        let of = Some((turn.id, discriminant(&turn.task)));
        let up_to_it = std::iter::from_fn(|| known.next_if(|rows| rows.of.is_none_or(|(id, _)| id <= turn.id)));
        up_to_it.last().filter(|rows| rows.of == of).unwrap_or(TurnRows { of, ..TurnRows::default() })
    }));
    let mut turns: Vec<_> = turns.into_iter().zip(laid_out).collect();
    turns.iter_mut().for_each(|(turn, rows)| rows.catch_up(turn, review, width, canvas));
    turns
}

fn prose(entry: &Entry) -> Option<&str> {
    match entry {
        Entry::Streaming(text) | Entry::Passage(text) => Some(text),
        _ => None,
    }
}

impl TurnRows {
    fn parts<'a>(&'a mut self, turn: &'a Turn) -> impl Iterator<Item = Part<'a>> {
        let entries = self.entries.iter_mut().zip(&turn.entries).flat_map(|(EntryRows { rows, pages, .. }, entry)| {
            let text = prose(entry).unwrap_or_default();
            std::iter::once(Part::Rows(rows)).chain(pages.iter_mut().map(|page| Part::Page(page, text)))
        });
        [Part::Rows(GAP), Part::Rows(&self.opening)].into_iter().chain(entries).chain([Part::Rows(&self.state)])
    }

    fn catch_up(&mut self, turn: &Turn, review: &Review, width: usize, canvas: &Canvas) {
        let is_stale = std::mem::replace(&mut self.width, width) != width;
        if is_stale {
            self.opening = opening(turn, review, width, canvas.theme);
        }
        let unsettled = self.entries.len() - usize::from(self.entries.last().is_some_and(|last| last.is_streaming));
        self.entries.resize_with(turn.entries.len(), EntryRows::default);
        for (index, laid_out) in self.entries.iter_mut().enumerate().skip(if is_stale { 0 } else { unsettled }) {
            laid_out.catch_up(&turn.entries[index], turn.entries[..index].last(), width, canvas.theme);
        }
        self.state = state_rows(turn, width, canvas.now, canvas.theme);
    }
}

impl EntryRows {
    fn catch_up(&mut self, entry: &Entry, above: Option<&Entry>, width: usize, theme: &Theme) {
        let was_streaming = std::mem::replace(&mut self.is_streaming, matches!(entry, Entry::Streaming(_)));
        match prose(entry) {
            Some(text) if text.trim_start().is_empty() => {
                return *self = Self { is_streaming: self.is_streaming, ..Self::default() };
            }
            Some(text) if was_streaming && !self.is_streaming => repaginate(&mut self.pages, text, width),
            Some(text) => paginate(&mut self.pages, text, width),
            // A call that is retried tends to fail the same way each time.
            None if matches!(entry, Entry::Notice(_)) && above == Some(entry) => return,
            None => {}
        }
        // Tool calls and blocks stack up closely; prose stands apart.
        let stands_apart =
            above.is_some_and(|above| prose(entry).is_some() || discriminant(entry) != discriminant(above));
        self.rows = stands_apart.then(Row::default).into_iter().chain(entry_rows(entry, width, theme)).collect();
    }
}

fn state_rows(turn: &Turn, width: usize, now: Timestamp, theme: &Theme) -> Vec<Row> {
    let is_streaming = matches!(turn.entries.last(), Some(Entry::Streaming(text)) if !text.trim_start().is_empty());
    match &turn.state {
        TurnState::Failed(failure) => failure_rows(failure, width, theme),
        TurnState::Waiting | TurnState::Reasoning | TurnState::Retrying { .. } => {
            wrap(&activity(turn, now, theme), width)
        }
        TurnState::Finished { reused: true } => {
            marks::note("Taken from an earlier review; no call was made.", width, theme)
        }
        TurnState::Finished { .. } if turn.task.is_aside() && turn.entries.is_empty() => {
            marks::note("The answer was empty.", width, theme)
        }
        // A block shows only once it closes, and until then the pane would look stuck.
        TurnState::Writing if !is_streaming => {
            wrap(&[theme.member(turn.member).on(spinner(now)), theme.muted.on(" writing")], width)
        }
        TurnState::Writing | TurnState::Finished { .. } => Vec::new(),
    }
}

fn opening(turn: &Turn, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let asked = |question: &str| hang(&[theme.selected.on("you › ")], &[theme.strong.on(question)], width);
    let speaker = |doing| Row::from(vec![marks::name(turn.member, &review.plan, theme), theme.muted.on(doing)]);
    let title = match &turn.task {
        Task::Read { shard } if review.plan.shards.len() > 1 => {
            format!("shard {} of {}", shard.0 + 1, review.plan.shards.len())
        }
        Task::Read { .. } | Task::Lint { .. } | Task::Analyze | Task::Conclude => return Vec::new(),
        Task::CrossCheck { round, findings } => format!("round {round}: checks {}", count(findings.len(), "finding")),
        Task::EarlierBatches => "earlier turns are in the saved session".to_owned(),
        Task::Group => "groups the files into features".to_owned(),
        Task::CheckFix { report } => format!("checks the fix at {}", report.location()),
        Task::Verify { finding } => format!("verifies {finding}"),
        Task::Revise { .. } => return vec![speaker(" drafts a new comment")],
        Task::Opine { round, .. } => format!("round {round}"),
        Task::Sum { .. } => "concludes".to_owned(),
        Task::Describe { draft } => format!("draft {}", draft + 1),
        Task::SetQuiz => "sets the questions".to_owned(),
        Task::Grade { answer, .. } => return [asked(answer), vec![Row::default()]].concat(),
        Task::Fix { finding } => format!("fixes {finding}"),
        Task::Reproduce { finding } => format!("reproduces {finding}"),
        Task::Answer { question } => return [asked(question), vec![Row::default()]].concat(),
        Task::Chat { message, .. } if message.is_empty() => return vec![speaker(" explains")],
        Task::Chat { message, .. } => return [asked(message), vec![speaker("")]].concat(),
    };
    let rule = "─".repeat(width.saturating_sub(title.len() + 4));
    vec![theme.muted.on(format!("── {title} {rule}")).into()]
}

fn entry_rows(entry: &Entry, width: usize, theme: &Theme) -> Vec<Row> {
    match entry {
        Entry::Streaming(_) | Entry::Passage(_) => Vec::new(),
        Entry::Tool(summary) => hang(&[theme.muted.on("› ")], &[theme.muted.on(summary)], width),
        Entry::Statement(statement) => hang(&[theme.muted.on("▌ ")], &[theme.text.on(statement.line())], width),
        Entry::Notice(text) => marks::caveat(text, width, theme),
        Entry::Report { severity, title, .. } => {
            let ink = theme.severity(*severity);
            let lead = [ink.on(format!("▌{severity}")), theme.text.on(" ")];
            wrap_behind(
                &lead,
                &[ink.on("▌"), theme.text.on("   ")],
                &marks::with_code(title, theme.strong, theme),
                width,
            )
        }
        Entry::Check { id, stance, reason } => {
            let said = [vec![theme.strong.on(format!("{id} "))], marks::with_code(reason, theme.text, theme)].concat();
            hang(&[marks::stance(*stance, theme), theme.text.on(" ")], &said, width)
        }
    }
}

fn failure_rows(failure: &Failure, width: usize, theme: &Theme) -> Vec<Row> {
    match failure.kind {
        FailureKind::Stopped => marks::note(&failure.message, width, theme),
        _ => marks::trouble(&failure.message, &failure.hint, width, theme),
    }
}

/// Why there is nothing to show, or a failure that belongs to no turn.
fn closing(review: &Review, member: Member, width: usize, theme: &Theme) -> Vec<Row> {
    let is_shown = |failure: &&Failure| planned_turns(review, member).any(|turn| turn.failure() == Some(failure));
    if let Some(failure) = seat_failure(review, member).filter(|failure| !is_shown(failure)) {
        return failure_rows(failure, width, theme);
    }
    let why = match member {
        _ if planned_turns(review, member).next().is_some() => return Vec::new(),
        _ if review.stage == Stage::Done => "Was not called.",
        Member::VERIFIER => "Starts on the first finding that would block.",
        Member::SUMMARIZER => "Writes the conclusion after the verdict.",
        _ if review.stage == Stage::Context => "Gathering context…",
        _ => "Waiting for its turn.",
    };
    wrap(&[theme.muted.on(why)], width)
}
