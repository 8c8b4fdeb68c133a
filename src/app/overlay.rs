//! What can lie over a screen. There is at most one, and it takes every key.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Field, Picker, Problem, Scope, Scroll};
use crate::review::{FindingId, Plan};

#[derive(Debug)]
pub enum Overlay {
    Help(Scroll),
    Picker(Picker),
    Prompt(Purpose, Field),
    Preparing,
    Confirm(Question),
    Queue(Scroll),
    Problem(Problem),
}

/// What the text of a prompt is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Files,
    Patch,
    Instructions,
    Comment(FindingId),
    SavePath,
    Key,
    Endpoint,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Question {
    Spend(Arc<Plan>),
    Stop,
    Overwrite(PathBuf),
    Quit,
    NewReview,
}

impl Overlay {
    pub(super) fn scopes(&self) -> &'static [Scope] {
        match self {
            Self::Help(_) => &[Scope::Notice, Scope::Moving],
            Self::Picker(_) => &[Scope::Picker, Scope::Typing],
            Self::Prompt(_, field) if field.has_lines() => &[Scope::Prompt, Scope::Paragraphs, Scope::Typing],
            Self::Prompt(..) => &[Scope::Prompt, Scope::Typing],
            Self::Preparing => &[Scope::Waiting],
            Self::Confirm(_) => &[Scope::Confirm],
            Self::Queue(_) => &[Scope::Queue, Scope::Notice, Scope::Moving],
            Self::Problem(_) => &[Scope::Notice],
        }
    }
}
