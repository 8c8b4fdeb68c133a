//! The review engine. It knows no terminal: front ends send it [`Command`]s and fold its [`Event`]s into a [`Review`].

mod blocks;
mod engine;
pub mod eval;
mod event;
pub mod export;
mod failure;
mod finding;
mod fix;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod last_review;
mod member;
mod merge;
mod plan;
pub mod posting;
mod progress;
mod prompt;
pub mod purpose;
mod quotes;
pub mod reproduction;
mod retries;
mod sarif;
pub mod sessions;
mod soundness;
mod state;
pub mod stats;
mod status;
pub mod survey;
mod tools;
pub mod tune;
mod turn;
mod verdict;

pub use engine::{
    Audience, Budget, Consultant, Events, Handle, Intent, Launch, Limits, Prepared, Resume, RulesFrom, SetupError,
    ToolServer, TrialRules, prepare, project_of, pull_address, pull_of_branch, reopen, repo_for, review_again,
};
pub use event::{Command, Event, Halt, Record, Stage};
pub use failure::{Failure, FailureKind};
pub use finding::{Anchor, Check, Claim, Finding, FindingId, Report, Stance, Triage};
pub use member::{LinterId, Member, Role, SeatId};
pub use plan::{EarlierFinding, Plan, PlannedLinter, PlannedRole, PlannedSeat, Shard, ShardId};
pub use state::{Review, SeatState};
pub use status::{Evidence, Status};
pub use turn::{Entry, Task, Turn, TurnId, TurnState};
pub use verdict::{Coverage, FileStatus, Verdict};
