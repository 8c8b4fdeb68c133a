//! Reviewing again after a push, each time from an empty home: all that is remembered is in our own comments.

use super::host::{Answer, Fault, Kind, Person, Posted};
use super::panel::{MISTAKEN, raising, report, with};
use super::stage::{BUG, Stage, bug};
use crate::support::{Reply, Request};

on_every_forge!(
    a_finding_that_moved_and_was_reworded_keeps_its_one_thread,
    an_open_finding_still_blocks_when_no_seat_repeats_it,
    a_dismissal_lasts_and_a_fixed_finding_is_closed,
    a_bug_that_comes_back_after_its_fix_blocks_again,
    an_unfinished_round_closes_nothing,
    a_line_that_is_edited_and_still_wrong_keeps_its_thread_open,
    a_renamed_file_keeps_its_threads_and_its_dismissals,
    the_same_line_twice_has_two_threads_and_each_closes_alone,
    a_rebase_onto_a_newer_base_reads_nothing_again,
    a_force_pushed_head_is_reviewed,
    a_formatter_costs_no_second_thread_and_a_deleted_file_closes_its_own,
    a_force_push_back_to_an_older_head_blocks_again,
    what_was_merged_from_the_base_is_not_in_scope,
    a_push_to_one_file_of_twenty_costs_a_fifth_at_most,
    a_refuted_finding_does_not_come_back_as_a_thread,
);

const LEAK: &str = "let b50 = open_and_forget(50);";

fn with_two_bugs(kind: Kind) -> Stage {
    let stage = Stage::new(kind).plant_bug().edit("b.rs", "load(50)", "open_and_forget(50)").open();
    stage.panel.finds([bug(), report("P1", "b.rs", LEAK, "Leaks a handle")]);
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(stage.places(), ["a.rs:100", "b.rs:50"]);
    stage
}

/// Gitea 1.25 cannot resolve a thread through its API, so there the comment says so.
pub fn is_closed_as_fixed(kind: Kind, thread: &Posted) -> bool {
    thread.resolved_by == Some(Person::Bot) || kind == Kind::Gitea && thread.visible().contains("Fixed.")
}

fn a_finding_that_moved_and_was_reworded_keeps_its_one_thread(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    let before = stage.threads();
    stage.author.replace("a.rs", "let a90 ", &format!("{}let a90 ", "prepare();\n".repeat(5)));
    let head = stage.push();
    stage.panel.finds([report("P1", "a.rs", BUG, "The divisor is nought")]);
    let outcome = stage.post();
    assert_eq!((outcome.verdict(), outcome.rows("findings", &["line"])), ("block 1".into(), vec!["105".into()]));
    assert_eq!(stage.threads(), before);
    stage.summary().shows(&[&head[..7]]);
}

fn an_open_finding_still_blocks_when_no_seat_repeats_it(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    let before = stage.threads();
    stage.panel.finds([]);
    for (depth, line) in [("standard", "load(50)"), ("quick", "load(60)")] {
        stage.author.replace("b.rs", line, "load(0)");
        let head = stage.push();
        stage.empty_home();
        assert_eq!(stage.review(&["--post", "--depth", depth]).verdict(), "block 1", "at {depth} depth");
        assert_eq!((&stage.threads(), stage.host.statuses(&head)), (&before, vec!["failure".into()]));
    }
}

fn a_dismissal_lasts_and_a_fixed_finding_is_closed(kind: Kind) {
    let stage = with_two_bugs(kind);
    stage.host.resolve(stage.number, &stage.thread("Divides by zero"), Person::Maintainer);
    stage.panel.finds([bug()]);
    for (path, from, to) in [("b.rs", "open_and_forget(50)", "open_and_close(50)"), ("a.rs", "load(98)", "load(0)")] {
        stage.author.replace(path, from, to);
        let head = stage.push();
        assert_eq!(stage.post().verdict(), "pass 0");
        assert_eq!(stage.places(), ["a.rs:100", "b.rs:50"]);
        assert!(is_closed_as_fixed(kind, &stage.thread("Leaks a handle")));
        assert_eq!(stage.thread("Divides by zero").resolved_by, Some(Person::Maintainer));
        let summary = stage.summary();
        summary
            .shows(&["Passed", "Blockers lifted", "Divides by zero", Person::Maintainer.name()])
            .lacks(&["no findings"]);
        assert_eq!(stage.host.statuses(&head), ["success"]);
    }
    let checks_the_fix = |request: &Request| {
        request.model() == "verifier"
            && ["Leaks a handle", "open_and_close"].iter().all(|it| request.question().contains(it))
    };
    assert_eq!(stage.panel.server.requests().into_iter().filter(checks_the_fix).count(), 1);
}

fn a_bug_that_comes_back_after_its_fix_blocks_again(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    stage.author.replace("a.rs", "total, 0", "total, parts");
    stage.push();
    stage.panel.finds([]);
    let fixed = stage.post();
    assert_eq!(fixed.verdict(), "pass 0");
    assert_eq!(fixed.stderr.contains("would not resolve 1 thread"), stage.thread("Divides").resolved_by.is_none());

    stage.author.sh("git revert --no-edit HEAD");
    stage.push();
    stage.panel.finds([bug()]);
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(stage.threads().iter().filter(|thread| !is_closed_as_fixed(kind, thread)).count(), 1);
}

fn an_unfinished_round_closes_nothing(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    let before = stage.threads();
    stage.author.replace("a.rs", "total, 0", "total, parts");
    let head = stage.push();
    stage.panel.reads(|_| Reply::status(400, "", r#"{"error": {"message": "out of quota"}}"#));
    let outcome = stage.post();
    assert!(["incomplete 3", "block 1"].contains(&outcome.verdict().as_str()), "{outcome:#?}");
    assert_eq!(stage.threads(), before);
    stage.summary().lacks(&["Passed", "Fixed since"]);
    assert!(["error", "failure"].contains(&stage.host.statuses(&head).concat().as_str()));

    stage.panel.finds([]);
    stage.panel.take_readings();
    assert_eq!(stage.post().verdict(), "pass 0");
    assert!(stage.panel.take_readings().contains("total, parts"));
    assert!(is_closed_as_fixed(kind, &stage.thread("Divides by zero")));
}

fn a_line_that_is_edited_and_still_wrong_keeps_its_thread_open(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    let before = stage.threads();
    stage.author.replace("a.rs", "total, 0", "sum, 0");
    stage.push();
    stage.panel.finds([report("P1", "a.rs", "let a100 = divide(sum, 0);", "Divides by zero")]);
    assert_eq!((stage.post().verdict(), stage.threads()), ("block 1".into(), before));
}

fn a_renamed_file_keeps_its_threads_and_its_dismissals(kind: Kind) {
    let stage = with_two_bugs(kind);
    stage.host.resolve(stage.number, &stage.thread("Leaks a handle"), Person::Maintainer);
    let before = stage.threads();
    stage.author.sh("git mv a.rs one.rs; git mv b.rs two.rs");
    stage.push();
    stage.panel.finds([report("P1", "one.rs", BUG, "Divides by zero"), report("P1", "two.rs", LEAK, "Leaks a handle")]);
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(stage.threads(), before);
    stage.summary().shows(&["1 P1", "Dismissed: 1"]);
}

fn the_same_line_twice_has_two_threads_and_each_closes_alone(kind: Kind) {
    const LINE: &str = "share(divide(total, 0));";
    let stage = Stage::new(kind).edit("a.rs", "let a50 = load(50);", LINE).edit("a.rs", "let a150 = load(150);", LINE);
    let at = |line: u32| with(report("P1", "a.rs", LINE, "Divides by zero"), "line", line);
    stage.panel.finds([at(50), at(150)]);
    let stage = stage.open();
    stage.post();
    assert_eq!(stage.places(), ["a.rs:150", "a.rs:50"]);

    stage.author.replace("a.rs", "total, 0", "total, parts");
    stage.push();
    stage.panel.finds([at(150)]);
    assert_eq!(stage.post().verdict(), "block 1");
    assert_eq!(
        stage.threads().iter().map(|thread| is_closed_as_fixed(kind, thread)).collect::<Vec<_>>(),
        [false, true]
    );
}

fn a_rebase_onto_a_newer_base_reads_nothing_again(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    let before = stage.threads();
    stage.author.sh("git switch -q main; { echo 'first();'; git show main:a.rs; } > a.rs; git commit -qam first");
    stage.host.push(&stage.author, "main", false);
    stage.author.sh("git switch -q work; git rebase -q main");
    stage.push();
    stage.panel.take_readings();
    let outcome = stage.post();
    assert_eq!((outcome.verdict(), outcome.rows("findings", &["line"])), ("block 1".into(), vec!["101".into()]));
    assert_eq!((stage.threads(), stage.panel.take_readings()), (before, String::new()));
}

fn a_force_pushed_head_is_reviewed(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    stage.author.replace("b.rs", "load(50)", "open_and_forget(50)");
    stage.author.sh("git commit -qa --amend --no-edit");
    let head = stage.push();
    // The commit that was reviewed is now nowhere to be had.
    stage.clone_with("-b main --single-branch");
    stage.panel.reads(|request| {
        let is_shown = request.question().contains(LEAK);
        raising(request, is_shown.then(|| report("P1", "b.rs", LEAK, "Leaks a handle")).as_slice())
    });
    assert_eq!(stage.post().json()["change"]["head"], head);
    assert_eq!(stage.places(), ["a.rs:100", "b.rs:50"]);
    assert!(!is_closed_as_fixed(kind, &stage.thread("Divides by zero")));
    stage.summary().shows(&[&head[..7]]);
}

fn a_formatter_costs_no_second_thread_and_a_deleted_file_closes_its_own(kind: Kind) {
    let stage = with_two_bugs(kind);
    stage.author.replace("a.rs", BUG, &format!("\t{}", BUG.replace(" = ", "  =  ")));
    stage.author.sh("git rm -q b.rs");
    stage.push();
    stage.panel.finds([bug()]);
    assert_eq!(stage.post().verdict(), "block 1");
    let closed: Vec<_> = stage.threads().iter().map(|thread| is_closed_as_fixed(kind, thread)).collect();
    assert_eq!(closed, [false, true]);
}

fn a_force_push_back_to_an_older_head_blocks_again(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    stage.author.replace("a.rs", "total, 0", "total, parts");
    stage.push();
    stage.panel.finds([]);
    assert_eq!(stage.post().verdict(), "pass 0");
    stage.author.sh("git reset -q --hard HEAD^");
    let head = stage.push();
    stage.panel.finds([bug()]);
    assert_eq!(stage.post().verdict(), "block 1");
    stage.summary().shows(&["Blocked", &head[..7]]);
    assert_eq!(stage.threads().iter().filter(|thread| !is_closed_as_fixed(kind, thread)).count(), 1);
}

fn what_was_merged_from_the_base_is_not_in_scope(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.panel.finds([]);
    stage.post();
    stage.author.sh("git switch -q main; echo 'from_main(1);' > other.rs; git add -A; git commit -qm other");
    stage.host.push(&stage.author, "main", false);
    stage.author.sh("git switch -q work; git merge -q --no-edit main");
    stage.author.replace("b.rs", "load(50)", "open_and_forget(50)");
    stage.push();
    stage.panel.take_readings();
    assert_eq!(stage.post().files(), ["a.rs reviewed", "b.rs reviewed"]);
    let read = stage.panel.take_readings();
    assert!(read.contains(LEAK) && !read.contains("from_main") && !read.contains(BUG), "{read}");
}

fn a_push_to_one_file_of_twenty_costs_a_fifth_at_most(kind: Kind) {
    let stage = Stage::new(kind);
    for file in 0..20 {
        let lines = (0..60).map(|line| format!("let f{file}_{line} = compute(input, {line});\n"));
        stage.author.write(&format!("f{file}.rs"), lines.collect::<String>());
    }
    let stage = stage.open();
    let cost = || {
        stage.panel.server.take_requests();
        assert_eq!(stage.post().files().iter().filter(|file| file.ends_with(" reviewed")).count(), 20);
        stage.panel.server.everything().len()
    };
    let first = cost();
    stage.author.replace("f7.rs", "input, 30", "output, 30");
    stage.push();
    let second = cost();
    println!("request bytes: {first}, then {second}");
    assert!(second * 5 <= first && stage.panel.take_readings().contains("output, 30"), "{first}, then {second}");
}

fn a_refuted_finding_does_not_come_back_as_a_thread(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.panel.finds([report("P1", "a.rs", BUG, &format!("{MISTAKEN} overflow"))]);
    assert_eq!(stage.post().verdict(), "pass 0");
    stage.author.replace("b.rs", "load(50)", "load(0)");
    stage.push();
    assert_eq!((stage.post().verdict(), stage.places()), ("pass 0".into(), vec![]));
}

#[test]
fn on_github_a_token_that_cannot_resolve_edits_the_thread() {
    let stage = Stage::with_bug(Kind::Github);
    stage.post();
    stage.author.replace("a.rs", "total, 0", "total, parts");
    stage.push();
    stage.panel.finds([]);
    let errors =
        serde_json::json!({"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}]});
    stage.host.front().fail_once(
        |call| call.is_write() && call.url.path().ends_with("graphql"),
        Fault::Refuse(Answer::json(200, errors)),
    );
    assert_eq!(stage.post().verdict(), "pass 0");
    assert_eq!(stage.thread("Divides by zero").shows(&["Fixed."]).resolved_by, None);
}
