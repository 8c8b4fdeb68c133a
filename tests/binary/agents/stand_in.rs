//! Shell scripts in the place of agent programs, and the reviews that seat them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Reply, Scratch, Server, check, finding};

pub const QUOTE: &str = "let a100 = divide(total, 0);";
/// Keeps what it was given. `$run` counts from 1.
pub const RECORD: &str = r#"run=$(($(cat ~/runs 2>/dev/null || echo 0) + 1)); echo $run > ~/runs
    printf '%s\n' "$@" > ~/args$run; env > ~/env$run"#;

/// Installs `script` as `program`, which is of a version that we accept.
pub fn install(scratch: &Scratch, program: &str, script: &str) {
    install_version(scratch, program, "9.9.9", script);
}

pub fn install_version(scratch: &Scratch, program: &str, version: &str, script: &str) {
    let answer = format!("[ \"$1\" = --version ] && echo '{program} {version}' && exit");
    scratch.program(program, &format!("{answer}\n{script}"));
}

/// A command that prints a recording of a real program, whose reply now ends with `ending`.
pub fn replay(scratch: &Scratch, recording: &str, ending: &str) -> String {
    let text = fs::read_to_string(format!("{}/tests/fixtures/agents/{recording}.jsonl", env!("CARGO_MANIFEST_DIR")));
    let quoted = Value::from(ending).to_string();
    let ended = |text: String, last: &str| text.replace(&format!("{last}\""), &format!("{last}{}", &quoted[1..]));
    let text = ["src/lib.rs line 1.", "rather than -."].into_iter().fold(text.unwrap(), ended);
    fs::write(scratch.home.join(recording), text).unwrap();
    format!("sed \"s|/repo|${{code:-$PWD}}|g\" ~/{recording}")
}

pub fn raising() -> String {
    format!("{}<done/>", finding("P2", "a.rs", QUOTE, "Divides by zero"))
}

/// One seat, `agent`, on a provider of this kind, and no roles. `more` continues the provider's table.
pub fn seat_alone(scratch: &Scratch, kind: &str, more: &str) {
    let seat = "[[seats]]\nname = 'agent'\nmodel = 'agent:m1'";
    scratch.configure(&format!("defaults.depth = 'quick'\n{seat}\n[providers.agent]\nkind = '{kind}'\n{more}"));
}

/// An API model that finds a fault in `b.rs`, and confirms whatever it is shown.
pub fn peer() -> Server {
    Server::start(|request| {
        let blocks: String = match request.candidates() {
            _ if request.is_reading() => finding("P2", "b.rs", "let b7 = load(7);", "Loads the wrong row"),
            ids => ids.iter().map(|id| check(id, "confirm", QUOTE)).collect(),
        };
        Reply::text(&format!("{blocks}<done/>"))
    })
}

/// The seats `agent` and `peer`. The peer's server plays the roles too.
pub fn seat_beside(scratch: &Scratch, peer: &Server, model: &str, providers: &str) {
    scratch.seat(peer, &["peer"], &format!("[[seats]]\nname = 'agent'\nmodel = '{model}'\n{providers}"));
}

/// A review whose temporary files go where [`left_behind`] looks.
pub fn command(scratch: &Scratch, args: &[&str]) -> Command {
    let temporary = scratch.home.join("tmp");
    fs::create_dir_all(&temporary).unwrap();
    let mut command = scratch.command(&[&["review", "--format", "json"], args].concat());
    command.env("TMPDIR", temporary);
    command
}

pub fn review(scratch: &Scratch) -> Outcome {
    Outcome::of(&mut command(scratch, &[]))
}

/// The checkouts that exist.
pub fn left_behind(scratch: &Scratch) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.home.join("tmp")).unwrap().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("magpie-"))
        .map(|entry| entry.path())
        .collect()
}

/// A file that a stand-in has written to the home folder.
pub fn noted(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.home.join(name)).unwrap_or_default()
}

/// One field of each saved event of a type.
pub fn events(scratch: &Scratch, kind: &str, field: &str) -> Vec<String> {
    let sessions = scratch.sessions();
    let all = sessions.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    all.filter(|event| event["type"] == kind).map(|event| text(&event[field])).collect()
}

/// Why the seat `agent` failed, with the hint.
#[track_caller]
pub fn failure(scratch: &Scratch) -> String {
    let outcome = review(scratch);
    assert_eq!(outcome.verdict(), "incomplete 3", "{}", outcome.stderr);
    events(scratch, "turn_failed", "failure").concat()
}
