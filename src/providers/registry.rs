//! Turns the names that people write into models that can be called.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::family::{bare_name, family_of};
use super::{AgentError, ApiError, Limits, Provider, agents, api, mock};
use crate::config::{Config, Price, ProviderConfig, ProviderKind};
use crate::text::{Digest, nearest};

const MOCK: &str = "mock";
const DEFAULT_MAX_PARALLEL: u16 = 8;

#[derive(Clone)]
pub struct Model {
    /// As the user wrote it.
    pub label: String,
    /// As the service knows it.
    pub id: String,
    pub family: String,
    pub price: Option<Price>,
    pub limits: Limits,
    pub is_mock: bool,
    pub is_agent: bool,
    service: Service,
}

impl Model {
    /// The same for one model however it is reached, so that it cannot second itself.
    pub fn name(&self) -> String {
        bare_name(&self.id)
    }

    /// Tells this model's answers from those of any other, or of the same name on another server.
    pub fn identity(&self) -> Digest {
        Digest::of(&(&self.service.identity, &self.id))
    }

    pub fn provider(&self) -> &dyn Provider {
        &*self.service.provider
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

/// Opens each provider when it is first named, so that an unused one needs no key.
#[derive(Clone)]
pub struct Registry {
    config: Arc<Config>,
    services: BTreeMap<String, Service>,
}

impl Registry {
    pub fn new(config: Arc<Config>) -> Self {
        Self { config, services: BTreeMap::new() }
    }

    /// Adds a provider that no config can describe.
    pub fn with(mut self, name: &str, provider: Arc<dyn Provider>) -> Self {
        self.services.insert(name.to_owned(), Service::new((provider, Digest::of(&name)), DEFAULT_MAX_PARALLEL));
        self
    }

    /// What `label` names, without opening its provider.
    pub fn id_and_family(&self, label: &str) -> [String; 2] {
        let id = self.split(label).map_or(label, |(_, id)| id);
        [id.to_owned(), family_of(id)]
    }

    /// Reads `PROVIDER`, `PROVIDER:MODEL` or `PROVIDER/MODEL`.
    pub fn model(&mut self, label: &str) -> Result<Model, ModelError> {
        let config = Arc::clone(&self.config);
        let (name, id) = match self.split(label) {
            split if config.mock => (MOCK, split.map_or(label, |(_, id)| id)),
            Some(split) => split,
            None => {
                let names = config.providers.keys().map(String::as_str);
                return Err(ModelError::NoProvider {
                    label: label.to_owned(),
                    nearest: nearest(label, names).map(String::from),
                });
            }
        };
        let settings = config.providers.get(name).filter(|_| !config.mock);
        let is_mock = settings.map_or(name == MOCK, |settings| settings.kind == ProviderKind::Mock);
        if settings.is_some() && !is_mock && (id.is_empty() || label == name) {
            return Err(ModelError::NoModelId { provider: name.to_owned() });
        }
        let service = match self.services.entry(name.to_owned()) {
            Entry::Occupied(open) => open.get().clone(),
            Entry::Vacant(slot) => slot.insert(open(name, settings, &config)?).clone(),
        };
        let facts = config.models.get(label).or(config.models.get(id)).cloned().unwrap_or_default();
        let free = is_mock.then_some(Price { input: 0.0, output: 0.0, cached: None });
        Ok(Model {
            label: label.to_owned(),
            id: id.to_owned(),
            family: family_of(id),
            price: facts.price.or(free),
            limits: Limits { context: facts.context_tokens, output: facts.output_tokens },
            is_mock,
            is_agent: settings.is_some_and(|settings| settings.kind.is_agent()),
            service,
        })
    }

    fn split<'a>(&self, label: &'a str) -> Option<(&'a str, &'a str)> {
        let (name, id) = label.split_once([':', '/']).unwrap_or((label, label));
        (name == MOCK || self.services.contains_key(name) || self.config.providers.contains_key(name))
            .then_some((name, id))
    }
}

fn open(name: &str, settings: Option<&ProviderConfig>, config: &Config) -> Result<Service, ModelError> {
    let opened = match settings {
        Some(settings) if settings.kind.is_agent() => agents::open(name, settings, config)?,
        Some(settings) if settings.kind != ProviderKind::Mock => api::open(name, settings)?,
        _ => mock::from_env()?,
    };
    let max_parallel = settings.and_then(|settings| settings.max_parallel);
    Ok(Service::new(opened, max_parallel.map_or(DEFAULT_MAX_PARALLEL, u16::from)))
}

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("the model `{label}` names no provider of the config")]
    NoProvider { label: String, nearest: Option<String> },
    #[error("`{provider}` is a provider, not a model")]
    NoModelId { provider: String },
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error("{variable} cannot be used: {problem}")]
    BadMock { variable: &'static str, problem: String },
    #[error(transparent)]
    Agent(#[from] AgentError),
}

impl ModelError {
    pub fn hint(&self) -> String {
        match self {
            Self::NoProvider { nearest: Some(provider), .. } | Self::NoModelId { provider } => {
                format!("Write a model as PROVIDER:MODEL, such as `{provider}:MODEL`.")
            }
            Self::NoProvider { .. } => "Give its server with --base-url, or add it under [providers].".to_owned(),
            Self::Api(error) => error.hint(),
            Self::Agent(error) => error.hint(),
            Self::BadMock { variable, .. } => format!("Correct {variable}, or unset it."),
        }
    }
}
