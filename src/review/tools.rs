//! What a model may look at. Every tool reads the snapshot, never the disk, and says when it has cut its answer short.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::prompt::listing::{self, Piece};
use super::quotes::Code;
use crate::config::PathPatterns;
use crate::context;
use crate::git::{Side, TreeFile, Unreadable};
use crate::providers::{ToolCall, ToolSpec};
use crate::text::{count, secrets, truncate};

pub(super) const MAX_ANSWER_BYTES: usize = 24 << 10;
const MAX_MATCHES: usize = 60;
const MAX_MATCH_WIDTH: usize = 240;
const MAX_LISTED: usize = 300;
/// A bare "No matches" would have the model believe that what its look-ahead describes is nowhere.
const NO_PLAIN_MATCH: &str = "No line holds that as plain text. It cannot be read as a regular expression: \
                              brackets must pair, and there is no look-around or back-reference.";

pub static SPECS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
    let spec = |name: &str, description: &str, properties: &str, required: &str| {
        let schema = format!(r#"{{"type":"object","properties":{{{properties}}},"required":[{required}]}}"#);
        ToolSpec {
            name: name.into(),
            description: description.into(),
            parameters: RawValue::from_string(schema).expect("valid JSON"),
        }
    };
    vec![
        spec(
            "read_file",
            "Numbered lines of a file after the change, or before it with old=true.",
            r#""path":{"type":"string"},"start":{"type":"integer"},"end":{"type":"integer"},"old":{"type":"boolean"}"#,
            r#""path""#,
        ),
        spec(
            "read_diff",
            "The diff of one changed file, or with no path of them all.",
            r#""path":{"type":"string"},"skip":{"type":"integer"}"#,
            "",
        ),
        spec(
            "search",
            "Lines that match a regular expression. path narrows it to a folder, file or glob.",
            r#""pattern":{"type":"string"},"path":{"type":"string"}"#,
            r#""pattern""#,
        ),
        spec("list_files", "The files in a folder or matching a glob.", r#""path":{"type":"string"}"#, ""),
        spec(
            "find_symbol",
            "Where a function or type is defined, and what calls it.",
            r#""name":{"type":"string"}"#,
            r#""name""#,
        ),
        spec(
            "history",
            "Earlier commits to a file, or with no path to the changed files.",
            r#""path":{"type":"string"}"#,
            "",
        ),
    ]
});

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    ReadFile { path: String, start: Option<usize>, end: Option<usize>, old: Option<bool> },
    ReadDiff { path: Option<String>, skip: Option<usize> },
    Search { pattern: String, path: Option<String> },
    ListFiles { path: Option<String> },
    FindSymbol { name: String },
    History { path: Option<String> },
}

impl Tool {
    /// The error is for the model, which can then call again.
    pub fn parse(call: &ToolCall) -> Result<Self, String> {
        let arguments = Some(call.arguments.trim()).filter(|arguments| !arguments.is_empty()).unwrap_or("{}");
        let named = format!("{{{}:{arguments}}}", serde_json::Value::from(call.name.as_str()));
        serde_json::from_str(&named).map_err(|error| format!("This call cannot be read: {error}"))
    }

    /// For a pane: `read src/cart.rs:30-90`.
    pub fn summary(&self) -> String {
        let (verb, subject) = match self {
            Self::ReadFile { path, start: None, end: None, .. } => ("read", Some(path.clone())),
            Self::ReadFile { path, start, end, .. } => (
                "read",
                Some(format!("{path}:{}-{}", start.unwrap_or(1), end.map(|end| end.to_string()).unwrap_or_default())),
            ),
            Self::ReadDiff { path, .. } => ("diff", path.clone()),
            Self::Search { pattern, .. } => ("search", Some(pattern.clone())),
            Self::ListFiles { path } => ("list", path.clone()),
            Self::FindSymbol { name } => ("find", Some(name.clone())),
            Self::History { path } => ("history", path.clone()),
        };
        truncate(secrets::mask(&format!("{verb} {}", subject.unwrap_or_default())).trim_end(), 200).into_owned()
    }

    pub fn run(&self, code: &Code) -> String {
        // Models write "", "." and "/" for the whole repository.
        let given = |path: &Option<String>| {
            path.as_deref().map(|path| code.real_path(path)).filter(|path| !matches!(path.as_str(), "" | "."))
        };
        let answer = match self {
            Self::ReadFile { path, start, end, old } => {
                read_file(code, &code.real_path(path), *start, *end, *old == Some(true))
            }
            Self::ReadDiff { path, skip } => read_diff(code, given(path).as_deref(), skip.unwrap_or(0)),
            Self::Search { pattern, path } => search(code, pattern, given(path).as_deref()),
            Self::ListFiles { path } => list_files(code, given(path).as_deref()),
            Self::FindSymbol { name } => Ok(context::find_symbol(code.snapshot, name)),
            Self::History { path } => Ok(context::history(code.snapshot, code.change, given(path).as_deref())),
        };
        answer.unwrap_or_else(|problem| problem)
    }
}

fn read_file(code: &Code, path: &str, start: Option<usize>, end: Option<usize>, old: bool) -> Result<String, String> {
    let read = match code.change.file(path) {
        _ if !old => code.snapshot.read(Side::New, path),
        file => code.snapshot.read(Side::Old, file.map_or(path, |file| file.old_path())),
    };
    let text = match read {
        Err(Unreadable::Folder) => return list_files(code, Some(path)),
        read => read.map_err(|reason| format!("Cannot read {path}: {reason}."))?,
    };
    let (total, start) = (text.lines().count(), start.unwrap_or(1).max(1));
    let wanted = (1..).zip(text.lines()).skip(start - 1).take_while(|(number, _)| end.is_none_or(|end| *number <= end));
    let (shown, next) = first_page(wanted.map(|(number, line)| format!("{number} {line}")));
    Ok(match next {
        Some(lines) => format!("{shown}[{total} lines in all. Go on with start={}.]", start + lines),
        None if shown.is_empty() => format!("No such lines: {path} has {}.", count(total, "line")),
        None if end.is_some_and(|end| end < total) => format!("{shown}[{total} lines in all.]"),
        None => shown,
    })
}

fn read_diff(code: &Code, path: Option<&str>, skip: usize) -> Result<String, String> {
    if code.change.is_whole_repository {
        return Err("This review is of whole files, so there is no diff. Use read_file.".to_owned());
    }
    let files = code.change.files.iter().enumerate().filter(|(_, file)| path.is_none_or(|path| file.path == path));
    let diffs = files.map(|(index, file)| listing::piece(code.change, &Piece::whole(index, file)));
    let lines = diffs.flat_map(|diff| diff.lines().map(String::from).collect::<Vec<_>>());
    match first_page(lines.skip(skip)) {
        (shown, Some(lines)) => Ok(format!("{shown}[There is more. Go on with skip={}.]", skip + lines)),
        (shown, None) if shown.is_empty() => {
            Err("The change has no such lines. With no path, this shows all of it.".to_owned())
        }
        (shown, None) => Ok(shown),
    }
}

/// As many lines as one answer holds, and if some are left, how many it took.
fn first_page(lines: impl Iterator<Item = String>) -> (String, Option<usize>) {
    let mut page = String::new();
    for (taken, line) in lines.enumerate() {
        if page.len() > MAX_ANSWER_BYTES {
            return (page, Some(taken));
        }
        writeln!(page, "{}", truncate(&line, MAX_ANSWER_BYTES)).ok();
    }
    (page, None)
}

fn files_in<'a>(code: &Code, all: &'a [TreeFile], scope: Option<&str>) -> Result<Vec<&'a TreeFile>, String> {
    let files = all.iter();
    let Some(scope) = scope else {
        return Ok(files.collect());
    };
    if let Some(submodule) = code.snapshot.submodule_holding(scope) {
        return Err(format!("Cannot look in {scope}: {}.", Unreadable::Submodule(submodule.to_owned())));
    }
    let glob = PathPatterns::new(scope.contains(['*', '?', '{']).then_some(scope))
        .map_err(|error| format!("Bad glob: {error}"))?;
    let files: Vec<_> =
        files.filter(|file| std::path::Path::new(&file.path).starts_with(scope) || glob.matches(&file.path)).collect();
    if files.is_empty() { Err(format!("No file that you may read is at {scope}.")) } else { Ok(files) }
}

fn search(code: &Code, pattern: &str, scope: Option<&str>) -> Result<String, String> {
    let compile = |pattern: &str| regex::bytes::RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
    // `charge(` is no regular expression, and what the model wants is plain.
    let as_written = compile(pattern);
    let is_plain_text = as_written.is_err();
    let regex = as_written.or_else(|_| compile(&regex::escape(pattern))).map_err(|error| error.to_string())?;
    let all = code.snapshot.files();
    let mut files = files_in(code, &all, scope)?;
    files.sort_by_key(|file| code.change.file(&file.path).is_none());
    let mut matches = Vec::new();
    // Lines are matched after masking, so that a pattern cannot spell out a key.
    let passed_over = code.snapshot.scan(
        files,
        |bytes| regex.is_match(bytes),
        |file, text| {
            let lines = (1..).zip(text.lines()).filter(|(_, line)| regex.is_match(line.as_bytes()));
            let lines = lines.map(|(number, line)| {
                format!("{}:{number}: {}", file.path, truncate(line.trim_end(), MAX_MATCH_WIDTH))
            });
            let room = MAX_MATCHES + 1 - matches.len();
            matches.extend(lines.take(room));
            if matches.len() > MAX_MATCHES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    if let Some(last) = matches.get_mut(MAX_MATCHES) {
        *last = "[There are more. Narrow the pattern or the path.]".to_owned();
    } else if matches.is_empty() && is_plain_text {
        matches.push(NO_PLAIN_MATCH.to_owned());
    } else if matches.is_empty() {
        matches.push("No matches.".to_owned());
    }
    let (named, unnamed) = passed_over.split_at(passed_over.len().min(5));
    matches.extend(named.iter().map(|(file, reason)| format!("[{} was not searched: {reason}.]", file.path)));
    matches.extend((!unnamed.is_empty()).then(|| format!("[Nor were {} more.]", unnamed.len())));
    Ok(matches.join("\n"))
}

fn list_files(code: &Code, scope: Option<&str>) -> Result<String, String> {
    let all = code.snapshot.files();
    let files = files_in(code, &all, scope)?;
    let name = |file: &&TreeFile| {
        if file.is_submodule { format!("{} (submodule, not checked out)", file.path) } else { file.path.clone() }
    };
    if files.len() <= MAX_LISTED {
        return Ok(files.iter().map(name).collect::<Vec<_>>().join("\n"));
    }
    let depth = scope.filter(|scope| !scope.contains('*')).map_or(0, |scope| scope.split('/').count());
    let folder = |file: &TreeFile| file.path.match_indices('/').nth(depth).map(|(at, _)| file.path[..=at].to_owned());
    let groups = files.chunk_by(|a, b| folder(a).is_some() && folder(a) == folder(b));
    let entries: Vec<_> = groups
        .map(|group| {
            folder(group[0])
                .map_or_else(|| name(&group[0]), |folder| format!("{folder} ({})", count(group.len(), "file")))
        })
        .collect();
    let cut = if entries.len() > MAX_LISTED { "\n[There are more. Narrow the path.]" } else { "" };
    Ok(entries[..entries.len().min(MAX_LISTED)].join("\n") + cut)
}
