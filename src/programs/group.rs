//! A process and all that it starts. They end together, at the latest when this is dropped or we are killed.

use std::io;
use std::process::{ExitStatus, Stdio};

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

const KEPT_STDERR_BYTES: usize = 16 << 10;

pub struct Group {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    _watchdog: Option<tokio::process::Child>,
    /// Until its strays have been ended.
    #[cfg(target_os = "linux")]
    session: Option<u32>,
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl Group {
    pub fn start(mut command: Command) -> io::Result<(Self, Pipes)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        // A session of its own also keeps it off our terminal.
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child = command.wrap(KillOnDrop).spawn()?;
        let pipes = (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(io::Error::other("it has no pipes"));
        };
        let group = Self {
            #[cfg(unix)]
            _watchdog: child.id().and_then(watchdog),
            #[cfg(target_os = "linux")]
            session: child.id(),
            child,
        };
        Ok((group, Pipes { stdin, stdout, stderr }))
    }

    /// For the process itself, and not for what it has started.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }

    #[cfg(unix)]
    pub fn ask_to_end(&self) {
        self.child.signal(rustix::process::Signal::TERM.as_raw()).ok();
    }

    /// Unlike `KillOnDrop`, this reaches the whole group.
    pub fn kill(&mut self) {
        #[cfg(target_os = "linux")]
        if let Some(session) = self.session.take() {
            super::strays::kill(session, self.child.id().is_none());
        }
        self.child.start_kill().ok();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Drains it, and keeps its end.
pub async fn tail(mut stderr: ChildStderr) -> String {
    let mut kept = Vec::with_capacity(2 * KEPT_STDERR_BYTES);
    while stderr.read_buf(&mut kept).await.is_ok_and(|bytes| bytes > 0) {
        kept.drain(..kept.len().saturating_sub(KEPT_STDERR_BYTES));
    }
    String::from_utf8_lossy(&kept).into_owned()
}

/// Ends the group if we die with no chance to, as by SIGKILL: the pipe that it waits on closes with us.
/// It starts a moment earlier, but is sent nothing until this is in place.
#[cfg(unix)]
fn watchdog(group: u32) -> Option<tokio::process::Child> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("read -r line; kill -s KILL -- -{group}")]).env_clear().current_dir("/");
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    shell.process_group(0).kill_on_drop(true).spawn().inspect_err(|error| tracing::warn!(%error, "no watchdog")).ok()
}
