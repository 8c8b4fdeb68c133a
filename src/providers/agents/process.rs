//! An agent's process and all that it starts. They end together, at the latest when this is dropped.

use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::program::Program;
use super::{AgentError, error};
use crate::programs::{Group, Pipes, tail};
use crate::providers::ProviderError;
use crate::sandbox::Tether;

/// Above the limit of a reply, since an event may repeat the whole reply, escaped.
const MAX_LINE_BYTES: u64 = 32 << 20;
/// For an agent that has finished to save its session: once unasked, and once more when told to end.
const GRACE: Duration = Duration::from_millis(400);

pub(super) struct Process<'a> {
    program: &'a Program,
    child: Group,
    input: Option<UnboundedSender<String>>,
    output: BufReader<ChildStdout>,
    stderr: JoinHandle<String>,
    has_exited: bool,
    _tether: Option<Tether>,
}

impl<'a> Process<'a> {
    pub fn start(program: &'a Program, command: Command) -> Result<Self, AgentError> {
        let (child, Pipes { stdin, stdout, stderr }) =
            Group::start(command).map_err(|error| program.cannot_start(&error.to_string()))?;
        // Each pipe has its own task, so that a full one never holds up another.
        let (input, queued) = mpsc::unbounded_channel();
        tokio::spawn(feed(stdin, queued));
        Ok(Self {
            program,
            input: Some(input),
            output: BufReader::new(stdout),
            stderr: tokio::spawn(tail(stderr)),
            has_exited: false,
            _tether: None,
            child,
        })
    }

    /// For a program that reads its whole prompt and then answers.
    pub fn ask(mut self, prompt: String) -> Self {
        self.send(prompt);
        self.close_input();
        self
    }

    pub fn tethered(mut self, tether: Tether) -> Self {
        self._tether = Some(tether);
        self
    }

    pub fn send(&self, text: String) {
        if let Some(input) = &self.input {
            // If the agent has stopped reading, the end of its output says why.
            input.send(text).ok();
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub async fn line(&mut self) -> Result<Option<String>, ProviderError> {
        let mut line = Vec::new();
        let mut limited = (&mut self.output).take(MAX_LINE_BYTES);
        loop {
            tokio::select! {
                _ = limited.read_until(b'\n', &mut line) => break,
                // A child that it left behind would hold the pipe open.
                _ = self.child.wait(), if !self.has_exited => {
                    self.has_exited = true;
                    self.child.kill();
                }
            }
        }
        if limited.limit() == 0 {
            return Err(ProviderError::TooLong);
        }
        Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
    }

    /// The next line that is an event. The caller stops at the closing one, so the end of the output is a failure.
    pub async fn event<T: DeserializeOwned>(&mut self) -> Result<T, ProviderError> {
        while let Some(line) = self.line().await? {
            match serde_json::from_str(&line) {
                Ok(event) => return Ok(event),
                Err(error) => tracing::debug!(program = self.program.name, %error, "passed over a line"),
            }
        }
        let (code, said) = self.last_words().await;
        let code = code.map(|code| format!(" with code {code}")).unwrap_or_default();
        let said = format!("it ended{code} before it had finished. {said}");
        Err(error::classify(self.program, None, &said))
    }

    /// Once its output has ended: its exit code, and the lines of stderr most likely to say why.
    pub async fn last_words(&mut self) -> (Option<i32>, String) {
        let status = timeout(GRACE, self.child.wait()).await;
        self.child.kill();
        let stderr = timeout(GRACE, &mut self.stderr).await.ok().and_then(Result::ok).unwrap_or_default();
        tracing::debug!(program = self.program.name, stderr, "the agent ended");
        let lines: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
        // An error is often followed by a stack trace, or by the whole of the help.
        let is_complaint = |line: &&str| ["error", "unknown argument"].iter().any(|word| starts_with(line, word));
        let from = lines.iter().rposition(is_complaint).unwrap_or(lines.len().saturating_sub(3));
        let said = lines[from..].iter().take(3).copied().collect::<Vec<_>>().join(" ");
        (status.ok().and_then(|status| status.ok()?.code()), said)
    }

    /// After the closing event. Some agents would stay for seconds more.
    pub async fn finish(mut self) {
        self.close_input();
        if timeout(GRACE, self.child.wait()).await.is_err() {
            #[cfg(unix)]
            self.child.ask_to_end();
            timeout(GRACE, self.child.wait()).await.ok();
        }
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.stderr.abort();
    }
}

fn starts_with(line: &str, word: &str) -> bool {
    line.trim_start().get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word))
}

async fn feed(mut stdin: ChildStdin, mut queued: UnboundedReceiver<String>) {
    while let Some(text) = queued.recv().await
        && stdin.write_all(text.as_bytes()).await.is_ok()
    {}
}
