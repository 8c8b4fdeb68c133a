//! Keeps the last review of a branch, work tree or pull request on this machine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Launch;
use crate::git::{Change, Target};
use crate::review::Review;
use crate::review::last_review::{LastReview, ReadFile};
use crate::review::posting::Ledger;
use crate::review::quotes::Code;
use crate::store::Cache;
use crate::text::Digest;

/// The reviews of one change by one panel.
pub struct Lineage {
    cache: Cache,
    key: Digest,
    /// Of the code now under review.
    state: Digest,
    /// What this review builds on.
    pub earlier: Option<LastReview>,
    /// What a review of this very code has worked out.
    parsed: BTreeMap<String, ReadFile>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    latest: LastReview,
    /// What `latest` built on. Reviewing the same code again builds on it too, so it plans the same calls and finds them finished.
    earlier: Option<LastReview>,
}

impl Lineage {
    /// `None` for what has no next review. `setup` is of the panel, prompts and rules.
    pub fn of(
        launch: &Launch,
        ledger: Option<&Ledger>,
        change: &Change,
        setup: &Digest,
        state: &Digest,
    ) -> Option<Self> {
        let key = match (&launch.pull, &launch.target) {
            _ if !launch.purpose.is_review() || change.is_whole_repository => return None,
            // A pull request is the same one after a merge from its base.
            (Some(address), _) => Digest::of(&(address, setup)),
            // One patch is not an edit of the last, and what is said before an interactive review changes what it is asked.
            (None, target) if launch.interactive || matches!(target, Target::Patch { .. }) => return None,
            (None, _) => Digest::of(&(launch.repo.root.to_string_lossy(), &change.title, change.base, setup)),
        };
        let (cache, state, afresh) =
            (Cache::at(launch.dirs.last_reviews()), state.clone(), launch.reanalyze || launch.interactive);
        let posted = ledger.and_then(|ledger| ledger.last_review(Some(setup).filter(|_| !afresh)));
        let (earlier, parsed) = match cache.get::<Stored>(&key).filter(|_| !afresh) {
            Some(Stored { latest, earlier }) if latest.state == state => (earlier, latest.files),
            stored => (posted.or(stored.map(|stored| stored.latest)), BTreeMap::new()),
        };
        Some(Self { cache, key, state, earlier, parsed })
    }

    /// Blocks.
    pub fn remember(self, review: &Review, code: &Code) {
        self.cache.put(
            &self.key,
            &Stored { latest: LastReview::of(review, code, self.state, self.parsed), earlier: self.earlier },
        );
    }
}
