//! Edits are tried, counted twice, and made only on request.

use serde_json::{Value, json};

use super::week::{ASK, BUGS, CHANGES, LOCKS, NITS, QUIET, RULES, Week, ask, gag, is_suggesting, quiet, with};
use crate::eval::panel::{TOKENS, case_in};

fn figures(changes: usize, dismissed: [usize; 3], wanted: [usize; 3]) -> Value {
    let [dismissed, wanted] =
        [dismissed, wanted].map(|[before, after, of]| json!({"before": before, "after": after, "of": of}));
    json!({"changes": changes, "dismissed": dismissed, "wanted": wanted})
}

#[test]
fn each_edit_gets_the_figures_of_the_script_and_only_an_accepted_one_is_written() {
    let week = Week::of(CHANGES);
    week.suggests(json!([quiet(), gag(), ask()]));
    let (before, sessions) = (week.scratch.contents(), week.scratch.run(&["sessions"]).stdout);
    let outcome = week.tune(&["--budget", "5", "--yes", "-f", "json"]);
    let (report, [nits, bugs, locks]) = (outcome.json(), [NITS, BUGS, LOCKS].map(|cases| cases.len()));
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let wanted = bugs + locks;
    let expected = [
        (figures(CHANGES, [nits, 0, nits], [bugs, bugs, wanted]), [nits, 0], "accept"),
        (figures(CHANGES, [nits, 0, nits], [bugs, 0, wanted]), [CHANGES - bugs, bugs], "loses_findings"),
        (figures(CHANGES, [nits, nits, nits], [bugs, wanted, wanted]), [locks, 0], "accept"),
    ];
    for (place, (figures, split, advice)) in expected.into_iter().enumerate() {
        let (edit, trial) = (&report["edits"][place], &report["edits"][place]["trial"]);
        assert_eq!([&edit["first_count"], &trial["all"]], [&figures; 2]);
        assert_eq!(json!([trial["better"], trial["worse"], edit["advice"]]), json!([split[0], split[1], advice]));
    }
    let first = &report["edits"][0];
    assert_eq!(first["trial"]["others"], figures(7, [3, 0, 3], [bugs, bugs, bugs + 1]));
    assert_eq!((first["cases"].as_array().unwrap().len(), &first["cases"][0]["reason"]), (5, &json!("by design")));
    assert_eq!(report["edits"][1]["trial"]["lost"].as_array().unwrap().len(), bugs);
    let requests = week.server.take_requests();
    assert_eq!(requests.iter().filter(|request| request.is_reading()).count(), 4 * CHANGES);
    assert_eq!(report["usage"]["input_tokens"], requests.len() as u64 * TOKENS);
    assert!(week.scratch.contents() == before && week.scratch.run(&["sessions"]).stdout == sessions);

    let id = report["id"].as_str().unwrap();
    assert_eq!(week.tune(&["-f", "json"]).json()["edits"], report["edits"]);
    let text = week.tune(&["--report", id]).stdout;
    for part in [
        &format!("+{QUIET}"),
        "8 → 0 of 8",
        "(dismissed: by design)",
        "model-labelled",
        "Not advised: 6 changes got better",
    ] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }

    week.scratch.write("../shown.diff", first["diff"].as_str().unwrap());
    let as_shown = week.scratch.sh("git apply ../shown.diff; cat .magpie.toml; git checkout -q .magpie.toml") + "\n";
    assert_eq!(week.tune(&["--report", id, "--accept", "1"]).code, Some(0));
    assert_eq!(
        [week.rules(), as_shown],
        [(); 2].map(|()| RULES.replace("thorough.\n", &format!("thorough.\n\n{QUIET}\n")))
    );
    assert!(week.tune(&["--report", id, "--accept", "1"]).refusal().contains("says that already"));
    assert!(week.tune(&["--report", id, "--accept", "4"]).refusal().contains("there is no edit 4"));
    week.scratch.sh("rm .magpie.toml");
    week.tune(&["--report", id, "--accept", "3"]);
    assert_eq!(week.rules(), format!("[[risks]]\npaths = [\"case*.rs\"]\nquestions = [\"{ASK}\"]\n"));
    assert_eq!(week.server.requests().len(), 0);
}

#[test]
fn nothing_is_spent_without_a_budget_and_one_that_runs_out_gives_no_advice() {
    let week = Week::of(CHANGES);
    assert!(week.tune(&["--yes"]).refusal().contains("Add a limit such as --budget 0."));
    // Today's rules and three edits, each with a reading and a judge, after one question.
    assert_eq!(week.tune(&["--plan-only", "-f", "json"]).json()["runs"], 4 * CHANGES * 2 + 1);
    assert_eq!(week.server.requests().len(), 0);

    let outcome = week.tune(&["--budget", "0.105", "-f", "json"]);
    assert_eq!((outcome.code, outcome.rows("edits", &["advice"])), (Some(3), vec!["unfinished".into()]));
    let made = week.server.requests().len();
    assert!((5..=11).contains(&made), "{made}");
    assert_eq!(week.tuned().rows("edits", &["advice"]), ["accept"]);
    let requests = week.server.requests();
    assert_eq!(requests.iter().filter(|request| is_suggesting(request)).count(), 1);
    assert_eq!(requests.iter().filter(|request| request.is_reading()).count(), 2 * CHANGES);
}

#[test]
fn saved_runs_that_give_other_figures_withdraw_the_advice() {
    let week = Week::of(CHANGES);
    let id = week.tuned().json()["id"].as_str().unwrap().to_owned();
    let is_a_nits_match = |(_, text): &(_, String)| text.starts_with(r#"{"bugs":[],"false_findings":[0]"#);
    let (path, text) = week.scratch.stored().into_iter().find(is_a_nits_match).unwrap();
    std::fs::write(path, text.replace("[0]", "[]")).unwrap();
    let outcome = week.tune(&["--report", &id, "-f", "json"]);
    assert_eq!((outcome.code, outcome.rows("edits", &["advice"])), (Some(3), vec!["counts_differ".into()]));
}

#[test]
fn an_edit_that_changes_little_is_too_few_to_tell_and_a_limit_keeps_room_for_other_changes() {
    let week = Week::of(CHANGES);
    let idle = with(with(ask(), "text", "Is it right?".into()), "cases", json!(["accepted", 6, 9]));
    week.suggests(json!([with(with(quiet(), "text", "Be kind.".into()), "cases", json!(["dismissed", 0, 8])), idle]));
    let outcome = week.tune(&["--budget", "5", "--limit", "10", "-f", "json"]);
    assert_eq!(outcome.rows("edits", &["advice"]), ["too_few_to_tell"; 2]);
    let read =
        week.server.requests().into_iter().filter(|request| request.is_reading()).map(|request| case_in(&request));
    let read: std::collections::BTreeSet<_> = read.collect();
    assert_eq!((read.len(), read.range(6..9).count(), read.range(9..).count()), (10, 3, 2));
}
