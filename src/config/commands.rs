//! `[linters]`, `[tools]` and `[mcp_servers]`. They name programs, so only the user's config has them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{PathPatterns, Severity};

/// `{name}` in an argument of a tool's command.
pub static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([A-Za-z_][A-Za-z0-9_]*)\}").expect("a valid pattern"));

/// A program and its arguments. No shell reads them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Words")]
pub struct CommandLine {
    pub program: String,
    pub args: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command is a list of words, such as [\"ruff\", \"check\"]")]
enum Words {
    Listed(Vec<String>),
    InOne(String),
}

impl TryFrom<Words> for CommandLine {
    type Error = String;

    fn try_from(words: Words) -> Result<Self, Self::Error> {
        let mut words = match words {
            Words::Listed(words) => words,
            Words::InOne(line) => shell_words::split(&line).map_err(|error| format!("in this command: {error}"))?,
        }
        .into_iter();
        let program = words.next().filter(|word| !word.trim().is_empty()).ok_or("the command is empty")?;
        // It would be another program in each repository, and one that the repository chooses.
        if Path::new(&program).is_relative() && Path::new(&program).components().count() > 1 {
            return Err(format!("`{program}` is neither a name on PATH nor an absolute path; for ~, write ${{HOME}}"));
        }
        let args: Vec<_> = words.collect();
        match args.iter().find(|word| matches!(word.as_str(), "|" | "&&" | "||" | ">" | "2>&1")) {
            Some(sign) => Err(format!("no shell reads this command, so `{sign}` cannot work; put it in a script")),
            None => Ok(Self { program, args }),
        }
    }
}

/// A command that prints SARIF, and sits on the panel with no model.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinterConfig {
    /// An argument `{files}` stands for the files to check.
    pub command: CommandLine,
    /// The files that it understands. Without it, all.
    pub paths: Option<PathPatterns>,
    /// Of a result that it calls an error. Linters say that of an unused import, so by default it does not block.
    #[serde(default = "worth_fixing")]
    pub severity: Severity,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default = "seconds::<120>")]
    pub timeout_seconds: NonZeroU32,
}

/// A command that a model can call.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolConfig {
    pub description: String,
    pub command: CommandLine,
    #[serde(default)]
    pub parameters: BTreeMap<String, Parameter>,
    /// It runs on this machine for anyone's change, and so never among the change's files.
    #[serde(default)]
    pub trusted: bool,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub pass_env: Vec<String>,
    #[serde(default = "seconds::<30>")]
    pub timeout_seconds: NonZeroU32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parameter {
    #[serde(rename = "type")]
    pub kind: ParameterKind,
    pub description: Option<String>,
    #[serde(rename = "enum")]
    pub choices: Vec<String>,
    /// If it is left out, so is each argument that holds it.
    pub optional: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    #[default]
    String,
    Integer,
    Number,
    Boolean,
    /// A file of the code under review.
    Path,
}

/// A program that speaks MCP on its standard input and output.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct McpServerConfig {
    pub command: CommandLine,
    /// Those to offer. Without it, those that the server calls read-only.
    pub tools: Option<Vec<String>>,
    /// It is also offered for other people's changes, whose text can steer a model.
    #[serde(default)]
    pub trusted: bool,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub pass_env: Vec<String>,
    #[serde(default = "seconds::<30>")]
    pub timeout_seconds: NonZeroU32,
}

fn worth_fixing() -> Severity {
    Severity::P2
}

fn seconds<const N: u32>() -> NonZeroU32 {
    const { NonZeroU32::new(N).unwrap() }
}

/// The names of the tools that every API seat has.
const BUILT_IN: [&str; 6] = ["read_file", "read_diff", "search", "list_files", "find_symbol", "history"];
const SHELLS: [&str; 10] = ["sh", "bash", "dash", "zsh", "ksh", "fish", "ash", "cmd", "powershell", "pwsh"];

/// What the vendors' APIs all accept as a tool's name.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_plain) || name.len() > 32 {
        return Err(format!("`{name}` must start with a letter, and hold at most 32 letters, digits, _ and -"));
    }
    if BUILT_IN.contains(&name) { Err(format!("`{name}` is the name of a built-in tool")) } else { Ok(()) }
}

impl ToolConfig {
    pub(super) fn check(&self) -> Result<(), String> {
        let CommandLine { program, args } = &self.command;
        let holds = |word: &String, name: &String| PLACEHOLDER.captures_iter(word).any(|found| found[1] == **name);
        let is_open = |word: &String| self.parameters.keys().any(|name| holds(word, name));
        if let Some(name) = self.parameters.keys().find(|name| !args.iter().any(|word| holds(word, name))) {
            return Err(format!("no argument of the command holds {{{name}}}"));
        }
        if let Some(word) =
            args.iter().find(|word| PLACEHOLDER.find(word).is_some_and(|it| it.len() == word.len()) && !is_open(word))
        {
            return Err(format!("{word} is not among the tool's parameters"));
        }
        let is_shell = |word: &&String| {
            Path::new(word).file_stem().is_some_and(|stem| SHELLS.iter().any(|shell| stem.eq_ignore_ascii_case(shell)))
        };
        let mut after_shell = std::iter::once(program).chain(args).skip_while(|word| !is_shell(word)).skip(1);
        let takes_script = |word: &String| {
            let word = word.to_lowercase();
            matches!(&*word, "/c" | "-command")
                || (word.starts_with('-') && !word.starts_with("--") && word.contains('c'))
        };
        if is_open(program) || (after_shell.any(takes_script) && after_shell.any(is_open)) {
            return Err("a model's words would be run as a command; pass them to a script as arguments".to_owned());
        }
        if self.trusted && self.parameters.values().any(|parameter| parameter.kind == ParameterKind::Path) {
            return Err("a trusted tool does not run among the change's files, so it cannot take a path".to_owned());
        }
        Ok(())
    }
}
