//! What a forge's answer means, when it is not the one that we hoped for.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url};
use serde_json::Value;

use super::{Http, Intent};
use crate::config::ForgeKind;
use crate::forge::ForgeError;
use crate::text::{one_line, secrets, truncate};

pub struct Answer {
    pub(super) intent: Intent,
    pub(super) url: Url,
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub body: Vec<u8>,
}

/// A forge's words, fit to show.
pub fn clean(said: &str) -> String {
    truncate(&secrets::mask(&one_line(said)), 300).into_owned()
}

impl Answer {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        let value = self.header("retry-after")?;
        let seconds = value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        seconds.or_else(|| Some(time_until(jiff::fmt::rfc2822::parse(value).ok()?.timestamp())))
    }

    /// How long to wait, if a rate limit refused the request.
    pub(super) fn rate_limit(&self, kind: ForgeKind, tries: u32) -> Option<Duration> {
        let limit = |name| self.header(&format!("x-ratelimit-{name}")).or(self.header(&format!("ratelimit-{name}")));
        let is_spent = limit("remaining") == Some("0");
        let says = |words| self.said().to_lowercase().contains(words);
        let is_refused = match self.status {
            StatusCode::TOO_MANY_REQUESTS => true,
            StatusCode::FORBIDDEN => is_spent || self.retry_after().is_some() || says("rate limit"),
            StatusCode::UNPROCESSABLE_ENTITY => kind == ForgeKind::Github && says("submitted too quickly"),
            StatusCode::OK => kind == ForgeKind::Github && self.is_graphql_rate_limit(),
            _ => false,
        };
        let reset = || Timestamp::from_second(limit("reset").filter(|_| is_spent)?.parse().ok()?).ok();
        // The reset is given in whole seconds, by a clock that is not ours.
        let until_reset = || Some(time_until(reset()?) + Duration::from_secs(1));
        let guess = Duration::from_secs(if kind == ForgeKind::Github { 60 } else { 1 } << (tries - 1));
        is_refused.then(|| self.retry_after().or_else(until_reset).unwrap_or(guess))
    }

    fn is_graphql_rate_limit(&self) -> bool {
        let is_limit = |error: &Value| error["type"].as_str().is_some_and(|kind| kind.starts_with("RATE_LIMIT"));
        self.url.path().ends_with("/graphql")
            && serde_json::from_slice::<Value>(&self.body)
                .is_ok_and(|reply| reply["errors"].as_array().is_some_and(|errors| errors.iter().any(is_limit)))
    }

    /// Each forge has its own shape for a complaint, and some have several.
    fn said(&self) -> String {
        let mut parts = Vec::new();
        match serde_json::from_slice::<Value>(&self.body) {
            Ok(reply) => {
                for key in ["message", "error", "error_description", "errors"] {
                    gather(&reply[key], "", &mut parts);
                }
            }
            Err(_) if self.body.trim_ascii_start().starts_with(b"<") => {}
            Err(_) => parts.push(String::from_utf8_lossy(&self.body).into_owned()),
        }
        parts.dedup();
        Some(clean(&parts.join(": "))).filter(|said| !said.is_empty()).unwrap_or_else(|| self.status.to_string())
    }
}

fn gather(value: &Value, field: &str, parts: &mut Vec<String>) {
    match value {
        Value::String(text) if !text.is_empty() => parts.push(format!("{field} {text}")),
        Value::Array(items) => items.iter().for_each(|item| gather(item, field, parts)),
        Value::Object(fields) => match fields.get("message") {
            Some(message) => gather(message, field, parts),
            None => fields.iter().for_each(|(field, value)| gather(value, field, parts)),
        },
        _ => {}
    }
}

fn time_until(time: Timestamp) -> Duration {
    Timestamp::now().duration_until(time).try_into().unwrap_or_default()
}

impl Http {
    pub(super) fn failure(&self, answer: &Answer) -> Option<ForgeError> {
        Some(match answer.status.as_u16() {
            // Its sign-in page.
            203 | 302 if self.kind == ForgeKind::Azure => self.token_rejected(),
            200..=299 => return None,
            401 => self.token_rejected(),
            403 => self.forbidden(answer.said()),
            404 if answer.intent == Intent::Write => self.not_found(format!("such thing to change in {}", self.path)),
            404 => self.not_found(format!("project {}", self.path)),
            300..=399 | 408 | 500.. => {
                let (status, said) = (answer.status.to_string(), answer.said());
                let cause = if said == status { status } else { format!("{status}: {said}") };
                ForgeError::Unanswered { host: self.host.clone(), cause, status: Some(answer.status.as_u16()) }
            }
            _ => self.rejected(answer.said()),
        })
    }

    pub(super) fn missing_token(&self) -> ForgeError {
        ForgeError::MissingToken { host: self.host.clone(), advice: self.advice.clone() }
    }

    fn token_rejected(&self) -> ForgeError {
        let Some(origin) = self.token_origin.clone() else { return self.missing_token() };
        ForgeError::TokenRejected { host: self.host.clone(), origin, advice: self.advice.clone() }
    }

    pub fn forbidden(&self, said: String) -> ForgeError {
        let Some(origin) = self.token_origin.clone() else { return self.missing_token() };
        ForgeError::Forbidden { host: self.host.clone(), origin, said, advice: self.advice.clone() }
    }

    pub fn not_found(&self, what: String) -> ForgeError {
        ForgeError::NotFound { host: self.host.clone(), what, has_token: self.has_token(), advice: self.advice.clone() }
    }

    pub(super) fn rate_limited(&self, wait: Duration) -> ForgeError {
        let until = Timestamp::now().checked_add(wait).ok();
        ForgeError::RateLimited { host: self.host.clone(), until, has_token: self.has_token() }
    }

    pub fn rejected(&self, said: String) -> ForgeError {
        ForgeError::Rejected { host: self.host.clone(), said }
    }

    pub fn unanswered(&self, cause: String) -> ForgeError {
        ForgeError::Unanswered { host: self.host.clone(), cause, status: None }
    }

    pub fn unreadable(&self, cause: &str) -> ForgeError {
        ForgeError::Unreadable { host: self.host.clone(), cause: cause.to_owned() }
    }

    pub(super) fn too_large(&self, limit: String) -> ForgeError {
        ForgeError::TooLarge { host: self.host.clone(), limit }
    }
}
