use serde_json::{Value, json};

use super::{CACHE_READ, CACHE_WRITE, End, INPUT, OUTPUT, Part, SIGNATURE, TROUBLE, calls_a_tool, halves};

pub fn events(parts: &[Part], end: End) -> Vec<Value> {
    let usage = json!({"input_tokens": INPUT - CACHE_READ - CACHE_WRITE, "cache_read_input_tokens": CACHE_READ,
        "cache_creation_input_tokens": CACHE_WRITE, "output_tokens": 1});
    let message = json!({"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [],
        "stop_reason": null, "stop_sequence": null, "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
    for (index, part) in parts.iter().enumerate() {
        let (block, deltas) = block(*part);
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let close = |reason| {
        let delta = json!({"stop_reason": reason, "stop_sequence": null});
        vec![
            json!({"type": "message_delta", "delta": delta, "usage": {"input_tokens": null, "output_tokens": OUTPUT}}),
            json!({"type": "message_stop"}),
        ]
    };
    events.extend(match end {
        End::Finished => close(if calls_a_tool(parts) { "tool_use" } else { "end_turn" }),
        End::Length => close("max_tokens"),
        End::Refusal => close("refusal"),
        End::Error => vec![json!({"type": "error", "error": {"type": "api_error", "message": TROUBLE}})],
        End::Cut => Vec::new(),
    });
    events
}

fn block(part: Part) -> (Value, Vec<Value>) {
    match part {
        Part::Think(thought) => {
            let mut deltas = halves(thought).map(|half| json!({"type": "thinking_delta", "thinking": half})).to_vec();
            deltas.push(json!({"type": "signature_delta", "signature": SIGNATURE}));
            (json!({"type": "thinking", "thinking": "", "signature": ""}), deltas)
        }
        Part::Say(text) => (
            json!({"type": "text", "text": "", "citations": null}),
            halves(text).map(|half| json!({"type": "text_delta", "text": half})).to_vec(),
        ),
        Part::Read(id, arguments) => (
            json!({"type": "tool_use", "id": id, "name": "read_file", "input": {}, "caller": {"type": "direct"}}),
            halves(arguments).map(|half| json!({"type": "input_json_delta", "partial_json": half})).to_vec(),
        ),
    }
}
