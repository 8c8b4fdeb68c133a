//! One script of what a model does, written out as each vendor would stream it.

mod chat;
mod interactions;
mod messages;
mod responses;

use serde_json::{Value, json};

use crate::support::Reply;

/// What every reply reports. The input includes what was read from the cache and written to it.
const INPUT: u64 = 1000;
const CACHE_READ: u64 = 600;
const CACHE_WRITE: u64 = 200;
/// Of which 20 are reasoning.
const OUTPUT: u64 = 50;

const SIGNATURE: &str = "c2lnbmVk";
const TROUBLE: &str = "the model fell over";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Api {
    Chat,
    Responses,
    Messages,
    Interactions,
    Ollama,
}

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Think(&'a str),
    Say(&'a str),
    /// A call of `read_file`, with its id and its arguments.
    Read(&'a str, &'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Finished,
    Length,
    Refusal,
    /// An error event.
    Error,
    /// No closing event.
    Cut,
}

impl Api {
    pub const ALL: [Self; 5] = [Self::Chat, Self::Responses, Self::Messages, Self::Interactions, Self::Ollama];

    pub fn kind(self) -> &'static str {
        match self {
            Self::Chat => "openai-compatible",
            Self::Responses => "openai",
            Self::Messages => "anthropic",
            Self::Interactions => "gemini",
            Self::Ollama => "ollama",
        }
    }

    pub fn stream(self, parts: &[Part], end: End) -> Reply {
        let named = |events: Vec<Value>, key: &str| {
            let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", event[key].as_str().unwrap());
            Reply::stream().send(events.iter().map(frame).collect())
        };
        let done = if matches!(end, End::Cut | End::Error) { "" } else { "data: [DONE]\n\n" };
        match self {
            Self::Chat => chat::chunks(parts, end).iter().fold(Reply::stream(), Reply::event).send(done.to_owned()),
            Self::Responses => named(responses::events(parts, end), "type"),
            Self::Messages => named(messages::events(parts, end), "type"),
            Self::Interactions => named(interactions::events(parts, end), "event_type"),
            Self::Ollama => Reply::default()
                .send("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: application/x-ndjson\r\n\r\n".to_owned())
                .send(chat::ollama_lines(parts, end).iter().map(|line| format!("{line}\n")).collect()),
        }
    }

    pub fn says(self, text: &str) -> Reply {
        self.stream(&[Part::Say(text)], End::Finished)
    }

    /// `code` is the vendor's name for the error. It may be retried at once.
    pub fn error(self, status: u16, code: &str, message: &str) -> Reply {
        let body = match self {
            Self::Chat | Self::Responses => {
                json!({"error": {"message": message, "type": code, "param": null, "code": code}})
            }
            Self::Messages => json!({"type": "error", "error": {"type": code, "message": message}, "request_id": "r"}),
            Self::Interactions => json!({"error": {"code": status, "message": message, "status": code}}),
            Self::Ollama => json!({"error": message}),
        };
        Reply::status(status, "content-type: application/json\r\nretry-after: 0\r\n", &body.to_string())
    }
}

/// Streams cut text anywhere.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

fn calls_a_tool(parts: &[Part]) -> bool {
    parts.iter().any(|part| matches!(part, Part::Read(..)))
}

/// `base`, with the fields of `more`.
fn with(base: &Value, more: Value) -> Value {
    let fields = [base.clone(), more].into_iter().flat_map(|value| value.as_object().unwrap().clone());
    Value::Object(fields.collect())
}
