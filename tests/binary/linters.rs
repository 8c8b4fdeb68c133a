//! Commands that print SARIF, as members of the panel.

use serde_json::{Value, json};

use crate::support::{Outcome, Reply, Scratch, Server, check, finding, wait_until_gone};

const BUG: &str = "let a100 = divide(total, 0);";
const LINTER: &str = "[linters.lint]\ncommand = [\"lint\", \"{files}\"]\n";

fn result(path: &str, line: u32, level: &str, message: &str) -> Value {
    let place = json!({"artifactLocation": {"uri": path}, "region": {"startLine": line}});
    json!({"ruleId": "R1", "level": level, "message": {"text": message}, "locations": [{"physicalLocation": place}]})
}

/// It notes its arguments in `calls`.
fn lints(scratch: &Scratch, results: &[Value]) {
    std::fs::write(scratch.home.join("sarif"), json!({"runs": [{"results": results}]}).to_string()).unwrap();
    scratch.program("lint", &format!("echo \"$@\" >> ~/calls; cat ~/sarif; exit {}", results.len().min(1)));
}

fn calls(scratch: &Scratch) -> String {
    std::fs::read_to_string(scratch.home.join("calls")).unwrap_or_default()
}

/// Seats that raise `reading`, and checkers that all take one stance.
fn panel(reading: String, stance: &'static str, quote: &'static str) -> Server {
    Server::start(move |request| {
        let checks: String = request.candidates().into_iter().map(|id| check(id, stance, quote)).collect();
        Reply::text(&format!("{}{checks}<done/>", if request.is_reading() { &reading } else { "" }))
    })
}

fn findings(outcome: &Outcome) -> Vec<String> {
    outcome.rows("findings", &["severity", "status", "path", "line", "title"])
}

#[test]
fn only_results_on_changed_lines_become_findings_and_the_seats_check_them() {
    let scratch = Scratch::edited();
    let elsewhere = [result("a.rs", 99, "error", "Old"), result("b.rs", 100, "error", "Other file")];
    lints(&scratch, &[&[result("a.rs", 100, "error", "Division by zero")][..], &elsewhere].concat());
    for (stance, status) in [("confirm", "confirmed"), ("refute", "refuted")] {
        scratch.seat(&panel(String::new(), stance, BUG), &["a", "b"], LINTER);
        let outcome = scratch.review(&[]);
        assert_eq!(findings(&outcome), [format!("P2 {status} a.rs 100 Division by zero")]);
        assert_eq!(
            (outcome.verdict(), outcome.rows("linters", &["name", "status"])),
            ("pass 0".into(), vec!["lint finished".into()])
        );
    }
    assert_eq!(calls(&scratch), "./a.rs\n./a.rs\n");
}

#[test]
fn a_result_merges_with_a_seats_report_and_an_unchanged_review_calls_no_model() {
    let scratch = Scratch::edited();
    lints(&scratch, &[result("a.rs", 100, "note", "Unused name"), result("a.rs", 100, "error", "Division by zero")]);
    let server = panel(finding("P1", "a.rs", BUG, "Division by zero of the total"), "unsure", BUG);
    scratch.seat(&server, &["a", "b"], LINTER);
    for _ in 0..2 {
        server.take_requests();
        let outcome = scratch.review(&["--no-conclusion"]);
        assert_eq!(
            findings(&outcome),
            ["P1 confirmed a.rs 100 Division by zero of the total", "P3 unchecked a.rs 100 Unused name"]
        );
        assert_eq!(outcome.json()["findings"][0]["reports"].as_array().unwrap().len(), 3);
    }
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_linter_blocks_only_if_configured_to_and_never_makes_code_reviewed() {
    let scratch = Scratch::edited();
    lints(&scratch, &[result("a.rs", 100, "error", "Division by zero")]);
    scratch.seat(&panel(String::new(), "confirm", BUG), &["a"], &format!("{LINTER}severity = \"P1\"\n"));
    assert_eq!(scratch.review(&[]).verdict(), "block 1");
    scratch.seat(&Server::start(|_| Reply::status(401, "", "")), &["a"], LINTER);
    assert_eq!(scratch.review(&[]).verdict(), "incomplete 3");
}

#[test]
fn a_linter_that_fails_hangs_or_floods_is_named_and_is_tried_again() {
    let scratch = Scratch::edited();
    let server = Server::start(|_| Reply::done());
    scratch.seat(&server, &["a"], &format!("{LINTER}timeout_seconds = 2\n"));
    assert!(scratch.review(&[]).stdout.contains("lint is not installed"));
    server.take_requests();
    for (script, said) in [
        ("echo 'bad config' >&2; exit 2", "it printed no SARIF: bad config"),
        (r#"echo '{"runs": [{"results": []}]}'; exit 2"#, "it ended in an error"),
        ("yes", "cut off for printing more than 32 MB"),
        ("sleep 600 & echo $! > ~/id; wait", "cut off after 2 seconds"),
    ] {
        scratch.program("lint", script);
        let report = scratch.run(&["review", "--format", "text"]).stdout;
        assert!(report.contains("lint failed") && report.contains(said), "{report}");
    }
    wait_until_gone(&scratch.home.join("id"));
    assert!(server.requests().iter().all(|request| !request.is_reading()), "the seats' readings are reused");
}

#[test]
fn a_linter_sees_a_copy_without_secrets_and_cannot_touch_the_work_tree() {
    let scratch = Scratch::edited();
    scratch.write(".env", "PASSWORD=hunter2\n");
    scratch.program("lint", r#"ls -A > ~/seen; env >> ~/seen; rm a.rs; echo '{"runs": []}'"#);
    scratch.seat(&Server::start(|_| Reply::done()), &["a"], LINTER);
    let outcome = Outcome::of(scratch.command(&["review", "-f", "json"]).env("GITHUB_TOKEN", "made-up"));
    let seen = std::fs::read_to_string(scratch.home.join("seen")).unwrap();
    assert!(seen.starts_with("a.rs\nb.rs\n") && !seen.contains("made-up") && !seen.contains(".env"), "{seen}");
    assert!(outcome.verdict() == "pass 0" && scratch.repo.join("a.rs").exists());
}

#[test]
fn without_a_sandbox_a_linter_does_not_run_on_someone_elses_change() {
    let scratch = Scratch::edited();
    lints(&scratch, &[]);
    scratch.seat(&Server::start(|_| Reply::done()), &["a"], LINTER);
    scratch.sh("git commit -qam theirs --author 'Eve <eve@example.invalid>'");
    let report = scratch.run(&["review", "--commit", "HEAD", "--format", "text"]).stdout;
    assert!(report.contains("Not run: lint") && calls(&scratch).is_empty(), "{report}");
}

#[test]
fn a_whole_repository_is_linted_once_and_a_flood_of_results_is_capped() {
    let scratch = Scratch::new();
    let many: Vec<_> = (1..=60).map(|line| result("b.rs", line, "warning", &format!("Fault {line}"))).collect();
    lints(&scratch, &many);
    scratch.seat(&Server::start(|_| Reply::done()), &["a"], LINTER);
    let outcome = scratch.review(&["--repo", "--deep", "--yes", "--depth", "quick"]);
    assert_eq!((findings(&outcome).len(), calls(&scratch)), (50, ".\n".to_owned()));
    assert!(outcome.stdout.contains("Only the first 50 of lint's 60 results"));
}

#[test]
#[ignore = "scripts/real-tools.sh runs it"]
fn real_ruff_sits_on_a_panel_on_this_machine_and_in_the_sandbox() {
    let variable = |name| std::env::var(name).unwrap();
    let scratch = Scratch::bare();
    scratch.write("é shop.py", "import os\n\n\ndef mean(prices):\n    return 0\n");
    scratch.sh("git init -q -b main && git add -A && git commit -qm base");
    scratch.replace("é shop.py", "return 0", "return totl / len(prices)");
    scratch.write("notes.txt", "not Python\n");
    let config = format!(
        "[sandbox]\nprogram = {:?}\n[linters.ruff]\npaths = [\"*.py\"]\ncommand = [{:?}, \"check\", \"--output-format=sarif\", \"{{files}}\"]\n",
        variable("MAGPIE_TEST_BWRAP"),
        variable("MAGPIE_TEST_RUFF")
    );
    scratch.seat(&panel(String::new(), "confirm", "return totl / len(prices)"), &["a"], &config);
    let own = scratch.review(&["--local"]);
    scratch.sh("git add -A && git commit -qm theirs --author 'Eve <eve@example.invalid>'");
    for (outcome, sandboxed) in [(own, false), (scratch.review(&["--commit", "HEAD", "--reanalyze"]), true)] {
        assert_eq!(outcome.rows("linters", &["status", "reason", "sandboxed"]), [format!("finished {sandboxed}")]);
        assert_eq!(findings(&outcome), ["P2 confirmed é shop.py 5 Undefined name `totl`"]);
    }
}
