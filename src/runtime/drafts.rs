//! Writes what the user is typing to the session, off the drawing thread. It wakes only when that changes.

use tokio::sync::watch;

use crate::app::{Drafts, Problem};
use crate::config::Dirs;
use crate::store::{SavedSession, SessionError};

pub fn recall(dirs: &Dirs, session: &str) -> Option<Drafts> {
    SavedSession::find(&dirs.sessions(), session).ok()?.drafts()
}

/// Until the sender has gone and its last drafts are written. Keys that come during a write share the next one.
pub async fn keep(dirs: Dirs, session: String, mut latest: watch::Receiver<Drafts>) -> Result<(), Problem> {
    latest.mark_changed();
    while latest.changed().await.is_ok() {
        let drafts = latest.borrow_and_update().clone();
        let session = SavedSession::named(&dirs.sessions(), &session);
        let write = move || -> Result<(), SessionError> { session.keep_drafts(&drafts.masked()) };
        if let Ok(Err(error)) = tokio::task::spawn_blocking(write).await {
            return Err(Problem::new(error, "What you type is lost if you quit before accepting it."));
        }
    }
    Ok(())
}
