//! Reads a linter's results from SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::text::{one_line, truncate};

/// One thing that a linter found.
#[derive(Debug, Clone, PartialEq)]
pub struct Lint {
    /// From the root of the repository.
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    pub level: Level,
    pub rule: Option<String>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    None,
    Note,
    Warning,
    Error,
}

#[derive(Debug, thiserror::Error)]
pub enum SarifError {
    #[error("it printed no SARIF")]
    Unreadable(#[from] serde_json::Error),
    #[error("it says that it did not finish")]
    Unfinished,
}

#[derive(Deserialize)]
struct Log {
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    #[serde(default)]
    tool: Tool,
    /// Absent if the tool could not look.
    results: Option<Vec<Outcome>>,
    #[serde(default)]
    invocations: Vec<Invocation>,
    #[serde(default)]
    artifacts: Vec<Artifact>,
    #[serde(default)]
    original_uri_base_ids: BTreeMap<String, File>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    driver: Driver,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Driver {
    rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    id: String,
    short_description: Text,
    default_configuration: Configuration,
}

#[derive(Default, Deserialize)]
struct Configuration {
    level: Option<Level>,
}

#[derive(Default, Deserialize)]
struct Text {
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
}

#[derive(Deserialize)]
struct Artifact {
    location: Option<File>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outcome {
    rule_id: Option<String>,
    rule_index: Option<i64>,
    kind: Option<String>,
    level: Option<Level>,
    message: Text,
    locations: Vec<Location>,
    suppressions: Option<Vec<Suppression>>,
}

#[derive(Deserialize)]
struct Suppression {
    status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: Option<Place>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Place {
    artifact_location: File,
    region: Region,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    uri: Option<String>,
    uri_base_id: Option<String>,
    index: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: Option<u32>,
    end_line: Option<u32>,
}

/// `root` is the folder that the linter ran in. What it says of files elsewhere, or of no file, is left out.
pub fn read(printed: &[u8], root: &Path) -> Result<Vec<Lint>, SarifError> {
    let Log { runs } = serde_json::from_slice(printed)?;
    let is_cut_short =
        |run: &Run| run.results.is_none() || run.invocations.iter().any(|it| it.execution_successful == Some(false));
    if runs.iter().any(is_cut_short) {
        return Err(SarifError::Unfinished);
    }
    Ok(runs.iter().flat_map(|run| run.results.iter().flatten().filter_map(|result| run.lint(result, root))).collect())
}

impl Run {
    fn lint(&self, result: &Outcome, root: &Path) -> Option<Lint> {
        let rules = &self.tool.driver.rules;
        let rule = result.rule_index.and_then(|index| rules.get(usize::try_from(index).ok()?));
        let rule = rule.or_else(|| rules.iter().find(|rule| Some(&rule.id) == result.rule_id.as_ref()));
        let level = result.level.or(rule.and_then(|rule| rule.default_configuration.level)).unwrap_or(Level::Warning);
        let is_suppressed = result
            .suppressions
            .iter()
            .flatten()
            .any(|it| it.status.as_deref().is_none_or(|status| status == "accepted"));
        if level == Level::None || is_suppressed || result.kind.as_deref().is_some_and(|kind| kind != "fail") {
            return None;
        }
        let Place { artifact_location: file, region } = result.locations.first()?.physical_location.as_ref()?;
        let message = result.message.text.as_ref().or(rule.and_then(|rule| rule.short_description.text.as_ref()));
        let (line, id) = (region.start_line.unwrap_or(1).max(1), result.rule_id.as_ref().or(rule.map(|rule| &rule.id)));
        Some(Lint {
            path: self.path_of(file, root)?,
            line,
            end_line: region.end_line.unwrap_or(line).max(line),
            level,
            rule: id.map(|id| truncate(&one_line(id), 120).into_owned()),
            message: truncate(message.or(id)?.trim(), 2000).into_owned(),
        })
    }

    fn path_of(&self, file: &File, root: &Path) -> Option<String> {
        let listed = file.index.and_then(|index| self.artifacts.get(usize::try_from(index).ok()?)?.location.as_ref());
        let file = listed.filter(|_| file.uri.is_none()).unwrap_or(file);
        let here = reqwest::Url::from_directory_path(root).ok()?;
        let base =
            file.uri_base_id.as_ref().and_then(|id| here.join(self.original_uri_base_ids.get(id)?.uri.as_ref()?).ok());
        // Tools write file names as they are, where # and ? would end a URI's path.
        let uri = file.uri.as_ref()?.replace('#', "%23").replace('?', "%3F");
        let path = base.unwrap_or(here).join(&uri).ok()?.to_file_path().ok()?;
        let parts: Vec<_> = path.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
        Some(parts.join("/"))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn at(file: Value) -> Value {
        json!({"ruleId": "R", "message": {"text": "m"}, "locations": [{"physicalLocation": {"artifactLocation": file}}]})
    }

    fn lints(run: Value) -> Result<Vec<Lint>, SarifError> {
        read(json!({"runs": [run]}).to_string().as_bytes(), Path::new("/code"))
    }

    #[test]
    fn a_file_is_found_however_the_tool_names_it() {
        let uris =
            ["file:///code/s/%C3%A9%20a.py", "./s/é a.py", "/code/s/é a.py", "../elsewhere.py", "https://x.invalid/a"];
        let files = uris.map(|uri| json!({"uri": uri})).into_iter();
        let files =
            files.chain([json!({"uri": "é a.py", "uriBaseId": "S"}), json!({"index": 0}), json!({"uri": "c#/a.py"})]);
        let run = json!({
            "results": files.map(at).collect::<Value>(),
            "artifacts": [{"location": {"uri": "s/é a.py", "uriBaseId": "%SRCROOT%"}}],
            "originalUriBaseIds": {"S": {"uri": "file:///code/s/"}},
        });
        let paths: Vec<_> = lints(run).unwrap().into_iter().map(|lint| lint.path).collect();
        assert_eq!(paths, ["s/é a.py", "s/é a.py", "s/é a.py", "s/é a.py", "s/é a.py", "c#/a.py"]);
    }

    #[test]
    fn a_level_comes_from_the_rule_and_what_passed_or_is_suppressed_is_left_out() {
        let with = |name: &str, value: Value| {
            let mut result = at(json!({"uri": "a.py"}));
            result[name] = value;
            result
        };
        let results = [
            with("kind", json!("pass")),
            with("suppressions", json!([{"kind": "inSource"}])),
            with("suppressions", json!([])),
        ];
        let tool = json!({"driver": {"rules": [{"id": "R", "defaultConfiguration": {"level": "error"}}]}});
        let levels: Vec<_> =
            lints(json!({"tool": tool, "results": results})).unwrap().iter().map(|it| it.level).collect();
        assert_eq!(levels, [Level::Error]);
    }

    #[test]
    fn a_run_that_did_not_finish_is_not_a_clean_one() {
        for run in [json!({}), json!({"results": [], "invocations": [{"executionSuccessful": false}]})] {
            assert!(matches!(lints(run), Err(SarifError::Unfinished)));
        }
    }
}
