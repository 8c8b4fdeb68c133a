//! Turns what a user wants reviewed into a [`Change`] and a frozen [`Snapshot`].
//!
//! The `git` program does the working tree, diffs and every write, because `git2` answers wrongly on
//! sparse checkouts, LFS and filters. `git2` reads refs, commits, trees and blobs.

mod base;
mod blame;
mod change;
mod checkout;
mod collect;
mod command;
mod copy;
mod diff;
mod edit;
mod ends;
mod error;
mod fetch;
mod frozen;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod inventory;
mod jj;
mod masking;
mod names;
mod objects;
mod patch;
mod refs;
mod repo;
mod scratch;
mod screen;
mod snapshot;
mod status;
mod sweep;
mod target;

pub use blame::Origin;
pub use change::{AddedKey, Change, ChangedFile, DiffLine, FileEdit, Hunk, LineKind, Omission, Remark, Side};
pub use checkout::Checkout;
pub use collect::{collect, collect_under};
pub use command::version;
pub use copy::Rewrite;
pub use edit::{EditError, Passage, unified_diff};
pub use error::GitError;
pub use fetch::{Source, Wanted};
pub use frozen::Frozen;
pub use jj::JjError;
pub use objects::ObjectId;
pub use refs::{Branch, Commit};
pub use repo::Repo;
pub use snapshot::{Snapshot, TreeFile, Unreadable};
pub use target::Target;

/// A larger file is named and left out.
pub const MAX_FILE_BYTES: u64 = 1 << 20;
