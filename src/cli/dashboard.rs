//! Hands a review to the dashboard.

use std::io::{self, Write};

use tokio::runtime::Runtime;

use crate::review::{Launch, Review, Verdict};
use crate::runtime::{self, Dashboard, Opening};
use crate::text::one_line;

/// Returns the last review that the user ran. Its verdict stays on the terminal after the dashboard has gone.
pub fn open(
    launch: Launch,
    opens_on_start_screen: bool,
    consented: bool,
    banner: Option<&str>,
    runtime: &Runtime,
) -> anyhow::Result<Option<Review>> {
    let opens_on = if opens_on_start_screen { Opening::StartScreen } else { Opening::Review };
    let dashboard = Dashboard { launch, opens_on, consented, banner: banner.map(String::from) };
    let Some(review) = runtime::run(dashboard, runtime.handle())? else {
        // A script that asked for a review must not take its absence for a pass.
        anyhow::ensure!(opens_on_start_screen, "the review was not started");
        return Ok(None);
    };
    let verdict = format!("{} · {}", review.verdict().unwrap_or(Verdict::Incomplete), review.summary());
    for line in banner.map(String::from).into_iter().chain([verdict]).chain(review.caveats()) {
        writeln!(io::stdout(), "{}", one_line(&line)).ok();
    }
    Ok(Some(review))
}
