//! Who will read what, and what that should cost. `engine/planner.rs` draws it up.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::purpose::Purpose;
use super::survey::Survey;
use super::{Claim, LinterId, Member, Role, SeatId};
use crate::config::{Depth, Severity};
use crate::forge::Pull;
use crate::providers::Usage;
use crate::text::{Digest, count, dollars, tokens};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    #[serde(default, skip_serializing_if = "Purpose::is_review")]
    pub purpose: Purpose,
    /// The pull request under review, as it was then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull: Option<Arc<Pull>>,
    /// The features and batches of a whole repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub survey: Option<Arc<Survey>>,
    pub depth: Depth,
    pub seats: Vec<PlannedSeat>,
    pub roles: Vec<PlannedRole>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub linters: Vec<PlannedLinter>,
    /// The files whose rules the seats are given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rule_files: Vec<String>,
    /// The riskiest first.
    pub shards: Vec<Shard>,
    /// 2 with a cross-check round, else 1. Later rounds happen only on a dispute.
    pub passes: usize,
    /// Files that the last review read and no edit since bears on. Their findings carry over.
    pub kept: Vec<String>,
    /// What the last review of this change left open. `None` if there was none.
    pub earlier: Option<Vec<EarlierFinding>>,
    /// With no tool calls and no dispute.
    pub estimate: Usage,
    /// Whether it is large enough that the user must agree to it first.
    pub needs_consent: bool,
    /// Who would get the code without the user having named them or agreed to them. Starting the review is agreeing.
    pub new_recipients: Vec<String>,
    /// Whatever makes it differ from what the user might expect.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlannedSeat {
    pub name: String,
    pub model: String,
    pub family: String,
    pub lens: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlannedLinter {
    pub name: String,
    pub is_sandboxed: bool,
}

impl PlannedLinter {
    pub fn about(&self) -> &'static str {
        if self.is_sandboxed { "linter, in the sandbox" } else { "linter, on this machine" }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlannedRole {
    pub role: Role,
    /// More than one if it is chosen for each finding.
    pub models: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlierFinding {
    pub title: String,
    pub location: String,
    pub severity: Severity,
    /// One for each of its reports.
    pub fingerprints: Vec<Digest>,
    pub path: Option<String>,
    /// Tells it from another fault on the same code.
    pub claim: Option<Claim>,
}

/// A shard's place in [`Plan::shards`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShardId(pub usize);

/// Related files that are read together. A very large file is spread over several.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub paths: Vec<String>,
    pub changed_lines: usize,
    pub readers: Vec<SeatId>,
}

impl Plan {
    pub fn seat_ids(&self) -> impl Iterator<Item = SeatId> + use<> {
        (0..self.seats.len()).map(SeatId)
    }

    pub fn asks_first(&self) -> bool {
        self.needs_consent || !self.new_recipients.is_empty()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.roles.iter().any(|planned| planned.role == role)
    }

    /// The seats, then the roles.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        self.seat_ids().map(Member::Seat).chain(self.roles.iter().map(|planned| Member::Role(planned.role)))
    }

    pub fn linter_ids(&self) -> impl Iterator<Item = LinterId> + use<> {
        (0..self.linters.len()).map(LinterId)
    }

    /// The members, then the linters, which have no model.
    pub fn workers(&self) -> impl Iterator<Item = Member> {
        self.members().chain(self.linter_ids().map(Member::Linter))
    }

    pub fn name_of(&self, member: Member) -> String {
        match member {
            Member::Seat(SeatId(index)) => self.seats.get(index).map_or_else(String::new, |seat| seat.name.clone()),
            Member::Role(role) => role.to_string(),
            Member::Linter(LinterId(index)) => self.linters.get(index).map_or_else(String::new, |it| it.name.clone()),
            Member::User => "you".to_owned(),
            Member::Earlier => "an earlier review".to_owned(),
            Member::KeyScan => "key scan".to_owned(),
        }
    }

    pub(super) fn shard_of(&self, path: Option<&String>) -> Option<ShardId> {
        self.shards.iter().position(|shard| path.is_some_and(|path| shard.paths.contains(path))).map(ShardId)
    }

    fn readings(&self) -> usize {
        if !self.purpose.is_review() {
            return self.seats.len();
        }
        self.shards.iter().map(|shard| shard.readers.len()).sum()
    }

    pub fn runs(&self) -> usize {
        self.readings() * self.passes + self.roles.len()
    }

    /// `3 seats × 1 shard × 2 passes + 3 roles`
    pub fn arithmetic(&self) -> String {
        let each = self.shards.first().map_or(0, |shard| shard.readers.len());
        let shards = count(self.shards.len(), "shard");
        let readings = match each * self.shards.len() == self.readings() {
            _ if !self.purpose.is_review() => count(self.seats.len(), "seat"),
            true => format!("{} × {shards}", count(each, "seat")),
            false => format!("{} of {shards}", count(self.readings(), "reading")),
        };
        let roles =
            if self.roles.is_empty() { String::new() } else { format!(" + {}", count(self.roles.len(), "role")) };
        format!("{readings} × {}{roles}", count(self.passes, "pass"))
    }

    /// `9 runs · about 52.0k tokens · about $0.06`
    pub fn cost(&self) -> String {
        let price =
            self.estimate.cost_usd.map_or_else(|| "cost unknown".to_owned(), |usd| format!("about {}", dollars(usd)));
        format!("{} · about {} tokens · {price}", count(self.runs(), "run"), tokens(self.estimate.tokens()))
    }
}
