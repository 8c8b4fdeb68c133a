use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::reproduction::Reproduction;
use super::{Member, ShardId};
use crate::config::{FailOn, Severity};
use crate::git::{DiffLine, Side};
use crate::text::Digest;

/// `F1`, `F2` and so on, in the order raised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FindingId(pub u32);

impl fmt::Display for FindingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "F{}", self.0)
    }
}

impl FromStr for FindingId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().trim_start_matches(['F', 'f']).parse().map(Self).map_err(|_| "expected an id such as F3")
    }
}

impl TryFrom<String> for FindingId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<FindingId> for String {
    fn from(id: FindingId) -> Self {
        id.to_string()
    }
}

/// One problem, with every report of it in its author's own words. `status.rs` derives where it stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: FindingId,
    /// Never empty.
    pub reports: Vec<Report>,
    /// Each checker's latest stance.
    pub checks: Vec<Check>,
    pub triage: Triage,
    /// The user's wording, if they changed it.
    pub edited_comment: Option<String>,
    pub dismissal_reason: Option<String>,
    /// The user's, which overrides every model's.
    pub set_severity: Option<Severity>,
    /// A replacement for the lead's quoted lines that the user asked for.
    pub requested_fix: Option<String>,
    pub is_fix_applied: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproduction: Option<Reproduction>,
    #[serde(skip)]
    pub is_being_reproduced: bool,
    /// Of its thread on the pull request, or of the summary if that gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl Finding {
    pub(super) fn new(id: FindingId, report: Report) -> Self {
        Self {
            id,
            reports: vec![report],
            checks: Vec::new(),
            triage: Triage::Undecided,
            edited_comment: None,
            dismissal_reason: None,
            set_severity: None,
            requested_fix: None,
            is_fix_applied: false,
            reproduction: None,
            is_being_reproduced: false,
            url: None,
        }
    }

    /// The report that speaks for the finding: the first of the most severe, preferring one that we found in the code.
    pub fn lead(&self) -> &Report {
        let rank = |report: &&Report| {
            let Claim { severity, question, pre_existing, .. } = report.claim;
            (severity, !question && !pre_existing, report.anchor.is_some())
        };
        self.reports.iter().rev().max_by_key(rank).expect("a finding starts with a report")
    }

    pub fn title(&self) -> &str {
        &self.lead().claim.title
    }

    /// What would be posted.
    pub fn comment(&self) -> &str {
        self.edited_comment.as_deref().unwrap_or(&self.lead().claim.body)
    }

    /// Whether it still waits for the user. Applying its fix is a decision too.
    pub fn is_undecided(&self) -> bool {
        self.triage == Triage::Undecided && !self.is_fix_applied
    }

    pub fn is_by(&self, member: Member) -> bool {
        self.reports.iter().any(|report| report.by == member)
    }

    pub fn check_by(&self, member: Member) -> Option<&Check> {
        self.checks.iter().find(|check| check.by == member)
    }

    pub(super) fn add_check(&mut self, check: Check) {
        self.checks.retain(|earlier| earlier.by != check.by);
        self.checks.push(check);
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub by: Member,
    /// Two seats on one model count once.
    pub model: String,
    /// The shard that its author was reading.
    pub shard: Option<ShardId>,
    pub claim: Claim,
    /// Where we found the quote.
    pub anchor: Option<Anchor>,
    /// Raised by an earlier review of this change, and not by this one.
    pub carried: bool,
}

impl Report {
    /// `src/cart.rs:58`, `src/cart.rs` or `whole change`.
    pub fn location(&self) -> String {
        match (&self.claim.path, &self.anchor) {
            (Some(path), Some(Anchor { line, end_line, .. })) if line == end_line => format!("{path}:{line}"),
            (Some(path), Some(Anchor { line, end_line, .. })) => format!("{path}:{line}-{end_line}"),
            (Some(path), None) => path.clone(),
            (None, _) => "whole change".to_owned(),
        }
    }

    /// A seat's number means nothing on another panel.
    pub(super) fn forget_seat(&mut self) {
        if let Member::Seat(_) | Member::Linter(_) = self.by {
            self.by = Member::Earlier;
        }
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let mut anchors = self.anchor.iter().zip(&other.anchor);
        self.claim.path == other.claim.path
            && anchors.any(|(a, b)| a.side == b.side && a.line <= b.end_line && b.line <= a.end_line)
    }

    /// Whether it quotes code that is not there.
    pub fn is_misquoted(&self) -> bool {
        self.claim.quote.is_some() && self.anchor.is_none()
    }

    /// Stays the same when lines move or the finding is reworded, and changes with the code that it quotes.
    pub fn fingerprint(&self) -> Digest {
        let subject: Vec<&str> = match &self.anchor {
            Some(anchor) => anchor.quoted_lines().flat_map(|line| line.text.split_whitespace()).collect(),
            None => vec![&self.claim.title],
        };
        Digest::of(&(&self.claim.path, subject))
    }
}

/// What a model says is wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub title: String,
    pub body: String,
    pub severity: Severity,
    pub category: Option<String>,
    /// `None` if it concerns the whole change.
    pub path: Option<String>,
    /// The line that the model cited. It only breaks ties between places that hold the quote.
    pub line: Option<u32>,
    pub quote: Option<String>,
    /// A replacement for the quote.
    pub fix: Option<String>,
    pub question: bool,
    pub pre_existing: bool,
}

impl Claim {
    /// Under the usual line, if it stands.
    pub(super) fn would_block(&self) -> bool {
        FailOn::default().blocks(self.severity) && !self.question && !self.pre_existing
    }

    pub(super) fn is_milder_than(&self, other: &Self) -> bool {
        self.severity < other.severity
            || (self.question && !other.question)
            || (self.pre_existing && !other.pre_existing)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
    /// The quoted lines and a few around them, as the diff shows them.
    pub excerpt: Vec<DiffLine>,
}

impl Anchor {
    pub fn covers(&self, line: &DiffLine) -> bool {
        line.number(self.side).is_some_and(|number| (self.line..=self.end_line).contains(&number))
    }

    pub fn quoted_lines(&self) -> impl Iterator<Item = &DiffLine> {
        self.excerpt.iter().filter(|line| self.covers(line))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub by: Member,
    pub model: String,
    /// `Unsure` if the checker's quote was not found, whatever it said.
    pub stance: Stance,
    pub reason: String,
    /// The code that it rests on, if we found it.
    pub quote: Option<String>,
    /// Where: `src/checkout.rs:21`.
    pub location: Option<String>,
    pub severity: Option<Severity>,
    pub pre_existing: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    Confirm,
    Refute,
    Unsure,
    Duplicate,
    Withdraw,
}

impl Stance {
    /// Follows "it": `holds`, `is wrong`.
    pub(super) fn as_verdict(self) -> &'static str {
        match self {
            Self::Confirm => "holds",
            Self::Refute | Self::Withdraw => "is wrong",
            Self::Unsure => "is unsettled",
            Self::Duplicate => "is a duplicate",
        }
    }
}

/// `confirms`, `is unsure`.
impl fmt::Display for Stance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Confirm => "confirms",
            Self::Refute => "refutes",
            Self::Unsure => "is unsure",
            Self::Duplicate => "sees it raised twice",
            Self::Withdraw => "withdraws",
        })
    }
}

/// Where a finding stands with the user.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Triage {
    #[default]
    Undecided,
    Skipped,
    Queued,
    /// It is on the pull request, from this review or an earlier one.
    Posted,
    /// The user called it wrong, in this review or an earlier one.
    Dismissed,
}
