//! The figures are those that the script implies.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::panel::{BUGGY, CASES, PRICES, Remark, TOKENS, evaluate, is_judging, row, script, scripted, with_cases};

/// Precision, recall, clean cases flagged and known false findings, each as a part and a whole.
fn worked_out(raised: impl Fn(usize) -> Vec<Remark>, checking: &str) -> [[usize; 2]; 4] {
    let [mut precision, mut recall, mut alarms, mut repeats] = [[0; 2]; 4];
    let add = |sum: &mut [usize; 2], part: bool, whole: usize| *sum = [sum[0] + usize::from(part), sum[1] + whole];
    for case in 0..CASES {
        let stands = |remark: &Remark| checking == "before" || *remark != Remark::Mirage;
        let findings: BTreeSet<_> = raised(case).into_iter().filter(stands).collect();
        let is_found = case < BUGGY && findings.contains(&Remark::Bug);
        add(&mut precision, is_found, findings.len());
        match case < BUGGY {
            true => add(&mut recall, is_found, 1),
            false => add(&mut alarms, !findings.is_empty(), 1),
        }
        if case.is_multiple_of(3) {
            add(&mut repeats, findings.contains(&Remark::Nit), 1);
        }
    }
    [precision, recall, alarms, repeats]
}

#[track_caller]
fn assert_near(figure: &Value, wanted: f64) {
    assert!((figure["value"].as_f64().unwrap() - wanted).abs() < 1e-9, "{figure} is not {wanted}");
}

#[track_caller]
fn assert_rates(row: &Value, wanted: [[usize; 2]; 4]) {
    let counts = ["precision", "recall", "false_alarms", "known_false"].map(|metric| &row[metric]["counts"]);
    assert_eq!(json!(counts), json!(wanted), "{} {}", row["name"], row["checking"]);
    let [[right, findings], [found, bugs], ..] = wanted.map(|pair| pair.map(|n| n as f64));
    assert_near(&row["precision"], right / findings);
    assert_near(&row["recall"], found / bugs);
    assert_near(&row["f1"], 2.0 * found / (findings + bugs));
}

/// Exactly, for 16 draws from the cases: in 10 the panel finds the bug, in 2 it misses it, and 4 are clean.
fn chance_of_recall(counts: impl Fn(f64) -> bool) -> f64 {
    let factorial = |n: i32| (1..=n).map(f64::from).product::<f64>();
    let draws = (0..=16).flat_map(|found| (0..=16 - found).map(move |missed| [found, missed, 16 - found - missed]));
    let chance = |draw: [i32; 3]| {
        let parts = draw.into_iter().zip([10.0, 2.0, 4.0]).map(|(n, cases)| f64::powi(cases / 16.0, n) / factorial(n));
        factorial(16) * parts.product::<f64>()
    };
    draws.filter(|[found, missed, _]| counts(f64::from(*found) / f64::from(found + missed))).map(chance).sum()
}

fn of_seats(seats: &[&str], case: usize) -> Vec<Remark> {
    seats.iter().flat_map(|seat| script(seat, case)).collect()
}

#[test]
fn the_panel_and_each_seat_get_the_figures_of_their_script_before_and_after_checking() {
    let server = scripted();
    let scratch = with_cases(CASES, &server);
    let outcome = evaluate(&scratch, &[]);
    let card = outcome.json();
    assert_eq!((outcome.code, &card["matches"]), (Some(0), &json!("model-labelled")), "{}", outcome.stderr);
    for (name, seats) in [(None, &["a", "b"][..]), (Some("a"), &["a"]), (Some("b"), &["b"])] {
        for checking in ["before", "after"] {
            assert_rates(&row(&card, name, checking), worked_out(|case| of_seats(seats, case), checking));
        }
    }

    let (judging, reviewing): (Vec<_>, Vec<_>) = server.take_requests().into_iter().partition(is_judging);
    let calls_a_case = reviewing.len() as f64 / CASES as f64;
    for (name, checking, calls) in [(Some("a"), "before", 1.0), (None, "before", 2.0), (None, "after", calls_a_case)] {
        let row = row(&card, name, checking);
        assert_near(&row["usd"], calls / 100.0);
        assert_near(&row["tokens"], calls * TOKENS as f64);
        assert!(row["seconds"]["interval"].is_array());
    }
    assert_eq!(card["variants"][0]["judging"]["input_tokens"], judging.len() as u64 * TOKENS);
    assert!(
        reviewing
            .iter()
            .all(|request| !["secret name", "Only the judge"].iter().any(|it| request.body.to_string().contains(it)))
    );

    let panel = row(&card, None, "after");
    let [low, high] = [0, 1].map(|end| panel["recall"]["interval"][end].as_f64().unwrap());
    let (below, up_to) = (chance_of_recall(|recall| recall < low), chance_of_recall(|recall| recall <= low));
    assert!(below < 0.035 && up_to > 0.015 && high == 1.0, "{low} has {below} below it, and {up_to} up to it");
    assert_eq!(panel["false_alarms"]["interval"], Value::Null);

    let id = card["id"].as_str().unwrap();
    assert_eq!(scratch.run(&["eval", "--report", id, "-f", "json"]).json(), card);
    let text = scratch.run(&["eval", "--report", id]).stdout;
    for part in [
        &format!("83% 10/12 ({:.0}%–100%)", low * 100.0),
        "25% 1/4 (too few to tell)",
        "are model-labelled, by fake:verifier",
    ] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
    let blockers = scratch.run(&["eval", "--report", id, "-f", "json", "--at-least", "P0"]).json();
    assert_eq!(row(&blockers, None, "after")["recall"]["counts"], json!([0, BUGGY]));
    assert_eq!((server.requests().len(), scratch.run(&["sessions", "-f", "json"]).json()), (0, json!([])));
}

#[test]
fn a_linter_is_scored_like_a_seat_and_a_case_in_which_it_failed_is_left_out() {
    let server = scripted();
    let scratch = with_cases(CASES, &server);
    let lints = |case: usize| if case >= 9 { vec![Remark::Bug] } else { Vec::new() };
    for case in 0..CASES {
        let result = |remark: Remark| {
            let place = json!({"artifactLocation": {"uri": format!("case{case}.rs")}, "region": {"startLine": remark.line_number()}});
            json!({"level": "error", "message": {"text": remark.title()}, "locations": [{"physicalLocation": place}]})
        };
        let results = Value::from_iter(lints(case).into_iter().map(result));
        scratch.write(&format!("../lints/case{case}.rs"), json!({"runs": [{"results": results}]}).to_string());
    }
    scratch.program("lint", "cat ~/lints/$1");
    scratch.seat(&server, &["a", "b"], &format!("{PRICES}\n[linters.lint]\ncommand = ['lint', '{{files}}']"));

    scratch.sh("mv ../lints/case3.rs ../away");
    let outcome = evaluate(&scratch, &[]);
    assert_eq!((outcome.code, &row(&outcome.json(), None, "after")["cases"]), (Some(3), &json!(CASES - 1)));
    assert!(outcome.stderr.contains("Not scored: lint failed"), "{}", outcome.stderr);

    scratch.sh("mv ../away ../lints/case3.rs");
    let card = evaluate(&scratch, &[]).json();
    for checking in ["before", "after"] {
        let linter = row(&card, Some("lint"), checking);
        assert_eq!((&linter["of"], &linter["usd"]), (&json!("linter"), &Value::Null));
        assert_rates(&linter, worked_out(lints, checking));
        assert_rates(
            &row(&card, None, checking),
            worked_out(|case| [of_seats(&["a", "b"], case), lints(case)].concat(), checking),
        );
    }
}

#[test]
fn two_configs_are_compared_on_the_same_cases() {
    let server = scripted();
    let scratch = with_cases(CASES, &server);
    scratch.sh("mv ../config.toml '../a|b.toml'");
    scratch.seat(&server, &["b"], PRICES);
    let card = evaluate(&scratch, &["--against", "../a|b.toml"]).json();
    for (comparison, checking) in card["comparisons"].as_array().unwrap().iter().zip(["before", "after"]) {
        let [from, to] = [&["b"][..], &["a", "b"]].map(|seats| worked_out(|case| of_seats(seats, case), checking));
        for (place, metric) in ["precision", "recall"].into_iter().enumerate() {
            let [counted_from, counted_to] = ["from", "to"].map(|end| &comparison[metric][end]["counts"]);
            assert_eq!(json!([counted_from, counted_to]), json!([from[place], to[place]]));
        }
        assert_near(&comparison["recall"], 0.5);
        let leanings = ["recall", "usd", "false_alarms"].map(|metric| &comparison[metric]["leaning"]);
        assert_eq!(json!(leanings), json!(["better", "worse", "too_few_to_tell"]));
    }
    let page = scratch.run(&["eval", "--report", card["id"].as_str().unwrap(), "-f", "markdown"]).stdout;
    for part in ["|  | your config | ../a\\|b.toml | Paired difference |", "| Recall | 33% 4/12 | 83% 10/12 | +50% (+"]
    {
        assert!(page.contains(part), "no {part} in\n{page}");
    }
}
