//! The dashboard's state. A [`Message`] goes in and [`Effect`]s come out; nothing here does I/O or reads a clock.

mod action;
mod bindings;
mod chat;
mod dialogs;
mod diff;
mod diff_rows;
mod discussion;
mod drafts;
mod effect;
mod features;
mod field;
mod filter;
mod fuzzy;
mod history;
mod input;
mod keymap;
mod known;
mod live;
mod news;
mod outcome;
mod overlay;
mod own_finding;
mod panel;
mod picker;
mod posting;
mod pulls;
mod retry;
mod review;
mod scope;
mod scroll;
mod start;
mod stats;
mod step;
mod triage;
mod undo;
mod update;

use std::path::PathBuf;

use jiff::Timestamp;

pub use action::{Action, DiffAction, LiveAction, PullAction, ReviewAction, StartAction, StatsAction, TriageAction};
pub use bindings::{Binding, KEYS};
pub use chat::{Chat, is_in_chat};
pub use diff::DiffView;
pub use diff_rows::{Block, DiffRow, RowKind};
pub use drafts::Drafts;
pub use effect::{Answer, Clipboard, Editing, Effect, Message, Query, Request, SaveOutcome, Subject, Survey};
pub use features::Features;
pub use field::Field;
pub use history::History;
pub use keymap::{Bound, Keymap};
pub use live::Live;
pub use outcome::Outcome;
pub use overlay::{Asking, Overlay, Question, ThemeChoice};
pub use own_finding::Spot;
pub use panel::{Panel, Readiness, Seat};
pub use picker::{Choice, Detail, PICKER_ROWS, Picker, Picking};
pub use pulls::Pulls;
pub use review::{ReviewScreen, View};
pub use scope::Scope;
pub use scroll::{Motion, Pane, Scroll, Viewport};
pub use start::{Mode, StartScreen};
pub use stats::{Chart, Counting, StatsRequest, StatsScreen, Tab};
use step::Step;
pub use triage::TriageView;

use crate::config::{Notify, SeatConfig, Settings};
use crate::forge::PullAddress;
use crate::git::Target;
pub use crate::providers::Problem;
use crate::review::posting::Posting;
use crate::review::purpose::Purpose;
use crate::review::{Intent, Resume, Review};

/// What the dashboard knows before it has read anything.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    pub repository: String,
    pub root: PathBuf,
    pub config_file: PathBuf,
    /// A session to open, in place of any target.
    pub resume: Option<Resume>,
    /// A pull request to review, in place of any target.
    pub pull: Option<PullAddress>,
    pub purpose: Purpose,
    pub posting: Posting,
    pub seats: Vec<SeatConfig>,
    pub settings: Settings,
    /// Whether a large plan may start without asking.
    pub consented: bool,
    pub banner: Option<String>,
    pub keymap: Keymap,
    pub themes: Vec<ThemeChoice>,
    /// Stats to open on, in place of the start screen.
    pub stats: Option<StatsRequest>,
}

#[derive(Debug)]
pub struct App {
    pub banner: Option<String>,
    pub now: Timestamp,
    pub screen: Screen,
    /// It outlives its turn on screen, so that the panel is as the user left it.
    pub start: StartScreen,
    pub history: History,
    pub stats: StatsScreen,
    pub overlay: Option<Overlay>,
    /// Takes the footer's place until the next key.
    pub flash: Option<Flash>,
    pub keymap: Keymap,
    pub themes: Vec<ThemeChoice>,
    pub shows_jokes: bool,
    theme: String,
    notify: Notify,
    consented: bool,
    wants_demo: bool,
    captures_mouse: bool,
    viewports: Vec<Viewport>,
    earlier_review: Option<Review>,
    /// What was last asked for, other than a session.
    request: Option<Request>,
    /// Whether the review that is being prepared is to wait while the user chats.
    holds: bool,
    /// When the engine was last told to start. Events from before then are a session's, being replayed.
    started: Timestamp,
    /// Those of the review on screen.
    drafts: Drafts,
    posting: Posting,
    copied: posting::Copied,
    /// What the command line asked of the session that is opening.
    follow_up: Option<String>,
}

#[derive(Debug)]
pub enum Screen {
    /// The review was named on the command line, and has not started yet.
    Blank,
    Start,
    History,
    Stats,
    Review(Box<ReviewScreen>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flash {
    Done(String),
    /// Why a key did nothing.
    Refused(&'static str),
    Failed(String),
}

/// How the user left.
#[derive(Debug)]
pub enum Parting {
    /// With the review on screen, or else the one before.
    Reviewed(Box<Review>),
    Idle,
    ForTheDemo,
}

impl App {
    /// Opens on the start screen, on the stats, or on a review of `target`.
    pub fn open(setup: Setup, target: Option<Target>, now: Timestamp) -> (Self, Vec<Effect>) {
        let mut app = Self {
            start: StartScreen::new(&setup),
            banner: setup.banner,
            now,
            screen: match (&target, &setup.stats) {
                (Some(_), _) => Screen::Blank,
                (None, Some(_)) => Screen::Stats,
                (None, None) => Screen::Start,
            },
            stats: StatsScreen::new(setup.stats, &setup.root),
            overlay: None,
            flash: None,
            consented: setup.consented,
            wants_demo: false,
            captures_mouse: setup.settings.mouse,
            keymap: setup.keymap,
            themes: setup.themes,
            shows_jokes: setup.settings.show_jokes,
            theme: setup.settings.theme,
            notify: setup.settings.notify,
            viewports: Vec::new(),
            earlier_review: None,
            request: None,
            holds: false,
            started: now,
            posting: setup.posting,
            copied: posting::Copied::Queue,
            follow_up: setup.resume.as_ref().and_then(|resume| resume.follow_up.clone()),
            drafts: Drafts::default(),
            history: History::new(setup.root),
        };
        // The names go to the engine as they were typed, so that it can object to one that is no seat's.
        let request = target.map(|target| Request {
            reviewers: setup.settings.reviewers,
            purpose: setup.purpose,
            ..app.start.request(setup.pull.map_or(Subject::Target(target), Subject::Pull))
        });
        let resume = setup.resume.map(|resume| Step::Resume(resume.session, Intent::Finish));
        let mut effects = app.take(resume.or(request.map(Step::Prepare)));
        effects.extend(app.queries());
        (app, effects)
    }

    /// Tells the app how the last frame came out.
    pub fn drawn(&mut self, viewports: Vec<Viewport>) {
        if let Screen::Review(screen) = &mut self.screen {
            for viewport in &viewports {
                match viewport.pane {
                    Pane::Diff => screen.diff.top = viewport.top,
                    Pane::Transcript(member) => screen.live.scroll_mut(member).settle(viewport.top),
                    Pane::Dialog if matches!(self.overlay, Some(Overlay::Chat)) => {
                        screen.chat.scroll.settle(viewport.top)
                    }
                    _ => {}
                }
            }
        }
        self.viewports = viewports;
    }

    /// The name of the theme to draw with.
    pub fn theme(&self) -> &str {
        match self.overlay {
            Some(Overlay::Themes(row)) => self.themes.get(row).map_or(&self.theme, |choice| &choice.name),
            _ => &self.theme,
        }
    }

    /// Whether a clock or spinner is on screen. Otherwise nothing changes until a message comes.
    pub fn is_animated(&self) -> bool {
        matches!(self.overlay, Some(Overlay::Preparing)) || self.review_screen().is_some_and(ReviewScreen::is_busy)
    }

    pub fn review_screen(&self) -> Option<&ReviewScreen> {
        match &self.screen {
            Screen::Review(screen) => Some(screen),
            Screen::Blank | Screen::Start | Screen::History | Screen::Stats => None,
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
}
