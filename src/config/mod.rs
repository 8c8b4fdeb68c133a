//! What the user and the repository have asked for.

mod dirs;
mod error;
mod patterns;
mod provider;
mod repo;
mod settings;
mod severity;
mod user;

pub use dirs::Dirs;
pub use error::ConfigError;
pub use patterns::PathPatterns;
pub use provider::{ApiKey, KeyStyle, ProviderConfig, ProviderKind};
pub use repo::{REPO_CONFIG, RepoConfig, Risk};
pub use settings::{ContextSettings, Depth, Settings};
pub use severity::{FailOn, Severity};
pub use user::{Config, ModelConfig, Price, Roles, SeatConfig};
