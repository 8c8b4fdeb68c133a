//! On a terminal, the budget and each diff are put to the user.

use serde_json::json;

use super::week::{ASK, CHANGES, QUIET, RULES, Week, ask, gag, quiet};
use crate::pty::Pty;

#[test]
fn enter_accepts_neither_the_budget_nor_an_edit_and_only_advised_edits_are_offered() {
    let week = Week::of(CHANGES);
    week.suggests(json!([quiet(), gag(), ask()]));
    let tune = || Pty::spawn(&week.scratch.command(&["tune"]), 160, 200);
    assert_eq!(tune().wait_for("Spend up to $").send("\r").wait_for("No model was called.").wait_for_exit(), 0);
    assert_eq!(week.server.requests().len(), 0);

    // The scripted calls cost more than is estimated, so the limit that was accepted ends the run.
    let mut pty = tune();
    let shown = pty.wait_for("in all? [y/N]").text();
    let cents = shown.split("Spend up to $").nth(1).unwrap().split(' ').next().unwrap().parse::<f64>().unwrap() * 100.0;
    assert_eq!(pty.send("y\r").wait_for("The budget ran out").wait_for_exit(), 3);
    assert!((1..=cents.round() as usize + 1).contains(&week.server.requests().len()));
    assert!(!pty.text().contains("Make edit"));

    let mut pty = Pty::spawn(&week.scratch.command(&["tune", "--budget", "5"]), 160, 200);
    pty.wait_for("Make edit 1").send("\r").wait_for("Make edit 3");
    assert_eq!(week.rules(), RULES);
    assert_eq!(pty.send("y\r").wait_for("Wrote .magpie.toml").wait_for_exit(), 0);
    assert!(week.rules().starts_with(RULES) && week.rules().contains(ASK) && !week.rules().contains(QUIET));
}

#[test]
fn a_file_that_changes_while_its_diff_is_shown_is_left_alone_and_ctrl_c_leaves() {
    let week = Week::of(CHANGES);
    let mut pty = Pty::spawn(&week.scratch.command(&["tune", "--budget", "5"]), 160, 200);
    assert_eq!(pty.wait_for("Make edit 1").send("\x03").wait_for_exit(), 130);
    let mut pty = Pty::spawn(&week.scratch.command(&["tune"]), 160, 200);
    pty.wait_for("Make edit 1");
    week.scratch.write(".magpie.toml", "# Mine.\n");
    assert_eq!(pty.send("y\r").wait_for("has changed since it was read").wait_for_exit(), 2);
    assert_eq!(week.rules(), "# Mine.\n");
}
