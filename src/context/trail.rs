//! The callers found so far. A search adds to them file by file, so that they can be read at any moment.

use std::collections::{HashMap, HashSet};

use super::syntax::{Access, Definition, Mention, Outline, SymbolKind};
use super::target::{Candidate, Likeness, Target};
use super::{Caller, Place, SymbolEdit, TouchedSymbol, paths};
use crate::git::{ChangedFile, Side};

/// Pointers show only a few callers, so parsing further files for one symbol would starve the others.
const ENOUGH_FILES: usize = 6;
const MAX_CALLERS_IN_A_FILE: usize = 5;
/// How many of a symbol's callers are followed to the next level.
const BRANCHES: usize = 2;

/// One symbol and its direct callers.
pub struct Trail {
    pub target: Target,
    /// `None` for a symbol that is followed only because it is a caller.
    pub edit: Option<SymbolEdit>,
    sightings: Vec<Sighting>,
    has_namesake: bool,
    has_more: bool,
}

struct Sighting {
    path: String,
    line: u32,
    within: Option<Definition>,
    /// The line that names `within`.
    signature: String,
    place: Place,
    is_test: bool,
    is_import: bool,
    likeness: Likeness,
}

/// A file that has been read and outlined.
pub struct Searched<'a> {
    pub candidate: Candidate<'a>,
    pub lines: Vec<&'a str>,
    pub outline: &'a Outline,
    pub changed: Option<&'a ChangedFile>,
}

impl Trail {
    pub fn new(target: Target, edit: Option<SymbolEdit>) -> Self {
        Self { target, edit, sightings: Vec::new(), has_namesake: false, has_more: false }
    }

    /// Whether to parse one more file that mentions the symbol. Declining is remembered.
    pub fn takes_another_file(&mut self) -> bool {
        let outside = self.credible().filter(|sighting| sighting.place == Place::OutsideChange);
        let is_full = outside.map(|sighting| &sighting.path).collect::<HashSet<_>>().len() >= ENOUGH_FILES;
        self.has_more |= is_full;
        !is_full
    }

    /// Records which of `mentions`, all of this symbol's name, are its callers.
    pub fn record(&mut self, file: &Searched, mentions: &[Mention]) {
        let is_shadowed = self.notice_namesakes(file);
        let is_home = file.candidate.path == self.target.path;
        let mut found: Vec<Sighting> = Vec::new();
        // The function in which a variable has last taken the name.
        let mut rebound_in = None;
        for mention in mentions {
            let within = file.outline.enclosing(mention.line);
            let scope = within.map(Definition::line);
            if mention.is_bound && mention.access == Access::Bare && self.target.definition.kind == SymbolKind::Function
            {
                rebound_in = Some(scope);
            }
            let is_variable = rebound_in == Some(scope) && mention.access == Access::Bare && !mention.is_called;
            let is_itself = is_home && within.is_some_and(|within| self.is_part_of_itself(within));
            let is_repeat = |other: &Sighting| {
                other.within.as_ref().map(Definition::line) == scope && other.is_import == mention.is_import
            };
            if is_variable || is_itself || found.iter().any(is_repeat) {
                continue;
            }
            let likeness = self.target.likeness(mention, within, &file.candidate);
            let Some(likeness) = likeness.filter(|likeness| !is_shadowed || *likeness == Likeness::Qualified) else {
                continue;
            };
            if found.len() == MAX_CALLERS_IN_A_FILE {
                self.has_more = true;
                break;
            }
            found.push(Sighting::new(file, mention, within, likeness));
        }
        // An import matters only where nothing else shows the use, and the name may no longer be there to import.
        let imports_matter = self.has_left() && found.iter().all(|sighting| sighting.is_import);
        self.sightings.extend(found.into_iter().filter(|sighting| imports_matter || !sighting.is_import));
        self.sightings.sort_by_key(|sighting| (sighting.place == Place::Diff, sighting.is_test, sighting.place));
    }

    /// Remembers if the file gives the name to something else. Returns whether uses of the two look alike there.
    fn notice_namesakes(&mut self, file: &Searched) -> bool {
        let (path, own) = (file.candidate.path, &self.target.definition);
        let is_home = path == self.target.path || (self.edit == Some(SymbolEdit::Moved) && file.changed.is_some());
        let is_namesake = |other: &&Definition| {
            let is_constructor = other.owner.as_ref() == Some(&other.name);
            let is_signature_only = other.kind == SymbolKind::Prototype || own.kind == SymbolKind::Prototype;
            other.name == own.name && !(is_constructor || is_signature_only || (is_home && other.owner == own.owner))
        };
        let mut namesakes = file.outline.definitions.iter().filter(is_namesake).peekable();
        self.has_namesake |= namesakes.peek().is_some() && !paths::is_test(path);
        namesakes.any(|other| other.owner.is_some() == own.owner.is_some())
    }

    /// The callers whose own callers are worth finding.
    pub fn leads(&self) -> impl Iterator<Item = Target> {
        let unseen = self.credible().filter(|sighting| !sighting.is_test && sighting.place != Place::Diff);
        let functions = unseen.filter_map(|sighting| {
            let function = sighting.within.clone().filter(|within| within.kind == SymbolKind::Function)?;
            Some(Target::new(&sighting.path, function, &sighting.signature))
        });
        functions.take(BRANCHES)
    }

    fn credible(&self) -> impl Iterator<Item = &Sighting> {
        // When a type is renamed, the callers of its methods now call the namesakes.
        let is_lost_member = self.edit == Some(SymbolEdit::Removed) && self.target.definition.owner.is_some();
        self.sightings.iter().filter(move |sighting| match sighting.likeness {
            Likeness::Qualified => true,
            Likeness::Tied => !(self.has_namesake && is_lost_member),
            Likeness::NameOnly => !self.has_namesake,
        })
    }

    fn has_left(&self) -> bool {
        matches!(self.edit, Some(SymbolEdit::Removed | SymbolEdit::Moved))
    }

    /// A function that calls itself, or a type that its own methods name.
    fn is_part_of_itself(&self, within: &Definition) -> bool {
        let own = &self.target.definition;
        !self.has_left()
            && ((within.name == own.name && within.owner == own.owner) || within.owner.as_ref() == Some(&own.name))
    }
}

impl Sighting {
    fn new(file: &Searched, mention: &Mention, within: Option<&Definition>, likeness: Likeness) -> Self {
        let text_of = |line: u32| file.lines.get(line as usize - 1).copied().unwrap_or_default();
        let is_shown = |changed: &ChangedFile| changed.lines().any(|line| line.number(Side::New) == Some(mention.line));
        let is_marked_test =
            |within: &Definition| (*within.lines.start()..within.line()).any(|line| text_of(line).contains("test]"));
        Self {
            path: file.candidate.path.to_owned(),
            line: mention.line,
            within: within.cloned(),
            signature: within.map_or("", |within| text_of(within.line())).chars().take(200).collect(),
            place: match file.changed {
                None => Place::OutsideChange,
                Some(changed) if is_shown(changed) => Place::Diff,
                Some(_) => Place::ChangedFile,
            },
            is_test: paths::is_test(file.candidate.path) || within.is_some_and(is_marked_test),
            is_import: mention.is_import,
            likeness,
        }
    }
}

/// The touched symbols among `trails`, each with its callers to `depth` levels.
pub fn touched_symbols(trails: &[Trail], depth: usize) -> Vec<TouchedSymbol> {
    let present = trails.iter().filter(|trail| !trail.has_left());
    let by_position: HashMap<_, _> = present.map(|trail| (trail.target.position(), trail)).collect();
    let symbols = trails.iter().filter_map(|trail| {
        let Target { path, definition, .. } = &trail.target;
        Some(TouchedSymbol {
            edit: trail.edit?,
            name: definition.full_name(),
            kind: definition.kind,
            path: path.clone(),
            line: definition.line(),
            callers: callers_by_level(trail, &by_position, depth),
            has_more_callers: trail.has_more,
        })
    });
    symbols.collect()
}

fn callers_by_level(start: &Trail, by_position: &HashMap<(&str, u32), &Trail>, depth: usize) -> Vec<Caller> {
    const MAX_INDIRECT: usize = 10;
    let mut callers = Vec::new();
    let mut followed: HashSet<_> = Some(start.target.position()).filter(|_| !start.has_left()).into_iter().collect();
    let mut trails = vec![start];
    for level in 1..=depth {
        let sightings = trails.iter().flat_map(|trail| trail.credible().map(move |sighting| (trail, sighting)));
        let mut next = Vec::new();
        for (trail, sighting) in sightings.take(if level == 1 { usize::MAX } else { MAX_INDIRECT }) {
            let position = sighting.within.as_ref().map(|within| (sighting.path.as_str(), within.line()));
            next.extend(
                position.filter(|position| followed.insert(*position)).and_then(|at| by_position.get(&at).copied()),
            );
            callers.push(Caller {
                level,
                callee: trail.target.definition.full_name(),
                path: sighting.path.clone(),
                line: sighting.line,
                within: sighting.within.as_ref().map(Definition::full_name),
                place: sighting.place,
                is_test: sighting.is_test,
            });
        }
        if next.is_empty() {
            break;
        }
        trails = next;
    }
    callers
}
