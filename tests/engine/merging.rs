//! Which reports become one finding.

use serde_json::{Value, json};

use crate::scenario::{Scenario, silent};

/// How many findings two seats' reports make. Each is laid over the same usual report.
async fn findings(one: Value, other: Value) -> usize {
    let scenario = Scenario::default().seat("ada", silent().and_raises(one)).seat("bo", silent().and_raises(other));
    scenario.with("depth = 'quick'").run().await.review.findings().len()
}

#[tokio::test(start_paused = true)]
async fn one_fault_in_other_words_is_one_finding() {
    let reworded =
        json!({"title": "Panics when count is zero", "body": "For an empty list the division by count panics."});
    assert_eq!(findings(json!({}), reworded).await, 1);
    let chinese = |body| json!({"title": "除以零", "body": body});
    assert_eq!(findings(chinese("列表为空时会除以零"), chinese("当列表为空，计数为零，程序崩溃")).await, 1);
}

#[tokio::test(start_paused = true)]
async fn two_faults_on_one_line_stay_apart() {
    assert_eq!(
        findings(json!({}), json!({"title": "The remainder is lost", "body": "Shares of 10 among 3 add up to 9."}))
            .await,
        2
    );
}

#[tokio::test(start_paused = true)]
async fn the_same_words_about_another_file_or_a_far_line_stay_apart() {
    assert_eq!(findings(json!({}), json!({"path": "b.rs"})).await, 2);
    assert_eq!(findings(json!({}), json!({"quote": "step(90);"})).await, 2);
    assert_eq!(findings(json!({}), json!({"quote": "step(2);"})).await, 1);
}
