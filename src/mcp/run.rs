//! A review that is under way. It outlives the call that started it.

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::config::{Depth, Settings};
use crate::git::Change;
use crate::review::{Handle, Prepared, Review};

/// What makes two reviews the same work.
#[derive(PartialEq)]
pub struct Subject {
    change: Arc<Change>,
    instructions: Option<String>,
    depth: Depth,
}

impl Subject {
    pub fn of(prepared: &Prepared, settings: &Settings) -> Self {
        Self {
            change: Arc::clone(&prepared.change),
            instructions: settings.instructions.clone(),
            depth: settings.depth,
        }
    }
}

#[derive(Clone)]
pub struct Run {
    pub subject: Arc<Subject>,
    /// Closed once the engine has ended its processes and let go of the session.
    pub review: watch::Receiver<Review>,
    pub stop: CancellationToken,
}

impl Run {
    pub fn start(prepared: Prepared, subject: Subject, stop: CancellationToken) -> Self {
        let Handle { commands, mut events } = prepared.start(&tokio::runtime::Handle::current());
        let ((fold, review), stopped) = (watch::channel(Review::default()), stop.clone());
        tokio::spawn(async move {
            let mut commands = Some(commands);
            loop {
                tokio::select! {
                    record = events.recv() => match record {
                        Some(record) => fold.send_modify(|review| review.apply(&record)),
                        None => break,
                    },
                    () = stopped.cancelled(), if commands.is_some() => commands = None,
                }
            }
        });
        Self { subject: Arc::new(subject), review, stop }
    }

    pub fn session(&self) -> String {
        self.review.borrow().session.clone()
    }

    pub fn is_over(&self) -> bool {
        self.review.has_changed().is_err()
    }

    /// Until it has its session. False if it never will.
    pub async fn begin(&self) -> bool {
        self.review.clone().wait_for(|review| !review.session.is_empty()).await.is_ok()
    }

    pub async fn end(&self) {
        self.review.clone().wait_for(|_| false).await.ok();
    }
}
