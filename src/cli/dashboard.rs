//! Hands a review to the dashboard.

use tokio::runtime::Runtime;

use super::args::OutputArgs;
use super::headless;
use crate::review::{Launch, Review};

/// Returns the last review that the user ran. For now its report is printed as text.
pub fn open(
    launch: Launch,
    _opens_on_start_screen: bool,
    consented: bool,
    _banner: Option<&str>,
    runtime: &Runtime,
) -> anyhow::Result<Option<Review>> {
    headless::review(&launch, &OutputArgs::default(), consented, runtime).map(Some)
}
