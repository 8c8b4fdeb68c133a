//! What the user must agree to before a plan starts, and what stands in for that where nobody can be asked.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use super::panel::Panel;
use super::{Audience, Launch};
use crate::config::Settings;
use crate::review::Plan;
use crate::store::Agreements;
use crate::text::tokens;

/// Bounds a large plan that nobody can be asked about and that has no budget of its own.
const UNATTENDED_MAX_TOKENS: NonZeroU64 = NonZeroU64::new(5_000_000).unwrap();

/// Returns the settings that the plan runs under.
pub fn settle(plan: &mut Plan, launch: &Launch, panel: &Panel) -> Settings {
    let mut settings = launch.settings.clone();
    let is_unbounded = settings.max_tokens.is_none() && settings.budget.is_none() && launch.shared_budget.is_none();
    if launch.audience == Audience::Ci && std::mem::take(&mut plan.needs_consent) && is_unbounded {
        settings.max_tokens = Some(UNATTENDED_MAX_TOKENS);
        let most = tokens(UNATTENDED_MAX_TOKENS.get());
        plan.notes.push(format!("This large review has no budget, so in CI it stops at {most} tokens."));
    }
    if launch.config.seats.is_empty() && plan.runs() > 0 {
        let agreements = Agreements::new(&launch.dirs);
        let recipients: BTreeSet<_> = panel.seats.iter().map(|seat| &seat.model.recipient).collect();
        plan.new_recipients = recipients.into_iter().filter(|recipient| !agreements.has(recipient)).cloned().collect();
    }
    settings
}
