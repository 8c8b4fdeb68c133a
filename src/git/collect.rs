//! Freezes a [`Target`] as two trees, and reads the difference between them.

use std::collections::BTreeMap;
use std::path::Path;

use super::diff::{self, DiffReader};
use super::ends::{Ends, Head};
use super::inventory::{self, Inventory, is_under};
use super::objects::Objects;
use super::scratch::{BuiltTree, Scratch};
use super::screen::Screen;
use super::{Change, ChangedFile, GitError, ObjectId, Omission, Repo, Snapshot, Target, Unreadable};

/// Freezes `target`. Objects that the repository lacks are written under `folder`, which the snapshot then needs.
pub fn collect(repo: &Repo, target: &Target, folder: &Path) -> Result<(Change, Snapshot), GitError> {
    collect_under(repo, target, None, folder)
}

/// The same, under the rule files of the commit `rules` in place of the base's.
pub fn collect_under(
    repo: &Repo,
    target: &Target,
    rules: Option<ObjectId>,
    folder: &Path,
) -> Result<(Change, Snapshot), GitError> {
    let scratch = Scratch::new(repo, folder)?;
    if let Target::Frozen { folder, .. } = target {
        scratch.borrow_from(folder)?;
    }
    let objects = Objects::open(repo, &scratch.objects)?;
    let Ends { title, base, head } = Ends::resolve(repo, target, &objects)?;
    let mut screen = Screen::new(repo, &objects, rules.or(base))?;
    let ignore = if let Target::Repository { ignore, .. } = target { Some(ignore) } else { None };
    if ignore.is_some() {
        // Git follows no link to it either.
        let attributes = Some(repo.root.join(".gitattributes")).filter(|file| !file.is_symlink());
        screen.heed(&attributes.and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default());
    }
    let inventory = ignore.map(|ignore| Inventory::new(&objects, &screen, ignore)).transpose()?;
    let mut base_tree = base.map_or_else(|| scratch.empty_tree(), |commit| objects.tree_of(commit))?;
    let mut change = Change { repository: repo.root.to_string_lossy().into_owned(), title, base, ..Change::default() };
    let mut reader = DiffReader::new(&scratch, &objects, &screen);
    let mut hidden = BTreeMap::new();

    let whole = |tree| BuiltTree { tree, left_out: Vec::new() };
    let named = if let Head::Files(paths) = &head { paths.as_slice() } else { &[] };
    let mut built = match &head {
        Head::Commit(commit) => whole(objects.tree_of(*commit)?),
        Head::Tree(tree) if objects.has(*tree) => whole(*tree),
        Head::Tree(_) => return Err(GitError::Pruned),
        Head::Staged => whole(scratch.staged()?),
        Head::Disk { .. } => scratch.disk(&screen, &[], diff::check_file_count)?,
        Head::Files(paths) => {
            let limit = if inventory.is_some() { inventory::check_file_count } else { diff::check_file_count };
            let mut built = scratch.disk(&screen, paths, limit)?;
            built.left_out.retain(|file| paths.iter().any(|path| is_under(&file.path, path)));
            built
        }
        Head::Patch { name, text } => {
            reader.read(&mut &text[..])?;
            if reader.files.is_empty() && !text.trim_ascii().is_empty() {
                return Err(GitError::NotAPatch { name: (*name).to_owned() });
            }
            let withheld = reader.files.values().filter(|file| file.omission == Some(Omission::Withheld));
            let left_out: Vec<_> = withheld.cloned().collect();
            let head_tree = base_tree;
            if let Some(tree) = scratch.patched(head_tree, text, false, &left_out)? {
                reader.clear();
                BuiltTree { tree, left_out }
            } else if let Some(before) = scratch.patched(head_tree, text, true, &left_out)? {
                reader.clear();
                base_tree = before;
                BuiltTree { tree: head_tree, left_out }
            } else {
                hidden.extend(reader.files.keys().map(|path| (path.clone(), Unreadable::OnlyInPatch)));
                if !hidden.is_empty() {
                    change.notes.push(
                        "The patch does not apply to HEAD, so seats see only its own lines of those files.".to_owned(),
                    );
                }
                whole(head_tree)
            }
        }
    };
    match &inventory {
        Some(inventory) => {
            (change.is_whole_repository, reader.files) = (true, inventory.take(built.tree, named)?);
            let is_ignored =
                |file: &&mut ChangedFile| file.omission == Some(Omission::TooLarge) && inventory.is_ignored(&file.path);
            built.left_out.iter_mut().filter(is_ignored).for_each(|file| file.omission = Some(Omission::LeftOut));
        }
        None => reader.diff(base_tree, built.tree, named)?,
    }
    if let Some(path) = named.iter().filter(|path| inventory.is_none() || *path != ".").find(|path| {
        !reader.files.keys().chain(built.left_out.iter().map(|f| &f.path)).any(|file| is_under(file, path))
    }) {
        return Err(GitError::NoSuchFile { path: path.clone() });
    }

    let tip = match head {
        Head::Commit(commit) => Some(commit),
        Head::Disk { over } => over,
        Head::Files(_) if change.is_whole_repository => repo.find_commit("HEAD")?,
        _ => None,
    };
    let is_committed =
        built.left_out.is_empty() && tip.map(|tip| objects.tree_of(tip)).transpose()? == Some(built.tree);
    change.head = Some(tip.filter(|_| is_committed).unwrap_or(built.tree));
    change.includes_uncommitted =
        !is_committed && (change.is_whole_repository || !matches!(head, Head::Patch { .. } | Head::Files(_)));
    if let Some(tip) = tip.filter(|tip| Some(*tip) != base && !change.is_whole_repository) {
        change.description = describe(repo, base, tip)?;
    }

    let mut files = reader.files;
    for file in built.left_out {
        hidden.insert(
            file.path.clone(),
            if file.omission == Some(Omission::Submodule) {
                Unreadable::Submodule(file.path.clone())
            } else {
                Unreadable::TooLarge
            },
        );
        files.insert(file.path.clone(), file);
    }
    let withheld = files.values().filter(|file| file.omission == Some(Omission::Withheld));
    hidden.extend(withheld.map(|file| (file.path.clone(), Unreadable::Withheld)));
    change.files = files.into_values().collect();
    change.notes.extend(ignore.into_iter().flat_map(|ignore| inventory::idle_globs(ignore, &change.files)));
    let rules_tree = match rules {
        Some(commit) => objects.tree_of(commit)?,
        None if base.is_some() => base_tree,
        None => built.tree,
    };
    let snapshot = Snapshot::new(repo.clone(), objects, [base_tree, built.tree, rules_tree], screen, hidden);
    Ok((change, snapshot))
}

fn describe(repo: &Repo, base: Option<ObjectId>, tip: ObjectId) -> Result<String, GitError> {
    const MAX_COMMITS: usize = 20;
    let range = std::iter::once(tip.to_string()).chain(base.map(|base| format!("^{base}")));
    Ok(match &repo.log(MAX_COMMITS, range)?[..] {
        [only] => format!("{}\n\n{}", only.subject, only.body).trim().to_owned(),
        commits => commits.iter().rev().map(|commit| format!("- {}\n", commit.subject)).collect(),
    })
}
