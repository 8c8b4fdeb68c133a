//! An MCP server through which a coding agent has the panel review its work. It is a front end with fewer rights than
//! a person: of the engine's commands it sends only `Chat`, and it starts no plan that needs the user's word.

mod answers;
mod error;
mod inquiry;
mod progress;
mod purse;
mod reach;
mod reviews;
mod run;
mod server;
mod tools;
mod untrusted;

pub use error::ServeError;
pub use reviews::Setup;
pub use server::serve;

/// Teaches an agent when to ask for a review, and what to make of one.
pub const SKILL: &str = include_str!("../../assets/skill/SKILL.md");
