//! AACR-Bench's `dataset/*_samples.json` and Code Review Bench's `golden_comments/*.json`. Other fields are ignored.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::git::ObjectId;
use crate::review::eval::{Case, Known, Place};

pub enum Benchmark {
    Aacr(Vec<Case>),
    CodeReview(Vec<Case>),
}

#[derive(Deserialize)]
struct AacrPull {
    #[serde(rename = "githubPrUrl")]
    url: String,
    /// The base.
    source_commit: ObjectId,
    target_commit: ObjectId,
    comments: Vec<AacrComment>,
}

#[derive(Deserialize)]
struct AacrComment {
    note: String,
    path: Option<String>,
    from_line: Option<u32>,
}

#[derive(Deserialize)]
struct GoldenPull {
    url: String,
    comments: Vec<GoldenComment>,
}

#[derive(Deserialize)]
struct GoldenComment {
    comment: String,
}

pub fn read(text: &str) -> Result<Benchmark, String> {
    const NEITHER: &str = "it is neither AACR-Bench's samples nor Code Review Bench's golden comments";
    let entries: Vec<BTreeMap<String, IgnoredAny>> = parse(text).map_err(|problem| format!("{NEITHER}: {problem}"))?;
    let has = |key| entries.iter().any(|entry| entry.contains_key(key));
    if has("githubPrUrl") {
        parse::<Vec<AacrPull>>(text)?.into_iter().map(AacrPull::case).collect::<Result<_, _>>().map(Benchmark::Aacr)
    } else if has("pr_title") {
        Ok(Benchmark::CodeReview(parse::<Vec<GoldenPull>>(text)?.into_iter().map(GoldenPull::case).collect()))
    } else {
        Err(NEITHER.to_owned())
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

/// `owner/repo#12`
fn name_of(url: &str) -> String {
    url.splitn(4, '/').nth(3).unwrap_or(url).replace("/pull/", "#")
}

impl AacrPull {
    fn case(self) -> Result<Case, String> {
        let (url, _) = self.url.rsplit_once("/pull/").ok_or_else(|| format!("`{}` is no pull request", self.url))?;
        let place = Place::Remote { url: url.to_owned(), base: Some(self.source_commit), head: self.target_commit };
        let known = |AacrComment { note, path, from_line }| Known { path, line: from_line, description: note };
        let bugs = self.comments.into_iter().map(known).collect();
        Ok(Case { name: name_of(&self.url), place, bugs, false_findings: Vec::new() })
    }
}

impl GoldenPull {
    fn case(self) -> Case {
        let known = |GoldenComment { comment }| Known { path: None, line: None, description: comment };
        let bugs = self.comments.into_iter().map(known).collect();
        Case { name: name_of(&self.url), place: Place::Pull { url: self.url }, bugs, false_findings: Vec::new() }
    }
}
