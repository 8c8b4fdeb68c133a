//! Resolves a [`Target`] to what it compares.

use std::path::{Component, Path, PathBuf};

use super::jj::WorkingCopy;
use super::objects::Objects;
use super::{GitError, JjError, ObjectId, Repo, Target};
use crate::text::count;

/// The two ends of a change.
pub(super) struct Ends<'a> {
    pub title: String,
    pub base: Option<ObjectId>,
    pub head: Head<'a>,
}

pub(super) enum Head<'a> {
    Commit(ObjectId),
    Staged,
    Tree(ObjectId),
    Disk { over: Option<ObjectId> },
    Files(Vec<String>),
    Patch { name: &'a str, text: &'a [u8] },
}

impl<'a> Ends<'a> {
    pub fn resolve(repo: &Repo, target: &'a Target, objects: &Objects) -> Result<Self, GitError> {
        let by_jj = WorkingCopy::of(repo)?.map(|working_copy| working_copy.ends(target)).transpose()?.flatten();
        let ends = by_jj.map_or_else(|| Self::by_git(repo, target, objects), Ok)?;
        let head = if let Head::Commit(commit) = ends.head { Some(commit) } else { None };
        for (end, commit) in [("commit", head), ("the base commit", ends.base)] {
            if let Some(commit) = commit.filter(|commit| objects.is_conflicted(*commit)) {
                return Err(JjError::Conflicted { revision: format!("{end} {}", commit.short()) }.into());
            }
        }
        Ok(ends)
    }

    fn by_git(repo: &Repo, target: &'a Target, objects: &Objects) -> Result<Self, GitError> {
        let tip = repo.find_commit("HEAD")?;
        let here = match (repo.git_branch()?, tip) {
            (Some(branch), Some(_)) => branch,
            (Some(branch), None) => format!("{branch}, which has no commits"),
            (None, tip) => format!("detached {}", tip.map(ObjectId::short).unwrap_or_default()),
        };
        let uncommitted =
            Self { title: format!("Uncommitted changes on {here}"), base: tip, head: Head::Disk { over: tip } };
        let against = |base: &str, tip: ObjectId, committed: bool| {
            let head = if committed { Head::Commit(tip) } else { Head::Disk { over: Some(tip) } };
            Ok::<_, GitError>(Self {
                title: format!("{here} → {base}"),
                base: Some(repo.fork_point(base, tip, &here, !committed)?),
                head,
            })
        };
        Ok(match (target, tip) {
            (Target::Uncommitted, _) | (Target::Likeliest | Target::Branch { base: None, committed: false }, None) => {
                uncommitted
            }
            (Target::Likeliest, Some(tip)) => match repo.likely_base()? {
                Some(base) => {
                    Some(against(&base, tip, false)?).filter(|ends| ends.base != Some(tip)).unwrap_or(uncommitted)
                }
                None => uncommitted,
            },
            (Target::Branch { base, .. }, None) => return Err(repo.unknown(base.as_deref().unwrap_or("HEAD"))),
            (Target::Branch { base: Some(base), committed }, Some(tip)) => against(base, tip, *committed)?,
            (Target::Branch { base: None, committed }, Some(tip)) => {
                against(&repo.likely_base()?.ok_or_else(|| GitError::NoBase { head: here.clone() })?, tip, *committed)?
            }
            (Target::Staged, _) => Self { title: format!("Staged changes on {here}"), base: tip, head: Head::Staged },
            (Target::Commit(revision), _) => Self::of_commits(repo, revision, objects)?,
            (Target::Between { title, base, head }, _) => {
                Self { title: title.clone(), base: Some(*base), head: Head::Commit(*head) }
            }
            (Target::Frozen { base, tree, .. }, _) => Self {
                title: format!("Uncommitted changes on {}", base.short()),
                base: Some(*base),
                head: Head::Tree(*tree),
            },
            (Target::Files(paths), _) => {
                let paths = paths.iter().map(|path| path_in_repo(repo, path)).collect::<Result<Vec<_>, _>>()?;
                let what = if let [path] = &paths[..] { path.clone() } else { count(paths.len(), "path") };
                Self { title: format!("All of {what}, with no base"), base: None, head: Head::Files(paths) }
            }
            (Target::Repository { paths, .. }, _) => {
                let mut paths = paths.iter().map(|path| path_in_repo(repo, path)).collect::<Result<Vec<_>, _>>()?;
                let title = super::inventory::title(&paths, &here);
                paths.extend(paths.is_empty().then(|| ".".to_owned()));
                Self { title, base: None, head: Head::Files(paths) }
            }
            (Target::Patch { name, text }, _) => {
                Self { title: format!("Patch {name} on {here}"), base: tip, head: Head::Patch { name, text } }
            }
        })
    }

    fn of_commits(repo: &Repo, revision: &str, objects: &Objects) -> Result<Self, GitError> {
        if let Some((from, to)) = revision.split_once("...").or(revision.split_once("..")) {
            let [from, to] = [from, to].map(|end| if end.is_empty() { "HEAD" } else { end });
            let head = repo.resolve(to)?;
            let base = repo.merge_base(&[repo.resolve(from)?], from, head, to)?;
            return Ok(Self { title: format!("Commits {from}..{to}"), base: Some(base), head: Head::Commit(head) });
        }
        let commit = repo.resolve(revision)?;
        let parents = objects.parents(commit)?;
        let title = match parents[..] {
            [] => format!("Root commit {}, against an empty tree", commit.short()),
            [parent, ..] if !objects.has(parent) => {
                return Err(GitError::Shallow { needed_by: format!("a review of `{revision}`") });
            }
            [_] => format!("Commit {}", commit.short()),
            _ => format!("Merge commit {}, against its first parent", commit.short()),
        };
        Ok(Self { title, base: parents.first().copied(), head: Head::Commit(commit) })
    }
}

/// A path as the user typed it, from the root of the repository. The root itself is `.`.
fn path_in_repo(repo: &Repo, typed: &Path) -> Result<String, GitError> {
    let missing = || GitError::NoSuchFile { path: typed.display().to_string() };
    let absolute: PathBuf = repo.started_in.join(typed).canonicalize().map_err(|_| missing())?;
    let inside = absolute.strip_prefix(repo.root.canonicalize()?).map_err(|_| missing())?;
    let parts: Vec<_> = inside.components().map(|part| Component::as_os_str(part).to_string_lossy()).collect();
    Ok(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}
