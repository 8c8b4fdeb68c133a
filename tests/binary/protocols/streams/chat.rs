use serde_json::{Value, json};

use super::{CACHE_READ, CACHE_WRITE, End, INPUT, OUTPUT, Part, TROUBLE, calls_a_tool, halves, with};

pub fn chunks(parts: &[Part], end: End) -> Vec<Value> {
    let head = json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m"});
    let chunk = |delta: Value, reason: Option<&str>| {
        with(&head, json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}))
    };
    let (mut deltas, mut index) = (vec![json!({"role": "assistant", "content": ""})], 0);
    for part in parts {
        match *part {
            Part::Think(thought) => deltas.extend(halves(thought).map(|half| json!({"reasoning_content": half}))),
            Part::Say(text) => deltas.extend(halves(text).map(|half| json!({"content": half}))),
            Part::Read(id, arguments) => {
                let function = json!({"name": "read_file", "arguments": ""});
                deltas.push(
                    json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]}),
                );
                let piece = |half| json!({"tool_calls": [{"index": index, "function": {"arguments": half}}]});
                deltas.extend(halves(arguments).map(piece));
                index += 1;
            }
        }
    }
    deltas.extend((end == End::Refusal).then(|| json!({"refusal": "No."})));
    let mut chunks: Vec<_> = deltas.into_iter().map(|delta| chunk(delta, None)).collect();
    let reason = match end {
        End::Cut => return chunks,
        End::Error => return [chunks, vec![json!({"error": {"message": TROUBLE, "type": "server_error"}})]].concat(),
        End::Length => "length",
        End::Finished if calls_a_tool(parts) => "tool_calls",
        End::Finished | End::Refusal => "stop",
    };
    let usage = json!({"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT,
        "prompt_tokens_details": {"cached_tokens": CACHE_READ, "cache_write_tokens": CACHE_WRITE}});
    chunks.extend([chunk(json!({}), Some(reason)), with(&head, json!({"choices": [], "usage": usage}))]);
    chunks
}

/// Ollama's own route, which has no way to say that a model refused.
pub fn ollama_lines(parts: &[Part], end: End) -> Vec<Value> {
    let line = |message: Value| json!({"model": "m", "message": with(&json!({"role": "assistant", "content": ""}), message), "done": false});
    let messages = parts.iter().flat_map(|part| match *part {
        Part::Think(thought) => halves(thought).map(|half| json!({"thinking": half})).to_vec(),
        Part::Say(text) => halves(text).map(|half| json!({"content": half})).to_vec(),
        Part::Read(id, arguments) => {
            let arguments: Value = serde_json::from_str(arguments).unwrap_or(json!({}));
            vec![json!({"tool_calls": [{"id": id, "function": {"name": "read_file", "arguments": arguments}}]})]
        }
    });
    let done = |reason| {
        let counts = json!({"done": true, "done_reason": reason, "prompt_eval_count": INPUT, "eval_count": OUTPUT});
        with(&line(json!({})), counts)
    };
    let last = match end {
        End::Finished | End::Refusal => Some(done("stop")),
        End::Length => Some(done("length")),
        End::Error => Some(json!({"error": TROUBLE})),
        End::Cut => None,
    };
    messages.map(line).chain(last).collect()
}
