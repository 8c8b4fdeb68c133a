//! What outlives a run. All of it can hold the user's code, so only the user can read it.

mod agreements;
mod cache;
mod index;
mod new_session;
mod session;

use std::fs::DirBuilder;
use std::io;
use std::path::Path;

pub use agreements::Agreements;
pub use cache::Cache;
pub use index::Index;
pub use new_session::NewSession;
pub use session::{Records, SESSION_VERSION, SavedSession, SessionError, SessionFile, SessionHeader};

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
