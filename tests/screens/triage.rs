use magpie_tui::app::{Clipboard, Editing, Effect, Message, Problem, SaveOutcome};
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

#[test]
fn marked_findings_are_dismissed_together_and_come_back_in_one_undo() {
    let mut window = judged();
    window.press("t *").shows("2 marked").press("x").shows("Dismiss 2 findings").enter("by design");
    let dismissed = [1, 2].map(|id| Command::Dismiss { id: FindingId(id), reason: Some("by design".into()) });
    assert_eq!(window.shows("dismissed 2 · left 0").shows("You dismissed it: by design").take_commands(), dismissed);
    assert_eq!(window.press("u").take_effects(), [decides(1, Triage::Undecided), decides(2, Triage::Undecided)]);
}

#[test]
fn the_list_follows_the_filter_as_it_is_typed() {
    let mut window = judged();
    window.press("t /").paste("@cy !p1").shows("Rounding").lacks("Coupon can");
    assert_eq!(window.press("enter * p").take_effects(), [decides(2, Triage::Queued)]);
    window.press("/").enter(" nonsense").shows("No finding matches").press("p").shows("No finding is selected.");
    window.press("esc").shows("Coupon can").shows("p queue");
}

#[test]
fn severity_moves_a_step_at_a_time_and_undo_gives_it_back_to_the_models() {
    let mut window = judged();
    let sets = |severity| Command::SetSeverity { id: FindingId(1), severity };
    window.press("t +").shows("P0 Coupon").press("+").shows("from P3 to P0").press("u").shows("P1 Coupon");
    assert_eq!(window.take_commands(), [sets(Some(Severity::P0)), sets(None)]);
}

#[test]
fn one_instruction_rewrites_every_queued_comment() {
    let mut window = judged();
    window.press("t p p").take_effects();
    let revised = [1, 2].map(|id| Command::Revise { id: FindingId(id), instruction: "be brief".into(), apply: true });
    assert_eq!(window.press("W").enter("be brief").take_commands(), revised);
}

#[test]
fn a_fix_can_be_undone_only_once_it_is_in_the_file() {
    let (mut window, id) = (judged(), FindingId(1));
    assert_eq!(window.press("t a").take_commands(), [Command::ApplyFix { id }]);
    window.see([Event::FixRefused { id, reason: "the lines have changed".into() }]).shows("F1: the lines have changed");
    window.press("u").shows("There is nothing to undo.").see([Event::FixApplied { id }]).shows("fix applied");
    assert_eq!(window.press("u").take_commands(), [Command::UndoFix { id }]);
}

#[test]
fn a_failed_editor_keeps_the_draft() {
    let mut window = judged();
    window.press("t e ctrl-u").paste("My words");
    assert_eq!(window.press("ctrl-g").take_effects(), [Effect::Edit(Editing::Text("My words".into()))]);
    window.tell(Message::Edited(Err(Problem::new("it failed", "")))).shows("it failed").shows("My words");
    window.tell(Message::Edited(Ok("Better words\n".into()))).shows("Better words").lacks("My words");
}

#[test]
fn a_finding_whose_fix_is_applied_is_no_longer_left_to_decide() {
    let mut window = judged();
    window.press("t").see([Event::FixApplied { id: FindingId(1) }]).shows("fixed 1 · queued 0 · skipped 0 · left 1");
    window.press("j s").shows("left 0").shows("F2 · ");
}

#[test]
fn the_overview_copies_the_whole_report_with_dismissed_findings_apart_and_a_requested_fix() {
    let mut window = judged();
    window.see([
        Event::FindingDismissed { id: FindingId(2), reason: Some("Meant so".into()) },
        Event::FixProposed { id: FindingId(1), fix: "redeem_once();".into() },
    ]);
    let [Effect::Copy(report)] = &window.press("o y").take_effects()[..] else { panic!("nothing was copied") };
    let (standing, dismissed) = report.split_once("## Dismissed").unwrap();
    assert!(standing.contains("redeem_once();") && dismissed.contains("Dismissed: Meant so"), "{report}");
}
