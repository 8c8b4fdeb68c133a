//! Questions about a finished review. Its session is open only while one is unanswered, so the user can have it too.

use std::collections::BTreeMap;

use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::review::{Command, Event, FindingId, Handle, Member, Prepared, Review, Task, Turn};
use crate::text::secrets;

#[derive(Clone, PartialEq)]
pub struct Question {
    pub finding: FindingId,
    to: Member,
    text: String,
}

impl Question {
    pub fn new(finding: FindingId, to: Member, text: &str) -> Self {
        Self { finding, to, text: text.to_owned() }
    }

    /// The model's last go at it.
    pub fn turn<'a>(&self, review: &'a Review) -> Option<&'a Turn> {
        review.turns.iter().rfind(|turn| self.is_put_by(&turn.task))
    }

    fn is_put_by(&self, task: &Task) -> bool {
        matches!(task, Task::Chat { about, message } if *about == Some(self.finding) && *message == secrets::mask(&self.text))
    }
}

struct Line {
    /// `None` once the engine has been told to end.
    commands: Option<UnboundedSender<Command>>,
    unanswered: Vec<Question>,
    is_over: bool,
}

#[derive(Clone)]
pub struct Inquiry {
    pub session: String,
    pub stop: CancellationToken,
    line: watch::Sender<Line>,
}

impl Inquiry {
    pub fn open(session: String, prepared: Prepared, first: &Question, stop: CancellationToken) -> Self {
        let opened = jiff::Timestamp::now();
        let Handle { commands, mut events } = prepared.start(&tokio::runtime::Handle::current());
        let line = watch::Sender::new(Line { commands: Some(commands), unanswered: Vec::new(), is_over: false });
        let inquiry = Self { session, stop: stop.clone(), line: line.clone() };
        inquiry.put(first);
        tokio::spawn(async move {
            let mut tasks = BTreeMap::new();
            loop {
                let is_open = line.borrow().commands.is_some();
                let record = tokio::select! {
                    record = events.recv() => record,
                    () = stop.cancelled(), if is_open => {
                        line.send_modify(|line| line.commands = None);
                        continue;
                    }
                };
                let Some(record) = record else { break };
                match record.event {
                    // The session's earlier events come first.
                    Event::TurnStarted { turn, task, .. } if record.at >= opened => drop(tasks.insert(turn, task)),
                    Event::TurnFinished { turn, .. } | Event::TurnFailed { turn, .. } => {
                        tasks.remove(&turn).inspect(|task| line.send_modify(|line| line.strike_off(task)));
                    }
                    _ => {}
                }
            }
            line.send_replace(Line { commands: None, unanswered: Vec::new(), is_over: true });
        });
        inquiry
    }

    /// False if it is too late for this inquiry.
    pub fn put(&self, question: &Question) -> bool {
        self.line.send_if_modified(|line| {
            let Some(commands) = &line.commands else { return false };
            let Question { finding, to, text } = question.clone();
            commands.send(Command::Chat { with: to, about: Some(finding), message: text }).ok();
            line.unanswered.push(question.clone());
            true
        })
    }

    pub fn awaits(&self, question: &Question) -> bool {
        self.line.borrow().unanswered.contains(question)
    }

    /// After the last answer, also until the session is free.
    pub async fn answer(&self, question: &Question) {
        let is_answered = |line: &Line| line.commands.is_some() && !line.unanswered.contains(question);
        self.line.subscribe().wait_for(|line| line.is_over || is_answered(line)).await.ok();
    }

    pub fn is_over(&self) -> bool {
        self.line.borrow().is_over
    }

    pub async fn end(&self) {
        self.line.subscribe().wait_for(|line| line.is_over).await.ok();
    }
}

impl Line {
    fn strike_off(&mut self, answered: &Task) {
        self.unanswered.retain(|question| !question.is_put_by(answered));
        if self.unanswered.is_empty() {
            self.commands = None;
        }
    }
}
