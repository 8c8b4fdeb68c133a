use std::fs;

use magpie_tui::app::Effect;
use magpie_tui::review::Stage;
use magpie_tui::ui::{Colours, Themes, Ui};
use ratatui::style::Color;

use crate::sample::{SEATS, judged, midway, reading, stage};

#[test]
fn every_built_in_theme_is_valid() {
    let choices = Themes::default().choices();
    assert!(choices.len() > 5 && choices.iter().all(|choice| choice.problem.is_none()), "{choices:?}");
}

#[test]
fn the_switcher_shows_a_theme_at_once_and_keeps_it_only_on_enter() {
    let mut window = judged();
    let midnight = Color::Rgb(0x14, 0x19, 0x25);
    assert_eq!(window.press("T j").cell_of("feature").bg, midnight);
    assert_eq!(window.press("esc").cell_of("feature").bg, Color::Reset);
    assert_eq!(window.press("T j enter").take_effects(), [Effect::KeepTheme("midnight".into())]);
    assert_eq!(window.cell_of("feature").bg, midnight);
    window.ui = Ui::new(Colours::None, Themes::default());
    assert!(window.press("v").buffer.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
}

#[test]
fn a_users_theme_states_only_what_differs_and_a_broken_one_names_its_line() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.toml"), "[severity]\np1 = 'bold #ff8800 on black'").unwrap();
    fs::write(folder.path().join("broken.toml"), "text = ''\n\n[diff]\nadded = 'gren'").unwrap();
    let complaint = |name| Themes::load(folder.path(), name).err().map(|error| error.to_string());
    assert_eq!(complaint("mine"), None);
    assert!(complaint("broken").unwrap().ends_with("broken.toml, line 4: `gren` is no colour or style"));
    assert_eq!(complaint("absent").unwrap(), "there is no theme `absent`");
}

#[test]
fn a_silent_seat_gets_a_joke_unless_jokes_are_off() {
    let has_joke = |text: String| include_str!("../../assets/jokes.txt").lines().any(|joke| text.contains(joke));
    let mut window = reading(&SEATS[..1]);
    assert!(!has_joke(window.wait(2).text()));
    assert!(has_joke(window.wait(8).text()));
    window.app.shows_jokes = false;
    assert!(!has_joke(window.wait(0).text()));
}

#[test]
fn the_bell_rings_when_a_review_ends() {
    assert_eq!(midway().see([stage(Stage::Judged), stage(Stage::Done)]).take_effects(), [Effect::Ring]);
}
