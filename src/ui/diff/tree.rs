//! The changed files, each with its coverage and its findings.

use ratatui::layout::Rect;

use crate::app::{Pane, ReviewScreen};
use crate::review::{Finding, Status};
use crate::ui::canvas::{Canvas, Labels};
use crate::ui::marks;
use crate::ui::wrap::{blanks, spread};

/// Deeper folders are indented no further, so that names keep their room.
const DEEPEST: usize = 6;

pub fn draw(canvas: &mut Canvas, area: Rect, screen: &ReviewScreen, current: usize) {
    let (theme, review, diff) = (canvas.theme, &screen.review, &screen.diff);
    let mut labels = Labels::titled("Files", diff.is_on_files, theme);
    labels.top_right = marks::lines_changed(review.change.added(), review.change.removed(), theme);
    let inner = canvas.frame(area, labels);
    let selected = diff.tree.iter().rposition(|row| row.file == current).unwrap_or(0);
    let findings: Vec<_> = review.findings().map(|finding| (finding.lead().claim.path.as_ref(), finding)).collect();
    canvas.list(Pane::Files, inner, diff.tree.len(), selected, |place| {
        let (row, (cursor, ink)) = (&diff.tree[place], theme.cursor(place == selected, diff.is_on_files));
        let (path, indent) = (&review.change.files[row.file].path, blanks(row.depth.min(DEEPEST)));
        if row.is_folder {
            return spread(
                vec![cursor, indent, theme.muted.on(format!("{}/", row.name))],
                Vec::new(),
                inner.width.into(),
            );
        }
        let own =
            findings.iter().filter(|(about, finding)| *about == Some(path) && finding.status() != Status::Refuted);
        let own: Vec<&Finding> = own.map(|(_, finding)| *finding).collect();
        let worst = own.iter().map(|finding| finding.severity()).max();
        let tally = worst
            .map(|worst| vec![theme.severity(worst).on(worst.to_string()), theme.text.on(format!(" ×{}", own.len()))]);
        let covered =
            review.coverage.0.get(path).map_or_else(|| blanks(2), |status| marks::coverage(status, review, theme).0);
        spread(vec![cursor, indent, covered, ink.on(&row.name)], tally.unwrap_or_default(), inner.width.into())
    });
}
