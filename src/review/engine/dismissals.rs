//! Findings that the user has called wrong stay quiet in that repository until the code that they quote changes.

use std::io;

use serde::{Deserialize, Serialize};

use crate::config::Dirs;
use crate::git::Repo;
use crate::review::merge::{resemble, say_the_same};
use crate::review::{Claim, Finding, Member, Report};
use crate::store::Cache;
use crate::text::Digest;

/// A file for each fingerprint.
pub struct Dismissals(Cache);

#[derive(Serialize, Deserialize)]
pub struct Dismissal {
    claim: Claim,
    pub reason: Option<String>,
}

impl Dismissals {
    pub fn of(repo: &Repo, dirs: &Dirs) -> Self {
        Self(Cache::at(dirs.data.join("dismissals").join(Digest::of(&repo.identity()).to_string())))
    }

    fn at(&self, report: &Report) -> Vec<Dismissal> {
        self.0.get(&report.fingerprint()).unwrap_or_default()
    }

    /// One of its reports must repeat a dismissed claim on the same code, since another fault there is not the one that
    /// was dismissed. The others may quote lines nearby.
    pub fn covering(&self, finding: &Finding) -> Option<Dismissal> {
        // Another key looks the same once masked.
        if finding.is_by(Member::KeyScan) || finding.is_by(Member::User) {
            return None;
        }
        let repeated = finding.reports.iter().flat_map(|report| {
            self.at(report).into_iter().filter(|dismissal| say_the_same(&dismissal.claim, &report.claim))
        });
        let repeated: Vec<_> = repeated.collect();
        let is_covered = |report: &Report| {
            // Whoever dismissed a lesser finding has not lifted a blocker.
            repeated.iter().any(|Dismissal { claim, .. }| {
                resemble(claim, &report.claim) && (claim.would_block() || !report.claim.would_block())
            })
        };
        finding.reports.iter().all(is_covered).then(|| repeated.into_iter().next()).flatten()
    }

    pub fn add(&self, finding: &Finding, reason: Option<&str>) -> io::Result<()> {
        finding.reports.iter().try_for_each(|report| {
            let mut dismissals = self.at(report);
            dismissals.insert(0, Dismissal { claim: report.claim.clone(), reason: reason.map(String::from) });
            self.0.write(&report.fingerprint(), &dismissals)
        })
    }

    pub fn remove(&self, finding: &Finding) -> io::Result<()> {
        finding.reports.iter().try_for_each(|report| {
            let mut dismissals = self.at(report);
            dismissals.retain(|dismissal| !say_the_same(&dismissal.claim, &report.claim));
            self.0.write(&report.fingerprint(), &dismissals)
        })
    }
}
