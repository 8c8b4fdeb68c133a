//! Questions to one model outside any review, with a review's budget, deadlines and retries.

use tokio_util::sync::CancellationToken;

use super::call::Caller;
use super::exchange::Assignment;
use super::prepare::Beginning;
use super::{Launch, Prepared, SetupError};
use crate::providers::{Message, Model};
use crate::review::{Event, Failure, FailureKind, Member, Task};
use crate::text::Digest;

/// Its turns are saved as a session, so that what they cost is known after a kill.
pub struct Consultant {
    caller: Caller,
    model: Model,
}

impl Prepared {
    /// The same for two reviews that would put the same questions to the same models.
    pub fn identity(&self) -> Digest {
        let (engine, settings) = (&self.engine, &self.engine.settings);
        let models: Vec<_> = engine.panel.models().map(Model::identity).collect();
        let how = (&self.plan.shards, &self.plan.roles, settings.no_converge, settings.reproduce, settings.max_steps);
        Digest::of(&(&engine.caller.subject, &engine.poster.setup, self.change.head, models, how))
    }

    /// Opens a model as if it had a seat in this review.
    pub fn model(&self, launch: &Launch, label: &str) -> Result<Model, SetupError> {
        Ok(launch.models.clone().for_change(self.engine.panel.trust, &launch.repo.root).model(label)?)
    }

    /// Gives up the review. The model gets no tools, and no call is reused.
    pub fn consult(self, model: Model) -> Consultant {
        let Self { change, plan, beginning, engine, .. } = self;
        let mut caller = engine.caller;
        (caller.offers_tools, caller.reuses) = (false, false);
        if let Beginning::New { session, .. } = beginning {
            let fail_on = engine.settings.fail_on;
            let started = Event::ReviewStarted { session: session.id(), fail_on, change, plan };
            caller.journal.begin(session.begin(&()), started);
        }
        Consultant { caller, model }
    }
}

impl Consultant {
    /// `read` gets the reply, and says what is wrong with it if anything. The model may mend that once.
    pub async fn ask<T>(
        &self,
        system: &str,
        mut question: String,
        stop: &CancellationToken,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let (mut messages, mut problem) = (Vec::new(), String::new());
        for _ in 0..2 {
            let assignment = Assignment {
                member: Member::ANALYZER,
                model: &self.model,
                task: Task::Analyze,
                system,
                candidates: Vec::new(),
                question: Digest::of(&question),
                stop,
            };
            let before = messages.len();
            self.caller.take_turn(&assignment, &mut messages, question).await?;
            // A reply that was asked for its ending comes in two parts.
            let parts = messages[before..].iter().filter_map(|message| match message {
                Message::Assistant { text, .. } => Some(text.as_str()),
                _ => None,
            });
            problem = match read(&parts.collect::<Vec<_>>().join("\n")) {
                Ok(answer) => return Ok(answer),
                Err(problem) => problem,
            };
            question = format!("That answer cannot be used: {problem}. Write all of it again, then <done/>.");
        }
        let hint = "Run it again, or choose a model that can follow the format.";
        Err(Failure::new(FailureKind::BadReply, format!("asked twice, {problem}"), hint))
    }
}
