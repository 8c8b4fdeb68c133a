//! The engine's side of a pull request: takes in its threads, and posts when it is told to.

use std::sync::Arc;

use tokio::sync::{Mutex, OnceCell};

use super::pull::{self, OpenPull};
use super::run::Engine;
use crate::forge::{Connection, Forge, ForgeError, Forges, Hunks, Pull};
use crate::git::ObjectId;
use crate::review::posting::{Courier, Draft, Ledger, PostError, Posting, Receipt, Words, commit_status, quiz};
use crate::review::purpose::Purpose;
use crate::review::{Event, FindingId, Halt, Review, Triage};
use crate::text::{Digest, count};

pub struct Poster {
    pub posting: Posting,
    /// Of the panel, prompts and rules.
    pub setup: Digest,
    /// Whether the head has a verdict already, which a run that may be stopped must not turn back to pending.
    was_judged: bool,
    forges: Forges,
    /// A saved review connects only when it is to post.
    connection: OnceCell<Connection>,
    /// Two posts at once would each find the other's threads missing.
    turn: Mutex<()>,
}

/// The pull request as it is now.
struct Reading {
    pull: Arc<Pull>,
    ledger: Arc<Ledger>,
    moved_to: Option<ObjectId>,
}

impl Poster {
    pub fn new(launch: &super::Launch, setup: Digest, open: Option<OpenPull>) -> Self {
        let was_judged = open.as_ref().is_some_and(|open| open.ledger.has_judged(&open.pull));
        let (forges, connection) = (launch.forges.clone(), OnceCell::new_with(open.map(|open| open.connection)));
        Self { posting: launch.posting, setup, was_judged, forges, connection, turn: Mutex::new(()) }
    }
}

impl Engine {
    pub(super) async fn preview_post(&self) {
        self.take_turn_at_forge(async {
            let (forge, pull) = self.forge().await?;
            if !self.plan.purpose.is_review() {
                return Ok(Event::PostPreviewed { preview: Arc::new(self.preview_other(&*forge, pull).await?) });
            }
            let (reading, hunks) = self.read_all(&*forge, pull).await?;
            let preview = self.with_draft(&reading, move |draft| draft.preview(&hunks)).await;
            Ok(Event::PostPreviewed { preview: Arc::new(preview) })
        })
        .await;
    }

    pub(super) async fn post(&self) {
        self.take_turn_at_forge(async {
            let (forge, pull) = self.forge().await?;
            let posted = match self.plan.purpose.is_review() {
                true => self.send(&*forge, pull).await,
                false => self.send_other(&*forge, pull).await,
            };
            let url = posted.as_ref().ok().map(|receipt| receipt.url.clone());
            let unmarked = self.mark_commit(&*forge, pull, url).await.err();
            let mut receipt = posted?;
            receipt
                .notes
                .extend(unmarked.map(|error| format!("The commit status was not set: {error}. {}", error.hint())));
            Ok(Event::ReviewPosted { receipt })
        })
        .await;
    }

    /// Shows the review as pending while `review` runs, and posts it. One that was stopped has been given up or replaced.
    pub(super) async fn post_after(&self, review: impl Future<Output = ()>) {
        if self.poster.posting != Posting::Unattended {
            return review.await;
        }
        let pending = async {
            if !self.plan.shards.is_empty()
                && !self.poster.was_judged
                && let Ok((forge, pull)) = self.forge().await
            {
                self.mark_commit(&*forge, pull, None).await.ok();
            }
        };
        tokio::join!(biased; review, pending);
        // Once the verdict stands a stop is no halt, but a front end that has gone still wants nothing posted.
        if self.caller.journal.read(|review| review.halt != Some(Halt::Stopped)) && !self.caller.leave.is_cancelled() {
            self.post().await;
        }
    }

    async fn forge(&self) -> Result<(Arc<dyn Forge>, &Arc<Pull>), PostError> {
        if self.poster.posting == Posting::Off {
            return Err(PostError::Off);
        }
        let pull = self.plan.pull.as_ref().ok_or(PostError::NoPull)?;
        let (forges, project) = (self.poster.forges.clone(), pull.address.project.clone());
        let connect = || self.caller.with_code(move |code| pull::connect(&code.snapshot.repo, &project, &forges));
        let connection = self.poster.connection.get_or_try_init(connect).await?;
        connection.require_token()?;
        Ok((Arc::clone(&connection.forge), pull))
    }

    /// Records how it went.
    async fn take_turn_at_forge(&self, work: impl Future<Output = Result<Event, PostError>>) {
        let _turn = self.poster.turn.lock().await;
        self.caller.journal.record(Event::ForgeAsked);
        let failed = |error: PostError| Event::PostFailed { reason: error.to_string(), hint: error.hint() };
        self.caller.journal.record(work.await.unwrap_or_else(failed));
    }

    async fn mark_commit(&self, forge: &dyn Forge, pull: &Pull, url: Option<String>) -> Result<(), ForgeError> {
        if self.poster.posting != Posting::Unattended {
            return Ok(());
        }
        let status = match self.plan.purpose {
            Purpose::Review => commit_status,
            Purpose::Quiz { is_required: true, .. } => quiz::status,
            _ => return Ok(()),
        };
        let status = self.caller.journal.read(|review| status(review, &self.words(), url));
        forge.set_status(pull, &status).await
    }

    pub(super) fn words(&self) -> Words {
        Words::of(self.settings.language.as_deref())
    }

    async fn read_all(&self, forge: &dyn Forge, pull: &Arc<Pull>) -> Result<(Reading, Hunks), PostError> {
        let (reading, hunks) = tokio::join!(self.read(forge, pull), forge.hunks(pull));
        let reading = reading?;
        match reading.moved_to {
            _ if reading.ledger.has_own_draft => Err(ForgeError::PendingReview.into()),
            Some(head) if reading.ledger.speaks_of(head) => Err(PostError::Superseded { head: head.short() }),
            // A forge may fail to make a large diff. Our own hunks then serve, and a refused thread goes in the summary.
            _ => Ok((reading, hunks.inspect_err(|error| tracing::warn!(%error, "no hunks")).unwrap_or_default())),
        }
    }

    async fn read(&self, forge: &dyn Forge, pull: &Arc<Pull>) -> Result<Reading, ForgeError> {
        let number = pull.address.number;
        let (now, conversation) = tokio::try_join!(forge.pull(number), forge.conversation(number))?;
        let ledger = Arc::new(Ledger::of(conversation, forge).await);
        let seen = Arc::clone(&ledger);
        let ties = self.caller.with_code(move |code| seen.all_ties(code)).await;
        self.take_in(ties, self.caller.journal.read(|review| review.judged.is_some()));
        Ok(Reading { pull: Arc::clone(pull), ledger, moved_to: Some(now.head).filter(|head| *head != pull.head) })
    }

    async fn with_draft<T: Send + 'static>(
        &self,
        reading: &Reading,
        ask: impl FnOnce(&Draft) -> T + Send + 'static,
    ) -> T {
        let (pull, ledger, moved_to) = (Arc::clone(&reading.pull), Arc::clone(&reading.ledger), reading.moved_to);
        let (review, words) = (self.caller.journal.read(Review::clone), self.words());
        let (posting, setup) = (self.poster.posting, self.poster.setup.clone());
        self.caller
            .with_code(move |code| {
                ask(&Draft {
                    review: &review,
                    code,
                    pull: &pull,
                    ledger: &ledger,
                    words: &words,
                    posting,
                    setup: &setup,
                    moved_to,
                })
            })
            .await
    }

    /// The summary goes last, so that it links to the threads and gives in full whatever the forge would not take.
    async fn send(&self, forge: &dyn Forge, pull: &Arc<Pull>) -> Result<Receipt, PostError> {
        let (mut reading, hunks) = self.read_all(forge, pull).await?;
        let (courier, mut notes) = (Courier { forge, pull, words: &self.words() }, Vec::new());
        let threads = self.with_draft(&reading, move |draft| draft.new_threads(&hunks)).await;
        let mut opened = threads.len();
        if opened > 0 {
            let sent = courier.open(threads.into_iter().map(|(_, thread)| thread).collect()).await;
            // Whatever went wrong, the threads that were stored leave the queue.
            let after = self.read(forge, pull).await;
            let refusals = sent?;
            (reading, opened) = (after?, opened - refusals.len());
            notes.extend(refusals.first().map(|refusal| {
                format!("{} went in the summary instead of a thread: {refusal}.", count(refusals.len(), "finding"))
            }));
        }

        courier.finish_closing(&reading.ledger).await;
        let (mut closed, mut only_marked) = (Vec::new(), 0);
        for closing in self.with_draft(&reading, |draft| draft.closings()).await {
            match courier.close(&closing).await {
                Ok(is_resolved) => {
                    only_marked += usize::from(!is_resolved);
                    closed.push(closing);
                }
                Err(error) => notes.push(format!("The thread of “{}” was not closed: {error}.", closing.title)),
            }
        }
        notes.extend((only_marked > 0).then(|| {
            format!(
                "The forge would not resolve {}, so only the first comment says closed.",
                count(only_marked, "thread")
            )
        }));
        let (summary, closed) =
            self.with_draft(&reading, move |draft| (draft.summary(&[], &closed), closed.len())).await;
        for extra in &reading.ledger.extra_summaries {
            courier.retire(extra).await?;
        }
        let url = courier.summarize(&reading.ledger, &summary.body).await?;
        self.mark_as_posted(&summary.gives, &url);

        let queued =
            self.caller.journal.read(|review| review.findings().filter(|f| f.triage == Triage::Queued).count());
        notes.extend((queued > 0).then(|| format!("The queue still holds {}.", count(queued, "finding"))));
        notes.extend(
            reading.moved_to.map(|head| {
                format!("The head has moved to {} since this review of {}.", head.short(), pull.head.short())
            }),
        );
        Ok(Receipt { url, opened, closed, notes })
    }

    fn mark_as_posted(&self, ids: &[FindingId], url: &str) {
        ids.iter().for_each(|id| self.caller.journal.record(Event::FindingPosted { id: *id, url: url.to_owned() }));
    }
}
