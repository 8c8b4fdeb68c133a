//! What `/proc` tells of a program in a pty.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::pty::Pty;

/// Reads for `time`, so that the program never waits for its terminal.
pub fn watch(pty: &mut Pty, time: Duration) {
    let deadline = Instant::now() + time;
    while Instant::now() < deadline && pty.read(deadline).is_ok() {}
}

fn process_folder(pty: &Pty) -> PathBuf {
    format!("/proc/{}", pty.child.process_id().unwrap()).into()
}

/// User and system time, which `stat` counts in hundredths of a second.
pub fn cpu_time(pty: &Pty) -> Duration {
    let stat = fs::read_to_string(process_folder(pty).join("stat")).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| Duration::from_millis(10) * ticks.parse().unwrap()).sum()
}

/// How many times its threads have been given a processor.
pub fn wake_ups(pty: &Pty) -> u64 {
    let threads = fs::read_dir(process_folder(pty).join("task")).unwrap().flatten();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    stats.map(|stat| stat.split_whitespace().nth(2).unwrap().parse::<u64>().unwrap()).sum()
}

pub fn resident_mb(pty: &Pty) -> u64 {
    let status = fs::read_to_string(process_folder(pty).join("status")).unwrap();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
    kilobytes.unwrap() / 1024
}
