//! Pieces of requests and events that several protocols share.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::providers::{ToolCall, ToolSpec, Usage};

/// A tool, as every protocol but Anthropic's describes it.
#[derive(Serialize)]
pub(super) struct Definition<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
}

impl<'a> From<&'a ToolSpec> for Definition<'a> {
    fn from(tool: &'a ToolSpec) -> Self {
        Self { name: &tool.name, description: &tool.description, parameters: &tool.parameters }
    }
}

/// `{"type": "function", "function": …}`
#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(super) struct Nested<T> {
    pub function: T,
}

pub(super) fn nested_tools(tools: &[ToolSpec]) -> Vec<Nested<Definition<'_>>> {
    tools.iter().map(|tool| Nested { function: tool.into() }).collect()
}

/// Services send `""`, `null` or nothing, and mean the same.
pub(super) fn present(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

pub(super) fn append(field: &mut Option<String>, piece: &str) {
    field.get_or_insert_default().push_str(piece);
}

/// Asks for the prompt up to here to be cached.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum CacheMark {
    Ephemeral,
}

/// OpenAI's counts. Its two protocols name them differently.
#[derive(Deserialize)]
pub struct OpenAiUsage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<CacheCounts>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    input_tokens_details: Option<CacheCounts>,
    total_tokens: Option<u64>,
    /// OpenRouter's charge. Other services put other shapes here.
    cost: Option<Value>,
}

#[derive(Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl OpenAiUsage {
    pub fn counted(self) -> Option<Usage> {
        let cache = self.prompt_tokens_details.or(self.input_tokens_details).unwrap_or_default();
        let input_tokens = self.prompt_tokens.or(self.input_tokens)?;
        // Some services count reasoning only in the total.
        let beyond_input = self.total_tokens.unwrap_or(0).saturating_sub(input_tokens);
        Some(Usage {
            input_tokens,
            cached_tokens: cache.cached_tokens.unwrap_or(0),
            cache_write_tokens: cache.cache_write_tokens.unwrap_or(0),
            output_tokens: self.completion_tokens.or(self.output_tokens).unwrap_or(0).max(beyond_input),
            cost_usd: self.cost.as_ref().and_then(Value::as_f64),
        })
    }
}

/// A call whose arguments came either in pieces or whole with its start.
pub(super) fn streamed_call(
    id: &Option<String>,
    name: &Option<String>,
    pieces: &str,
    whole: &Option<Value>,
) -> ToolCall {
    let arguments = whole.as_ref().filter(|_| pieces.is_empty()).map_or_else(|| pieces.to_owned(), Value::to_string);
    ToolCall { id: id.clone().unwrap_or_default(), name: name.clone().unwrap_or_default(), arguments }
}
