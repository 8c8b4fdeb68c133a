//! Anthropic's Messages, which MiniMax speaks too.

mod events;

use serde::Serialize;
use serde_json::value::RawValue;

pub use self::events::Counts;
use super::features::{Feature, Features, is_generation};
use super::history::{self, Item, Turn, sound_arguments};
use super::protocol::Protocol;
use super::wire::CacheMark;
use crate::providers::{Message, Request};

/// `max_tokens` is required, and reasoning counts towards it.
const USUAL_OUTPUT: u64 = 32_000;
const MOST_OUTPUT: u64 = 64_000;
const SAFE_OUTPUT: u64 = 4096;

pub(super) struct Messages;

impl Protocol for Messages {
    type Decoder = events::Blocks;

    fn route<'a>(&self, _model: &'a str) -> Vec<&'a str> {
        vec!["messages"]
    }

    fn extras(&self, model: &str) -> Vec<Feature> {
        let reasoning = is_generation(model, "claude-", 5).then_some(Feature::Reasoning);
        [Feature::CacheMarks, Feature::LongOutput].into_iter().chain(reasoning).collect()
    }

    fn body<'a>(&self, request: Request<'a>, features: &Features) -> impl Serialize + 'a {
        let mark = features.has(Feature::CacheMarks).then_some(CacheMark::Ephemeral);
        let mut messages = entries(request.messages);
        mark_for_caching(&mut messages, mark);
        let tools = request.tools.iter();
        Body {
            model: request.model,
            stream: true,
            max_tokens: max_tokens(request, features),
            thinking: features.has(Feature::Reasoning).then_some(Thinking::Adaptive { display: "summarized" }),
            tools: tools
                .map(|tool| Tool { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
                .collect(),
            system: [Marked { block: Block::Text { text: request.system }, cache_control: mark }],
            messages,
        }
    }
}

fn max_tokens(request: Request<'_>, features: &Features) -> u64 {
    let most = if features.has(Feature::LongOutput) { MOST_OUTPUT } else { SAFE_OUTPUT };
    // Some servers reject a request whose prompt and cap together exceed the context.
    let share = request.limits.context.map_or(most, |context| context.get().div_ceil(4));
    request.limits.output.map_or(USUAL_OUTPUT, u64::from).min(most).min(share)
}

/// Roles have to alternate, so tool results and the text after them share one message.
fn entries(messages: &[Message]) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    for (message, content) in messages.iter().zip(history::items(messages, blocks)) {
        let role = if matches!(message, Message::Assistant { .. }) { Role::Assistant } else { Role::User };
        match entries.last_mut() {
            Some(last) if last.role == role => last.content.extend(content),
            _ => entries.push(Entry { role, content }),
        }
    }
    entries
}

fn blocks(turn: Turn<'_>) -> Vec<Marked<'_>> {
    let blocks = match turn {
        Turn::User { text } => vec![Block::Text { text }],
        Turn::Assistant { text, calls } => {
            let calls = calls.iter().map(|call| Block::ToolUse {
                id: &call.id,
                name: &call.name,
                input: sound_arguments(&call.arguments),
            });
            (!text.trim().is_empty()).then_some(Block::Text { text }).into_iter().chain(calls).collect()
        }
        Turn::ToolResult { call_id, text, .. } => vec![Block::ToolResult { tool_use_id: call_id, content: text }],
    };
    blocks.into_iter().map(|block| Marked { block, cache_control: None }).collect()
}

/// Four marks are allowed, and the system prompt has one. The others go on the diff, on the end of the last request,
/// where the cache is read, and on the end of this one, where it is written.
fn mark_for_caching(entries: &mut [Entry<'_>], mark: Option<CacheMark>) {
    let mut questions = entries.iter_mut().filter(|entry| entry.role == Role::User);
    for entry in [questions.next(), questions.next_back(), questions.next_back()].into_iter().flatten() {
        if let Some(Item::Built(last)) = entry.content.last_mut() {
            last.cache_control = mark;
        }
    }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Thinking>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    system: [Marked<'a>; 1],
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Thinking {
    Adaptive { display: &'static str },
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
}

#[derive(Serialize)]
struct Entry<'a> {
    role: Role,
    content: Vec<Item<'a, Marked<'a>>>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    User,
    Assistant,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: Block<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheMark>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text { text: &'a str },
    ToolUse { id: &'a str, name: &'a str, input: &'a RawValue },
    ToolResult { tool_use_id: &'a str, content: &'a str },
}
