//! Where teams keep their rules.

use super::rule::Priority::{self, General, Review};
use crate::config::REPO_CONFIG;
use crate::context::paths;
use crate::git::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    /// Markdown whose front matter says when it applies.
    Scoped,
    /// The JSON of `.mcode-review.json`.
    RiskPack,
}

pub struct Source {
    /// A file, or the folder of the files with `ending`.
    path: &'static str,
    ending: Option<&'static str>,
    /// Whether it is also looked for below the root.
    nests: bool,
    pub format: Format,
    pub priority: Priority,
}

pub const SOURCES: &[Source] = &[
    Source::file(".magpie/rules.md", Review),
    Source::file("REVIEW.md", Review).nested(),
    Source::file(".mcode-review.md", Review),
    Source { format: Format::RiskPack, ..Source::file(".mcode-review.json", Review) },
    Source::file(".cursor/BUGBOT.md", Review).nested(),
    Source::file("AGENTS.md", General).nested(),
    Source::file("CLAUDE.md", General).nested(),
    Source::file(".cursorrules", General),
    Source::file(".github/copilot-instructions.md", General),
    Source::folder(".cursor/rules", ".mdc").nested(),
    Source::folder(".github/instructions", ".instructions.md"),
];

impl Source {
    const fn file(path: &'static str, priority: Priority) -> Self {
        Self { path, ending: None, nests: false, format: Format::Markdown, priority }
    }

    const fn folder(path: &'static str, ending: &'static str) -> Self {
        Self { ending: Some(ending), format: Format::Scoped, ..Self::file(path, General) }
    }

    const fn nested(self) -> Self {
        Self { nests: true, ..self }
    }

    /// The paths at which `folder` may have such files.
    pub fn candidates(&self, snapshot: &Snapshot, folder: &str) -> Vec<String> {
        let path = paths::join(folder, self.path);
        match self.ending {
            _ if !self.nests && !folder.is_empty() => Vec::new(),
            Some(ending) => snapshot.rule_files(&path).into_iter().filter(|file| file.ends_with(ending)).collect(),
            None => vec![path],
        }
    }

    fn includes(&self, path: &str) -> bool {
        let folders = paths::ancestors(path).filter(|folder| self.nests || folder.is_empty());
        folders.filter_map(|folder| paths::below(folder, path)).any(|inner| match self.ending {
            Some(ending) => paths::below(self.path, inner).is_some() && inner.ends_with(ending),
            None => inner == self.path,
        })
    }
}

pub fn is_rule_file(path: &str) -> bool {
    path == REPO_CONFIG || SOURCES.iter().any(|source| source.includes(path))
}
