//! What was really read, and the verdict that follows. Unreviewed code must never look clean.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{FailureKind, Halt, Member, Review, SeatId, SeatState, ShardId, Status, Task, Triage};
use crate::git::Omission;
use crate::text::count;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Block,
    /// Nothing was reviewed, because there was nothing to review. Never show it as a success.
    Empty,
    Incomplete,
    Pass,
    /// A discussion, a description or a quiz has come to its end. It says nothing of the code.
    Done,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Block => "BLOCK",
            Self::Empty => "NOTHING REVIEWED",
            Self::Incomplete => "INCOMPLETE",
            Self::Pass => "PASS",
            Self::Done => "DONE",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum FileStatus {
    Reviewed,
    Skipped { reason: String },
    Unreviewed { reason: String },
}

/// The status of every changed file, by path.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage(pub BTreeMap<String, FileStatus>);

impl Coverage {
    /// Of the files in these shards alone.
    pub(super) fn of_shards(review: &Review, shards: Range<usize>) -> Self {
        let mut files = BTreeMap::new();
        for (index, shard) in review.plan.shards.iter().enumerate().take(shards.end).skip(shards.start) {
            for path in &shard.paths {
                let status = files.entry(path.clone()).or_insert(FileStatus::Reviewed);
                if let Some(reason) = shortfall(review, ShardId(index), &shard.readers, path) {
                    *status = FileStatus::Unreviewed { reason };
                }
            }
        }
        Self(files)
    }

    pub(super) fn of(review: &Review) -> Self {
        if !review.plan.purpose.is_review() {
            return Self::default();
        }
        let Self(mut files) = Self::of_shards(review, 0..review.plan.shards.len());
        for path in &review.plan.kept {
            files.entry(path.clone()).or_insert(FileStatus::Reviewed);
        }
        if let Some((passed_over, reason)) = review.survey().map(|survey| survey.passed_over()) {
            let paths = passed_over.filter_map(|file| Some(review.change.files.get(file)?.path.clone()));
            files.extend(paths.map(|path| (path, FileStatus::Skipped { reason: reason.to_owned() })));
        }
        for file in &review.change.files {
            files.entry(file.path.clone()).or_insert_with(|| match file.omission {
                Some(omission) if omission.leaves_code_unread() => {
                    FileStatus::Unreviewed { reason: omission.to_string() }
                }
                Some(omission) => FileStatus::Skipped { reason: omission.to_string() },
                None => FileStatus::Unreviewed { reason: "given to no seat".to_owned() },
            });
        }
        Self(files)
    }

    pub fn reviewed(&self) -> usize {
        self.0.values().filter(|status| **status == FileStatus::Reviewed).count()
    }

    pub fn unreviewed(&self) -> usize {
        self.0.values().filter(|status| matches!(status, FileStatus::Unreviewed { .. })).count()
    }
}

/// `8 of 9 files reviewed, 1 skipped`
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("no change");
        }
        write!(f, "{} of {} reviewed", self.reviewed(), count(self.0.len(), "file"))?;
        let skipped = self.0.len() - self.reviewed() - self.unreviewed();
        [(self.unreviewed(), "unreviewed"), (skipped, "skipped")]
            .into_iter()
            .filter(|(files, _)| *files > 0)
            .try_for_each(|(files, word)| write!(f, ", {files} {word}"))
    }
}

/// Why a file does not count as read: half of its readers must finish it, and half of those with each lens.
fn shortfall(review: &Review, shard: ShardId, readers: &[SeatId], path: &String) -> Option<String> {
    if review.is_settled(shard) {
        return None;
    }
    let finished =
        |seat: &&SeatId| review.readings.get(&(**seat, shard)).is_some_and(|reading| !reading.unread.contains(path));
    let lens_of = |seat: &SeatId| review.plan.seats.get(seat.0).and_then(|seat| seat.lens.as_deref());
    let done = readers.iter().filter(finished).count();
    if done == 0 || done * 2 < readers.len() {
        return Some(format!("{done} of {} finished", count(readers.len(), "seat")));
    }
    readers.iter().filter_map(lens_of).find_map(|lens| {
        let given = readers.iter().filter(|seat| lens_of(seat) == Some(lens));
        (given.clone().filter(finished).count() * 2 < given.count()).then(|| format!("the {lens} lens did not finish"))
    })
}

impl Review {
    /// `None` until the checks are over.
    pub fn verdict(&self) -> Option<Verdict> {
        self.judged?;
        if let Some((verdict, _)) = self.outcome() {
            return Some(verdict);
        }
        Some(if self.findings().any(|finding| finding.blocks(self.fail_on)) {
            Verdict::Block
        } else if self.coverage.unreviewed() > 0 || self.halt.is_some() || self.lacks_overview() {
            Verdict::Incomplete
        } else if self.coverage.reviewed() == 0 {
            Verdict::Empty
        } else {
            Verdict::Pass
        })
    }

    /// What stands beside the verdict: `1 P1, 2 P2 · 8 of 9 files reviewed, 1 skipped · 2 of 3 seats finished`.
    pub fn summary(&self) -> String {
        if let Some((_, summary)) = self.outcome() {
            return summary;
        }
        let standing = self.findings().filter(|finding| finding.status() != Status::Refuted);
        let mut dismissed = 0;
        let (mut by_severity, mut questions, mut pre_existing) = (BTreeMap::new(), 0, 0);
        for finding in standing {
            *match (finding.is_question(), finding.is_pre_existing()) {
                _ if finding.triage == Triage::Dismissed => &mut dismissed,
                (true, _) => &mut questions,
                (_, true) => &mut pre_existing,
                _ => by_severity.entry(finding.severity()).or_insert(0),
            } += 1;
        }
        let counts: Vec<_> = (by_severity.iter().rev().map(|(severity, n)| format!("{n} {severity}")))
            .chain((questions > 0).then(|| count(questions, "question")))
            .chain((pre_existing > 0).then(|| format!("{pre_existing} pre-existing")))
            .chain((dismissed > 0).then(|| format!("{dismissed} dismissed")))
            .collect();
        let findings = match self.verdict() {
            _ if !counts.is_empty() => Some(counts.join(", ")),
            Some(Verdict::Pass) => Some("no findings".to_owned()),
            _ => None,
        };
        let seats = self.plan.seats.len();
        let finished = self.plan.seat_ids().filter(|seat| self.seat_state(*seat) == SeatState::Finished).count();
        let seats = (finished < seats).then(|| format!("{finished} of {} finished", count(seats, "seat")));
        [findings, self.narrowing(), Some(self.coverage.to_string()), seats]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · ")
    }

    /// Everything that went wrong or unread, a sentence each. Seats that failed alike share one.
    pub fn caveats(&self) -> Vec<String> {
        let halt = self.halt.map(|halt| match halt {
            Halt::BudgetSpent | Halt::Stopped if !self.plan.purpose.is_review() => {
                "It was stopped, or its budget ran out. `magpie-tui sessions resume` goes on; finished calls are not repeated."
            }
            Halt::BudgetSpent => {
                "The budget ran out. Raise it and run the review again; finished calls are not repeated."
            }
            Halt::SeatFailed => "A seat failed, so --fail-fast stopped the rest.",
            Halt::Stopped => "The review was stopped. Run it again to go on; finished calls are not repeated.",
        });
        let mut caveats: Vec<String> = halt.into_iter().map(String::from).collect();

        let seats = self
            .readings
            .iter()
            .filter_map(|((seat, _), reading)| Some((Member::Seat(*seat), "", reading.failure.as_ref()?)));
        let others = self.current_turns().filter_map(|turn| match turn.task {
            Task::Read { .. } => None,
            Task::CrossCheck { .. } => Some((turn.member, "'s cross-check", turn.failure()?)),
            _ => Some((turn.member, "", turn.failure()?)),
        });
        let mut failed = BTreeMap::<String, BTreeSet<_>>::new();
        for (member, part, failure) in seats.chain(others) {
            if !matches!(failure.kind, FailureKind::Stopped | FailureKind::OverBudget) {
                failed.entry(failure.to_string()).or_default().insert((member, part));
            }
        }
        caveats.extend(failed.into_iter().map(|(failure, members)| {
            let names: Vec<_> = members.into_iter().map(|(member, part)| self.plan.name_of(member) + part).collect();
            format!("{} failed: {failure}", names.join(", "))
        }));

        let unchecked =
            self.findings().filter(|finding| finding.status() == Status::Unchecked && finding.is_for_checking());
        if let unchecked @ 1.. = unchecked.count()
            && self.judged.is_some()
        {
            caveats.push(format!("{} unchecked: no other model confirmed or refuted.", count(unchecked, "finding")));
        }
        let submodules = self.change.files.iter().filter(|file| file.omission == Some(Omission::Submodule));
        let changed = if self.change.is_whole_repository { "" } else { " changed, and" };
        caveats.extend(submodules.map(|file| format!("The submodule {}{changed} was not reviewed.", file.path)));
        caveats
    }
}
