//! What a service says went wrong. Each vendor shapes it a little differently.

use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Debug, Default, Deserialize)]
#[serde(from = "Shape")]
pub(super) struct Complaint {
    pub message: String,
    pub retry_delay: Option<Duration>,
    /// Its codes and types, in lower case.
    labels: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Shape {
    Bare(String),
    Full {
        message: Option<String>,
        code: Option<Code>,
        #[serde(rename = "type")]
        kind: Option<Code>,
        status: Option<Code>,
        details: Option<OneOrMany<Detail>>,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Code {
    Name(String),
    Number(i64),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany<T> {
    Many(Vec<T>),
    One(T),
    Neither(IgnoredAny),
}

#[derive(Deserialize)]
struct Detail {
    /// Anthropic's.
    error_code: Option<Code>,
    /// Google's, such as `"12s"`.
    #[serde(rename = "retryDelay")]
    retry_delay: Option<String>,
}

impl<T> OneOrMany<T> {
    fn into_vec(self) -> Vec<T> {
        match self {
            Self::Many(items) => items,
            Self::One(item) => vec![item],
            Self::Neither(_) => Vec::new(),
        }
    }
}

impl From<Shape> for Complaint {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Bare(message) => Self { message, ..Self::default() },
            Shape::Full { message, code, kind, status, details } => {
                let details = details.map(OneOrMany::into_vec).unwrap_or_default();
                let retry_delay = details.iter().find_map(|detail| {
                    Duration::try_from_secs_f64(detail.retry_delay.as_ref()?.strip_suffix('s')?.parse().ok()?).ok()
                });
                let codes = [code, kind, status].into_iter().chain(details.into_iter().map(|detail| detail.error_code));
                let label = |code| match code {
                    Code::Name(name) => name.to_lowercase(),
                    Code::Number(number) => number.to_string(),
                };
                let labels: Vec<_> = codes.flatten().map(label).collect();
                Self { message: message.unwrap_or_else(|| labels.join(", ")), retry_delay, labels }
            }
        }
    }
}

impl Complaint {
    /// In an event or a body of the form `{"error": …}`, or vLLM's `{"object": "error", …}`.
    pub fn in_json(text: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Body {
            error: Option<Complaint>,
            object: Option<String>,
        }
        // Every event passes through here, and few are worth parsing twice.
        let text = Some(text).filter(|text| text.contains("\"error\""))?;
        let Body { error, object } = serde_json::from_str::<OneOrMany<Body>>(text).ok()?.into_vec().pop()?;
        let whole = || serde_json::from_str(text).ok().filter(|_| object.as_deref() == Some("error"));
        error.filter(Self::says_something).or_else(whole)
    }

    /// Some gateways put an empty one in every event.
    pub fn says_something(&self) -> bool {
        !self.message.is_empty() || !self.labels.is_empty()
    }

    /// In the body of a response that is known to be an error.
    pub fn in_body(body: &str) -> Self {
        let unwrapped = || serde_json::from_str::<Self>(body).ok().filter(|complaint| !complaint.message.is_empty());
        Self::in_json(body).or_else(unwrapped).unwrap_or_else(|| Shape::Bare(body.to_owned()).into())
    }

    /// The HTTP status that its code stands for.
    pub fn status(&self) -> Option<u16> {
        self.labels.iter().find_map(|label| match label.as_str() {
            "invalid_request_error" | "invalid_request" | "invalid_argument" | "invalid_prompt" => Some(400),
            "authentication_error" | "unauthenticated" => Some(401),
            "permission_error" | "permission_denied" => Some(403),
            "not_found_error" | "not_found" => Some(404),
            "rate_limit_error" | "rate_limit_exceeded" | "resource_exhausted" => Some(429),
            "overloaded_error" => Some(529),
            number => number.parse().ok().filter(|status| (400..600).contains(status)),
        })
    }

    /// Whether a filter stopped the model, which asking again will not change.
    pub fn is_refusal(&self) -> bool {
        let words = ["content_filter", "_policy", "safety", "prohibited_content", "recitation"];
        self.labels.iter().any(|label| words.iter().any(|word| label.contains(word)))
    }

    /// Google answers a bad key with 400, and gateways with 403.
    pub fn is_about_key(&self) -> bool {
        self.mentions(&["api key", "api_key", "api-key", "invalid key", "subscription key"])
    }

    pub fn is_about_credit(&self) -> bool {
        self.mentions(&[
            "insufficient_quota",
            "insufficient balance",
            "credit_balance",
            "credit balance",
            "credits are depleted",
            "billing_error",
            "spend_limit_reached",
        ])
    }

    pub fn is_about_context(&self) -> bool {
        self.mentions(&[
            "context_length_exceeded",
            "exceed_context_size",
            "context length",
            "context window",
            "context size",
            "context limit",
            "prompt is too long",
            "input token count",
            "input is too long",
            "maximum prompt length",
            "maximum model length",
            "model token limit",
            "range of input length",
            "reduce the length of the messages",
            "`inputs` tokens",
            "tokens in the prompt cannot exceed",
            // Ollama, asked for a larger context than the machine can hold.
            "requires more system memory",
        ])
    }

    /// One request is over a whole minute's allowance, so only a smaller one can succeed.
    pub fn is_about_request_size(&self) -> bool {
        self.mentions(&["request too large"])
    }

    fn mentions(&self, phrases: &[&str]) -> bool {
        let said = format!("{} {}", self.labels.join(" "), self.message).to_lowercase();
        phrases.iter().any(|phrase| said.contains(phrase))
    }
}
