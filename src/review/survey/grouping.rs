//! Turns a model's folders and globs into features in which each file stands exactly once, whatever the model wrote.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use super::{Feature, folders, key_of};
use crate::git::Change;
use crate::text::{count, markdown, one_line, truncate};

/// The feature of the files that fit no other.
pub const REMAINDER: &str = "Other files";
const MAX_FEATURES: usize = 100;
const MAX_GLOBS: usize = 1000;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A grouping as its author wrote it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub features: Vec<ProposedFeature>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProposedFeature {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// Folders, files and globs.
    pub paths: Vec<String>,
}

pub struct Grouping {
    pub features: Vec<Feature>,
    pub corrections: Vec<String>,
}

/// One of a feature's paths.
struct Pattern<'a> {
    text: &'a str,
    feature: usize,
    has_matched: bool,
}

impl Pattern<'_> {
    /// The more of a path it spells out, the better its claim.
    fn precision(&self) -> usize {
        self.text.chars().filter(|c| !WILDCARDS.contains(c) && *c != '/').count()
    }
}

/// Finds the patterns that cover a file, in time that does not grow with the number of plain paths.
struct Matcher<'a> {
    plain: HashMap<&'a str, Vec<usize>>,
    globs: GlobSet,
    /// The pattern that each glob is.
    of_globs: Vec<usize>,
}

impl<'a> Matcher<'a> {
    fn new(patterns: &[Pattern<'a>]) -> Self {
        let (mut plain, mut globs, mut of_globs) = (HashMap::<_, Vec<_>>::new(), GlobSetBuilder::new(), Vec::new());
        for (place, Pattern { text, .. }) in patterns.iter().enumerate() {
            // A real folder can be named `[id]`, so every pattern is tried as a plain path too.
            plain.entry(*text).or_default().push(place);
            if text.contains(WILDCARDS)
                && of_globs.len() < MAX_GLOBS
                && let Ok(glob) = GlobBuilder::new(text).literal_separator(true).build()
            {
                globs.add(glob);
                of_globs.push(place);
            }
        }
        Self { plain, globs: globs.build().unwrap_or_default(), of_globs }
    }

    fn covering(&self, path: &str) -> Vec<usize> {
        let mut places = Vec::new();
        for path in std::iter::once(path).chain(folders::above(path)) {
            places.extend(self.plain.get(path).into_iter().flatten());
            places.extend(self.globs.matches(path).into_iter().map(|glob| self.of_globs[glob]));
        }
        places
    }
}

impl Proposal {
    /// The error is for the model.
    pub fn read(answer: &str) -> Result<Self, String> {
        let json = markdown::last_code_block(answer).unwrap_or_else(|| answer.to_owned());
        let start = json.find('{').ok_or("its reply holds no JSON object")?;
        Self::deserialize(&mut serde_json::Deserializer::from_str(&json[start..])).map_err(|error| error.to_string())
    }

    /// `None` if it covers no file at all.
    pub fn check(&self, change: &Change) -> Option<Grouping> {
        let (mut features, mut patterns) = self.spread();
        let matcher = Matcher::new(&patterns);
        let (mut doubled, mut dropped) = (Vec::new(), Vec::new());
        for (index, file) in folders::members(change) {
            let covering = matcher.covering(&file.path);
            covering.iter().for_each(|place| patterns[*place].has_matched = true);
            let claims = || covering.iter().map(|place| (patterns[*place].precision(), patterns[*place].feature));
            match claims().max_by_key(|(precision, feature)| (*precision, Reverse(*feature))) {
                Some((best, home)) => {
                    features[home].files.push(index);
                    doubled.extend(claims().any(|claim| claim.0 == best && claim.1 != home).then_some(&*file.path));
                }
                None => dropped.push(index),
            }
        }
        if features.iter().all(|feature| feature.files.is_empty()) {
            return None;
        }
        rehome(change, &dropped, &mut features);
        features.retain(|feature| !feature.files.is_empty());
        for feature in &mut features {
            feature.files.sort_unstable();
            feature.lines = feature.files.iter().map(|file| u64::from(change.files[*file].added)).sum();
        }

        let invented = patterns.iter().filter(|pattern| !pattern.has_matched).map(|pattern| pattern.text).collect();
        let dropped = dropped.iter().map(|file| &*change.files[*file].path).collect();
        let corrections = [
            (invented, "named", "path", "with no file to read (now dropped)"),
            (doubled, "put", "file", "in several features (now in the first)"),
            (dropped, "left out", "file", "(now with the nearest feature, or else in Other files)"),
        ];
        Some(Grouping { features, corrections: corrections.into_iter().filter_map(correction).collect() })
    }

    /// Features of one name become one.
    fn spread(&self) -> (Vec<Feature>, Vec<Pattern<'_>>) {
        let (mut features, mut patterns) = (Vec::new(), Vec::new());
        for ProposedFeature { name, description, paths } in self.features.iter().take(MAX_FEATURES) {
            let feature = place_of(&mut features, &truncate(one_line(name).trim(), 60), description);
            let texts = paths.iter().map(|path| path.trim().trim_start_matches("./").trim_matches('/'));
            let texts = texts.map(|text| if matches!(text, "" | ".") { "**" } else { text });
            patterns.extend(texts.map(|text| Pattern { text, feature, has_matched: false }));
        }
        (features, patterns)
    }
}

/// Adds the feature if there is none of that name.
fn place_of(features: &mut Vec<Feature>, name: &str, description: &str) -> usize {
    let name = if key_of(name).is_empty() { REMAINDER } else { name };
    features.iter().position(|feature| feature.key() == key_of(name)).unwrap_or_else(|| {
        let description = truncate(one_line(description).trim(), 200).into_owned();
        features.push(Feature { name: name.to_owned(), description, ..Feature::default() });
        features.len() - 1
    })
}

/// Puts each file in the feature that has most of the nearest folder above it.
fn rehome(change: &Change, dropped: &[usize], features: &mut Vec<Feature>) {
    let mut shares = HashMap::<&str, BTreeMap<usize, usize>>::new();
    for (place, feature) in features.iter().enumerate() {
        for folder in feature.files.iter().flat_map(|file| folders::above(&change.files[*file].path)) {
            *shares.entry(folder).or_default().entry(place).or_default() += 1;
        }
    }
    let remainder = place_of(features, REMAINDER, "");
    for file in dropped {
        let nearest = folders::above(&change.files[*file].path).find_map(|folder| shares.get(folder));
        let largest = nearest.and_then(|shares| shares.iter().min_by_key(|(_, files)| Reverse(**files)));
        features[largest.map_or(remainder, |(place, _)| *place)].files.push(*file);
    }
}

fn correction((paths, verb, noun, outcome): (Vec<&str>, &str, &str, &str)) -> Option<String> {
    const NAMED: usize = 5;
    let named: Vec<_> = paths.iter().take(NAMED).map(|path| truncate(&one_line(path), 100).into_owned()).collect();
    let more = if paths.len() > NAMED { format!(" and {} more", paths.len() - NAMED) } else { String::new() };
    (!paths.is_empty())
        .then(|| format!("The grouping {verb} {} {outcome}: {}{more}.", count(paths.len(), noun), named.join(", ")))
}
