//! The user's `config.toml`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::commands::check_name;
use super::error::{MAX_CONFIG_BYTES, line_at, parse_toml};
use super::{
    BotConfig, ConfigError, ContextSettings, ForgeConfig, LinterConfig, McpServerConfig, ProviderConfig, ProviderKind,
    SandboxConfig, Settings, ToolConfig, variables,
};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Makes every model the mock.
    pub mock: bool,
    pub defaults: Settings,
    pub context: ContextSettings,
    pub seats: Vec<SeatConfig>,
    pub providers: BTreeMap<String, ProviderConfig>,
    /// Facts about models, by `PROVIDER:MODEL` or by the model's own id.
    pub models: BTreeMap<String, ModelConfig>,
    pub roles: Roles,
    pub bot: BotConfig,
    /// By `host[:port]`.
    pub forges: BTreeMap<String, ForgeConfig>,
    pub sandbox: SandboxConfig,
    pub linters: BTreeMap<String, LinterConfig>,
    pub tools: BTreeMap<Spanned<String>, ToolConfig>,
    pub mcp_servers: BTreeMap<Spanned<String>, McpServerConfig>,
    /// By scope, then by action. Reading the file turns it into `remaps`.
    pub keys: BTreeMap<String, BTreeMap<String, Spanned<Vec<String>>>>,
    #[serde(skip)]
    pub remaps: Vec<Remap>,
}

/// One line of `[keys]`. Only the dashboard knows whether it makes sense.
#[derive(Debug, Clone)]
pub struct Remap {
    pub action: String,
    pub keys: Vec<String>,
    file: String,
    line: usize,
}

impl Remap {
    pub fn error(&self, problem: String) -> ConfigError {
        ConfigError::Keymap { file: self.file.clone(), line: self.line, problem }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeatConfig {
    pub name: String,
    pub model: String,
    pub family: Option<String>,
    /// The name of a lens prompt, or a brief in the user's own words.
    pub lens: Option<String>,
    pub prompt: Option<String>,
}

impl SeatConfig {
    pub fn new(name: &str, model: &str) -> Self {
        Self { name: name.to_owned(), model: model.to_owned(), family: None, lens: None, prompt: None }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    pub price: Option<Price>,
    pub context_tokens: Option<NonZeroU64>,
    pub output_tokens: Option<NonZeroU64>,
}

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// For input read from the vendor's cache. Without it, such input costs the same as any other.
    pub cached: Option<f64>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub analyzer: Option<String>,
    pub verifier: Option<String>,
    pub summarizer: Option<String>,
}

impl Roles {
    /// The roles that have a model of their own.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let all = [("analyzer", &self.analyzer), ("verifier", &self.verifier), ("summarizer", &self.summarizer)];
        all.into_iter().filter_map(|(role, model)| Some((role, model.as_ref()?)))
    }
}

/// `None` if there is no such file. One past the size limit is read no further than it takes to tell.
pub(super) fn read(path: &Path) -> Result<Option<String>, ConfigError> {
    match File::open(path).and_then(|file| io::read_to_string(file.take(MAX_CONFIG_BYTES as u64 + 1))) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|cause| ConfigError::Unreadable { path: path.to_owned(), cause }),
    }
}

impl Config {
    pub fn load(path: &Path, must_exist: bool) -> Result<Self, ConfigError> {
        match read(path)? {
            None if must_exist => {
                Err(ConfigError::Unreadable { path: path.to_owned(), cause: io::ErrorKind::NotFound.into() })
            }
            text => Self::parse(&path.display().to_string(), &text.unwrap_or_default()),
        }
    }

    pub fn parse(file: &str, text: &str) -> Result<Self, ConfigError> {
        let mut config: Self = parse_toml(file, text, variables::expand_table)?;
        for (name, provider) in &mut config.providers {
            let likeliest = provider.base_url.as_deref().map(ProviderKind::likeliest_at);
            provider.kind = provider.stated_kind.or(ProviderKind::built_in(name)).or(likeliest).unwrap_or_default();
        }
        let tools = config.tools.iter().map(|(name, tool)| (name, tool.check()));
        for (name, is_sound) in tools.chain(config.mcp_servers.keys().map(|name| (name, Ok(())))) {
            let at_its_name = |problem: String| ConfigError::at(file, text, name.span().start, &problem);
            check_name(name.get_ref()).and(is_sound).map_err(at_its_name)?;
        }
        for (scope, actions) in std::mem::take(&mut config.keys) {
            config.remaps.extend(actions.into_iter().map(|(action, keys)| Remap {
                action: format!("{scope}.{action}"),
                file: file.to_owned(),
                line: line_at(text, keys.span().start),
                keys: keys.into_inner(),
            }));
        }
        if config.mock && config.seats.is_empty() {
            config.seats.push(SeatConfig::new("mock", "mock"));
        }
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(text: &str) -> String {
        let error = Config::parse("config.toml", text).unwrap_err();
        format!("{error} {}", error.hint())
    }

    #[test]
    fn an_unknown_key_is_named_with_its_line_and_the_nearest_valid_one() {
        assert_eq!(
            complaint("[defaults]\n\nmax_step = 3\n"),
            "config.toml, line 3: unknown key `max_step` The nearest valid key is `max_steps`."
        );
    }

    #[test]
    fn curly_quotes_are_named_as_the_cause() {
        assert!(complaint("[[seats]]\nname = “a”\n").starts_with("config.toml, line 2: curly quotes"));
    }

    #[test]
    fn a_broken_line_that_holds_a_key_is_not_shown() {
        assert!(!complaint("[providers.a]\napi_key = \"hunter2-hunter2\nkind = 1").contains("hunter2"));
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let config = Config::parse("c", "\u{feff}[[seats]]\r\n\tname\t= \"a\"\r\nmodel = \"mock\"\r\n").unwrap();
        assert_eq!((config.seats[0].name.as_str(), config.seats[0].model.as_str()), ("a", "mock"));
    }
}
