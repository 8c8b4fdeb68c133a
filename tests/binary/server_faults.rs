//! Whatever a server or a model does wrong ends in a retry or a named failure, and never in a pass.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::pty::Pty;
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
    let mut pty = Pty::spawn(&scratch.command(&["review"]), 140, 40);
    pty.wait_for("INCOMPLETE").wait_for("1 of 3 seats finished").wait_for("Kept").wait_for("n new").send("q");
    assert_eq!(pty.wait_for_exit(), 3);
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
fn findings_that_every_checker_answers_with_nothing_stay_unchecked_and_the_report_says_so() {
    let raised = finding("P1", "a.rs", QUOTE, "One") + &finding("P2", "b.rs", "let b1 = load(1);", "Two") + "<done/>";
    let server = Server::start(move |request| match (request.model(), &request.candidates()[..]) {
        ("seat-a", []) => Reply::text(&raised),
        (_, []) => Reply::done(),
        _ => Reply::text(""),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b"], "");
    let outcome = scratch.review(&[]);
    assert_eq!(
        (outcome.verdict(), outcome.rows("findings", &["status"])),
        ("block 1".into(), vec!["unchecked".into(); 2])
    );
    assert!(scratch.run(&["review"]).stdout.contains("2 findings unchecked"));
}

#[test]
fn a_finding_in_any_other_form_is_asked_for_again_and_is_never_a_pass() {
    let block = finding("P1", "a.rs", QUOTE, "Divides by zero");
    let bare = block.replace("<finding>", "").replace("</finding>", "");
    for text in [
        block.replace("<finding>", "<finding id=\"1\">"),
        block.replace("finding>", "Finding>"),
        block.replace('<', "&lt;").replace('>', "&gt;"),
        format!("<finding>`{bare}`</finding>"),
        format!("<findings>[{bare}]</findings>"),
        format!("```json\n{}```", bare.replace("P1", "high")),
        "1. **P1**: a.rs divides by zero, with no check".to_owned(),
        "Divides by zero (severity: high)".to_owned(),
        "<blocked reason=\"no diff\"/>".to_owned(),
    ] {
        assert_fails(Reply::text(&format!("{text}\n<done/>")), 2, "only exactly <finding>");
    }
    let (outcome, requests) = review_with(&[Reply::text(&format!("{bare}<done/>")), Reply::text(&(block + "<done/>"))]);
    assert_eq!((outcome.verdict().as_str(), requests), ("block 1", 2));
}

#[test]
fn prose_that_only_speaks_of_findings_is_not_asked_about() {
    for text in [
        "No P0 or P1 faults.\n- P0/P1 issues: none\n- P2: nothing found\nSo I write no `<finding>` block.".to_owned(),
        "It logs {\"severity\": \"ERROR\"} as before.".to_owned(),
        format!("P2: it divides by zero.\n{}", finding("P2", "a.rs", QUOTE, "Divides by zero")),
    ] {
        let (outcome, requests) = review_with(&[Reply::text(&format!("{text}<done></done>"))]);
        assert_eq!((outcome.verdict().as_str(), requests), ("pass 0", 1), "{text}");
    }
}

#[test]
fn the_dialects_of_compatible_servers_are_understood() {
    let delta = |delta| Reply::stream().event(&json!({"choices": [{"delta": delta}], "error": {}}));
    let thought = json!({"type": "thinking", "thinking": [{"type": "text", "text": "<blocked>a draft</blocked>"}]});
    let call = json!({"index": null, "function": {"name": "read_file", "arguments": {"path": "a.rs", "end": 1}}});
    let usage = json!({"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 45, "cost": {"total_cost": 0.1}});
    let server = Server::start(move |request| match request.said_by("tool")[..] {
        [] => delta(json!({"tool_calls": [call]})).using(1).finish("STOP"),
        _ => delta(json!({"content": [thought, {"type": "text", "text": "<done/>"}]}))
            .event(&json!({"usage": usage}))
            .finish("end_turn"),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], "");
    let outcome = scratch.review(&["--depth", "quick"]);
    assert_eq!((outcome.verdict().as_str(), &outcome.json()["usage"]["output_tokens"]), ("pass 0", &json!(40)));
    assert!(server.requests()[1].said_by("tool")[0].starts_with("1 let a1 "));
}

#[test]
fn an_error_is_named_wherever_in_a_stream_its_server_puts_it() {
    let no_credit = json!({"code": 402, "message": "Pay up"});
    assert_fails(Reply::stream().event(&json!({"choices": [{"error": no_credit}]})), 1, "out of credit: Pay up");
    assert_fails(Reply::stream().event(&json!({"object": "error", "code": 400, "message": "Unfit"})), 1, "400: Unfit");
    assert_fails(Reply::stream().send(format!("event: error\ndata: {no_credit}\n\n")), 1, "out of credit: Pay up");
    assert_fails(Reply::stream().send("event: error\ndata: upstream died\n\n".to_owned()), 4, "upstream died");
    assert_fails(Reply::stream().say("Half").finish("max_tokens"), 2, "output limit");
}

#[test]
fn a_server_that_takes_no_stream_options_and_no_system_role_is_asked_without_them() {
    let server = Server::start(|request| match request.said_by("system")[..] {
        _ if request.body.get("stream_options").is_some() => error(422, &json!("Extra inputs: stream_options")),
        [_, ..] => error(400, &json!("System role not supported")),
        [] => Reply::done(),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], "");
    assert_eq!(scratch.review(&["--depth", "quick"]).verdict(), "pass 0");
    let [first, _, last] = &server.requests()[..] else { panic!("{}", server.everything()) };
    assert_eq!(last.question(), format!("{}\n\n{}", first.said_by("system")[0], first.question()));
}

#[test]
fn a_prompt_that_does_not_fit_is_known_in_any_services_words() {
    for (status, said) in [
        (400, "Input is too long for requested model."),
        (400, "This model's maximum prompt length is 131072 but the request contains 200000 tokens."),
        (400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096."),
        (400, "Please reduce the length of the messages or completion."),
        (422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096"),
        (429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 40000."),
    ] {
        assert_fails(error(status, &json!(said)), 1, "does not fit the model's context");
    }
}

#[test]
fn a_rate_limit_in_the_second_round_is_waited_out_and_the_first_is_not_repeated() {
    let opens_at = OnceLock::new();
    let server = Server::start(move |request| match (request.model(), &request.candidates()[..]) {
        ("seat-a", []) => Reply::text(&(finding("P2", "a.rs", QUOTE, "One") + "<done/>")),
        (_, []) => Reply::done(),
        _ if Instant::now() < *opens_at.get_or_init(|| Instant::now() + Duration::from_secs(2)) => {
            Reply::status(429, "retry-after: 2\r\n", "Slow down")
        }
        (_, ids) => Reply::text(&(check(ids[0], "confirm", QUOTE) + "<done/>")),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b"], "");
    assert_eq!(scratch.review(&[]).rows("findings", &["status"]), ["confirmed"]);
    let of_b = server.requests().into_iter().filter(|request| request.model() == "seat-b");
    assert_eq!(of_b.map(|request| request.is_reading()).collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn a_real_servers_recorded_tool_call_is_run_and_its_usage_counted() {
    let recording = Reply::stream().send(include_str!("../fixtures/llamacpp-chat-tool-call.sse").to_owned());
    let server = Server::start(move |request| {
        if request.said_by("tool").is_empty() {
            recording.clone()
        } else {
            Reply::stream().say("<done/>").using(8).finish("stop")
        }
    });
    let scratch = Scratch::new();
    scratch.seat(&server, &["a"], "");
    scratch.write("src/main.rs", "fn main() {}\n");
    let usage = &scratch.review(&["--depth", "quick"]).json()["usage"];
    assert_eq!(server.requests()[1].said_by("tool"), ["1 fn main() {}\n"]);
    assert_eq!(
        [&usage["input_tokens"], &usage["output_tokens"], &usage["cost_usd"]],
        [&json!(150), &json!(35), &json!(null)]
    );
}
