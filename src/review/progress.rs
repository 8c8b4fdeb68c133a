//! How a review stands to the last one of the same change.

use std::collections::HashSet;

use super::{EarlierFinding, FileStatus, Finding, Report, Review, Status};

impl Review {
    /// `None` if there was no earlier review.
    pub fn is_new(&self, finding: &Finding) -> Option<bool> {
        let earlier = self.plan.earlier.as_ref()?;
        let was_known = |fingerprint| earlier.iter().any(|earlier| earlier.fingerprints.contains(&fingerprint));
        Some(!finding.reports.iter().map(Report::fingerprint).any(was_known))
    }

    /// What the last review left open and this one, having read the file, no longer holds. Empty until the verdict.
    pub fn fixed(&self) -> impl Iterator<Item = &EarlierFinding> {
        let earlier =
            self.plan.earlier.as_deref().filter(|_| self.judged.is_some() && self.halt.is_none()).unwrap_or_default();
        let standing = self.findings().filter(|finding| !earlier.is_empty() && finding.status() != Status::Refuted);
        let standing: HashSet<_> = standing.flat_map(|finding| &finding.reports).map(Report::fingerprint).collect();
        earlier.iter().filter(move |earlier| {
            let status = earlier.path.as_ref().and_then(|path| self.coverage.0.get(path));
            status.is_none_or(|status| *status == FileStatus::Reviewed)
                && !earlier.fingerprints.iter().any(|fingerprint| standing.contains(fingerprint))
        })
    }
}
