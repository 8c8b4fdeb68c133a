//! What `--post` leaves on a pull request.

use super::host::{Call, Kind, Posted};
use super::panel::{DOUBTFUL, MISTAKEN, report, with};
use super::stage::{Stage, bug};

on_every_forge!(
    a_blocker_gets_a_thread_a_summary_and_a_failed_status,
    a_clean_review_is_a_comment_and_never_an_approval,
    nothing_is_written_without_post,
    only_what_matters_gets_a_thread_and_refuted_findings_are_only_counted,
    thirty_findings_get_threads_and_the_rest_go_in_the_summary,
    a_second_run_edits_the_summary_and_repeats_no_thread,
    a_trial_run_comments_and_fails_nothing,
    the_fixed_words_follow_the_language,
);

/// A new file of `count` lines, with a finding on each. Their titles share no word, so that none merge.
pub fn with_findings(kind: Kind, count: usize) -> Stage {
    let stage = Stage::new(kind);
    let line = |n| format!("let c{n} = divide({n}, 0);");
    stage.author.write("c.rs", (0..count).map(|n| line(n) + "\n").collect::<String>());
    stage.panel.finds((0..count).map(|n| report("P2", "c.rs", &line(n), &format!("Fault{n}x"))));
    stage.open()
}

fn a_blocker_gets_a_thread_a_summary_and_a_failed_status(kind: Kind) {
    let stage = Stage::with_bug(kind);
    let outcome = stage.post();
    assert_eq!(outcome.verdict(), "block 1", "{}", outcome.stderr);
    assert_eq!(outcome.json()["change"]["head"], stage.head());
    assert_eq!(stage.places(), ["a.rs:100"]);
    stage.thread("Divides by zero").shows(&["P1", "on any input", "confirmed"]);
    stage.summary().shows(&["Blocked", "files reviewed: 1 of 1", "tokens", &stage.head()[..7]]);
    assert_eq!(stage.host.statuses(&stage.head()), ["failure"]);
    assert_eq!(stage.host.actions(stage.number), [""; 0]);
}

fn a_clean_review_is_a_comment_and_never_an_approval(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.panel.finds([]);
    assert_eq!(stage.post().verdict(), "pass 0");
    stage.summary().shows(&["Passed"]);
    assert_eq!(stage.host.statuses(&stage.head()), ["success"]);
    assert_eq!((stage.places(), stage.host.actions(stage.number)), (vec![], vec![]));
}

fn nothing_is_written_without_post(kind: Kind) {
    let stage = Stage::with_bug(kind);
    assert_eq!(stage.review(&[]).verdict(), "block 1");
    assert_eq!(stage.review(&["--no-post"]).verdict(), "block 1");
    stage.review(&["--post", "--no-post"]);
    assert_eq!(stage.review(&["--post", "--plan-only"]).code, Some(0));
    assert_eq!(stage.host.front().count(Call::is_write), 0);
}

fn only_what_matters_gets_a_thread_and_refuted_findings_are_only_counted(kind: Kind) {
    let stage = Stage::new(kind);
    let line = |n: u32| format!("let a{n} = changed({n});");
    (1..=6).for_each(|n| stage.author.replace("a.rs", &format!("load({n}0)"), &format!("changed({n}0)")));
    stage.panel.finds([
        report("P1", "a.rs", &line(10), &format!("{DOUBTFUL} blocker")),
        report("P2", "a.rs", &line(20), "Leaks a handle"),
        with(report("P3", "a.rs", &line(30), "Is this meant"), "question", true),
        report("P2", "a.rs", &line(40), &format!("{DOUBTFUL} slowness")),
        report("P3", "a.rs", &line(50), "Poor name"),
        report("P1", "a.rs", &line(60), &format!("{MISTAKEN} overflow")),
    ]);
    let stage = stage.open();
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(stage.places(), ["a.rs:10", "a.rs:20", "a.rs:30"]);
    stage.summary().shows(&["slowness", "Poor name", "Refuted: 1"]).lacks(&["overflow"]);
}

fn thirty_findings_get_threads_and_the_rest_go_in_the_summary(kind: Kind) {
    let stage = with_findings(kind, 34);
    assert_eq!(stage.post().verdict(), "pass 0");
    let (threads, summary) = (stage.threads(), stage.summary());
    assert_eq!(threads.len(), 30);
    for title in (0..34).map(|n| format!("Fault{n}x")) {
        assert!(threads.iter().chain([&summary]).any(|posted| posted.visible().contains(&title)), "{title} is lost");
    }

    // The threads now fill several pages, and each must be found again.
    stage.post();
    let mut places = stage.places();
    places.dedup();
    assert_eq!((places.len(), stage.summary().id), (stage.threads().len(), summary.id));
}

fn a_second_run_edits_the_summary_and_repeats_no_thread(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    let (threads, summary) = (stage.threads(), stage.summary());
    assert_eq!(stage.review(&["--post"]).verdict(), "block 1");
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!((stage.threads(), stage.summary().id), (threads, summary.id));

    stage.author.replace("b.rs", "load(50)", "load(51)");
    let head = stage.push();
    stage.panel.finds([bug(), report("P3", "b.rs", "let b50 = load(51);", "Poor name")]);
    stage.post();
    assert_eq!(stage.summary().shows(&[&head[..7], "Poor name", "2 of 2"]).id, summary.id);
}

fn a_trial_run_comments_and_fails_nothing(kind: Kind) {
    let stage = Stage::with_bug(kind);
    assert_eq!(stage.review(&["--post", "--fail-on", "never"]).code, Some(0));
    assert_eq!(stage.places(), ["a.rs:100"]);
    assert!(!stage.host.statuses(&stage.head()).iter().any(|state| state != "success"));
}

fn the_fixed_words_follow_the_language(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.review(&["--post", "--language", "zh-CN"]);
    let summary = stage.summary().lacks(&["Blocked", "files reviewed"]).visible();
    assert!(summary.chars().any(|letter| ('\u{4e00}'..='\u{9fff}').contains(&letter)), "{summary}");
}

#[test]
fn on_github_twenty_findings_take_one_review_call() {
    let stage = with_findings(Kind::Github, 20);
    stage.post();
    assert_eq!((stage.threads().len(), stage.host.front().count(Call::opens_threads)), (20, 1));
}

#[test]
fn on_github_very_long_findings_stay_within_its_limit_on_a_comment() {
    let stage = with_findings(Kind::Github, 40);
    let noise = || std::iter::repeat_with(fastrand::alphanumeric).take(9).chain([' ', '文', ' ']).collect::<String>();
    stage.panel.finds((0..40).map(|n| {
        let report = report("P1", "c.rs", &format!("let c{n} = divide({n}, 0);"), &format!("Fault{n}x"));
        with(report, "body", std::iter::repeat_with(noise).take(if n == 0 { 7000 } else { 400 }).collect::<String>())
    }));
    assert_eq!(stage.review(&["--post", "--depth", "quick"]).verdict(), "block 1");
    assert_eq!(stage.threads().len(), 30);
    let posted: String = stage.host.posted(stage.number).iter().map(Posted::visible).collect();
    assert_eq!((0..40).find(|n| !posted.contains(&format!("Fault{n}x"))), None, "a blocker is not even named");
}
