//! Turns a pull request's number or address into a change on this machine.

use std::sync::Arc;

use super::{Launch, RulesFrom, SetupError};
use crate::config::Dirs;
use crate::forge::{Connection, ForgeError, Forges, Project, Pull, PullAddress, PullNumber};
use crate::git::{Change, ObjectId, Remark, Repo, Source, Target, Wanted};
use crate::review::posting::{self, Ledger, Posting};
use crate::review::purpose::{Description, PostedQuiz};
use crate::text::{Digest, comment, one_line, secrets, truncate};

/// The project of a repository's remote.
pub fn project_of(repo: &Repo, forges: &Forges) -> Result<Project, SetupError> {
    let as_written = forges.project_of(&repo.remotes()?);
    let found =
        as_written.or_else(|error| forges.project_of(&repo.rewritten_remotes().unwrap_or_default()).or(Err(error)));
    Ok(found?.0)
}

fn remote_for(repo: &Repo, project: &Project, forges: &Forges) -> Option<String> {
    (forges.remote_for(project, &repo.remotes().ok()?))
        .or_else(|| forges.remote_for(project, &repo.rewritten_remotes().ok()?))
}

/// Reads `482`, `#482`, `!482` or the address of a pull request's page. Asks no forge.
pub fn pull_address(
    typed: &str,
    forges: &Forges,
    here: impl FnOnce() -> Result<Repo, SetupError>,
) -> Result<PullAddress, SetupError> {
    let typed = typed.trim();
    match typed.trim_start_matches(['#', '!']).parse() {
        Ok(number) => Ok(PullAddress { project: project_of(&here()?, forges)?, number: PullNumber(number) }),
        Err(_) if typed.contains("/pull") || typed.contains("/merge_requests") || typed.contains("://") => {
            Ok(forges.pull_at(typed)?)
        }
        Err(_) => Err(SetupError::NotAPull { typed: typed.to_owned() }),
    }
}

/// The open pull request of the current branch, if there is just one. Blocks.
pub fn pull_of_branch(
    repo: &Repo,
    forges: &Forges,
    runtime: &tokio::runtime::Handle,
) -> Result<Option<PullAddress>, SetupError> {
    let (project, branch) = (project_of(repo, forges)?, repo.current_branch()?);
    let open = runtime.block_on(connect(repo, &project, forges)?.forge.open_pulls())?;
    // A fork's branch may have the same name and be anyone's.
    let ours: Vec<_> = open.iter().filter(|pull| Some(&pull.head_branch) == branch.as_ref() && !pull.is_fork).collect();
    Ok(ours.first().filter(|_| ours.len() == 1).map(|pull| PullAddress { project, number: pull.number }))
}

/// `here` if it is a clone of the project, and otherwise a repository of our own in the cache.
pub fn repo_for(project: &Project, here: Option<Repo>, forges: &Forges, dirs: &Dirs) -> Result<Repo, SetupError> {
    if let Some(repo) = here.filter(|repo| remote_for(repo, project, forges).is_some()) {
        return Ok(repo);
    }
    let name = project.path.rsplit('/').next().unwrap_or_default().replace(|c: char| !c.is_alphanumeric(), "-");
    Ok(Repo::keep_at(&dirs.clones().join(Digest::of(project).to_string()).join(name))?)
}

pub struct OpenPull {
    pub pull: Arc<Pull>,
    pub connection: Connection,
    pub ledger: Ledger,
    pub target: Target,
    /// The commit whose rule files judge it, if that is not its base.
    pub rules: Option<ObjectId>,
    pub quiz: Option<PostedQuiz>,
    remarks: Vec<Remark>,
}

impl OpenPull {
    /// Blocks.
    pub fn open(launch: &Launch, PullAddress { project, number }: &PullAddress) -> Result<Self, SetupError> {
        let connection = connect(&launch.repo, project, &launch.forges)?;
        if launch.posting == Posting::Unattended {
            connection.require_token()?;
        }
        let Connection { forge, clone_url, git_authorization, .. } = connection.clone();
        let (pull, remarks, quiz, ledger) = launch.runtime.block_on(async {
            // If both fail, the first says best why.
            let (pull, conversation) = tokio::join!(forge.pull(*number), forge.conversation(*number));
            let (pull, conversation) = (masked(pull?), conversation?);
            let remarks = posting::remarks(&conversation);
            let quiz = posting::quiz::posted(&conversation.notes, &pull);
            let ledger = Ledger::of(conversation, &*forge).await;
            Ok::<_, ForgeError>((pull, remarks, quiz, ledger))
        })?;
        if launch.posting == Posting::Unattended && ledger.has_own_draft && launch.purpose.is_review() {
            return Err(ForgeError::PendingReview.into());
        }

        // With a token nothing asks for a passphrase, so that way comes first.
        let has_token = git_authorization.is_some();
        let mut sources: Vec<_> =
            remote_for(&launch.repo, project, &launch.forges).map(Source::Remote).into_iter().collect();
        let by_url = Source::Url { url: clone_url, authorization: git_authorization };
        sources.insert(if has_token { 0 } else { sources.len() }, by_url);
        let wanted = Wanted {
            // With the branch, or after a change of base the old one's tip would hide what it holds from the review.
            name: format!("{}/{number}", &Digest::of(&(project, &pull.base_branch)).to_string()[..8]),
            head: pull.head,
            head_ref: &pull.head_ref,
            base: pull.base,
            base_branch: &pull.base_branch,
        };
        let base = launch.repo.fetch_change(&wanted, &sources)?;
        let by_default_branch = launch.rules_from == RulesFrom::DefaultBranch;
        let rules =
            by_default_branch.then(|| launch.repo.fetch_default_branch(&wanted.name, &sources[0])).transpose()?;
        let title = format!("#{number} {} → {}", truncate(&one_line(&pull.title), 100), pull.base_branch);
        Ok(Self {
            target: Target::Between { title, base, head: pull.head },
            rules,
            pull: Arc::new(pull),
            connection,
            ledger,
            remarks,
            quiz,
        })
    }

    pub fn describe(&mut self, change: &mut Change) {
        let Pull { title, description, is_open, .. } = &*self.pull;
        let description =
            Some(comment::visible(&Description::authors_part(description))).filter(|text| !text.is_empty());
        let rest = Some(description.as_ref().unwrap_or(&change.description)).filter(|rest| rest.trim() != title);
        change.description = format!("{title}\n\n{}", rest.map_or("", String::as_str));
        change.remarks = std::mem::take(&mut self.remarks);
        change.notes.append(&mut self.ledger.notes);
        change.notes.extend((!is_open).then(|| "This pull request is no longer open.".to_owned()));
    }
}

/// Blocks.
pub fn connect(repo: &Repo, project: &Project, forges: &Forges) -> Result<Connection, ForgeError> {
    // A remote is what vouches for a host that the config does not name.
    remote_for(repo, project, forges);
    forges.connect(project)
}

fn masked(pull: Pull) -> Pull {
    let [title, description] = [&pull.title, &pull.description].map(|text| secrets::mask(text).into_owned());
    Pull { title, description, ..pull }
}
