//! The variables that an agent sees: those that any program needs, and those of its own vendor.

use std::env;
use std::ffi::OsString;

use secrecy::ExposeSecret;

use crate::config::{ProviderConfig, ProviderKind};

/// Named one by one where a vendor also has variables that loosen its lock-down.
fn own(kind: ProviderKind) -> &'static str {
    match kind {
        ProviderKind::ClaudeCode => {
            "ANTHROPIC_* CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_* CLAUDE_CODE_CLIENT_* \
             CLAUDE_CODE_DISABLE_* CLAUDE_CODE_GIT_BASH_PATH CLAUDE_CODE_MAX_OUTPUT_TOKENS DISABLE_TELEMETRY"
        }
        ProviderKind::CodexCli => {
            "CODEX_HOME CODEX_API_KEY CODEX_ACCESS_TOKEN CODEX_CA_CERTIFICATE \
             OPENAI_API_KEY OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT"
        }
        ProviderKind::GeminiCli => {
            "GEMINI_API_KEY GEMINI_MODEL GEMINI_CLI_HOME GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL \
             GOOGLE_GENAI_* GOOGLE_CLOUD_PROJECT* GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS"
        }
        ProviderKind::QwenCode => "QWEN_HOME QWEN_MODEL QWEN_API_KEY DASHSCOPE_API_KEY BAILIAN_*",
        ProviderKind::OpencodeCli => "OPENCODE_API_KEY OPENCODE_CONFIG OPENCODE_CONFIG_DIR OPENCODE_DISABLE_*",
        _ => "",
    }
}

/// The variables from which an agent takes its server's address and its key.
fn address_and_key(kind: ProviderKind) -> Option<[&'static str; 2]> {
    match kind {
        ProviderKind::ClaudeCode => Some(["ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"]),
        ProviderKind::CodexCli => Some(["OPENAI_BASE_URL", "CODEX_API_KEY"]),
        ProviderKind::GeminiCli => Some(["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"]),
        ProviderKind::QwenCode => Some(["OPENAI_BASE_URL", "OPENAI_API_KEY"]),
        _ => None,
    }
}

/// Qwen Code borrows OpenAI's variables. Without an address beside it, the key is another vendor's.
pub(super) fn borrows_openais(provider: &ProviderConfig) -> bool {
    provider.kind == ProviderKind::QwenCode && provider.base_url.is_none() && address(provider).is_some()
}

pub(super) fn inherited(provider: &ProviderConfig) -> Vec<(OsString, OsString)> {
    let borrowed = if borrows_openais(provider) { "OPENAI_BASE_URL OPENAI_API_KEY OPENAI_MODEL" } else { "" };
    let allowed = [own(provider.kind), borrowed].into_iter().flat_map(str::split_whitespace);
    crate::programs::inherited(allowed.chain(provider.pass_env.iter().map(String::as_str)))
}

/// The provider's `base_url` and key.
pub(super) fn configured(name: &str, provider: &ProviderConfig) -> Vec<(&'static str, String)> {
    let key = provider.key(name).value;
    pointed(provider.kind, provider.base_url.as_deref(), key.as_ref().map(|key| key.expose_secret()))
}

/// An address and a key, under the names by which an agent knows them.
pub(super) fn pointed(kind: ProviderKind, address: Option<&str>, key: Option<&str>) -> Vec<(&'static str, String)> {
    let pairs = address_and_key(kind).into_iter().flatten().zip([address, key]);
    pairs.filter_map(|(variable, value)| Some((variable, value?.to_owned()))).collect()
}

/// The server that the agent is pointed at, unless it is its vendor's.
pub(super) fn address(provider: &ProviderConfig) -> Option<String> {
    let inherited = || env::var(address_and_key(provider.kind)?[0]).ok();
    provider.base_url.clone().or_else(inherited).filter(|address| !address.is_empty())
}
