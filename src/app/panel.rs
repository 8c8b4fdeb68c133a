//! The start screen's choice of seats and depth.

use super::Problem;
use crate::config::{Depth, SeatConfig, Settings};

#[derive(Debug)]
pub struct Panel {
    pub seats: Vec<Seat>,
    pub selected: usize,
    pub depth: Depth,
}

#[derive(Debug)]
pub struct Seat {
    pub name: String,
    pub model: String,
    pub is_in: bool,
    pub readiness: Readiness,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Readiness {
    Unknown,
    /// Nothing is missing on our side. No request has been sent.
    Ready,
    Unusable(Problem),
}

impl Panel {
    pub(super) fn new(seats: &[SeatConfig], settings: &Settings) -> Self {
        let seats = seats.iter().map(|seat| Seat {
            name: seat.name.clone(),
            model: seat.model.clone(),
            is_in: settings.reviewers.is_empty() || settings.reviewers.contains(&seat.name),
            readiness: Readiness::Unknown,
        });
        Self { seats: seats.collect(), selected: 0, depth: settings.depth }
    }

    pub fn reviewers(&self) -> Vec<String> {
        self.seats.iter().filter(|seat| seat.is_in).map(|seat| seat.name.clone()).collect()
    }

    pub(super) fn toggle_seat(&mut self) {
        if let Some(seat) = self.seats.get_mut(self.selected) {
            seat.is_in = !seat.is_in;
        }
    }

    pub(super) fn cycle_depth(&mut self) {
        let mut after = Depth::ALL.into_iter().cycle().skip_while(|depth| *depth != self.depth);
        self.depth = after.nth(1).unwrap_or_default();
    }

    pub(super) fn learn_readiness(&mut self, problems: Vec<Option<Problem>>) {
        for (seat, problem) in self.seats.iter_mut().zip(problems) {
            seat.readiness = problem.map_or(Readiness::Ready, Readiness::Unusable);
        }
    }
}
