//! Models reached over HTTP. `preset` says how a kind of provider is reached, `client` makes a call, and each
//! protocol only writes its request and reads its events.

mod address;
mod chat;
mod client;
mod complaint;
mod draft;
mod endpoint;
mod error;
mod features;
mod frames;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod history;
mod interactions;
mod listing;
mod messages;
mod ollama;
mod preset;
mod protocol;
mod responses;
mod think;
mod truncation;
mod wire;

use std::sync::Arc;

use self::client::Client;
pub(super) use self::endpoint::{Endpoint, read_body};
pub use self::error::ApiError;
pub(super) use self::frames::Framing;
pub use self::listing::list_models;
pub(super) use self::messages::Counts as MessagesCounts;
use self::preset::Preset;
pub(super) use self::wire::OpenAiUsage;
use super::Provider;
use crate::config::{ProviderConfig, ProviderKind};
use crate::text::Digest;

/// The provider, and a digest of the server that it calls.
pub(super) fn open(name: &str, config: &ProviderConfig) -> Result<(Arc<dyn Provider>, Digest), ApiError> {
    let endpoint = Endpoint::new(name, config)?;
    Ok(match config.kind {
        ProviderKind::Anthropic | ProviderKind::Minimax => Client::open(endpoint, messages::Messages),
        ProviderKind::Azure if preset::dated_azure_version(config).is_some() => {
            Client::open(endpoint, chat::Chat::AzureDeployment)
        }
        ProviderKind::Openai | ProviderKind::Azure => Client::open(endpoint, responses::Responses),
        ProviderKind::Gemini => Client::open(endpoint, interactions::Interactions),
        ProviderKind::Ollama => Client::open(endpoint, ollama::Ollama::default()),
        ProviderKind::Openrouter => Client::open(endpoint, chat::Chat::OpenRouter),
        _ => Client::open(endpoint, chat::Chat::Plain),
    })
}

/// The origin that code would be sent to. `None` if the provider is not an API, or has no usable address.
pub fn address_of(config: &ProviderConfig) -> Option<String> {
    if config.kind.is_agent() || config.kind == ProviderKind::Mock {
        return None;
    }
    let base = address::base_url("", config, &Preset::of(config.kind)).ok()?;
    Some(base.origin().ascii_serialization())
}
