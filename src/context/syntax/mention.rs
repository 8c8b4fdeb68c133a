//! Names in text, and what stands on either side of them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

pub(super) fn is_identifier_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each whole identifier, with its byte offset.
pub fn identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c| !is_identifier_part(c)).filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

pub(super) fn last_identifier(text: &str) -> &str {
    &text[text.trim_end_matches(is_identifier_part).len()..]
}

/// Whether `text` uses any of `names` as a whole identifier.
pub fn mentions_any(text: &str, names: &BTreeSet<String>) -> bool {
    identifiers(text).any(|(_, word)| names.contains(word))
}

/// Whether a file's content has any of `names` as a whole identifier.
pub fn has_any(content: &[u8], names: &HashSet<&str>) -> bool {
    /// For this many names, searching for each is quicker than splitting the text into words.
    const FEW: usize = 24;
    // Much the quicker of the two conversions goes first.
    let text = str::from_utf8(content).map_or_else(|_| String::from_utf8_lossy(content), Cow::Borrowed);
    (names.len() > FEW || names.iter().any(|name| text.contains(name)))
        && identifiers(&text).any(|(_, word)| names.contains(word))
}

/// A name in code: not in a comment or a string, and not where it is defined.
#[derive(Debug, Clone, Copy)]
pub struct Mention<'a> {
    pub name: &'a str,
    pub line: u32,
    pub access: Access<'a>,
    pub is_called: bool,
    /// Declared or assigned to, as a variable is.
    pub is_bound: bool,
    /// Followed by `::`, as a module or a type is.
    pub is_scope: bool,
    pub is_import: bool,
}

/// How a name is reached. The qualifier is empty after an expression, as in `open().name`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access<'a> {
    Bare,
    /// `qualifier.name` or `qualifier->name`.
    Member(&'a str),
    /// `qualifier::name`.
    Path(&'a str),
}

impl<'a> Access<'a> {
    /// Of the name that follows `before`.
    pub(super) fn after(before: &'a str) -> Self {
        // Go breaks a chain of calls after the dot.
        let before = if before.trim_end().ends_with(").") { before.trim_end() } else { before };
        if let Some(rest) = before.strip_suffix("::") {
            return Self::Path(last_identifier(rest));
        }
        match before.strip_suffix('.').or_else(|| before.strip_suffix("->")) {
            Some(rest) if !rest.ends_with('.') => Self::Member(last_identifier(rest)),
            _ => Self::Bare,
        }
    }
}
