//! What we write, against other people's linters and schemas. `scripts/check-ci-files.sh` installs them.

use std::process::Command;

use super::action::ACTION;
use super::init::cloned_from;
use super::read;
use super::reports::{partial_review, varied_review};
use crate::support::{Outcome, Scratch};

/// Asserts that `command` accepts the file, and refuses it once `from` is spoilt into `to`.
#[track_caller]
fn accepts(scratch: &Scratch, command: &[&str], path: &str, (from, to): (&str, &str)) {
    let tools = std::env::var("MAGPIE_TEST_LINTERS_PATH").expect("run scripts/check-ci-files.sh");
    let lint = || {
        let mut linter = Command::new(command[0]);
        linter.args(&command[1..]).arg(path).current_dir(&scratch.repo).env_clear().envs(scratch.env());
        Outcome::of(linter.env("PATH", &tools))
    };
    let (sound, text) = (lint(), read(scratch, path));
    assert_eq!(sound.code, Some(0), "{path}: {}{}", sound.stdout, sound.stderr);
    scratch.replace(path, from, to);
    assert_eq!(lint().code, Some(1), "{path} passed with {to}");
    scratch.write(path, text);
}

const PANELS: [&[&str]; 3] = [
    &["--model", "anthropic", "--model", "openai"],
    &["--model", "coder", "--base-url", "https://lab.invalid/v1", "--trial", "--source", "git@code.invalid:magpie#v1"],
    &["--model", "ollama:qwen3"],
];

fn initialised(system: &str, panel: &[&str]) -> Scratch {
    let scratch = cloned_from("https://code.invalid/team/app");
    assert_eq!(scratch.run(&[&["init", "--ci", system, "-y"], panel].concat()).code, Some(0));
    scratch
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_workflows_and_their_use_of_the_action() {
    let spoilt = [
        ("fail-on:", "fail-at:"),
        ("pull_request.base.sha }}", "pull_request.base.sha }"),
        ("\"$revision\"", "$revision"),
    ];
    for (system, path) in [("github", ".github/workflows/magpie.yml"), ("gitea", ".gitea/workflows/magpie.yml")] {
        for (panel, spoilt) in PANELS.into_iter().zip(spoilt) {
            let scratch = initialised(system, panel);
            // Where the job puts the action. actionlint looks for it only in a project that has GitHub's folder.
            scratch.write(".magpie-tui/action.yml", ACTION);
            scratch.write(".github/workflows/.keep", "");
            accepts(&scratch, &["actionlint"], path, spoilt);
        }
    }
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_manuals_example() {
    let steps =
        include_str!("../../../docs/ci.md").split("```").find_map(|block| block.strip_prefix("yaml\n")).unwrap();
    let (scratch, path) = (Scratch::new(), ".github/workflows/example.yml");
    scratch.write(".magpie-tui/action.yml", ACTION);
    scratch.write(path, format!("on: pull_request\njobs:\n  review:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"));
    accepts(&scratch, &["actionlint"], path, ("outputs.verdict", "outputs.result"));
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_release_workflow() {
    let (scratch, path) = (Scratch::new(), ".github/workflows/release.yml");
    scratch.write(path, include_str!("../../../.github/workflows/release.yml"));
    accepts(&scratch, &["actionlint"], path, ("windows-11-arm", "windows-on-arm"));
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_action_and_the_other_templates_fit_their_schemas() {
    let schema = |name| ["check-jsonschema", "--builtin-schema", name];
    for panel in &PANELS[..2] {
        let spoilt = ("interruptible:", "interruptable:");
        accepts(&initialised("gitlab", panel), &schema("gitlab-ci"), ".gitlab/magpie.yml", spoilt);
        let azure =
            [&schema("azure-pipelines")[..], &["--data-transform", "azure-pipelines", "--regex-variant", "nonunicode"]];
        accepts(
            &initialised("azure", panel),
            &azure.concat(),
            ".azure-pipelines/magpie.yml",
            ("fetchDepth:", "depth:"),
        );
    }
    let scratch = Scratch::new();
    scratch.write("action.yml", ACTION);
    accepts(&scratch, &schema("github-actions"), "action.yml", ("shell: bash", "shel: bash"));
}

#[test]
#[ignore = "needs check-jsonschema and the schema"]
fn sarif_fits_its_schema() {
    let (scratch, schema) = (varied_review(), std::env::var("MAGPIE_TEST_SARIF_SCHEMA").unwrap());
    let command = ["check-jsonschema", "--regex-variant", "nonunicode", "--schemafile", &schema];
    scratch.run(&["sessions", "export", "-o", "varied.sarif"]);
    accepts(&scratch, &command, "varied.sarif", ("\"external\"", "\"outside\""));
    scratch.write("partial.sarif", partial_review("sarif").stdout);
    accepts(&scratch, &command, "partial.sarif", ("\"startLine\": 1", "\"startLine\": -1"));
    scratch.write("empty.sarif", Scratch::new().run(&["review", "-f", "sarif"]).stdout);
    accepts(&scratch, &command, "empty.sarif", ("executionSuccessful", "successful"));
}
