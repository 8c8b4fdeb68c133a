//! The repository's instructions to reviewers, as the base has them.

mod front_matter;
mod loading;
mod prompt;
mod risk_pack;
mod rule;
mod sources;

use std::collections::HashSet;

use self::rule::Rule;
use crate::config::Risk;
use crate::git::{Change, FileEdit, Snapshot};
use crate::text::{Digest, count};

pub struct Rules {
    /// Those that apply to some changed path, the most important first.
    rules: Vec<Rule>,
    risks: Vec<Risk>,
    notes: Vec<String>,
}

impl Rules {
    /// Never fails: a rule file that is unreadable, malformed or too long becomes a note.
    pub fn load(snapshot: &Snapshot, change: &Change) -> Self {
        // Moving a file does not take it out from under its rules.
        let paths: Vec<_> = change.files.iter().flat_map(|file| [file.path.as_str(), file.old_path()]).collect();
        let (mut rules, problems) = loading::load(snapshot, &paths);
        for rule in &mut rules {
            rule.follow_renames(change);
        }
        rules.retain(|rule| rule.applies_to_any(&paths));
        rules.sort_by_key(|rule| rule.priority);

        let mut notes = edit_notes(change);
        notes.extend(problems);
        let cut = prompt::render(&rules, &paths).cut;
        if !cut.is_empty() {
            let (limit, files) = (prompt::MAX_BYTES / 1000, abridged(&cut));
            notes.push(format!("The rules exceed {limit} kB, so seats may get only part of {files}."));
        }
        Self { rules, risks: snapshot.rules.risks.clone(), notes }
    }

    /// Prompt text for a shard with these changed paths. Empty if no rule applies.
    pub fn for_paths(&self, paths: &[&str]) -> String {
        prompt::render(&self.rules, paths).text
    }

    /// Of the rules that apply to this change, for cache keys.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.rules.iter().map(|rule| (&rule.from, &rule.scope.label, &rule.text)).collect::<Vec<_>>())
    }

    /// Where those that apply come from, the most important first.
    pub fn files(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.rules.iter().map(|rule| &rule.from).filter(|from| seen.insert(*from)).cloned().collect()
    }

    /// Sentences for the user.
    pub fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    /// Whether a path matches a risk path of `.magpie.toml`.
    pub fn is_risky(&self, path: &str) -> bool {
        self.risks.iter().any(|risk| risk.paths.matches(path))
    }
}

fn edit_notes(change: &Change) -> Vec<String> {
    let notes = change.files.iter().filter(|_| change.base.is_some()).filter_map(|file| {
        let (path, old_path) = (&file.path, file.old_path());
        let verb = match file.edit {
            FileEdit::Modified => "edits",
            FileEdit::Deleted => "deletes",
            FileEdit::Renamed { .. } if sources::is_rule_file(old_path) => "renames",
            FileEdit::Added | FileEdit::Renamed { .. } => {
                let note = format!("This change adds {path}; the review does not follow it.");
                return sources::is_rule_file(path).then_some(note);
            }
        };
        sources::is_rule_file(old_path)
            .then(|| format!("This change {verb} {old_path}; the review follows the rules as they are without it."))
    });
    notes.collect()
}

/// `a, b, c and 4 more files`.
fn abridged(files: &[&str]) -> String {
    const SHOWN: usize = 5;
    match files.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} and {}", shown.join(", "), count(rest.len(), "more file"))
        }
        _ => files.join(", "),
    }
}
