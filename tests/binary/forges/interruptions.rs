//! Whatever goes wrong while posting, nothing is posted twice and nothing is lost.

use std::process::Stdio;
use std::sync::{Arc, Once, OnceLock};

use serde_json::json;

use super::host::{Answer, Call, Fault, Kind, Proposal};
use super::panel::raising;
use super::posting::with_findings;
use super::rereview::is_closed_as_fixed;
use super::stage::{BUG, Stage, bug};
use crate::support::{Outcome, Reply, Request, Server, wait_until};

on_every_forge!(
    threads_that_were_stored_before_an_error_are_not_sent_again,
    a_summary_that_was_stored_before_an_error_is_not_sent_again,
    what_a_server_error_lost_is_sent_again,
    a_run_that_is_killed_while_posting_is_finished_by_the_next,
    a_thread_that_a_failure_left_half_closed_is_closed_by_the_next_run,
    findings_whose_threads_are_all_refused_go_in_the_summary,
    a_short_rate_limit_is_waited_out,
    a_head_that_moved_meanwhile_is_named_and_gets_no_status,
    a_slow_review_of_an_old_head_does_not_overwrite_a_newer_one,
);

fn error(status: u16) -> Answer {
    Answer::json(status, json!({"message": "Something went wrong"}))
}

#[track_caller]
fn assert_posted_once(stage: &Stage) {
    assert_eq!(stage.places(), ["c.rs:1", "c.rs:2", "c.rs:3"]);
    stage.summary().shows(&["Passed"]).lacks(&["Without a thread"]);
}

fn kill_while_posting(stage: &Stage) {
    let mut run = stage.review_command(&["--post"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the forge has stored it", || stage.host.front().hanging() == 1);
    run.kill().and_then(|()| run.wait()).unwrap();
}

fn threads_that_were_stored_before_an_error_are_not_sent_again(kind: Kind) {
    let answers = [error(422), error(502), error(500), Answer::new(504, "text/html", "<h1>Gateway Time-out</h1>")];
    for fault in answers.map(Fault::StoreThen).into_iter().chain([Fault::StoreThenDisconnect]) {
        let stage = with_findings(kind, 3);
        stage.host.front().fail_once(Call::opens_threads, fault);
        assert_eq!(stage.post().verdict(), "pass 0");
        assert_posted_once(&stage);
    }
}

fn a_summary_that_was_stored_before_an_error_is_not_sent_again(kind: Kind) {
    let stage = with_findings(kind, 3);
    stage.host.front().fail_once(Call::adds_note, Fault::StoreThen(error(502)));
    assert_eq!(stage.post().verdict(), "pass 0");
    assert_posted_once(&stage);
}

fn what_a_server_error_lost_is_sent_again(kind: Kind) {
    let stage = with_findings(kind, 3);
    stage.host.front().fail_once(|call| call.method == "GET", Fault::Refuse(error(503)));
    stage.host.front().fail_once(Call::opens_threads, Fault::Refuse(error(502)));
    stage.host.front().fail_once(Call::adds_note, Fault::Refuse(error(502)));
    assert_eq!(stage.post().verdict(), "pass 0");
    assert_posted_once(&stage);
}

fn a_run_that_is_killed_while_posting_is_finished_by_the_next(kind: Kind) {
    for (step, keeps_home) in
        [(Call::opens_threads as fn(&Call) -> bool, true), (Call::opens_threads, false), (Call::adds_note, false)]
    {
        let stage = with_findings(kind, 3);
        stage.host.front().fail_once(step, Fault::StoreThenHang);
        kill_while_posting(&stage);

        assert_eq!(if keeps_home { stage.review(&["--post"]) } else { stage.post() }.verdict(), "pass 0");
        assert_posted_once(&stage);
        assert_eq!(stage.host.statuses(&stage.head()), ["success"]);
    }
}

fn a_thread_that_a_failure_left_half_closed_is_closed_by_the_next_run(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    stage.author.replace("a.rs", "total, 0", "total, parts");
    stage.push();
    stage.panel.finds([]);
    let says_fixed = |call: &Call| call.json().to_string().contains("no longer finds this");
    stage.host.front().fail_once(says_fixed, Fault::StoreThenHang);
    kill_while_posting(&stage);

    assert_eq!(stage.post().verdict(), "pass 0");
    let thread = stage.thread("Divides by zero");
    assert!(is_closed_as_fixed(kind, &thread) && thread.body.matches("Fixed.").count() == 1, "{thread:#?}");
}

fn findings_whose_threads_are_all_refused_go_in_the_summary(kind: Kind) {
    let stage = Stage::with_bug(kind);
    let status = if matches!(kind, Kind::Github | Kind::Gitea) { 422 } else { 400 };
    stage.host.front().fail(move |call| call.opens_threads().then(|| Fault::Refuse(error(status))));
    assert_eq!(stage.post().verdict(), "block 1");
    stage.summary().shows(&["Blocked", "Divides by zero, on any input"]);
}

fn a_short_rate_limit_is_waited_out(kind: Kind) {
    let stage = with_findings(kind, 3);
    stage.host.front().fail_once(Call::opens_threads, Fault::rate_limit(kind, 1));
    assert_eq!(stage.post().verdict(), "pass 0");
    assert_posted_once(&stage);
}

fn a_head_that_moved_meanwhile_is_named_and_gets_no_status(kind: Kind) {
    let stage = Arc::new(Stage::with_bug(kind));
    let (reviewed, shared, once) = (stage.head(), Arc::downgrade(&stage), Once::new());
    stage.panel.reads(move |request| {
        once.call_once(|| {
            let stage = shared.upgrade().unwrap();
            stage.author.replace("a.rs", "let a1 ", &format!("{}let a1 ", "inserted();\n".repeat(20)));
            stage.push();
        });
        raising(request, &[bug()])
    });
    let outcome = stage.post();
    assert_eq!(outcome.verdict(), "block 1");
    assert!(outcome.stderr.contains(&stage.head()[..7]), "{}", outcome.stderr);
    stage.summary().shows(&["The head has moved", &stage.head()[..7], &reviewed[..7], "Divides by zero"]);
    assert!(stage.places().iter().all(|place| place == "a.rs:100"));
    assert_eq!((stage.host.statuses(&reviewed), stage.host.statuses(&stage.head())), (vec!["failure".into()], vec![]));
}

fn a_slow_review_of_an_old_head_does_not_overwrite_a_newer_one(kind: Kind) {
    let (stage, gate) = (Stage::with_bug(kind), Arc::new(OnceLock::new()));
    let waiting = Arc::clone(&gate);
    stage.panel.reads(move |request| {
        let is_old = request.question().contains(BUG);
        raising(request, is_old.then(|| waiting.wait()).map(|()| bug()).as_slice())
    });
    let mut slow = stage.review_command(&["--post"]);
    slow.env("MAGPIE_HOME", stage.user.home.join("other runner"));
    let slow = std::thread::spawn(move || Outcome::of(&mut slow));
    wait_until("the old head is being read", || stage.panel.server.requests().iter().any(Request::is_reading));

    stage.author.replace("a.rs", "total, 0", "total, parts");
    let head = stage.push();
    assert_eq!(stage.post().verdict(), "pass 0");
    gate.set(()).unwrap();
    assert!(slow.join().unwrap().stderr.contains(&head[..7]));
    stage.summary().shows(&["Passed", &head[..7]]);
    assert_eq!((stage.places(), stage.host.statuses(&head)), (vec![], vec!["success".into()]));
}

#[test]
fn an_interrupt_between_the_verdict_and_the_post_posts_nothing() {
    let stage = Stage::with_bug(Kind::Gitlab);
    let stuck = Server::start(|_| Reply::stream().hang());
    let provider = format!("summarizer = \"stuck:summarizer\"\n[providers.stuck]\nbase_url = \"{}\"", stuck.url);
    stage.user.replace("../config.toml", "summarizer = \"fake:summarizer\"", &provider);
    let mut run = stage.review_command(&["--post"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the conclusion is being written", || !stuck.requests().is_empty());
    stage.user.sh(&format!("kill -INT {}", run.id()));
    assert_eq!((run.wait().unwrap().code(), stage.host.posted(stage.number)), (Some(1), vec![]));
}

/// Gitea gathers a review's comments in a draft, one by one, and stops there if the client goes.
#[test]
#[ignore = "scripts/real-gitea.sh runs it"]
fn on_gitea_a_review_that_was_left_half_stored_is_posted_whole() {
    let stage = with_findings(Kind::Gitea, 3);
    stage.post();
    let ours = stage.thread("Fault0x").body;
    let stage = stage.proposing(Proposal { branch: "again", ..Proposal::default() }).open();
    stage.host.start_draft(stage.number, ("c.rs", 1), &ours);
    assert_eq!(stage.post().verdict(), "pass 0");
    assert_posted_once(&stage);
}
