//! What can lie over a screen. There is at most one, and it takes every key.

use std::path::PathBuf;
use std::sync::Arc;

use super::scope::stack;
use super::{Field, Picker, Problem, Scope, Scroll, Spot};
use crate::review::survey::Quote;
use crate::review::{FindingId, Plan, SeatId};

#[derive(Debug)]
pub enum Overlay {
    /// With what is searched for.
    Help(Field, Scroll),
    /// The screen behind takes on the theme in this row.
    Themes(usize),
    Picker(Picker),
    Prompt(Asking, Field),
    Preparing,
    /// The review's screen keeps what is in it.
    Chat,
    Confirm(Question),
    Queue(Scroll),
    /// It shows how the review's delivery stands.
    Post(Scroll),
    Problem(Problem),
}

#[derive(Debug, Clone)]
pub struct ThemeChoice {
    pub name: String,
    pub problem: Option<Problem>,
}

/// What the text of a prompt is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Asking {
    Files,
    Patch,
    Instructions,
    Comment(FindingId),
    Dismissal,
    Finding(Option<Spot>),
    Filter,
    Style,
    SavePath,
    Key,
    Endpoint,
    Topic,
    FollowUp,
    Description,
    /// To the quiz's question of this number.
    Answer(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Question {
    Spend(Arc<Plan>),
    /// Whether to read the features that were picked, at this cost.
    Read(Quote),
    Stop,
    Overwrite(PathBuf),
    Quit,
    NewReview,
    StopSeat(SeatId),
    Remove {
        session: String,
    },
    /// Whether to go on with a review that was cut short.
    Finish {
        session: String,
    },
}

impl Overlay {
    pub(super) fn scopes(&self) -> &'static [Scope] {
        match self {
            Self::Help(..) => stack::HELP,
            Self::Themes(_) => stack::THEMES,
            Self::Picker(_) => stack::PICKER,
            Self::Prompt(_, field) if field.has_lines() => stack::PARAGRAPHS,
            Self::Prompt(..) => stack::LINE,
            Self::Chat => stack::CHAT,
            Self::Preparing => stack::WAITING,
            Self::Confirm(Question::Finish { .. }) => stack::CUT_SHORT,
            Self::Confirm(_) => stack::CONFIRM,
            Self::Queue(_) => stack::QUEUE,
            Self::Post(_) | Self::Problem(_) => stack::NOTICE,
        }
    }
}
