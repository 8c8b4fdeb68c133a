//! Opens a saved session with the change, panel and plan that it had.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::budget::{Budget, Limits};
use super::call::Caller;
use super::equipment::Equipment;
use super::events::{Events, Past};
use super::order::Order;
use super::panel::{Panel, Seat};
use super::poster::Poster;
use super::prepare::{Beginning, Launch, Prepared, load_templates};
use super::reproducer::Reproducer;
use super::run::{Engine, Start};
use super::{Audience, SetupError};
use crate::config::{ProviderConfig, ProviderKind, Settings};
use crate::context::Rules;
use crate::git::{Change, Frozen};
use crate::providers::{Model, ModelError, Registry, Trust};
use crate::review::last_review::Inheritance;
use crate::review::posting::{PostError, Posting, Tie};
use crate::review::prompt::Brief;
use crate::review::prompt::listing::Piece;
use crate::review::{Event, Halt, Plan, Role, SeatId, SeatState, Stage, sessions};
use crate::store::SavedSession;
use crate::text::{Digest, secrets};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resume {
    /// Its id, or a start of it.
    pub session: String,
    /// As [`Command::Ask`](crate::review::Command::Ask), for a session that is no review.
    pub follow_up: Option<String>,
}

/// What a saved session is opened for. One that was held and never started is held again, if a dashboard opens it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// No model is called unless the user then asks one something.
    Read,
    /// Goes on if it was cut short.
    Finish,
    RetryAll,
    /// Other seats whose first pass failed stay as they are.
    RetrySeat(SeatId),
}

/// What a session's events leave out. Renaming a field breaks saved sessions.
#[derive(Serialize, Deserialize)]
pub struct Recipe {
    frozen: Frozen,
    settings: Settings,
    was_interactive: bool,
    seat_prompts: Vec<Option<String>>,
    /// The kind and address of each provider that only the command line named.
    servers: BTreeMap<String, (String, String)>,
    shards: Vec<Vec<Piece>>,
    subject: Digest,
    setup: Digest,
    inheritance: Inheritance,
    order: Order,
    ties: Vec<Tie>,
    trust: Trust,
}

impl Resume {
    pub(super) fn prepare(&self, launch: &Launch) -> Result<Prepared, SetupError> {
        let goes_on = self.follow_up.is_some() || launch.interactive;
        let mut prepared = reopen(launch, &self.session, if goes_on { Intent::RetryAll } else { Intent::Finish })?;
        if !prepared.plan.purpose.is_review() {
            (prepared.start.follow_up, prepared.start.interactive) = (self.follow_up.clone(), launch.interactive);
        }
        Ok(prepared)
    }
}

impl Recipe {
    pub fn of(engine: &Engine, start: &Start, launch: &Launch) -> Self {
        let masked = |text: &Option<String>| text.as_deref().map(|text| secrets::mask(text).into_owned());
        let servers = launch.config.providers.iter().filter(|(_, provider)| provider.key_is_optional);
        let servers = servers.filter_map(|(name, provider)| {
            Some((name.clone(), (provider.kind.name().to_owned(), provider.base_url.clone()?)))
        });
        Self {
            frozen: engine.caller.snapshot.freeze(&engine.caller.change),
            settings: Settings { instructions: masked(&engine.settings.instructions), ..engine.settings.clone() },
            was_interactive: launch.interactive,
            seat_prompts: engine.panel.seats.iter().map(|seat| masked(&seat.prompt)).collect(),
            servers: servers.collect(),
            shards: engine.shards.clone(),
            subject: engine.caller.subject.clone(),
            setup: engine.poster.setup.clone(),
            inheritance: start.inheritance.clone(),
            order: Order::of(launch),
            ties: start.ties.clone(),
            trust: engine.panel.trust,
        }
    }
}

fn with_servers(models: Registry, servers: BTreeMap<String, (String, String)>) -> Registry {
    servers.into_iter().fold(models, |models, (name, (kind, url))| {
        models.with_server(&name, ProviderConfig::at(&url, ProviderKind::built_in(&kind).unwrap_or_default()))
    })
}

/// Plans a new review of what a session was asked to read, as that code is now. Blocks.
pub fn review_again(launch: &Launch, session: &str) -> Result<Prepared, SetupError> {
    let Recipe { order, settings, servers, .. } = SavedSession::find(&launch.dirs.sessions(), session)?.recipe()?;
    let review = sessions::load(&launch.dirs, session)?;
    let launch = order.repeat(Path::new(&review.change.repository), launch)?;
    let launch = Launch { purpose: review.plan.purpose.clone(), ..launch };
    super::prepare(&Launch { settings, models: with_servers(launch.models, servers), ..launch })
}

/// Ends a review that a kill cut short as stopping it would have, so that it can be read without going on.
pub(super) fn wind_up(caller: &Caller) {
    let reached = caller.journal.read(|review| review.stage);
    caller.note_halt(Halt::Stopped);
    for stage in [Stage::Judged, Stage::Done].into_iter().filter(|stage| *stage > reached) {
        caller.journal.record(Event::StageEntered { stage });
    }
}

/// Opens a session by its id, or a start of it. Blocks.
pub fn reopen(launch: &Launch, session: &str, intent: Intent) -> Result<Prepared, SetupError> {
    let session = SavedSession::find(&launch.dirs.sessions(), session)?;
    let ((mut review, length), file) =
        session.reopen(|records| Ok((sessions::fold(&session, records)?, records.so_far())))?;
    let recipe: Recipe = session.recipe()?;
    if launch.posting == Posting::Unattended && review.pull.is_none() {
        return Err(PostError::NoPull.into());
    }
    let (change, snapshot) = recipe.frozen.thaw(Change::clone(&review.change), &session.folder)?;
    let (change, snapshot) = (Arc::new(change), Arc::new(snapshot));
    review.change = Arc::clone(&change);
    let past = Some(Past { records: session.records()?.take(length), change: Arc::clone(&change) });

    // The limits may be raised, since they may be why it was cut short. What it asks stays as it was.
    let (now, then) = (&launch.settings, recipe.settings);
    let settings = Settings {
        budget: now.budget.or(then.budget),
        max_tokens: now.max_tokens.or(then.max_tokens),
        max_steps: now.max_steps.max(then.max_steps),
        idle_timeout: now.idle_timeout.max(then.idle_timeout),
        turn_timeout: now.turn_timeout.max(then.turn_timeout),
        ..then
    };
    let goes_on = match intent {
        Intent::Read => review.is_held,
        Intent::Finish => review.halt.is_some() || review.stage != Stage::Done,
        Intent::RetryAll | Intent::RetrySeat(_) => true,
    };
    let reproduces = (now.reproduce && intent != Intent::Read) || (settings.reproduce && goes_on);
    let reproducer = Reproducer::new(&launch.config.sandbox, reproduces && review.plan.purpose.is_review())?;
    let benched = review.plan.seat_ids().filter_map(|seat| match (intent, review.seat_state(seat)) {
        (Intent::RetrySeat(retried), SeatState::Failed(failure)) if seat != retried => Some((seat, failure.clone())),
        _ => None,
    });
    let trust = if launch.audience == Audience::Ci { Trust::Unattended } else { recipe.trust };
    let models = with_servers(launch.models.clone(), recipe.servers).for_change(trust, &snapshot.repo.root);
    let equipment =
        Equipment::of(&Launch { purpose: review.plan.purpose.clone(), ..launch.clone() }, trust, &mut Vec::new());
    let panel = Panel { equipment, ..reseat(&review.plan, recipe.seat_prompts, models, trust, goes_on)? };
    let budget = Budget::new(Limits::of(&settings), panel.models().filter(|_| goes_on))?;
    let budget = launch.shared_budget.clone().unwrap_or(budget);
    let brief =
        Brief::new(load_templates(&launch.dirs)?, Rules::load(&snapshot, &change), Arc::clone(&change), &settings);

    let launch =
        Launch { settings: settings.clone(), reanalyze: false, purpose: review.plan.purpose.clone(), ..launch.clone() };
    let (caller, events) = Caller::new(budget, recipe.subject, (Arc::clone(&change), snapshot), &panel, &launch);
    let start = Start {
        began: Instant::now(),
        context: (!settings.skip_context).then(|| launch.config.context.clone()),
        lineage: None,
        inheritance: recipe.inheritance,
        ties: recipe.ties,
        interactive: recipe.was_interactive,
        audience: launch.audience,
        is_resumed: !review.is_held,
        is_held: review.is_held && launch.audience == Audience::Dashboard,
        benched: benched.collect(),
        follow_up: None,
    };
    let engine = Engine {
        caller,
        brief: Arc::new(brief),
        panel,
        plan: Arc::clone(&review.plan),
        shards: recipe.shards,
        reproducer,
        poster: Poster::new(&launch, recipe.setup, None),
        settings,
    };
    // Whatever it asked the user before it first started has been answered.
    let plan = Arc::new(Plan { needs_consent: false, new_recipients: Vec::new(), ..Plan::clone(&review.plan) });
    let beginning = Beginning::Saved { review: Box::new(review), file, goes_on };
    Ok(Prepared { change, plan, beginning, engine, start, events: Events { past, present: events } })
}

/// A review that has ended opens even if a model is no longer to be had. Only a chat with it then fails.
fn reseat(
    plan: &Plan,
    prompts: Vec<Option<String>>,
    mut models: Registry,
    trust: Trust,
    needs_them: bool,
) -> Result<Panel, ModelError> {
    let mut open = |label: &str| -> Result<Model, ModelError> {
        let mut model = models
            .model(label)
            .or_else(|error| if needs_them { Err(error) } else { Ok(Model::unavailable(label, &error)) })?;
        model.family =
            plan.seats.iter().find(|seat| seat.model == label).map_or(model.family, |seat| seat.family.clone());
        Ok(model)
    };
    let mut seats = Vec::new();
    for (seat, prompt) in plan.seats.iter().zip(prompts.into_iter().chain(std::iter::repeat(None))) {
        seats.push(Seat { name: seat.name.clone(), model: open(&seat.model)?, lens: seat.lens.clone(), prompt });
    }
    let mut role = |role: Role| {
        let labels = plan.roles.iter().filter(|planned| planned.role == role).flat_map(|planned| &planned.models);
        labels.map(|label| open(label)).collect::<Result<Vec<_>, _>>()
    };
    Ok(Panel {
        seats,
        analyzer: role(Role::Analyzer)?.pop(),
        verifiers: role(Role::Verifier)?,
        summarizer: role(Role::Summarizer)?.pop(),
        equipment: Equipment::default(),
        notes: Vec::new(),
        trust,
    })
}
