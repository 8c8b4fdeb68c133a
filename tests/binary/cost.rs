//! Large changes are covered in full, budgets hold, and nothing is paid for twice.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::pty::Pty;
use crate::support::{Outcome, Reply, Request, Scratch, Server, check, finding, wait_until};

const QUOTE: &str = "let a100 = divide(total, 0);";
const PRICES: &str = "[models]\nseat-a.price = { input = 10, output = 10 }\nanalyzer.price = { input = 0, output = 0 }\n\
                      verifier.price = { input = 0, output = 0 }\nsummarizer.price = { input = 0, output = 0 }";

fn with_files(files: usize, lines: usize) -> Scratch {
    let scratch = Scratch::new();
    for file in 0..files {
        scratch.write(
            &format!("m{}/f{file}.rs", file % 7),
            (0..lines).map(|line| format!("let v{file}_{line} = step({line});\n")).collect::<String>(),
        );
    }
    scratch
}

/// The files whose diffs a first pass holds, in order.
fn files_in(request: &Request) -> Vec<&str> {
    request.said_by("user")[0].lines().filter_map(|line| line.strip_prefix("=== ")?.split(' ').next()).collect()
}

fn files_read(requests: &[Request]) -> BTreeSet<&str> {
    requests.iter().filter(|request| request.is_reading()).flat_map(files_in).collect()
}

fn models(requests: &[Request]) -> Vec<&str> {
    let mut models: Vec<_> = requests.iter().map(Request::model).collect();
    models.sort_unstable();
    models
}

/// Seat `a` raises the division for as long as it is there, and every checker confirms.
fn diligent(request: &Request) -> Reply {
    let raises = request.is_reading() && request.model() == "seat-a" && request.question().contains(QUOTE);
    let raised = if raises { finding("P1", "a.rs", QUOTE, "Divides by zero") } else { String::new() };
    let checks: String = request.candidates().iter().map(|id| check(id, "confirm", "let a1 = load(1);")).collect();
    Reply::text(&format!("Read. {raised}{checks}<done/>"))
}

#[test]
fn a_context_overflow_splits_the_work_until_every_file_is_read() {
    let server = Server::reading(|request| match request.question() {
        question if question.len() > 6000 => {
            Reply::status(400, "", r#"{"error":{"code":"context_length_exceeded","message":"Too long"}}"#)
        }
        question if question.contains("+the_bug();") => {
            Reply::text(&(finding("P1", "zz.rs", "the_bug();", "The bug") + "<done/>"))
        }
        _ => Reply::done(),
    });
    let scratch = with_files(199, 3);
    scratch.write("zz.rs", "the_bug();\n");
    scratch.seat(&server, &["a", "b"], "");
    let outcome = scratch.review(&[]);
    assert_eq!(
        (outcome.verdict(), outcome.rows("findings", &["path", "status"])),
        ("block 1".into(), vec!["zz.rs confirmed".into()])
    );
    assert_eq!(outcome.rows("files", &["status"]), ["reviewed"; 200]);
    let mut requests = server.take_requests();
    requests.retain(|request| request.question().len() <= 6000 && request.model() == "seat-b");
    assert_eq!(files_read(&requests).len(), 200);

    assert_eq!((scratch.review(&[]).verdict().as_str(), server.requests().len()), ("block 1", 0));
}

#[test]
fn a_stated_context_limit_splits_the_work_beforehand() {
    let (scratch, server) = (with_files(200, 3), Server::start(|_| Reply::done()));
    scratch.seat(&server, &["a"], "[models]\nseat-a.context_tokens = 4000");
    assert_eq!(scratch.review(&["--depth", "quick"]).rows("files", &["status"]), ["reviewed"; 200]);
    let requests = server.requests();
    assert!(requests.len() > 2 && requests.iter().all(|request| request.question().len() < 16_000));
    assert_eq!(files_read(&requests).len(), 200);
}

#[test]
fn a_file_too_long_for_one_shard_is_read_whole_in_parts() {
    let (scratch, server) = (with_files(1, 2500), Server::start(|_| Reply::done()));
    scratch.seat(&server, &["a"], "");
    assert_eq!(scratch.review(&["--depth", "quick"]).verdict(), "pass 0");
    let requests = server.requests();
    let lines: BTreeSet<_> = requests
        .iter()
        .flat_map(|request| request.question().lines())
        .filter(|line| line.contains(" +let v0_"))
        .collect();
    assert_eq!((requests.len(), lines.len()), (4, 2500));
}

#[test]
fn a_seat_that_uses_up_its_steps_is_asked_once_for_what_it_has_and_is_unfinished() {
    let server = Server::start(|request| match request.question() {
        question if question.contains("Call no more tools") => {
            Reply::text(&(finding("P2", "m0/f0.rs", "let v0_1 = step(1);", "So far") + "<done/>"))
        }
        _ => Reply::tool("read_diff", &json!({})),
    });
    let scratch = with_files(4, 1100);
    scratch.seat(&server, &["a"], "[defaults]\nshards = 1");
    let outcome = scratch.review(&["--depth", "quick", "--max-steps", "3"]);
    assert_eq!(
        (outcome.verdict(), outcome.rows("findings", &["title"])),
        ("incomplete 3".into(), vec!["So far".into()])
    );
    let requests = server.requests();
    assert!(
        requests[0].question().len() > 120_000
            && requests[0].said_by("system")[0].contains("3 rounds of tool calls and 15 minutes")
    );
    assert_eq!(requests.len(), 5);
}

#[test]
fn shards_go_to_different_families_risky_ones_first_with_the_file_order_varied() {
    let (scratch, server) = (with_files(12, 200), Server::start(|_| Reply::done()));
    scratch.write("z/auth.rs", "let token = password(secret);\n");
    scratch.seat(&server, &["a", "b", "c"], "[defaults]\nfamilies = 2");
    let plan = scratch.review(&["--plan-only"]).json();
    assert_eq!(plan["arithmetic"], "2 seats × 5 shards × 2 passes + 3 roles");
    assert!(plan["shards"][0]["paths"].to_string().contains("z/auth.rs") && server.requests().is_empty());

    assert_eq!(scratch.review(&[]).verdict(), "pass 0");
    let requests = server.requests();
    let readers: Vec<_> =
        requests.iter().filter(|request| request.is_reading() && files_in(request).contains(&"m3/f3.rs")).collect();
    assert!(matches!(readers[..], [one, other] if one.model() != other.model() && files_in(one) != files_in(other)));
}

#[test]
fn each_depth_has_its_own_plan() {
    let (scratch, server) = (Scratch::edited(), Server::start(|_| Reply::done()));
    scratch.write("c.rs", "let guard = mutex.lock();\n");
    scratch.seat(&server, &["a", "b", "x1"], "[defaults]\nexclude = ['*-X?']");
    let plan = |depth| {
        let plan = scratch.review(&["--plan-only", "--depth", depth]);
        format!("{}: {}", plan.rows("seats", &["name"]).join(" "), plan.json()["arithmetic"].as_str().unwrap())
    };
    assert_eq!(plan("quick"), "a b: 2 seats × 1 shard × 1 pass");
    assert_eq!(plan("standard"), "a b: 2 seats × 1 shard × 2 passes + 3 roles");
    assert_eq!(plan("deep"), "a b security concurrency: 4 seats × 1 shard × 2 passes + 3 roles");
    assert_eq!(plan("panel"), "a b blunt sceptic antagonist: 5 seats × 1 shard × 1 pass + 3 roles");
    assert!(scratch.run(&["review", "--plan-only"]).stdout.contains("`exclude` rules out fake:seat-x1"));
}

#[test]
fn a_large_or_dear_plan_needs_a_yes_except_in_ci_where_a_budget_bounds_it() {
    let (scratch, server) = (Scratch::edited(), Server::start(|_| Reply::done()));
    scratch.seat(&server, &["a"], &PRICES.replace("10", "1000"));
    assert!(scratch.review(&[]).refusal().contains("about $"));
    scratch.seat(&server, &["a", "b"], "[defaults]\nconfirm_above_runs = 6");
    assert!(scratch.review(&[]).refusal().contains("2 seats × 1 shard × 2 passes + 3 roles, which is 7 runs"));
    assert!(server.requests().is_empty());
    assert_eq!(scratch.review(&["--yes"]).verdict(), "pass 0");
    let in_ci = Outcome::of(scratch.command(&["review"]).env("CI", "true"));
    assert!(in_ci.code == Some(0) && in_ci.stdout.contains("stops at 5.0M tokens"));
}

#[test]
fn a_token_budget_holds_across_parallel_seats_and_keeps_their_findings() {
    let server = Server::start(|_| {
        let reply = Reply::stream().wait(Duration::from_millis(50)).say(&finding("P2", "a.rs", QUOTE, "Partial"));
        reply.call("list_files", &json!({})).using(50_000).finish("tool_calls")
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b", "c", "d"], "");
    let outcome = scratch.review(&["--depth", "quick", "--max-tokens", "200000"]);
    assert_eq!(
        (outcome.verdict(), outcome.rows("findings", &["title"])),
        ("incomplete 3".into(), vec!["Partial".into()])
    );
    assert!(outcome.json()["usage"]["input_tokens"].as_u64().unwrap() <= 200_000 && server.requests().len() <= 4);
    assert!(outcome.json()["notes"].to_string().contains("The budget ran out"));
}

#[test]
fn a_budget_holds_where_a_server_reports_zeros() {
    let server = Server::start(|_| Reply::stream().call("list_files", &json!({})).using(0).finish("tool_calls"));
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], "");
    let outcome = scratch.review(&["--depth", "quick", "--max-tokens", "9000"]);
    assert!(outcome.json()["notes"].to_string().contains("The budget ran out") && server.requests().len() < 9);
}

#[test]
fn spend_is_shown_while_a_seat_is_still_at_work() {
    let server = Server::start(|request| match request.said_by("tool").len() {
        0 | 1 => Reply::stream().call("list_files", &json!({})).using(50_000).finish("tool_calls"),
        _ => Reply::stream().say("Still reading. ").hang(),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], PRICES);
    let mut pty = Pty::spawn(&scratch.command(&["review", "--depth", "quick"]), 120, 35);
    pty.wait_for("Still").wait_for("$1.00");
    pty.kill();
}

#[test]
fn a_retry_is_tested_against_the_budget_too() {
    let (scratch, server) = (Scratch::edited(), Server::start(|_| Reply::stream().say(&"word ".repeat(4000))));
    scratch.seat(&server, &["a"], "");
    assert_eq!(
        (scratch.review(&["--depth", "quick", "--max-tokens", "9000"]).verdict().as_str(), server.requests().len()),
        ("incomplete 3", 1)
    );
}

#[test]
fn a_dollar_budget_needs_prices_and_spend_is_shown_by_seat() {
    let server = Server::reading(|_| Reply::stream().call("list_files", &json!({})).using(10_000).finish("tool_calls"));
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], "");
    assert!(scratch.review(&["--budget", "1"]).refusal().contains("the price of `fake:seat-a` is unknown"));
    scratch.seat(&server, &["a"], PRICES);
    let outcome = scratch.review(&["--budget", "0.27"]);
    assert_eq!(
        (outcome.verdict().as_str(), &outcome.json()["seats"][0]["usage"]["cost_usd"]),
        ("incomplete 3", &json!(0.2))
    );
}

#[test]
fn an_unchanged_review_makes_no_call_and_a_changed_question_does() {
    let (scratch, server) = (Scratch::edited(), Server::start(diligent));
    scratch.seat(&server, &["a", "b"], "");
    let first = scratch.review(&[]).json();
    assert_eq!(models(&server.take_requests()), ["analyzer", "seat-a", "seat-b", "seat-b", "summarizer", "verifier"]);
    let again = scratch.review(&[]);
    assert!(server.requests().is_empty());
    assert_eq!(again.rows("findings", &["id", "status", "evidence"]), ["F1 confirmed checked"]);
    assert!(["verdict", "files", "analysis", "conclusion"].iter().all(|field| first[field] == again.json()[field]));

    for args in [&["--reanalyze"][..], &["--instructions", "Look again."], &["--language", "French"]] {
        scratch.review(args);
        assert_eq!(server.take_requests().len(), 6, "{args:?}");
    }
}

#[test]
fn a_killed_review_run_again_makes_only_the_missing_calls() {
    let stalls = Arc::new(AtomicBool::new(true));
    let is_stalling = Arc::clone(&stalls);
    let server = Server::start(move |request| match request.model() {
        "seat-b" if is_stalling.load(Ordering::SeqCst) => Reply::stream().say("Half way").hang(),
        _ => diligent(request),
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b"], "");
    let mut child = scratch.command(&["review"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("seat a, the analyzer and the verifier have finished", || {
        scratch.sessions().matches("turn_finished").count() == 3 && server.requests().len() == 4
    });
    child.kill().unwrap();
    child.wait().unwrap();

    stalls.store(false, Ordering::SeqCst);
    server.take_requests();
    assert_eq!(scratch.review(&[]).rows("findings", &["status"]), ["confirmed"]);
    assert_eq!(models(&server.requests()), ["seat-b", "seat-b", "summarizer"]);
}

#[test]
fn a_failed_call_is_never_reused() {
    let (scratch, server) = (
        Scratch::edited(),
        Server::start(|request| if request.model() == "seat-b" { Reply::text("Fine.") } else { Reply::done() }),
    );
    scratch.seat(&server, &["a", "b"], "");
    scratch.review(&[]);
    server.take_requests();
    assert_eq!(scratch.review(&[]).rows("seats", &["status"]), ["finished", "failed"]);
    assert_eq!(models(&server.requests()), ["seat-b", "seat-b"]);
}

#[test]
fn after_an_edit_only_the_files_that_it_bears_on_are_read_again() {
    let (scratch, server) = (Scratch::edited(), Server::start(diligent));
    scratch.seat(&server, &["a", "b"], "");
    scratch.write("rate.py", "def tax_rate():\n    return 7\n\ndef currency():\n    return 'EUR'\n");
    scratch.write("bill.py", "def bill(net):\n    return net * tax_rate()\n");
    scratch.write("label.py", "def label():\n    return currency()\n");
    let before = scratch.review(&[]).rows("findings", &["fingerprint"]);
    server.take_requests();

    scratch.replace("rate.py", "7", "19");
    let outcome = scratch.review(&[]);
    assert_eq!(files_read(&server.take_requests()), ["a.rs", "bill.py", "rate.py"].into());
    assert_eq!(
        (outcome.rows("files", &["status"]), outcome.rows("findings", &["fingerprint"])),
        (vec!["reviewed".to_owned(); 4], before)
    );
    assert_eq!((scratch.review(&[]).verdict().as_str(), server.requests().len()), ("block 1", 0));

    scratch.replace("a.rs", "divide(total, 0)", "divide(total, 2)");
    assert_eq!(scratch.review(&[]).verdict(), "pass 0");
    assert_eq!(files_read(&server.requests()), ["a.rs"].into());
}

#[test]
fn a_finding_that_no_seat_repeats_stands_while_its_code_does_even_if_lines_move() {
    let server = Server::start(|request| {
        if request.is_reading() && request.question().contains("// moved") { Reply::done() } else { diligent(request) }
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b"], "");
    let fingerprint = scratch.review(&[]).rows("findings", &["fingerprint"]).concat();
    scratch.replace("a.rs", "let a2 ", "// moved\n// down\nlet a2 ");
    let outcome = scratch.review(&[]);
    assert_eq!(
        (outcome.verdict(), outcome.rows("findings", &["line", "status", "fingerprint"])),
        ("block 1".into(), vec![format!("102 confirmed {fingerprint}")])
    );
}
