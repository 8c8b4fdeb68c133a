//! Where a request goes, and with which key.

use magpie_tui::config::{ProviderConfig, ProviderKind};
use magpie_tui::providers::{address_of, list_models};
use serde_json::{Value, json};

use super::{Api, KEY, origin, provider, provider_config, review, serve};
use crate::support::{Outcome, Reply, Scratch, Server};

/// The route of the last request, and the headers that hold the key or a version.
fn heading(server: &Server) -> String {
    let headers = server.requests().pop().unwrap().headers.replace(KEY, "KEY");
    let mut lines = headers.lines();
    let route = lines.next().unwrap().trim_end_matches(" HTTP/1.1");
    let telling = lines.filter(|line| line.contains("KEY") || line.contains("version"));
    let mut telling: Vec<_> = telling.collect();
    telling.sort_unstable();
    [vec![route], telling].concat().join(", ")
}

fn review_in(env: &[(&str, &str)], config: &str, model: &str) -> Outcome {
    let scratch = Scratch::edited();
    scratch.configure(config);
    let mut command = scratch.command(&["review", "--format", "json", "--depth", "quick", "--model", model]);
    Outcome::of(command.envs(env.iter().copied()))
}

#[test]
fn each_preset_has_its_route_and_headers_unless_the_config_overrides_them() {
    for (kind, api, more, expected) in [
        ("openai", Api::Responses, "", "/v1/responses, authorization: Bearer KEY"),
        ("azure", Api::Responses, "", "/openai/v1/responses, api-key: KEY"),
        ("azure", Api::Responses, "key_style = 'bearer'", "/openai/v1/responses, authorization: Bearer KEY"),
        (
            "azure",
            Api::Chat,
            "api_version = '2024-10-21'",
            "/openai/deployments/m/chat/completions?api-version=2024-10-21, api-key: KEY",
        ),
        ("openrouter", Api::Chat, "", "/api/v1/chat/completions, authorization: Bearer KEY"),
        ("gemini", Api::Interactions, "", "/v1/interactions, x-goog-api-key: KEY"),
        ("ollama", Api::Ollama, "", "/api/chat, authorization: Bearer KEY"),
        (
            "minimax",
            Api::Messages,
            "",
            "/anthropic/v1/messages, anthropic-version: 2023-06-01, authorization: Bearer KEY",
        ),
        ("anthropic", Api::Messages, "", "/v1/messages, anthropic-version: 2026-10-21, authorization: Bearer KEY"),
        (
            "anthropic",
            Api::Messages,
            "key_style = 'x-api-key'\napi_version = '2023-06-01'",
            "/v1/messages, anthropic-version: 2023-06-01, x-api-key: KEY",
        ),
    ] {
        let server = serve(&[api.says("<done/>")]);
        let outcome = review(&Scratch::edited(), &(provider(kind, origin(&server)) + more), "m");
        assert_eq!((outcome.verdict().as_str(), heading(&server)), ("pass 0", format!("POST {expected}")));
    }
}

#[test]
fn the_vendors_variables_name_the_server_and_base_url_overrides_them() {
    for (kind, api, address_variable, key_variable) in [
        ("anthropic", Api::Messages, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
        ("openai", Api::Responses, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
        ("gemini", Api::Interactions, "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"),
        ("azure", Api::Responses, "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"),
    ] {
        let [named, configured] = [(); 2].map(|()| serve(&[api.says("<done/>")]));
        // Were the variable ignored, the proxy would keep the request from the vendor.
        let env = [(address_variable, origin(&named)), (key_variable, KEY), ("HTTPS_PROXY", origin(&configured))];
        review_in(&env, &format!("[providers.p]\nkind = '{kind}'"), "p:m");
        review_in(&env, &provider(kind, origin(&configured)), "p:m");
        assert_eq!([named.requests().len(), configured.requests().len()], [1, 1], "{kind}");
        assert!(heading(&named).contains("KEY"));
    }
}

#[test]
fn a_proxy_in_the_environment_is_used_for_all_but_loopback() {
    let [proxy, local] = [(); 2].map(|()| serve(&[Reply::done()]));
    for address in ["http://models.invalid", origin(&local)] {
        let outcome = review_in(&[("HTTP_PROXY", origin(&proxy))], &provider("openai-compatible", address), "p:m");
        assert_eq!(outcome.verdict(), "pass 0");
    }
    assert!(heading(&proxy).starts_with("POST http://models.invalid/v1/chat/completions"));
    assert_eq!([proxy.requests().len(), local.requests().len()], [1, 1]);
}

#[test]
fn a_missing_key_or_address_is_refused_before_any_call() {
    for (env, kind, words) in [
        (vec![], "anthropic", "ANTHROPIC_API_KEY"),
        (vec![("AZURE_OPENAI_API_KEY", KEY)], "azure", "Export AZURE_OPENAI_ENDPOINT"),
        (vec![("OPENAI_BASE_URL", "nowhere")], "openai", "OPENAI_BASE_URL"),
    ] {
        let outcome = review_in(&env, &format!("[providers.p]\nkind = '{kind}'"), "p:m");
        assert!(outcome.refusal().contains(words), "{outcome:?}");
    }
}

#[test]
fn the_address_to_show_is_an_origin_with_no_secret_in_it() {
    let gateway = provider_config(ProviderKind::Openai, "https://me:secret@gateway.invalid:8443/secret/v1?key=secret");
    assert_eq!(address_of(&gateway).as_deref(), Some("https://gateway.invalid:8443"));
    assert_eq!(
        address_of(&ProviderConfig::of_kind(ProviderKind::Openrouter)).as_deref(),
        Some("https://openrouter.ai")
    );
    assert_eq!(address_of(&ProviderConfig::of_kind(ProviderKind::ClaudeCode)), None);
}

fn listing(body: &Value) -> Server {
    serve(&[Reply::status(200, "content-type: application/json\r\n", &body.to_string())])
}

#[tokio::test]
async fn each_service_lists_its_models() {
    let (usual, googles) = (json!({"data": [{"id": "m"}]}), json!({"models": [{"name": "models/m"}]}));
    for (kind, body, route) in [
        (ProviderKind::Openai, &usual, "/v1/models,"),
        (ProviderKind::Anthropic, &usual, "/v1/models?limit=1000,"),
        (ProviderKind::Gemini, &googles, "/v1/models?pageSize=1000,"),
        (ProviderKind::Minimax, &usual, "/v1/models,"),
        (ProviderKind::Openrouter, &usual, "/api/v1/models,"),
        (ProviderKind::Ollama, &usual, "/v1/models,"),
    ] {
        let server = listing(body);
        let models = list_models("p", &provider_config(kind, origin(&server))).await.unwrap();
        assert_eq!(models.unwrap(), ["m"]);
        assert!(heading(&server).starts_with(&format!("GET {route}")), "{}", heading(&server));
    }
}

#[tokio::test]
async fn an_empty_list_no_list_a_wrong_server_and_a_wrong_key_are_told_apart() {
    let list = async |kind, server: Server| {
        list_models("p", &provider_config(kind, origin(&server))).await.map_err(|error| error.to_string())
    };
    assert_eq!(list(ProviderKind::Ollama, listing(&json!({"data": null}))).await, Ok(Some(Vec::new())));
    assert_eq!(list(ProviderKind::Azure, listing(&json!({}))).await, Ok(None));
    let wrong_server = list(ProviderKind::Openai, listing(&json!({"hello": 1}))).await;
    assert!(wrong_server.unwrap_err().ends_with("did not answer with a list of models"));
    let public_list = serve(&[Api::Chat.error(401, "", "Who?"), Reply::status(200, "", r#"{"data": []}"#)]);
    assert!(list(ProviderKind::Openrouter, public_list).await.unwrap_err().ends_with("rejected the API key"));
}
