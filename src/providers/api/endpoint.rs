//! Posts a request and reads the server-sent events that answer it.

use std::error::Error;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Client, Response, Url, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use sse_stream::SseByteStream;

use super::MAX_REPLY_BYTES;
use super::complaint::Complaint;
use crate::config::ProviderConfig;
use crate::providers::{ModelError, ProviderError};
use crate::text::{Digest, one_line, secrets, truncate};

pub(super) struct Endpoint {
    client: Client,
    url: Url,
    key: Option<SecretString>,
    /// Where the user would put another key.
    key_source: String,
}

/// Whether a protocol has seen its last event.
#[derive(PartialEq)]
pub(super) enum Flow {
    More,
    End,
}

impl Endpoint {
    pub fn new(name: &str, config: &ProviderConfig, route: &str) -> Result<Self, ModelError> {
        let url = config.base_url.as_deref().and_then(|base| Url::parse(base.trim()).ok());
        let mut url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| ModelError::BadAddress { provider: name.to_owned() })?;
        let base = url.path().trim_end_matches('/').trim_end_matches(route).trim_end_matches('/');
        url.set_path(&format!("{base}/{route}"));

        let from_env = config.api_key_env.as_ref().and_then(|name| std::env::var(name).ok());
        let key = from_env.or(config.api_key.as_ref().map(|key| key.expose_secret().to_owned()));
        let key = key.map(|key| SecretString::from(key.trim())).filter(|key| !key.expose_secret().is_empty());
        let key_source = match (&config.api_key_env, &key) {
            (Some(variable), None) if !config.key_is_optional => {
                // Someone who put the key itself in api_key_env must not see it echoed.
                return Err(ModelError::NoKey {
                    provider: name.to_owned(),
                    variable: secrets::mask(variable).into_owned(),
                });
            }
            (Some(variable), _) => variable.clone(),
            (None, _) => format!("api_key under [providers.{name}]"),
        };

        let mut headers = HeaderMap::new();
        if let Some(key) = &key {
            let mut bearer = HeaderValue::try_from(format!("Bearer {}", key.expose_secret()))
                .map_err(|_| ModelError::BadKey { key_source: key_source.clone() })?;
            bearer.set_sensitive(true);
            headers.insert(header::AUTHORIZATION, bearer);
        }
        let mut client = Client::builder()
            .user_agent(concat!("magpie-tui/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .connect_timeout(Duration::from_secs(15))
            // A redirect would take the code, and perhaps the key, to a host that the user never named.
            .redirect(redirect::Policy::none());
        if url.scheme() == "http" {
            // Loading the system's certificates takes longer than all the rest of start-up.
            client = client.tls_certs_only([]);
        }
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            client = client.no_proxy();
        }
        Ok(Self { client: client.build().map_err(ModelError::Tls)?, url, key, key_source })
    }

    pub fn identity(&self) -> Digest {
        Digest::of(&self.url.as_str())
    }

    /// Without the path and query, which can hold a token.
    fn address(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// Calls `on_event` with the data of each event until it ends the flow or the server ends the body.
    pub async fn post(
        &self,
        body: &impl Serialize,
        mut on_event: impl FnMut(&str) -> Result<Flow, ProviderError>,
    ) -> Result<(), ProviderError> {
        let sent = self.client.post(self.url.clone()).json(body).send().await;
        let response =
            sent.map_err(|error| ProviderError::Unreachable { address: self.address(), cause: root_cause(&error) })?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        let content_type = response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if let Some(content_type) = content_type.filter(|kind| kind.contains("html") || kind.contains("/json")) {
            return Err(ProviderError::NotAStream { address: self.address(), content_type: content_type.to_owned() });
        }

        // An event that never ends would otherwise be gathered without limit.
        let unparsed = AtomicUsize::new(0);
        let bytes = response.bytes_stream().take_while(|chunk| {
            let length = chunk.as_ref().map_or(0, |chunk| chunk.len());
            std::future::ready(unparsed.fetch_add(length, Ordering::Relaxed) <= 2 * MAX_REPLY_BYTES)
        });
        let mut events = std::pin::pin!(SseByteStream::new(bytes));
        while let Some(event) = events.next().await {
            unparsed.store(0, Ordering::Relaxed);
            let event = event.map_err(|error| ProviderError::BrokeOff { cause: root_cause(&error) })?;
            if let Some(data) = event.data.filter(|data| !data.is_empty())
                && on_event(&data)? == Flow::End
            {
                return Ok(());
            }
        }
        if unparsed.load(Ordering::Relaxed) > 2 * MAX_REPLY_BYTES { Err(ProviderError::TooLong) } else { Ok(()) }
    }

    async fn refusal(&self, mut response: Response) -> ProviderError {
        const MAX_BODY_BYTES: usize = 64 << 10;
        let (status, retry_after) = (response.status().as_u16(), retry_after(response.headers()));
        let mut body = Vec::new();
        while body.len() < MAX_BODY_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend(chunk);
        }
        self.explain(Some(status), &Complaint::in_body(&String::from_utf8_lossy(&body)), retry_after)
    }

    /// `status` is `None` for a complaint that came inside a stream.
    pub fn explain(&self, status: Option<u16>, complaint: &Complaint, retry_after: Option<Duration>) -> ProviderError {
        // Servers repeat a rejected key, and it may be of no format that we know.
        let said = match &self.key {
            Some(key) if key.expose_secret().len() >= 8 => {
                complaint.message.replace(key.expose_secret(), secrets::MASK)
            }
            _ => complaint.message.clone(),
        };
        let said = truncate(&one_line(&secrets::mask(&said)), 300).into_owned();
        match status.or(complaint.status()) {
            status if status == Some(402) || complaint.is_about_credit() => ProviderError::OutOfCredit { said },
            Some(401) => ProviderError::KeyRejected { address: self.address(), key_source: self.key_source.clone() },
            Some(403) if said.to_lowercase().contains("key") => {
                ProviderError::KeyRejected { address: self.address(), key_source: self.key_source.clone() }
            }
            Some(status @ 429) => ProviderError::Busy { status, said, retry_after },
            status if status == Some(413) || complaint.is_about_context() => ProviderError::ContextOverflow { said },
            Some(status @ (408 | 409 | 500..)) => ProviderError::Busy { status, said, retry_after },
            Some(status) => ProviderError::Rejected { status, said },
            None => ProviderError::BrokeOff { cause: said },
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = |name| headers.get(name)?.to_str().ok();
    let number = |name, unit: f64| Duration::try_from_secs_f64(value(name)?.trim().parse::<f64>().ok()? * unit).ok();
    number("retry-after-ms", 1e-3).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let until = jiff::fmt::rfc2822::parse(value("retry-after")?).ok()?.timestamp();
        Some(jiff::Timestamp::now().duration_until(until).try_into().unwrap_or_default())
    })
}

/// The outer errors say only that a request failed, and repeat its URL.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}
