//! `tune`.

use std::process::ExitCode;

use tokio::runtime::Runtime;

use super::args::Cli;
use crate::config::Dirs;

#[derive(clap::Args)]
pub struct TuneArgs {}

pub fn run(_: &Cli, _: &TuneArgs, _: Dirs, _: &Runtime) -> anyhow::Result<ExitCode> {
    Err(TuneError::Unbuilt.into())
}

#[derive(Debug, thiserror::Error)]
pub enum TuneError {
    #[error("`tune` is not built yet")]
    Unbuilt,
}

impl TuneError {
    pub fn hint(&self) -> String {
        "Use another command.".to_owned()
    }
}
