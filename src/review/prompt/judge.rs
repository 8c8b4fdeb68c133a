//! What the judge of an evaluation is asked. Users cannot replace it, so that their figures can be compared.

use serde::Serialize;

use super::brief::{json, labelled, paragraphs};
use crate::review::Report;
use crate::text::{secrets, truncate};

pub const SYSTEM: &str = include_str!("../../../assets/prompts/judge.md");
const MAX_TEXT: usize = 6_000;

/// Each remark comes with its place. Nothing tells who wrote a report, how it fared, or which remarks are true.
pub fn question<'a>(remarks: impl Iterator<Item = (String, &'a str)>, reports: &[&Report]) -> String {
    #[derive(Serialize)]
    struct Item<'a> {
        id: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        at: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        code: Option<&'a str>,
        says: &'a str,
    }
    let line = |id, at, code, text: &str| json(&Item { id, at, code, says: &truncate(&secrets::mask(text), MAX_TEXT) });
    let remarks: Vec<_> = remarks.zip(1..).map(|((at, text), n)| line(format!("K{n}"), at, None, text)).collect();
    let reports = reports.iter().zip(1..).map(|(report, n)| {
        let text = format!("{}\n{}", report.claim.title, report.claim.body);
        line(format!("R{n}"), report.location(), report.claim.quote.as_deref(), &text)
    });
    let reports: Vec<_> = reports.collect();
    paragraphs([&labelled("Known remarks", &remarks.join("\n")), &labelled("Reports", &reports.join("\n"))])
}
