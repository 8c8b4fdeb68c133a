//! What an agent cannot do, and what it hears when it goes wrong.

use std::fs;

use serde_json::json;

use super::client::{Client, assert_holds, fields};
use super::{QUOTE, finds_the_bug, is_question, seated};
use crate::forges::host::{Call, Kind};
use crate::forges::stage::Stage;
use crate::support::{Outcome, Reply, Scratch, Server, finding};

#[test]
fn a_discovered_provider_gets_nothing_until_the_user_has_agreed() {
    let (scratch, server) = (Scratch::edited(), Server::start(|_| Reply::status(401, "", "{}")));
    fs::remove_file(scratch.home.join("config.toml")).unwrap();
    let keys = [("ANTHROPIC_API_KEY", "made-up"), ("ANTHROPIC_BASE_URL", &server.url)];
    let mut agent = Client::start(scratch.command(&["mcp"]).envs(keys));
    let refusal = agent.refusal("review", json!({}));
    assert!(refusal.contains("ANTHROPIC_API_KEY") && refusal.contains("Only the user can agree"), "{refusal}");
    assert!(agent.refusal("review", json!({"yes": true})).contains("unknown field `yes`"));
    assert!(server.requests().is_empty() && scratch.sessions().is_empty());

    Outcome::of(scratch.command(&["review", "--yes"]).envs(keys));
    assert_eq!(agent.review()["verdict"], "incomplete");
}

#[test]
fn a_large_review_waits_for_the_user() {
    let (scratch, server) = seated(|_| Reply::done(), "defaults.confirm_above_runs = 5");
    let mut agent = Client::of(&scratch);
    assert!(agent.refusal("review", json!({})).contains("2 seats × 1 shard × 2 passes + 2 roles, which is 6 runs"));
    assert!(server.requests().is_empty());
    scratch.seat(&server, &["a", "b"], "defaults.confirm_above_runs = 6");
    assert_eq!(agent.review()["verdict"], "pass");
}

#[test]
fn reviews_and_questions_draw_on_one_budget_so_asking_again_gets_no_more() {
    for (config, args) in [("max_tokens = 100000", &["mcp"][..]), ("", &["mcp", "--max-tokens", "100000"])] {
        let said = format!("{}<done/>", finding("P2", "a.rs", QUOTE, "Divides by zero"));
        let server = Server::start(move |_| Reply::stream().say(&said).using(99_900).finish("stop"));
        let scratch = Scratch::edited();
        scratch.seat(&server, &["a"], &format!("[defaults]\ndepth = 'quick'\n{config}"));
        let mut agent = Client::start(&mut scratch.command(args));
        let first = agent.review();
        assert_eq!(first["verdict"], "pass");

        let second = agent.call("review", json!({"instructions": "Look again."}));
        assert_eq!(fields(&second, &["state", "verdict"]), "stopped incomplete");
        assert_holds(&second["next"], "only the user may raise it");
        let question = json!({"session": first["session"], "finding": "F1", "question": "Is it so?"});
        assert_holds(&agent.call("ask_about_finding", question)["untrusted"]["failure"], "budget");
        assert!(agent.refusal("review", json!({"max_tokens": 900_000})).contains("unknown field"));
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_pull_request_is_reviewed_and_neither_it_nor_a_file_is_written_to() {
    let stage = Stage::with_bug(Kind::Github);
    let mut agent = Client::start(&mut stage.command(&["mcp"]));
    let review = agent.call("review", json!({"pull_request": stage.number}));
    assert_eq!(review["verdict"], "block");
    assert_holds(&review["untrusted"]["change"], &format!("#{}", stage.number));
    assert_eq!(agent.leave(), Some(0));
    assert!(!stage.host.front().calls().iter().any(Call::is_write));
    assert_eq!(stage.user.sh("git status --porcelain"), "");
}

#[test]
fn only_the_served_folder_and_its_work_trees_are_in_reach() {
    let (scratch, server) = seated(finds_the_bug, "");
    scratch.sh("git worktree add -q ../tree && echo c > ../tree/c.rs && git clone -q . ../other && cp a.rs ../other");
    scratch.sh("ln -s ../other link");
    let theirs = Outcome::of(scratch.command(&["review", "-f", "json"]).current_dir(scratch.home.join("other")));
    server.take_requests();
    let mut agent = Client::of(&scratch);
    let session = &theirs.json()["session"];
    for (tool, arguments) in [
        ("review", json!({"folder": "../other"})),
        ("review", json!({"folder": "link"})),
        ("list_reviews", json!({"folder": scratch.home.join("other")})),
        ("follow_review", json!({"session": session})),
        ("ask_about_finding", json!({"session": session, "finding": "F1", "question": "Is it so?"})),
    ] {
        assert!(agent.refusal(tool, arguments).contains("not a folder that this server was started for"));
    }
    agent.refusal("review", json!({"files": ["../other/a.rs"]}));
    assert!(server.requests().is_empty());
    assert_holds(&agent.call("review", json!({"folder": "../tree"}))["summary"], "1 of 1 file");

    let mut wide = Client::start(&mut scratch.command(&["mcp", "--root", ".."]));
    assert_eq!(wide.call("review", json!({"folder": "other"}))["verdict"], "block");
}

#[test]
fn a_wrong_call_is_told_what_to_mend_and_the_server_goes_on() {
    let (scratch, server) = seated(finds_the_bug, "");
    let mut agent = Client::of(&scratch);
    let session = agent.review()["session"].take();
    let ask = |finding: &str, question: &str| json!({"session": session, "finding": finding, "question": question});
    for (tool, arguments, words) in [
        ("review", json!({"changes": "staged", "commit": "HEAD"}), "more than one change"),
        ("review", json!({"depth": "thorough"}), "one of `quick`, `standard`, `deep`"),
        ("review", json!({"commit": "--output=written"}), "--output=written"),
        ("review", json!({"base": "nowhere"}), "nowhere"),
        ("review", json!({"folder": "nowhere"}), "nowhere"),
        ("review", json!({"instructions": "x".repeat(1 << 20)}), "limit of 16 KB"),
        ("follow_review", json!({}), "missing field `session`"),
        ("follow_review", json!({"session": ""}), "list_reviews"),
        ("stop_review", json!({"session": "../x"}), "list_reviews"),
        ("read_finding", json!({"session": session, "finding": "first"}), "such as F3"),
        ("ask_about_finding", ask("F9", "Is it so?"), "no finding F9"),
        ("ask_about_finding", ask("F1", " "), "`question` is empty"),
    ] {
        let refusal = agent.refusal(tool, arguments);
        assert!(refusal.contains(words), "{refusal}");
    }
    assert_eq!(agent.request("tools/call", json!({"name": "post"}))["error"]["code"], -32602);
    agent.write("not JSON");
    scratch.configure("[defaults]\ndepht = 'quick'");
    assert!(agent.refusal("review", json!({})).contains("Pass this on to the user"));
    assert_eq!(agent.call("follow_review", json!({"session": session, "offset": 99}))["verdict"], "block");
    assert!(!server.requests().iter().any(is_question) && !scratch.repo.join("written").exists());
}

#[test]
fn a_server_that_has_no_client_or_no_folder_prints_nothing() {
    let scratch = Scratch::bare();
    let alone = scratch.run(&["mcp"]);
    assert_eq!((alone.code, &*alone.stdout, &*alone.stderr), (Some(0), "", ""));
    assert!(scratch.run(&["mcp", "--root", "nowhere"]).refusal().contains("cannot serve nowhere"));
}
