use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Call, Entry, Reasoning};
use crate::providers::api::complaint::Complaint;
use crate::providers::api::draft::Draft;
use crate::providers::api::history::to_raw;
use crate::providers::api::protocol::{Decoder, MORE};
use crate::providers::api::wire::{OpenAiUsage, append, present};
use crate::providers::{Stop, ToolCall};

#[derive(Deserialize)]
pub struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<OpenAiUsage>,
    system_fingerprint: Option<String>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Addition>,
    finish_reason: Option<String>,
    error: Option<Complaint>,
}

#[derive(Default, Deserialize)]
struct Addition {
    content: Option<Content>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Detail>>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallPiece>>,
}

/// Mistral's reasoning models send parts, and nest their thought in one.
#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
struct Part {
    text: Option<String>,
    thinking: Option<Content>,
}

impl Content {
    /// What is said, and what is thought.
    fn into_words(self) -> (String, String) {
        let of_part = |part: Part| {
            (part.text.unwrap_or_default(), part.thinking.map(|thought| thought.into_words().0).unwrap_or_default())
        };
        match self {
            Self::Text(text) => (text, String::new()),
            Self::Parts(parts) => parts.into_iter().map(of_part).unzip(),
        }
    }
}

/// OpenRouter's signed or encrypted reasoning.
#[derive(Serialize, Deserialize)]
pub struct Detail {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Detail {
    /// A signature is of a whole text, so the pieces of one have to be joined. Encrypted data comes whole.
    fn is_continued_by(&self, next: &Self) -> bool {
        let is_signed = self.signature.as_ref().is_some_and(|signature| !signature.is_empty());
        let is_same = ["type", "index"].iter().all(|key| self.rest.get(*key) == next.rest.get(*key));
        is_same && !is_signed && !next.rest.contains_key("data")
    }
}

#[derive(Deserialize)]
struct CallPiece {
    index: Option<usize>,
    id: Option<String>,
    function: Option<InvocationPiece>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct InvocationPiece {
    name: Option<String>,
    /// Text, or from some servers the whole object.
    arguments: Option<Value>,
}

#[derive(Default)]
pub struct Chunks {
    /// With any `<think>` tags, which some models need to see again.
    content: String,
    reasoning: Reasoning,
    /// By index. Some servers give every call the same index, and tell them apart by id.
    calls: BTreeMap<usize, Vec<(ToolCall, Option<Value>)>>,
}

impl Decoder for Chunks {
    type Event = Chunk;

    /// Usage follows the finish reason, so the flow goes on until `[DONE]`.
    fn read(&mut self, chunk: Chunk, draft: &mut Draft) -> Result<ControlFlow<()>, Complaint> {
        draft.usage = chunk.usage.and_then(OpenAiUsage::counted).or(draft.usage);
        draft.is_from_ollama |= chunk.system_fingerprint.as_deref() == Some("fp_ollama");
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return MORE };
        self.add(choice.delta.unwrap_or_default(), draft);
        if let Some(complaint) = choice.error.filter(Complaint::says_something) {
            return Err(complaint);
        }
        draft.stop = Some(match present(choice.finish_reason).map(|reason| reason.to_lowercase()).as_deref() {
            None => return MORE,
            Some("error") => return Err(Complaint::in_body("the service reported an error")),
            // Gateways pass on the words of the service behind them.
            Some("stop" | "tool_calls" | "tool_use" | "eos" | "eos_token" | "end_turn" | "stop_sequence") => {
                Stop::Finished
            }
            Some("length" | "max_tokens" | "model_length") => Stop::OutputLimit,
            Some("content_filter" | "refusal" | "safety") => Stop::Refused,
            Some(reason) => Stop::Other(reason.to_owned()),
        });
        MORE
    }

    fn finish(self, draft: &mut Draft) -> Vec<Box<RawValue>> {
        let calls = self.calls.into_values().flatten();
        let tool_calls = calls.map(|(call, extra_content)| Call::new(draft.call(call), extra_content)).collect();
        vec![to_raw(&Entry::Assistant { content: &self.content, tool_calls, reasoning: self.reasoning })]
    }
}

impl Chunks {
    fn add(&mut self, addition: Addition, draft: &mut Draft) {
        if let Some(thought) = present(addition.reasoning_content) {
            draft.think(&thought);
            append(&mut self.reasoning.reasoning_content, &thought);
        } else if let Some(thought) = present(addition.reasoning) {
            draft.think(&thought);
        }
        for detail in addition.reasoning_details.into_iter().flatten() {
            self.add_detail(detail, draft);
        }
        let (text, thought) = addition.content.map(Content::into_words).unzip();
        if let Some(thought) = present(thought) {
            draft.think(&thought);
        }
        if let Some(text) = present(text) {
            draft.say(&text);
            self.content += &text;
        }
        if let Some(text) = present(addition.refusal) {
            draft.refuse(&text);
        }
        for piece in addition.tool_calls.into_iter().flatten() {
            self.add_to_call(piece, draft);
        }
    }

    fn add_detail(&mut self, detail: Detail, draft: &mut Draft) {
        let details = &mut self.reasoning.reasoning_details;
        let Some(last) = details.last_mut().filter(|last| last.is_continued_by(&detail)) else {
            draft.work(to_raw(&detail).get().len());
            return details.push(detail);
        };
        let fields = [&mut last.text, &mut last.summary, &mut last.signature];
        for (field, piece) in fields.into_iter().zip([detail.text, detail.summary, detail.signature]) {
            if let Some(piece) = piece {
                draft.work(piece.len());
                append(field, &piece);
            }
        }
    }

    fn add_to_call(&mut self, piece: CallPiece, draft: &mut Draft) {
        let (id, function) = (piece.id.unwrap_or_default(), piece.function.unwrap_or_default());
        let name = function.name.unwrap_or_default();
        let arguments = match function.arguments {
            Some(Value::String(text)) => text,
            whole => whole.map(|whole| whole.to_string()).unwrap_or_default(),
        };
        draft.work(id.len() + name.len() + arguments.len());
        let calls = self.calls.entry(piece.index.unwrap_or(0)).or_default();
        match calls.last_mut() {
            Some((call, _)) if id.is_empty() || name.is_empty() || id == call.id => call.arguments += &arguments,
            _ => calls.push((ToolCall { id, name, arguments }, piece.extra_content)),
        }
    }
}
