//! Text that the user has typed and not yet accepted. It is kept with the session, and offered again when that is opened.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::field::Edit;
use super::triage::comment_prompt;
use super::{App, Asking, Effect, Flash, Overlay, Question, Screen, Spot, View, outcome, own_finding};
use crate::review::{FindingId, Member, TurnId};
use crate::text::secrets;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Drafts {
    /// The latest last.
    typed: Vec<(Place, String)>,
    /// Who the chat was with.
    partner: Option<Member>,
    /// Where in the review's turns to look for each `/revise` draft that has been neither taken nor dropped.
    revisions: BTreeMap<FindingId, TurnId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    Comment(FindingId),
    Finding(Option<Spot>),
    Chat(Option<FindingId>),
    FollowUp,
    Description,
    Answer(usize),
}

impl Drafts {
    fn text(&self, place: &Place) -> Option<&str> {
        self.typed.iter().find(|(known, _)| known == place).map(|(_, text)| text.as_str())
    }

    pub(super) fn forget(&mut self, place: &Place) {
        self.typed.retain(|(known, _)| known != place);
    }

    fn note(&mut self, place: Place, text: String) {
        if self.text(&place).unwrap_or_default() != text {
            self.forget(&place);
            self.typed.extend((!text.is_empty()).then_some((place, text)));
        }
    }

    pub fn masked(mut self) -> Self {
        self.typed.iter_mut().for_each(|(_, text)| *text = secrets::mask(text).into_owned());
        self
    }
}

impl App {
    /// Where keys go, if what is typed there is worth keeping.
    pub(super) fn place(&self) -> Option<Place> {
        match self.overlay.as_ref()? {
            Overlay::Prompt(Asking::Comment(id), _) => Some(Place::Comment(*id)),
            Overlay::Prompt(Asking::Finding(spot), _) => Some(Place::Finding(spot.clone())),
            Overlay::Prompt(Asking::FollowUp, _) => Some(Place::FollowUp),
            Overlay::Prompt(Asking::Description, _) => Some(Place::Description),
            Overlay::Prompt(Asking::Answer(number), _) => Some(Place::Answer(*number)),
            Overlay::Chat => Some(Place::Chat(self.review_screen()?.chat.about)),
            _ => None,
        }
    }

    /// Opens it with whatever was left unfinished in it.
    pub(super) fn open_overlay(&mut self, overlay: Overlay) {
        self.overlay = Some(overlay);
        let draft = self.place().and_then(|place| Some(self.drafts.text(&place)?.to_owned()));
        if let Some((draft, field)) = draft.zip(self.field()).filter(|(draft, field)| field.text() != *draft) {
            field.edit(Edit::Clear);
            field.edit(Edit::Insert(&draft));
        }
    }

    /// Takes note of what the user's last input did. `was` is where it went.
    pub(super) fn keep_drafts(&mut self, was: Option<Place>) -> Option<Effect> {
        let (mut drafts, place) = (self.drafts.clone(), self.place());
        // Only the question whether to quit takes the user from a prompt that they have neither accepted nor cancelled.
        let is_interrupted = matches!(self.overlay, Some(Overlay::Confirm(Question::Quit)));
        let screen = self.review_screen()?;
        match was {
            Some(Place::Chat(about)) => drafts.note(Place::Chat(about), screen.chat.field.text()),
            Some(left) if !is_interrupted && place.as_ref() != Some(&left) => drafts.forget(&left),
            _ => {}
        }
        if let (Some(place), Some(Overlay::Prompt(_, field))) = (place, &self.overlay) {
            drafts.note(place, field.text());
        }
        drafts.revisions.clone_from(&screen.chat.revisions);
        drafts.partner = Some(screen.chat.with).filter(|_| !drafts.typed.is_empty() || !drafts.revisions.is_empty());
        let session = screen.review.session.clone();
        (drafts != self.drafts).then(|| {
            self.drafts = drafts.clone();
            Effect::KeepDrafts { session, drafts }
        })
    }

    /// Goes back to the prompt that was interrupted, if one was.
    pub(super) fn return_to_prompt(&mut self) {
        match self.drafts.typed.last() {
            Some((Place::Comment(id), _)) => self.open_overlay(comment_prompt(*id, "")),
            Some((Place::Finding(spot), _)) => self.open_overlay(own_finding::prompt(spot.clone())),
            Some((Place::FollowUp, _)) => self.open_overlay(outcome::follow_up_prompt()),
            Some((Place::Description, _)) => self.open_overlay(outcome::description_prompt("")),
            Some((Place::Answer(number), _)) => self.open_overlay(outcome::answer_prompt(*number, "")),
            Some((Place::Chat(_), _)) | None => {}
        }
    }

    /// Puts the user back where they were last writing in the review that has just opened.
    pub(super) fn offer_drafts(&mut self) {
        let Screen::Review(screen) = &mut self.screen else {
            return;
        };
        let Drafts { typed, partner, revisions } = &self.drafts;
        let revised = revisions.iter().max_by_key(|(_, turn)| **turn).map(|(id, _)| Place::Chat(Some(*id)));
        let Some(place) = typed.last().map(|(place, _)| place.clone()).or(revised) else {
            return;
        };
        screen.chat.revisions.clone_from(revisions);
        if let Place::Comment(id) | Place::Chat(Some(id)) = place {
            screen.triage.select(id);
            screen.view = View::Triage;
        }
        if let Place::Chat(about) = place {
            screen.chat.turn_to(partner.unwrap_or(screen.chat.with), about);
            self.open_overlay(Overlay::Chat);
        }
        self.return_to_prompt();
        self.flash = Some(Flash::Done("This is what you were writing when you left.".to_owned()));
    }
}
