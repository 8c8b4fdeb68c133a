use std::process::Command;

use serde_json::{Value, json};

/// How a run of the program ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    /// The verdict and the exit code: `block 1`.
    #[track_caller]
    pub fn verdict(&self) -> String {
        format!("{} {}", self.json()["verdict"].as_str().unwrap(), self.code.unwrap())
    }

    /// For each item of one of the report's lists, those of the named fields that it has, joined by blanks.
    #[track_caller]
    pub fn rows(&self, list: &str, fields: &[&str]) -> Vec<String> {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let row = |item: &Value| {
            fields
                .iter()
                .map(|field| &item[field])
                .filter(|value| !value.is_null())
                .map(word)
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.json()[list].as_array().unwrap().iter().map(row).collect()
    }

    #[track_caller]
    pub fn files(&self) -> Vec<String> {
        self.rows("files", &["path", "status", "reason"])
    }

    /// Asserts that the run was refused with one error and one hint, and returns them.
    #[track_caller]
    pub fn refusal(&self) -> &str {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{}", self.stderr);
        assert!(self.stderr.starts_with("error: ") && self.stderr.matches("\n hint: ").count() == 1, "{}", self.stderr);
        &self.stderr
    }
}

pub fn finding(severity: &str, path: &str, quote: &str, title: &str) -> String {
    format!(
        "<finding>{}</finding>\n",
        json!({"severity": severity, "path": path, "quote": quote, "title": title, "body": format!("{title}.")})
    )
}

pub fn check(id: &str, stance: &str, quote: &str) -> String {
    format!("<check>{}</check>\n", json!({"id": id, "stance": stance, "quote": quote, "reason": "The code shows it."}))
}
