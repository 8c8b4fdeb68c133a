//! One sum for all that a server spends. With a limit for each review, an agent would get more by asking again.

use std::sync::{Mutex, PoisonError};

use crate::review::{Budget, Launch, Limits, SetupError};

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
        let limits = self.given.or(Limits::of(&launch.settings));
        if limits == Limits::NONE {
            return Ok(launch);
        }
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let budget = match &*open {
            Some((opened_with, budget)) if *opened_with == limits => budget.clone(),
            _ => open.insert((limits, Budget::new(limits, [])?)).1.clone(),
        };
        // The settings still have the engine refuse a limit in dollars for a model of unknown price.
        Ok(Launch { settings: limits.put_in(launch.settings), shared_budget: Some(budget), ..launch })
    }
}
