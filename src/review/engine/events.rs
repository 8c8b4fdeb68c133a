//! What a front end hears: the events that a reopened session already holds, and then the new ones.

use std::iter::Take;
use std::sync::Arc;

use tokio::sync::mpsc::UnboundedReceiver;

use crate::git::Change;
use crate::review::{Event, Record};
use crate::store::Records;

pub struct Events {
    pub(super) past: Option<Past>,
    pub(super) present: UnboundedReceiver<Record>,
}

/// Read as they are asked for, so that a long session is never in memory whole.
pub(super) struct Past {
    pub records: Take<Records<Record>>,
    /// With its lines, which the saved event leaves out.
    pub change: Arc<Change>,
}

impl Events {
    /// `None` once everything is saved. Nothing is lost if the wait is dropped.
    pub async fn recv(&mut self) -> Option<Record> {
        match self.recall() {
            Some(record) => record,
            None => self.present.recv().await,
        }
    }

    pub fn blocking_recv(&mut self) -> Option<Record> {
        self.recall().unwrap_or_else(|| self.present.blocking_recv())
    }

    /// If the file has become unreadable since it was opened, the events end: new ones would hide the gap.
    fn recall(&mut self) -> Option<Option<Record>> {
        let Past { records, change } = self.past.as_mut()?;
        let Some(record) = records.next() else {
            self.past = None;
            return None;
        };
        let mut record = record.inspect_err(|error| tracing::warn!(%error, "cannot replay the session")).ok();
        if let Some(Record { event: Event::ReviewStarted { change: saved, .. }, .. }) = &mut record {
            *saved = Arc::clone(change);
        }
        Some(record)
    }
}
