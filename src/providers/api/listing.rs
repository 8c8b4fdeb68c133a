//! Asks a service which models it has. That costs nothing, and proves the address and the key.

use std::time::Duration;

use serde::Deserialize;

use super::ApiError;
use super::endpoint::{Endpoint, read_body};
use crate::config::{ProviderConfig, ProviderKind};
use crate::providers::ProviderError;
use crate::text::one_line;

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_LIST_BYTES: usize = 16 << 20;

/// An Ollama with no models sends `null`, which must be told from a body that is no list.
#[derive(Deserialize)]
#[serde(untagged)]
enum List {
    Usual {
        #[serde(deserialize_with = "Option::deserialize")]
        data: Option<Vec<Entry>>,
    },
    Google {
        models: Vec<GoogleEntry>,
    },
}

#[derive(Deserialize)]
struct Entry {
    id: String,
}

#[derive(Deserialize)]
struct GoogleEntry {
    name: String,
}

/// The ids, in the service's order. `None` if it has no such list.
pub async fn list_models(name: &str, config: &ProviderConfig) -> Result<Option<Vec<String>>, ApiError> {
    let endpoint = Endpoint::new(name, config)?;
    let mut url = endpoint.url(&["models"]);
    match config.kind {
        // Its models go by the names of deployments, which a key cannot list.
        ProviderKind::Azure => return Ok(None),
        ProviderKind::Anthropic => _ = url.query_pairs_mut().append_pair("limit", "1000"),
        ProviderKind::Gemini => _ = url.query_pairs_mut().append_pair("pageSize", "1000"),
        ProviderKind::Minimax => url.set_path(&url.path().replace("/anthropic/v1/", "/v1/")),
        ProviderKind::Ollama => url = endpoint.url(&["v1", "models"]),
        ProviderKind::Openrouter => {
            // Its list is public, and so proves no key.
            let answer = endpoint.get(endpoint.url(&["key"]), TIME_LIMIT).await;
            if let Err(error @ (ProviderError::KeyRejected { .. } | ProviderError::Unreachable { .. })) = answer {
                return Err(error.into());
            }
        }
        _ => {}
    }
    let body = read_body(endpoint.get(url, TIME_LIMIT).await?, MAX_LIST_BYTES).await;
    let ids: Vec<_> = match serde_json::from_str(&body) {
        Ok(List::Usual { data }) => data.into_iter().flatten().map(|entry| entry.id).collect(),
        Ok(List::Google { models }) => {
            models.into_iter().map(|entry| entry.name.trim_start_matches("models/").to_owned()).collect()
        }
        Err(_) => return Err(ApiError::NotAList { address: endpoint.address() }),
    };
    Ok(Some(ids.iter().map(|id| one_line(id).to_string()).collect()))
}
