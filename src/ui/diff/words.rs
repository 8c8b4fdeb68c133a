//! Which words of a line differ from the line that it replaces.

use std::ops::Range;

use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

use crate::ui::theme::Ink;
use crate::ui::wrap::Spans;

/// Comparing takes the square of this.
const MAX_WORDS: usize = 120;

/// Byte ranges of `line`. Lines that have little in common get none, since marking most of a line says nothing.
pub fn changed(line: &str, other: &str) -> Vec<Range<usize>> {
    let (own, theirs) = (words(line), words(other));
    if own.len().max(theirs.len()) > MAX_WORDS {
        return Vec::new();
    }
    // The bytes that each pair of tails has in common, at best.
    let mut common = vec![vec![0; theirs.len() + 1]; own.len() + 1];
    for (i, (_, word)) in own.iter().enumerate().rev() {
        for (j, (_, their)) in theirs.iter().enumerate().rev() {
            common[i][j] =
                if word == their { common[i + 1][j + 1] + word.len() } else { common[i + 1][j].max(common[i][j + 1]) };
        }
    }
    let solid = |words: &[(usize, &str)]| words.iter().map(|(_, word)| word.len()).sum::<usize>();
    if common[0][0] * 4 < solid(&own) + solid(&theirs) {
        return Vec::new();
    }
    let (mut ranges, mut i, mut j, mut is_in_run) = (Vec::<Range<usize>>::new(), 0, 0, false);
    while let Some(&(start, word)) = own.get(i) {
        match theirs.get(j) {
            Some((_, their)) if *their == word => (i, j, is_in_run) = (i + 1, j + 1, false),
            Some(_) if common[i][j + 1] > common[i + 1][j] => j += 1,
            _ => {
                let start = ranges.pop_if(|_| is_in_run).map_or(start, |run| run.start);
                ranges.push(start..own[i].0 + word.len());
                (i, is_in_run) = (i + 1, true);
            }
        }
    }
    ranges
}

/// Names, numbers and single signs, each with its offset.
fn words(line: &str) -> Vec<(usize, &str)> {
    let is_wordy = |glyph: &str| glyph.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    let mut words = Vec::<(usize, &str)>::new();
    for (at, glyph) in line.grapheme_indices(true).filter(|(_, glyph)| *glyph != " ") {
        let begun = words.pop_if(|(start, word)| *start + word.len() == at && is_wordy(word) && is_wordy(glyph));
        let start = begun.map_or(at, |(start, _)| start);
        words.push((start, &line[start..at + glyph.len()]));
    }
    words
}

/// Lays `ink` over those bytes of `spans`.
pub fn mark(spans: Spans, ranges: &[Range<usize>], ink: Ink) -> Spans {
    if ranges.is_empty() {
        return spans;
    }
    let (mut marked, mut offset) = (Vec::new(), 0);
    for span in spans {
        let letters: Vec<_> = span
            .content
            .char_indices()
            .map(|(at, letter)| (letter, ranges.iter().any(|range| range.contains(&(offset + at)))))
            .collect();
        marked.extend(letters.chunk_by(|a, b| a.1 == b.1).map(|run| {
            let style = if run[0].1 { span.style.patch(ink.0) } else { span.style };
            Span::styled(run.iter().map(|(letter, _)| letter).collect::<String>(), style)
        }));
        offset += span.content.len();
    }
    marked
}
