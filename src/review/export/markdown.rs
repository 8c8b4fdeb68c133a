use super::{authors, features, heading, labels, other_reports};
use crate::review::{FileStatus, Finding, Review, Status, Triage, Verdict};
use crate::text::markdown::{code, fenced, inert, plain};
use crate::text::{count, one_line};

/// The whole review.
pub fn report_markdown(review: &Review) -> String {
    if let Some(text) = super::purpose_markdown(review) {
        return text;
    }
    let verdict = review.verdict().unwrap_or(Verdict::Incomplete);
    let mut parts =
        vec![format!("# Review of {}", plain(&heading(review))), format!("**{verdict}** · {}", review.summary())];
    parts.push(bullets(review.caveats().iter().map(String::as_str).chain(review.notes()).map(plain)));
    parts.extend(review.conclusion().map(|text| format!("## Conclusion\n\n{}", inert(&text))));

    let (refuted, mut standing): (Vec<_>, Vec<_>) =
        review.ranked().into_iter().partition(|finding| finding.status() == Status::Refuted);
    let dismissed = standing.extract_if(.., |finding| finding.triage == Triage::Dismissed).collect();
    if let Some(survey) = review.survey() {
        parts.extend(features::by_feature(review, survey, std::mem::take(&mut standing)));
    }
    for (title, findings) in [("## Findings", standing), ("## Dismissed", dismissed), ("## Refuted", refuted)] {
        parts.extend((!findings.is_empty()).then(|| title.to_owned()));
        parts.extend(findings.into_iter().flat_map(|finding| [describe(finding), testimony(review, finding)]));
    }
    parts.extend(
        review.analysis().filter(|_| review.survey().is_none()).map(|text| format!("## Analysis\n\n{}", inert(&text))),
    );

    let unread = bullets(review.coverage.0.iter().filter_map(|(path, status)| match status {
        FileStatus::Reviewed => None,
        FileStatus::Skipped { reason } => Some(format!("{}: skipped, {}", code(path), plain(reason))),
        FileStatus::Unreviewed { reason } => Some(format!("{}: **unreviewed**, {}", code(path), plain(reason))),
    }));
    parts.extend((!unread.is_empty()).then(|| format!("## Files not reviewed\n\n{unread}")));
    if !review.turns.is_empty() {
        let spent = review
            .plan
            .members()
            .map(|member| format!("{}: {}", plain(&review.plan.name_of(member)), review.usage_of(member)));
        parts.push(format!("## Cost\n\n{}", bullets(spent.chain([format!("**Total: {}**", review.usage())]))));
    }
    document(parts)
}

/// The findings that the user queued, for a colleague or a coding agent.
pub fn queue_markdown(review: &Review) -> String {
    let queued: Vec<_> = review.ranked().into_iter().filter(|finding| finding.triage == Triage::Queued).collect();
    let title = format!("# {} on {}", count(queued.len(), "finding"), plain(&heading(review)));
    document(std::iter::once(title).chain(queued.into_iter().map(describe)).collect())
}

pub(super) fn describe(finding: &Finding) -> String {
    let lead = finding.lead();
    let mut parts = vec![
        format!("### {} {}", finding.severity(), plain(finding.title())),
        format!("{} · {} · {}", finding.id, code(&lead.location()), labels(finding).join(" · ")),
    ];
    if let Some(anchor) = &lead.anchor {
        let lines: Vec<_> = anchor.quoted_lines().map(|line| format!("{}{}", line.kind.sign(), line.text)).collect();
        parts.push(fenced("diff", &lines.join("\n")));
    }
    parts.push(inert(finding.comment()));
    parts.extend(finding.fix().map(|fix| format!("Replace the quoted code with:\n\n{}", fenced("", fix))));
    parts.extend(finding.dismissal_reason.as_ref().map(|reason| format!("Dismissed: {}", plain(reason))));
    parts.extend(finding.reproduction.as_ref().map(|reproduction| plain(&reproduction.to_string())));
    if let Some(trial) = finding.trial() {
        parts.push(format!("The script, which predicts {}:", plain(&trial.script.prediction())));
        parts.push(fenced("sh", &trial.script.script));
        for run in &trial.runs {
            parts.push(run.to_string());
            parts.extend((!run.output.is_empty()).then(|| fenced("text", &run.output)));
        }
    }
    parts.join("\n\n")
}

pub(super) fn testimony(review: &Review, finding: &Finding) -> String {
    let name = |member| plain(&review.plan.name_of(member));
    let others = other_reports(finding).map(|report| {
        format!(
            "{} put it as: {}. {}",
            name(report.by),
            plain(&report.claim.title),
            inert(&one_line(&report.claim.body))
        )
    });
    let checks = finding.checks.iter().map(|check| {
        let location = check.location.as_ref().map_or_else(String::new, |location| format!(" ({})", code(location)));
        format!("{} {}: {}{location}", name(check.by), check.stance, inert(&one_line(&check.reason)))
    });
    // Checks may speak of it by those.
    let other_ids: String = review.folded_into(finding).map(|id| format!(", also as {id}")).collect();
    bullets(
        std::iter::once(format!("Raised by {}{other_ids}", plain(&authors(review, finding))))
            .chain(others)
            .chain(checks),
    )
}

pub(super) fn bullets(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn document(mut parts: Vec<String>) -> String {
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}
