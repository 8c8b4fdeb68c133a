//! A session is a folder: `events.jsonl`, which only grows, what it takes to resume, and the git objects of its snapshot.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

pub const SESSION_VERSION: u32 = 1;
pub(super) const EVENTS: &str = "events.jsonl";
pub(super) const RECIPE: &str = "recipe.json";
const DRAFTS: &str = "drafts.json";
/// On Windows a lock also shuts readers out, even those of the same process, so there it has a file of its own.
const LOCKED: &str = if cfg!(windows) { "lock" } else { EVENTS };

/// The first line of `events.jsonl`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "session")]
pub struct SessionHeader {
    pub version: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    #[error("there is no session `{id}`")]
    Unknown { id: String },
    #[error("several sessions start with `{id}`")]
    Ambiguous { id: String },
    #[error("the session {id} is open in another magpie-tui")]
    InUse { id: String },
    #[error("the session {id} has format version {version}, which is newer than this program's")]
    Newer { id: String, version: u32 },
    #[error("the session {id} is damaged at line {line} of {file}")]
    Damaged { id: String, file: &'static str, line: usize },
    #[error("cannot use the session {id}: {cause}")]
    Io { id: String, cause: io::Error },
}

impl SessionError {
    pub fn hint(&self) -> String {
        match self {
            Self::Unknown { .. } | Self::Ambiguous { .. } => "`magpie-tui sessions` lists them.",
            Self::InUse { .. } => "Close it there first. `magpie-tui sessions export` works meanwhile.",
            Self::Newer { .. } => "Upgrade magpie-tui. The session was left as it is.",
            Self::Damaged { .. } | Self::Io { .. } => "It was left as it is. A new review reuses its finished calls.",
        }
        .to_owned()
    }
}

/// Writes a file whole or not at all.
pub(super) fn replace(folder: &Path, name: &str, content: &impl Serialize) -> io::Result<()> {
    let mut writer = BufWriter::new(NamedTempFile::new_in(folder)?);
    serde_json::to_writer(&mut writer, content)?;
    writer.into_inner()?.persist(folder.join(name))?;
    Ok(())
}

/// Locked for as long as it is held.
pub struct SessionFile {
    pub session: SavedSession,
    events: File,
    _lock: File,
}

fn file_to_lock(folder: &Path) -> io::Result<File> {
    File::options().write(true).create(LOCKED != EVENTS).truncate(false).open(folder.join(LOCKED))
}

impl SessionFile {
    pub(super) fn create(folder: &Path) -> io::Result<Self> {
        let (events, lock) = (File::create_new(folder.join(EVENTS))?, file_to_lock(folder)?);
        // Some network file systems have no locks, and a session there is still worth saving.
        lock.try_lock().ok();
        let session = SavedSession { id: name_of(folder), folder: folder.to_owned() };
        let mut file = Self { session, events, _lock: lock };
        file.append(&SessionHeader { version: SESSION_VERSION })?;
        Ok(file)
    }

    /// One unbuffered write for each line, so a killed process loses nothing that it had reported.
    pub fn append(&mut self, record: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        self.events.write_all(&line)
    }
}

/// Read a line at a time. A last line with no line end was being written when its process died, and is left out.
pub struct Records<T> {
    session: SavedSession,
    reader: BufReader<File>,
    lines: usize,
    bytes: u64,
    line: Vec<u8>,
    of: PhantomData<fn() -> T>,
}

impl<T> Records<T> {
    /// How many it has given.
    pub fn so_far(&self) -> usize {
        self.lines - 1
    }

    fn read<Line: DeserializeOwned>(&mut self) -> Option<Result<Line, SessionError>> {
        self.read_with(|line| serde_json::from_str(line).ok())
    }

    /// What `parse` makes of the next line. Its `None` means that the line is damaged.
    pub fn read_with<Line>(&mut self, parse: impl FnOnce(&str) -> Option<Line>) -> Option<Result<Line, SessionError>> {
        self.line.clear();
        if let Err(cause) = self.reader.read_until(b'\n', &mut self.line) {
            return Some(Err(self.session.failed(cause)));
        }
        self.line.ends_with(b"\n").then(|| {
            (self.lines, self.bytes) = (self.lines + 1, self.bytes + self.line.len() as u64);
            str::from_utf8(&self.line).ok().and_then(parse).ok_or_else(|| self.session.damaged(self.lines))
        })
    }
}

impl<T: DeserializeOwned> Iterator for Records<T> {
    type Item = Result<T, SessionError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read()
    }
}

#[derive(Clone)]
pub struct SavedSession {
    pub id: String,
    pub folder: PathBuf,
}

impl SavedSession {
    /// By an id of our own, which is not looked up.
    pub fn named(sessions: &Path, id: &str) -> Self {
        Self { id: id.to_owned(), folder: sessions.join(id) }
    }

    /// Newest first.
    pub fn all(sessions: &Path) -> Vec<Self> {
        let folders = fs::read_dir(sessions).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut folders: Vec<_> = folders.filter(|folder| folder.join(EVENTS).exists()).collect();
        // Ids hold whole seconds, and the recipe's time tells apart two of the same second.
        folders.sort_by_cached_key(|folder| {
            let second = name_of(folder).rsplit_once('-').map(|(second, _)| second.to_owned());
            std::cmp::Reverse((second, folder.join(RECIPE).metadata().and_then(|file| file.modified()).ok()))
        });
        folders.into_iter().map(|folder| Self { id: name_of(&folder), folder }).collect()
    }

    /// By its id, or by a start or the last part of it that no other has.
    pub fn find(sessions: &Path, id: &str) -> Result<Self, SessionError> {
        let is_meant = |session: &Self| session.id.starts_with(id) || session.id.rsplit('-').next() == Some(id);
        let mut matches = Self::all(sessions).into_iter().filter(|session| !id.is_empty() && is_meant(session));
        match (matches.next(), matches.next()) {
            (Some(session), None) => Ok(session),
            (None, _) => Err(SessionError::Unknown { id: id.to_owned() }),
            _ => Err(SessionError::Ambiguous { id: id.to_owned() }),
        }
    }

    fn failed(&self, cause: io::Error) -> SessionError {
        SessionError::Io { id: self.id.clone(), cause }
    }

    pub fn damaged(&self, line: usize) -> SessionError {
        SessionError::Damaged { id: self.id.clone(), file: EVENTS, line }
    }

    pub fn records<T>(&self) -> Result<Records<T>, SessionError> {
        let file = File::open(self.folder.join(EVENTS)).map_err(|cause| self.failed(cause))?;
        let mut records = Records {
            session: self.clone(),
            reader: BufReader::with_capacity(1 << 16, file),
            lines: 0,
            bytes: 0,
            line: Vec::new(),
            of: PhantomData,
        };
        let SessionHeader { version } = records.read().unwrap_or_else(|| Err(self.damaged(1)))?;
        if version > SESSION_VERSION {
            return Err(SessionError::Newer { id: self.id.clone(), version });
        }
        Ok(records)
    }

    pub fn recipe<T: DeserializeOwned>(&self) -> Result<T, SessionError> {
        let content = fs::read(self.folder.join(RECIPE)).map_err(|cause| self.failed(cause))?;
        serde_json::from_slice(&content).map_err(|error| SessionError::Damaged {
            id: self.id.clone(),
            file: RECIPE,
            line: error.line(),
        })
    }

    /// What the user had typed and not yet accepted, if anything.
    pub fn drafts<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(DRAFTS)).ok()?).ok()
    }

    pub fn keep_drafts(&self, drafts: &impl Serialize) -> Result<(), SessionError> {
        replace(&self.folder, DRAFTS, drafts).map_err(|cause| self.failed(cause))
    }

    /// Waits a moment, for an engine of this process that is just letting go.
    fn lock(&self, patience: Duration) -> Result<File, SessionError> {
        let file = file_to_lock(&self.folder).map_err(|cause| self.failed(cause))?;
        let began = Instant::now();
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if began.elapsed() >= patience {
                return Err(SessionError::InUse { id: self.id.clone() });
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(file)
    }

    /// What `fold` makes of its records, and the file to add to. Nothing is written unless every whole line can be read.
    pub fn reopen<T: DeserializeOwned, Folded>(
        &self,
        fold: impl FnOnce(&mut Records<T>) -> Result<Folded, SessionError>,
    ) -> Result<(Folded, SessionFile), SessionError> {
        let lock = self.lock(Duration::from_secs(2))?;
        let mut records = self.records()?;
        let folded = fold(&mut records)?;
        records.try_for_each(|record| record.map(drop))?;
        let events = self.open_at(records.bytes).map_err(|cause| self.failed(cause))?;
        Ok((folded, SessionFile { session: self.clone(), events, _lock: lock }))
    }

    /// Cuts off what follows, through a handle of its own: Windows cannot shorten a file that is open for appending.
    fn open_at(&self, length: u64) -> io::Result<File> {
        let path = self.folder.join(EVENTS);
        if length < path.metadata()?.len() {
            File::options().write(true).open(&path)?.set_len(length)?;
        }
        File::options().append(true).open(path)
    }

    /// When it was last added to.
    pub fn touched(&self) -> Option<std::time::SystemTime> {
        self.folder.join(EVENTS).metadata().and_then(|file| file.modified()).ok()
    }

    pub fn remove(&self) -> Result<(), SessionError> {
        let _held = self.lock(Duration::ZERO)?;
        fs::remove_dir_all(&self.folder).map_err(|cause| self.failed(cause))
    }
}

pub(super) fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
