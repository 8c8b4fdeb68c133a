//! What a screen asks of the app, and how the app does it.

use super::action::DialogAction;
use super::{App, Drafts, Editing, Effect, Flash, Overlay, Question, Request, ReviewScreen, Screen, Subject};
use crate::review::{Command, FindingId, Intent};

#[derive(Debug)]
pub(super) enum Step {
    Open(Overlay),
    /// Opens a prompt, and hands its text to the user's editor at once.
    OpenOutside(Overlay),
    Show(Screen),
    Discuss(FindingId),
    Refuse(&'static str),
    Prepare(Request),
    /// Prepares it, and opens a chat before it starts.
    Hold(Request),
    Resume(String, Intent),
    /// A new review of what this session read.
    Again(String),
    Send(Vec<Command>),
    /// Asks the question only if there is something to lose.
    Leave(Question),
    Edit(Editing),
    Demo,
}

impl App {
    pub(super) fn take(&mut self, step: Option<Step>) -> Vec<Effect> {
        step.map(|step| self.follow(step)).unwrap_or_default()
    }

    /// How many queued findings have not been posted or, where there is no posting, saved or copied.
    pub fn undelivered(&self) -> usize {
        let count = |screen: &ReviewScreen| {
            if self.may_post() { screen.queued() } else { screen.triage.unexported(&screen.review) }
        };
        self.review_screen().map_or(0, count)
    }

    /// What is being prepared, or is on screen. A session that was only opened has none.
    pub fn subject(&self) -> Option<&Subject> {
        self.request.as_ref().map(|request| &request.subject)
    }

    fn prepare(&mut self, request: Request, holds: bool) -> Vec<Effect> {
        (self.request, self.overlay) = (Some(request.clone()), Some(Overlay::Preparing));
        (self.holds, self.drafts) = (holds, Drafts::default());
        vec![Effect::Prepare(request)]
    }

    /// Asks nothing, since the queue and all other decisions go along.
    fn rerun(&mut self, request: Request) -> Vec<Effect> {
        let close = self.review_screen().is_some().then(|| self.agree(Question::NewReview));
        [close.unwrap_or_default(), self.prepare(request, false)].concat()
    }

    fn follow(&mut self, step: Step) -> Vec<Effect> {
        match step {
            Step::Open(overlay) => self.open_overlay(overlay),
            Step::Show(screen) => {
                self.stats.forget();
                self.screen = screen;
            }
            Step::Refuse(reason) => self.flash = Some(Flash::Refused(reason)),
            Step::Edit(editing) => return vec![Effect::Edit(editing)],
            Step::OpenOutside(overlay) => {
                self.open_overlay(overlay);
                return self.in_dialog(DialogAction::Editor);
            }
            Step::Discuss(id) => {
                let opening = self.discuss(id);
                return self.take(opening);
            }
            Step::Prepare(request) => return self.prepare(request, false),
            Step::Hold(request) => return self.prepare(request, true),
            Step::Resume(session, intent) => {
                // A retry is still the review that was asked for, and so can be asked for again.
                let request = self.request.take().filter(|_| matches!(intent, Intent::RetryAll | Intent::RetrySeat(_)));
                let effects = self.rerun(self.start.request(Subject::Session(session, intent)));
                self.request = request;
                return effects;
            }
            Step::Send(commands) => {
                if let Screen::Review(screen) = &mut self.screen {
                    commands.iter().for_each(|command| screen.anticipate(command, self.now));
                }
                return commands.into_iter().map(Effect::Send).collect();
            }
            Step::Again(session) => {
                let request = self.request.clone().unwrap_or_else(|| self.start.request(Subject::Again(session)));
                return self.rerun(request);
            }
            Step::Demo => {
                self.wants_demo = true;
                return vec![Effect::Quit];
            }
            Step::Leave(question) => {
                let would_lose =
                    |screen: &ReviewScreen| screen.is_running() || screen.is_posting() || self.undelivered() > 0;
                match self.review_screen().is_some_and(would_lose) {
                    true => self.overlay = Some(Overlay::Confirm(question)),
                    false => return self.agree(question),
                }
            }
        }
        Vec::new()
    }
}
