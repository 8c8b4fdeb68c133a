//! Chooses the lenses of a deep review from what the change is like.

use std::collections::HashSet;

use crate::git::{Change, LineKind};

pub const PERSONAS: [&str; 3] = ["blunt", "sceptic", "antagonist"];

const SECURITY: &str =
    "auth login password token secret session cookie permission crypto sql exec eval sanitize escape";
const CONCURRENCY: &str =
    "lock mutex rwlock atomic thread spawn await async chan goroutine synchronized semaphore transaction";
const COMPATIBILITY: &str = "migration migrations migrate schema proto api serialize deserialize deprecated version";
const PERFORMANCE: &str = "cache query select index batch buffer pool alloc bench";

/// The words of the changed lines and paths, and how many lines those are.
fn vocabulary(change: &Change) -> (HashSet<String>, usize) {
    let changed = || change.reviewable().flat_map(|file| file.lines()).filter(|line| line.kind != LineKind::Context);
    let texts = changed().map(|line| &line.text).chain(change.reviewable().map(|file| &file.path));
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_ascii_alphabetic())).map(str::to_ascii_lowercase);
    (words.collect(), changed().count())
}

/// Security is always among them. A touched risk path lowers the bar for the rest.
pub fn called_for(change: &Change, touches_risk_path: bool) -> Vec<&'static str> {
    let (words, lines) = vocabulary(change);
    let weight = if touches_risk_path { lines * 4 } else { lines };
    let mentions = |signs: &str| signs.split(' ').any(|sign| words.contains(sign));
    [
        ("security", true),
        ("concurrency", mentions(CONCURRENCY)),
        ("compatibility", mentions(COMPATIBILITY) || weight >= 200),
        ("performance", mentions(PERFORMANCE) || weight >= 200),
        ("tests", weight >= 50),
        ("architecture", weight >= 400 || change.reviewable().count() >= 10),
    ]
    .into_iter()
    .filter_map(|(lens, is_called_for)| is_called_for.then_some(lens))
    .collect()
}

/// How many signs of risky code a path or a line holds.
pub fn risk_signs(text: &str) -> usize {
    static SIGN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let signs = [SECURITY, CONCURRENCY, COMPATIBILITY].join(" ").replace(' ', "|");
        regex::Regex::new(&format!(r"(?-u)\b(?:{signs})")).expect("a valid pattern")
    });
    SIGN.find_iter(text).count()
}
