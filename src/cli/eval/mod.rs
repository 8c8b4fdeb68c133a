//! `eval`.

use std::process::ExitCode;

use tokio::runtime::Runtime;

use super::args::Cli;
use crate::config::Dirs;

#[derive(clap::Args)]
pub struct EvalArgs {}

pub fn run(_: &Cli, _: &EvalArgs, _: Dirs, _: &Runtime) -> anyhow::Result<ExitCode> {
    Err(EvalError::Unbuilt.into())
}

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error("`eval` is not built yet")]
    Unbuilt,
}

impl EvalError {
    pub fn hint(&self) -> String {
        "Use another command.".to_owned()
    }
}
