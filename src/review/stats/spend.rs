use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::providers::Usage;

/// What calls took. An unknown price is kept apart, so that it is never read as nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub tokens: u64,
    /// Of the calls whose price is known.
    pub priced_usd: f64,
    pub unpriced_calls: usize,
    /// Added up over turns, so turns that ran side by side each count.
    pub seconds: f64,
}

impl Spend {
    /// `None` if any part has an unknown price.
    pub fn usd(self) -> Option<f64> {
        (self.unpriced_calls == 0).then_some(self.priced_usd)
    }

    /// For the report, whose `usd` is null unless it is the whole cost.
    pub(super) fn published(self) -> impl Serialize {
        #[derive(Serialize)]
        struct Published {
            usd: Option<f64>,
            unpriced_calls: usize,
            tokens: u64,
            seconds: f64,
        }
        Published { usd: self.usd(), unpriced_calls: self.unpriced_calls, tokens: self.tokens, seconds: self.seconds }
    }
}

impl From<Usage> for Spend {
    fn from(usage: Usage) -> Self {
        Self {
            tokens: usage.tokens(),
            priced_usd: usage.cost_usd.unwrap_or_default(),
            unpriced_calls: usage.cost_usd.is_none().into(),
            seconds: 0.0,
        }
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.priced_usd += other.priced_usd;
        self.unpriced_calls += other.unpriced_calls;
        self.seconds += other.seconds;
    }
}
