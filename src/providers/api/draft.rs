//! A reply as it streams in, whatever the protocol.

use serde_json::value::RawValue;
use tokio::sync::mpsc::UnboundedSender;

use super::history::Native;
use super::think::ThinkTags;
use crate::providers::{Delta, MAX_REPLY_BYTES, ProviderError, Reply, Stop, ToolCall, Usage};

pub(super) struct Draft {
    /// `None` until the closing event.
    pub stop: Option<Stop>,
    pub usage: Option<Usage>,
    /// Whether the server has given itself away as an Ollama.
    pub is_from_ollama: bool,
    text: String,
    calls: Vec<ToolCall>,
    is_refused: bool,
    tags: ThinkTags,
    bytes: usize,
    /// Keeps the ids that we make up apart from those of earlier calls.
    step: usize,
    deltas: UnboundedSender<Delta>,
}

impl Draft {
    pub fn new(step: usize, deltas: UnboundedSender<Delta>) -> Self {
        Self {
            stop: None,
            usage: None,
            is_from_ollama: false,
            text: String::new(),
            calls: Vec::new(),
            is_refused: false,
            tags: ThinkTags::default(),
            bytes: 0,
            step,
            deltas,
        }
    }

    pub fn say(&mut self, text: &str) {
        self.bytes += text.len();
        self.tags.push(text).into_iter().for_each(|delta| self.pass_on(delta));
    }

    pub fn think(&mut self, thought: &str) {
        self.bytes += thought.len();
        self.pass_on(Delta::Reasoning(thought.to_owned()));
    }

    /// Whatever stop follows, the reply is a refusal.
    pub fn refuse(&mut self, text: &str) {
        self.is_refused = true;
        self.say(text);
    }

    /// The model has written this many bytes that are not shown, such as a part of a tool call.
    pub fn work(&mut self, bytes: usize) {
        // Even an empty part takes memory.
        self.bytes += bytes.max(16);
        self.pass_on(Delta::Progress);
    }

    pub fn call(&mut self, mut call: ToolCall) -> &ToolCall {
        if call.id.is_empty() {
            call.id = format!("call_{}_{}", self.step, self.calls.len());
        }
        if call.arguments.trim().is_empty() {
            call.arguments = "{}".to_owned();
        }
        self.calls.push(call);
        &self.calls[self.calls.len() - 1]
    }

    pub fn check_size(&self) -> Result<(), ProviderError> {
        if self.bytes > MAX_REPLY_BYTES { Err(ProviderError::TooLong) } else { Ok(()) }
    }

    pub fn finish(mut self, items: &[Box<RawValue>]) -> Result<Reply, ProviderError> {
        if let Some(delta) = self.tags.flush() {
            self.pass_on(delta);
        }
        let cause = "the stream ended with no closing event".to_owned();
        let stop = if self.is_refused { Stop::Refused } else { self.stop.ok_or(ProviderError::BrokeOff { cause })? };
        // Services reject a history with a turn that holds nothing, or nothing but reasoning.
        let items = if self.text.trim().is_empty() && self.calls.is_empty() { &[] } else { items };
        let native = Native {
            items: items.iter().map(AsRef::as_ref).collect(),
            input_tokens: self.usage.map(|usage| usage.input_tokens),
        };
        let native = serde_json::to_string(&native).ok();
        Ok(Reply { text: self.text, calls: self.calls, native, stop, usage: self.usage })
    }

    fn pass_on(&mut self, delta: Delta) {
        if let Delta::Text(text) = &delta {
            self.text += text;
        }
        self.deltas.send(delta).ok();
    }
}
