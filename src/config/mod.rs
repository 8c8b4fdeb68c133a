//! What the user and the repository have asked for.

mod bot;
mod commands;
mod dirs;
mod draft;
mod error;
mod forge;
mod layered;
mod magpie;
mod patterns;
mod provider;
mod repo;
mod sandbox;
mod settings;
mod severity;
mod user;
mod variables;

pub use bot::{BotConfig, GithubAppConfig};
pub use commands::{CommandLine, LinterConfig, McpServerConfig, PLACEHOLDER, Parameter, ParameterKind, ToolConfig};
pub use dirs::Dirs;
pub use draft::{CONFIG_TEMPLATE, ConfigDraft, save_config};
pub use error::ConfigError;
pub use forge::{ForgeConfig, ForgeKind};
pub use layered::{load_over, parse_over};
pub use magpie::convert_magpie;
pub use patterns::PathPatterns;
pub use provider::{ApiKey, Confine, KeyStyle, OLLAMA_PORT, ProviderConfig, ProviderKind};
pub use repo::{QUEUE_FILE, REPO_CONFIG, RepoConfig, Risk};
pub use sandbox::SandboxConfig;
pub use settings::{ContextSettings, Depth, Notify, Settings};
pub use severity::{FailOn, Severity};
pub use user::{Config, ModelConfig, Price, Remap, Roles, SeatConfig};
