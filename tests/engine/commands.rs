//! What the user does during and after a review: chat, steering, dismissals, fixes, and going on later.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use magpie_tui::config::Severity;
use magpie_tui::providers::{Beat, ProviderError};
use magpie_tui::review::{
    Audience, Claim, Command, Event, FindingId, Intent, Member, Resume, SeatId, Stage, Triage, reopen,
};
use serde_json::json;

use crate::scenario::{Asked, LINE, Part, Ran, Scenario, raises, says, silent};

const F1: FindingId = FindingId(1);
const ADA: Member = Member::Seat(SeatId(0));
const FIXED: &str = "let share = total / count.max(1);";

fn is_aside(asked: &Asked) -> bool {
    asked.first_question.contains("This is about") || asked.first_question.contains("On this panel you are")
}

/// One seat, `ada`, that plays `part` in the review and gives `answer` to anything else.
fn talking(part: Part, answer: &'static str) -> Scenario {
    Scenario::default()
        .seat_with("ada", "ada", "")
        .script("ada", move |asked| if is_aside(asked) { vec![Beat::say(answer)] } else { part.reply(asked) })
}

async fn finished(scenario: Scenario) -> Ran {
    let mut ran = scenario.with("depth = 'quick'").start(Audience::Dashboard);
    ran.until_done().await;
    ran
}

fn turn_ends(event: &Event) -> bool {
    matches!(event, Event::TurnFinished { .. })
}

fn fix_is_settled(event: &Event) -> bool {
    matches!(
        event,
        Event::FixApplied { .. } | Event::FixUndone { .. } | Event::FixRefused { .. } | Event::FixProposed { .. }
    )
}

fn chat(message: &str, about: Option<FindingId>) -> Command {
    Command::Chat { with: ADA, about, message: message.to_owned() }
}

#[tokio::test(start_paused = true)]
async fn a_seat_in_mid_turn_answers_and_keeps_its_conversation() {
    let mut ran =
        talking(raises("P1").after_seconds(100), "It divides.").with("depth = 'quick'").start(Audience::Dashboard);
    ran.send(chat("What does it do?", None)).until(turn_ends).await;
    assert!(
        ran.review.stage < Stage::Judged
            && ran.review.turns.iter().any(|turn| turn.task.is_aside() && turn.answer() == "It divides.")
    );
    assert!(
        ran.asked.iter().any(|asked| asked.question.contains(LINE) && asked.question.ends_with("What does it do?"))
    );

    ran.until_done().await.send(chat("", Some(F1))).until(turn_ends).await;
    let asked = ran.asked.last().unwrap();
    assert!(
        asked.earlier_messages == 2
            && asked.question.contains("You raised it")
            && asked.question.contains("Explain this finding")
    );
    assert_eq!(ran.outline(), "BLOCK; F1 P1 unchecked");
}

#[tokio::test(start_paused = true)]
async fn steering_reaches_every_later_turn() {
    let mut ran = Scenario::default()
        .seat("ada", raises("P2").after_seconds(9))
        .seat("bo", says("confirm"))
        .start(Audience::Dashboard);
    ran.until(turn_ends).await.send(Command::Steer { instruction: "Mind the units.".into() }).until_done().await;
    let heard: Vec<_> =
        ran.asked.iter().map(|asked| (asked.candidates().len(), asked.question.contains("Mind the units."))).collect();
    assert_eq!(heard, [(0, false), (0, false), (1, true)]);
}

#[tokio::test(start_paused = true)]
async fn a_revision_is_only_a_draft_unless_it_is_to_be_applied() {
    let mut ran = finished(talking(raises("P2"), "Guard the zero.")).await;
    let revise = |apply| Command::Revise { id: F1, instruction: "Be brief.".into(), apply };
    ran.send(revise(false)).until(turn_ends).await;
    assert_eq!(
        (ran.review.turns[1].answer().as_str(), ran.review.finding(F1).unwrap().comment()),
        ("Guard the zero.", "An empty list has no count.")
    );
    ran.send(revise(true)).until(|event| matches!(event, Event::CommentEdited { .. })).await;
    assert_eq!(ran.review.finding(F1).unwrap().comment(), "Guard the zero.");
}

#[tokio::test(start_paused = true)]
async fn a_dismissal_lasts_until_the_quoted_code_changes_or_it_is_taken_back() {
    let scenario = Scenario::default().seat_with("ada", "ada", "").script("ada", |asked| {
        let reworded = json!({"severity": "P1", "quote": "total / count", "title": "Crashes on a zero", "body": "The list can be empty."});
        let other = json!({"path": "a.rs", "title": "The remainder is lost", "body": "Ten among three makes nine."});
        let part = if asked.question.contains("// moved") { silent().and_raises(reworded).and_raises(other) } else { raises("P1") };
        part.reply(asked)
    });
    let mut ran = finished(scenario).await;
    ran.send(Command::Dismiss { id: F1, reason: Some("Never empty".into()) })
        .until(|event| matches!(event, Event::FindingDismissed { .. }))
        .await;
    assert_eq!(ran.outline(), "PASS; F1 P1 unchecked dismissed");

    let path = ran.launch.repo.root.join("a.rs");
    let moved = format!("// moved\n{}", fs::read_to_string(&path).unwrap());
    fs::write(&path, &moved).unwrap();
    assert_eq!(ran.again(None).await.until_done().await.outline(), "PASS; F1 P1 unchecked dismissed; F2 P2 unchecked");
    assert_eq!(ran.review.finding(F1).unwrap().dismissal_reason.as_deref(), Some("Never empty"));

    fs::write(&path, moved.replace("count;", "count + 1;")).unwrap();
    assert!(ran.again(None).await.until_done().await.outline().starts_with("BLOCK"));

    fs::write(&path, &moved).unwrap();
    ran.again(None).await.until_done().await.send(Command::Decide { id: F1, triage: Triage::Undecided });
    assert!(ran.again(None).await.until_done().await.outline().starts_with("BLOCK"));
}

#[tokio::test(start_paused = true)]
async fn the_users_own_finding_and_severity_count_toward_the_verdict() {
    let mut ran = finished(Scenario::default().seat("ada", raises("P1"))).await;
    ran.send(Command::SetSeverity { id: F1, severity: Some(Severity::P3) }).until(|_| true).await;
    assert_eq!(ran.outline(), "PASS; F1 P3 unchecked");
    let mine = Claim {
        severity: Severity::P0,
        title: "Mine".into(),
        quote: Some("step(50);".into()),
        ..ran.review.finding(F1).unwrap().lead().claim.clone()
    };
    ran.send(Command::AddFinding { claim: mine }).until(|_| true).await;
    assert_eq!(
        (ran.outline().as_str(), ran.review.finding(FindingId(2)).unwrap().lead().location().as_str()),
        ("BLOCK; F1 P3 unchecked; F2 P0 unchecked", "a.rs:52")
    );
}

#[cfg(unix)]
#[tokio::test(start_paused = true)]
async fn a_fix_follows_its_code_keeps_line_ends_and_mode_and_can_be_undone() {
    use std::os::unix::fs::PermissionsExt;
    let mut ran = finished(
        Scenario::default().seat("ada", silent().and_raises(json!({"fix": format!("// Never zero.\n{FIXED}")}))),
    )
    .await;
    let path = ran.launch.repo.root.join("a.rs");
    let edited = [&b"caf\xe9\r\n"[..], fs::read_to_string(&path).unwrap().replace('\n', "\r\n").as_bytes()].concat();
    fs::write(&path, &edited).unwrap();
    fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();

    ran.send(Command::ApplyFix { id: F1 }).until(fix_is_settled).await;
    assert!(
        fs::read(&path)
            .unwrap()
            .starts_with(&[&b"caf\xe9\r\n// Never zero.\r\n"[..], FIXED.as_bytes(), b"\r\n}\r\n"].concat())
    );
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o755);
    ran.send(Command::UndoFix { id: F1 }).until(fix_is_settled).await;
    assert!(fs::read(&path).unwrap() == edited && !ran.review.finding(F1).unwrap().is_fix_applied);
}

#[tokio::test(start_paused = true)]
async fn a_fix_is_refused_if_its_code_has_changed_even_where_a_copy_stands_elsewhere() {
    let mut ran = finished(Scenario::default().seat("ada", silent().and_raises(json!({"fix": FIXED})))).await;
    let path = ran.launch.repo.root.join("a.rs");
    let edited = fs::read_to_string(&path).unwrap().replace("/ count", "/ people") + &format!("{LINE}\n");
    fs::write(&path, &edited).unwrap();
    ran.send(Command::ApplyFix { id: F1 }).until(fix_is_settled).await;
    assert!(matches!(ran.events.last(), Some(Event::FixRefused { reason, .. }) if reason.contains("no longer holds")));
    assert_eq!(fs::read_to_string(&path).unwrap(), edited);
}

#[tokio::test(start_paused = true)]
async fn a_requested_fix_is_applied_and_the_next_review_shows_what_is_fixed_still_there_and_new() {
    let scenario = Scenario::default().seat_with("ada", "ada", "").script("ada", |asked| {
        let in_b = json!({"path": "b.rs", "title": "Also in b"});
        match asked.question.contains(FIXED) {
            _ if is_aside(asked) => vec![Beat::say(format!("Try:\n```rust\n{FIXED}\n```"))],
            true => silent()
                .and_raises(in_b)
                .and_raises(json!({"quote": FIXED, "title": "Hides an empty list"}))
                .reply(asked),
            false => raises("P1").and_raises(in_b).reply(asked),
        }
    });
    let mut ran = finished(scenario).await;
    assert_eq!(
        (ran.review.finding(F1).unwrap().replacement(), ran.review.is_new(ran.review.finding(F1).unwrap())),
        (None, None)
    );
    ran.send(Command::RequestFix { id: F1 })
        .until(fix_is_settled)
        .await
        .send(Command::ApplyFix { id: F1 })
        .until(fix_is_settled)
        .await;
    let review = &ran.again(None).await.until_done().await.review;
    assert_eq!(review.fixed().map(|gone| gone.title.as_str()).collect::<Vec<_>>(), ["Divides by zero"]);
    let found: Vec<_> = review.findings().map(|finding| (finding.title(), review.is_new(finding))).collect();
    assert_eq!(found, [("Also in b", Some(false)), ("Hides an empty list", Some(true))]);
}

#[tokio::test(start_paused = true)]
async fn stopping_one_seat_leaves_the_others_and_a_retry_calls_only_what_failed() {
    let is_first_try = AtomicBool::new(true);
    let scenario = Scenario::default()
        .seat("ada", raises("P2").after_seconds(5))
        .seat("bo", silent().after_seconds(60))
        .seat_with("cy", "cy", "");
    let scenario =
        scenario.verifier(silent()).script("cy", move |asked| match is_first_try.swap(false, Ordering::SeqCst) {
            true => vec![Beat::Fail(ProviderError::OutOfCredit { said: "none".into() })],
            false => says("confirm").reply(asked),
        });
    let mut ran = scenario.start(Audience::Dashboard);
    ran.until(|event| matches!(event, Event::ReportRaised { .. }))
        .await
        .send(Command::StopSeat { seat: SeatId(1) })
        .until_done()
        .await;
    assert_eq!(ran.outline(), "INCOMPLETE; F1 P2 unchecked");

    ran.send(Command::Decide { id: F1, triage: Triage::Queued })
        .send(Command::EditComment { id: F1, comment: Some("Mine.".into()) });
    let session = ran.review.session.clone();
    ran.again_with(|launch| reopen(launch, &session, Intent::RetryAll).unwrap())
        .await
        .until(|event| *event == Event::ReviewResumed)
        .await
        .until_done()
        .await;
    assert_eq!((ran.outline().as_str(), ran.review.caveats()), ("PASS; F1 P2 confirmed", Vec::new()));
    let finding = ran.review.finding(F1).unwrap();
    assert_eq!((finding.triage, finding.comment(), finding.reports.len()), (Triage::Queued, "Mine.", 1));
    assert!(ran.asked.iter().all(|asked| asked.model != "ada") && ran.review.turns_of(ADA).count() == 1);
}

#[tokio::test(start_paused = true)]
async fn a_resumed_chat_knows_what_was_said_and_reads_the_code_as_it_was() {
    let mut ran = finished(talking(raises("P2"), "Because of zero.")).await;
    ran.send(chat("Why?", Some(F1))).until(turn_ends).await;
    fs::remove_file(ran.launch.repo.root.join("a.rs")).unwrap();
    let session = ran.review.session.clone();
    ran.again(Some(Resume { session, follow_up: None })).await.until_done().await.until(turn_ends).await;
    ran.send(Command::Reveal { path: "a.rs".into() }).send(chat("And then?", None)).until(turn_ends).await;
    assert!(
        matches!(&ran.asked[..], [asked] if asked.question.contains("You answered: Because of zero.") && asked.question.contains(LINE))
    );
    assert_eq!(ran.review.whole_file("a.rs").map(<[_]>::len), Some(102));
}
