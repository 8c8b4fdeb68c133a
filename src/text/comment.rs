//! Puts foreign text into a forge's comment, where Markdown can also notify people and command bots.

use std::sync::LazyLock;

use regex::Regex;

use super::markdown::{self, pattern};
use super::secrets;

const MAX_CHARS: usize = 12_000;

static MENTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(^|[^a-z0-9])(@|&commat;|&#0*64;|&#x0*40;)"));
static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^( {0,3})/"));
/// Fences that a forge acts on or draws, instead of showing them.
static LIVE_FENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(```|~~~)[ \t]*(suggestion|mermaid|plantuml|kroki|geojson|topojson|glql)[^`\n]*"));
/// In a title or a description these close or reopen an issue on merging.
static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b((?:clos|fix|resolv|implement|reopen)(?:e|s|es|ed|ing)?)(:?\s+(?:issues?\s+)?(?:\S*#\d|https?://|[A-Z]+-\d))",
    )
});
static HIDDEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));

/// Markdown as its author wrote it, with no key, mention, command, image, HTML or suggestion in it.
pub fn prose(text: &str) -> String {
    let text: String = secrets::mask(text).chars().take(MAX_CHARS).collect();
    quiet(&markdown::inert(&LIVE_FENCE.replace_all(&super::clean::without_controls(&text), "$1")))
}

/// The same for one line, in which nothing is markup but `code`.
pub fn line(text: &str) -> String {
    sentence(&super::truncate(&secrets::mask(text), 300))
}

/// As [`line`], with more room.
pub fn sentence(text: &str) -> String {
    quiet(&markdown::plain(&super::truncate(&secrets::mask(text), 2000)))
}

static DRAFT_PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(wip:|draft:|\[wip\]|\[draft\]|\(draft\))\s*"));

/// A new title for a pull request. On GitLab and Gitea a prefix of the old one is what keeps it a draft.
pub fn title(new: &str, old: &str) -> String {
    let prefix = DRAFT_PREFIX.find(old).map_or("", |found| found.as_str());
    let new = super::one_line(&MENTION.replace_all(&secrets::mask(new), "$1$2\u{200b}"));
    let new = CLOSING.replace_all(&new, "$1\u{200b}$2");
    format!("{prefix}{}", super::truncate(&DRAFT_PREFIX.replace(&new, ""), 200))
}

/// What a reader of the page sees.
pub fn visible(markdown: &str) -> String {
    HIDDEN.replace_all(markdown, "").trim().to_owned()
}

fn quiet(text: &str) -> String {
    let (mut quiet, mut at) = (String::new(), 0);
    for span in markdown::prose_spans(text) {
        quiet.push_str(&text[at..span.start]);
        at = span.end;
        let prose = CLOSING.replace_all(&text[span], "$1\u{200b}$2");
        quiet.push_str(&COMMAND.replace_all(&MENTION.replace_all(&prose, "$1$2\u{200b}"), "$1\\/"));
    }
    quiet
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_cannot_close_an_issue() {
        assert_eq!(prose("Closes #2, and fixes the sum."), "Closes\u{200b} #2, and fixes the sum.");
        assert_eq!(title("Fix: a/b#2", "Draft: x"), "Draft: Fix\u{200b}: a/b#2");
    }

    #[test]
    fn mentions_and_commands_are_only_text_and_code_is_left_alone() {
        assert_eq!(
            prose("/merge\n@everyone &#64;all a@b.c `@Override`\n```\n// @see\n```"),
            "\\/merge\n@\u{200b}everyone &#64;\u{200b}all a@b.c `@Override`\n```\n// @see\n```"
        );
    }

    #[test]
    fn a_model_cannot_write_a_suggestion_or_a_marker_of_its_own() {
        assert_eq!(prose("<!-- magpie -->\n\n```suggestion:-0+1\nx\n```"), "\\<!-- magpie -->\n\n```\nx\n```");
    }

    #[test]
    fn what_a_forge_adds_to_markdown_uncovers_nothing() {
        assert_eq!(prose("|a|b|\n|-|-|\n|`|<img> @all`|"), "|a|b|\n|-|-|\n|\\`|\\<img> @\u{200b}all`|");
        assert_eq!(prose("http://a.b/` <img> ` `http://c.d`"), "http://a.b/ ` <img> ` `http://c.d`");
        assert_eq!([prose("www.a.b/<img>"), line("www.a.b/<img>")], ["www.a.b/ \\<img>"; 2]);
        assert_eq!(prose("`a\n[^1]: <img>`"), "\\`a\n\\[^1]: \\<img>`");
        assert_eq!(prose("[^1]: a b\n\n    <img>"), "\\[^1]: a b\n\n    <img>");
    }

    #[test]
    fn an_image_cannot_take_its_address_from_another_text() {
        assert_eq!(prose("![pixel]"), "!\\[pixel]");
    }
}
