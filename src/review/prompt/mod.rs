//! Everything that a model is told.

pub mod aside;
mod brief;
pub mod judge;
pub mod listing;
mod purposes;
pub mod repository;
mod reproduction;
mod templates;

pub use brief::{Brief, Candidate};
pub use templates::Templates;
