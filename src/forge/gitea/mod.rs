//! Gitea and Forgejo.

mod wire;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use reqwest::Method;
use serde_json::json;
use tokio::sync::OnceCell;

use self::wire::{LineComment, Note, Permission, PullRequest, Review, User};
use super::address::{escaped, escaped_path};
use super::github::NewStatus;
use super::http::{Extent, Http};
use super::pull::Touched;
use super::{
    Account, Comment, CommitStatus, Conversation, Forge, ForgeError, Hunks, ListedPull, MOST_LISTED, NewThread,
    Project, Pull, PullNumber, RecentPull, Thread,
};
use crate::git::Side;

const ALL_PULLS: &str = "/pulls?state=all&sort=recentupdate&limit=50";
const OPEN_PULLS: &str = "/pulls?state=open&sort=recentupdate&limit=50";
const READS_AT_ONCE: usize = 16;

pub(super) struct Gitea {
    project: Project,
    http: Http,
    viewer: OnceCell<Account>,
}

impl Gitea {
    pub fn api(project: &Project) -> String {
        format!("{}/api/v1/repos/{}", project.site, escaped_path(&project.path))
    }

    pub fn new(project: Project, http: Http) -> Self {
        Self { project, http, viewer: OnceCell::new() }
    }

    /// Fails if it cannot tell: taking our own comments for a stranger's would post them again.
    async fn identify(&self) -> Result<Account, ForgeError> {
        let user = match self.http.get(&format!("{}/api/v1/user", self.project.site)).await {
            Err(no_scope @ ForgeError::Forbidden { .. }) => {
                User::viewer_among(self.writers().await?).ok_or(no_scope)?
            }
            user => user?,
        };
        Ok(user.into())
    }

    async fn writers(&self) -> Result<Vec<User>, ForgeError> {
        self.http.get("/assignees").await
    }

    async fn reviews(&self, number: PullNumber) -> Result<Vec<Review>, ForgeError> {
        self.http.counted(&format!("/pulls/{number}/reviews?limit=50"), Extent::Whole).await
    }

    /// The id of the draft that a review of ours left when it was cut off. A person's draft is an error.
    async fn leftover(&self, number: PullNumber, reviews: &[Review]) -> Result<Option<u64>, ForgeError> {
        let viewer = self.viewer().await?;
        let Some(draft) = reviews.iter().find(|review| review.is_draft_of(viewer.as_ref())) else { return Ok(None) };
        let comments: Vec<Note> = self.http.get(&format!("/pulls/{number}/reviews/{}/comments", draft.id)).await?;
        if draft.is_only_ours(&comments) { Ok(Some(draft.id)) } else { Err(ForgeError::PendingReview) }
    }

    async fn line_comments(&self, number: PullNumber) -> Result<(Vec<Review>, Vec<LineComment>), ForgeError> {
        let reviews = self.reviews(number).await?;
        let published = reviews.iter().filter(|review| review.comments_count > 0 && !review.is_pending());
        let routes: Vec<_> =
            published.map(|review| format!("/pulls/{number}/reviews/{}/comments", review.id)).collect();
        let reads = stream::iter(routes).map(|route| async move { self.http.get::<Vec<LineComment>>(&route).await });
        Ok((reviews, reads.buffer_unordered(READS_AT_ONCE).try_concat().await?))
    }
}

#[async_trait]
impl Forge for Gitea {
    fn project(&self) -> &Project {
        &self.project
    }

    async fn viewer(&self) -> Result<Option<Account>, ForgeError> {
        if !self.http.has_token() {
            return Ok(None);
        }
        Ok(Some(self.viewer.get_or_try_init(|| self.identify()).await?.clone()))
    }

    async fn open_pulls(&self) -> Result<Vec<ListedPull>, ForgeError> {
        let pulls: Vec<PullRequest> = self.http.counted(OPEN_PULLS, Extent::First(MOST_LISTED)).await?;
        Ok(pulls.into_iter().filter_map(|pull| pull.read(&self.project)).map(ListedPull::from).collect())
    }

    async fn touched_since(&self, time: Timestamp) -> Result<Vec<PullNumber>, ForgeError> {
        Ok(Touched::since(self.http.counted(OPEN_PULLS, Extent::First(MOST_LISTED)).await?, time))
    }

    async fn recent_pulls(&self, most: usize) -> Result<Vec<RecentPull>, ForgeError> {
        Ok(Touched::recent(self.http.counted(ALL_PULLS, Extent::First(most)).await?))
    }

    async fn pull(&self, number: PullNumber) -> Result<Pull, ForgeError> {
        let pull = self.http.get::<PullRequest>(&format!("/pulls/{number}")).await;
        pull.map_err(|error| error.about(&self.project, number))?
            .read(&self.project)
            .ok_or(ForgeError::NoCommits { number })
    }

    async fn conversation(&self, number: PullNumber) -> Result<Conversation, ForgeError> {
        // This list ignores paging, and always comes whole.
        let route = format!("/issues/{number}/comments");
        // The notes of a pull request that does not exist are a server error, so the reviews speak first.
        let rest = async { Ok(tokio::try_join!(self.http.get::<Vec<Note>>(&route), self.viewer())) };
        let ((reviews, comments), rest) =
            tokio::try_join!(self.line_comments(number), rest).map_err(|error| error.about(&self.project, number))?;
        let (notes, viewer) = rest?;
        let has_own_draft = match self.leftover(number, &reviews).await {
            Err(ForgeError::PendingReview) => true,
            leftover => leftover.and(Ok(false))?,
        };
        Ok(Conversation {
            threads: wire::threads(comments, viewer.as_ref()),
            notes: notes.into_iter().map(|note| note.read(viewer.as_ref())).collect(),
            has_own_draft,
        })
    }

    async fn hunks(&self, pull: &Pull) -> Result<Hunks, ForgeError> {
        let diff = self.http.read(&format!("/pulls/{}.diff", pull.address.number)).await?;
        // That is the diff of the newest head, so it is asked for after it.
        let is_reviewed = self.pull(pull.address.number).await?.head == pull.head;
        Ok(if is_reviewed { Hunks::of_diff(&String::from_utf8_lossy(&diff.body)) } else { Hunks::default() })
    }

    async fn can_write(&self, account: &Account) -> Result<bool, ForgeError> {
        match self.http.get::<Permission>(&format!("/collaborators/{}/permission", escaped(&account.name))).await {
            Err(ForgeError::NotFound { .. } | ForgeError::MissingToken { .. }) => Ok(false),
            // Only an administrator of the repository may ask about someone else.
            Err(ForgeError::Forbidden { .. }) => Ok(self.writers().await?.iter().any(|user| user.is(Some(account)))),
            found => Ok(matches!(found?.permission.as_str(), "owner" | "admin" | "write")),
        }
    }

    async fn open_threads(&self, pull: &Pull, intro: &str, threads: &[NewThread]) -> Result<(), ForgeError> {
        let number = pull.address.number;
        // Gitea would publish a draft together with ours.
        if let Some(id) = self.leftover(number, &self.reviews(number).await?).await? {
            self.http.write(Method::DELETE, &format!("/pulls/{number}/reviews/{id}"), &json!({})).await?;
        }
        let comment = |thread: &NewThread| {
            let place = &thread.place;
            let position = if place.side == Side::Old { "old_position" } else { "new_position" };
            json!({ "path": place.path, "body": thread.with_diff(), position: place.number(place.ends().1) })
        };
        let comments: Vec<_> = threads.iter().map(comment).collect();
        let review = json!({ "commit_id": pull.head, "event": "COMMENT", "body": intro, "comments": comments });
        self.http.write(Method::POST, &format!("/pulls/{number}/reviews"), &review).await.map(drop)
    }

    async fn edit_thread(&self, number: PullNumber, thread: &Thread, body: &str) -> Result<(), ForgeError> {
        self.edit_note(number, &thread.opener, body).await
    }

    async fn resolve(&self, _: PullNumber, thread: &Thread) -> Result<bool, ForgeError> {
        match self
            .http
            .write(Method::POST, &format!("/pulls/comments/{}/resolve", escaped(&thread.id)), &json!({}))
            .await
        {
            // Forgejo, and Gitea before 1.26, answer 404 or 405.
            Err(ForgeError::NotFound { .. } | ForgeError::Rejected { .. } | ForgeError::Forbidden { .. }) => Ok(false),
            answer => answer.and(Ok(true)),
        }
    }

    async fn add_note(&self, number: PullNumber, body: &str) -> Result<String, ForgeError> {
        let answer =
            self.http.write(Method::POST, &format!("/issues/{number}/comments"), &json!({ "body": body })).await?;
        Ok(self.http.json::<Note>(&answer)?.html_url)
    }

    async fn edit_note(&self, _: PullNumber, note: &Comment, body: &str) -> Result<(), ForgeError> {
        let route = format!("/issues/comments/{}", escaped(&note.id));
        self.http.write(Method::PATCH, &route, &json!({ "body": body })).await.map(drop)
    }

    async fn set_status(&self, pull: &Pull, status: &CommitStatus) -> Result<(), ForgeError> {
        self.http.write(Method::POST, &format!("/statuses/{}", pull.head), &NewStatus::of(status, pull)).await.map(drop)
    }

    async fn edit_pull(&self, number: PullNumber, title: &str, description: &str) -> Result<(), ForgeError> {
        let edit = json!({ "title": title, "body": description });
        self.http.write(Method::PATCH, &format!("/pulls/{number}"), &edit).await.map(drop)
    }
}
