//! A finding under the line that it is about.

use crate::review::{Finding, Review, Stance, Triage};
use crate::ui::theme::Theme;
use crate::ui::wrap::{Row, blanks, hang, wrap};
use crate::ui::{markdown, marks};

const INDENT: usize = 3;
const WIDEST_TEXT: usize = 100;
/// Triage shows the rest.
const COMMENT_ROWS: usize = 4;

pub fn rows(finding: &Finding, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let width = width.saturating_sub(INDENT + 2).min(WIDEST_TEXT);
    let mut title = marks::with_code(finding.title(), theme.strong, theme);
    title.extend([
        theme.muted.on(format!(" · {} · ", finding.lead().location())),
        marks::status_ink(finding.status(), theme).on(finding.status().to_string()),
    ]);
    if finding.is_fix_applied {
        title.extend([theme.muted.on(" · "), theme.good.on("fix applied")]);
    }
    if finding.triage != Triage::Undecided {
        title.extend([theme.muted.on(" · "), marks::decision(finding.triage, theme).1]);
    }
    let mut rows = hang(&[marks::severity(finding, theme), theme.muted.on(format!(" {} ", finding.id))], &title, width);
    if matches!(finding.triage, Triage::Undecided | Triage::Queued) {
        let mut comment = markdown::render(finding.comment(), width, theme);
        if comment.len() > COMMENT_ROWS {
            comment.splice(COMMENT_ROWS - 1.., [theme.muted.on("…").into()]);
        }
        rows.extend(comment);
        let voice =
            |mark, by, said: String| [mark, blanks(1), marks::name(by, &review.plan, theme), theme.muted.on(said)];
        let raised = finding
            .reports
            .iter()
            .map(|report| voice(theme.member(report.by).on(marks::RAISED), report.by, " raised it  ".to_owned()));
        let (against, others): (Vec<_>, Vec<_>) =
            finding.checks.iter().partition(|check| check.stance == Stance::Refute);
        let checked = others
            .iter()
            .map(|check| voice(marks::stance(check.stance, theme), check.by, format!(" {}  ", check.stance)));
        rows.extend(wrap(&raised.chain(checked).flatten().collect::<Vec<_>>(), width));
        for check in against {
            let said =
                voice(marks::stance(check.stance, theme), check.by, format!(" {}: {}", check.stance, check.reason));
            rows.extend(wrap(&said, width).into_iter().take(COMMENT_ROWS));
        }
    }
    let bar = vec![blanks(INDENT), theme.severity(finding.severity()).on("▌"), blanks(1)];
    rows.into_iter().map(|row| [bar.clone(), row.spans].concat().into()).collect()
}
