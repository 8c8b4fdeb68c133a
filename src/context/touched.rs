//! The symbols whose lines a change adds or removes.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use super::SymbolEdit;
use super::syntax::{Definition, Outline, SymbolKind, is_comment};
use super::target::Target;
use crate::git::{ChangedFile, DiffLine, LineKind, Side, Snapshot};

/// The touched symbols of one file, and the outline of its new side.
pub fn touched_in(file: &ChangedFile, snapshot: &Snapshot, deadline: Instant) -> (Vec<(Target, SymbolEdit)>, Outline) {
    let read = |side, path| Version::of(path, snapshot.read(side, path).unwrap_or_default(), deadline);
    let new = read(Side::New, &file.path);
    let added: Vec<_> = code_lines(file, LineKind::Added).map(|line| line.new).collect();
    let removed = || code_lines(file, LineKind::Removed);
    // Parsing is most of the cost, and most edits take lines only out of functions that are still there.
    let needs_old_side = !removed().all(|line| new.had_in_a_body(line));
    let old = if needs_old_side { read(Side::Old, file.old_path()) } else { Version::default() };
    let removed = removed().map(|line| if needs_old_side { (Side::Old, line.old) } else { (Side::New, line.new) });
    let (old_names, new_names) = (old.by_name(), new.by_name());

    let mut edits: BTreeMap<String, (Side, &Definition, SymbolEdit)> = BTreeMap::new();
    let lines = added.iter().map(|line| (Side::New, *line)).chain(removed);
    for (side, line) in lines {
        let version = if side == Side::New { &new } else { &old };
        let Some(definition) = version.outline.enclosing(line) else { continue };
        let name = definition.full_name();
        let is_reshaped = |before: &Definition, after| old.signature(before) != new.signature(after);
        let touch = match (side, old_names.get(&name), new_names.get(&name)) {
            (Side::Old, _, None) => (Side::Old, definition, SymbolEdit::Removed),
            (Side::New, None, _) if added.binary_search(&definition.line()).is_ok() => {
                (side, definition, SymbolEdit::Added)
            }
            (_, before, after) => {
                let current = after.copied().filter(|_| side == Side::Old).unwrap_or(definition);
                let previous = if side == Side::Old { Some(definition) } else { before.copied() };
                let in_signature = definition.kind != SymbolKind::Value
                    && definition.signature.contains(&line)
                    && previous.is_none_or(|p| is_reshaped(p, current));
                (Side::New, current, if in_signature { SymbolEdit::Signature } else { SymbolEdit::Body })
            }
        };
        let known = edits.entry(name).or_insert(touch);
        if touch.2 < known.2 {
            *known = touch;
        }
    }
    let targets = edits.into_values().map(|(side, definition, edit)| {
        let version = if side == Side::New { &new } else { &old };
        (Target::new(&file.path, definition.clone(), version.line(definition.line())), edit)
    });
    (targets.collect(), new.outline)
}

/// The added or removed lines, blanks and comments aside.
fn code_lines(file: &ChangedFile, kind: LineKind) -> impl Iterator<Item = &DiffLine> {
    file.lines().filter(move |line| line.kind == kind && !line.text.trim().is_empty() && !is_comment(&line.text))
}

/// One side of a changed file.
#[derive(Default)]
struct Version {
    outline: Outline,
    lines: Vec<String>,
}

impl Version {
    fn of(path: &str, text: String, deadline: Instant) -> Self {
        Self { outline: Outline::of(path, &text, Some(deadline)), lines: text.lines().map(str::to_owned).collect() }
    }

    fn by_name(&self) -> HashMap<String, &Definition> {
        let visible = self.outline.definitions.iter().filter(|definition| !definition.is_local);
        visible.map(|definition| (definition.full_name(), definition)).collect()
    }

    /// Whether a removed line stood in the body of one of this side's functions, judging by position and indentation.
    fn had_in_a_body(&self, removed: &DiffLine) -> bool {
        let indent = |text: &str| text.len() - text.trim_start().len();
        self.outline.enclosing(removed.new).is_some_and(|around| {
            around.kind == SymbolKind::Function
                && removed.new > *around.signature.end()
                && indent(&removed.text) > indent(self.line(around.line()))
        })
    }

    fn line(&self, number: u32) -> &str {
        self.lines.get(number as usize - 1).map_or("", String::as_str)
    }

    /// Without white space and trailing comments, so that reformatting changes nothing.
    fn signature(&self, definition: &Definition) -> String {
        const MAX_LINES: usize = 50;
        let words = |line| self.line(line).split_whitespace().take_while(|word| !matches!(*word, "#" | "//"));
        definition.signature.clone().take(MAX_LINES).flat_map(words).collect()
    }
}
