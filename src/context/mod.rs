//! What a reviewer should know beyond the diff, found without a model: the code around a change, and the
//! repository's own rules.
//!
//! Symbols are matched by name, not by type, so a caller is a strong hint and never a proof.

mod callers;
mod docs;
mod facts;
mod gather;
mod history;
mod impact;
mod lookup;
mod paths;
mod pointers;
mod rules;
mod syntax;
mod target;
mod touched;
mod trail;

pub use facts::{Caller, Context, Doc, Module, Place, RelatedCommit, SymbolEdit, TouchedSymbol};
pub use gather::gather;
pub use history::history;
pub use lookup::find_symbol;
pub use paths::is_test;
pub use rules::Rules;
pub use syntax::{SymbolKind, mentions_any, symbol_digests};
