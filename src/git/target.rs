use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::ObjectId;

/// What a user asked to have reviewed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// The branch if it has commits of its own, else uncommitted work.
    Likeliest,
    /// The net change from the merge base to the disk, or to `HEAD` if `committed`.
    Branch {
        base: Option<String>,
        committed: bool,
    },
    /// Staged, unstaged and new files.
    Uncommitted,
    Staged,
    /// `REV` or `A..B`.
    Commit(String),
    /// Two commits that the repository has.
    Between {
        title: String,
        base: ObjectId,
        head: ObjectId,
    },
    /// Uncommitted work as an earlier review froze it, with the objects that it wrote under `folder`.
    Frozen {
        base: ObjectId,
        tree: ObjectId,
        folder: PathBuf,
    },
    /// Whole files and folders as they are on disk, named from the folder that the program started in.
    Files(Vec<PathBuf>),
    /// Every file as it is on disk, or with `paths` those below them. The change holds none of their lines.
    Repository {
        paths: Vec<PathBuf>,
        /// As lines of `.gitignore`.
        ignore: Vec<String>,
    },
    Patch {
        name: String,
        text: Arc<[u8]>,
    },
}

impl Target {
    pub fn patch(name: &str, source: impl Read) -> io::Result<Self> {
        const MAX_BYTES: u64 = 128 << 20;
        let mut text = Vec::new();
        if source.take(MAX_BYTES + 1).read_to_end(&mut text)? as u64 > MAX_BYTES {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is over the limit of 128 MB"));
        }
        Ok(Self::Patch { name: name.to_owned(), text: text.into() })
    }
}
