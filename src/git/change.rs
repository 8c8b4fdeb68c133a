//! What is reviewed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::ObjectId;
use crate::text::{Digest, Language};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The root of its work tree.
    pub repository: String,
    /// What is compared with what: `feature/coupons → main`, `Uncommitted changes on main`.
    pub title: String,
    /// The commit that the change is measured from. A first commit and named files have none.
    pub base: Option<ObjectId>,
    /// The commit under review, or the tree of the snapshot where that is no commit.
    pub head: Option<ObjectId>,
    pub includes_uncommitted: bool,
    /// Its files are all that the repository has, and hold no hunks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_whole_repository: bool,
    /// What the author says of it, in commit messages or on its pull request.
    pub description: String,
    /// What people have said on its pull request, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// Every changed file, ordered by path.
    pub files: Vec<ChangedFile>,
    /// What else a reader must know to judge the review. They may be posted, so they tell nothing of this machine.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub author: String,
    /// `None` if it is on the whole change.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub text: String,
    /// The address of the thread that it is a reply in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replies_to: Option<String>,
}

impl Change {
    pub fn file(&self, path: &str) -> Option<&ChangedFile> {
        self.place_of(path).map(|index| &self.files[index])
    }

    pub fn place_of(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// The files that seats are given.
    pub fn reviewable(&self) -> impl Iterator<Item = &ChangedFile> {
        self.files.iter().filter(|file| file.omission.is_none())
    }

    pub fn added(&self) -> u32 {
        self.files.iter().map(|file| file.added).sum()
    }

    pub fn removed(&self) -> u32 {
        self.files.iter().map(|file| file.removed).sum()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    pub path: String,
    pub edit: FileEdit,
    /// The old and new mode, where they differ.
    pub mode_change: Option<(u32, u32)>,
    pub added: u32,
    pub removed: u32,
    /// Why no seat is given this file.
    pub omission: Option<Omission>,
    /// The size of a whole file whose lines are left in the snapshot until a seat is given them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unheld_bytes: Option<u32>,
    /// With keys masked. Too long for an event: [`Frozen`](super::Frozen) keeps them.
    #[serde(skip)]
    pub hunks: Vec<Hunk>,
    #[serde(skip)]
    pub added_keys: Vec<AddedKey>,
}

impl ChangedFile {
    pub fn old_path(&self) -> &str {
        match &self.edit {
            FileEdit::Renamed { from } => from,
            _ => &self.path,
        }
    }

    pub fn language(&self) -> Option<Language> {
        Language::of(&self.path)
    }

    pub fn lines(&self) -> impl Iterator<Item = &DiffLine> {
        self.hunks.iter().flat_map(|hunk| &hunk.lines)
    }

    /// What happened to the file besides edits to its lines: `new file`, `renamed from a.rs`.
    pub fn remarks(&self) -> Vec<String> {
        let edit = match &self.edit {
            FileEdit::Modified => None,
            FileEdit::Added if self.added == 0 && self.omission.is_none() => Some("empty file".to_owned()),
            FileEdit::Added => Some("new file".to_owned()),
            FileEdit::Deleted => Some("deleted".to_owned()),
            FileEdit::Renamed { from } => Some(format!("renamed from {from}")),
        };
        let mode = self.mode_change.map(|(old, new)| format!("mode change {old:o} → {new:o}"));
        edit.into_iter().chain(mode).collect()
    }

    /// The same for as long as the file's diff is, wherever its lines move.
    pub fn digest(&self) -> Digest {
        let lines: Vec<_> = self.lines().map(|line| (line.kind, &line.text)).collect();
        Digest::of(&(&self.path, &self.edit, self.mode_change, lines))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FileEdit {
    Added,
    #[default]
    Modified,
    Deleted,
    Renamed {
        from: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    LockFile,
    Bundle,
    Generated,
    Vendored,
    Media,
    Binary,
    LargeData,
    Ignored,
    /// By `--ignore`.
    LeftOut,
    Empty,
    Link,
    Withheld,
    Submodule,
    /// Source code over the size limit.
    TooLarge,
    /// Source code that holds NUL bytes.
    NotText,
}

impl Omission {
    /// Whether a person's code goes unread, which makes a review incomplete. Any other file is merely skipped.
    pub fn leaves_code_unread(self) -> bool {
        matches!(self, Self::TooLarge | Self::NotText)
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LockFile => "lock file",
            Self::Bundle => "minified bundle",
            Self::Generated => "generated",
            Self::Vendored => "vendored",
            Self::Media => "media",
            Self::Binary => "binary",
            Self::LargeData => "data over the size limit",
            Self::Ignored => "ignored by .magpie.toml",
            Self::LeftOut => "ignored by --ignore",
            Self::Empty => "empty",
            Self::Link => "symbolic link",
            Self::Withheld => "withheld",
            Self::Submodule => "submodule, not reviewed",
            Self::TooLarge => "too large",
            Self::NotText => "source with NUL bytes, such as UTF-16",
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    /// The declaration that git found above the hunk.
    pub heading: String,
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    pub kind: LineKind,
    /// For an added line, the old line that it comes before.
    pub old: u32,
    /// For a removed line, the new line that it comes before.
    pub new: u32,
    pub text: String,
}

impl DiffLine {
    /// Its number on one side, if that side has it.
    pub fn number(&self, side: Side) -> Option<u32> {
        match (side, self.kind) {
            (Side::New, LineKind::Removed) | (Side::Old, LineKind::Added) => None,
            (Side::New, _) => Some(self.new),
            (Side::Old, _) => Some(self.old),
        }
    }

    /// The number that people know it by: its new one, unless it was removed.
    pub fn shown_number(&self) -> u32 {
        self.number(Side::New).unwrap_or(self.old)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

impl LineKind {
    pub fn sign(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Added => '+',
            Self::Removed => '-',
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    New,
}

/// A key that the change adds to a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddedKey {
    /// The masked line that holds it.
    pub line: DiffLine,
    pub format: String,
}
