//! The part of the Agent Client Protocol, version 1, that we read.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::providers::Usage;

/// A JSON-RPC request, notification or response.
#[derive(Deserialize)]
pub(super) struct Incoming {
    pub id: Option<Value>,
    pub method: Option<String>,
    pub params: Option<Box<RawValue>>,
    pub result: Option<Box<RawValue>>,
    pub error: Option<Fault>,
}

#[derive(Deserialize)]
pub(super) struct Fault {
    pub code: i64,
    pub message: String,
    /// Each agent has a shape of its own for the details.
    pub data: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Initialized {
    pub agent_capabilities: Capabilities,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Capabilities {
    pub load_session: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Opened {
    pub session_id: String,
    pub config_options: Option<Vec<ConfigOption>>,
}

#[derive(Deserialize)]
pub(super) struct ConfigOption {
    pub id: String,
    pub category: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Answered {
    pub stop_reason: String,
    pub usage: Option<Tokens>,
}

#[derive(Deserialize)]
pub(super) struct Notification {
    pub update: Update,
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case")]
pub(super) enum Update {
    AgentMessageChunk {
        content: Content,
        #[serde(rename = "_meta")]
        meta: Option<Meta>,
    },
    AgentThoughtChunk {
        content: Content,
    },
    #[serde(alias = "tool_call_update")]
    ToolCall(ToolCall),
    #[serde(rename = "usage_update")]
    Spent {
        /// Of the whole session.
        cost: Option<Cost>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Content {
    #[serde(default)]
    pub text: String,
}

/// Qwen Code counts the tokens of each request here.
#[derive(Deserialize)]
pub(super) struct Meta {
    pub usage: Option<Tokens>,
}

#[derive(Deserialize)]
pub(super) struct Cost {
    pub amount: f64,
    pub currency: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolCall {
    pub tool_call_id: String,
    pub title: Option<String>,
    pub kind: Option<String>,
    pub status: Option<String>,
    pub locations: Option<Vec<Location>>,
}

#[derive(Deserialize)]
pub(super) struct Location {
    pub path: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PermissionRequest {
    pub tool_call: ToolCall,
    pub options: Vec<PermissionOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PermissionOption {
    pub option_id: String,
    pub kind: String,
}

#[derive(Deserialize)]
pub(super) struct Tokens {
    #[serde(rename = "inputTokens")]
    input: Option<u32>,
    #[serde(rename = "outputTokens")]
    output: Option<u32>,
    #[serde(rename = "thoughtTokens")]
    thought: Option<u32>,
    #[serde(rename = "cachedReadTokens")]
    cache_read: Option<u32>,
    #[serde(rename = "cachedWriteTokens")]
    cache_written: Option<u32>,
    #[serde(rename = "totalTokens")]
    total: Option<u32>,
}

impl From<Tokens> for Usage {
    /// Agents differ on whether the input includes what was cached, and the output what was thought. The total tells.
    fn from(Tokens { input, output, thought, cache_read, cache_written, total }: Tokens) -> Self {
        let [input, output, thought, cache_read, cache_written, total] =
            [input, output, thought, cache_read, cache_written, total].map(|count| u64::from(count.unwrap_or(0)));
        let with_cached = input + cache_read + cache_written;
        let is_cached_apart = [with_cached + output, with_cached + output + thought].contains(&total);
        let input_tokens = if is_cached_apart { with_cached } else { input };
        let output_tokens = output.max(total.saturating_sub(input_tokens));
        Self {
            input_tokens,
            cached_tokens: cache_read,
            cache_write_tokens: cache_written,
            output_tokens,
            cost_usd: None,
        }
    }
}
