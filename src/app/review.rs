//! The screen of one review, and its views.

use jiff::Timestamp;

use super::action::{DiffAction, LiveAction, ReviewAction};
use super::scope::stack;
use super::{
    Chat, DiffView, Features, Field, Live, Motion, Outcome, Overlay, Pane, Question, Scope, Scroll, Step, TriageView,
    Viewport,
};
use crate::review::posting::Delivery;
use crate::review::purpose::Purpose;
use crate::review::survey::Extent;
use crate::review::{Command, Event, Member, Record, Review, Stage, Task, Turn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Live,
    Triage,
    Diff,
    Overview,
}

#[derive(Debug)]
pub struct ReviewScreen {
    pub review: Review,
    pub view: View,
    pub is_zoomed: bool,
    pub live: Live,
    pub triage: TriageView,
    pub diff: DiffView,
    pub chat: Chat,
    pub features: Features,
    pub outcome: Outcome,
    pub overview: Scroll,
    pub opened: Timestamp,
    /// What the user is asking the analyzer.
    pub question: Field,
    /// Where leaving the overview leads.
    under_overview: View,
    under_diff: View,
    pub(super) has_engine: bool,
    /// Whether the forge was last asked to post, and not only for a preview.
    pub has_confirmed: bool,
}

impl ReviewScreen {
    pub(super) fn new(review: Review, opened: Timestamp) -> Self {
        Self {
            outcome: Outcome::of(&review),
            review,
            view: View::Live,
            is_zoomed: false,
            live: Live::default(),
            triage: TriageView::default(),
            overview: Scroll::default(),
            question: question_field(),
            under_overview: View::Live,
            under_diff: View::Live,
            diff: DiffView::default(),
            opened,
            chat: Chat::default(),
            features: Features::default(),
            has_engine: true,
            has_confirmed: false,
        }
    }

    pub fn is_running(&self) -> bool {
        self.has_engine && self.review.stage < Stage::Done && !self.review.is_held
    }

    /// Whether the seats are waiting for the analyzer or for the user's questions.
    pub fn is_questioning(&self) -> bool {
        let is_early = matches!(self.review.stage, Stage::Analysis | Stage::Questions);
        self.has_engine && self.view == View::Live && is_early && self.review.survey().is_none()
    }

    /// Whether the engine waits for the user to pick a repository's features.
    pub fn is_choosing(&self) -> bool {
        self.is_running() && self.review.survey_state.is_choosing
    }

    /// Whether anything on screen changes with time alone.
    pub fn is_busy(&self) -> bool {
        (self.is_running() && self.review.stage != Stage::Questions && !self.review.is_paused && !self.is_choosing())
            || (self.has_engine && self.review.delivery == Delivery::Busy)
            || (self.has_engine && self.review.turns.iter().any(Turn::is_running))
    }

    pub fn focus(&self) -> Pane {
        match self.view {
            View::Live if self.is_choosing() => self.features.pane(),
            View::Live if self.is_questioning() => Pane::Transcript(Member::ANALYZER),
            View::Live if matches!(self.review.plan.purpose, Purpose::Description { .. } | Purpose::Quiz { .. }) => {
                Pane::Findings
            }
            View::Live => self.live.focus(),
            View::Triage => self.triage.focus(),
            View::Diff => self.diff.focus(),
            View::Overview => Pane::Overview,
        }
    }

    pub(super) fn scopes(&self) -> &'static [Scope] {
        match self.view {
            View::Live if self.is_choosing() => stack::FEATURES,
            View::Live if self.is_questioning() => stack::QUESTIONS,
            View::Live => match self.review.plan.purpose {
                Purpose::Review => stack::LIVE,
                Purpose::Discussion(_) => stack::DISCUSSION,
                Purpose::Description { .. } => stack::DESCRIPTION,
                Purpose::Quiz { .. } => stack::QUIZ,
            },
            View::Triage => stack::TRIAGE,
            View::Diff => stack::DIFF,
            View::Overview => stack::OVERVIEW,
        }
    }

    pub(super) fn apply(&mut self, record: &Record) {
        self.review.apply(record);
        self.features.witness(&record.event, &self.review);
        let is_overview = self.review.survey().is_some_and(|survey| survey.request.extent == Extent::Overview);
        match record.event {
            Event::TurnStarted { task: Task::Sum { .. }, .. } => self.live.is_on_findings = true,
            Event::StageEntered { stage: Stage::Done } if is_overview => self.view = View::Overview,
            _ => {}
        }
        if !matches!(record.event, Event::TextStreamed { .. } | Event::ProgressMade { .. }) {
            self.pin();
        }
    }

    /// Shows a decision before the engine confirms it, so that the next key acts on what the user has seen.
    pub(super) fn anticipate(&mut self, command: &Command, at: Timestamp) {
        let event = match command.clone() {
            Command::Decide { id, triage } => Event::FindingTriaged { id, triage },
            Command::EditComment { id, comment } => Event::CommentEdited { id, comment },
            Command::Dismiss { id, reason } => Event::FindingDismissed { id, reason },
            Command::SetSeverity { id, severity } => Event::SeveritySet { id, severity },
            Command::EditDescription { description } => Event::DescriptionEdited { description },
            Command::PreviewPost | Command::Post => Event::ForgeAsked,
            _ => return,
        };
        self.review.apply(&Record { at, event });
    }

    /// The cursor is placed when it is first seen, so that it starts on what is most pressing then.
    fn pin(&mut self) {
        if matches!(self.focus(), Pane::Findings | Pane::Finding) {
            self.triage.pin(&self.review);
        }
        if self.view == View::Diff {
            self.diff.lay_out(&self.review);
        }
    }

    pub(super) fn obstacle(&self, action: ReviewAction) -> Option<&'static str> {
        match action {
            ReviewAction::Triage if !self.review.plan.purpose.is_review() => Some("Only a review has findings."),
            ReviewAction::Triage if self.review.findings().len() > 0 => None,
            ReviewAction::Triage if self.is_running() => Some("Triage opens with the first finding."),
            ReviewAction::Triage => Some("There are no findings to triage."),
            ReviewAction::Diff if self.review.change.files.is_empty() => Some("The change has no files."),
            ReviewAction::Chat if !self.has_engine => Some("The panel has gone. Open this review from the history."),
            ReviewAction::Retry | ReviewAction::Again | ReviewAction::New if self.is_posting() => {
                Some("Wait until posting has ended.")
            }
            ReviewAction::Retry => self.retry_all_obstacle(),
            ReviewAction::Zoom if self.review.is_held && self.view == View::Live => Some("The review has not started."),
            ReviewAction::Again | ReviewAction::Stop if self.review.is_held => Some("The review has not started."),
            ReviewAction::Again if self.is_running() => Some("This review is still running. Wait for it, or stop it."),
            ReviewAction::Submit if self.is_busy() => Some("The analyzer is still writing."),
            ReviewAction::Stop if !self.is_running() => Some("The review is over."),
            ReviewAction::New if self.is_running() => Some("This review is still running. Stop it first."),
            _ => None,
        }
    }

    pub(super) fn live_obstacle(&self, action: LiveAction) -> Option<&'static str> {
        let is_at_work = |member| self.review.turns_of(member).any(|turn| turn.is_running() && !turn.task.is_aside());
        match (action, self.live.focus()) {
            _ if self.review.is_held => (action != LiveAction::Proceed).then_some("The review has not started."),
            (LiveAction::ToggleRoles, _) if self.review.plan.roles.is_empty() => Some("This review has seats only."),
            (LiveAction::StopSeat, Pane::Transcript(seat @ Member::Seat(_))) => {
                (!is_at_work(seat)).then_some("That seat is not at work.")
            }
            (LiveAction::Pause, _) if !self.review.survey().is_some_and(|survey| survey.is_chosen) => {
                Some("That is for the reading of a whole repository.")
            }
            (LiveAction::Pause, _) if !self.is_running() || self.review.is_paused => Some("It is not running."),
            (LiveAction::Proceed, _) if !self.review.is_paused => Some("The review is not paused."),
            (LiveAction::RetrySeat, _) => self.retry_seat().err(),
            (LiveAction::StopSeat, _) => Some("Go to a seat's pane first."),
            _ => None,
        }
    }

    pub(super) fn update(&mut self, action: ReviewAction) -> Option<Step> {
        match action {
            ReviewAction::Triage => self.show(View::Triage),
            ReviewAction::Overview => (self.under_overview, self.view) = (self.view, View::Overview),
            ReviewAction::Back if self.view == View::Overview => {
                self.view = self.under_overview;
                self.pin();
            }
            ReviewAction::Back if self.view == View::Diff => self.show(self.under_diff),
            ReviewAction::Diff => {
                let finding =
                    self.triage.selected(&self.review).filter(|_| self.view == View::Triage).map(|finding| finding.id);
                self.under_diff = if self.view == View::Triage { View::Triage } else { View::Live };
                self.show(View::Diff);
                self.diff.go_to_finding(finding?);
                return self.diff.open_file(&self.review);
            }
            ReviewAction::Back if self.is_zoomed => self.is_zoomed = false,
            ReviewAction::Back if self.view == View::Triage && self.triage.back_out(&self.review) => {}
            ReviewAction::Back => self.show(View::Live),
            ReviewAction::Zoom => (self.is_zoomed, self.diff.is_on_files) = (!self.is_zoomed, false),
            ReviewAction::Stop => return Some(Step::Open(Overlay::Confirm(Question::Stop))),
            ReviewAction::Chat => {
                let is_on_a_model = self.view == View::Live && !matches!(self.live.member, Member::Linter(_));
                self.chat.turn_to(if is_on_a_model { self.live.member } else { self.chat.with }, None);
                return Some(Step::Open(Overlay::Chat));
            }
            ReviewAction::Retry => return Some(self.retry_all()),
            ReviewAction::Again => return Some(Step::Again(self.review.session.clone())),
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

    pub(super) fn update_diff(&mut self, action: DiffAction) -> Option<Step> {
        if let (DiffAction::Open, Some(id)) = (action, self.diff.finding()) {
            self.triage.select(id);
            self.show(View::Triage);
            return None;
        }
        self.is_zoomed &= action != DiffAction::SwitchPane;
        self.diff.update(action, &self.review)
    }

    pub(super) fn update_live(&mut self, action: LiveAction, key: &str) -> Option<Step> {
        if let (LiveAction::StopSeat, Member::Seat(seat)) = (action, self.live.member) {
            return Some(Step::Open(Overlay::Confirm(Question::StopSeat(seat))));
        }
        if action == LiveAction::RetrySeat {
            return self.retry_seat().ok();
        }
        if action == LiveAction::Pause {
            return Some(Step::Send(vec![Command::Pause]));
        }
        if action == LiveAction::Proceed {
            return Some(Step::Send(vec![Command::Proceed]));
        }
        self.live.update(action, key, &self.review.plan);
        self.pin();
        None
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
            Pane::Findings if !self.review.plan.purpose.is_review() => {
                self.outcome.step(motion, viewport, &self.review)
            }
            Pane::Findings => self.triage.step(motion, &self.review),
            Pane::Features | Pane::Focus => self.features.step(pane, motion),
            Pane::Finding => self.triage.scroll.apply(motion, viewport),
            Pane::Files => self.diff.step_files(motion, &self.review),
            Pane::Diff | Pane::DiffRow(_) => self.diff.step(motion, viewport),
            Pane::Overview => self.overview.apply(motion, viewport),
            Pane::Modes | Pane::Panel | Pane::History | Pane::Stats | Pane::Dialog => {}
        }
    }

    pub(super) fn click(&mut self, pane: Pane, row: usize) {
        match self.view {
            View::Live if matches!(pane, Pane::Features | Pane::Focus) => self.features.select(pane, row),
            View::Live if !self.is_questioning() => self.live.focus_on(pane),
            View::Triage => self.triage.is_reading = pane == Pane::Finding,
            View::Diff => self.diff.click(pane, row),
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
