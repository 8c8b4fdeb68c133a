//! What a fake has stored, whichever API it speaks.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::github_app::Installed;
use super::repository::{ChangedFile, Repository};
use crate::forges::host::{Person, Posted, Proposal, Standing};

pub struct State {
    pub repository: Repository,
    pub is_public: bool,
    pub app: Option<Installed>,
    pub pulls: Vec<Pull>,
    /// The newest state, by commit and the check's name.
    pub statuses: BTreeMap<(String, String), String>,
}

pub struct Pull {
    pub number: u64,
    pub title: String,
    pub description: String,
    pub proposal: Proposal,
    pub standing: Standing,
    pub updated: Timestamp,
    /// One for each push.
    pub versions: Vec<Version>,
    pub threads: Vec<Thread>,
    /// The text of the bot's unsent review.
    pub draft: Option<String>,
    pub reviews: Vec<Comment>,
    pub actions: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Version {
    pub head: String,
    /// Where the base branch stood.
    pub target: String,
    pub merge_base: String,
    pub files: Vec<ChangedFile>,
}

#[derive(Debug, Clone)]
pub struct Thread {
    /// Its opener's.
    pub id: u64,
    /// A note has none.
    pub anchor: Option<Anchor>,
    pub comments: Vec<Comment>,
    pub resolved_by: Option<Person>,
}

#[derive(Debug, Clone)]
pub struct Comment {
    pub id: u64,
    pub author: Person,
    pub body: String,
}

#[derive(Debug, Clone)]
pub struct Anchor {
    pub commit: String,
    pub path: String,
    pub is_old: bool,
    pub first: u64,
    pub last: u64,
    /// Azure's offsets: where it starts in the first line, and where it stops in the last.
    pub offsets: (u64, u64),
}

impl State {
    /// Newest first. Closed ones are listed only to whoever asks for all.
    pub fn listed(&self, wanted: Option<String>) -> impl Iterator<Item = &Pull> {
        let is_all = wanted.as_deref() == Some("all");
        self.pulls.iter().rev().filter(move |pull| is_all || pull.standing != Standing::Closed)
    }

    pub fn pull(&mut self, number: impl ToString) -> Option<&mut Pull> {
        self.pulls.iter_mut().find(|pull| pull.number.to_string() == number.to_string())
    }
}

impl Pull {
    pub fn now(&self) -> &Version {
        self.versions.last().unwrap()
    }

    pub fn version(&self, head: &str) -> Option<&Version> {
        self.versions.iter().rfind(|version| version.head == head)
    }

    pub fn next_id(&self) -> u64 {
        let comments = self.threads.iter().map(|thread| thread.comments.len()).sum::<usize>() + self.reviews.len();
        self.number * 1000 + comments as u64
    }

    pub fn add(&mut self, author: Person, anchor: Option<Anchor>, body: &str) -> Thread {
        let id = self.next_id();
        let thread =
            Thread { id, anchor, comments: vec![Comment { id, author, body: body.to_owned() }], resolved_by: None };
        self.threads.push(thread.clone());
        thread
    }

    pub fn thread(&mut self, id: impl ToString) -> Option<&mut Thread> {
        self.threads.iter_mut().find(|thread| thread.id.to_string() == id.to_string())
    }
}

impl Anchor {
    pub fn new(commit: &str, path: &str, is_old: bool, first: u64, last: u64) -> Self {
        Self { commit: commit.to_owned(), path: path.to_owned(), is_old, first, last, offsets: (1, 1) }
    }
}

impl Thread {
    pub fn opener(&self) -> &Comment {
        &self.comments[0]
    }

    pub fn posted(&self) -> Posted {
        let place = self.anchor.as_ref().map(|Anchor { path, is_old, first, last, .. }| {
            let lines = if first == last { first.to_string() } else { format!("{first}-{last}") };
            format!("{path}:{}{lines}", if *is_old { "old " } else { "" })
        });
        let Comment { id, author, body } = self.opener().clone();
        Posted { id, place, author, body, resolved_by: self.resolved_by }
    }
}
