//! One piece of instruction, and the paths that it is for.

use std::collections::HashSet;

use crate::config::PathPatterns;
use crate::context::paths;
use crate::git::Change;
use crate::text::secrets;

pub struct Rule {
    /// The path of its file.
    pub from: String,
    pub scope: Scope,
    pub priority: Priority,
    pub text: String,
    /// The new names of files that the change moves out of its scope.
    renamed: HashSet<String>,
}

/// Which rules keep their room when not all fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Guidance and the questions of risk paths.
    Settings,
    Review,
    /// Written for coding agents, so partly about other things than review.
    General,
}

#[derive(Clone)]
pub struct Scope {
    /// How the prompt words it.
    pub label: String,
    folder: String,
    /// Relative to `folder`.
    patterns: Option<PathPatterns>,
}

impl Rule {
    pub fn new(from: &str, scope: Scope, priority: Priority, text: &str) -> Self {
        Self {
            from: from.to_owned(),
            scope,
            priority,
            text: secrets::mask(text.trim()).into_owned(),
            renamed: HashSet::new(),
        }
    }

    /// Remembers the files that the change renames out of this rule's scope, to which it still applies.
    pub fn follow_renames(&mut self, change: &Change) {
        let moved =
            change.files.iter().filter(|file| file.old_path() != file.path && self.scope.covers(file.old_path()));
        self.renamed = moved.map(|file| file.path.clone()).collect();
    }

    pub fn applies_to_any(&self, paths: &[&str]) -> bool {
        !self.text.is_empty() && paths.iter().any(|path| self.scope.covers(path) || self.renamed.contains(*path))
    }
}

impl Scope {
    pub fn folder(folder: &str) -> Self {
        let label = if folder.is_empty() { "all files".to_owned() } else { format!("{folder}/") };
        Self { label, folder: folder.to_owned(), patterns: None }
    }

    pub fn globs(folder: &str, globs: &[String]) -> Result<Self, ignore::Error> {
        let label = globs.iter().map(|glob| paths::join(folder, glob)).collect::<Vec<_>>().join(", ");
        Ok(Self { label, folder: folder.to_owned(), patterns: Some(PathPatterns::new(globs)?) })
    }

    /// Has no label of its own, since compiled patterns cannot be shown.
    pub fn risk(patterns: &PathPatterns) -> Self {
        Self { label: String::new(), folder: String::new(), patterns: Some(patterns.clone()) }
    }

    pub fn covers(&self, path: &str) -> bool {
        // People write a nested rule's globs from its own folder as often as from the root.
        paths::below(&self.folder, path).is_some_and(|inner| {
            self.patterns.as_ref().is_none_or(|patterns| patterns.matches(inner) || patterns.matches(path))
        })
    }
}
