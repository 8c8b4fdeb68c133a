//! Lists and measures every file of a repository, holding the text of one at a time.

use std::collections::BTreeMap;
use std::path::Path;

use super::objects::Objects;
use super::screen::{Screen, says_generated};
use super::sweep::sweep;
use super::{ChangedFile, FileEdit, GitError, ObjectId, Omission, TreeFile};
use crate::config::PathPatterns;
use crate::text::count;

/// A review keeps a path for each file and a few hundred bytes for each call, so these bound its memory.
const MAX_FILES: usize = 100_000;
const MAX_LINES: u64 = 10_000_000;

pub(super) fn check_file_count(files: usize) -> Result<(), GitError> {
    if files > MAX_FILES { Err(GitError::RepositoryTooLarge { limit: "100,000 files" }) } else { Ok(()) }
}

pub(super) fn title(paths: &[String], here: &str) -> String {
    match paths {
        [] => format!("The whole repository on {here}"),
        [path] => format!("All of {path} on {here}"),
        paths => format!("All of {} on {here}", count(paths.len(), "path")),
    }
}

pub(super) fn is_under(file: &str, path: &str) -> bool {
    path == "." || Path::new(file).starts_with(path)
}

pub(super) struct Inventory<'a> {
    objects: &'a Objects,
    screen: &'a Screen,
    ignored: PathPatterns,
}

impl<'a> Inventory<'a> {
    pub fn new(objects: &'a Objects, screen: &'a Screen, ignore: &[String]) -> Result<Self, GitError> {
        let bad = |glob: &str, problem: String| GitError::BadGlob { glob: glob.to_owned(), problem };
        for glob in ignore {
            // `.gitignore` takes an unclosed bracket for a letter, and would then ignore nothing.
            globset::Glob::new(glob).map_err(|error| bad(glob, error.kind().to_string()))?;
        }
        let ignored = PathPatterns::new(ignore).map_err(|error| bad(&ignore.join(" "), error.to_string()))?;
        Ok(Self { objects, screen, ignored })
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.ignored.matches(path)
    }

    /// The files of `tree` that lie under one of `paths`, without their lines.
    pub fn take(&self, tree: ObjectId, paths: &[String]) -> Result<BTreeMap<String, ChangedFile>, GitError> {
        let mut listed = self.objects.files(tree)?;
        listed.retain(|file| paths.iter().any(|path| is_under(&file.path, path)));
        check_file_count(listed.len())?;
        let (mut files, mut lines) = (BTreeMap::new(), 0);
        for (file, entry) in sweep(listed, |entry| self.describe(entry)) {
            let file = file?;
            lines += u64::from(file.added);
            if lines > MAX_LINES {
                return Err(GitError::RepositoryTooLarge { limit: "10,000,000 lines" });
            }
            files.insert(entry.path, file);
        }
        Ok(files)
    }

    fn describe(&self, entry: &TreeFile) -> Result<ChangedFile, GitError> {
        let mut file = ChangedFile { path: entry.path.clone(), edit: FileEdit::Added, ..ChangedFile::default() };
        file.omission = match self.by_name(entry, &file) {
            None => self.measure(entry.id, &mut file)?,
            omission => omission,
        };
        Ok(file)
    }

    fn by_name(&self, entry: &TreeFile, file: &ChangedFile) -> Option<Omission> {
        (self.screen.by_name(file))
            .or_else(|| self.is_ignored(&file.path).then_some(Omission::LeftOut))
            .or(entry.is_submodule.then_some(Omission::Submodule))
            .or(entry.is_link.then_some(Omission::Link))
    }

    /// Counts the file's lines, or says why it is not to be read.
    fn measure(&self, blob: ObjectId, file: &mut ChangedFile) -> Result<Option<Omission>, GitError> {
        self.objects.fetch(blob)?;
        let (size, content) = self.objects.sniff(blob)?;
        let omission = (self.screen.by_content(&file.path, size, &content))
            .or_else(|| says_generated(&content).then_some(Omission::Generated))
            .or_else(|| content.trim_ascii().is_empty().then_some(Omission::Empty));
        if omission.is_none() {
            let line_ends = content.iter().filter(|byte| **byte == b'\n').count();
            file.added = line_ends as u32 + u32::from(!content.ends_with(b"\n"));
            file.unheld_bytes = Some(size as u32);
        }
        Ok(omission)
    }
}

/// A note for each glob that matches no file, which is most likely mistyped.
pub(super) fn idle_globs(ignore: &[String], files: &[ChangedFile]) -> Vec<String> {
    let is_idle = |glob: &&String| {
        !glob.starts_with('!')
            && PathPatterns::new([glob]).is_ok_and(|glob| !files.iter().any(|file| glob.matches(&file.path)))
    };
    ignore.iter().filter(is_idle).map(|glob| format!("--ignore `{glob}` matches no file.")).collect()
}
