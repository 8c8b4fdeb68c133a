//! Everything that happens before a model is called, so that whatever is wrong is known before anything is paid for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::mpsc::{self, UnboundedSender};

use super::budget::{Budget, Limits};
use super::call::Caller;
use super::events::Events;
use super::lineage::Lineage;
use super::panel::{Panel, Seat};
use super::poster::Poster;
use super::pull::OpenPull;
use super::reproducer::Reproducer;
use super::resume::{self, Recipe, Resume};
use super::run::{Engine, Start};
use super::{SetupError, consent, planner, purposes, shards, survey};
use crate::config::{Config, Dirs, RepoConfig, Settings};
use crate::context::Rules;
use crate::forge::{Forges, PullAddress};
use crate::git::{self, Change, ObjectId, Repo, Target};
use crate::providers::Registry;
use crate::review::last_review::LastReview;
use crate::review::posting::{PostError, Posting};
use crate::review::prompt::listing::Piece;
use crate::review::prompt::{Brief, Templates};
use crate::review::purpose::Purpose;
use crate::review::quotes::Code;
use crate::review::survey::SurveyRequest;
use crate::review::{Command, Event, Plan, Review};
use crate::store::{Agreements, NewSession, SessionFile};
use crate::text::{Digest, count};

/// What to review, and with whom.
#[derive(Clone)]
pub struct Launch {
    pub purpose: Purpose,
    pub repo: Repo,
    pub target: Target,
    pub config: Arc<Config>,
    /// The config's defaults, with the user's choices for this review laid over them.
    pub settings: Settings,
    pub models: Registry,
    pub dirs: Dirs,
    /// The seats wait for the analyzer and for the user's questions.
    pub interactive: bool,
    /// Nothing of an earlier review is reused.
    pub reanalyze: bool,
    pub audience: Audience,
    /// Opens a saved session instead of `target`.
    pub resume: Option<Resume>,
    /// Fetches and reviews a pull request instead of `target`. [`repo_for`](super::repo_for) gives the `repo` for it.
    pub pull: Option<PullAddress>,
    /// Counts only for [`Target::Repository`].
    pub survey: SurveyRequest,
    pub rules_from: RulesFrom,
    pub trial_rules: TrialRules,
    /// Where more is known of who wrote the change than its commits' addresses tell.
    pub is_own_work: Option<bool>,
    /// Shared with other reviews, in place of the limits in `settings`.
    pub shared_budget: Option<Budget>,
    pub forges: Forges,
    pub posting: Posting,
    /// Where a forge is asked while the review is prepared.
    pub runtime: tokio::runtime::Handle,
}

impl Launch {
    /// A fresh headless review of the likeliest change, by the config's panel and defaults, that posts nothing.
    pub fn new(repo: Repo, config: Arc<Config>, dirs: Dirs, runtime: tokio::runtime::Handle) -> Self {
        Self {
            purpose: Purpose::Review,
            repo,
            target: Target::Likeliest,
            settings: config.defaults.clone(),
            models: Registry::new(Arc::clone(&config)),
            forges: Forges::new(&config, None, None),
            config,
            dirs,
            interactive: false,
            reanalyze: false,
            audience: Audience::Headless,
            resume: None,
            pull: None,
            survey: SurveyRequest::default(),
            rules_from: RulesFrom::default(),
            trial_rules: TrialRules::default(),
            is_own_work: None,
            shared_budget: None,
            posting: Posting::Off,
            runtime,
        }
    }
}

/// Rules to try on a past change. A session that is reopened does not have the settings.
#[derive(Debug, Clone, Default)]
pub struct TrialRules {
    /// The commit whose rule files stand in for the base's.
    pub commit: Option<ObjectId>,
    /// Its `guidance` and `risks` stand in for those of `.magpie.toml`.
    pub settings: Option<RepoConfig>,
}

/// Whose `.magpie.toml` and other rule files judge a pull request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RulesFrom {
    #[default]
    MergeBase,
    /// An author chooses the merge base, and could choose one that predates a rule.
    DefaultBranch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Dashboard,
    /// Someone waits for the process to end.
    Headless,
    /// Headless, with nobody to ask.
    Ci,
}

/// A review that is ready to start. Dropping it leaves nothing behind.
pub struct Prepared {
    pub change: Arc<Change>,
    pub plan: Arc<Plan>,
    pub(super) beginning: Beginning,
    pub(super) engine: Engine,
    pub(super) start: Start,
    pub(super) events: Events,
}

pub(super) enum Beginning {
    New { session: NewSession, launch: Box<Launch> },
    Saved { review: Box<Review>, file: SessionFile, goes_on: bool },
}

/// Dropping `commands` stops the review. `events` ends once everything is saved.
pub struct Handle {
    pub commands: UnboundedSender<Command>,
    pub events: Events,
}

/// Freezes the change and plans its review. Blocks.
pub fn prepare(launch: &Launch) -> Result<Prepared, SetupError> {
    if let Some(wanted) = &launch.resume {
        return wanted.prepare(launch);
    }
    let reproducer = Reproducer::new(&launch.config.sandbox, launch.settings.reproduce && launch.purpose.is_review())?;
    let mut pull = launch.pull.as_ref().map(|address| OpenPull::open(launch, address)).transpose()?;
    if pull.is_none() && launch.posting == Posting::Unattended {
        return Err(PostError::NoPull.into());
    }
    let (began, settings, dirs) = (Instant::now(), &launch.settings, &launch.dirs);
    let session =
        NewSession::create(&dirs.sessions()).map_err(|cause| SetupError::Session { folder: dirs.sessions(), cause })?;
    let target = pull.as_ref().map_or(&launch.target, |pull| &pull.target);
    let rules_commit = launch.trial_rules.commit.or(pull.as_ref().and_then(|pull| pull.rules));
    let (mut change, mut snapshot) = git::collect_under(&launch.repo, target, rules_commit, session.folder())?;
    if let Some(RepoConfig { guidance, risks, .. }) = launch.trial_rules.settings.clone() {
        (snapshot.rules.guidance, snapshot.rules.risks) = (guidance, risks);
    }
    pull.iter_mut().for_each(|pull| pull.describe(&mut change));
    let purpose = purposes::settle(launch, pull.as_ref(), &mut change);
    let rules = Rules::load(&snapshot, &change);
    let templates = load_templates(dirs)?;
    let mut notes = templates.notes.clone();
    change.notes.extend(rules.notes());
    let touches_risk_path = change.files.iter().any(|file| rules.is_risky(&file.path));
    let mut panel = Panel::seat(launch, &change, snapshot.rules.model.as_deref(), touches_risk_path)?;
    purposes::seat(&purpose, &mut panel);
    if panel.seats.iter().any(|seat| seat.model.is_mock) {
        change.notes.push(Review::MOCK_NOTE.to_owned());
    }
    let (change, snapshot) = (Arc::new(change), Arc::new(snapshot));
    let brief = Brief::new(templates, rules, Arc::clone(&change), settings);

    let reviewable = change.files.iter().enumerate().filter(|(_, file)| file.omission.is_none() && purpose.is_review());
    let files: Vec<_> = reviewable.map(|(index, file)| Piece::whole(index, file)).collect();
    let max_bytes = planner::max_shard_bytes(&panel);
    let split = |files| shards::split(&change, files, &brief.rules, settings.shards, max_bytes);
    let mut shards = split(files.clone());
    planner::release_idle_seats(&mut panel, shards.len(), settings);

    let around = (!settings.skip_context).then_some(&launch.config.context);
    let asked = Digest::of(&(brief.digest(), around, panel.equipment.digest()));
    let seats: Vec<_> = panel.seats.iter().map(Seat::digest).collect();
    let setup =
        Digest::of(&(&asked, seats, settings.depth, settings.families, settings.no_cross_check, settings.rounds));
    let diffs: Vec<_> = change.files.iter().map(|file| (file.digest(), file.omission)).collect();
    let state = Digest::of(&(snapshot.trees(), diffs));
    if change.is_whole_repository
        && let Some(earlier) = survey::earlier_session(launch, &Digest::of(&(&setup, &state)), &session.id())
    {
        return Ok(earlier);
    }
    let lineage = Lineage::of(launch, pull.as_ref().map(|pull| &pull.ledger), &change, &setup, &state);
    let (code, earlier) =
        (Code { change: &change, snapshot: &snapshot }, lineage.as_ref().and_then(|lineage| lineage.earlier.as_ref()));
    let inheritance = earlier.map(|earlier| earlier.inheritance(&code)).unwrap_or_default();
    let ties = pull.as_ref().map(|pull| pull.ledger.all_ties(&code)).unwrap_or_default();
    if !inheritance.kept.is_empty() {
        shards = split(files.into_iter().filter(|file| !inheritance.kept.contains(file.path(&change))).collect());
        let kept = count(inheritance.kept.len(), "file");
        notes.push(format!(
            "The last review stands for {kept} that no edit since bears on. --reanalyze reads everything again."
        ));
    }

    let mut plan = planner::plan(&change, &panel, &shards, settings);
    plan.kept = inheritance.kept.iter().cloned().collect();
    plan.earlier = earlier.map(LastReview::open_findings);
    plan.pull = pull.as_ref().map(|pull| Arc::clone(&pull.pull));
    plan.rule_files = if purpose.is_review() { brief.rules.files() } else { Vec::new() };
    plan.purpose = purpose;
    purposes::plan(&mut plan, &change, &panel, settings);
    if change.is_whole_repository {
        plan = survey::first_plan(&plan, launch, &change, &panel, &brief.rules);
    }
    plan.notes.extend(notes);
    let settings = consent::settle(&mut plan, launch, &panel);
    if change.is_whole_repository {
        // Its cost is put to the user once they have chosen what to read, and its shards are in the plan.
        (plan.needs_consent, shards) = (false, Vec::new());
    }
    let budget = Budget::new(Limits::of(&settings), panel.models())?;

    let (caller, events) = Caller::new(
        launch.shared_budget.clone().unwrap_or(budget),
        Digest::of(&(asked, change.base, state)),
        (Arc::clone(&change), snapshot),
        &panel,
        launch,
    );
    let plan = Arc::new(plan);
    let context = (!settings.skip_context).then(|| launch.config.context.clone());
    let poster = Poster::new(launch, setup, pull);
    let engine =
        Engine { caller, brief: Arc::new(brief), panel, plan: Arc::clone(&plan), shards, settings, poster, reproducer };
    let start = Start {
        began,
        context,
        lineage,
        inheritance,
        ties,
        interactive: launch.interactive,
        audience: launch.audience,
        is_resumed: false,
        is_held: false,
        benched: BTreeMap::new(),
        follow_up: None,
    };
    Ok(Prepared {
        change,
        plan,
        beginning: Beginning::New { session, launch: Box::new(launch.clone()) },
        engine,
        start,
        events: Events { past: None, present: events },
    })
}

pub(super) fn load_templates(dirs: &Dirs) -> Result<Templates, SetupError> {
    Templates::load(&dirs.prompts()).map_err(|(path, cause)| SetupError::Prompt { path, cause })
}

impl Prepared {
    /// Once started it obeys commands, chat among them, but begins no stage until [`Command::Proceed`].
    pub fn held(mut self) -> Self {
        self.start.is_held = true;
        self
    }

    pub fn start(self, runtime: &tokio::runtime::Handle) -> Handle {
        let Self { change, plan, beginning, engine, start, events } = self;
        let (commands, inbox) = mpsc::unbounded_channel();
        runtime.spawn(async move {
            let (journal, audience) = (&engine.caller.journal, start.audience);
            let has_work = match beginning {
                Beginning::New { session, launch } => {
                    let agreements = Agreements::new(&launch.dirs);
                    if let Err(error) = plan.new_recipients.iter().try_for_each(|recipient| agreements.add(recipient)) {
                        tracing::warn!(%error, "cannot remember an agreement, so it will be asked for again");
                    }
                    let started =
                        Event::ReviewStarted { session: session.id(), fail_on: engine.settings.fail_on, change, plan };
                    journal.begin(session.begin(&Recipe::of(&engine, &start, &launch)), started);
                    true
                }
                Beginning::Saved { review, file, goes_on } => {
                    journal.reopen(*review, file);
                    if goes_on {
                        journal.record(Event::ReviewResumed);
                    } else {
                        resume::wind_up(&engine.caller);
                    }
                    goes_on
                }
            };
            engine.run(has_work.then_some(start), audience, inbox).await;
        });
        Handle { commands, events }
    }
}
