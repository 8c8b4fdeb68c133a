//! A session's folder while its review is being prepared.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use serde::Serialize;
use tempfile::{NamedTempFile, TempDir};

use super::create_private_folder;
use super::session::{EVENTS, RECIPE, SessionFile, name_of, replace};

/// Locked by the process that prepares the review. Unlocked, it marks a folder that a kill left behind.
const PREPARING: &str = "preparing";

/// Removed again unless the review starts.
pub struct NewSession {
    lock: File,
    folder: TempDir,
}

impl NewSession {
    pub fn create(sessions: &Path) -> io::Result<Self> {
        create_private_folder(sessions)?;
        remove_abandoned(sessions);
        let prefix = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-").to_string();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(&prefix).rand_bytes(4).tempdir_in(sessions)?;
        // It gets its name only once it is locked. Where there are no locks, nobody else can take one either.
        let lock = NamedTempFile::new_in(&folder)?;
        lock.as_file().try_lock().ok();
        Ok(Self { lock: lock.persist(folder.path().join(PREPARING))?, folder })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn id(&self) -> String {
        name_of(self.folder())
    }

    /// The recipe is written first, so that any session with events can be resumed.
    pub fn begin(self, recipe: &impl Serialize) -> io::Result<SessionFile> {
        replace(self.folder(), RECIPE, recipe)?;
        let folder = self.folder.keep();
        let file = SessionFile::create(&folder)?;
        drop(self.lock);
        fs::remove_file(folder.join(PREPARING)).ok();
        Ok(file)
    }
}

fn remove_abandoned(sessions: &Path) {
    for folder in fs::read_dir(sessions).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_unlocked = File::open(folder.join(PREPARING)).is_ok_and(|file| file.try_lock().is_ok());
        if is_unlocked && !folder.join(EVENTS).exists() {
            fs::remove_dir_all(folder).ok();
        }
    }
}
