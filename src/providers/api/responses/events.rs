use std::ops::ControlFlow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::providers::api::complaint::Complaint;
use crate::providers::api::draft::Draft;
use crate::providers::api::history::{sound_arguments, to_raw};
use crate::providers::api::protocol::{Decoder, END, MORE};
use crate::providers::api::wire::OpenAiUsage;
use crate::providers::{Stop, ToolCall};

#[derive(Deserialize)]
#[serde(tag = "type")]
pub enum Event {
    #[serde(rename = "response.output_text.delta")]
    Text { delta: String },
    #[serde(rename = "response.reasoning_summary_text.delta", alias = "response.reasoning_text.delta")]
    Reasoning { delta: String },
    #[serde(rename = "response.refusal.delta")]
    Refusal { delta: String },
    #[serde(rename = "response.output_item.added", alias = "response.function_call_arguments.delta")]
    Progress,
    /// Only here is an item whole, with its encrypted reasoning.
    #[serde(rename = "response.output_item.done")]
    ItemDone { item: Value },
    #[serde(rename = "response.completed")]
    Completed { response: Outcome },
    #[serde(rename = "response.incomplete")]
    Incomplete { response: Outcome },
    #[serde(rename = "response.failed")]
    Failed { response: Outcome },
    #[serde(rename = "error")]
    Error(Complaint),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Outcome {
    output: Option<Vec<Value>>,
    usage: Option<OpenAiUsage>,
    incomplete_details: Option<Shortfall>,
    error: Option<Complaint>,
}

#[derive(Deserialize)]
struct Shortfall {
    reason: Option<String>,
}

/// What we read of an item. It goes back whole.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    FunctionCall {
        call_id: String,
        name: String,
        arguments: String,
    },
    Reasoning {
        encrypted_content: Option<IgnoredAny>,
        content: Option<Vec<IgnoredAny>>,
    },
    #[serde(other)]
    Other,
}

#[derive(Default)]
pub struct Items(Vec<Value>);

impl Decoder for Items {
    type Event = Event;

    fn read(&mut self, event: Event, draft: &mut Draft) -> Result<ControlFlow<()>, Complaint> {
        match event {
            Event::Text { delta } => draft.say(&delta),
            Event::Reasoning { delta } => draft.think(&delta),
            Event::Refusal { delta } => draft.refuse(&delta),
            Event::Progress => draft.work(0),
            Event::ItemDone { item } => {
                draft.work(to_raw(&item).get().len());
                self.0.push(item);
            }
            Event::Completed { response } => return self.close(response, Stop::Finished, draft),
            Event::Incomplete { response } => return self.close(response, Stop::Other("incomplete".into()), draft),
            Event::Failed { response } => {
                return Err(response.error.unwrap_or_else(|| Complaint::in_body("the service reported a failure")));
            }
            Event::Error(complaint) => return Err(complaint),
            Event::Other => {}
        }
        MORE
    }

    fn finish(self, draft: &mut Draft) -> Vec<Box<RawValue>> {
        let mut can_replay = true;
        for item in &self.0 {
            can_replay &= match Item::deserialize(item) {
                Ok(Item::FunctionCall { call_id, name, arguments }) => {
                    let is_sound = !call_id.is_empty() && sound_arguments(&arguments).get() == arguments.trim();
                    draft.call(ToolCall { id: call_id, name, arguments });
                    is_sound
                }
                // Nothing is stored, so the service could not look up a bare id.
                Ok(Item::Reasoning { encrypted_content, content }) => {
                    encrypted_content.is_some() || content.is_some_and(|parts| !parts.is_empty())
                }
                Ok(Item::Other) => true,
                Err(_) => false,
            };
        }
        // The items of a turn refer to each other, so they go back all or none.
        self.0.iter().filter(|_| can_replay).map(to_raw).collect()
    }
}

impl Items {
    fn close(&mut self, outcome: Outcome, usual: Stop, draft: &mut Draft) -> Result<ControlFlow<()>, Complaint> {
        if self.0.is_empty() {
            self.0 = outcome.output.unwrap_or_default();
        }
        draft.usage = outcome.usage.and_then(OpenAiUsage::counted);
        draft.stop = Some(match outcome.incomplete_details.and_then(|details| details.reason).as_deref() {
            None => usual,
            Some("max_output_tokens" | "reasoning_deadline_exceeded") => Stop::OutputLimit,
            Some("content_filter") => Stop::Refused,
            Some(other) => Stop::Other(other.to_owned()),
        });
        END
    }
}
