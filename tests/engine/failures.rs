//! What a failed seat does to the others and to the verdict.

use std::time::Duration;

use magpie_tui::providers::{Beat, ProviderError, Stop};
use magpie_tui::review::{FileStatus, Verdict};

use crate::scenario::{Scenario, raises, silent};

const FOR_EVER: Duration = Duration::from_secs(1 << 20);

fn out_of_credit() -> Vec<Beat> {
    vec![Beat::Fail(ProviderError::OutOfCredit { said: "none left".into() })]
}

#[tokio::test(start_paused = true)]
async fn a_stalled_seat_does_not_cost_the_other_seats_their_findings() {
    let scenario = Scenario::default()
        .seat("ada", raises("P2"))
        .seat_with("bo", "bo", "")
        .script("bo", |_| vec![Beat::Wait(FOR_EVER)]);
    let ran = scenario.verifier(crate::scenario::says("confirm")).run().await;
    assert_eq!(ran.outline(), "PASS; F1 P2 confirmed");
    assert!(ran.review.caveats()[0].starts_with("bo failed: the model sent nothing for 120 seconds"));
}

#[tokio::test(start_paused = true)]
async fn fail_fast_stops_the_other_seats() {
    let scenario =
        Scenario::default().seat("ada", silent()).seat("bo", raises("P1").after_seconds(60)).seat_with("cy", "cy", "");
    assert_eq!(scenario.script("cy", |_| out_of_credit()).with("fail_fast = true").run().await.outline(), "INCOMPLETE");
}

#[tokio::test(start_paused = true)]
async fn a_seat_that_runs_out_of_time_gives_what_it_has_and_is_unfinished() {
    let scenario =
        Scenario::default().seat_with("ada", "ada", "").script("ada", |asked| match asked.earlier_messages {
            0 => vec![Beat::Say { text: "and on ".repeat(100), pause: Duration::from_secs(20) }],
            _ => raises("P2").reply(asked),
        });
    let ran = scenario.with("depth = 'quick'").run().await;
    assert_eq!(ran.outline(), "INCOMPLETE; F1 P2 unchecked");
    assert!(ran.review.caveats()[0].contains("ran out of time"));
}

#[tokio::test(start_paused = true)]
async fn a_lens_that_nobody_finished_leaves_the_review_incomplete() {
    let scenario =
        Scenario::default().seat("ada", silent()).seat("bo", silent()).seat_with("cy", "cy", "lens = 'security'");
    let ran = scenario.script("cy", |_| out_of_credit()).run().await;
    assert_eq!(ran.outline(), "INCOMPLETE");
    assert_eq!(
        ran.review.coverage.0["a.rs"],
        FileStatus::Unreviewed { reason: "the security lens did not finish".into() }
    );
}

/// One of the ways in which a first pass can fail to finish.
fn failing(way: usize) -> Vec<Beat> {
    match way {
        0 => out_of_credit(),
        1 => vec![Beat::Wait(FOR_EVER)],
        2 => vec![Beat::say("No problems.")],
        3 => vec![Beat::say("<blocked>no</blocked><done/>")],
        4 => vec![Beat::say("<finding>{</finding><done/>")],
        5 => vec![Beat::say("<done/>"), Beat::StopFor(Stop::Refused)],
        6 => vec![Beat::say("<done/>"), Beat::Fail(ProviderError::BrokeOff { cause: "reset".into() })],
        7 => vec![Beat::say("<done/>"), Beat::CallTool { name: "list_files".into(), arguments: "{}".into() }],
        _ => vec![Beat::Fail(ProviderError::ContextOverflow { said: "too long".into() })],
    }
}

#[tokio::test(start_paused = true)]
async fn under_any_mix_of_failures_unreviewed_code_never_passes() {
    let mut verdicts = Vec::new();
    for seed in 0..80 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (seats, is_sharded) = (random.usize(1..=5), random.bool());
        let mut scenario = Scenario::default().with("max_steps = 2").with(if is_sharded { "shards = 2" } else { "" });
        // For each seat, how it fails on `a.rs` and on `b.rs`, if it does.
        let fates: Vec<[Option<usize>; 2]> =
            (0..seats).map(|_| [(); 2].map(|()| (random.u8(..3) == 0).then(|| random.usize(..9)))).collect();
        for (seat, fate) in fates.iter().copied().enumerate() {
            scenario = scenario.seat_with(&format!("m{seat}"), &format!("m{seat}"), "").script(
                &format!("m{seat}"),
                move |asked| {
                    let mut held = ["=== a.rs", "=== b.rs"]
                        .into_iter()
                        .zip(fate)
                        .filter(|(header, _)| asked.first_question.contains(header));
                    held.find_map(|(_, way)| way).map_or_else(|| vec![Beat::say("<done/>")], failing)
                },
            );
        }
        let verdict = scenario.run().await.review.verdict().unwrap();
        let is_read = |file: usize| fates.iter().filter(|fate| fate[file].is_none()).count() * 2 >= seats;
        let is_all_read = is_read(0) && is_read(1);
        assert!(is_all_read || verdict == Verdict::Incomplete, "seed {seed}: {fates:?} gave {verdict}");
        assert!(!is_all_read || !is_sharded || verdict == Verdict::Pass, "seed {seed}: {fates:?} gave {verdict}");
        verdicts.push(verdict);
    }
    assert!(verdicts.contains(&Verdict::Pass) && verdicts.contains(&Verdict::Incomplete));
}
