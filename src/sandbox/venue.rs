//! Runs a command of the user's config to its end, or to ours: on this machine or in the sandbox.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::{Job, Mount, Sandbox, SandboxError, Tether, Tier};
use crate::programs::{self, Group, Pipes, tail};
use crate::text::secrets;

#[derive(Debug, Clone)]
pub enum Venue {
    Machine,
    Sandbox(Box<Sandbox>),
}

pub struct Errand<'a> {
    pub program: &'a str,
    pub args: Vec<String>,
    /// A disposable one, which it may write to.
    pub folder: &'a Path,
    pub env: &'a BTreeMap<String, String>,
    /// More of our variables, which never enter the sandbox.
    pub pass_env: &'a [String],
}

/// Foreign text.
pub struct Printed {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    /// Its end.
    pub stderr: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ErrandError {
    #[error("{program} is not installed")]
    Missing { program: String },
    #[error("it does not start: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("it was cut off after {seconds} seconds")]
    TimedOut { seconds: NonZeroU32 },
    #[error("it was cut off for printing more than {megabytes} MB")]
    Flooded { megabytes: u64 },
}

impl ErrandError {
    pub fn hint(&self) -> String {
        match self {
            Self::Missing { .. } | Self::Io(_) => "Install it, or correct its `command` in the config.".to_owned(),
            Self::Sandbox(error) => error.hint(),
            Self::TimedOut { .. } => "Raise its `timeout_seconds` in the config.".to_owned(),
            Self::Flooded { .. } => "Have it report on less.".to_owned(),
        }
    }
}

impl Errand<'_> {
    fn installed(&self) -> Result<std::path::PathBuf, ErrandError> {
        let missing = || ErrandError::Missing { program: self.program.to_owned() };
        programs::installed(self.program).into_iter().next().ok_or_else(missing)
    }

    /// With none of our keys but those that the config passes.
    pub fn on_this_machine(&self) -> Result<Command, ErrandError> {
        let mut command = Command::new(self.installed()?);
        let inherited = programs::inherited(self.pass_env.iter().map(String::as_str));
        command.args(&self.args).current_dir(self.folder).env_clear().envs(inherited).envs(self.env);
        // What it prints reaches models, and it may print a key that it was given.
        for (name, value) in command.as_std().get_envs() {
            let name = name.to_string_lossy().to_uppercase();
            if ["KEY", "TOKEN", "SECRET", "PASSW"].iter().any(|word| name.contains(word)) {
                secrets::remember(&value.unwrap_or_default().to_string_lossy());
            }
        }
        Ok(command)
    }

    fn in_sandbox(&self, sandbox: &Sandbox) -> Result<(Command, Tether), ErrandError> {
        let mut mounts = vec![Mount::writable(self.folder)];
        // A container has programs of its own.
        let program = match sandbox.tier() {
            Tier::Container => self.program.into(),
            Tier::Bubblewrap => {
                let program = self.installed()?.canonicalize()?;
                mounts.push(Mount::read_only(&program));
                program
            }
        };
        let mut env = sandbox.environment();
        env.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        let args = self.args.iter().map(OsString::from).collect();
        Ok(sandbox.command(&Job { program, args, env, folder: self.folder.to_owned(), mounts })?)
    }
}

impl Venue {
    /// Dropping the future ends it, with all that it has started.
    pub async fn run(&self, errand: &Errand<'_>, seconds: NonZeroU32, megabytes: u64) -> Result<Printed, ErrandError> {
        let (command, _tether) = match self {
            Self::Machine => (errand.on_this_machine()?, Tether::default()),
            Self::Sandbox(sandbox) => errand.in_sandbox(sandbox)?,
        };
        let (mut group, Pipes { stdin, stdout, stderr }) = Group::start(command)?;
        drop(stdin);
        let read = async {
            let (mut limited, mut bytes) = (stdout.take(megabytes << 20), Vec::new());
            limited.read_to_end(&mut bytes).await?;
            if limited.limit() == 0 { Err(ErrandError::Flooded { megabytes }) } else { Ok(bytes) }
        };
        let end = async {
            let status = group.wait().await?;
            // A child that it left behind would hold the pipes open.
            group.kill();
            Ok(status.code())
        };
        let all = async { tokio::try_join!(read, end, async { Ok(tail(stderr).await) }) };
        let in_time = tokio::time::timeout(Duration::from_secs(seconds.get().into()), all).await;
        let (stdout, code, stderr) = in_time.map_err(|_| ErrandError::TimedOut { seconds })??;
        Ok(Printed { code, stdout, stderr })
    }
}
