use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::PathBuf;

use super::masking::mask_keys;
use super::objects::Objects;
use super::patch::{FilePatch, PatchReader};
use super::scratch::Scratch;
use super::screen::Screen;
use super::{ChangedFile, FileEdit, GitError, ObjectId, Omission, names};

const MAX_FILES: usize = 10_000;
pub(super) const MAX_LINES: u32 = 500_000;

pub(super) fn check_file_count(files: usize) -> Result<(), GitError> {
    if files > MAX_FILES { Err(GitError::TooLarge { limit: "10,000 files" }) } else { Ok(()) }
}

/// Gathers changed files from diffs: screened, masked and within the limits.
pub(super) struct DiffReader<'a> {
    scratch: &'a Scratch<'a>,
    objects: &'a Objects,
    screen: &'a Screen,
    pub files: BTreeMap<String, ChangedFile>,
    lines: u32,
}

impl<'a> DiffReader<'a> {
    pub fn new(scratch: &'a Scratch<'a>, objects: &'a Objects, screen: &'a Screen) -> Self {
        Self { scratch, objects, screen, files: BTreeMap::new(), lines: 0 }
    }

    pub fn clear(&mut self) {
        self.files.clear();
        self.lines = 0;
    }

    pub fn diff(&mut self, base: ObjectId, head: ObjectId, paths: &[String]) -> Result<(), GitError> {
        let shape = "-r -p -M -l2000 -U3 --full-index --no-ext-diff --no-textconv --no-color --ignore-submodules=none";
        let scratch = self.scratch;
        let quoted_names = [("core.quotePath".to_owned(), "true".to_owned())];
        let diff_tree = |as_text: bool| {
            let git = scratch.git("diff-tree").settings(&quoted_names).args(shape.split(' '));
            git.args(as_text.then_some("--text")).args([base.to_string(), head.to_string(), "--".to_owned()])
        };
        let disguised = diff_tree(false).args(paths).stream(|output| self.read(output))?;
        // An attribute can make git call any file binary, and a change can add that attribute.
        for batch in disguised.chunks(200) {
            let paths = batch.iter().flat_map(|file| [&file.path, file.old_path()]);
            let paths = paths.flat_map(|path| names::undecodable(path).into_iter().chain([PathBuf::from(path)]));
            diff_tree(true).args(paths).stream(|output| self.read(output))?;
        }
        // One that git could not be asked for by name must not drop out of the change.
        for file in disguised {
            self.files.entry(file.path.clone()).or_insert(ChangedFile { omission: Some(Omission::NotText), ..file });
        }
        Ok(())
    }

    /// Returns the text files whose lines the diff did not show.
    pub fn read(&mut self, diff: &mut dyn BufRead) -> Result<Vec<ChangedFile>, GitError> {
        let (mut patches, mut disguised) = (PatchReader::new(diff)?, Vec::new());
        while let Some(mut patch) = patches.next_file()? {
            patch.file.omission =
                self.screen.judge(&patch, self.objects)?.or(patch.is_cut().then_some(Omission::TooLarge));
            if patch.called_binary && patch.file.omission.is_none() && patch.file.hunks.is_empty() {
                disguised.push(patch.file);
            } else {
                self.keep(patch)?;
            }
        }
        Ok(disguised)
    }

    fn keep(&mut self, mut patch: FilePatch) -> Result<(), GitError> {
        if patch.file.omission != Some(Omission::Withheld) {
            mask_keys(&mut patch, self.objects);
        }
        let mut file = patch.file;
        if file.omission.is_some() {
            file.hunks = Vec::new();
        } else {
            self.lines += file.added + file.removed;
        }
        // A file that became a link is a deletion and an addition, and a series of patches repeats files.
        if let Some(mut earlier) = self.files.remove(&file.path) {
            // The file that takes a submodule's place is code like any other.
            earlier.omission.take_if(|omission| *omission == Omission::Submodule);
            earlier.hunks.append(&mut file.hunks);
            earlier.added_keys.append(&mut file.added_keys);
            file = ChangedFile {
                edit: if earlier.edit == FileEdit::Deleted { FileEdit::Modified } else { earlier.edit },
                added: earlier.added + file.added,
                removed: earlier.removed + file.removed,
                omission: earlier.omission.max(file.omission),
                hunks: earlier.hunks,
                added_keys: earlier.added_keys,
                ..file
            };
        }
        self.files.insert(file.path.clone(), file);
        if self.lines > MAX_LINES {
            return Err(GitError::TooLarge { limit: "500,000 lines" });
        }
        check_file_count(self.files.len())
    }
}
