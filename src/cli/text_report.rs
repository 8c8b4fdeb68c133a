//! A review and a plan as plain text. The verdict comes last, where a terminal leaves it in sight.

use std::collections::{BTreeMap, BTreeSet};

use unicode_width::UnicodeWidthStr;

use super::survey;
use crate::git::Change;
use crate::review::export::{authors, heading, labels, other_reports};
use crate::review::{FileStatus, Finding, Member, Plan, Review, SeatState, Status, Turn, Verdict};
use crate::text::{count, for_terminal, one_line, truncate};

const MAX_NAMED_FILES: usize = 12;

pub fn review(review: &Review) -> String {
    let mut parts = vec![format!("Review of {}", one_line(&heading(review)))];
    parts.extend(review.survey().map(survey::statistics));
    parts.extend(review.analysis().map(|text| format!("Analysis\n{}", indent(&text, "  "))));
    for seat in review.plan.seat_ids().filter(|seat| matches!(review.seat_state(*seat), SeatState::Failed(_))) {
        let text = review
            .turns_of(Member::Seat(seat))
            .filter(|turn| turn.failure().is_some())
            .map(Turn::text)
            .find(|text| !text.is_empty());
        let name = one_line(&review.plan.name_of(Member::Seat(seat)));
        parts.extend(
            text.map(|text| format!("{name} wrote, before it failed\n{}", indent(&truncate(&text, 1000), "  "))),
        );
    }
    let (refuted, standing): (Vec<_>, Vec<_>) =
        review.ranked().into_iter().partition(|finding| finding.status() == Status::Refuted);
    parts.extend(standing.into_iter().map(|finding| describe(review, finding)));
    if !refuted.is_empty() {
        let lines = refuted.iter().flat_map(|finding| {
            [format!("  {} ({})", title(finding), one_line(&finding.lead().location()))]
                .into_iter()
                .chain(checks(review, finding).map(|check| format!("  {check}")))
        });
        parts.push(format!("Refuted\n{}", lines.collect::<Vec<_>>().join("\n")));
    }
    let fixed: Vec<_> = review
        .fixed()
        .map(|gone| format!("  {}", one_line(&format!("{} {} ({})", gone.severity, gone.title, gone.location))))
        .collect();
    parts.extend((!fixed.is_empty()).then(|| format!("Gone since the last review\n{}", fixed.join("\n"))));
    parts.extend(review.conclusion().map(|text| format!("Conclusion\n{}", indent(&text, "  "))));
    parts.extend(review.survey().map(|plan| survey::outcome(review, plan)));
    parts.push(unread_files(review));
    if !review.turns.is_empty() {
        let rows = review
            .plan
            .members()
            .map(|member| (one_line(&review.plan.name_of(member)), review.usage_of(member).to_string()));
        parts
            .push(format!("Cost\n{}", table(rows.chain([("total".to_owned(), review.usage().to_string())]).collect())));
    }
    let notes = review.notes().map(String::from).chain(review.caveats()).map(|note| format!("! {}", one_line(&note)));
    let verdict = format!("{} · {}", review.verdict().unwrap_or(Verdict::Incomplete), review.summary());
    parts.push(notes.chain([verdict]).collect::<Vec<_>>().join("\n"));
    document(parts)
}

pub fn plan(change: &Change, plan: &Plan) -> String {
    let to_read: BTreeSet<_> = plan.shards.iter().flat_map(|shard| &shard.paths).collect();
    let files = format!("{} of {} to read", to_read.len(), count(change.files.len(), "file"));
    let seats = plan.seats.iter().map(|seat| {
        let lens = seat.lens.as_ref().map_or_else(String::new, |lens| format!(", lens: {}", truncate(lens, 40)));
        (one_line(&seat.name), format!("{} (family {}{lens})", seat.model, seat.family))
    });
    let roles = plan.roles.iter().map(|planned| (planned.role.to_string(), planned.models.join(" or ")));
    let linters = plan.linters.iter().map(|linter| (one_line(&linter.name), linter.about().to_owned()));
    let shards = plan.shards.iter().zip(1..).map(|(shard, number)| {
        let readers: Vec<_> = shard.readers.iter().map(|seat| plan.name_of(Member::Seat(*seat))).collect();
        (
            number.to_string(),
            format!(
                "{}, read by {}: {}",
                count(shard.changed_lines, "line"),
                readers.join(", "),
                name_some(&shard.paths)
            ),
        )
    });
    let notes = change.notes.iter().chain(&plan.notes).map(|note| format!("! {}\n", one_line(note)));
    let asks_first = plan.asks_first() || plan.survey.as_ref().is_some_and(|survey| survey.asks_first());
    let consent = if asks_first { "\nIt will ask first, or needs --yes." } else { "" };
    document(vec![
        format!("Plan for {} · {} · {files}", one_line(&change.title), plan.depth),
        format!("Panel\n{}", table(seats.chain(linters).chain(roles).collect())),
        if plan.rule_files.is_empty() {
            String::new()
        } else {
            one_line(&format!("Rules from {}", name_some(&plan.rule_files)))
        },
        match &plan.survey {
            Some(planned) => survey::planned(planned),
            None if plan.shards.is_empty() => String::new(),
            None => format!("Shards\n{}", table(shards.collect())),
        },
        format!(
            "{}{} = {}, before tool calls and disputes{consent}",
            notes.collect::<String>(),
            plan.arithmetic(),
            plan.cost()
        ),
    ])
}

fn title(finding: &Finding) -> String {
    format!("{} {} {}", finding.id, finding.severity(), one_line(finding.title()))
}

fn describe(review: &Review, finding: &Finding) -> String {
    let lead = finding.lead();
    let facts =
        format!("{} · {} · raised by {}", lead.location(), labels(finding).join(" · "), authors(review, finding));
    let mut lines = vec![title(finding), format!("  {}", one_line(&facts))];
    let quoted = lead.anchor.iter().flat_map(|anchor| anchor.quoted_lines());
    lines.extend(
        quoted.map(|line| format!("  {:>5} {} {}", line.shown_number(), line.kind.sign(), truncate(&line.text, 200))),
    );
    lines.push(indent(finding.comment(), "  "));
    lines.extend(finding.fix().map(|fix| format!("  Fix:\n{}", indent(fix, "          "))));
    lines.extend(reproduction(finding));
    let others = other_reports(finding).map(|report| {
        format!("{} put it as: {}. {}", review.plan.name_of(report.by), report.claim.title, report.claim.body)
    });
    lines.extend(others.map(|words| format!("  - {}", one_line(&words))).chain(checks(review, finding)));
    lines.join("\n")
}

fn reproduction(finding: &Finding) -> Vec<String> {
    let mut lines: Vec<_> = finding.reproduction.iter().map(|it| format!("  {}", one_line(&it.to_string()))).collect();
    if let Some(trial) = finding.trial() {
        let script = (format!("The script, which predicts {}", trial.script.prediction()), &trial.script.script);
        for (title, text) in [script].into_iter().chain(trial.runs.iter().map(|run| (run.to_string(), &run.output))) {
            lines.push(format!("    {}", one_line(&title)));
            lines.extend((!text.is_empty()).then(|| indent(text, "          ")));
        }
    }
    lines
}

fn checks(review: &Review, finding: &Finding) -> impl Iterator<Item = String> {
    finding.checks.iter().map(|check| {
        let location = check.location.as_ref().map_or_else(String::new, |location| format!(" ({location})"));
        format!(
            "  - {}",
            one_line(&format!("{} {}: {}{location}", review.plan.name_of(check.by), check.stance, check.reason))
        )
    })
}

fn unread_files(review: &Review) -> String {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (path, status) in &review.coverage.0 {
        match status {
            FileStatus::Reviewed => {}
            FileStatus::Skipped { reason } => {
                by_reason.entry(format!("Skipped ({reason})")).or_default().push(path.clone())
            }
            FileStatus::Unreviewed { reason } => {
                by_reason.entry(format!("UNREVIEWED ({reason})")).or_default().push(path.clone())
            }
        }
    }
    by_reason
        .iter()
        .map(|(reason, paths)| one_line(&format!("{reason}: {}", name_some(paths))))
        .collect::<Vec<_>>()
        .join("\n")
}

fn name_some(paths: &[String]) -> String {
    let (named, rest) = paths.split_at(paths.len().min(MAX_NAMED_FILES));
    named.join(", ") + &if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) }
}

pub fn table(rows: Vec<(String, String)>) -> String {
    let width = rows.iter().map(|(name, _)| name.width()).max().unwrap_or(0);
    rows.iter()
        .map(|(name, value)| format!("  {name}{}  {}", " ".repeat(width - name.width()), one_line(value)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Indented, a model's text cannot pass for a line of ours.
fn indent(text: &str, margin: &str) -> String {
    text.lines().map(|line| format!("{margin}{line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

fn document(mut parts: Vec<String>) -> String {
    parts.retain(|part| !part.is_empty());
    for_terminal(&(parts.join("\n\n") + "\n")).into_owned()
}
