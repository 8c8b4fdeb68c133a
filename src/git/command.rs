//! Runs the `git` program so that no setting of the user's or the repository's changes its answer or starts a program.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use super::GitError;

const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    // A split index would write its shared half into the user's `.git`.
    "core.splitIndex=false",
    "core.safecrlf=false",
    // The throwaway index is read once, so its checksum would only cost time.
    "index.skipHash=true",
    // Git then calls a larger file binary without loading it.
    "core.bigFileThreshold=1m",
    "diff.suppressBlankEmpty=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
];

/// `git version 2.47.3`, if it is new enough.
pub fn version() -> Result<String, GitError> {
    let version = Git::new(Path::new("."), "version").text()?;
    let numbers: Vec<u32> = version.split([' ', '.']).filter_map(|number| number.parse().ok()).collect();
    if numbers[..] >= [2, 34][..] { Ok(version) } else { Err(GitError::TooOld { version }) }
}

pub(super) struct Git<'a> {
    name: &'static str,
    command: Command,
    input: &'a [u8],
}

impl<'a> Git<'a> {
    pub fn new(folder: &Path, name: &'static str) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).args(["--no-optional-locks", "--literal-pathspecs"]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).arg(name);
        command.env("LC_ALL", "C").env("GIT_TERMINAL_PROMPT", "0").env_remove("GIT_DIFF_OPTS");
        Self { name, command, input: &[] }
    }

    pub fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: &Path) -> Self {
        self.command.env(name, value);
        self
    }

    /// By the environment, so that a token shows in no list of processes and is saved nowhere.
    pub fn settings(mut self, settings: &[(String, String)]) -> Self {
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        for (index, (key, value)) in (inherited..).zip(settings) {
            self.command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        self.command.env("GIT_CONFIG_COUNT", (inherited + settings.len()).to_string());
        self
    }

    pub fn input(mut self, input: &'a [u8]) -> Self {
        self.input = input;
        self
    }

    /// Hands git's output to `read` as it comes. If `read` gives up, git is stopped.
    pub fn stream<T>(mut self, read: impl FnOnce(&mut dyn BufRead) -> Result<T, GitError>) -> Result<T, GitError> {
        tracing::debug!(command = ?self.command.get_args().skip(2 + 2 * SETTINGS.len()).collect::<Vec<_>>(), "git");
        let piped = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().map_err(GitError::NotRunnable)?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three were piped");
        };
        thread::scope(|scope| {
            let input = self.input;
            // If git stops reading, its exit status says why.
            scope.spawn(move || stdin.write_all(input));
            let complaints = scope.spawn(move || io::read_to_string(stderr).unwrap_or_default());
            let result = read(&mut BufReader::with_capacity(1 << 16, stdout));
            if result.is_err() {
                child.kill().ok();
            }
            let status = child.wait()?;
            let said = complaints.join().unwrap_or_default().trim().to_owned();
            if status.success() || (result.is_err() && said.is_empty()) {
                return result;
            }
            Err(GitError::Failed { command: self.name.to_owned(), said })
        })
    }

    pub fn bytes(self) -> Result<Vec<u8>, GitError> {
        self.stream(|output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    pub fn text(self) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    /// For questions that git answers with "no" by failing.
    pub fn answer(self) -> Result<Option<String>, GitError> {
        match self.text() {
            Ok(text) => Ok(Some(text)),
            Err(GitError::Failed { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
