//! The programs of the user's config that a review may run, and where: another person's change never runs on this machine.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use tempfile::TempDir;

use super::Launch;
use super::call::Caller;
use crate::config::{LinterConfig, McpServerConfig, ToolConfig};
use crate::git::{GitError, Side};
use crate::providers::Trust;
use crate::sandbox::{Venue, private_folder};
use crate::text::Digest;

#[derive(Clone, Default, Serialize)]
pub struct Equipment {
    pub linters: Vec<(String, LinterConfig)>,
    pub tools: Vec<(String, ToolConfig)>,
    pub servers: Vec<(String, McpServerConfig)>,
    /// For those that run among the change's files. `None` if there is no such place, and so none of those.
    #[serde(skip)]
    pub venue: Option<Venue>,
}

impl Equipment {
    pub fn is_configured(launch: &Launch) -> bool {
        !(launch.config.linters.is_empty() && launch.config.tools.is_empty() && launch.config.mcp_servers.is_empty())
    }

    /// Says in `notes` what it leaves out. Blocks.
    pub fn of(launch: &Launch, trust: Trust, notes: &mut Vec<String>) -> Self {
        fn named<T: Clone>((name, config): (&toml::Spanned<String>, &T)) -> (String, T) {
            (name.get_ref().clone(), config.clone())
        }
        let config = &launch.config;
        let mut all = Self {
            linters: config.linters.clone().into_iter().filter(|_| launch.purpose.is_review()).collect(),
            tools: config.tools.iter().map(named).collect(),
            servers: config.mcp_servers.iter().map(named).collect(),
            venue: Some(Venue::Machine),
        };
        if trust == Trust::OwnWork {
            return all;
        }
        let untrusted = all.servers.extract_if(.., |(_, server)| !server.trusted);
        notes.extend(untrusted.map(|(name, _)| {
            format!("The MCP server {name} is left out: in CI and for other people's work it needs trusted = true.")
        }));
        all.venue = None;
        if all.linters.is_empty() && all.tools.iter().all(|(_, tool)| tool.trusted) {
            return all;
        }
        match launch.models.sandbox() {
            Ok(sandbox) => all.venue = Some(Venue::Sandbox(Box::new(sandbox.clone()))),
            Err(error) => {
                let tools = all.tools.extract_if(.., |(_, tool)| !tool.trusted).map(|(name, _)| name);
                let names: Vec<_> = all.linters.drain(..).map(|(name, _)| name).chain(tools).collect();
                let (names, hint) = (names.join(", "), error.hint());
                notes.push(format!("Not run: {names}. This change may run only in the sandbox, and {error}. {hint}"));
            }
        }
        all
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self)
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum CopyError {
    #[error("the patch does not apply, so there are no files to run it on")]
    OnlyInPatch,
    #[error("the code could not be copied: {0}")]
    Git(Arc<GitError>),
}

/// The code under review on disk, withheld and masked, until it is dropped.
pub struct Copy {
    _holder: TempDir,
    root: std::path::PathBuf,
}

impl Copy {
    /// With no link in it, as programs print it.
    pub fn root(&self) -> &Path {
        &self.root
    }
}

impl Caller {
    pub(super) async fn copy_of_the_code(&self) -> Result<Copy, CopyError> {
        if !self.snapshot.is_applied() {
            return Err(CopyError::OnlyInPatch);
        }
        let leave = self.leave.clone();
        let copy = self.with_code(move |code| {
            let holder = private_folder()?;
            code.snapshot.copy_to(holder.path(), Side::New, None, || leave.is_cancelled())?;
            Ok(Copy { root: holder.path().canonicalize()?, _holder: holder })
        });
        copy.await.map_err(|error| CopyError::Git(Arc::new(error)))
    }
}
