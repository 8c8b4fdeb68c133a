//! Everything that a model is told.

pub mod aside;
mod brief;
pub mod judge;
pub mod listing;
mod purposes;
mod reply;
pub mod repository;
mod reproduction;
mod templates;
pub mod tune;

pub use brief::{Brief, Candidate};
pub use reply::reply_list;
pub use templates::Templates;
