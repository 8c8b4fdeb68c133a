//! The live view: which pane has the focus, and how far each is scrolled.

use std::collections::BTreeMap;

use super::action::LiveAction;
use super::{Pane, Scroll};
use crate::review::{Member, Plan, SeatId};

#[derive(Debug)]
pub struct Live {
    /// The transcript that has the focus, or had it last. Its peers are the ones on screen.
    pub member: Member,
    pub is_on_findings: bool,
    scrolls: BTreeMap<Member, Scroll>,
}

impl Default for Live {
    fn default() -> Self {
        Self { member: Member::Seat(SeatId(0)), is_on_findings: false, scrolls: BTreeMap::new() }
    }
}

impl Live {
    pub fn focus(&self) -> Pane {
        if self.is_on_findings { Pane::Findings } else { Pane::Transcript(self.member) }
    }

    /// Either the seats, or the roles and linters.
    pub fn shown(&self, plan: &Plan) -> Vec<Member> {
        plan.workers().filter(|member| is_seat(*member) == is_seat(self.member)).collect()
    }

    pub fn scroll(&self, member: Member) -> Scroll {
        self.scrolls.get(&member).copied().unwrap_or(Scroll::Following)
    }

    pub(super) fn scroll_mut(&mut self, member: Member) -> &mut Scroll {
        self.scrolls.entry(member).or_insert(Scroll::Following)
    }

    pub(super) fn update(&mut self, action: LiveAction, key: &str, plan: &Plan) {
        let panes: Vec<_> = self.shown(plan).into_iter().map(Pane::Transcript).chain([Pane::Findings]).collect();
        let place = panes.iter().position(|pane| *pane == self.focus()).unwrap_or(0);
        let pane = match action {
            LiveAction::NextPane => Some(panes[(place + 1) % panes.len()]),
            LiveAction::PreviousPane => Some(panes[(place + panes.len() - 1) % panes.len()]),
            LiveAction::Jump => key.parse().ok().and_then(|number: usize| panes.get(number.checked_sub(1)?).copied()),
            LiveAction::StopSeat | LiveAction::RetrySeat | LiveAction::Proceed | LiveAction::Pause => None,
            LiveAction::ToggleRoles => {
                plan.workers().find(|member| is_seat(*member) != is_seat(self.member)).map(Pane::Transcript)
            }
        };
        if let Some(pane) = pane {
            self.focus_on(pane);
        }
    }

    pub(super) fn focus_on(&mut self, pane: Pane) {
        self.is_on_findings = pane == Pane::Findings;
        if let Pane::Transcript(member) = pane {
            self.member = member;
        }
    }
}

fn is_seat(member: Member) -> bool {
    matches!(member, Member::Seat(_))
}
