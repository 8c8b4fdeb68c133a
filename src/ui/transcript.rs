//! What a member has written and done, as rows. Each entry is wrapped once, and again only if the width changes.

use std::collections::HashMap;
use std::mem::discriminant;

use jiff::Timestamp;
use ratatui::style::Style;

use super::clock::{seconds_between, spinner, stopwatch};
use super::markdown::{self, Stream};
use super::marks;
use super::theme::Theme;
use super::wrap::{Row, Spans, hang, wrap, wrap_behind};
use crate::app::is_in_chat;
use crate::providers::BYTES_PER_TOKEN;
use crate::review::{Entry, Failure, FailureKind, FindingId, Member, Review, SeatState, Stage, Task, Turn, TurnState};
use crate::text::count;

/// After this long with no word, a rate would be a lie.
const SILENT_SECONDS: i64 = 3;
const GAP: &[Row] = &[Row { style: Style::new(), alignment: None, spans: Vec::new() }];

#[derive(Default)]
pub struct Transcripts(HashMap<Thread, Transcript>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thread {
    Pane(Member),
    Chat(Option<FindingId>),
}

impl Thread {
    fn turns(self, review: &Review) -> impl Iterator<Item = &Turn> {
        review.turns.iter().filter(move |turn| match self {
            Self::Pane(member) => turn.member == member && !turn.task.is_aside(),
            Self::Chat(about) => is_in_chat(&turn.task, about),
        })
    }
}

/// A member's turns, without those that the user asked for on the side.
pub fn planned_turns(review: &Review, member: Member) -> impl Iterator<Item = &Turn> {
    Thread::Pane(member).turns(review)
}

#[derive(Default)]
struct Transcript {
    width: usize,
    turns: Vec<TurnRows>,
    /// Why there is nothing to show, or a failure that belongs to no turn.
    closing: Vec<Row>,
}

#[derive(Default)]
struct TurnRows {
    settled: Vec<Row>,
    settled_entries: usize,
    stream: Stream,
    /// A failure or a countdown.
    state: Vec<Row>,
}

impl Transcripts {
    fn catch_up(
        &mut self,
        thread: Thread,
        review: &Review,
        width: usize,
        now: Timestamp,
        theme: &Theme,
    ) -> &mut Transcript {
        let transcript = self.0.entry(thread).or_default();
        if transcript.width != width {
            *transcript = Transcript { width, ..Transcript::default() };
        }
        for (index, turn) in thread.turns(review).enumerate() {
            if index == transcript.turns.len() {
                transcript.turns.push(TurnRows { settled: opening(turn, review, width, theme), ..TurnRows::default() });
            }
            transcript.turns[index].catch_up(turn, width, now, theme);
        }
        transcript
    }

    pub fn chat(
        &mut self,
        review: &Review,
        about: Option<FindingId>,
        width: usize,
        now: Timestamp,
        theme: &Theme,
    ) -> Vec<&[Row]> {
        self.catch_up(Thread::Chat(about), review, width, now, theme)
            .turns
            .iter()
            .flat_map(TurnRows::parts)
            .skip(1)
            .collect()
    }

    pub fn rows(
        &mut self,
        review: &Review,
        member: Member,
        width: usize,
        now: Timestamp,
        theme: &Theme,
    ) -> Vec<&[Row]> {
        let transcript = self.catch_up(Thread::Pane(member), review, width, now, theme);
        transcript.closing = closing(review, member, width, theme);

        // Turns run side by side. Ended ones stack up in the order they ended, so that the tail is one that is talking.
        let mut turns: Vec<_> = planned_turns(review, member).zip(&transcript.turns).collect();
        turns.sort_by_key(|(turn, _)| match turn.is_running() {
            false => (false, Some(turn.updated)),
            true => (true, turn.first_output),
        });
        let parts = turns.into_iter().flat_map(|(_, rows)| rows.parts());
        parts.skip(1).chain([transcript.closing.as_slice()]).collect()
    }
}

impl TurnRows {
    fn parts(&self) -> [&[Row]; 5] {
        let [written, open] = self.stream.rows();
        [GAP, &self.settled, written, open, &self.state]
    }

    fn catch_up(&mut self, turn: &Turn, width: usize, now: Timestamp, theme: &Theme) {
        for (index, entry) in turn.entries.iter().enumerate().skip(self.settled_entries) {
            let is_last = index + 1 == turn.entries.len();
            if is_last && matches!(entry, Entry::Streaming(text) if text.trim_start().is_empty()) {
                break;
            }
            // Tool calls and blocks stack up closely; prose stands apart.
            let is_prose = matches!(entry, Entry::Streaming(_) | Entry::Passage(_));
            let stands_apart = index > 0 && (is_prose || discriminant(entry) != discriminant(&turn.entries[index - 1]));
            if stands_apart && self.settled.last().is_some_and(|row| row.width() > 0) {
                self.settled.push(Row::default());
            }
            match entry {
                Entry::Streaming(text) if is_last => self.stream.advance(text, width, theme),
                // A call that is retried tends to fail the same way each time.
                Entry::Notice(_) if index > 0 && *entry == turn.entries[index - 1] => self.settled_entries = index + 1,
                _ => {
                    self.settled.extend(entry_rows(entry, width, theme));
                    (self.settled_entries, self.stream) = (index + 1, Stream::default());
                }
            }
        }
        self.state = match &turn.state {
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
            TurnState::Writing if self.stream.rows().iter().all(|rows| rows.is_empty()) => {
                wrap(&[theme.member(turn.member).on(spinner(now)), theme.muted.on(" writing")], width)
            }
            TurnState::Writing | TurnState::Finished { .. } => Vec::new(),
        };
    }
}

fn opening(turn: &Turn, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let asked = |question: &str| hang(&[theme.selected.on("you › ")], &[theme.strong.on(question)], width);
    let speaker = |doing| Row::from(vec![marks::name(turn.member, &review.plan, theme), theme.muted.on(doing)]);
    let title = match &turn.task {
        Task::Read { shard } if review.plan.shards.len() > 1 => {
            format!("shard {} of {}", shard.0 + 1, review.plan.shards.len())
        }
        Task::Read { .. } | Task::Analyze | Task::Conclude => return Vec::new(),
        Task::CrossCheck { round, findings } => format!("round {round}: checks {}", count(findings.len(), "finding")),
        Task::Verify { finding } => format!("verifies {finding}"),
        Task::Revise { .. } => return vec![speaker(" drafts a new comment")],
        Task::Fix { finding } => format!("fixes {finding}"),
        Task::Answer { question } => return [asked(question), vec![Row::default()]].concat(),
        Task::Chat { message, .. } if message.is_empty() => return vec![speaker(" explains")],
        Task::Chat { message, .. } => return [asked(message), vec![speaker("")]].concat(),
    };
    let rule = "─".repeat(width.saturating_sub(title.len() + 4));
    vec![theme.muted.on(format!("── {title} {rule}")).into()]
}

fn entry_rows(entry: &Entry, width: usize, theme: &Theme) -> Vec<Row> {
    match entry {
        Entry::Streaming(text) | Entry::Passage(text) => markdown::render(text, width, theme),
        Entry::Tool(summary) => hang(&[theme.muted.on("› ")], &[theme.muted.on(summary)], width),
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

fn seat_failure(review: &Review, member: Member) -> Option<&Failure> {
    match member {
        Member::Seat(seat) if let SeatState::Failed(failure) = review.seat_state(seat) => Some(failure),
        _ => None,
    }
}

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

/// What a running turn is doing: `◐ 61 tok/s`, `↻ retry in 5s`.
fn activity(turn: &Turn, now: Timestamp, theme: &Theme) -> Spans {
    let quiet = seconds_between(turn.updated, now);
    let writing_for = now.duration_since(turn.first_output.unwrap_or(now)).as_secs_f64();
    let doing = match turn.state {
        TurnState::Retrying { at } if at > now => {
            let seconds = at.duration_since(now).as_secs_f64().ceil();
            return vec![theme.warning.on("↻"), theme.warning.on(format!(" retry in {seconds}s"))];
        }
        TurnState::Retrying { at } => format!("waiting {}s", seconds_between(at, now)),
        TurnState::Reasoning if quiet < SILENT_SECONDS => "thinking".to_owned(),
        TurnState::Writing if quiet < SILENT_SECONDS && writing_for < 1.0 => "writing".to_owned(),
        TurnState::Writing if quiet < SILENT_SECONDS => {
            format!("{:.0} tok/s", (turn.output_bytes / BYTES_PER_TOKEN) as f64 / writing_for)
        }
        _ => format!("waiting {quiet}s"),
    };
    vec![theme.member(turn.member).on(spinner(now)), theme.muted.on(format!(" {doing}"))]
}

/// How a member stands, in a mark and a few words.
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
        None => vec![theme.good.on("✓"), theme.muted.on(format!(" {}", stopwatch(first.started, latest.updated)))],
    }
}
