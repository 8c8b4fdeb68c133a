//! Keeps a review of a repository from growing with the files that are done. The findings stay, and the session has it all.

use std::collections::BTreeMap;

use super::BatchId;
use crate::review::{Review, ShardId, Task, Turn, TurnState};

/// So that a pane still has the last few to show.
const RECENT_TURNS: usize = 48;

impl Review {
    /// Whether it is in a batch that finished whole, so that each of its readers read all of it.
    pub(in crate::review) fn is_settled(&self, shard: ShardId) -> bool {
        self.plan.batch_of(shard).is_some_and(|batch| self.survey_state.is_whole(batch))
    }

    fn batch_of(&self, turn: &Turn) -> Option<BatchId> {
        let raised = |id| self.plan.batch_that_raised(self.finding(id)?);
        match &turn.task {
            Task::Read { shard } => self.plan.batch_of(*shard),
            Task::CrossCheck { findings, .. } => raised(*findings.first()?),
            Task::Lint { batch } => *batch,
            Task::Verify { finding } => raised(*finding),
            _ => None,
        }
    }

    /// A resumed review needs the turns of a flawed batch, though not what was said in the finished ones.
    pub(super) fn let_go(&mut self) {
        let mut readings = std::mem::take(&mut self.readings);
        readings.retain(|(_, shard), _| !self.is_settled(*shard));
        self.readings = readings;

        let (mut kept, mut totals) = (Vec::<Turn>::new(), BTreeMap::new());
        for mut turn in std::mem::take(&mut self.turns) {
            let is_old = turn.id.0 + RECENT_TURNS < self.next_turn.0 && !turn.is_running();
            let batch = self.batch_of(&turn).filter(|_| is_old);
            if turn.task == Task::EarlierBatches || batch.is_some_and(|batch| self.survey_state.is_whole(batch)) {
                let place = *totals.entry(turn.member).or_insert_with(|| {
                    let total = Turn::new(turn.id, turn.member, Task::EarlierBatches, turn.started);
                    kept.push(Turn { state: TurnState::Finished { reused: false }, ..total });
                    kept.len() - 1
                });
                kept[place].usage += turn.usage;
                kept[place].updated = kept[place].updated.max(turn.updated);
                continue;
            }
            if batch.is_some() && turn.is_finished() {
                turn.entries = Vec::new();
            }
            kept.push(turn);
        }
        self.turns = kept;
    }
}
