use magpie_tui::review::{Command, Event, FindingId, Member, SeatId, Task, Triage, TurnId};

use crate::sample::{judged, midway, seat, writes};
use crate::window::Window;

const F1: FindingId = FindingId(1);

fn answer(window: &mut Window, member: Member, task: Task, text: &str) {
    let turn = window.app.review_screen().unwrap().review.turns.len();
    window.see([
        Event::TurnStarted { turn: TurnId(turn), member, task },
        writes(turn, text),
        Event::TurnFinished { turn: TurnId(turn), reused: false },
    ]);
}

fn with_a_draft() -> Window {
    let mut window = judged();
    let explain = Command::Chat { with: Member::VERIFIER, about: Some(F1), message: String::new() };
    assert_eq!(window.resize(100, 35).press("t d").take_commands(), [explain]);
    answer(
        &mut window,
        Member::VERIFIER,
        Task::Chat { about: Some(F1), message: String::new() },
        "Nothing holds a **lock**.",
    );
    window.enter("/take").shows("There is no draft yet").press("ctrl-u").enter("/revise be kind");
    assert_eq!(window.take_commands(), [Command::Revise { id: F1, instruction: "be kind".into(), apply: false }]);
    answer(&mut window, Member::VERIFIER, Task::Revise { finding: F1 }, "Could this take the lock first?");
    window
}

#[test]
fn a_chat_goes_to_whoever_is_named_and_stays_out_of_their_pane() {
    let mut window = midway();
    window.press("c").paste("@c").press("tab").enter("why?").shows("Chat · cy");
    assert_eq!(window.take_commands(), [Command::Chat { with: seat(2), about: None, message: "why?".into() }]);
    answer(&mut window, seat(2), Task::Chat { about: None, message: "why?".into() }, "Cents add up.");
    window.shows("Cents add up.").press("esc").lacks("Cents add up.").press("c").shows("you › why?");
    window.enter("@nobody hi").shows("Nobody on the panel").shows("@nobody hi");
}

#[test]
fn steering_goes_to_the_panel_while_it_has_turns_left() {
    assert_eq!(
        midway().press("c").enter("/steer mind locks").take_commands(),
        [Command::Steer { instruction: "mind locks".into() }]
    );
    assert_eq!(judged().press("c").enter("/steer mind locks").shows("no turn left").take_commands(), []);
}

#[test]
fn a_draft_can_be_taken_edited_or_dropped_for_the_original() {
    insta::assert_snapshot!("discussing_a_finding", with_a_draft().text());
    let queued = |comment: Option<&str>| {
        [
            Command::EditComment { id: F1, comment: comment.map(String::from) },
            Command::Decide { id: F1, triage: Triage::Queued },
        ]
    };
    assert_eq!(
        with_a_draft().enter("/take").lacks("Chat").take_commands(),
        queued(Some("Could this take the lock first?"))
    );
    assert_eq!(
        with_a_draft().enter("/edit").enter(" Thanks.").take_commands(),
        queued(Some("Could this take the lock first? Thanks."))
    );
    assert_eq!(with_a_draft().enter("/original").take_commands(), queued(None));
}

#[test]
fn a_discussion_is_explained_once_and_can_end_in_a_decision() {
    let mut window = with_a_draft();
    assert_eq!(window.press("esc d").shows("Nothing holds a lock.").take_commands(), []);
    assert_eq!(
        window.enter("/drop it is held").take_commands(),
        [Command::Dismiss { id: F1, reason: Some("it is held".into()) }]
    );
    assert_eq!(with_a_draft().enter("/skip").take_commands(), [Command::Decide { id: F1, triage: Triage::Skipped }]);
}

#[test]
fn one_seat_can_be_stopped_while_it_is_at_work() {
    let mut window = midway();
    assert_eq!(
        window.press("2 K").shows("bo stops").press("y").take_commands(),
        [Command::StopSeat { seat: SeatId(1) }]
    );
    window.press("3 K").shows("That seat is not at work.");
}
