use std::path::{Path, PathBuf};

use git2::ObjectFormat;

use super::command::Git;
use super::jj::{WorkingCopy, Workspace};
use super::{GitError, JjError, ObjectId};
use crate::text::nearest;

/// Where a repository lives. Cheap to clone; every method asks git afresh, so all of them block.
#[derive(Debug, Clone)]
pub struct Repo {
    pub root: PathBuf,
    /// The folder that the user's paths are relative to.
    pub(super) started_in: PathBuf,
    pub(super) git_dir: PathBuf,
    pub(super) objects: PathBuf,
    pub(super) index: PathBuf,
    pub(super) format: ObjectFormat,
    pub(super) is_shallow: bool,
    pub(super) workspace: Option<Workspace>,
}

impl Repo {
    pub fn discover(folder: &Path) -> Result<Self, GitError> {
        let started_in = folder.canonicalize()?;
        let workspace = Workspace::around(&started_in)?;
        let apart = workspace.as_ref().filter(|workspace| !workspace.is_colocated);
        let git = match apart {
            // Git checks who owns a repository that it finds, and not one that it is told of.
            Some(Workspace { store, .. }) => {
                Git::new(store, "rev-parse").settings(&[("safe.bareRepository".to_owned(), "all".to_owned())])
            }
            None => Git::new(folder, "rev-parse").args(["--show-toplevel"]),
        };
        let questions = "--path-format=absolute --git-dir --git-path objects --git-path index \
                         --show-object-format --is-shallow-repository";
        let outside = || GitError::NotARepository { folder: folder.display().to_string() };
        let answers = match git.args(questions.split_whitespace()).text() {
            Err(GitError::Failed { said, .. }) if said.contains("not a git repository") => return Err(outside()),
            Err(GitError::Failed { said, .. }) if said.contains("must be run in a work tree") => {
                return Err(GitError::NoWorkTree { folder: started_in.display().to_string() });
            }
            answers => answers?,
        };
        let mut answers = answers.lines();
        let root = apart.map(|workspace| workspace.root.clone()).or_else(|| answers.next().map(PathBuf::from));
        let (Some(root), &[git_dir, objects, index, format, shallow]) = (root, &answers.collect::<Vec<_>>()[..]) else {
            return Err(outside());
        };
        if root.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) && !root.exists() {
            return Err(GitError::RootNotText { root: root.display().to_string() });
        }
        Ok(Self {
            root,
            started_in,
            git_dir: git_dir.into(),
            objects: objects.into(),
            index: index.into(),
            format: if format == "sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 },
            is_shallow: shallow == "true",
            workspace,
        })
    }

    /// The name of the repository's folder.
    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The same for every work tree of one repository.
    pub fn identity(&self) -> String {
        self.objects.to_string_lossy().into_owned()
    }

    pub(super) fn git(&self, command: &'static str) -> Git<'static> {
        let git = Git::new(&self.root, command);
        // The user's own may be relative to the folder that they started in.
        let is_named = ["GIT_DIR", "GIT_WORK_TREE"].iter().any(|name| std::env::var_os(name).is_some());
        if self.is_git_work_tree() && !is_named {
            return git;
        }
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root)
    }

    /// Whether `HEAD` and the index speak of these files. In a jj workspace that is not colocated, they do not.
    pub(super) fn is_git_work_tree(&self) -> bool {
        self.workspace.as_ref().is_none_or(|workspace| workspace.is_colocated)
    }

    /// `None` on a detached head. With jj, a revset for the changes that lead up to `@`.
    pub fn current_branch(&self) -> Result<Option<String>, GitError> {
        WorkingCopy::of(self)?.map_or_else(|| self.git_branch(), |working_copy| working_copy.name().map(Some))
    }

    pub(super) fn git_branch(&self) -> Result<Option<String>, GitError> {
        let name = self.git("symbolic-ref").args(["--quiet", "HEAD"]).answer()?;
        Ok(name.map(|name| name.trim_start_matches("refs/heads/").to_owned()))
    }

    pub(super) fn find_commit(&self, revision: &str) -> Result<Option<ObjectId>, GitError> {
        let asked = ["--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")];
        Ok(self.git("rev-parse").args(asked).answer()?.and_then(|id| ObjectId::parse(&id).ok()))
    }

    pub(super) fn resolve(&self, revision: &str) -> Result<ObjectId, GitError> {
        self.find_commit(revision)?.ok_or_else(|| self.unknown(revision))
    }

    pub(super) fn unknown(&self, revision: &str) -> GitError {
        if self.is_shallow && revision.contains(['~', '^']) {
            return GitError::Shallow { needed_by: format!("`{revision}`") };
        }
        let branches = self.branches().unwrap_or_default();
        let nearest = nearest(revision, branches.iter().map(|branch| branch.name.as_str()))
            .filter(|name| strsim::jaro_winkler(name, revision) > 0.8);
        if nearest.is_none() && self.workspace.is_some() {
            return JjError::NotAsked { name: revision.to_owned() }.into();
        }
        GitError::UnknownRef { name: revision.to_owned(), nearest: nearest.map(String::from) }
    }
}
