//! An agent can neither hang a review nor outlive it.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::stand_in::{command, events, failure, install, left_behind, noted, replay, review, seat_alone};
use crate::pty::Pty;
use crate::support::{Scratch, wait_until, wait_until_gone};

/// Neither it nor its child gives way to anything but SIGKILL.
const STUBBORN: &str = "trap '' TERM HUP INT; sleep 600 & echo $$ $! >> ~/pids";

fn stubborn(then: impl FnOnce(&Scratch) -> String) -> Scratch {
    let scratch = Scratch::edited();
    install(&scratch, "claude", &format!("{STUBBORN}\n{}", then(&scratch)));
    seat_alone(&scratch, "claude-code", "");
    scratch
}

fn stuck() -> Scratch {
    stubborn(|_| "cat > ~/prompt; wait".to_owned())
}

fn with_default(scratch: &Scratch, setting: &str) {
    scratch.configure(&format!("defaults.{setting}\n{}", noted(scratch, "config.toml")));
}

fn wait_for_the_agent(scratch: &Scratch) {
    wait_until("the agent has its prompt", || !noted(scratch, "prompt").is_empty());
}

#[track_caller]
fn assert_all_end(scratch: &Scratch) {
    wait_until_gone(&scratch.home.join("pids"));
}

#[test]
fn a_large_prompt_reaches_an_agent_that_first_fills_both_its_pipes() {
    let scratch = stubborn(|scratch| {
        let noise = "head -c 1000000 /dev/zero | tr '\\0' x";
        format!("{noise}; echo; {noise} >&2; cat >> ~/prompt; {}", replay(scratch, "claude-ok", "<done/>"))
    });
    let line = |n| format!("let c{n} = \"{}\";\n", "long ".repeat(60));
    scratch.write("c.rs", (1..=1000).map(line).collect::<String>());
    assert_eq!(review(&scratch).verdict(), "pass 0");
    let prompt = noted(&scratch, "prompt");
    assert!(prompt.len() > 300_000 && prompt.contains(line(1000).trim_end()));
}

#[test]
fn an_error_event_ends_an_agent_that_then_sleeps() {
    let error = r#"{"type":"result","subtype":"success","is_error":true,"result":"No such model"}"#;
    let scratch = stubborn(|_| format!("echo '{error}'; wait"));
    assert!(failure(&scratch).contains("`claude` failed: No such model"));
    assert_all_end(&scratch);
}

#[test]
fn an_agent_that_has_finished_is_not_waited_for() {
    let scratch = stubborn(|scratch| format!("{}; wait", replay(scratch, "claude-ok", "<done/>")));
    assert_eq!(review(&scratch).verdict(), "pass 0");
    assert_all_end(&scratch);
}

#[test]
fn a_child_that_holds_the_pipe_does_not_hide_that_the_agent_has_died() {
    let scratch = stubborn(|_| "exit 7".to_owned());
    assert!(failure(&scratch).contains("it ended with code 7"));
    assert_all_end(&scratch);
}

#[test]
fn an_agent_that_falls_silent_is_ended_and_the_wait_is_shown() {
    let scratch = stubborn(|scratch| format!("{} | sed '$d'; wait", replay(scratch, "claude-ok", "")));
    with_default(&scratch, "idle_timeout = 2");
    assert!(failure(&scratch).contains("sent nothing for 2 seconds"));
    assert_eq!(events(&scratch, "call_failed", "retry_at").len(), 1);
    assert_all_end(&scratch);
}

#[test]
fn an_agent_that_stays_busy_is_ended_at_the_deadline() {
    let scratch = stubborn(|_| r#"while echo '{"type":"user"}'; do sleep 0.1; done"#.to_owned());
    with_default(&scratch, "turn_timeout = 2");
    assert!(failure(&scratch).contains("ran out of time"));
    assert_all_end(&scratch);
}

#[test]
fn no_signal_to_us_leaves_an_agent_running() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL] {
        let scratch = stuck();
        let mut program = command(&scratch, &[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_for_the_agent(&scratch);
        kill_process(Pid::from_child(&program), signal).unwrap();
        program.wait().unwrap();
        assert_all_end(&scratch);
        assert!(signal == Signal::KILL || left_behind(&scratch).is_empty(), "{signal:?}");
    }
}

#[test]
fn closing_the_terminal_ends_the_agent() {
    let scratch = stuck();
    let pty = Pty::spawn(&scratch.command(&["review"]), 100, 30);
    wait_for_the_agent(&scratch);
    assert_eq!(pty.hang_up(), 3);
    assert_all_end(&scratch);
}

#[test]
fn quitting_the_dashboard_ends_the_agent() {
    let scratch = stuck();
    let mut pty = Pty::spawn(&scratch.command(&["review"]), 100, 30);
    wait_for_the_agent(&scratch);
    pty.send("q").wait_for("still running").send("y");
    assert_eq!(pty.wait_for_exit(), 3);
    assert_all_end(&scratch);
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_in_a_session_of_its_own_ends_with_the_agent() {
    let scratch =
        stubborn(|_| "setsid sh -c 'sleep 600 & echo $$ $! >> ~/pids; echo up > ~/prompt; wait' & wait".into());
    let mut program = command(&scratch, &[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_for_the_agent(&scratch);
    kill_process(Pid::from_child(&program), Signal::INT).unwrap();
    program.wait().unwrap();
    assert_all_end(&scratch);
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_in_a_group_of_its_own_neither_outlives_the_agent_nor_hides_its_death() {
    let scratch = stubborn(|_| "bash -c 'set -m; sleep 600 & echo $! >> ~/pids'; exit 7".to_owned());
    assert!(failure(&scratch).contains("it ended with code 7"));
    assert_all_end(&scratch);
}
