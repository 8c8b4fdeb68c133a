//! Small pieces that read the same on every screen. Each says in a word or mark what its colour says.

use ratatui::text::Span;

use super::theme::{Ink, Theme};
use super::wrap::{Row, Spans, hang, wrap};
use crate::git::{Change, ChangedFile};
use crate::review::{FileStatus, Finding, Member, Plan, Review, Stage, Stance, Status, Triage, Verdict};
use crate::text::count;

pub const RAISED: &str = "●";

pub fn stance(stance: Stance, theme: &Theme) -> Span<'static> {
    match stance {
        Stance::Confirm => theme.good.on("✓"),
        Stance::Refute => theme.bad.on("✗"),
        Stance::Unsure => theme.warning.on("?"),
        Stance::Duplicate => theme.muted.on("="),
        Stance::Withdraw => theme.muted.on("○"),
    }
}

/// Those who can raise or check a finding.
pub fn checkers(plan: &Plan) -> Vec<Member> {
    plan.workers().filter(|member| matches!(*member, Member::Seat(_) | Member::VERIFIER | Member::Linter(_))).collect()
}

/// Where one member stands on a finding.
pub fn position(finding: &Finding, member: Member, theme: &Theme) -> Span<'static> {
    match finding.check_by(member).map(|check| check.stance) {
        Some(said @ (Stance::Withdraw | Stance::Refute)) => stance(said, theme),
        _ if finding.is_by(member) => theme.member(member).on(RAISED),
        Some(said) => stance(said, theme),
        None => theme.muted.on("·"),
    }
}

pub fn status_ink(status: Status, theme: &Theme) -> Ink {
    match status {
        Status::Confirmed => theme.good,
        Status::Disputed => theme.warning,
        Status::Unchecked | Status::Refuted => theme.muted,
    }
}

pub fn verdict_ink(verdict: Verdict, theme: &Theme) -> Ink {
    match verdict {
        Verdict::Block => theme.bad,
        Verdict::Empty | Verdict::Incomplete => theme.warning,
        Verdict::Pass | Verdict::Done => theme.good,
    }
}

pub fn decision(triage: Triage, theme: &Theme) -> (Span<'static>, Span<'static>) {
    let (ink, mark, word) = match triage {
        Triage::Undecided => (theme.text, " ", ""),
        Triage::Queued => (theme.good, "↑", "queued"),
        Triage::Posted => (theme.good, "⇈", "posted"),
        Triage::Skipped => (theme.muted, "–", "skipped"),
        Triage::Dismissed => (theme.muted, "×", "dismissed"),
    };
    (ink.on(mark), ink.on(word))
}

pub fn severity(finding: &Finding, theme: &Theme) -> Span<'static> {
    let ink = if finding.status() == Status::Refuted { theme.muted } else { theme.severity(finding.severity()) };
    ink.on(finding.severity().to_string())
}

pub fn name(member: Member, plan: &Plan, theme: &Theme) -> Span<'static> {
    theme.member(member).bold().on(plan.name_of(member))
}

/// One line of a model's words, with what it put between backticks shown as code.
pub fn with_code(text: &str, ink: Ink, theme: &Theme) -> Spans {
    if !text.matches('`').count().is_multiple_of(2) {
        return vec![ink.on(text)];
    }
    text.split('`')
        .zip([ink, ink.with(theme.markdown.code)].into_iter().cycle())
        .map(|(part, ink)| ink.on(part))
        .collect()
}

pub fn lines_changed(added: u32, removed: u32, theme: &Theme) -> Spans {
    vec![theme.added.on(format!("+{added}")), theme.removed.on(format!(" −{removed}"))]
}

/// What happened to a file besides edits, and why no seat is given it.
pub fn file_remarks(file: &ChangedFile) -> Vec<String> {
    file.remarks().into_iter().chain(file.omission.map(|omission| format!("left out: {omission}"))).collect()
}

/// Whether a file was reviewed, and if not, why.
pub fn coverage(status: &FileStatus, review: &Review, theme: &Theme) -> (Span<'static>, Span<'static>) {
    let is_reading = review.stage <= Stage::FirstPass;
    match status {
        FileStatus::Reviewed => (theme.good.on("✓ "), theme.text.on("")),
        FileStatus::Skipped { reason } => (theme.muted.on("– "), theme.muted.on(format!("skipped: {reason}"))),
        FileStatus::Unreviewed { .. } if is_reading => (theme.muted.on("○ "), theme.muted.on("not read yet")),
        FileStatus::Unreviewed { reason } => (theme.bad.on("✗ "), theme.bad.on(format!("unreviewed: {reason}"))),
    }
}

/// `9 files +290 −91`
pub fn size(change: &Change, theme: &Theme) -> Spans {
    match change.files.len() {
        0 => vec![theme.muted.on("no changes")],
        files => {
            [vec![theme.muted.on(count(files, "file") + " ")], lines_changed(change.added(), change.removed(), theme)]
                .concat()
        }
    }
}

/// What failed, and under it what to do.
pub fn trouble(message: &str, hint: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let hint = if hint.is_empty() { Vec::new() } else { hang(&[theme.text.on("  ")], &[theme.text.on(hint)], width) };
    [hang(&[theme.bad.on("✗ ")], &[theme.bad.on(message)], width), hint].concat()
}

pub fn caveat(text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    hang(&[theme.warning.bold().on("! ")], &[theme.text.on(text)], width)
}

pub fn note(text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    hang(&[theme.muted.on("· ")], &[theme.muted.on(text)], width)
}

/// A plan's arithmetic, its cost and its notes.
pub fn plan(plan: &Plan, width: usize, theme: &Theme) -> Vec<Row> {
    let sums = [plan.arithmetic(), plan.cost()].into_iter().flat_map(|sum| wrap(&[theme.text.on(sum)], width));
    sums.chain(plan.notes.iter().flat_map(|text| note(text, width, theme))).collect()
}
