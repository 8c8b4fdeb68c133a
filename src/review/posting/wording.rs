//! A finding, as Markdown for a forge.

use super::Words;
use super::proof::proof;
use crate::review::{Finding, Member, Review, Stance, Status};
use crate::text::comment::{line, prose, sentence};
use crate::text::markdown::{code, fenced};
use crate::text::{secrets, truncate};

pub const MAX_FIX_BYTES: usize = 8000;

/// `**P1** Division by zero`
pub fn headline(finding: &Finding) -> String {
    format!("**{}** {}", finding.severity(), line(finding.title()))
}

pub fn location(finding: &Finding, words: &Words) -> String {
    let lead = finding.lead();
    if lead.claim.path.is_some() { code(&truncate(&lead.location(), 300)) } else { words.whole_change.to_string() }
}

/// `confirmed · question`
pub fn labels(finding: &Finding, words: &Words) -> Vec<String> {
    let is_by_a_model = !finding.is_by(Member::User) && !finding.is_by(Member::KeyScan);
    let labels = [
        (is_by_a_model, words.status(finding.status())),
        (finding.is_reproduced(), &words.reproduced),
        (finding.is_question(), &words.question),
        (finding.is_pre_existing(), &words.pre_existing),
        (finding.lead().is_misquoted(), &words.misquoted),
    ];
    labels.into_iter().filter(|(applies, _)| *applies).map(|(_, label)| label.to_string()).collect()
}

pub fn thread(finding: &Finding, review: &Review, words: &Words, shows_fix: bool) -> String {
    let seats =
        finding.reports.iter().map(|report| report.by).filter(|by| matches!(by, Member::Seat(_) | Member::Linter(_)));
    let mut seats: Vec<_> = seats.map(|seat| line(&review.plan.name_of(seat))).collect();
    seats.sort();
    seats.dedup();
    let mut footer = labels(finding, words);
    footer.extend((!seats.is_empty()).then(|| words.raised_by.with(&[&seats.join(", ")])));
    let footer = (!footer.is_empty()).then(|| format!("\n\n_{}_", footer.join(" · ")));
    format!("{}\n\n{}{}", headline(finding), argument(finding, words, shows_fix), footer.unwrap_or_default())
}

/// The comment, and what a reader needs beside it.
pub fn argument(finding: &Finding, words: &Words, shows_fix: bool) -> String {
    let mut parts = vec![prose(finding.comment())];
    let objection = finding.checks.iter().find(|check| check.stance == Stance::Refute && !check.reason.is_empty());
    parts.extend(
        objection
            .filter(|_| finding.status() >= Status::Disputed)
            .map(|check| format!("> {}: {}", words.objection, sentence(&check.reason))),
    );
    let fix = finding.replacement().map(|lines| lines.join("\n")).or(finding.lead().claim.fix.clone());
    let fix = fix.filter(|fix| {
        shows_fix
            && !finding.has_failed_fix()
            && fix.len() <= MAX_FIX_BYTES
            && !secrets::mask(fix).contains(secrets::MASK)
    });
    parts.extend(fix.map(|fix| format!("{}:\n\n{}", words.suggested_fix, fenced("", &fix))));
    parts.extend(finding.trial().map(|trial| proof(trial, words)));
    parts.join("\n\n")
}
