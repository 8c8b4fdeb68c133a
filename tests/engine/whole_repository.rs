//! What a dashboard relies on in the review of a whole repository.

use std::time::Duration;

use magpie_tui::git::Target;
use magpie_tui::providers::{Beat, ProviderError};
use magpie_tui::review::survey::{Choice, FeatureId, FeatureState};
use magpie_tui::review::{Audience, Command, Event, Intent, Launch, Task, Triage, Verdict, prepare, reopen};
use serde_json::json;

use crate::scenario::{LINE, Ran, Scenario, raises, says, silent};

const FEATURES: usize = 40;

/// A feature for each of the folders `f0`, `f1` and so on, waiting for the choice.
async fn choosing(scenario: Scenario) -> Ran {
    let features: Vec<_> =
        (0..FEATURES).map(|n| json!({"name": format!("f{n}"), "paths": [format!("f{n}")]})).collect();
    let grouping = format!("{}<done/>", json!({"features": features}));
    let mut ran = scenario.script("analyzer", move |_| vec![Beat::say(&grouping)]).start(Audience::Dashboard);
    ran.until_done().await;
    for folder in (0..FEATURES).map(|n| ran.launch.repo.root.join(format!("f{n}"))) {
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("code.rs"), LINE).unwrap();
    }
    let target = Target::Repository { paths: Vec::new(), ignore: vec!["/*.rs".to_owned()] };
    ran.again_with(|launch| prepare(&Launch { target, ..launch.clone() }).unwrap()).await;
    ran.until(|event| *event == Event::ChoiceAsked).await;
    ran
}

fn choose(features: usize, accepts_cost: bool) -> Command {
    Command::Choose {
        choice: Choice { features: (0..features).map(FeatureId).collect(), ..Choice::default() },
        accepts_cost,
    }
}

fn in_state(ran: &Ran, state: FeatureState) -> usize {
    ran.review.feature_progress().iter().filter(|feature| feature.state == state).count()
}

fn is_batch_end(event: &Event) -> bool {
    matches!(event, Event::BatchFinished { .. })
}

#[tokio::test(start_paused = true)]
async fn a_costly_choice_is_quoted_and_the_user_can_choose_less() {
    let mut ran = choosing(Scenario::default().seat("ada", silent())).await;
    ran.send(choose(FEATURES, false)).until(|event| matches!(event, Event::CostQuoted { .. })).await;
    assert!(ran.review.survey_state.is_choosing && ran.asked.is_empty());
    assert_eq!(ran.review.survey_state.quote.as_ref().unwrap().arithmetic, "1 seat × 40 shards × 1 pass + 3 roles");
    ran.send(choose(2, false)).until_done().await;
    assert_eq!((ran.asked.len(), in_state(&ran, FeatureState::NotPicked)), (2, FEATURES - 2));
    assert!(!ran.review.survey_state.is_choosing);
}

#[tokio::test(start_paused = true)]
async fn features_overlap_to_fill_the_slots_and_findings_are_triaged_meanwhile() {
    let ada = raises("P1").and_raises(json!({"path": "f0/code.rs"})).after_seconds(10);
    let mut ran = choosing(Scenario::default().seat("ada", ada).verifier(says("confirm"))).await;
    ran.send(choose(FEATURES, true)).until(|event| matches!(event, Event::ReportRaised { .. })).await;
    let readings = ran.review.turns.iter().filter(|turn| matches!(turn.task, Task::Read { .. }));
    assert_eq!(readings.count(), 8, "each feature is one reading, and the provider has eight slots");
    ran.until(is_batch_end).await;
    assert!(in_state(&ran, FeatureState::Waiting) > 0 && ran.review.coverage.reviewed() == 1);
    let id = ran.review.findings().next().unwrap().id;
    ran.send(Command::Decide { id, triage: Triage::Queued }).until_done().await;
    assert_eq!(ran.review.finding(id).unwrap().triage, Triage::Queued);
}

#[tokio::test(start_paused = true)]
async fn a_pause_lets_the_batches_under_way_finish_and_starts_no_more() {
    let mut ran = choosing(Scenario::default().seat("ada", silent().after_seconds(10))).await;
    ran.send(choose(FEATURES, true)).until(|event| matches!(event, Event::BatchStarted { .. })).await;
    ran.send(Command::Pause).until(|event| *event == Event::ReviewPaused).await;
    while in_state(&ran, FeatureState::Reading) > 0 {
        ran.until(is_batch_end).await;
    }
    assert!(tokio::time::timeout(Duration::from_secs(3600), ran.until(is_batch_end)).await.is_err());
    assert!(ran.review.is_paused && in_state(&ran, FeatureState::Waiting) > 0);
    ran.send(Command::Proceed).until_done().await;
    assert_eq!((ran.review.verdict(), ran.asked.len()), (Some(Verdict::Pass), FEATURES));
}

#[tokio::test(start_paused = true)]
async fn a_provider_that_keeps_failing_is_not_tried_on_every_feature() {
    let down = |_: &_| vec![Beat::Fail(ProviderError::Stalled { seconds: 1 })];
    let mut ran = choosing(Scenario::default().seat("ada", silent()).script("ada", down)).await;
    ran.send(choose(FEATURES, true)).until_done().await;
    assert_eq!((ran.review.verdict(), in_state(&ran, FeatureState::Incomplete)), (Some(Verdict::Incomplete), FEATURES));
    assert!(ran.review.turns.len() < FEATURES, "{}", ran.review.turns.len());
}

#[tokio::test(start_paused = true)]
async fn finished_batches_leave_only_their_cost_behind_and_a_reopened_session_agrees() {
    let scenario =
        ["ada", "bo", "cy", "di"].into_iter().fold(Scenario::default(), |all, name| all.seat(name, silent()));
    let mut ran = choosing(scenario).await;
    ran.send(choose(FEATURES, true)).until_done().await;
    let counted = ran.events.iter().filter_map(|event| match event {
        Event::UsageCounted { usage, .. } => Some(usage.tokens()),
        _ => None,
    });
    let (tokens, session) = (counted.sum::<u64>(), ran.review.session.clone());
    assert!(tokens > 0 && ran.review.next_turn.0 >= 2 * FEATURES);
    for is_reopened in [false, true] {
        if is_reopened {
            ran.again_with(|launch| reopen(launch, &session, Intent::Read).unwrap()).await;
            ran.until_done().await;
        }
        assert!(ran.review.turns.len() < 60, "{}", ran.review.turns.len());
        assert_eq!((ran.review.usage().tokens(), ran.review.verdict()), (tokens, Some(Verdict::Pass)));
        assert_eq!(ran.review.summary(), "no findings · 40 of 42 files reviewed, 2 skipped");
    }
}
