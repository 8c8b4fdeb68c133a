//! What is sent when all goes well.

use serde_json::{Value, json};

use super::{Api, End, Part, QUOTE, converse, for_each_api, origin, provider, review, serve};
use crate::support::{Outcome, Reply, Request, Scratch, Server, finding};

const FIRST_LINE: &str = r#"{"path":"a.rs","start":1,"end":1}"#;
const RESULT: &str = "1 let a1 = load(1);";

fn known_model(api: Api) -> &'static str {
    match api {
        Api::Messages => "claude-opus-5-6",
        Api::Responses => "gpt-6.1-sol",
        Api::Interactions => "gemini-4-argon",
        Api::Chat | Api::Ollama => "qwen3",
    }
}

/// The model thinks, speaks and reads a file, and then raises a finding.
fn read_and_raise(api: Api) -> (Outcome, Vec<Request>) {
    let first = api.stream(&[Part::Think("Zéro?"), Part::Say("Looking."), Part::Read("c1", FIRST_LINE)], End::Finished);
    converse(api.kind(), known_model(api), &[first, api.says(&(finding("P1", "a.rs", QUOTE, "Zéro") + "<done/>"))])
}

fn history(request: &Request) -> &[Value] {
    request.body.get("messages").unwrap_or(&request.body["input"]).as_array().unwrap()
}

fn keys(request: &Request) -> String {
    let mut keys: Vec<_> = request.body.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys.join(" ")
}

/// The first turn of `read_and_raise`, as the service must see it again.
fn replayed(api: Api) -> Value {
    let arguments: Value = serde_json::from_str(FIRST_LINE).unwrap();
    match api {
        Api::Chat => json!([{"role": "assistant", "content": "Looking.", "reasoning_content": "Zéro?", "tool_calls": [
            {"type": "function", "id": "c1", "function": {"name": "read_file", "arguments": FIRST_LINE}}]}]),
        Api::Ollama => json!([{"role": "assistant", "content": "Looking.", "thinking": "Zéro?", "tool_calls": [
            {"id": "c1", "function": {"name": "read_file", "arguments": arguments}}]}]),
        Api::Messages => json!([{"role": "assistant", "content": [
            {"type": "thinking", "thinking": "Zéro?", "signature": "c2lnbmVk"},
            {"type": "text", "text": "Looking.", "citations": null},
            {"type": "tool_use", "id": "c1", "name": "read_file", "input": arguments, "caller": {"type": "direct"}}]}]),
        Api::Responses => json!([
            {"type": "reasoning", "id": "item_0", "encrypted_content": "c2lnbmVk",
                "summary": [{"type": "summary_text", "text": "Zéro?"}]},
            {"type": "message", "id": "item_1", "role": "assistant", "phase": "commentary", "status": "completed",
                "content": [{"type": "output_text", "text": "Looking.", "annotations": []}]},
            {"type": "function_call", "id": "item_2", "call_id": "c1", "name": "read_file", "arguments": FIRST_LINE,
                "status": "completed"}]),
        Api::Interactions => json!([
            {"type": "thought", "signature": "c2lnbmVk", "summary": [{"type": "text", "text": "Zéro?"}]},
            {"type": "model_output", "content": [{"type": "text", "text": "Looking."}]},
            {"type": "function_call", "id": "c1", "name": "read_file", "arguments": arguments}]),
    }
}

#[test]
fn a_tool_call_is_answered_after_the_whole_turn_with_its_signed_reasoning() {
    for_each_api(|api| {
        let (outcome, requests) = read_and_raise(api);
        assert_eq!(
            (outcome.verdict().as_str(), outcome.rows("findings", &["title"])),
            ("block 1", vec!["Zéro".into()])
        );
        let (result, turn) = history(&requests[1])[history(&requests[0]).len()..].split_last().unwrap();
        assert_eq!(json!(turn), replayed(api));
        assert!(result.to_string().contains("\"c1\"") && result.to_string().contains(RESULT), "{result}");
        assert!(!outcome.rows("seats", &["text"])[0].contains("Zéro?"));
    });
}

#[test]
fn an_unknown_model_is_sent_nothing_that_it_might_reject_and_nothing_is_stored() {
    for_each_api(|api| {
        let (outcome, requests) = converse(api.kind(), "new-9", &[api.says("<done/>")]);
        let expected = match api {
            Api::Chat => "messages model stream stream_options tools",
            Api::Responses => "input instructions model store stream tools",
            Api::Messages => "max_tokens messages model stream system tools",
            Api::Interactions => "input model store stream system_instruction tools",
            Api::Ollama => "messages model options shift tools truncate",
        };
        assert_eq!((outcome.verdict().as_str(), keys(&requests[0]).as_str()), ("pass 0", expected));
        assert_ne!(requests[0].body["store"], true);
    });
}

#[test]
fn a_known_model_is_asked_for_its_reasoning_until_it_refuses() {
    for (api, setting, complaint) in [
        (Api::Messages, "thinking", "adaptive thinking is not supported on this model"),
        (Api::Responses, "reasoning", "Your organization must be verified to generate reasoning summaries."),
        (Api::Interactions, "generation_config", "thinking_summaries is not supported"),
    ] {
        let read = api.stream(&[Part::Read("c1", FIRST_LINE)], End::Finished);
        let replies = [api.error(400, "invalid_request_error", complaint), read, api.says("<done/>")];
        let (outcome, requests) = converse(api.kind(), known_model(api), &replies);
        let asked: Vec<_> = requests.iter().map(|request| request.body.get(setting).is_some()).collect();
        assert_eq!((outcome.verdict().as_str(), asked), ("pass 0", vec![true, false, false]));
    }
}

#[test]
fn usage_is_the_services_own_and_the_cache_has_its_own_prices() {
    for_each_api(|api| {
        let server = serve(&[api.says("<done/>")]);
        let price = "[models.m]\nprice = { input = 1000, cached = 100, output = 2000 }";
        let outcome = review(&Scratch::edited(), &(provider(api.kind(), origin(&server)) + price), "m");
        let (cached, cents) = match api {
            Api::Chat | Api::Responses | Api::Messages => (600, 20 + 6 + 25 + 10),
            Api::Interactions => (600, 40 + 6 + 10),
            Api::Ollama => (0, 100 + 10),
        };
        let usage = &outcome.json()["usage"];
        assert_eq!([&usage["input_tokens"], &usage["cached_tokens"], &usage["output_tokens"]], [1000, cached, 50]);
        assert_eq!((usage["cost_usd"].as_f64().unwrap() * 100.0).round(), f64::from(cents));
    });
}

#[test]
fn anthropic_gets_at_most_four_cache_marks_and_the_results_of_one_step_in_one_message() {
    let api = Api::Messages;
    let read =
        api.stream(&[Part::Say("\n"), Part::Read("c1", FIRST_LINE), Part::Read("c2", FIRST_LINE)], End::Finished);
    let (_, requests) = converse(api.kind(), "new-9", &[read.clone(), read.clone(), read, api.says("<done/>")]);
    let marks = |blocks: &Value| -> String {
        let mark = |block: &Value| if block["cache_control"] == json!({"type": "ephemeral"}) { '*' } else { '-' };
        blocks.as_array().unwrap().iter().map(mark).collect()
    };
    let messages: Vec<_> = history(&requests[3]).iter().map(|message| marks(&message["content"])).collect();
    assert_eq!(marks(&requests[3].body["system"]), "*");
    assert_eq!(messages, ["*", "--", "--", "--", "-*", "--", "-*"]);
}

#[test]
fn anthropics_output_cap_is_the_models_own_or_a_default_that_falls_if_it_is_refused() {
    let api = Api::Messages;
    let server = serve(&[api.error(400, "invalid_request_error", "max_tokens: 32000 > 8192"), api.says("<done/>")]);
    for facts in ["", "[models.m]\noutput_tokens = 9000"] {
        review(&Scratch::edited(), &(provider(api.kind(), origin(&server)) + facts), "m");
    }
    let caps: Vec<_> = server.requests().iter().map(|request| request.body["max_tokens"].clone()).collect();
    assert_eq!(caps, [32_000, 4096, 9000]);
}

#[test]
fn a_model_that_takes_no_tools_reviews_the_diff_and_its_pane_says_so() {
    for_each_api(|api| {
        let server = Server::start(move |request| match request.body.get("tools") {
            Some(_) => api.error(400, "api_error", "tiny does not support tools"),
            None if request.body.to_string().contains("did not end") => api.says("<done/>"),
            None => api.says(&finding("P2", "a.rs", QUOTE, "Seen")),
        });
        let scratch = Scratch::edited();
        let outcome = review(&scratch, &provider(api.kind(), origin(&server)), "tiny");
        assert_eq!((outcome.verdict().as_str(), outcome.rows("findings", &["title"])), ("pass 0", vec!["Seen".into()]));
        let is_told = |request: &Request| request.body.to_string().contains("You have no tools");
        assert_eq!(server.requests().iter().map(is_told).collect::<Vec<_>>(), [false, true, true]);
        assert_eq!(scratch.sessions().matches("takes no tools").count(), 1);
    });
}

#[test]
fn each_servers_way_of_refusing_tools_is_understood() {
    for (status, complaint) in [
        (400, "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"),
        (404, "No endpoints found that support tool use."),
        (500, "tools param requires --jinja flag"),
    ] {
        let (_, requests) =
            converse("openai-compatible", "m", &[Api::Chat.error(status, "", complaint), Reply::done()]);
        assert_eq!(requests[1].body.get("tools"), None, "{complaint}");
    }
}

#[test]
fn a_complaint_about_a_replayed_call_does_not_cost_the_model_its_tools() {
    let complaint =
        Api::Messages.error(400, "", "messages.1.content.0.tool_use.caller: Extra inputs are not permitted");
    let (outcome, requests) = converse("anthropic", "m", &[complaint]);
    assert_eq!((outcome.verdict().as_str(), requests.len()), ("incomplete 3", 1));
}

#[test]
fn a_block_drafted_inside_think_tags_is_no_finding() {
    for_each_api(|api| {
        let [draft, real] = ["Draft", "Real"].map(|title| finding("P2", "a.rs", QUOTE, title));
        let (outcome, _) =
            converse(api.kind(), "m", &[api.says(&format!("<think>{draft}<done/></think>{real}<done/>"))]);
        assert_eq!(outcome.rows("findings", &["title"]), ["Real"]);
        assert!(!outcome.stdout.contains("Draft"));
    });
}

#[test]
fn garbled_arguments_get_an_error_and_are_not_sent_back() {
    for_each_api(|api| {
        let garbled = api.stream(&[Part::Read("c1", "{\"path\": garbled")], End::Finished);
        let (outcome, requests) = converse(api.kind(), "m", &[garbled, api.says("<done/>")]);
        let sent = requests[1].body.to_string();
        assert_eq!((outcome.verdict().as_str(), sent.matches("\"c1\"").count()), ("pass 0", 2));
        assert!(!sent.contains("garbled"));
    });
}

#[test]
fn a_turn_whose_text_held_a_key_is_rebuilt_without_it() {
    let key = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    for_each_api(|api| {
        let first = api.stream(&[Part::Say(&format!("Saw {key}")), Part::Read("c1", FIRST_LINE)], End::Finished);
        let (_, requests) = converse(api.kind(), "m", &[first, api.says("<done/>")]);
        let sent = requests[1].body.to_string();
        assert!(sent.contains("Saw ") && sent.matches("\"c1\"").count() == 2 && !sent.contains(&key));
    });
}

#[test]
fn openrouter_keeps_the_prompt_whole_gets_its_reasoning_back_and_names_the_price() {
    let detail = |detail: Value| json!({"choices": [{"delta": {"reasoning_details": [detail]}}]});
    let encrypted = json!({"type": "reasoning.encrypted", "index": 0, "data": "AAAA"});
    let first = Reply::stream()
        .send(": OPENROUTER PROCESSING\n\n".to_owned())
        .event(&detail(json!({"type": "reasoning.text", "index": 0, "text": "One "})))
        .event(&detail(json!({"type": "reasoning.text", "index": 0, "text": "two"})))
        .event(&detail(json!({"type": "reasoning.text", "index": 0, "signature": "c2ln"})))
        .event(&detail(encrypted.clone()))
        .call("read_file", &json!({"path": "a.rs"}));
    let charged = |reply: Reply| reply.event(&json!({"usage": {"prompt_tokens": 9, "cost": 0.25}})).finish("stop");
    let replies = [first, Reply::stream().say("<done/>")].map(charged);
    let (outcome, requests) = converse("openrouter", "anthropic/claude-opus-5.6", &replies);
    let body = &requests[1].body;
    let signed = json!({"type": "reasoning.text", "index": 0, "text": "One two", "signature": "c2ln"});
    assert_eq!(body["messages"][2]["reasoning_details"], json!([signed, encrypted]));
    assert_eq!(body["plugins"], json!([{"id": "context-compression", "enabled": false}]));
    assert_eq!(body["cache_control"], json!({"type": "ephemeral"}));
    assert_eq!(outcome.json()["usage"]["cost_usd"], 0.5);
}

#[test]
fn llama_cpps_recorded_calls_are_run_and_their_usage_counted() {
    for (api, recording) in [
        (Api::Messages, include_str!("../../fixtures/llamacpp-messages-tool-call.sse")),
        (Api::Responses, include_str!("../../fixtures/llamacpp-responses-tool-call.sse")),
    ] {
        let (server, scratch) = (serve(&[Reply::stream().send(recording.into()), api.says("<done/>")]), Scratch::new());
        scratch.write("src/main.rs", "fn main() {}\n");
        let usage = &review(&scratch, &provider(api.kind(), &server.url), "m").json()["usage"];
        assert!(history(&server.requests()[1]).last().unwrap().to_string().contains("1 fn main() {}"));
        assert_eq!([&usage["input_tokens"], &usage["cached_tokens"], &usage["output_tokens"]], [1142, 741, 85]);
    }
}
