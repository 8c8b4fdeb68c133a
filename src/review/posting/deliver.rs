//! Writes to a forge so that nothing is stored twice. No forge has an idempotency key, and some store what they refuse.

use std::time::Duration;

use super::draft::{Closing, MAX_THREADS};
use super::marker::{self, IntroMark, Mark};
use super::{Ledger, Words};
use crate::forge::{Comment, Conversation, Forge, ForgeError, NewThread, Pull};

/// A server that gave no answer may still be storing what it was sent. It is looked at after each of these waits.
const SETTLING: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1700)];
const MAX_UNANSWERED: usize = 3;

pub struct Courier<'a> {
    pub forge: &'a dyn Forge,
    pub pull: &'a Pull,
    pub words: &'a Words,
}

impl Courier<'_> {
    async fn look(&self) -> Result<Conversation, ForgeError> {
        self.forge.conversation(self.pull.address.number).await
    }

    /// Returns what the forge said of each thread that it would not take.
    pub async fn open(&self, threads: Vec<NewThread>) -> Result<Vec<ForgeError>, ForgeError> {
        let mut batches: Vec<_> = threads.chunks(MAX_THREADS).rev().map(<[_]>::to_vec).collect();
        let (mut refusals, mut unanswered) = (Vec::new(), 0);
        while let Some(mut batch) = batches.pop() {
            let intro = IntroMark.write() + &self.words.threads_intro.with(&[&self.pull.head.short(), &batch.len()]);
            let sent = batch.len();
            let (error, waits) = match self.forge.open_threads(self.pull, &intro, &batch).await {
                Ok(()) => continue,
                Err(error @ ForgeError::Rejected { .. }) => (error, &[Duration::ZERO][..]),
                Err(error @ ForgeError::Unanswered { .. }) => (error, &SETTLING[..]),
                Err(error) => return Err(error),
            };
            for wait in waits {
                if !batch.is_empty() {
                    tokio::time::sleep(*wait).await;
                    let conversation = self.look().await?;
                    batch.retain(|new| !conversation.threads.iter().any(|thread| is_stored(&thread.opener, &new.body)));
                }
            }
            let is_refusal = match error {
                // A forge can crash on one thread each time, as GitLab does on a position that it cannot place.
                ForgeError::Unanswered { status, .. } => status == Some(500) && unanswered > 0,
                _ => true,
            };
            match error {
                _ if batch.is_empty() => {}
                _ if is_refusal && batch.len() == 1 => refusals.push(error),
                // A refusal does not say which thread it is for.
                _ if is_refusal => batches.extend([batch.split_off(batch.len() / 2), batch]),
                _ => {
                    unanswered = if batch.len() < sent { 1 } else { unanswered + 1 };
                    if unanswered == MAX_UNANSWERED {
                        return Err(error);
                    }
                    batches.push(batch);
                }
            }
        }
        Ok(refusals)
    }

    pub async fn finish_closing(&self, ledger: &Ledger) {
        for thread in &ledger.half_closed {
            // Its first comment says that it is fixed, whether or not this works.
            repeat(|| self.forge.resolve(self.pull.address.number, thread)).await.ok();
        }
    }

    /// Our marker says why before the thread is resolved, or the next run would take it for a person's dismissal.
    /// False if the forge has no way to resolve it.
    pub async fn close(&self, Closing { thread, body, .. }: &Closing) -> Result<bool, ForgeError> {
        let number = self.pull.address.number;
        repeat(|| self.forge.edit_thread(number, thread, body)).await?;
        Ok(thread.resolution.is_some() || repeat(|| self.forge.resolve(number, thread)).await?)
    }

    /// A second summary would go on giving an old verdict.
    pub async fn retire(&self, summary: &Comment) -> Result<(), ForgeError> {
        let body = IntroMark.write() + &self.words.repeated.to_string();
        repeat(|| self.forge.edit_note(self.pull.address.number, summary, &body)).await
    }

    pub async fn edit_pull(&self, title: &str, description: &str) -> Result<(), ForgeError> {
        repeat(|| self.forge.edit_pull(self.pull.address.number, title, description)).await
    }

    /// Returns its address.
    pub async fn summarize(&self, ledger: &Ledger, body: &str) -> Result<String, ForgeError> {
        let number = self.pull.address.number;
        if let Some(summary) = &ledger.summary {
            return repeat(|| self.forge.edit_note(number, summary, body)).await.map(|()| summary.url.clone());
        }
        self.add_note(body).await
    }

    /// `body` starts with a marker. Returns its address.
    pub async fn add_note(&self, body: &str) -> Result<String, ForgeError> {
        let (number, mut unanswered) = (self.pull.address.number, 0);
        loop {
            let error = match self.forge.add_note(number, body).await {
                Err(error @ (ForgeError::Unanswered { .. } | ForgeError::Rejected { .. })) => error,
                sent => return sent,
            };
            for wait in SETTLING {
                tokio::time::sleep(wait).await;
                if let Some(stored) = self.look().await?.notes.into_iter().find(|note| is_stored(note, body)) {
                    return Ok(stored.url);
                }
            }
            unanswered += 1;
            if unanswered == MAX_UNANSWERED || matches!(error, ForgeError::Rejected { .. }) {
                return Err(error);
            }
        }
    }
}

fn is_stored(comment: &Comment, body: &str) -> bool {
    comment.is_ours && marker::line_of(&comment.body) == marker::line_of(body)
}

/// For a write that comes to the same however often it is made.
async fn repeat<T, F: Future<Output = Result<T, ForgeError>>>(write: impl Fn() -> F) -> Result<T, ForgeError> {
    for wait in SETTLING {
        match write().await {
            Err(ForgeError::Unanswered { .. }) => tokio::time::sleep(wait).await,
            written => return written,
        }
    }
    write().await
}
