//! OpenAI's Chat Completions, as most model servers speak it.

mod events;

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use super::features::{Feature, Features};
use super::history::{self, Item, Turn, sound_arguments};
use super::protocol::Protocol;
use super::wire::{CacheMark, Definition, Nested, nested_tools};
use crate::providers::{Request, ToolCall};

#[derive(PartialEq)]
pub(super) enum Chat {
    Plain,
    OpenRouter,
    AzureDeployment,
}

impl Protocol for Chat {
    type Decoder = events::Chunks;

    fn route<'a>(&self, model: &'a str) -> Vec<&'a str> {
        match self {
            Self::AzureDeployment => vec!["deployments", model, "chat", "completions"],
            _ => vec!["chat", "completions"],
        }
    }

    /// The other vendors' models cache without being asked.
    fn extras(&self, model: &str) -> Vec<Feature> {
        let marks = (*self == Self::OpenRouter && model.contains("anthropic/")).then_some(Feature::CacheMarks);
        [Feature::UsageCounts, Feature::SystemRole].into_iter().chain(marks).collect()
    }

    fn body<'a>(&self, request: Request<'a>, features: &Features) -> impl Serialize + 'a {
        let turns = history::items(request.messages, |turn| {
            vec![match turn {
                Turn::User { text } => Entry::User { content: text.into() },
                Turn::Assistant { text, calls } => Entry::Assistant {
                    content: text,
                    tool_calls: calls.iter().map(|call| Call::new(call, None)).collect(),
                    reasoning: Reasoning::default(),
                },
                Turn::ToolResult { call_id, text, .. } => Entry::Tool { tool_call_id: call_id, content: text },
            }]
        });
        let mut messages: Vec<_> = turns.flatten().collect();
        match messages.first_mut() {
            Some(Item::Built(Entry::User { content })) if !features.has(Feature::SystemRole) => {
                *content = format!("{}\n\n{content}", request.system).into();
            }
            _ => messages.insert(0, Item::Built(Entry::System { content: request.system })),
        }
        Body {
            model: request.model,
            stream: true,
            stream_options: features.has(Feature::UsageCounts).then_some(StreamOptions { include_usage: true }),
            plugins: (*self == Self::OpenRouter).then_some([Plugin { id: "context-compression", enabled: false }]),
            cache_control: features.has(Feature::CacheMarks).then_some(CacheMark::Ephemeral),
            tools: nested_tools(request.tools),
            messages,
        }
    }
}

/// Models reject `temperature` and each other's name for the output cap, so neither is sent.
#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    /// OpenRouter would otherwise cut the middle out of a prompt that does not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    plugins: Option<[Plugin; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheMark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Nested<Definition<'a>>>,
    messages: Vec<Item<'a, Entry<'a>>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
struct Plugin {
    id: &'static str,
    enabled: bool,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Entry<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Cow<'a, str>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call>,
        #[serde(flatten)]
        reasoning: Reasoning,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

/// Goes back under the name that it came by. Plain `reasoning` does not: servers that send it may reject it.
#[derive(Default, Serialize)]
struct Reasoning {
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reasoning_details: Vec<events::Detail>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call {
    id: String,
    function: Invocation,
    /// Where Gemini puts the signature of its thought.
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Value>,
}

#[derive(Serialize)]
struct Invocation {
    name: String,
    arguments: String,
}

impl Call {
    fn new(call: &ToolCall, extra_content: Option<Value>) -> Self {
        let function = Invocation { name: call.name.clone(), arguments: sound_arguments(&call.arguments).to_string() };
        Self { id: call.id.clone(), function, extra_content }
    }
}
