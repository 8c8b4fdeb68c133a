//! What an evaluation keeps. A review's folder is named for its change and panel, so any evaluation that asks for the
//! same review finds it done.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{EvalError, Known};
use crate::config::Dirs;
use crate::providers::Usage;
use crate::review::sessions::{self, SessionError};
use crate::review::{Halt, Review, SeatState, Stage, Task};
use crate::store::{Cache, SavedSession, create_private_folder};
use crate::text::Digest;

/// Which reviews make up an evaluation. Renaming a field breaks saved ones.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub judge: String,
    pub variants: Vec<String>,
    pub cases: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub bugs: Vec<Known>,
    pub false_findings: Vec<Known>,
    /// One for each variant, or why the case cannot be reviewed.
    pub slots: Result<Vec<Slot>, String>,
}

/// One panel's review of one change, and one judge's reading of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    pub review: Digest,
    pub judging: Digest,
}

impl Manifest {
    pub fn id(&self) -> String {
        Digest::of(self).short()
    }

    pub fn save(&self, dirs: &Dirs) -> Result<(), EvalError> {
        let saved = Cache::at(dirs.evals()).write(&Digest::of(&self.id()), self);
        saved.map_err(|cause| EvalError::Unsaved { folder: dirs.evals(), cause })
    }

    pub fn load(dirs: &Dirs, id: &str) -> Result<Self, EvalError> {
        Cache::at(dirs.evals()).get(&Digest::of(&id)).ok_or_else(|| EvalError::Unknown { id: id.to_owned() })
    }
}

impl Slot {
    fn folder(&self, dirs: &Dirs) -> PathBuf {
        dirs.evals().join("reviews").join(self.review.to_string())
    }

    pub fn review_dirs(&self, dirs: &Dirs) -> Dirs {
        dirs.apart(&self.folder(dirs))
    }

    pub fn judge_dirs(&self, dirs: &Dirs) -> Dirs {
        dirs.apart(&self.folder(dirs).join("judges").join(self.judging.to_string()))
    }

    /// `None` if another process holds it.
    pub fn lock(&self, dirs: &Dirs) -> io::Result<Option<File>> {
        create_private_folder(&self.folder(dirs))?;
        let file = File::create(self.folder(dirs).join("lock"))?;
        Ok((!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(file))
    }
}

/// The sessions of one folder, newest first. Each reuses the finished calls of those before it.
pub struct Attempts {
    pub reviews: Vec<Review>,
    pub damaged: Vec<SessionError>,
}

impl Attempts {
    pub fn read(dirs: &Dirs) -> Self {
        let (mut reviews, mut damaged) = (Vec::new(), Vec::new());
        for session in SavedSession::all(&dirs.sessions()) {
            match sessions::load(dirs, &session.id) {
                Ok(review) => reviews.push(review),
                Err(error) => damaged.push(error),
            }
        }
        Self { reviews, damaged }
    }

    pub fn usage(&self) -> Usage {
        self.reviews.iter().map(Review::usage).sum()
    }

    /// The review that can be scored, or why there is none.
    pub fn whole(&self) -> Result<&Review, String> {
        self.reviews.iter().find(|review| shortfall(review).is_none()).ok_or_else(|| {
            let damage = || self.damaged.first().map(SessionError::to_string);
            self.reviews.first().and_then(shortfall).or_else(damage).unwrap_or_else(|| "not run".to_owned())
        })
    }
}

/// Stricter than a verdict: without one of its seats, linters or checks, it is not the panel that was to be measured.
fn shortfall(review: &Review) -> Option<String> {
    match review.halt {
        Some(Halt::BudgetSpent) => return Some("the budget ran out".to_owned()),
        Some(Halt::Stopped) => return Some("it was stopped".to_owned()),
        _ if review.stage != Stage::Done => return Some("it was cut short".to_owned()),
        Some(Halt::SeatFailed) | None => {}
    }
    let seat = review.plan.seat_ids().find_map(|seat| match review.seat_state(seat) {
        SeatState::Failed(failure) => Some(format!("{} failed: {failure}", review.plan.seats[seat.0].name)),
        _ => None,
    });
    let mut checks =
        review.turns.iter().filter(|turn| matches!(turn.task, Task::CrossCheck { .. } | Task::Verify { .. }));
    let check = || {
        checks.find_map(|turn| {
            Some(format!("a check by {} failed: {}", review.plan.name_of(turn.member), turn.failure()?))
        })
    };
    let linter = || {
        let mut runs = review.turns.iter().filter(|turn| matches!(turn.task, Task::Lint { .. }));
        runs.find_map(|turn| Some(format!("{} failed: {}", review.plan.name_of(turn.member), turn.failure()?)))
    };
    let is_read = review.halt.is_none() && review.coverage.unreviewed() == 0 && review.coverage.reviewed() > 0;
    seat.or_else(linter).or_else(check).or_else(|| (!is_read).then(|| review.coverage.to_string()))
}
