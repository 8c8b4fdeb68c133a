//! On the routes that it shares with other servers, Ollama cuts a prompt that does not fit and answers 200.
//! Only the count of tokens that it reports gives that away.

use super::history::Native;
use crate::providers::{BYTES_PER_TOKEN, Message, ProviderError, Request};

const SMALLEST_CONTEXT: u64 = 2048;
/// Far more than code or prose has.
const MOST_BYTES_PER_TOKEN: usize = 8;

pub(super) fn check(request: Request<'_>, counted: u64, is_ollama: bool) -> Result<(), ProviderError> {
    if fills_a_context(request, counted) || (is_ollama && lost_messages(request, counted)) {
        let said = format!("the server read only {counted} tokens of it (if it is Ollama, use kind = \"ollama\")");
        return Err(ProviderError::ContextOverflow { said });
    }
    Ok(())
}

/// One long message is cut to exactly the size of the context.
fn fills_a_context(request: Request<'_>, counted: u64) -> bool {
    let bytes_per_token = request.bytes() / counted.max(1) as usize;
    let is_usual_size = counted.is_power_of_two() || request.limits.context.is_some_and(|size| size.get() == counted);
    // One honest count in a thousand is a multiple of 1024, so that alone is not enough.
    let is_possible_size = counted.is_multiple_of(1024) && bytes_per_token >= BYTES_PER_TOKEN;
    counted >= SMALLEST_CONTEXT && bytes_per_token >= 2 && (is_usual_size || is_possible_size)
}

/// From a conversation it drops whole messages, the diff first, so the count fails to grow as it must.
fn lost_messages(request: Request<'_>, counted: u64) -> bool {
    let mut messages = request.messages.iter().enumerate();
    let first_count = messages.find_map(|(at, message)| Some((at, Native::of(message)?.input_tokens?)));
    first_count.is_some_and(|(at, before)| {
        let added: usize = request.messages[at..].iter().map(Message::bytes).sum();
        counted > 0 && counted < before.saturating_add((added / MOST_BYTES_PER_TOKEN) as u64)
    })
}
