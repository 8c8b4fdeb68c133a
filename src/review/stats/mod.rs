//! What became of the panel's findings, worked out from saved sessions and from our threads on a forge.
//!
//! Each session leaves its [`Minutes`]. `trail.rs` follows a finding through them and through the [`Threads`], so that
//! it counts once, and `figures.rs` adds the trails up.

mod advice;
mod archive;
mod figures;
mod minutes;
mod outcome;
mod period;
mod rate;
mod spend;
mod tally;
mod threads;
mod trail;
mod wording;

pub use archive::{Archive, Filter};
pub use figures::{Figures, Inquiry, Row};
pub use minutes::Seat;
pub(super) use minutes::{Clerk, Minutes, Origin};
pub use outcome::{Outcome, Outcomes, outcomes};
pub use period::{Calendar, Grain, Period, Start};
pub use rate::{ENOUGH, Rate, TOO_FEW};
pub use spend::Spend;
pub use tally::{Count, Price, Rates, Tally};
pub use threads::{ThreadSearch, Threads};
pub use trail::{Fate, Raiser};
