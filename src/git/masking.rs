//! Masks the keys in a file's diff, and notes those that the change adds.

use std::collections::HashSet;

use super::objects::Objects;
use super::patch::FilePatch;
use super::{AddedKey, ChangedFile, LineKind, Side};
use crate::text::secrets;

pub(super) fn mask_keys(patch: &mut FilePatch, objects: &Objects) {
    // A hunk can start in the middle of a private key, where only the whole file shows what it is.
    let needs_whole_file = patch.file.lines().any(|line| secrets::resembles_key_body(&line.text));
    let [old, new] = [(Side::Old, patch.old_blob), (Side::New, patch.new_blob)].map(|(side, blob)| {
        match blob.filter(|_| needs_whole_file).and_then(|blob| objects.bytes(blob).ok()) {
            Some(bytes) => SideText { text: String::from_utf8_lossy(&bytes).into_owned(), numbers: None },
            None => SideText::of_hunks(&patch.file, side),
        }
    });

    let known: HashSet<&str> = secrets::find(&old.text).into_iter().map(|key| &old.text[key.range]).collect();
    let (mut row, mut counted_to, mut added) = (0, 0, Vec::new());
    for key in secrets::find(&new.text) {
        row += new.text[counted_to..key.range.start].matches('\n').count();
        counted_to = key.range.start;
        if key.worth_reporting && !known.contains(&new.text[key.range]) {
            added.push((new.number(row), key.format));
        }
    }

    old.mask(&mut patch.file, Side::Old);
    new.mask(&mut patch.file, Side::New);
    for hunk in &mut patch.file.hunks {
        hunk.heading = safe_heading(&hunk.heading);
    }
    patch.file.added_keys = (patch.file.lines().filter(|line| line.kind == LineKind::Added))
        .filter_map(|line| {
            let at = added.binary_search_by_key(&line.new, |(number, _)| *number).ok()?;
            Some(AddedKey { line: line.clone(), format: added[at].1.to_owned() })
        })
        .collect();
}

/// Git takes a heading from any line and cuts it at 80 bytes, so it can hold part of a key, which matches no format.
fn safe_heading(heading: &str) -> String {
    let whole_words = match heading.rsplit_once(' ') {
        Some((whole_words, _)) if heading.len() > 75 => whole_words,
        Some(_) if !secrets::resembles_key_body(heading) => heading,
        _ => "",
    };
    secrets::mask(whole_words).into_owned()
}

/// One side of a file: all of it, or only the lines with these numbers.
struct SideText {
    text: String,
    numbers: Option<Vec<u32>>,
}

impl SideText {
    fn of_hunks(file: &ChangedFile, side: Side) -> Self {
        let (numbers, lines): (Vec<_>, Vec<_>) =
            file.lines().filter_map(|line| Some((line.number(side)?, line.text.as_str()))).unzip();
        Self { text: lines.join("\n"), numbers: Some(numbers) }
    }

    fn number(&self, row: usize) -> u32 {
        self.numbers.as_ref().map_or(row as u32 + 1, |numbers| numbers[row])
    }

    fn mask(&self, file: &mut ChangedFile, side: Side) {
        let std::borrow::Cow::Owned(masked) = secrets::mask(&self.text) else {
            return;
        };
        let rows: Vec<&str> = masked.lines().collect();
        let lines = file.hunks.iter_mut().flat_map(|hunk| &mut hunk.lines);
        for (position, (number, line)) in lines.filter_map(|line| Some((line.number(side)?, line))).enumerate() {
            let row = if self.numbers.is_some() { position } else { (number as usize).saturating_sub(1) };
            if let Some(text) = rows.get(row).filter(|text| text.contains(secrets::MASK)) {
                line.text = (*text).to_owned();
            }
        }
    }
}
