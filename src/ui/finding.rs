//! One finding in full: its code, its comment, its fix, and what each member said.

use ratatui::layout::Size;
use ratatui::text::Span;

use super::theme::Theme;
use super::wrap::{Row, blanks, hang, wrap, wrap_behind};
use super::{markdown, marks, reproduction};
use crate::git::{LineKind, Remark};
use crate::review::export::{labels, other_reports};
use crate::review::{Anchor, Check, Finding, Report, Review, Triage};
use crate::text::{for_terminal, one_line};

/// The lower the pane, the fewer lines stand around the quoted code, so that the comment is in view without scrolling.
pub fn rows(finding: &Finding, review: &Review, size: Size, theme: &Theme) -> Vec<Row> {
    let (width, around) = (usize::from(size.width), usize::from(size.height / 7).max(1));
    let lead = finding.lead();
    let path = lead.claim.path.as_deref().unwrap_or_default();
    let mut tags = labels(finding).into_iter();
    let mut about: Vec<_> =
        tags.next().map(|status| marks::status_ink(finding.status(), theme).on(status)).into_iter().collect();
    let edited = finding.edited_comment.is_some().then(|| "edited by you".to_owned());
    let regraded = finding.set_severity.map(|_| "severity set by you".to_owned());
    about.extend(
        tags.chain(lead.claim.category.clone())
            .chain(edited)
            .chain(regraded)
            .map(|tag| theme.muted.on(format!(" · {tag}"))),
    );

    let title = hang(
        &[marks::severity(finding, theme), blanks(1)],
        &marks::with_code(finding.title(), theme.strong, theme),
        width,
    );
    let code = match (&lead.anchor, &lead.claim.quote) {
        (Some(anchor), _) => excerpt(anchor, around, path, width, theme),
        (None, Some(quote)) => {
            snippet("Quoted, but not found in the code", theme.warning.on("? "), quote, path, width, theme)
        }
        (None, None) => Vec::new(),
    };
    let fix = match (finding.replacement(), &lead.anchor) {
        (Some(lines), Some(anchor)) => Some(preview(finding, anchor, &lines, width, theme)),
        _ => lead.claim.fix.as_ref().map(|fix| snippet("Suggested fix", theme.added.on("+ "), fix, path, width, theme)),
    };
    let thread = finding.url.as_ref().map(|url| {
        let (mark, _) = marks::decision(Triage::Posted, theme);
        hang(&[mark, blanks(1)], &[theme.muted.on("On the pull request: "), theme.markdown.link.on(url)], width)
    });
    let replies =
        review.change.remarks.iter().filter(|remark| finding.url.is_some() && remark.replies_to == finding.url);
    let replies = replies.flat_map(|Remark { author, text, .. }| {
        hang(
            &[blanks(2)],
            &[theme.strong.on(author), theme.muted.on(" replied: "), theme.text.on(one_line(text))],
            width,
        )
    });
    // Someone else may have resolved its thread, and the reason then names them.
    let dismisser = if finding.url.is_some() { "Dismissed" } else { "You dismissed it" };
    let dismissal =
        finding.dismissal_reason.as_ref().map(|reason| marks::note(&format!("{dismisser}: {reason}"), width, theme));
    let reports = finding.reports.iter().flat_map(|report| report_rows(report, finding, review, width, theme));
    let checks = finding.checks.iter().flat_map(|check| check_rows(check, review, width, theme));
    let mut sections = vec![
        [title, hang(&[blanks(3)], &about, width)].concat(),
        thread.into_iter().flatten().chain(replies).chain(dismissal.into_iter().flatten()).collect(),
        code,
        markdown::render(finding.comment(), width, theme),
        fix.unwrap_or_default(),
        finding.reproduction.iter().flat_map(|tried| reproduction::rows(tried, width, theme)).collect(),
        reports.chain(checks).collect(),
    ];
    sections.retain(|section| !section.is_empty());
    sections.join(&Row::default())
}

/// Without the indentation that all of them share.
fn dedent<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let lines: Vec<_> = lines.map(for_terminal).collect();
    let indents = lines.iter().filter_map(|line| line.find(|c| c != ' '));
    let shared = indents.min().unwrap_or(0);
    lines.iter().map(|line| line.get(shared..).unwrap_or_default().to_owned()).collect()
}

fn excerpt(anchor: &Anchor, around: usize, path: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let texts = dedent(anchor.excerpt.iter().map(|line| line.text.as_str()));
    let lines = || anchor.excerpt.iter().zip(&texts);
    // A removed line would throw the grammar off, and its own colour says more than syntax could.
    let standing = lines().filter(|(line, _)| line.kind != LineKind::Removed).map(|(_, text)| text.as_str());
    let mut highlighted = theme.syntax.highlight(path, standing).into_iter();
    let digits = anchor.excerpt.iter().map(|line| line.shown_number().to_string().len()).max().unwrap_or(0);
    let rows = lines().map(|(line, text)| {
        let (sign, code) = match line.kind {
            LineKind::Removed => (theme.removed, vec![theme.removed.on(text)]),
            LineKind::Added | LineKind::Context => (theme.added, highlighted.next().unwrap_or_default()),
        };
        let (bar, ink) =
            if anchor.covers(line) { (theme.accent.on("▌"), theme.selected) } else { (blanks(1), theme.muted) };
        let gutter = [
            bar.clone(),
            ink.on(format!("{:>digits$} ", line.shown_number())),
            sign.on(format!("{} ", line.kind.sign())),
        ];
        wrap_behind(&gutter, &[bar, blanks(digits + 5)], &code, width)
    });
    let first = anchor.excerpt.iter().position(|line| anchor.covers(line)).unwrap_or(0);
    let last = anchor.excerpt.iter().rposition(|line| anchor.covers(line)).unwrap_or(first);
    // Every line is highlighted, shown or not, because the grammar needs those above.
    let rows: Vec<_> = rows.take(last + around + 1).collect();
    rows.into_iter().skip(first.saturating_sub(around)).flatten().collect()
}

/// Exactly what applying the fix does to the file.
fn preview(finding: &Finding, anchor: &Anchor, replacement: &[String], width: usize, theme: &Theme) -> Vec<Row> {
    let mut removed =
        dedent(anchor.quoted_lines().map(|line| line.text.as_str()).chain(replacement.iter().map(String::as_str)));
    let added = removed.split_off(removed.len() - replacement.len());
    let added = theme
        .syntax
        .highlight(finding.lead().claim.path.as_deref().unwrap_or_default(), added.iter().map(String::as_str));
    let lines = removed.iter().map(|line| (theme.removed.on("- "), vec![theme.removed.on(line)]));
    let lines = lines.chain(added.into_iter().map(|line| (theme.added.on("+ "), line)));
    let title = if finding.is_fix_applied { theme.good.on("✓ Fix applied") } else { theme.muted.on("Suggested fix") };
    std::iter::once(title.into())
        .chain(lines.flat_map(|(sign, line)| wrap_behind(&[sign], &[blanks(4)], &line, width)))
        .collect()
}

pub fn snippet(title: &str, sign: Span<'static>, code: &str, path: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let lines = dedent(code.lines());
    let mut rows = wrap(
        &[theme.muted.on(title), theme.muted.on(if lines.is_empty() { ": remove the quoted code" } else { "" })],
        width,
    );
    for line in theme.syntax.highlight(path, lines.iter().map(String::as_str)) {
        rows.extend(wrap_behind(std::slice::from_ref(&sign), &[blanks(4)], &line, width));
    }
    rows
}

/// A report's own words show unless they are the comment above, so that a wrong merge or an edit hides nothing.
fn report_rows(report: &Report, finding: &Finding, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let is_lead = std::ptr::eq(report, finding.lead());
    let differs = other_reports(finding).any(|other| std::ptr::eq(other, report));
    let mut said = vec![
        marks::name(report.by, &review.plan, theme),
        theme.muted.on(format!(" raised it as {}", report.claim.severity)),
    ];
    if report.location() != finding.lead().location() {
        said.push(theme.muted.on(format!(" at {}", report.location())));
    }
    if differs {
        said.extend(marks::with_code(&format!(": {}", report.claim.title), theme.text, theme));
    }
    let mut rows = hang(&[theme.member(report.by).on(marks::RAISED), blanks(1)], &said, width);
    if differs || (is_lead && finding.edited_comment.is_some()) {
        let inner = width.saturating_sub(2);
        let mut words = markdown::render(&report.claim.body, inner, theme);
        if let Some(fix) = report.claim.fix.as_ref().filter(|_| report.claim.fix != finding.lead().claim.fix) {
            let path = report.claim.path.as_deref().unwrap_or_default();
            words.extend(snippet("Its fix", theme.added.on("+ "), fix, path, inner, theme));
        }
        rows.extend(words.into_iter().map(|row| Row::from([vec![blanks(2)], row.spans].concat())));
    }
    rows
}

fn check_rows(check: &Check, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let mut said = vec![marks::name(check.by, &review.plan, theme), theme.muted.on(format!(" {}", check.stance))];
    if !check.reason.is_empty() {
        said.extend(marks::with_code(&format!(": {}", check.reason), theme.text, theme));
    }
    let mut rows = hang(&[marks::stance(check.stance, theme), blanks(1)], &said, width);
    if let Some(quote) = &check.quote {
        let place = check.location.as_ref().map(|location| theme.muted.on(format!("{location}  ")));
        let evidence: Vec<_> = place.into_iter().chain([theme.markdown.code.on(one_line(quote))]).collect();
        rows.extend(hang(&[blanks(2)], &evidence, width));
    }
    rows
}
