//! Tests `--budget` and `--max-tokens` before every request, counting those that are still under way.

use std::num::NonZeroU64;

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::SetupError;
use super::journal::Journal;
use crate::config::{Price, Settings};
use crate::providers::gateway::{Allowance, Bill};
use crate::providers::{Model, Usage};
use crate::review::{Event, TurnId};

/// For one call of an agent in the sandbox, if the review has no budget: a change could have it go on for ever.
const JOB_MAX_TOKENS: f64 = 5_000_000.0;

/// Tokens and dollars.
type Amounts = [f64; 2];

fn amounts(usage: Usage) -> Amounts {
    [usage.tokens() as f64, usage.cost_usd.unwrap_or(0.0)]
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Limits {
    pub usd: Option<f64>,
    pub tokens: Option<NonZeroU64>,
}

impl Limits {
    pub const NONE: Self = Self { usd: None, tokens: None };

    pub fn of(settings: &Settings) -> Self {
        Self { usd: settings.budget, tokens: settings.max_tokens }
    }

    /// Each that is not set is taken from `usual`.
    pub fn or(self, usual: Self) -> Self {
        Self { usd: self.usd.or(usual.usd), tokens: self.tokens.or(usual.tokens) }
    }

    pub fn put_in(self, settings: Settings) -> Settings {
        Settings { budget: self.usd, max_tokens: self.tokens, ..settings }
    }
}

/// Its clones draw on the same sum.
#[derive(Clone)]
pub struct Budget {
    limits: Amounts,
    ledger: watch::Sender<Ledger>,
}

#[derive(Default)]
struct Ledger {
    spent: Amounts,
    /// What the prompts of the finished requests had been estimated at.
    foreseen: Amounts,
    /// What the prompts of the requests under way are estimated at.
    reserved: Amounts,
    under_way: usize,
}

/// Leave to make one request.
struct Reservation<'a> {
    budget: &'a Budget,
    prompt: Amounts,
}

impl Budget {
    /// A limit in dollars is refused if one of `models` has no price.
    pub fn new<'a>(limits: Limits, models: impl IntoIterator<Item = &'a Model>) -> Result<Self, SetupError> {
        let Limits { usd, tokens } = limits;
        if usd.is_some_and(|usd| usd.is_nan() || usd <= 0.0) {
            return Err(SetupError::BadBudget);
        }
        if let Some(model) = models.into_iter().find(|model| usd.is_some() && model.price.is_none()) {
            return Err(SetupError::UnknownPrice { model: model.label.clone() });
        }
        let limits = [tokens.map(|tokens| tokens.get() as f64), usd].map(|limit| limit.unwrap_or(f64::INFINITY));
        Ok(Self { limits, ledger: watch::Sender::default() })
    }

    /// What is left of it after an earlier process spent this.
    pub fn less(mut self, spent: Usage) -> Self {
        add(&mut self.limits, amounts(spent), -1.0);
        self
    }

    /// What holds one call of an agent in the sandbox, if this does not.
    pub fn job_cap(&self) -> Option<Self> {
        let limits = [JOB_MAX_TOKENS, f64::INFINITY];
        (self.limits == [f64::INFINITY; 2]).then(|| Self { limits, ledger: watch::Sender::default() })
    }

    /// `None` if the request would not fit. If that depends on requests under way, waits to see what they cost.
    async fn reserve(&self, prompt: Usage) -> Option<Reservation<'_>> {
        let (prompt, mut changes) = (amounts(prompt), self.ledger.subscribe());
        loop {
            let mut is_decided = false;
            let fits = self.ledger.send_if_modified(|ledger| {
                let fits = (0..2).all(|unit| {
                    // A reply costs more than its prompt. The finished requests show by how much.
                    let growth =
                        if ledger.foreseen[unit] > 0.0 { ledger.spent[unit] / ledger.foreseen[unit] } else { 1.0 };
                    ledger.spent[unit] + (ledger.reserved[unit] + prompt[unit]) * growth <= self.limits[unit]
                });
                is_decided = fits || ledger.under_way == 0;
                if fits {
                    add(&mut ledger.reserved, prompt, 1.0);
                    ledger.under_way += 1;
                }
                fits
            });
            if is_decided {
                return fits.then(|| Reservation { budget: self, prompt });
            }
            changes.changed().await.ok()?;
        }
    }
}

/// Pays for a turn's requests out of a budget, and records each.
pub struct Tab<'a> {
    pub budget: &'a Budget,
    pub journal: &'a Journal,
    pub turn: TurnId,
    pub price: Option<Price>,
}

impl Allowance for Tab<'_> {
    fn reserve(&self, prompt: Usage) -> BoxFuture<'_, Option<Bill<'_>>> {
        Box::pin(async move {
            let reservation = self.budget.reserve(prompt.priced(self.price)).await?;
            let bill: Bill<'_> = Box::new(move |usage| {
                let usage = usage.priced(self.price);
                reservation.spend(usage);
                self.journal.record(Event::UsageCounted { turn: self.turn, usage });
            });
            Some(bill)
        })
    }
}

impl Reservation<'_> {
    fn spend(self, usage: Usage) {
        self.budget.ledger.send_modify(|ledger| {
            add(&mut ledger.spent, amounts(usage), 1.0);
            add(&mut ledger.foreseen, self.prompt, 1.0);
        });
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.ledger.send_modify(|ledger| {
            add(&mut ledger.reserved, self.prompt, -1.0);
            ledger.under_way -= 1;
        });
    }
}

fn add(total: &mut Amounts, amounts: Amounts, sign: f64) {
    *total = [total[0] + sign * amounts[0], total[1] + sign * amounts[1]];
}
