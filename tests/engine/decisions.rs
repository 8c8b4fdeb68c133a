//! What is left of the user's triage when the same change is reviewed again.

use std::fs;

use magpie_tui::config::Severity;
use magpie_tui::review::{Audience, Claim, Command, Event, FindingId, Launch, Triage, prepare};
use serde_json::{Value, json};

use crate::scenario::{LINE, Part, Ran, Scenario, raises, says, silent};

const EDIT: &str = "// edited";

/// Each seat plays its first part, and after [`edit`] its second.
async fn reviewed(seats: Vec<(&str, Part, Part)>) -> Ran {
    let seat = |scenario: Scenario, (name, before, after): (&str, Part, Part)| {
        let script = move |asked: &_| if is_after_the_edit(asked) { after.reply(asked) } else { before.reply(asked) };
        scenario.seat_with(name, name, "").script(name, script)
    };
    let mut ran =
        seats.into_iter().fold(Scenario::default(), seat).with("no_cross_check = true").start(Audience::Dashboard);
    ran.until_done().await;
    ran
}

fn is_after_the_edit(asked: &crate::scenario::Asked) -> bool {
    asked.first_question.contains(EDIT)
}

async fn edit(ran: &mut Ran) -> &mut Ran {
    let path = ran.launch.repo.root.join("a.rs");
    fs::write(&path, format!("{EDIT}\n{}", fs::read_to_string(&path).unwrap())).unwrap();
    ran.again(None).await.until_done().await
}

fn decide(id: u32, triage: Triage) -> Command {
    Command::Decide { id: FindingId(id), triage }
}

fn remainder(severity: &str) -> Value {
    json!({"severity": severity, "title": "The remainder is lost", "body": "Ten among three makes nine."})
}

fn decisions(ran: &Ran) -> Vec<(&str, Triage, Severity, &str)> {
    ran.review.findings().map(|it| (it.title(), it.triage, it.severity(), it.comment())).collect()
}

#[tokio::test(start_paused = true)]
async fn a_comment_a_severity_a_skip_and_the_queue_follow_their_findings_but_not_into_a_script() {
    let reworded = json!({"title": "Crashes on a zero", "body": "The list can be empty."});
    let after = silent().and_raises(remainder("P2")).and_raises(reworded);
    let mut ran = reviewed(vec![("ada", raises("P2").and_raises(remainder("P2")), after)]).await;
    ran.send(Command::EditComment { id: FindingId(1), comment: Some("Guard it.".into()) })
        .send(decide(1, Triage::Queued))
        .send(Command::SetSeverity { id: FindingId(1), severity: Some(Severity::P1) })
        .send(decide(2, Triage::Skipped));
    let wanted = [
        ("The remainder is lost", Triage::Skipped, Severity::P2, "Ten among three makes nine."),
        ("Crashes on a zero", Triage::Queued, Severity::P1, "Guard it."),
    ];
    assert_eq!(decisions(edit(&mut ran).await), wanted);

    ran.send(decide(1, Triage::Undecided));
    assert_eq!(decisions(ran.again(None).await.until_done().await)[0].1, Triage::Undecided);
    ran.again_with(|launch| prepare(&Launch { audience: Audience::Headless, ..launch.clone() }).unwrap()).await;
    let unattended = ("Crashes on a zero", Triage::Undecided, Severity::P2, "The list can be empty.");
    assert_eq!(decisions(ran.until_done().await)[1], unattended);
}

#[tokio::test(start_paused = true)]
async fn a_finding_that_has_grown_worse_loses_its_skip_and_its_lowered_severity() {
    let mut ran = reviewed(vec![("ada", raises("P2"), raises("P1"))]).await;
    ran.send(decide(1, Triage::Skipped)).send(Command::SetSeverity { id: FindingId(1), severity: Some(Severity::P3) });
    assert_eq!(edit(&mut ran).await.outline(), "BLOCK; F1 P1 unchecked");
    assert!(ran.review.finding(FindingId(1)).unwrap().is_undecided());
}

#[tokio::test(start_paused = true)]
async fn a_finding_of_ones_own_stays_until_it_is_dismissed_or_its_code_goes() {
    let mut ran = reviewed(vec![("ada", silent(), silent())]).await;
    for (title, quote) in [("Name it", LINE), ("Wrong step", "step(1);"), ("Not so", "step(2);")] {
        let claim = json!({"title": title, "body": title, "severity": "P2", "path": "a.rs", "quote": quote,
                           "question": false, "pre_existing": false});
        ran.send(Command::AddFinding { claim: serde_json::from_value::<Claim>(claim).unwrap() });
    }
    ran.send(Command::Dismiss { id: FindingId(3), reason: None });
    ran.until(|event| matches!(event, Event::FindingDismissed { .. })).await;
    let path = ran.launch.repo.root.join("a.rs");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("step(1);", "step(0);")).unwrap();
    assert_eq!(decisions(edit(&mut ran).await), [("Name it", Triage::Queued, Severity::P2, "Name it")]);
    assert_eq!(ran.again(None).await.until_done().await.review.findings().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_dismissal_holds_when_a_seat_quotes_a_neighbouring_line_whoever_speaks_first() {
    for (first, second) in [(0, 5), (5, 0)] {
        let elsewhere = silent().and_raises(json!({"quote": "step(1);"})).after_seconds(first);
        let mut ran =
            reviewed(vec![("ada", raises("P2"), elsewhere), ("bo", silent(), raises("P2").after_seconds(second))])
                .await;
        ran.send(Command::Dismiss { id: FindingId(1), reason: None });
        assert_eq!(edit(&mut ran).await.outline(), "PASS; F1 P2 confirmed dismissed");
    }
}

#[tokio::test(start_paused = true)]
async fn a_blocker_that_joins_a_dismissed_lesser_finding_blocks() {
    let mut ran =
        reviewed(vec![("ada", raises("P3"), raises("P3")), ("bo", silent(), raises("P1").after_seconds(5))]).await;
    ran.send(Command::Dismiss { id: FindingId(1), reason: None });
    assert_eq!(edit(&mut ran).await.outline(), "BLOCK; F1 P1 confirmed");
}

#[tokio::test(start_paused = true)]
async fn of_two_faults_on_one_line_neither_stands_in_for_the_other() {
    let lesser = json!({"title": "An empty list is logged twice", "body": "Both the caller and this helper print one warning each."});
    let blocker =
        json!({"severity": "P1", "body": "An empty list has no count, so checkout panics before payment is taken."});
    let again = silent().and_raises(lesser.clone());
    let mut ran = reviewed(vec![("ada", again.clone().and_raises(blocker), again)]).await;
    assert_eq!(edit(&mut ran).await.outline(), "BLOCK; F1 P2 unchecked; F2 P1 unchecked from the last review");
    assert_eq!(ran.review.fixed().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_fault_that_an_edit_to_its_line_does_not_cure_is_still_there() {
    let uncured = json!({"quote": "let share = total / (count);", "title": "Still divides by zero"});
    let mut ran = reviewed(vec![("ada", raises("P2"), silent().and_raises(uncured))]).await;
    let path = ran.launch.repo.root.join("a.rs");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("/ count", "/ (count)")).unwrap();
    let review = &edit(&mut ran).await.review;
    assert_eq!((review.fixed().count(), review.is_new(review.finding(FindingId(1)).unwrap())), (0, Some(false)));
}

#[tokio::test(start_paused = true)]
async fn the_queue_is_back_before_the_checks_end_and_keeps_nothing_that_was_cured_elsewhere() {
    let seat = |asked: &crate::scenario::Asked| {
        let in_b = silent().and_raises(json!({"path": "b.rs", "severity": "P1", "title": "Also in b"}));
        if is_after_the_edit(asked) { in_b } else { in_b.and_raises(json!({"severity": "P1"})) }.reply(asked)
    };
    let verifier = |asked: &crate::scenario::Asked| {
        let is_cured = is_after_the_edit(asked) && asked.question.contains("Divides by zero");
        says(if is_cured { "refute" } else { "confirm" }).after_seconds(60).reply(asked)
    };
    let scenario = Scenario::default().seat_with("ada", "ada", "").script("ada", seat).script("verifier", verifier);
    let mut ran = scenario.start(Audience::Dashboard);
    ran.until_done().await.send(decide(1, Triage::Queued)).send(decide(2, Triage::Queued));
    let path = ran.launch.repo.root.join("a.rs");
    fs::write(&path, format!("{EDIT}\n{}", fs::read_to_string(&path).unwrap())).unwrap();
    ran.again(None).await.until(|event| matches!(event, Event::FindingTriaged { .. })).await;
    assert!(ran.review.findings().any(|finding| finding.checks.is_empty()));
    assert_eq!(ran.until_done().await.outline(), "BLOCK; F1 P1 confirmed; F2 P1 refuted from the last review");
    assert_eq!(decisions(&ran).iter().map(|it| it.1).collect::<Vec<_>>(), [Triage::Queued, Triage::Undecided]);
}
