//! `stats`.

use std::process::ExitCode;

use tokio::runtime::Runtime;

use super::args::Cli;
use crate::config::Dirs;

#[derive(clap::Args)]
pub struct StatsArgs {}

pub fn run(_: &Cli, _: &StatsArgs, _: Dirs, _: &Runtime) -> anyhow::Result<ExitCode> {
    Err(StatsError::Unbuilt.into())
}

#[derive(Debug, thiserror::Error)]
pub enum StatsError {
    #[error("`stats` is not built yet")]
    Unbuilt,
}

impl StatsError {
    pub fn hint(&self) -> String {
        "Use another command.".to_owned()
    }
}
