//! Another try for what failed: by the running review where it can, and else by opening its session again.

use super::{Pane, ReviewScreen, Step};
use crate::review::{Command, Intent, Member, SeatId, Verdict};

impl ReviewScreen {
    fn recallable(&self) -> impl Iterator<Item = SeatId> {
        self.review.plan.seat_ids().filter(|seat| self.is_running() && self.review.can_recall(*seat))
    }

    fn has_unfinished_work(&self) -> bool {
        let review = &self.review;
        let last_failed = |member| {
            review.turns_of(member).rfind(|turn| !turn.task.is_aside()).is_some_and(|turn| turn.failure().is_some())
        };
        review.halt.is_some()
            || review.verdict().is_none_or(|verdict| verdict == Verdict::Incomplete)
            || review.plan.workers().any(last_failed)
            || review.plan.seat_ids().any(|seat| review.has_failed(seat))
    }

    pub(super) fn retry_all_obstacle(&self) -> Option<&'static str> {
        match self.is_running() {
            _ if self.review.is_held => Some("The review has not started."),
            true if self.recallable().next().is_some() => None,
            true if self.review.plan.seat_ids().any(|seat| self.review.has_failed(seat)) => {
                Some("The review is ending. Retry once it has.")
            }
            false if self.has_unfinished_work() => None,
            _ => Some("No seat failed or was stopped."),
        }
    }

    pub(super) fn retry_all(&self) -> Step {
        match self.is_running() {
            true => Step::Send(self.recallable().map(|seat| Command::RetrySeat { seat }).collect()),
            false => Step::Resume(self.review.session.clone(), Intent::RetryAll),
        }
    }

    pub(super) fn retry_seat(&self) -> Result<Step, &'static str> {
        let Pane::Transcript(Member::Seat(seat)) = self.live.focus() else {
            return Err("Go to a seat's pane first.");
        };
        match self.is_running() {
            _ if !self.review.has_failed(seat) => Err("That seat has not failed or been stopped."),
            false if self.is_posting() => Err("Wait until posting has ended."),
            true if self.review.can_recall(seat) => Ok(Step::Send(vec![Command::RetrySeat { seat }])),
            true => Err("The review is ending. Retry once it has."),
            false => Ok(Step::Resume(self.review.session.clone(), Intent::RetrySeat(seat))),
        }
    }
}
