//! `magpie-tui demo`: the real engine and screens, with a sample repository and a scripted panel.

mod sample;
mod script;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Runtime;

use super::args::OutputArgs;
use super::{dashboard, headless};
use crate::config::{Config, Dirs};
use crate::git::Repo;
use crate::review::{Audience, Launch};
use crate::runtime::Opening;

const BANNER: &str = "Demo: the panel is scripted, and no model is called";
const READING_PACE: Duration = Duration::from_millis(28);

/// Everything lives in a temporary folder, sessions included. The verdict is part of the script, so it is not the exit code.
pub fn run(output: &OutputArgs, runtime: &Runtime) -> anyhow::Result<ExitCode> {
    let folder = tempfile::Builder::new().prefix("magpie-demo-").tempdir()?;
    let root = folder.path().join("shop");
    sample::create(&root)?;
    let audience = super::audience(output);
    let pace = if audience == Audience::Dashboard { READING_PACE } else { Duration::ZERO };
    let config = Arc::new(Config::parse("the demo's config", include_str!("../../../assets/demo/config.toml"))?);
    let usual = Launch::new(Repo::discover(&root)?, config, Dirs::under(folder.path()), runtime.handle().clone());
    let launch = Launch { models: usual.models.with("scripted", Arc::new(script::panel(pace)?)), audience, ..usual };
    if audience == Audience::Dashboard {
        dashboard::open(launch, Opening::Review, true, Some(BANNER), runtime)?;
    } else {
        writeln!(io::stderr(), "{BANNER}").ok();
        headless::review(&launch, output, true, runtime)?;
    }
    Ok(ExitCode::SUCCESS)
}
