//! `stats`, from saved sessions. `forges/stats.rs` has what it reads on a forge.

mod known_panel;
mod sessions;

use crate::support::{Outcome, Scratch};

fn stats(scratch: &Scratch, args: &[&str]) -> Outcome {
    scratch.run(&[&["stats", "--format", "json"], args].concat())
}
