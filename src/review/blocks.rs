//! Finds the blocks in a reply as it streams. However the reply is cut into chunks, the result is the same.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::purpose::Statement;
use super::{Claim, FindingId, Stance};
use crate::config::Severity;
use crate::text::secrets;

/// These two keep the rescan after a bad block from growing faster than the reply.
const MAX_BLOCK_BYTES: usize = 256 << 10;
const MAX_BAD_BLOCKS: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Token {
    Text(String),
    Block(Block),
    Bad { problem: String, raw: String },
}

/// With keys masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Finding(Claim),
    Check(Opinion),
    Statement(Statement),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Done,
    Blocked(String),
}

/// A check as its model wrote it, before we have looked for its quote.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    pub id: FindingId,
    pub stance: Stance,
    #[serde(default, deserialize_with = "text")]
    pub path: Option<String>,
    #[serde(default, deserialize_with = "text")]
    pub quote: Option<String>,
    #[serde(default, deserialize_with = "text")]
    pub reason: Option<String>,
    #[serde(default, deserialize_with = "if_valid")]
    pub of: Option<FindingId>,
    #[serde(default, deserialize_with = "if_valid")]
    pub severity: Option<Severity>,
    pub pre_existing: Option<bool>,
}

#[derive(Deserialize)]
struct WrittenClaim {
    #[serde(deserialize_with = "text")]
    title: Option<String>,
    #[serde(deserialize_with = "text")]
    body: Option<String>,
    severity: Severity,
    #[serde(default, deserialize_with = "text")]
    category: Option<String>,
    #[serde(default, deserialize_with = "text")]
    path: Option<String>,
    #[serde(default, deserialize_with = "if_valid")]
    line: Option<u32>,
    #[serde(default, deserialize_with = "text")]
    quote: Option<String>,
    #[serde(default, deserialize_with = "text")]
    fix: Option<String>,
    question: Option<bool>,
    pre_existing: Option<bool>,
}

fn text<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(field)?.filter(|text| !text.trim().is_empty());
    Ok(text.map(|text| secrets::mask(&text).into_owned()))
}

/// For a hint, such as `"line": "41-43"`, that is not worth losing a finding over.
fn if_valid<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(serde_json::Value::deserialize(field)?).ok())
}

impl TryFrom<WrittenClaim> for Claim {
    type Error = String;

    fn try_from(written: WrittenClaim) -> Result<Self, String> {
        Ok(Self {
            title: written.title.ok_or("`title` is empty")?,
            body: written.body.ok_or("`body` is empty")?,
            severity: written.severity,
            category: written.category,
            path: written.path,
            line: written.line,
            // Applying it would write the mask over the user's key, or change nothing.
            fix: written.fix.filter(|fix| !fix.contains(secrets::MASK) && Some(fix) != written.quote.as_ref()),
            quote: written.quote,
            question: written.question.unwrap_or(false),
            pre_existing: written.pre_existing.unwrap_or(false),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tag {
    Finding,
    Check,
    Position,
    Question,
    Grade,
    Reproduction,
    Blocked,
    Done,
}

const OPENINGS: &[(&str, Tag)] = &[
    ("<finding>", Tag::Finding),
    ("<check>", Tag::Check),
    ("<blocked>", Tag::Blocked),
    ("<done/>", Tag::Done),
    ("<done />", Tag::Done),
    ("<done></done>", Tag::Done),
];

const STATEMENT_OPENINGS: &[(&str, Tag)] = &[
    ("<position>", Tag::Position),
    ("<question>", Tag::Question),
    ("<grade>", Tag::Grade),
    ("<reproduction>", Tag::Reproduction),
];

impl Tag {
    fn closing(self) -> &'static str {
        match self {
            Self::Finding => "</finding>",
            Self::Check => "</check>",
            Self::Position => "</position>",
            Self::Question => "</question>",
            Self::Grade => "</grade>",
            Self::Reproduction => "</reproduction>",
            Self::Blocked | Self::Done => "</blocked>",
        }
    }
}

/// How far into a block's content the parser has looked.
#[derive(Debug, Clone, Copy)]
struct Open {
    tag: Tag,
    scanned: usize,
    in_string: bool,
    escaped: bool,
    /// A closing tag that seemed to be inside a string. If the block turns out bad, a quote mark was missing and it ended there.
    first_closing: Option<usize>,
}

#[derive(Debug, Default)]
pub struct BlockParser {
    pending: String,
    open: Option<Open>,
    ending: Option<Ending>,
    bad_blocks: usize,
    takes_statements: bool,
}

impl BlockParser {
    pub fn for_task(task: &super::Task) -> Self {
        Self { takes_statements: task.takes_statements(), ..Self::default() }
    }

    fn openings(&self) -> impl Iterator<Item = &'static (&'static str, Tag)> + use<> {
        OPENINGS.iter().chain(if self.takes_statements { STATEMENT_OPENINGS } else { &[] })
    }

    pub fn push(&mut self, chunk: &str) -> Vec<Token> {
        self.pending.push_str(chunk);
        self.drain(false)
    }

    /// `<done/>` counts only as the reply's last word: a model that merely repeats the prompt has not finished.
    pub fn finish(mut self) -> (Vec<Token>, Option<Ending>) {
        (self.drain(true), self.ending)
    }

    fn drain(&mut self, at_end: bool) -> Vec<Token> {
        let (pending, mut at, mut tokens) = (std::mem::take(&mut self.pending), 0, Vec::new());
        while let Some(used) = match self.open {
            Some(open) => self.read_block(open, &pending[at..], at_end, &mut tokens),
            None => self.read_text(&pending[at..], at_end, &mut tokens),
        } {
            at += used;
        }
        self.pending = pending;
        self.pending.drain(..at);
        tokens
    }

    /// Returns the bytes used, or `None` to wait for more.
    fn read_text(&mut self, rest: &str, at_end: bool, tokens: &mut Vec<Token>) -> Option<usize> {
        let mut length = rest.find('<').unwrap_or(rest.len());
        if length == 0 && !rest.is_empty() {
            if !at_end && self.openings().any(|(opening, _)| format!("{opening}``").starts_with(rest)) {
                return None;
            }
            let opened =
                self.openings().find_map(|(opening, tag)| Some((opening.len(), *tag, rest.strip_prefix(opening)?)));
            // A tag in `backticks` is being talked about.
            let opened = opened.filter(|(_, _, after)| !after.starts_with('`') || after.starts_with("``"));
            match opened.filter(|_| self.bad_blocks < MAX_BAD_BLOCKS) {
                Some((used, Tag::Done, _)) => {
                    self.ending.get_or_insert(Ending::Done);
                    return Some(used);
                }
                Some((used, tag, _)) => {
                    self.open = Some(Open { tag, scanned: 0, in_string: false, escaped: false, first_closing: None });
                    return Some(used);
                }
                None => length = 1,
            }
        }
        let text = rest.get(..length).filter(|text| !text.is_empty())?;
        if text.contains(char::is_alphanumeric) {
            self.ending.take_if(|ending| *ending == Ending::Done);
        }
        match tokens.last_mut() {
            Some(Token::Text(so_far)) => so_far.push_str(text),
            _ => tokens.push(Token::Text(text.to_owned())),
        }
        Some(length)
    }

    fn read_block(&mut self, mut open: Open, rest: &str, at_end: bool, tokens: &mut Vec<Token>) -> Option<usize> {
        let (closing, is_json) = (open.tag.closing(), open.tag != Tag::Blocked);
        let is_closed = loop {
            let ahead = &rest.as_bytes()[open.scanned..];
            let is_undecided = ahead.len() < closing.len() && closing.as_bytes().starts_with(ahead);
            if is_undecided && !at_end {
                self.open = Some(open);
                return None;
            }
            let closes = ahead.starts_with(closing.as_bytes());
            match ahead.first() {
                None => break false,
                Some(_) if open.scanned >= MAX_BLOCK_BYTES && rest.is_char_boundary(open.scanned) => break false,
                Some(b'<') if !open.in_string && (closes || is_json) => break closes,
                Some(_) if closes => open.first_closing = open.first_closing.or(Some(open.scanned)),
                Some(b'"') if is_json && !open.escaped => open.in_string = !open.in_string,
                Some(_) => {}
            }
            open.escaped = open.in_string && !open.escaped && ahead[0] == b'\\';
            open.scanned += 1;
        };
        self.open = None;
        let content = &rest[..open.scanned];
        let used = open.scanned + if is_closed { closing.len() } else { 0 };
        if !is_json {
            self.ending = Some(Ending::Blocked(secrets::mask(content.trim()).into_owned()));
            return Some(used);
        }
        match if is_closed { parse(open.tag, content) } else { Err(format!("it does not end with {closing}")) } {
            Ok(block) => {
                tokens.push(Token::Block(block));
                Some(used)
            }
            Err(problem) => {
                self.bad_blocks += 1;
                let raw = secrets::mask(&content[..open.first_closing.unwrap_or(open.scanned)]).into_owned();
                tokens.push(Token::Bad { problem: secrets::mask(&problem).into_owned(), raw });
                Some(open.first_closing.map_or(used, |at| at + closing.len()))
            }
        }
    }
}

/// Whether the text between a reply's blocks holds one that is misspelt, such as `<Finding id="1">` or bare JSON.
pub fn holds_stray_block(prose: &str) -> bool {
    static STRAY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(?:^|(?u:[^`]))(?:<|&lt;)/?(?:finding|blocked)\b|"severity"\s*:\s*"P[0-3]""#)
            .expect("valid")
    });
    prose.contains(['<', '&', '"']) && STRAY.is_match(prose)
}

/// Whether prose gives something a severity, as in `- **P1**: divides by zero`. `P1: none` does not.
pub fn rates_a_fault(prose: &str) -> bool {
    let rates = |line: &str| {
        let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| word.contains(char::is_alphabetic));
        let words: Vec<_> = words.map(str::to_lowercase).collect();
        let is_level = |word: &str| matches!(word, "p0" | "p1" | "p2" | "p3");
        let is_rating = |word: &str| is_level(word) || matches!(word, "critical" | "high" | "medium" | "low");
        let is_rated = words.first().is_some_and(|word| is_level(word))
            || words.windows(2).any(|pair| pair[0] == "severity" && is_rating(&pair[1]));
        let denies = |word: &String| matches!(word.as_str(), "no" | "none" | "nothing");
        let says_first =
            words.iter().find(|word| !is_level(word) && !matches!(word.as_str(), "or" | "and" | "issues" | "findings"));
        is_rated && !says_first.is_some_and(denies)
    };
    prose.lines().any(rates)
}

fn parse(tag: Tag, content: &str) -> Result<Block, String> {
    let json = content.trim().trim_start_matches("```json").trim_matches('`');
    let json = escape_line_breaks(json);
    fn read<T: DeserializeOwned>(json: &str) -> Result<T, String> {
        serde_json::from_str(json).map_err(|error| error.to_string())
    }
    match tag {
        Tag::Check => read(&json).map(Block::Check),
        Tag::Position => read(&json).map(Statement::Position)?.masked().map(Block::Statement),
        Tag::Question => read(&json).map(Statement::Question)?.masked().map(Block::Statement),
        Tag::Grade => read(&json).map(Statement::Grade)?.masked().map(Block::Statement),
        Tag::Reproduction => read(&json).map(Statement::Script)?.masked().map(Block::Statement),
        Tag::Finding | Tag::Blocked | Tag::Done => read::<WrittenClaim>(&json)?.try_into().map(Block::Finding),
    }
}

/// Models quote code with its real line breaks and tabs. That is not JSON, but it has only one meaning.
fn escape_line_breaks(json: &str) -> String {
    let (mut in_string, mut escaped, mut mended) = (false, false, String::with_capacity(json.len()));
    for c in json.chars() {
        match c {
            '\n' | '\r' | '\t' if in_string && !escaped => mended.extend(c.escape_default()),
            c => mended.push(c),
        }
        in_string ^= c == '"' && !escaped;
        escaped = in_string && !escaped && c == '\\';
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = r#"<finding>{"title":"t","body":"b","severity":"P1"}</finding>"#;

    fn read<'a>(chunks: impl IntoIterator<Item = &'a str>) -> (Vec<Token>, Option<Ending>) {
        let mut parser = BlockParser::default();
        let streamed: Vec<_> = chunks.into_iter().flat_map(|chunk| parser.push(chunk)).collect();
        let (last, ending) = parser.finish();
        let mut tokens = Vec::new();
        for token in streamed.into_iter().chain(last) {
            match (tokens.last_mut(), token) {
                (Some(Token::Text(so_far)), Token::Text(text)) => *so_far += &text,
                (_, token) => tokens.push(token),
            }
        }
        (tokens, ending)
    }

    fn outline(reply: &str) -> String {
        let (tokens, ending) = read([reply]);
        let kinds = tokens.iter().map(|token| match token {
            Token::Text(_) => "text",
            Token::Block(Block::Finding(_)) => "finding",
            Token::Block(Block::Check(_)) => "check",
            Token::Block(Block::Statement(_)) => "statement",
            Token::Bad { .. } => "bad",
        });
        format!("{} {ending:?}", kinds.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_finding_is_given_the_moment_its_block_closes() {
        assert!(matches!(BlockParser::default().push(GOOD)[..], [Token::Block(_)]));
    }

    #[test]
    fn a_tag_inside_a_json_string_is_text() {
        let reply = r#"<finding>{"title":"t","body":"\"</finding><done/>\\","severity":"P2"}</finding>"#;
        assert_eq!(outline(reply), "finding None");
    }

    #[test]
    fn a_bad_block_does_not_cost_the_good_one_after_it() {
        for bad in [r#"{"title":"x</finding>"#, "{oops}</finding>", r#"{"title":"x"}</finding>"#, r#"{"title":"x"}"#] {
            assert_eq!(outline(&format!("<finding>{bad}{GOOD}<done/>")), "bad finding Some(Done)", "{bad}");
        }
    }

    #[test]
    fn real_line_breaks_a_fence_and_a_vague_line_are_accepted() {
        let reply = "<finding>```json\n{\"title\":\"t\",\"body\":\"a\n\tb\",\"line\":\"4-6\",\"severity\":\"P3\"}\n```</finding>";
        assert!(matches!(&read([reply]).0[..], [Token::Block(Block::Finding(claim))] if claim.body == "a\n\tb"));
    }

    #[test]
    fn done_counts_only_as_the_last_word() {
        assert_eq!(outline("I must end with <done/> when I finish."), "text None");
        assert_eq!(outline("End with `<done/>`"), "text None");
        assert_eq!(outline("```\n<done/>\n```\n"), "text Some(Done)");
    }

    #[test]
    fn a_model_that_says_it_was_blocked_has_not_finished() {
        assert_eq!(outline("<blocked>no \"diff <b></blocked><done/>"), r#" Some(Blocked("no \"diff <b>"))"#);
    }

    #[test]
    fn a_stance_that_does_not_exist_is_a_bad_block() {
        assert_eq!(outline(r#"<check>{"id":"F1","stance":"not confirmed"}</check>"#), "bad None");
    }

    #[test]
    fn any_chunking_of_a_reply_parses_the_same() {
        let parts = [
            GOOD,
            r#"<check>{"id":"F1","stance":"refute","quote":"a<b"}</check>"#,
            "<finding>",
            "</finding>",
            "<check>",
            "<done/>",
            "<blocked>",
            "</blocked>",
            "<",
            "<fin",
            "\"",
            "\\",
            "{",
            "}",
            "`",
            "```",
            "\n",
            "文 é 🐦",
            "so ",
        ];
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let reply: String = (0..random.usize(..14)).map(|_| parts[random.usize(..parts.len())]).collect();
            let odds = random.u8(1..12);
            let chunks: Vec<_> = reply.split_inclusive(|_| random.u8(..odds) == 0).collect();
            assert_eq!(read(chunks), read([reply.as_str()]), "seed {seed}: {reply}");
        }
    }
}
