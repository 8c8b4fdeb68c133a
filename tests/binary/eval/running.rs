//! Resuming, the budget, and what an evaluation leaves alone.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::panel::{TOKENS, answer, billed, case_in, counts, evaluate, is_judging, script, scripted, with_cases};
use crate::forges::host::Kind;
use crate::forges::stage::Stage;
use crate::support::{Outcome, Reply, Request, Server, wait_until};

const CASES: usize = 4;

fn undisturbed() -> (Vec<String>, usize) {
    let server = scripted();
    (counts(&evaluate(&with_cases(CASES, &server), &[]).json()), server.requests().len())
}

/// The scripted panel, with a fault until the switch is turned off.
fn faulty(fault: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> (Server, Arc<AtomicBool>) {
    let switch = Arc::new(AtomicBool::new(true));
    let is_on = Arc::clone(&switch);
    let fault = move |request: &Request| fault(request).filter(|_| is_on.load(Ordering::SeqCst));
    (Server::start(move |request| fault(request).unwrap_or_else(|| answer(request, script))), switch)
}

fn is_b_reading_case_2(request: &Request) -> bool {
    request.is_reading() && request.model() == "seat-b" && case_in(request) == 2
}

#[test]
fn a_killed_run_goes_on_where_it_was_and_a_finished_one_calls_nothing() {
    let (server, switch) = faulty(|request| is_b_reading_case_2(request).then(|| Reply::stream().hang()));
    let scratch = with_cases(CASES, &server);
    let mut child = scratch.command(&["eval", "../cases.toml", "--yes"]).stderr(Stdio::null()).spawn().unwrap();
    wait_until("a seat hangs", || server.requests().iter().any(is_b_reading_case_2));
    let rival = evaluate(&scratch, &[]);
    assert!(rival.code == Some(2) && rival.stderr.contains("another magpie-tui is reviewing"), "{rival:?}");
    child.kill().and_then(|()| child.wait()).unwrap();
    switch.store(false, Ordering::SeqCst);
    server.take_requests();

    assert_eq!(counts(&evaluate(&scratch, &[]).json()), undisturbed().0);
    assert!(server.take_requests().iter().filter(|it| it.is_reading() || is_judging(it)).all(|it| case_in(it) >= 2));
    assert_eq!((evaluate(&scratch, &[]).code, server.requests().len()), (Some(0), 0));
    evaluate(&scratch, &["--take", "2"]);
    assert_eq!(server.requests().iter().filter(|request| request.is_reading()).count(), 2 * CASES);
}

#[test]
fn a_case_with_a_failed_seat_is_in_no_figure_and_only_that_seat_reads_it_again() {
    let (server, switch) = faulty(|request| is_b_reading_case_2(request).then(|| Reply::status(400, "", "no")));
    let scratch = with_cases(CASES, &server);
    let outcome = scratch.run(&["eval", "../cases.toml", "--yes"]);
    assert_eq!(outcome.code, Some(3));
    for part in ["3 of 4 cases scored", "INCOMPLETE", "the panel found 3 of 4", "secret name 2: b failed"] {
        assert!(outcome.stdout.contains(part), "no {part} in\n{}", outcome.stdout);
    }
    switch.store(false, Ordering::SeqCst);
    server.take_requests();
    assert_eq!(counts(&evaluate(&scratch, &[]).json()), undisturbed().0);
    assert!(server.requests().iter().filter(|request| request.is_reading()).all(is_b_reading_case_2));
}

#[test]
fn a_judge_that_passes_over_a_report_scores_nothing_and_no_review_is_repeated() {
    let (server, switch) = faulty(|request| is_judging(request).then(|| billed("[]")));
    let scratch = with_cases(CASES, &server);
    let outcome = evaluate(&scratch, &[]);
    let variant = &outcome.json()["variants"][0];
    assert_eq!((outcome.code, &variant["rows"][0]["cases"]), (Some(3), &json!(0)));
    assert!(variant["cases"][0]["unscored"].as_str().unwrap().contains("exactly one entry for R1"));
    switch.store(false, Ordering::SeqCst);
    server.take_requests();
    assert_eq!(counts(&evaluate(&scratch, &[]).json()), undisturbed().0);
    assert!(server.requests().iter().all(is_judging));
}

#[test]
fn one_budget_covers_every_review_the_judge_and_earlier_runs() {
    let (wanted, calls) = undisturbed();
    let server = scripted();
    let scratch = with_cases(CASES, &server);
    let outcome = evaluate(&scratch, &["--budget", "0.15"]);
    assert!(outcome.code == Some(3) && outcome.stderr.contains("The budget ran out"), "{outcome:?}");
    // A call's size is only estimated beforehand, so those under way together can overshoot.
    let made = server.requests().len();
    assert!((9..=17).contains(&made) && made + 10 < calls, "{made} of {calls}");
    for limit in [["--budget", "0.08"], ["--max-tokens", &(8 * TOKENS).to_string()]] {
        assert_eq!((evaluate(&scratch, &limit).code, server.requests().len()), (Some(3), made));
    }
    assert_eq!(counts(&evaluate(&scratch, &["--budget", "5"]).json()), wanted);
    assert_eq!(server.requests().iter().filter(|request| request.is_reading()).count(), 2 * CASES);
}

#[test]
fn a_plan_a_large_run_and_a_budget_with_no_prices_call_no_model() {
    let server = scripted();
    let scratch = with_cases(8, &server);
    let plan = evaluate(&scratch, &["--plan-only"]).json();
    // Two seats read and cross-check, three roles, and the judge.
    assert_eq!((&plan["reviews"], &plan["runs"]), (&json!(8), &json!(8 * (2 * 2 + 3 + 1))));
    assert_eq!(evaluate(&scratch, &["--plan-only", "--limit", "3"]).json()["reviews"], 3);
    assert!(scratch.run(&["eval", "../cases.toml"]).stderr.contains("hint: Add --yes"));
    scratch.seat(&server, &["a", "b"], "");
    let outcome = evaluate(&scratch, &["--budget", "1"]);
    assert!(outcome.code == Some(2) && outcome.stderr.contains("price"), "{outcome:?}");
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_pull_request_is_only_read_and_its_code_is_not_trusted_for_its_authors_address() {
    let stage = Stage::with_bug(Kind::Github);
    let url = stage.host.pull_url(stage.number);
    stage.user.write("../cases.toml", format!("[[cases]]\npull = '{url}'\nclean = true\n"));
    stage.user.program("lint", "touch ~/linted");
    stage.user.sh("printf '[linters.lint]\\ncommand = [\"lint\"]\\n' >> ../config.toml");
    let before = stage.user.contents();
    stage.host.front().forget_calls();

    let outcome = Outcome::of(&mut stage.command(&["eval", "../cases.toml", "-f", "json"]));
    assert_eq!(outcome.json()["variants"][0]["cases"][0]["reports"][0]["title"], "Divides by zero", "{outcome:?}");
    let calls = stage.host.front().calls();
    assert!(
        !calls.is_empty()
            && calls.iter().all(|call| call.method == "GET" || call.url.path().ends_with("git-upload-pack"))
    );
    assert_eq!((stage.host.posted(stage.number), stage.host.statuses(&stage.head())), (vec![], vec![]));
    assert!(stage.user.contents() == before && !stage.user.home.join("linted").exists());
    assert!(outcome.json()["variants"][0]["notes"].to_string().contains("Not run: lint"));
    assert_eq!(Outcome::of(&mut stage.command(&["eval", "../cases.toml", "--post"])).code, Some(2));
}
