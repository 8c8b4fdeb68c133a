//! Turns what a model writes into events, live or from a finished call.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::call::Caller;
use super::exchange::Assignment;
use crate::git::LineKind;
use crate::review::blocks::{self, Block, Opinion, Token};
use crate::review::merge::resemble;
use crate::review::purpose::Statement;
use crate::review::{Anchor, Check, Claim, Event, FindingId, Member, Report, Stance, Task, Turn, TurnId, TurnState};
use crate::text::{markdown, secrets};

/// What a turn did, in the form that is kept for reuse.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Step {
    Passage(String),
    Tool(String),
    Block(Block),
}

pub struct Transcript<'a> {
    caller: &'a Caller,
    pub assignment: &'a Assignment<'a>,
    pub turn: TurnId,
    /// With their times, since the order of reports across seats decides how they merge.
    pub steps: Vec<(Timestamp, Step)>,
    /// What was wrong with each bad block of the current reply.
    pub problems: Vec<String>,
    /// The current reply without its blocks.
    pub prose: String,
    passage: String,
}

impl<'a> Transcript<'a> {
    pub fn start(caller: &'a Caller, assignment: &'a Assignment<'a>) -> Self {
        Self::of(caller, assignment, caller.journal.start_turn(assignment.member, assignment.task.clone()))
    }

    /// Also says whether the session shows the turn already, from before it was resumed.
    pub fn for_replay(caller: &'a Caller, assignment: &'a Assignment<'a>) -> (Self, bool) {
        let is_it = |turn: &&Turn| {
            turn.member == assignment.member
                && turn.task == assignment.task
                && matches!(turn.state, TurnState::Finished { .. })
        };
        let shown = caller.journal.read(|review| {
            let mut earlier = review.turns.iter().take_while(|turn| turn.id < review.first_current_turn);
            earlier.find(is_it).map(|turn| turn.id)
        });
        shown
            .map_or_else(|| (Self::start(caller, assignment), false), |turn| (Self::of(caller, assignment, turn), true))
    }

    fn of(caller: &'a Caller, assignment: &'a Assignment<'a>, turn: TurnId) -> Self {
        Self {
            caller,
            assignment,
            turn,
            steps: Vec::new(),
            problems: Vec::new(),
            prose: String::new(),
            passage: String::new(),
        }
    }

    /// Returns how many bytes it showed as text.
    pub async fn take(&mut self, tokens: Vec<Token>) -> usize {
        let mut shown = 0;
        for token in tokens {
            match token {
                Token::Text(text) if self.passage.is_empty() && text.trim().is_empty() => {}
                Token::Text(text) => {
                    shown += text.len();
                    self.prose += &text;
                    self.passage += &text;
                    self.caller.journal.record(Event::TextStreamed { turn: self.turn, text });
                }
                Token::Block(block) => self.add(Step::Block(block)).await,
                // It may be a real finding, so a person must be able to read it.
                Token::Bad { problem, raw } => {
                    self.passage += &format!(
                        "\n\nA block that cannot be read ({problem}):\n{}\n",
                        markdown::fenced("", raw.trim())
                    );
                    self.end_passage();
                    self.problems.push(problem);
                }
            }
        }
        shown
    }

    pub fn end_passage(&mut self) {
        let text = secrets::mask(std::mem::take(&mut self.passage).trim()).into_owned();
        if !text.is_empty() {
            self.caller.journal.record(Event::PassageWritten { turn: self.turn, text: text.clone() });
            self.steps.push((Timestamp::now(), Step::Passage(text)));
        }
    }

    pub async fn add(&mut self, step: Step) {
        self.end_passage();
        let (journal, turn) = (&self.caller.journal, self.turn);
        match step.clone() {
            Step::Passage(text) => journal.record(Event::PassageWritten { turn, text }),
            Step::Tool(summary) => journal.record(Event::ToolCalled { turn, summary }),
            Step::Block(Block::Finding(claim)) => self.raise(claim).await,
            Step::Block(Block::Statement(mut statement)) => {
                // Only a real file of the change can tell later whether the question still bears on it.
                if let Statement::Question(asked) = &mut statement {
                    asked.path.take_if(|path| self.caller.change.file(path).is_none());
                }
                journal.record(Event::StatementMade { turn, statement })
            }
            Step::Block(Block::Check(opinion)) => self.check(opinion).await,
        }
        self.steps.push((Timestamp::now(), step));
    }

    /// A finding that no block holds would be lost, and the reading would look clean. Before its last reply a model
    /// may only be thinking aloud.
    pub fn has_stray_finding(&self, is_last_reply: bool) -> bool {
        let has_raised = || self.steps.iter().any(|(_, step)| matches!(step, Step::Block(Block::Finding(_))));
        matches!(self.assignment.task, Task::Read { .. })
            && (blocks::holds_stray_block(&self.prose)
                || (is_last_reply && !has_raised() && blocks::rates_a_fault(&self.prose)))
    }

    pub fn has_checked(&self, id: FindingId) -> bool {
        self.steps.iter().any(|(_, step)| matches!(step, Step::Block(Block::Check(opinion)) if opinion.id == id))
    }

    async fn raise(&self, mut claim: Claim) {
        let Assignment {
            member: by @ Member::Seat(_),
            model,
            task: task @ (Task::Read { .. } | Task::CrossCheck { .. }),
            ..
        } = self.assignment
        else {
            return;
        };
        let shard = if let Task::Read { shard } = task { Some(*shard) } else { None };
        let unheld = self.caller.journal.read(|review| {
            let shard = shard.filter(|_| review.change.is_whole_repository);
            shard.map(|shard| review.plan.shards[shard.0].paths.clone())
        });
        let (claim, anchor) = (self.caller)
            .with_code(move |code| {
                claim.pre_existing &= code.change.base.is_some();
                let anchor = code.anchor(&mut claim).or_else(|| code.anchor_among(&mut claim, &unheld?));
                (claim, anchor)
            })
            .await;
        self.caller.journal.raise(
            Some(self.turn),
            Report { by: *by, model: model.name.clone(), shard, claim, anchor, carried: false },
        );
    }

    /// Raises an earlier report again on the quoted line, if that is one which the change adds to its file.
    async fn find_uncured(&self, earlier: &Report, quote: Option<String>) -> Option<FindingId> {
        let mut claim = Claim { quote: Some(quote?), fix: None, ..earlier.claim.clone() };
        let (anchor, claim) = self.caller.with_code(move |code| (code.anchor(&mut claim), claim)).await;
        let is_edited = |anchor: &Anchor| anchor.quoted_lines().any(|line| line.kind == LineKind::Added);
        let anchor = anchor.filter(|anchor| is_edited(anchor) && claim.path == earlier.claim.path)?;
        let report = Report { claim, anchor: Some(anchor), ..earlier.clone() };
        let home = self.caller.journal.read(|review| {
            let is_it = |other: &Report| other.overlaps(&report) && resemble(&other.claim, &report.claim);
            review.findings().find(|finding| finding.reports.iter().any(is_it)).map(|finding| finding.id)
        });
        Some(self.caller.journal.raise_apart(home, report))
    }

    async fn check(&self, opinion: Opinion) {
        let Assignment { member: by, model, candidates, .. } = self.assignment;
        let Opinion { id, stance, path, quote, reason, of, severity, pre_existing } = opinion;
        if candidates.iter().all(|candidate| candidate.id != id) {
            return;
        }
        let id = match &self.assignment.task {
            Task::CheckFix { report } => {
                match self.find_uncured(report, quote.clone().filter(|_| stance == Stance::Confirm)).await {
                    Some(id) => id,
                    None => {
                        let notice =
                            format!("no line still shows “{}”. {}", report.claim.title, reason.unwrap_or_default());
                        return self.caller.journal.record(Event::TurnNoted { turn: self.turn, notice });
                    }
                }
            }
            _ => id,
        };
        let sought = quote.clone();
        let (location, has_base) = (self.caller)
            .with_code(move |code| {
                (sought.and_then(|quote| code.evidence(path.as_deref(), &quote)), code.change.base.is_some())
            })
            .await;
        let journal = &self.caller.journal;
        let is_author = journal.read(|review| review.finding(id).is_some_and(|finding| finding.is_by(*by)));
        let mut reason = reason.unwrap_or_default();
        let stance = match (stance, of) {
            (Stance::Unsure, _) => stance,
            _ if location.is_none() => {
                reason = format!("{reason} (It {stance} with no line of the code to show for it.)").trim().to_owned();
                Stance::Unsure
            }
            (Stance::Refute, _) if is_author => Stance::Withdraw,
            (Stance::Withdraw, _) if !is_author => Stance::Unsure,
            (Stance::Duplicate, Some(of)) if of != id && *by != Member::VERIFIER => {
                journal.mark_duplicates(id, of);
                stance
            }
            (Stance::Duplicate, _) => Stance::Unsure,
            _ => stance,
        };
        let is_quoted = location.is_some();
        let check = Check {
            by: *by,
            model: model.name.clone(),
            stance,
            reason,
            quote: quote.filter(|_| is_quoted),
            location,
            severity: severity.filter(|_| is_quoted),
            pre_existing: pre_existing == Some(true) && is_quoted && has_base,
        };
        journal.record(Event::FindingChecked { turn: Some(self.turn), id, check });
    }
}
