//! The dashboard's state. A [`Message`] goes in and [`Effect`]s come out; nothing here does I/O or reads a clock.

mod dialogs;
mod effect;
mod field;
mod input;
mod keymap;
mod live;
mod overlay;
mod panel;
mod picker;
mod review;
mod scroll;
mod start;
mod triage;

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

pub use effect::{Answer, Clipboard, Effect, Message, Query, Request, SaveOutcome, Subject, Survey};
pub use field::Field;
pub use keymap::{Action, Binding, KEYS, ReviewAction, Scope, TriageAction};
pub use live::Live;
pub use overlay::{Overlay, Purpose, Question};
pub use panel::{Panel, Readiness, Seat};
pub use picker::{Choice, PICKER_ROWS, Picker, Picking};
pub use review::{ReviewScreen, View};
pub use scroll::{Motion, Pane, Scroll, Viewport};
pub use start::{Mode, StartScreen};
pub use triage::TriageView;

use crate::config::{SeatConfig, Settings};
use crate::git::Target;
pub use crate::providers::Problem;
use crate::review::{Command, Event, Plan, Record, Review};

/// What the dashboard knows before it has read anything.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    pub repository: String,
    pub config_file: PathBuf,
    pub seats: Vec<SeatConfig>,
    pub settings: Settings,
    /// Whether a large plan may start without asking.
    pub consented: bool,
    pub banner: Option<String>,
}

#[derive(Debug)]
pub struct App {
    pub banner: Option<String>,
    pub now: Timestamp,
    pub screen: Screen,
    /// It outlives its turn on screen, so that the panel is as the user left it.
    pub start: StartScreen,
    pub overlay: Option<Overlay>,
    /// Takes the footer's place until the next key.
    pub flash: Option<Flash>,
    consented: bool,
    wants_demo: bool,
    captures_mouse: bool,
    viewports: Vec<Viewport>,
    earlier_review: Option<Review>,
}

#[derive(Debug)]
pub enum Screen {
    /// The review was named on the command line, and has not started yet.
    Blank,
    Start,
    Review(Box<ReviewScreen>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flash {
    Done(String),
    /// Why a key did nothing.
    Refused(&'static str),
}

/// How the user left.
#[derive(Debug)]
pub enum Parting {
    /// With the review on screen, or else the one before.
    Reviewed(Box<Review>),
    Idle,
    ForTheDemo,
}

/// What a screen asks of the app.
#[derive(Debug)]
enum Step {
    Open(Overlay),
    Prepare(Request),
    Send(Vec<Command>),
    /// Asks the question only if there is something to lose.
    Leave(Question),
    Demo,
}

impl App {
    /// Opens on the start screen, or on a review of `target`.
    pub fn open(setup: Setup, target: Option<Target>, now: Timestamp) -> (Self, Vec<Effect>) {
        let mut app = Self {
            start: StartScreen::new(&setup),
            banner: setup.banner,
            now,
            screen: if target.is_some() { Screen::Blank } else { Screen::Start },
            overlay: None,
            flash: None,
            consented: setup.consented,
            wants_demo: false,
            captures_mouse: true,
            viewports: Vec::new(),
            earlier_review: None,
        };
        // The names go to the engine as they were typed, so that it can object to one that is no seat's.
        let request = target.map(|target| Request {
            reviewers: setup.settings.reviewers,
            ..app.start.request(Subject::Target(target))
        });
        let mut effects = app.take(request.map(Step::Prepare));
        effects.extend(app.queries());
        (app, effects)
    }

    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        let mut effects = match message {
            Message::Pressed(key) => self.press(key),
            Message::Prepared(outcome) => self.prepared(outcome),
            other => {
                self.note(other);
                Vec::new()
            }
        };
        effects.extend(self.queries());
        effects
    }

    /// Takes in a message that leads to no effect of its own.
    fn note(&mut self, message: Message) {
        match (message, &mut self.screen) {
            (Message::Pasted(text), _) => self.edit(field::Edit::Insert(&text)),
            (Message::Pointed(mouse), _) => self.point(mouse),
            (Message::Answered(answer), _) => {
                self.start.learn(answer);
                if let Some(Overlay::Picker(picker)) = &mut self.overlay {
                    self.start.fill(picker);
                }
            }
            (Message::Happened(record), Screen::Review(screen)) => screen.apply(&record),
            (Message::Happened(record), _) => self.begin(&record),
            (Message::EngineEnded, _) => self.lose_engine(),
            (Message::Saved { path, outcome }, _) => self.saved(path, outcome),
            (Message::Copied(clipboard), _) => self.copied(clipboard),
            (Message::Added(Ok(())), _) => {
                self.flash = Some(Flash::Done(format!("Saved to {}", self.start.config_file.display())));
                self.start.is_untouched = true;
                self.start.forget();
            }
            (Message::Added(Err(problem)), _) => self.overlay = Some(Overlay::Problem(problem)),
            (Message::Pressed(_) | Message::Prepared(_), _) => {}
        }
    }

    /// Tells the app how the last frame came out.
    pub fn drawn(&mut self, viewports: Vec<Viewport>) {
        self.viewports = viewports;
    }

    /// Whether a clock or spinner is on screen. Otherwise nothing changes until a message comes.
    pub fn is_animated(&self) -> bool {
        matches!(self.overlay, Some(Overlay::Preparing)) || self.review_screen().is_some_and(ReviewScreen::is_busy)
    }

    pub fn review_screen(&self) -> Option<&ReviewScreen> {
        match &self.screen {
            Screen::Review(screen) => Some(screen),
            Screen::Blank | Screen::Start => None,
        }
    }

    pub fn part(self) -> Parting {
        match (self.screen, self.earlier_review) {
            _ if self.wants_demo => Parting::ForTheDemo,
            (Screen::Review(screen), _) => Parting::Reviewed(Box::new(screen.review)),
            (_, Some(review)) => Parting::Reviewed(Box::new(review)),
            (_, None) => Parting::Idle,
        }
    }

    fn queries(&mut self) -> Vec<Effect> {
        let picker = match (&self.screen, &self.overlay) {
            (Screen::Blank | Screen::Review(_), _) | (_, Some(Overlay::Preparing)) => return Vec::new(),
            (_, Some(Overlay::Picker(picker))) => Some(picker),
            _ => None,
        };
        self.start.queries(picker).into_iter().map(Effect::Ask).collect()
    }

    fn take(&mut self, step: Option<Step>) -> Vec<Effect> {
        match step {
            None => Vec::new(),
            Some(Step::Open(overlay)) => {
                self.overlay = Some(overlay);
                Vec::new()
            }
            Some(Step::Prepare(request)) => {
                self.overlay = Some(Overlay::Preparing);
                vec![Effect::Prepare(request)]
            }
            Some(Step::Send(commands)) => {
                if let Screen::Review(screen) = &mut self.screen {
                    commands.iter().for_each(|command| screen.anticipate(command, self.now));
                }
                commands.into_iter().map(Effect::Send).collect()
            }
            Some(Step::Demo) => {
                self.wants_demo = true;
                vec![Effect::Quit]
            }
            Some(Step::Leave(question)) => {
                let would_lose =
                    |screen: &ReviewScreen| screen.is_running() || screen.triage.unexported(&screen.review) > 0;
                match self.review_screen().is_some_and(would_lose) {
                    true => self.take(Some(Step::Open(Overlay::Confirm(question)))),
                    false => self.agree(question),
                }
            }
        }
    }

    fn prepared(&mut self, outcome: Result<Arc<Plan>, Problem>) -> Vec<Effect> {
        self.overlay = Some(match outcome {
            Ok(plan) if plan.asks_first() && !self.consented => Overlay::Confirm(Question::Spend(plan)),
            Ok(_) => return vec![Effect::Start],
            Err(problem) => Overlay::Problem(problem),
        });
        Vec::new()
    }

    fn begin(&mut self, record: &Record) {
        if let Event::ReviewStarted { .. } = record.event {
            let mut review = Review::default();
            review.apply(record);
            (self.screen, self.overlay) = (Screen::Review(Box::new(ReviewScreen::new(review))), None);
        }
    }

    fn lose_engine(&mut self) {
        if self.review_screen().is_none_or(ReviewScreen::is_running) {
            let hint = "Run the review again; finished calls are not repeated.";
            self.overlay = Some(Overlay::Problem(Problem::new("the review ended before its verdict was whole", hint)));
        }
        if let Screen::Review(screen) = &mut self.screen {
            screen.has_engine = false;
        }
    }

    fn return_to_start(&mut self) {
        if let Screen::Review(screen) = std::mem::replace(&mut self.screen, Screen::Start) {
            self.earlier_review = Some(screen.review);
        }
        self.start.forget();
    }
}
