//! Turns that the user asks for: chat, a revised comment, a fix. They run beside the review and never hold it up.

use std::collections::BTreeMap;

use tokio::sync::Mutex;

use super::exchange::Assignment;
use super::run::Engine;
use crate::providers::{Message, Model};
use crate::review::prompt::aside;
use crate::review::{Event, Finding, FindingId, Member, Review, Role, Task, TurnState};
use crate::text::{Digest, markdown, one_line, secrets, truncate};

pub struct Asides<'a> {
    engine: &'a Engine,
    /// Apart from the review's own conversations, so that a seat in mid-turn still answers.
    chats: BTreeMap<Member, Mutex<Chat>>,
}

#[derive(Default)]
struct Chat {
    messages: Vec<Message>,
    /// Where it was last told that the review stands.
    standing: String,
}

impl<'a> Asides<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, chats: engine.plan.members().map(|member| (member, Mutex::default())).collect() }
    }

    fn finding(&self, id: FindingId) -> Option<(Finding, Member)> {
        self.engine
            .caller
            .journal
            .read(|review| review.finding(id).map(|finding| (finding.clone(), review.explainer(finding))))
    }

    pub async fn chat(&self, with: Member, about: Option<FindingId>, message: String) {
        let message = secrets::mask(message.trim()).into_owned();
        let subject =
            about.and_then(|id| self.finding(id)).map(|(finding, _)| aside::about(&finding) + "\n").unwrap_or_default();
        let question = format!("{subject}{}", if message.is_empty() { aside::EXPLAIN } else { &message });
        self.converse(with, Task::Chat { about, message }, question).await;
    }

    /// Whoever last discussed the finding drafts it, since they know what was said.
    pub async fn revise(&self, id: FindingId, instruction: String, apply: bool) {
        let Some((finding, explainer)) = self.finding(id) else {
            return;
        };
        let (task, question) = (Task::Revise { finding: id }, aside::revision(&finding, &secrets::mask(&instruction)));
        if !apply {
            let is_about_it = |task: &Task| matches!(task, Task::Chat { about, .. } if *about == Some(id));
            let partner = self
                .engine
                .caller
                .journal
                .read(|review| review.turns.iter().rfind(|turn| is_about_it(&turn.task)).map(|turn| turn.member));
            self.converse(partner.unwrap_or(explainer), task, question).await;
        } else if let Some(comment) =
            self.ask(explainer, task, &mut Vec::new(), question).await.filter(|text| !text.is_empty())
        {
            // An edit that the user made meanwhile is worth more than the restyling.
            if self.finding(id).is_some_and(|(now, _)| now.comment() == finding.comment()) {
                self.engine.caller.journal.record(Event::CommentEdited { id, comment: Some(comment) });
            }
        }
    }

    pub async fn request_fix(&self, id: FindingId) {
        let journal = &self.engine.caller.journal;
        let refuse = |reason: String| journal.record(Event::FixRefused { id, reason });
        let Some((question, member)) =
            self.finding(id).and_then(|(finding, member)| Some((aside::fix(&finding)?, member)))
        else {
            return refuse("It quotes no code that a fix could replace.".to_owned());
        };
        let Some(answer) = self.converse(member, Task::Fix { finding: id }, question).await else {
            return refuse("The model gave no answer.".to_owned());
        };
        let fits = |fix: &String| {
            self.finding(id).is_some_and(|(finding, _)| {
                !finding.is_fix_applied
                    && Finding { requested_fix: Some(fix.clone()), ..finding }.replacement().is_some()
            })
        };
        match markdown::last_code_block(&answer).filter(fits) {
            Some(fix) => journal.record(Event::FixProposed { id, fix }),
            None => refuse(format!("No fix that fits was offered: {}", truncate(&one_line(&answer), 300))),
        }
    }

    async fn converse(&self, member: Member, task: Task, question: String) -> Option<String> {
        let Engine { caller, brief, .. } = self.engine;
        let mut chat = self.chats.get(&member)?.lock().await;
        let (standing, opening) = caller.journal.read(|review| {
            let opening = chat
                .messages
                .is_empty()
                .then(|| format!("{}\n\n{}", brief.chat_opening(review), earlier_chat(review, member)));
            (aside::standing(review, member), opening)
        });
        let news = Some(&standing).filter(|standing| **standing != chat.standing).cloned();
        let question = [opening, news, Some(question)].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        let answer = self.ask(member, task, &mut chat.messages, question).await?;
        chat.standing = standing;
        Some(answer)
    }

    async fn ask(&self, member: Member, task: Task, messages: &mut Vec<Message>, question: String) -> Option<String> {
        let Engine { caller, brief, .. } = self.engine;
        let assignment = Assignment {
            member,
            model: self.model_of(member)?,
            task,
            system: &brief.chat_system(),
            candidates: Vec::new(),
            question: Digest::of(&question),
            stop: &caller.leave,
        };
        let turn = caller.take_turn(&assignment, messages, question).await.ok()?;
        caller.journal.read(|review| Some(review.turn(turn)?.answer()))
    }

    fn model_of(&self, member: Member) -> Option<&Model> {
        let panel = &self.engine.panel;
        match member {
            Member::Seat(seat) => panel.seats.get(seat.0).map(|seat| &seat.model),
            Member::Role(Role::Analyzer) => panel.analyzer.as_ref(),
            Member::Role(Role::Verifier) => panel.verifiers.first(),
            Member::Role(Role::Summarizer) => panel.summarizer.as_ref(),
            Member::Linter(_) | Member::KeyScan | Member::User | Member::Earlier => None,
        }
    }
}

/// What was said before the session was resumed.
fn earlier_chat(review: &Review, member: Member) -> String {
    let finished = review.turns_of(member).filter(|turn| matches!(turn.state, TurnState::Finished { .. }));
    let exchanges = finished.filter_map(|turn| match &turn.task {
        Task::Chat { message, .. } => {
            Some(format!("Earlier the engineer said: {message}\nYou answered: {}\n", turn.answer()))
        }
        _ => None,
    });
    exchanges.collect()
}
