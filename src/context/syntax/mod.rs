//! The definitions in a source file, and the places where it uses a name.

mod grammar;
mod heuristic;
mod mention;
mod naming;
mod outline;
mod tree;

pub use mention::{Access, Mention, has_any, identifiers, mentions_any};
pub use outline::{Definition, Outline, SymbolKind, is_comment, symbol_digests};
