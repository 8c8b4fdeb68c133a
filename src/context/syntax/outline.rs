//! A file's structure as plain data, the same from a grammar as from heuristics.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::grammar::Grammar;
use super::{Access, Mention, heuristic, identifiers, tree};
use crate::text::Digest;

/// A syntax tree takes some forty times the memory of its text.
const MAX_PARSED_BYTES: usize = 400_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SymbolKind {
    Function,
    /// A function's signature without its body, as in a header or an interface.
    Prototype,
    Type,
    /// A constant or a variable outside any function.
    Value,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    /// The type that it is a member of.
    pub owner: Option<String>,
    pub kind: SymbolKind,
    /// With its attributes and decorators.
    pub lines: RangeInclusive<u32>,
    /// From the line of its name to the line on which its body opens.
    pub signature: RangeInclusive<u32>,
    /// Defined inside a function.
    pub is_local: bool,
    pub(super) name_offset: usize,
    /// The index of the definition around it.
    pub(super) parent: Option<usize>,
}

impl Definition {
    pub fn line(&self) -> u32 {
        *self.signature.start()
    }

    pub fn full_name(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.name.clone(), |owner| format!("{owner}.{}", self.name))
    }
}

/// Every list is in the order of the text.
#[derive(Debug, Default)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    /// Comments and the text of strings, in bytes.
    pub(super) prose: Vec<Range<usize>>,
    pub(super) imports: Vec<Range<usize>>,
}

impl Outline {
    /// Falls back on heuristics for a file with no grammar, a huge one, and one still being parsed at `deadline`.
    pub fn of(path: &str, text: &str, deadline: Option<Instant>) -> Self {
        let grammar = Grammar::of(path).filter(|_| text.len() <= MAX_PARSED_BYTES);
        grammar.and_then(|grammar| tree::outline(grammar, text, deadline)).unwrap_or_else(|| heuristic::outline(text))
    }

    /// The innermost definition that holds `line` and can be named from outside a function.
    pub fn enclosing(&self, line: u32) -> Option<&Definition> {
        let last = self.definitions.partition_point(|definition| *definition.lines.start() <= line).checked_sub(1);
        std::iter::successors(last, |index| self.definitions[*index].parent)
            .map(|index| &self.definitions[index])
            .find(|definition| definition.lines.contains(&line) && !definition.is_local)
    }

    /// The uses of the names that `is_wanted` accepts, in the text that this outlines.
    pub fn mentions<'a>(&self, text: &'a str, is_wanted: impl Fn(&str) -> bool) -> Vec<Mention<'a>> {
        let mut defined: Vec<_> = self.definitions.iter().map(|definition| definition.name_offset).collect();
        defined.sort_unstable();
        let (mut line, mut counted) = (1, 0);
        identifiers(text)
            .filter(|(at, name)| is_wanted(name) && !covers(&self.prose, *at) && defined.binary_search(at).is_err())
            .map(|(at, name)| {
                line += text[counted..at].matches('\n').count() as u32;
                counted = at;
                let after = &text[at + name.len()..];
                Mention {
                    name,
                    line,
                    access: Access::after(&text[..at]),
                    is_called: ["(", "<", "::<", "!", " ("].iter().any(|opening| after.starts_with(opening)),
                    is_bound: [": ", " =", " :="].iter().any(|sign| after.starts_with(sign))
                        && !after.starts_with(" =="),
                    is_scope: after.starts_with("::") && !after.starts_with("::<"),
                    is_import: covers(&self.imports, at),
                }
            })
            .collect()
    }
}

fn covers(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.contains(&offset))
}

/// Whether a line looks like nothing but a comment, in any common language.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim();
    matches!(line, "*" | "#") || ["//", "/*", "*/", "* ", "# ", "-- "].iter().any(|mark| line.starts_with(mark))
}

/// A digest of each definition's text, by its bare name. Definitions of one name share a digest, whatever their order.
pub fn symbol_digests(path: &str, text: &str) -> BTreeMap<String, Digest> {
    let lines: Vec<_> = text.lines().collect();
    let mut spans = BTreeMap::new();
    let mut by_name: BTreeMap<String, Vec<Digest>> = BTreeMap::new();
    for definition in Outline::of(path, text, None).definitions {
        let (first, last) = (*definition.lines.start() as usize, lines.len().min(*definition.lines.end() as usize));
        // In minified code thousands of definitions share one line.
        let digest = spans.entry((first, last)).or_insert_with(|| Digest::of(&lines.get(first - 1..last)));
        by_name.entry(definition.name).or_default().push(digest.clone());
    }
    let combined = by_name.into_iter().map(|(name, mut digests)| {
        digests.sort();
        (name, Digest::of(&digests))
    });
    combined.collect()
}
