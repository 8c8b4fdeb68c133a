use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

/// Paths written as in `.gitignore`, from the root of the repository.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct PathPatterns(#[serde(skip)] Gitignore, Vec<String>);

impl PathPatterns {
    pub fn new<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<Self, ignore::Error> {
        let (mut builder, mut written) = (GitignoreBuilder::new("."), Vec::new());
        for pattern in patterns {
            // Left as typed, `./secrets` and `secrets\keys` would match nothing and hide nothing.
            let pattern = pattern.as_ref().trim().replace('\\', "/");
            builder
                .add_line(None, pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&pattern))?;
            written.push(pattern);
        }
        Ok(Self(builder.build()?, written))
    }

    pub fn written(&self) -> &[String] {
        &self.1
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.matched_path_or_any_parents(path.trim_start_matches('/'), false).is_ignore()
    }
}

impl Default for PathPatterns {
    fn default() -> Self {
        Self(Gitignore::empty(), Vec::new())
    }
}

impl TryFrom<Vec<String>> for PathPatterns {
    type Error = ignore::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        Self::new(patterns)
    }
}
