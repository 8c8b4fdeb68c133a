use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::{Confined, Usage};
use crate::git::Checkout;

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The id that the service knows the model by.
    pub model: &'a str,
    pub limits: Limits,
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    /// The code, for an agent. It reads that with its own tools, and is given none of ours.
    pub checkout: Option<&'a Checkout>,
    /// For an agent that is to run in the sandbox.
    pub confined: Option<Confined<'a>>,
}

/// A model's limits in tokens, where the catalog or the config knows them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Limits {
    pub context: Option<NonZeroU64>,
    pub output: Option<NonZeroU64>,
}

impl Request<'_> {
    /// The newest user message.
    pub fn question(&self) -> &str {
        let mut questions = self.messages.iter().filter_map(|message| match message {
            Message::User { text } => Some(text.as_str()),
            _ => None,
        });
        questions.next_back().unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        let tools = self.tools.iter().map(|tool| tool.description.len() + tool.parameters.get().len());
        self.system.len() + tools.chain(self.messages.iter().map(Message::bytes)).sum::<usize>()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User { text: String },
    Assistant { text: String, calls: Vec<ToolCall>, native: Option<String> },
    ToolResult { call_id: String, text: String },
}

impl Message {
    pub fn bytes(&self) -> usize {
        match self {
            Self::User { text } | Self::ToolResult { text, .. } => text.len(),
            Self::Assistant { text, calls, .. } => {
                text.len() + calls.iter().map(|call| call.arguments.len()).sum::<usize>()
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Box<serde_json::value::RawValue>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Delta {
    Text(String),
    Reasoning(String),
    /// The model is at work on something that is not shown, such as a tool call.
    Progress,
    /// An agent has used a tool of its own, such as `read src/a.rs`.
    Activity(String),
    /// The text broke off and will be written again, so a block that it left open is void.
    Retracted,
    /// Something that the user should know of this call, such as that the model takes no tools.
    Notice(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// What the provider needs back to go on from this reply, in a form of its own: signed reasoning, or a session id.
    pub native: Option<String>,
    pub stop: Stop,
    /// `None` if the service did not say.
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Stop {
    #[default]
    Finished,
    OutputLimit,
    Refused,
    /// A reason that we do not know, so not a clean finish.
    Other(String),
}
