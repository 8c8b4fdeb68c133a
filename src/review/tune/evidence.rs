//! What people made of a period's findings, by the change that each was raised on.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::TuneError;
use crate::config::{Dirs, RepoConfig, Severity};
use crate::context::Rules;
use crate::git::{self, Change, ChangedFile, GitError, ObjectId, Repo, Side, Snapshot, Target, Unreadable};
use crate::providers::Trust;
use crate::review::FindingId;
use crate::review::eval::{Case, Known, MIN_CASES, MIN_DIFFERING, Place};
use crate::review::stats::{self, Fate, Filter, Outcome, Raiser};
use crate::store::SavedSession;

/// A person's word on a finding. One that was skipped, or posted with nobody looking, has none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Dismissed,
    /// Queued or fixed.
    Accepted,
    /// A person had to add it.
    Missed,
}

impl Ruling {
    fn of(outcome: &Outcome) -> Option<Self> {
        match outcome.raised_by[..] {
            // No rule bears on the search for keys.
            [Raiser::KeyScan] => None,
            [Raiser::User] => (outcome.fate != Fate::Dismissed).then_some(Self::Missed),
            _ if outcome.fate == Fate::Dismissed => Some(Self::Dismissed),
            _ => outcome.is_accepted.then_some(Self::Accepted),
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Dismissed => "dismissed",
            Self::Accepted => "accepted",
            Self::Missed => "missed",
        }
    }
}

/// A finding with a ruling.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// The name of its change, as a case.
    pub change: String,
    pub session: String,
    pub finding: FindingId,
    pub ruling: Ruling,
    /// Why it was dismissed.
    pub reason: Option<String>,
    pub severity: Severity,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub quote: Option<String>,
    pub title: String,
    pub body: String,
}

impl Lesson {
    pub fn known(&self) -> Known {
        Known { path: self.path.clone(), line: self.line, description: format!("{}\n{}", self.title, self.body) }
    }
}

pub(super) struct PastChange {
    pub name: String,
    place: Place,
    pub lessons: Vec<Lesson>,
}

impl PastChange {
    pub fn case(&self) -> Case {
        let (wrong, right): (Vec<_>, _) = self.lessons.iter().partition(|lesson| lesson.ruling == Ruling::Dismissed);
        let [false_findings, bugs] = [wrong, right].map(|lessons| lessons.into_iter().map(Lesson::known).collect());
        Case { name: self.name.clone(), place: self.place.clone(), bugs, false_findings }
    }

    pub fn has_other_than(&self, ruling: Ruling) -> bool {
        self.lessons.iter().any(|lesson| lesson.ruling != ruling)
    }
}

/// How much there is to go on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Census {
    pub since: Timestamp,
    pub reviews: usize,
    /// Those with a ruling, which can be reviewed again.
    pub changes: usize,
    /// Those of them with a finding that was dismissed or missed.
    pub faulted_changes: usize,
    pub dismissed: usize,
    pub accepted: usize,
    pub missed: usize,
    /// Findings with a ruling whose change cannot be reviewed again here, or whose file is withheld.
    pub left_out: usize,
    /// A sentence for each session that cannot be read.
    pub damaged: Vec<String>,
}

impl Census {
    /// With less, no trial could tell a gain from chance.
    pub fn is_enough(&self) -> bool {
        self.changes >= MIN_CASES && self.faulted_changes >= MIN_DIFFERING
    }
}

#[derive(Default)]
pub struct Evidence {
    pub census: Census,
    /// Newest first.
    pub(super) changes: Vec<PastChange>,
    /// Whose rule files count as today's.
    pub(super) tip: Option<ObjectId>,
    /// Those that bear on the findings' files, `.magpie.toml` aside.
    pub(super) other_rules: String,
}

impl Evidence {
    /// Blocks.
    pub fn gather(repo: &Repo, dirs: &Dirs, since: Timestamp) -> Result<Self, TuneError> {
        let filter = Filter { repository: Some(repo.root.clone()), since: Some(since), until: None };
        let outcomes = stats::outcomes(dirs, &filter);
        let damaged = outcomes.skipped.iter().map(|error| format!("Skipped: {error}.")).collect();
        let mut census = Census { since, reviews: outcomes.reviews, damaged, ..Census::default() };
        let Some(tip) = repo.commits(1)?.pop().map(|commit| commit.id) else {
            return Ok(Self { census, ..Self::default() });
        };
        let folder = tempfile::tempdir().map_err(GitError::from)?;
        let nothing = Target::Between { title: String::new(), base: tip, head: tip };
        let (_, today) = git::collect(repo, &nothing, folder.path())?;

        let (mut changes, mut places) = (Vec::<PastChange>::new(), HashMap::new());
        for outcome in outcomes.findings.into_iter().rev() {
            let Some(ruling) = Ruling::of(&outcome) else { continue };
            let is_withheld = |path: &String| matches!(today.read(Side::New, path), Err(Unreadable::Withheld));
            if outcome.path.as_ref().is_some_and(is_withheld) {
                census.left_out += 1;
                continue;
            }
            let place = *places.entry((outcome.base, outcome.head)).or_insert_with(|| {
                changes.push(past_change(repo, dirs, &outcome)?);
                Some(changes.len() - 1)
            });
            let Some(change) = place.map(|place| &mut changes[place]) else {
                census.left_out += 1;
                continue;
            };
            *match ruling {
                Ruling::Dismissed => &mut census.dismissed,
                Ruling::Accepted => &mut census.accepted,
                Ruling::Missed => &mut census.missed,
            } += 1;
            let Outcome {
                session,
                id: finding,
                dismissal_reason: reason,
                severity,
                path,
                line,
                quote,
                title,
                body,
                ..
            } = outcome;
            let name = change.name.clone();
            change.lessons.push(Lesson {
                change: name,
                session,
                finding,
                ruling,
                reason,
                severity,
                path,
                line,
                quote,
                title,
                body,
            });
        }
        census.changes = changes.len();
        census.faulted_changes = changes.iter().filter(|change| change.has_other_than(Ruling::Accepted)).count();
        Ok(Self { census, other_rules: other_rules(today, &changes), changes, tip: Some(tip) })
    }
}

/// `None` for a patch, whole files, and commits that this clone lacks.
fn past_change(repo: &Repo, dirs: &Dirs, outcome: &Outcome) -> Option<PastChange> {
    #[derive(Deserialize)]
    struct Recipe {
        trust: Trust,
    }
    let base = outcome.base.filter(|base| repo.holds(*base))?;
    let head = outcome.head.filter(|head| outcome.includes_uncommitted || repo.holds(*head))?;
    let session = SavedSession::named(&dirs.sessions(), &outcome.session);
    let is_own_work = session.recipe().is_ok_and(|Recipe { trust }| trust == Trust::OwnWork);
    let frozen_in = outcome.includes_uncommitted.then_some(session.folder);
    let place = Place::Reviewed { repository: repo.root.clone(), base, head, frozen_in, is_own_work };
    Some(PastChange { name: outcome.session.clone(), place, lessons: Vec::new() })
}

fn other_rules(mut today: Snapshot, changes: &[PastChange]) -> String {
    let lessons = changes.iter().flat_map(|change| &change.lessons);
    let paths: Vec<_> =
        lessons.filter_map(|lesson| lesson.path.as_deref()).collect::<BTreeSet<_>>().into_iter().collect();
    let files = paths.iter().map(|path| ChangedFile { path: (*path).to_owned(), ..ChangedFile::default() }).collect();
    today.rules = RepoConfig::default();
    Rules::load(&today, &Change { files, ..Change::default() }).for_paths(&paths)
}
