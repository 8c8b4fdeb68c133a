//! Runs the target that `FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

use magpie_tui::fuzz::{Property, TARGETS};

static PROPERTY: LazyLock<Property> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target");
    TARGETS.iter().find(|(name, _)| *name == wanted).expect("one of the targets in src/fuzz.rs").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| PROPERTY(input));
