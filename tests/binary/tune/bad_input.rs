//! Too little data, damaged sessions, and suggestions that the cases do not bear out.

use serde_json::json;

use super::week::{CHANGES, RULES, Week, ask, gag, is_suggesting, quiet, with};
use crate::support::Scratch;

#[test]
fn too_little_gets_no_advice_and_calls_no_model() {
    assert!(Scratch::new().run(&["tune"]).stdout.contains("too few to tell"));
    let week = Week::of(10);
    assert!(week.tune(&["--plan-only"]).stdout.contains("each is tried on 10 past changes"));

    week.scratch.sh("sed -i.old \"s/'private/'case0.rs', &/\" .magpie.toml");
    let report = week.tuned().json();
    assert_eq!(
        json!([report["too_few_to_tell"], report["edits"], report["evidence"]["left_out"]]),
        json!([true, [], 2])
    );
    week.scratch.write(".magpie.toml", RULES);

    let session = week.scratch.sh("cd ../magpie/data/sessions; ls | head -1");
    week.scratch.sh(&format!("sed -i.old '3s/.*/junk/' ../magpie/data/sessions/{session}/events.jsonl"));
    let outcome = week.tune(&["--budget", "5"]);
    assert!(outcome.stdout.contains("too few to tell") && outcome.stdout.contains(&session), "{outcome:?}");
    assert_eq!((outcome.code, week.server.requests().len()), (Some(0), 0));
}

#[test]
fn only_the_period_counts() {
    let week = Week::of(10);
    let days_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * 8);
    week.scratch
        .sh(&format!(r#"sed -i.old 's/"at":"[^"]*"/"at":"{days_ago}"/' ../magpie/data/sessions/*/events.jsonl"#));
    assert_eq!(week.tuned().json()["evidence"]["reviews"], 0);
    assert_eq!(week.tune(&["--since", "10d", "--plan-only", "-f", "json"]).json()["evidence"]["changes"], 10);
}

#[test]
fn a_suggestion_that_fails_a_check_is_named_and_never_tried() {
    let week = Week::of(CHANGES);
    let key = format!("Use ghp_{}.", "a1B2".repeat(9));
    let faults = [
        (with(quiet(), "cases", json!(["T1", "T999"])), "there is no finding T999"),
        (with(quiet(), "cases", json!(["dismissed", 0, 2])), "fewer than 3 changes"),
        (with(quiet(), "cases", json!(["accepted", 6, 12])), "was accepted, which speaks against its aim"),
        (with(quiet(), "kind", json!("ignore")), "unknown variant `ignore`"),
        (with(quiet(), "text", json!("Fine.\u{e0041}")), "invisible characters"),
        (with(quiet(), "text", json!("x".repeat(401))), "longer than 400"),
        (with(quiet(), "text", json!("Be thorough.")), "says that already"),
        (with(gag(), "old", json!("Be lax.")), "holds exactly once"),
        (with(ask(), "paths", json!(["case1.rs"])), "do not cover the file"),
    ];
    for (three, round) in faults.chunks(3).zip(0..) {
        // Under other rules it is another question.
        week.scratch.write(".magpie.toml", RULES.replace("Be thorough.", &format!("Be thorough. {round}")));
        week.suggests(three.iter().map(|(suggestion, _)| suggestion.clone()).collect());
        let report = week.tuned().json();
        for (place, (_, fault)) in three.iter().enumerate() {
            assert!(report["set_aside"][place].as_str().unwrap().contains(fault), "no {fault} in {report:#}");
        }
        let requests = week.server.take_requests();
        assert!(report["edits"] == json!([]) && requests.len() == 2 && requests.iter().all(is_suggesting));
        assert!(requests[1].question().contains(three[0].1));
    }

    week.scratch.write(".magpie.toml", RULES.replace("Be thorough.", &key));
    week.suggests(json!("Nothing."));
    let outcome = week.tune(&["--budget", "5"]);
    assert!(outcome.code == Some(3) && outcome.stdout.contains("it holds no JSON list"), "{outcome:?}");
    assert!(!week.server.everything().contains("a1B2"));
    week.scratch.write(".magpie.toml", "guidnce = ''");
    assert!(week.tuned().refusal().contains("unknown key `guidnce`"));
}
