use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use magpie_tui::app::{Editing, Effect, Message};
use magpie_tui::config::Severity;
use magpie_tui::review::{Command, Event, Stance};
use ratatui::style::Modifier;

use crate::sample::{cart, checks, judged, midway, raises, seat};

fn edits(line: u32) -> Effect {
    Effect::Edit(Editing::File { path: "src/cart.rs".into(), line })
}

#[test]
fn findings_stand_under_their_line_with_who_raised_and_who_disputed_them() {
    let mut window = judged();
    window.see([checks(seat(1), 2, Stance::Refute, "It is summed first.")]).resize(120, 35).press("v");
    insta::assert_snapshot!("the_diff", window.text());
    insta::assert_snapshot!("the_diff_side_by_side", window.press("s z").text());
}

#[test]
fn only_the_words_that_changed_are_marked() {
    let mut window = judged();
    window.press("v ] ]");
    let is_marked = |text| window.cell_of(text).modifier.contains(Modifier::UNDERLINED);
    assert_eq!(["19;", "20;", "tax = 20"].map(is_marked), [true, true, false]);
}

#[test]
fn hidden_lines_are_asked_for_once_and_open_a_little_at_a_time() {
    let mut window = judged();
    window.resize(100, 50).press("v } j").shows("54 hidden lines");
    assert_eq!(window.press("enter").take_commands(), [Command::Reveal { path: "src/cart.rs".into() }]);
    window.see([Event::FileRevealed { path: "src/cart.rs".into(), lines: cart().into() }]);
    window.shows("39 hidden lines").shows("step(40);").lacks("step(39);");
    assert_eq!(window.press("enter").shows("24 hidden lines").take_commands(), []);
    window.press("w").shows("step(1);").press("G").shows("step(120);").lacks("hidden");
    window.press("k w g").shows("54 hidden lines");
}

#[test]
fn the_editor_opens_at_the_line_of_the_cursor_which_new_findings_and_the_layout_do_not_move() {
    let mut window = midway();
    window.press("v ] ] j").see([raises(1, 3, Severity::P0, "Data loss", "")]);
    assert_eq!(window.press("e s e").take_effects(), [edits(88), edits(88)]);
    let row = window.text().lines().position(|row| row.contains("step(91)")).unwrap() as u16;
    let click =
        MouseEvent { kind: MouseEventKind::Down(MouseButton::Left), column: 60, row, modifiers: KeyModifiers::NONE };
    assert_eq!(window.tell(Message::Pointed(click)).press("e").take_effects(), [edits(91)]);
}

#[test]
fn triage_and_the_diff_lead_to_each_other_at_the_finding() {
    let mut window = judged();
    window.press("t j v N enter").shows("F1 · src/cart.rs:58").press("v n enter").shows("F2 · src/cart.rs:58");
}

#[test]
fn a_finding_of_ones_own_quotes_the_line_of_the_cursor() {
    let mut window = judged();
    window.press("v s ] ] j j j a").shows("Your finding on src/cart.rs:90").enter("p1 Wrong rate\nIt is 19 here.");
    let [Command::AddFinding { claim }] = &window.take_commands()[..] else { panic!("no finding was added") };
    assert_eq!((claim.severity, claim.line, claim.quote.as_deref()), (Severity::P1, Some(90), Some("let tax = 20;")));
    assert_eq!([&claim.title, &claim.body], ["Wrong rate", "It is 19 here."]);
}

#[test]
fn a_jump_does_not_scroll_a_diff_that_fits() {
    judged().resize(120, 40).press("v } }").shows("━━ Cargo.lock").lacks("┃");
}
