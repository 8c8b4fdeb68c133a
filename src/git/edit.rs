//! The one place that writes to the user's files.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

use super::Repo;

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("{path} no longer holds that code")]
    Changed { path: String },
    #[error("{path} has changed since it was read")]
    Outdated { path: String },
    #[error("{path} now holds that code in several places")]
    Ambiguous { path: String },
    #[error("{path} is a link, or is no file of the work tree")]
    Foreign { path: String },
    #[error("cannot change {path}: {cause}")]
    Io { path: String, cause: io::Error },
}

/// Some whole lines of a file, and the lines that stood around them.
pub struct Passage<'a> {
    pub before: &'a [&'a str],
    pub lines: &'a [&'a str],
    pub after: &'a [&'a str],
}

impl Repo {
    /// Replaces a passage wherever it now stands, keeping the file's line ends, mode and every other byte.
    /// Where the file holds the same lines twice, their surroundings must tell which is meant.
    pub fn replace(&self, path: &str, passage: &Passage, replacement: &[&str]) -> Result<(), EditError> {
        let failed = |cause| EditError::Io { path: path.to_owned(), cause };
        let file = self.own_file(path)?;
        let content = fs::read(&file).map_err(failed)?;
        let lines: Vec<_> = content.split_inclusive(|byte| *byte == b'\n').collect();
        let start = locate(&lines, passage, path)?;
        let end = start + passage.lines.len();

        let usual_end =
            [start, start.saturating_sub(1)].map(|row| line_end(lines[row])).into_iter().find(|end| !end.is_empty());
        let new = replacement.iter().map(|line| line.as_bytes()).collect::<Vec<_>>().join(usual_end.unwrap_or(b"\n"));
        let edited = [&lines[..start].concat(), &new, line_end(lines[end - 1]), &lines[end..].concat()].concat();
        overwrite(&file, &edited).map_err(failed)
    }

    /// Replaces a whole file that still holds `before`, or with `None` makes one at the root where there is none.
    pub fn rewrite(&self, path: &str, before: Option<&str>, after: &str) -> Result<(), EditError> {
        let failed = |cause| EditError::Io { path: path.to_owned(), cause };
        let Some(before) = before else {
            let name = Path::new(path).file_name().filter(|name| *name == path);
            let file = self.root.join(name.ok_or_else(|| EditError::Foreign { path: path.to_owned() })?);
            return fs::File::create_new(file).and_then(|mut file| file.write_all(after.as_bytes())).map_err(failed);
        };
        let file = self.own_file(path)?;
        if fs::read(&file).map_err(failed)? != before.as_bytes() {
            return Err(EditError::Outdated { path: path.to_owned() });
        }
        overwrite(&file, after.as_bytes()).map_err(failed)
    }

    fn own_file(&self, path: &str) -> Result<PathBuf, EditError> {
        let failed = |cause| EditError::Io { path: path.to_owned(), cause };
        let file = self.root.canonicalize().map_err(failed)?.join(path);
        // A patch can name any path at all.
        let is_store = |name: &OsStr| [".git", ".jj"].iter().any(|store| name.eq_ignore_ascii_case(store));
        let is_plain = |part: Component| matches!(part, Component::Normal(name) if !is_store(name));
        if !Path::new(path).components().all(is_plain) || file.canonicalize().map_err(failed)? != file {
            return Err(EditError::Foreign { path: path.to_owned() });
        }
        Ok(file)
    }
}

/// In one step, and keeping the file's mode.
fn overwrite(file: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(file.with_file_name(""))?;
    draft.write_all(content)?;
    draft.as_file().set_permissions(file.metadata()?.permissions())?;
    draft.persist(file)?;
    Ok(())
}

fn line_end(line: &[u8]) -> &'static [u8] {
    [&b"\r\n"[..], b"\n"].into_iter().find(|end| line.ends_with(end)).unwrap_or_default()
}

fn locate(lines: &[&[u8]], passage: &Passage, path: &str) -> Result<usize, EditError> {
    let is_same = |(line, text): (&&[u8], &&str)| line.strip_suffix(line_end(line)) == Some(text.as_bytes());
    let length = passage.lines.len().max(1);
    let starts = lines.windows(length).enumerate().filter(|(_, window)| window.iter().zip(passage.lines).all(is_same));
    let likeness = |start: usize| {
        let before = lines[..start].iter().rev().zip(passage.before.iter().rev()).filter(|pair| is_same(*pair));
        before.count() + lines[start + length..].iter().zip(passage.after).filter(|pair| is_same(*pair)).count()
    };
    let mut found: Vec<_> = starts.map(|(start, _)| (likeness(start), start)).collect();
    found.sort_unstable();
    // With nothing of its surroundings left, a lone match is another copy and the one that was meant has gone.
    let has_surroundings = !passage.before.is_empty() || !passage.after.is_empty();
    match found[..] {
        [.., (second, _), (best, _)] if second == best => Err(EditError::Ambiguous { path: path.to_owned() }),
        [.., (likeness, start)] if !passage.lines.is_empty() && (likeness > 0 || !has_surroundings) => Ok(start),
        _ => Err(EditError::Changed { path: path.to_owned() }),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn nothing_outside_the_work_tree_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let (root, outside) = (folder.path().join("repo"), folder.path().canonicalize().unwrap().join("outside"));
        fs::create_dir(&root).unwrap();
        super::super::command::Git::new(&root, "init").text().unwrap();
        fs::create_dir(root.join(".jj")).unwrap();
        [&outside, &root.join(".git/note"), &root.join(".jj/note")]
            .iter()
            .for_each(|file| fs::write(file, "old\n").unwrap());
        std::os::unix::fs::symlink(&outside, root.join("link")).unwrap();
        for path in [outside.to_str().unwrap(), "../outside", "link", ".git/note", ".jj/note"] {
            let edit = Repo::discover(&root).unwrap().replace(
                path,
                &Passage { before: &[], lines: &["old"], after: &[] },
                &["new"],
            );
            assert!(matches!(edit, Err(EditError::Foreign { .. })), "{path}");
        }
    }
}

/// What [`Repo::rewrite`] would do, for a person to read or for `git apply`.
pub fn unified_diff(path: &str, before: Option<&str>, after: &str) -> String {
    let (old, mut options) = (before.unwrap_or_default().as_bytes(), git2::DiffOptions::new());
    let patch = git2::Patch::from_buffers(old, None, after.as_bytes(), None, Some(options.force_text(true)));
    let text = patch.and_then(|mut patch| patch.to_buf()).expect("two texts in memory can be compared");
    let text = String::from_utf8_lossy(&text);
    let from = before.map_or_else(|| "/dev/null".to_owned(), |_| format!("a/{path}"));
    format!("--- {from}\n+++ b/{path}\n{}", &text[text.find("@@").unwrap_or(text.len())..])
}
