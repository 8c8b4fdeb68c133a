//! Puts foreign text into Markdown so that it cannot restructure the page or load anything.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::clean::without_controls;
use super::one_line;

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
    escaped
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
        let mut starts = Vec::new();
        for (event, span) in Parser::new(&text).into_offset_iter() {
            match event {
                Event::Start(Tag::Image { .. }) => starts.push(span.start + 1),
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    let opens = text[span.clone()].match_indices('<').map(|(at, _)| span.start + at);
                    starts.extend(
                        opens.filter(|at| text[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0),
                    );
                }
                _ => {}
            }
        }
        if starts.is_empty() {
            return close_fence(text);
        }
        starts.sort_unstable();
        let ends = starts.iter().copied().chain([text.len()]);
        text =
            [0].iter().chain(&starts).zip(ends).map(|(start, end)| &text[*start..end]).collect::<Vec<_>>().join("\\");
    }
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
            let fence: String = followed[span].trim_start().chars().take_while(|c| matches!(c, '`' | '~')).collect();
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
    }

    #[test]
    fn text_cannot_end_the_span_or_fence_that_holds_it() {
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(fenced("", "```\n\tx"), "````\n```\n\tx\n````");
        assert_eq!(plain("[a](b)\n`*p` <b>"), "\\[a\\](b) `*p` \\<b>");
    }
}
