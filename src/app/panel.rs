//! The start screen's choice of seats and depth.

use super::Problem;
use crate::config::{Depth, SeatConfig, Settings};

#[derive(Debug)]
pub struct Panel {
    pub seats: Vec<Seat>,
    pub selected: usize,
    pub depth: Depth,
    /// With no seats in the config, until discovery has answered.
    pub is_searching: bool,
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
        let is_searching = seats.is_empty();
        let seats = seats.iter().map(|seat| Seat {
            name: seat.name.clone(),
            model: seat.model.clone(),
            is_in: settings.reviewers.is_empty() || settings.reviewers.contains(&seat.name),
            readiness: Readiness::Unknown,
        });
        Self { seats: seats.collect(), selected: 0, depth: settings.depth, is_searching }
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

    pub(super) fn learn_readiness(&mut self, seats: Vec<(SeatConfig, Option<Problem>)>) {
        let is_out = |name: &str| self.seats.iter().any(|seat| seat.name == name && !seat.is_in);
        let seats = seats.into_iter().map(|(SeatConfig { name, model, .. }, problem)| Seat {
            is_in: !is_out(&name),
            name,
            model,
            readiness: problem.map_or(Readiness::Ready, Readiness::Unusable),
        });
        (self.seats, self.is_searching) = (seats.collect(), false);
    }

    /// Whether there is no seat, and none was found.
    pub fn is_vacant(&self) -> bool {
        self.seats.is_empty() && !self.is_searching
    }
}
