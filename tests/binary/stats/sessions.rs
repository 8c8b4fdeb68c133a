//! Which sessions count, and what happens to those that cannot.

use std::fs;
use std::path::PathBuf;

use regex::Regex;
use serde_json::json;

use super::stats;
use crate::dashboard_triage::finishing_panel;
use crate::pty::Pty;
use crate::support::{Outcome, Reply, Scratch, Server, finding};

/// One seat, which finds a fault on each new line that calls `risk`.
fn panel() -> (Scratch, Server) {
    let server = Server::reading(|request| {
        let lines = Regex::new(r"\+ *(let a\d+ = risk\(\d+\);)").unwrap();
        let reports = lines.captures_iter(request.question()).map(|line| finding("P2", "a.rs", &line[1], "Risky"));
        Reply::text(&(reports.collect::<String>() + "<done/>"))
    });
    let scratch = Scratch::new();
    scratch.seat(&server, &["a"], "");
    (scratch, server)
}

/// Reviews a new fault on this line, commits it, and returns the session's events.
fn review(scratch: &Scratch, line: usize) -> PathBuf {
    scratch.replace("a.rs", &format!("load({line})"), &format!("risk({line})"));
    let id = scratch.review(&["--local"]).json()["session"].as_str().unwrap().to_owned();
    scratch.sh("git commit -qam risk");
    scratch.home.join("magpie/data/sessions").join(id).join("events.jsonl")
}

fn rewrite(file: &PathBuf, edit: impl FnOnce(String) -> String) {
    fs::write(file, edit(fs::read_to_string(file).unwrap())).unwrap();
}

fn raised(outcome: &Outcome) -> u64 {
    outcome.json()["panel"]["raised"].as_u64().unwrap()
}

#[test]
fn a_period_holds_the_findings_first_raised_in_it_and_each_falls_in_its_own_bar() {
    let (scratch, _server) = panel();
    let times = Regex::new(r#""at":"[^"]*""#).unwrap();
    for (line, at) in [(20, "2025-03-03T00:00:00Z"), (40, "2025-03-09T23:59:59Z"), (60, "2025-04-20T12:00:00Z")] {
        rewrite(&review(&scratch, line), |text| times.replace_all(&text, format!(r#""at":"{at}""#)).into_owned());
    }
    review(&scratch, 80);
    let in_zone = |zone, args: &str| {
        let args: Vec<_> = ["stats", "-f", "json"].into_iter().chain(args.split(' ')).collect();
        Outcome::of(scratch.command(&args).env("TZ", zone))
    };
    let spring = in_zone("UTC0", "--since 2025-03-03 --until 2025-04-20").json();
    let bars: Vec<_> = spring["panel"]["over_time"].as_array().unwrap().iter().map(|bar| &bar["raised"]).collect();
    assert_eq!(
        (&spring["calendar"]["grain"], bars),
        (&json!("week"), [2, 0, 0, 0, 0, 0, 1].map(|n| json!(n)).iter().collect())
    );
    let counts = [
        ("UTC0", "--until 2025-03-09"),
        ("JST-9", "--until 2025-03-09"),
        ("UTC0", "--since 7d"),
        ("UTC0", "--since all"),
    ];
    assert_eq!(counts.map(|(zone, args)| raised(&in_zone(zone, args))), [2, 1, 1, 4]);
    assert!(stats(&scratch, &["--since", "2025-03-04", "--until", "2025-03-03"]).refusal().contains("after it ends"));
    assert!(stats(&scratch, &["--since", "soon"]).stderr.contains("expected a date"));
}

#[test]
fn only_this_repository_counts_unless_all_are_asked_for_or_there_is_none() {
    let (scratch, _server) = panel();
    review(&scratch, 20);
    scratch.sh("git clone -q . ../other; mkdir ../plain");
    let from = |folder, args: &[&str]| {
        Outcome::of(scratch.command(&[&["stats"], args].concat()).current_dir(scratch.home.join(folder)))
    };
    assert!(from("other", &[]).stdout.contains("No review is on record."));
    assert_eq!(
        [raised(&from("other", &["-f", "json", "--all-repos"])), raised(&from("plain", &["-f", "json"]))],
        [1, 1]
    );
    from("plain", &["--forge"]).refusal();
    let mut pty = Pty::spawn(scratch.command(&["stats"]).current_dir(scratch.home.join("plain")), 100, 30);
    pty.wait_for("every repository").wait_for("1 finding").send("a").wait_for("That needs a repository.");
    assert_eq!(pty.send("\x1b").wait_for_exit(), 0);
}

#[test]
fn a_damaged_session_is_skipped_and_named_even_if_it_was_counted_before() {
    let (scratch, _server) = panel();
    let [damaged, newer, torn, _] = [20, 40, 60, 80].map(|line| review(&scratch, line));
    assert_eq!(raised(&stats(&scratch, &[])), 4);
    rewrite(&damaged, |text| text + "{]\n");
    rewrite(&newer, |text| text.replacen(r#""version":1"#, r#""version":99"#, 1));
    rewrite(&torn, |text| text + r#"{"at":"20"#);
    let before = scratch.sessions();
    let (outcome, text) = (stats(&scratch, &[]), scratch.run(&["stats"]).stdout);
    assert_eq!((outcome.code, raised(&outcome), outcome.json()["skipped"].as_array().unwrap().len()), (Some(0), 2, 2));
    for id in [&damaged, &newer].map(|events| events.parent().unwrap().file_name().unwrap().to_str().unwrap()) {
        assert!(text.contains(&format!("Skipped: the session {id} ")), "{text}");
    }
    assert_eq!(scratch.sessions(), before);
}

#[test]
fn the_figures_are_the_same_from_the_index_from_each_sessions_summary_and_from_the_events() {
    let (scratch, _server) = panel();
    let summary = review(&scratch, 20).with_file_name("summary.json");
    let without_index = |script: &str| {
        scratch.sh(&format!("for file in ../magpie/cache/index/*; do {script}; done"));
        stats(&scratch, &[]).rows("seats", &["name", "raised", "alone"])
    };
    assert_eq!(stats(&scratch, &[]).rows("seats", &["name", "raised", "alone"]), ["a 1 0"]);
    rewrite(&summary, |text| text.replace(r#""name":"a""#, r#""name":"from the summary""#));
    assert_eq!(without_index(":"), ["a 1 0"]);
    assert_eq!(without_index("echo '[' > $file"), ["from the summary 1 0"]);
    fs::write(&summary, "[").unwrap();
    assert_eq!(without_index("rm $file"), ["a 1 0"]);
}

#[test]
fn a_mock_and_a_discussion_are_no_evidence() {
    let scratch = Scratch::edited();
    assert_eq!(scratch.review(&[]).code, Some(0));
    scratch.seat(&Server::start(|_| Reply::done()), &["a"], "");
    scratch.run(&["discuss", "Tabs?", "-f", "json"]);
    assert_eq!(scratch.run(&["sessions"]).stdout.lines().count(), 2);
    assert_eq!(stats(&scratch, &[]).json()["panel"]["reviews"], 0);
}

#[test]
fn a_seats_name_stays_text_and_another_model_under_it_is_another_seat() {
    let (scratch, _server) = panel();
    let config = scratch.home.join("config.toml");
    rewrite(&config, |text| text.replace("name = \"a\"", "name = \"a|<b>\""));
    review(&scratch, 20);
    rewrite(&config, |text| text.replace("seat-a", "seat-z"));
    review(&scratch, 40);
    assert_eq!(scratch.run(&["stats", "--output", "../stats.md"]).code, Some(0));
    let page = fs::read_to_string(scratch.home.join("stats.md")).unwrap();
    assert!(["a", "z"].iter().all(|model| page.contains(&format!(r"| a\|\<b> (fake:seat-{model}) | 1 |"))), "{page}");
    assert!(
        page.contains("2 findings so far. A rate needs 10") && !page.contains('%') && !page.contains('$'),
        "{page}"
    );
}

#[test]
fn the_dashboard_counts_a_fix_that_was_applied_since_it_was_last_on_screen() {
    let (scratch, _server) = finishing_panel();
    let mut pty = Pty::spawn(&scratch.command(&[]), 140, 40);
    pty.wait_for("▸ Uncommitted").send("S").wait_for("No review is on record.").send("\x1b");
    pty.wait_for("▸ Uncommitted").send("\r").wait_for("n new").send("ta").wait_for("Applied the fix");
    pty.send("n").wait_for("Recent").send("S").wait_for("1 review · 1 finding · cost unknown");
    pty.wait_for("1/1 too few to tell").send("pp").wait_for("last 90 days").wait_for("by week");
    pty.send("\t\t").wait_for("[Severities]").resize(80, 24).wait_for("dism.").send("q").wait_for_exit();
    assert_eq!(stats(&scratch, &[]).rows("seats", &["name", "fixed", "accepted"]), ["a 1 1"]);
}
