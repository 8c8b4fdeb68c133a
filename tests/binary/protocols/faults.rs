//! One table of faults, against every protocol. Each ends in a retry or a named failure, and harms no other seat.

use serde_json::json;

use super::{Api, End, KEY, Part, QUOTE, converse, for_each_api, origin, provider, serve};
use crate::support::{Reply, Scratch, Server, finding};

enum Ends {
    /// The second request is answered, and the seat finishes.
    Retried,
    /// The fault never stops, and the seat fails after this many requests with these words.
    Named(usize, &'static str),
}

/// Seats `faulty` beside `sound`, which is at another server.
fn assert_ends(api: Api, fault: Reply, ends: Ends) {
    let (replies, requests, cause) = match ends {
        Ends::Retried => (vec![fault, api.says("<done/>")], 2, None),
        Ends::Named(requests, cause) => (vec![fault], requests, Some(cause)),
    };
    let (faulty, scratch) = (serve(&replies), Scratch::edited());
    let sound = Server::reading(|_| Reply::text(&(finding("P2", "a.rs", QUOTE, "Unharmed") + "<done/>")));
    let seat = "[[seats]]\nname = \"faulty\"\nmodel = \"p:new-9\"\n";
    let config = format!("[defaults]\nidle_timeout = 3\n{}{seat}", provider(api.kind(), origin(&faulty)));
    scratch.seat(&sound, &["sound"], &config);
    let outcome = scratch.review(&["--no-cross-check", "--no-conclusion"]);

    let seats = outcome.rows("seats", &["name", "status", "reason"]);
    match cause {
        None => assert_eq!(seats[0], "faulty finished"),
        Some(cause) => assert!(seats[0].starts_with("faulty failed") && seats[0].contains(cause), "{seats:?}"),
    }
    assert_eq!(faulty.requests().len(), requests, "{seats:?}");
    assert_eq!((seats[1].as_str(), outcome.rows("findings", &["title"])), ("sound finished", vec!["Unharmed".into()]));
    assert!(!format!("{outcome:?}").contains(KEY));
}

#[test]
fn a_rejected_key_is_named_and_not_retried() {
    for_each_api(|api| {
        let fault = api.error(401, "authentication_error", &format!("{KEY} is wrong"));
        assert_ends(api, fault, Ends::Named(1, "rejected the API key"));
    });
    let googles = Api::Interactions.error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.");
    assert_ends(Api::Interactions, googles, Ends::Named(1, "rejected the API key"));
}

#[test]
fn a_rate_limit_is_waited_out_unless_the_wait_outlasts_the_turn() {
    for_each_api(|api| {
        assert_ends(api, api.error(429, "rate_limit_error", "Slow down"), Ends::Retried);
        assert_ends(api, Reply::status(429, "retry-after: 86400\r\n", "Tomorrow"), Ends::Named(1, "429: Tomorrow"));
    });
    let googles = json!([{"error": {"code": 429, "message": "Tomorrow", "details": [{"retryDelay": "86400s"}]}}]);
    assert_ends(Api::Interactions, Reply::status(429, "", &googles.to_string()), Ends::Named(1, "429: Tomorrow"));
}

#[test]
fn an_account_out_of_credit_is_named_and_not_retried() {
    for_each_api(|api| {
        let fault = match api {
            Api::Chat | Api::Responses => api.error(429, "insufficient_quota", "Pay up"),
            Api::Messages => {
                let details = json!({"error_code": "workspace_spend_limit_reached"});
                let error = json!({"type": "rate_limit_error", "message": "Pay up", "details": details});
                Reply::status(429, "", &json!({"type": "error", "error": error}).to_string())
            }
            Api::Interactions | Api::Ollama => api.error(402, "", "Pay up"),
        };
        assert_ends(api, fault, Ends::Named(1, "out of credit: Pay up"));
    });
}

#[test]
fn an_overloaded_service_is_retried_a_few_times() {
    for_each_api(|api| {
        assert_ends(api, api.error(529, "overloaded_error", "Overloaded"), Ends::Retried);
        assert_ends(api, api.error(529, "overloaded_error", "Overloaded"), Ends::Named(4, "529: Overloaded"));
    });
}

#[test]
fn a_service_can_say_whether_to_retry() {
    assert_ends(Api::Messages, Reply::status(503, "x-should-retry: false\r\n", "Gone"), Ends::Named(1, "Gone"));
    assert_ends(Api::Messages, Reply::status(400, "x-should-retry: true\r\n", "Again"), Ends::Retried);
}

#[test]
fn a_stall_is_given_up() {
    for_each_api(|api| {
        assert_ends(api, api.stream(&[Part::Say("Hm")], End::Cut).hang(), Ends::Named(2, "sent nothing for 3 seconds"));
    });
}

#[test]
fn a_cut_stream_is_never_a_finished_reply() {
    for_each_api(|api| {
        assert_ends(api, api.stream(&[Part::Say("<done/>")], End::Cut), Ends::Retried);
        assert_ends(api, api.stream(&[Part::Say("<done/>")], End::Cut), Ends::Named(4, "no closing event"));
    });
}

#[test]
fn an_error_inside_a_200_is_named() {
    for_each_api(|api| {
        assert_ends(api, api.stream(&[Part::Say("<done/>")], End::Error), Ends::Named(4, "the model fell over"));
        assert_ends(api, api.error(200, "billing_error", "Insufficient balance"), Ends::Named(1, "out of credit"));
    });
    let event = json!({"type": "error", "code": "invalid_prompt", "message": "Unfit", "param": null});
    assert_ends(Api::Responses, Reply::stream().event(&event), Ends::Named(1, "Unfit"));
}

#[test]
fn half_a_block_at_a_length_stop_is_named() {
    for_each_api(|api| {
        let fault = api.stream(&[Part::Say("<finding>{\"title\":\"Half")], End::Length);
        assert_ends(api, fault, Ends::Named(2, "output limit"));
    });
}

#[test]
fn a_call_cut_by_a_length_stop_is_neither_run_nor_sent_back() {
    for_each_api(|api| {
        let cut = api.stream(&[Part::Think("Hm"), Part::Read("call_cut", r#"{"path":"a."#)], End::Length);
        let (outcome, requests) = converse(api.kind(), "new-9", &[cut, api.says("<done/>")]);
        assert_eq!(outcome.verdict(), "pass 0");
        assert!(!requests[1].body.to_string().contains("call_cut"));
    });
}

#[test]
fn a_refusal_is_named() {
    for_each_api(|api| match api {
        Api::Ollama => assert_ends(api, api.says("I will not."), Ends::Named(2, "did not end with <done/>")),
        _ => assert_ends(api, api.stream(&[Part::Say("<done/>")], End::Refusal), Ends::Named(1, "refused")),
    });
    let event = json!({"type": "error", "code": "bio_policy", "message": "Not this"});
    assert_ends(Api::Responses, Reply::stream().event(&event), Ends::Named(1, "refused"));
}

#[test]
fn a_context_overflow_is_named_and_not_sent_again_unchanged() {
    for_each_api(|api| {
        let (code, message) = match api {
            Api::Chat | Api::Responses => ("context_length_exceeded", "Too much"),
            Api::Messages => ("invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"),
            Api::Interactions => ("INVALID_ARGUMENT", "The input token count (9) exceeds the maximum allowed (8)."),
            Api::Ollama => ("", "the input length exceeds the context length"),
        };
        assert_ends(api, api.error(400, code, message), Ends::Named(1, "does not fit the model's context"));
    });
}

#[test]
fn a_reply_that_never_stops_is_cut_off() {
    for_each_api(|api| assert_ends(api, api.says(&"x".repeat(5 << 20)), Ends::Named(1, "4 MB")));
}
