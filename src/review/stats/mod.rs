//! What became of the panel's findings, worked out from saved sessions and from our threads on a forge.
//!
//! Each session leaves its [`Minutes`]. `trail.rs` follows a finding through them, so that it counts once.

mod archive;
mod minutes;
mod outcome;
mod spend;
mod trail;

pub use archive::{Archive, Filter};
pub use minutes::Seat;
pub(super) use minutes::{Clerk, Minutes};
pub use outcome::{Outcome, Outcomes, outcomes};
pub use spend::Spend;
pub use trail::{Fate, Raiser};
