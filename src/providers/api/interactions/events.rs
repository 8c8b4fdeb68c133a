use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::providers::api::complaint::Complaint;
use crate::providers::api::draft::Draft;
use crate::providers::api::history::{sound_arguments, to_raw};
use crate::providers::api::protocol::{Decoder, END, MORE};
use crate::providers::api::wire::{append, streamed_call};
use crate::providers::{Stop, Usage};

#[derive(Deserialize)]
#[serde(tag = "event_type")]
pub enum Event {
    #[serde(rename = "step.start")]
    Start { index: usize, step: Box<Step> },
    #[serde(rename = "step.delta")]
    Delta { index: usize, delta: Piece },
    #[serde(rename = "interaction.completed")]
    Completed { interaction: Outcome },
    #[serde(other)]
    Other,
}

/// Keeps the fields that we do not know, since it has to go back unchanged.
#[derive(Serialize, Deserialize)]
pub struct Step {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    content: Vec<Content>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    summary: Vec<Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Value>,
    #[serde(skip)]
    streamed_arguments: String,
    #[serde(skip_serializing)]
    error: Option<Complaint>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
pub struct Content {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Piece {
    Text {
        text: String,
    },
    ThoughtSummary {
        content: Option<Content>,
    },
    ThoughtSignature {
        signature: Option<String>,
    },
    ArgumentsDelta {
        arguments: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Outcome {
    status: String,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Counts {
    total_input_tokens: Option<u64>,
    total_cached_tokens: Option<u64>,
    total_output_tokens: Option<u64>,
    /// Billed as output, but not counted in it.
    total_thought_tokens: Option<u64>,
}

impl Counts {
    fn usage(self) -> Option<Usage> {
        Some(Usage {
            input_tokens: self.total_input_tokens?,
            cached_tokens: self.total_cached_tokens.unwrap_or(0),
            cache_write_tokens: 0,
            output_tokens: self.total_output_tokens.unwrap_or(0).saturating_add(self.total_thought_tokens.unwrap_or(0)),
            cost_usd: None,
        })
    }
}

#[derive(Default)]
pub struct Steps(BTreeMap<usize, Step>);

impl Decoder for Steps {
    type Event = Event;

    fn read(&mut self, event: Event, draft: &mut Draft) -> Result<ControlFlow<()>, Complaint> {
        match event {
            Event::Start { index, mut step } => {
                if let Some(complaint) = step.error.take() {
                    return Err(complaint);
                }
                draft.work(to_raw(&step).get().len());
                if step.kind == "model_output" {
                    step.content.iter().flat_map(|content| &content.text).for_each(|text| draft.say(text));
                }
                self.0.insert(index, *step);
            }
            Event::Delta { index, delta } => {
                let step = self.0.get_mut(&index);
                step.ok_or_else(|| Complaint::in_body("a step went on that had not started"))?.add(delta, draft);
            }
            Event::Completed { interaction } => {
                draft.usage = interaction.usage.and_then(Counts::usage);
                draft.stop = Some(match interaction.status.as_str() {
                    "completed" | "requires_action" => Stop::Finished,
                    "incomplete" | "budget_exceeded" | "requires_continuation" => Stop::OutputLimit,
                    // A fault of the service would have come as an error event.
                    "failed" => Stop::Refused,
                    _ => Stop::Other(interaction.status),
                });
                return END;
            }
            Event::Other => {}
        }
        MORE
    }

    fn finish(self, draft: &mut Draft) -> Vec<Box<RawValue>> {
        let finish = |mut step: Step| {
            if step.kind == "function_call" {
                let call = draft.call(streamed_call(&step.id, &step.name, &step.streamed_arguments, &step.arguments));
                step.id = Some(call.id.clone());
                step.arguments = serde_json::from_str(sound_arguments(&call.arguments).get()).ok();
            }
            to_raw(&step)
        };
        self.0.into_values().filter(|step| step.kind != "user_input").map(finish).collect()
    }
}

impl Step {
    fn add(&mut self, piece: Piece, draft: &mut Draft) {
        match piece {
            Piece::Text { text } => {
                draft.say(&text);
                match self.content.last_mut().filter(|last| last.text.is_some()) {
                    Some(last) => append(&mut last.text, &text),
                    None => {
                        let rest = Map::from_iter([("type".to_owned(), "text".into())]);
                        self.content.push(Content { text: Some(text), rest });
                    }
                }
            }
            Piece::ThoughtSummary { content: Some(content) } => {
                draft.work(0);
                content.text.iter().for_each(|text| draft.think(text));
                self.summary.push(content);
            }
            Piece::ThoughtSignature { signature: Some(signature) } => {
                draft.work(signature.len());
                self.signature = Some(signature);
            }
            Piece::ArgumentsDelta { arguments: Some(arguments) } => {
                draft.work(arguments.len());
                self.streamed_arguments += &arguments;
            }
            _ => {}
        }
    }
}
