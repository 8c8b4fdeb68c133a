//! Runs a shell script to its end, or to ours.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::timeout;

use super::{Job, Mount, Sandbox, SandboxError};
use crate::programs::{Group, Pipes};
use crate::text::{one_line, truncate};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
/// For the sandbox to start and the files to be copied, which is not the script's time.
const START_WAIT: Duration = Duration::from_secs(120);

/// The copy is in memory, so a script can neither fill the disk nor leave anything on it. The dot says that all is set
/// up: from there on, a failure is the script's and not the sandbox's.
const LAUNCH: &str = r#"set -e; mkdir /tmp/code; cp -RP /magpie/code/. /tmp/code; cd /tmp/code; test -r /magpie/run/script
ulimit -c 0; ulimit -d "$1" || :; printf .; exec /bin/sh /magpie/run/script 2>&1"#;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    pub ending: Ending,
    /// Its stdout and stderr, in the order written. Foreign text.
    pub output: String,
    pub took: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "how", rename_all = "snake_case")]
pub enum Ending {
    /// A signal counts as 128 and its number, as in a shell.
    Exited {
        code: i32,
    },
    TimedOut {
        seconds: u32,
    },
    /// It was ended for writing too much, and its output is cut.
    Flooded,
}

impl Sandbox {
    /// Runs `script` with `/bin/sh` in a throwaway copy of `folder`, which is at the same path in every run.
    /// Dropping the future ends it.
    pub async fn run(&self, script: &str, folder: &Path, env: &[(&str, &str)]) -> Result<Outcome, SandboxError> {
        let holder = private_folder()?;
        std::fs::write(holder.path().join("script"), script)?;
        let memory_kb = u64::from(self.config.memory_mb.get()) << 10;
        let (command, tether) = self.command(&Job {
            program: "/bin/sh".into(),
            args: ["-c", LAUNCH, "sh", &memory_kb.to_string()].map(Into::into).into(),
            env: self
                .environment()
                .into_iter()
                .chain(env.iter().map(|(name, value)| (name.into(), value.into())))
                .collect(),
            folder: "/tmp".into(),
            mounts: vec![
                Mount::read_only(folder).at("/magpie/code"),
                Mount::read_only(holder.path()).at("/magpie/run"),
            ],
        })?;
        // As a group, since killing bubblewrap alone could miss a child that it is still setting up.
        let (mut group, Pipes { stdin, mut stdout, stderr }) =
            Group::start(command).map_err(|error| self.does_not_start(&error.to_string()))?;
        drop(stdin);
        let complaints = tokio::spawn(last_line(stderr));
        match timeout(START_WAIT, stdout.read_u8()).await {
            Ok(Ok(b'.')) => {}
            Ok(_) => {
                let said = timeout(START_WAIT, complaints).await.ok().and_then(Result::ok).flatten();
                tether.release().await;
                return Err(self.does_not_start(said.as_deref().unwrap_or("it ended without a word")));
            }
            Err(_) => return Err(self.does_not_start("it did not answer")),
        }

        let (began, mut output, mut stdout) = (Instant::now(), Vec::new(), stdout.take(MAX_OUTPUT_BYTES));
        let to_its_end = async {
            while stdout.read_buf(&mut output).await? > 0 {}
            if stdout.limit() == 0 {
                return Ok(Ending::Flooded);
            }
            let status = group.wait().await?;
            status.code().map(|code| Ending::Exited { code }).ok_or(std::io::Error::other("it was killed from outside"))
        };
        let timed_out = Ending::TimedOut { seconds: self.config.timeout_seconds.get() };
        let ending = timeout(self.config.timeout(), to_its_end).await.unwrap_or(Ok(timed_out))?;
        let took = began.elapsed();
        // A client that nobody reads from would hold up its container's end.
        drop((group, stdout));
        match ending {
            Ending::Exited { .. } => tether.release().await,
            Ending::TimedOut { .. } | Ending::Flooded => tether.cut().await,
        }
        Ok(Outcome { ending, output: String::from_utf8_lossy(&output).into_owned(), took })
    }

    fn does_not_start(&self, said: &str) -> SandboxError {
        SandboxError::DoesNotStart { said: truncate(&one_line(said), 400).into_owned(), tier: self.tier() }
    }
}

/// A temporary folder that only this user can enter.
pub fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("magpie-sandbox-").tempdir()
}

/// Warnings come before the reason, and Docker's pointer to its help after it.
async fn last_line(stderr: impl AsyncRead + Unpin) -> Option<String> {
    let mut said = Vec::new();
    stderr.take(MAX_OUTPUT_BYTES).read_to_end(&mut said).await.ok()?;
    let is_reason = |line: &&str| !line.trim().is_empty() && !line.contains("--help");
    String::from_utf8_lossy(&said).lines().rfind(is_reason).map(str::to_owned)
}
