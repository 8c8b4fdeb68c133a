//! Making foreign text safe to show, send and store.

mod clean;
pub mod comment;
mod digest;
mod language;
pub mod markdown;
pub mod secrets;
mod words;

pub use clean::{for_terminal, one_line, truncate, truncate_start, without_controls};
pub use digest::Digest;
pub use language::{Language, LanguageKind};
pub use words::{count, dollars, nearest, root_cause, tokens};
