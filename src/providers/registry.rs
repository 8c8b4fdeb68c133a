//! Turns the names that people write into models that can be called.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use secrecy::ExposeSecret;
use tokio::sync::Semaphore;

use super::agents::Placement;
use super::family::{bare_name, family_of};
use super::names::{self, Named};
use super::{
    Beat, Confinement, Limits, ModelError, Provider, ProviderError, Scripted, Trust, agents, api, catalog, discovery,
    mock,
};
use crate::config::{Config, Price, ProviderConfig, ProviderKind, SeatConfig};
use crate::sandbox::{Sandbox, SandboxError};
use crate::text::{Digest, secrets};

const DEFAULT_MAX_PARALLEL: u16 = 8;
/// Each agent is a process of some hundreds of megabytes.
const DEFAULT_MAX_AGENTS: u16 = 4;

#[derive(Clone)]
pub struct Model {
    /// As the user wrote it.
    pub label: String,
    /// As the service knows it. Empty for an agent's own default.
    pub id: String,
    /// The same for one model however it is reached, so that it cannot second itself.
    pub name: String,
    pub family: String,
    pub price: Option<Price>,
    pub limits: Limits,
    /// Who gets the code.
    pub recipient: String,
    pub is_mock: bool,
    pub is_agent: bool,
    /// For an agent that runs in the sandbox.
    pub confinement: Option<Arc<Confinement>>,
    /// Where an agent runs and why, if the user should know.
    pub note: Option<String>,
    service: Service,
}

impl Model {
    /// Stands in for a model that cannot be opened, and fails with that reason if it is called.
    pub fn unavailable(label: &str, error: &ModelError) -> Self {
        let failure = ProviderError::Unavailable { reason: error.to_string(), hint: error.hint() };
        let provider = Arc::new(Scripted::new(move |_| vec![Beat::Fail(failure.clone())]));
        let [label, id, name, family, recipient] = [label; 5].map(String::from);
        let service = Service::new((provider, Digest::of(&label)), DEFAULT_MAX_PARALLEL);
        Self {
            label,
            id,
            name,
            family,
            price: None,
            limits: Limits::default(),
            recipient,
            is_mock: false,
            is_agent: false,
            confinement: None,
            note: None,
            service,
        }
    }

    /// Tells this model's answers from those of any other, or of the same name on another server.
    pub fn identity(&self) -> Digest {
        Digest::of(&(&self.service.identity, &self.id))
    }

    pub fn provider(&self) -> &dyn Provider {
        &*self.service.provider
    }

    pub fn shares_provider_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.service.permits, &other.service.permits)
    }

    pub fn max_parallel(&self) -> usize {
        self.service.max_parallel.into()
    }

    /// One for each call that the provider may have under way.
    pub fn permits(&self) -> &Semaphore {
        &self.service.permits
    }
}

#[derive(Clone)]
struct Service {
    provider: Arc<dyn Provider>,
    permits: Arc<Semaphore>,
    max_parallel: u16,
    identity: Digest,
}

impl Service {
    fn new((provider, identity): (Arc<dyn Provider>, Digest), max_parallel: u16) -> Self {
        Self { provider, permits: Arc::new(Semaphore::new(max_parallel.into())), max_parallel, identity }
    }
}

/// Many services' keys have no format, and one that is in the code must not reach another service or a comment.
fn keep_key_secret(provider: &ProviderConfig) {
    let Some(key) = provider.key("").value else { return };
    // Local servers are given words such as `not-needed`.
    if key.expose_secret().len() >= 20 && key.expose_secret().contains(|c: char| c.is_ascii_digit()) {
        secrets::remember(key.expose_secret());
    }
}

/// Opens each provider when it is first named, so that an unused one needs no key.
#[derive(Clone)]
pub struct Registry {
    config: Arc<Config>,
    services: BTreeMap<String, Service>,
    discovered: Arc<OnceLock<Vec<SeatConfig>>>,
    sandbox: Arc<OnceLock<Result<Sandbox, SandboxError>>>,
    trust: Trust,
    repository: PathBuf,
}

impl Registry {
    pub fn new(config: Arc<Config>) -> Self {
        let built_in = ProviderKind::BUILT_IN.map(|(_, kind)| ProviderConfig::of_kind(kind));
        config.providers.values().chain(&built_in).for_each(keep_key_secret);
        let (services, discovered, sandbox, trust, repository) = Default::default();
        Self { config, services, discovered, sandbox, trust, repository }
    }

    /// Its agents will be placed for such a change to this repository. Until then, as for the user's own work.
    pub fn for_change(self, trust: Trust, repository: &Path) -> Self {
        Self { trust, repository: repository.to_owned(), ..self }
    }

    /// Adds a provider that no config can describe.
    pub fn with(mut self, name: &str, provider: Arc<dyn Provider>) -> Self {
        let entry = ProviderConfig::of_kind(ProviderKind::OpenaiCompatible);
        Arc::make_mut(&mut self.config).providers.insert(name.to_owned(), entry);
        self.services.insert(name.to_owned(), Service::new((provider, Digest::of(&name)), DEFAULT_MAX_PARALLEL));
        self
    }

    /// Adds a server that the command line named in an earlier run, unless this one names it too.
    pub fn with_server(mut self, name: &str, server: ProviderConfig) -> Self {
        keep_key_secret(&server);
        if !self.config.providers.get(name).is_some_and(|entry| entry.key_is_optional) {
            Arc::make_mut(&mut self.config).providers.insert(name.to_owned(), server);
        }
        self
    }

    /// The config's seats, or if it has none those that can be discovered, which blocks the first time.
    pub fn seats(&self) -> &[SeatConfig] {
        if self.config.seats.is_empty() { self.discovered() } else { &self.config.seats }
    }

    pub fn discovered(&self) -> &[SeatConfig] {
        self.discovered.get_or_init(|| discovery::discover(&mut self.clone()))
    }

    pub(super) fn read<'a>(&self, label: &'a str) -> Result<Named<'a>, ModelError> {
        names::read(label, &self.config)
    }

    /// Whether `label` names a model, whatever is installed or set here.
    pub fn check_name(&self, label: &str) -> Result<(), ModelError> {
        if self.config.mock { Ok(()) } else { self.read(label).map(drop) }
    }

    /// The model's id, or for an agent's own default the agent's name.
    pub fn id<'a>(&self, label: &'a str) -> &'a str {
        match self.read(label) {
            Ok(Named { id: "", settings, .. }) if settings.kind.program().is_some() => settings.kind.name(),
            Ok(Named { id: "", .. }) | Err(_) => label,
            Ok(named) => named.id,
        }
    }

    pub fn is_agent(&self, label: &str) -> bool {
        self.read(label).is_ok_and(|named| named.settings.kind.is_agent())
    }

    pub fn family(&self, label: &str) -> String {
        family_of(self.id(label))
    }

    /// Probed once, which blocks.
    pub fn sandbox(&self) -> &Result<Sandbox, SandboxError> {
        self.sandbox.get_or_init(|| Sandbox::probe(&self.config.sandbox))
    }

    pub fn model(&mut self, label: &str) -> Result<Model, ModelError> {
        let named = match self.read(label) {
            named if self.config.mock => Named { id: named.map_or(label, |named| named.id), ..self.read("mock")? },
            named => named?,
        };
        let kind = named.settings.kind;
        let (is_mock, is_agent) = (self.config.mock || kind == ProviderKind::Mock, kind.is_agent());
        let Placement { confinement, note } = match is_agent && !is_mock {
            true => agents::place(&named, self.trust, &self.repository, || self.sandbox())?,
            false => Placement::default(),
        };
        let Named { provider, settings, id } = named;
        let (server, id) = confinement.as_ref().map_or((&settings, id), |held| (&held.server, &held.upstream.model));
        let service = match self.services.entry(provider.clone()) {
            Entry::Occupied(open) => open.get().clone(),
            Entry::Vacant(slot) => {
                let opened = match (is_mock, is_agent) {
                    (true, _) => mock::from_env()?,
                    (_, true) => agents::open(&provider, &settings, &self.config)?,
                    _ => api::open(&provider, &settings)?,
                };
                let usual = if is_agent { DEFAULT_MAX_AGENTS } else { DEFAULT_MAX_PARALLEL };
                slot.insert(Service::new(opened, settings.max_parallel.map_or(usual, u16::from))).clone()
            }
        };
        let stated = self.config.models.get(label).or(self.config.models.get(id)).cloned().unwrap_or_default();
        let listed = catalog::facts(server.kind, id);
        let is_free = is_mock || (settings.kind == ProviderKind::Ollama && !id.ends_with("cloud"));
        Ok(Model {
            label: label.to_owned(),
            id: id.to_owned(),
            name: bare_name(if confinement.is_some() { id } else { self.id(label) }),
            family: self.family(label),
            price: stated.price.or(listed.price).or(is_free.then_some(Price { input: 0.0, output: 0.0, cached: None })),
            limits: Limits {
                context: stated.context_tokens.or(listed.context_tokens),
                output: stated.output_tokens.or(listed.output_tokens),
            },
            recipient: discovery::recipient(&provider, server),
            is_mock,
            is_agent,
            confinement: confinement.map(Arc::new),
            note,
            service,
        })
    }
}
