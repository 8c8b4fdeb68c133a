//! Azure DevOps, hosted and on premises.

mod wire;

use async_trait::async_trait;
use reqwest::Method;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use self::wire::{Change, Changes, CommentThread, ConnectionData, Iteration, List, PullRequest};
use super::address::{escaped, escaped_path};
use super::http::{Answer, Extent, Http, clean};
use super::{
    Account, Comment, CommitState, CommitStatus, Conversation, Forge, ForgeError, HunkSpan, Hunks, ListedPull,
    MOST_LISTED, NewThread, Project, Pull, PullNumber, RecentPull, Thread,
};

const VERSION: &str = "api-version=7.1";
const PAGE: usize = 100;

pub(super) struct Azure {
    project: Project,
    http: Http,
    viewer: OnceCell<Account>,
}

/// The address of the team project, and the name of the repository in it.
fn parts(project: &Project) -> (String, String) {
    let project = project.in_usual_form();
    let (team_project, repository) = project.path.split_once("/_git/").unwrap_or_default();
    (format!("{}/{}", project.site, escaped_path(team_project)), escaped(repository))
}

impl Azure {
    pub fn api(project: &Project) -> String {
        let (team_project, repository) = parts(project);
        format!("{team_project}/_apis/git/repositories/{repository}")
    }

    pub fn new(project: Project, http: Http) -> Self {
        Self { project, http, viewer: OnceCell::new() }
    }

    async fn get<T: DeserializeOwned>(&self, number: PullNumber, route: &str) -> Result<T, ForgeError> {
        let found = self.http.get(&format!("/pullRequests/{number}{route}?{VERSION}")).await;
        found.map_err(|error| error.about(&self.project, number))
    }

    async fn write(&self, method: Method, number: PullNumber, route: &str, body: Value) -> Result<Answer, ForgeError> {
        self.http.write(method, &format!("/pullRequests/{number}{route}?{VERSION}"), &body).await
    }

    async fn identify(&self) -> Result<Account, ForgeError> {
        let (team_project, _) = parts(&self.project);
        let (collection, _) = team_project.rsplit_once('/').unwrap_or_default();
        let data: ConnectionData =
            self.http.get(&format!("{collection}/_apis/connectionData?{VERSION}-preview")).await?;
        Ok(data.authenticated_user.into())
    }

    /// The id of the iteration whose head was reviewed.
    async fn iteration(&self, pull: &Pull) -> Result<Option<u32>, ForgeError> {
        let iterations = self.get::<List<Iteration>>(pull.address.number, "/iterations").await?.value;
        Ok(iterations.iter().filter(|it| it.source_ref_commit.commit_id == pull.head).map(|it| it.id).max())
    }

    async fn changes(&self, number: PullNumber, iteration: u32) -> Result<Vec<Change>, ForgeError> {
        let page = |skip| async move {
            let route =
                format!("/pullRequests/{number}/iterations/{iteration}/changes?$top=2000&$skip={skip}&{VERSION}");
            let changes: Changes = self.http.get(&route).await?;
            Ok((changes.change_entries, Some(changes.next_skip).filter(|skip| *skip > 0)))
        };
        self.http.pages(0, Extent::Whole, page).await
    }

    fn no_iteration(&self, pull: &Pull) -> ForgeError {
        self.http.rejected(format!("it has no iteration for the commit {}", pull.head.short()))
    }
}

#[async_trait]
impl Forge for Azure {
    fn project(&self) -> &Project {
        &self.project
    }

    async fn viewer(&self) -> Result<Option<Account>, ForgeError> {
        if !self.http.has_token() {
            return Ok(None);
        }
        Ok(Some(self.viewer.get_or_try_init(|| self.identify()).await?.clone()))
    }

    /// The newest first: it does not say when one was updated.
    async fn open_pulls(&self) -> Result<Vec<ListedPull>, ForgeError> {
        let route = format!("/pullRequests?searchCriteria.status=active&$top={MOST_LISTED}&{VERSION}");
        Ok(self.http.get::<List<PullRequest>>(&route).await?.value.into_iter().map(PullRequest::listed).collect())
    }

    async fn recent_pulls(&self, most: usize) -> Result<Vec<RecentPull>, ForgeError> {
        let page = |skip: usize| async move {
            let route = format!("/pullRequests?searchCriteria.status=all&$top={PAGE}&$skip={skip}&{VERSION}");
            let pulls = self.http.get::<List<PullRequest>>(&route).await?.value;
            let next = (pulls.len() == PAGE).then_some(skip + PAGE);
            Ok((pulls.into_iter().map(PullRequest::recent).collect(), next))
        };
        self.http.pages(0, Extent::First(most), page).await
    }

    async fn pull(&self, number: PullNumber) -> Result<Pull, ForgeError> {
        let (pull, iterations) =
            tokio::try_join!(self.get::<PullRequest>(number, ""), self.get::<List<Iteration>>(number, "/iterations"))?;
        let last = iterations.value.into_iter().max_by_key(|iteration| iteration.id);
        Ok(pull.read(&self.project, last.ok_or(ForgeError::NoCommits { number })?))
    }

    async fn conversation(&self, number: PullNumber) -> Result<Conversation, ForgeError> {
        let (threads, viewer) = tokio::try_join!(self.get::<List<CommentThread>>(number, "/threads"), self.viewer())?;
        Ok(wire::conversation(threads.value, viewer.as_ref(), &wire::page(&self.project, number)))
    }

    /// It has no hunks: its diff shows each changed file whole, and takes a thread on any line.
    async fn hunks(&self, pull: &Pull) -> Result<Hunks, ForgeError> {
        let Some(iteration) = self.iteration(pull).await? else { return Ok(Hunks::default()) };
        let changes = self.changes(pull.address.number, iteration).await?;
        let whole = |path: &str| (path.to_owned(), vec![HunkSpan { old: 1..u32::MAX, new: 1..u32::MAX }]);
        Ok(Hunks(changes.iter().filter_map(Change::path).map(whole).collect()))
    }

    /// Whether the account has ever pushed here. Its permissions are shown only to a token that can manage security.
    async fn can_write(&self, account: &Account) -> Result<bool, ForgeError> {
        let route = format!("/pushes?searchCriteria.pusherId={}&$top=1&{VERSION}", escaped(&account.id));
        match self.http.get::<List<IgnoredAny>>(&route).await {
            Err(ForgeError::NotFound { .. } | ForgeError::MissingToken { .. }) => Ok(false),
            pushes => Ok(!pushes?.value.is_empty()),
        }
    }

    async fn open_threads(&self, pull: &Pull, _: &str, threads: &[NewThread]) -> Result<(), ForgeError> {
        self.http.need_token()?;
        let number = pull.address.number;
        let iteration = self.iteration(pull).await?.ok_or_else(|| self.no_iteration(pull))?;
        let changes = self.changes(number, iteration).await?;
        let mut outcome = Ok(());
        for thread in threads {
            let path = thread.place.path.as_str();
            let posted = match changes.iter().find(|change| change.path() == Some(path)) {
                Some(change) => {
                    let body = wire::new_thread(thread, iteration, change.change_tracking_id);
                    self.write(Method::POST, number, "/threads", body).await.map(drop)
                }
                // It would store the thread, on a file that does not exist.
                None => Err(self.http.rejected(clean(&format!("{path} is not among its changes")))),
            };
            match posted {
                Err(ForgeError::Rejected { .. }) => outcome = outcome.and(posted),
                posted => posted?,
            }
        }
        outcome
    }

    async fn edit_thread(&self, number: PullNumber, thread: &Thread, body: &str) -> Result<(), ForgeError> {
        self.edit_note(number, &thread.opener, body).await
    }

    async fn resolve(&self, number: PullNumber, thread: &Thread) -> Result<bool, ForgeError> {
        let route = format!("/threads/{}", escaped(&thread.id));
        match self.write(Method::PATCH, number, &route, json!({ "status": "fixed" })).await {
            Err(ForgeError::Forbidden { .. }) => Ok(false),
            answer => answer.and(Ok(true)),
        }
    }

    async fn add_note(&self, number: PullNumber, body: &str) -> Result<String, ForgeError> {
        // With no status. An active thread would hold up a merge that needs all comments resolved.
        let answer = self.write(Method::POST, number, "/threads", json!({ "comments": wire::opening(body) })).await?;
        let thread: CommentThread = self.http.json(&answer)?;
        Ok(format!("{}?discussionId={}", wire::page(&self.project, number), thread.id))
    }

    async fn edit_note(&self, number: PullNumber, note: &Comment, body: &str) -> Result<(), ForgeError> {
        let route = format!("/threads/{}", escaped_path(&note.id));
        self.write(Method::PATCH, number, &route, json!({ "content": body })).await.map(drop)
    }

    async fn set_status(&self, pull: &Pull, status: &CommitStatus) -> Result<(), ForgeError> {
        self.http.need_token()?;
        let state = match status.state {
            CommitState::Pending => "pending",
            CommitState::Passed => "succeeded",
            CommitState::Failed => "failed",
            CommitState::Broken => "error",
            CommitState::NotApplicable => "notApplicable",
        };
        // Without its iteration, the status would stand for later pushes too.
        let iteration = self.iteration(pull).await?.ok_or_else(|| self.no_iteration(pull))?;
        let mut body = json!({
            "state": state,
            "description": status.description,
            "context": { "name": status.check.name() },
            "iterationId": iteration,
        });
        if let Some(url) = &status.url {
            body["targetUrl"] = json!(url);
        }
        self.write(Method::POST, pull.address.number, "/statuses", body).await.map(drop)
    }

    async fn edit_pull(&self, number: PullNumber, title: &str, description: &str) -> Result<(), ForgeError> {
        self.write(Method::PATCH, number, "", json!({ "title": title, "description": description })).await.map(drop)
    }
}
