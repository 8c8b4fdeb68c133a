//! The parts of a request that a model may refuse, and that a review can do without.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::providers::ProviderError;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Feature {
    Tools,
    /// A summary of the reasoning, which also keeps a long think from looking like a stall.
    Reasoning,
    CacheMarks,
    /// A cap on output above what every model allows.
    LongOutput,
    /// Counts of tokens at the end of a stream. Without them we estimate.
    UsageCounts,
    /// Without it, the instructions open the first user message.
    SystemRole,
}

impl Feature {
    /// A complaint about a part of a replayed turn is not about the feature.
    fn is_refused_by(self, said: &str) -> bool {
        let has = |words: &[&str]| words.iter().any(|word| said.contains(word));
        match self {
            Self::Tools => {
                has(&["tool", "function call"])
                    && has(&["support", "requires --", "not enabled", "unrecognized", "not permitted"])
                    && !has(&["tool_use.", "tool_result.", "tool_calls."])
            }
            Self::Reasoning => has(&["thinking", "reasoning", "encrypted content"]) && !has(&["block", "item"]),
            Self::CacheMarks => has(&["cache_control", "prompt_cache_key"]),
            Self::LongOutput => has(&["max_tokens"]),
            Self::UsageCounts => has(&["stream_options", "include_usage"]),
            Self::SystemRole => {
                has(&["system role", "support 'system'", "developer instruction", "roles must alternate"])
            }
        }
    }
}

/// Those that one request uses.
pub(super) struct Features(Vec<Feature>);

impl Features {
    pub fn has(&self, feature: Feature) -> bool {
        self.0.contains(&feature)
    }

    /// The one that `error` is a refusal of.
    pub fn refused_by(&self, error: &ProviderError) -> Option<Feature> {
        // llama.cpp refuses tools with a 500.
        let (ProviderError::Rejected { said, .. } | ProviderError::Busy { status: 500, said, .. }) = error else {
            return None;
        };
        let said = said.to_lowercase();
        self.0.iter().copied().find(|feature| feature.is_refused_by(&said))
    }
}

/// What each model has refused, so that it is not asked again.
#[derive(Default)]
pub(super) struct Refusals(Mutex<HashMap<String, Vec<Feature>>>);

impl Refusals {
    pub fn note(&self, model: &str, feature: Feature) {
        self.by_model().entry(model.to_owned()).or_default().push(feature);
    }

    pub fn filter(&self, model: &str, mut wanted: Vec<Feature>) -> Features {
        if let Some(refused) = self.by_model().get(model) {
            wanted.retain(|feature| !refused.contains(feature));
        }
        Features(wanted)
    }

    fn by_model(&self) -> MutexGuard<'_, HashMap<String, Vec<Feature>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether `model` is of this family, and the first number in its name is at least `first`.
pub(super) fn is_generation(model: &str, family: &str, first: u32) -> bool {
    let number = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
    // A larger number is a size or a date, as in `gpt-oss-20b`.
    model.strip_prefix(family).and_then(number).is_some_and(|generation| (first..20).contains(&generation))
}
