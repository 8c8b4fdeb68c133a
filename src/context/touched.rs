//! The symbols whose lines a change adds or removes.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use super::SymbolEdit;
use super::syntax::{Definition, Outline, is_comment};
use super::target::Target;
use crate::git::{ChangedFile, LineKind, Side, Snapshot};

/// The touched symbols of one file, and the outline of its new side.
pub fn touched_in(file: &ChangedFile, snapshot: &Snapshot, deadline: Instant) -> (Vec<(Target, SymbolEdit)>, Outline) {
    let read = |side, path| Version::of(path, snapshot.read(side, path).unwrap_or_default(), deadline);
    let (added, removed) = (code_lines(file, LineKind::Added), code_lines(file, LineKind::Removed));
    let new = read(Side::New, &file.path);
    // Parsing is most of the cost, and the old side can only tell of removed lines.
    let old = if removed.is_empty() { Version::default() } else { read(Side::Old, file.old_path()) };
    let (old_names, new_names) = (old.by_name(), new.by_name());

    let mut edits: BTreeMap<String, (Side, &Definition, SymbolEdit)> = BTreeMap::new();
    let lines = added.iter().map(|line| (Side::New, *line)).chain(removed.iter().map(|line| (Side::Old, *line)));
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
                let in_signature =
                    definition.signature.contains(&line) && previous.is_none_or(|p| is_reshaped(p, current));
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

/// The numbers of the added or removed lines, blanks and comments aside.
fn code_lines(file: &ChangedFile, kind: LineKind) -> Vec<u32> {
    let code = file.lines().filter(|line| line.kind == kind && !line.text.trim().is_empty() && !is_comment(&line.text));
    code.map(|line| line.shown_number()).collect()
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

    fn line(&self, number: u32) -> &str {
        self.lines.get(number as usize - 1).map_or("", String::as_str)
    }

    /// Without white space, so that reformatting changes nothing.
    fn signature(&self, definition: &Definition) -> String {
        const MAX_LINES: usize = 50;
        definition.signature.clone().take(MAX_LINES).flat_map(|line| self.line(line).split_whitespace()).collect()
    }
}
