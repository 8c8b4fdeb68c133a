//! The screen of one review, and its three views.

use jiff::Timestamp;

use super::keymap::{LiveAction, ReviewAction};
use super::{Field, Live, Motion, Overlay, Pane, Question, Scope, Scroll, Step, TriageView, Viewport};
use crate::review::{Command, Event, Member, Record, Review, Stage, Turn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Live,
    Triage,
    Overview,
}

#[derive(Debug)]
pub struct ReviewScreen {
    pub review: Review,
    pub view: View,
    pub is_zoomed: bool,
    pub live: Live,
    pub triage: TriageView,
    pub overview: Scroll,
    /// What the user is asking the analyzer.
    pub question: Field,
    /// Where leaving the overview leads.
    under_overview: View,
    pub(super) has_engine: bool,
}

impl ReviewScreen {
    pub(super) fn new(review: Review) -> Self {
        Self {
            review,
            view: View::Live,
            is_zoomed: false,
            live: Live::default(),
            triage: TriageView::default(),
            overview: Scroll::default(),
            question: question_field(),
            under_overview: View::Live,
            has_engine: true,
        }
    }

    pub fn is_running(&self) -> bool {
        self.has_engine && self.review.stage < Stage::Done
    }

    /// Whether the seats are waiting for the analyzer or for the user's questions.
    pub fn is_questioning(&self) -> bool {
        self.has_engine && self.view == View::Live && matches!(self.review.stage, Stage::Analysis | Stage::Questions)
    }

    /// Whether anything on screen changes with time alone.
    pub fn is_busy(&self) -> bool {
        self.is_running() && (self.review.stage != Stage::Questions || self.review.turns.iter().any(Turn::is_running))
    }

    pub fn focus(&self) -> Pane {
        match self.view {
            View::Live if self.is_questioning() => Pane::Transcript(Member::ANALYZER),
            View::Live => self.live.focus(),
            View::Triage => self.triage.focus(),
            View::Overview => Pane::Overview,
        }
    }

    pub(super) fn scopes(&self) -> &'static [Scope] {
        match self.view {
            View::Live if self.is_questioning() => &[Scope::Questions, Scope::Typing],
            View::Live => &[Scope::Live, Scope::Review, Scope::Moving, Scope::Screens],
            View::Triage => &[Scope::Triage, Scope::Review, Scope::Moving, Scope::Screens],
            View::Overview => &[Scope::Overview, Scope::Review, Scope::Moving, Scope::Screens],
        }
    }

    pub(super) fn apply(&mut self, record: &Record) {
        self.review.apply(record);
        self.pin();
    }

    /// Shows a decision before the engine confirms it, so that the next key acts on what the user has seen.
    pub(super) fn anticipate(&mut self, command: &Command, at: Timestamp) {
        let event = match command.clone() {
            Command::Decide { id, triage } => Event::FindingTriaged { id, triage },
            Command::EditComment { id, comment } => Event::CommentEdited { id, comment },
            _ => return,
        };
        self.review.apply(&Record { at, event });
    }

    /// The cursor is placed when it is first seen, so that it starts on what is most pressing then.
    fn pin(&mut self) {
        if matches!(self.focus(), Pane::Findings | Pane::Finding) {
            self.triage.pin(&self.review);
        }
    }

    pub(super) fn obstacle(&self, action: ReviewAction) -> Option<&'static str> {
        match action {
            ReviewAction::Triage if self.review.findings().len() > 0 => None,
            ReviewAction::Triage if self.is_running() => Some("Triage opens with the first finding."),
            ReviewAction::Triage => Some("There are no findings to triage."),
            ReviewAction::Submit if self.is_busy() => Some("The analyzer is still writing."),
            ReviewAction::Stop if !self.is_running() => Some("The review is over."),
            ReviewAction::New if self.is_running() => Some("This review is still running. Stop it first."),
            _ => None,
        }
    }

    pub(super) fn update(&mut self, action: ReviewAction) -> Option<Step> {
        match action {
            ReviewAction::Triage => self.show(View::Triage),
            ReviewAction::Overview => (self.under_overview, self.view) = (self.view, View::Overview),
            ReviewAction::Back if self.view == View::Overview => self.view = self.under_overview,
            ReviewAction::Back if self.is_zoomed => self.is_zoomed = false,
            ReviewAction::Back => self.show(View::Live),
            ReviewAction::Zoom => self.is_zoomed = !self.is_zoomed,
            ReviewAction::Stop => return Some(Step::Open(Overlay::Confirm(Question::Stop))),
            ReviewAction::New => return Some(Step::Leave(Question::NewReview)),
            ReviewAction::Submit => {
                let question = std::mem::replace(&mut self.question, question_field()).text();
                *self.live.scroll_mut(Member::ANALYZER) = Scroll::Following;
                return Some(Step::Send(vec![if question.is_empty() {
                    Command::Proceed
                } else {
                    Command::Ask { question }
                }]));
            }
        }
        None
    }

    fn show(&mut self, view: View) {
        (self.view, self.is_zoomed) = (view, false);
        self.pin();
    }

    pub(super) fn update_live(&mut self, action: LiveAction, key: &str) {
        self.live.update(action, key, &self.review.plan);
        self.pin();
    }

    /// The pane that a key's motion is meant for. Paging in triage scrolls the finding, whichever pane has the focus.
    pub(super) fn pane_for(&self, motion: Motion) -> Pane {
        match (self.view, motion) {
            (View::Triage, Motion::PageUp | Motion::PageDown) => Pane::Finding,
            _ => self.focus(),
        }
    }

    pub(super) fn step(&mut self, pane: Pane, motion: Motion, viewport: Option<Viewport>) {
        match pane {
            Pane::Transcript(member) => self.live.scroll_mut(member).apply(motion, viewport),
            Pane::Findings => self.triage.step(motion, &self.review),
            Pane::Finding => self.triage.scroll.apply(motion, viewport),
            Pane::Overview => self.overview.apply(motion, viewport),
            Pane::Modes | Pane::Panel | Pane::Dialog => {}
        }
    }

    pub(super) fn click(&mut self, pane: Pane, row: usize) {
        match self.view {
            View::Live if !self.is_questioning() => self.live.focus_on(pane),
            View::Triage => self.triage.is_reading = pane == Pane::Finding,
            View::Live | View::Overview => {}
        }
        if pane == Pane::Findings {
            self.triage.select_row(row, &self.review);
        }
    }
}

fn question_field() -> Field {
    Field::line("", "Ask about the change, or press enter to start the seats")
}
