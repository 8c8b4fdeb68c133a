//! The checkout that a review's agents share. The first of them to be called has it written, and nobody else waits.

use tokio::sync::OnceCell;

use super::call::Caller;
use crate::git::Checkout;
use crate::providers::{AgentError, ProviderError};
use crate::review::Failure;
use crate::review::prompt::listing::{self, Piece};

#[derive(Default)]
pub struct Workspace(OnceCell<Result<Checkout, AgentError>>);

impl Caller {
    /// Not to be abandoned: a writer that nobody waits for would leave its files behind. It stops when the review does.
    pub(super) async fn checkout(&self) -> Result<&Checkout, Failure> {
        let stop = self.stop.clone();
        let write = || {
            self.with_code(move |code| {
                let files = code.change.files.iter().enumerate().filter(|(_, file)| file.omission.is_none());
                let pieces: Vec<_> = files.map(|(index, file)| Piece::whole(index, file)).collect();
                Ok(Checkout::write(code.snapshot, &listing::pieces(code.change, &pieces), || stop.is_cancelled())?)
            })
        };
        self.workspace.0.get_or_init(write).await.as_ref().map_err(|error| ProviderError::from(error.clone()).into())
    }
}
