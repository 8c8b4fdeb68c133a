//! Reads commits, trees and blobs.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use git2::{ErrorCode, ObjectFormat, Odb, Oid, Repository};
use serde::{Deserialize, Serialize};

use super::{GitError, Repo, TreeFile, names};

/// The id of a commit, tree or blob: 40 hex digits, or 64 in a SHA-256 repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ObjectId(pub(super) Oid);

impl ObjectId {
    pub fn parse(hex: &str) -> Result<Self, git2::Error> {
        match hex.len() {
            40 => Oid::from_str_ext(hex, ObjectFormat::Sha1).map(Self),
            64 => Oid::from_str_ext(hex, ObjectFormat::Sha256).map(Self),
            _ => Err(git2::Error::from_str("not a whole object id")),
        }
    }

    pub fn short(self) -> String {
        self.to_string()[..7].to_owned()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<String> for ObjectId {
    type Error = git2::Error;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        Self::parse(&hex)
    }
}

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        id.to_string()
    }
}

pub(super) const FOLDER_MODE: u32 = 0o040000;
pub(super) const SUBMODULE_MODE: u32 = 0o160000;
pub(super) const LINK_MODE: u32 = 0o120000;

/// The repository's objects together with those that a review wrote for itself.
pub(super) struct Objects {
    repo: Repo,
    own: PathBuf,
    /// For commits and trees, which it caches. `None` until it is next needed.
    database: Mutex<Option<Repository>>,
    /// Those that no thread is using. Each reads one blob at a time.
    readers: Mutex<Vec<Odb<'static>>>,
}

fn open_database(repo: &Repo, own: &Path) -> Result<Odb<'static>, git2::Error> {
    let odb = Odb::new_ext(repo.format)?;
    [own, &repo.objects].iter().try_for_each(|folder| odb.add_disk_alternate(&folder.to_string_lossy()))?;
    Ok(odb)
}

impl Objects {
    pub fn open(repo: &Repo, own: &Path) -> Result<Self, GitError> {
        let objects =
            Self { repo: repo.clone(), own: own.to_owned(), database: Mutex::default(), readers: Mutex::default() };
        objects.with_database(|_| Ok(()))?;
        Ok(objects)
    }

    /// Closes the packs, and with them libgit2's caches of up to 16 MB for each. The next read opens them again.
    pub fn rest(&self) {
        self.readers.lock().unwrap_or_else(PoisonError::into_inner).clear();
        self.database.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn with_reader<T>(&self, read: impl FnOnce(&Odb) -> Result<T, git2::Error>) -> Result<T, GitError> {
        let readers = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = readers().pop();
        let reader = idle.map_or_else(|| open_database(&self.repo, &self.own), Ok)?;
        let result = read(&reader);
        readers().push(reader);
        Ok(result?)
    }

    fn with_database<T>(&self, read: impl FnOnce(&Repository) -> Result<T, git2::Error>) -> Result<T, GitError> {
        let mut slot = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        let database = slot.take().map_or_else(|| Repository::from_odb(open_database(&self.repo, &self.own)?), Ok)?;
        Ok(read(slot.insert(database))?)
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId, GitError> {
        self.with_database(|database| Ok(ObjectId(database.find_commit(commit.0)?.tree_id())))
    }

    /// As the commit itself names them, even where a shallow clone hides them from git.
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>, GitError> {
        self.with_database(|database| Ok(database.find_commit(commit.0)?.parent_ids().map(ObjectId).collect()))
    }

    /// Jujutsu gives such a commit a tree that holds every side, and that is nobody's code.
    pub fn is_conflicted(&self, commit: ObjectId) -> bool {
        self.with_database(|database| database.find_commit(commit.0)?.header_field_bytes("jj:trees")).is_ok()
    }

    pub fn has(&self, id: ObjectId) -> bool {
        self.with_reader(|odb| Ok(odb.exists(id.0))).unwrap_or(false)
    }

    /// The id and mode of what a tree holds at `path`.
    pub fn entry(&self, tree: ObjectId, path: &str) -> Option<(ObjectId, u32)> {
        let at = |path: &Path| self.with_database(|database| database.find_tree(tree.0)?.get_path(path)).ok();
        let entry = at(Path::new(path)).or_else(|| at(&names::undecodable(path)?))?;
        Some((ObjectId(entry.id()), entry.filemode() as u32))
    }

    pub fn files(&self, tree: ObjectId) -> Result<Vec<TreeFile>, GitError> {
        self.with_database(|database| files_of(database, tree))
    }

    /// Has git fetch a blob that a partial clone lacks.
    pub fn fetch(&self, blob: ObjectId) -> Result<(), GitError> {
        if !self.has(blob) {
            self.repo.git("cat-file").args(["-s", &blob.to_string()]).bytes()?;
        }
        Ok(())
    }

    pub fn size(&self, blob: ObjectId) -> Result<u64, GitError> {
        self.with_reader(|odb| Ok(odb.read_header(blob.0)?.0 as u64))
    }

    pub fn bytes(&self, blob: ObjectId) -> Result<Vec<u8>, GitError> {
        self.with_reader(|odb| Ok(odb.read(blob.0)?.data().to_vec()))
    }

    /// A blob's size, and enough to tell whether it is text. A huge one is not loaded just for that, and passes for binary.
    pub fn sniff(&self, blob: ObjectId) -> Result<(u64, Vec<u8>), GitError> {
        const MAX_SNIFFED: u64 = 32 << 20;
        let size = self.size(blob)?;
        Ok((size, if size > MAX_SNIFFED { vec![0] } else { self.bytes(blob)? }))
    }

    /// The text of a file that may not exist.
    pub fn text_at(&self, tree: ObjectId, path: &str) -> Result<Option<String>, GitError> {
        let Some((blob, _)) = self.entry(tree, path) else {
            return Ok(None);
        };
        self.fetch(blob)?;
        Ok(Some(String::from_utf8_lossy(&self.bytes(blob)?).into_owned()))
    }
}

/// Not by `Tree::walk`, which gives up at a folder whose name is not UTF-8.
fn files_of(database: &Repository, tree: ObjectId) -> Result<Vec<TreeFile>, git2::Error> {
    let (mut open, mut files) = (vec![(String::new(), database.find_tree(tree.0)?, 0..)], Vec::new());
    while let Some((folder, tree, places)) = open.last_mut() {
        let next = places.next().and_then(|place| tree.get(place));
        let next = next.map(|entry| (names::shown(entry.name_bytes()), entry.id(), entry.filemode() as u32));
        match next.map(|(name, id, mode)| (format!("{folder}{name}"), id, mode)) {
            None => drop(open.pop()),
            Some((path, id, FOLDER_MODE)) => open.push((path + "/", database.find_tree(id)?, 0..)),
            Some((path, id, mode)) => files.push(TreeFile {
                path,
                id: ObjectId(id),
                is_submodule: mode == SUBMODULE_MODE,
                is_link: mode == LINK_MODE,
                is_executable: mode & 0o100 != 0,
            }),
        }
    }
    Ok(files)
}

pub(super) fn is_missing(error: &GitError) -> bool {
    matches!(error, GitError::Objects(error) if error.code() == ErrorCode::NotFound)
}

/// Git's own test.
pub(super) fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(8000)].contains(&0)
}
