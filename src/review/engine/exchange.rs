//! One turn: calls and tool calls until the model has properly ended its reply, or has failed to.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::call::{Caller, Outcome, stopped};
use super::toolbox;
use super::transcript::{Step, Transcript};
use crate::providers::{Message, Model, Request, Stop, ToolCall};
use crate::review::blocks::{Block, Ending};
use crate::review::prompt::Candidate;
use crate::review::tools::Tool;
use crate::review::{Event, Failure, FailureKind, Member, Task, TurnId};
use crate::text::{Digest, count, one_line, secrets, truncate};

/// For a model that has run out to say what it has.
const LAST_WORDS: Duration = Duration::from_secs(90);
const MAX_CALLS_A_STEP: usize = 16;

pub struct Assignment<'a> {
    pub member: Member,
    pub model: &'a Model,
    pub task: Task,
    pub system: &'a str,
    /// What the turn may check.
    pub candidates: Vec<Candidate>,
    /// Of what is asked, leaving out what varies from run to run without changing the question.
    pub question: Digest,
    pub stop: &'a CancellationToken,
}

#[derive(Serialize, Deserialize)]
pub struct FinishedTurn {
    /// All that followed the question.
    pub messages: Vec<Message>,
    steps: Vec<(Timestamp, Step)>,
}

/// Each source masks its own text before cutting it short. This catches one that was overlooked, such as a path.
fn asked(question: &str) -> Message {
    Message::User { text: secrets::mask(question).into_owned() }
}

impl Caller {
    /// `steering` is what the user had told the panel when the turn started.
    pub fn key_of(&self, assignment: &Assignment, steering: &[String]) -> Digest {
        Digest::of(&(&self.subject, assignment.model.identity(), &assignment.question, steering))
    }

    pub fn finished(&self, assignment: &Assignment) -> Option<FinishedTurn> {
        if !self.reuses || assignment.task.is_aside() {
            return None;
        }
        let steering = self.journal.read(|review| review.steering.clone());
        (0..=steering.len())
            .rev()
            .find_map(|heard| self.finished_calls.get(&self.key_of(assignment, &steering[..heard])))
    }

    /// Plays finished turns in the order in which their steps first happened, so that findings merge and number as they did.
    pub async fn replay(&self, turns: Vec<(&Assignment<'_>, &FinishedTurn)>) -> Vec<TurnId> {
        let mut transcripts: Vec<_> =
            turns.iter().map(|(assignment, _)| Transcript::for_replay(self, assignment)).collect();
        let steps = turns
            .iter()
            .enumerate()
            .flat_map(|(index, (_, turn))| turn.steps.iter().map(move |(at, step)| (*at, index, step)));
        let mut steps: Vec<_> = steps.collect();
        steps.sort_by_key(|(at, ..)| *at);
        for (_, index, step) in steps {
            let ((transcript, is_shown), mut step) = (&mut transcripts[index], step.clone());
            if let (Step::Block(Block::Check(opinion)), Task::Verify { finding }) = (&mut step, &turns[index].0.task) {
                opinion.id = *finding;
            }
            // The journal drops a report that it has, and must not miss one that it lacks.
            if !*is_shown || matches!(step, Step::Block(Block::Finding(_))) {
                transcript.add(step).await;
            }
        }
        for (transcript, _) in transcripts.iter().filter(|(_, is_shown)| !is_shown) {
            self.journal.record(Event::TurnFinished { turn: transcript.turn, reused: true });
        }
        transcripts.into_iter().map(|(transcript, _)| transcript.turn).collect()
    }

    /// Adds the question and all that follows it to `conversation`, which a failure leaves as it was.
    pub async fn take_turn(
        &self,
        assignment: &Assignment<'_>,
        conversation: &mut Vec<Message>,
        mut question: String,
    ) -> Result<TurnId, Failure> {
        if let Some(turn) = self.finished(assignment) {
            let replayed = self.replay(vec![(assignment, &turn)]).await;
            conversation.extend([asked(&question)].into_iter().chain(turn.messages));
            return Ok(replayed[0]);
        }
        // Someone is waiting for an aside, so it does not queue behind the review.
        let is_planned = !assignment.task.is_aside();
        let _permit = assignment
            .stop
            .run_until_cancelled(assignment.model.permits().acquire_many(is_planned.into()))
            .await
            .ok_or_else(stopped)?;
        let steering = self.journal.read(|review| if is_planned { review.steering.clone() } else { Vec::new() });
        question.extend(
            steering.iter().map(|instruction| format!("\n\nThe person who asked for this review adds: {instruction}")),
        );
        let (mut transcript, before) = (Transcript::start(self, assignment), conversation.len());
        conversation.push(asked(&question));
        let (result, turn) = (self.converse(&mut transcript, conversation).await, transcript.turn);
        if let Err(failure) = result {
            conversation.truncate(before);
            tracing::warn!(model = assignment.model.id, task = assignment.task.kind(), %failure, "turn failed");
            self.journal.record(Event::TurnFailed { turn, failure: failure.clone() });
            return Err(failure);
        }
        if is_planned {
            let mut steps = transcript.steps;
            let was_asked = |id| assignment.candidates.iter().any(|candidate| candidate.id == id);
            steps.retain(|(_, step)| !matches!(step, Step::Block(Block::Check(opinion)) if !was_asked(opinion.id)));
            self.finished_calls.put(
                &self.key_of(assignment, &steering),
                &FinishedTurn { messages: conversation[before + 1..].to_vec(), steps },
            );
        }
        tracing::info!(model = assignment.model.id, task = assignment.task.kind(), "turn finished");
        self.journal.record(Event::TurnFinished { turn, reused: false });
        Ok(turn)
    }

    async fn converse(&self, transcript: &mut Transcript<'_>, messages: &mut Vec<Message>) -> Result<(), Failure> {
        let deadline = Instant::now() + self.turn_timeout;
        let (mut steps, mut was_nudged, mut problems) = (0, false, Vec::new());
        let ran_out = loop {
            let Outcome::Replied(reply, ending) =
                self.call(transcript, self.request(transcript.assignment, messages).await, deadline).await?
            else {
                let message = format!("it ran out of time after {} seconds", self.turn_timeout.as_secs());
                break Failure::new(
                    FailureKind::RanOut,
                    message,
                    "Raise turn_timeout in [defaults], or review less at once.",
                );
            };
            problems.append(&mut transcript.problems);
            if problems.is_empty() && transcript.has_stray_finding(reply.calls.is_empty()) {
                problems.push("only exactly <finding>{JSON}</finding> or <blocked>reason</blocked> counts".to_owned());
            }
            // Arguments that the output limit cut short must not be run.
            let calls = if reply.stop == Stop::Finished { reply.calls } else { Vec::new() };
            let text = secrets::mask(&reply.text);
            // Replayed whole only if the text is, so that neither a key nor a call with no result goes back.
            let native = reply.native.filter(|_| reply.stop == Stop::Finished && text == reply.text);
            let text =
                if text.trim().is_empty() && calls.is_empty() { "(no reply)".to_owned() } else { text.into_owned() };
            messages.push(Message::Assistant { text, calls: calls.clone(), native });

            let flaw = match (&reply.stop, ending) {
                (Stop::Refused, _) => return Err(declined("the model refused")),
                (_, Some(Ending::Blocked(reason))) => {
                    return Err(declined(&format!("it could not do the job: {}", one_line(&reason))));
                }
                _ if !calls.is_empty() && steps == self.max_steps => {
                    let refuse = |call: ToolCall| Message::ToolResult {
                        call_id: call.id,
                        text: "No tool calls are left.".to_owned(),
                    };
                    messages.extend(calls.into_iter().map(refuse));
                    let message = format!("it used all {} without finishing", count(steps as usize, "tool step"));
                    break Failure::new(FailureKind::RanOut, message, "Raise --max-steps, or review less at once.");
                }
                _ if !calls.is_empty() => {
                    steps += 1;
                    self.run_tools(transcript, calls, messages).await;
                    continue;
                }
                (Stop::Finished, _)
                    if transcript.assignment.task.takes_any_answer() && !reply.text.trim().is_empty() =>
                {
                    return Ok(());
                }
                (Stop::OutputLimit, None) => "was cut off by the model's output limit".to_owned(),
                (Stop::Other(reason), _) => {
                    format!("stopped for an unknown reason ({})", truncate(&one_line(reason), 40))
                }
                _ if !problems.is_empty() => {
                    format!("had a block that cannot be read: {}", truncate(&one_line(&problems.join("; ")), 300))
                }
                (_, Some(Ending::Done)) => match self.journal.read(|review| review.turn(transcript.turn)?.lacks()) {
                    Some(missing) => format!("lacked {missing}"),
                    None => return Ok(()),
                },
                _ if reply.text.trim().is_empty() => "was empty".to_owned(),
                _ => "did not end with <done/>".to_owned(),
            };
            if std::mem::replace(&mut was_nudged, true) {
                let hint = "Run the review again, or seat a model that can follow the format.";
                return Err(Failure::new(FailureKind::BadReply, format!("asked twice, its reply {flaw}"), hint));
            }
            problems.clear();
            let wish = "Write any block that is missing or was broken, and repeat none that was whole. \
                        Then end with <done/>, or with <blocked>the reason</blocked> if you could not do the job.";
            self.nudge(transcript, messages, &format!("reply {flaw}"), wish);
        };

        self.nudge(
            transcript,
            messages,
            "turn is over",
            "Call no more tools. Write the blocks that you have now, then <done/>.",
        );
        let deadline = Instant::now() + LAST_WORDS.min(self.turn_timeout);
        // Whatever it answers, it did not finish.
        self.call(transcript, self.request(transcript.assignment, messages).await, deadline).await.ok();
        Err(ran_out)
    }

    fn nudge(&self, transcript: &Transcript<'_>, messages: &mut Vec<Message>, trouble: &str, wish: &str) {
        self.journal
            .record(Event::TurnNoted { turn: transcript.turn, notice: format!("its {trouble}; asking once more") });
        let open = transcript.assignment.candidates.iter().filter(|candidate| !transcript.has_checked(candidate.id));
        messages.push(Message::User {
            text: format!("Your {trouble}. {wish}\n{}", Candidate::list(open)).trim_end().to_owned(),
        });
    }

    async fn run_tools(&self, transcript: &mut Transcript<'_>, calls: Vec<ToolCall>, messages: &mut Vec<Message>) {
        for (index, call) in calls.into_iter().enumerate() {
            let text = match Tool::parse(&call) {
                _ if index >= MAX_CALLS_A_STEP => format!("Not run: make at most {MAX_CALLS_A_STEP} calls at once."),
                _ if self.toolbox.lends(&call.name) => {
                    transcript.add(Step::Tool(toolbox::summary(&call))).await;
                    transcript.assignment.stop.run_until_cancelled(self.use_lent_tool(&call)).await.unwrap_or_default()
                }
                Ok(tool) => {
                    transcript.add(Step::Tool(tool.summary())).await;
                    self.with_code(move |code| tool.run(code)).await
                }
                Err(problem) => {
                    transcript.add(Step::Tool("a call that cannot be read".to_owned())).await;
                    problem
                }
            };
            tracing::debug!(tool = call.name, arguments = call.arguments, result = text, "tool call");
            messages.push(Message::ToolResult { call_id: call.id, text });
        }
    }

    async fn request<'a>(&'a self, assignment: &'a Assignment<'_>, messages: &'a [Message]) -> Request<'a> {
        let Assignment { model, system, task, .. } = assignment;
        let has_tools = self.offers_tools && !model.is_agent && !matches!(task, Task::Conclude | Task::Sum { .. });
        let tools = if has_tools { assignment.stop.run_until_cancelled(self.tool_specs()).await } else { None };
        let tools = tools.unwrap_or_default();
        Request { model: &model.id, limits: model.limits, system, messages, tools, checkout: None, confined: None }
    }
}

fn declined(message: &str) -> Failure {
    Failure::new(FailureKind::Declined, truncate(message, 400), "Read what it wrote, or seat another model.")
}
