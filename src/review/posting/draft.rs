//! Decides what a post holds: which findings get a thread, which go in the summary, and which threads close.

use super::ledger::{Ledger, OurThread};
use super::marker::{self, Closed, Mark, ThreadMark};
use super::tie::{self, Tie};
use super::{Posting, Preview, PreviewedThread, Words, memory, pair, place, wording};
use crate::config::Severity;
use crate::forge::{Hunks, NewThread, Pull, Thread};
use crate::git::{ObjectId, Side};
use crate::review::merge::resemble;
use crate::review::quotes::Code;
use crate::review::stats::Origin;
use crate::review::{FileStatus, Finding, FindingId, Member, Review, Status, Triage};
use crate::text::Digest;

/// More at once have met throttling on GitHub, and are more than anyone reads.
pub const MAX_THREADS: usize = 30;

/// A review, beside what its pull request holds already.
pub struct Draft<'a> {
    pub review: &'a Review,
    pub code: &'a Code<'a>,
    pub pull: &'a Pull,
    pub ledger: &'a Ledger,
    pub words: &'a Words,
    pub posting: Posting,
    pub setup: &'a Digest,
    pub moved_to: Option<ObjectId>,
}

/// Our threads, and the finding of each.
pub(super) struct Threads<'a> {
    pub ties: Vec<Tie>,
    pub findings: Vec<Option<&'a Finding>>,
}

impl<'a> Threads<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (&Tie, Option<&'a Finding>)> {
        self.ties.iter().zip(self.findings.iter().copied())
    }

    pub fn of(&self, finding: &Finding) -> Option<&Tie> {
        self.iter().find(|(_, own)| own.is_some_and(|own| own.id == finding.id)).map(|(tie, _)| tie)
    }

    /// Whether it may be an open thread's finding in words that we cannot match. The summary then gives it in full.
    fn may_repeat(&self, finding: &Finding) -> bool {
        self.iter().any(|(tie, own)| {
            tie.dismissed_by.is_none()
                && tie.is_on_the_lines_of(finding.lead())
                && finding.severity() <= tie.posted.claim.severity
                && own.is_some_and(|own| {
                    own.status() != Status::Refuted && own.reports.iter().all(|report| report.carried)
                })
        })
    }
}

pub struct Closing {
    pub thread: Thread,
    pub title: String,
    pub closed: Closed,
    pub body: String,
}

impl<'a> Draft<'a> {
    pub(super) fn threads(&self) -> Threads<'a> {
        let ties = self.ledger.ties(self.code);
        let findings = pair(&ties, self.review).into_iter().map(|id| self.review.finding(id?)).collect();
        Threads { ties, findings }
    }

    /// Whether this post is to make it public.
    pub(super) fn is_chosen(&self, finding: &Finding) -> bool {
        match finding.triage {
            Triage::Queued => true,
            Triage::Posted => finding.status() != Status::Refuted,
            Triage::Undecided => self.posting == Posting::Unattended && finding.status() != Status::Refuted,
            Triage::Skipped | Triage::Dismissed => false,
        }
    }

    /// The finding as the last summary gave it.
    pub(super) fn as_summarized(&self, finding: &Finding) -> Option<&'a Finding> {
        let (lead, earlier) = (finding.lead(), &self.ledger.memory.as_ref()?.last.findings);
        earlier.iter().filter(|earlier| earlier.status() != Status::Refuted).find(|earlier| {
            earlier.lead().fingerprint() == lead.fingerprint() && resemble(&earlier.lead().claim, &lead.claim)
        })
    }

    pub(super) fn deserves_a_thread(&self, finding: &Finding) -> bool {
        finding.triage == Triage::Queued
            || self.posting == Posting::Unattended
                && (finding.blocks(self.review.fail_on)
                    || finding.is_question()
                    || (finding.status() == Status::Confirmed && finding.severity() >= Severity::P2))
    }

    /// What blocks comes first, so that it is the last to be crowded out.
    pub(super) fn ranked(&self) -> Vec<&'a Finding> {
        let mut findings = self.review.ranked();
        findings.sort_by_key(|finding| !finding.blocks(self.review.fail_on));
        findings
    }

    pub fn new_threads(&self, hunks: &Hunks) -> Vec<(FindingId, NewThread)> {
        let threads = self.threads();
        let stays_open =
            |finding: &&Finding| finding.status() != Status::Refuted && finding.triage != Triage::Dismissed;
        let open = threads.findings.iter().flatten().copied().filter(stays_open).count();
        let wanted = self.ranked().into_iter().filter(|finding| {
            self.is_chosen(finding)
                && self.deserves_a_thread(finding)
                && threads.of(finding).is_none()
                && (finding.triage == Triage::Queued || !threads.may_repeat(finding))
        });
        let mut new = Vec::new();
        for finding in wanted {
            // Old threads do not crowd out a new blocker.
            let is_urgent = finding.blocks(self.review.fail_on) && self.as_summarized(finding).is_none();
            if self.posting != Posting::Unattended || new.len() + if is_urgent { 0 } else { open } < MAX_THREADS {
                new.extend(self.new_thread(finding, hunks).map(|thread| (finding.id, thread)));
            }
        }
        new
    }

    fn new_thread(&self, finding: &Finding, hunks: &Hunks) -> Option<NewThread> {
        let lead = finding.lead();
        let place = place::place(lead, self.code.change, hunks)?;
        let is_whole = place.side == Side::New && lead.anchor.as_ref()?.quoted_lines().count() == place.lines.len();
        let suggestion = finding
            .replacement()
            .filter(|lines| is_whole && !finding.has_failed_fix() && lines.concat().len() <= wording::MAX_FIX_BYTES);
        let report = memory::as_posted(finding);
        let blob = (lead.by == Member::KeyScan).then(|| tie::blob_of(self.code, &place.path)).flatten();
        let origin = Some(Origin::of(finding, self.review));
        let marker = ThreadMark { head: self.pull.head, report, blob, closed: None, origin }.write();
        let body = marker + &wording::thread(finding, self.review, self.words, suggestion.is_none());
        Some(NewThread { place, body, suggestion })
    }

    /// Whether every seat's work is in. Only then does a missing finding mean a mended one.
    pub(super) fn is_finished(&self) -> bool {
        let review = self.review;
        let mut given = review.plan.shards.iter().flat_map(|shard| &shard.paths);
        review.judged.is_some()
            && review.halt.is_none()
            && given.all(|path| review.coverage.0.get(path) == Some(&FileStatus::Reviewed))
    }

    pub fn closings(&self) -> Vec<Closing> {
        let (threads, is_finished) = (self.threads(), self.is_finished());
        let open = self.ledger.threads.iter().zip(threads.iter()).filter(|(ours, _)| ours.dismissed_by.is_none());
        let closings = open.filter_map(|(ours, (tie, finding))| {
            let status = tie.posted.claim.path.as_ref().and_then(|path| self.review.coverage.0.get(path));
            let is_checked = is_finished
                && ours.mark.head != self.pull.head
                && status.is_none_or(|status| *status == FileStatus::Reviewed);
            let is_gone = finding.map_or(tie.now.is_none(), |finding| finding.status() == Status::Refuted);
            let is_same = |other: &&OurThread| {
                let said = |mark: &ThreadMark| (mark.head, mark.report.location(), mark.report.claim.title.clone());
                said(&other.mark) == said(&ours.mark) && other.mark.report.claim.body == ours.mark.report.claim.body
            };
            let is_repeat =
                self.ledger.threads.iter().find(is_same).is_some_and(|first| first.thread.id != ours.thread.id);
            let (closed, why) = if is_repeat {
                (Closed::Repeated, self.words.repeated.to_string())
            } else if finding.is_some_and(|finding| finding.triage == Triage::Dismissed) {
                (Closed::Dismissed, self.words.closed_as_dismissed.with(&[&self.words.the_reviewer]))
            } else if is_checked && is_gone && tie.posted.by == Member::KeyScan {
                (Closed::Fixed, self.words.key_removed.to_string())
            } else if is_checked && is_gone {
                (Closed::Fixed, self.words.closed_as_fixed.with(&[&self.pull.head.short()]))
            } else {
                return None;
            };
            let marker = ThreadMark { closed: Some(closed), ..ours.mark.clone() }.write();
            let body = format!("{marker}**{why}**\n\n{}", marker::without_marker(&ours.thread.opener.body));
            Some(Closing { thread: ours.thread.clone(), title: tie.posted.claim.title.clone(), closed, body })
        });
        closings.collect()
    }

    pub fn preview(&self, hunks: &Hunks) -> Preview {
        let (threads, closings) = (self.new_threads(hunks), self.closings());
        let coming: Vec<_> = threads.iter().map(|(id, _)| *id).collect();
        let summary = self.summary(&coming, &closings);
        let is_queued =
            |id: &FindingId| self.review.finding(*id).is_some_and(|finding| finding.triage == Triage::Queued);
        let previewed = |(id, thread): (_, NewThread)| PreviewedThread {
            id,
            body: marker::without_marker(&thread.body).to_owned(),
            suggestion: thread.suggestion,
        };
        Preview {
            threads: threads.into_iter().map(previewed).collect(),
            in_summary: summary.gives.into_iter().filter(is_queued).collect(),
            closing: closings.into_iter().map(|closing| closing.title).collect(),
            summary: marker::without_marker(&summary.body).to_owned(),
            moved_to: self.moved_to,
        }
    }
}
