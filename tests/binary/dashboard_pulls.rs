//! Pull requests in the dashboard, on a real terminal and against each forge.

use serde_json::json;

use crate::forges::host::{Answer, Call, Fault, Kind, Person};
use crate::forges::panel::{report, with};
use crate::forges::stage::{Stage, bug};
use crate::pty::Pty;

const NEW_BUG: &str = "let b50 = divide(rest, 0);";

fn open(stage: &Stage, args: &[&str]) -> Pty {
    Pty::spawn(&stage.command(args), 140, 50)
}

fn reviewing(stage: &Stage, more: &[&str]) -> Pty {
    let mut pty = open(stage, &[&["review", &stage.number.to_string()], more].concat());
    pty.wait_for("n new");
    pty
}

fn pick_triage_post_and_review_a_push(kind: Kind) {
    let stage = Stage::with_bug(kind);
    let vague = report("P3", "a.rs", "let a99 = load(99);", "A vague name");
    let far = report("P2", "a.rs", "let a10 = load(10);", "Far from the change");
    stage.panel.finds([with(bug(), "fix", "let a100 = divide(total, parts);"), far, vague]);
    stage.host.front().forget_calls();
    let mut pty = open(&stage, &[]);
    pty.wait_for("▸ A commit").send("j").wait_for("▸ A pull request");
    assert_eq!(stage.host.front().calls().len(), 0);
    pty.send("\r").wait_for("Share the total").send("share\r").wait_for("n new").wait_for("Share the total → main");
    pty.send("te\x15Guard the divisor.\rpsP")
        .wait_for("Thread for F1 · a.rs:100")
        .wait_for("+ let a100 = divide(total, parts);");
    pty.wait_for("does not show a.rs:10");
    assert_eq!(stage.host.posted(stage.number), []);
    pty.send("\r").wait_for("Opened 1 thread.").send("\r").wait_for("posted 2 · queued 0 · skipped 1");
    stage.thread("Divides by zero").shows(&["Guard the divisor."]);
    stage.summary().shows(&["Far from the change"]).lacks(&["A vague name"]);

    let stage = stage.edit("a.rs", "total, 0", "total, parts").edit("b.rs", "load(50)", "divide(rest, 0)");
    stage.panel.finds([report("P1", "b.rs", NEW_BUG, "Splits the rest by nothing")]);
    let head = stage.push();
    pty.send("R").wait_for(&head[..7]).wait_for("n new").send("tpP").wait_for("Threads to close");
    pty.send("\r").wait_for("Closed 1 thread.").send("\rq");
    assert_eq!(pty.wait_for_exit(), 1);
    assert!(pty.text().contains("Posted: http"), "{}", pty.text());
    stage.thread("Divides by zero").shows(&[&head[..7]]);
    assert_eq!((stage.threads().len(), stage.thread("Splits the rest").resolved_by), (2, None));
}

#[test]
fn a_pull_request_is_picked_triaged_posted_on_and_reviewed_again_after_a_push() {
    [Kind::Github, Kind::Gitlab, Kind::Azure].into_iter().for_each(pick_triage_post_and_review_a_push);
}

mod gitea {
    #[test]
    #[ignore = "scripts/real-gitea.sh runs it"]
    fn pick_triage_post_and_review_a_push() {
        super::pick_triage_post_and_review_a_push(super::Kind::Gitea);
    }
}

#[test]
fn a_refused_post_keeps_the_queue_which_is_posted_from_the_history() {
    let stage = Stage::with_bug(Kind::Github);
    let refusal = Answer::json(403, json!({"message": "Resource not accessible by personal access token"}));
    stage.host.front().fail_once(Call::opens_threads, Fault::Refuse(refusal));
    let mut pty = reviewing(&stage, &[]);
    pty.send("tpP").wait_for("enter post").send("\r").wait_for("The queue still holds 1 finding");
    pty.send("qq").wait_for("that you have not posted").send("y").wait_for_exit();
    assert_eq!(stage.places(), [""; 0]);

    let mut pty = open(&stage, &[]);
    pty.wait_for("Recent").send("h\r").wait_for("queued 1").send("P").wait_for("enter post");
    pty.send("\r").wait_for("Opened 1 thread.");
    assert_eq!(stage.places(), ["a.rs:100"]);
    stage.author.replace("b.rs", "load(1)", "load(2)");
    let head = stage.push();
    pty.send("\rR").wait_for(&head[..7]).wait_for("posted 1");
}

#[test]
fn a_thread_that_a_maintainer_resolved_shows_as_their_dismissal() {
    let stage = Stage::with_bug(Kind::Github);
    stage.post();
    stage.host.resolve(stage.number, &stage.thread("Divides by zero"), Person::Maintainer);
    reviewing(&stage, &[]).wait_for("PASS").send("t").wait_for("Dismissed: maya resolved its thread");
}

#[test]
fn with_no_post_the_dashboard_writes_nothing() {
    let stage = Stage::with_bug(Kind::Gitlab);
    reviewing(&stage, &["--no-post"])
        .send("tpP")
        .wait_for("Posting is off")
        .send("\rq")
        .wait_for("not saved or copied");
    assert_eq!(stage.host.posted(stage.number), []);
}
