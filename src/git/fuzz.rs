//! What must hold of a patch, whatever it says.

use super::ChangedFile;
use super::patch::PatchReader;

/// A patch reads the same with either line end, and no line of a hunk is made up.
pub fn diffs(input: &[u8]) {
    let lines: Vec<_> = input.split(|byte| *byte == b'\n').collect();
    let files = read(input);
    assert_eq!(files, read(&lines.join(&b"\r\n"[..])));
    for file in files.iter().flatten() {
        let count = |sign| lines.iter().filter(|line| line.first() == Some(&sign)).count();
        assert!(!file.path.is_empty() && file.added as usize <= count(b'+') && file.removed as usize <= count(b'-'));
    }
}

fn read(patch: &[u8]) -> Option<Vec<ChangedFile>> {
    let mut reader = PatchReader::new(patch).ok()?;
    std::iter::from_fn(|| reader.next_file().transpose()).map(|patch| Some(patch.ok()?.file)).collect()
}
