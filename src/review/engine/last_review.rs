//! Remembers the last review of a change, so that after an edit only what the edit bears on is read again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::context::{mentions_any, symbol_digests};
use crate::git::Side;
use crate::review::quotes::Code;
use crate::review::{EarlierFinding, FileStatus, Finding, Member, Report, Review, Status, Triage};
use crate::store::Cache;
use crate::text::Digest;

type Symbols = BTreeMap<String, Digest>;

/// The reviews of one branch or work tree by one panel.
pub struct Lineage {
    cache: Cache,
    key: Digest,
    /// Of the code now under review.
    state: Digest,
    /// The last review of other code than this.
    earlier: Option<LastReview>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    latest: LastReview,
    /// What `latest` built on. Reviewing the same code again builds on it too, so it plans the same calls and finds them finished.
    earlier: Option<LastReview>,
}

#[derive(Clone, Serialize, Deserialize)]
struct LastReview {
    state: Digest,
    files: BTreeMap<String, ReadFile>,
    findings: Vec<Finding>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ReadFile {
    /// `None` if it went unreviewed.
    diff: Option<Digest>,
    symbols: Symbols,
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

impl Lineage {
    pub fn open(cache: Cache, key: Digest, state: Digest, afresh: bool) -> Self {
        let stored = cache.get::<Stored>(&key).filter(|_| !afresh);
        let earlier =
            stored.and_then(|Stored { latest, earlier }| if latest.state == state { earlier } else { Some(latest) });
        Self { cache, key, state, earlier }
    }

    pub fn open_findings(&self) -> Option<Vec<EarlierFinding>> {
        let open = self
            .earlier
            .as_ref()?
            .findings
            .iter()
            .filter(|finding| finding.status() != Status::Refuted && finding.triage != Triage::Dismissed);
        let describe = |finding: &Finding| EarlierFinding {
            title: finding.title().to_owned(),
            location: finding.lead().location(),
            severity: finding.severity(),
            fingerprints: finding.reports.iter().map(Report::fingerprint).collect(),
            path: finding.lead().claim.path.clone(),
        };
        Some(open.filter(|finding| !finding.is_by(Member::User)).map(describe).collect())
    }

    pub fn inheritance(&self, code: &Code) -> Inheritance {
        let Some(last) = &self.earlier else {
            return Inheritance::default();
        };
        let now: BTreeMap<_, _> = code.change.reviewable().map(|file| (&file.path, file.digest())).collect();
        let all_paths = now.keys().copied().chain(last.files.keys());
        let edited: BTreeSet<_> = all_paths
            .filter(|path| last.files.get(*path).and_then(|file| file.diff.as_ref()) != now.get(path))
            .collect();
        let findings =
            last.findings.iter().filter(|finding| !finding.is_by(Member::KeyScan) && !finding.is_by(Member::User));
        if edited.is_empty() {
            return Inheritance {
                kept: now.into_keys().cloned().collect(),
                settled: findings.cloned().collect(),
                reopened: Vec::new(),
            };
        }

        let mut changed_symbols = BTreeSet::new();
        for path in &edited {
            let before =
                last.files.get(*path).map_or_else(|| symbols(code, Side::Old, path), |file| file.symbols.clone());
            let after = symbols(code, Side::New, path);
            changed_symbols.extend(
                before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)).cloned(),
            );
        }
        let (refuted, open): (Vec<_>, Vec<_>) = findings.partition(|finding| finding.status() == Status::Refuted);
        let path_of = |finding: &Finding| finding.lead().claim.path.clone();
        let with_open_findings: BTreeSet<_> = open.iter().filter_map(|finding| path_of(finding)).collect();
        let uses_changed_symbol =
            |path| code.snapshot.read(Side::New, path).is_ok_and(|text| mentions_any(&text, &changed_symbols));
        let untouched = now.keys().filter(|path| !edited.contains(*path) && !with_open_findings.contains(**path));
        let kept: BTreeSet<_> =
            untouched.filter(|path| !uses_changed_symbol(path)).map(|path| (*path).clone()).collect();

        let is_same_work = last.files.keys().any(|path| now.contains_key(path));
        let reopened = open.into_iter().filter(|_| is_same_work).filter_map(|finding| {
            let mut report = Report { carried: true, shard: None, ..finding.lead().clone() };
            let left_the_change =
                report.claim.path.as_ref().is_some_and(|path| last.files.contains_key(path) && !now.contains_key(path));
            let before = (report.fingerprint(), report.anchor.as_ref().map(|anchor| anchor.side));
            report.anchor = code.anchor(&mut report.claim);
            // A quote that is now found only among the removed lines has been edited away.
            let is_still_there = before == (report.fingerprint(), report.anchor.as_ref().map(|anchor| anchor.side));
            (is_still_there && !left_the_change).then_some(report)
        });
        let settled = refuted.into_iter().filter(|finding| path_of(finding).is_some_and(|path| kept.contains(&path)));
        Inheritance { reopened: reopened.collect(), settled: settled.cloned().collect(), kept }
    }

    /// Blocks, since it parses every changed file.
    pub fn remember(self, review: &Review, code: &Code) {
        let files = code.change.reviewable().map(|file| {
            let diff = (review.coverage.0.get(&file.path) == Some(&FileStatus::Reviewed)).then(|| file.digest());
            (file.path.clone(), ReadFile { diff, symbols: symbols(code, Side::New, &file.path) })
        });
        let latest =
            LastReview { state: self.state, files: files.collect(), findings: review.findings().cloned().collect() };
        self.cache.put(&self.key, &Stored { latest, earlier: self.earlier });
    }
}

fn symbols(code: &Code, side: Side, path: &str) -> Symbols {
    code.snapshot.read(side, path).map(|text| symbol_digests(path, &text)).unwrap_or_default()
}
