//! Deciding on findings, one key each.

use std::collections::BTreeSet;

use super::action::TriageAction;
use super::undo::{Undo, Undos, decision, restore_comment, restore_decision};
use super::{Asking, Field, Motion, Overlay, Pane, Scroll, Step, filter, own_finding};
use crate::config::Severity;
use crate::review::{Command, Finding, FindingId, Review, Status, Task, Triage};
use crate::text::for_terminal;

const POSTED: &str = "It is on the pull request already. Dismissing it resolves its thread with your next post.";

#[derive(Debug, Default)]
pub struct TriageView {
    /// An id and not a row, because the cross-check reorders the list under the cursor.
    selected: Option<FindingId>,
    pub shows_refuted: bool,
    pub filter: String,
    pub marked: BTreeSet<FindingId>,
    pub is_reading: bool,
    pub scroll: Scroll,
    pub(super) undos: Undos,
    /// The queue as it was last saved or copied.
    exported: Vec<(FindingId, String)>,
}

impl TriageView {
    pub fn focus(&self) -> Pane {
        if self.is_reading { Pane::Finding } else { Pane::Findings }
    }

    pub fn selected<'a>(&self, review: &'a Review) -> Option<&'a Finding> {
        review.finding(self.selected?)
    }

    /// The rows of the list. A finding that is refuted while selected or queued stays in view.
    pub fn listed<'a>(&self, review: &'a Review) -> Vec<&'a Finding> {
        let selected = self.selected(review).map(|finding| finding.id);
        let mut findings = review.ranked();
        findings.retain(|finding| {
            let is_unfolded = self.shows_refuted || !is_refuted(finding) || finding.triage == Triage::Queued;
            Some(finding.id) == selected || (is_unfolded && filter::admits(&self.filter, finding, review))
        });
        findings.sort_by_key(|finding| finding.triage == Triage::Dismissed);
        findings
    }

    /// Where the cursor is among `listed`.
    pub fn row(&self, listed: &[&Finding], review: &Review) -> Option<usize> {
        let selected = self.selected(review)?.id;
        listed.iter().position(|finding| finding.id == selected)
    }

    /// Puts the cursor on the most pressing finding, unless it is somewhere already.
    pub(super) fn pin(&mut self, review: &Review) {
        if self.selected.is_none() {
            self.select_row(0, review);
        }
    }

    pub(super) fn select_row(&mut self, row: usize, review: &Review) {
        if let Some(finding) = self.listed(review).get(row) {
            self.select(finding.id);
        }
    }

    pub(super) fn select(&mut self, id: FindingId) {
        if self.selected.replace(id) != Some(id) {
            self.scroll = Scroll::default();
        }
    }

    pub(super) fn step(&mut self, motion: Motion, review: &Review) {
        let listed = self.listed(review);
        self.select_row(self.row(&listed, review).map_or(0, |row| motion.in_list(row, listed.len())), review);
    }

    /// What a decision is for: the marked findings that are listed, or else the selected one.
    pub fn targets<'a>(&self, review: &'a Review) -> Vec<&'a Finding> {
        let marked: Vec<_> =
            self.listed(review).into_iter().filter(|finding| self.marked.contains(&finding.id)).collect();
        if marked.is_empty() { self.selected(review).into_iter().collect() } else { marked }
    }

    pub(super) fn set_filter(&mut self, filter: String, review: &Review) {
        self.filter = filter;
        self.selected
            .take_if(|id| review.finding(*id).is_none_or(|finding| !filter::admits(&self.filter, finding, review)));
        self.pin(review);
    }

    /// Clears the marks, or else the filter. Says whether there was either.
    pub(super) fn back_out(&mut self, review: &Review) -> bool {
        let was_narrowed = !self.marked.is_empty() || !self.filter.is_empty();
        if std::mem::take(&mut self.marked).is_empty() {
            self.set_filter(String::new(), review);
        }
        was_narrowed
    }

    pub(super) fn obstacle(&self, action: TriageAction, review: &Review) -> Option<&'static str> {
        use TriageAction::*;
        match (action, self.selected(review)) {
            (
                Queue | Edit | EditOutside | Discuss | Skip | Dismiss | Fix | Reproduce | Raise | Lower | Mark
                | MarkAll,
                None,
            ) => Some("No finding is selected."),
            (Edit | EditOutside, Some(finding)) if finding.triage == Triage::Posted => Some(POSTED),
            (Queue | Skip, Some(finding)) if finding.triage == Triage::Posted && self.marked.is_empty() => Some(POSTED),
            (Fix, Some(finding)) if finding.lead().anchor.is_none() => {
                Some("This finding quotes no code that a fix could replace.")
            }
            (Fix, Some(finding))
                if review
                    .turns
                    .iter()
                    .any(|turn| turn.is_running() && turn.task == Task::Fix { finding: finding.id }) =>
            {
                Some("Its fix is being written.")
            }
            (Reproduce, Some(finding)) if finding.is_being_reproduced => Some("It is being reproduced."),
            (Undo, _) if self.undos.is_empty() => Some("There is nothing to undo."),
            // The new comment would land on top of the old one that came back.
            (Undo | Restyle, _)
                if review.turns.iter().any(|turn| turn.is_running() && matches!(turn.task, Task::Revise { .. })) =>
            {
                Some("A comment is still being rewritten.")
            }
            (Export | Restyle, _) if queue(review).is_empty() => Some("The queue is empty. Queue a finding first."),
            (ToggleRefuted, _) if !review.findings().any(is_refuted) => Some("No finding has been refuted."),
            _ => None,
        }
    }

    pub(super) fn update(&mut self, action: TriageAction, review: &Review) -> Option<Step> {
        let prompt = |asking, field| Some(Step::Open(Overlay::Prompt(asking, field)));
        match action {
            TriageAction::Queue => return self.decide(&self.targets(review), Triage::Queued, None, review),
            TriageAction::Skip => return self.decide(&self.targets(review), Triage::Skipped, None, review),
            TriageAction::Dismiss => return prompt(Asking::Dismissal, Field::line("", "Why is it wrong? (optional)")),
            TriageAction::Edit | TriageAction::EditOutside => {
                let finding = self.selected(review)?;
                let overlay = comment_prompt(finding.id, finding.comment());
                return Some(if action == TriageAction::Edit {
                    Step::Open(overlay)
                } else {
                    Step::OpenOutside(overlay)
                });
            }
            TriageAction::Discuss => return Some(Step::Discuss(self.selected(review)?.id)),
            TriageAction::Fix => {
                let finding @ &Finding { id, .. } = self.selected(review)?;
                return Some(Step::Send(vec![match finding.replacement() {
                    _ if finding.is_fix_applied => Command::UndoFix { id },
                    Some(_) => Command::ApplyFix { id },
                    None => Command::RequestFix { id },
                }]));
            }
            TriageAction::Reproduce => {
                return Some(Step::Send(vec![Command::Reproduce { id: self.selected(review)?.id }]));
            }
            TriageAction::Raise | TriageAction::Lower => return self.regrade(action == TriageAction::Raise, review),
            TriageAction::Add => return Some(Step::Open(own_finding::prompt(None))),
            TriageAction::Filter => return prompt(Asking::Filter, Field::line(&self.filter, "P1 confirmed src/cart")),
            TriageAction::Restyle => return prompt(Asking::Style, Field::line("", "be brief")),
            TriageAction::Mark => {
                let id = self.selected(review)?.id;
                if !self.marked.remove(&id) {
                    self.marked.insert(id);
                }
                self.step(Motion::Down, review);
            }
            TriageAction::MarkAll if self.marked.is_empty() => {
                self.marked = self.listed(review).iter().map(|finding| finding.id).collect()
            }
            TriageAction::MarkAll => self.marked.clear(),
            TriageAction::Undo => {
                let Undo { id, commands } = self.undos.pop()?;
                self.select(id);
                return Some(Step::Send(commands));
            }
            TriageAction::Export => return Some(Step::Open(Overlay::Queue(Scroll::default()))),
            TriageAction::SwitchPane => self.is_reading = !self.is_reading,
            TriageAction::ToggleRefuted => {
                self.shows_refuted = !self.shows_refuted;
                self.selected.take_if(|id| !self.shows_refuted && review.finding(*id).is_some_and(is_refuted));
                self.pin(review);
            }
        }
        None
    }

    pub(super) fn edited(&mut self, id: FindingId, text: String, review: &Review) -> Option<Step> {
        let finding = review.finding(id)?;
        if finding.triage == Triage::Posted {
            return Some(Step::Refuse(POSTED));
        }
        let comment =
            Some(text).filter(|text| !text.is_empty() && text != for_terminal(&finding.lead().claim.body).trim());
        let id = finding.id;
        let restore = (finding.edited_comment != comment).then(|| restore_comment(finding));
        self.undos.push(id, restore.into_iter().chain([restore_decision(finding)]).collect());
        self.move_on(&[finding], review);
        Some(Step::Send(vec![Command::EditComment { id, comment }, decision(id, Triage::Queued, None)]))
    }

    pub(super) fn decide(
        &mut self,
        findings: &[&Finding],
        triage: Triage,
        reason: Option<String>,
        review: &Review,
    ) -> Option<Step> {
        let is_open = |finding: &&Finding| finding.triage != Triage::Posted || triage == Triage::Dismissed;
        let findings = &findings.iter().copied().filter(is_open).collect::<Vec<_>>();
        if findings.is_empty() {
            return Some(Step::Refuse(POSTED));
        }
        self.undos.push(findings.first()?.id, findings.iter().copied().map(restore_decision).collect());
        self.move_on(findings, review);
        let reason = reason.filter(|reason| !reason.is_empty());
        Some(Step::Send(findings.iter().map(|finding| decision(finding.id, triage, reason.clone())).collect()))
    }

    /// Goes to the next finding that is still open.
    fn move_on(&mut self, decided: &[&Finding], review: &Review) {
        decided.iter().for_each(|finding| _ = self.marked.remove(&finding.id));
        let listed = self.listed(review);
        let (above, below) = listed.split_at(self.row(&listed, review).unwrap_or(0));
        let is_open = |row: &&&Finding| row.is_undecided() && decided.iter().all(|finding| finding.id != row.id);
        if let Some(next) = below.iter().chain(above).find(is_open) {
            self.select(next.id);
        }
    }

    fn regrade(&mut self, is_raising: bool, review: &Review) -> Option<Step> {
        let moved = |finding: &&Finding| {
            let severity = match (finding.severity(), is_raising) {
                (Severity::P0 | Severity::P1, true) => Severity::P0,
                (Severity::P2, true) | (Severity::P0, false) => Severity::P1,
                (Severity::P3, true) | (Severity::P1, false) => Severity::P2,
                (Severity::P2 | Severity::P3, false) => Severity::P3,
            };
            let set = |severity| Command::SetSeverity { id: finding.id, severity };
            (severity != finding.severity()).then(|| (set(Some(severity)), set(finding.set_severity)))
        };
        let (commands, restore): (Vec<_>, Vec<_>) = self.targets(review).iter().filter_map(moved).unzip();
        if commands.is_empty() {
            return Some(Step::Refuse("Severities go from P3 to P0."));
        }
        self.undos.push(self.selected?, restore);
        Some(Step::Send(commands))
    }

    pub(super) fn restyle(&mut self, instruction: &str, review: &Review) -> Option<Step> {
        let queued: Vec<_> = review.findings().filter(|finding| finding.triage == Triage::Queued).collect();
        self.undos.push(queued.first()?.id, queued.iter().copied().map(restore_comment).collect());
        let revise =
            |finding: &&Finding| Command::Revise { id: finding.id, instruction: instruction.to_owned(), apply: true };
        Some(Step::Send(queued.iter().map(revise).collect()))
    }

    pub(super) fn mark_exported(&mut self, review: &Review) {
        self.exported = queue(review);
    }

    /// How many queued findings have been neither saved nor copied as they now read.
    pub fn unexported(&self, review: &Review) -> usize {
        queue(review).iter().filter(|queued| !self.exported.contains(queued)).count()
    }
}

pub(super) fn comment_prompt(id: FindingId, text: &str) -> Overlay {
    Overlay::Prompt(Asking::Comment(id), Field::paragraphs(text, "Left empty, the comment goes back to the panel's."))
}

fn is_refuted(finding: &Finding) -> bool {
    finding.status() == Status::Refuted
}

fn queue(review: &Review) -> Vec<(FindingId, String)> {
    let queued = review.findings().filter(|finding| finding.triage == Triage::Queued);
    queued.map(|finding| (finding.id, finding.comment().to_owned())).collect()
}
