//! A disposable copy of the snapshot on disk, for agents that read with tools of their own.
//!
//! It holds what our tools would show and no more: plain text files, masked. Nothing in it is executable or a link.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::Snapshot;

/// What an agent obeys, runs or hides files by, at any depth. The diff still shows changes to these.
const AGENT_FILES: &[&str] = &[
    ".agents",
    ".claude",
    ".codex",
    ".env",
    ".gemini",
    ".geminiignore",
    ".git",
    ".ignore",
    ".jj",
    ".mcp.json",
    ".minimax",
    ".opencode",
    ".qwen",
    ".qwenignore",
    ".rgignore",
    "agents.md",
    "agents.override.md",
    "claude.local.md",
    "claude.md",
    "gemini.md",
    "opencode.json",
    "opencode.jsonc",
    "qwen.md",
];

/// Dropping it removes it.
#[derive(Debug)]
pub struct Checkout {
    /// With links resolved, as agents compare and report paths.
    root: PathBuf,
    _folder: TempDir,
}

impl Checkout {
    /// The file of the checkout that holds the diff.
    pub const DIFF: &str = ".magpie-change.diff";

    /// Blocks, and leaves off once `is_stopped`.
    pub fn write(snapshot: &Snapshot, diff: &str, is_stopped: impl Fn() -> bool) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("magpie-checkout-").tempdir()?;
        // On Windows the resolved form starts with `\\?\`, which few programs accept.
        let root = if cfg!(windows) { folder.path().to_owned() } else { folder.path().canonicalize()? };
        let checkout = Self { root, _folder: folder };
        let (code, mut outcome) = (checkout.code(), Ok(()));
        create(&code.join(Self::DIFF), diff)?;
        let files = snapshot.files();
        let wanted = files.iter().filter(|file| !file.is_link && is_harmless(&file.path));
        snapshot.scan(
            wanted,
            |_| true,
            |file, text| {
                match create(&code.join(&file.path), text) {
                    Err(error) if is_about_the_name(&error) => tracing::warn!(file.path, %error, "not checked out"),
                    written => outcome = written,
                }
                if outcome.is_err() || is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        );
        outcome.map(|()| checkout)
    }

    /// Holds [`Self::code`] and the agents' own folders, and nothing that the repository named.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn code(&self) -> PathBuf {
        self.root.join("code")
    }

    /// A folder outside the code, which lasts as long as it does.
    pub fn folder_beside(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.root.join(name);
        fs::create_dir_all(&folder).map(|()| folder)
    }

    /// Replaces the file whole, since an agent that is already running may be reading it.
    pub fn file_beside(&self, folder: &str, name: &str, text: &str) -> io::Result<PathBuf> {
        let (path, mut file) = (self.folder_beside(folder)?.join(name), NamedTempFile::new_in(&self.root)?);
        file.write_all(text.as_bytes())?;
        file.persist(&path)?;
        Ok(path)
    }
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

/// A name that this file system cannot hold, or takes for another one.
pub(super) fn is_about_the_name(error: &io::Error) -> bool {
    use ErrorKind::{AlreadyExists, InvalidFilename, InvalidInput, NotADirectory};
    matches!(error.kind(), AlreadyExists | InvalidFilename | InvalidInput | NotADirectory)
}

/// A tree can be made to hold any name, `..` included, and a file system may ignore case and final dots.
fn is_harmless(path: &str) -> bool {
    Path::new(path).components().all(|part| match part {
        Component::Normal(name) => {
            let folded = name.to_string_lossy().to_uppercase().to_lowercase();
            !AGENT_FILES.contains(&folded.trim_end_matches(['.', ' ']))
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_an_agent_file_or_of_a_way_out_is_written() {
        for path in ["../a", "/a", "a/../../b", ".GIT/config", "docs/Claude.MD", "a/.codex./config.toml", "AGENTſ.md"]
        {
            assert!(!is_harmless(path), "{path}");
        }
        assert!(is_harmless("src/claude.rs") && is_harmless(".github/workflows/ci.yml"));
    }
}
