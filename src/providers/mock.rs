//! Models that play a script: the `mock` provider, the demo's panel and the engine's tests.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::mpsc::UnboundedSender;

use super::{Delta, ModelError, Provider, ProviderError, Reply, Request, Stop, ToolCall, Usage};
use crate::text::Digest;

/// One step of a scripted reply.
#[derive(Debug, Clone)]
pub enum Beat {
    /// Streams the text, pausing before each word.
    Say {
        text: String,
        pause: Duration,
    },
    Wait(Duration),
    CallTool {
        name: String,
        arguments: String,
    },
    Fail(ProviderError),
    StopFor(Stop),
    Use(Usage),
}

impl Beat {
    pub fn say(text: impl Into<String>) -> Self {
        Self::Say { text: text.into(), pause: Duration::ZERO }
    }
}

type Script = dyn Fn(Request<'_>) -> Vec<Beat> + Send + Sync;

pub struct Scripted(Box<Script>);

impl Scripted {
    pub fn new(script: impl Fn(Request<'_>) -> Vec<Beat> + Send + Sync + 'static) -> Self {
        Self(Box::new(script))
    }
}

impl Provider for Scripted {
    fn stream<'a>(
        &'a self,
        request: Request<'a>,
        deltas: UnboundedSender<Delta>,
    ) -> BoxFuture<'a, Result<Reply, ProviderError>> {
        Box::pin(async move {
            let mut reply = Reply::default();
            for beat in self.0(request) {
                match beat {
                    Beat::Say { text, pause } => {
                        for word in text.split_inclusive(' ') {
                            if !pause.is_zero() {
                                tokio::time::sleep(pause).await;
                            }
                            deltas.send(Delta::Text(word.to_owned())).ok();
                        }
                        reply.text += &text;
                    }
                    Beat::Wait(time) => tokio::time::sleep(time).await,
                    Beat::CallTool { name, arguments } => {
                        let id = format!("call_{}_{}", request.messages.len(), reply.calls.len());
                        reply.calls.push(ToolCall { id, name, arguments });
                    }
                    Beat::Fail(error) => return Err(error),
                    Beat::StopFor(stop) => reply.stop = stop,
                    Beat::Use(usage) => reply.usage = Some(usage),
                }
            }
            Ok(reply)
        })
    }
}

/// The mock as the environment sets it up, and a digest of its answer, so that a new answer is not taken for a finished call.
pub(super) fn from_env() -> Result<(Arc<dyn Provider>, Digest), ModelError> {
    let variable = |name| std::env::var(name).ok();
    let text = match (variable("MAGPIE_MOCK_RESPONSE"), variable("MAGPIE_MOCK_FILE")) {
        (Some(text), _) => text,
        (None, Some(path)) => std::fs::read_to_string(&path).map_err(|error| ModelError::BadMock {
            variable: "MAGPIE_MOCK_FILE",
            problem: format!("{path}: {error}"),
        })?,
        (None, None) => "This is the mock model. It has not read the change.\n<done/>".to_owned(),
    };
    let pause = variable("MAGPIE_MOCK_DELAY").map_or(Ok(0), |millis| millis.trim().parse()).map_err(|_| {
        ModelError::BadMock { variable: "MAGPIE_MOCK_DELAY", problem: "not a whole number of milliseconds".to_owned() }
    })?;
    let digest = Digest::of(&text);
    let beat = Beat::Say { text, pause: Duration::from_millis(pause) };
    Ok((Arc::new(Scripted::new(move |_| vec![beat.clone()])), digest))
}
