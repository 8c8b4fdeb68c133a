//! The stats screen, over a season of sessions that are written to disk and counted as the event loop would.

use std::fs;

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use insta::assert_snapshot;
use jiff::SignedDuration;
use jiff::tz::TimeZone;
use magpie_tui::app::{Counting, Effect, Message, Problem, Setup, StatsRequest};
use magpie_tui::config::{Dirs, Severity};
use magpie_tui::git::Change;
use magpie_tui::review::stats::{Archive, Figures, ThreadSearch, Threads};
use magpie_tui::review::{Event, FindingId, Member, Record, ShardId, Stage, Stance, Task, Triage, TurnId};

use crate::sample::{SEATS, change, checks, finishes, plan, raises, seat, setup, stage, start_screen, started, usage};
use crate::window::{NOON, Window};

const REVIEWS: usize = 30;

/// `bo` repeats `ada`, and `cy` is mostly wrong until the last few weeks. Only `cy` has no price.
fn events_of(review: usize, names: &[&str]) -> Vec<Event> {
    let mut plan = plan(names);
    plan.seats[2].lens = Some("security".into());
    let repository = if review == 0 { "/mill" } else { "/shop" }.into();
    let mut events = vec![started(Change { repository, ..change() }, plan), stage(Stage::FirstPass)];
    for (by, cost) in [Some(0.04), Some(0.11), None].into_iter().enumerate() {
        events.push(Event::TurnStarted { turn: TurnId(by), member: seat(by), task: Task::Read { shard: ShardId(0) } });
        events.push(Event::UsageCounted { turn: TurnId(by), usage: usage(cost) });
    }
    let is_early = review < 16;
    let findings: [(&[usize], _, _, _); 5] = [
        (
            &[0, 1],
            Severity::P1,
            Stance::Confirm,
            if review.is_multiple_of(6) { Triage::Skipped } else { Triage::Queued },
        ),
        (&[2], Severity::P2, if is_early { Stance::Refute } else { Stance::Confirm }, Triage::Undecided),
        (
            &[0],
            Severity::P2,
            Stance::Confirm,
            if review.is_multiple_of(4) { Triage::Dismissed } else { Triage::Queued },
        ),
        (&[2], Severity::P3, Stance::Refute, Triage::Undecided),
        (
            &[2],
            Severity::P0,
            Stance::Confirm,
            if review.is_multiple_of(2) { Triage::Dismissed } else { Triage::Queued },
        ),
    ];
    let how_many = if is_early { 4 + usize::from(review.is_multiple_of(3)) } else { 2 + review % 2 };
    for ((authors, severity, stance, triage), id) in findings.into_iter().take(how_many).zip(1..) {
        for by in authors {
            let mut raised = raises(*by, id, severity, &format!("Fault {review}.{id}"), "It fails.");
            if let Event::ReportRaised { report, .. } = &mut raised {
                (report.anchor, report.shard) = (None, Some(ShardId(0)));
            }
            events.push(raised);
        }
        events.extend([checks(Member::VERIFIER, id, stance, ""), Event::FindingTriaged { id: FindingId(id), triage }]);
    }
    events.into_iter().chain((0..3).flat_map(finishes)).chain([stage(Stage::Judged)]).collect()
}

/// The last `reviews` of the season, and with `is_damaged` one more session that cannot be read.
fn archive(reviews: usize, names: &[&str], is_damaged: bool) -> Archive {
    let home = tempfile::tempdir().unwrap();
    let dirs = Dirs::under(home.path());
    let save = |id: &str, events: String| {
        fs::create_dir_all(dirs.sessions().join(id)).unwrap();
        let header = r#"{"type":"session","version":1}"#;
        fs::write(dirs.sessions().join(id).join("events.jsonl"), format!("{header}\n{events}")).unwrap();
    };
    for review in REVIEWS - reviews..REVIEWS {
        let began = NOON - SignedDuration::from_hours(60 * (REVIEWS - review) as i64);
        let line = |(event, seconds)| {
            serde_json::to_string(&Record { at: began + SignedDuration::from_secs(seconds), event }).unwrap() + "\n"
        };
        save(&format!("{review:02}-abcd"), events_of(review, names).into_iter().zip(0..).map(line).collect());
    }
    if is_damaged {
        save("99-torn", "{]\n".to_owned());
    }
    Archive::read(&dirs)
}

/// Answers each request for figures, and returns them.
fn count(window: &mut Window, archive: &Archive) -> Vec<Counting> {
    let mut asked = Vec::new();
    while let Some(place) = window.effects.iter().position(|effect| matches!(effect, Effect::Count(_))) {
        let Effect::Count(counting) = window.effects.remove(place) else { unreachable!() };
        let now = NOON.to_zoned_datetime(TimeZone::UTC);
        window
            .tell(Message::Counted(Figures::of(archive, counting.threads.as_deref(), &counting.inquiry, &now).into()));
        asked.push(counting);
    }
    asked
}

fn opened(archive: &Archive) -> Window {
    let mut window = start_screen();
    count(window.press("S").shows("Reading the saved reviews"), archive);
    window
}

fn season() -> Window {
    opened(&archive(REVIEWS, &SEATS, false))
}

#[test]
fn the_seats_in_a_wide_window() {
    assert_snapshot!(season().resize(150, 36).press("j").text());
}

#[test]
fn the_seats_in_a_small_window() {
    assert_snapshot!(season().resize(80, 24).text());
}

#[test]
fn one_bar_of_a_lenss_cost() {
    assert_snapshot!(season().resize(110, 26).press("tab j c c h h").text());
}

#[test]
fn the_notes() {
    assert_snapshot!(opened(&archive(REVIEWS, &SEATS, true)).resize(100, 24).press("n").text());
}

#[test]
fn a_few_reviews_get_counts_but_no_rate_and_no_advice() {
    opened(&archive(2, &SEATS, false)).shows("5/5 too few to tell").shows("5 findings so far").lacks("%").lacks("→");
    opened(&archive(0, &SEATS, true)).shows("No review is on record").shows("99-torn").press("h").shows("no chart");
}

#[test]
fn advice_names_a_noisy_seat_a_trend_and_a_seat_that_only_repeats_another() {
    let mut window = season();
    window.resize(200, 30).press("n").shows("wrong less often").shows("Most of what cy raises").shows("each of bo's");
    window.lacks("what ada").lacks("ada's");
}

#[test]
fn a_seat_with_no_price_shows_no_cost() {
    let mut window = season();
    window.press("G c c").shows("cost      unknown").shows("some of its cost is unknown").lacks("$0.00");
}

#[test]
fn the_selection_stays_with_its_row_and_only_coming_back_reads_the_sessions_again() {
    let archive = archive(REVIEWS, &SEATS, false);
    let mut window = opened(&archive);
    window.shows("29 reviews").press("j j h").shows("▸ bo").shows("week of");
    let asked = count(window.press("a p p p"), &archive);
    assert!(asked.len() == 2 && asked.iter().all(|counting| !counting.rereads), "{asked:?}");
    window.shows("every repository · last 30 days").shows("▸ bo").lacks("▲");
    assert!(count(window.press("esc").shows("Against a base branch").press("S"), &archive)[0].rereads);
}

#[test]
fn a_click_selects_a_row() {
    let kind = MouseEventKind::Down(MouseButton::Left);
    season()
        .tell(Message::Pointed(MouseEvent { kind, column: 9, row: 5, modifiers: KeyModifiers::NONE }))
        .shows("▸ bo");
}

#[test]
fn the_forge_is_asked_once_and_its_failure_leaves_the_sessions_figures() {
    let archive = archive(REVIEWS, &SEATS, false);
    let mut window = opened(&archive);
    count(window.press("f f f").shows("reading the forge"), &archive);
    assert_eq!(window.take_effects(), [Effect::ReadThreads(ThreadSearch::default())]);
    window.tell(Message::ThreadsRead(Err(Problem::new("there is no token", "Export one.")))).shows("Export one.");
    count(window.press("esc").shows("29 reviews").press("f"), &archive);
    assert_eq!(window.take_effects().len(), 1);
    count(window.tell(Message::ThreadsRead(Ok(Threads::default()))), &archive);
    window.shows("0 pull requests");
}

#[test]
fn opened_from_the_command_line_it_asks_nothing_else_and_going_back_leaves() {
    let mut window = Window::open(Setup { stats: Some(StatsRequest::default()), ..setup() }, None);
    assert!(matches!(window.effects[..], [Effect::Count(_)]));
    count(&mut window, &archive(2, &SEATS, false));
    assert_eq!(window.press("h n esc esc").take_effects(), []);
    assert_eq!(window.press("esc").take_effects(), [Effect::Quit]);
}

#[test]
fn no_window_is_too_small_and_no_name_reaches_the_terminal_as_a_command() {
    let long = "文".repeat(60);
    let archive = archive(REVIEWS, &["\x1b]0;x\x07", &long, "a\nb"], true);
    let (mut window, mut random) = (opened(&archive), fastrand::Rng::with_seed(1));
    for _ in 0..1500 {
        let key = random.choice(["tab", "j", "k", "h", "h", "l", "c", "c", "p", "n", "G"]).unwrap();
        count(window.resize(random.u16(1..170), random.u16(1..40)).press(key), &archive);
        assert!(!window.text().contains(|c: char| c.is_control() && c != '\n'), "{:?}", window.text());
    }
}
