//! Waits for something to happen, tells the app, performs its effects and draws. With nothing to do, it sleeps.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use crossterm::event::{Event, EventStream, KeyEventKind, MouseEventKind};
use futures_util::StreamExt;
use jiff::Timestamp;
use tokio::time::{Instant, sleep_until};

use super::queries::{self, Refusal};
use super::signals::{Signal, Signals};
use super::terminal::Terminal;
use super::work::{Done, Work};
use super::{clipboard, editing, files};
use crate::app::{App, Clipboard, Editing, Effect, Message, Problem, Screen};
use crate::review::sessions;
use crate::ui::Ui;

/// The least time between frames. Input is answered almost at once, and streamed text is gathered for a while.
const INPUT_PACE: Duration = Duration::from_millis(2);
const STREAM_PACE: Duration = Duration::from_millis(33);
/// For spinners and clocks, when nothing else happens.
const ANIMATION_PACE: Duration = Duration::from_millis(100);

type Flow = anyhow::Result<ControlFlow<()>>;

pub struct EventLoop<'a> {
    pub app: &'a mut App,
    pub work: &'a mut Work,
    pub terminal: Terminal,
    pub ui: Ui,
    /// Waits for the loop, which must stop reading keys first.
    pub editing: Option<Editing>,
}

impl EventLoop<'_> {
    pub async fn run(mut self, opening: Vec<Effect>, mut signals: Signals) -> anyhow::Result<()> {
        let mut input = EventStream::new();
        let mut flow = self.perform(opening)?;
        let (mut drawn, mut pace) = (Instant::now(), Some(Duration::ZERO));
        while flow.is_continue() {
            if let Some(editing) = self.editing.take() {
                // Its reader would take keys away from the editor.
                drop(input);
                flow = self.edit(editing, &mut signals).await?;
                (input, pace) = (EventStream::new(), Some(Duration::ZERO));
                continue;
            }
            if pace.is_some_and(|pace| drawn.elapsed() >= pace) {
                // A terminal that cannot be written to has hung up, which is no error of ours.
                if self.draw().is_err() {
                    break;
                }
                (drawn, pace) = (Instant::now(), self.app.is_animated().then_some(ANIMATION_PACE));
            }
            let (wanted, next) = tokio::select! {
                biased;
                signal = signals.next() => (INPUT_PACE, self.obey(signal)),
                event = input.next() => match event {
                    Some(Ok(event)) if is_noise(&event) => continue,
                    Some(Ok(event)) => (INPUT_PACE, self.take_input(event)),
                    Some(Err(_)) | None => break,
                },
                done = self.work.next() => (STREAM_PACE, self.take_work(done)),
                () = sleep_until(drawn + pace.unwrap_or_default()), if pace.is_some() => continue,
            };
            (flow, pace) = (next?, Some(pace.map_or(wanted, |pace| pace.min(wanted))));
        }
        Ok(())
    }

    async fn edit(&mut self, editing: Editing, signals: &mut Signals) -> Flow {
        self.terminal.leave()?;
        let editing::Outcome::Closed(message) = editing::run(editing, signals).await else {
            return Ok(Break(()));
        };
        self.terminal.enter()?;
        message.map_or(Ok(Continue(())), |message| self.tell(*message))
    }

    fn draw(&mut self) -> std::io::Result<()> {
        self.app.now = Timestamp::now();
        self.terminal.draw(|buffer| {
            let viewports = self.ui.draw(buffer, self.app);
            self.app.drawn(viewports);
        })?;
        self.ui.look_ahead(self.app);
        Ok(())
    }

    fn obey(&mut self, signal: Signal) -> Flow {
        match signal {
            Signal::End => Ok(Break(())),
            #[cfg(unix)]
            Signal::Interrupt => Ok(Break(())),
            #[cfg(unix)]
            Signal::Suspend => self.perform(vec![Effect::Suspend]),
        }
    }

    fn take_input(&mut self, event: Event) -> Flow {
        match event {
            Event::Key(key) => self.tell(Message::Pressed(key)),
            Event::Paste(text) => self.tell(Message::Pasted(text)),
            Event::Mouse(mouse) => self.tell(Message::Pointed(mouse)),
            Event::Resize(columns, rows) => {
                tracing::debug!(columns, rows, "the window was resized");
                Ok(Continue(()))
            }
            Event::FocusGained | Event::FocusLost => Ok(Continue(())),
        }
    }

    fn take_work(&mut self, done: Done) -> Flow {
        let message = match done {
            Done::Nothing => return Ok(Continue(())),
            Done::Told(message) => *message,
            Done::Reconfigured(launch) => {
                self.work.adopt(*launch);
                Message::Added(Ok(()))
            }
            Done::Uncopied(text) => {
                self.terminal.copy(&text)?;
                Message::Copied(Clipboard::Terminal)
            }
            Done::Prepared(outcome, drafts) => Message::Prepared(match *outcome {
                Ok(prepared) => {
                    self.app.update(Message::Recalled(drafts.unwrap_or_default()));
                    let plan = prepared.plan.clone();
                    self.work.hold(prepared);
                    Ok(plan)
                }
                // With no start screen to go back to, the command line reports it.
                Err(Refusal::Setup(error)) if matches!(self.app.screen, Screen::Blank) => return Err(error.into()),
                Err(refusal) => Err(refusal.problem()),
            }),
        };
        self.tell(message)
    }

    fn tell(&mut self, message: Message) -> Flow {
        let effects = self.app.update(message);
        self.perform(effects)
    }

    fn perform(&mut self, effects: Vec<Effect>) -> Flow {
        for effect in effects {
            match effect {
                Effect::Ask(query) => {
                    self.work.spawn(|launch| Message::Answered(queries::answer(query, launch)).into());
                }
                Effect::Prepare(request) => self.work.prepare(request),
                Effect::Start => self.work.start(false),
                Effect::Hold => self.work.start(true),
                Effect::KeepDrafts { session, drafts } => self.work.keep_drafts(session, drafts),
                Effect::Close => self.work.close(),
                Effect::Send(command) => self.work.send(command),
                Effect::Save { path, markdown, overwrite } => {
                    self.work.spawn(move |_| {
                        Message::Saved { outcome: files::save(&path, &markdown, overwrite), path }.into()
                    });
                }
                Effect::Copy(text) => {
                    self.work.spawn(|_| match clipboard::copy_with_program(&text) {
                        Some(program) => Message::Copied(Clipboard::Program(program)).into(),
                        None => Done::Uncopied(text),
                    });
                }
                Effect::Add(addition) => {
                    self.work.spawn(move |launch| match queries::add(&addition, launch) {
                        Ok(launch) => Done::Reconfigured(Box::new(launch)),
                        Err(problem) => Message::Added(Err(problem)).into(),
                    });
                }
                Effect::KeepTheme(name) => {
                    self.work.spawn(move |launch| {
                        queries::keep_theme(&name, launch)
                            .map_or_else(|problem| Message::Failed(problem).into(), |()| Done::Nothing)
                    });
                }
                Effect::ListPulls => self.work.list_pulls(),
                Effect::Count(counting) => self.work.count(counting),
                Effect::ReadThreads(search) => self.work.read_threads(search),
                Effect::ListSessions => {
                    self.work.spawn(|launch| Message::Listed(sessions::list(&launch.dirs)).into());
                }
                Effect::RemoveSession(id) => {
                    self.work.spawn(move |launch| match sessions::remove(&launch.dirs, &id) {
                        Ok(()) => Message::Listed(sessions::list(&launch.dirs)).into(),
                        Err(error) => Message::Failed(Problem::new(&error, error.hint())).into(),
                    });
                }
                Effect::Edit(editing) => self.editing = Some(editing),
                Effect::Ring => self.terminal.ring()?,
                Effect::Announce(text) => self.terminal.announce(&text)?,
                Effect::CaptureMouse(is_wanted) => self.terminal.capture_mouse(is_wanted)?,
                Effect::Suspend => self.terminal.suspend()?,
                Effect::Quit => return Ok(Break(())),
            }
        }
        Ok(Continue(()))
    }
}

/// Input that changes nothing, and so is not worth a frame.
fn is_noise(event: &Event) -> bool {
    match event {
        Event::Key(key) => key.kind == KeyEventKind::Release,
        Event::Mouse(mouse) => {
            matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Drag(_) | MouseEventKind::Up(_))
        }
        _ => false,
    }
}
