//! Local models open their text with `<think>…</think>`. That is reasoning, and a block drafted in it is no finding.

use crate::providers::Delta;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct ThinkTags {
    place: Place,
    /// What may turn out to be the start of a tag.
    held: String,
}

#[derive(Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Inside,
    Past,
}

impl ThinkTags {
    pub fn push(&mut self, piece: &str) -> Vec<Delta> {
        self.held += piece;
        if self.place == Place::Start {
            let start = self.held.trim_start();
            match start.strip_prefix(OPEN) {
                Some(rest) => (self.held, self.place) = (rest.to_owned(), Place::Inside),
                None if OPEN.starts_with(start) => return Vec::new(),
                None => self.place = Place::Past,
            }
        }
        let mut deltas = Vec::new();
        if self.place == Place::Inside {
            let Some((thought, rest)) = self.held.split_once(CLOSE) else {
                let tag = self.held.rfind('<').filter(|at| CLOSE.starts_with(&self.held[*at..]));
                return vec![Delta::Reasoning(self.held.drain(..tag.unwrap_or(self.held.len())).collect())];
            };
            deltas.push(Delta::Reasoning(thought.to_owned()));
            (self.held, self.place) = (rest.to_owned(), Place::Past);
        }
        deltas.extend(self.flush());
        deltas
    }

    pub fn flush(&mut self) -> Option<Delta> {
        let held = Some(std::mem::take(&mut self.held)).filter(|held| !held.is_empty())?;
        Some(if self.place == Place::Inside { Delta::Reasoning(held) } else { Delta::Text(held) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_think_tag_is_reasoning_wherever_the_stream_is_cut() {
        for (whole, reasoning, text) in [
            ("\n<think>a < 文</think>b</think>", "a < 文", "b</think>"),
            ("<think>never closed </th", "never closed </th", ""),
            ("a <think>b</think>", "", "a <think>b</think>"),
            ("<done/>", "", "<done/>"),
            ("<th", "", "<th"),
        ] {
            for (cut, _) in whole.char_indices() {
                let (mut tags, mut seen) = (ThinkTags::default(), [String::new(), String::new()]);
                let deltas = [tags.push(&whole[..cut]), tags.push(&whole[cut..]), Vec::from_iter(tags.flush())];
                for delta in deltas.concat() {
                    match delta {
                        Delta::Reasoning(piece) => seen[0] += &piece,
                        Delta::Text(piece) => seen[1] += &piece,
                        other => panic!("{other:?}"),
                    }
                }
                assert_eq!(seen, [reasoning, text], "cut at {cut}");
            }
        }
    }
}
