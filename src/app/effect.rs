//! What the app is told, and what it asks to have done.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::{KeyEvent, MouseEvent};

use super::{Counting, Drafts};
use crate::config::{Depth, SeatConfig};
use crate::forge::{ListedPull, PullAddress};
use crate::git::{Branch, Change, Commit, ObjectId, Target};
use crate::providers::{Addition, Problem};
use crate::review::purpose::Purpose;
use crate::review::sessions::Listing;
use crate::review::stats::{Figures, ThreadSearch, Threads};
use crate::review::{Command, Intent, Plan, Record};

#[derive(Debug)]
pub enum Message {
    Pressed(KeyEvent),
    Pasted(String),
    Pointed(MouseEvent),
    Answered(Answer),
    /// The answer to [`Effect::ListSessions`], and to [`Effect::RemoveSession`].
    Listed(Vec<Listing>),
    PullsListed(Result<Vec<ListedPull>, Problem>),
    Counted(Box<Figures>),
    ThreadsRead(Result<Threads, Problem>),
    /// What was left unfinished in the session that is about to open.
    Recalled(Drafts),
    Prepared(Result<Arc<Plan>, Problem>),
    Happened(Record),
    /// The engine will send nothing more.
    EngineEnded,
    Saved {
        path: PathBuf,
        outcome: SaveOutcome,
    },
    Copied(Clipboard),
    /// An [`Effect::Add`] is over.
    Added(Result<(), Problem>),
    /// What came back from an [`Editing::Text`].
    Edited(Result<String, Problem>),
    /// An effect that is otherwise silent did not work.
    Failed(Problem),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Ask(Query),
    /// Collects the change and plans its review. It replaces any earlier request, and calls no model.
    Prepare(Request),
    /// Starts the review that was last prepared.
    Start,
    /// The same, but it only chats until [`Command::Proceed`].
    Hold,
    /// Lets go of the review that is being prepared or has been started.
    Close,
    Send(Command),
    Save {
        path: PathBuf,
        markdown: String,
        overwrite: bool,
    },
    KeepDrafts {
        session: String,
        drafts: Drafts,
    },
    Copy(String),
    /// Writes a first seat to the config file.
    Add(Addition),
    /// Lends the terminal to the user's editor.
    Edit(Editing),
    /// Asks the forge of the repository's remote.
    ListPulls,
    ListSessions,
    RemoveSession(String),
    Count(Counting),
    ReadThreads(ThreadSearch),
    KeepTheme(String),
    Ring,
    /// Asks the terminal for a desktop notice.
    Announce(String),
    CaptureMouse(bool),
    Suspend,
    Quit,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Editing {
    /// A file of the repository, as it is on disk.
    File {
        path: PathBuf,
        line: u32,
    },
    Text(String),
}

/// Something slow that the start screen wants to know.
#[derive(Debug, Clone, PartialEq)]
pub enum Query {
    Survey,
    Readiness,
    /// The files of a change, without their lines.
    Outline(Target),
    Plan(Request),
    /// How far `HEAD` is ahead of each.
    Distances(Vec<ObjectId>),
}

#[derive(Debug)]
pub enum Answer {
    Survey(Result<Survey, Problem>),
    /// Each seat of the config, or each that was discovered, and what keeps it from being called.
    Readiness(Vec<(SeatConfig, Option<Problem>)>),
    Outline(Target, Result<Change, Problem>),
    Plan(Request, Result<Arc<Plan>, Problem>),
    Distances(Vec<(ObjectId, Option<usize>)>),
}

/// Where the repository stands.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// `None` on a detached head.
    pub branch: Option<String>,
    pub likely_base: Option<String>,
    pub branches: Vec<Branch>,
    pub commits: Vec<Commit>,
}

/// A review as the user set it up.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub purpose: Purpose,
    pub subject: Subject,
    pub reviewers: Vec<String>,
    pub depth: Depth,
    pub instructions: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    Target(Target),
    /// It becomes a target once it has been read.
    PatchFile(PathBuf),
    Pull(PullAddress),
    /// The number or address of one, as it was typed or picked.
    NamedPull(String),
    Session(String, Intent),
    /// What this session was asked to read, as it is now.
    Again(String),
}

#[derive(Debug)]
pub enum SaveOutcome {
    Written,
    /// The file exists, and was left as it is.
    Exists,
    Failed(Problem),
}

/// Who was handed the copied text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clipboard {
    Program(&'static str),
    /// A terminal gives no receipt, and may ignore the request.
    Terminal,
}
