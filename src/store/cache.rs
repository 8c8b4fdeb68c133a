use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::create_private_folder;
use crate::text::Digest;

/// Values by digest, a file each.
#[derive(Debug, Clone)]
pub struct Cache(PathBuf);

impl Cache {
    pub fn at(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Digest) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(key)).ok()?).ok()
    }

    pub fn write(&self, key: &Digest, value: &impl Serialize) -> io::Result<()> {
        create_private_folder(&self.0)?;
        let mut file = NamedTempFile::new_in(&self.0)?;
        file.write_all(&serde_json::to_vec(value)?)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    /// [`Self::write`], for a value whose loss costs a model call and nothing else.
    pub fn put(&self, key: &Digest, value: &impl Serialize) {
        if let Err(error) = self.write(key, value) {
            tracing::warn!(%error, folder = %self.0.display(), "cannot write to the cache");
        }
    }

    /// Deletes what was written before `line`.
    pub fn prune(&self, line: SystemTime) {
        let is_old = |entry: &fs::DirEntry| {
            entry.metadata().and_then(|file| file.modified()).is_ok_and(|written| written < line)
        };
        fs::read_dir(&self.0)
            .into_iter()
            .flatten()
            .flatten()
            .filter(is_old)
            .for_each(|entry| drop(fs::remove_file(entry.path())));
    }

    fn path(&self, key: &Digest) -> PathBuf {
        self.0.join(format!("{key}.json"))
    }
}
