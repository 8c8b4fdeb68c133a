//! Claude Code and Codex, replayed from recordings of their own streams.

use serde_json::json;

use super::stand_in::{
    RECORD, command, events, failure, install, install_version, noted, peer, raising, replay, review, seat_alone,
    seat_beside,
};
use crate::support::{Outcome, Scratch, check};

const AGENTS: [(&str, &str); 2] = [("claude", "claude-code"), ("codex", "codex-cli")];

/// Raises a finding in its first run, and confirms its peer's in any other. `on_resume` may end it before that.
fn two_rounds(program: &str, kind: &str, on_resume: &str) -> Scratch {
    let (scratch, peer) = (Scratch::edited(), peer());
    let confirming = ["F1", "F2"].map(|id| check(id, "confirm", "let b7 = load(7);")).concat() + "<done/>";
    let first = replay(&scratch, &format!("{program}-ok"), &raising());
    let second = replay(&scratch, &format!("{program}-resume"), &confirming);
    let resumed = format!("if grep -Eqx -e '(--)?resume' ~/args$run; then {on_resume}; fi");
    let rounds = format!("if [ $run = 1 ]; then {first}; else {second}; fi");
    install(&scratch, program, &format!("{RECORD}\ncat > ~/prompt$run\n{resumed}\n{rounds}"));
    seat_beside(&scratch, &peer, "agent:m1", &format!("[providers.agent]\nkind = '{kind}'"));
    let outcome = review(&scratch);
    assert_eq!(outcome.rows("findings", &["status"]), ["confirmed"; 2], "{}", outcome.stderr);
    scratch
}

fn alone(program: &str, kind: &str, script: impl FnOnce(&Scratch) -> String) -> Scratch {
    let scratch = Scratch::edited();
    install(&scratch, program, &format!("{RECORD}\n{}", script(&scratch)));
    seat_alone(&scratch, kind, "");
    scratch
}

#[test]
fn claude_code_is_resumed_locked_down_and_each_round_is_counted_once() {
    let scratch = two_rounds("claude", "claude-code", ":");
    for args in ["args1", "args2"].map(|name| noted(&scratch, name).replace('\n', " ")) {
        assert!(
            args.contains("--restricted --strict-mcp-config") && args.contains("--tools Read,Grep,Glob "),
            "{args}"
        );
    }
    assert!(noted(&scratch, "args2").ends_with("--model\nm1\n--resume\n6515acb5-0266-429e-a7bb-387d4839c1d1\n"));
    assert!(!noted(&scratch, "prompt2").contains("<your_reply>"));
    assert_eq!(events(&scratch, "tool_called", "summary"), ["read src/lib.rs"]);
    let counted = events(&scratch, "usage_counted", "usage").concat();
    assert!(counted.contains(r#""cached_tokens":400,"cost_usd":0.00504,"input_tokens":2400"#), "{counted}");
    assert!(counted.contains(r#""cached_tokens":200,"cost_usd":0.00252"#), "{counted}");
}

#[test]
fn codex_is_resumed_confined_and_each_round_is_counted_once() {
    let scratch = two_rounds("codex", "codex-cli", ":");
    let args = noted(&scratch, "args2");
    assert!(args.contains("default_permissions=\"magpie-read-only\"\n") && args.contains("--ignore-user-config\n"));
    let readable = args.lines().find(|arg| arg.starts_with("permissions.")).unwrap();
    assert_eq!(readable.matches("\"read\"").count(), 3, "only the system, the program and the checkout: {readable}");
    assert!(readable.contains("/bin/codex\"") && readable.contains("/code\"") && !readable.contains("write"));
    assert!(args.ends_with("resume\n01a2d64f-f235-7fa0-91ba-910edfda86b5\n-\n"));
    assert_eq!(events(&scratch, "tool_called", "summary"), ["run cat src/lib.rs"]);
    let counted = events(&scratch, "usage_counted", "usage").concat();
    assert!(counted.contains(r#""cached_tokens":200,"cost_usd":null,"input_tokens":1200,"#), "{counted}");
}

#[test]
fn a_session_that_is_gone_is_retold_to_a_new_one() {
    for (program, kind) in AGENTS {
        let scratch = two_rounds(program, kind, "echo 'Error: no such session' >&2; exit 1");
        let retold = noted(&scratch, "prompt3");
        assert!(retold.starts_with(&noted(&scratch, "prompt1")), "{retold}");
        assert!(retold.contains("<your_reply>\nadd() subtracts") && retold.ends_with(&noted(&scratch, "prompt2")));
    }
}

#[test]
fn a_login_failure_ends_the_seat_at_its_first_sign_and_says_how_to_log_in() {
    for (program, kind) in AGENTS {
        let recording = format!("{program}-auth-error");
        let scratch =
            alone(program, kind, |scratch| format!("{} | head -3; sleep 600", replay(scratch, &recording, "")));
        let failure = failure(&scratch);
        assert!(
            failure.contains("is not logged in") && failure.contains(&format!("Log in with `{program}")),
            "{failure}"
        );
        assert_eq!(noted(&scratch, "runs"), "1\n");
    }
}

#[test]
fn a_rate_limit_is_tried_again_and_its_message_is_not_taken_for_a_review() {
    for (program, kind) in AGENTS {
        let scratch = alone(program, kind, |scratch| {
            let [limited, ok] =
                ["rate-limit", "ok"].map(|name| replay(scratch, &format!("{program}-{name}"), "<done/>"));
            format!("if [ $run = 1 ]; then {limited}; exit 1; fi; {ok}")
        });
        assert_eq!(review(&scratch).verdict(), "pass 0");
        let passages = events(&scratch, "passage_written", "text");
        assert_eq!(passages, ["add() subtracts instead of adding in src/lib.rs line 1."]);
    }
}

#[test]
fn a_stream_without_its_closing_event_is_never_a_pass() {
    for (program, kind) in AGENTS {
        let scratch = alone(program, kind, |scratch| {
            format!("{} | sed '$d'; echo 'out of memory' >&2", replay(scratch, &format!("{program}-ok"), "<done/>"))
        });
        assert!(failure(&scratch).contains("it ended with code 0 before it had finished. out of memory"));
    }
}

#[test]
fn half_a_block_that_claude_code_writes_again_does_no_harm() {
    let delta = json!({"type": "text_delta", "text": "<finding>{\"title\":\"Div"});
    let half = json!({"type": "stream_event", "event": {"type": "content_block_delta", "delta": delta}});
    let void = json!({"type": "stream_event", "event": {"type": "message_stop"}, "abandoned_blocks": {}});
    let scratch = alone("claude", "claude-code", |scratch| {
        format!("printf '%s\\n' '{half}' '{void}'; {}", replay(scratch, "claude-ok", &raising()))
    });
    assert_eq!(review(&scratch).rows("findings", &["title"]), ["Divides by zero"]);
    assert_eq!(noted(&scratch, "runs"), "1\n");
}

#[test]
fn a_version_that_is_too_old_is_refused_by_name_and_never_run() {
    let scratch = Scratch::edited();
    install_version(&scratch, "claude", "2.1.99", RECORD);
    seat_alone(&scratch, "claude-code", "");
    assert!(failure(&scratch).contains("`claude` 2.1.99 is too old to be locked down; that takes 2.1.248 or later"));
    assert_eq!(noted(&scratch, "runs"), "");
}

#[test]
fn a_flag_that_the_program_does_not_know_is_not_left_out_on_a_second_try() {
    let refusal = "echo \"error: unknown option '--restricted'\" >&2; exit 1";
    let scratch = alone("claude", "claude-code", |_| refusal.to_owned());
    assert!(failure(&scratch).contains("`claude` does not know a flag that locks it down"));
    assert_eq!(noted(&scratch, "runs"), "1\n");
}

#[test]
fn a_program_that_is_not_installed_is_a_set_up_error_even_if_the_repository_has_one() {
    let scratch = Scratch::edited();
    seat_alone(&scratch, "codex-cli", "");
    scratch.sh("echo '#!/bin/sh' > codex && chmod +x codex");
    let outcome = Outcome::of(command(&scratch, &[]).env("PATH", format!(".:{}/bin", scratch.home.display())));
    assert!(outcome.refusal().contains("npm install --global @openai/codex"));
}

#[test]
fn an_agent_sees_its_own_variables_and_no_others() {
    let scratch = alone("claude", "claude-code", |scratch| replay(scratch, "claude-ok", "<done/>"));
    seat_alone(&scratch, "claude-code", "pass_env = ['TEAM_*']");
    let own = ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "https_proxy", "TEAM_NAME"];
    let others = ["GITHUB_TOKEN", "GITLAB_TOKEN", "OPENAI_API_KEY", "MAGPIE_API_KEY", "NODE_OPTIONS", "SSH_AUTH_SOCK"];
    let mut command = command(&scratch, &[]);
    command.envs(own.map(|name| (name, "own"))).envs(others.map(|name| (name, "foreign")));
    assert_eq!(Outcome::of(&mut command).verdict(), "pass 0");
    let seen = noted(&scratch, "env1");
    assert_eq!((seen.matches("=own\n").count(), seen.contains("foreign")), (own.len(), false), "{seen}");
}
