//! Decides which reports are of one problem, from their words and where they point. No model is asked.
//!
//! Reports are compared by the cosine of their TF-IDF vectors, and a group by the average over its pairs.
//! A wrong merge hides a bug and a missed one only repeats it, so doubt goes against merging.

use std::collections::{BTreeMap, BTreeSet};

use super::{Claim, FindingId, Report};

/// While reports are still coming, the weights of words are rough, so only a clear match joins.
const JOIN_AT_ONCE: f64 = 0.45;
const JOIN_AT_THE_END: f64 = 0.19;
/// An author that wrote two reports most likely meant two things.
const SAME_AUTHOR: f64 = -0.15;
const SAME_LINES: f64 = 0.05;
const OTHER_LINES: f64 = -0.15;
/// Further apart, the same words describe the same mistake made twice.
const MAX_LINES_APART: u32 = 30;

const STOP_WORDS: &str = "a an and are as at be because been but by can could do does for from has have if in instead \
    into is it its may might no not of on or should so than that the their then there this to was when where which \
    while will with without would";

#[derive(Default)]
pub struct Merger {
    seen: Vec<Seen>,
    /// How many reports hold each word.
    spread: BTreeMap<String, u32>,
}

struct Seen {
    finding: FindingId,
    report: Report,
    words: BTreeMap<String, u32>,
}

type Vector<'a> = BTreeMap<&'a str, f64>;

impl Merger {
    /// Whether its author has said exactly this before, as happens when a call is retried.
    pub fn repeats(&self, report: &Report) -> bool {
        let gist = |report: &'_ Report| (report.by, report.claim.severity, report.location());
        let says_the_same =
            |seen: &&Seen| seen.report.claim.title == report.claim.title && seen.report.claim.body == report.claim.body;
        self.seen.iter().filter(says_the_same).any(|seen| gist(&seen.report) == gist(report))
    }

    /// The finding that `report` belongs to, if there is one.
    pub fn home_of(&self, report: &Report) -> Option<FindingId> {
        let words = words_of(&report.claim);
        let vector = self.vector(&words);
        let (mut scores, mut barred) = (BTreeMap::<_, Vec<f64>>::new(), BTreeSet::new());
        for seen in &self.seen {
            match closeness(report, &seen.report) {
                Some(closeness) => {
                    scores.entry(seen.finding).or_default().push(closeness + cosine(&vector, &self.vector(&seen.words)))
                }
                None => drop(barred.insert(seen.finding)),
            }
        }
        let open = scores.into_iter().rev().filter(|(id, _)| !barred.contains(id));
        let averages = open.map(|(id, scores)| (id, scores.iter().sum::<f64>() / scores.len() as f64));
        averages.filter(|(_, score)| *score >= JOIN_AT_ONCE).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }

    pub fn add(&mut self, finding: FindingId, report: &Report) {
        let words = words_of(&report.claim);
        for word in words.keys() {
            *self.spread.entry(word.clone()).or_default() += 1;
        }
        self.seen.push(Seen { finding, report: report.clone(), words });
    }

    /// With every report in: the findings to fold, each with the lower id that it goes under.
    pub fn settle(&mut self) -> Vec<(FindingId, FindingId)> {
        let vectors: Vec<_> = self.seen.iter().map(|seen| self.vector(&seen.words)).collect();
        let mut sizes = BTreeMap::<FindingId, usize>::new();
        // For each two findings, the sum of their reports' scores and how many pairs could be scored.
        let mut links = BTreeMap::<(FindingId, FindingId), (f64, usize)>::new();
        let link = |links: &mut BTreeMap<_, (f64, usize)>, a: FindingId, b: FindingId, (sum, pairs)| {
            if a != b {
                let link = links.entry((a.min(b), a.max(b))).or_default();
                *link = (link.0 + sum, link.1 + pairs);
            }
        };
        for (at, a) in self.seen.iter().enumerate() {
            *sizes.entry(a.finding).or_default() += 1;
            for (b, vector) in self.seen[..at].iter().zip(&vectors) {
                if let Some(closeness) = closeness(&a.report, &b.report) {
                    link(&mut links, a.finding, b.finding, (closeness + cosine(&vectors[at], vector), 1));
                }
            }
        }
        let mut folds = Vec::new();
        loop {
            let whole = links.iter().filter(|((a, b), (_, pairs))| *pairs == sizes[a] * sizes[b]);
            let averages = whole.map(|(ids, (sum, pairs))| (*ids, sum / *pairs as f64));
            let Some(((into, id), _)) =
                averages.filter(|(_, score)| *score >= JOIN_AT_THE_END).max_by(|a, b| a.1.total_cmp(&b.1))
            else {
                break;
            };
            let moved: Vec<_> = links.extract_if(.., |(a, b), _| *a == id || *b == id).collect();
            for ((a, b), scores) in moved {
                link(&mut links, into, if a == id { b } else { a }, scores);
            }
            sizes.insert(into, sizes[&into] + sizes[&id]);
            folds.push((id, into));
        }
        for (id, into) in &folds {
            self.seen.iter_mut().filter(|seen| seen.finding == *id).for_each(|seen| seen.finding = *into);
        }
        folds
    }

    fn vector<'a>(&self, words: &'a BTreeMap<String, u32>) -> Vector<'a> {
        let rarity = |word| {
            1.0 + (f64::from(1 + self.seen.len() as u32) / f64::from(1 + self.spread.get(word).unwrap_or(&0))).ln()
        };
        let weights: Vector =
            words.iter().map(|(word, n)| (word.as_str(), (1.0 + f64::from(*n).ln()) * rarity(word))).collect();
        let length = weights.values().map(|weight| weight * weight).sum::<f64>().sqrt();
        weights.into_iter().map(|(word, weight)| (word, weight / length)).collect()
    }
}

/// Whether two claims about the same code could be one: a low bar, which about a quarter of different faults pass too.
pub fn resemble(one: &Claim, other: &Claim) -> bool {
    share_of_words(one, other) >= 0.2
}

/// Whether two claims about the same code are surely one. A heavy rewording fails this.
pub fn say_the_same(one: &Claim, other: &Claim) -> bool {
    share_of_words(one, other) >= 0.4
}

/// For claims that quote different code, their titles must agree too.
pub fn name_one_fault(one: &Claim, other: &Claim) -> bool {
    let [ours, theirs] = [one, other].map(|claim| Claim { body: String::new(), quote: None, ..claim.clone() });
    say_the_same(&ours, &theirs) && say_the_same(one, other)
}

fn share_of_words(one: &Claim, other: &Claim) -> f64 {
    if one.title == other.title {
        return 1.0;
    }
    // Any two claims about a line use its names.
    let names = words_in(one.quote.as_deref().unwrap_or_default());
    let [ours, theirs] = [one, other]
        .map(|claim| words_of(claim).into_keys().filter(|word| !names.contains_key(word)).collect::<BTreeSet<_>>());
    ours.intersection(&theirs).count() as f64 / ours.len().min(theirs.len()).max(1) as f64
}

fn cosine(a: &Vector, b: &Vector) -> f64 {
    a.iter().filter_map(|(word, weight)| Some(weight * b.get(word)?)).sum()
}

/// What two reports' authors and places add to their likeness, or `None` if they rule a merge out.
fn closeness(a: &Report, b: &Report) -> Option<f64> {
    let author = if a.by == b.by { SAME_AUTHOR } else { 0.0 };
    let place = match ((&a.claim.path, &a.anchor), (&b.claim.path, &b.anchor)) {
        ((Some(one), _), (Some(other), _)) if one != other => return None,
        ((_, Some(one)), (_, Some(other))) => {
            match one.line.max(other.line).saturating_sub(one.end_line.min(other.end_line)) {
                // Two faults on one line share its names, so being there earns little.
                0 if a.by != b.by => SAME_LINES,
                0 => OTHER_LINES,
                apart if apart <= MAX_LINES_APART && a.by != b.by => OTHER_LINES,
                _ => return None,
            }
        }
        _ if a.by == b.by && a.claim.quote != b.claim.quote => return None,
        ((one, _), (other, _)) if one != other => OTHER_LINES,
        _ => 0.0,
    };
    Some(author + place)
}

/// A title mostly repeats its body, so it adds only the words that the body lacks.
fn words_of(claim: &Claim) -> BTreeMap<String, u32> {
    words_in(&claim.title).into_iter().chain(words_in(&claim.body)).collect()
}

fn words_in(text: &str) -> BTreeMap<String, u32> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in text.chars() {
        // Identifiers come apart into words. Chinese and Japanese have no blanks, so each two characters are a word.
        let is_ideograph = |c: char| c >= '\u{3040}' && c.is_alphabetic();
        if is_ideograph(c) {
            spaced.extend(if is_ideograph(previous) { [' ', previous, c, ' '] } else { [' '; 4] });
        } else if c.is_uppercase() && (previous.is_lowercase() || previous.is_numeric()) {
            spaced.extend([' ', c]);
        } else {
            spaced.push(c);
        }
        previous = c;
    }
    let mut words = BTreeMap::new();
    for word in spaced.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        if word.len() > 1 && !STOP_WORDS.split(' ').any(|stop| stop == word) {
            *words.entry(stem(word).to_owned()).or_default() += 1;
        }
    }
    words
}

fn stem(word: &str) -> &str {
    ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3))
        .unwrap_or(word)
}
