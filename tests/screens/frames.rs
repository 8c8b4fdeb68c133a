//! A picture of each screen.

use std::sync::Arc;

use insta::assert_snapshot;
use magpie_tui::app::{Message, Setup};
use magpie_tui::git::Target;
use magpie_tui::review::{Event, Member, Plan, Stage, Task, TurnId};
use magpie_tui::ui::{Colours, Themes, Ui};
use ratatui::style::{Color, Modifier};

use crate::sample::{SEATS, change, judged, midway, plan, review_of, setup, stage, start_screen, writes};
use crate::window::Window;

#[test]
fn the_start_screen_before_anything_is_known() {
    assert_snapshot!(Window::open(setup(), None).resize(80, 24).text());
}

#[test]
fn the_start_screen_with_its_counts_and_plan() {
    assert_snapshot!(start_screen().resize(120, 18).text());
}

#[test]
fn the_start_screen_with_no_seats() {
    let mut window = Window::open(Setup { seats: Vec::new(), ..setup() }, None);
    window.resize(80, 24).shows("Looking for agent CLIs");
    assert_snapshot!(window.tell(Message::Answered(magpie_tui::app::Answer::Readiness(Vec::new()))).text());
}

#[test]
fn the_base_picker() {
    let mut window = start_screen();
    crate::sample::answer_queries(window.resize(80, 24).press("enter"), &crate::sample::survey());
    assert_snapshot!(window.text());
}

#[test]
fn the_commit_picker() {
    assert_snapshot!(start_screen().resize(80, 24).press("j j j enter").text());
}

#[test]
fn the_question_of_consent() {
    let plan = Arc::new(Plan { needs_consent: true, ..plan(&SEATS) });
    assert_snapshot!(
        Window::open(setup(), Some(Target::Likeliest)).resize(80, 12).tell(Message::Prepared(Ok(plan))).text()
    );
}

#[test]
fn the_live_panes_side_by_side() {
    assert_snapshot!(midway().resize(120, 26).text());
}

#[test]
fn the_live_panes_in_a_small_window() {
    assert_snapshot!(midway().resize(80, 24).text());
}

#[test]
fn the_live_panes_as_tabs() {
    assert_snapshot!(midway().resize(50, 16).text());
}

#[test]
fn questions_for_the_analyzer() {
    let mut window = review_of(change(), plan(&SEATS));
    let answer = Task::Answer { question: "Who calls it?".into() };
    for (turn, (task, text)) in [(Task::Analyze, "Adds coupons."), (answer, "Only `checkout`.")].into_iter().enumerate()
    {
        let started = Event::TurnStarted { turn: TurnId(turn), member: Member::ANALYZER, task };
        window.see([started, writes(turn, text), Event::TurnFinished { turn: TurnId(turn), reused: false }]);
    }
    assert_snapshot!(window.see([stage(Stage::Questions)]).resize(80, 14).text());
}

#[test]
fn triage_side_by_side() {
    assert_snapshot!(judged().resize(170, 28).press("t j s").text());
}

#[test]
fn triage_in_a_small_window() {
    assert_snapshot!(judged().resize(80, 24).press("t").text());
}

#[test]
fn editing_a_comment() {
    assert_snapshot!(judged().resize(80, 24).press("t e").text());
}

#[test]
fn the_queue() {
    assert_snapshot!(judged().resize(80, 24).press("t p P").text());
}

#[test]
fn the_overview() {
    assert_snapshot!(judged().resize(100, 34).press("o").text());
}

#[test]
fn the_help() {
    assert_snapshot!(judged().resize(100, 38).press("t ?").text());
}

#[test]
fn code_is_highlighted_in_the_terminals_own_palette_and_on_its_own_background() {
    let mut window = judged();
    window.press("t");
    assert_eq!(window.cell_of("let coupon").fg, Color::Magenta);
    let is_fixed =
        |colour| matches!(colour, Color::Rgb(..) | Color::Indexed(_) | Color::Black | Color::DarkGray | Color::White);
    assert!(window.buffer.content.iter().all(|cell| cell.bg == Color::Reset && !is_fixed(cell.fg)));
}

#[test]
fn without_colour_the_words_are_the_same_and_the_verdict_still_stands_out() {
    let mut window = judged();
    let coloured = window.press("t").text();
    window.ui = Ui::new(Colours::None, Themes::default());
    assert_eq!(window.wait(0).text(), coloured);
    assert!(window.buffer.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    assert!(window.cell_of("BLOCK").modifier.contains(Modifier::REVERSED));
}

#[test]
fn the_banner_shows_even_behind_a_dialog_that_fills_the_window() {
    let setup = Setup { banner: Some("Scripted demo".into()), ..setup() };
    Window::open(setup, None).resize(60, 10).press("?").shows("Keys").shows("Scripted demo");
}
