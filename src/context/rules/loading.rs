//! Reads the rule files in the folders above the changed paths.

use super::front_matter::{self, Activation};
use super::risk_pack;
use super::rule::{Priority, Rule, Scope};
use super::sources::{Format, SOURCES, Source};
use crate::config::{REPO_CONFIG, RepoConfig};
use crate::context::paths::{self, Neighbourhood};
use crate::git::{Snapshot, Unreadable};

/// Why a rule file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("it is malformed ({0})")]
    Json(#[from] serde_json::Error),
    #[error("it has a malformed glob ({0})")]
    Glob(#[from] ignore::Error),
    #[error("its front matter is malformed, with no closing `---`")]
    OpenFrontMatter,
}

/// The rules, and a sentence for each file that could not be used.
pub fn load(snapshot: &Snapshot, changed: &[&str]) -> (Vec<Rule>, Vec<String>) {
    let mut folders: Vec<_> = Neighbourhood::around(changed.iter().copied()).folders().collect();
    folders.sort_unstable();
    let (mut rules, mut problems) = (from_settings(&snapshot.rules), Vec::new());
    for (folder, source) in folders.into_iter().flat_map(|folder| SOURCES.iter().map(move |source| (folder, source))) {
        for path in source.candidates(snapshot, folder) {
            match from_file(snapshot, source, folder, &path) {
                Ok(found) => rules.extend(found),
                Err(Fault::Unreadable(Unreadable::Missing | Unreadable::Folder | Unreadable::Submodule(_))) => {}
                // Any path in a withheld folder is refused, whether or not such a file exists.
                Err(Fault::Unreadable(Unreadable::Withheld)) if !exists(snapshot, &path) => {}
                Err(fault) => problems.push(format!("The rules in {path} are left out: {fault}.")),
            }
        }
    }
    (rules, problems)
}

fn exists(snapshot: &Snapshot, path: &str) -> bool {
    let folder = paths::folder(path);
    folder.is_empty() || snapshot.rule_files(folder).iter().any(|file| file == path)
}

fn from_settings(settings: &RepoConfig) -> Vec<Rule> {
    let guidance = settings.guidance.iter().map(|text| (Scope::folder(""), normalised(text)));
    let risks = settings.risks.iter().map(|risk| (Scope::risk(&risk.paths), risk_pack::questions(&risk.questions)));
    guidance.chain(risks).map(|(scope, text)| Rule::new(REPO_CONFIG, scope, Priority::Settings, &text)).collect()
}

fn from_file(snapshot: &Snapshot, source: &Source, folder: &str, path: &str) -> Result<Vec<Rule>, Fault> {
    let text = normalised(&snapshot.read_rule(path)?);
    match source.format {
        Format::Markdown => Ok(with_imports(snapshot, source, folder, path, &text)),
        Format::RiskPack => risk_pack::rules(path, &text),
        Format::Scoped => {
            let (activation, body) = front_matter::split(&text).ok_or(Fault::OpenFrontMatter)?;
            let scope = match activation {
                Activation::Always => Scope::folder(folder),
                Activation::Globs(globs) => Scope::globs(folder, &globs)?,
                Activation::OnRequest => return Ok(Vec::new()),
            };
            Ok(vec![Rule::new(path, scope, source.priority, body)])
        }
    }
}

/// A line that is only `@other.md` imports that file, which becomes a rule of its own so that it is never shown twice.
fn with_imports(snapshot: &Snapshot, source: &Source, folder: &str, path: &str, text: &str) -> Vec<Rule> {
    const MAX_IMPORTS: usize = 10;
    let rule = |from: &str, text: &str| Rule::new(from, Scope::folder(folder), source.priority, text);
    let (mut own, mut rules) = (Vec::new(), Vec::new());
    for line in text.lines() {
        let name = line.trim().strip_prefix('@').filter(|name| name.ends_with(".md") && rules.len() < MAX_IMPORTS);
        let target = name.and_then(|name| resolve(paths::folder(path), name));
        match target.and_then(|target| Some(rule(&target, &normalised(&snapshot.read_rule(&target).ok()?)))) {
            Some(imported) => rules.push(imported),
            None => own.push(line),
        }
    }
    let is_only_a_title = !rules.is_empty() && own.iter().all(|line| line.trim().is_empty() || line.starts_with("# "));
    if !is_only_a_title {
        rules.insert(0, rule(path, &own.join("\n")));
    }
    rules
}

/// `None` if `relative` leads out of the repository.
fn resolve(folder: &str, relative: &str) -> Option<String> {
    relative.split('/').try_fold(folder.to_owned(), |path, part| match part {
        "." => Some(path),
        ".." => (!path.is_empty()).then(|| paths::folder(&path).to_owned()),
        "" => None,
        part => Some(paths::join(&path, part)),
    })
}

fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
