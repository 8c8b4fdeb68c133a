//! The slow work behind the start screen and the stats. All of it runs off the drawing thread.

use std::sync::Arc;

use super::files::read_patch;
use crate::app::{Answer, Problem, Query, Request, Subject, Survey};
use crate::config::{ConfigDraft, Settings};
use crate::forge::{Connection, ListedPull};
use crate::git::{self, Change, GitError, Repo, Target};
use crate::providers::{Addition, Registry};
use crate::review::stats::{ThreadSearch, Threads};
use crate::review::{self, Launch, Prepared, SetupError};

const MOST_COMMITS: usize = 1_000;

pub fn answer(query: Query, launch: &Launch) -> Answer {
    let repo = &launch.repo;
    let problem = |error: GitError| Problem::new(&error, error.hint());
    match query {
        Query::Survey => Answer::Survey(survey(repo).map_err(problem)),
        Query::Readiness => {
            let mut models = launch.models.clone();
            let mut problem = |label| models.model(label).err().map(|error| Problem::new(&error, error.hint()));
            Answer::Readiness(launch.models.seats().iter().map(|seat| (seat.clone(), problem(&seat.model))).collect())
        }
        Query::Outline(target) => {
            let outline = outline(repo, &target).map_err(problem);
            Answer::Outline(target, outline)
        }
        Query::Plan(request) => {
            let plan = prepare(request.clone(), launch).map(|prepared| Arc::clone(&prepared.plan));
            Answer::Plan(request, plan.map_err(|refusal| refusal.problem()))
        }
        Query::Distances(tips) => {
            Answer::Distances(tips.into_iter().map(|tip| (tip, repo.ahead_of(tip).ok())).collect())
        }
    }
}

fn survey(repo: &Repo) -> Result<Survey, GitError> {
    Ok(Survey {
        branch: repo.current_branch()?,
        likely_base: repo.likely_base()?,
        branches: repo.branches()?,
        commits: repo.commits(MOST_COMMITS)?,
    })
}

fn outline(repo: &Repo, target: &Target) -> Result<Change, GitError> {
    let folder = tempfile::tempdir()?;
    let (mut change, _) = git::collect(repo, target, folder.path())?;
    change.files.iter_mut().for_each(|file| file.hunks = Vec::new());
    Ok(change)
}

/// The launch as it stands once the addition is in the config file.
pub fn add(addition: &Addition, launch: &Launch) -> Result<Launch, Problem> {
    let config = Arc::new(addition.save(&launch.dirs).map_err(|error| Problem::new(&error, error.hint()))?);
    Ok(Launch { models: Registry::new(Arc::clone(&config)), config, ..launch.clone() })
}

pub fn keep_theme(name: &str, launch: &Launch) -> Result<(), Problem> {
    let saved = ConfigDraft::open(&launch.dirs).and_then(|mut draft| {
        draft.set(&["defaults"], "theme", name);
        draft.save()
    });
    saved.map(drop).map_err(|error| Problem::new(&error, error.hint()))
}

/// Why a review cannot be prepared.
pub enum Refusal {
    Setup(SetupError),
    Patch(Problem),
}

impl Refusal {
    pub fn problem(&self) -> Problem {
        match self {
            Self::Setup(error) => Problem::new(error, error.hint()),
            Self::Patch(problem) => problem.clone(),
        }
    }
}

pub fn prepare(request: Request, launch: &Launch) -> Result<Prepared, Refusal> {
    let Request { purpose, subject, reviewers, depth, instructions } = request;
    let launch = match subject {
        Subject::Session(session, intent) => return review::reopen(launch, &session, intent).map_err(Refusal::Setup),
        Subject::Again(session) => return review::review_again(launch, &session).map_err(Refusal::Setup),
        Subject::Target(target) => Launch { target, pull: None, ..launch.clone() },
        Subject::PatchFile(path) => {
            Launch { target: read_patch(&path).map_err(Refusal::Patch)?, pull: None, ..launch.clone() }
        }
        Subject::Pull(address) => Launch { pull: Some(address), ..launch.clone() },
        Subject::NamedPull(typed) => of_pull(&typed, launch).map_err(Refusal::Setup)?,
    };
    // The whole panel is asked for as the command line asks for it, so that both draw up the same plan.
    let is_everyone = launch.settings.reviewers.is_empty() && reviewers.len() == launch.models.seats().len();
    let reviewers = if is_everyone { Vec::new() } else { reviewers };
    let settings = Settings { reviewers, depth, instructions, ..launch.settings.clone() };
    review::prepare(&Launch { purpose, settings, resume: None, ..launch }).map_err(Refusal::Setup)
}

fn of_pull(typed: &str, launch: &Launch) -> Result<Launch, SetupError> {
    let address = review::pull_address(typed, &launch.forges, || Ok(launch.repo.clone()))?;
    let repo = review::repo_for(&address.project, Some(launch.repo.clone()), &launch.forges, &launch.dirs)?;
    Ok(Launch { repo, pull: Some(address), ..launch.clone() })
}

/// Those that ask a forge do not block, so that leaving need not wait for a slow one.
pub async fn open_pulls(launch: Arc<Launch>) -> Result<Vec<ListedPull>, SetupError> {
    Ok(connect(launch).await?.forge.open_pulls().await?)
}

/// Of any time, so that another period needs no second reading.
pub async fn threads(launch: Arc<Launch>, search: ThreadSearch) -> Result<Threads, SetupError> {
    let root = launch.repo.root.clone();
    Ok(Threads::read(&connect(launch).await?, root, &search, None).await?)
}

async fn connect(launch: Arc<Launch>) -> Result<Connection, SetupError> {
    let connect = move || Ok(launch.forges.connect(&review::project_of(&launch.repo, &launch.forges)?)?);
    let connected = tokio::task::spawn_blocking(connect).await;
    connected.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
