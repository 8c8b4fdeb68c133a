//! Whatever a server or a model does wrong ends in a retry or a named failure, and never in a pass.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::support::{Outcome, Reply, Scratch, Server, check, finding};

const QUOTE: &str = "let a100 = divide(total, 0);";

/// One seat, which gets these replies in turn and then the last one for ever. Also returns how many requests it made.
fn review_with(replies: &[Reply]) -> (Outcome, usize) {
    let (replies, asked) = (replies.to_vec(), AtomicUsize::new(0));
    let server = Server::start(move |_| replies[asked.fetch_add(1, Ordering::SeqCst).min(replies.len() - 1)].clone());
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], "[defaults]\nidle_timeout = 2");
    (scratch.review(&["--depth", "quick"]), server.requests().len())
}

#[track_caller]
fn assert_fails(reply: Reply, requests: usize, cause: &str) -> Outcome {
    let (outcome, made) = review_with(&[reply]);
    let seat = &outcome.rows("seats", &["status", "reason", "hint"])[0];
    assert!(seat.starts_with("failed") && seat.contains(cause), "{seat}");
    assert_eq!((outcome.verdict().as_str(), made), ("incomplete 3", requests), "{seat}");
    outcome
}

fn error(status: u16, error: &serde_json::Value) -> Reply {
    Reply::status(status, "retry-after: 0\r\n", &json!({"error": error}).to_string())
}

#[test]
fn a_reply_with_no_ending_fails_the_seat_and_its_text_is_kept() {
    for text in ["Could not open the patch. No problems.", "{}"] {
        let outcome = assert_fails(Reply::text(text), 2, "did not end with <done/>");
        assert!(outcome.rows("seats", &["text"])[0].starts_with(text));
    }
    assert_fails(Reply::text(""), 2, "was empty");
    assert_fails(Reply::text("<blocked>The diff is unreadable</blocked>"), 1, "The diff is unreadable");
}

#[test]
fn a_bad_block_is_asked_for_once_and_the_good_one_stays() {
    let first =
        Reply::text(&format!("<finding>{{\"title\": oops}}</finding>{}<done/>", finding("P2", "a.rs", QUOTE, "Good")));
    let mended = Reply::text(&(finding("P2", "b.rs", "let b1 = load(1);", "Mended") + "<done/>"));
    let (outcome, requests) = review_with(&[first.clone(), mended]);
    assert_eq!((outcome.verdict().as_str(), requests), ("pass 0", 2));
    assert_eq!(outcome.rows("findings", &["title"]), ["Good", "Mended"]);
    assert_eq!(assert_fails(first, 2, "a block that cannot be read").rows("findings", &["title"]), ["Good"]);
}

#[test]
fn a_length_stop_a_refusal_and_an_error_inside_a_stream_each_name_their_cause() {
    assert_fails(Reply::stream().say("<finding>{\"title\":\"Half").finish("length"), 2, "output limit");
    assert_fails(
        Reply::stream().event(&json!({"choices": [{"delta": {"refusal": "No."}}]})).finish("stop"),
        1,
        "refused",
    );
    assert_fails(Reply::stream().say("<done/>").finish("content_filter"), 1, "refused");
    assert_fails(Reply::stream().say("<done/>").finish("novel_reason"), 2, "novel_reason");
    assert_fails(Reply::stream().say("Hm").event(&json!({"error": {"message": "upstream died"}})), 4, "upstream died");
}

#[test]
fn a_stream_that_breaks_off_is_not_a_finished_reply() {
    assert_fails(Reply::stream().say("<done/>"), 4, "no closing event");
}

#[test]
fn a_stalled_stream_is_given_up() {
    assert_fails(Reply::stream().say("Hm").hang(), 2, "sent nothing for 2 seconds");
}

#[test]
fn a_retried_call_does_not_repeat_its_findings() {
    let raised = finding("P2", "a.rs", QUOTE, "Once");
    let replies = [
        Reply::stream().say(&raised),
        error(429, &json!("slow down")),
        error(529, &json!("busy")),
        Reply::text(&(raised + "<done/>")),
    ];
    let (outcome, requests) = review_with(&replies);
    assert_eq!((outcome.verdict().as_str(), requests), ("pass 0", 4));
    assert_eq!(outcome.json()["findings"][0]["reports"].as_array().unwrap().len(), 1);
}

#[test]
fn what_retrying_cannot_mend_is_not_retried() {
    assert_fails(error(429, &json!({"code": "insufficient_quota", "message": "Pay up"})), 1, "out of credit");
    assert_fails(error(404, &json!({"message": "no such model", "code": 404})), 1, "no such model");
    assert_fails(Reply::status(429, "retry-after: 86400\r\n", "Tomorrow"), 1, "Tomorrow");
    assert_fails(Reply::status(307, "location: /elsewhere\r\n", ""), 1, "307");
    assert_fails(Reply::status(200, "content-type: text/html\r\n", "<html>"), 1, "text/html");
    assert_fails(Reply::stream().say(&"x".repeat(5 << 20)).finish("stop"), 1, "4 MB");
}

#[test]
fn a_rejected_key_gets_one_message_that_names_its_variable_and_not_the_key() {
    let (scratch, server) =
        (Scratch::edited(), Server::start(|_| error(401, &json!({"message": "bad key opaque-made-up"}))));
    scratch.configure("");
    let mut command =
        scratch.command(&["review", "--debug", "--model", "a", "--model", "b", "--base-url", &server.url]);
    let outcome = Outcome::of(command.env("MAGPIE_API_KEY", "opaque-made-up"));
    assert_eq!(outcome.code, Some(3));
    assert_eq!(
        outcome.stdout.matches("rejected the API key. Put a valid key in MAGPIE_API_KEY.").count(),
        1,
        "{}",
        outcome.stdout
    );
    assert!(!format!("{outcome:?}{:?}", scratch.stored()).contains("opaque-made-up"));
}

#[test]
fn an_unreachable_server_gets_one_message_that_says_what_to_check() {
    // Bound but not listening, so the port is ours and refuses every connection.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = format!("http://{}", socket.local_addr().unwrap());
    let scratch = Scratch::edited();
    scratch.configure("");
    let outcome = scratch.run(&["review", "--model", "m", "--base-url", &address]);
    assert_eq!(outcome.code, Some(3));
    assert_eq!(outcome.stdout.matches(&format!("cannot reach {address}")).count(), 1);
    assert!(outcome.stdout.contains("Check that the server is running"));
}

#[test]
fn one_clean_seat_of_three_is_incomplete_in_every_format_and_keeps_what_the_others_gave() {
    let server = Server::reading(|request| match request.model() {
        "seat-a" => Reply::done(),
        "seat-b" => error(402, &json!("No credit")),
        _ => Reply::stream()
            .say(&finding("P2", "a.rs", QUOTE, "Kept"))
            .event(&json!({"error": {"code": 400, "message": "died"}})),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b", "c"], "");
    let outcome = scratch.review(&[]);
    assert_eq!(outcome.verdict(), "incomplete 3");
    assert_eq!(outcome.rows("seats", &["name", "status"]), ["a finished", "b failed", "c failed"]);
    assert_eq!(
        (outcome.files(), outcome.rows("findings", &["title"])),
        (vec!["a.rs unreviewed 1 of 3 seats finished".into()], vec!["Kept".into()])
    );
    assert!(
        scratch
            .run(&["review"])
            .stdout
            .ends_with("INCOMPLETE · 1 P2 · 0 of 1 file reviewed, 1 unreviewed · 1 of 3 seats finished\n")
    );
}

#[test]
fn what_a_checker_does_not_answer_stays_unchecked_and_prose_is_no_stance() {
    let server = Server::start(|request| match (request.model(), &request.candidates()[..]) {
        ("seat-a", []) => Reply::text(
            &(finding("P2", "a.rs", QUOTE, "One") + &finding("P2", "b.rs", "let b1 = load(1);", "Two") + "<done/>"),
        ),
        ("seat-b", [first, second]) => {
            Reply::text(&format!("{}{second} is not confirmed, I refute it.<done/>", check(first, "confirm", QUOTE)))
        }
        ("seat-c", [.., last]) => Reply::text(&(check(last, "not confirmed", QUOTE) + "<done/>")),
        ("seat-d", [_, ..]) => Reply::text(""),
        _ => Reply::done(),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b", "c", "d"], "");
    let outcome = scratch.review(&[]);
    assert_eq!(
        outcome.rows("findings", &["title", "status", "evidence"]),
        ["One confirmed checked", "Two unchecked quoted"]
    );
    let notes = outcome.json()["notes"].to_string();
    assert!(
        ["1 finding unchecked", "c's cross-check failed", "d's cross-check failed"]
            .iter()
            .all(|note| notes.contains(note)),
        "{notes}"
    );
}

#[test]
fn a_real_servers_recorded_tool_call_is_run_and_its_usage_counted() {
    let recording = Reply::stream().send(include_str!("../fixtures/llamacpp-chat-tool-call.sse").to_owned());
    let server = Server::start(move |request| {
        if request.said_by("tool").is_empty() {
            recording.clone()
        } else {
            Reply::stream().say("<done/>").using(0).finish("stop")
        }
    });
    let scratch = Scratch::new();
    scratch.seat(&server, &["a"], "");
    scratch.write("src/main.rs", "fn main() {}\n");
    let usage = &scratch.review(&["--depth", "quick"]).json()["usage"];
    assert_eq!(server.requests()[1].said_by("tool"), ["1 fn main() {}\n"]);
    assert_eq!(
        [&usage["input_tokens"], &usage["output_tokens"], &usage["cost_usd"]],
        [&json!(142), &json!(35), &json!(null)]
    );
}
