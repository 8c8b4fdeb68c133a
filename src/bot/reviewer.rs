//! Has the engine review one pull request and post, exactly as `review --post` does in CI.

use std::num::NonZeroU64;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;

use tokio::sync::oneshot;

use super::clones::Lease;
use super::job::Outcome;
use super::trouble::Trouble;
use super::{BotError, Workshop};
use crate::config::{Config, Dirs, SeatConfig, Settings};
use crate::forge::{Forges, Pull, PullAddress};
use crate::git::{self};
use crate::providers::{ModelError, Registry, Trust};
use crate::review::posting::{Delivery, Posting};
use crate::review::{
    Audience, Command, Event, Handle, Launch, Prepared, Review, RulesFrom, SetupError, Verdict, prepare, repo_for,
};

/// For a job that the config gives no limit.
const USUAL_MAX_TOKENS: NonZeroU64 = NonZeroU64::new(2_000_000).unwrap();

/// Why a review is to end early.
#[derive(Clone, Copy)]
pub enum Cut {
    /// Nothing more is posted.
    Abandon(Outcome),
    /// A verdict that stands already is still posted.
    Deadline,
}

/// The config's defaults, with a job's limits laid over them.
pub fn settings(config: &Arc<Config>) -> Result<Settings, BotError> {
    let (defaults, bot) = (&config.defaults, &config.bot);
    let budget = bot.budget.or(defaults.budget);
    let max_tokens = bot.max_tokens.or(defaults.max_tokens).or(budget.is_none().then_some(USUAL_MAX_TOKENS));
    if config.seats.is_empty() {
        return Err(BotError::NoSeats);
    }
    if defaults.no_post {
        return Err(BotError::PostingOff);
    }
    // What would fail every job is better heard of now.
    git::version().map_err(SetupError::from)?;
    let mut models = Registry::new(Arc::clone(config)).for_change(Trust::Unattended, Path::new(""));
    let mut open = |label: &String| match models.model(label) {
        Ok(model) if model.price.is_none() && budget.is_some() => {
            Err(SetupError::UnknownPrice { model: label.clone() })
        }
        Ok(_) => Ok(None),
        // Each review then leaves it out, and says so.
        Err(ModelError::NotConfined { why, .. }) => Ok(Some(why)),
        Err(error) => Err(error.into()),
    };
    let is_chosen = |seat: &&SeatConfig| defaults.reviewers.is_empty() || defaults.reviewers.contains(&seat.name);
    let left_out =
        config.seats.iter().filter(is_chosen).map(|seat| open(&seat.model)).collect::<Result<Vec<_>, _>>()?;
    if let Some(reasons) = left_out.into_iter().collect::<Option<Vec<_>>>() {
        let why = if reasons.is_empty() { "`reviewers` names none of them.".to_owned() } else { reasons.join(". ") };
        return Err(SetupError::AllLeftOut { why }.into());
    }
    config.roles.named().try_for_each(|(_, label)| open(label).map(drop))?;
    // A conclusion is never posted, and the post would wait for it.
    Ok(Settings { budget, max_tokens, no_conclusion: true, ..defaults.clone() })
}

impl Workshop {
    /// `is_stale` tests the pull request as the engine found it.
    pub(super) async fn review(
        &self,
        address: &PullAddress,
        forges: &Forges,
        is_stale: impl Fn(&Pull) -> bool,
        cut: impl Future<Output = Cut>,
    ) -> Result<Outcome, Trouble> {
        let (mut cut, lease) = (pin!(cut), self.clones.lease(&address.project));
        let prepared = tokio::select! {
            prepared = self.prepare(address, forges, &lease) => prepared,
            cut = &mut cut => return self.ended_by(cut),
        };
        let Some(prepared) = prepared.transpose()? else { return Ok(Outcome::Crashed) };
        if prepared.plan.pull.as_deref().is_some_and(is_stale) {
            return Ok(Outcome::Superseded);
        }

        let Handle { commands, mut events } = prepared.start(&tokio::runtime::Handle::current());
        let (mut commands, mut review, mut cut_by) = (Some(commands), Review::default(), None);
        loop {
            tokio::select! {
                record = events.recv() => {
                    let Some(record) = record else { break };
                    if let Event::ReviewStarted { session, .. } = &record.event {
                        lease.keep_for(session);
                    }
                    review.apply(&record);
                }
                cut = &mut cut, if cut_by.is_none() => match (*cut_by.insert(cut), &commands) {
                    (Cut::Deadline, Some(commands)) => drop(commands.send(Command::Stop)),
                    _ => commands = None,
                },
            }
        }
        self.metrics.spend(review.usage());
        match (&review.delivery, cut_by) {
            (Delivery::Posted(receipt), _) => {
                let verdict = review.verdict().map(|verdict| verdict.to_string().to_lowercase());
                let notes = [review.caveats(), receipt.notes.clone()].concat().join(" ");
                tracing::info!(session = review.session, verdict, url = receipt.url, notes, "posted");
                Ok(if review.verdict() == Some(Verdict::Incomplete) { Outcome::Failed } else { Outcome::Reviewed })
            }
            (Delivery::Failed { reason, hint }, _) => {
                Err(Trouble::Unposted { reason: reason.clone(), hint: hint.clone() })
            }
            (_, Some(cut)) => self.ended_by(cut),
            (_, None) => Ok(Outcome::Crashed),
        }
    }

    fn ended_by(&self, cut: Cut) -> Result<Outcome, Trouble> {
        match cut {
            Cut::Abandon(outcome) => Ok(outcome),
            Cut::Deadline => Err(Trouble::OutOfTime { seconds: self.config.bot.deadline.get() }),
        }
    }

    /// On a thread of its own, which a job can walk away from while git is still fetching. `None` if that panicked.
    async fn prepare(
        &self,
        address: &PullAddress,
        forges: &Forges,
        lease: &Lease,
    ) -> Option<Result<Prepared, SetupError>> {
        let turn = lease.turn().await;
        let (config, settings, dirs) = (Arc::clone(&self.config), self.settings.clone(), self.dirs.clone());
        let (address, forges, runtime) = (address.clone(), forges.clone(), tokio::runtime::Handle::current());
        let clones = Dirs { cache: lease.week.clone(), ..dirs.clone() };
        let work = move || {
            let repo = repo_for(&address.project, None, &forges, &clones)?;
            prepare(&Launch {
                pull: Some(address),
                rules_from: RulesFrom::DefaultBranch,
                posting: Posting::Unattended,
                audience: Audience::Ci,
                settings,
                forges,
                ..Launch::new(repo, config, dirs, runtime)
            })
        };
        let (done, prepared) = oneshot::channel();
        std::thread::spawn(move || {
            done.send(work()).ok();
            drop(turn);
        });
        prepared.await.ok()
    }
}
