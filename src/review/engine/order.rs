//! What a review was asked to read, and by whom, kept so that the same can be asked of the code as it is later.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Launch, RulesFrom, SetupError};
use crate::config::{Config, Roles, SeatConfig};
use crate::forge::PullAddress;
use crate::git::{Repo, Target};
use crate::providers::Registry;
use crate::review::survey::SurveyRequest;

#[derive(Serialize, Deserialize)]
pub struct Order {
    /// `None` for a patch, whose text is not kept because it may hold a key.
    target: Option<SavedTarget>,
    branch: Option<String>,
    /// The name and model of each seat of the config, or of the command line.
    seats: Vec<(String, String)>,
    #[serde(default)]
    rules_from: RulesFrom,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedTarget {
    Likeliest,
    Branch { base: Option<String>, committed: bool },
    Uncommitted,
    Staged,
    Commit(String),
    Files(Vec<String>),
    Repository { paths: Vec<String>, ignore: Vec<String> },
    Pull(PullAddress),
}

fn seats_of(config: &Config) -> Vec<(String, String)> {
    config.seats.iter().map(|seat| (seat.name.clone(), seat.model.clone())).collect()
}

impl Order {
    pub fn of(launch: &Launch) -> Self {
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_default().to_string_lossy().into_owned();
        let target = match launch.target.clone() {
            Target::Likeliest => Some(SavedTarget::Likeliest),
            Target::Branch { base, committed } => Some(SavedTarget::Branch { base, committed }),
            Target::Uncommitted => Some(SavedTarget::Uncommitted),
            Target::Staged => Some(SavedTarget::Staged),
            Target::Commit(revision) => Some(SavedTarget::Commit(revision)),
            Target::Files(paths) => Some(SavedTarget::Files(paths.iter().map(absolute).collect())),
            Target::Repository { paths, ignore } => {
                Some(SavedTarget::Repository { paths: paths.iter().map(absolute).collect(), ignore })
            }
            Target::Between { base, head, .. } => Some(SavedTarget::Commit(format!("{base}..{head}"))),
            Target::Patch { .. } | Target::Frozen { .. } => None,
        };
        let target = launch.pull.clone().map(SavedTarget::Pull).or(target);
        Self {
            target,
            branch: launch.repo.current_branch().ok().flatten(),
            seats: seats_of(&launch.config),
            rules_from: launch.rules_from,
        }
    }

    /// `launch`, turned to this order in the repository at `root`.
    pub fn repeat(self, root: &Path, launch: &Launch) -> Result<Launch, SetupError> {
        let repo = Repo::discover(root)?;
        let mut pull = None;
        let target = match self.target.ok_or(SetupError::PatchNotKept)? {
            SavedTarget::Pull(address) => {
                pull = Some(address);
                Target::Likeliest
            }
            SavedTarget::Likeliest => Target::Likeliest,
            SavedTarget::Branch { base, committed } => Target::Branch { base, committed },
            SavedTarget::Uncommitted => Target::Uncommitted,
            SavedTarget::Staged => Target::Staged,
            SavedTarget::Commit(revision) => Target::Commit(revision),
            SavedTarget::Repository { paths, ignore } => {
                Target::Repository { paths: paths.into_iter().map(PathBuf::from).collect(), ignore }
            }
            SavedTarget::Files(paths) => Target::Files(paths.into_iter().map(PathBuf::from).collect()),
        };
        let now = repo.current_branch()?;
        if let Some(branch) = self.branch.filter(|branch| pull.is_none() && Some(branch) != now.as_ref()) {
            return Err(SetupError::OtherBranch { branch });
        }
        let launch = Launch {
            repo,
            target,
            pull,
            resume: None,
            rules_from: self.rules_from,
            survey: SurveyRequest::default(),
            ..launch.clone()
        };
        if self.seats == seats_of(&launch.config) {
            return Ok(launch);
        }
        // The code goes to no model that did not have it then, so the roles are chosen from these seats.
        let seat = |(name, model): &(String, String)| {
            let kept = launch.config.seats.iter().find(|seat| (&seat.name, &seat.model) == (name, model));
            kept.cloned().unwrap_or_else(|| SeatConfig::new(name, model))
        };
        let seats = self.seats.iter().map(seat).collect();
        let config = Arc::new(Config { seats, roles: Roles::default(), ..Config::clone(&launch.config) });
        Ok(Launch { models: Registry::new(Arc::clone(&config)), config, ..launch })
    }
}
