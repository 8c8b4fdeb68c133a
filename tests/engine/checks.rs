//! How checks decide a finding's status, its severity and the verdict.

use magpie_tui::review::{Event, Member};
use serde_json::json;

use crate::scenario::{Part, Ran, Scenario, raises, says, silent};

async fn panel(seats: &[Part], verifier: Part) -> Ran {
    let seated = seats
        .iter()
        .zip(["ada", "bo", "cy"])
        .fold(Scenario::default(), |scenario, (part, name)| scenario.seat(name, part.clone()));
    seated.verifier(verifier).run().await
}

async fn outline(seats: &[Part], verifier: Part) -> String {
    panel(seats, verifier).await.outline()
}

#[tokio::test(start_paused = true)]
async fn a_second_model_or_the_verifier_is_support() {
    assert_eq!(outline(&[raises("P2"), says("confirm")], silent()).await, "PASS; F1 P2 confirmed");
    assert_eq!(outline(&[raises("P2"), raises("P1")], silent()).await, "BLOCK; F1 P1 confirmed");
    assert_eq!(outline(&[raises("P1"), silent()], says("confirm")).await, "BLOCK; F1 P1 confirmed");
    assert_eq!(outline(&[raises("P1"), says("unsure")], silent()).await, "BLOCK; F1 P1 unchecked");
}

#[tokio::test(start_paused = true)]
async fn two_seats_on_one_model_count_once() {
    let ran = Scenario::default().seat("ada", raises("P2")).seat_with("twin", "ada", "").verifier(silent()).run().await;
    assert_eq!(ran.outline(), "PASS; F1 P2 unchecked");
}

#[tokio::test(start_paused = true)]
async fn only_the_verifier_can_refute_a_blocker_and_only_one_without_support() {
    assert_eq!(outline(&[raises("P1"), silent()], says("refute")).await, "PASS; F1 P1 refuted");
    assert_eq!(outline(&[raises("P1"), says("confirm")], says("refute")).await, "BLOCK; F1 P1 disputed");
    assert_eq!(outline(&[raises("P1"), says("refute"), says("refute")], silent()).await, "BLOCK; F1 P1 disputed");
    assert_eq!(outline(&[raises("P2"), says("refute"), says("refute")], silent()).await, "PASS; F1 P2 refuted");
    assert_eq!(outline(&[raises("P2"), says("refute"), silent()], silent()).await, "PASS; F1 P2 disputed");
}

#[tokio::test(start_paused = true)]
async fn a_refutation_needs_a_whole_real_line_that_says_something() {
    let refuting_with = |quote| silent().then(json!({"stance": "refute", "quote": quote, "severity": "P3"}));
    for quote in ["if count == 0 { return; }", "total / count", "}", ""] {
        assert_eq!(outline(&[raises("P1")], refuting_with(quote)).await, "BLOCK; F1 P1 unchecked", "{quote}");
    }
    assert_eq!(outline(&[raises("P1")], refuting_with("  step(77);")).await, "PASS; F1 P3 refuted");
}

#[tokio::test(start_paused = true)]
async fn the_verifier_corrects_a_finding_but_not_against_a_second_model() {
    let lowers = || silent().then(json!({"stance": "confirm", "severity": "P3"}));
    let excuses = || silent().then(json!({"stance": "confirm", "pre_existing": true}));
    assert_eq!(outline(&[raises("P1"), silent()], lowers()).await, "PASS; F1 P3 confirmed");
    assert_eq!(outline(&[raises("P1"), raises("P2")], lowers()).await, "PASS; F1 P2 confirmed");
    assert_eq!(outline(&[raises("P1"), says("confirm")], lowers()).await, "BLOCK; F1 P1 confirmed");
    assert_eq!(outline(&[raises("P1"), lowers()], silent()).await, "BLOCK; F1 P1 confirmed");
    assert_eq!(outline(&[raises("P1"), silent()], excuses()).await, "PASS; F1 P1 confirmed pre-existing");
    assert_eq!(outline(&[raises("P1"), raises("P1")], excuses()).await, "BLOCK; F1 P1 confirmed");
    assert_eq!(outline(&[raises("P1"), excuses()], silent()).await, "BLOCK; F1 P1 confirmed");
}

#[tokio::test(start_paused = true)]
async fn a_checker_that_finds_it_worse_sends_it_to_the_verifier() {
    let worse = || silent().then(json!({"stance": "confirm", "severity": "P1"}));
    assert_eq!(outline(&[raises("P2"), worse()], worse()).await, "BLOCK; F1 P1 confirmed");
}

#[tokio::test(start_paused = true)]
async fn a_finding_is_a_question_only_if_every_report_says_so() {
    let asks = || silent().and_raises(json!({"severity": "P1", "question": true}));
    assert_eq!(outline(&[asks(), asks()], silent()).await, "PASS; F1 P1 confirmed question");
    assert_eq!(outline(&[asks(), raises("P1")], silent()).await, "BLOCK; F1 P1 confirmed");
}

#[tokio::test(start_paused = true)]
async fn the_verifier_starts_on_a_blocker_before_the_other_seats_finish() {
    let ran = panel(&[raises("P1"), silent().after_seconds(60)], says("confirm")).await;
    let verified = ran
        .events
        .iter()
        .position(|event| matches!(event, Event::FindingChecked { check, .. } if check.by == Member::VERIFIER));
    assert!(verified.unwrap() < ran.events.iter().rposition(|event| matches!(event, Event::ShardRead { .. })).unwrap());
    let asked = ran.asked.iter().find(|asked| asked.is_verifier).unwrap();
    assert!(
        asked.earlier_messages == 0 && asked.question.contains("1 +let share") && !asked.question.contains("=== b.rs")
    );
}

#[tokio::test(start_paused = true)]
async fn the_verifier_takes_every_finding_of_a_lone_seat_and_is_of_another_family_where_there_is_one() {
    assert_eq!(outline(&[raises("P3")], says("confirm")).await, "PASS; F1 P3 confirmed");
    let ran =
        Scenario::default().seat("gpt-a", raises("P1")).seat("gpt-b", silent()).seat("qwen", silent()).run().await;
    assert_eq!(
        ran.asked.iter().filter(|asked| asked.is_verifier).map(|asked| &asked.model).collect::<Vec<_>>(),
        ["qwen"]
    );
}

#[tokio::test(start_paused = true)]
async fn seats_read_alone_then_check_without_names_in_the_same_conversation() {
    let ran = panel(&[raises("P2"), says("confirm").after_seconds(5)], silent()).await;
    let [reading, checking] = ran.asked.iter().filter(|asked| asked.model == "bo").collect::<Vec<_>>()[..] else {
        panic!("{:?}", ran.asked)
    };
    assert!(!reading.question.contains("Divides") && reading.candidates().is_empty());
    assert!(checking.candidates() == ["F1"] && checking.earlier_messages == 2 && !checking.question.contains("ada"));
    assert_eq!(ran.asked.iter().filter(|asked| asked.model == "ada").count(), 1);
}

#[tokio::test(start_paused = true)]
async fn in_debate_an_author_can_withdraw_and_an_objector_can_give_way() {
    let withdraws = raises("P1").then(json!({"stance": "withdraw"}));
    assert_eq!(outline(&[withdraws, says("refute")], silent()).await, "PASS; F1 P1 refuted");
    let gives_way = says("refute").then(json!({"stance": "confirm"}));
    assert_eq!(
        outline(&[raises("P1").then(json!({"stance": "confirm"})), gives_way], silent()).await,
        "BLOCK; F1 P1 confirmed"
    );
    assert_eq!(outline(&[raises("P1"), says("withdraw")], silent()).await, "BLOCK; F1 P1 unchecked");
}

#[tokio::test(start_paused = true)]
async fn debate_ends_when_nobody_moves_unless_told_to_run_every_round() {
    let debate = async |settings: &str| {
        let scenario =
            Scenario::default().seat("ada", raises("P2").then(json!({"stance": "confirm"}))).seat("bo", says("refute"));
        let ran = scenario.with(settings).run().await;
        let material = |asked: &&crate::scenario::Asked| asked.question.split("</candidate>").next().map(String::from);
        let turns: Vec<_> = ran.asked.iter().filter(|asked| asked.is_debate()).collect();
        assert!(turns.chunks(2).all(|round| material(&round[0]) == material(&round[1])));
        turns.len() / 2
    };
    assert_eq!(
        [debate("rounds = 2").await, debate("rounds = 6").await, debate("rounds = 6\nno_converge = true").await],
        [0, 1, 4]
    );
}

#[tokio::test(start_paused = true)]
async fn a_duplicate_stance_folds_under_the_lower_id_and_is_not_support() {
    let two = raises("P3").and_raises(json!({"path": "b.rs", "title": "Crash on nothing"}));
    let ran = panel(&[two, silent().then(json!({"stance": "duplicate", "of": "F2"}))], silent()).await;
    assert_eq!(ran.outline(), "PASS; F1 P2 unchecked");
    assert_eq!(ran.review.findings().next().unwrap().reports.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn the_summarizer_cannot_change_the_verdict_and_nobody_waits_for_the_analyzer() {
    let scenario = Scenario::default().seat("ada", raises("P1")).verifier(silent());
    let scenario = scenario.script("summarizer", |asked| {
        raises("P0").reply(asked).into_iter().chain([magpie_tui::providers::Beat::say("All clean.<done/>")]).collect()
    });
    let ran = scenario.script("analyzer", |asked| silent().after_seconds(100).reply(asked)).run().await;
    assert_eq!(
        (ran.outline().as_str(), ran.review.conclusion().as_deref(), ran.review.analysis()),
        ("BLOCK; F1 P1 unchecked", Some("All clean."), None)
    );
}

#[tokio::test(start_paused = true)]
async fn the_verifier_of_a_claim_far_from_any_edit_is_shown_a_small_change() {
    let far = silent().and_raises(json!({"severity": "P1", "quote": "step(90);"}));
    let ran = Scenario::default().seat("ada", far).verifier(says("confirm")).run().await;
    let question = &ran.asked.iter().find(|asked| asked.is_verifier).unwrap().question;
    assert!(question.contains("step(91);") && question.contains("+let share = total / count;"), "{question}");
}
