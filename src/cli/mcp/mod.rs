//! `mcp`.

use std::process::ExitCode;

use tokio::runtime::Runtime;

use super::args::Cli;
use crate::config::Dirs;

#[derive(clap::Args)]
pub struct McpArgs {}

pub fn run(_: &Cli, _: &McpArgs, _: Dirs, _: &Runtime) -> anyhow::Result<ExitCode> {
    Err(McpError::Unbuilt.into())
}

#[derive(Debug, thiserror::Error)]
pub enum McpError {
    #[error("`mcp` is not built yet")]
    Unbuilt,
}

impl McpError {
    pub fn hint(&self) -> String {
        "Use another command.".to_owned()
    }
}
