//! Where a case's commits are, and how they get onto this machine. Nothing is fetched into a repository of the user's.

use std::path::PathBuf;

use crate::git::{GitError, ObjectId, Repo, Source, Wanted};
use crate::review::{Launch, SetupError};
use crate::store::Cache;
use crate::text::Digest;

/// The change runs from where `head` left `base`. With no base it is `head` against its first parent.
#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    Local {
        repository: PathBuf,
        base: Option<String>,
        head: String,
    },
    Remote {
        url: String,
        base: Option<ObjectId>,
        head: ObjectId,
    },
    /// The address of a pull request's page. Only its commits are read: its comments could give the answer away.
    Pull {
        url: String,
    },
    /// What a saved review read, with the trust that it had then.
    Reviewed {
        repository: PathBuf,
        base: ObjectId,
        head: ObjectId,
        /// The session's folder, if `head` is a tree of uncommitted work that only it holds.
        frozen_in: Option<PathBuf>,
        is_own_work: bool,
    },
}

#[derive(Clone)]
pub(super) struct Opened {
    pub repo: Repo,
    pub base: ObjectId,
    pub head: ObjectId,
    pub frozen_in: Option<PathBuf>,
    /// `None` leaves it to the commits' addresses.
    pub is_own_work: Option<bool>,
}

impl Place {
    /// Blocks.
    pub(super) fn open(&self, launch: &Launch) -> Result<Opened, SetupError> {
        match self {
            Self::Local { repository, base, head } => {
                if !repository.is_dir() {
                    let folder = repository.display().to_string();
                    return Err(GitError::NotARepository { folder }.into());
                }
                let repo = Repo::discover(repository)?;
                let [base, head] = repo.span(base.as_deref(), head)?;
                Ok(Opened { repo, base, head, frozen_in: None, is_own_work: None })
            }
            Self::Reviewed { repository, base, head, frozen_in, is_own_work } => Ok(Opened {
                repo: Repo::discover(repository)?,
                base: *base,
                head: *head,
                frozen_in: frozen_in.clone(),
                is_own_work: Some(*is_own_work),
            }),
            Self::Remote { url, base, head } => fetch_once(launch, url, Digest::of(&(base, head)), |repo| {
                Ok([repo.fetch_commits(url, *base, *head)?, *head])
            }),
            Self::Pull { url } => {
                let address = launch.forges.pull_at(url)?;
                fetch_once(launch, &address.project.url(), Digest::of(&address), |repo| {
                    let connection = launch.forges.connect(&address.project)?;
                    let pull = launch.runtime.block_on(connection.forge.pull(address.number))?;
                    let wanted = Wanted {
                        name: address.number.to_string(),
                        head: pull.head,
                        head_ref: &pull.head_ref,
                        base: pull.base,
                        base_branch: &pull.base_branch,
                    };
                    let source = Source::Url { url: connection.clone_url, authorization: connection.git_authorization };
                    Ok([repo.fetch_change(&wanted, &[source])?, pull.head])
                })
            }
        }
    }
}

/// Remembers the two ends, so that a resumed run asks no server and a later push does not change the case.
fn fetch_once(
    launch: &Launch,
    url: &str,
    key: Digest,
    fetch: impl FnOnce(&Repo) -> Result<[ObjectId; 2], SetupError>,
) -> Result<Opened, SetupError> {
    let folder = launch.dirs.clones().join("eval").join(Digest::of(&url).to_string());
    let (repo, known) = (Repo::keep_at(&folder.join("repository"))?, Cache::at(folder.join("ends")));
    let held = known.get::<[ObjectId; 2]>(&key).filter(|ends| ends.iter().all(|end| repo.holds(*end)));
    let [base, head] = held.map_or_else(|| fetch(&repo), Ok)?;
    known.put(&key, &[base, head]);
    // Anyone can put the user's address on a commit.
    Ok(Opened { repo, base, head, frozen_in: None, is_own_work: Some(false) })
}
