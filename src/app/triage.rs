//! Deciding on findings, one key each.

use super::keymap::TriageAction;
use super::{Field, Motion, Overlay, Pane, Purpose, Scroll, Step};
use crate::review::{Command, Finding, FindingId, Review, Status, Triage};
use crate::text::for_terminal;

#[derive(Debug, Default)]
pub struct TriageView {
    /// An id and not a row, because the cross-check reorders the list under the cursor.
    selected: Option<FindingId>,
    pub shows_refuted: bool,
    pub is_reading: bool,
    pub scroll: Scroll,
    history: Vec<Before>,
    /// The queue as it was last saved or copied.
    exported: Vec<(FindingId, String)>,
}

/// What a decision or an edit replaced.
#[derive(Debug)]
struct Before {
    id: FindingId,
    triage: Triage,
    comment: Option<String>,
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
            self.shows_refuted
                || !is_refuted(finding)
                || finding.triage == Triage::Queued
                || Some(finding.id) == selected
        });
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

    fn select(&mut self, id: FindingId) {
        if self.selected.replace(id) != Some(id) {
            self.scroll = Scroll::default();
        }
    }

    pub(super) fn step(&mut self, motion: Motion, review: &Review) {
        let listed = self.listed(review);
        self.select_row(self.row(&listed, review).map_or(0, |row| motion.in_list(row, listed.len())), review);
    }

    pub(super) fn obstacle(&self, action: TriageAction, review: &Review) -> Option<&'static str> {
        match action {
            TriageAction::Queue | TriageAction::Edit | TriageAction::Skip if self.selected(review).is_none() => {
                Some("No finding is selected.")
            }
            TriageAction::Undo if self.history.is_empty() => Some("There is nothing to undo."),
            TriageAction::Export if queue(review).is_empty() => Some("The queue is empty. Queue a finding first."),
            TriageAction::ToggleRefuted if !review.findings().any(is_refuted) => Some("No finding has been refuted."),
            _ => None,
        }
    }

    pub(super) fn update(&mut self, action: TriageAction, review: &Review) -> Option<Step> {
        match action {
            TriageAction::Queue => {
                return Some(Step::Send(vec![self.decide(self.selected(review)?, Triage::Queued, review)]));
            }
            TriageAction::Skip => {
                return Some(Step::Send(vec![self.decide(self.selected(review)?, Triage::Skipped, review)]));
            }
            TriageAction::Edit => {
                let finding = self.selected(review)?;
                let field = Field::paragraphs(finding.comment(), "Left empty, the comment goes back to the panel's.");
                return Some(Step::Open(Overlay::Prompt(Purpose::Comment(finding.id), field)));
            }
            TriageAction::Undo => {
                let Before { id, triage, comment } = self.history.pop()?;
                self.select(id);
                let was_edited = review.finding(id)?.edited_comment != comment;
                let restore = was_edited.then_some(Command::EditComment { id, comment });
                return Some(Step::Send(restore.into_iter().chain([Command::Decide { id, triage }]).collect()));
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
        let comment =
            Some(text).filter(|text| !text.is_empty() && text != for_terminal(&finding.lead().claim.body).trim());
        let edit = Command::EditComment { id: finding.id, comment };
        Some(Step::Send(vec![edit, self.decide(finding, Triage::Queued, review)]))
    }

    /// Remembers what to undo, and moves on to the next finding that is still open.
    fn decide(&mut self, finding: &Finding, triage: Triage, review: &Review) -> Command {
        let id = finding.id;
        self.history.push(Before { id, triage: finding.triage, comment: finding.edited_comment.clone() });
        let listed = self.listed(review);
        let (above, below) = listed.split_at(listed.iter().position(|row| row.id == id).unwrap_or(0));
        if let Some(next) = below.iter().chain(above).find(|row| row.id != id && row.triage == Triage::Undecided) {
            self.select(next.id);
        }
        Command::Decide { id, triage }
    }

    pub(super) fn mark_exported(&mut self, review: &Review) {
        self.exported = queue(review);
    }

    /// How many queued findings have been neither saved nor copied as they now read.
    pub fn unexported(&self, review: &Review) -> usize {
        queue(review).iter().filter(|queued| !self.exported.contains(queued)).count()
    }
}

fn is_refuted(finding: &Finding) -> bool {
    finding.status() == Status::Refuted
}

fn queue(review: &Review) -> Vec<(FindingId, String)> {
    let queued = review.findings().filter(|finding| finding.triage == Triage::Queued);
    queued.map(|finding| (finding.id, finding.comment().to_owned())).collect()
}
