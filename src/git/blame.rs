//! Which commit wrote a line.

use super::{GitError, ObjectId, Repo};

/// A line, as the commit that wrote it had it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    pub commit: ObjectId,
    pub path: String,
    pub line: u32,
}

impl Repo {
    /// The origins of these lines of `path` at `commit`, or with none given of all. It looks past moves and indentation.
    pub fn blame(&self, commit: ObjectId, path: &str, lines: &[u32]) -> Result<Vec<Origin>, GitError> {
        let plain_paths = [("core.quotePath".to_owned(), "false".to_owned())];
        let options = ["--line-porcelain", "--no-textconv", "--ignore-revs-file=", "-w", "-M", "-C"];
        let ranges = lines.iter().map(|line| format!("-L{line},{line}"));
        let blame = self.git("blame").settings(&plain_paths).args(options).args(ranges);
        let (mut origins, mut header) = (Vec::new(), None);
        for row in blame.args([&commit.to_string(), "--", path]).text()?.lines() {
            let mut words = row.split(' ');
            if let Some(path) = row.strip_prefix("filename ") {
                origins.extend(header.take().map(|(commit, line)| Origin { commit, path: path.to_owned(), line }));
            } else if let Some(commit) = words.next().and_then(|id| ObjectId::parse(id).ok()) {
                header = words.next().and_then(|line| line.parse().ok()).map(|line| (commit, line));
            }
        }
        Ok(origins)
    }
}
