//! Threads sit on the lines that a finding quotes, and suggestions replace exactly those.

use serde_json::json;

use super::host::{Answer, Fault, Kind};
use super::panel::{report, with};
use super::stage::{BUG, Stage, bug};

on_every_forge!(
    a_finding_outside_the_diff_or_the_code_goes_in_the_summary,
    ranges_context_and_removed_lines_are_anchored_exactly,
    a_range_that_leaves_its_hunk_costs_no_finding,
    a_renamed_file_is_anchored_by_both_paths_and_both_lines,
    odd_file_names_are_anchored_under_their_real_names,
    a_suggestion_replaces_exactly_the_quoted_code,
    a_thread_on_which_the_forge_crashes_does_not_stop_the_rest,
);

fn a_finding_outside_the_diff_or_the_code_goes_in_the_summary(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.panel.finds([
        bug(),
        report("P1", "a.rs", "let a5 = load(5);", "Loads too early"),
        report("P1", "a.rs", "launch_the_missiles(now);", "Imagined call"),
        report("P1", "b.rs", "let b100 = load(100);", "Untouched caller"),
    ]);
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(stage.places(), ["a.rs:100"]);
    stage.summary().shows(&["Loads too early", "a.rs:5", "Imagined call", "not found in the code", "Untouched caller"]);
}

fn ranges_context_and_removed_lines_are_anchored_exactly(kind: Kind) {
    let stage = Stage::new(kind);
    stage.author.write("gone.rs", "require_admin(user);\n");
    stage.author.sh("git add -A && git commit -qm guard");
    stage.host.push(&stage.author, "main", false);
    stage.author.sh("git rm -q gone.rs");
    stage.author.replace("a.rs", "let a20 = load(20);\n", "");
    stage.author.replace("a.rs", "let a60 = load(60);\n", "let lock = take();\nwait(lock);\nlet a60 = load(60);\n");
    stage.author.replace("a.rs", "load(150)", "load(0)");
    stage.panel.finds([
        report("P1", "a.rs", "let a20 = load(20);", "Needed later"),
        report("P1", "a.rs", "let lock = take();\nwait(lock);\nlet a60 = load(60);", "Waits under a lock"),
        report("P1", "a.rs", "let a152 = load(152);", "Depends on zero"),
        with(report("P1", "gone.rs", "require_admin(user);", "Guard dropped"), "fix", "keep_it();"),
    ]);
    let stage = stage.open();
    stage.post();
    let places = stage.places();
    // Gitea has no ranges.
    let range = if kind == Kind::Gitea { "a.rs:61" } else { "a.rs:59-61" };
    assert_eq!(places, ["a.rs:153", range, "a.rs:old 20", "gone.rs:old 1"]);
    assert!(!stage.thread("Guard dropped").body.contains("```suggestion"));
}

fn a_range_that_leaves_its_hunk_costs_no_finding(kind: Kind) {
    let stage =
        Stage::new(kind).plant_bug().edit("b.rs", "load(100)", "load(0)").edit("b.rs", "load(110)", "load(1)").open();
    let across = stage.author.sh("sed -n 100,110p b.rs");
    stage.panel.finds([bug(), with(report("P1", "b.rs", &across, "Spans two hunks"), "fix", "load_all();")]);
    stage.post();
    assert_eq!(stage.thread("Divides by zero").place.unwrap(), "a.rs:100");
    match stage.threads().get(1) {
        // On only some of the lines, the fix would leave the others behind.
        Some(thread) => assert_eq!(stage.host.apply_suggestion(stage.number, thread), None),
        None => drop(stage.summary().shows(&["Spans two hunks"])),
    }
}

fn a_renamed_file_is_anchored_by_both_paths_and_both_lines(kind: Kind) {
    let stage = Stage::new(kind);
    stage.author.sh("git mv a.rs moved.rs");
    stage.panel.finds([
        report("P1", "moved.rs", "let a101 = load(101);", "Runs after the reset"),
        report("P1", "moved.rs", "let a150 = load(150);", "Needed later"),
    ]);
    let stage =
        stage.edit("moved.rs", "let a100", "reset();\nlet a100").edit("moved.rs", "let a150 = load(150);\n", "").open();
    stage.post();
    assert_eq!(stage.places(), ["moved.rs:102", "moved.rs:old 150"]);
}

fn odd_file_names_are_anchored_under_their_real_names(kind: Kind) {
    let (stage, names) = (Stage::new(kind), ["-n.rs", "a\tb.rs", "dir/é 文.rs", "q\"x#%.rs"]);
    names.iter().for_each(|name| stage.author.write(name, format!("{BUG}\n")));
    stage.panel.finds(names.map(|name| report("P1", name, BUG, "Divides by zero")));
    let stage = stage.open();
    stage.post();
    assert_eq!(stage.places(), names.map(|name| format!("{name}:1")));
}

fn a_suggestion_replaces_exactly_the_quoted_code(kind: Kind) {
    let fixes = [
        ("    greet(\"é 文 🦀\", 0);", "    greet(\"é 文 🦀\", 1);"),
        ("let lock = take();\nwait(lock);\nfinish(lock);", "wait_first();\nfinish(take());"),
        ("divide(total, 0)", "divide(total, parts)"),
        ("let fence = \"``\";", "let fence = \"````\";"),
    ];
    let stage = Stage::new(kind);
    let file = format!(
        "start();\n{}\nidle();\n{}\nrest();\n{BUG}\npause();\n{}\nend();\n",
        fixes[0].0, fixes[1].0, fixes[3].0
    );
    stage.author.write("c.rs", &file);
    let reports = fixes
        .iter()
        .zip(0..)
        .map(|((quote, fix), n)| with(report("P1", "c.rs", quote, &format!("Fault{n}x")), "fix", *fix));
    stage.panel.finds(reports);
    let stage = stage.open();
    stage.post();
    for ((quote, fix), n) in fixes.iter().zip(0..) {
        let thread = stage.thread(&format!("Fault{n}x"));
        // Gitea shows a fix, and cannot apply one.
        let expected = (kind != Kind::Gitea).then(|| file.replace(quote, fix));
        assert_eq!(
            stage.host.apply_suggestion(stage.number, thread.shows(&Vec::from_iter(fix.lines()))),
            expected,
            "{}",
            thread.body
        );
    }
}

#[test]
fn on_gitlab_one_refused_thread_does_not_stop_the_rest() {
    let stage = Stage::new(Kind::Gitlab).plant_bug().edit("b.rs", "load(100)", "load(0)").open();
    stage.panel.finds([bug(), report("P2", "b.rs", "let b100 = load(0);", "Loads nothing")]);
    let refusal = Fault::Refuse(Answer::json(400, json!({"message": "400 Bad request - line_code can't be blank"})));
    stage.host.front().fail(move |call| (call.json()["position"]["new_path"] == "a.rs").then(|| refusal.clone()));
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(stage.places(), ["b.rs:100"]);
    stage.summary().shows(&["Divides by zero, on any input"]);
}

fn a_thread_on_which_the_forge_crashes_does_not_stop_the_rest(kind: Kind) {
    let stage = Stage::new(kind).plant_bug().edit("b.rs", "load(100)", "load(0)").open();
    stage.panel.finds([bug(), report("P2", "b.rs", "let b100 = load(0);", "Loads nothing")]);
    let crash = Fault::Refuse(Answer::json(500, json!({"message": "500 Internal Server Error"})));
    stage.host.front().fail(move |call| {
        (call.opens_threads() && call.json().to_string().contains("Divides by zero")).then(|| crash.clone())
    });
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(stage.places(), ["b.rs:100"]);
    stage.summary().shows(&["Divides by zero, on any input"]);
}

#[test]
fn a_forge_that_cannot_make_its_diff_still_gets_the_threads() {
    for status in [406, 422, 500] {
        let stage = Stage::with_bug(Kind::Github);
        let refusal = Fault::Refuse(Answer::json(status, json!({"message": "This diff is taking too long"})));
        stage.host.front().fail(move |call| call.url.path().ends_with("/files").then(|| refusal.clone()));
        assert_eq!((stage.post().verdict(), stage.places()), ("block 1".into(), vec!["a.rs:100".into()]));
        assert!(stage.host.front().count(|call| call.url.path().ends_with("/files")) > 0);
    }
}
