//! Brings a pull request's commits into a repository. It moves no branch, and leaves the work tree alone.

use std::fs;
use std::path::Path;

use secrecy::{ExposeSecret, SecretString};

use super::command::Git;
use super::{GitError, ObjectId, Repo};

/// Enough for most pull requests, and for a look at the history of their files.
const FIRST_DEPTH: &str = "--depth=64";
const DEEPER: [&str; 3] = ["--deepen=64", "--deepen=1024", "--unshallow"];

/// Where commits can be had.
pub enum Source {
    /// With the user's own credentials.
    Remote(String),
    Url {
        url: String,
        authorization: Option<SecretString>,
    },
}

pub struct Wanted<'a> {
    /// Of the refs under `refs/magpie/` that keep the commits from being pruned.
    pub name: String,
    pub head: ObjectId,
    pub head_ref: &'a str,
    pub base: Option<ObjectId>,
    pub base_branch: &'a str,
}

impl Wanted<'_> {
    fn base_ref(&self) -> String {
        format!("refs/magpie/{}/base", self.name)
    }
}

impl Repo {
    /// A repository of our own with no files checked out, made if it is not there.
    pub fn keep_at(folder: &Path) -> Result<Self, GitError> {
        fs::create_dir_all(folder)?;
        Git::new(folder, "init").args(["--quiet", "--template="]).bytes()?;
        Self::discover(folder)
    }

    /// Each remote's name and address, as written in the config.
    pub fn remotes(&self) -> Result<Vec<(String, String)>, GitError> {
        let listed = self.git("config").args(["--get-regexp", r"^remote\..*\.url$"]).answer()?.unwrap_or_default();
        let remotes = listed.lines().filter_map(|line| line.strip_prefix("remote.")?.split_once(".url "));
        Ok(remotes.map(|(name, url)| (name.to_owned(), url.to_owned())).collect())
    }

    /// The same, after git's `insteadOf` rewriting.
    pub fn rewritten_remotes(&self) -> Result<Vec<(String, String)>, GitError> {
        let listed = self.git("remote").args(["--verbose"]).text()?;
        let remotes = listed.lines().filter_map(|line| line.split_once(" (fetch)")?.0.split_once('\t'));
        Ok(remotes.map(|(name, url)| (name.to_owned(), url.to_owned())).collect())
    }

    /// Returns where the change starts. `sources` are tried in order, and only if something is missing.
    pub fn fetch_change(&self, wanted: &Wanted, sources: &[Source]) -> Result<ObjectId, GitError> {
        let tracking = sources.iter().filter_map(|source| match source {
            Source::Remote(remote) => Some(format!("refs/remotes/{remote}/{}", wanted.base_branch)),
            Source::Url { .. } => None,
        });
        let known: Vec<_> = tracking.chain([wanted.base_ref()]).collect();
        // Where they disagree, either the forge lags the branch or the branch has been rewound. Only a fetch tells which.
        if wanted.base.is_some()
            && let Some(start) = self.start_of(wanted, &[])?
            && self.start_of(wanted, &known)? == Some(start)
        {
            return Ok(start);
        }
        let mut failure = None;
        for source in sources {
            match self.fetch_from(source, wanted) {
                Err(GitError::Failed { said, .. }) => failure = failure.or(Some(said)),
                fetched => return fetched,
            }
        }
        Err(GitError::Unfetched { said: failure.unwrap_or_default() })
    }

    /// The tip of the default branch, which a forge serves as `HEAD`. With a depth, it could cut the base's history.
    pub fn fetch_default_branch(&self, name: &str, source: &Source) -> Result<ObjectId, GitError> {
        let kept_at = format!("refs/magpie/{name}/default");
        match self.fetch(source, None, &[format!("+HEAD:{kept_at}")]) {
            Err(GitError::Failed { said, .. }) => Err(GitError::Unfetched { said }),
            fetched => fetched.and_then(|()| self.resolve(&kept_at)),
        }
    }

    /// Brings two commits by their ids, and returns where `head` left `base`, or with no base its first parent.
    pub fn fetch_commits(&self, url: &str, base: Option<ObjectId>, head: ObjectId) -> Result<ObjectId, GitError> {
        let source = Source::Url { url: url.to_owned(), authorization: None };
        let specs: Vec<_> = base.into_iter().chain([head]).map(|id| format!("+{id}:refs/magpie/{id}")).collect();
        let wanted = Wanted { name: String::new(), head, head_ref: "", base, base_branch: "" };
        for depth in [FIRST_DEPTH].into_iter().chain(DEEPER) {
            self.fetch(&source, Some(depth), &specs)?;
            let start =
                if base.is_some() { self.start_of(&wanted, &[])? } else { self.find_commit(&format!("{head}^"))? };
            match start {
                Some(start) => return Ok(start),
                None if self.is_shallow_now()? => {}
                None => break,
            }
        }
        Err(GitError::Unrelated {
            base: base.map_or_else(|| format!("{}^", head.short()), ObjectId::short),
            head: head.short(),
        })
    }

    fn fetch_from(&self, source: &Source, wanted: &Wanted) -> Result<ObjectId, GitError> {
        let Wanted { name, head, head_ref, base, base_branch } = wanted;
        let into = |from: &str, end: &str| format!("+{from}:refs/magpie/{name}/{end}");
        let mut specs = vec![into(head_ref, "head"), into(&format!("refs/heads/{base_branch}"), "base")];
        let is_empty = self.git("for-each-ref").args(["--count=1"]).text()?.is_empty();
        let by_ref = self.fetch(source, is_empty.then_some(FIRST_DEPTH), &specs);
        let fresh: Vec<_> = by_ref.is_ok().then(|| wanted.base_ref()).into_iter().collect();
        // A ref may be gone or have moved on, and most forges serve a commit by its id.
        let mut missing = Vec::new();
        for (id, end) in [(Some(*head), "head"), (*base, "start")] {
            if let Some(id) = id
                && self.find_commit(&id.to_string())?.is_none()
            {
                missing.push(into(&id.to_string(), end));
            }
        }
        if by_ref.is_err() && missing.is_empty() {
            return by_ref.and(Err(GitError::HeadGone { head: head.short() }));
        }
        if !missing.is_empty() {
            let is_shallow = is_empty || self.is_shallow_now()?;
            match (self.fetch(source, is_shallow.then_some(FIRST_DEPTH), &missing), by_ref) {
                (Ok(()), Ok(())) => specs.extend(missing),
                (Ok(()), Err(_)) => specs = missing,
                (Err(_), by_ref) => by_ref?,
            }
        }
        if self.find_commit(&head.to_string())?.is_none() {
            return Err(GitError::HeadGone { head: head.short() });
        }
        let wanted = &Wanted { name: name.clone(), base: base.filter(|base| self.holds(*base)), ..*wanted };
        for depth in DEEPER {
            if self.start_of(wanted, &fresh)?.is_some() || !self.is_shallow_now()? {
                break;
            }
            self.fetch(source, Some(depth), &specs)?;
        }
        let unrelated = || GitError::Unrelated { base: (*base_branch).to_owned(), head: head.short() };
        self.start_of(wanted, &fresh)?.ok_or_else(unrelated)
    }

    pub fn holds(&self, commit: ObjectId) -> bool {
        self.find_commit(&commit.to_string()).is_ok_and(|found| found.is_some())
    }

    fn is_shallow_now(&self) -> Result<bool, GitError> {
        Ok(self.git("rev-parse").args(["--is-shallow-repository"]).text()? == "true")
    }

    /// `None` if the repository lacks what it takes to tell.
    fn start_of(&self, wanted: &Wanted, base_refs: &[String]) -> Result<Option<ObjectId>, GitError> {
        let Wanted { head, base, .. } = wanted;
        // The base that a forge names can lag the branch, which would put what was merged from it into the change.
        let mut tips: Vec<_> = base.iter().copied().collect();
        for branch in base_refs {
            tips.extend(self.find_commit(branch)?);
        }
        let start = match (self.common_ancestor(*head, &tips)?, base) {
            // Once it is merged, the branch holds all of it.
            (Some(start), Some(base)) if start == *head => {
                tips = vec![*base];
                self.common_ancestor(*head, &tips)?
            }
            (start, _) => start,
        };
        let Some(start) = start else {
            return Ok(None);
        };
        let is_cut = self.is_shallow_now()? && self.may_be_cut_off(start, *head, &tips)?;
        Ok(Some(start).filter(|_| !is_cut))
    }

    fn fetch(&self, source: &Source, depth: Option<&str>, specs: &[String]) -> Result<(), GitError> {
        let options =
            "--quiet --no-tags --no-prune --no-write-fetch-head --no-recurse-submodules --no-auto-gc --refmap=";
        let mut settings = vec![("http.lowSpeedLimit".to_owned(), "1".to_owned())];
        settings.push(("http.lowSpeedTime".to_owned(), "120".to_owned()));
        let (Source::Remote(from) | Source::Url { url: from, .. }) = source;
        if let Source::Url { url, authorization: Some(authorization) } = source {
            // The empty value drops a header that a CI checkout left. Git would send ours on to where a redirect leads.
            let header = format!("http.{url}.extraHeader");
            settings.push((header.clone(), String::new()));
            settings.push((header, format!("Authorization: {}", authorization.expose_secret())));
            settings.push((format!("http.{url}.followRedirects"), "false".to_owned()));
            settings.push(("credential.helper".to_owned(), String::new()));
        }
        let fetch = self.git("fetch").settings(&settings).args(options.split(' ').chain(depth));
        fetch.args(["--end-of-options", from]).args(specs).bytes().map(drop)
    }
}
