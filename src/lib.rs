//! Code review by a panel of AI models. `docs/architecture.md` shows how the modules fit together.

pub mod app;
pub mod bot;
pub mod cli;
pub mod config;
pub mod context;
pub mod editor;
pub mod forge;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod git;
mod heap;
pub mod mcp;
pub mod programs;
pub mod providers;
pub mod review;
pub mod runtime;
pub mod sandbox;
pub mod store;
pub mod text;
pub mod ui;
