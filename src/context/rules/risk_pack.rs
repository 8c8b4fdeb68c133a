//! The risk areas of `.mcode-review.json`. Its other keys configure another tool.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::loading::Fault;
use super::rule::{Priority, Rule, Scope};

#[derive(Deserialize)]
struct Pack {
    risk_areas: Option<Vec<RiskArea>>,
}

#[derive(Deserialize)]
struct RiskArea {
    globs: Vec<String>,
    questions: Option<Wording>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Wording {
    Text(String),
    List(Vec<Wording>),
    ByLanguage(BTreeMap<String, Wording>),
}

impl Wording {
    /// In English where there is a choice, as the rest of the prompt is.
    fn into_lines(self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text],
            Self::List(items) => items.into_iter().flat_map(Self::into_lines).collect(),
            Self::ByLanguage(mut versions) => versions
                .remove("en")
                .or_else(|| versions.into_values().next())
                .map(Self::into_lines)
                .unwrap_or_default(),
        }
    }
}

pub fn rules(path: &str, json: &str) -> Result<Vec<Rule>, Fault> {
    let areas = serde_json::from_str::<Pack>(json)?.risk_areas.unwrap_or_default();
    let rules = areas.into_iter().map(|area| {
        let text = questions(&area.questions.map(Wording::into_lines).unwrap_or_default());
        Ok(Rule::new(path, Scope::globs("", &area.globs)?, Priority::Settings, &text))
    });
    rules.collect()
}

/// The text of a risk path's rule. Empty if it asks nothing.
pub fn questions(questions: &[String]) -> String {
    if questions.is_empty() {
        return String::new();
    }
    format!("The change touches a risk path. Consider each question:\n- {}", questions.join("\n- "))
}
