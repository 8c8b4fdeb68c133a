//! Ollama's own chat route. Only here can a request set the size of the context, and forbid cutting the prompt.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::complaint::Complaint;
use super::draft::Draft;
use super::features::Features;
use super::frames::Framing;
use super::history::{self, Item, Turn, sound_arguments, to_raw};
use super::protocol::{Decoder, END, MORE, Protocol};
use super::wire::{Definition, Nested, nested_tools, present};
use crate::providers::{Request, Stop, ToolCall, Usage};

const SMALLEST_CONTEXT: u64 = 16 << 10;
/// Unless the config gives the model's own. A context takes memory whether or not it is filled.
const LARGEST_CONTEXT: u64 = 128 << 10;
const ROOM_FOR_REPLY: u64 = 4 << 10;
/// Numbered code takes more tokens than prose does.
const BYTES_PER_CODE_TOKEN: u64 = 3;

#[derive(Default)]
pub(super) struct Ollama {
    contexts: Mutex<HashMap<String, u64>>,
}

impl Ollama {
    /// Every change of size loads the model again, so it doubles and does not shrink.
    fn context_for(&self, request: Request<'_>) -> u64 {
        let needed = (request.bytes() as u64 / BYTES_PER_CODE_TOKEN + ROOM_FOR_REPLY).next_power_of_two();
        let mut contexts = self.contexts();
        let size = contexts.entry(request.model.to_owned()).or_insert(SMALLEST_CONTEXT);
        *size = needed.max(*size);
        request.limits.context.map_or(LARGEST_CONTEXT, u64::from).min(*size)
    }

    fn contexts(&self) -> MutexGuard<'_, HashMap<String, u64>> {
        self.contexts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Protocol for Ollama {
    type Decoder = Lines;

    const FRAMING: Framing = Framing::JsonLines;

    fn route<'a>(&self, _model: &'a str) -> Vec<&'a str> {
        vec!["api", "chat"]
    }

    fn body<'a>(&self, request: Request<'a>, _features: &Features) -> impl Serialize + 'a {
        let turns = history::items(request.messages, |turn| {
            vec![match turn {
                Turn::User { text } => Entry::User { content: text },
                Turn::Assistant { text, calls } => {
                    Entry::Assistant { content: text, thinking: "", tool_calls: calls.iter().map(Call::from).collect() }
                }
                Turn::ToolResult { call_id, name, text } => {
                    Entry::Tool { tool_call_id: call_id, tool_name: name, content: text }
                }
            }]
        });
        let mut messages = vec![Item::Built(Entry::System { content: request.system })];
        messages.extend(turns.flatten());
        let options = Options { num_ctx: self.context_for(request) };
        Body {
            model: request.model,
            truncate: false,
            shift: false,
            options,
            tools: nested_tools(request.tools),
            messages,
        }
    }

    /// The smaller prompts that follow may fit in memory where this one did not.
    fn note_overflow(&self, model: &str) {
        self.contexts().remove(model);
    }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    truncate: bool,
    /// A long reply would otherwise push the start of the prompt out of the context.
    shift: bool,
    options: Options,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Nested<Definition<'a>>>,
    messages: Vec<Item<'a, Entry<'a>>>,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u64,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Entry<'a> {
    System { content: &'a str },
    User { content: &'a str },
    Assistant { content: &'a str, thinking: &'a str, tool_calls: Vec<Call> },
    Tool { tool_call_id: &'a str, tool_name: &'a str, content: &'a str },
}

#[derive(Serialize, Deserialize)]
struct Call {
    #[serde(default)]
    id: String,
    function: Invocation,
}

#[derive(Serialize, Deserialize)]
struct Invocation {
    name: String,
    arguments: Box<RawValue>,
}

impl From<&ToolCall> for Call {
    fn from(call: &ToolCall) -> Self {
        let arguments = sound_arguments(&call.arguments).to_owned();
        Self { id: call.id.clone(), function: Invocation { name: call.name.clone(), arguments } }
    }
}

#[derive(Deserialize)]
pub(super) struct Line {
    #[serde(default)]
    message: Addition,
    #[serde(default)]
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Option<u64>,
    #[serde(default)]
    eval_count: u64,
}

#[derive(Default, Deserialize)]
struct Addition {
    content: Option<String>,
    thinking: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Default)]
pub(super) struct Lines {
    content: String,
    thinking: String,
    calls: Vec<Call>,
}

impl Decoder for Lines {
    type Event = Line;

    fn read(&mut self, line: Line, draft: &mut Draft) -> Result<ControlFlow<()>, Complaint> {
        if let Some(thought) = present(line.message.thinking) {
            draft.think(&thought);
            self.thinking += &thought;
        }
        if let Some(text) = present(line.message.content) {
            draft.say(&text);
            self.content += &text;
        }
        for Call { id, function } in line.message.tool_calls.into_iter().flatten() {
            draft.work(id.len() + function.name.len() + function.arguments.get().len());
            let call = ToolCall { id, name: function.name, arguments: function.arguments.to_string() };
            self.calls.push(draft.call(call).into());
        }
        if !line.done {
            return MORE;
        }
        let usage =
            |input_tokens| Usage { input_tokens, output_tokens: line.eval_count, cost_usd: None, ..Usage::default() };
        draft.usage = line.prompt_eval_count.map(usage);
        draft.stop = Some(match line.done_reason.as_deref() {
            None | Some("stop") => Stop::Finished,
            Some("length") => Stop::OutputLimit,
            Some(other) => Stop::Other(other.to_owned()),
        });
        END
    }

    fn finish(self, _draft: &mut Draft) -> Vec<Box<RawValue>> {
        vec![to_raw(&Entry::Assistant { content: &self.content, thinking: &self.thinking, tool_calls: self.calls })]
    }
}
