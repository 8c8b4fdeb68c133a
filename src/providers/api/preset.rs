//! Where each kind of provider is, and how it wants its key.

use crate::config::{KeyStyle, ProviderConfig, ProviderKind};

pub(super) struct Preset {
    /// The vendor's own server.
    pub origin: Option<&'static str>,
    /// Names another server, as it does for the vendor's own tools.
    pub variable: Option<&'static str>,
    /// What stands between a bare host and a route.
    pub root: &'static [&'static str],
    /// Whether the vendor's tools add the version to any address, so that gateways publish theirs without it.
    pub adds_version: bool,
    pub key_style: KeyStyle,
    pub anthropic_version: Option<&'static str>,
}

impl Preset {
    pub fn of(kind: ProviderKind) -> Self {
        let plain = Self {
            origin: None,
            variable: None,
            root: &["v1"],
            adds_version: false,
            key_style: KeyStyle::Bearer,
            anthropic_version: None,
        };
        match kind {
            ProviderKind::Anthropic => Self {
                origin: Some("https://api.anthropic.com"),
                variable: Some("ANTHROPIC_BASE_URL"),
                adds_version: true,
                anthropic_version: Some("2026-10-21"),
                ..plain
            },
            ProviderKind::Minimax => Self {
                origin: Some("https://api.minimax.io"),
                root: &["anthropic", "v1"],
                adds_version: true,
                anthropic_version: Some("2023-06-01"),
                ..plain
            },
            ProviderKind::Openai => {
                Self { origin: Some("https://api.openai.com"), variable: Some("OPENAI_BASE_URL"), ..plain }
            }
            ProviderKind::Azure => Self {
                variable: Some("AZURE_OPENAI_ENDPOINT"),
                root: &["openai", "v1"],
                key_style: KeyStyle::ApiKey,
                ..plain
            },
            ProviderKind::Gemini => Self {
                origin: Some("https://generativelanguage.googleapis.com"),
                variable: Some("GOOGLE_GEMINI_BASE_URL"),
                adds_version: true,
                key_style: KeyStyle::XGoogApiKey,
                ..plain
            },
            ProviderKind::Openrouter => Self { origin: Some("https://openrouter.ai"), root: &["api", "v1"], ..plain },
            ProviderKind::Ollama => {
                Self { origin: Some("http://127.0.0.1:11434"), variable: Some("OLLAMA_HOST"), root: &[], ..plain }
            }
            _ => plain,
        }
    }
}

/// A date such as `2024-10-21` selects Azure's older API, which has a route for each deployment.
pub(super) fn dated_azure_version(config: &ProviderConfig) -> Option<&str> {
    let version = config.api_version.as_deref().filter(|_| config.kind == ProviderKind::Azure)?;
    version.starts_with(|first: char| first.is_ascii_digit()).then_some(version)
}
