//! Everything that runs behind the screen: the review, and short jobs on other threads.

use std::future::pending;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::ZonedDateTime;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;
use tokio::task::{self, AbortHandle, JoinSet};

use super::drafts;
use super::queries::{self, Refusal};
use crate::app::{Counting, Drafts, Message, Problem, Request, Subject};
use crate::review::stats::{Archive, Figures, ThreadSearch};
use crate::review::{Command, Events, Handle, Launch, Prepared, Record, SetupError};

/// How long leaving waits for the session to be saved and for git to clear up.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Work {
    launch: Arc<Launch>,
    jobs: JoinSet<Done>,
    /// The job whose review is still wanted.
    preparing: Option<task::Id>,
    prepared: Option<Prepared>,
    asking_forge: Vec<AbortHandle>,
    /// The sessions, as they were last read for the stats.
    archive: Arc<OnceLock<Archive>>,
    commands: Option<UnboundedSender<Command>>,
    events: Option<Events>,
    drafts: Option<watch::Sender<Drafts>>,
}

pub enum Done {
    Told(Box<Message>),
    /// With what was left unfinished in it, if it is a saved session.
    Prepared(Box<Result<Prepared, Refusal>>, Option<Drafts>),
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
            asking_forge: Vec::new(),
            archive: Arc::default(),
            commands: None,
            events: None,
            drafts: None,
        }
    }

    pub fn spawn(&mut self, job: impl FnOnce(&Launch) -> Done + Send + 'static) -> task::Id {
        let launch = Arc::clone(&self.launch);
        self.jobs.spawn_blocking(move || job(&launch)).id()
    }

    pub fn prepare(&mut self, request: Request) {
        self.preparing = Some(self.spawn(|launch| {
            let subject = request.subject.clone();
            let prepared = queries::prepare(request, launch);
            let drafts = match subject {
                Subject::Session(session, _) => drafts::recall(&launch.dirs, &session),
                _ => None,
            };
            Done::Prepared(Box::new(prepared), drafts)
        }));
    }

    pub fn list_pulls(&mut self) {
        self.ask_forge(queries::open_pulls(Arc::clone(&self.launch)), Message::PullsListed);
    }

    pub fn read_threads(&mut self, search: ThreadSearch) {
        self.ask_forge(queries::threads(Arc::clone(&self.launch), search), Message::ThreadsRead);
    }

    fn ask_forge<T: 'static>(
        &mut self,
        answer: impl Future<Output = Result<T, SetupError>> + Send + 'static,
        tell: fn(Result<T, Problem>) -> Message,
    ) {
        let told = async move { tell(answer.await.map_err(|error| Problem::new(&error, error.hint()))).into() };
        self.asking_forge.retain(|job| !job.is_finished());
        self.asking_forge.push(self.jobs.spawn(told));
    }

    pub fn count(&mut self, Counting { inquiry, threads, rereads }: Counting) {
        if rereads {
            self.archive = Arc::default();
        }
        let archive = Arc::clone(&self.archive);
        self.spawn(move |launch| {
            let archive = archive.get_or_init(|| Archive::read(&launch.dirs));
            Message::Counted(Box::new(Figures::of(archive, threads.as_deref(), &inquiry, &ZonedDateTime::now()))).into()
        });
    }

    pub fn adopt(&mut self, launch: Launch) {
        self.launch = Arc::new(launch);
    }

    pub fn hold(&mut self, prepared: Prepared) {
        self.prepared = Some(prepared);
    }

    pub fn keep_drafts(&mut self, session: String, drafts: Drafts) {
        if let Some(keeper) = &self.drafts {
            // If it has failed, it has said so.
            return drop(keeper.send(drafts));
        }
        let (keeper, latest) = watch::channel(drafts);
        let kept = drafts::keep(self.launch.dirs.clone(), session, latest);
        self.jobs
            .spawn(async { kept.await.map_or_else(|problem| Message::Failed(problem).into(), |()| Done::Nothing) });
        self.drafts = Some(keeper);
    }

    pub fn start(&mut self, is_held: bool) {
        if let Some(prepared) = self.prepared.take().map(|prepared| if is_held { prepared.held() } else { prepared }) {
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
        (self.preparing, self.prepared, self.commands, self.drafts) = (None, None, None, None);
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
                Ok((id, Done::Prepared(..))) if self.preparing != Some(id) => Done::Nothing,
                Ok((_, done)) => done,
                Err(error) => panic!("a background job failed: {error}"),
            },
        }
    }

    /// Stops the review, and hands over its last events.
    pub async fn finish(mut self, mut on_record: impl FnMut(Record)) {
        (self.prepared, self.commands, self.drafts) = (None, None, None);
        self.asking_forge.iter().for_each(AbortHandle::abort);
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
