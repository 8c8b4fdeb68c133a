//! The config's `[providers.NAME]`, and the providers that need no entry.

use std::num::NonZeroU16;
use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

pub const OLLAMA_PORT: u16 = 11434;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderConfig {
    /// Settled when the config is read, from `stated_kind` or else the entry's name or address.
    #[serde(skip)]
    pub kind: ProviderKind,
    #[serde(rename = "kind")]
    pub stated_kind: Option<ProviderKind>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub api_key: Option<SecretString>,
    /// For a gateway that wants the key in another header than its kind does.
    pub key_style: Option<KeyStyle>,
    pub api_version: Option<String>,
    pub max_parallel: Option<NonZeroU16>,
    /// An agent's program, and for `acp` its arguments.
    #[serde(default)]
    pub command: Vec<String>,
    /// More variables that an agent is given.
    #[serde(default)]
    pub pass_env: Vec<String>,
    #[serde(default)]
    pub confine: Confine,
    /// The repositories in which an agent with a shell may review other people's work outside the sandbox.
    #[serde(default)]
    pub trusted_in: Vec<PathBuf>,
    /// Whether an unset `api_key_env` means that the server needs no key.
    #[serde(skip)]
    pub key_is_optional: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyStyle {
    Bearer,
    XApiKey,
    ApiKey,
    XGoogApiKey,
}

/// When an agent runs in the sandbox.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confine {
    /// On any change but the user's own, where it can.
    #[default]
    Auto,
    Always,
    Never,
}

pub struct ApiKey {
    /// `None` if none was found.
    pub value: Option<SecretString>,
    /// Where the user would put one: a variable, or a key of the config.
    pub source: String,
    /// Whether the provider is known not to work without one.
    pub is_required: bool,
}

impl ProviderConfig {
    pub fn of_kind(kind: ProviderKind) -> Self {
        Self {
            kind,
            stated_kind: None,
            base_url: None,
            api_key_env: None,
            api_key: None,
            key_style: None,
            api_version: None,
            max_parallel: None,
            command: Vec::new(),
            pass_env: Vec::new(),
            confine: Confine::Auto,
            trusted_in: Vec::new(),
            key_is_optional: false,
        }
    }

    /// The server of `--base-url`. It gets a variable of its own, so that no vendor's key goes to it unasked.
    pub fn at(base_url: &str, kind: ProviderKind) -> Self {
        Self {
            base_url: Some(base_url.to_owned()),
            api_key_env: Some("MAGPIE_API_KEY".to_owned()),
            key_is_optional: true,
            ..Self::of_kind(kind)
        }
    }

    /// From `api_key_env`, else `api_key`, and with neither from the vendor's usual variables. `name` is the provider's.
    pub fn key(&self, name: &str) -> ApiKey {
        let clean = |key: &str| Some(key.trim()).filter(|key| !key.is_empty()).map(SecretString::from);
        let variables = match (&self.api_key_env, &self.api_key) {
            (Some(variable), _) => vec![variable.as_str()],
            (None, Some(_)) => Vec::new(),
            (None, None) => self.kind.key_variables().to_vec(),
        };
        let in_config = format!("api_key under [providers.{name}]");
        let from_env = variables
            .iter()
            .find_map(|variable| Some((clean(&std::env::var(variable).ok()?)?, (*variable).to_owned())));
        let found = from_env.or_else(|| Some((clean(self.api_key.as_ref()?.expose_secret())?, in_config.clone())));
        // A gateway or a local server that speaks a vendor's protocol may need no key.
        let is_vendors_own = self.base_url.is_none() && !self.kind.key_variables().is_empty();
        let is_required = (self.api_key_env.is_some() && !self.key_is_optional) || is_vendors_own;
        match found {
            Some((value, source)) => ApiKey { value: Some(value), source, is_required },
            None => ApiKey {
                value: None,
                source: variables.first().map_or(in_config, |variable| (*variable).to_owned()),
                is_required,
            },
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProviderKind {
    #[default]
    OpenaiCompatible,
    Anthropic,
    Openai,
    Azure,
    Gemini,
    Openrouter,
    Minimax,
    Ollama,
    ClaudeCode,
    CodexCli,
    GeminiCli,
    QwenCode,
    OpencodeCli,
    MinimaxCode,
    /// Any other agent that speaks the Agent Client Protocol.
    Acp,
    Mock,
}

impl ProviderKind {
    /// The providers that exist under these names without a line of config.
    pub const BUILT_IN: [(&str, Self); 14] = [
        ("claude-code", Self::ClaudeCode),
        ("codex-cli", Self::CodexCli),
        ("gemini-cli", Self::GeminiCli),
        ("qwen-code", Self::QwenCode),
        ("opencode-cli", Self::OpencodeCli),
        ("minimax-code", Self::MinimaxCode),
        ("anthropic", Self::Anthropic),
        ("openai", Self::Openai),
        ("gemini", Self::Gemini),
        ("minimax", Self::Minimax),
        ("openrouter", Self::Openrouter),
        ("azure", Self::Azure),
        ("ollama", Self::Ollama),
        ("mock", Self::Mock),
    ];

    /// For a server whose kind nobody has stated. Only on its own route can Ollama be told not to cut a prompt in silence.
    pub fn likeliest_at(base_url: &str) -> Self {
        let is_ollama = reqwest::Url::parse(base_url.trim()).is_ok_and(|url| url.port() == Some(OLLAMA_PORT));
        if is_ollama { Self::Ollama } else { Self::OpenaiCompatible }
    }

    pub fn built_in(name: &str) -> Option<Self> {
        Self::BUILT_IN.into_iter().find(|(own, _)| *own == name).map(|(_, kind)| kind)
    }

    /// As the config writes it.
    pub fn name(self) -> &'static str {
        let built_in = Self::BUILT_IN.into_iter().find(|(_, kind)| *kind == self);
        built_in.map_or(if self == Self::Acp { "acp" } else { "openai-compatible" }, |(name, _)| name)
    }

    pub fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::Openai => &["OPENAI_API_KEY"],
            Self::Azure => &["AZURE_OPENAI_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Openrouter => &["OPENROUTER_API_KEY"],
            Self::Minimax => &["MINIMAX_API_KEY"],
            _ => &[],
        }
    }

    /// The program that an agent of this kind is installed as.
    pub fn program(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode => Some("claude"),
            Self::CodexCli => Some("codex"),
            Self::GeminiCli => Some("gemini"),
            Self::QwenCode => Some("qwen"),
            Self::OpencodeCli => Some("opencode"),
            Self::MinimaxCode => Some("mcode"),
            _ => None,
        }
    }

    pub fn is_agent(self) -> bool {
        self == Self::Acp || self.program().is_some()
    }
}
