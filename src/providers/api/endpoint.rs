//! A server, with the key for it: sends a request, and names what went wrong.

use std::time::Duration;

use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Client, RequestBuilder, Response, Url, redirect};
use secrecy::{ExposeSecret, SecretString};

use super::complaint::Complaint;
use super::preset::Preset;
use super::{ApiError, address};
use crate::config::{KeyStyle, ProviderConfig};
use crate::providers::ProviderError;
use crate::text::{one_line, root_cause, secrets, truncate};

const MAX_COMPLAINT_BYTES: usize = 64 << 10;

pub struct Endpoint {
    client: Client,
    pub base: Url,
    /// Whether it is a vendor's own hosted service.
    pub is_hosted: bool,
    key: Option<SecretString>,
    /// Where the user would put another key.
    key_source: String,
}

impl Endpoint {
    pub fn new(name: &str, config: &ProviderConfig) -> Result<Self, ApiError> {
        let preset = Preset::of(config.kind);
        let base = address::base_url(name, config, &preset)?;
        let key = config.key(name);
        // Someone who put the key itself in api_key_env must not see it echoed.
        let key_source = secrets::mask(&key.source).into_owned();

        let mut headers = HeaderMap::new();
        if let Some(key) = &key.value {
            let (header, value) = key_header(config.key_style.unwrap_or(preset.key_style), key)
                .ok_or_else(|| ApiError::BadKey { key_source: key_source.clone() })?;
            headers.insert(header, value);
        } else if key.is_required {
            let is_named_in_config = config.api_key_env.is_some();
            return Err(ApiError::NoKey { provider: name.to_owned(), key_source, is_named_in_config });
        }
        if let Some(usual) = preset.anthropic_version {
            let version = HeaderValue::try_from(config.api_version.as_deref().unwrap_or(usual));
            headers
                .insert("anthropic-version", version.map_err(|_| ApiError::BadVersion { provider: name.to_owned() })?);
        }

        let mut client = Client::builder()
            .user_agent(concat!("magpie-tui/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .connect_timeout(Duration::from_secs(15))
            // A redirect would take the code, and perhaps the key, to a host that the user never named.
            .redirect(redirect::Policy::none());
        if matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            client = client.no_proxy();
            if base.scheme() == "http" {
                // Loading the system's certificates takes longer than all the rest of start-up.
                client = client.tls_certs_only([]);
            }
        }
        let is_hosted = base.scheme() == "https" && preset.origin == Some(&base.origin().ascii_serialization());
        Ok(Self { client: client.build().map_err(ApiError::Tls)?, base, is_hosted, key: key.value, key_source })
    }

    pub fn url(&self, route: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(route);
        }
        url
    }

    /// Without the path and query, which can hold a token.
    pub fn address(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    pub async fn get(&self, url: Url, limit: Duration) -> Result<Response, ProviderError> {
        self.send(self.client.get(url).timeout(limit)).await
    }

    /// Answers with a response whose body is a stream.
    pub async fn post(&self, request: RequestBuilder) -> Result<Response, ProviderError> {
        let response = self.send(request).await?;
        let content_type = header_text(response.headers(), header::CONTENT_TYPE.as_str()).unwrap_or_default();
        if !content_type.contains("html") && !content_type.contains("/json") {
            return Ok(response);
        }
        let not_a_stream = ProviderError::NotAStream { address: self.address(), content_type: content_type.to_owned() };
        // Some gateways answer 200 whatever happened.
        let complaint = Complaint::in_json(&read_body(response, MAX_COMPLAINT_BYTES).await);
        Err(complaint.map_or(not_a_stream, |complaint| self.explain(None, &complaint, None)))
    }

    pub fn request(&self, route: &[&str], body: &impl serde::Serialize) -> RequestBuilder {
        self.client.post(self.url(route)).json(body)
    }

    /// For a body that has been written already.
    pub fn json_request(&self, url: Url, body: String) -> RequestBuilder {
        self.client.post(url).header(header::CONTENT_TYPE, "application/json").body(body)
    }

    /// Servers repeat a rejected key, and it may be of no format that we know.
    pub fn without_key(&self, text: &str) -> String {
        match &self.key {
            Some(key) if key.expose_secret().len() >= 8 => text.replace(key.expose_secret(), secrets::MASK),
            _ => text.to_owned(),
        }
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response, ProviderError> {
        let response = (request.send().await)
            .map_err(|error| ProviderError::Unreachable { address: self.address(), cause: root_cause(&error) })?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, retry_after) = (response.status().as_u16(), retry_after(response.headers()));
        let should_retry = header_text(response.headers(), "x-should-retry").and_then(|word| word.parse().ok());
        let complaint = Complaint::in_body(&read_body(response, MAX_COMPLAINT_BYTES).await);
        Err(match (self.explain(Some(status), &complaint, retry_after), should_retry) {
            (ProviderError::Busy { status, said, .. }, Some(false)) => ProviderError::Rejected { status, said },
            (ProviderError::Rejected { status, said }, Some(true)) => ProviderError::Busy { status, said, retry_after },
            (error, _) => error,
        })
    }

    /// `status` is `None` for a complaint that came after a 200.
    pub(super) fn explain(
        &self,
        status: Option<u16>,
        complaint: &Complaint,
        retry_after: Option<Duration>,
    ) -> ProviderError {
        let said = self.without_key(&complaint.message);
        let said = truncate(&one_line(&secrets::mask(&said)), 300).into_owned();
        let retry_after = retry_after.or(complaint.retry_delay);
        let key_rejected =
            || ProviderError::KeyRejected { address: self.address(), key_source: self.key_source.clone() };
        match status.or(complaint.status()) {
            status if status == Some(402) || complaint.is_about_credit() => ProviderError::OutOfCredit { said },
            Some(401) => key_rejected(),
            Some(400 | 403) if complaint.is_about_key() => key_rejected(),
            Some(429) if complaint.is_about_request_size() => ProviderError::ContextOverflow { said },
            Some(status @ 429) => ProviderError::Busy { status, said, retry_after },
            status if status == Some(413) || complaint.is_about_context() => ProviderError::ContextOverflow { said },
            Some(status @ (408 | 409 | 500..)) => ProviderError::Busy { status, said, retry_after },
            Some(status) => ProviderError::Rejected { status, said },
            None => ProviderError::BrokeOff { cause: said },
        }
    }
}

fn key_header(style: KeyStyle, key: &SecretString) -> Option<(&'static str, HeaderValue)> {
    let (name, prefix) = match style {
        KeyStyle::Bearer => ("authorization", "Bearer "),
        KeyStyle::XApiKey => ("x-api-key", ""),
        KeyStyle::ApiKey => ("api-key", ""),
        KeyStyle::XGoogApiKey => ("x-goog-api-key", ""),
    };
    let mut value = HeaderValue::try_from(format!("{prefix}{}", key.expose_secret())).ok()?;
    value.set_sensitive(true);
    Some((name, value))
}

/// As much of it as arrives, up to about `limit`.
pub async fn read_body(mut response: Response, limit: usize) -> String {
    let mut body = Vec::new();
    while body.len() < limit
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend(chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = |name| header_text(headers, name);
    let number = |name, unit: f64| Duration::try_from_secs_f64(value(name)?.parse::<f64>().ok()? * unit).ok();
    number("retry-after-ms", 1e-3).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let until = jiff::fmt::rfc2822::parse(value("retry-after")?).ok()?.timestamp();
        Some(jiff::Timestamp::now().duration_until(until).try_into().unwrap_or_default())
    })
}
