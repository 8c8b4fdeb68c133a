//! One model's go at one task, as a pane shows it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::purpose::Statement;
use super::survey::BatchId;
use super::{Failure, FindingId, Member, Report, ShardId, Stance};
use crate::config::Severity;
use crate::providers::Usage;

/// Turns are numbered in the order in which they start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TurnId(pub usize);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    Read {
        shard: ShardId,
    },
    /// A linter's run, for a change or for one batch of a repository.
    Lint {
        batch: Option<BatchId>,
    },
    CrossCheck {
        round: u32,
        findings: Vec<FindingId>,
    },
    Verify {
        finding: FindingId,
    },
    /// Whether an edit to the lines of an earlier review's report has cured it.
    CheckFix {
        report: Box<Report>,
    },
    Analyze,
    /// Never assigned. It stands for a member's turns in the finished batches of a repository, with their time and cost.
    EarlierBatches,
    /// Groups a repository's files into features.
    Group,
    Answer {
        question: String,
    },
    Conclude,
    /// An empty message asks for the finding to be explained.
    Chat {
        about: Option<FindingId>,
        message: String,
    },
    Revise {
        finding: FindingId,
    },
    Fix {
        finding: FindingId,
    },
    Reproduce {
        finding: FindingId,
    },
    /// A seat's say in a discussion. `question` is 0 for the topic, and counts the follow-ups.
    Opine {
        question: usize,
        round: u32,
    },
    /// The conclusion of a discussion.
    Sum {
        question: usize,
    },
    /// `draft` counts the times that it was asked for again.
    Describe {
        draft: usize,
    },
    SetQuiz,
    /// One text may answer several questions, which are counted from 1.
    Grade {
        questions: Vec<usize>,
        answer: String,
    },
}

impl Task {
    /// For the log, which should hold none of a chat's or a finding's words.
    pub(super) fn kind(&self) -> String {
        format!("{self:?}").chars().take_while(char::is_ascii_alphabetic).collect()
    }

    /// Whether its reply may hold a [`Statement`]. In any other, those tags are text.
    pub(super) fn takes_statements(&self) -> bool {
        matches!(self, Self::Opine { .. } | Self::SetQuiz | Self::Grade { .. } | Self::Reproduce { .. })
    }

    /// No verdict rests on an aside, so any whole answer will do, unless we need a block of it.
    pub(super) fn takes_any_answer(&self) -> bool {
        self.is_aside() && !self.takes_statements()
    }

    /// Whether the user asked for it, outside the plan.
    pub fn is_aside(&self) -> bool {
        matches!(self, Self::Chat { .. } | Self::Revise { .. } | Self::Fix { .. } | Self::Reproduce { .. })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    pub id: TurnId,
    pub member: Member,
    pub task: Task,
    pub state: TurnState,
    /// Only the last one ever changes.
    pub entries: Vec<Entry>,
    pub usage: Usage,
    pub started: Timestamp,
    pub first_output: Option<Timestamp>,
    /// When it last did anything, or ended.
    pub updated: Timestamp,
    /// All that the model has written, shown or not.
    pub output_bytes: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TurnState {
    /// For the first word of a reply.
    Waiting,
    Reasoning,
    Writing,
    Retrying {
        at: Timestamp,
    },
    Finished {
        reused: bool,
    },
    Failed(Failure),
}

/// Text from a model is masked, but not yet safe for a terminal.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    /// Markdown that is still growing.
    Streaming(String),
    /// Markdown.
    Passage(String),
    /// `read src/cart.rs:30-90`
    Tool(String),
    /// The id may since have been folded: [`Review::finding`](super::Review::finding) follows it.
    Report {
        id: FindingId,
        severity: Severity,
        title: String,
    },
    Check {
        id: FindingId,
        stance: Stance,
        reason: String,
    },
    Statement(Statement),
    /// From the engine: a retry, or a request to mend the reply.
    Notice(String),
}

impl Turn {
    pub(super) fn new(id: TurnId, member: Member, task: Task, started: Timestamp) -> Self {
        Self {
            id,
            member,
            task,
            state: TurnState::Waiting,
            entries: Vec::new(),
            usage: Usage::default(),
            started,
            first_output: None,
            updated: started,
            output_bytes: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        !matches!(self.state, TurnState::Finished { .. } | TurnState::Failed(_))
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, TurnState::Finished { .. })
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.state {
            TurnState::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    /// What the model wrote outside its blocks.
    pub fn text(&self) -> String {
        prose(&self.entries)
    }

    /// Its text from the last tool call or retry on, which leaves out "let me read that file".
    pub fn answer(&self) -> String {
        let parts = self.entries.rsplit(|entry| matches!(entry, Entry::Tool(_) | Entry::Notice(_)));
        parts.map(prose).find(|text| !text.is_empty()).unwrap_or_default()
    }

    pub(super) fn wrote(&mut self, bytes: usize, state: TurnState) {
        self.first_output.get_or_insert(self.updated);
        self.output_bytes += bytes;
        self.state = state;
    }

    pub(super) fn stream(&mut self, text: &str) {
        self.wrote(text.len(), TurnState::Writing);
        match self.entries.last_mut() {
            Some(Entry::Streaming(so_far)) => so_far.push_str(text),
            _ => self.entries.push(Entry::Streaming(text.to_owned())),
        }
    }

    pub(super) fn settle(&mut self, passage: &str) {
        self.entries.pop_if(|entry| matches!(entry, Entry::Streaming(_)));
        self.entries.push(Entry::Passage(passage.to_owned()));
    }
}

fn prose(entries: &[Entry]) -> String {
    let passages = entries.iter().filter_map(|entry| match entry {
        Entry::Streaming(text) | Entry::Passage(text) => Some(text.trim()),
        _ => None,
    });
    passages.collect::<Vec<_>>().join("\n\n")
}
