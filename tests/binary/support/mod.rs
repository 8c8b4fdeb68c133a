mod report;
mod scratch;
mod server;

pub use report::{Outcome, check, finding};
pub use scratch::Scratch;
pub use server::{Reply, Request, Server};

use std::time::{Duration, Instant};

use rustix::process::{Pid, test_kill_process};

/// Waits for the end of the processes whose ids a script wrote in the file.
#[track_caller]
pub fn wait_until_gone(id_file: &std::path::Path) {
    // An orphan stays a zombie where nothing reaps it, as in many containers.
    let is_zombie = |pid| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    let is_gone = |pid: i32| test_kill_process(Pid::from_raw(pid).unwrap()).is_err() || is_zombie(pid);
    let written = std::fs::read_to_string(id_file).unwrap();
    let pids: Vec<i32> = written.split_whitespace().map(|pid| pid.parse().unwrap()).collect();
    assert!(!pids.is_empty());
    wait_until("the processes are gone", || pids.iter().copied().all(is_gone));
}

/// Polls until `is_true`. The limit is only there so that a broken test ends.
#[track_caller]
pub fn wait_until(what: &str, mut is_true: impl FnMut() -> bool) {
    let limit = Instant::now() + Duration::from_secs(60);
    while !is_true() {
        assert!(Instant::now() < limit, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
