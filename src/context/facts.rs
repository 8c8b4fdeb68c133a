//! What gathering found. Sessions save these types, so renaming a field breaks them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::SymbolKind;
use crate::git::ObjectId;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// Those likeliest to break a caller come first.
    pub symbols: Vec<TouchedSymbol>,
    /// The most affected first.
    pub modules: Vec<Module>,
    /// Newest first.
    pub commits: Vec<RelatedCommit>,
    /// The pull requests that brought those commits, newest first.
    pub pull_requests: Vec<u64>,
    /// The nearest to the change first.
    pub docs: Vec<Doc>,
    /// The reviewable paths of each language.
    pub languages: BTreeMap<String, Vec<String>>,
    /// The deadline or a limit ended the work, so anything above may be missing.
    pub cut_short: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TouchedSymbol {
    /// `Cart.total`, or `total` outside any type.
    pub name: String,
    pub kind: SymbolKind,
    pub path: String,
    /// On the old side, if the symbol has left this file.
    pub line: u32,
    pub edit: SymbolEdit,
    /// By level, and within a level the most telling first.
    pub callers: Vec<Caller>,
    /// It has so many direct callers that not all were kept.
    pub has_more_callers: bool,
}

/// Ordered from the likeliest to break a caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SymbolEdit {
    /// Deleted or renamed.
    Removed,
    Signature,
    /// Now defined in another file.
    Moved,
    Body,
    Added,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    /// 1 uses the touched symbol, 2 uses a caller of level 1, and so on.
    pub level: usize,
    /// The symbol that it uses.
    pub callee: String,
    pub path: String,
    pub line: u32,
    /// The symbol whose code holds that line.
    pub within: Option<String>,
    pub place: Place,
    pub is_test: bool,
}

/// Where a line lies, ordered from the easiest for a reviewer to miss.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    OutsideChange,
    ChangedFile,
    Diff,
}

/// A folder that the change edits, or whose code uses what it edits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// `.` for the root.
    pub folder: String,
    pub changed_lines: u32,
    /// Callers in it that the diff does not show.
    pub callers: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RelatedCommit {
    pub id: ObjectId,
    pub at: Timestamp,
    pub subject: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Doc {
    pub path: String,
    pub bytes: u64,
}
