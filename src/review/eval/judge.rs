//! Has a model say which known bugs and false findings each report repeats.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::saved::Entry;
use crate::config::Dirs;
use crate::review::prompt::{judge, reply_list};
use crate::review::{Consultant, Failure, FailureKind, Report, Review};
use crate::store::Cache;
use crate::text::{Digest, one_line, truncate};

const REPORTS_A_CALL: usize = 25;

/// The judge's word on one report: model-labelled.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// Places in the case's list of them, from 0.
    pub bugs: Vec<usize>,
    pub false_findings: Vec<usize>,
    pub reason: String,
}

pub(super) fn key_of(report: &Report) -> Digest {
    let claim = &report.claim;
    Digest::of(&(&claim.path, &claim.quote, &claim.title, &claim.body))
}

/// One judge's matches for one review.
pub(super) struct Docket<'a> {
    saved: Cache,
    entry: &'a Entry,
    /// In the order of their keys, which tells nothing of who wrote them.
    reports: BTreeMap<Digest, &'a Report>,
}

impl<'a> Docket<'a> {
    pub fn new(judge_dirs: &Dirs, entry: &'a Entry, review: &'a Review) -> Self {
        let reports = review.findings().flat_map(|finding| &finding.reports).map(|report| (key_of(report), report));
        Self { saved: Cache::at(judge_dirs.data.join("matches")), entry, reports: reports.collect() }
    }

    fn match_of(&self, key: &Digest) -> Option<Match> {
        let is_nothing_known = self.entry.bugs.is_empty() && self.entry.false_findings.is_empty();
        if is_nothing_known { Some(Match::default()) } else { self.saved.get(key) }
    }

    /// Of every report, or why some have none.
    pub fn matches(&self) -> Result<BTreeMap<Digest, Match>, String> {
        let all: Option<_> = self.reports.keys().map(|key| Some((key.clone(), self.match_of(key)?))).collect();
        all.ok_or_else(|| match self.saved.get::<Failure>(&failure_key()) {
            Some(failure) if failure.kind == FailureKind::OverBudget => {
                "the budget ran out before the judge".to_owned()
            }
            Some(failure) if failure.kind != FailureKind::Stopped => format!("the judge failed: {failure}"),
            _ => "not judged".to_owned(),
        })
    }

    pub async fn hear(&self, judge: &Consultant, stop: &CancellationToken) -> Result<(), Failure> {
        let open = self.reports.iter().filter(|(key, _)| self.match_of(key).is_none());
        let open: Vec<_> = open.map(|(_, report)| *report).collect();
        let Entry { bugs, false_findings, .. } = self.entry;
        for reports in open.chunks(REPORTS_A_CALL) {
            let known = bugs.iter().chain(false_findings).map(|known| (known.location(), known.description.as_str()));
            let read = |reply: &str| read(reply, reports.len(), bugs.len(), false_findings.len());
            let answer = judge.ask(judge::SYSTEM, judge::question(known, reports), stop, read).await;
            let matches = answer.inspect_err(|failure| self.saved.put(&failure_key(), failure))?;
            reports.iter().zip(matches).for_each(|(report, matched)| self.saved.put(&key_of(report), &matched));
        }
        Ok(())
    }
}

fn failure_key() -> Digest {
    Digest::of(&"failure")
}

/// A report that the judge passed over is not one that matches nothing.
fn read(reply: &str, reports: usize, bugs: usize, false_findings: usize) -> Result<Vec<Match>, String> {
    #[derive(Deserialize)]
    struct Said {
        report: String,
        repeats: Vec<String>,
        #[serde(default)]
        reason: String,
    }
    let said = reply_list::<Said>(reply)?;
    let match_of = |number: usize| {
        let id = format!("R{number}");
        let [said] = said.iter().filter(|said| said.report == id).collect::<Vec<_>>()[..] else {
            return Err(format!("it needs exactly one entry for {id}"));
        };
        let mut matched = Match { reason: said.reason.clone(), ..Match::default() };
        for name in &said.repeats {
            match (0..bugs + false_findings).find(|place| *name == format!("K{}", place + 1)) {
                Some(place) if place < bugs => matched.bugs.push(place),
                Some(place) => matched.false_findings.push(place - bugs),
                None => return Err(format!("there is no remark {}", truncate(&one_line(name), 20))),
            }
        }
        Ok(matched)
    };
    (1..=reports).map(match_of).collect()
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn an_answer_must_cover_every_report_and_name_only_known_remarks() {
        let entry = |report, known| format!(r#"{{"report": "{report}", "repeats": [{known}]}}"#);
        let answer = |entries: &[String]| read(&format!("[{}]\n<done/>", entries.join(",")), 2, 1, 1);
        let matches = answer(&[entry("R2", r#""K2", "K1""#), entry("R1", "")]).unwrap();
        assert!(matches[0].bugs.is_empty());
        assert_eq!((&matches[1].bugs[..], &matches[1].false_findings[..]), (&[0][..], &[0][..]));
        assert_eq!(answer(&[entry("R1", "")]).unwrap_err(), "it needs exactly one entry for R2");
        assert_eq!(answer(&[entry("R1", r#""K3""#), entry("R2", "")]).unwrap_err(), "there is no remark K3");
    }
}
