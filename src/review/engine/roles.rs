//! The analyzer and the summarizer. They explain, and cannot change the verdict.

use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

use super::exchange::Assignment;
use super::run::Engine;
use crate::context::Context;
use crate::providers::{Message, Model};
use crate::review::{Event, Member, Review, Stage, Task, TurnState};
use crate::text::{Digest, secrets};

pub struct Analyzer<'a> {
    engine: &'a Engine,
    model: &'a Model,
    stop: &'a CancellationToken,
    messages: Vec<Message>,
}

impl<'a> Analyzer<'a> {
    pub async fn analyze(engine: &'a Engine, context: &Context, stop: &'a CancellationToken) -> Option<Self> {
        let model = engine.panel.analyzer.as_ref()?;
        let mut analyzer = Self { engine, model, stop, messages: Vec::new() };
        let question = engine.brief.analysis(engine.shards.iter().flatten().cloned(), context);
        analyzer.ask(Task::Analyze, question).await;
        Some(analyzer)
    }

    /// Answers until `None` says to go on.
    pub async fn take_questions(mut self, questions: &mut UnboundedReceiver<Option<String>>) {
        self.engine.caller.journal.record(Event::StageEntered { stage: Stage::Questions });
        while let Some(Some(Some(question))) = self.stop.run_until_cancelled(questions.recv()).await {
            let question = secrets::mask(&question).into_owned();
            self.ask(Task::Answer { question: question.clone() }, question).await;
        }
    }

    async fn ask(&mut self, task: Task, question: String) {
        let Engine { caller, brief, shards, .. } = self.engine;
        let assignment = Assignment {
            member: Member::ANALYZER,
            model: self.model,
            question: Digest::of(&(
                "analyze",
                shards,
                &task,
                self.messages.len(),
                (!self.messages.is_empty()).then(|| caller.journal.read(discussion)),
            )),
            task,
            system: &brief.analyzer_system(),
            candidates: Vec::new(),
            stop: self.stop,
        };
        caller.take_turn(&assignment, &mut self.messages, question).await.ok();
    }
}

/// The analysis, and each question that the user put with its answer.
pub fn discussion(review: &Review) -> String {
    let finished = review.turns_of(Member::ANALYZER).filter(|turn| matches!(turn.state, TurnState::Finished { .. }));
    let parts = finished.filter_map(|turn| match &turn.task {
        Task::Analyze => Some(turn.answer()),
        Task::Answer { question } => Some(format!("The person: {question}\n\n{}", turn.answer())),
        _ => None,
    });
    parts.collect::<Vec<_>>().join("\n\n")
}

pub async fn conclude(engine: &Engine) {
    let Engine { caller, brief, panel, .. } = engine;
    let question = caller.journal.read(|review| (review.coverage.reviewed() > 0).then(|| brief.conclusion(review)));
    let (Some(model), Some(question)) = (&panel.summarizer, question) else {
        return;
    };
    let assignment = Assignment {
        member: Member::SUMMARIZER,
        model,
        task: Task::Conclude,
        system: &brief.summarizer_system(),
        candidates: Vec::new(),
        question: Digest::of(&question),
        stop: &caller.stop,
    };
    caller.take_turn(&assignment, &mut Vec::new(), question).await.ok();
}
