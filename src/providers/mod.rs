//! Models, behind one streaming trait. A provider makes one call; the engine owns tools, retries and deadlines.

mod addition;
mod agents;
mod api;
mod catalog;
mod discovery;
mod error;
mod family;
pub mod gateway;
mod health;
mod message;
mod mock;
mod names;
mod registry;
mod usage;

use futures_util::future::BoxFuture;
use tokio::sync::mpsc::UnboundedSender;

#[cfg(any(test, fuzzing))]
pub(crate) use self::api::fuzz;
pub use addition::{Addition, AdditionError};
pub use agents::{AgentError, Confined, Confinement, Trust, probe};
pub use api::{ApiError, address_of, list_models};
pub use error::{ModelError, ProviderError};
pub use health::Problem;
pub use message::{Delta, Limits, Message, Reply, Request, Stop, ToolCall, ToolSpec};
pub use mock::{Beat, Scripted};
pub use registry::{Model, Registry};
pub use usage::{BYTES_PER_TOKEN, Usage};

const MAX_REPLY_BYTES: usize = 4 << 20;

pub trait Provider: Send + Sync {
    /// Sends what the model writes to `deltas` as it comes, and returns the whole reply.
    /// A stream that ends without its closing event is an error, never a short reply.
    fn stream<'a>(
        &'a self,
        request: Request<'a>,
        deltas: UnboundedSender<Delta>,
    ) -> BoxFuture<'a, Result<Reply, ProviderError>>;

    /// How many idle timeouts it may stay silent for. More than one if it is silent while it works.
    fn patience(&self) -> u32 {
        1
    }
}
