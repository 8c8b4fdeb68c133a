//! What the model that suggests edits to the rules is asked.

use serde::Serialize;

use super::brief::{json, labelled, paragraphs};
use crate::config::{RepoConfig, Severity};
use crate::text::{secrets, truncate};

pub const SYSTEM: &str = include_str!("../../../assets/prompts/tune.md");
const MAX_TEXT: usize = 400;
const MAX_GUIDANCE: usize = 16_000;

pub struct Triaged<'a> {
    /// The same for the findings of one change.
    pub change: usize,
    pub outcome: &'static str,
    pub reason: Option<&'a str>,
    pub severity: Severity,
    pub path: Option<&'a str>,
    pub code: Option<&'a str>,
    pub title: &'a str,
    pub body: &'a str,
}

/// Of the finding at this place in the list.
pub fn id_of(place: usize) -> String {
    format!("T{}", place + 1)
}

pub fn question<'a>(settings: &RepoConfig, other_rules: &str, findings: impl Iterator<Item = Triaged<'a>>) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        id: String,
        change: usize,
        outcome: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
        severity: Severity,
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        code: Option<String>,
        says: String,
    }
    let short = |text: &str| truncate(&secrets::mask(text), MAX_TEXT).into_owned();
    let line = |(place, Triaged { change, outcome, reason, severity, path, code, title, body })| {
        let (reason, code, says) = (reason.map(short), code.map(short), short(&format!("{title}\n{body}")));
        json(&Line { id: id_of(place), change, outcome, reason, severity, path, code, says })
    };
    let guidance = settings.guidance.as_deref().unwrap_or_default().replace("\r\n", "\n");
    let risks: Vec<_> = settings
        .risks
        .iter()
        .map(|risk| format!("{}: {}", json(&risk.paths.written()), json(&risk.questions)))
        .collect();
    paragraphs([
        &format!("The guidance, as a JSON string\n{}", json(&truncate(&secrets::mask(guidance.trim()), MAX_GUIDANCE))),
        &labelled("Risk paths and their questions", &secrets::mask(&risks.join("\n"))),
        &labelled("Other rule files", &secrets::mask(other_rules)),
        &labelled("Findings", &findings.enumerate().map(line).collect::<Vec<_>>().join("\n")),
    ])
}
