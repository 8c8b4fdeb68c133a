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
    /// `with_disk` counts in a merge that is under way, whose files are on the disk already.
    pub(super) fn fork_point(
        &self,
        base: &str,
        head: ObjectId,
        head_name: &str,
        with_disk: bool,
    ) -> Result<ObjectId, GitError> {
        let tips = self.tips_of(base)?;
        if tips.is_empty() {
            return Err(self.missing_base(base)?);
        }
        let fork = self.merge_base(&tips, base, head, head_name)?;
        let is_merging = with_disk && self.git_dir.join("MERGE_HEAD").exists();
        if is_merging
            && let Some(merged) = self.find_commit("MERGE_HEAD")?
            && let Some(later) = self.common_ancestor(merged, &tips)?
            && self.common_ancestor(fork, &[later])? == Some(fork)
        {
            return Ok(later);
        }
        Ok(fork)
    }

    /// The commits that `base` stands for. A branch wins over a tag of its name. Not every remote counts, since one
    /// that is deployed to may have the change itself under that name.
    fn tips_of(&self, base: &str) -> Result<Vec<ObjectId>, GitError> {
        let local = format!("refs/heads/{base}");
        let patterns = [local.clone(), format!("refs/remotes/**/{base}")];
        let listed = self.ref_names("%(refname) %(objectname) %(upstream)", patterns)?;
        let refs: Vec<_> = listed.iter().map(|line| line.split(' ').collect::<Vec<_>>()).collect();
        let own = refs.iter().find(|fields| fields[0] == local);
        let own_tip = own.map(|fields| ObjectId::parse(fields[1])).transpose()?;
        let mut tips = Vec::from_iter(if own_tip.is_some() { own_tip } else { self.find_commit(base)? });
        let mut others = Vec::new();
        for fields in &refs {
            let Some(name) = fields[0].strip_prefix("refs/remotes/") else { continue };
            let Some(remote) = name.strip_suffix(base).and_then(|rest| rest.strip_suffix('/')) else { continue };
            let tip = ObjectId::parse(fields[1])?;
            if ["origin", "upstream"].contains(&remote)
                || own.is_some_and(|own| own[2] == fields[0])
                || self.was_created_from(self.git_branch()?.as_deref(), name)?
            {
                tips.push(tip);
            } else if !remote.contains('/') {
                others.push(tip);
            }
        }
        Ok(if tips.is_empty() && others.len() == 1 { others } else { tips })
    }

    /// In a clone of one branch, which is what CI makes, a plain `git fetch` would not bring it.
    fn missing_base(&self, base: &str) -> Result<GitError, GitError> {
        let branch = base.strip_prefix("origin/").unwrap_or(base);
        let specs = self.git("config").args(["--get-all", "remote.origin.fetch"]).answer()?;
        let is_partial = specs.is_some_and(|specs| self.is_shallow || !specs.contains('*'));
        let is_plain = base.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        if is_partial && is_plain && matches!(self.unknown(branch), GitError::UnknownRef { nearest: None, .. }) {
            return Ok(GitError::BranchNotCloned { branch: branch.to_owned(), is_shallow: self.is_shallow });
        }
        Ok(self.unknown(base))
    }

    pub(super) fn merge_base(
        &self,
        tips: &[ObjectId],
        base_name: &str,
        head: ObjectId,
        head_name: &str,
    ) -> Result<ObjectId, GitError> {
        match self.common_ancestor(head, tips)? {
            Some(start) if !(self.is_shallow && self.may_be_cut_off(start, head, tips)?) => Ok(start),
            _ if self.is_shallow => Err(GitError::Shallow { needed_by: format!("a review against `{base_name}`") }),
            _ => Err(GitError::Unrelated { base: base_name.to_owned(), head: head_name.to_owned() }),
        }
    }

    /// The nearest that `head` shares with any of `tips`.
    pub(super) fn common_ancestor(&self, head: ObjectId, tips: &[ObjectId]) -> Result<Option<ObjectId>, GitError> {
        let ids = std::iter::once(&head).chain(tips).map(ObjectId::to_string);
        Ok(self.git("merge-base").args(ids).answer()?.and_then(|id| ObjectId::parse(&id).ok()))
    }

    /// Whether a merge base nearer than `start` may lie beyond the edge of a shallow clone, on either side.
    /// Beyond a commit that is older than `start`, none can.
    pub(super) fn may_be_cut_off(&self, start: ObjectId, head: ObjectId, tips: &[ObjectId]) -> Result<bool, GitError> {
        let Some(found) = self.list_commits(1, [start.to_string()])?.pop().filter(|_| start != head) else {
            return Ok(false);
        };
        let edges = ["--max-parents=0".to_owned(), format!("--max-age={}", found.at.as_second()), format!("^{start}")];
        let ends = std::iter::once(&head).chain(tips).map(ObjectId::to_string);
        Ok(!self.list_commits(1, edges.into_iter().chain(ends))?.is_empty())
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
