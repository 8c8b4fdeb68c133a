//! The commits that came before a change. Later ones are never shown: they could give away a review's answer.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use super::RelatedCommit;
use crate::config::ContextSettings;
use crate::git::{Change, Commit, FileEdit, Side, Snapshot, Unreadable};
use crate::text::{one_line, truncate};

/// Each path slows git's walk, and all must fit on a command line.
const MAX_PATHS: usize = 100;
const MAX_COMMITS: usize = 15;

/// Recent commits to the changed files, and the numbers of the pull requests that brought them.
pub fn related(
    change: &Change,
    snapshot: &Snapshot,
    settings: &ContextSettings,
    deadline: Instant,
) -> (Vec<RelatedCommit>, Vec<u64>) {
    let paths = old_paths(change);
    let Some(base) =
        change.base.filter(|_| !paths.is_empty() && settings.history_days > 0 && Instant::now() < deadline)
    else {
        return Default::default();
    };
    let within = Duration::from_secs(u64::from(settings.history_days) * 24 * 60 * 60);
    let commits = snapshot
        .repo
        .history(base, &paths, Some(within), MAX_COMMITS.max(settings.pull_requests))
        .inspect_err(|error| tracing::warn!(%error, "cannot read history"))
        .unwrap_or_default();
    // Unless a pull request was squashed, only its merge commit has the number.
    let oldest_unnumbered = commits.iter().rfind(|commit| pull_request(commit).is_none());
    let merges = oldest_unnumbered
        .filter(|_| settings.pull_requests > 0 && Instant::now() < deadline)
        .and_then(|oldest| snapshot.repo.merges(base, &paths, oldest.at, settings.pull_requests).ok())
        .unwrap_or_default();

    let mut landed: Vec<_> = commits.iter().chain(&merges).collect();
    landed.sort_by_key(|commit| Reverse(commit.at));
    let mut numbers = Vec::new();
    for number in landed.into_iter().filter_map(pull_request) {
        if numbers.len() < settings.pull_requests && !numbers.contains(&number) {
            numbers.push(number);
        }
    }
    let related = commits.into_iter().map(|commit| RelatedCommit {
        id: commit.id,
        at: commit.at,
        subject: shortened(&commit.subject),
    });
    (related.collect(), numbers)
}

/// The `history` tool's answer: commits up to the base that touched `path`, or else the changed files.
pub fn history(snapshot: &Snapshot, change: &Change, path: Option<&str>) -> String {
    let Some(base) = change.base else {
        return "This change has no base, so there is no history before it.".to_owned();
    };
    let path = path.map(|path| path.trim().trim_start_matches("./").trim_matches('/')).filter(|path| !path.is_empty());
    let paths = match path {
        Some(path) if path.split('/').any(|part| matches!(part, "" | "..")) || path.contains("/./") => {
            return "Give a plain path from the root of the repository.".to_owned();
        }
        Some(path) if snapshot.read(Side::Old, path) == Err(Unreadable::Withheld) => {
            return format!("No history of {path}: {}.", Unreadable::Withheld);
        }
        Some(path) => vec![change.file(path).map_or(path, |file| file.old_path())],
        None => old_paths(change),
    };
    let subject = path.unwrap_or("the changed files");
    let found =
        if paths.is_empty() { Ok(Vec::new()) } else { snapshot.repo.history(base, &paths, None, MAX_COMMITS + 1) };
    let commits = match found {
        Ok(commits) if commits.is_empty() => return format!("No commit before this change touched {subject}."),
        Ok(commits) => commits,
        Err(error) => return format!("The history cannot be read: {error}"),
    };
    let mut lines = vec![format!("Commits before this change that touched {subject}, newest first:")];
    for commit in commits.iter().take(MAX_COMMITS) {
        let (id, day) = (commit.id.short(), commit.at.strftime("%F"));
        lines.push(format!("{id} {day} {}: {}", shortened(&commit.author), shortened(&commit.subject)));
        if !commit.body.is_empty() {
            lines.push(format!("    {}", truncate(&one_line(&commit.body), 240)));
        }
    }
    if commits.len() > MAX_COMMITS {
        lines.push("Older commits are left out.".to_owned());
    }
    if path.is_none() && paths.len() == MAX_PATHS {
        lines.push(format!("Only the {MAX_PATHS} most changed files were looked up."));
    }
    lines.join("\n")
}

/// The base's names for the most changed files.
fn old_paths(change: &Change) -> Vec<&str> {
    let mut files: Vec<_> = change.reviewable().filter(|file| file.edit != FileEdit::Added).collect();
    files.sort_by_key(|file| Reverse(file.added + file.removed));
    files.into_iter().take(MAX_PATHS).map(|file| file.old_path()).collect()
}

fn shortened(text: &str) -> String {
    truncate(&one_line(text), 100).into_owned()
}

/// The number as forges write it when they merge. A bare `#12` is as likely to be an issue.
fn pull_request(commit: &Commit) -> Option<u64> {
    let after = |text: &str, mark: &str| -> Option<u64> {
        text.rsplit_once(mark)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    let trailer = commit.body.lines().find(|line| line.starts_with("See merge request "));
    let marks = ["(#", "pull request #", "Merged PR ", "(!"];
    marks.into_iter().find_map(|mark| after(&commit.subject, mark)).or_else(|| after(trailer?, "!"))
}
