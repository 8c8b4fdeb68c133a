//! The figures of an evaluation. As JSON, this is what `eval` prints.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::figures::Sample;
use super::tally::counted;
use super::{Checking, Contender, Difference, Figure, Known, Match, Metric, Outcome, Results, VariantResults};
use crate::config::Severity;
use crate::providers::Usage;
use crate::review::{FindingId, Review, Status};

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
    /// What its reviews said of themselves, such as a seat that was left out.
    pub notes: BTreeSet<String>,
    pub cases: Vec<CaseCard>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub contender: Contender,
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
    /// A seat or a linter.
    pub by: String,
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
        let reviews = || outcomes.iter().flat_map(|outcome| &outcome.judged).map(|judged| &judged.review);
        let seats = reviews().flat_map(|review| &review.plan.seats).map(|seat| Contender::Seat(seat.name.clone()));
        let linters = reviews().flat_map(|review| &review.plan.linters).map(|it| Contender::Linter(it.name.clone()));
        let mut contenders = vec![Contender::Panel];
        for contender in seats.chain(linters) {
            if !contenders.contains(&contender) {
                contenders.push(contender);
            }
        }
        let tallies = |contender: &Contender, checking| -> Vec<_> {
            outcomes.iter().filter_map(|outcome| outcome.tally(contender, checking, least)).collect()
        };
        let row = |contender: &Contender, checking| {
            let cases = tallies(contender, checking);
            let (count, sample) = (cases.len(), Sample::new(cases));
            let has_effort = match contender {
                Contender::Panel => true,
                // What checking costs cannot be shared out among the seats.
                Contender::Seat(_) => checking == Checking::Before,
                // It costs nothing, and its turn ends only with the seats' first pass.
                Contender::Linter(_) => false,
            };
            let metrics = Metric::ALL.into_iter().filter(|metric| has_effort || !metric.is_effort());
            let figures = metrics.filter_map(|metric| Some((metric, sample.figure(metric)?))).collect();
            Row { contender: contender.clone(), checking, cases: count, figures }
        };
        let found = tallies(&Contender::Panel, Checking::After).iter().map(|tally| tally.found).sum();
        Self {
            name: name.clone(),
            rows: contenders.iter().flat_map(|who| [row(who, Checking::Before), row(who, Checking::After)]).collect(),
            notes: reviews().flat_map(Review::notes).map(String::from).collect(),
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
                    by: judged.review.plan.name_of(report.by),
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
    let tally = |outcome: &Outcome| outcome.tally(&Contender::Panel, checking, least);
    let (from, to): (Vec<_>, Vec<_>) = pairs.filter_map(|(from, to)| tally(from).zip(tally(to))).unzip();
    let (cases, from, to) = (from.len(), Sample::new(from), Sample::new(to));
    let differences = Metric::ALL.into_iter().filter_map(|metric| Some((metric, to.less(&from, metric)?))).collect();
    Comparison { variant: other.name.clone(), checking, cases, differences }
}
