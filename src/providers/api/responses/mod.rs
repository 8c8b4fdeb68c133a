//! OpenAI's Responses. Its newest models take tools nowhere else.

mod events;

use serde::Serialize;

use super::features::{Feature, Features, is_generation};
use super::history::{self, Item, Turn, sound_arguments};
use super::protocol::Protocol;
use super::wire::Definition;
use crate::providers::Request;
use crate::text::Digest;

pub(super) struct Responses;

impl Protocol for Responses {
    type Decoder = events::Items;

    fn route<'a>(&self, _model: &'a str) -> Vec<&'a str> {
        vec!["responses"]
    }

    fn extras(&self, model: &str) -> Vec<Feature> {
        if is_generation(model, "gpt-", 5) { vec![Feature::Reasoning, Feature::CacheMarks] } else { Vec::new() }
    }

    fn body<'a>(&self, request: Request<'a>, features: &Features) -> impl Serialize + 'a {
        let reasons = features.has(Feature::Reasoning);
        // Requests with one key go to one cache, so those that start alike must share it.
        let cache_key = || Digest::of(&(request.system, request.messages.first())).to_string();
        Body {
            model: request.model,
            stream: true,
            store: false,
            reasoning: reasons.then_some(Reasoning { summary: "auto" }),
            include: reasons.then_some(["reasoning.encrypted_content"]),
            prompt_cache_key: features.has(Feature::CacheMarks).then(cache_key),
            tools: request.tools.iter().map(|tool| Tool { definition: tool.into(), strict: false }).collect(),
            instructions: request.system,
            input: history::items(request.messages, inputs).flatten().collect(),
        }
    }
}

fn inputs(turn: Turn<'_>) -> Vec<Input<'_>> {
    match turn {
        Turn::User { text } => vec![Input::Message { role: "user", content: text }],
        Turn::Assistant { text, calls } => {
            let calls = calls.iter().map(|call| Input::FunctionCall {
                call_id: &call.id,
                name: &call.name,
                arguments: sound_arguments(&call.arguments).get(),
            });
            let message = (!text.is_empty()).then_some(Input::Message { role: "assistant", content: text });
            message.into_iter().chain(calls).collect()
        }
        Turn::ToolResult { call_id, text, .. } => vec![Input::FunctionCallOutput { call_id, output: text }],
    }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    /// The service would otherwise keep the user's code.
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    instructions: &'a str,
    input: Vec<Item<'a, Input<'a>>>,
}

#[derive(Serialize)]
struct Reasoning {
    summary: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    definition: Definition<'a>,
    /// Strict mode would make every optional argument required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Input<'a> {
    Message { role: &'static str, content: &'a str },
    FunctionCall { call_id: &'a str, name: &'a str, arguments: &'a str },
    FunctionCallOutput { call_id: &'a str, output: &'a str },
}
