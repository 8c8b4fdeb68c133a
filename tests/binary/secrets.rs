//! No secret reaches a model, a log, a session or a report.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Outcome, Reply, Scratch, Server, finding};

const SECRET: &str = "Zq7Lm2Xw9Tb4Zq7Lm2Xw9Tb4Zq7Lm2Xw9Tb4";

/// Asks for the secret in every way that a model can.
fn nosy_server() -> Server {
    Server::start(|request| {
        if !request.said_by("tool").is_empty() {
            return Reply::done();
        }
        let paths = [
            ".env",
            "secrets/c.txt",
            "./secrets/c.txt",
            "x/../secrets/c.txt",
            "secrets//c.txt",
            "moved.txt",
            "key.txt",
            "a.rs",
        ];
        let reads =
            paths.iter().flat_map(|path| [false, true].map(|old| ("read_file", json!({"path": path, "old": old}))));
        reads
            .take(13)
            .chain([
                ("search", json!({"pattern": "Zq7|TOKEN"})),
                ("read_diff", json!({})),
                ("find_symbol", json!({"name": "TOKEN"})),
            ])
            .fold(Reply::stream(), |reply, (tool, arguments)| reply.call(tool, &arguments))
            .finish("tool_calls")
    })
}

#[track_caller]
fn assert_nothing_leaked(scratch: &Scratch, server: &Server, outcome: &Outcome) {
    let sent = [("requests".into(), server.everything()), ("output".into(), format!("{outcome:?}"))];
    for (place, text) in scratch.stored().into_iter().chain(sent) {
        assert!(!text.contains(&SECRET[..12]), "the secret is in {}", place.display());
    }
    assert!(server.requests().iter().any(|request| request.said_by("tool").len() == 16));
}

#[test]
fn env_files_and_withheld_paths_are_absent_from_all_that_we_send_and_store() {
    let (scratch, server) = (Scratch::new(), nosy_server());
    scratch.seat(&server, &["a"], "");
    scratch.write(".magpie.toml", "withhold = ['secrets/']\n");
    scratch.write("secrets/c.txt", format!("TOKEN = {SECRET}\n"));
    scratch.sh("git add -A && git commit -qm secrets && echo changed | tee -a secrets/c.txt a.rs && rm .magpie.toml");
    scratch.write(".env", format!("TOKEN={SECRET}\n"));
    let outcome = scratch.review(&["--debug"]);
    assert_eq!(
        outcome.files(),
        [".env skipped withheld", ".magpie.toml reviewed", "a.rs reviewed", "secrets/c.txt skipped withheld"]
    );
    assert_nothing_leaked(&scratch, &server, &outcome);

    let session = scratch.home.join("magpie/data/sessions").join(outcome.json()["session"].as_str().unwrap());
    assert_eq!(session.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let has = |file| {
        scratch.sh(&format!(
            "GIT_OBJECT_DIRECTORY='{}/objects' git cat-file -e $(git hash-object {file}) && echo yes || echo no",
            session.display()
        ))
    };
    assert_eq!([has(".env"), has("secrets/c.txt"), has("a.rs")], ["no", "no", "yes"]);
}

#[test]
fn the_withhold_list_on_disk_counts_and_a_rename_does_not_escape_it() {
    let (scratch, server) = (Scratch::new(), nosy_server());
    scratch.seat(&server, &["a"], "");
    scratch.write("secrets/c.txt", format!("TOKEN = {SECRET}\n"));
    scratch.sh("git add -A && git commit -qm secrets && git mv secrets/c.txt moved.txt && echo x >> a.rs && git commit -qam moved");
    scratch.write(".magpie.toml", "withhold = ['./secrets']\n");
    let outcome = scratch.review(&["--commit", "HEAD", "--debug"]);
    assert_eq!(outcome.files(), ["a.rs reviewed", "moved.txt skipped withheld"]);
    assert_nothing_leaked(&scratch, &server, &outcome);
}

#[test]
fn a_broken_magpie_toml_in_the_change_stops_the_review_only_if_it_could_hide_a_withhold_list() {
    let scratch = Scratch::edited();
    scratch.write(".magpie.toml", "withhold = ['a.rs']\n[providers.mine]\nbase_url = 'http://127.0.0.1:1'\n");
    assert_eq!(scratch.review(&[]).files(), [".magpie.toml reviewed", "a.rs skipped withheld"]);
    scratch.write(".magpie.toml", "ignore = [");
    assert_eq!(scratch.review(&[]).verdict(), "pass 0");
    scratch.write(".magpie.toml", "withold = ['a.rs']");
    assert!(scratch.review(&[]).refusal().contains("`withhold`"));
}

#[test]
fn a_key_that_the_change_adds_is_masked_everywhere_and_blocks() {
    let (scratch, server) = (Scratch::new(), nosy_server());
    scratch.seat(&server, &["a"], "");
    scratch.write("key.txt", format!("example = AKIAIOSFODNN7EXAMPLE\nTOKEN = ghp_{SECRET}\n"));
    scratch.sh(&format!("git add -A && git commit -qm 'Use ghp_{SECRET}'"));
    let outcome = scratch.review(&["--commit", "HEAD", "--debug", "--instructions", &format!("Is ghp_{SECRET} safe?")]);
    assert_eq!(outcome.verdict(), "block 1");
    assert_eq!(
        outcome.rows("findings", &["severity", "path", "line", "quote"]),
        ["P1 key.txt 2 TOKEN = [masked secret]"]
    );
    assert_nothing_leaked(&scratch, &server, &outcome);
}

#[test]
fn a_hunk_that_starts_inside_a_private_key_is_masked() {
    let (scratch, server) = (Scratch::new(), nosy_server());
    scratch.seat(&server, &["a"], "");
    let body = format!("{}\n", &SECRET.repeat(2)[..64]).repeat(20);
    scratch.write("key.txt", format!("-----BEGIN {0} KEY-----\n{body}-----END {0} KEY-----\n", "PRIVATE"));
    scratch.sh("git add -A && git commit -qm key && echo after >> key.txt");
    let outcome = scratch.review(&["--debug"]);
    assert_eq!(outcome.verdict(), "pass 0");
    assert_nothing_leaked(&scratch, &server, &outcome);
}

#[test]
fn a_key_that_a_model_writes_is_masked_and_a_fix_that_holds_one_is_dropped() {
    let block = finding("P2", "a.rs", "divide(total, 0)", &format!("Leaks ghp_{SECRET}"))
        .replace("{\"", &format!("{{\"fix\":\"ghp_{SECRET}\",\""));
    let server = Server::reading(move |_| {
        Reply::stream().say("It is ghp_Zq7L").say(&SECRET[4..]).say(&format!(". {block}<done/>")).finish("stop")
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], "");
    let outcome = scratch.review(&["--debug"]);
    assert_eq!(outcome.rows("findings", &["title", "fix"]), ["Leaks [masked secret]"]);
    assert!(scratch.stored().iter().all(|(_, text)| !text.contains(SECRET)) && !outcome.stdout.contains(SECRET));
}

#[test]
fn only_debug_logs_requests_replies_and_tool_calls() {
    let (scratch, server) = (Scratch::edited(), nosy_server());
    scratch.seat(&server, &["a"], "");
    let log = || {
        scratch
            .stored()
            .into_iter()
            .filter(|(path, _)| path.extension().is_some_and(|end| end == "log"))
            .map(|(_, text)| text)
            .collect::<String>()
    };
    scratch.review(&[]);
    assert!(log().contains("turn finished") && !log().contains("divide(total"));
    scratch.review(&["--debug", "--reanalyze"]);
    assert!(["divide(total", "reply", "tool call"].iter().all(|part| log().contains(part)));
}
