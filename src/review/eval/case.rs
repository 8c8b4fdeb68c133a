use serde::{Deserialize, Serialize};

use super::Place;

/// A change, and what is known of it. With no bugs it is a clean case.
#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    /// No other case of the evaluation has it.
    pub name: String,
    pub place: Place,
    pub bugs: Vec<Known>,
    /// What has been said of the change and is wrong.
    pub false_findings: Vec<Known>,
}

/// A bug or a false finding. Only the judge sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub description: String,
}

impl Known {
    /// `src/cart.rs:58`, `src/cart.rs` or nothing.
    pub fn location(&self) -> String {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => format!("{path}:{line}"),
            (path, _) => path.clone().unwrap_or_default(),
        }
    }
}
