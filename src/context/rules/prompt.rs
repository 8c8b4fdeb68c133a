//! Lays rules out for a prompt, within a size limit.

use std::collections::HashMap;

use super::abridged;
use super::rule::Rule;
use crate::text::{one_line, truncate};

pub const MAX_BYTES: usize = 16_000;
/// Kept for the line that names what was left out.
const NOTICE_BYTES: usize = 600;
/// A shorter beginning of a file would say nothing.
const MIN_EXCERPT_BYTES: usize = 300;
const CUT_MARK: &str = "\n[Cut for length. Read the file for the rest.]";
const CLOSING: &str = "\n</rule>\n";

pub struct Rendered<'a> {
    pub text: String,
    /// The files that were shortened or left out.
    pub cut: Vec<&'a str>,
}

/// One text, with the scopes of all the files that have it.
struct Block<'a> {
    rule: &'a Rule,
    scopes: Vec<String>,
}

/// `rules` are in order of priority.
pub fn render<'a>(rules: &'a [Rule], paths: &[&str]) -> Rendered<'a> {
    let (mut text, mut cut, mut left_out) = (String::new(), Vec::new(), Vec::new());
    for peers in blocks(rules, paths).chunk_by(|a, b| a.rule.priority == b.rule.priority) {
        let parts: Vec<_> = peers.iter().map(|block| (block.opening(), defused(&block.rule.text))).collect();
        let sizes = parts.iter().map(|(opening, body)| opening.len() + body.len() + CLOSING.len()).collect();
        let share = fair_share(sizes, (MAX_BYTES - NOTICE_BYTES).saturating_sub(text.len()));
        for (block, (opening, body)) in peers.iter().zip(parts) {
            let frame = opening.len() + CLOSING.len();
            let allowed = share.max(frame + CUT_MARK.len() + MIN_EXCERPT_BYTES);
            let room = allowed.min((MAX_BYTES - NOTICE_BYTES).saturating_sub(text.len())).saturating_sub(frame);
            if body.len() <= room {
                text.extend([&opening, &body, CLOSING]);
                continue;
            }
            cut.push(block.rule.from.as_str());
            match room.checked_sub(CUT_MARK.len()).filter(|room| *room >= MIN_EXCERPT_BYTES) {
                Some(room) => text.extend([&opening, beginning(&body, room), CUT_MARK, CLOSING]),
                None => left_out.push(block.rule.from.as_str()),
            }
        }
    }
    if !left_out.is_empty() {
        text += &format!("Rules left out for length: {}.", attribute(&abridged(&left_out)));
    }
    cut.dedup();
    Rendered { text: text.trim_end().to_owned(), cut }
}

fn blocks<'a>(rules: &'a [Rule], paths: &[&str]) -> Vec<Block<'a>> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut by_text = HashMap::new();
    for rule in rules.iter().filter(|rule| rule.applies_to_any(paths)) {
        let scope = if rule.scope.label.is_empty() {
            abridged(&paths.iter().copied().filter(|path| rule.applies_to_any(&[path])).collect::<Vec<_>>())
        } else {
            rule.scope.label.clone()
        };
        let index = *by_text.entry(&rule.text).or_insert_with(|| {
            blocks.push(Block { rule, scopes: Vec::new() });
            blocks.len() - 1
        });
        if !blocks[index].scopes.contains(&scope) {
            blocks[index].scopes.push(scope);
        }
    }
    blocks
}

impl Block<'_> {
    fn opening(&self) -> String {
        format!("<rule from=\"{}\" scope=\"{}\">\n", attribute(&self.rule.from), attribute(&self.scopes.join(", ")))
    }
}

/// The most that any one block may take, so that short files stay whole and long ones lose alike.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (index, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - index);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// Up to `bytes` of `text`, ending with a whole line unless that would lose most of it.
fn beginning(text: &str, bytes: usize) -> &str {
    let start = &text[..text.floor_char_boundary(bytes)];
    start.rfind('\n').filter(|end| *end > bytes / 2).map_or(start, |end| &start[..end])
}

/// Escapes whatever could open or close a rule's tag, and leaves other code as it is written.
fn defused(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut defused = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        let is_tag = name.get(..4).is_some_and(|name| name.eq_ignore_ascii_case("rule"));
        defused.extend([if is_tag { "&lt;" } else { "<" }, piece]);
    }
    defused
}

fn attribute(text: &str) -> String {
    truncate(&one_line(text), 300).replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
