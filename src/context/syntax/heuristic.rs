//! Outlines a language with no grammar: a keyword or a signature opens a definition, and indentation ends it.

use super::mention::{is_identifier_part, last_identifier};
use super::{Definition, Outline, SymbolKind, identifiers, is_comment};

const FUNCTION_WORDS: &str = "def defp defn defmacro fn fun func function macro modifier proc procedure rpc sub";
const TYPE_WORDS: &str = "class contract defmodule enum interface message module object protocol record struct table \
                          trait type view";
const STATEMENT_WORDS: &str = "and assert await case catch do echo else elif elsif for foreach from if in lock new not \
                               or print puts raise return select switch throw unless until using when where while yield";

pub fn outline(text: &str) -> Outline {
    let mut outline = Outline::default();
    // The index and indentation of each definition that has not ended.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut end, mut last_code_line) = (0, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        end += line.len();
        let code = line.trim_start_matches('\u{feff}').trim_start();
        if code.is_empty() || is_comment(code) {
            outline.prose.push(end - line.len()..end);
            continue;
        }
        let indent = line.trim_start_matches('\u{feff}').len() - code.len();
        let continues = code.starts_with(['{', ')']);
        while let Some((index, depth)) = open.pop_if(|(_, depth)| indent < *depth || (indent == *depth && !continues)) {
            let closes = indent == depth && (code.starts_with('}') || is_listed("end", first_word(code)));
            let definition = &mut outline.definitions[index];
            definition.lines = definition.line()..=if closes { number } else { last_code_line };
        }
        last_code_line = number;
        if let Some((at, name, kind)) = by_keyword(code).or_else(|| by_signature(code)) {
            let parent = open.last().map(|(index, _)| *index);
            let around = parent.map(|index| &outline.definitions[index]);
            let definition = Definition {
                name: name.to_owned(),
                owner: around.filter(|outer| outer.kind == SymbolKind::Type).map(|outer| outer.name.clone()),
                kind,
                lines: number..=number,
                signature: number..=number,
                is_local: around.is_some_and(|outer| outer.is_local || outer.kind == SymbolKind::Function),
                name_offset: end - code.len() + at,
                parent,
            };
            open.push((outline.definitions.len(), indent));
            outline.definitions.push(definition);
        }
    }
    for (index, _) in open {
        let definition = &mut outline.definitions[index];
        definition.lines = definition.line()..=last_code_line;
    }
    outline
}

/// `public class Cart`, `def self.total`, `CREATE TABLE IF NOT EXISTS carts`.
fn by_keyword(code: &str) -> Option<(usize, &str, SymbolKind)> {
    const MAX_MODIFIERS: usize = 4;
    let head = head_of(code);
    if is_listed(STATEMENT_WORDS, first_word(head)) {
        return None;
    }
    let mut words = identifiers(head);
    let kind = words.by_ref().take(MAX_MODIFIERS + 1).find_map(|(_, word)| keyword_kind(word))?;
    let is_name = |(at, word): &(usize, &str)| {
        keyword_kind(word).is_none() && !is_listed("if not exists", word) && !head[at + word.len()..].starts_with('.')
    };
    let (at, name) = words.find(is_name)?;
    Some((at, name, kind))
}

/// `decimal Total(int count)`, or the shell's `total() {`.
fn by_signature(code: &str) -> Option<(usize, &str, SymbolKind)> {
    let head = head_of(code);
    let rest = code[head.len()..].trim_end();
    let head = head.trim_end();
    let name = last_identifier(head);
    let before = &head[..head.len() - name.len()];
    let is_typed = before.ends_with(' ') && (!rest.ends_with([';', ',']) || rest.contains("=>"));
    let is_signature = rest.starts_with('(') && (is_typed || (before.is_empty() && rest.starts_with("() {")));
    let is_statement = is_listed(STATEMENT_WORDS, first_word(code)) || is_listed(STATEMENT_WORDS, name);
    (is_signature && !is_statement && !name.is_empty() && code.starts_with(is_identifier_part)).then_some((
        before.len(),
        name,
        SymbolKind::Function,
    ))
}

/// The words that open a line, up to the first sign of an expression. A Lisp form's own bracket is passed.
fn head_of(code: &str) -> &str {
    let is_part = |c| is_identifier_part(c) || " \t.<>[]?*,".contains(c);
    let end = code.char_indices().find(|(at, c)| !is_part(*c) && (*at, *c) != (0, '('));
    end.map_or(code, |(at, _)| &code[..at])
}

fn keyword_kind(word: &str) -> Option<SymbolKind> {
    // Capitalised, `Type` and `Object` are names. SQL's keywords may be all capitals.
    if word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase) {
        return None;
    }
    let kinds = [(FUNCTION_WORDS, SymbolKind::Function), (TYPE_WORDS, SymbolKind::Type)];
    kinds.into_iter().find(|(words, _)| is_listed(words, word)).map(|(_, kind)| kind)
}

fn first_word(code: &str) -> &str {
    identifiers(code).next().map_or("", |(_, word)| word)
}

fn is_listed(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
