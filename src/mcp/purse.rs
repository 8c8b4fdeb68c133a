//! One sum for all that a server spends. With a limit for each review, an agent would get more by asking again.

use std::num::NonZeroU64;
use std::sync::{Mutex, PoisonError};

use crate::config::Settings;
use crate::review::{Budget, Launch, SetupError};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Limits {
    pub usd: Option<f64>,
    pub tokens: Option<NonZeroU64>,
}

pub struct Purse {
    /// The user's, from the command line. They win over the config's.
    given: Limits,
    open: Mutex<Option<(Limits, Budget)>>,
}

impl Purse {
    pub fn new(given: Limits) -> Self {
        Self { given, open: Mutex::default() }
    }

    /// Has `launch` draw on the sum, which starts afresh only when the user changes a limit.
    pub fn fund(&self, launch: Launch) -> Result<Launch, SetupError> {
        let (usd, tokens) =
            (self.given.usd.or(launch.settings.budget), self.given.tokens.or(launch.settings.max_tokens));
        let limits = Limits { usd, tokens };
        if limits == Limits::default() {
            return Ok(launch);
        }
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let budget = match &*open {
            Some((opened_with, budget)) if *opened_with == limits => budget.clone(),
            _ => open.insert((limits, Budget::new(usd, tokens.map(u64::from), std::iter::empty())?)).1.clone(),
        };
        // The settings still have the engine refuse a limit in dollars for a model of unknown price.
        let settings = Settings { budget: usd, max_tokens: tokens, ..launch.settings };
        Ok(Launch { settings, shared_budget: Some(budget), ..launch })
    }
}
