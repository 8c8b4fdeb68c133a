//! Asks git where the disk differs from an index.

use std::collections::BTreeSet;
use std::path::Path;

use super::command::Git;
use super::{GitError, names};

pub(super) struct DiskEdit {
    pub path: Vec<u8>,
    pub is_new: bool,
    pub is_deleted: bool,
    pub is_dirty_submodule: bool,
}

impl DiskEdit {
    fn added(path: &[u8]) -> Self {
        Self { path: path.to_vec(), is_new: true, is_deleted: false, is_dirty_submodule: false }
    }

    /// A file that the user named, unless it is one of jj's own.
    pub fn named(path: &str) -> Option<Self> {
        Some(Self::added(path.as_bytes())).filter(|edit| edit.jj_workspace().is_none())
    }

    pub fn is_under(&self, folder: &Path) -> bool {
        Path::new(&names::shown(&self.path)).starts_with(folder)
    }

    /// For a new file in a `.jj` folder, the path up to that folder.
    fn jj_workspace(&self) -> Option<&[u8]> {
        let starts = (0..self.path.len()).filter(|at| *at == 0 || self.path[at - 1] == b'/');
        let at = starts.take_while(|_| self.is_new).find(|at| self.path[*at..].starts_with(b".jj/"))?;
        Some(&self.path[..at])
    }
}

/// Git does not know `.jj`. Here it is left out, and a workspace further in is listed as git lists a repository.
pub(super) fn disk_edits(status: Git) -> Result<Vec<DiskEdit>, GitError> {
    let asked = ["--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none"];
    let mut edits: Vec<_> = status.args(asked).bytes()?.split(|byte| *byte == 0).filter_map(disk_edit).collect();
    let workspaces = edits.iter().filter_map(DiskEdit::jj_workspace);
    let inner: BTreeSet<_> = workspaces.filter(|folder| !folder.is_empty()).map(<[u8]>::to_vec).collect();
    let is_inner = |edit: &DiskEdit| edit.is_new && inner.iter().any(|folder| edit.path.starts_with(folder));
    edits.retain(|edit| edit.jj_workspace().is_none() && !is_inner(edit));
    edits.extend(inner.iter().map(|folder| DiskEdit::added(folder)));
    Ok(edits)
}

/// Reads one record of `git status --porcelain=v2`.
fn disk_edit(record: &[u8]) -> Option<DiskEdit> {
    let field_count = match record.first()? {
        b'?' => return Some(DiskEdit::added(record.get(2..)?)),
        b'1' => 9,
        b'u' => 11,
        _ => return None,
    };
    let fields: Vec<_> = record.splitn(field_count, |byte| *byte == b' ').collect();
    let (on_disk, submodule) = (*fields.get(1)?.last()?, *fields.get(2)?);
    let is_submodule = submodule.starts_with(b"S");
    // A submodule that is not checked out has not been deleted.
    if on_disk == b'.' || (is_submodule && on_disk == b'D') {
        return None;
    }
    Some(DiskEdit {
        path: fields.last()?.to_vec(),
        is_new: on_disk == b'A',
        // In a conflict, the letter speaks of the other side of the merge.
        is_deleted: on_disk == b'D' && record.starts_with(b"1"),
        is_dirty_submodule: is_submodule && on_disk != b'T' && submodule != b"SC..",
    })
}
