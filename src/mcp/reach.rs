//! Which repositories an agent may have read. One that is confined to a project must not get at others through us.

use std::path::{Path, PathBuf};

use super::error::{Refusal, ServeError};
use crate::git::Repo;

/// Those in one folder, the one that holds that folder, and that one's other work trees.
pub struct Reach {
    root: PathBuf,
}

impl Reach {
    pub fn from(folder: &Path) -> Result<Self, ServeError> {
        let root = folder.read_dir().and_then(|_| folder.canonicalize());
        root.map(|root| Self { root }).map_err(|cause| ServeError::Root { folder: folder.to_owned(), cause })
    }

    /// The repository at `folder`, which is named from the root. Blocks.
    pub fn repo(&self, folder: Option<&Path>) -> Result<Repo, Refusal> {
        let folder = folder.map_or_else(|| self.root.clone(), |folder| self.root.join(folder));
        let found = Repo::discover(&folder);
        let is_ours = |repo: &Repo| Repo::discover(&self.root).is_ok_and(|ours| ours.identity() == repo.identity());
        if folder.canonicalize().is_ok_and(|real| real.starts_with(&self.root)) || found.as_ref().is_ok_and(is_ours) {
            Ok(found?)
        } else {
            Err(Refusal::OutOfReach { folder })
        }
    }
}
