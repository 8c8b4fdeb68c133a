//! Finds cases in a repository's history, with no model: small fixes whose mended lines one earlier commit wrote.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use jiff::SignedDuration;
use regex::{Captures, Regex};

use super::{Case, EvalError, Known, Place};
use crate::context::is_test;
use crate::git::{self, Change, ChangedFile, Commit, DiffLine, GitError, LineKind, ObjectId, Origin, Repo, Target};
use crate::text::{LanguageKind, count, one_line, truncate};

const MAX_COMMITS: usize = 10_000;
/// A larger fix mends several things, or redesigns.
const MAX_FIX_LINES: u32 = 30;
/// `Final fixes` tells the judge nothing, and seldom mends one fault.
const MIN_SUBJECT_WORDS: usize = 3;
const MAX_FAULT_LINES: u32 = 800;
/// The longer a line has stood, the likelier that the world changed and the line was right.
const MAX_FAULT_AGE: SignedDuration = SignedDuration::from_hours(24 * 365);
const MIN_CLEAN_AGE: SignedDuration = SignedDuration::from_hours(24 * 180);
const MIN_CLEAN_LINES: usize = 8;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static MENDS: LazyLock<Regex> = LazyLock::new(|| {
    // Not as part of a name, such as `--fixed-strings`.
    pattern(
        r"(?i)(^|[^\w-])(fix(e[sd])?|bug(fix)?|hotfix|regression|crash(es)?|panics?|deadlock|leak|revert)($|[^\w-])",
    )
});
/// What such a commit mends is not the program's behaviour.
static CHORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(typos?|spelling|grammar|wording|docs?|docstrings?|documentation|comments?|readme|changelog|examples?|links?
        |lint\w*|clippy|mypy|pyright|flake8|vet|warnings?|deprecat\w+|style|format(ting)?|indent\w*|whitespace|nits?
        |typing|types?|annotations?|tests?|ci|build|compil\w+|imports?|merge|rebase|conflicts?|review|refactor\w*|revert
        |versions?|bump\w*|release|checksums?|sha\d+|renam\w+|naming|capitali\w+)\b",
    )
});
/// A comment, an import, or punctuation alone.
static INERT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*(//|/\*|\* |# |"""|(pub )?use |import |from \S+ import |#include|\W*$)"#));
static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(\\.|[^"\\])*""#));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w+|\S"));

/// Up to `wanted` cases with bugs, newest fix first, and then up to half as many clean ones. Blocks.
pub fn mine(repo: &Repo, wanted: usize) -> Result<Vec<Case>, EvalError> {
    let tip = repo.commits(1)?.pop();
    let commits = tip.as_ref().map(|tip| repo.history(tip.id, &[], None, MAX_COMMITS)).transpose()?.unwrap_or_default();
    let folder = tempfile::tempdir().map_err(GitError::from)?;
    let miner =
        Miner { repo, folder: folder.path(), commits: commits.iter().map(|commit| (commit.id, commit)).collect() };

    let (mut faults, mut subjects) = (Vec::<(&Commit, Vec<Known>)>::new(), HashSet::new());
    // A clone may lack some objects. That matters only if it leaves nothing.
    let mut first_error = None;
    // A fix that was picked onto another branch comes twice.
    let fixes = commits.iter().filter(|commit| is_fix(commit) && subjects.insert((&commit.subject, &commit.body)));
    for fix in fixes {
        if faults.len() == wanted {
            break;
        }
        match miner.trace(fix) {
            Ok(Some((fault, bug))) => match faults.iter_mut().find(|(known, _)| known.id == fault.id) {
                Some((_, bugs)) => bugs.push(bug),
                None => faults.push((fault, vec![bug])),
            },
            Ok(None) => {}
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let Some(tip) = tip.filter(|_| !faults.is_empty()) else {
        let nothing = EvalError::NothingMined { commits: count(commits.len(), "commit") };
        return Err(first_error.map_or(nothing, EvalError::Git));
    };

    let mut clean = Vec::new();
    for commit in commits.iter().filter(|commit| tip.at.duration_since(commit.at) >= MIN_CLEAN_AGE) {
        if clean.len() == faults.len().div_ceil(2) {
            break;
        }
        let is_suspect = MENDS.is_match(&commit.subject) || faults.iter().any(|(fault, _)| fault.id == commit.id);
        if !is_suspect && miner.stands_untouched(commit, tip.id).unwrap_or(false) {
            clean.push((commit, Vec::new()));
        }
    }
    let case = |(commit, bugs): (&Commit, _)| Case {
        name: format!("{} {}", commit.id.short(), truncate(&one_line(&commit.subject), 60)),
        place: Place::Local { repository: repo.root.clone(), base: None, head: commit.id.to_string() },
        bugs,
        false_findings: Vec::new(),
    };
    Ok(faults.into_iter().chain(clean).map(case).collect())
}

fn is_fix(commit: &Commit) -> bool {
    let subject = &commit.subject;
    MENDS.is_match(subject) && !CHORE.is_match(subject) && subject.split_whitespace().count() >= MIN_SUBJECT_WORDS
}

/// A line without its layout, and without the words of any message in it.
fn workings(line: &DiffLine) -> String {
    let without_prose = |string: &Captures| if string[0].contains(' ') { String::new() } else { string[0].to_owned() };
    STRING.replace_all(&line.text, without_prose).split_whitespace().collect()
}

fn sources(change: &Change) -> impl Iterator<Item = &ChangedFile> {
    let is_code = |file: &ChangedFile| file.language().is_some_and(|language| language.kind == LanguageKind::Code);
    change.reviewable().filter(move |file| is_code(file) && !is_test(&file.path))
}

fn code(file: &ChangedFile, kind: LineKind) -> impl Iterator<Item = &DiffLine> {
    file.lines().filter(move |line| line.kind == kind && !INERT.is_match(&line.text))
}

struct Miner<'a> {
    repo: &'a Repo,
    folder: &'a Path,
    commits: HashMap<ObjectId, &'a Commit>,
}

impl<'a> Miner<'a> {
    /// With its parent. `None` for what no review could take: a first commit, the edge of a shallow clone, a huge one.
    fn change(&self, commit: &Commit) -> Result<Option<(ObjectId, Change)>, GitError> {
        match git::collect(self.repo, &Target::Commit(commit.id.to_string()), self.folder) {
            Ok((change, _)) => Ok(change.base.map(|base| (base, change))),
            Err(GitError::Shallow { .. } | GitError::TooLarge { .. } | GitError::Rules(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The commit that wrote every line of code that `fix` replaces, and the bug in the fix's own words.
    fn trace(&self, fix: &Commit) -> Result<Option<(&'a Commit, Known)>, GitError> {
        let Some((parent, change)) = self.change(fix)? else {
            return Ok(None);
        };
        if sources(&change).map(|file| file.added + file.removed).sum::<u32>() > MAX_FIX_LINES {
            return Ok(None);
        }
        let mut origins = Vec::new();
        for file in sources(&change) {
            let is_kept = |old: &DiffLine| code(file, LineKind::Added).any(|new| workings(new) == workings(old));
            let lines: Vec<_> = code(file, LineKind::Removed).filter(|old| !is_kept(old)).map(|old| old.old).collect();
            if !lines.is_empty() {
                origins.extend(self.repo.blame(parent, file.old_path(), &lines)?);
            }
        }
        let only = origins.first().filter(|first| origins.iter().all(|origin| origin.commit == first.commit));
        let Some((Origin { path, line, .. }, fault)) =
            only.and_then(|only| Some((only, *self.commits.get(&only.commit)?)))
        else {
            return Ok(None);
        };
        if fix.at.duration_since(fault.at) > MAX_FAULT_AGE {
            return Ok(None);
        }
        let is_its_work = self.change(fault)?.is_some_and(|(_, work)| {
            let file = work.reviewable().find(|file| file.path == *path);
            work.added() + work.removed() <= MAX_FAULT_LINES && file.is_some_and(|file| !only_carried_on(file, &change))
        });
        let bug = Known { path: Some(path.clone()), line: Some(*line), description: describe(fix, &change) };
        Ok(is_its_work.then_some((fault, bug)))
    }

    /// Whether it adds some code, and all of that is still there at `tip`.
    fn stands_untouched(&self, commit: &Commit, tip: ObjectId) -> Result<bool, GitError> {
        let Some((_, change)) = self.change(commit)? else {
            return Ok(false);
        };
        let added: usize = sources(&change).map(|file| code(file, LineKind::Added).count()).sum();
        if added < MIN_CLEAN_LINES || change.added() + change.removed() > MAX_FAULT_LINES {
            return Ok(false);
        }
        // Blame fails for a file that is gone.
        Ok(sources(&change).all(|file| {
            let origins = self.repo.blame(tip, &file.path, &[]).unwrap_or_default();
            let own: HashSet<_> =
                origins.iter().filter(|origin| origin.commit == commit.id).map(|origin| origin.line).collect();
            code(file, LineKind::Added).all(|line| own.contains(&line.new))
        }))
    }
}

/// Blame also names a commit that renamed or reshaped a faulty line. Then what the fix takes out was there before it.
fn only_carried_on(blamed: &ChangedFile, fix: &Change) -> bool {
    let in_fix = |kind| neighbours(sources(fix).flat_map(move |file| code(file, kind)));
    let replaced = in_fix(LineKind::Removed);
    let taken_out = &replaced - &in_fix(LineKind::Added);
    // A fix may only add to a line.
    let suspects = if taken_out.is_empty() { replaced } else { taken_out };
    2 * suspects.intersection(&neighbours(code(blamed, LineKind::Removed))).count() >= suspects.len()
}

/// Each two tokens that stand side by side.
fn neighbours<'a>(lines: impl Iterator<Item = &'a DiffLine>) -> HashSet<(&'a str, &'a str)> {
    let tokens = |line: &'a DiffLine| TOKEN.find_iter(&line.text).map(|token| token.as_str());
    lines.flat_map(|line| tokens(line).zip(tokens(line).skip(1))).collect()
}

fn describe(fix: &Commit, change: &Change) -> String {
    let mut text = format!("Mended later by {}: {}\n", fix.id.short(), fix.subject);
    if !fix.body.is_empty() {
        text += &format!("{}\n", truncate(&one_line(&fix.body), 800));
    }
    for file in sources(change) {
        text += &format!("\n{}\n", file.path);
        text.extend(file.lines().map(|line| format!("{}{}\n", line.kind.sign(), truncate(&line.text, 200))));
    }
    text
}
