//! Agents give each command that they run a process group or a session of its own, which a signal to theirs misses.

use std::collections::BTreeSet;
use std::fs;

use rustix::process::{Pid, Signal, kill_process};

struct Process {
    id: u32,
    parent: u32,
    session: u32,
}

/// Ends all in the session of `leader` but itself, and all that descends from any of them or shares their sessions.
pub(super) fn kill(leader: u32, is_reaped: bool) {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut others: Vec<_> = entries.filter_map(|entry| read(entry.file_name().to_str()?.parse().ok()?)).collect();
    // Its id is then a stranger's.
    if is_reaped && others.iter().any(|process| process.id == leader) {
        return;
    }
    let mut family = BTreeSet::from([leader]);
    while let Some(at) = others.iter().position(|it| family.contains(&it.session) || family.contains(&it.parent)) {
        family.insert(others.swap_remove(at).id);
    }
    family.remove(&leader);
    for id in family.into_iter().filter_map(|id| Pid::from_raw(id.try_into().ok()?)) {
        kill_process(id, Signal::KILL).ok();
    }
}

fn read(id: u32) -> Option<Process> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    // After the name, which can hold anything: state, parent, group, session.
    let mut numbers = stat.rsplit_once(") ")?.1.split(' ').skip(1).step_by(2).map(str::parse);
    Some(Process { id, parent: numbers.next()?.ok()?, session: numbers.next()?.ok()? })
}
