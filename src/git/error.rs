use std::io;

use super::JjError;
use crate::config::ConfigError;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    NotRunnable(io::Error),
    #[error("{version} is too old")]
    TooOld { version: String },
    #[error("{folder} is not inside a git repository")]
    NotARepository { folder: String },
    #[error("{folder} is a bare repository or a .git folder, and has no files checked out")]
    NoWorkTree { folder: String },
    #[error("the path {root} is not UTF-8")]
    RootNotText { root: String },
    #[error("this clone holds only some of origin's branches, and `{branch}` is not among them")]
    BranchNotCloned { branch: String, is_shallow: bool },
    #[error("this repository has no branch or commit named `{name}`")]
    UnknownRef { name: String, nearest: Option<String> },
    #[error("cannot tell which branch `{head}` started from")]
    NoBase { head: String },
    #[error("this shallow clone lacks the history that {needed_by} needs")]
    Shallow { needed_by: String },
    #[error("`{base}` and `{head}` share no history")]
    Unrelated { base: String, head: String },
    #[error("the repository no longer has the commits that were reviewed")]
    Pruned,
    #[error("a merge is in conflict, so what is staged is not a whole change")]
    Unmerged,
    #[error("`{path}` names no file of this repository")]
    NoSuchFile { path: String },
    #[error("line {line} of the patch: {problem}")]
    BadPatch { line: usize, problem: &'static str },
    #[error("{name} holds no unified diff")]
    NotAPatch { name: String },
    #[error("the change is over the limit of {limit}")]
    TooLarge { limit: &'static str },
    #[error("the repository is over the limit of {limit}")]
    RepositoryTooLarge { limit: &'static str },
    #[error("`{glob}` is not a glob: {problem}")]
    BadGlob { glob: String, problem: String },
    #[error("cannot fetch the pull request's commits: {said}")]
    Unfetched { said: String },
    #[error("the forge names {head} as the pull request's head, and does not serve that commit")]
    HeadGone { head: String },
    #[error("git {command} failed: {said}")]
    Failed { command: String, said: String },
    #[error("cannot read the repository: {}", .0.message())]
    Objects(#[from] git2::Error),
    #[error("cannot take a snapshot: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Rules(#[from] ConfigError),
    #[error(transparent)]
    Jj(#[from] JjError),
}

impl GitError {
    pub fn hint(&self) -> String {
        match self {
            Self::UnknownRef { nearest: Some(nearest), .. } => return format!("Did you mean `{nearest}`?"),
            Self::BranchNotCloned { branch, is_shallow } => {
                let depth = if *is_shallow { " --unshallow" } else { "" };
                return format!("Run `git fetch{depth} origin {branch}:refs/remotes/origin/{branch}` and try again.");
            }
            Self::Rules(error) => return error.hint(),
            Self::Jj(error) => error.hint(),
            Self::NotRunnable(_) | Self::TooOld { .. } => "Install git 2.34 or later and put it on PATH.",
            Self::NotARepository { .. } => "Change to a repository, or try `magpie-tui demo`.",
            Self::NoWorkTree { .. } => "Change to a work tree, or make one with `git worktree add`.",
            Self::RootNotText { .. } => "Rename that folder, or review in a clone elsewhere.",
            Self::UnknownRef { .. } => "Check the name with `git branch --all`, or run `git fetch`.",
            Self::NoBase { .. } => "Name the base with --branch BASE, or review uncommitted work with --local.",
            Self::Shallow { .. } => "Run `git fetch --unshallow` (or `git fetch --deepen 100`) and try again.",
            Self::Unrelated { .. } => "Name another base, or review whole files with --files.",
            Self::Pruned => "`magpie-tui sessions export` still gives its findings.",
            Self::Unmerged => "Resolve the conflicts, or review the disk as it stands with --local.",
            Self::NoSuchFile { .. } => "Name files or folders inside the repository.",
            Self::BadPatch { .. } | Self::NotAPatch { .. } => {
                "Write it again, in UTF-8, with `git diff --no-color --output FILE` or `diff -u`."
            }
            Self::TooLarge { .. } => "Put what is not yours in .gitignore, or `ignore` in .magpie.toml, or review it in parts with --commit or --files.",
            Self::RepositoryTooLarge { .. } => "Review it in parts with --path.",
            Self::BadGlob { .. } => "Write it as a line of .gitignore, such as `docs/` or `*.snap`, in quotes.",
            Self::Unfetched { .. } => "Check that the token can read the code, or that `git fetch` works here.",
            Self::HeadGone { .. } => "It may just have been pushed to. Run the review again.",
            Self::Failed { .. } | Self::Objects(_) => "Check that `git status` works here.",
            Self::Io(_) => "Check that the disk has room and that the data folder can be written.",
        }
        .to_owned()
    }
}
