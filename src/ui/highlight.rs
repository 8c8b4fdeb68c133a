//! Syntax colours. Grammars load on first use, and each line is parsed once however often it is drawn.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::LazyLock;

use ratatui::text::Span;
use serde::Deserialize;
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseScopeError, ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::theme::Ink;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// A longer line is minified or data, and can take a grammar seconds.
const MAX_LINE_BYTES: usize = 400;
const MAX_REMEMBERED_LINES: usize = 2_000;

#[derive(Deserialize)]
#[serde(try_from = "BTreeMap<String, Ink>")]
pub struct Highlighter {
    /// A scope comes before those that extend it.
    inks: Vec<(Scope, Ink)>,
    /// By a hash of the grammar, the line and every line before it.
    remembered: RefCell<HashMap<u64, Rc<ParsedLine>>>,
    hasher: RandomState,
}

pub struct ParsedLine {
    pub spans: Vec<Span<'static>>,
    parser: ParseState,
    scopes: ScopeStack,
}

impl ParsedLine {
    /// What the first line of a file is parsed after. `None` if its language is unknown.
    pub fn before(path: &str) -> Option<Self> {
        grammar(path).map(Self::start)
    }

    fn start(grammar: &SyntaxReference) -> Self {
        Self { spans: Vec::new(), parser: ParseState::new(grammar), scopes: ScopeStack::new() }
    }
}

fn grammar(language: &str) -> Option<&'static SyntaxReference> {
    let file = language.rsplit('/').next().unwrap_or_default();
    let mut names = [file, file.rsplit('.').next().unwrap_or_default()].into_iter().filter(|name| !name.is_empty());
    names.find_map(|name| GRAMMARS.find_syntax_by_token(name))
}

impl TryFrom<BTreeMap<String, Ink>> for Highlighter {
    type Error = ParseScopeError;

    fn try_from(inks: BTreeMap<String, Ink>) -> Result<Self, Self::Error> {
        let inks = inks.into_iter().map(|(name, ink)| Ok((Scope::new(&name)?, ink))).collect::<Result<_, _>>()?;
        Ok(Self { inks, remembered: RefCell::default(), hasher: RandomState::new() })
    }
}

impl Highlighter {
    /// `language` is a path, or the word after a fence. Lines of an unknown language come back plain.
    pub fn highlight<'a>(&self, language: &str, lines: impl Iterator<Item = &'a str>) -> Vec<Vec<Span<'static>>> {
        let Some(grammar) = grammar(language) else {
            return lines.map(|line| vec![Ink::default().on(line)]).collect();
        };
        let mut remembered = self.remembered.borrow_mut();
        if remembered.len() > MAX_REMEMBERED_LINES {
            remembered.clear();
        }
        let mut key = self.hasher.hash_one(&grammar.name);
        let mut last = Rc::new(ParsedLine::start(grammar));
        let next = |line| {
            key = self.hasher.hash_one((key, line));
            last = Rc::clone(remembered.entry(key).or_insert_with(|| Rc::new(self.parse(line, &last))));
            last.spans.clone()
        };
        lines.map(next).collect()
    }

    pub fn parse(&self, line: &str, above: &ParsedLine) -> ParsedLine {
        let (mut parser, mut scopes) = (above.parser.clone(), above.scopes.clone());
        let ended = format!("{line}\n");
        let changes = (line.len() <= MAX_LINE_BYTES).then(|| parser.parse_line(&ended, &GRAMMARS).ok()).flatten();
        let Some(changes) = changes else {
            return ParsedLine { spans: vec![Ink::default().on(line)], parser, scopes };
        };
        let regions = ScopeRegionIterator::new(&changes, &ended).filter_map(|(text, change)| {
            scopes.apply(change).ok();
            let text = text.trim_end_matches('\n');
            (!text.is_empty()).then(|| self.ink(&scopes).on(text))
        });
        ParsedLine { spans: regions.collect(), parser, scopes }
    }

    fn ink(&self, scopes: &ScopeStack) -> Ink {
        let ink_of = |scope: &Scope| self.inks.iter().rfind(|(known, _)| known.is_prefix_of(*scope));
        scopes.as_slice().iter().rev().find_map(ink_of).map_or_else(Ink::default, |(_, ink)| *ink)
    }
}
