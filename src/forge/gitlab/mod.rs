//! GitLab. Threads are posted one at a time, because publishing drafts would publish the user's own as well.

mod quick_actions;
mod wire;

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::Method;
use serde_json::json;
use tokio::sync::OnceCell;

use self::quick_actions::disarmed;
use self::wire::{Member, MergeRequest, NewDiscussion, Numbered, User, Version};
use super::address::escaped;
use super::http::{Answer, Extent, Http};
use super::pull::Touched;
use super::{
    Account, Comment, CommitState, CommitStatus, Conversation, Forge, ForgeError, Hunks, ListedPull, MOST_LISTED,
    NewThread, Project, Pull, PullNumber, RecentPull, Thread,
};

const ALL_PULLS: &str = "/merge_requests?state=all&order_by=updated_at&sort=desc&per_page=100";
const OPEN_PULLS: &str = "/merge_requests?state=opened&order_by=updated_at&sort=desc&per_page=100";
const DEVELOPER: u32 = 30;

pub(super) struct Gitlab {
    project: Project,
    http: Http,
    project_id: OnceCell<u64>,
    viewer: OnceCell<Account>,
}

impl Gitlab {
    pub fn api(project: &Project) -> String {
        format!("{}/api/v4/projects/{}", project.site, escaped(&project.path))
    }

    pub fn new(project: Project, http: Http) -> Self {
        Self { project, http, project_id: OnceCell::new(), viewer: OnceCell::new() }
    }

    /// By the project's number: its path takes no writes once it has moved.
    async fn write(&self, method: Method, route: &str, body: &impl serde::Serialize) -> Result<Answer, ForgeError> {
        let look_up = || async { self.http.get::<Numbered>("").await.map(|project| project.id) };
        let id = self.project_id.get_or_try_init(look_up).await?;
        self.http.write(method, &format!("{}/api/v4/projects/{id}{route}", self.project.site), body).await
    }

    async fn write_text(&self, method: Method, route: &str, text: &str) -> Result<Answer, ForgeError> {
        self.write(method, route, &json!({ "body": disarmed(text) })).await
    }

    /// The diff whose head was reviewed. GitLab makes it a moment after the push.
    async fn version(&self, pull: &Pull) -> Result<Option<Version>, ForgeError> {
        let route = format!("/merge_requests/{}/versions?per_page=100", pull.address.number);
        for pause in [0, 250, 500, 1000, 2000, 4000] {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            let versions: Vec<Version> = self.http.linked(&route, Extent::Whole).await?;
            let at_head = versions.into_iter().filter(|version| version.head_commit_sha == Some(pull.head));
            if let Some(newest) = at_head.max_by_key(|version| version.id) {
                return Ok(Some(newest));
            }
        }
        Ok(None)
    }

    fn page(&self, number: PullNumber) -> String {
        format!("{}/-/merge_requests/{number}", self.project.url())
    }
}

#[async_trait]
impl Forge for Gitlab {
    fn project(&self) -> &Project {
        &self.project
    }

    async fn viewer(&self) -> Result<Option<Account>, ForgeError> {
        if !self.http.has_token() {
            return Ok(None);
        }
        let ask =
            || async { self.http.get::<User>(&format!("{}/api/v4/user", self.project.site)).await.map(Account::from) };
        Ok(Some(self.viewer.get_or_try_init(ask).await?.clone()))
    }

    async fn open_pulls(&self) -> Result<Vec<ListedPull>, ForgeError> {
        let requests: Vec<MergeRequest> = self.http.linked(OPEN_PULLS, Extent::First(MOST_LISTED)).await?;
        Ok(requests.into_iter().filter_map(|request| request.read(&self.project)).map(ListedPull::from).collect())
    }

    async fn touched_since(&self, time: Timestamp) -> Result<Vec<PullNumber>, ForgeError> {
        Ok(Touched::since(self.http.linked(OPEN_PULLS, Extent::First(MOST_LISTED)).await?, time))
    }

    async fn recent_pulls(&self, most: usize) -> Result<Vec<RecentPull>, ForgeError> {
        Ok(Touched::recent(self.http.linked(ALL_PULLS, Extent::First(most)).await?))
    }

    async fn pull(&self, number: PullNumber) -> Result<Pull, ForgeError> {
        let request = self.http.get::<MergeRequest>(&format!("/merge_requests/{number}")).await;
        let request = request.map_err(|error| error.about(&self.project, number))?;
        self.project_id.set(request.project_id).ok();
        request.read(&self.project).ok_or(ForgeError::NoCommits { number })
    }

    async fn conversation(&self, number: PullNumber) -> Result<Conversation, ForgeError> {
        let route = format!("/merge_requests/{number}/discussions?per_page=100");
        match tokio::try_join!(self.http.linked(&route, Extent::Whole), self.viewer()) {
            Ok((discussions, viewer)) => Ok(wire::conversation(discussions, viewer.as_ref(), &self.page(number))),
            // Even a public project shows its discussions only to a token. Without one, nothing can be posted either.
            Err(ForgeError::MissingToken { .. }) => Ok(Conversation::default()),
            Err(error) => Err(error.about(&self.project, number)),
        }
    }

    async fn hunks(&self, pull: &Pull) -> Result<Hunks, ForgeError> {
        let Some(Version { id, .. }) = self.version(pull).await? else { return Ok(Hunks::default()) };
        let version: Version = self.http.get(&format!("/merge_requests/{}/versions/{id}", pull.address.number)).await?;
        Ok(Hunks::of_patches(version.diffs.into_iter().map(|file| (file.new_path, file.diff.unwrap_or_default()))))
    }

    async fn can_write(&self, account: &Account) -> Result<bool, ForgeError> {
        match self.http.get::<Member>(&format!("/members/all/{}", escaped(&account.id))).await {
            Err(ForgeError::NotFound { .. } | ForgeError::MissingToken { .. }) => Ok(false),
            member => Ok(member?.access_level >= DEVELOPER),
        }
    }

    async fn open_threads(&self, pull: &Pull, _: &str, threads: &[NewThread]) -> Result<(), ForgeError> {
        self.http.need_token()?;
        let no_diff = || self.http.rejected(format!("it has no diff for the commit {}", pull.head.short()));
        let version = self.version(pull).await?.ok_or_else(no_diff)?;
        let route = format!("/merge_requests/{}/discussions", pull.address.number);
        let mut outcome = Ok(());
        for thread in threads {
            match self.write(Method::POST, &route, &NewDiscussion::of(thread, &version)).await {
                Err(refusal @ ForgeError::Rejected { .. }) => outcome = outcome.and(Err(refusal)),
                answer => drop(answer?),
            }
        }
        outcome
    }

    async fn edit_thread(&self, number: PullNumber, thread: &Thread, body: &str) -> Result<(), ForgeError> {
        let (discussion, note) = (escaped(&thread.id), escaped(&thread.opener.id));
        let route = format!("/merge_requests/{number}/discussions/{discussion}/notes/{note}");
        self.write_text(Method::PUT, &route, body).await.map(drop)
    }

    async fn resolve(&self, number: PullNumber, thread: &Thread) -> Result<bool, ForgeError> {
        let route = format!("/merge_requests/{number}/discussions/{}", escaped(&thread.id));
        match self.write(Method::PUT, &route, &json!({ "resolved": true })).await {
            Err(ForgeError::Forbidden { .. }) => Ok(false),
            answer => answer.and(Ok(true)),
        }
    }

    async fn add_note(&self, number: PullNumber, body: &str) -> Result<String, ForgeError> {
        let answer = self.write_text(Method::POST, &format!("/merge_requests/{number}/notes"), body).await?;
        Ok(format!("{}#note_{}", self.page(number), self.http.json::<Numbered>(&answer)?.id))
    }

    async fn edit_note(&self, number: PullNumber, note: &Comment, body: &str) -> Result<(), ForgeError> {
        let route = format!("/merge_requests/{number}/notes/{}", escaped(&note.id));
        self.write_text(Method::PUT, &route, body).await.map(drop)
    }

    async fn set_status(&self, pull: &Pull, status: &CommitStatus) -> Result<(), ForgeError> {
        let state = match status.state {
            CommitState::Pending => "pending",
            CommitState::Passed => "success",
            CommitState::NotApplicable => "skipped",
            CommitState::Failed | CommitState::Broken => "failed",
        };
        let description: String = status.description.chars().take(255).collect();
        #[derive(serde::Deserialize)]
        struct Trunk {
            default_branch: Option<String>,
        }
        let Trunk { default_branch } = self.http.get("").await?;
        let name = status.check.name_into(&pull.base_branch, default_branch.as_deref());
        let mut body = json!({ "state": state, "name": name, "description": description });
        if let Some(url) = &status.url {
            body["target_url"] = json!(url);
        }
        match self.write(Method::POST, &format!("/statuses/{}", pull.head), &body).await {
            // A run that was cut short left it pending.
            Err(ForgeError::Rejected { said, .. }) if state == "pending" && said.contains("Cannot transition") => {
                Ok(())
            }
            answer => answer.map(drop),
        }
    }

    async fn edit_pull(&self, number: PullNumber, title: &str, description: &str) -> Result<(), ForgeError> {
        let edit = json!({ "title": title, "description": disarmed(description) });
        self.write(Method::PUT, &format!("/merge_requests/{number}"), &edit).await.map(drop)
    }
}
