use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

use crate::config::Price;

/// For estimates, where no service has counted.
pub const BYTES_PER_TOKEN: usize = 4;
/// Every service that counts cache writes bills them at 1.25 times other input.
const CACHE_WRITE_SURCHARGE: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Cached ones included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    /// The part of the input that was written to the service's cache.
    #[serde(default)]
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    /// `None` if any part of it has an unknown price.
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub fn estimated(input_bytes: usize, output_bytes: usize) -> Self {
        let [input_tokens, output_tokens] =
            [input_bytes, output_bytes].map(|bytes| bytes.div_ceil(BYTES_PER_TOKEN) as u64);
        Self { input_tokens, cached_tokens: 0, cache_write_tokens: 0, output_tokens, cost_usd: None }
    }

    pub fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// Works out the cost, unless the service has named it.
    pub fn priced(self, price: Option<Price>) -> Self {
        let worked_out = price.map(|price| {
            let fresh = self.input_tokens.saturating_sub(self.cached_tokens) as f64 * price.input;
            let cached = self.cached_tokens as f64 * price.cached.unwrap_or(price.input);
            let writing = self.cache_write_tokens as f64 * price.input * CACHE_WRITE_SURCHARGE;
            (fresh + cached + writing + self.output_tokens as f64 * price.output) / 1e6
        });
        Self { cost_usd: self.cost_usd.or(worked_out), ..self }
    }
}

/// Nothing used, which is known to cost nothing.
impl Default for Usage {
    fn default() -> Self {
        Self { input_tokens: 0, cached_tokens: 0, cache_write_tokens: 0, output_tokens: 0, cost_usd: Some(0.0) }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            cached_tokens: self.cached_tokens.saturating_add(other.cached_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(other.cache_write_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cost_usd: self.cost_usd.zip(other.cost_usd).map(|(a, b)| a + b),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// `12.4k tokens · $0.04`
impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cost = self.cost_usd.map_or_else(|| "cost unknown".to_owned(), crate::text::dollars);
        write!(f, "{} tokens · {cost}", crate::text::tokens(self.tokens()))
    }
}
