//! OpenAI's Chat Completions, as most model servers speak it.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::mpsc::UnboundedSender;

use super::MAX_REPLY_BYTES;
use super::complaint::Complaint;
use super::endpoint::{Endpoint, Flow};
use crate::providers::{Delta, Message, Provider, ProviderError, Reply, Request, Stop, ToolCall, Usage};

pub(super) struct ChatCompletions(pub Endpoint);

impl Provider for ChatCompletions {
    fn stream<'a>(
        &'a self,
        request: Request<'a>,
        deltas: UnboundedSender<Delta>,
    ) -> BoxFuture<'a, Result<Reply, ProviderError>> {
        Box::pin(async move {
            let mut reply = PartialReply::default();
            let body = Body::new(request);
            let read = self.0.post(&body, |data| {
                if data.trim() == "[DONE]" {
                    return Ok(Flow::End);
                }
                let chunk: Chunk = serde_json::from_str(data).map_err(|error| ProviderError::BrokeOff {
                    cause: format!("an event cannot be read ({:?} error)", error.classify()),
                })?;
                if let Some(complaint) = &chunk.error {
                    return Err(self.0.explain(None, complaint, None));
                }
                reply.add(chunk, &deltas)?;
                Ok(Flow::More)
            });
            read.await?;
            reply.finish(request.messages.len())
        })
    }
}

/// Nothing optional is sent: models reject `temperature` and each other's name for the output cap.
#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<Definition<'a>>>,
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Function<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    function: T,
}

#[derive(Serialize)]
struct Definition<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Turn<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Function<Invocation<'a>>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

impl<'a> Body<'a> {
    fn new(request: Request<'a>) -> Self {
        let invocation = |call: &'a ToolCall| {
            // Servers parse the calls in a history, and would reject it over one that the model garbled.
            let is_json = serde_json::from_str::<&RawValue>(&call.arguments).is_ok();
            let arguments = if is_json { &call.arguments } else { "{}" };
            Function { id: Some(call.id.clone()), function: Invocation { name: &call.name, arguments } }
        };
        let turns = request.messages.iter().map(|message| match message {
            Message::User { text } => Turn::User { content: text },
            Message::Assistant { text, calls, .. } => {
                Turn::Assistant { content: text, tool_calls: calls.iter().map(invocation).collect() }
            }
            Message::ToolResult { call_id, text } => Turn::Tool { tool_call_id: call_id, content: text },
        });
        let tools = request.tools.iter().map(|tool| Function {
            id: None,
            function: Definition { name: tool.name, description: tool.description, parameters: &tool.parameters },
        });
        Self {
            model: request.model,
            stream: true,
            stream_options: StreamOptions { include_usage: true },
            tools: tools.collect(),
            messages: std::iter::once(Turn::System { content: request.system }).chain(turns).collect(),
        }
    }
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<Complaint>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Addition>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Addition {
    content: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallPiece>>,
}

#[derive(Deserialize)]
struct CallPiece {
    #[serde(default)]
    index: usize,
    id: Option<String>,
    function: Option<InvocationPiece>,
}

#[derive(Default, Deserialize)]
struct InvocationPiece {
    name: Option<String>,
    arguments: Option<String>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<CachedCount>,
    /// OpenRouter's charge.
    cost: Option<f64>,
}

#[derive(Deserialize)]
struct CachedCount {
    cached_tokens: Option<u64>,
}

#[derive(Default)]
struct PartialReply {
    text: String,
    /// By index. Some servers give every call the same index, and tell them apart by id.
    calls: BTreeMap<usize, Vec<ToolCall>>,
    finish_reason: Option<String>,
    refused: bool,
    usage: Option<Usage>,
    bytes: usize,
}

impl PartialReply {
    fn add(&mut self, chunk: Chunk, deltas: &UnboundedSender<Delta>) -> Result<(), ProviderError> {
        if let Some(counts) = chunk.usage
            && let Some(input_tokens) = counts.prompt_tokens
        {
            self.usage = Some(Usage {
                input_tokens,
                cached_tokens: counts.prompt_tokens_details.and_then(|details| details.cached_tokens).unwrap_or(0),
                output_tokens: counts.completion_tokens.unwrap_or(0),
                cost_usd: counts.cost,
            });
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else {
            return Ok(());
        };
        let present = |text: Option<String>| text.filter(|text| !text.is_empty());
        let addition = choice.delta.unwrap_or_default();
        self.finish_reason = present(choice.finish_reason).or(self.finish_reason.take());
        if let Some(thought) = present(addition.reasoning).or(present(addition.reasoning_content)) {
            self.bytes += thought.len();
            deltas.send(Delta::Reasoning(thought)).ok();
        }
        let refusal = present(addition.refusal);
        self.refused |= refusal.is_some();
        if let Some(text) = present(addition.content).or(refusal) {
            self.bytes += text.len();
            self.text += &text;
            deltas.send(Delta::Text(text)).ok();
        }
        for piece in addition.tool_calls.into_iter().flatten() {
            self.add_to_call(piece);
            deltas.send(Delta::Progress).ok();
        }
        if self.bytes > MAX_REPLY_BYTES { Err(ProviderError::TooLong) } else { Ok(()) }
    }

    fn add_to_call(&mut self, piece: CallPiece) {
        let (id, function) = (piece.id.unwrap_or_default(), piece.function.unwrap_or_default());
        let (name, arguments) = (function.name.unwrap_or_default(), function.arguments.unwrap_or_default());
        self.bytes += 1 + id.len() + name.len() + arguments.len();
        let calls = self.calls.entry(piece.index).or_default();
        match calls.last_mut() {
            Some(call) if id.is_empty() || name.is_empty() || id == call.id => call.arguments += &arguments,
            _ => calls.push(ToolCall { id, name, arguments }),
        }
    }

    /// `step` keeps the ids that we make up apart from those of earlier calls.
    fn finish(self, step: usize) -> Result<Reply, ProviderError> {
        let stop = match self.finish_reason.as_deref() {
            None => return Err(ProviderError::BrokeOff { cause: "the stream ended with no closing event".to_owned() }),
            Some("error") => return Err(ProviderError::BrokeOff { cause: "the service reported an error".to_owned() }),
            Some(reason) if self.refused || reason == "content_filter" => Stop::Refused,
            Some("stop" | "tool_calls" | "eos") => Stop::Finished,
            Some("length") => Stop::OutputLimit,
            Some(reason) => Stop::Other(reason.to_owned()),
        };
        let mut calls: Vec<_> = self.calls.into_values().flatten().collect();
        for (n, call) in calls.iter_mut().enumerate().filter(|(_, call)| call.id.is_empty()) {
            call.id = format!("call_{step}_{n}");
        }
        Ok(Reply { text: self.text, calls, native: None, stop, usage: self.usage })
    }
}
