//! What a protocol adds to the shared layer: a request to write, and events to read.

use std::ops::ControlFlow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::complaint::Complaint;
use super::draft::Draft;
use super::features::{Feature, Features};
use super::frames::Framing;
use crate::providers::Request;

pub(super) trait Protocol: Send + Sync + 'static {
    type Decoder: Decoder;

    const FRAMING: Framing = Framing::ServerSentEvents;
    /// Whether a server may shorten a prompt without saying so.
    const MAY_CUT_PROMPTS: bool = true;

    fn route<'a>(&self, model: &'a str) -> Vec<&'a str>;

    /// What to ask of this model besides tools, until it refuses.
    fn extras(&self, _model: &str) -> Vec<Feature> {
        Vec::new()
    }

    fn body<'a>(&self, request: Request<'a>, features: &Features) -> impl Serialize + 'a;

    fn note_overflow(&self, _model: &str) {}
}

/// Reads the events of one reply.
pub(super) trait Decoder: Default + Send {
    type Event: DeserializeOwned;

    /// Sets `draft.stop` only on the event that closes the reply.
    fn read(&mut self, event: Self::Event, draft: &mut Draft) -> Result<ControlFlow<()>, Complaint>;

    /// Adds the tool calls to `draft`, and returns the turn as the service wants it back.
    fn finish(self, draft: &mut Draft) -> Vec<Box<RawValue>>;
}

pub(super) const MORE: Result<ControlFlow<()>, Complaint> = Ok(ControlFlow::Continue(()));
pub(super) const END: Result<ControlFlow<()>, Complaint> = Ok(ControlFlow::Break(()));
