use std::path::PathBuf;
use std::sync::Arc;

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
    /// Whole files and folders as they are on disk, named from the folder that the program started in.
    Files(Vec<PathBuf>),
    Patch {
        name: String,
        text: Arc<[u8]>,
    },
}
