//! Agents that speak the Agent Client Protocol, replayed from recordings.

use serde_json::{Value, json};

use super::stand_in::{RECORD, command, events, failure, install, noted, raising, replay, review, seat_alone};
use crate::support::{Outcome, Scratch};

/// `hear` waits for our next message, and keeps it.
const LISTEN: &str = r#"hear() { read -r line; printf '%s\n' "$line" >> ~/heard; }
    code=$(echo "$TMPDIR"/magpie-checkout-*/code)"#;

/// Answers `initialize`, `session/new` and `session/prompt` in turn.
fn recorded(program: &str, kind: &str) -> Scratch {
    let scratch = Scratch::edited();
    let all = replay(&scratch, &format!("{program}-acp"), &raising());
    let script = format!("hear; {all} | sed -n 1p; hear; {all} | sed -n 2p; hear; {all} | sed 1,2d; cat >> ~/heard");
    install(&scratch, program, &format!("{RECORD}\n{LISTEN}\npwd > ~/folder\n{script}"));
    seat_alone(&scratch, kind, "");
    scratch
}

/// An agent of another make, which says each of `replies` once it has heard a message.
fn scripted(replies: &[&[Value]]) -> Scratch {
    let scratch = Scratch::edited();
    let say = |message: &Value| format!("printf '%s\\n' '{message}' | sed \"s|CODE|$code|\"\n");
    let steps = replies.iter().map(|reply| format!("hear\n{}", reply.iter().map(say).collect::<String>()));
    install(&scratch, "other", &format!("{RECORD}\n{LISTEN}\n{}cat >> ~/heard", steps.collect::<String>()));
    seat_alone(&scratch, "acp", "command = ['other', 'serve']");
    scratch
}

fn result(id: u32, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn chunk(text: &str) -> Value {
    let update = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}});
    json!({"jsonrpc": "2.0", "method": "session/update", "params": {"update": update}})
}

fn heard(scratch: &Scratch) -> Vec<Value> {
    noted(scratch, "heard").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_known_agent_reviews_from_a_folder_outside_the_checkout() {
    let expected = [
        ("gemini", "gemini-cli", "--policy", 3600, "report_finding(title: t)"),
        ("qwen", "qwen-code", "--exclude-tools", 3600, "read src/lib.rs"),
        ("opencode", "opencode-cli", "--pure", 1200, "read src/lib.rs"),
    ];
    for (program, kind, flag, input_tokens, first_tool) in expected {
        let scratch = recorded(program, kind);
        let outcome = review(&scratch);
        assert_eq!(outcome.rows("findings", &["line", "title"]), ["100 Divides by zero"], "{}", outcome.stderr);
        assert_eq!(outcome.json()["usage"]["input_tokens"], input_tokens, "{program}");
        assert_eq!(events(&scratch, "tool_called", "summary")[0], first_tool);
        assert!(
            noted(&scratch, "args1").contains(flag) && noted(&scratch, "folder").ends_with(&format!("/{program}\n"))
        );
    }
}

#[test]
fn opencode_gets_the_key_of_the_provider_that_its_model_names_and_no_other() {
    let scratch = recorded("opencode", "opencode-cli");
    scratch.configure(&noted(&scratch, "config.toml").replace("agent:m1", "agent:openrouter/vendor/m1"));
    let keys = [("OPENROUTER_API_KEY", "wanted"), ("OPENAI_API_KEY", "foreign")];
    assert_eq!(Outcome::of(command(&scratch, &[]).envs(keys)).verdict(), "pass 0");
    let seen = noted(&scratch, "env1");
    assert!(seen.contains("OPENROUTER_API_KEY=wanted\n") && !seen.contains("foreign"), "{seen}");
    assert!(seen.contains(r#""model":"openrouter/vendor/m1""#) && seen.contains(r#""permission":{"*":"deny","#));
}

#[test]
fn qwen_code_is_not_given_a_key_that_is_meant_for_openai() {
    let scratch = recorded("qwen", "qwen-code");
    assert_eq!(Outcome::of(command(&scratch, &[]).env("OPENAI_API_KEY", "foreign")).verdict(), "pass 0");
    assert!(!noted(&scratch, "env1").contains("foreign"));
}

#[test]
fn an_agent_is_allowed_only_to_read_its_checkout() {
    let ask = |id: &str, kind: &str, path: &str| {
        let options = json!([{"optionId": "yes", "kind": "allow_once"}, {"optionId": "no", "kind": "reject_once"}]);
        let call = json!({"toolCallId": id, "kind": kind, "locations": [{"path": path}]});
        [json!({"id": id, "method": "session/request_permission", "params": {"toolCall": call, "options": options}})]
    };
    let scratch = scripted(&[
        &[result(1, json!({}))],
        &[result(2, json!({"sessionId": "s"}))],
        &[result(3, json!({}))],
        &ask("read", "read", "CODE/a.rs"),
        &ask("edit", "edit", "CODE/a.rs"),
        &ask("leave", "read", "CODE/../../a.rs"),
        &[json!({"id": "file", "method": "fs/write_text_file", "params": {}})],
        &[chunk("<done/>"), result(4, json!({"stopReason": "end_turn"}))],
    ]);
    assert_eq!(review(&scratch).verdict(), "pass 0");
    let heard = heard(&scratch);
    assert_eq!(noted(&scratch, "args1"), "serve\n");
    assert_eq!(heard[2]["params"], json!({"sessionId": "s", "modelId": "m1"}));
    let choices: Vec<_> = heard[4..7].iter().map(|answer| &answer["result"]["outcome"]["optionId"]).collect();
    assert_eq!(choices, ["yes", "no", "no"]);
    assert_eq!(heard[7]["error"]["code"], -32601);
}

#[test]
fn a_loaded_session_does_not_show_its_history_again() {
    let scratch = scripted(&[
        &[result(1, json!({"agentCapabilities": {"loadSession": true}}))],
        &[chunk("History."), result(2, json!({"sessionId": "s"}))],
        &[result(3, json!({}))],
        &[chunk("No ending."), result(4, json!({"stopReason": "end_turn"}))],
    ]);
    assert!(failure(&scratch).contains("asked twice"));
    let heard = heard(&scratch);
    assert_eq!((&heard[5]["method"], &heard[5]["params"]["sessionId"]), (&json!("session/load"), &json!("s")));
    assert!(heard[7]["params"]["prompt"][0]["text"].as_str().unwrap().starts_with("Your reply did not end"));
    assert_eq!(events(&scratch, "passage_written", "text"), ["No ending."; 2]);
}

#[test]
fn an_agent_that_wants_a_login_says_so() {
    let refusal = json!({"id": 2, "error": {"code": -32000, "message": "Who are you?"}});
    let scratch = scripted(&[&[result(1, json!({}))], &[refusal]]);
    assert!(failure(&scratch).contains("`other` is not logged in: Who are you?"));
}
