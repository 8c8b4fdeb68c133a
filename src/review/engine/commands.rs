//! Carries out what the user asks for, while the review runs and after.

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use super::asides::Asides;
use super::run::Engine;
use crate::git::Passage;
use crate::review::purpose::Description;
use crate::review::{Claim, Command, Event, FindingId, Halt, Member, Report, Stage, Triage};
use crate::text::secrets;

fn masked(text: String) -> String {
    secrets::mask(&text).into_owned()
}

impl Engine {
    /// Until the front end has gone. `questions` takes those for the analyzer, and `None` to go on.
    pub(super) async fn obey(
        &self,
        mut commands: UnboundedReceiver<Command>,
        questions: UnboundedSender<Option<String>>,
    ) {
        let (asides, journal) = (&Asides::new(self), &self.caller.journal);
        let mut running = FuturesUnordered::new();
        loop {
            let command = tokio::select! {
                Some(()) = running.next() => {
                    if running.is_empty() && journal.read(|review| review.stage == Stage::Done) {
                        self.rest().await;
                    }
                    continue;
                }
                command = commands.recv() => command,
            };
            let Some(command) = command else {
                break;
            };
            match command {
                Command::Decide { id, triage } => self.decide(id, triage, None),
                Command::Dismiss { id, reason } => self.decide(id, Triage::Dismissed, reason.map(masked)),
                Command::EditComment { id, comment } => {
                    journal.record(Event::CommentEdited { id, comment: comment.map(masked) })
                }
                Command::SetSeverity { id, severity } => journal.record(Event::SeveritySet { id, severity }),
                Command::AddFinding { claim } => self.add_finding(claim).await,
                Command::ApplyFix { id } => self.change_file(id, true).await,
                Command::UndoFix { id } => self.change_file(id, false).await,
                Command::Reveal { path } => {
                    let revealed =
                        self.caller.with_code(|code| Event::FileRevealed { lines: code.lines_of(&path).into(), path });
                    journal.record(revealed.await);
                }
                Command::Chat { with, about, message } => running.push(asides.chat(with, about, message).boxed()),
                Command::Revise { id, instruction, apply } => {
                    running.push(asides.revise(id, instruction, apply).boxed())
                }
                Command::Reproduce { id } => running.push(self.reproduce(id, &self.caller.leave).boxed()),
                Command::RequestFix { id } => running.push(asides.request_fix(id).boxed()),
                Command::Answer { question, answer } => {
                    running.push(self.grade(vec![question], masked(answer)).boxed())
                }
                Command::EditDescription { description: Description { title, body } } => {
                    let description = Description { title: masked(title), body: masked(body) };
                    journal.record(Event::DescriptionEdited { description });
                }
                Command::PreviewPost => running.push(self.preview_post().boxed()),
                Command::Post => running.push(self.post().boxed()),
                Command::Steer { instruction } => {
                    journal.record(Event::PanelSteered { instruction: masked(instruction) })
                }
                Command::Ask { question } => drop(questions.send(Some(question))),
                Command::Proceed => {
                    self.caller.proceed.notify_waiters();
                    questions.send(None).ok();
                }
                Command::Choose { choice, accepts_cost } => {
                    drop(self.caller.choices.send_replace((choice, accepts_cost)))
                }
                Command::Pause => {
                    if journal.read(|review| review.survey().is_some() && review.stage == Stage::FirstPass) {
                        journal.record(Event::ReviewPaused);
                    }
                }
                Command::StopSeat { seat } => self.caller.seat_stops.stop(seat),
                Command::RetrySeat { seat } => {
                    if journal.read(|review| review.can_recall(seat)) {
                        journal.record(Event::SeatRecalled { seat });
                        self.caller.seat_stops.recall(seat);
                    }
                }
                Command::Stop => self.caller.halt(Halt::Stopped),
                Command::Leave => break,
            }
        }
        self.caller.note_halt(Halt::Stopped);
        self.caller.leave.cancel();
        while running.next().await.is_some() {}
    }

    fn decide(&self, id: FindingId, triage: Triage, reason: Option<String>) {
        let journal = &self.caller.journal;
        let Some(finding) = journal.read(|review| review.finding(id).cloned()) else {
            return;
        };
        let remembered = match (finding.triage, triage) {
            (_, Triage::Dismissed) => journal.dismissals.add(&finding, reason.as_deref()),
            (Triage::Dismissed, _) => journal.dismissals.remove(&finding),
            _ => Ok(()),
        };
        if let Err(error) = remembered {
            journal.record(Event::Noted {
                note: format!("What you decided of {id} will not be remembered for later reviews: {error}."),
            });
        }
        journal.record(if triage == Triage::Dismissed {
            Event::FindingDismissed { id, reason }
        } else {
            Event::FindingTriaged { id, triage }
        });
    }

    async fn add_finding(&self, claim: Claim) {
        let mut claim =
            Claim { title: masked(claim.title), body: masked(claim.body), quote: claim.quote.map(masked), ..claim };
        let (anchor, claim) = self.caller.with_code(move |code| (code.anchor(&mut claim), claim)).await;
        let report = Report { by: Member::User, model: String::new(), shard: None, claim, anchor, carried: false };
        let id = self.caller.journal.raise_apart(None, report);
        self.decide(id, Triage::Queued, None);
    }

    /// Applies a finding's fix, or takes it back.
    async fn change_file(&self, id: FindingId, applies: bool) {
        let journal = &self.caller.journal;
        let refuse = |reason: String| journal.record(Event::FixRefused { id, reason });
        let Some(finding) =
            journal.read(|review| review.finding(id).cloned()).filter(|finding| finding.is_fix_applied != applies)
        else {
            return refuse(if applies { "Its fix is applied already." } else { "Its fix is not applied." }.to_owned());
        };
        let lead = finding.lead().clone();
        let (Some(fixed), Some(anchor), Some(path)) = (finding.replacement(), lead.anchor, lead.claim.path) else {
            return refuse("It has no fix that fits the code it quotes.".to_owned());
        };
        let edit = self.caller.with_code(move |code| {
            let kept = || anchor.excerpt.iter().filter(|line| line.number(anchor.side).is_some());
            let before: Vec<_> = kept().filter(|line| line.new < anchor.line).map(|line| line.text.as_str()).collect();
            let after: Vec<_> =
                kept().filter(|line| line.new > anchor.end_line).map(|line| line.text.as_str()).collect();
            let quoted: Vec<_> = anchor.quoted_lines().map(|line| line.text.as_str()).collect();
            let fixed: Vec<_> = fixed.iter().map(String::as_str).collect();
            let (from, to) = if applies { (quoted, fixed) } else { (fixed, quoted) };
            code.snapshot.repo.replace(&path, &Passage { before: &before, lines: &from, after: &after }, &to)
        });
        match edit.await {
            Ok(()) if applies => journal.record(Event::FixApplied { id }),
            Ok(()) => journal.record(Event::FixUndone { id }),
            Err(error) => refuse(format!("Nothing was changed: {error}.")),
        }
    }
}
