use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use crate::text::nearest;

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../assets/prompts/", $name, ".md")))),*] };
}

const REPLACEABLE: &[(&str, &str)] = built_in![
    "seat",
    "cross-check",
    "debate",
    "verifier",
    "analyzer",
    "summarizer",
    "chat",
    "reproduce",
    "discuss",
    "discuss-conclusion",
    "describe",
    "quiz",
    "lens-devil",
    "seat-repository",
    "features",
    "overview",
    "lens-security",
    "lens-concurrency",
    "lens-performance",
    "lens-compatibility",
    "lens-tests",
    "lens-architecture",
    "lens-blunt",
    "lens-sceptic",
    "lens-antagonist"
];
/// The parser depends on these, so they are added to whatever the user writes.
const FORMATS: &[(&str, &str)] = built_in![
    "format-finding",
    "format-check",
    "format-features",
    "format-peer",
    "format-reply",
    "format-reproduction",
    "format-position",
    "format-description",
    "format-quiz"
];

/// The prompts by name: ours, except where the user has a file of that name.
#[derive(Debug, Serialize)]
pub struct Templates {
    texts: BTreeMap<String, String>,
    /// About files in the user's folder that replace nothing.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Templates {
    pub fn load(folder: &Path) -> Result<Self, (PathBuf, io::Error)> {
        let built_in =
            REPLACEABLE.iter().chain(FORMATS).map(|(name, text)| ((*name).to_owned(), text.trim().to_owned()));
        let mut templates = Self { texts: built_in.collect(), notes: Vec::new() };
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            let names = || REPLACEABLE.iter().map(|(name, _)| *name);
            match file
                .strip_suffix(".md")
                .filter(|name| name.starts_with("lens-") || names().any(|known| known == *name))
            {
                Some(name) => {
                    let text = read(&path).map_err(|error| (path.clone(), error))?;
                    templates.texts.insert(name.to_owned(), text);
                }
                None if file.starts_with('.') || file.ends_with('~') => {}
                None => {
                    let nearest = nearest(&file, names()).unwrap_or_default();
                    templates
                        .notes
                        .push(format!("{} replaces no prompt. The nearest name is {nearest}.md.", path.display()));
                }
            }
        }
        Ok(templates)
    }

    pub(super) fn get(&self, name: &str) -> &str {
        &self.texts[name]
    }

    /// A lens that no prompt is named for is a brief in the user's own words.
    pub(super) fn lens<'a>(&'a self, lens: &'a str) -> &'a str {
        let named = |name: &str| self.texts.get(&format!("lens-{name}"));
        named(lens).or_else(|| named(&lens.trim().to_lowercase())).map_or(lens, String::as_str)
    }
}

/// An empty one is refused: a seat would sit under its lens's name with no brief at all.
fn read(path: &Path) -> io::Result<String> {
    let text = fs::read_to_string(path)?.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if text.is_empty() { Err(io::Error::other("it is empty")) } else { Ok(text) }
}
