//! GitHub and GitHub Enterprise. Writes go through REST; threads are read and resolved through GraphQL.

mod app;
mod graphql;
mod rest;

use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::Method;
use serde_json::json;

pub use self::app::GithubApp;
use self::graphql::Graphql;
use self::rest::{Comparison, File, NewComment, Permission, PostedComment, RestPull};
use super::address::{Address, escaped, escaped_path};
use super::http::{Extent, Http};
use super::pull::Touched;
use super::variables::Variables;
use super::{
    Account, Comment, CommitState, CommitStatus, Conversation, Forge, ForgeError, Hunks, ListedPull, MOST_LISTED,
    NewThread, Project, Pull, PullNumber, RecentPull, Thread,
};
use crate::text::truncate;

const ALL_PULLS: &str = "/pulls?state=all&sort=updated&direction=desc&per_page=100";
const OPEN_PULLS: &str = "/pulls?state=open&sort=updated&direction=desc&per_page=100";

pub(super) struct Github {
    project: Project,
    http: Http,
    graphql_url: String,
}

pub(super) struct Api {
    root: String,
    pub repository: String,
    pub graphql: String,
}

impl Api {
    pub fn of(project: &Project, variables: &Variables) -> Self {
        let (site, host) = (&project.site, project.host());
        let (rest, graphql) = if host == "github.com" || host.ends_with(".ghe.com") {
            (format!("https://api.{host}"), format!("https://api.{host}/graphql"))
        } else {
            (format!("{site}/api/v3"), format!("{site}/api/graphql"))
        };
        let address = |name| variables.get(name).and_then(Address::of_page);
        let is_jobs_server = address("GITHUB_SERVER_URL").is_some_and(|server| Some(server) == Address::of_page(site));
        let of_job = |name| address(name).filter(|_| is_jobs_server).map(|address| address.url());
        let root = of_job("GITHUB_API_URL").unwrap_or(rest);
        Self {
            repository: format!("{root}/repos/{}", escaped_path(&project.path)),
            root,
            graphql: of_job("GITHUB_GRAPHQL_URL").unwrap_or(graphql),
        }
    }
}

impl Github {
    pub fn new(project: Project, http: Http, graphql_url: String) -> Self {
        Self { project, http, graphql_url }
    }

    fn graphql(&self) -> Graphql<'_> {
        Graphql { http: &self.http, url: &self.graphql_url, project: &self.project }
    }
}

#[async_trait]
impl Forge for Github {
    fn project(&self) -> &Project {
        &self.project
    }

    async fn viewer(&self) -> Result<Option<Account>, ForgeError> {
        if self.http.has_token() { self.graphql().viewer().await.map(Some) } else { Ok(None) }
    }

    async fn open_pulls(&self) -> Result<Vec<ListedPull>, ForgeError> {
        let pulls: Vec<RestPull> = self.http.linked(OPEN_PULLS, Extent::First(MOST_LISTED)).await?;
        Ok(pulls.into_iter().map(|pull| pull.read(&self.project).into()).collect())
    }

    async fn touched_since(&self, time: Timestamp) -> Result<Vec<PullNumber>, ForgeError> {
        Ok(Touched::since(self.http.linked(OPEN_PULLS, Extent::First(MOST_LISTED)).await?, time))
    }

    async fn recent_pulls(&self, most: usize) -> Result<Vec<RecentPull>, ForgeError> {
        Ok(Touched::recent(self.http.linked(ALL_PULLS, Extent::First(most)).await?))
    }

    async fn pull(&self, number: PullNumber) -> Result<Pull, ForgeError> {
        let pull = self.http.get::<RestPull>(&format!("/pulls/{number}")).await;
        Ok(pull.map_err(|error| error.about(&self.project, number))?.read(&self.project))
    }

    async fn conversation(&self, number: PullNumber) -> Result<Conversation, ForgeError> {
        let conversation = match self.http.has_token() {
            true => self.graphql().conversation(number).await,
            false => rest::conversation(&self.http, number).await,
        };
        conversation.map_err(|error| error.about(&self.project, number))
    }

    async fn hunks(&self, pull: &Pull) -> Result<Hunks, ForgeError> {
        let number = pull.address.number;
        let mut files: Vec<File> =
            self.http.linked(&format!("/pulls/{number}/files?per_page=100"), Extent::Whole).await?;
        // Those are the files of the newest head, so it is asked for after them.
        if self.pull(number).await?.head != pull.head {
            let Some(base) = pull.base else { return Ok(Hunks::default()) };
            files = match self.http.get::<Comparison>(&format!("/compare/{base}...{}", pull.head)).await {
                Err(ForgeError::NotFound { .. }) => Vec::new(),
                comparison => comparison?.files,
            };
        }
        Ok(Hunks::of_patches(files.into_iter().map(|file| (file.filename, file.patch.unwrap_or_default()))))
    }

    async fn can_write(&self, account: &Account) -> Result<bool, ForgeError> {
        match self.http.get::<Permission>(&format!("/collaborators/{}/permission", escaped(&account.id))).await {
            // Only a token that can push is told, and what cannot be confirmed lifts no finding.
            Err(ForgeError::NotFound { .. } | ForgeError::Forbidden { .. } | ForgeError::MissingToken { .. }) => {
                Ok(false)
            }
            found => Ok(matches!(found?.permission.as_str(), "admin" | "maintain" | "write")),
        }
    }

    async fn open_threads(&self, pull: &Pull, intro: &str, threads: &[NewThread]) -> Result<(), ForgeError> {
        let comments: Vec<_> = threads.iter().map(NewComment::of).collect();
        let review = json!({ "commit_id": pull.head, "event": "COMMENT", "body": intro, "comments": comments });
        match self.http.write(Method::POST, &format!("/pulls/{}/reviews", pull.address.number), &review).await {
            Err(ForgeError::Rejected { said, .. }) if said.contains("pending review") => Err(ForgeError::PendingReview),
            answer => answer.map(drop),
        }
    }

    async fn edit_thread(&self, _: PullNumber, thread: &Thread, body: &str) -> Result<(), ForgeError> {
        let route = format!("/pulls/comments/{}", escaped(&thread.opener.id));
        self.http.write(Method::PATCH, &route, &json!({ "body": body })).await.map(drop)
    }

    async fn resolve(&self, _: PullNumber, thread: &Thread) -> Result<bool, ForgeError> {
        self.graphql().resolve(thread).await
    }

    async fn add_note(&self, number: PullNumber, body: &str) -> Result<String, ForgeError> {
        let answer =
            self.http.write(Method::POST, &format!("/issues/{number}/comments"), &json!({ "body": body })).await?;
        Ok(self.http.json::<PostedComment>(&answer)?.html_url)
    }

    async fn edit_note(&self, _: PullNumber, note: &Comment, body: &str) -> Result<(), ForgeError> {
        let route = format!("/issues/comments/{}", escaped(&note.id));
        self.http.write(Method::PATCH, &route, &json!({ "body": body })).await.map(drop)
    }

    async fn set_status(&self, pull: &Pull, status: &CommitStatus) -> Result<(), ForgeError> {
        // GitHub has no state for it, and unreviewed code must not look like a success.
        if status.state == CommitState::NotApplicable {
            return Ok(());
        }
        self.http.write(Method::POST, &format!("/statuses/{}", pull.head), &NewStatus::of(status, pull)).await.map(drop)
    }

    async fn edit_pull(&self, number: PullNumber, title: &str, description: &str) -> Result<(), ForgeError> {
        let edit = json!({ "title": title, "body": description });
        self.http.write(Method::PATCH, &format!("/pulls/{number}"), &edit).await.map(drop)
    }
}

/// Gitea takes the same.
#[derive(serde::Serialize)]
pub(super) struct NewStatus<'a> {
    state: &'static str,
    context: String,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_url: Option<&'a str>,
}

impl<'a> NewStatus<'a> {
    pub fn of(status: &'a CommitStatus, pull: &Pull) -> Self {
        let state = match status.state {
            CommitState::Pending => "pending",
            CommitState::Passed => "success",
            // Only Gitea has it.
            CommitState::NotApplicable => "warning",
            CommitState::Failed => "failure",
            CommitState::Broken => "error",
        };
        // GitHub refuses more than 140 characters, and any that takes four bytes.
        let description: String = status.description.chars().filter(|c| c.len_utf8() < 4).collect();
        let description = truncate(&description, 140).chars().take(140).collect();
        Self {
            state,
            context: status.check.name_into(&pull.base_branch, pull.default_branch.as_deref()),
            description,
            target_url: status.url.as_deref(),
        }
    }
}
