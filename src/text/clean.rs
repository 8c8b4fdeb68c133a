//! Text from users, repositories and models passes through here on its way to a terminal.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Whole colour and title sequences. Dropping only their escape byte would leave `[31m` behind.
static ESCAPE_SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)").expect("a valid pattern")
});

fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Removes everything that a terminal would obey, and keeps line breaks and tabs.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    let is_obeyed = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.chars().any(|c| is_obeyed(c) || reorders_text(c)) {
        return Cow::Borrowed(text);
    }
    // An override is made visible, because code that hides behind one is worth a reviewer's notice.
    let visible = |c| if reorders_text(c) { char::REPLACEMENT_CHARACTER } else { c };
    ESCAPE_SEQUENCE.replace_all(text, "").chars().filter(|c| !is_obeyed(*c)).map(visible).collect()
}

/// Removes everything that a terminal would obey, expands tabs and keeps line breaks.
pub fn for_terminal(text: &str) -> Cow<'_, str> {
    let clean = without_controls(text);
    if clean.contains('\t') { Cow::Owned(clean.replace('\t', "    ")) } else { clean }
}

/// [`for_terminal`], with every run of white space as one blank.
pub fn one_line(text: &str) -> String {
    for_terminal(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cuts `text` to `width` terminal cells, ending in an ellipsis if anything was lost.
pub fn truncate(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return Cow::Borrowed(text);
    }
    let Some(room) = width.checked_sub(1) else {
        return Cow::Borrowed("");
    };
    let mut used = 0;
    let fitting = text.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used <= room
    });
    Cow::Owned(fitting.chain(["…"]).collect())
}

/// As [`truncate`], but keeps the end, which is what tells one path from another.
pub fn truncate_start(text: &str, width: usize) -> String {
    let reversed = |text: &str| text.graphemes(true).rev().collect::<String>();
    reversed(&truncate(&reversed(text), width))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_leave_nothing_behind() {
        assert_eq!(for_terminal("\x1b[31mred\x1b[0m \x1b]52;c;aGk=\x07ok\r\n\x1bc\u{9b}"), "red ok\nc");
    }

    #[test]
    fn tabs_become_blanks_and_direction_overrides_show() {
        assert_eq!(for_terminal("\ta\u{202e}b"), "    a\u{fffd}b");
    }

    #[test]
    fn text_is_cut_by_display_width() {
        assert_eq!(truncate(&"文".repeat(70), 6), "文文…");
        assert_eq!(truncate("abc", 3), "abc");
        assert_eq!(truncate_start("src/文.rs:7", 9), "…/文.rs:7");
        assert_eq!(truncate("abc", 0), "");
    }
}
