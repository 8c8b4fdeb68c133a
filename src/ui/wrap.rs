//! Fitting styled text to a width, measured in cells and cut between graphemes.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::truncate;

pub type Row = Line<'static>;
pub type Spans = Vec<Span<'static>>;

/// Behind a deep margin text is clipped, which beats a row for every letter.
const LEAST_ROOM: usize = 4;

pub fn width_of(spans: &[Span]) -> usize {
    spans.iter().map(Span::width).sum()
}

pub fn blanks(cells: usize) -> Span<'static> {
    Span::raw(" ".repeat(cells))
}

pub fn wrap(spans: &[Span<'static>], width: usize) -> Vec<Row> {
    wrap_behind(&[], &[], spans, width)
}

/// Wraps `spans` after `lead`, and lines the later rows up under the first.
pub fn hang(lead: &[Span<'static>], spans: &[Span<'static>], width: usize) -> Vec<Row> {
    wrap_behind(lead, &[blanks(width_of(lead))], spans, width)
}

/// The first row starts with `lead`, and each later one with `margin`.
pub fn wrap_behind(
    lead: &[Span<'static>],
    margin: &[Span<'static>],
    spans: &[Span<'static>],
    width: usize,
) -> Vec<Row> {
    let glyphs: Vec<_> =
        spans.iter().flat_map(|span| span.content.graphemes(true).map(|glyph| (glyph, span.style))).collect();
    let (mut rows, mut rest) = (Vec::new(), glyphs.as_slice());
    while rows.is_empty() || !rest.is_empty() {
        let before = if rows.is_empty() { lead } else { margin };
        let (row, after) = rest.split_at(row_length(rest, width.saturating_sub(width_of(before)).max(LEAST_ROOM)));
        let runs = row
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| Span::styled(run.iter().map(|(glyph, _)| *glyph).collect::<String>(), run[0].1));
        let mut spans: Spans = before.iter().cloned().chain(runs).collect();
        // A transcript keeps its rows for the whole review.
        spans.shrink_to_fit();
        rows.push(spans.into());
        rest = &after[after.iter().take_while(|(glyph, _)| *glyph == " ").count()..];
    }
    rows
}

/// How many glyphs go on a row: up to the last blank or wide glyph that fits, or else as many as fit.
fn row_length(glyphs: &[(&str, Style)], room: usize) -> usize {
    let (mut used, mut last_break) = (0, None);
    for (index, (glyph, _)) in glyphs.iter().enumerate() {
        let cells = glyph.width();
        if index > 0 && ((*glyph == " " && glyphs[index - 1].0 != " ") || cells > 1) {
            last_break = Some(index);
        }
        used += cells;
        if used > room {
            return last_break.unwrap_or(index.max(1));
        }
    }
    glyphs.len()
}

/// Cuts `spans` to `width`, ending in an ellipsis if anything was lost.
pub fn clip(spans: Spans, width: usize) -> Spans {
    if width_of(&spans) <= width {
        return spans;
    }
    let (mut kept, mut room) = (Vec::new(), width);
    for span in spans {
        if span.width() >= room {
            kept.push(Span::styled(truncate(&format!("{}…", span.content), room).into_owned(), span.style));
            break;
        }
        room -= span.width();
        kept.push(span);
    }
    kept
}

/// Clips or pads `spans` to exactly `width`.
pub fn fit(spans: Spans, width: usize) -> Spans {
    let mut fitted = clip(spans, width);
    fitted.push(blanks(width.saturating_sub(width_of(&fitted))));
    fitted
}

/// One row with `right` at its far end. `left` gives way first.
pub fn spread(left: Spans, right: Spans, width: usize) -> Row {
    let right = clip(right, width);
    let gap = usize::from(width_of(&right) > 0);
    let room = width.saturating_sub(width_of(&right));
    [fit(clip(left, room.saturating_sub(gap)), room), right].concat().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &'static str, width: usize) -> Vec<String> {
        wrap(&[Span::raw(text)], width).iter().map(Row::to_string).collect()
    }

    #[test]
    fn rows_break_between_words_and_inside_a_word_only_when_they_must() {
        assert_eq!(wrapped("the lock is unsynchronised", 8), ["the lock", "is", "unsynchr", "onised"]);
    }

    #[test]
    fn wide_glyphs_are_measured_in_cells() {
        assert_eq!(wrapped("文文文👩‍👩‍👧a", 5), ["文文", "文👩‍👩‍👧a"]);
        assert_eq!(spread(vec!["文".repeat(70).into()], vec!["P1".into()], 9).to_string(), "文文…  P1");
    }
}
