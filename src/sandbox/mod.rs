//! Where code that nobody has vouched for runs: with no network, no capabilities, none of our variables, and no view of
//! this machine but its system folders and toolchains.
//!
//! The only way to get a [`Sandbox`] is to see one work, and there is no way to run a [`Job`] without one.

mod bubblewrap;
mod container;
mod error;
mod job;
mod probe;
mod script;
mod toolchains;
mod venue;

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use tokio::process::Command;

pub use container::Tether;
pub use error::SandboxError;
pub use job::{Job, Mount};
pub use script::{Ending, Outcome, private_folder};
pub use venue::{Errand, ErrandError, Printed, Venue};

use crate::config::SandboxConfig;
use container::Container;
use toolchains::Toolchains;

#[derive(Debug, Clone)]
pub struct Sandbox {
    program: PathBuf,
    backend: Backend,
    config: SandboxConfig,
    has_limits: bool,
}

#[derive(Debug, Clone)]
enum Backend {
    Bubblewrap(Toolchains, bubblewrap::Names),
    Container(Container),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Bubblewrap,
    Container,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Container => "container",
        })
    }
}

impl Sandbox {
    pub fn tier(&self) -> Tier {
        match self.backend {
            Backend::Bubblewrap(..) => Tier::Bubblewrap,
            Backend::Container(_) => Tier::Container,
        }
    }

    /// Whether the probe saw the kernel hold a whole job to `memory_mb` and `max_processes`.
    pub fn has_limits(&self) -> bool {
        self.has_limits
    }

    /// What programs need to find their toolchains, and the user's `sandbox.env`: a start for [`Job::env`].
    pub fn environment(&self) -> Vec<(OsString, OsString)> {
        let mut env = vec![("HOME".into(), "/tmp".into()), ("LANG".into(), "C.UTF-8".into())];
        if let Backend::Bubblewrap(toolchains, _) = &self.backend {
            env.extend(toolchains.environment());
        }
        env.extend(self.config.env.iter().map(|(name, value)| (name.into(), value.into())));
        env
    }

    /// For a caller that sets up the pipes and spawns the job itself, on a thread of the runtime: bubblewrap ends with
    /// the thread that started it. All that the job starts is gone once both its `Child` and the [`Tether`] are
    /// dropped, or we are killed. Arguments and variables belong in `job`, and not on the command.
    pub fn command(&self, job: &Job) -> Result<(Command, Tether), SandboxError> {
        let mut command = Command::new(&self.program);
        command.env_clear().current_dir("/").kill_on_drop(true);
        let configured: Vec<_> = self.config.read_only.iter().map(Mount::read_only).collect();
        let mounts: Vec<_> = configured.iter().chain(&job.mounts).collect();
        let tether = match &self.backend {
            Backend::Bubblewrap(toolchains, names) => {
                bubblewrap::describe(&mut command, toolchains, names, &self.config, &mounts, job);
                Tether::default()
            }
            Backend::Container(container) => container.describe(&mut command, &self.config, &mounts, job)?,
        };
        command.args(&job.args);
        Ok((command, tether))
    }
}
