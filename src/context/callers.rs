//! Searches the snapshot for the callers of touched symbols, a level at a time and the nearest files first.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::SymbolEdit;
use super::paths::{self, Dialect, Neighbourhood};
use super::syntax::{Mention, Outline, has_any, identifiers};
use super::target::{Candidate, Target};
use super::touched::touched_in;
use super::trail::{Searched, Trail};
use crate::config::ContextSettings;
use crate::git::{Change, FileEdit, Snapshot, TreeFile};

const MAX_SYMBOLS: usize = 500;
/// How many are looked at to choose those.
const MAX_RANKED_SYMBOLS: usize = 10_000;
/// For each level after the first.
const MAX_LEADS: usize = 12;

/// Shared between the search and whoever waits for it.
#[derive(Default)]
pub struct Trails(Mutex<Vec<Trail>>);

impl Trails {
    pub fn lock(&self) -> MutexGuard<'_, Vec<Trail>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Fills `trails`, and returns whether it finished within the deadline and the limits.
pub fn search(
    change: &Change,
    snapshot: &Snapshot,
    settings: &ContextSettings,
    deadline: Instant,
    trails: &Trails,
) -> bool {
    let (files, outlines) = (&snapshot.files(), HashMap::new());
    let mut search =
        Search { change, snapshot, files, deadline, trails, outlines, files_left: settings.max_files, is_whole: true };
    search.find_touched();
    let mut level = 0..trails.lock().len();
    for levels_left in (0..settings.depth).rev() {
        if level.is_empty() || Instant::now() >= deadline {
            break;
        }
        search.find_callers(level.clone());
        if levels_left > 0 {
            level = follow_leads(&mut trails.lock(), level);
        }
    }
    search.is_whole && Instant::now() < deadline
}

struct Search<'a> {
    change: &'a Change,
    snapshot: &'a Snapshot,
    files: &'a [TreeFile],
    deadline: Instant,
    trails: &'a Trails,
    /// No file is parsed twice.
    outlines: HashMap<&'a str, Outline>,
    files_left: usize,
    is_whole: bool,
}

impl<'a> Search<'a> {
    fn find_touched(&mut self) {
        let mut files: Vec<_> = self.change.reviewable().filter(|file| Dialect::of(&file.path).is_some()).collect();
        // New files and tests have few callers, so they are the ones to go without.
        files.sort_by_key(|file| (file.edit == FileEdit::Added, paths::is_test(&file.path)));
        // Callers need time too, however many files have changed.
        let started = Instant::now();
        let limit = started + self.deadline.saturating_duration_since(started) / 3 * 2;
        let mut touched = Vec::new();
        for file in files {
            let (symbols, outline) = touched_in(file, self.snapshot, limit);
            // A parse that the limit ended would make symbols seem to have gone, so this file's are dropped.
            if Instant::now() >= limit || touched.len() > MAX_RANKED_SYMBOLS {
                self.is_whole = false;
                break;
            }
            touched.extend(symbols);
            self.outlines.insert(&file.path, outline);
        }
        mark_moves(&mut touched);
        touched.sort_by_cached_key(|(target, edit)| (paths::is_test(&target.path), *edit));
        self.is_whole &= touched.get(MAX_SYMBOLS).is_none_or(|(_, edit)| *edit == SymbolEdit::Added);
        let kept = touched.into_iter().take(MAX_SYMBOLS);
        self.trails.lock().extend(kept.map(|(target, edit)| Trail::new(target, Some(edit))));
    }

    fn find_callers(&mut self, level: Range<usize>) {
        let sought: Vec<_> =
            self.trails.lock()[level.clone()].iter().map(|trail| (trail.target.clone(), trail.edit)).collect();
        let names: HashSet<_> = sought.iter().map(|(target, _)| target.definition.name.as_str()).collect();
        let clues: HashSet<_> = sought.iter().flat_map(|(target, _)| target.clues()).map(String::as_str).collect();
        let (change, deadline) = (self.change, self.deadline);
        // Only the change itself can know of a new symbol.
        let reaches = |(target, edit): &(Target, Option<SymbolEdit>), path: &str, dialect| {
            (*edit != Some(SymbolEdit::Added) || change.file(path).is_some()) && target.reaches(path, dialect)
        };
        let near = Neighbourhood::around(sought.iter().map(|(target, _)| target.path.as_str()));
        let mut files: Vec<_> = Dialect::of_each(self.files)
            .take_while(|_| Instant::now() < deadline)
            .filter(|(file, dialect)| {
                dialect.is_some_and(|dialect| sought.iter().any(|one| reaches(one, &file.path, dialect)))
            })
            .map(|(file, _)| file)
            .collect();
        files.sort_by_cached_key(|file| {
            (change.file(&file.path).is_none(), paths::is_test(&file.path), near.distance(&file.path))
        });

        let in_time = files.into_iter().take_while(|_| Instant::now() < deadline);
        let has_name = |bytes: &[u8]| has_any(bytes, &names);
        self.snapshot.scan(in_time, has_name, |file, text| {
            let words = identifiers(text).map(|(_, word)| word).filter(|word| clues.contains(word)).collect();
            let candidate = Candidate { path: &file.path, words };
            let dialect = Dialect::of(&file.path).unwrap_or(Dialect::Unknown);
            let interested = level.clone().zip(&sought).filter(|(index, one)| {
                reaches(one, &file.path, dialect)
                    && one.0.may_be_used_in(&candidate)
                    && self.trails.lock()[*index].takes_another_file()
            });
            let interested: Vec<_> =
                interested.map(|(index, (target, _))| (index, target.definition.name.as_str())).collect();
            if interested.is_empty() {
                ControlFlow::Continue(())
            } else {
                self.search_file(file, text, candidate, &interested)
            }
        });
    }

    /// `interested` holds the index and the name of each trail that the file may add to.
    fn search_file(
        &mut self,
        file: &'a TreeFile,
        text: &str,
        candidate: Candidate,
        interested: &[(usize, &str)],
    ) -> ControlFlow<()> {
        if !self.outlines.contains_key(file.path.as_str()) {
            if self.files_left == 0 {
                self.is_whole = false;
                return ControlFlow::Break(());
            }
            self.files_left -= 1;
        }
        let outline =
            self.outlines.entry(&file.path).or_insert_with(|| Outline::of(&file.path, text, Some(self.deadline)));
        if Instant::now() >= self.deadline {
            return ControlFlow::Break(());
        }
        let names: HashSet<_> = interested.iter().map(|(_, name)| *name).collect();
        let mut by_name: HashMap<&str, Vec<Mention>> = HashMap::new();
        for mention in outline.mentions(text, |word| names.contains(word)) {
            by_name.entry(mention.name).or_default().push(mention);
        }
        let searched =
            Searched { candidate, lines: text.lines().collect(), outline, changed: self.change.file(&file.path) };
        for (index, name) in interested.iter().take_while(|_| Instant::now() < self.deadline) {
            self.trails.lock()[*index].record(&searched, by_name.get(name).map_or(&[], Vec::as_slice));
        }
        ControlFlow::Continue(())
    }
}

/// A symbol that one file loses and another gains has moved.
fn mark_moves(touched: &mut [(Target, SymbolEdit)]) {
    let added = touched.iter().filter(|(_, edit)| *edit == SymbolEdit::Added);
    let added: HashSet<_> = added.map(|(target, _)| target.definition.full_name()).collect();
    for (target, edit) in touched {
        if *edit == SymbolEdit::Removed && added.contains(&target.definition.full_name()) {
            *edit = SymbolEdit::Moved;
        }
    }
}

/// Opens trails for the callers that `level` found, and returns them as the next level.
fn follow_leads(trails: &mut Vec<Trail>, level: Range<usize>) -> Range<usize> {
    let start = trails.len();
    let leads: Vec<_> = trails[level].iter().flat_map(Trail::leads).collect();
    for lead in leads {
        let is_known = trails.iter().any(|trail| {
            trail.target.position() == lead.position() && trail.target.definition.name == lead.definition.name
        });
        if !is_known && trails.len() < start + MAX_LEADS {
            trails.push(Trail::new(lead, None));
        }
    }
    start..trails.len()
}
