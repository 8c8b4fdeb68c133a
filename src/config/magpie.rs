//! Converts the config of Magpie, the TypeScript reviewer.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ConfigDraft, ConfigError, ProviderConfig, ProviderKind, SeatConfig, user};
use crate::text::secrets;

/// Whatever keys are left, so that each can be named as dropped.
type Rest = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Magpie {
    mock: Option<bool>,
    providers: Option<BTreeMap<String, Option<Provider>>>,
    defaults: Option<Defaults>,
    reviewers: Option<BTreeMap<String, Reviewer>>,
    analyzer: Option<Role>,
    summarizer: Option<Role>,
    context_gatherer: Option<Gatherer>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
struct Provider {
    api_key: Option<String>,
    base_url: Option<String>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
struct Defaults {
    max_rounds: Option<i64>,
    check_convergence: Option<bool>,
    language: Option<String>,
    show_jokes: Option<bool>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
struct Reviewer {
    model: String,
    prompt: Option<String>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
struct Role {
    model: Option<String>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Gatherer {
    enabled: Option<bool>,
    #[serde(default)]
    call_chain: BTreeMap<String, i64>,
    #[serde(default)]
    history: BTreeMap<String, i64>,
    docs: Option<Docs>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Docs {
    patterns: Option<Vec<String>>,
    max_size: Option<i64>,
    #[serde(flatten)]
    rest: Rest,
}

struct Conversion<'a> {
    draft: &'a mut ConfigDraft,
    dropped: Vec<String>,
}

/// Writes what the file at `path` says into `draft`, and returns the keys that have no counterpart.
pub fn convert_magpie(path: &Path, draft: &mut ConfigDraft) -> Result<Vec<String>, ConfigError> {
    let text = user::read(path)?
        .ok_or_else(|| ConfigError::Unreadable { path: path.to_owned(), cause: std::io::ErrorKind::NotFound.into() })?;
    let magpie: Magpie = serde_saphyr::from_str(&text).map_err(|error| {
        // Its message goes on to quote the lines around the fault, which may hold a key.
        let problem = secrets::mask(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
            .into_owned();
        ConfigError::Unconvertible { path: path.to_owned(), problem }
    })?;
    let mut conversion = Conversion { draft, dropped: Vec::new() };
    conversion.convert(magpie);
    Ok(conversion.dropped)
}

impl Conversion<'_> {
    fn drop_rest(&mut self, within: &str, rest: Rest) {
        self.dropped.extend(rest.into_keys().map(|key| format!("{within}{key}")));
    }

    fn set(&mut self, table: &str, key: &str, value: Option<impl Into<toml_edit::Value>>) {
        if let Some(value) = value {
            self.draft.set(Some(table).filter(|table| !table.is_empty()).as_slice(), key, value);
        }
    }

    fn convert(&mut self, magpie: Magpie) {
        self.set("", "mock", magpie.mock);
        for (name, Reviewer { model, prompt, rest }) in magpie.reviewers.unwrap_or_default() {
            self.draft.add_seat(&SeatConfig {
                prompt: prompt.map(|prompt| prompt.replace("${", "$${")),
                ..SeatConfig::new(&name, &model)
            });
            self.drop_rest(&format!("reviewers.{name}."), rest);
        }
        for (name, provider) in magpie.providers.into_iter().flatten() {
            provider.into_iter().for_each(|provider| self.provider(&name, provider));
        }
        for (name, role) in [("analyzer", magpie.analyzer), ("summarizer", magpie.summarizer)] {
            if let Some(Role { model, rest }) = role {
                self.set("roles", name, model);
                self.drop_rest(&format!("{name}."), rest);
            }
        }
        if let Some(Defaults { max_rounds, check_convergence, language, show_jokes, rest }) = magpie.defaults {
            self.set("defaults", "rounds", max_rounds);
            self.set("defaults", "no_converge", (check_convergence == Some(false)).then_some(true));
            self.set("defaults", "language", language);
            self.set("defaults", "show_jokes", show_jokes);
            self.drop_rest("defaults.", rest);
        }
        magpie.context_gatherer.into_iter().for_each(|gatherer| self.gatherer(gatherer));
        self.drop_rest("", magpie.rest);
    }

    fn provider(&mut self, name: &str, Provider { api_key, base_url, rest }: Provider) {
        let ours = if name == "google" { "gemini" } else { name };
        let Some(kind) = ProviderKind::built_in(ours) else {
            return self.dropped.push(format!("providers.{name}"));
        };
        // Magpie speaks Chat Completions to these two, and a server of one's own may know nothing else.
        let speaks_chat = base_url.is_some() && matches!(kind, ProviderKind::Openai | ProviderKind::Minimax);
        let kind = if speaks_chat { ProviderKind::OpenaiCompatible } else { kind };
        if api_key.is_some() || base_url.is_some() {
            self.draft.set_provider(
                ours,
                &ProviderConfig { base_url, api_key: api_key.map(Into::into), ..ProviderConfig::of_kind(kind) },
            );
        }
        self.drop_rest(&format!("providers.{name}."), rest);
    }

    fn gatherer(&mut self, Gatherer { enabled, call_chain, history, docs, rest }: Gatherer) {
        const NUMBERS: [(&str, &str); 4] = [
            ("callChain.maxDepth", "depth"),
            ("callChain.maxFilesToAnalyze", "max_files"),
            ("history.maxDays", "history_days"),
            ("history.maxPRs", "pull_requests"),
        ];
        self.set("defaults", "skip_context", (enabled == Some(false)).then_some(true));
        for (group, numbers) in [("callChain", call_chain), ("history", history)] {
            for (key, number) in numbers.into_iter().map(|(key, number)| (format!("{group}.{key}"), number)) {
                match NUMBERS.iter().find(|(theirs, _)| *theirs == key) {
                    Some((_, ours)) => self.set("context", ours, Some(number)),
                    None => self.dropped.push(format!("contextGatherer.{key}")),
                }
            }
        }
        if let Some(Docs { patterns, max_size, rest }) = docs {
            self.set("context", "docs", patterns.map(toml_edit::Value::from_iter));
            self.set("context", "docs_max_kb", max_size.map(|bytes| (bytes / 1000).max(1)));
            self.drop_rest("contextGatherer.docs.", rest);
        }
        self.drop_rest("contextGatherer.", rest);
    }
}
