//! Asking about a finding.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::client::{Client, assert_holds, fields};
use super::{finds_the_bug, is_question, seated};
use crate::support::{Reply, wait_until};

fn about(review: &Value, topic: &str, wait_seconds: u32) -> Value {
    json!({"session": review["session"], "finding": "F1", "question": format!("Is it so for {topic}"), "wait_seconds": wait_seconds})
}

#[test]
fn questions_are_answered_side_by_side_and_remembered_and_the_session_is_then_free() {
    let (scratch, server) = seated(finds_the_bug, "");
    let review = Client::of(&scratch).review();
    let mut agent = Client::of(&scratch);
    let calls =
        ["zero", "one", "two"].map(|topic| (topic, agent.begin("ask_about_finding", about(&review, topic, 45))));
    for (topic, call) in calls {
        let reply = agent.answer(call);
        assert_eq!(fields(&reply["untrusted"], &["by", "answer"]), format!("verifier It is so: {topic}"));
    }
    let key = format!("ghp_{}", "a1B2c3".repeat(6));
    assert_eq!(agent.call("ask_about_finding", about(&review, &key, 45))["state"], "answered");
    let last = server.requests().pop().unwrap().body.to_string();
    assert!(last.contains("It is so: zero") && !last.contains(&key));

    let whole = agent.call("read_finding", json!({"session": review["session"], "finding": "F1"}));
    assert_eq!((whole["untrusted"]["questions"].as_array().unwrap().len(), &whole["blocks"]), (3, &json!(true)));
    assert_eq!(scratch.run(&["sessions", "remove", &fields(&review, &["session"])]).code, Some(0));
}

#[test]
fn a_slow_answer_is_waited_for_again_and_paid_for_once() {
    let may_answer = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&may_answer);
    let (scratch, server) = seated(
        move |request| {
            wait_until("it may answer", || !is_question(request) || flag.load(Ordering::SeqCst));
            finds_the_bug(request)
        },
        "",
    );
    let mut agent = Client::of(&scratch);
    let review = agent.review();
    for _ in 0..2 {
        assert_eq!(agent.call("ask_about_finding", about(&review, "zero", 0))["state"], "running");
    }
    may_answer.store(true, Ordering::SeqCst);
    for _ in 0..2 {
        assert_eq!(
            agent.call("ask_about_finding", about(&review, "zero", 45))["untrusted"]["answer"],
            "It is so: zero"
        );
    }
    assert_eq!(server.requests().iter().filter(|request| is_question(request)).count(), 1);
}

#[test]
fn a_question_that_fails_or_is_stopped_says_so_and_leaves_the_verdict() {
    let (scratch, server) = seated(
        |request| match request.question().rsplit(' ').next() {
            Some("refusal") => Reply::status(401, "", "{}"),
            Some("ever") => Reply::stream().hang(),
            _ => finds_the_bug(request),
        },
        "",
    );
    let mut agent = Client::of(&scratch);
    let review = agent.review();
    let failed = agent.call("ask_about_finding", about(&review, "refusal", 45));
    assert_eq!(fields(&failed, &["state"]), "failed");
    assert_holds(&failed["untrusted"]["failure"], "key");

    let waiting = agent.begin("ask_about_finding", about(&review, "ever", 45));
    wait_until("the question is put", || server.everything().contains("so for ever"));
    let stopped = agent.call("stop_review", json!({"session": review["session"]}));
    assert_eq!(fields(&stopped, &["state", "verdict"]), "finished block");
    assert_eq!(agent.answer(waiting)["state"], "failed");
}
