//! The few lines of a [`Context`] that go into a prompt. They say where to look, and never quote code.

use std::collections::HashSet;

use super::docs::Topics;
use super::{Caller, Context, Place, SymbolEdit, TouchedSymbol, paths};
use crate::text::{count, one_line, truncate};

const MAX_BYTES: usize = 1500;
/// Leaves room for history and docs.
const MAX_SYMBOL_BYTES: usize = 1050;
const HEADING: &str = "Uses outside the diff, matched by name:";
const CUT_SHORT: &str = "The search was cut short, so callers may be missing here. Search for them.";

impl Context {
    /// Pointers for a prompt about these changed paths, the most useful first. Empty if there is nothing to say.
    pub fn pointers(&self, paths: &[&str]) -> String {
        let paths: HashSet<_> = paths.iter().copied().collect();
        let mut lines = self.symbol_lines(&paths);
        if self.cut_short {
            lines.push(CUT_SHORT.to_owned());
        }
        let extras = [self.module_line(&paths), self.commit_line(), self.pull_request_line(), self.doc_line(&paths)];
        for line in extras.into_iter().flatten() {
            push_within(MAX_BYTES, &mut lines, &line);
        }
        lines.join("\n")
    }

    fn symbols_in(&self, paths: &HashSet<&str>) -> impl Iterator<Item = &TouchedSymbol> {
        self.symbols.iter().filter(|symbol| paths.contains(symbol.path.as_str()))
    }

    fn symbol_lines(&self, paths: &HashSet<&str>) -> Vec<String> {
        let mut symbols: Vec<_> =
            self.symbols_in(paths).filter_map(|symbol| Some((symbol, direct(symbol).next()?))).collect();
        symbols.sort_by_key(|(symbol, best)| {
            (symbol.edit != SymbolEdit::Removed, best.is_test, symbol.edit.min(SymbolEdit::Moved), best.place)
        });
        if symbols.is_empty() {
            return Vec::new();
        }
        let mut lines = vec![HEADING.to_owned()];
        // With many symbols, a short line for each says more than long lines for a few.
        let width = if symbols.len() > 4 { 2 } else { 3 };
        let shown = symbols
            .iter()
            .filter(|(symbol, _)| push_within(MAX_SYMBOL_BYTES, &mut lines, &describe(symbol, width)))
            .count();
        if shown < symbols.len() {
            lines.push(format!("- and {} with callers", count(symbols.len() - shown, "more symbol")));
        }
        lines
    }

    /// Folders that the change reaches without editing them.
    fn module_line(&self, paths: &HashSet<&str>) -> Option<String> {
        let callers = self
            .symbols_in(paths)
            .flat_map(|symbol| &symbol.callers)
            .filter(|caller| caller.level == 1 && !caller.is_test);
        let reached: HashSet<_> = callers.map(|caller| paths::folder(&caller.path)).collect();
        let unedited =
            self.modules.iter().filter(|module| module.changed_lines == 0 && reached.contains(module.folder.as_str()));
        listed("Also affects", unedited.take(4).map(|module| module.folder.clone()), ", ")
    }

    fn commit_line(&self) -> Option<String> {
        let commits = self
            .commits
            .iter()
            .take(2)
            .map(|commit| format!("{} \"{}\"", commit.id.short(), truncate(&commit.subject, 60)));
        listed("Earlier commits to the changed files (history lists more)", commits, "; ")
    }

    fn pull_request_line(&self) -> Option<String> {
        listed("Earlier pull requests", self.pull_requests.iter().take(5).map(|number| format!("#{number}")), " ")
    }

    fn doc_line(&self, paths: &HashSet<&str>) -> Option<String> {
        let topics = Topics::of(paths.iter().copied());
        let unchanged = self.docs.iter().map(|doc| &doc.path).filter(|doc| !paths.contains(doc.as_str()));
        let (near, far): (Vec<_>, Vec<_>) = unchanged.partition(|doc| topics.cover(doc));
        let docs = if near.is_empty() { far } else { near };
        listed("Docs that may say what is intended", docs.into_iter().take(3).cloned(), ", ")
    }
}

/// The direct callers worth a pointer. One in the diff is in plain sight, unless what it calls has gone.
fn direct(symbol: &TouchedSymbol) -> impl Iterator<Item = &Caller> {
    let is_gone = symbol.edit == SymbolEdit::Removed;
    symbol.callers.iter().filter(move |caller| caller.level == 1 && (is_gone || caller.place != Place::Diff))
}

/// One line that names up to `width` direct callers, and one of the next level.
fn describe(symbol: &TouchedSymbol, width: usize) -> String {
    let TouchedSymbol { name, path, line, .. } = symbol;
    let file = paths::file_name(path);
    let opening = match symbol.edit {
        SymbolEdit::Removed => format!("{name} is removed from {file} but still named at"),
        SymbolEdit::Moved => format!("{name} moved out of {file}; used at"),
        SymbolEdit::Signature => format!("{name} ({file}:{line}, signature changed):"),
        SymbolEdit::Body | SymbolEdit::Added => format!("{name} ({file}:{line}):"),
    };
    // Callers in different files tell more than several in one.
    let mut files = HashSet::new();
    let (first, repeats): (Vec<_>, Vec<_>) = direct(symbol).partition(|caller| files.insert(&caller.path));
    let mut callers = [first, repeats].concat();
    callers.sort_by_key(|caller| caller.is_test);
    let mut parts: Vec<_> = callers.iter().take(width).map(|caller| position(caller)).collect();
    let indirect = callers.iter().take(width).enumerate().find_map(|(index, caller)| {
        let is_next = |next: &&Caller| {
            next.level == 2
                && !next.is_test
                && next.place != Place::Diff
                && next.within.as_ref() != Some(name)
                && Some(&next.callee) == caller.within.as_ref()
        };
        Some((index, symbol.callers.iter().find(is_next)?))
    });
    if let Some((index, next)) = indirect {
        parts[index] += &format!(" (used at {})", position(next));
    }
    match callers.len() - parts.len() {
        _ if symbol.has_more_callers => parts.push("and more".to_owned()),
        0 => {}
        more => parts.push(format!("and {more} more")),
    }
    format!("- {opening} {}", parts.join(", "))
}

fn position(Caller { path, line, within, .. }: &Caller) -> String {
    within.as_ref().map_or_else(|| format!("{path}:{line}"), |within| format!("{path}:{line} in {within}"))
}

fn listed(label: &str, items: impl Iterator<Item = String>, separator: &str) -> Option<String> {
    let items: Vec<_> = items.collect();
    (!items.is_empty()).then(|| format!("{label}: {}", items.join(separator)))
}

/// Adds `line` if the whole stays within `limit` bytes.
fn push_within(limit: usize, lines: &mut Vec<String>, line: &str) -> bool {
    let line = one_line(line);
    let fits = lines.iter().map(|line| line.len() + 1).sum::<usize>() + line.len() <= limit;
    lines.extend(fits.then_some(line));
    fits
}
