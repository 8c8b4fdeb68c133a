use crossterm::event::{KeyModifiers, MouseEvent, MouseEventKind};
use magpie_tui::app::{Effect, Message};
use magpie_tui::config::Severity;
use magpie_tui::git::Change;
use magpie_tui::review::{Command, Event, Failure, FailureKind, Plan, SeatId, ShardId, Stage, Task, TurnId};
use ratatui::style::Color;

use crate::sample::{SEATS, change, judged, midway, plan, raises, reading, review_of, seat, stage, streams, usage};

fn items(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| format!("- item {n}.\n")).collect()
}

#[test]
fn a_pane_follows_its_tail_until_the_user_scrolls_and_again_from_the_end() {
    let mut window = reading(&SEATS);
    window.see([streams(0, &items(0..50))]).shows("item 49.").press("k").lacks("item 49.");
    window.see([streams(0, &items(50..90))]).shows("item 48.").lacks("item 49.").shows("G follows");
    window.press("G").see([streams(0, &items(90..99))]).shows("item 98.");
}

#[test]
fn the_wheel_scrolls_the_pane_under_it_and_leaves_the_focus_alone() {
    let mut window = reading(&SEATS);
    let wheel = MouseEvent { kind: MouseEventKind::ScrollUp, column: 50, row: 8, modifiers: KeyModifiers::NONE };
    window.see([streams(1, &items(0..50))]).tell(Message::Pointed(wheel)).lacks("item 49.").shows("[1] ada");
}

#[test]
fn of_several_turns_at_once_the_tail_shows_one_that_is_still_talking() {
    let mut window = reading(&["ada"]);
    let begins =
        |turn| Event::TurnStarted { turn: TurnId(turn), member: seat(0), task: Task::Read { shard: ShardId(turn) } };
    window.see((1..20).map(begins)).see([streams(0, "Still going"), streams(1, &items(0..50))]).shows("item 49.");
    window.see([Event::TurnFinished { turn: TurnId(1), reused: false }]).shows("Still going");
}

#[test]
fn esc_and_a_key_that_arrive_together_are_two_keys() {
    midway().press("? alt-2").shows("[2] bo");
}

#[test]
fn a_zoomed_pane_has_the_window_to_itself() {
    midway()
        .press("3 z")
        .shows("The discount is rounded per line.")
        .lacks("read src/cart.rs")
        .press("esc")
        .shows("read src/cart.rs");
}

#[test]
fn a_retry_counts_down_and_a_silent_seat_shows_how_long_it_has_been() {
    midway().shows("retry in 7s").wait(5).shows("retry in 2s").shows("waiting 7s");
}

#[test]
fn the_header_keeps_the_word_on_uncommitted_work_when_the_title_must_be_cut() {
    let change = Change { title: "feature/".repeat(20), ..change() };
    review_of(change, plan(&SEATS)).resize(60, 20).shows("uncommitted work");
}

#[test]
fn an_unknown_price_is_never_shown_as_a_sum() {
    let mut window = midway();
    window.shows("$0.04").see([Event::UsageCounted { turn: TurnId(0), usage: usage(None) }]);
    window.shows("cost unknown").lacks("$0.04").press("o").shows("600  unknown");
    review_of(change(), Plan { estimate: usage(None), ..plan(&SEATS) }).shows("cost unknown").lacks("$");
}

#[test]
fn a_failed_seat_shows_its_reason_and_hint_and_the_verdict_does_not_look_like_success() {
    let failure = Failure::new(FailureKind::Provider, "the key was rejected", "Put a valid key in LAB_KEY.");
    let unread = vec!["src/cart.rs".to_owned()];
    let mut window = reading(&["ada"]);
    window.see([
        Event::TurnFailed { turn: TurnId(0), failure: failure.clone() },
        Event::ShardRead { seat: SeatId(0), shard: ShardId(0), unread, failure: Some(failure) },
        stage(Stage::Judged),
    ]);
    window.shows("│ ✗ the key was rejected").shows("│   Put a valid key in LAB_KEY.").shows("! ada failed");
    assert_eq!(window.shows("not fully reviewed").cell_of("INCOMPLETE").fg, Color::Yellow);
}

#[test]
fn an_empty_change_does_not_look_like_success() {
    let mut window = review_of(Change::default(), Plan::default());
    window.see([stage(Stage::Judged), stage(Stage::Done)]).shows("no model was called").lacks("✓");
    assert_eq!(window.cell_of("NOTHING REVIEWED").fg, Color::Yellow);
}

#[test]
fn triage_opens_from_the_first_finding_on_and_never_by_itself() {
    let mut window = reading(&SEATS);
    window.lacks("t triage").press("t").shows("Triage opens with the first finding.").press("2");
    window.see([raises(0, 1, Severity::P1, "A race", "It races.")]).shows("[2] bo").shows("t triage");
    window.press("t").shows("It races.");
}

#[test]
fn letters_go_to_the_analyzer_as_a_question_and_an_empty_line_starts_the_seats() {
    let mut window = review_of(change(), plan(&SEATS));
    assert_eq!(window.see([stage(Stage::Analysis)]).press("q ? enter").shows("still writing").take_effects(), []);
    let sent = window.see([stage(Stage::Questions)]).press("enter enter").take_effects();
    assert_eq!(sent, [Command::Ask { question: "q?".into() }, Command::Proceed].map(Effect::Send));
    assert!(!window.app.is_animated());
}

#[test]
fn quitting_mid_review_asks_first_and_quitting_afterwards_does_not() {
    let mut window = midway();
    assert_eq!(window.press("q").shows("still running").press("n esc esc").take_effects(), []);
    assert_eq!(window.press("ctrl-c ctrl-c").take_effects(), [Effect::Quit]);
    assert_eq!(judged().press("q").take_effects(), [Effect::Quit]);
}

#[test]
fn nothing_is_animated_once_the_review_is_done_or_its_engine_is_gone() {
    let mut window = midway();
    assert!(window.app.is_animated() && !judged().app.is_animated());
    assert!(!window.tell(Message::EngineEnded).shows("the review ended before").app.is_animated());
}

#[test]
fn a_new_review_starts_from_a_fresh_count_and_the_last_one_is_kept_for_the_exit_code() {
    let mut window = judged();
    assert_eq!(window.press("n").shows("Against a base branch").take_effects(), [Effect::Close]);
    assert!(matches!(window.app.part(), magpie_tui::app::Parting::Reviewed(review) if review.findings().len() == 3));
}
