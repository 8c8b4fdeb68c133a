//! One call to a model, in any protocol.

use std::ops::ControlFlow;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use reqwest::Response;
use serde_json::value::RawValue;
use tokio::sync::mpsc::UnboundedSender;

use super::complaint::Complaint;
use super::draft::Draft;
use super::endpoint::Endpoint;
use super::features::{Feature, Features, Refusals};
use super::frames::Flow;
use super::protocol::{Decoder, Protocol};
use super::truncation;
use crate::config::OLLAMA_PORT;
use crate::providers::{Delta, Provider, ProviderError, Reply, Request};
use crate::text::Digest;

const NO_TOOLS_NOTICE: &str = "this model takes no tools, so it reads only the diff";
const NO_TOOLS_PROMPT: &str = "You have no tools in this conversation, whatever is said above. \
                               Do the job from the text that you are given.";

pub(super) struct Client<P> {
    endpoint: Endpoint,
    protocol: P,
    refusals: Refusals,
}

impl<P: Protocol> Provider for Client<P> {
    fn stream<'a>(
        &'a self,
        request: Request<'a>,
        deltas: UnboundedSender<Delta>,
    ) -> BoxFuture<'a, Result<Reply, ProviderError>> {
        Box::pin(self.negotiate(request, deltas))
    }
}

impl<P: Protocol> Client<P> {
    pub fn new(endpoint: Endpoint, protocol: P) -> Self {
        Self { endpoint, protocol, refusals: Refusals::default() }
    }

    pub fn open(endpoint: Endpoint, protocol: P) -> (Arc<dyn Provider>, Digest) {
        let identity = Digest::of(&endpoint.url(&protocol.route("")).as_str());
        (Arc::new(Self::new(endpoint, protocol)), identity)
    }

    /// Asks again without any feature that the model refuses. Each round has one fewer, so it ends.
    async fn negotiate(&self, request: Request<'_>, deltas: UnboundedSender<Delta>) -> Result<Reply, ProviderError> {
        let mut wanted = self.protocol.extras(request.model);
        wanted.extend((!request.tools.is_empty()).then_some(Feature::Tools));
        let mut owes_notice = request.messages.len() == 1;
        loop {
            let features = self.refusals.filter(request.model, wanted.clone());
            let result = if request.tools.is_empty() || features.has(Feature::Tools) {
                self.call(request, &features, &deltas).await
            } else {
                if std::mem::take(&mut owes_notice) {
                    deltas.send(Delta::Notice(NO_TOOLS_NOTICE.to_owned())).ok();
                }
                let system = format!("{}\n\n{NO_TOOLS_PROMPT}", request.system);
                self.call(Request { system: &system, tools: &[], ..request }, &features, &deltas).await
            };
            let Err(error) = &result else { return result };
            if matches!(error, ProviderError::ContextOverflow { .. }) {
                self.protocol.note_overflow(request.model);
            }
            let Some(feature) = features.refused_by(error) else { return result };
            tracing::info!(model = request.model, ?feature, %error, "asking again without a feature");
            self.refusals.note(request.model, feature);
            owes_notice |= feature == Feature::Tools;
        }
    }

    async fn call(
        &self,
        request: Request<'_>,
        features: &Features,
        deltas: &UnboundedSender<Delta>,
    ) -> Result<Reply, ProviderError> {
        let post = self.endpoint.request(&self.protocol.route(request.model), &self.protocol.body(request, features));
        let response = self.endpoint.post(post).await?;
        let mut draft = Draft::new(request.messages.len(), deltas.clone());
        let items = self.receive(response, &mut draft).await?;
        if let Some(usage) = draft.usage.filter(|_| P::MAY_CUT_PROMPTS && !self.endpoint.is_hosted) {
            let is_ollama = draft.is_from_ollama || self.endpoint.base.port() == Some(OLLAMA_PORT);
            truncation::check(request, usage.input_tokens, is_ollama)?;
        }
        draft.finish(&items)
    }

    /// Reads the body into `draft`, and returns the turn as the service wants it back.
    pub async fn receive(&self, response: Response, draft: &mut Draft) -> Result<Vec<Box<RawValue>>, ProviderError> {
        let mut decoder = P::Decoder::default();
        P::FRAMING.read(response, |data| self.read(data, &mut decoder, draft)).await?;
        Ok(decoder.finish(draft))
    }

    fn read(&self, data: &str, decoder: &mut P::Decoder, draft: &mut Draft) -> Flow {
        let unreadable = |error: serde_json::Error| ProviderError::BrokeOff {
            cause: format!("an event cannot be read ({:?} error)", error.classify()),
        };
        let flow = match Complaint::in_json(data) {
            Some(complaint) => Err(complaint),
            None => decoder.read(serde_json::from_str(data).map_err(unreadable)?, draft),
        };
        draft.check_size()?;
        flow.or_else(|complaint| {
            if !complaint.is_refusal() {
                return Err(self.endpoint.explain(None, &complaint, None));
            }
            draft.refuse(&complaint.message);
            Ok(ControlFlow::Break(()))
        })
    }
}
