//! Matches typed words against names, with letters left out.

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Matcher, Utf32Str};

pub(super) struct Fuzzy {
    words: Vec<Atom>,
    matcher: Matcher,
    letters: Vec<char>,
}

impl Fuzzy {
    pub fn new(query: &str) -> Self {
        let atom = |word| Atom::new(word, CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy, false);
        Self { words: query.split_whitespace().map(atom).collect(), matcher: Matcher::default(), letters: Vec::new() }
    }

    /// `None` unless each word is in one of `texts`.
    pub fn score(&mut self, texts: &[&str]) -> Option<u32> {
        let Self { words, matcher, letters } = self;
        let best =
            |word: &Atom| texts.iter().filter_map(|text| word.score(Utf32Str::new(text, letters), matcher)).max();
        words.iter().map(best).map(|score| score.map(u32::from)).sum()
    }

    /// In characters.
    pub fn places(&mut self, text: &str) -> Vec<usize> {
        let (text, mut places) = (Utf32Str::new(text, &mut self.letters), Vec::new());
        self.words.iter().for_each(|word| _ = word.indices(text, &mut self.matcher, &mut places));
        places.into_iter().map(|place| place as usize).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_must_be_in_some_text_and_places_count_characters() {
        assert!(Fuzzy::new("crt ada").score(&["Fix the cart", "ada"]).is_some());
        assert_eq!(Fuzzy::new("crt bo").score(&["Fix the cart", "ada"]), None);
        assert_eq!(Fuzzy::new("文a").places("é/文-a"), [2, 4]);
    }
}
