//! Measures panels on changes whose bugs are known.
//!
//! [`Evaluation::plan`] calls no model. [`Evaluation::run`] reviews each [`Case`] with each [`Variant`], has a judge
//! match the reports to what is known, and saves it all. [`Results::load`] reads that back, and [`Scorecard::of`] works
//! out the figures.

mod case;
mod error;
mod figures;
mod judge;
mod mine;
mod place;
mod plan;
mod results;
mod run;
mod saved;
mod scorecard;
pub mod sources;
mod tally;

pub use case::{Case, Known};
pub use error::EvalError;
pub use figures::{Difference, Figure, Leaning, MIN_CASES, MIN_DIFFERING, Metric, RESAMPLES};
pub use judge::Match;
pub use mine::mine;
pub use place::Place;
pub use plan::{Evaluation, Options, Outlook, Variant};
pub use results::{Judged, Outcome, Results, VariantResults};
pub use run::{Ending, Progress};
pub(super) use saved::Attempts;
pub use scorecard::{CaseCard, Comparison, ReportCard, Row, Scorecard, VariantCard};
pub use tally::{Checking, Contender, Tally};
