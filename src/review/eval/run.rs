//! Reviews and judges one case after another. One at a time, so that no review's time includes waiting for another.

use tokio_util::sync::CancellationToken;

use super::judge::Docket;
use super::place::Opened;
use super::plan::launch_for;
use super::saved::{Attempts, Entry, Slot};
use super::{EvalError, Evaluation, Variant};
use crate::config::Dirs;
use crate::providers::Model;
use crate::review::{Budget, Command, Consultant, FailureKind, Halt, Handle, Launch, Prepared, Review, prepare};
use crate::store::Agreements;

#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    Fetching {
        case: &'a str,
    },
    /// `number` counts the cases from 1.
    Reviewing {
        number: usize,
        cases: usize,
        case: &'a str,
        variant: &'a str,
    },
    Unscored {
        why: &'a str,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Every case was tried. Some may have failed.
    Finished,
    BudgetSpent,
    Stopped,
}

impl Evaluation {
    /// Does what its saved runs lack. Blocks, so call it outside the runtime.
    pub fn run(&self, stop: &CancellationToken, tell: &mut dyn FnMut(Progress)) -> Result<Ending, EvalError> {
        self.manifest.save(self.dirs())?;
        for Variant { launch, .. } in self.variants.iter().filter(|variant| variant.launch.config.seats.is_empty()) {
            let agreements = Agreements::new(&launch.dirs);
            self.outlook
                .new_recipients
                .iter()
                .try_for_each(|to| agreements.add(to))
                .map_err(|cause| self.unsaved(cause))?;
        }
        let cases = self.manifest.cases.len();
        for ((entry, opened), number) in self.manifest.cases.iter().zip(&self.opened).zip(1..) {
            let (Ok(slots), Some((change, judge))) = (&entry.slots, opened) else {
                continue;
            };
            // Every variant has a case before any has the next, so a run that ends early still has pairs.
            for (slot, variant) in slots.iter().zip(&self.variants) {
                if stop.is_cancelled() {
                    return Ok(Ending::Stopped);
                }
                let lock = slot.lock(self.dirs()).map_err(|cause| self.unsaved(cause))?;
                let _held = lock.ok_or_else(|| EvalError::InUse { name: entry.name.clone() })?;
                let (dirs, mut ending) = (slot.review_dirs(self.dirs()), Ending::Finished);
                if Attempts::read(&dirs).whole().is_err() {
                    tell(Progress::Reviewing { number, cases, case: &entry.name, variant: &variant.name });
                    ending = review(self.prepare(variant, change, dirs.clone())?, &variant.launch, stop);
                }
                let why = match Attempts::read(&dirs).whole() {
                    Ok(review) => {
                        ending = self.judge_review(review, entry, slot, change, judge, stop)?;
                        Docket::new(&slot.judge_dirs(self.dirs()), entry, review).matches().err()
                    }
                    Err(why) => Some(why),
                };
                if ending != Ending::Finished {
                    return Ok(ending);
                }
                // Said at once, since a wrong key fails every case while the other seats go on costing.
                why.iter().for_each(|why| tell(Progress::Unscored { why }));
            }
        }
        Ok(Ending::Finished)
    }

    /// The judge's model, for another question. Its calls are saved under `dirs`, and `budget` pays for them.
    pub fn consultant(&self, dirs: Dirs, budget: Budget) -> Result<Consultant, EvalError> {
        let (change, judge) = self.first_opened();
        let launch = Launch { shared_budget: Some(budget), ..launch_for(&self.variants[0].launch, change, dirs) };
        Ok(prepare(&launch)?.consult(judge.clone()))
    }

    fn dirs(&self) -> &Dirs {
        &self.variants[0].launch.dirs
    }

    fn unsaved(&self, cause: std::io::Error) -> EvalError {
        EvalError::Unsaved { folder: self.dirs().evals(), cause }
    }

    fn prepare(&self, variant: &Variant, change: &Opened, dirs: Dirs) -> Result<Prepared, EvalError> {
        Ok(prepare(&Launch { shared_budget: Some(self.budget.clone()), ..launch_for(&variant.launch, change, dirs) })?)
    }

    fn judge_review(
        &self,
        review: &Review,
        entry: &Entry,
        slot: &Slot,
        change: &Opened,
        judge: &Model,
        stop: &CancellationToken,
    ) -> Result<Ending, EvalError> {
        let (dirs, first) = (slot.judge_dirs(self.dirs()), &self.variants[0]);
        let docket = Docket::new(&dirs, entry, review);
        if docket.matches().is_ok() {
            return Ok(Ending::Finished);
        }
        let judge = self.prepare(first, change, dirs)?.consult(judge.clone());
        Ok(match first.launch.runtime.block_on(docket.hear(&judge, stop)).map_err(|failure| failure.kind) {
            Err(FailureKind::OverBudget) => Ending::BudgetSpent,
            Err(FailureKind::Stopped) => Ending::Stopped,
            _ => Ending::Finished,
        })
    }
}

fn review(prepared: Prepared, launch: &Launch, stop: &CancellationToken) -> Ending {
    let Handle { commands, mut events } = prepared.start(&launch.runtime);
    let mut review = Review::default();
    launch.runtime.block_on(async {
        while let Some(Some(record)) = stop.run_until_cancelled(events.recv()).await {
            review.apply(&record);
        }
        commands.send(Command::Stop).ok();
        while events.recv().await.is_some() {}
    });
    match review.halt {
        _ if stop.is_cancelled() => Ending::Stopped,
        Some(Halt::BudgetSpent) => Ending::BudgetSpent,
        _ => Ending::Finished,
    }
}
