//! Builds trees through a throwaway index, with new objects kept in the review's own folder.
//! The user's index, refs and objects are only read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::command::Git;
use super::diff::check_file_count;
use super::jj::WorkingCopy;
use super::screen::Screen;
use super::status::{DiskEdit, disk_edits};
use super::{ChangedFile, FileEdit, GitError, ObjectId, Omission, Repo, names};

pub(super) struct Scratch<'a> {
    repo: &'a Repo,
    pub objects: PathBuf,
    index: PathBuf,
}

/// A tree that no commit holds.
pub(super) struct BuiltTree {
    pub tree: ObjectId,
    /// Changed files whose content never entered it.
    pub left_out: Vec<ChangedFile>,
}

impl<'a> Scratch<'a> {
    pub fn new(repo: &'a Repo, folder: &Path) -> Result<Self, GitError> {
        let objects = folder.join("objects");
        fs::create_dir_all(objects.join("info"))?;
        fs::write(objects.join("info/alternates"), repo.objects.as_os_str().as_encoded_bytes())?;
        Ok(Self { repo, objects, index: folder.join("index") })
    }

    /// Makes readable the trees that were built under another folder.
    pub fn borrow_from(&self, folder: &Path) -> io::Result<()> {
        let lenders =
            [&self.repo.objects, &folder.join("objects")].map(|path| path.as_os_str().as_encoded_bytes().to_vec());
        fs::write(self.objects.join("info/alternates"), lenders.join(&b'\n'))
    }

    /// Git, able to read the trees built here.
    pub fn git(&self, command: &'static str) -> Git<'static> {
        self.repo.git(command).env("GIT_OBJECT_DIRECTORY", &self.objects).env("GIT_INDEX_FILE", &self.index)
    }

    pub fn empty_tree(&self) -> Result<ObjectId, GitError> {
        Ok(ObjectId::parse(&self.git("hash-object").args(["-w", "-t", "tree", "--stdin"]).text()?)?)
    }

    pub fn staged(&self) -> Result<ObjectId, GitError> {
        self.copy_index()?;
        self.write_tree().map_err(|error| match error {
            GitError::Failed { said, .. } if said.contains("unmerged") => GitError::Unmerged,
            error => error,
        })
    }

    /// The working tree, with any file of `named` in it even if git ignores it. `limit` judges the count of edits.
    pub fn disk(
        &self,
        screen: &Screen,
        named: &[String],
        limit: fn(usize) -> Result<(), GitError>,
    ) -> Result<BuiltTree, GitError> {
        let mut edits = self.edits()?;
        // A heap of new files elsewhere, such as packages that nothing ignores, is no part of what was asked for.
        if !named.is_empty() && check_file_count(edits.len()).is_err() {
            edits.retain(|edit| !edit.is_new || named.iter().any(|path| path == "." || edit.is_under(path.as_ref())));
        }
        let files = named.iter().filter(|path| self.repo.root.join(path).is_file());
        edits.extend(files.filter_map(|path| DiskEdit::named(path)));
        limit(edits.len())?;

        let (mut paths, mut deleted, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for edit in edits {
            if edit.is_deleted {
                deleted.extend(edit.path.iter().chain(b"\0"));
                continue;
            }
            let file = ChangedFile {
                path: names::shown(&edit.path).trim_end_matches('/').to_owned(),
                edit: if edit.is_new { FileEdit::Added } else { FileEdit::Modified },
                ..ChangedFile::default()
            };
            // Git lists a repository inside this one as a folder.
            let is_repository = edit.is_dirty_submodule || edit.path.ends_with(b"/");
            match if is_repository { Some(Omission::Submodule) } else { self.reason_to_leave_out(&file, screen)? } {
                Some(omission) => left_out.push(ChangedFile { omission: Some(omission), ..file }),
                None => paths.extend(edit.path.iter().chain(b"\0")),
            }
        }
        paths.extend(self.take_lfs_files(&mut left_out)?);
        // Git refuses to look for a file whose folder has become a link, so it is told which are gone.
        for (options, paths) in [("--force-remove", deleted), ("--add --remove --replace", paths)] {
            if !paths.is_empty() {
                self.git("update-index").args(options.split(' ')).args(["-z", "--stdin"]).input(&paths).bytes()?;
            }
        }
        Ok(BuiltTree { tree: self.write_tree()?, left_out })
    }

    /// Git stores only a pointer to these, so they are not too large. Each path ends with a NUL.
    fn take_lfs_files(&self, left_out: &mut Vec<ChangedFile>) -> Result<Vec<u8>, GitError> {
        let large = left_out.iter().filter(|file| file.omission == Some(Omission::TooLarge));
        let asked: String = large.map(|file| format!("{}\0", file.path)).collect();
        if asked.is_empty() {
            return Ok(Vec::new());
        }
        let answers = self.git("check-attr").args(["-z", "--stdin", "filter"]).input(asked.as_bytes()).text()?;
        let fields: Vec<_> = answers.split('\0').collect();
        let in_lfs = fields.chunks_exact(3).filter(|answer| answer[2] == "lfs").map(|answer| answer[0]);
        let in_lfs: BTreeSet<_> = in_lfs.filter(|path| self.repo.root.join(path).is_file()).collect();
        left_out.retain(|file| !in_lfs.contains(file.path.as_str()));
        Ok(in_lfs.iter().flat_map(|path| path.bytes().chain([0])).collect())
    }

    pub fn has_edits(&self) -> Result<bool, GitError> {
        Ok(!self.edits()?.is_empty())
    }

    /// Fills the throwaway index with what was checked out, and lists where the disk differs from it.
    fn edits(&self) -> Result<Vec<DiskEdit>, GitError> {
        let Some(working_copy) = WorkingCopy::of(self.repo)? else {
            let edits = disk_edits(self.repo.git("status"))?;
            self.copy_index()?;
            return Ok(edits);
        };
        let checked_out = working_copy.checked_out()?;
        if self.repo.is_git_work_tree() {
            // For its record of which files need not be read again.
            self.copy_index()?;
        }
        self.git("read-tree").args(["--reset", &checked_out.commit.to_string()]).bytes()?;
        let mut edits = disk_edits(self.git("status"))?;
        // What a sparse workspace leaves out has not been deleted.
        edits.retain(|edit| checked_out.paths.iter().any(|path| edit.is_under(path)));
        Ok(edits)
    }

    fn reason_to_leave_out(&self, file: &ChangedFile, screen: &Screen) -> io::Result<Option<Omission>> {
        let undecodable = names::undecodable(&file.path).map(|name| self.repo.root.join(name));
        let on_disk = undecodable.filter(|path| path.exists()).unwrap_or_else(|| self.repo.root.join(&file.path));
        let Some(metadata) = on_disk.symlink_metadata().ok().filter(fs::Metadata::is_file) else {
            return Ok(None);
        };
        let by_name = screen.by_name(file);
        if metadata.len() <= screen.max_bytes {
            return Ok(by_name.filter(|omission| *omission == Omission::Withheld));
        }
        let mut start = Vec::new();
        File::open(on_disk)?.take(8000).read_to_end(&mut start)?;
        Ok(by_name.or_else(|| screen.by_content(&file.path, metadata.len(), &start)))
    }

    /// `tree` with the patch applied, or undone, except at the paths in `excluded`. `None` if it does not fit.
    pub fn patched(
        &self,
        tree: ObjectId,
        patch: &[u8],
        undo: bool,
        excluded: &[ChangedFile],
    ) -> Result<Option<ObjectId>, GitError> {
        self.git("read-tree").args([tree.to_string()]).bytes()?;
        // A line end of Windows may be the file's own, or may have come with saving the patch.
        let saved = patch.strip_prefix("\u{feff}".as_bytes()).unwrap_or(patch);
        for strips_returns in [false, true] {
            let lines = saved.strip_suffix(b"\n").unwrap_or(saved).split(|byte| *byte == b'\n');
            let lines = lines.map(|line| line.strip_suffix(b"\r").filter(|_| strips_returns).unwrap_or(line));
            let patch: Vec<_> = lines.flat_map(|line| line.iter().chain(b"\n")).copied().collect();
            let apply = self.git("apply").args(["--cached", "--whitespace=nowarn"]).args(undo.then_some("--reverse"));
            let apply = apply.args(excluded.iter().map(|file| format!("--exclude={}", file.path)));
            if apply.input(&patch).answer()?.is_some() {
                return self.write_tree().map(Some);
            }
            if !saved.contains(&b'\r') {
                break;
            }
        }
        Ok(None)
    }

    fn copy_index(&self) -> io::Result<()> {
        // Git rereads any file that is as new as the index, so the copy must be as old as the original.
        let Ok(modified) = self.repo.index.metadata().and_then(|metadata| metadata.modified()) else {
            return Ok(());
        };
        fs::copy(&self.repo.index, &self.index)?;
        File::options().write(true).open(&self.index)?.set_modified(modified)
    }

    fn write_tree(&self) -> Result<ObjectId, GitError> {
        let tree = self.git("write-tree").args(["--missing-ok"]).text()?;
        // Left in place, every later command would read it for nothing.
        fs::remove_file(&self.index).ok();
        Ok(ObjectId::parse(&tree)?)
    }
}
