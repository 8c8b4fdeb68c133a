//! A prompt that Ollama cannot hold never passes for one that was read.

use std::sync::Arc;

use magpie_tui::config::{Config, ProviderKind};
use magpie_tui::providers::{self, Limits, Message, ProviderError, Registry, Stop, ToolSpec};
use serde_json::json;
use serde_json::value::RawValue;

use super::{Api, converse, origin, provider, provider_config, review, serve};
use crate::support::{Outcome, Reply, Scratch, Server};

/// With about 12 kB of new code in each of this many files, in lines so long that the files share a shard.
fn with_new_files(files: usize) -> Scratch {
    let scratch = Scratch::new();
    for file in 0..files {
        let code: String =
            (0..100).map(|n| format!("let value_{file}_{n} = {}0;\n", "load(1) + ".repeat(10))).collect();
        scratch.write(&format!("new{file}.rs"), code);
    }
    scratch
}

#[track_caller]
fn assert_overflowed(outcome: &Outcome) {
    assert_eq!(outcome.verdict(), "incomplete 3");
    assert!(outcome.rows("seats", &["reason"])[0].contains("does not fit the model's context"), "{outcome:?}");
}

#[test]
fn a_server_on_ollamas_port_is_taken_for_one_unless_its_kind_is_stated() {
    use magpie_tui::config::{Config, ProviderKind};
    let kind = |entry: &str| Config::parse("", &format!("[providers.lab]\n{entry}")).unwrap().providers["lab"].kind;
    assert_eq!(kind("base_url = 'http://lab:11434/v1'"), ProviderKind::Ollama);
    assert_eq!(kind("base_url = 'http://lab:11434/v1'\nkind = 'openai-compatible'"), ProviderKind::OpenaiCompatible);
    assert_eq!(kind("base_url = 'http://lab:8080/v1'"), ProviderKind::OpenaiCompatible);
}

#[test]
fn ollama_is_told_not_to_cut_and_gets_a_context_that_holds_the_prompt() {
    let server = serve(&[Api::Ollama.says("<done/>")]);
    for (files, facts, context) in [(1, "", 16_384), (4, "", 32_768), (1, "[models.m]\ncontext_tokens = 12000", 12_000)]
    {
        review(&with_new_files(files), &(provider("ollama", &server.url) + facts), "m");
        let body = server.take_requests().remove(0).body;
        assert_eq!([&body["truncate"], &body["shift"]], [false, false]);
        assert_eq!(body["options"]["num_ctx"], context);
    }
}

#[test]
fn ollama_host_needs_no_scheme() {
    let (server, scratch) = (serve(&[Api::Ollama.says("<done/>")]), Scratch::edited());
    scratch.configure("[providers.p]\nkind = 'ollama'");
    let mut command = scratch.command(&["review", "--format", "json", "--depth", "quick", "--model", "p:m"]);
    command.env("OLLAMA_HOST", origin(&server).replace("http://127.0.0.1", "0.0.0.0"));
    assert_eq!(Outcome::of(&mut command).verdict(), "pass 0");
}

#[test]
fn a_long_prompt_counted_as_exactly_a_context_was_cut() {
    let review_counted = |scratch, tokens| {
        let server = serve(&[Reply::stream().say("<done/>").using(tokens).finish("stop")]);
        review(&scratch, &provider("openai-compatible", &server.url), "m")
    };
    assert_overflowed(&review_counted(with_new_files(1), 2048));
    for (files, tokens) in [(1, 0), (1, 64), (1, 4097), (1, 65_536)] {
        assert_eq!(review_counted(with_new_files(files), tokens).verdict(), "pass 0", "{tokens}");
    }
}

#[test]
fn a_prompt_that_was_cut_is_split_until_it_fits() {
    let server = Server::start(|request| {
        let tokens = request.body.to_string().len() as u64 / 4;
        Reply::stream().say("<done/>").using(tokens.min(8192)).finish("stop")
    });
    let outcome = review(&with_new_files(3), &provider("openai-compatible", &server.url), "m");
    assert_eq!(outcome.verdict(), "pass 0");
    let was_cut: Vec<_> = server.requests().iter().map(|request| request.body.to_string().len() / 4 >= 8192).collect();
    assert_eq!(was_cut, [true, false, false]);
}

#[test]
fn a_conversation_that_ollama_counts_as_shrinking_has_lost_its_diff() {
    let review_counted = |fingerprint, later| {
        let start = Reply::stream().event(&json!({"system_fingerprint": fingerprint}));
        let read = start.clone().call("read_file", &json!({"path": "a.rs"})).using(1500).finish("tool_calls");
        converse("openai-compatible", "m", &[read, start.say("<done/>").using(later).finish("stop")]).0
    };
    assert_overflowed(&review_counted("fp_ollama", 1600));
    assert_eq!(review_counted("fp_ollama", 3500).verdict(), "pass 0");
    assert_eq!(review_counted("fp_other", 1600).verdict(), "pass 0");
}

/// One call to `smollm2`, at the address in MAGPIE_TEST_OLLAMA.
async fn ask_real_ollama(kind: ProviderKind, messages: &[Message]) -> Result<providers::Reply, ProviderError> {
    let address = std::env::var("MAGPIE_TEST_OLLAMA").expect("MAGPIE_TEST_OLLAMA names the server");
    let config = Config { providers: [("p".to_owned(), provider_config(kind, &address))].into(), ..Config::default() };
    let model = Registry::new(Arc::new(config)).model("p:smollm2").unwrap();
    let schema = json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    let parameters = RawValue::from_string(schema.to_string()).unwrap();
    let request = providers::Request {
        model: &model.id,
        limits: Limits::default(),
        system: "You are a code reviewer.",
        messages,
        tools: &[ToolSpec {
            name: "read_file".into(),
            description: "Read a file from the repository".into(),
            parameters,
        }],
        checkout: None,
        confined: None,
    };
    model.provider().stream(request, tokio::sync::mpsc::unbounded_channel().0).await
}

#[tokio::test]
#[ignore = "needs the server of scripts/real-model.sh"]
async fn real_ollama_calls_a_tool_and_takes_its_result_on_every_route() {
    for kind in [ProviderKind::Ollama, ProviderKind::OpenaiCompatible, ProviderKind::Openai, ProviderKind::Anthropic] {
        let mut messages = vec![Message::User { text: "Read the file src/main.rs".to_owned() }];
        let mut first = providers::Reply::default();
        // So small a model does not always call the tool.
        for _ in 0..8 {
            if first.calls.is_empty() {
                first = ask_real_ollama(kind, &messages).await.unwrap();
            }
        }
        println!("{kind:?}: {:?}, {:?}", first.calls, first.usage);
        assert_eq!((&first.stop, first.calls[0].name.as_str()), (&Stop::Finished, "read_file"));
        let result = Message::ToolResult { call_id: first.calls[0].id.clone(), text: "fn main() {}".to_owned() };
        messages.extend([Message::Assistant { text: first.text, calls: first.calls, native: first.native }, result]);
        let second = ask_real_ollama(kind, &messages).await.unwrap();
        println!("{kind:?}: {:?}, {:?}", second.stop, second.usage);
        assert!(second.usage.unwrap().input_tokens > first.usage.unwrap().input_tokens);
    }
}

#[tokio::test]
#[ignore = "needs the server of scripts/real-model.sh"]
async fn real_ollama_refuses_a_prompt_beyond_its_models_context() {
    let result = ask_real_ollama(ProviderKind::Ollama, &[Message::User { text: "1 2 3 ".repeat(3000) }]).await;
    assert!(matches!(result, Err(ProviderError::ContextOverflow { .. })), "{result:?}");
}
