//! Which findings triage lists.

use crate::review::{Finding, Review};

/// Whether the finding has every word of `filter`, and none that starts with `!`.
pub(super) fn admits(filter: &str, finding: &Finding, review: &Review) -> bool {
    if filter.is_empty() {
        return true;
    }
    let age = review.is_new(finding).map(|is_new| if is_new { "new" } else { "old" }.to_owned());
    let tags = [
        finding.id.to_string(),
        finding.severity().to_string(),
        finding.status().to_string(),
        format!("{:?}", finding.triage),
    ];
    let authors = finding.reports.iter().map(|report| format!("@{}", review.plan.name_of(report.by)));
    let tags: Vec<_> =
        tags.into_iter().chain(age).chain(authors).chain(finding.lead().claim.category.clone()).collect();
    let text = format!("{} {} {}", finding.lead().location(), finding.title(), finding.comment()).to_lowercase();
    let has = |word: &str| tags.iter().any(|tag| tag.eq_ignore_ascii_case(word)) || text.contains(word);
    filter
        .to_lowercase()
        .split_whitespace()
        .all(|word| word.strip_prefix('!').map_or_else(|| has(word), |word| word.is_empty() || !has(word)))
}
