use magpie_tui::app::{Effect, Message, Request, Subject};
use magpie_tui::git::Target;
use magpie_tui::review::sessions::{Listing, Summary};
use magpie_tui::review::{Event, Halt, Intent, Verdict};

use crate::sample::{judged, start_screen};
use crate::window::{NOON, Window};

pub fn listed(title: &str) -> Message {
    let listing = |id: &str, repository: &str, verdict| {
        let summary = Summary {
            kind: "review".to_owned(),
            repository: repository.into(),
            title: format!("{title} {id}"),
            started: NOON,
            verdict,
            is_held: false,
            findings: 7,
            undecided: 3,
        };
        Listing { id: id.into(), summary: Ok(summary) }
    };
    Message::Listed(vec![
        listing("one", "/shop", Some(Verdict::Block)),
        listing("two", "/mill", None),
        listing("three", "/shop", None),
    ])
}

pub fn reopened(window: &mut Window) -> Subject {
    match &window.take_effects()[..] {
        [.., Effect::Prepare(Request { subject, .. })] => subject.clone(),
        other => panic!("nothing was prepared: {other:?}"),
    }
}

#[test]
fn saved_reviews_of_this_repository_are_listed_opened_and_removed() {
    let mut window = start_screen();
    window.tell(listed("review")).shows("Recent").shows("3 of 7 left to triage").lacks("review two");
    window.press("h a").shows("mill › review two").press("a j").shows("cut short");
    assert_eq!(window.press("x n x y").take_effects(), [Effect::RemoveSession("three".into())]);
    assert_eq!(reopened(window.press("k enter")), Subject::Session("one".into(), Intent::Read));
}

#[test]
fn a_review_that_was_cut_short_asks_before_it_calls_a_model() {
    for (key, intent) in [("y", Intent::Finish), ("r", Intent::Read), ("enter", Intent::Read)] {
        let mut window = start_screen();
        assert_eq!(window.tell(listed("review")).press("h j enter").shows("was cut short").take_effects(), []);
        assert_eq!(reopened(window.press(key)), Subject::Session("three".into(), intent));
    }
}

#[test]
fn retrying_resumes_the_session_and_needs_something_unfinished() {
    let mut window = judged();
    window.press("ctrl-r").shows("No seat failed").see([Event::ReviewHalted { halt: Halt::Stopped }]);
    assert_eq!(window.press("ctrl-r").effects[0], Effect::Close);
    assert_eq!(reopened(&mut window), Subject::Session("sample".into(), Intent::RetryAll));
}

#[test]
fn reviewing_again_repeats_the_request() {
    assert_eq!(reopened(judged().press("R")), Subject::Target(Target::Likeliest));
}

#[test]
fn in_a_small_window_recent_reviews_give_way_to_the_plans_cost() {
    start_screen().tell(listed("review")).resize(80, 25).shows("review one").shows("about $0.06");
}
