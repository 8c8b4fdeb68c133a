use std::fmt;

use serde::{Deserialize, Serialize};

/// A seat's place in [`Plan::seats`](super::Plan::seats).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SeatId(pub usize);

/// A linter's place in [`Plan::linters`](super::Plan::linters).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinterId(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Analyzer,
    Verifier,
    Summarizer,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Analyzer => "analyzer",
            Self::Verifier => "verifier",
            Self::Summarizer => "summarizer",
        })
    }
}

/// Whoever takes a turn, raises a finding or checks one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Member {
    Seat(SeatId),
    Role(Role),
    /// It raises findings and checks none, and a file that only it has read is unreviewed.
    Linter(LinterId),
    /// Our own search for keys that the change adds. No model can see those.
    KeyScan,
    User,
    /// A seat of an earlier review, whose panel may have been another.
    Earlier,
}

impl Member {
    pub const ANALYZER: Self = Self::Role(Role::Analyzer);
    pub const VERIFIER: Self = Self::Role(Role::Verifier);
    pub const SUMMARIZER: Self = Self::Role(Role::Summarizer);
}
