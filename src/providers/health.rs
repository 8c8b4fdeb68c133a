//! Whether a model could be called now, found out without calling it.

use std::fmt::Display;
use std::path::Path;

use super::{ApiError, ProviderError, Registry, Trust, list_models, probe};
use crate::text::nearest;

/// What is wrong, and how to mend it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub message: String,
    pub hint: String,
}

impl Problem {
    pub fn new(message: impl Display, hint: impl Into<String>) -> Self {
        Self { message: message.to_string(), hint: hint.into() }
    }
}

impl Registry {
    /// Says how much was shown to work.
    pub async fn examine(&self, label: &str) -> Result<String, Problem> {
        let model = self.clone().model(label).map_err(|error| Problem::new(&error, error.hint()))?;
        let Some(named) = self.read(label).ok().filter(|_| !model.is_mock) else {
            return Ok("the mock, which reads no code".to_owned());
        };
        if named.settings.kind.is_agent() {
            let version = probe(&named.settings).await.map_err(|error| Problem::new(&error, error.hint()))?;
            let place = match self.clone().for_change(Trust::OthersWork, Path::new("")).model(label) {
                Ok(model) => model.note,
                Err(error) => Some(format!("{error}.")),
            };
            let place = place.map(|place| format!(". On other people's work: {place}")).unwrap_or_default();
            return Ok(format!("installed ({version}); its login was not tried{place}"));
        }
        let listed = list_models(&named.provider, &named.settings).await.map_err(|error| match error {
            ApiError::Call(ProviderError::Rejected { status: status @ (404 | 405), .. }) => Problem::new(
                format!("the server answers {status} when asked for its models"),
                "Check base_url. If that is right, the server keeps no list, and only a review can try this seat.",
            ),
            error => Problem::new(&error, error.hint()),
        })?;
        // Lists give dated and tagged names for the ones that people use.
        let is_it = |id: &String| {
            id.trim_start_matches("models/")
                .strip_prefix(named.id)
                .is_some_and(|rest| rest.is_empty() || rest == ":latest" || rest.starts_with("-20"))
        };
        match listed {
            None => Ok(format!("set up for {}, which lists no models to try it with", model.recipient)),
            Some(ids) if ids.iter().any(is_it) => Ok(format!("listed by {}", model.recipient)),
            Some(ids) => Err(Problem::new(
                format!("the server answers, but does not list `{}`", named.id),
                nearest(named.id, ids.iter().map(String::as_str))
                    .map_or("Load a model there.".to_owned(), |id| format!("The nearest that it has is `{id}`.")),
            )),
        }
    }
}
