//! Google's Interactions, where new Gemini models appear first.

mod events;

use serde::Serialize;
use serde_json::value::RawValue;

use super::features::{Feature, Features, is_generation};
use super::history::{self, Item, Turn, sound_arguments};
use super::protocol::Protocol;
use super::wire::Definition;
use crate::providers::Request;

pub(super) struct Interactions;

impl Protocol for Interactions {
    type Decoder = events::Steps;

    const MAY_CUT_PROMPTS: bool = false;

    fn route<'a>(&self, _model: &'a str) -> Vec<&'a str> {
        vec!["interactions"]
    }

    fn extras(&self, model: &str) -> Vec<Feature> {
        let is_alias = model.starts_with("gemini-") && model.ends_with("-latest");
        Vec::from_iter((is_alias || is_generation(model, "gemini-", 3)).then_some(Feature::Reasoning))
    }

    fn body<'a>(&self, request: Request<'a>, features: &Features) -> impl Serialize + 'a {
        Body {
            model: request.model,
            stream: true,
            store: false,
            generation_config: features.has(Feature::Reasoning).then_some(Generation { thinking_summaries: "auto" }),
            tools: request.tools.iter().map(|tool| Tool::Function(tool.into())).collect(),
            system_instruction: request.system,
            input: history::items(request.messages, steps).flatten().collect(),
        }
    }
}

fn steps(turn: Turn<'_>) -> Vec<Step<'_>> {
    match turn {
        Turn::User { text } => vec![Step::UserInput { content: [Text { text }] }],
        Turn::Assistant { text, calls } => {
            let calls = calls.iter().map(|call| Step::FunctionCall {
                id: &call.id,
                name: &call.name,
                arguments: sound_arguments(&call.arguments),
            });
            (!text.is_empty())
                .then_some(Step::ModelOutput { content: [Text { text }] })
                .into_iter()
                .chain(calls)
                .collect()
        }
        Turn::ToolResult { call_id, name, text } => vec![Step::FunctionResult { call_id, name, result: text }],
    }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    /// The service would otherwise keep the user's code.
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    generation_config: Option<Generation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    system_instruction: &'a str,
    input: Vec<Item<'a, Step<'a>>>,
}

#[derive(Serialize)]
struct Generation {
    thinking_summaries: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Tool<'a> {
    Function(Definition<'a>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Step<'a> {
    UserInput { content: [Text<'a>; 1] },
    ModelOutput { content: [Text<'a>; 1] },
    FunctionCall { id: &'a str, name: &'a str, arguments: &'a RawValue },
    FunctionResult { call_id: &'a str, name: &'a str, result: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct Text<'a> {
    text: &'a str,
}
