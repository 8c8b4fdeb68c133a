//! What a service says went wrong. Each vendor shapes it a little differently.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(from = "Shape")]
pub(super) struct Complaint {
    pub message: String,
    /// Its `code` and `type`.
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
        kind: Option<String>,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Code {
    Name(String),
    Number(i64),
}

impl From<Shape> for Complaint {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Bare(message) => Self { message, labels: Vec::new() },
            Shape::Full { message, code, kind } => {
                let code = code.map(|code| match code {
                    Code::Name(name) => name,
                    Code::Number(number) => number.to_string(),
                });
                let labels: Vec<_> = code.into_iter().chain(kind).collect();
                Self { message: message.unwrap_or_else(|| labels.join(", ")), labels }
            }
        }
    }
}

impl Complaint {
    pub fn in_body(body: &str) -> Self {
        #[derive(Deserialize)]
        struct Body {
            error: Complaint,
        }
        serde_json::from_str(body)
            .map_or_else(|_| Self { message: body.to_owned(), labels: Vec::new() }, |Body { error }| error)
    }

    /// Some services give an HTTP status as the code.
    pub fn status(&self) -> Option<u16> {
        self.labels.iter().find_map(|label| label.parse().ok()).filter(|status| (400..600).contains(status))
    }

    pub fn is_about_credit(&self) -> bool {
        self.mentions(&[
            "insufficient_quota",
            "credit_balance",
            "credit balance",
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
            "prompt is too long",
            "input token count",
        ])
    }

    fn mentions(&self, phrases: &[&str]) -> bool {
        let said = format!("{} {}", self.labels.join(" "), self.message).to_lowercase();
        phrases.iter().any(|phrase| said.contains(phrase))
    }
}
