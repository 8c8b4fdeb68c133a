//! What the user is told of an event, beyond what the screen comes to show.

use super::{Action, App, Effect, Flash, Overlay, ReviewAction, Screen, TriageAction, posting};
use crate::config::Notify;
use crate::review::{Command, Event, Halt, Member, Record, Stage, Task};

impl App {
    pub(super) fn witness(&mut self, record: &Record) -> Option<Effect> {
        let Screen::Review(screen) = &mut self.screen else {
            self.begin(record);
            return self.follow_up.take().map(|question| Effect::Send(Command::Ask { question }));
        };
        screen.apply(record);
        // A saved session is replayed as it opens.
        if record.at < screen.opened {
            return None;
        }
        let (review, key) = (&screen.review, |action| self.keymap.key_for(action));
        self.flash = Some(match &record.event {
            Event::StageEntered { stage: Stage::Done } if review.halt != Some(Halt::Stopped) => {
                return match self.notify {
                    Notify::Bell => Some(Effect::Ring),
                    Notify::Desktop => {
                        Some(Effect::Announce(format!("magpie: {} · {}", review.verdict()?, review.summary())))
                    }
                    Notify::Off => None,
                };
            }
            Event::FixApplied { id } => {
                screen.triage.undos.note_fix(*id, true);
                let [undo, again] = [Action::Triage(TriageAction::Undo), Action::Review(ReviewAction::Again)].map(key);
                Flash::Done(format!(
                    "Applied the fix for {id}. {undo} takes it back, and {again} reviews what changed."
                ))
            }
            Event::FixUndone { id } => {
                screen.triage.undos.note_fix(*id, false);
                Flash::Done(format!("Took back the fix for {id}."))
            }
            Event::FixProposed { id, .. } => {
                Flash::Done(format!("{id} has a fix to read. {} applies it.", key(Action::Triage(TriageAction::Fix))))
            }
            Event::ReproductionEnded { id, reproduction } if reproduction.is_reproduced() => {
                Flash::Done(format!("{id}: {reproduction}"))
            }
            Event::ReproductionEnded { id, reproduction } => Flash::Failed(format!("{id}: {reproduction}")),
            Event::FixRefused { id, reason } => Flash::Failed(format!("{id}: {reason}")),
            Event::FindingPosted { id, .. } => {
                screen.triage.undos.note_posted(*id);
                return None;
            }
            event @ (Event::ReviewPosted { .. } | Event::PostFailed { .. }) => {
                let is_unseen = screen.has_confirmed && !matches!(self.overlay, Some(Overlay::Post(_)));
                posting::outcome(event).filter(|_| is_unseen)?
            }
            Event::CostQuoted { .. } => {
                let step = screen.features.quoted(review, self.consented);
                return self.take(step).pop();
            }
            Event::ReviewHeld => {
                self.overlay.get_or_insert(Overlay::Chat);
                return None;
            }
            Event::SeatRecalled { seat } if review.stage != Stage::FirstPass => Flash::Done(format!(
                "{} tries again once these checks are over.",
                review.plan.name_of(Member::Seat(*seat))
            )),
            // The footer now has the keys for what comes next.
            Event::StageEntered { stage: Stage::Judged } => {
                self.flash.take_if(|flash| !matches!(flash, Flash::Failed(_)));
                return None;
            }
            Event::PanelSteered { .. } => Flash::Done("The panel has that for its next turns.".to_owned()),
            Event::TurnFailed { turn, failure } if !matches!(self.overlay, Some(Overlay::Chat)) => {
                match review.turn(*turn)?.task {
                    Task::Revise { finding } => {
                        Flash::Failed(format!("{finding} was not rewritten: {}", failure.message))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        });
        None
    }
}
