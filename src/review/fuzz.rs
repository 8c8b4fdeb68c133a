//! What must hold of a model's reply and of a comment, whatever they say.

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::Task;
use super::blocks::{BlockParser, Ending, Token};
use super::posting::marker::{self, Mark, SummaryMark, ThreadMark};
use crate::forge::{Account, Comment};
use crate::text::comment;

/// However a reply is cut into chunks, it reads the same.
pub fn blocks(input: &[u8]) {
    let reply = String::from_utf8_lossy(input);
    let chars: Vec<_> = reply.chars().collect();
    for task in [Task::Analyze, Task::Reproduce { finding: super::FindingId(1) }] {
        let whole = read(&task, [reply.to_string()]);
        for size in [1, 7] {
            assert_eq!(read(&task, chars.chunks(size).map(String::from_iter)), whole);
        }
    }
}

fn read(task: &Task, chunks: impl IntoIterator<Item = String>) -> (Vec<Token>, Option<Ending>) {
    let mut parser = BlockParser::for_task(task);
    let mut tokens: Vec<_> = chunks.into_iter().flat_map(|chunk| parser.push(&chunk)).collect();
    let (last, ending) = parser.finish();
    tokens.extend(last);
    tokens.dedup_by(|next, before| match (before, next) {
        (Token::Text(before), Token::Text(next)) => {
            before.push_str(next);
            true
        }
        _ => false,
    });
    (tokens, ending)
}

/// State comes back from a marker as it went in, and no text that we quote becomes a marker or any other HTML.
pub fn markers(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    round_trip::<SummaryMark>(&text);
    round_trip::<ThreadMark>(&text);
    assert!(text.ends_with(marker::without_marker(&text)));
    for posted in [comment::prose(&text), comment::line(&text)] {
        assert_eq!(marker::line_of(&posted), None);
        let is_live =
            |event: &Event| matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }));
        // Forges differ on what they add to Markdown.
        for options in [Options::empty(), Options::ENABLE_TABLES] {
            assert_eq!(Parser::new_ext(&posted, options).find(is_live), None, "in {posted:?}");
        }
    }
}

fn round_trip<M: Mark>(text: &str) {
    let ours = |body: &str| Comment {
        id: String::new(),
        url: String::new(),
        author: Account { id: String::new(), name: String::new() },
        is_ours: true,
        body: body.to_owned(),
    };
    if let Some(mark) = M::read(&ours(text)).or_else(|| serde_json::from_str(text).ok()) {
        let written = mark.write();
        assert_eq!(M::read(&ours(&written)).map(|mark| mark.write()), Some(written));
    }
}
