//! Tells which finding a thread is about, however its lines have moved or its words have changed.

use serde::{Deserialize, Serialize};

use super::ledger::OurThread;
use super::memory;
use crate::git::ObjectId;
use crate::review::last_review::LastReview;
use crate::review::merge::resemble;
use crate::review::quotes::Code;
use crate::review::{Finding, FindingId, Member, Report, Review, Status, Triage};

/// A finding that we have posted, seen against the code under review. Sessions save it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tie {
    /// The address of its thread. Without one, it is in the summary.
    pub thread: Option<String>,
    pub posted: Report,
    /// The same, where its code is now. `None` if that has been edited away.
    pub now: Option<Report>,
    /// The name of whoever dismissed it.
    pub dismissed_by: Option<String>,
}

impl Tie {
    pub(super) fn new(OurThread { thread, mark, dismissed_by }: &OurThread, code: &Code) -> Self {
        let path = |report: &Report| report.claim.path.clone().unwrap_or_default();
        let now = code.find_again(&mark.report).filter(|report| {
            let is_another_key = mark.blob.is_some_and(|blob| blob_of(code, &path(report)) != Some(blob));
            code.change.file(&path(report)).is_some() && !(is_another_key && dismissed_by.is_some())
        });
        Self {
            thread: Some(thread.opener.url.clone()),
            posted: mark.report.clone(),
            now,
            dismissed_by: dismissed_by.clone(),
        }
    }

    /// Of two threads on equal lines, one has been edited away, and both now find the line that is left.
    pub(super) fn is_nearer_than(&self, other: &Self) -> bool {
        let found = |tie: &Self| {
            let (then, now) = (tie.posted.anchor.as_ref()?, tie.now.as_ref()?);
            let line = now.anchor.as_ref()?.line;
            Some(((now.fingerprint(), line), line.abs_diff(then.line)))
        };
        found(self).zip(found(other)).is_some_and(|((ours, near), (theirs, far))| ours == theirs && near < far)
    }

    pub(super) fn of_summary(finding: &Finding, then: &LastReview, poster: &str, code: &Code) -> Self {
        let posted = memory::as_posted(finding);
        let dismissed_by = (finding.triage == Triage::Dismissed).then(|| poster.to_owned());
        let has_left = |path: &String| then.files.contains_key(path) && code.change.file(path).is_none();
        let now = code.find_again(&posted).filter(|now| !now.claim.path.as_ref().is_some_and(has_left));
        Self { thread: None, now, posted, dismissed_by }
    }

    pub(super) fn is_on_the_lines_of(&self, report: &Report) -> bool {
        let has_no_lines =
            |now: &Report| (&now.claim.path, &now.anchor, &report.anchor) == (&report.claim.path, &None, &None);
        self.now.as_ref().is_some_and(|now| now.overlaps(report) || has_no_lines(now))
    }

    fn on_its_lines<'a>(&self, review: &'a Review) -> Option<&'a Finding> {
        let claim = &self.posted.claim;
        let is_it = |report: &Report| {
            self.is_on_the_lines_of(report)
                && resemble(claim, &report.claim)
                && (report.by == Member::KeyScan) == (self.posted.by == Member::KeyScan)
        };
        // Whoever dismissed a lesser finding has not lifted the blocker that it has become.
        let has_outgrown_it = |finding: &Finding| {
            self.dismissed_by.is_some() && !claim.would_block() && memory::as_posted(finding).claim.would_block()
        };
        let candidates =
            review.findings().filter(|finding| finding.reports.iter().any(is_it) && !has_outgrown_it(finding));
        candidates.min_by_key(|finding| {
            let is_copy = self.dismissed_by.is_some() && finding.reports.iter().all(|report| report.carried);
            (
                finding.title() != claim.title,
                is_copy,
                finding.comment() != claim.body,
                finding.status() == Status::Refuted,
            )
        })
    }
}

pub(super) fn blob_of(code: &Code, path: &str) -> Option<ObjectId> {
    code.snapshot.files().iter().find(|file| file.path == path).map(|file| file.id)
}

/// The finding of each thread. One whose line was edited without curing it is known only by its title.
pub fn pair(ties: &[Tie], review: &Review) -> Vec<Option<FindingId>> {
    let mut paired: Vec<_> = ties.iter().map(|tie| Some(tie.on_its_lines(review)?.id)).collect();
    for (index, tie) in ties.iter().enumerate().filter(|(_, tie)| tie.now.is_none() && tie.dismissed_by.is_none()) {
        let is_it = |finding: &&Finding| {
            let posted = (&tie.posted.claim.title, &tie.posted.claim.path);
            finding.reports.iter().any(|report| (&report.claim.title, &report.claim.path) == posted)
                && !paired.contains(&Some(finding.id))
        };
        paired[index] = review.findings().find(is_it).map(|finding| finding.id);
    }
    paired
}
