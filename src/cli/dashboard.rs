//! Hands a review to the dashboard.

use std::io::{self, Write};

use tokio::runtime::Runtime;

use crate::app::Parting;
use crate::review::posting::Delivery;
use crate::review::{Launch, Verdict};
use crate::runtime::{self, Dashboard, Opening};
use crate::text::one_line;

/// The last review's verdict stays on the terminal after the dashboard has gone.
pub fn open(
    launch: Launch,
    opens_on: Opening,
    consented: bool,
    banner: Option<&str>,
    runtime: &Runtime,
) -> anyhow::Result<Parting> {
    let owes_a_review = opens_on == Opening::Review;
    let dashboard = Dashboard { launch, opens_on, consented, banner: banner.map(String::from) };
    let parting = runtime::run(dashboard, runtime.handle())?;
    let Parting::Reviewed(review) = &parting else {
        // A script that asked for a review must not take its absence for a pass.
        anyhow::ensure!(!owes_a_review, "the review was not started");
        return Ok(parting);
    };
    let verdict = format!("{} · {}", review.verdict().unwrap_or(Verdict::Incomplete), review.summary());
    let posted =
        if let Delivery::Posted(receipt) = &review.delivery { Some(format!("Posted: {}", receipt.url)) } else { None };
    for line in banner.map(String::from).into_iter().chain([verdict]).chain(review.caveats()).chain(posted) {
        writeln!(io::stdout(), "{}", one_line(&line)).ok();
    }
    Ok(parting)
}
