//! What each format version stored, which every later release must open whole. Never change these fixtures: when a
//! format changes, add a folder beside them.

use std::fs;
use std::path::{Path, PathBuf};

use magpie_tui::text::Digest;
use serde_json::Value;

use crate::pty::Pty;
use crate::support::{Outcome, Scratch};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stored/v1").join(name)
}

/// A home with the config, the session and the dismissals, and the repository that they were made in.
fn restored() -> Scratch {
    let scratch = Scratch::bare();
    let (from, repo) = (fixture(""), scratch.repo.display());
    let dismissals = Digest::of(&format!("{repo}/.git/objects"));
    scratch.sh(&format!(
        "from='{}'; . \"$from/repository.sh\"; cd ..; cp \"$from/config.toml\" .; mkdir -p magpie/data/dismissals
         cp -R \"$from/sessions\" magpie/data; cp -R \"$from/dismissals\" magpie/data/dismissals/{dismissals}",
        from.display()
    ));
    for (path, text) in scratch.stored().into_iter().filter(|(_, text)| text.contains("/repository")) {
        fs::write(path, text.replace("/repository", &repo.to_string())).unwrap();
    }
    scratch
}

/// A report may gain fields, but keeps each that it had.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, at: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, then)| assert_holds(&now[key], then, &format!("{at}.{key}")))
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{at}");
            items.iter().enumerate().for_each(|(n, then)| assert_holds(&now[n], then, &format!("{at}[{n}]")));
        }
        _ => assert_eq!(now, then, "{at}"),
    }
}

#[test]
fn a_session_gives_the_report_that_it_gave() {
    let then = serde_json::from_slice(&fs::read(fixture("report.json")).unwrap()).unwrap();
    for command in ["export", "resume"] {
        assert_holds(&restored().run(&["sessions", command, "last", "-f", "json"]).json(), &then, command);
    }
}

#[test]
fn a_session_opens_with_its_chat_its_draft_and_its_code() {
    let scratch = restored();
    scratch.sh("git checkout -q a.rs");
    let mut pty = Pty::spawn(&scratch.command(&["sessions", "resume"]), 140, 50);
    pty.wait_for("half a thought").wait_for("Why?").wait_for("queued 1").send("\x1b");
    pty.wait_until("the chat has closed", |pty| !pty.text().contains("Why?")).send("v").wait_for("total / 0");
    pty.kill();
}

#[test]
fn a_dismissal_still_covers_its_finding() {
    let scratch = restored();
    let outcome = Outcome::of(scratch.command(&["review", "-f", "json"]).env("MAGPIE_MOCK_FILE", fixture("reply.txt")));
    assert!(outcome.rows("findings", &["title", "triage"]).contains(&"The total is one too high dismissed".into()));
}
