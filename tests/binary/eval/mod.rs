//! `eval`, on a scripted panel whose figures can be worked out from its script.

mod bad_input;
mod benchmarks;
mod figures;
mod mining;
pub mod panel;
mod running;
