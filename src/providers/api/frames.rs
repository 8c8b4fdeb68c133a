//! Cuts the body of a response into events.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::StreamExt;
use reqwest::Response;
use serde_json::{Value, json};
use sse_stream::SseByteStream;

use crate::providers::{MAX_REPLY_BYTES, ProviderError};
use crate::text::root_cause;

/// An event that never ends would otherwise be gathered without limit.
const MAX_EVENT_BYTES: usize = 2 * MAX_REPLY_BYTES;

/// `Break` once the last event has been seen.
pub(super) type Flow = Result<ControlFlow<()>, ProviderError>;

#[derive(Clone, Copy)]
pub enum Framing {
    ServerSentEvents,
    JsonLines,
}

impl Framing {
    /// Calls `on_event` with the data of each event, until it breaks or the server ends the body.
    pub async fn read(self, response: Response, on_event: impl FnMut(&str) -> Flow) -> Result<(), ProviderError> {
        match self {
            Self::ServerSentEvents => read_events(response, on_event).await,
            Self::JsonLines => read_lines(response, on_event).await,
        }
    }
}

async fn read_events(response: Response, mut on_event: impl FnMut(&str) -> Flow) -> Result<(), ProviderError> {
    let unparsed = AtomicUsize::new(0);
    let bytes = response.bytes_stream().take_while(|chunk| {
        let length = chunk.as_ref().map_or(0, |chunk| chunk.len());
        std::future::ready(unparsed.fetch_add(length, Ordering::Relaxed) <= MAX_EVENT_BYTES)
    });
    let mut events = std::pin::pin!(SseByteStream::new(bytes));
    while let Some(event) = events.next().await {
        unparsed.store(0, Ordering::Relaxed);
        let event = event.map_err(|error| broke_off(&error))?;
        let is_error = event.event.as_deref() == Some("error");
        if let Some(data) =
            event.data.filter(|data| !data.is_empty()).map(|data| if is_error { as_error(data) } else { data })
            && (data.trim() == "[DONE]" || on_event(&data)?.is_break())
        {
            return Ok(());
        }
    }
    if unparsed.load(Ordering::Relaxed) > MAX_EVENT_BYTES { Err(ProviderError::TooLong) } else { Ok(()) }
}

/// Its readers see only an event's data, and some servers say only in its name that it is an error.
fn as_error(data: String) -> String {
    if data.contains("\"error\"") {
        return data;
    }
    json!({"error": serde_json::from_str(&data).unwrap_or(Value::String(data))}).to_string()
}

async fn read_lines(mut response: Response, mut on_event: impl FnMut(&str) -> Flow) -> Result<(), ProviderError> {
    let mut line = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| broke_off(&error))? {
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            line.extend(piece);
            if line.len() > MAX_EVENT_BYTES {
                return Err(ProviderError::TooLong);
            }
            if line.ends_with(b"\n") {
                if !line.trim_ascii().is_empty() && on_event(&String::from_utf8_lossy(&line))?.is_break() {
                    return Ok(());
                }
                line.clear();
            }
        }
    }
    Ok(())
}

fn broke_off(error: &(dyn std::error::Error + 'static)) -> ProviderError {
    ProviderError::BrokeOff { cause: root_cause(error) }
}
