//! Whether a saved event fits the review that it is read into. Plans point at seats, shards and files by their places, so
//! a damaged number would otherwise be met much later, by whatever looks one up.

use super::{Event, Member, Plan, Review, SeatId};
use crate::git::Change;

impl Review {
    pub(super) fn admits(&self, event: &Event) -> bool {
        let has_seat = |seat: &SeatId| seat.0 < self.plan.seats.len();
        match event {
            Event::ReviewStarted { change, plan, .. } => self.session.is_empty() && plan.fits(change),
            Event::FeaturesGrouped { plan } | Event::FeaturesChosen { plan } => {
                plan.seats == self.plan.seats && plan.fits(&self.change)
            }
            Event::ShardRead { seat, shard, .. } => has_seat(seat) && shard.0 < self.plan.shards.len(),
            Event::TurnStarted { member: Member::Seat(seat), .. } | Event::SeatRecalled { seat } => has_seat(seat),
            Event::BatchStarted { batch } | Event::BatchFinished { batch, .. } => self.plan.batch(*batch).is_some(),
            _ => true,
        }
    }
}

impl Plan {
    fn fits(&self, change: &Change) -> bool {
        self.shards.iter().flat_map(|shard| &shard.readers).all(|seat| seat.0 < self.seats.len())
            && self.survey.as_ref().is_none_or(|survey| survey.fits(change.files.len(), self.shards.len()))
    }
}
