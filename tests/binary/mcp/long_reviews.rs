//! Reviews that outlast a call, a client or the server.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::client::{Client, assert_holds, fields};
use super::{finds_the_bug, seated};
use crate::support::{Reply, Request, Scratch, Server, wait_until, wait_until_gone};

/// Seat `b` reads only once the flag is set.
fn with_a_slow_seat() -> (Scratch, Server, Arc<AtomicBool>) {
    let may_go_on = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&may_go_on);
    let (scratch, server) = seated(
        move |request| {
            wait_until("the seat may go on", || request.model() != "seat-b" || flag.load(Ordering::SeqCst));
            finds_the_bug(request)
        },
        "",
    );
    (scratch, server, may_go_on)
}

fn hear_of_the_quick_seat(agent: &mut Client) {
    agent.hear(|message| message["params"]["message"] == "first pass · 1 of 2 seats finished · 1 finding so far");
}

#[test]
fn a_review_outlasts_its_call_and_is_followed_with_progress() {
    let (scratch, _server, may_go_on) = with_a_slow_seat();
    let mut agent = Client::of(&scratch);
    let started = agent.call("review", json!({"wait_seconds": 0}));
    assert_eq!(fields(&started, &["state", "verdict"]), "running null");
    assert_holds(&started["next"], "follow_review");
    let session = &started["session"];
    let wait = agent.begin("follow_review", json!({"session": session, "wait_seconds": u32::MAX}));
    hear_of_the_quick_seat(&mut agent);

    assert_eq!(fields(&agent.call("list_reviews", json!({}))["untrusted"][0], &["running", "verdict"]), "true null");
    assert_eq!(agent.call("read_finding", json!({"session": session, "finding": "F1"}))["state"], "running");
    let early = json!({"session": session, "finding": "F1", "question": "Is it so?"});
    assert!(agent.refusal("ask_about_finding", early).contains("still running"));

    may_go_on.store(true, Ordering::SeqCst);
    assert_eq!(fields(&agent.answer(wait), &["state", "verdict"]), "finished block");
    let notices = agent.heard.iter().map(|message| &message["params"]).filter(|it| it["progressToken"] == wait);
    assert!(notices.map(|notice| notice["progress"].as_f64().unwrap()).is_sorted_by(|a, b| a < b));
}

#[test]
fn a_call_that_timed_out_is_made_again_and_joins_its_review() {
    let (scratch, server, may_go_on) = with_a_slow_seat();
    let mut agent = Client::of(&scratch);
    let first = agent.begin("review", json!({}));
    hear_of_the_quick_seat(&mut agent);
    agent.notify("notifications/cancelled", json!({"requestId": first}));
    let session = agent.call("review", json!({"wait_seconds": 0}))["session"].take();
    may_go_on.store(true, Ordering::SeqCst);
    assert_eq!(agent.call("follow_review", json!({"session": session}))["verdict"], "block");
    assert_eq!(server.requests().into_iter().filter(Request::is_reading).count(), 2);
    assert_eq!(agent.call("list_reviews", json!({}))["reviews"], 1);
}

#[test]
fn a_stopped_review_keeps_its_findings_and_goes_on_without_paying_twice() {
    let (scratch, server, may_go_on) = with_a_slow_seat();
    let mut agent = Client::of(&scratch);
    let waiting = agent.begin("review", json!({}));
    hear_of_the_quick_seat(&mut agent);
    let session = agent.call("list_reviews", json!({}))["untrusted"][0]["session"].take();
    for stopped in [agent.call("stop_review", json!({"session": session})), agent.answer(waiting)] {
        assert_eq!(fields(&stopped, &["state", "verdict", "findings"]), "stopped block 1");
        assert_holds(&stopped["next"], "It was stopped.");
    }
    server.take_requests();
    may_go_on.store(true, Ordering::SeqCst);
    assert_eq!(fields(&agent.review(), &["state", "verdict"]), "finished block");
    assert!(!server.requests().iter().any(|request| request.is_reading() && request.model() == "seat-a"));
}

#[test]
fn only_four_reviews_run_at_once() {
    let (scratch, _server) = seated(|_| Reply::stream().hang(), "");
    let mut agent = Client::of(&scratch);
    let order = |n: u32| json!({"instructions": format!("Try {n}."), "wait_seconds": 0});
    let sessions: Vec<_> = (0..4).map(|n| fields(&agent.call("review", order(n)), &["session"])).collect();
    assert!(agent.refusal("review", order(4)).contains(&sessions.join(", ")));
    assert_eq!(agent.call("stop_review", json!({"session": sessions[0]}))["verdict"], "incomplete");
    assert_eq!(agent.call("review", order(4))["state"], "running");
}

#[test]
fn however_the_server_ends_no_agent_is_left_and_the_session_is_no_pass() {
    for (signal, code, state) in
        [(None, Some(0), "stopped"), (Some(Signal::TERM), Some(0), "stopped"), (Some(Signal::KILL), None, "unfinished")]
    {
        let scratch = Scratch::edited();
        let stubborn = "trap '' TERM HUP INT; echo noise; sleep 600 & echo $$ $! > ~/pids; cat > ~/prompt; wait";
        scratch.program("claude", &format!("[ \"$1\" = --version ] && echo 'claude 9.9.9' && exit\n{stubborn}"));
        scratch.configure("defaults.depth = 'quick'\n[[seats]]\nname = 'agent'\nmodel = 'claude-code'");
        let temporary = scratch.home.join("tmp");
        fs::create_dir(&temporary).unwrap();
        let mut agent = Client::start(scratch.command(&["mcp"]).env("TMPDIR", &temporary));
        let session = agent.call("review", json!({"wait_seconds": 0}))["session"].take();
        let waiting = agent.begin("follow_review", json!({"session": session}));
        agent.hear(|message| message["params"]["progressToken"] == waiting);
        wait_until("the agent has its prompt", || fs::read(scratch.home.join("prompt")).is_ok_and(|it| !it.is_empty()));

        if let Some(signal) = signal {
            kill_process(Pid::from_child(&agent.process), signal).unwrap();
            agent.process.wait().unwrap();
        }
        assert_eq!(agent.leave(), code);
        wait_until_gone(&scratch.home.join("pids"));
        if code.is_some() {
            assert_eq!(agent.answer(waiting)["state"], "stopped");
            assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
        }
        let saved = Client::of(&scratch).call("follow_review", json!({"session": session}));
        assert_eq!(fields(&saved, &["state", "verdict"]), format!("{state} incomplete"));
    }
}
