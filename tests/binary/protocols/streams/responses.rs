use serde_json::{Value, json};

use super::{CACHE_READ, CACHE_WRITE, End, INPUT, OUTPUT, Part, SIGNATURE, TROUBLE, halves, with};

pub fn events(parts: &[Part], end: End) -> Vec<Value> {
    let response = json!({"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "output": [],
        "status": "in_progress", "error": null, "incomplete_details": null});
    let (mut events, mut output) = (vec![json!({"type": "response.created", "response": response})], Vec::new());
    let refusal = (end == End::Refusal).then(|| message("refusal", "refusal", "No."));
    for (index, item) in parts.iter().map(|part| item(*part)).chain(refusal).enumerate() {
        let id = format!("item_{index}");
        let [added, done] = [item.added, item.done].map(|state| with(&state, json!({"id": id})));
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": added}));
        events.extend(item.events.iter().map(|event| with(event, json!({"output_index": index, "item_id": id}))));
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": done}));
        output.push(done);
    }
    let usage = json!({"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT,
        "input_tokens_details": {"cached_tokens": CACHE_READ, "cache_write_tokens": CACHE_WRITE},
        "output_tokens_details": {"reasoning_tokens": 20}});
    let close = |status: &str, more: Value| {
        let response = with(&with(&response, more), json!({"status": status, "output": output, "usage": usage}));
        Some(json!({"type": format!("response.{status}"), "response": response}))
    };
    events.extend(match end {
        End::Finished | End::Refusal => close("completed", json!({})),
        End::Length => close("incomplete", json!({"incomplete_details": {"reason": "max_output_tokens"}})),
        End::Error => close("failed", json!({"error": {"code": "server_error", "message": TROUBLE}})),
        End::Cut => None,
    });
    events.iter().enumerate().map(|(number, event)| with(event, json!({"sequence_number": number}))).collect()
}

struct Item {
    added: Value,
    events: Vec<Value>,
    done: Value,
}

fn item(part: Part) -> Item {
    match part {
        Part::Say(text) => message("output_text", "text", text),
        Part::Think(thought) => {
            let summary = |text| json!({"type": "summary_text", "text": text});
            let start =
                json!({"type": "response.reasoning_summary_part.added", "summary_index": 0, "part": summary("")});
            let delta =
                |half| json!({"type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": half});
            Item {
                added: json!({"type": "reasoning", "summary": [], "encrypted_content": "unfinished"}),
                events: [start].into_iter().chain(halves(thought).map(delta)).collect(),
                done: json!({"type": "reasoning", "summary": [summary(thought)], "encrypted_content": SIGNATURE}),
            }
        }
        Part::Read(id, arguments) => {
            let call = json!({"type": "function_call", "call_id": id, "name": "read_file"});
            let delta = |half| json!({"type": "response.function_call_arguments.delta", "delta": half});
            Item {
                added: with(&call, json!({"arguments": "", "status": "in_progress"})),
                events: halves(arguments).map(delta).to_vec(),
                done: with(&call, json!({"arguments": arguments, "status": "completed"})),
            }
        }
    }
}

/// With one part of this kind, whose words are in `field`.
fn message(kind: &str, field: &str, text: &str) -> Item {
    let part = |text| json!({"type": kind, field: text, "annotations": []});
    let start = json!({"type": "response.content_part.added", "content_index": 0, "part": part("")});
    let delta = |half| json!({"type": format!("response.{kind}.delta"), "content_index": 0, "delta": half});
    let message = json!({"type": "message", "role": "assistant", "phase": "commentary"});
    Item {
        added: with(&message, json!({"status": "in_progress", "content": []})),
        events: [start].into_iter().chain(halves(text).map(delta)).collect(),
        done: with(&message, json!({"status": "completed", "content": [part(text)]})),
    }
}
