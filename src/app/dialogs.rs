//! What follows from the user's answer to an overlay.

use std::path::PathBuf;

use super::action::DialogAction;
use super::field::Edit;
use super::posting::Copied;
use super::{
    App, Asking, Clipboard, Editing, Effect, Field, Flash, Overlay, Question, SaveOutcome, Screen, Step, own_finding,
};
use crate::config::QUEUE_FILE;
use crate::providers::Addition;
use crate::review::export::queue_markdown;
use crate::review::{Command, Intent, Triage};

impl App {
    pub(super) fn in_dialog(&mut self, action: DialogAction) -> Vec<Effect> {
        match action {
            DialogAction::Accept => return self.accept(),
            DialogAction::Cancel => return self.cancel(),
            DialogAction::Copy => {
                (self.overlay, self.copied) = (None, Copied::Queue);
                return vec![Effect::Copy(self.queue_markdown())];
            }
            DialogAction::Save => self.ask_where_to_save(QUEUE_FILE),
            DialogAction::Editor => {
                return self.field().map(|field| Effect::Edit(Editing::Text(field.text()))).into_iter().collect();
            }
            DialogAction::Read => {
                if let Some(Overlay::Confirm(Question::Finish { session })) = self.overlay.take() {
                    return self.take(Some(Step::Resume(session, Intent::Read)));
                }
            }
            DialogAction::Chat => {
                if let Some(Overlay::Picker(picker)) = &self.overlay {
                    return self.take(self.start.picked(picker).map(Step::Hold));
                }
            }
            DialogAction::Clear => self.edit(Edit::Clear),
            DialogAction::BreakLine => self.edit(Edit::Insert("\n")),
        }
        Vec::new()
    }

    fn accept(&mut self) -> Vec<Effect> {
        match self.overlay.take() {
            Some(Overlay::Confirm(question)) => self.agree(question),
            Some(Overlay::Prompt(asking, field))
                if field.has_lines()
                    || matches!(asking, Asking::Dismissal | Asking::Filter)
                    || !field.text().is_empty() =>
            {
                self.submit(asking, field.text())
            }
            Some(Overlay::Picker(picker)) => {
                let step = self.start.picked(&picker).map_or(Step::Open(Overlay::Picker(picker)), Step::Prepare);
                self.take(Some(step))
            }
            Some(Overlay::Themes(row))
                if let Some(choice) = self.themes.get(row).filter(|choice| choice.problem.is_none()) =>
            {
                self.theme.clone_from(&choice.name);
                vec![Effect::KeepTheme(choice.name.clone())]
            }
            unfinished => self.take(unfinished.map(Step::Open)),
        }
    }

    fn cancel(&mut self) -> Vec<Effect> {
        match (self.overlay.take(), &mut self.screen) {
            (_, Screen::Blank) => return vec![Effect::Quit],
            (Some(Overlay::Preparing | Overlay::Confirm(Question::Spend(_))), _) => return vec![Effect::Close],
            (Some(Overlay::Prompt(Asking::Filter, _)), Screen::Review(screen)) => {
                screen.triage.set_filter(String::new(), &screen.review)
            }
            (Some(Overlay::Confirm(Question::Quit)), _) => self.return_to_prompt(),
            (Some(Overlay::Confirm(Question::Overwrite(path))), _) => self.ask_where_to_save(&path.to_string_lossy()),
            _ => {}
        }
        Vec::new()
    }

    fn submit(&mut self, asking: Asking, text: String) -> Vec<Effect> {
        let step = match (asking, &mut self.screen) {
            (Asking::SavePath, _) => return vec![self.save(text.into(), false)],
            (Asking::Key, _) => return vec![Effect::Add(Addition::Key(text))],
            (Asking::Endpoint, _) => {
                self.start.typed_server.clone_from(&text);
                return vec![Effect::Add(Addition::Endpoint(text))];
            }
            (Asking::Files, _) => Some(self.start.named_files(text)),
            (Asking::Topic, _) => self.start.named_topic(text),
            (asking @ (Asking::FollowUp | Asking::Description | Asking::Answer(_)), Screen::Review(screen)) => {
                screen.submitted(&asking, text)
            }
            (Asking::FollowUp | Asking::Description | Asking::Answer(_), _) => None,
            (Asking::Patch, _) => Some(self.start.named_patch(text)),
            (Asking::Comment(id), Screen::Review(screen)) => screen.triage.edited(id, text, &screen.review),
            (Asking::Dismissal, Screen::Review(screen)) => screen.triage.decide(
                &screen.triage.targets(&screen.review),
                Triage::Dismissed,
                Some(text),
                &screen.review,
            ),
            (Asking::Style, Screen::Review(screen)) => screen.triage.restyle(&text, &screen.review),
            (Asking::Finding(spot), _) => {
                own_finding::claim(&text, spot).map(|claim| Step::Send(vec![Command::AddFinding { claim }]))
            }
            // The list has followed the filter as it was typed.
            (Asking::Filter | Asking::Comment(_) | Asking::Dismissal | Asking::Style, _) => None,
            (Asking::Instructions, _) => {
                self.start.instructions = Some(text).filter(|text| !text.is_empty());
                None
            }
        };
        self.take(step)
    }

    pub(super) fn agree(&mut self, question: Question) -> Vec<Effect> {
        vec![match question {
            Question::Read(_) => {
                return self
                    .review_screen()
                    .map(|screen| Effect::Send(screen.features.choose(true)))
                    .into_iter()
                    .collect();
            }
            Question::Stop => Effect::Send(Command::Stop),
            Question::Overwrite(path) => self.save(path, true),
            Question::StopSeat(seat) => Effect::Send(Command::StopSeat { seat }),
            Question::Remove { session } => Effect::RemoveSession(session),
            Question::Finish { session } => return self.take(Some(Step::Resume(session, Intent::Finish))),
            Question::Quit => Effect::Quit,
            Question::Spend(_) => {
                self.overlay = Some(Overlay::Preparing);
                self.starting()
            }
            Question::NewReview => {
                self.return_to_start();
                Effect::Close
            }
        }]
    }

    /// The queue as it would be saved or copied.
    pub fn queue_markdown(&self) -> String {
        self.review_screen().map(|screen| queue_markdown(&screen.review)).unwrap_or_default()
    }

    fn ask_where_to_save(&mut self, suggestion: &str) {
        self.overlay = Some(Overlay::Prompt(Asking::SavePath, Field::line(suggestion, QUEUE_FILE)));
    }

    fn save(&self, path: PathBuf, overwrite: bool) -> Effect {
        Effect::Save { path, markdown: self.queue_markdown(), overwrite }
    }

    pub(super) fn saved(&mut self, path: PathBuf, outcome: SaveOutcome) {
        match outcome {
            SaveOutcome::Written => self.exported(format!("Saved the queue to {}", path.display())),
            SaveOutcome::Exists => self.overlay = Some(Overlay::Confirm(Question::Overwrite(path))),
            SaveOutcome::Failed(problem) => self.overlay = Some(Overlay::Problem(problem)),
        }
    }

    pub(super) fn copied(&mut self, clipboard: Clipboard) {
        let what = match self.copied {
            Copied::Queue => "the queue",
            Copied::Link => "the link",
            Copied::Outcome => "it",
        };
        let receipt = match clipboard {
            Clipboard::Program(name) => format!("Copied {what} with {name}."),
            Clipboard::Terminal => format!("Sent {what} to the terminal's clipboard. Not every terminal takes it."),
        };
        match self.copied {
            Copied::Queue => self.exported(receipt),
            Copied::Link | Copied::Outcome => self.flash = Some(Flash::Done(receipt)),
        }
    }

    fn exported(&mut self, receipt: String) {
        if let Screen::Review(screen) = &mut self.screen {
            screen.triage.mark_exported(&screen.review);
        }
        self.flash = Some(Flash::Done(receipt));
    }
}
