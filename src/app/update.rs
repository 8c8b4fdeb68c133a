//! Where each message goes, and how a review comes onto the screen and leaves it.

use std::sync::Arc;

use super::{App, Effect, Flash, Message, Overlay, Picking, Problem, Question, ReviewScreen, Screen, field};
use crate::review::{Event, Plan, Record, Review};

impl App {
    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        let is_input = matches!(message, Message::Pressed(_) | Message::Pasted(_) | Message::Edited(_));
        let place = self.place();
        let mut effects = match message {
            Message::Pressed(key) => self.press(key),
            Message::Prepared(outcome) => self.prepared(outcome),
            Message::Happened(record) => self.witness(&record).into_iter().collect(),
            other => {
                self.note(other);
                Vec::new()
            }
        };
        if is_input {
            // First, because nothing is performed after a request to quit.
            effects.splice(..0, self.keep_drafts(place));
        }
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
            (Message::Edited(Ok(text)), _) => {
                self.edit(field::Edit::Clear);
                self.edit(field::Edit::Insert(text.trim_end()));
            }
            (Message::Edited(Err(problem)) | Message::Failed(problem), _) => {
                self.flash = Some(Flash::Failed(format!("{}. {}", problem.message, problem.hint)));
            }
            (Message::PullsListed(pulls), _) => {
                self.start.pulls.learn(pulls);
                if let Some(Overlay::Picker(picker)) = &mut self.overlay {
                    self.start.fill(picker);
                }
            }
            (Message::Listed(sessions), _) => self.history.learn(sessions),
            (Message::Counted(figures), _) => self.stats.learn(*figures),
            (Message::ThreadsRead(threads), screen) => {
                let is_seen = matches!(screen, Screen::Stats) && self.stats.shows_forge;
                if let Some(problem) = self.stats.learn_threads(threads).filter(|_| is_seen) {
                    self.overlay = Some(Overlay::Problem(problem));
                }
            }
            (Message::Recalled(drafts), _) => self.drafts = drafts,
            (Message::EngineEnded, _) => self.lose_engine(),
            (Message::Saved { path, outcome }, _) => self.saved(path, outcome),
            (Message::Copied(clipboard), _) => self.copied(clipboard),
            (Message::Added(Ok(())), _) => {
                self.flash = Some(Flash::Done(format!("Saved to {}", self.start.config_file.display())));
                self.start.is_untouched = true;
                self.start.forget();
            }
            (Message::Added(Err(problem)), _) => self.overlay = Some(Overlay::Problem(problem)),
            (Message::Pressed(_) | Message::Prepared(_) | Message::Happened(_), _) => {}
        }
    }

    pub(super) fn queries(&mut self) -> Vec<Effect> {
        let picker = match (&self.screen, &self.overlay) {
            (Screen::Blank | Screen::Review(_), _) | (_, Some(Overlay::Preparing)) => return Vec::new(),
            (Screen::Stats, _) => return self.stats.queries(),
            (_, Some(Overlay::Picker(picker))) => Some(picker),
            _ => None,
        };
        let pulls = picker.filter(|picker| picker.picking == Picking::Pull).and_then(|_| self.start.pulls.query());
        self.start.queries(picker).into_iter().map(Effect::Ask).chain(self.history.query()).chain(pulls).collect()
    }

    fn prepared(&mut self, outcome: Result<Arc<Plan>, Problem>) -> Vec<Effect> {
        self.overlay = Some(match outcome {
            Ok(plan) if plan.asks_first() && !self.consented => Overlay::Confirm(Question::Spend(plan)),
            Ok(_) => return vec![self.starting()],
            Err(problem) => Overlay::Problem(problem),
        });
        Vec::new()
    }

    pub(super) fn starting(&mut self) -> Effect {
        self.started = self.now;
        if self.holds { Effect::Hold } else { Effect::Start }
    }

    pub(super) fn begin(&mut self, record: &Record) {
        if let Event::ReviewStarted { .. } = record.event {
            let mut review = Review::default();
            review.apply(record);
            (self.screen, self.overlay) = (Screen::Review(Box::new(ReviewScreen::new(review, self.started))), None);
            self.offer_drafts();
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

    pub(super) fn return_to_start(&mut self) {
        if let Screen::Review(screen) = std::mem::replace(&mut self.screen, Screen::Start) {
            self.earlier_review = Some(screen.review);
        }
        self.start.forget();
        self.history.forget();
    }
}
