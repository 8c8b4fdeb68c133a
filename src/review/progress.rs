//! How a review stands to the last one of the same change.

use super::{EarlierFinding, FileStatus, Finding, Review, Status};

fn is_same(earlier: &EarlierFinding, finding: &Finding) -> bool {
    finding.reports.iter().any(|report| earlier.fingerprints.contains(&report.fingerprint()))
}

impl Review {
    /// `None` if there was no earlier review.
    pub fn is_new(&self, finding: &Finding) -> Option<bool> {
        Some(!self.plan.earlier.as_ref()?.iter().any(|earlier| is_same(earlier, finding)))
    }

    /// What the last review left open and this one, having read the file, no longer holds. Empty until the verdict.
    pub fn fixed(&self) -> impl Iterator<Item = &EarlierFinding> {
        self.plan.earlier.iter().flatten().filter(|earlier| {
            let status = earlier.path.as_ref().and_then(|path| self.coverage.0.get(path));
            let stands =
                self.findings().any(|finding| finding.status() != Status::Refuted && is_same(earlier, finding));
            self.judged.is_some()
                && self.halt.is_none()
                && !stands
                && status.is_none_or(|status| *status == FileStatus::Reviewed)
        })
    }
}
