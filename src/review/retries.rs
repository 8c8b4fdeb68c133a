//! Which failures stand, and which have had another try.

use super::{Member, Review, SeatId, SeatState, Turn};

impl Review {
    /// Whether the turn came after the review was last resumed, and after its seat was last called back.
    pub(super) fn is_current(&self, turn: &Turn) -> bool {
        let recall = match turn.member {
            Member::Seat(seat) => self.recalls.get(&seat),
            _ => None,
        };
        turn.id >= *recall.unwrap_or(&self.first_current_turn)
    }

    /// The planned turns that are current.
    pub(super) fn current_turns(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().filter(|turn| self.is_current(turn) && !turn.task.is_aside())
    }

    /// Whether the seat is at rest, with work that failed or was stopped.
    pub fn has_failed(&self, seat: SeatId) -> bool {
        let turns = || self.current_turns().filter(|turn| turn.member == Member::Seat(seat));
        !turns().any(Turn::is_running)
            && match self.seat_state(seat) {
                SeatState::Reading { .. } => false,
                SeatState::Failed(_) => true,
                SeatState::Finished => turns().last().is_some_and(|turn| turn.failure().is_some()),
            }
    }

    pub(super) fn failed_linters(&self) -> impl Iterator<Item = Member> {
        let has_failed = |it: &Member| self.current_turns().any(|turn| turn.member == *it && turn.failure().is_some());
        self.plan.linter_ids().map(Member::Linter).filter(has_failed)
    }

    /// Whether the running review can give the seat another try. After the verdict, or for a whole repository, the session must be reopened.
    pub fn can_recall(&self, seat: SeatId) -> bool {
        self.survey().is_none() && self.has_failed(seat) && self.judged.is_none() && self.halt.is_none()
    }

    pub(super) fn was_recalled(&self, seat: SeatId) -> bool {
        self.recalls.contains_key(&seat)
    }

    pub(super) fn recall(&mut self, seat: SeatId) {
        self.recalls.insert(seat, self.next_turn);
        self.readings.retain(|(reader, _), reading| *reader != seat || reading.failure.is_none());
    }
}
