//! What must hold of each parser for any input. `scripts/fuzz.sh` searches for an input that breaks it, and the tests
//! replay those in `tests/fixtures/fuzz`.

use crate::{cli, forge, git, providers, review};

/// Panics if it does not hold.
pub type Property = fn(&[u8]);

pub const TARGETS: [(&str, Property); 6] = [
    ("blocks", review::fuzz::blocks),
    ("diffs", git::fuzz::diffs),
    ("markers", review::fuzz::markers),
    ("sessions", cli::fuzz::sessions),
    ("streams", providers::fuzz::streams),
    ("urls", forge::fuzz::urls),
];

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn every_kept_input_is_read_as_it_should_be() {
        for (name, property) in super::TARGETS {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/fuzz").join(name);
            for entry in folder.read_dir().unwrap() {
                let path = entry.unwrap().path();
                println!("{}", path.display());
                property(&std::fs::read(path).unwrap());
            }
        }
    }
}
