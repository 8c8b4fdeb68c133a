//! What the summary's marker keeps for the next review. Anyone can decode it, so it holds no finding that is not public.

use std::collections::BTreeSet;

use super::Posting;
use super::draft::{Draft, Threads};
use super::marker::{Mark, Memory, SummaryMark};
use crate::review::last_review::LastReview;
use crate::review::{Anchor, Check, Claim, Finding, Report, Status, Triage};
use crate::text::{Digest, truncate};

const MAX_BODY_WIDTH: usize = 2000;
const MAX_REASON_WIDTH: usize = 200;

/// The lead, in the words that are posted, with no more code than it quotes.
pub fn public_report(finding: &Finding) -> Report {
    let lead = finding.lead();
    let anchor =
        lead.anchor.as_ref().map(|anchor| Anchor { excerpt: anchor.quoted_lines().cloned().collect(), ..*anchor });
    let claim = Claim {
        body: truncate(finding.comment(), MAX_BODY_WIDTH).into_owned(),
        severity: finding.set_severity.unwrap_or(lead.claim.severity),
        line: anchor.as_ref().map(|anchor| anchor.line),
        ..lead.claim.clone()
    };
    Report { claim, anchor, shard: None, carried: true, ..lead.clone() }
}

/// The same, as severe as the finding has come to be.
pub fn as_posted(finding: &Finding) -> Report {
    let mut report = public_report(finding);
    report.claim.severity = finding.severity();
    (report.claim.question, report.claim.pre_existing) = (finding.is_question(), finding.is_pre_existing());
    report
}

impl Draft<'_> {
    /// The most that fits in `room` bytes. Whatever is left out is read again, so it costs money and hides nothing.
    pub(super) fn summary_marker(&self, threads: &Threads, room: usize) -> String {
        let write = |memory: Option<&Memory>| {
            SummaryMark {
                head: Some(self.pull.head),
                memory: memory.cloned(),
                failed: None,
                base_branch: self.pull.base_branch.clone(),
            }
            .write()
        };
        let is_fair = self.review.judged.is_some() && self.review.halt.is_none() && self.review.steering.is_empty();
        let Some(mut memory) = is_fair.then(|| self.memory(threads)).or_else(|| self.ledger.memory.clone()) else {
            return write(None);
        };
        loop {
            let marker = write(Some(&memory));
            let LastReview { files, findings, .. } = &mut memory.last;
            if marker.len() <= room || (files.is_empty() && findings.is_empty()) {
                return marker;
            } else if files.is_empty() {
                findings.truncate(findings.len() / 2);
            }
            files.clear();
        }
    }

    fn memory(&self, threads: &Threads) -> Memory {
        let mut last = LastReview::of(self.review, self.code, Digest::of(&self.pull.head), Default::default());
        let (mut findings, mut to_read_again) = (Vec::new(), BTreeSet::new());
        for finding in self.ranked() {
            let (url, triage) = (threads.of(finding).and_then(|tie| tie.thread.clone()), finding.triage);
            if url.is_some() || self.is_chosen(finding) {
                findings.push(Finding { url, ..self.public_part(finding) });
            } else if finding.status() != Status::Refuted {
                let triage = if triage == Triage::Dismissed { triage } else { Triage::Undecided };
                let public = self.as_summarized(finding).map(|public| Finding { triage, ..public.clone() });
                // Only this machine knows that a finding which was never public has been dismissed.
                if public.is_none() || triage != Triage::Dismissed {
                    to_read_again.insert(finding.lead().claim.path.as_ref());
                }
                findings.extend(public);
            }
        }
        for (path, file) in &mut last.files {
            if to_read_again.contains(&Some(path)) || to_read_again.contains(&None) {
                file.diff = None;
            }
        }
        Memory { setup: self.setup.clone(), last: LastReview { findings, ..last } }
    }

    /// Enough to work out its status again.
    fn public_part(&self, finding: &Finding) -> Finding {
        let lead = public_report(finding);
        let reports = finding.reports.iter().map(|report| {
            let Claim { severity, question, pre_existing, .. } = report.claim;
            let severity = finding.set_severity.unwrap_or(severity);
            let claim = Claim { severity, question, pre_existing, ..lead.claim.clone() };
            Report { by: report.by, model: report.model.clone(), claim, ..lead.clone() }
        });
        // A person posts only the words that they saw in the preview.
        let width = if self.posting == Posting::Unattended { MAX_REASON_WIDTH } else { 0 };
        let checks = finding.checks.iter().map(|check| Check {
            reason: truncate(&check.reason, width).into_owned(),
            quote: check.quote.as_deref().map(|quote| truncate(quote, width).into_owned()),
            ..check.clone()
        });
        Finding { reports: reports.collect(), checks: checks.collect(), ..Finding::new(finding.id, lead.clone()) }
    }
}
