//! A session is a folder: `events.jsonl`, which only grows, and the git objects of its snapshot.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::create_private_folder;

pub const SESSION_VERSION: u32 = 1;

/// The first line of `events.jsonl`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "session")]
pub struct SessionHeader {
    pub version: u32,
}

/// A session's folder, removed again unless the review starts.
pub struct NewSession(TempDir);

impl NewSession {
    pub fn create(sessions: &Path) -> io::Result<Self> {
        create_private_folder(sessions)?;
        let prefix = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-").to_string();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix(&prefix).rand_bytes(4).tempdir_in(sessions).map(Self)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn id(&self) -> String {
        self.folder().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn begin(self) -> io::Result<SessionFile> {
        let mut file = SessionFile(File::create_new(self.0.keep().join("events.jsonl"))?);
        file.append(&SessionHeader { version: SESSION_VERSION })?;
        Ok(file)
    }
}

pub struct SessionFile(File);

impl SessionFile {
    /// One unbuffered write for each line, so a killed process loses nothing that it had reported.
    pub fn append(&mut self, record: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        self.0.write_all(&line)
    }
}
