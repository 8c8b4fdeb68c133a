//! Everything that runs behind the screen: the review, and short jobs on other threads.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::task::{self, JoinSet};

use super::queries::{self, Refusal};
use crate::app::{Message, Request};
use crate::review::{Command, Handle, Launch, Prepared, Record};

/// How long leaving waits for the session to be saved and for git to clear up.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Work {
    launch: Arc<Launch>,
    jobs: JoinSet<Done>,
    /// The job whose review is still wanted.
    preparing: Option<task::Id>,
    prepared: Option<Prepared>,
    commands: Option<UnboundedSender<Command>>,
    events: Option<UnboundedReceiver<Record>>,
}

pub enum Done {
    Told(Box<Message>),
    Prepared(Box<Result<Prepared, Refusal>>),
    /// No program took the text, so the terminal must be asked to.
    Uncopied(String),
    Reconfigured(Box<Launch>),
    Nothing,
}

impl From<Message> for Done {
    fn from(message: Message) -> Self {
        Self::Told(Box::new(message))
    }
}

impl Work {
    pub fn new(launch: Launch) -> Self {
        Self {
            launch: Arc::new(launch),
            jobs: JoinSet::new(),
            preparing: None,
            prepared: None,
            commands: None,
            events: None,
        }
    }

    pub fn spawn(&mut self, job: impl FnOnce(&Launch) -> Done + Send + 'static) -> task::Id {
        let launch = Arc::clone(&self.launch);
        self.jobs.spawn_blocking(move || job(&launch)).id()
    }

    pub fn prepare(&mut self, request: Request) {
        self.preparing = Some(self.spawn(|launch| Done::Prepared(Box::new(queries::prepare(request, launch)))));
    }

    pub fn adopt(&mut self, launch: Launch) {
        self.launch = Arc::new(launch);
    }

    pub fn hold(&mut self, prepared: Prepared) {
        self.prepared = Some(prepared);
    }

    pub fn start(&mut self) {
        if let Some(prepared) = self.prepared.take() {
            let Handle { commands, events } = prepared.start(&tokio::runtime::Handle::current());
            (self.commands, self.events) = (Some(commands), Some(events));
        }
    }

    pub fn send(&self, command: Command) {
        if let Some(commands) = &self.commands {
            // If the engine has gone, the end of its events tells the app.
            commands.send(command).ok();
        }
    }

    /// Lets go of the review. Its last events are drained unseen, so that its session is saved whole.
    pub fn close(&mut self) {
        (self.preparing, self.prepared, self.commands) = (None, None, None);
        if let Some(mut events) = self.events.take() {
            self.jobs.spawn(async move {
                while events.recv().await.is_some() {}
                Done::Nothing
            });
        }
    }

    /// Waits for the next thing to finish or happen. Nothing is lost if the wait is dropped.
    pub async fn next(&mut self) -> Done {
        let event = async {
            match &mut self.events {
                Some(events) => events.recv().await,
                None => pending().await,
            }
        };
        tokio::select! {
            record = event => record.map_or_else(|| {
                self.events = None;
                Message::EngineEnded
            }, Message::Happened).into(),
            Some(joined) = self.jobs.join_next_with_id() => match joined {
                Ok((id, Done::Prepared(_))) if self.preparing != Some(id) => Done::Nothing,
                Ok((_, done)) => done,
                Err(error) => panic!("a background job failed: {error}"),
            },
        }
    }

    /// Stops the review, and hands over its last events.
    pub async fn finish(mut self, mut on_record: impl FnMut(Record)) {
        (self.prepared, self.commands) = (None, None);
        let drained = async {
            while let Some(events) = &mut self.events
                && let Some(record) = events.recv().await
            {
                on_record(record);
            }
            while self.jobs.join_next().await.is_some() {}
        };
        if tokio::time::timeout(PATIENCE, drained).await.is_err() {
            tracing::warn!("left before all background work had ended");
        }
    }
}
