//! A first seat, from a key or an address that the user types.

use std::collections::BTreeSet;
use std::time::Duration;

use secrecy::SecretString;

use super::discovery::models_at;
use super::{Registry, family::family_of};
use crate::config::{Config, ConfigDraft, ConfigError, Dirs, ProviderConfig, ProviderKind};
use crate::text::truncate;

/// Only starts that no other vendor uses. A key sent to the wrong vendor has leaked.
const KEY_STARTS: &[(&str, ProviderKind)] = &[
    ("sk-ant-", ProviderKind::Anthropic),
    ("sk-or-", ProviderKind::Openrouter),
    ("sk-proj-", ProviderKind::Openai),
    ("sk-svcacct-", ProviderKind::Openai),
    ("AIza", ProviderKind::Gemini),
];

/// What was typed, which never shows in a log.
#[derive(Clone, PartialEq, Eq)]
pub enum Addition {
    /// `KEY`, or `VENDOR KEY`.
    Key(String),
    /// `URL`, `URL MODEL,…` or `URL MODEL,… KEY`, of an OpenAI-compatible server.
    Endpoint(String),
}

impl std::fmt::Debug for Addition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Addition")
    }
}

#[derive(Debug, thiserror::Error)]
pub enum AdditionError {
    #[error("cannot tell whose key that is")]
    UnknownVendor,
    #[error("that is not a server's address")]
    BadEndpoint,
    #[error("cannot list the server's models: {cause}")]
    Unlisted { cause: String },
    #[error("the server has these models: {models}")]
    WhichModel { models: String },
    #[error(transparent)]
    Config(#[from] ConfigError),
}

impl AdditionError {
    pub fn hint(&self) -> String {
        match self {
            Self::UnknownVendor => {
                "Type anthropic, openai, gemini, minimax or openrouter, then a blank, then the key.".to_owned()
            }
            Self::BadEndpoint => "Type it whole, such as http://127.0.0.1:8080/v1.".to_owned(),
            Self::Unlisted { .. } | Self::WhichModel { .. } => {
                "After the address and a blank, name the models to seat, with commas between them.".to_owned()
            }
            Self::Config(error) => error.hint(),
        }
    }
}

impl Addition {
    /// Adds the provider and its seats to the config file, and returns the config as it then stands. Blocks.
    pub fn save(&self, dirs: &Dirs) -> Result<Config, AdditionError> {
        let (name, provider, labels) = match self {
            Self::Key(typed) => for_key(typed)?,
            Self::Endpoint(typed) => for_endpoint(typed)?,
        };
        let mut draft = ConfigDraft::open(dirs)?;
        draft.set_provider(name, &provider);
        let (models, mut families) = (Registry::new(Default::default()), BTreeSet::new());
        for label in labels {
            let family = label.strip_prefix("server:").map_or_else(|| models.family(&label), family_of);
            let name = if families.insert(family.clone()) { &family } else { label.trim_start_matches("server:") };
            draft.add_seat(&crate::config::SeatConfig::new(name, &label));
        }
        Ok(draft.save()?)
    }
}

type NewProvider = (&'static str, ProviderConfig, Vec<String>);

fn for_key(typed: &str) -> Result<NewProvider, AdditionError> {
    let (kind, key) = match typed.split_whitespace().collect::<Vec<_>>()[..] {
        [key] => (KEY_STARTS.iter().find(|(start, _)| key.starts_with(start)).map(|(_, kind)| *kind), key),
        [vendor, key] => (ProviderKind::built_in(&vendor.to_lowercase()), key),
        _ => (None, ""),
    };
    let kind = kind.filter(|kind| !kind.key_variables().is_empty()).ok_or(AdditionError::UnknownVendor)?;
    let labels: Vec<_> = super::discovery::candidates_of(kind).map(String::from).collect();
    if labels.is_empty() {
        return Err(AdditionError::UnknownVendor);
    }
    Ok((kind.name(), ProviderConfig { api_key: Some(key.into()), ..ProviderConfig::of_kind(kind) }, labels))
}

fn for_endpoint(typed: &str) -> Result<NewProvider, AdditionError> {
    let typed = typed.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let mut words = typed.split_whitespace();
    let url = words
        .next()
        .filter(|url| url.starts_with("http://") || url.starts_with("https://"))
        .ok_or(AdditionError::BadEndpoint)?;
    let (named, api_key) = (words.next(), words.next().map(SecretString::from));
    let provider = ProviderConfig {
        base_url: Some(url.to_owned()),
        api_key,
        ..ProviderConfig::of_kind(ProviderKind::likeliest_at(url))
    };
    let mut models: Vec<_> = match named {
        Some(named) => named.split(',').filter(|model| !model.is_empty()).map(String::from).collect(),
        None => models_at("server", &provider, Duration::from_secs(10))
            .map_err(|cause| AdditionError::Unlisted { cause })?,
    };
    let mut seen = BTreeSet::new();
    models.retain(|model| seen.insert(model.clone()));
    match (models.len(), named) {
        (0, _) => Err(AdditionError::Unlisted { cause: "it has none".to_owned() }),
        (2.., None) => Err(AdditionError::WhichModel { models: truncate(&models.join(", "), 300).into_owned() }),
        _ => Ok(("server", provider, models.iter().map(|model| format!("server:{model}")).collect())),
    }
}
