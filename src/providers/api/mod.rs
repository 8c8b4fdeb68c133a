//! Models reached over HTTP.

mod chat;
mod complaint;
mod endpoint;

use std::sync::Arc;

use super::{ModelError, Provider};
use crate::config::ProviderConfig;
use crate::text::Digest;

const MAX_REPLY_BYTES: usize = 4 << 20;

/// The provider, and a digest of the server that it calls.
pub(super) fn chat_completions(name: &str, config: &ProviderConfig) -> Result<(Arc<dyn Provider>, Digest), ModelError> {
    let endpoint = endpoint::Endpoint::new(name, config, "chat/completions")?;
    let identity = endpoint.identity();
    Ok((Arc::new(chat::ChatCompletions(endpoint)), identity))
}
