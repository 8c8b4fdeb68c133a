//! The figures of an evaluation. As JSON, this is what `eval` prints.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::Sample;
use super::tally::counted;
use super::{Checking, Difference, Figure, Known, Match, Metric, Outcome, Results, VariantResults};
use crate::config::Severity;
use crate::providers::Usage;
use crate::review::{FindingId, Status};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Scorecard {
    pub version: u32,
    pub id: String,
    pub judge: String,
    pub matches: &'static str,
    /// Milder findings do not count.
    pub least_severity: Severity,
    pub variants: Vec<VariantCard>,
    /// Of each later variant's panel with the first's, before and after checking.
    pub comparisons: Vec<Comparison>,
    pub damaged: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct VariantCard {
    pub name: String,
    pub rows: Vec<Row>,
    /// Bugs found after checking, of the bugs of all cases: those of an unscored case count as missed.
    pub found_of_all: [usize; 2],
    pub reviewing: Usage,
    pub judging: Usage,
    pub cases: Vec<CaseCard>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    /// `None` for the panel.
    pub seat: Option<String>,
    pub checking: Checking,
    pub cases: usize,
    /// Without those that have nothing to divide by.
    #[serde(flatten)]
    pub figures: BTreeMap<Metric, Figure>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub variant: String,
    pub checking: Checking,
    pub cases: usize,
    #[serde(flatten)]
    pub differences: BTreeMap<Metric, Difference>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CaseCard {
    pub name: String,
    /// Why it is in no figure.
    pub unscored: Option<String>,
    pub bugs: Vec<Known>,
    pub false_findings: Vec<Known>,
    pub reports: Vec<ReportCard>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ReportCard {
    pub finding: FindingId,
    pub status: Status,
    pub seat: String,
    pub location: String,
    pub title: String,
    /// Whether it counts for the panel after checking.
    pub stands: bool,
    #[serde(rename = "match")]
    pub matched: Match,
}

impl Scorecard {
    pub fn of(results: &Results, least: Severity) -> Self {
        let comparisons = results.variants.iter().skip(1).flat_map(|variant| {
            [Checking::Before, Checking::After].map(|checking| compare(&results.variants[0], variant, checking, least))
        });
        Self {
            version: 1,
            id: results.id.clone(),
            judge: results.judge.clone(),
            matches: "model-labelled",
            least_severity: least,
            variants: results.variants.iter().map(|variant| VariantCard::of(variant, least)).collect(),
            comparisons: comparisons.collect(),
            damaged: results.damaged.clone(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.variants.iter().flat_map(|variant| &variant.cases).all(|case| case.unscored.is_none())
    }
}

impl VariantCard {
    fn of(VariantResults { name, outcomes }: &VariantResults, least: Severity) -> Self {
        let mut seats = vec![None];
        for seat in outcomes.iter().flat_map(|outcome| &outcome.judged).flat_map(|judged| &judged.review.plan.seats) {
            if !seats.contains(&Some(seat.name.as_str())) {
                seats.push(Some(&seat.name));
            }
        }
        let tallies = |seat, checking| outcomes.iter().filter_map(move |outcome| outcome.tally(seat, checking, least));
        let row = |seat, checking| {
            let cases: Vec<_> = tallies(seat, checking).collect();
            let (count, sample) = (cases.len(), Sample::new(cases));
            // What checking costs cannot be shared out among the seats.
            let has_effort = seat.is_none() || checking == Checking::Before;
            let metrics = Metric::ALL.into_iter().filter(|metric| has_effort || !metric.is_effort());
            let figures = metrics.filter_map(|metric| Some((metric, sample.figure(metric)?))).collect();
            Row { seat: seat.map(String::from), checking, cases: count, figures }
        };
        let found = tallies(None, Checking::After).map(|tally| tally.found).sum();
        Self {
            name: name.clone(),
            rows: seats
                .into_iter()
                .flat_map(|seat| [row(seat, Checking::Before), row(seat, Checking::After)])
                .collect(),
            found_of_all: [found, outcomes.iter().map(|outcome| outcome.bugs.len()).sum()],
            reviewing: outcomes.iter().map(|outcome| outcome.reviewing).sum(),
            judging: outcomes.iter().map(|outcome| outcome.judging).sum(),
            cases: outcomes.iter().map(|outcome| CaseCard::of(outcome, least)).collect(),
        }
    }
}

impl CaseCard {
    fn of(outcome: &Outcome, least: Severity) -> Self {
        let mut reports = Vec::new();
        if let Ok(judged) = &outcome.judged {
            for finding in judged.review.findings() {
                reports.extend(finding.reports.iter().map(|report| ReportCard {
                    finding: finding.id,
                    status: finding.status(),
                    seat: judged.review.plan.name_of(report.by),
                    location: report.location(),
                    title: report.claim.title.clone(),
                    stands: counted(finding, None, Checking::After, least).any(|counted| counted == report),
                    matched: judged.match_of(report).clone(),
                }));
            }
        }
        Self {
            name: outcome.case.clone(),
            unscored: outcome.judged.as_ref().err().cloned(),
            bugs: outcome.bugs.clone(),
            false_findings: outcome.false_findings.clone(),
            reports,
        }
    }
}

fn compare(first: &VariantResults, other: &VariantResults, checking: Checking, least: Severity) -> Comparison {
    let pairs = first.outcomes.iter().zip(&other.outcomes);
    let (from, to): (Vec<_>, Vec<_>) =
        pairs.filter_map(|(from, to)| from.tally(None, checking, least).zip(to.tally(None, checking, least))).unzip();
    let (cases, from, to) = (from.len(), Sample::new(from), Sample::new(to));
    let differences = Metric::ALL.into_iter().filter_map(|metric| Some((metric, to.less(&from, metric)?))).collect();
    Comparison { variant: other.name.clone(), checking, cases, differences }
}
