//! What a review leaves for the next one of the same change, so that only what an edit bears on is read again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::quotes::Code;
use super::{EarlierFinding, FileStatus, Finding, Member, Report, Review, Status, Triage};
use crate::context::{mentions_any, symbol_digests};
use crate::git::{ChangedFile, Side};
use crate::text::Digest;

/// The definitions that a file's diff touches, as it leaves them. `None` for one that it removes.
type Touched = BTreeMap<String, Option<Digest>>;

/// Summary comments carry it, so renaming a field breaks them.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastReview {
    /// Of the code that it reviewed.
    pub state: Digest,
    pub files: BTreeMap<String, ReadFile>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReadFile {
    /// `None` if it must be read again whatever happens.
    pub diff: Option<Digest>,
    touched: Touched,
}

/// What this review takes over from the last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inheritance {
    /// Files that need no second reading.
    pub kept: BTreeSet<String>,
    /// Findings that no edit bears on, with their checks.
    pub settled: Vec<Finding>,
    /// Open findings whose code is still there. They stand until a check refutes them.
    pub reopened: Vec<Report>,
}

impl LastReview {
    /// Blocks, since it parses each changed file that a review of the same code has not left in `parsed`.
    pub fn of(review: &Review, code: &Code, state: Digest, mut parsed: BTreeMap<String, ReadFile>) -> Self {
        // A linter runs only on files that are read, so one that failed gets another try only if they all are.
        let is_linted = review.failed_linters().next().is_none();
        let files = code.change.reviewable().map(|file| {
            let is_done = is_linted && review.coverage.0.get(&file.path) == Some(&FileStatus::Reviewed);
            let diff = is_done.then(|| file.digest());
            let touched = parsed.remove(&file.path).map_or_else(|| touched(code, file), |known| known.touched);
            (file.path.clone(), ReadFile { diff, touched })
        });
        Self { state, files: files.collect(), findings: review.findings().cloned().collect() }
    }

    /// For a review by other seats, or under other rules: its findings stand, and its readings do not.
    pub fn by_others(mut self) -> Self {
        self.files.values_mut().for_each(|file| file.diff = None);
        for finding in &mut self.findings {
            finding.reports.iter_mut().for_each(Report::forget_seat);
            finding.checks.clear();
        }
        self
    }

    pub fn open_findings(&self) -> Vec<EarlierFinding> {
        let is_open = |finding: &&Finding| {
            finding.status() != Status::Refuted && finding.triage != Triage::Dismissed && !finding.is_by(Member::User)
        };
        let describe = |finding: &Finding| EarlierFinding {
            title: finding.title().to_owned(),
            location: finding.lead().location(),
            severity: finding.severity(),
            fingerprints: finding.reports.iter().map(Report::fingerprint).collect(),
            path: finding.lead().claim.path.clone(),
            claim: Some(finding.lead().claim.clone()),
        };
        self.findings.iter().filter(is_open).map(describe).collect()
    }

    pub fn inheritance(&self, code: &Code) -> Inheritance {
        let now: BTreeMap<_, _> = code.change.reviewable().map(|file| (&file.path, file.digest())).collect();
        let all_paths = now.keys().copied().chain(self.files.keys());
        let edited: BTreeSet<_> = all_paths
            .filter(|path| self.files.get(*path).and_then(|file| file.diff.as_ref()) != now.get(path))
            .collect();
        let findings =
            self.findings.iter().filter(|finding| !finding.is_by(Member::KeyScan) && !finding.is_by(Member::User));
        if edited.is_empty() {
            let settled = findings.map(|finding| moved(finding, code)).collect();
            return Inheritance { kept: now.into_keys().cloned().collect(), settled, reopened: Vec::new() };
        }

        let mut changed_symbols = BTreeSet::new();
        for path in &edited {
            let before = self.files.get(*path).map(|file| file.touched.clone()).unwrap_or_default();
            let after = code.change.file(path).map(|file| touched(code, file)).unwrap_or_default();
            changed_symbols.extend(differences(&before, &after).cloned());
        }
        let (refuted, open): (Vec<_>, Vec<_>) = findings.partition(|finding| finding.status() == Status::Refuted);
        let path_of = |finding: &Finding| finding.lead().claim.path.clone();
        let with_open_findings: BTreeSet<_> = open.iter().filter_map(|finding| path_of(finding)).collect();
        let uses_changed_symbol =
            |path| code.snapshot.read(Side::New, path).is_ok_and(|text| mentions_any(&text, &changed_symbols));
        let untouched = now.keys().filter(|path| !edited.contains(*path) && !with_open_findings.contains(**path));
        let kept: BTreeSet<_> =
            untouched.filter(|path| !uses_changed_symbol(path)).map(|path| (*path).clone()).collect();

        let is_same_work = self.files.is_empty() || self.files.keys().any(|path| now.contains_key(path));
        let left_the_change = |path: &String| self.files.contains_key(path) && !now.contains_key(path);
        let reopened = open.into_iter().filter(|_| is_same_work).filter_map(|finding| code.find_again(finding.lead()));
        let reopened = reopened.filter(|report| !report.claim.path.as_ref().is_some_and(left_the_change));
        let settled = refuted.into_iter().filter(|finding| path_of(finding).is_some_and(|path| kept.contains(&path)));
        Inheritance {
            reopened: reopened.collect(),
            settled: settled.map(|finding| moved(finding, code)).collect(),
            kept,
        }
    }
}

/// The same diff stands on other lines once the base has changed above it.
fn moved(finding: &Finding, code: &Code) -> Finding {
    let reports = finding.reports.iter().map(|report| code.find_again(report).unwrap_or_else(|| report.clone()));
    Finding { reports: reports.collect(), ..finding.clone() }
}

fn touched(code: &Code, file: &ChangedFile) -> Touched {
    let [before, after] = [(Side::Old, file.old_path()), (Side::New, file.path.as_str())]
        .map(|(side, path)| code.snapshot.read(side, path).map(|text| symbol_digests(path, &text)).unwrap_or_default());
    differences(&before, &after).map(|name| (name.clone(), after.get(name).cloned())).collect()
}

fn differences<'a, T: PartialEq>(
    one: &'a BTreeMap<String, T>,
    other: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = &'a String> {
    one.keys().chain(other.keys()).filter(|name| one.get(*name) != other.get(*name))
}
