//! A line on stderr for each thing worth knowing while a headless review runs.

use super::console;
use crate::review::posting::Receipt;
use crate::review::purpose::Statement;
use crate::review::{Event, Member, Review, SeatState, Stage, Task, TurnState, export};
use crate::text::{count, one_line};

pub fn tell(review: &Review, event: &Event, is_interactive: bool) {
    if let Some(line) = super::survey::line(review, event).or_else(|| line(review, event, is_interactive)) {
        console::note(&line);
    }
}

fn line(review: &Review, event: &Event, is_interactive: bool) -> Option<String> {
    let name = |member| one_line(&review.plan.name_of(member));
    let is_review = review.plan.purpose.is_review();
    Some(match event {
        Event::ReviewStarted { plan, .. } if plan.runs() > 0 => {
            let recipients: String = plan.new_recipients.iter().map(|to| format!("The code goes to {to}.\n")).collect();
            format!(
                "{recipients}{}\n{}: {}",
                one_line(&if is_review {
                    format!("Reviewing {}", export::heading(review))
                } else {
                    review.change.title.clone()
                }),
                plan.arithmetic(),
                plan.cost()
            )
        }
        Event::StageEntered { stage: Stage::CrossCheck { round } } if !is_review => format!("Round {round}"),
        Event::StageEntered { stage: Stage::Done } if !is_review => {
            let caveats = review.caveats().into_iter().map(|caveat| format!("! {}", one_line(&caveat)));
            let ask = "Type a follow-up question, or press Enter to end.".to_owned();
            let conclusion = review.debates().pop().and_then(|debate| debate.conclusion);
            let more = conclusion.into_iter().chain([ask]).filter(|_| is_interactive);
            let outcome = format!("{} · {}", review.verdict()?, one_line(&review.summary()));
            caveats.chain([outcome]).chain(more).collect::<Vec<_>>().join("\n")
        }
        Event::StatementMade { turn, statement: Statement::Position(said) } => {
            one_line(&format!("{}: {}", name(review.turn(*turn)?.member), said.position))
        }
        Event::ReviewPosted { receipt } if !is_review => {
            receipt.notes.first().map_or(format!("Posted: {}", one_line(&receipt.url)), |note| one_line(note))
        }
        Event::StageEntered { stage: Stage::Questions } => {
            "Ask the analyzer a question, or press Enter to start the seats.".to_owned()
        }
        Event::StageEntered { stage: Stage::CrossCheck { round } } => {
            format!("Round {round}: the seats check each other")
        }
        Event::ReportRaised { turn: Some(_), report, .. } => one_line(&format!(
            "{} raised {} {} ({})",
            name(report.by),
            report.claim.severity,
            report.claim.title,
            report.location()
        )),
        Event::TurnStarted { member, task: Task::Reproduce { finding }, .. } => {
            format!("{} writes a script to reproduce {finding}", name(*member))
        }
        Event::ReproductionEnded { id, reproduction } => one_line(&format!("{id}: {reproduction}")),
        Event::CallFailed { turn, reason, .. } => {
            let member = review.turn(*turn)?.member;
            (member != Member::ANALYZER).then(|| format!("{} will retry: {}", name(member), one_line(reason)))?
        }
        Event::TurnFailed { turn, failure } if review.survey().is_some() && review.halt.is_none() => {
            format!("{} failed once: {}", name(review.turn(*turn)?.member), one_line(&failure.to_string()))
        }
        Event::ShardRead { seat, .. } if review.survey().is_none() => {
            let member = Member::Seat(*seat);
            match review.seat_state(*seat) {
                SeatState::Reading { shards_done, shards } => {
                    format!("{} has been through {shards_done} of {}", name(member), count(shards, "shard"))
                }
                SeatState::Finished
                    if review.turns_of(member).all(|turn| turn.state == TurnState::Finished { reused: true }) =>
                {
                    format!("{} was not called: its reading is taken from an earlier review", name(member))
                }
                SeatState::Finished => format!("{} finished ({})", name(member), review.usage_of(member)),
                SeatState::Failed(failure) => format!("{} failed: {}", name(member), one_line(&failure.to_string())),
            }
        }
        Event::TurnFinished { turn, .. } if is_interactive => {
            review.turn(*turn).filter(|turn| matches!(turn.task, Task::Analyze | Task::Answer { .. }))?.answer()
        }
        Event::ReviewPosted { receipt: Receipt { url, opened, closed, notes } } => {
            let posted = format!("Posted {} and closed {closed}: {url}", count(*opened, "new thread"));
            std::iter::once(&posted).chain(notes).map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
        }
        Event::PostFailed { reason, hint } => format!(
            "error: the review was not posted in full: {}\n hint: {hint} `magpie-tui review --session {} --post` posts what is missing.",
            one_line(reason),
            review.session
        ),
        _ => return None,
    })
}
