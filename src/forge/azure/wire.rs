//! The shapes of Azure DevOps's API.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::forge::{
    Account, Comment, Conversation, ListedPull, NewThread, Project, Pull, PullAddress, PullNumber, RecentPull,
    Resolution, Thread,
};
use crate::git::{ObjectId, Side};

#[derive(Deserialize)]
pub(super) struct List<T> {
    pub value: Vec<T>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub(super) struct Identity {
    id: String,
    #[serde(default, alias = "providerDisplayName")]
    display_name: String,
}

impl From<Identity> for Account {
    fn from(identity: Identity) -> Self {
        Self { id: identity.id.to_lowercase(), name: identity.display_name }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ConnectionData {
    pub authenticated_user: Identity,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PullRequest {
    pull_request_id: PullNumber,
    title: String,
    description: Option<String>,
    created_by: Identity,
    status: String,
    #[serde(default)]
    is_draft: bool,
    source_ref_name: String,
    target_ref_name: String,
    fork_source: Option<ForkSource>,
    /// As text, because one that is open may have the year 1, with no zone.
    closed_date: Option<String>,
}

#[derive(Deserialize)]
struct ForkSource {
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Iteration {
    pub id: u32,
    pub source_ref_commit: Commit,
    common_ref_commit: Option<Commit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Commit {
    pub commit_id: ObjectId,
}

fn branch(name: &str) -> String {
    name.strip_prefix("refs/heads/").unwrap_or(name).to_owned()
}

pub(super) fn page(project: &Project, number: PullNumber) -> String {
    format!("{}/pullrequest/{number}", project.url())
}

impl PullRequest {
    fn head_branch(&self) -> String {
        branch(self.fork_source.as_ref().and_then(|fork| fork.name.as_ref()).unwrap_or(&self.source_ref_name))
    }

    pub fn recent(self) -> RecentPull {
        let closed = self.closed_date.filter(|_| self.status != "active");
        RecentPull { number: self.pull_request_id, touched: closed.and_then(|date| date.parse::<Timestamp>().ok()) }
    }

    pub fn listed(self) -> ListedPull {
        ListedPull {
            number: self.pull_request_id,
            head_branch: self.head_branch(),
            title: self.title,
            author: self.created_by.display_name,
            is_draft: self.is_draft,
            is_fork: self.fork_source.is_some(),
        }
    }

    /// The pull request's own commits are only as new as its last trial merge, so they come from `last`.
    pub fn read(self, project: &Project, last: Iteration) -> Pull {
        let (number, is_fork) = (self.pull_request_id, self.fork_source.is_some());
        // A fork's branch is not in this repository, but the trial merge has its head for a parent.
        let is_elsewhere = is_fork && !self.source_ref_name.starts_with("refs/pull/");
        Pull {
            address: PullAddress { project: project.clone(), number },
            url: page(project, number),
            head_branch: self.head_branch(),
            title: self.title,
            description: self.description.unwrap_or_default(),
            author: self.created_by.into(),
            is_open: self.status == "active",
            is_draft: self.is_draft,
            is_fork,
            base_branch: branch(&self.target_ref_name),
            head: last.source_ref_commit.commit_id,
            default_branch: None,
            head_ref: if is_elsewhere { format!("refs/pull/{number}/merge") } else { self.source_ref_name },
            base: last.common_ref_commit.map(|commit| commit.commit_id),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Changes {
    pub change_entries: Vec<Change>,
    #[serde(default)]
    pub next_skip: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Change {
    pub change_tracking_id: u32,
    item: Option<Item>,
    original_path: Option<String>,
}

#[derive(Deserialize)]
struct Item {
    path: Option<String>,
}

impl Change {
    /// As git writes it. A deleted file may have only its old one.
    pub fn path(&self) -> Option<&str> {
        let path = self.item.as_ref().and_then(|item| item.path.as_ref()).or(self.original_path.as_ref())?;
        Some(path.trim_start_matches('/'))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CommentThread {
    pub id: u64,
    status: Option<String>,
    thread_context: Option<Context>,
    #[serde(default)]
    comments: Vec<ThreadComment>,
    #[serde(default)]
    is_deleted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    file_path: Option<String>,
    right_file_end: Option<Position>,
    left_file_end: Option<Position>,
}

#[derive(Deserialize)]
struct Position {
    line: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ThreadComment {
    id: u64,
    author: Option<Identity>,
    content: Option<String>,
    comment_type: Option<String>,
    #[serde(default)]
    is_deleted: bool,
}

/// `page` is the pull request's. A comment's id is its route below `threads`.
pub(super) fn conversation(mut threads: Vec<CommentThread>, viewer: Option<&Account>, page: &str) -> Conversation {
    threads.sort_by_key(|thread| thread.id);
    let mut conversation = Conversation::default();
    for thread in threads.into_iter().filter(|thread| !thread.is_deleted) {
        let is_written =
            |comment: &ThreadComment| !comment.is_deleted && comment.comment_type.as_deref() != Some("system");
        let mut comments = thread.comments.into_iter().filter(is_written).map(|comment| {
            let author = Account::from(comment.author.unwrap_or_default());
            Comment {
                id: format!("{}/comments/{}", thread.id, comment.id),
                url: format!("{page}?discussionId={}", thread.id),
                is_ours: viewer.is_some_and(|viewer| viewer.id == author.id),
                author,
                body: comment.content.unwrap_or_default(),
            }
        });
        let Some(Context { file_path: Some(path), right_file_end, left_file_end }) = thread.thread_context else {
            conversation.notes.extend(comments);
            continue;
        };
        let Some(opener) = comments.next() else { continue };
        let is_resolved = matches!(thread.status.as_deref(), Some("fixed" | "wontFix" | "closed" | "byDesign"));
        conversation.threads.push(Thread {
            id: thread.id.to_string(),
            path: path.trim_start_matches('/').to_owned(),
            line: right_file_end.or(left_file_end).map(|end| end.line),
            opener,
            replies: comments.collect(),
            // A thread does not record who set its status.
            resolution: is_resolved.then_some(Resolution { by: None }),
        });
    }
    conversation
}

pub(super) fn opening(content: &str) -> Value {
    json!([{ "parentCommentId": 0, "content": content, "commentType": "text" }])
}

pub(super) fn new_thread(thread: &NewThread, iteration: u32, change_tracking_id: u32) -> Value {
    let place = &thread.place;
    let (first, last) = place.ends();
    let (start, end) =
        if place.side == Side::Old { ("leftFileStart", "leftFileEnd") } else { ("rightFileStart", "rightFileEnd") };
    // A suggestion replaces exactly the span, which stops short of the line break. So it cannot delete a line.
    let deletes = thread.suggestion.as_ref().is_some_and(Vec::is_empty);
    json!({
        "comments": opening(&if deletes { thread.with_diff() } else { thread.with_suggestion("suggestion") }),
        "status": "active",
        "threadContext": {
            "filePath": format!("/{}", place.path),
            start: { "line": place.number(first), "offset": 1 },
            end: { "line": place.number(last), "offset": last.text.encode_utf16().count() + 1 },
        },
        "pullRequestThreadContext": {
            "changeTrackingId": change_tracking_id,
            // The same iteration twice means "against the merge base".
            "iterationContext": { "firstComparingIteration": iteration, "secondComparingIteration": iteration },
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::suggestion::tests::thread;

    #[test]
    fn a_span_ends_after_its_last_lines_utf_16_units() {
        assert_eq!(
            new_thread(&thread(&["a", "é😀"], None), 2, 7)["threadContext"],
            json!({"filePath": "/new.rs", "rightFileStart": {"line": 5, "offset": 1}, "rightFileEnd": {"line": 6, "offset": 4}})
        );
    }
}
