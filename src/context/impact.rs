//! Ranks the folders that a change affects.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Module, Place, TouchedSymbol, paths};
use crate::git::Change;

const MAX_MODULES: usize = 50;
/// A caller that nobody updated weighs as much as this many changed lines.
const CALLER_WEIGHT: u32 = 10;

pub fn modules(change: &Change, symbols: &[TouchedSymbol]) -> Vec<Module> {
    let mut by_folder: BTreeMap<&str, Module> = BTreeMap::new();
    for file in change.reviewable() {
        by_folder.entry(paths::folder(&file.path)).or_default().changed_lines += file.added + file.removed;
    }
    let unseen = symbols.iter().flat_map(|symbol| &symbol.callers).filter(|caller| caller.place != Place::Diff);
    for (path, _) in unseen.map(|caller| (&caller.path, caller.line)).collect::<BTreeSet<_>>() {
        by_folder.entry(paths::folder(path)).or_default().callers += 1;
    }
    let named = |(folder, module): (&str, _)| Module {
        folder: if folder.is_empty() { "." } else { folder }.to_owned(),
        ..module
    };
    let mut modules: Vec<_> = by_folder.into_iter().map(named).collect();
    modules.sort_by_key(|module| Reverse(module.changed_lines + module.callers * CALLER_WEIGHT));
    modules.truncate(MAX_MODULES);
    modules
}
