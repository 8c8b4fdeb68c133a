use magpie_tui::app::{Clipboard, Effect, Message, SaveOutcome};
use magpie_tui::config::Severity;
use magpie_tui::review::{Command, Event, FindingId, Member, Stance, Triage};

use crate::sample::{SEATS, checks, judged, midway, raises, reading};

fn decides(id: u32, triage: Triage) -> Effect {
    Effect::Send(Command::Decide { id: FindingId(id), triage })
}

#[test]
fn each_decision_moves_on_and_undo_walks_back() {
    let mut window = judged();
    assert_eq!(window.press("t p s").take_effects(), [decides(1, Triage::Queued), decides(2, Triage::Skipped)]);
    window.shows("queued 1 · skipped 1 · left 0");
    assert_eq!(window.press("u u").take_effects(), [decides(2, Triage::Undecided), decides(1, Triage::Undecided)]);
    window.shows("F1 · src/cart.rs:58").press("u").shows("There is nothing to undo.");
}

#[test]
fn an_edit_is_queued_keeps_the_panels_words_readable_and_can_be_undone() {
    let mut window = judged();
    window.resize(120, 35).press("t e ctrl-u").paste("Use a\rtransaction. q").press("enter k");
    window.shows("edited by you").shows("Two checkouts both pass");
    assert!(window.app.queue_markdown().contains("Use a\ntransaction. q"));
    window.take_effects();
    let restored = Effect::Send(Command::EditComment { id: FindingId(1), comment: None });
    assert_eq!(window.press("u").lacks("transaction").take_effects(), [restored, decides(1, Triage::Undecided)]);
}

#[test]
fn the_selection_stays_on_its_finding_when_it_is_outranked_refuted_or_folded() {
    let mut window = midway();
    window.press("t j").see([raises(1, 3, Severity::P0, "Data loss", "")]).shows("F2 · ");
    window
        .see([checks(Member::VERIFIER, 2, Stance::Refute, "It is summed first.")])
        .shows("F2 · ")
        .shows("✗     refuted");
    window.see([Event::FindingsFolded { id: FindingId(2), into: FindingId(1) }]);
    assert_eq!(window.press("p").take_effects(), [decides(1, Triage::Queued)]);
}

#[test]
fn refuted_findings_are_folded_away_but_can_be_read() {
    let mut window = judged();
    window.press("t").shows("1 refuted").lacks("Expiry");
    window
        .press("f G")
        .shows("It compares local times.")
        .shows("verifier refutes: Both are UTC.")
        .press("f")
        .lacks("Expiry");
}

#[test]
fn a_merged_report_keeps_its_own_words() {
    judged().resize(170, 35).press("t").shows("The used flag is a race").shows("Nothing holds a lock between");
}

#[test]
fn saving_asks_before_it_overwrites() {
    let mut window = judged();
    window.press("t p").take_effects();
    let markdown = window.app.queue_markdown();
    let save = |overwrite| Effect::Save { path: "magpie-review.md".into(), markdown: markdown.clone(), overwrite };
    assert_eq!(window.press("P s enter").take_effects(), [save(false)]);
    window
        .tell(Message::Saved { path: "magpie-review.md".into(), outcome: SaveOutcome::Exists })
        .shows("already exists");
    assert_eq!(window.press("y").take_effects(), [save(true)]);
}

#[test]
fn quitting_asks_while_the_queue_holds_something_that_was_not_saved_or_copied() {
    let mut window = judged();
    window
        .press("t p q")
        .shows("1 finding that you have not saved")
        .press("n P y")
        .tell(Message::Copied(Clipboard::Terminal));
    assert_eq!(window.press("q").take_effects().last(), Some(&Effect::Quit));
    window.press("p q").shows("1 finding that you have not saved");
}

#[test]
fn a_wide_title_is_cut_by_cells_and_a_cursor_past_shrunken_text_is_clamped() {
    let mut window = reading(&SEATS);
    window.see([raises(0, 1, Severity::P1, &"文".repeat(70), &"A line.\n\n".repeat(80))]).shows("文…");
    window.press("t").shows("文…").press("tab G").lacks("let coupon");
    assert!(window.text().lines().filter(|row| row.contains('文')).all(|row| row.ends_with(['│', '┃'])));
    window.see([Event::CommentEdited { id: FindingId(1), comment: Some("Short.".into()) }]);
    window.resize(100, 250).press("down").shows("let coupon").shows("Short.");
}
