//! The frozen code under review. Everything that a model reads comes through here, so it is withheld and masked here.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use super::objects::{FOLDER_MODE, LINK_MODE, Objects, SUBMODULE_MODE, is_binary, is_missing};
use super::screen::{Screen, Withheld};
use super::sweep::sweep;
use super::{AddedKey, DiffLine, GitError, LineKind, MAX_FILE_BYTES, ObjectId, Repo, Side};
use crate::config::RepoConfig;
use crate::text::secrets;

/// Its methods block, and can be called from any thread.
pub struct Snapshot {
    pub repo: Repo,
    /// The repository's `.magpie.toml`, as the base has it.
    pub rules: RepoConfig,
    objects: Objects,
    old_tree: ObjectId,
    new_tree: ObjectId,
    rules_tree: ObjectId,
    rules_commit: Option<ObjectId>,
    withheld: Withheld,
    /// Files whose content in `new_tree` is not what is under review.
    hidden: BTreeMap<String, Unreadable>,
    files: Mutex<Option<Arc<[TreeFile]>>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TreeFile {
    pub path: String,
    pub id: ObjectId,
    pub is_submodule: bool,
    pub is_link: bool,
    pub is_executable: bool,
}

/// Why a file cannot be read, worded for the model that asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Unreadable {
    #[error("there is no such file")]
    Missing,
    #[error("it is a folder")]
    Folder,
    #[error("it is withheld from review")]
    Withheld,
    #[error("the submodule {0} is not checked out, so its code cannot be read")]
    Submodule(String),
    #[error("it is over the size limit")]
    TooLarge,
    #[error("it is binary")]
    Binary,
    #[error("only its lines in the diff are available")]
    OnlyInPatch,
    #[error("this partial clone has not fetched it")]
    NotFetched,
    #[error("{0}")]
    Broken(String),
}

impl From<GitError> for Unreadable {
    fn from(error: GitError) -> Self {
        if is_missing(&error) { Self::NotFetched } else { Self::Broken(error.to_string()) }
    }
}

impl Snapshot {
    pub(super) fn new(
        repo: Repo,
        objects: Objects,
        [old_tree, new_tree, rules_tree]: [ObjectId; 3],
        screen: Screen,
        hidden: BTreeMap<String, Unreadable>,
    ) -> Self {
        let Screen { rules, rules_commit, withheld, .. } = screen;
        Self {
            repo,
            rules,
            objects,
            old_tree,
            new_tree,
            rules_tree,
            rules_commit,
            withheld,
            hidden,
            files: Mutex::default(),
        }
    }

    pub fn freeze(&self, change: &super::Change) -> super::Frozen {
        let lines = change.files.iter().map(|file| (file.hunks.clone(), file.added_keys.clone())).collect();
        super::Frozen {
            trees: [self.old_tree, self.new_tree, self.rules_tree],
            rules_commit: self.rules_commit,
            hidden: self.hidden.clone(),
            lines,
        }
    }

    /// The trees before and after the change.
    pub fn trees(&self) -> [ObjectId; 2] {
        [self.old_tree, self.new_tree]
    }

    /// Every file after the change, except those that are withheld.
    pub fn files(&self) -> Arc<[TreeFile]> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(files.get_or_insert_with(|| self.list(self.new_tree).into()))
    }

    /// Forgets all that can be read again.
    pub fn rest(&self) {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.objects.rest();
    }

    /// Whether there is a file or folder at `path` after the change.
    pub fn has(&self, path: &str) -> bool {
        self.objects.entry(self.new_tree, path).is_some()
    }

    /// A file's text, with keys masked.
    pub fn read(&self, side: Side, path: &str) -> Result<String, Unreadable> {
        match (side, self.hidden.get(path)) {
            (Side::New, Some(reason)) | (Side::Old, Some(reason @ Unreadable::Withheld)) => Err(reason.clone()),
            (Side::New, _) => self.read_in(self.new_tree, path),
            (Side::Old, _) => self.read_in(self.old_tree, path),
        }
    }

    /// The keys worth reporting in a file, each with its masked line.
    pub fn keys_in(&self, path: &str) -> Vec<AddedKey> {
        let blob = self.objects.entry(self.new_tree, path).filter(|_| !self.withheld.holds(path));
        let bytes = blob.and_then(|(blob, _)| self.text_bytes(blob).ok()).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut keys = secrets::find(&text).into_iter().filter(|key| key.worth_reporting).peekable();
        let masked = if keys.peek().is_some() { secrets::mask(&text) } else { "".into() };
        let (lines, mut row, mut counted_to): (Vec<_>, _, _) = (masked.lines().collect(), 0, 0);
        let place = |key: secrets::Key| {
            row += text[counted_to..key.range.start].matches('\n').count();
            counted_to = key.range.start;
            let line = DiffLine { kind: LineKind::Added, old: 1, new: row as u32 + 1, text: (*lines.get(row)?).into() };
            Some(AddedKey { line, format: key.format.to_owned() })
        };
        keys.filter_map(place).collect()
    }

    /// A file as the base has it, so that a change cannot rewrite the rules that judge it. With no base, as the head has it.
    /// A link to another file of the tree is followed, as `CLAUDE.md` often is one.
    pub fn read_rule(&self, path: &str) -> Result<String, Unreadable> {
        let text = self.read_in(self.rules_tree, path)?;
        if self.objects.entry(self.rules_tree, path).is_none_or(|(_, mode)| mode != LINK_MODE) {
            return Ok(text);
        }
        let mut parts: Vec<_> = path.split('/').collect();
        for part in std::iter::once("..").chain(text.split('/')) {
            match part {
                ".." => drop(parts.pop()),
                "." => {}
                part => parts.push(part),
            }
        }
        self.read_in(self.rules_tree, &parts.join("/"))
    }

    /// The paths below `folder` that [`Self::read_rule`] can read.
    pub fn rule_files(&self, folder: &str) -> Vec<String> {
        let tree = self.objects.entry(self.rules_tree, folder).filter(|(_, mode)| *mode == FOLDER_MODE);
        let files = tree.and_then(|(tree, _)| self.objects.files(tree).ok()).unwrap_or_default();
        files.into_iter().map(|file| format!("{folder}/{}", file.path)).collect()
    }

    pub fn size(&self, file: &TreeFile) -> Option<u64> {
        self.objects.size(file.id).ok()
    }

    /// Visits the masked text of each of `files` whose bytes `is_wanted` accepts, until `visit` breaks.
    /// Returns the files that could not be looked at, binary ones aside.
    pub fn scan<'a>(
        &self,
        files: impl IntoIterator<Item = &'a TreeFile>,
        is_wanted: impl Fn(&[u8]) -> bool + Sync,
        mut visit: impl FnMut(&'a TreeFile, &str) -> ControlFlow<()>,
    ) -> Vec<(&'a TreeFile, Unreadable)> {
        let read = |file: &&TreeFile| match self.hidden.get(&file.path) {
            Some(reason) => Err(reason.clone()),
            None if file.is_submodule => Err(Unreadable::Submodule(file.path.clone())),
            None => self.text_bytes(file.id).map(|bytes| is_wanted(&bytes).then_some(bytes)),
        };
        let mut passed_over = Vec::new();
        for (content, file) in sweep(files, read) {
            match content {
                Ok(Some(bytes)) if visit(file, &masked(&bytes)).is_break() => break,
                Ok(_) | Err(Unreadable::Binary) => {}
                Err(reason) => passed_over.push((file, reason)),
            }
        }
        passed_over
    }

    /// The submodule that `path` is, or lies in.
    pub fn submodule_holding<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        folders.find(|folder| self.objects.entry(self.new_tree, folder).is_some_and(|(_, mode)| mode == SUBMODULE_MODE))
    }

    /// Whether the new tree is the code under review. It is not for a patch that does not apply.
    pub fn is_applied(&self) -> bool {
        !self.hidden.values().any(|reason| *reason == Unreadable::OnlyInPatch)
    }

    /// The files of a side that are neither withheld nor submodules, and whose content we have.
    pub(super) fn visible_files(&self, side: Side) -> Vec<TreeFile> {
        let mut files = self.list(if side == Side::Old { self.old_tree } else { self.new_tree });
        files.retain(|file| !file.is_submodule && (side == Side::Old || !self.hidden.contains_key(&file.path)));
        files
    }

    /// Not yet masked. `None` if it is over `max_bytes`.
    pub(super) fn blob(&self, file: &TreeFile, max_bytes: u64) -> Result<Option<Vec<u8>>, GitError> {
        self.objects.fetch(file.id)?;
        (self.objects.size(file.id)? <= max_bytes).then(|| self.objects.bytes(file.id)).transpose()
    }

    fn list(&self, tree: ObjectId) -> Vec<TreeFile> {
        let mut files = self
            .objects
            .files(tree)
            .inspect_err(|error| tracing::warn!(%error, "cannot list files"))
            .unwrap_or_default();
        files.retain(|file| {
            !self.withheld.holds(&file.path) && self.hidden.get(&file.path) != Some(&Unreadable::Withheld)
        });
        files
    }

    fn read_in(&self, tree: ObjectId, path: &str) -> Result<String, Unreadable> {
        // Only a path's plain spelling is looked up, so no other spelling gets past the withheld list.
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) || (cfg!(windows) && path.contains('\\')) {
            return Err(Unreadable::Missing);
        }
        if self.withheld.holds(path) {
            return Err(Unreadable::Withheld);
        }
        match self.objects.entry(tree, path) {
            Some((_, FOLDER_MODE)) => Err(Unreadable::Folder),
            Some((_, SUBMODULE_MODE)) | None => Err(self
                .submodule_holding(path)
                .map_or(Unreadable::Missing, |name| Unreadable::Submodule(name.to_owned()))),
            Some((blob, _)) => {
                self.objects.fetch(blob)?;
                Ok(masked(&self.text_bytes(blob)?))
            }
        }
    }

    fn text_bytes(&self, blob: ObjectId) -> Result<Vec<u8>, Unreadable> {
        if self.objects.size(blob)? > MAX_FILE_BYTES {
            return Err(Unreadable::TooLarge);
        }
        Some(self.objects.bytes(blob)?).filter(|bytes| !is_binary(bytes)).ok_or(Unreadable::Binary)
    }
}

fn masked(bytes: &[u8]) -> String {
    secrets::mask(&String::from_utf8_lossy(bytes)).into_owned()
}
