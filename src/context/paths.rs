//! What a path in a repository says about its file.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::git::TreeFile;
use crate::text::{Language, LanguageKind};

/// Empty at the root.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// The whole name of a file that has no extension.
fn ending(path: &str) -> &str {
    file_name(path).rsplit('.').next().unwrap_or_default()
}

/// The folders above a path, from the root down.
pub fn ancestors(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(at, _)| &path[..at]))
}

/// `path` as seen from `folder`, if it lies below it.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub fn is_test(path: &str) -> bool {
    let stem = stem(path);
    path.split('/').any(|part| matches!(part, "test" | "tests" | "__tests__" | "spec" | "testdata"))
        || stem.starts_with("test_")
        || ["_test", "_spec", "Test", "Tests", "Spec"].iter().any(|end| stem.ends_with(end))
        || path.contains(".test.")
        || path.contains(".spec.")
}

/// Languages whose code can call each other's by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    C,
    Go,
    Jvm,
    Proto,
    Rust,
    Script,
    Other(&'static str),
    Unknown,
}

impl Dialect {
    /// `None` for data and prose.
    pub fn of(path: &str) -> Option<Self> {
        let Some(language) = Language::of(path) else {
            return Some(Self::Unknown);
        };
        (language.kind == LanguageKind::Code).then_some(match language.name {
            "C" | "C++" | "Objective-C" => Self::C,
            "Go" => Self::Go,
            "Java" | "Scala" | "Kotlin" | "Groovy" => Self::Jvm,
            "Proto" => Self::Proto,
            "Rust" => Self::Rust,
            "JavaScript" | "TypeScript" | "TSX" | "Vue" | "Svelte" => Self::Script,
            name => Self::Other(name),
        })
    }

    /// Each file with its dialect, looked up once for each extension because a tree can be very large.
    pub fn of_each(files: &[TreeFile]) -> impl Iterator<Item = (&TreeFile, Option<Self>)> {
        let mut known = HashMap::new();
        files.iter().map(move |file| {
            let ending = ending(&file.path);
            (file, *known.entry(ending).or_insert_with(|| Self::of(ending)))
        })
    }
}

/// The folders that lead to some paths.
pub struct Neighbourhood<'a>(HashSet<&'a str>);

impl<'a> Neighbourhood<'a> {
    pub fn around(paths: impl IntoIterator<Item = &'a str>) -> Self {
        Self(paths.into_iter().flat_map(ancestors).collect())
    }

    pub fn folders(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().copied()
    }

    pub fn holds(&self, folder: &str) -> bool {
        self.0.contains(folder)
    }

    /// Sorts nearer paths first: by the folders they share, then by how far they stray from those.
    pub fn distance(&self, path: &str) -> (Reverse<usize>, usize) {
        let shared = ancestors(path).take_while(|folder| self.holds(folder)).count();
        (Reverse(shared), ancestors(path).count() - shared)
    }
}
