use serde_json::{Value, json};

use super::{CACHE_READ, End, INPUT, OUTPUT, Part, SIGNATURE, TROUBLE, calls_a_tool, halves};

pub fn events(parts: &[Part], end: End) -> Vec<Value> {
    let mut events =
        vec![json!({"event_type": "interaction.created", "interaction": {"id": "", "status": "in_progress"}})];
    for (index, part) in parts.iter().enumerate() {
        let (step, deltas) = step(*part);
        events.push(json!({"event_type": "step.start", "index": index, "step": step}));
        events.extend(deltas.iter().map(|delta| json!({"event_type": "step.delta", "index": index, "delta": delta})));
        events.push(json!({"event_type": "step.stop", "index": index}));
    }
    let usage = json!({"total_input_tokens": INPUT, "total_cached_tokens": CACHE_READ,
        "total_output_tokens": OUTPUT - 20, "total_thought_tokens": 20, "total_tokens": INPUT + OUTPUT});
    let close = |status| {
        Some(
            json!({"event_type": "interaction.completed", "interaction": {"id": "", "status": status, "usage": usage}}),
        )
    };
    let error = |code, message| Some(json!({"event_type": "error", "error": {"code": code, "message": message}}));
    events.extend(match end {
        End::Finished => close(if calls_a_tool(parts) { "requires_action" } else { "completed" }),
        End::Length => close("incomplete"),
        End::Refusal => close("failed"),
        End::Error => error("api_error", TROUBLE),
        End::Cut => None,
    });
    events
}

fn step(part: Part) -> (Value, Vec<Value>) {
    match part {
        Part::Think(thought) => {
            let summary = json!({"type": "thought_summary", "content": {"type": "text", "text": thought}});
            (json!({"type": "thought"}), vec![summary, json!({"type": "thought_signature", "signature": SIGNATURE})])
        }
        Part::Say(text) => {
            (json!({"type": "model_output"}), halves(text).map(|half| json!({"type": "text", "text": half})).to_vec())
        }
        Part::Read(id, arguments) => (
            json!({"type": "function_call", "id": id, "name": "read_file", "arguments": {}}),
            halves(arguments).map(|half| json!({"type": "arguments_delta", "arguments": half})).to_vec(),
        ),
    }
}
