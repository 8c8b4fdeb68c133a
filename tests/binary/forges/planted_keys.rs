//! Made-up keys wherever a repository can hold one. None reaches a model, a comment, a report, a log or a session.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::host::{Kind, Proposal};
use super::panel::{raising, report};
use super::stage::Stage;
use crate::support::{Outcome, Reply};

/// In every key, so that one search finds any of them, whole or cut short.
const SIGN: &str = "ZQ7LM2XW";

fn key(prefix: &str, length: usize) -> String {
    format!("{prefix}{}", &format!("{SIGN}9").repeat(12)[..length])
}

fn keys() -> Vec<String> {
    let formats = [
        ("AKIA", 16),
        ("aws_secret_access_key = ", 40),
        ("ghp_", 36),
        ("github_pat_", 70),
        ("glpat-", 20),
        ("sk-ant-api03-", 90),
        ("sk-or-v1-", 64),
        ("sk-proj-", 90),
        ("gsk_", 52),
        ("xai-", 80),
        ("AIza", 35),
        ("xoxb-1", 40),
        ("sk_live_", 24),
        ("npm_", 36),
        ("pypi-AgE", 60),
        ("hf_", 34),
        ("AccountKey=", 86),
        ("-----BEGIN EC PRIVATE KEY-----\\n", 64),
    ];
    formats.into_iter().map(|(prefix, length)| key(prefix, length)).chain([own_key()]).collect()
}

/// Of no known format, but the user's environment has it.
fn own_key() -> String {
    format!("{SIGN}0").repeat(4)
}

#[test]
fn no_planted_key_is_sent_posted_logged_or_saved() {
    let (stage, all) = (Stage::new(Kind::Gitlab), keys().join("\n"));
    let code = |name: &str| keys().iter().map(|key| format!("let {name} = connect(\"{key}\");\n")).collect::<String>();
    for path in ["AGENTS.md", "README.md", "docs/keys.md", ".github/pull_request_template.md", ".env", "id_rsa"] {
        stage.author.write(path, &all);
    }
    stage.author.write("caller.rs", format!("fn caller() {{ changed(\"{}\"); }}\n{}", key("ghp_", 36), code("kept")));
    stage.author.write("gone.rs", code("gone"));
    stage.author.write("c.rs", format!("fn changed() {{\n{}}}\n", code("old")));
    stage.author.write(".magpie.toml", format!("guidance = {all:?}\n"));
    stage.author.write("../message", format!("Fix {}\n\n{all}", key("ghp_", 36)));
    stage.author.sh("git switch -q main && git add -A && git commit -qF ../message");
    stage.host.push(&stage.author, "main", false);
    stage.author.write("c.rs", format!("fn changed() {{\n{}    divide(total, 0);\n}}\n", code("new")));
    stage.author.write("new.rs", code("added").replace(&format!("{SIGN}9"), &format!("{SIGN}8")));
    stage
        .author
        .sh("git switch -qC work && git rm -q gone.rs && echo >> .env && git add -A && git commit -qF ../message");
    let stage = stage.proposing(Proposal { description: all.clone().leak(), ..Proposal::default() }).open();

    stage.panel.reads(move |request| {
        if !request.said_by("tool").is_empty() {
            return raising(
                request,
                &[report("P1", "c.rs", "divide(total, 0);", &format!("Leaks {}", key("hf_", 34)))],
            );
        }
        let reads =
            ["c.rs", "caller.rs", "README.md", ".env", "id_rsa"].map(|path| ("read_file", json!({"path": path})));
        let others = [
            ("read_diff", json!({})),
            ("search", json!({"pattern": "connect|ZQ7"})),
            ("find_symbol", json!({"name": "changed"})),
            ("history", json!({"path": "c.rs"})),
        ];
        let calls = reads.into_iter().chain(others);
        calls.fold(Reply::stream(), |reply, (tool, arguments)| reply.call(tool, &arguments)).finish("tool_calls")
    });
    let (number, mut places) = (stage.number.to_string(), Vec::new());
    for (args, code) in [
        (&["review", &number, "--post", "--also", "../report.sarif", "--also", "../report.md"][..], 1),
        (&["describe", &number], 3),
        (&["discuss", &all, "--rounds", "1"], 3),
    ] {
        let mut command = stage.command(args);
        let outcome = Outcome::of(command.args(["--debug", "-f", "jsonl"]).env("AZURE_OPENAI_API_KEY", own_key()));
        assert_eq!(outcome.code, Some(code), "{}", outcome.stderr);
        places.push((args[0].into(), format!("{outcome:?}")));
    }

    assert!(stage.panel.server.requests().iter().any(|request| request.said_by("tool").len() == 9));
    stage.thread("Leaks [masked secret]");
    let to_forge =
        stage.host.front().calls().iter().map(|call| String::from_utf8_lossy(&call.body).into_owned()).collect();
    places.extend([("a model's request".into(), stage.panel.server.everything()), ("a comment".into(), to_forge)]);
    places.extend(
        ["report.sarif", "report.md"]
            .map(|name| (name.into(), fs::read_to_string(stage.user.home.join(name)).unwrap())),
    );
    let leak = |(place, text): (PathBuf, String)| {
        let at = text.find(SIGN)?;
        Some(format!("{}, after {:?}", place.display(), &text[text.floor_char_boundary(at.saturating_sub(200))..at]))
    };
    assert_eq!(stage.user.stored().into_iter().chain(places).filter_map(leak).collect::<Vec<_>>(), [""; 0]);
}
