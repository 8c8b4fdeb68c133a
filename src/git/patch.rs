//! Reads unified diffs, git's own and those that users hand us, one file at a time.

use std::io::BufRead;

use super::diff::MAX_LINES;
use super::{ChangedFile, DiffLine, FileEdit, GitError, Hunk, LineKind, ObjectId, names};

/// One file's part of a patch, before anything is masked or left out.
#[derive(Debug, Default)]
pub(super) struct FilePatch {
    pub file: ChangedFile,
    pub old_blob: Option<ObjectId>,
    pub new_blob: Option<ObjectId>,
    pub mode: u32,
    /// Git printed no lines, which an attribute can also cause.
    pub called_binary: bool,
    /// Its lines and hunks, kept or not.
    length: u32,
}

impl FilePatch {
    /// Whether it is longer than any change may be, so that its last lines were only counted.
    pub fn is_cut(&self) -> bool {
        self.length > MAX_LINES
    }

    fn has_room(&mut self) -> bool {
        self.length = self.length.saturating_add(1);
        !self.is_cut()
    }
}

pub(super) struct PatchReader<R> {
    input: R,
    /// The next line, without its line end. `None` at the end of the input.
    line: Option<String>,
    number: usize,
}

impl<R: BufRead> PatchReader<R> {
    pub fn new(input: R) -> Result<Self, GitError> {
        let mut reader = Self { input, line: None, number: 0 };
        reader.advance()?;
        reader.line = reader.line.map(|line| line.trim_start_matches('\u{feff}').to_owned());
        Ok(reader)
    }

    /// Moves on, and returns the line that was next.
    fn advance(&mut self) -> Result<Option<String>, GitError> {
        let mut bytes = Vec::new();
        self.input.read_until(b'\n', &mut bytes)?;
        self.number += 1;
        let next =
            (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).trim_end_matches(['\n', '\r']).to_owned());
        Ok(std::mem::replace(&mut self.line, next))
    }

    fn next_starts(&self, prefix: &str) -> bool {
        self.line.as_ref().is_some_and(|line| line.starts_with(prefix))
    }

    fn bad(&self, problem: &'static str) -> GitError {
        GitError::BadPatch { line: self.number, problem }
    }

    /// Passes over whatever stands between files, such as the headers of a mail.
    pub fn next_file(&mut self) -> Result<Option<FilePatch>, GitError> {
        loop {
            if self.next_starts("@@ -") {
                return Err(self.bad("a hunk follows no file header, or the hunk before it has the wrong length"));
            }
            if self.next_starts("@@@ -") || self.next_starts("diff --cc ") {
                return Err(self.bad("this is the combined diff of a merge"));
            }
            let Some(line) = self.advance()? else {
                return Ok(None);
            };
            let mut patch = FilePatch::default();
            if let Some(paths) = line.strip_prefix("diff --git ") {
                patch.file.path = path_named_twice(paths);
                self.read_git_headers(&mut patch)?;
            } else if line.starts_with("--- ") && self.next_starts("+++ ") {
                self.read_paths(&line, &mut patch.file)?;
            } else {
                continue;
            }
            while self.next_starts("@@ -") {
                self.read_hunk(&mut patch)?;
            }
            // Lines past a hunk's stated length would go unreviewed. `-- ` signs off a mail.
            if self.next_starts("+") || (self.next_starts("-") && !self.next_starts("--")) {
                return Err(self.bad("a hunk is longer than its header says"));
            }
            let has_no_content = patch.file.hunks.is_empty() && !patch.called_binary && patch.file.remarks().is_empty();
            if patch.file.path.is_empty() || has_no_content {
                return Err(self.bad(
                    "a file's header is followed by no change; the patch is cut short, or its lines end in a lone CR",
                ));
            }
            return Ok(Some(patch));
        }
    }

    fn read_git_headers(&mut self, patch: &mut FilePatch) -> Result<(), GitError> {
        let octal = |mode: &str| u32::from_str_radix(mode, 8).unwrap_or(0);
        while let Some(line) = self.line.clone() {
            if let Some(mode) = line.strip_prefix("old mode ") {
                patch.mode = octal(mode);
            } else if let Some(mode) = line.strip_prefix("new mode ") {
                patch.file.mode_change = Some((patch.mode, octal(mode)));
            } else if let Some(mode) = line.strip_prefix("new file mode ") {
                (patch.file.edit, patch.mode) = (FileEdit::Added, octal(mode));
            } else if let Some(mode) = line.strip_prefix("deleted file mode ") {
                (patch.file.edit, patch.mode) = (FileEdit::Deleted, octal(mode));
            } else if let Some(from) = line.strip_prefix("rename from ") {
                patch.file.edit = FileEdit::Renamed { from: unquote(from) };
            } else if let Some(to) = line.strip_prefix("rename to ") {
                patch.file.path = unquote(to);
            } else if let Some(to) = line.strip_prefix("copy to ") {
                (patch.file.edit, patch.file.path) = (FileEdit::Added, unquote(to));
            } else if let Some(index) = line.strip_prefix("index ") {
                let (ids, mode) = index.split_once(' ').unwrap_or((index, ""));
                let mut blobs = ids.split("..").map(|id| ObjectId::parse(id).ok().filter(|id| !id.0.is_zero()));
                (patch.old_blob, patch.new_blob) = (blobs.next().flatten(), blobs.next().flatten());
                patch.mode = patch.mode.max(octal(mode));
            } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
                patch.called_binary = true;
            } else if line.starts_with("--- ") {
                self.advance()?;
                return self.read_paths(&line, &mut patch.file);
            } else if !["similarity ", "dissimilarity ", "copy from "].iter().any(|header| line.starts_with(header)) {
                break;
            }
            self.advance()?;
        }
        Ok(())
    }

    /// Reads the `+++` line that follows `old_line`.
    fn read_paths(&mut self, old_line: &str, file: &mut ChangedFile) -> Result<(), GitError> {
        if !self.next_starts("+++ ") {
            return Err(self.bad("a `---` line is not followed by a `+++` line"));
        }
        let new_line = self.advance()?.unwrap_or_default();
        // A tab sets off the date in a plain diff, and git ends a name that holds a blank with one.
        let [old, new] = [old_line, &new_line]
            .map(|line| unquote(line[4..].split_once('\t').map_or(line[4..].trim_end(), |(path, _)| path)));
        match (old.as_str(), new.as_str()) {
            ("/dev/null", _) => file.edit = FileEdit::Added,
            (_, "/dev/null") => file.edit = FileEdit::Deleted,
            _ => {}
        }
        if file.path.is_empty() {
            file.path = match file.edit {
                FileEdit::Added => new.strip_prefix("b/").unwrap_or(&new).to_owned(),
                FileEdit::Deleted => old.strip_prefix("a/").unwrap_or(&old).to_owned(),
                _ => shared_path(&old, &new).unwrap_or(&new).to_owned(),
            };
        }
        Ok(())
    }

    fn read_hunk(&mut self, patch: &mut FilePatch) -> Result<(), GitError> {
        let header = self.line.as_deref().and_then(hunk_header);
        let ([(mut old, mut old_left), (mut new, mut new_left)], heading) =
            header.ok_or_else(|| self.bad("a hunk header cannot be read"))?;
        self.advance()?;
        let (mut lines, is_kept) = (Vec::new(), patch.has_room());
        while old_left > 0 || new_left > 0 || self.next_starts("\\") {
            let kind = match self.line.as_ref().map(|line| line.bytes().next()) {
                // Editors and mail programs strip the blank that marks an empty context line.
                Some(Some(b' ') | None) if old_left > 0 && new_left > 0 => LineKind::Context,
                Some(Some(b'+')) if new_left > 0 => LineKind::Added,
                Some(Some(b'-')) if old_left > 0 => LineKind::Removed,
                Some(Some(b'\\')) => {
                    self.advance()?;
                    continue;
                }
                _ => return Err(self.bad("a hunk is shorter than its header says")),
            };
            let line = self.advance()?.unwrap_or_default();
            if patch.has_room() {
                lines.push(DiffLine { kind, old, new, text: line.get(1..).unwrap_or_default().to_owned() });
            }
            patch.file.added += u32::from(kind == LineKind::Added);
            patch.file.removed += u32::from(kind == LineKind::Removed);
            if kind != LineKind::Added {
                (old, old_left) = (old.saturating_add(1), old_left - 1);
            }
            if kind != LineKind::Removed {
                (new, new_left) = (new.saturating_add(1), new_left - 1);
            }
        }
        patch.file.hunks.extend(is_kept.then_some(Hunk { heading, lines }));
        Ok(())
    }
}

/// The start and length of both sides of `@@ -1,2 +3,4 @@ heading`, and the heading.
fn hunk_header(line: &str) -> Option<([(u32, u32); 2], String)> {
    let (ranges, heading) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = ranges.split_once(" +")?;
    let range = |text: &str| {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        let (start, length): (u32, u32) = (start.parse().ok()?, length.parse().ok()?);
        // An empty side names the line before it.
        Some((start.saturating_add(u32::from(length == 0)), length))
    };
    Some(([range(old)?, range(new)?], heading.trim().to_owned()))
}

/// The path in `a/PATH b/PATH`. Empty if the two differ, in which case later headers name it.
fn path_named_twice(paths: &str) -> String {
    let (Some(old), Some(new)) = (paths.get(..paths.len() / 2), paths.get(paths.len() / 2 + 1..)) else {
        return String::new();
    };
    shared_path(&unquote(old), &unquote(new)).unwrap_or_default().to_owned()
}

/// The path that two names share, with or without a first folder that tells the sides apart.
fn shared_path<'a>(old: &'a str, new: &str) -> Option<&'a str> {
    if old == new {
        return Some(old);
    }
    let (old, new) = (old.split_once('/')?.1, new.split_once('/')?.1);
    (old == new).then_some(old)
}

/// Undoes the C-style quoting that git gives unusual names.
fn unquote(name: &str) -> String {
    let Some(inner) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.to_owned();
    };
    let (mut rest, mut bytes) = (inner.bytes(), Vec::new());
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                rest.by_ref().take(2).fold(first - b'0', |value, digit| value << 3 | digit & 7)
            }
            Some(letter) => b"abtnvfr".iter().position(|c| *c == letter).map_or(letter, |at| 7 + at as u8),
        });
    }
    names::shown(&bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(patch: &str) -> Result<Vec<ChangedFile>, GitError> {
        let mut reader = PatchReader::new(patch.as_bytes())?;
        std::iter::from_fn(|| reader.next_file().transpose()).map(|patch| Ok(patch?.file)).collect()
    }

    const PLAIN: &str =
        "--- old/a b.c\t2020-01-01\n+++ new/a b.c\t2020-01-02\n@@ -4,3 +4,3 @@ f()\n one\n \n--- x\n+++ y\n";

    #[test]
    fn lines_that_look_like_headers_stay_in_their_hunk() {
        let files = read(PLAIN).unwrap();
        let lines: Vec<_> = files[0].lines().map(|line| (line.kind.sign(), line.shown_number(), &*line.text)).collect();
        assert_eq!(files[0].path, "a b.c");
        assert_eq!(lines, [(' ', 4, "one"), (' ', 5, ""), ('-', 6, "-- x"), ('+', 6, "++ y")]);
    }

    #[test]
    fn a_patch_that_went_through_an_editor_reads_the_same() {
        let saved = format!("\u{feff}{}", PLAIN.replace("\n \n", "\n\n").replace('\n', "\r\n"));
        assert_eq!(read(saved.trim_end()).unwrap(), read(PLAIN).unwrap());
    }

    #[test]
    fn a_hunk_of_the_wrong_length_is_refused_with_its_line() {
        assert!(matches!(read(&PLAIN.replace("+++ y\n", "")), Err(GitError::BadPatch { line: 7, .. })));
        assert!(matches!(read(&format!("{PLAIN}+more\n")), Err(GitError::BadPatch { line: 8, .. })));
    }

    #[test]
    fn a_header_with_no_change_after_it_is_refused() {
        let header = "diff --git a/a.c b/a.c\nindex 1..2 100644\n--- a/a.c\n+++ b/a.c\n";
        for patch in [header.to_owned(), format!("{header}@@ -1 +1 @@\n-a\n+b\n").replace('\n', "\r")] {
            assert!(matches!(read(&patch), Err(GitError::BadPatch { .. })), "{patch}");
        }
    }

    #[test]
    fn quoted_names_are_unquoted() {
        let files = read("diff --git \"a/\\303\\251\\t\\\"\" \"b/\\303\\251\\t\\\"\"\nnew file mode 100644\n").unwrap();
        assert_eq!(files[0].path, "é\t\"");
    }
}
