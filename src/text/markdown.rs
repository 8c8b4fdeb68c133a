//! Puts foreign text into Markdown so that it cannot restructure the page or load anything.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

use super::clean::without_controls;
use super::one_line;

// What forges add to Markdown can make them see markup where our parser sees code or an escape.

/// A bare address, which takes in an escape or a backtick that touches it.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(?:://|www\.)[^ \t\n<`\\]*"));
/// The line under a table's heading. A table is cut into cells before its code is read.
static TABLE_RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t>|:-]*(?:-[ \t]*[|:]|[|:][ \t]*-)[ \t|:-]*$"));
/// A footnote ends the paragraph before it, and what is indented under it is no code.
static FOOTNOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t>*+0-9.)-]*(\[\^)[^\]]*\]:"));

pub(super) fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// The stretches of `text` that are not code, in order. The last ends the text, even if it is empty.
pub(super) fn prose_spans(text: &str) -> Vec<Range<usize>> {
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code = Parser::new(text).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, span)| span);
    let mut at = 0;
    code.chain(std::iter::once(text.len()..text.len()))
        .map(|span| std::mem::replace(&mut at, span.end)..span.start)
        .collect()
}

/// One line in which nothing is markup but `code`.
pub fn plain(text: &str) -> String {
    let line = one_line(text);
    let mut escaped = String::new();
    let mut at = 0;
    let spans = Parser::new(&line).into_offset_iter().filter(|(event, _)| matches!(event, Event::Code(_)));
    for span in spans.map(|(_, span)| span).chain(std::iter::once(line.len()..line.len())) {
        for c in line[at..span.start].chars() {
            if matches!(c, '\\' | '`' | '*' | '[' | ']' | '<') {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        escaped.push_str(&line[span.clone()]);
        at = span.end;
    }
    insert(&escaped, address_ends(&escaped).map(|at| (at, " ")).collect())
}

pub fn code(text: &str) -> String {
    let line = one_line(text);
    match longest_tick_run(&line) {
        0 => format!("`{line}`"),
        run => format!("{0} {line} {0}", "`".repeat(run + 1)),
    }
}

pub fn fenced(language: &str, text: &str) -> String {
    let text = without_controls(text);
    format!("{0}{language}\n{text}\n{0}", "`".repeat(longest_tick_run(&text).max(2) + 1))
}

/// Markdown as its author wrote it, with images and HTML shown as text and an open fence closed.
pub fn inert(markdown: &str) -> String {
    let mut text = without_controls(markdown).trim().to_owned();
    // Escaping one construct can uncover another inside it.
    loop {
        let mut edits: Vec<_> = markup_starts(&text).into_iter().map(|at| (at, "\\")).collect();
        edits.extend(address_ends(&text).map(|at| (at, " ")));
        if edits.is_empty() {
            return close_fence(text);
        }
        text = insert(&text, edits);
    }
}

/// Where a backslash must go.
fn markup_starts(text: &str) -> Vec<usize> {
    let (mut starts, has_table) = (Vec::new(), TABLE_RULE.is_match(text));
    for (event, span) in Parser::new(text).into_offset_iter() {
        let source = &text[span.clone()];
        match event {
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => starts.extend(bare_angles(text, span)),
            Event::Code(_) | Event::Start(Tag::Link { .. }) if has_table && source.contains(['|', '\n']) => {
                starts.push(span.start)
            }
            Event::Code(_) if source.contains('\n') && source.contains("[^") => starts.push(span.start),
            _ => {}
        }
    }
    for span in prose_spans(text) {
        // A link's definition, which our parser shows nothing of, may be cells too.
        starts.extend(bare_angles(text, span.clone()).filter(|_| has_table));
        // Another text on the same page could define the address of what is no image here.
        starts.extend(text[span.clone()].match_indices("![").map(|(at, _)| span.start + at + 1));
        starts
            .extend(FOOTNOTE.captures_iter(&text[span.clone()]).filter_map(|it| Some(span.start + it.get(1)?.start())));
    }
    starts
}

/// Each `<` that is not escaped.
fn bare_angles(text: &str, span: Range<usize>) -> impl Iterator<Item = usize> {
    let backslashes = |at: usize| text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count();
    let angles = text[span.clone()].match_indices('<').map(move |(at, _)| span.start + at);
    angles.filter(move |at| backslashes(*at) % 2 == 0)
}

/// Where a blank must part an address from what follows.
fn address_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends = |span: Range<usize>| ADDRESS.find_iter(&text[span.clone()]).map(move |it| span.start + it.end());
    prose_spans(text).into_iter().flat_map(ends).filter(|at| text[*at..].starts_with(['`', '\\']))
}

fn insert(text: &str, mut edits: Vec<(usize, &str)>) -> String {
    edits.sort_unstable();
    edits.dedup();
    let mut at = 0;
    let edited: String =
        edits.into_iter().flat_map(|(to, put)| [&text[std::mem::replace(&mut at, to)..to], put]).collect();
    edited + &text[at..]
}

pub fn last_code_block(markdown: &str) -> Option<String> {
    let (mut block, mut is_inside) = (None::<String>, false);
    for event in Parser::new(markdown) {
        match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), _) => {
                (block, is_inside) = (Some(String::new()), true)
            }
            (Event::Text(text), Some(block)) if is_inside => block.push_str(&text),
            _ => is_inside = false,
        }
    }
    block
}

fn close_fence(text: String) -> String {
    let followed = format!("{text}\n\n.");
    let swallowing = Parser::new(&followed).into_offset_iter().find(|(event, span)| {
        matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))) && span.end == followed.len()
    });
    match swallowing {
        Some((_, span)) => {
            let opening = followed[span].trim_start();
            let fence: String = opening.chars().take_while(|c| opening.starts_with(*c)).collect();
            format!("{text}\n{fence}")
        }
        None => text,
    }
}

fn longest_tick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_and_html_become_text_and_code_stays_as_it_is() {
        assert_eq!(inert("![x](http://h/a.png) <img src=a> `Vec<T>`"), "!\\[x](http://h/a.png) \\<img src=a> `Vec<T>`");
        assert_eq!(inert("<div>\n![x](http://h/a.png)"), "\\<div>\n!\\[x](http://h/a.png)");
    }

    #[test]
    fn an_open_fence_does_not_swallow_what_follows() {
        assert_eq!(inert("see\n````rust\nlet a;"), "see\n````rust\nlet a;\n````");
        assert_eq!(inert("~~~`\nlet a;"), "~~~`\nlet a;\n~~~");
    }

    #[test]
    fn text_cannot_end_the_span_or_fence_that_holds_it() {
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(fenced("", "```\n\tx"), "````\n```\n\tx\n````");
        assert_eq!(plain("[a](b)\n`*p` <b>"), "\\[a\\](b) `*p` \\<b>");
    }
}
