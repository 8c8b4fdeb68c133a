//! Learns from triage: suggests edits to the repository's rules, and tries each on past changes.
//!
//! [`Evidence::gather`] and [`Tuning::plan`] call no model. [`Tuning::run`] has one suggest edits, checks them, has
//! [`eval`](super::eval) try them, and saves a [`Record`]. [`Assessment::of`] works out its figures a second time, and
//! gives the advice. Only [`RulesFile::save_over`] writes to the repository.

mod assessment;
mod edit;
mod error;
mod evidence;
mod record;
mod rules_file;
mod suggestion;
mod trial;
mod tuning;

pub use assessment::{Assessment, TriedEdit};
pub use edit::Edit;
pub use error::TuneError;
pub use evidence::{Census, Evidence, Lesson, Ruling};
pub use record::Record;
pub use rules_file::RulesFile;
pub use suggestion::{Aim, Suggestion};
pub use trial::{Advice, Count, Figures, Trial};
pub use tuning::Tuning;
