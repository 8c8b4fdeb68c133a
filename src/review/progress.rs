//! How a review stands to the last one of the same change.

use std::collections::HashSet;

use super::merge::{name_one_fault, resemble, say_the_same};
use super::{Claim, EarlierFinding, FileStatus, Finding, FindingId, Report, Review, Status};

impl Review {
    /// `None` if there was no earlier review.
    pub fn is_new(&self, finding: &Finding) -> Option<bool> {
        self.plan.earlier.as_ref()?;
        let is_it = |(id, _): &(FindingId, usize)| self.finding(*id).is_some_and(|repeat| repeat.id == finding.id);
        Some(!finding.reports.iter().any(|report| report.carried) && !self.repeats.iter().any(is_it))
    }

    /// What the last review left open and this one, having read the file, no longer holds. Empty until the verdict.
    pub fn fixed(&self) -> impl Iterator<Item = &EarlierFinding> {
        let earlier =
            self.plan.earlier.as_deref().filter(|_| self.judged.is_some() && self.halt.is_none()).unwrap_or_default();
        let stands = |id| self.finding(id).is_some_and(|finding| finding.status() != Status::Refuted);
        let standing: HashSet<_> = self.repeats.iter().filter(|(id, _)| stands(*id)).map(|(_, place)| *place).collect();
        let gone = earlier.iter().enumerate().filter(move |(place, _)| !standing.contains(place));
        gone.map(|(_, earlier)| earlier).filter(|earlier| {
            let status = earlier.path.as_ref().and_then(|path| self.coverage.0.get(path));
            status.is_none_or(|status| *status == FileStatus::Reviewed)
        })
    }

    pub(super) fn has_raised_again(&self, earlier: &Report) -> bool {
        let fingerprint = earlier.fingerprint();
        let reports = self.findings().flat_map(|finding| &finding.reports);
        let mut in_its_file = reports.filter(|report| report.claim.path == earlier.claim.path);
        in_its_file.any(|report| report.fingerprint() == fingerprint && self.is_repeat(report, &earlier.claim))
    }

    /// The places in [`Plan::earlier`](super::Plan::earlier) of those that `report` repeats.
    pub(super) fn repeated_by(&self, report: &Report) -> Vec<usize> {
        let is_it = |earlier: &EarlierFinding| earlier.claim.as_ref().is_none_or(|claim| self.is_repeat(report, claim));
        let same_code = self.earlier_on_the_code_of(report).filter(|(_, earlier)| is_it(earlier));
        let places: Vec<_> = same_code.map(|(place, _)| place).collect();
        if !places.is_empty() {
            return places;
        }
        // Its line may have been edited without curing it.
        let is_uncured = |claim: &Claim| claim.path == report.claim.path && name_one_fault(claim, &report.claim);
        let earlier = self.plan.earlier.iter().flatten().enumerate();
        earlier.filter(|(_, earlier)| earlier.claim.as_ref().is_some_and(is_uncured)).map(|(place, _)| place).collect()
    }

    /// Of two faults on one line, the one that is raised again must not stand in for the other.
    fn is_repeat(&self, report: &Report, earlier: &Claim) -> bool {
        let mut rivals = self.earlier_on_the_code_of(report).filter_map(|(_, rival)| rival.claim.as_ref());
        say_the_same(earlier, &report.claim)
            || (resemble(earlier, &report.claim) && !rivals.any(|rival| say_the_same(rival, &report.claim)))
    }

    fn earlier_on_the_code_of(&self, report: &Report) -> impl Iterator<Item = (usize, &EarlierFinding)> {
        let (fingerprint, all) = (report.fingerprint(), self.plan.earlier.iter().flatten().enumerate());
        all.filter(move |(_, earlier)| earlier.fingerprints.contains(&fingerprint))
    }
}
