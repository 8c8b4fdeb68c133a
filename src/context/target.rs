//! Judges whether a name in some file means a given definition, without knowing any types.

use std::collections::HashSet;

use super::paths::{self, Dialect};
use super::syntax::{Access, Definition, Mention, SymbolKind, identifiers};

/// Names that every library uses. Only an explicit qualifier ties one of them to a definition.
const COMMON: &str = "add append apply as_ref as_str build call clear clone close contains copy create default delete drop \
                      eq equals error execute filter find flush fmt format from from_str get hash init insert into \
                      is_empty items iter join keys len length log main map name new next open parse pop push put \
                      read remove run send set size start stop string to_string tostring update value values write";
/// Parts of a path that no import names a module by.
const FILLER: &[&str] = &["src", "lib", "mod", "index", "__init__", "main", "internal", "pkg", "include"];

/// A definition whose callers are sought.
#[derive(Debug, Clone)]
pub struct Target {
    pub path: String,
    pub definition: Definition,
    dialect: Dialect,
    reach: Reach,
    rarity: Rarity,
    /// What code elsewhere calls its module: its file and the folder above.
    modules: Vec<String>,
    /// For a Go function, the folder above its package. Many packages share a name, and an import spells out which.
    import_parent: Option<String>,
}

/// From where the language lets code use a definition.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Reach {
    File,
    Folder,
    Below(String),
    Tests,
    Everywhere,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rarity {
    Common,
    /// One word, which a variable or a dependency may well share.
    Plain,
    Distinctive,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// Written with the definition's own type or module, or with `self` inside that type.
    Qualified,
    /// Its file names that type or module, or shares its scope.
    Tied,
    /// Believable only while nothing else has that name.
    NameOnly,
}

/// A file that may use a target.
pub struct Candidate<'a> {
    pub path: &'a str,
    /// Those of its identifiers that are some target's [`Target::clues`].
    pub words: HashSet<&'a str>,
}

impl Target {
    /// `signature` is the text of the line that names the definition.
    pub fn new(path: &str, definition: Definition, signature: &str) -> Self {
        let dialect = Dialect::of(path).unwrap_or(Dialect::Unknown);
        let stem = Some(paths::stem(path)).filter(|_| dialect != Dialect::Go);
        let parts = stem.into_iter().chain(paths::folder(path).rsplit('/')).filter(|part| !FILLER.contains(part));
        let modules = parts.filter_map(|part| identifiers(part).last()).map(|(_, word)| word.to_owned());
        let parent =
            paths::folder(path).rsplit('/').nth(1).filter(|_| dialect == Dialect::Go && definition.owner.is_none());
        Self {
            path: path.to_owned(),
            import_parent: parent.and_then(|parent| identifiers(parent).last()).map(|(_, word)| word.to_owned()),
            dialect,
            reach: Reach::of(path, dialect, &definition, signature),
            rarity: Rarity::of(&definition.name),
            modules: modules.take(if dialect == Dialect::Go { 1 } else { 2 }).collect(),
            definition,
        }
    }

    pub fn position(&self) -> (&str, u32) {
        (&self.path, self.definition.line())
    }

    /// The words whose presence in a file bears on whether it uses this.
    pub fn clues(&self) -> impl Iterator<Item = &String> {
        self.modules.iter().chain(&self.import_parent).chain(&self.definition.owner).chain([&self.definition.name])
    }

    pub fn reaches(&self, path: &str, dialect: Dialect) -> bool {
        // Code in any language is generated from a Proto file.
        (dialect == self.dialect || self.dialect == Dialect::Proto)
            && match &self.reach {
                Reach::File => path == self.path,
                Reach::Folder => self.is_beside(path),
                Reach::Below(folder) => paths::below(folder, path).is_some(),
                Reach::Tests => paths::is_test(path),
                Reach::Everywhere => true,
            }
    }

    /// Whether parsing the file could turn up a caller.
    pub fn may_be_used_in(&self, file: &Candidate) -> bool {
        file.words.contains(self.definition.name.as_str())
            && (self.rarity == Rarity::Distinctive || self.is_known_to(file))
    }

    /// `None` if the mention most likely means something else. `within` is the definition around it.
    pub fn likeness(&self, mention: &Mention, within: Option<&Definition>, file: &Candidate) -> Option<Likeness> {
        let is_imported = |parent: &String| self.is_beside(file.path) || file.words.contains(parent.as_str());
        if self.is_no_function(mention) || !self.import_parent.iter().all(is_imported) {
            return None;
        }
        let likeness = match &self.definition.owner {
            Some(owner) => self.as_member(owner, mention, within, file)?,
            None => self.as_free_name(mention, file)?,
        };
        (likeness != Likeness::NameOnly || self.rarity == Rarity::Distinctive).then_some(likeness)
    }

    /// Whether the mention is of a variable, a field or a module that shares a function's name.
    fn is_no_function(&self, mention: &Mention) -> bool {
        let is_function = matches!(self.definition.kind, SymbolKind::Function | SymbolKind::Prototype);
        let needs_call = match mention.access {
            Access::Bare => self.rarity != Rarity::Distinctive && self.dialect != Dialect::Other("Shell"),
            Access::Member(_) => self.dialect == Dialect::Rust,
            Access::Path(_) => false,
        };
        is_function && (mention.is_scope || (needs_call && !mention.is_called && !mention.is_import))
    }

    fn as_member(
        &self,
        owner: &str,
        mention: &Mention,
        within: Option<&Definition>,
        file: &Candidate,
    ) -> Option<Likeness> {
        let is_inside = within.is_some_and(|within| within.owner.as_ref().unwrap_or(&within.name) == owner);
        let needs_receiver =
            matches!(self.dialect, Dialect::Go | Dialect::Rust | Dialect::Script | Dialect::Other("Python"));
        match mention.access {
            Access::Member(qualifier) | Access::Path(qualifier) if qualifier.eq_ignore_ascii_case(owner) => {
                Some(Likeness::Qualified)
            }
            Access::Member("self" | "this" | "cls") | Access::Path("Self") if is_inside => Some(Likeness::Qualified),
            Access::Path(_) if self.dialect == Dialect::Rust => None,
            Access::Bare if needs_receiver => None,
            Access::Bare => Some(if is_inside { Likeness::Qualified } else { Likeness::NameOnly }),
            _ => Some(Likeness::tied_if(self.rarity != Rarity::Common && self.is_known_to(file))),
        }
    }

    fn as_free_name(&self, mention: &Mention, file: &Candidate) -> Option<Likeness> {
        let is_module = |name| self.modules.iter().any(|module| module == name);
        Some(match mention.access {
            Access::Member(_) if self.dialect == Dialect::Rust => return None,
            Access::Member("self" | "this") => return None,
            Access::Bare if self.dialect == Dialect::Go && !self.is_beside(file.path) => return None,
            Access::Member(qualifier) | Access::Path(qualifier) if is_module(qualifier) => Likeness::Qualified,
            Access::Bare if self.rarity == Rarity::Common && self.dialect != Dialect::Go => {
                Likeness::tied_if(file.path == self.path || file.words.contains(paths::stem(&self.path)))
            }
            Access::Bare | Access::Path("crate" | "super" | "self") => Likeness::tied_if(self.is_known_to(file)),
            // An unknown qualifier may be an alias or a re-export, but a file needs neither for its own names.
            Access::Path(_) if self.dialect == Dialect::Rust && file.path == self.path => return None,
            Access::Member(_) | Access::Path(_) => Likeness::tied_if(
                self.dialect == Dialect::Proto || (self.import_parent.is_some() && self.is_known_to(file)),
            ),
        })
    }

    /// Whether the file names this definition's type or module, or has no need to.
    fn is_known_to(&self, file: &Candidate) -> bool {
        let names = |word: &String| file.words.contains(word.as_str());
        file.path == self.path
            || match &self.definition.owner {
                Some(owner) => names(owner),
                None => self.is_beside(file.path) || self.modules.iter().any(names),
            }
    }

    fn is_beside(&self, path: &str) -> bool {
        paths::folder(path) == paths::folder(&self.path)
    }
}

impl Likeness {
    fn tied_if(is_tied: bool) -> Self {
        if is_tied { Self::Tied } else { Self::NameOnly }
    }
}

impl Reach {
    fn of(path: &str, dialect: Dialect, definition: &Definition, signature: &str) -> Self {
        let modifiers = || identifiers(signature).map(|(_, word)| word).take_while(|word| *word != definition.name);
        let has = |modifier| modifiers().any(|word| word == modifier);
        let is_free = definition.owner.is_none();
        match dialect {
            Dialect::Go if !definition.name.starts_with(char::is_uppercase) || path.ends_with("_test.go") => {
                Self::Folder
            }
            Dialect::Rust if is_free && !has("pub") && !has("macro_rules") => {
                Self::Below(paths::folder(path).to_owned())
            }
            Dialect::Rust if has("crate") || has("super") => {
                let sources = paths::ancestors(path).rfind(|folder| paths::file_name(folder) == "src");
                Self::Below(sources.unwrap_or_default().to_owned())
            }
            Dialect::C if is_free && has("static") && !path.contains(".h") => Self::File,
            // Scala's `private[shop]` opens a name to a whole package.
            Dialect::Jvm | Dialect::Script if has("private") && !signature.contains("private[") => Self::File,
            _ if paths::is_test(path) => Self::Tests,
            _ => Self::Everywhere,
        }
    }
}

impl Rarity {
    fn of(name: &str) -> Self {
        let core = name.trim_matches('_');
        let has_hump = core.chars().skip(1).any(char::is_uppercase) && core.contains(char::is_lowercase);
        let is_special = name.starts_with("__") && name.ends_with("__");
        if is_special || core.len() < 3 || COMMON.split(' ').any(|common| common.eq_ignore_ascii_case(name)) {
            Self::Common
        } else if has_hump || core.contains('_') {
            Self::Distinctive
        } else {
            Self::Plain
        }
    }
}
