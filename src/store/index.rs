//! A summary of each session, all in one file of the cache. Losing it costs only the time to read the sessions again.
//!
//! A session also leaves its own entry beside its events, so that even then few have to be read.

use std::collections::{HashMap, HashSet};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::session::{EVENTS, replace};
use super::{Cache, SavedSession, SessionError};
use crate::config::Dirs;
use crate::text::Digest;

const ENTRY: &str = "summary.json";

pub struct Index {
    cache: Cache,
    /// Always the same, so that a new version replaces the old one's file.
    key: Digest,
    version: Digest,
}

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    stamp: Option<Stamp>,
    summary: T,
}

impl<T> Entry<T> {
    fn of(
        session: &SavedSession,
        summarize: impl Fn(&SavedSession) -> Result<T, SessionError>,
    ) -> Result<Self, SessionError> {
        // Taken first, so that whatever is added during the reading makes it stale.
        let stamp = Stamp::of(session);
        Ok(Self { stamp, summary: summarize(session)? })
    }

    fn is_of(&self, session: &SavedSession) -> bool {
        self.stamp.is_some() && self.stamp == Stamp::of(session)
    }
}

/// The length of a session's events, and when they were last written.
#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp(u64, SystemTime);

impl Stamp {
    fn of(session: &SavedSession) -> Option<Self> {
        let file = session.folder.join(EVENTS).metadata().ok()?;
        Some(Self(file.len(), file.modified().ok()?))
    }
}

impl Index {
    /// What another `version` has written is not used.
    pub fn new(dirs: &Dirs, version: &impl Serialize) -> Self {
        Self { cache: Cache::at(dirs.cache.join("index")), key: Digest::of(&"sessions"), version: Digest::of(version) }
    }

    fn read<T: DeserializeOwned>(&self) -> HashMap<String, Entry<T>> {
        let stored = self.cache.get::<(Digest, _)>(&self.key).filter(|(version, _)| *version == self.version);
        stored.map(|(_, entries)| entries).unwrap_or_default()
    }

    /// Writes a session's entry into its own folder, for the next [`Self::summarize`] to pick up.
    pub fn leave_entry<T: Serialize>(
        version: &impl Serialize,
        session: &SavedSession,
        summarize: impl Fn(&SavedSession) -> Result<T, SessionError>,
    ) {
        if let Ok(entry) = Entry::of(session, summarize)
            && let Err(error) = replace(&session.folder, ENTRY, &(Digest::of(version), entry))
        {
            tracing::warn!(%error, session = session.id, "cannot write the session's summary");
        }
    }

    fn entry_left_by<T: DeserializeOwned>(&self, session: &SavedSession) -> Option<Entry<T>> {
        let text = std::fs::read_to_string(session.folder.join(ENTRY)).ok()?;
        let (version, entry): (Digest, Entry<T>) = serde_json::from_str(&text).ok()?;
        (version == self.version && entry.is_of(session)).then_some(entry)
    }

    /// The summary of each session, by its id and in the same order. Only those that have changed go to `summarize`.
    pub fn summarize<T: Serialize + DeserializeOwned + Send>(
        &self,
        sessions: Vec<SavedSession>,
        summarize: impl Fn(&SavedSession) -> Result<T, SessionError> + Sync,
    ) -> Vec<(String, Result<T, SessionError>)> {
        let mut known = self.read::<T>();
        let before = known.len();
        let (mut entries, mut changed) = (Vec::new(), Vec::new());
        for (place, session) in sessions.iter().enumerate() {
            match known.remove(&session.id).filter(|entry| entry.is_of(session)) {
                Some(entry) => entries.push((place, Ok(entry))),
                None => changed.push(place),
            }
        }
        let unchanged = entries.len();
        entries.par_extend(changed.into_par_iter().map(|place| {
            let session = &sessions[place];
            (place, self.entry_left_by(session).map_or_else(|| Entry::of(session, &summarize), Ok))
        }));
        entries.sort_by_key(|(place, _)| *place);
        let whole = entries.iter().filter_map(|(place, entry)| Some((&sessions[*place].id, entry.as_ref().ok()?)));
        if unchanged < before || unchanged < whole.clone().count() {
            self.cache.put(&self.key, &(&self.version, whole.collect::<HashMap<_, _>>()));
        }
        let summaries = entries.into_iter().map(|(_, entry)| entry.map(|entry| entry.summary));
        sessions.into_iter().map(|session| session.id).zip(summaries).collect()
    }

    /// Drops the summaries of all other sessions.
    pub fn retain<T: Serialize + DeserializeOwned>(&self, sessions: &[SavedSession]) {
        let (mut entries, ids) = (self.read::<T>(), sessions.iter().map(|session| &session.id).collect::<HashSet<_>>());
        entries.retain(|id, _| ids.contains(id));
        self.cache.put(&self.key, &(&self.version, entries));
    }
}
