//! Saved reviews: listing, export, resuming after a kill, and what is refused.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::pty::Pty;
use crate::support::{Outcome, Reply, Request, Scratch, Server, check, finding, wait_until};

const QUOTE: &str = "let a100 = divide(total, 0);";
/// Of a whole review by [`disputing`] models.
pub const CALLS: usize = 8;
/// A call of each stage, and how many finish without it.
const STAGES: [(&str, usize); 6] =
    [("seat-a 1", 2), ("seat-b 1", 3), ("verifier 1", 4), ("seat-b 2", 4), ("seat-a 2", 6), ("summarizer 1", 7)];

/// Which call of the review a request is.
fn step(request: &Request) -> String {
    format!("{} {}", request.model(), request.said_by("user").len())
}

/// `a` raises a P1 that the verifier confirms and `b` disputes to the end, so that every stage has a call.
pub fn disputing(request: &Request) -> Reply {
    let raised =
        if step(request) == "seat-a 1" { finding("P1", "a.rs", QUOTE, "Divides by zero") } else { String::new() };
    let stance = if request.model() == "seat-b" { "refute" } else { "confirm" };
    let checks: String = request.candidates().iter().map(|id| check(id, stance, QUOTE)).collect();
    Reply::text(&format!("Said. {raised}{checks}<done/>"))
}

fn events_of(scratch: &Scratch) -> PathBuf {
    scratch.stored().into_iter().map(|(path, _)| path).find(|path| path.ends_with("events.jsonl")).unwrap()
}

/// A review that is stuck at one call, with every call that does not wait on that one finished.
fn stuck_at(stuck: &'static str, finished: usize) -> (Scratch, Server, Child) {
    stuck_in(stuck, finished, |scratch| {
        scratch.command(&["review"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    })
}

fn stuck_in<T>(stuck: &'static str, finished: usize, start: impl FnOnce(&Scratch) -> T) -> (Scratch, Server, T) {
    let is_stuck = Arc::new(AtomicBool::new(true));
    let hangs = Arc::clone(&is_stuck);
    let server = Server::start(move |request| match step(request) == stuck && hangs.swap(false, Ordering::SeqCst) {
        true => Reply::stream().say("Half way").hang(),
        false => disputing(request),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b"], "");
    let child = start(&scratch);
    wait_until(stuck, || {
        !is_stuck.load(Ordering::SeqCst) && scratch.sessions().matches("turn_finished").count() == finished
    });
    (scratch, server, child)
}

#[test]
fn killed_at_any_stage_a_review_resumes_with_only_what_was_cut_though_the_disk_has_moved_on() {
    for (stuck, finished) in STAGES {
        let (scratch, server, mut child) = stuck_at(stuck, finished);
        child.kill().unwrap();
        child.wait().unwrap();
        scratch.sh("git checkout -q a.rs");
        server.take_requests();

        let outcome = scratch.review(&["--session", "last"]);
        assert_eq!(
            (outcome.verdict(), outcome.rows("findings", &["id", "line", "status"])),
            ("block 1".into(), vec!["F1 100 disputed".into()]),
            "{stuck}"
        );
        let made: Vec<_> = server.take_requests().iter().map(step).collect();
        assert_eq!(made.len(), CALLS - finished, "{stuck}: {made:?}");
        assert_eq!(
            (&outcome.json()["conclusion"], outcome.json()["notes"].to_string()),
            (&"Said.".into(), "[]".to_owned()),
            "{stuck}"
        );
        assert_eq!(
            (scratch.review(&["--session", "last"]).stdout, server.requests().len()),
            (outcome.stdout, 0),
            "{stuck}"
        );
    }
}

#[test]
fn killed_at_any_stage_the_dashboard_resumes_with_what_was_being_typed_and_only_the_calls_that_were_cut() {
    for (stuck, finished) in STAGES {
        let (scratch, server, mut pty) =
            stuck_in(stuck, finished, |scratch| Pty::spawn(&scratch.command(&["review"]), 120, 35));
        pty.wait_for("? help").send("cnot sent yet");
        wait_until("the draft is saved", || scratch.stored().iter().any(|(_, text)| text.contains("not sent yet")));
        pty.kill();
        server.take_requests();

        let mut pty = Pty::spawn(&scratch.command(&["sessions", "resume"]), 120, 35);
        pty.wait_for("› not sent yet").send("\x1b").wait_for("n new").wait_for("BLOCK").wait_for("disputed");
        assert_eq!(server.requests().len(), CALLS - finished, "{stuck}");
    }
}

#[test]
fn a_folder_that_a_kill_left_before_the_review_started_is_removed_by_the_next_review() {
    let (scratch, server) = (Scratch::edited(), Server::start(disputing));
    scratch.seat(&server, &["a", "b"], "[defaults]\nconfirm_above_runs = 1");
    let folders = || scratch.sh("find ../magpie -path '*/sessions/*' -prune -type d").lines().count();
    let mut asking = Pty::spawn(&scratch.command(&["review"]), 120, 35);
    asking.wait_for("Start this review?");
    scratch.review(&["--yes"]);
    assert_eq!(folders(), 2);
    asking.kill();
    scratch.review(&["--yes"]);
    assert_eq!((folders(), scratch.sessions().matches("review_started").count()), (2, 2));
}

#[test]
fn a_session_that_is_open_cannot_be_resumed_or_removed_but_can_be_read() {
    let (scratch, _server, mut child) = stuck_at("seat-b 1", 3);
    let id = scratch.run(&["sessions", "--format", "json"]).json()[0]["id"].as_str().unwrap().to_owned();
    assert!(scratch.run(&["sessions", "resume", &id]).refusal().contains("open in another"));
    assert!(scratch.run(&["sessions", "remove", &id]).refusal().contains("open in another"));
    assert!(scratch.run(&["sessions"]).stdout.contains("CUT SHORT"));
    assert!(scratch.run(&["sessions", "export"]).stdout.contains("INCOMPLETE · 1 P1"));
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn sessions_are_listed_exported_pruned_and_removed() {
    let (scratch, server) = (Scratch::edited(), Server::start(disputing));
    assert!(scratch.run(&["sessions"]).stdout.starts_with("No sessions"));
    scratch.seat(&server, &["a", "b"], "");
    let (first, old) = (scratch.review(&[]), events_of(&scratch));
    let second = scratch.review(&["--commit", "HEAD"]);
    let [first_id, second_id] = [&first, &second].map(|outcome| outcome.json()["session"].as_str().unwrap().to_owned());
    let listed = scratch.run(&["review", "--list-sessions"]).stdout;
    assert!(
        listed.starts_with(&second_id)
            && listed.ends_with("BLOCK       repo › Uncommitted changes on main · 1 of 1 finding left to triage\n"),
        "{listed}"
    );

    assert_eq!(scratch.run(&["sessions", "export", &first_id, "--format", "json"]).stdout, first.stdout);
    scratch.run(&["review", "--export", "../last.md"]);
    assert!(scratch.sh("cat ../last.md").starts_with("# Review of Root commit"));

    scratch.sh(&format!("touch -t 200101010000 '{}'", old.display()));
    assert!(scratch.run(&["sessions", "prune"]).stdout.starts_with("Removed 1 session,") && !old.exists());
    assert!(scratch.run(&["sessions", "remove", &second_id, "../.."]).refusal().contains("no session `../..`"));
    assert_eq!((scratch.run(&["sessions", "remove", &second_id]).code, scratch.sessions().as_str()), (Some(0), ""));
}

#[test]
fn a_torn_last_line_is_dropped_and_a_damaged_or_newer_session_is_left_alone() {
    let scratch = Scratch::edited();
    scratch.review(&[]);
    let (path, whole) = (events_of(&scratch), scratch.sessions());
    for (content, told) in [
        (whole.replacen("\"version\":1", "\"version\":9", 1), "newer"),
        (whole.replacen("stage_entered", "\0", 1), "damaged at line 4"),
    ] {
        fs::write(&path, &content).unwrap();
        let id = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
        assert!(scratch.review(&["--session", id]).refusal().contains(told) && scratch.sessions() == content);
        assert!(scratch.run(&["sessions"]).stdout.contains("UNREADABLE"));
    }
    fs::write(&path, &whole[..whole.len() - 9]).unwrap();
    assert_eq!(scratch.review(&["--session", "last"]).verdict(), "pass 0");
    assert!(scratch.sessions().lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
}

#[test]
fn a_review_cut_short_by_its_budget_goes_on_with_a_larger_one_on_the_server_it_had() {
    let (scratch, server) = (Scratch::edited(), Server::start(|_| Reply::done()));
    scratch.configure("");
    assert_eq!(
        scratch.review(&["--model", "m", "--base-url", &server.url, "--max-tokens", "10"]).verdict(),
        "incomplete 3"
    );
    assert_eq!(scratch.review(&["--session", "last"]).verdict(), "incomplete 3");
    let id = scratch.run(&["sessions", "-f", "json"]).json()[0]["id"].as_str().unwrap().to_owned();
    let mut from_elsewhere = scratch.command(&["review", "--session", &id, "--max-tokens", "99000", "-f", "json"]);
    assert_eq!(Outcome::of(from_elsewhere.current_dir(&scratch.home)).verdict(), "pass 0");
}

#[test]
fn a_finished_session_opens_even_if_its_models_are_gone() {
    let (scratch, server) = (Scratch::edited(), Server::start(disputing));
    scratch.seat(&server, &["a", "b"], "");
    let before = scratch.review(&[]).stdout;
    scratch.configure("");
    assert_eq!(scratch.review(&["--session", "last"]).stdout, before);
}

#[test]
fn a_session_can_be_named_by_the_end_of_its_id() {
    let scratch = Scratch::edited();
    let id = scratch.review(&[]).json()["session"].as_str().unwrap().to_owned();
    let exported = scratch.run(&["sessions", "export", "-f", "json", "--", &id[id.len() - 4..]]);
    assert_eq!(exported.json()["session"], id.as_str());
}
