//! `stats --forge`: what became of our threads, where there are no sessions and where there are.

use serde_json::json;

use super::host::{Answer, Fault, Kind, Person, Proposal, Scope, Standing};
use super::panel::report;
use super::stage::{Stage, TOKEN_ENV, bug};
use crate::pty::Pty;
use crate::support::Outcome;

on_every_forge!(
    the_threads_alone_tell_what_was_fixed_and_dismissed_on_a_closed_pull_request,
    a_finding_that_is_in_a_session_and_a_thread_counts_once,
    a_marker_counts_only_from_our_token_or_an_account_that_is_named,
    only_so_many_pull_requests_are_read_and_the_report_says_so,
);

const COUNTS: &[&str] = &["name", "raised", "confirmed", "posted", "fixed", "dismissed", "alone"];

fn stats(stage: &Stage, args: &[&str]) -> Outcome {
    Outcome::of(&mut stage.command(&[&["stats", "--format", "json"], args].concat()))
}

fn the_threads_alone_tell_what_was_fixed_and_dismissed_on_a_closed_pull_request(kind: Kind) {
    let faults = [(10, "Leaks a handle"), (40, "Skips a row"), (70, "Wraps around"), (130, "Never resets")];
    let stage = faults.iter().fold(Stage::new(kind).plant_bug(), |stage, (line, _)| {
        stage.edit("b.rs", &format!("load({line})"), &format!("risk({line})"))
    });
    let (stage, on_b) =
        (stage.open(), |(line, title)| report("P2", "b.rs", &format!("let b{line} = risk({line});"), title));
    stage.panel.finds(faults.map(on_b).into_iter().chain([bug()]));
    stage.post();
    // The first is wrong, the second is mended and then resolved, and the author may not lift the third.
    for (title, by) in
        [(faults[0].1, Person::Maintainer), (faults[1].1, Person::Maintainer), (faults[2].1, Person::Author)]
    {
        stage.host.resolve(stage.number, &stage.thread(title), by);
    }
    let stage = stage.edit("a.rs", "total, 0", "total, parts").edit("b.rs", "risk(40)", "load(40)");
    stage.push();
    stage.panel.finds([faults[2], faults[3]].map(on_b));
    stage.post();
    stage.host.set_standing(stage.number, Standing::Closed);
    stage.empty_home();
    stage.host.front().forget_calls();

    let outcome = stats(&stage, &["--forge"]);
    assert_eq!(outcome.rows("seats", COUNTS), ["a 5 5 5 2 1 4"]);
    assert_eq!(outcome.rows("severities", &["name", "raised", "fixed"]), ["P0 0 0", "P1 1 1", "P2 4 1", "P3 0 0"]);
    let seat = &outcome.json()["seats"][0];
    assert_eq!(
        [&seat["spent"], &seat["per_accepted"], &seat["rates"]["wrong"]["whole"]],
        [&json!(null), &json!(null), &json!(0)]
    );
    assert_eq!(stage.host.front().count(|call| call.method != "GET" && !call.url.path().ends_with("graphql")), 0);
    assert_eq!(stats(&stage, &["--forge", "--until", "2020-01-01"]).json()["panel"]["raised"], 0);
}

fn a_finding_that_is_in_a_session_and_a_thread_counts_once(kind: Kind) {
    // One session saw the fault before it had a thread, and the other posted it.
    for (before, name) in [(true, "unposted"), (false, "posted")] {
        let stage = Stage::with_bug(kind);
        stage.review(if before { &[] } else { &["--post"] });
        if before {
            let mut runner = stage.review_command(&["--post"]);
            Outcome::of(runner.env("MAGPIE_HOME", stage.user.home.join("runner")));
        }
        stage.host.resolve(stage.number, &stage.thread("Divides by zero"), Person::Maintainer);
        stage.host.front().forget_calls();
        let alone = format!("a 1 1 {} 0 0 1", u8::from(!before));
        assert_eq!(stats(&stage, &[]).rows("seats", COUNTS), [&alone, "b 0 0 0 0 0 0"], "{name}");
        assert_eq!(stage.host.front().calls().len(), 0);
        let outcome = stats(&stage, &["--forge"]);
        assert_eq!(outcome.rows("seats", COUNTS), ["a 1 1 1 0 1 0", "b 0 0 0 0 0 0"], "{name}");
        assert_eq!([&outcome.json()["panel"]["raised"], &outcome.json()["forge"]["only_there"]], [1, 0], "{name}");
    }
}

fn a_marker_counts_only_from_our_token_or_an_account_that_is_named(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.post();
    let ours = stage.thread("Divides by zero");
    let stage = stage.proposing(Proposal { branch: "again", ..Proposal::default() }).open();
    stage.host.comment(stage.number, Person::Author, Some(("a.rs", 100)), &ours.body);
    stage.empty_home();
    let figures = stats(&stage, &["--forge"]).json();
    assert_eq!(figures["panel"]["raised"], 1);
    let note = figures["forge"]["notes"][0].as_str().unwrap();
    let handle = note.strip_prefix("Marked threads by ").unwrap().split(' ').next().unwrap();
    assert!(note.contains(Person::Author.name()), "{note}");
    assert_eq!(stats(&stage, &["--posted-by", handle]).json()["panel"]["raised"], 2);
    let by_name = stats(&stage, &["--posted-by", Person::Author.name()]).json();
    assert_eq!(by_name["panel"]["raised"], if kind == Kind::Azure { 1 } else { 2 });
}

fn only_so_many_pull_requests_are_read_and_the_report_says_so(kind: Kind) {
    let stage = Stage::with_bug(kind).proposing(Proposal { branch: "again", ..Proposal::default() }).open();
    let read = |most| {
        let forge = &stats(&stage, &["--pulls", most]).json()["forge"];
        (forge["pulls"].as_u64().unwrap(), forge["notes"].to_string().contains("no further back"))
    };
    assert_eq!([read("1"), read("2")], [(1, true), (2, false)]);
}

#[test]
fn a_pull_request_that_cannot_be_read_is_skipped_and_named_and_a_missing_token_is_refused() {
    let stage = Stage::with_bug(Kind::Gitlab);
    stage.post();
    let stage = stage.proposing(Proposal { branch: "again", ..Proposal::default() }).open();
    let (route, garbage) = (format!("/{}/discussions", stage.number), Answer::new(200, "application/json", "{"));
    stage.host.front().fail(move |call| call.url.path().ends_with(&route).then(|| Fault::Refuse(garbage.clone())));
    stage.empty_home();
    let figures = stats(&stage, &["--forge"]).json();
    assert_eq!(figures["panel"]["raised"], 1);
    assert!(
        figures["skipped"][0].as_str().unwrap().starts_with(&format!("pull request {}", stage.number)),
        "{figures}"
    );
    assert!(stage.user.run(&["stats", "--forge"]).refusal().contains("there is no token"));
}

#[test]
fn a_lens_in_the_users_own_words_stays_off_the_forge() {
    let stage = Stage::with_bug(Kind::Github);
    let config = std::fs::read_to_string(stage.user.home.join("config.toml")).unwrap();
    stage.user.configure(&config.replace("name = \"a\"", "name = \"a\"\nlens = \"Mind the secret merger\""));
    stage.post();
    stage.empty_home();
    let lenses = stats(&stage, &["--forge"]).rows("lenses", &["raised", "name"]);
    assert!(matches!(&lenses[..], [only] if only.starts_with("1 own brief ")), "{lenses:?}");
    assert!(!super::trust::in_the_clear(&stage.thread("Divides by zero")).contains("merger"));
}

#[test]
fn the_dashboard_asks_the_forge_only_on_a_key_and_a_token_that_only_reads_will_do() {
    let stage = Stage::with_bug(Kind::Github);
    stage.post();
    stage.empty_home();
    stage.host.front().forget_calls();
    let mut pty = Pty::spawn(stage.command(&["stats"]).env(TOKEN_ENV, stage.host.token(Scope::Read)), 120, 35);
    pty.wait_for("No review is on record.");
    assert_eq!(stage.host.front().calls().len(), 0);
    pty.send("f").wait_for("1 pull request · 1 finding").send("f").wait_for("No review is on record.");
    assert_eq!(pty.send("q").wait_for_exit(), 0);
}
