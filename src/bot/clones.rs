//! The bot's clones, and the sessions that need them.
//!
//! A session opens only while its commits are there, and a clone that is fetched into only grows. So each week gets
//! new clones, beside a list of the sessions that were made from them, and goes whole once the last of those has gone.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use tokio::sync::OwnedMutexGuard;

use crate::config::Dirs;
use crate::forge::Project;
use crate::store::{SavedSession, create_private_folder};

/// Two fetches into one shallow clone would trip over each other.
type Turn = Arc<tokio::sync::Mutex<()>>;

pub struct Clones {
    weeks: PathBuf,
    sessions: PathBuf,
    turns: Mutex<HashMap<(PathBuf, Project), Turn>>,
}

/// Keeps a week's clones from being removed.
pub struct Lease {
    pub week: PathBuf,
    turn: Turn,
}

impl Clones {
    /// For the holder of the queue's lock. Any lock that git holds here was left by one that was killed.
    pub fn take_over(dirs: &Dirs) -> Self {
        let weeks = dirs.bot().join("weeks");
        let files = ignore::WalkBuilder::new(&weeks).standard_filters(false).build().flatten();
        for lock in files.filter(|file| file.path().extension().is_some_and(|ending| ending == "lock")) {
            fs::remove_file(lock.path()).ok();
        }
        Self { weeks, sessions: dirs.sessions(), turns: Mutex::default() }
    }

    pub fn lease(&self, project: &Project) -> Lease {
        let week = self.weeks.join(jiff::Timestamp::now().strftime("%G-W%V").to_string());
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        Lease { turn: Arc::clone(turns.entry((week.clone(), project.clone())).or_default()), week }
    }

    /// Removes our sessions that nobody has touched since `line`, and the clones that no session needs. Blocks.
    pub fn prune(&self, line: SystemTime) {
        for week in entries(&self.weeks) {
            let mut is_needed = false;
            for listed in entries(&week.join("sessions")) {
                let id = listed.file_name().unwrap_or_default().to_string_lossy();
                let session = SavedSession::named(&self.sessions, &id);
                let is_gone = session.touched().is_none_or(|touched| touched < line && session.remove().is_ok());
                is_needed |= !is_gone || fs::remove_file(listed).is_err();
            }
            if !is_needed {
                self.remove(&week);
            }
        }
    }

    fn remove(&self, week: &Path) {
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        turns.retain(|_, turn| Arc::strong_count(turn) > 1);
        // A whole job may have come and gone since the sessions were listed.
        if turns.keys().all(|(leased, _)| leased != week)
            && entries(&week.join("sessions")).next().is_none()
            && let Err(error) = fs::remove_dir_all(week)
        {
            tracing::warn!(%error, folder = %week.display(), "cannot remove old clones");
        }
    }
}

impl Lease {
    pub async fn turn(&self) -> OwnedMutexGuard<()> {
        Arc::clone(&self.turn).lock_owned().await
    }

    pub fn keep_for(&self, session: &str) {
        let list = self.week.join("sessions");
        if let Err(error) = create_private_folder(&list).and_then(|()| fs::write(list.join(session), "")) {
            tracing::warn!(%error, session, "the session's clone may be removed before it is");
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
