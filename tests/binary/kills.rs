//! `kill -9` at random moments. `MAGPIE_TEST_KILLS=100` asks for more than the few of an ordinary run.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::forges::host::{Kind, Proposal};
use crate::forges::posting::with_findings;
use crate::sessions::{CALLS, disputing};
use crate::support::{Outcome, Scratch, Server};

/// Each as a share of an undisturbed run.
fn moments() -> impl Iterator<Item = f64> {
    let (kills, mut random) = (std::env::var("MAGPIE_TEST_KILLS").map_or(4, |n| n.parse().unwrap()), Rng::with_seed(7));
    std::iter::repeat_with(move || random.f64()).take(kills)
}

fn timed(command: &mut Command) -> (Outcome, Duration) {
    let start = Instant::now();
    (Outcome::of(command), start.elapsed())
}

/// Returns what it had printed.
fn kill_after(command: &mut Command, time: Duration) -> String {
    let mut printed = tempfile::NamedTempFile::new().unwrap();
    let mut run = command.stdout(printed.reopen().unwrap()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(time);
    run.kill().and_then(|()| run.wait()).unwrap();
    let mut text = String::new();
    printed.read_to_string(&mut text).unwrap();
    text
}

fn whole_lines(text: &str) -> &str {
    &text[..text.rfind('\n').map_or(0, |at| at + 1)]
}

#[test]
fn a_review_loses_nothing_that_it_had_reported_and_repeats_no_finished_call() {
    let start = || {
        let server = Server::start(|request| disputing(request).after(Duration::from_millis(15)));
        let scratch = Scratch::edited();
        scratch.seat(&server, &["a", "b"], "");
        (scratch, server)
    };
    let (_, whole_run) = timed(&mut start().0.command(&["review", "-f", "jsonl"]));
    for moment in moments() {
        let (scratch, server) = start();
        let repository = scratch.contents();
        let printed = kill_after(&mut scratch.command(&["review", "-f", "jsonl"]), whole_run.mul_f64(moment));
        let saved = whole_lines(&scratch.sessions()).to_owned();
        for kind in ["report_raised", "finding_checked", "turn_finished"] {
            assert!(saved.matches(kind).count() >= printed.matches(kind).count(), "{kind} at {moment}");
        }
        let listed = scratch.run(&["sessions"]);
        assert!(listed.code == Some(0) && !listed.stdout.contains("damaged"), "at {moment}: {listed:?}");

        let outcome = scratch.review(if saved.contains("review_started") { &["--session", "last"] } else { &[] });
        assert_eq!(outcome.verdict(), "block 1", "at {moment}");
        assert_eq!(outcome.rows("findings", &["id", "line", "status"]), ["F1 100 disputed"], "at {moment}");
        assert!(scratch.sessions().contains(&saved) && scratch.contents() == repository, "at {moment}");
        let cut = saved.matches("turn_started").count() - saved.matches("turn_finished").count();
        assert!(server.requests().len() <= CALLS + cut, "at {moment}");
    }
}

#[test]
fn a_post_is_finished_by_the_next_run_with_nothing_twice() {
    // GitLab takes a thread at a time, and GitHub all in one review.
    let mut stages = [Kind::Gitlab, Kind::Github, Kind::Azure].map(|kind| {
        let stage = with_findings(kind, 3);
        stage.host.front().slow_down(Duration::from_millis(10));
        stage.review(&[]);
        let (outcome, whole_run) = timed(&mut stage.review_command(&["--post"]));
        assert_eq!(outcome.verdict(), "pass 0");
        (stage, whole_run)
    });
    for (round, moment) in moments().enumerate() {
        let (stage, whole_run) = &mut stages[round % 3];
        stage.proposal = Proposal { branch: format!("round-{round}").leak(), ..Proposal::default() };
        stage.push();
        stage.number = stage.host.open(stage.proposal);
        stage.review(&[]);
        kill_after(&mut stage.review_command(&["--post"]), whole_run.mul_f64(moment));

        let outcome = if round % 2 == 0 { stage.post() } else { stage.review(&["--post"]) };
        assert_eq!(outcome.verdict(), "pass 0", "round {round}");
        assert_eq!(stage.places(), ["c.rs:1", "c.rs:2", "c.rs:3"], "round {round}");
        stage.summary().shows(&["Passed"]).lacks(&["Without a thread"]);
    }
}
