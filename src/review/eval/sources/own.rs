//! The file of cases that people write, and that the miner writes for them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::git::ObjectId;
use crate::review::eval::{Case, Known, Place};
use crate::text::secrets;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    /// For the cases that name none.
    repository: Option<String>,
    #[serde(default)]
    cases: Vec<Written>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    name: Option<String>,
    repository: Option<String>,
    base: Option<String>,
    head: Option<String>,
    pull: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    clean: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bugs: Vec<Known>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    false_findings: Vec<Known>,
}

/// A repository's path counts from `folder`.
pub fn read(text: &str, folder: &Path) -> Result<Vec<Case>, String> {
    let file: CaseFile = toml::from_str(text).map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|byte| *byte == b'\n').count();
        format!("line {line}: {}", secrets::mask(error.message()))
    })?;
    if file.cases.is_empty() {
        return Err("it has no [[cases]]".to_owned());
    }
    let case = |(written, number): (Written, usize)| {
        written.case(file.repository.as_deref(), folder).map_err(|problem| format!("case {number} {problem}"))
    };
    file.cases.into_iter().zip(1..).map(case).collect()
}

impl Written {
    fn case(self, usual: Option<&str>, folder: &Path) -> Result<Case, &'static str> {
        let Self { name, repository, base, head, pull, clean, bugs, false_findings } = self;
        // A case whose bugs were forgotten must not pass for a clean one.
        match (clean, bugs.is_empty()) {
            (false, true) => return Err("needs `bugs`, or `clean = true`"),
            (true, false) => return Err("is `clean`, yet has `bugs`"),
            _ if bugs.iter().chain(&false_findings).any(|known| known.description.trim().is_empty()) => {
                return Err("has an empty `description`");
            }
            _ => {}
        }
        let name = name.or(head.clone()).or(pull.clone()).unwrap_or_default();
        let id =
            |text: &str| ObjectId::parse(text).map_err(|_| "needs whole commit ids, since its repository is remote");
        let place = match (pull, head, repository.as_deref().or(usual)) {
            (Some(url), None, _) if base.is_none() && repository.is_none() => Place::Pull { url },
            (Some(_), ..) => return Err("has `pull`, and so takes no `repository`, `base` or `head`"),
            (None, None, _) => return Err("needs `head` or `pull`"),
            (None, Some(head), Some(url)) if url.contains("://") || url.starts_with("git@") => {
                Place::Remote { url: url.to_owned(), base: base.as_deref().map(id).transpose()?, head: id(&head)? }
            }
            (None, Some(head), path) => {
                Place::Local { repository: path.map_or_else(|| ".".into(), |path| folder.join(path)), base, head }
            }
        };
        Ok(Case { name, place, bugs, false_findings })
    }
}

/// A local case names no repository, so the file serves in any clone.
pub fn write(cases: Vec<Case>) -> String {
    let written = |Case { name, place, bugs, false_findings }| {
        let known =
            Written { name: Some(name), clean: Vec::is_empty(&bugs), bugs, false_findings, ..Written::default() };
        match place {
            Place::Local { base, head, .. } => Written { base, head: Some(head), ..known },
            Place::Remote { url, base, head } => {
                Written { repository: Some(url), base: base.map(String::from), head: Some(head.into()), ..known }
            }
            Place::Reviewed { base, head, .. } => Written { base: Some(base.into()), head: Some(head.into()), ..known },
            Place::Pull { url } => Written { pull: Some(url), ..known },
        }
    };
    let file = CaseFile { repository: None, cases: cases.into_iter().map(written).collect() };
    toml::to_string(&file).expect("cases hold only text and numbers")
}
