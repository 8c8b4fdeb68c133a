//! What earlier reviews made public stands until a check or a person says otherwise.

use std::sync::Arc;

use futures_util::future::join_all;

use super::exchange::Assignment;
use super::run::Engine;
use crate::review::posting::{Tie, pair};
use crate::review::prompt::Candidate;
use crate::review::{Claim, Event, Finding, FindingId, Member, Report, Task, Triage};
use crate::text::Digest;

/// For a candidate that is no finding of this review.
const NO_FINDING: FindingId = FindingId(0);

impl Engine {
    /// Marks the findings that are public. With `carries`, raises those that no seat did, or that one put more mildly.
    /// Returns the open ones whose code has been edited away.
    pub(super) fn take_in(&self, ties: Vec<Tie>, carries: bool) -> Vec<Report> {
        let journal = &self.caller.journal;
        let read = |id: Option<FindingId>| journal.read(|review| review.finding(id?).cloned());
        let (paired, mut edited) = (journal.read(|review| pair(&ties, review)), Vec::new());
        for (Tie { thread, posted, now, dismissed_by }, id) in ties.into_iter().zip(paired) {
            let holds = |finding: &Finding| {
                dismissed_by.is_some()
                    || finding.reports.iter().any(|report| !report.claim.is_milder_than(&posted.claim))
            };
            let id = match (read(id), now) {
                _ if !carries || posted.by == Member::KeyScan => id,
                (Some(finding), _) if holds(&finding) => id,
                (Some(finding), None) => {
                    let Report { claim: words, anchor, .. } = finding.lead().clone();
                    let claim = Claim { quote: words.quote, fix: None, ..posted.claim.clone() };
                    Some(self.carry(id, Report { claim, anchor, ..posted }))
                }
                (_, Some(now)) => Some(self.carry(id, now)),
                (None, None) => {
                    let matters = dismissed_by.is_none() && (thread.is_some() || posted.claim.would_block());
                    edited.extend(matters.then_some(posted));
                    None
                }
            };
            let Some(finding) = read(id) else {
                continue;
            };
            let id = finding.id;
            if let Some(url) =
                thread.filter(|url| finding.url.as_ref() != Some(url) || finding.triage == Triage::Queued)
            {
                journal.record(Event::FindingPosted { id, url });
            }
            if let Some(dismisser) = dismissed_by.filter(|_| finding.triage != Triage::Dismissed) {
                journal
                    .record(Event::FindingDismissed { id, reason: Some(format!("{dismisser} resolved its thread")) });
            }
        }
        edited
    }

    fn carry(&self, home: Option<FindingId>, mut report: Report) -> FindingId {
        report.forget_seat();
        report.shard = self.plan.shard_of(report.claim.path.as_ref());
        self.caller.journal.raise_apart(home, report)
    }

    /// An edit to a line need not be a fix, and silent seats do not show that it was.
    pub(super) async fn check_fixes(&self, edited: Vec<Report>) {
        let is_still_changed = |report: &Report| {
            let file = report.claim.path.as_deref().and_then(|path| self.caller.change.file(path));
            file.is_some_and(|file| file.omission.is_none() && file.added > 0)
        };
        let checks = edited.into_iter().filter(is_still_changed).map(|report| self.check_fix(report));
        join_all(checks.collect::<Vec<_>>()).await;
    }

    async fn check_fix(&self, mut report: Report) {
        let Self { panel, caller, brief, .. } = self;
        let Some(model) = panel.verifiers.iter().min_by_key(|model| model.name == report.model) else {
            return;
        };
        report.forget_seat();
        let candidate = Candidate::new(NO_FINDING, &report);
        let assignment = Assignment {
            member: Member::VERIFIER,
            model,
            task: Task::CheckFix { report: Box::new(report.clone()) },
            system: &brief.verifier_system(),
            question: Digest::of(&("fix", &candidate.content)),
            candidates: vec![candidate.clone()],
            stop: &caller.stop,
        };
        let (brief, earlier) = (Arc::clone(brief), report.clone());
        let question = caller.with_code(move |code| brief.fix_check(code, &candidate, &earlier)).await;
        if caller.take_turn(&assignment, &mut Vec::new(), question).await.is_err() {
            // Unchecked, it stands.
            self.carry(None, Report { anchor: None, ..report });
        }
    }
}
