//! Finds the branch that a change started from.

use super::jj::WorkingCopy;
use super::{GitError, ObjectId, Repo};

pub(super) const TRUNKS: &[&str] = &["main", "master", "trunk", "develop", "dev", "development"];

impl Repo {
    /// The branch that `HEAD` most likely started from, or `None` if only the user can tell.
    pub fn likely_base(&self) -> Result<Option<String>, GitError> {
        if let Some(working_copy) = WorkingCopy::of(self)? {
            return working_copy.likely_base();
        }
        let current = self.git_branch()?;
        let current = current.as_deref();
        let upstream = self.upstream_of("HEAD")?;
        let remote_heads = self.ref_names("%(symref:short)", ["refs/remotes/*/HEAD".to_owned()])?;
        let without_remote = |name: &'_ str| name.split_once('/').map_or(name, |(_, branch)| branch).to_owned();

        let is_trunk =
            |name: &str| TRUNKS.contains(&name) || remote_heads.iter().any(|head| without_remote(head) == name);
        if let Some(trunk) = current.filter(|name| is_trunk(name)) {
            // On a trunk, the change is whatever has not been pushed.
            return Ok(Some(upstream.unwrap_or_else(|| trunk.to_owned())));
        }

        let trunks = TRUNKS.iter().flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")]);
        let mut trunks = self.ref_names("%(refname:short)", trunks)?;
        // A pattern also matches the branches below it, such as `dev/ada/fix`.
        trunks.retain(|name| is_trunk(name) || is_trunk(&without_remote(name)));
        trunks.sort_by_key(|name| (TRUNKS.iter().position(|trunk| name.ends_with(trunk)), name.len()));
        let mut candidates = [remote_heads.clone(), trunks].concat();
        // Tracking a branch of another name is how `git switch -c fix origin/release` records its start.
        // But `git push -u origin fix:other` looks the same, and would leave nothing to review.
        if let Some(tracked) = upstream.filter(|name| Some(without_remote(name).as_str()) != current)
            && self.was_created_from(current, &tracked)?
        {
            candidates.insert(0, tracked);
        }
        if candidates.is_empty() {
            candidates = self.ref_names("%(refname:short)", ["refs/heads".to_owned()])?;
            candidates.retain(|name| Some(name.as_str()) != current);
            return Ok(candidates.pop().filter(|_| candidates.is_empty()));
        }

        let mut distances = Vec::new();
        for name in candidates {
            if let Some(tip) = self.find_commit(&name)? {
                distances.push((self.ahead_of(tip)?, name));
            }
        }
        // A trunk that has already merged this branch is nearest of all, and would hide the change.
        let first_has_it = distances.first().is_some_and(|(ahead, _)| *ahead == 0);
        Ok(distances.into_iter().min_by_key(|(ahead, _)| (*ahead == 0 && !first_has_it, *ahead)).map(|(_, name)| name))
    }

    /// Where `head` left `base`, or with no base its first parent, and `head` itself.
    pub fn span(&self, base: Option<&str>, head: &str) -> Result<[ObjectId; 2], GitError> {
        let tip = self.resolve(head)?;
        let start = match base {
            Some(base) => self.merge_base(&[self.resolve(base)?], base, tip, head)?,
            None => self.resolve(&format!("{tip}^"))?,
        };
        Ok([start, tip])
    }

    /// Where `head` left `base`. A local base often lags its remote, so the remote is asked too and the nearer wins.
    pub(super) fn fork_point(&self, base: &str, head: ObjectId, head_name: &str) -> Result<ObjectId, GitError> {
        let twin = self.upstream_of(base)?.filter(|name| name.ends_with(&format!("/{base}")));
        let twin = twin.unwrap_or_else(|| format!("origin/{base}"));
        let tips: Vec<_> = [self.find_commit(base)?, self.find_commit(&twin)?].into_iter().flatten().collect();
        if tips.is_empty() {
            return Err(self.unknown(base));
        }
        self.merge_base(&tips, base, head, head_name)
    }

    pub(super) fn merge_base(
        &self,
        tips: &[ObjectId],
        base_name: &str,
        head: ObjectId,
        head_name: &str,
    ) -> Result<ObjectId, GitError> {
        let ids = std::iter::once(&head).chain(tips).map(ObjectId::to_string);
        match self.git("merge-base").args(ids).answer()? {
            Some(id) => Ok(ObjectId::parse(&id)?),
            None if self.is_shallow => Err(GitError::Shallow { needed_by: format!("a review against `{base_name}`") }),
            None => Err(GitError::Unrelated { base: base_name.to_owned(), head: head_name.to_owned() }),
        }
    }

    fn upstream_of(&self, branch: &str) -> Result<Option<String>, GitError> {
        let asked = ["--verify", "--quiet", "--abbrev-ref", "--end-of-options", &format!("{branch}@{{upstream}}")];
        self.git("rev-parse").args(asked).answer()
    }

    fn was_created_from(&self, branch: Option<&str>, start: &str) -> Result<bool, GitError> {
        let Some(branch) = branch else {
            return Ok(false);
        };
        let asked = ["--walk-reflogs", "--format=%gs", &format!("refs/heads/{branch}"), "--"];
        let reflog = self.git("log").args(asked).answer()?.unwrap_or_default();
        Ok(reflog.lines().last().is_some_and(|oldest| oldest.ends_with(start)))
    }

    fn ref_names(&self, shape: &str, patterns: impl IntoIterator<Item = String>) -> Result<Vec<String>, GitError> {
        let names = self.git("for-each-ref").args([format!("--format={shape}")]).args(patterns).text()?;
        Ok(names.lines().filter(|name| !name.is_empty()).map(String::from).collect())
    }
}
