use std::io;
use std::path::PathBuf;

use super::create_private_folder;
use crate::config::Dirs;
use crate::text::Digest;

/// Who the user has agreed may get their code: a file for each, which says so in words. Deleting it takes that back.
pub struct Agreements {
    folder: PathBuf,
    /// An agreement holds for one config file, so that a mistyped path to another starts no panel unasked.
    config_file: String,
}

impl Agreements {
    pub fn new(dirs: &Dirs) -> Self {
        Self { folder: dirs.data.join("agreements"), config_file: dirs.config_file.to_string_lossy().into_owned() }
    }

    fn path(&self, recipient: &str) -> PathBuf {
        self.folder.join(format!("{}.txt", Digest::of(&(&self.config_file, recipient))))
    }

    pub fn has(&self, recipient: &str) -> bool {
        self.path(recipient).exists()
    }

    pub fn add(&self, recipient: &str) -> io::Result<()> {
        create_private_folder(&self.folder)?;
        std::fs::write(self.path(recipient), format!("Code may go to {recipient}.\n"))
    }
}
