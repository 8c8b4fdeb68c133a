mod report;
mod scratch;
mod server;

pub use report::{Outcome, check, finding};
pub use scratch::Scratch;
pub use server::{Reply, Request, Server};

use std::time::{Duration, Instant};

/// Polls until `is_true`. The limit is only there so that a broken test ends.
#[track_caller]
pub fn wait_until(what: &str, mut is_true: impl FnMut() -> bool) {
    let limit = Instant::now() + Duration::from_secs(60);
    while !is_true() {
        assert!(Instant::now() < limit, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
