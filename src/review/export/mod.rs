//! A review, written out for programs and for people.

mod alerts;
mod code_quality;
mod features;
mod json;
mod markdown;
mod purposes;
mod sarif;

pub use code_quality::CodeQualityReport;
pub use features::JsonSurvey;
pub use json::{JsonFinding, JsonReport};
pub use markdown::{queue_markdown, report_markdown};
pub use purposes::{PurposeReport, purpose_markdown};
pub use sarif::sarif_log;

use super::{Finding, Review};

/// The words that qualify a finding: `confirmed`, `question`, `not found in the code`.
pub fn labels(finding: &Finding) -> Vec<String> {
    let lead = finding.lead();
    let flags = [
        (finding.is_reproduced(), "reproduced"),
        (finding.triage == super::Triage::Dismissed, "dismissed"),
        (finding.is_fix_applied, "fix applied"),
        (finding.is_question(), "question"),
        (finding.is_pre_existing(), "pre-existing"),
        (lead.is_misquoted(), "not found in the code"),
        (lead.anchor.as_ref().is_some_and(|anchor| anchor.side == crate::git::Side::Old), "removed code"),
        (finding.reports.iter().all(|report| report.carried), "from the last review"),
    ];
    let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.to_owned());
    std::iter::once(finding.status().to_string()).chain(flags).collect()
}

/// The names of those who raised a finding.
pub fn authors(review: &Review, finding: &Finding) -> String {
    let members: std::collections::BTreeSet<_> = finding.reports.iter().map(|report| report.by).collect();
    members.into_iter().map(|member| review.plan.name_of(member)).collect::<Vec<_>>().join(", ")
}

/// What was compared with what: `feature → main (a41f9c2..77b0e1d, uncommitted work included)`.
pub fn heading(review: &Review) -> String {
    let change = &review.change;
    if change.head.is_none() {
        return change.title.clone();
    }
    let ids: Vec<_> = change.base.into_iter().chain(change.head).map(|id| id.short()).collect();
    let disk = if change.includes_uncommitted { ", uncommitted work included" } else { "" };
    format!("{} ({}{disk})", change.title, ids.join(".."))
}

/// The reports that say something other than the lead does. A wrong merge must not hide them.
pub fn other_reports(finding: &Finding) -> impl Iterator<Item = &super::Report> {
    let lead = &finding.lead().claim;
    finding.reports.iter().filter(move |report| report.claim.title != lead.title || report.claim.body != lead.body)
}
