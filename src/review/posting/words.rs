//! The fixed words of what we post, in the language that the user asked for.

use std::fmt::{self, Display};

use serde::Deserialize;

use crate::review::{Status, Verdict};

const ENGLISH: &str = include_str!("../../../assets/words/en.toml");
const SIMPLIFIED_CHINESE: &str = include_str!("../../../assets/words/zh-Hans.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub review_of: Phrase,
    pub threads_intro: Phrase,
    pub block: Phrase,
    pub pass: Phrase,
    pub incomplete: Phrase,
    pub empty: Phrase,
    pub reviewing: Phrase,
    pub no_findings: Phrase,
    pub files_reviewed: Phrase,
    pub skipped: Phrase,
    pub unreviewed: Phrase,
    pub cost: Phrase,
    pub head_moved: Phrase,
    pub unfinished: Phrase,
    pub unvouched: Phrase,
    pub seats_failed: Phrase,
    pub budget_spent: Phrase,
    pub failed: Phrase,
    pub out_of_time: Phrase,
    pub crashed: Phrase,
    pub unreviewable: Phrase,
    pub on_our_side: Phrase,
    pub how_to_retry: Phrase,
    pub unreviewed_files: Phrase,
    pub skipped_files: Phrase,
    pub in_threads: Phrase,
    pub without_thread: Phrase,
    pub lesser: Phrase,
    pub lifted: Phrase,
    pub lifted_by: Phrase,
    pub the_reviewer: Phrase,
    pub fixed_count: Phrase,
    pub refuted_count: Phrase,
    pub dismissed_count: Phrase,
    pub withheld_count: Phrase,
    pub more: Phrase,
    pub notes: Phrase,
    pub panel: Phrase,
    pub raised_by: Phrase,
    pub confirmed: Phrase,
    pub unchecked: Phrase,
    pub disputed: Phrase,
    pub refuted: Phrase,
    pub question: Phrase,
    pub pre_existing: Phrase,
    pub misquoted: Phrase,
    pub whole_change: Phrase,
    pub objection: Phrase,
    pub suggested_fix: Phrase,
    pub repeated: Phrase,
    pub key_removed: Phrase,
    pub reproduced: Phrase,
    pub proof: Phrase,
    pub no_proof: Phrase,
    pub predicted_failure: Phrase,
    pub predicted_hang: Phrase,
    pub on_head: Phrase,
    pub on_base: Phrase,
    pub on_fixed: Phrase,
    pub on_control: Phrase,
    pub run_passed: Phrase,
    pub run_as_predicted: Phrase,
    pub run_otherwise: Phrase,
    pub run_unclear: Phrase,
    pub head_output: Phrase,
    pub closed_as_fixed: Phrase,
    pub closed_as_dismissed: Phrase,
    pub quiz: Phrase,
    pub quiz_how: Phrase,
    pub quiz_passed: Phrase,
    pub right: Phrase,
    pub partly_right: Phrase,
    pub wrong: Phrase,
}

#[derive(Deserialize)]
pub struct Phrase(String);

impl Phrase {
    /// Fills its gaps in order.
    pub fn with(&self, values: &[&dyn Display]) -> String {
        let values = values.iter().map(ToString::to_string).chain([String::new()]);
        self.0.split("{}").zip(values).map(|(text, value)| format!("{text}{value}")).collect()
    }
}

impl Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Words {
    /// English, unless we have the language.
    pub fn of(language: Option<&str>) -> Self {
        let name = language.unwrap_or_default().trim().to_lowercase().replace('_', "-");
        let holds = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let is_chinese = name == "zh" || holds(&["zh-", "chinese", "mandarin", "中文", "汉语", "简体"]);
        let is_traditional = holds(&["-tw", "-hk", "hant", "traditional", "繁"]);
        let words = if is_chinese && !is_traditional { SIMPLIFIED_CHINESE } else { ENGLISH };
        toml::from_str(words).expect("the embedded words are complete")
    }

    pub fn verdict(&self, verdict: Verdict) -> &Phrase {
        match verdict {
            Verdict::Block => &self.block,
            Verdict::Empty => &self.empty,
            Verdict::Incomplete => &self.incomplete,
            Verdict::Pass | Verdict::Done => &self.pass,
        }
    }

    pub fn status(&self, status: Status) -> &Phrase {
        match status {
            Status::Confirmed => &self.confirmed,
            Status::Unchecked => &self.unchecked,
            Status::Disputed => &self.disputed,
            Status::Refuted => &self.refuted,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_is_known_by_its_usual_names() {
        for name in ["zh", "zh_CN", "Simplified Chinese", "简体中文"] {
            assert_eq!(Words::of(Some(name)).files_reviewed.with(&[&1, &2]), "已评审 1/2 个文件", "{name}");
        }
        assert_eq!(Words::of(Some("zh-TW")).files_reviewed.with(&[&1, &2]), "files reviewed: 1 of 2");
    }

    #[test]
    fn every_language_has_the_same_gaps() {
        let gaps = |words: &str| {
            let table: toml::Table = toml::from_str(words).unwrap();
            table.into_iter().map(|(key, text)| (key, text.to_string().matches("{}").count())).collect::<Vec<_>>()
        };
        assert_eq!(gaps(ENGLISH), gaps(SIMPLIFIED_CHINESE));
    }
}
