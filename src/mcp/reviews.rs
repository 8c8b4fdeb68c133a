//! Starts, finds and ends the reviews of one server. Those that have ended are only on disk.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::error::{Refusal, ServeError};
use super::inquiry::{Inquiry, Question};
use super::purse::Purse;
use super::reach::Reach;
use super::run::{Run, Subject};
use super::tools::StartReview;
use crate::config::{ConfigError, Dirs};
use crate::forge::{PullAddress, PullNumber};
use crate::git::Repo;
use crate::review::sessions::{self, Listing, Summary};
use crate::review::{Audience, Intent, Launch, Limits, Prepared, Review, Turn, prepare, project_of, reopen};

const MAX_RUNNING: usize = 4;

/// What the user chose when they set the server up.
pub struct Setup {
    pub root: PathBuf,
    pub dirs: Dirs,
    pub limits: Limits,
    /// Reads the config anew, so that what the user mends counts without a restart.
    pub launch: Box<dyn Fn(Repo) -> Result<Launch, ConfigError> + Send + Sync>,
}

pub struct Reviews {
    setup: Setup,
    reach: Reach,
    purse: Purse,
    runs: Mutex<Vec<Run>>,
    /// Held while one is opened, since a session opens only once.
    inquiries: tokio::sync::Mutex<Vec<Inquiry>>,
    /// Stops all that runs.
    pub closing: CancellationToken,
}

impl Reviews {
    pub fn new(setup: Setup) -> Result<Arc<Self>, ServeError> {
        let (reach, purse) = (Reach::from(&setup.root)?, Purse::new(setup.limits));
        let (runs, inquiries, closing) = Default::default();
        Ok(Arc::new(Self { setup, reach, purse, runs, inquiries, closing }))
    }

    /// An agent whose call timed out calls again, so the same work joins the review that is already doing it.
    pub async fn start(self: &Arc<Self>, request: StartReview) -> Result<Run, Refusal> {
        let prepared = self.closing.run_until_cancelled(self.aside(move |reviews| reviews.prepare(&request))).await;
        let (prepared, subject) = prepared.ok_or(Refusal::CutOff)??;
        let run = {
            let mut runs = self.runs();
            match runs.iter().find(|run| *run.subject == subject && !run.stop.is_cancelled()) {
                Some(run) => run.clone(),
                None if runs.len() >= MAX_RUNNING => {
                    return Err(Refusal::TooMany { sessions: runs.iter().map(Run::session).collect() });
                }
                None => runs.push_mut(Run::start(prepared, subject, self.closing.child_token())).clone(),
            }
        };
        if run.begin().await { Ok(run) } else { Err(Refusal::Crashed) }
    }

    fn prepare(&self, request: &StartReview) -> Result<(Prepared, Subject), Refusal> {
        let (target, usual) = (request.target()?, self.launch(request.folder.as_deref())?);
        let address = |number| project_of(&usual.repo, &usual.forges).map(|project| PullAddress { project, number });
        let pull = request.pull_request.map(PullNumber).map(address).transpose()?;
        let launch = Launch { target, pull, settings: request.settings(usual.settings.clone())?, ..usual };
        let prepared = prepare(&launch)?;
        let plan = &prepared.plan;
        if !plan.new_recipients.is_empty() {
            return Err(Refusal::NeedsAgreement { recipients: plan.new_recipients.clone() });
        }
        if plan.needs_consent {
            return Err(Refusal::NeedsConsent { arithmetic: plan.arithmetic(), cost: plan.cost() });
        }
        let subject = Subject::of(&prepared, &launch.settings);
        Ok((prepared, subject))
    }

    fn launch(&self, folder: Option<&Path>) -> Result<Launch, Refusal> {
        Ok(self.purse.fund((self.setup.launch)(self.reach.repo(folder)?)?)?)
    }

    fn runs(&self) -> MutexGuard<'_, Vec<Run>> {
        let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        runs.retain(|run| !run.is_over());
        runs
    }

    pub fn running(&self, session: &str) -> Option<Run> {
        self.runs().iter().find(|run| run.session() == session).cloned()
    }

    /// By its whole id: a start of one could name a review that is running, and pass it off as cut short.
    pub async fn saved(self: &Arc<Self>, session: &str) -> Result<Review, Refusal> {
        let id = session.to_owned();
        self.aside(move |reviews| {
            let review = sessions::load(&reviews.setup.dirs, &id)?;
            if review.session != id {
                return Err(sessions::SessionError::Unknown { id }.into());
            }
            reviews.reach.repo(Some(Path::new(&review.change.repository)))?;
            let purpose = &review.plan.purpose;
            if purpose.is_review() { Ok(review) } else { Err(Refusal::NotAReview { kind: purpose.noun() }) }
        })
        .await
    }

    /// Of one repository, newest first.
    pub async fn list(self: &Arc<Self>, folder: Option<PathBuf>) -> Result<Vec<(String, Summary)>, Refusal> {
        self.aside(move |reviews| {
            let root = reviews.reach.repo(folder.as_deref())?.root;
            let readable = sessions::list(&reviews.setup.dirs).into_iter();
            let readable = readable.filter_map(|Listing { id, summary }| Some((id, summary.ok()?)));
            Ok(readable.filter(|(_, summary)| summary.kind == "review" && summary.repository == root).collect())
        })
        .await
    }

    /// `None` if the session has the answer. No question is put twice, since a call that timed out is made again.
    pub async fn ask(self: &Arc<Self>, session: &str, question: &Question) -> Result<Option<Inquiry>, Refusal> {
        let mut inquiries = self.inquiries.lock().await;
        inquiries.retain(|inquiry| !inquiry.is_over());
        let open = inquiries.iter().find(|inquiry| inquiry.session == session).cloned();
        if open.as_ref().is_some_and(|inquiry| inquiry.awaits(question)) {
            return Ok(open);
        }
        // Read only now: an answer is saved before it stops being awaited.
        let review = self.saved(session).await?;
        if question.turn(&review).is_some_and(Turn::is_finished) {
            return Ok(None);
        }
        if let Some(inquiry) = open {
            if inquiry.put(question) {
                return Ok(Some(inquiry));
            }
            inquiry.end().await;
        }
        let (session, folder) = (review.session.clone(), PathBuf::from(&review.change.repository));
        let prepared = self.aside(move |reviews| {
            // Only for a dashboard does the engine stay to chat.
            let launch = Launch { audience: Audience::Dashboard, ..reviews.launch(Some(&folder))? };
            Ok(reopen(&launch, &session, Intent::Read)?)
        });
        let inquiry = Inquiry::open(review.session, prepared.await?, question, self.closing.child_token());
        Ok(Some(inquiries.push_mut(inquiry).clone()))
    }

    /// Ends the work on the sessions that `is_meant` picks, and waits until it is saved and its processes are gone.
    pub async fn stop(&self, is_meant: impl Fn(&str) -> bool) {
        let runs = self.runs().clone();
        for run in runs.iter().filter(|run| is_meant(&run.session())) {
            run.stop.cancel();
            run.end().await;
        }
        let inquiries = self.inquiries.lock().await.clone();
        for inquiry in inquiries.iter().filter(|inquiry| is_meant(&inquiry.session)) {
            inquiry.stop.cancel();
            inquiry.end().await;
        }
    }

    /// On a thread of its own: the runtime has few, and a call can walk away from this one while git still fetches.
    async fn aside<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reviews, (done, result)) = (Arc::clone(self), oneshot::channel());
        std::thread::spawn(move || done.send(work(&reviews)).ok());
        result.await.unwrap_or(Err(Refusal::Crashed))
    }
}
