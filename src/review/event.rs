//! What goes into the engine and what comes out.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::posting::{Preview, Receipt};
use super::purpose::{Description, Statement};
use super::reproduction::Reproduction;
use super::survey::{BatchId, Choice, Quote};
use super::{Check, Claim, Failure, FindingId, Member, Plan, Report, SeatId, ShardId, Task, Triage, TurnId};
use crate::config::{FailOn, Severity};
use crate::context::Context;
use crate::git::{Change, DiffLine};
use crate::providers::Usage;

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    Decide {
        id: FindingId,
        triage: Triage,
    },
    /// `None` goes back to the comment that the finding came with.
    EditComment {
        id: FindingId,
        comment: Option<String>,
    },
    /// Puts a question to the analyzer while the review is in [`Stage::Questions`]. The seats will see the exchange.
    /// For any other [`Purpose`](super::purpose::Purpose) it is a follow-up, taken up once the work in hand is done.
    Ask {
        question: String,
    },
    /// Starts a held review, or ends [`Stage::Questions`] or a pause between rounds.
    Proceed,
    /// Remembered for the repository. Any other decision takes it back.
    Dismiss {
        id: FindingId,
        reason: Option<String>,
    },
    /// `None` goes back to what the models held.
    SetSeverity {
        id: FindingId,
        severity: Option<Severity>,
    },
    AddFinding {
        claim: Claim,
    },
    ApplyFix {
        id: FindingId,
    },
    UndoFix {
        id: FindingId,
    },
    RequestFix {
        id: FindingId,
    },
    /// Has a script written for the finding, and runs it in the sandbox.
    Reproduce {
        id: FindingId,
    },
    Chat {
        with: Member,
        about: Option<FindingId>,
        message: String,
    },
    /// Has a new comment drafted. With `apply`, the draft becomes the comment unseen.
    Revise {
        id: FindingId,
        instruction: String,
        apply: bool,
    },
    /// For every turn of the review that has not started yet.
    Steer {
        instruction: String,
    },
    /// Asks for [`Review::whole_file`](super::Review::whole_file).
    Reveal {
        path: String,
    },
    /// Has the answer to a quiz's question graded. They are counted from 1.
    Answer {
        question: usize,
        answer: String,
    },
    EditDescription {
        description: Description,
    },
    /// Asks the forge what [`Command::Post`] would do. The answer is in [`Review::delivery`](super::Review::delivery).
    PreviewPost,
    /// Posts the queue on the pull request, and writes or edits the summary.
    Post,
    /// Answers [`Event::ChoiceAsked`]. A costly choice without `accepts_cost` brings [`Event::CostQuoted`] instead.
    Choose {
        choice: Choice,
        accepts_cost: bool,
    },
    /// A whole repository starts no more batches until [`Command::Proceed`]. Those under way finish.
    Pause,
    StopSeat {
        seat: SeatId,
    },
    /// Ignored unless [`Review::can_recall`](super::Review::can_recall).
    RetrySeat {
        seat: SeatId,
    },
    /// Ends every turn. What was found stays, and triage goes on.
    Stop,
    /// The front end is going, as if it had dropped every sender. Everything ends, and no post begins.
    Leave,
}

/// An event, and when it happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: Event,
}

/// Something that happened in a review. Renaming a variant or a field breaks saved sessions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    ReviewStarted {
        session: String,
        fail_on: FailOn,
        change: Arc<Change>,
        plan: Arc<Plan>,
    },
    ContextGathered {
        context: Arc<Context>,
    },
    StageEntered {
        stage: Stage,
    },
    /// Something the user should know that belongs to no turn, such as a session that cannot be saved.
    Noted {
        note: String,
    },

    TurnStarted {
        turn: TurnId,
        member: Member,
        task: Task,
    },
    /// Never saved: `PassageWritten` repeats it. Blocks are not part of it.
    TextStreamed {
        turn: TurnId,
        text: String,
    },
    /// Never saved. The model wrote this many bytes that are not shown as they come: reasoning, or part of a block.
    ProgressMade {
        turn: TurnId,
        bytes: usize,
        is_reasoning: bool,
    },
    /// All the text since the turn's last block or tool call, with keys masked.
    PassageWritten {
        turn: TurnId,
        text: String,
    },
    ToolCalled {
        turn: TurnId,
        summary: String,
    },
    /// Something about the turn itself, such as that its model was asked to mend its reply.
    TurnNoted {
        turn: TurnId,
        notice: String,
    },
    CallFailed {
        turn: TurnId,
        reason: String,
        retry_at: Timestamp,
    },
    UsageCounted {
        turn: TurnId,
        usage: Usage,
    },
    /// `reused` means that an earlier review's call stood in for it.
    TurnFinished {
        turn: TurnId,
        reused: bool,
    },
    TurnFailed {
        turn: TurnId,
        failure: Failure,
    },
    /// A seat's first pass over a shard is over. It finished every file but those in `unread`.
    ShardRead {
        seat: SeatId,
        shard: ShardId,
        unread: Vec<String>,
        failure: Option<Failure>,
    },

    /// The files of a whole repository have their features. This plan replaces the last.
    FeaturesGrouped {
        plan: Arc<Plan>,
    },
    /// Never saved. The engine waits for [`Command::Choose`].
    ChoiceAsked,
    /// Never saved. It goes on waiting.
    CostQuoted {
        quote: Quote,
    },
    /// This plan replaces the last, and is the one that is carried out.
    FeaturesChosen {
        plan: Arc<Plan>,
    },
    BatchStarted {
        batch: BatchId,
    },
    /// Its checks are over. Unless it `is_whole`, a resumed review takes it up again.
    BatchFinished {
        batch: BatchId,
        is_whole: bool,
    },

    /// Starts the finding, or joins it if it exists.
    ReportRaised {
        turn: Option<TurnId>,
        id: FindingId,
        report: Box<Report>,
    },
    FindingChecked {
        turn: Option<TurnId>,
        id: FindingId,
        check: Check,
    },
    FindingsFolded {
        id: FindingId,
        into: FindingId,
    },

    ReviewHalted {
        halt: Halt,
    },
    FindingTriaged {
        id: FindingId,
        triage: Triage,
    },
    CommentEdited {
        id: FindingId,
        comment: Option<String>,
    },
    FindingDismissed {
        id: FindingId,
        reason: Option<String>,
    },
    SeveritySet {
        id: FindingId,
        severity: Option<Severity>,
    },
    FixProposed {
        id: FindingId,
        fix: String,
    },
    FixApplied {
        id: FindingId,
    },
    FixUndone {
        id: FindingId,
    },
    /// Never saved.
    ReproductionBegan {
        id: FindingId,
    },
    ReproductionEnded {
        id: FindingId,
        reproduction: Reproduction,
    },
    /// Never saved.
    FixRefused {
        id: FindingId,
        reason: String,
    },
    /// Never saved.
    FileRevealed {
        path: String,
        lines: Arc<[DiffLine]>,
    },
    StatementMade {
        turn: TurnId,
        statement: Statement,
    },
    /// The stages begin again, for a question to a discussion, a wish for a description, or answers to a quiz.
    FollowUpPut {
        text: String,
    },
    DescriptionEdited {
        description: Description,
    },
    /// Never saved. A preview or a post has begun.
    ForgeAsked,
    /// Never saved.
    PostPreviewed {
        preview: Arc<Preview>,
    },
    FindingPosted {
        id: FindingId,
        url: String,
    },
    ReviewPosted {
        receipt: Receipt,
    },
    /// Never saved.
    PostFailed {
        reason: String,
        hint: String,
    },
    PanelSteered {
        instruction: String,
    },
    /// No stage begins until [`Command::Proceed`].
    ReviewHeld,
    ReviewReleased,
    /// A seat that failed or was stopped gets another try: at once in the first pass, and else after the checks.
    SeatRecalled {
        seat: SeatId,
    },
    /// A review that was cut short, or that had failures, goes on.
    ReviewResumed,
    /// An interactive review waits before its next round, or a repository before its next batch, until [`Command::Proceed`].
    ReviewPaused,
}

impl Event {
    /// Every front end must hear of these. They are not saved, so a resumed review does not answer an old one.
    pub fn awaits_choice(&self) -> bool {
        matches!(self, Self::ChoiceAsked | Self::CostQuoted { .. })
    }

    pub fn is_saved(&self) -> bool {
        !matches!(
            self,
            Self::TextStreamed { .. }
                | Self::ProgressMade { .. }
                | Self::FixRefused { .. }
                | Self::ReproductionBegan { .. }
                | Self::FileRevealed { .. }
                | Self::ChoiceAsked
                | Self::CostQuoted { .. }
                | Self::ForgeAsked
                | Self::PostPreviewed { .. }
                | Self::PostFailed { .. }
        )
    }
}

/// The stages come in this order. A plan may pass over any but `Judged` and `Done`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Context,
    /// With `--interactive`, the seats wait for the analyzer.
    Analysis,
    /// Then for the user's questions, until [`Command::Proceed`].
    Questions,
    FirstPass,
    /// The first pass is round 1.
    CrossCheck {
        round: u32,
    },
    /// The verdict stands. The analysis and conclusion may still be coming.
    Judged,
    Done,
}

/// Why a review ended before its plan did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    BudgetSpent,
    SeatFailed,
    Stopped,
}
