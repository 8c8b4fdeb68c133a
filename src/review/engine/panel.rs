//! Seats the models that the config, the depth and the repository ask for.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSetBuilder};

use super::equipment::Equipment;
use super::{Audience, Launch, SetupError, lenses};
use crate::config::{Depth, SeatConfig};
use crate::git::{Change, Target};
use crate::providers::{Model, ModelError, Trust};
use crate::text::Digest;

const MAX_SEATS: usize = 32;

#[derive(Clone)]
pub struct Seat {
    pub name: String,
    pub model: Model,
    pub lens: Option<String>,
    pub prompt: Option<String>,
}

impl Seat {
    pub fn digest(&self) -> Digest {
        Digest::of(&(&self.name, self.model.identity(), &self.lens, &self.prompt))
    }
}

pub struct Panel {
    pub seats: Vec<Seat>,
    pub analyzer: Option<Model>,
    /// The configured one, or else every model of the panel.
    pub verifiers: Vec<Model>,
    pub summarizer: Option<Model>,
    pub equipment: Equipment,
    pub notes: Vec<String>,
    /// What its agents and programs were placed for.
    pub trust: Trust,
}

impl Panel {
    pub fn seat(
        launch: &Launch,
        change: &Change,
        repo_model: Option<&str>,
        touches_risk_path: bool,
    ) -> Result<Self, SetupError> {
        let (settings, mut notes) = (&launch.settings, Vec::new());
        let depth = if launch.purpose.is_review() { settings.depth } else { Depth::Standard };
        let mut chosen = chosen_seats(launch)?;
        match repo_model {
            Some(model) if chosen.iter().any(|seat| seat.model == model) => {}
            Some(model) if settings.allowed_models.iter().any(|allowed| allowed == model) => {
                chosen.push(SeatConfig::new(model, model))
            }
            Some(model) => {
                notes.push(format!(".magpie.toml asks for the model `{model}`, which is not in your allowed_models."))
            }
            None => {}
        }
        if chosen.is_empty() {
            return Err(SetupError::NoSeats { config: launch.dirs.config_file.clone() });
        }

        let mut excluded = GlobSetBuilder::new();
        for glob in &settings.exclude {
            excluded.add(GlobBuilder::new(glob).case_insensitive(true).build()?);
        }
        let excluded = excluded.build()?;
        let roles = &launch.config.roles;
        let role_labels = [&roles.analyzer, &roles.verifier, &roles.summarizer].into_iter().flatten();
        let has_agent =
            chosen.iter().map(|seat| &seat.model).chain(role_labels).any(|label| launch.models.is_agent(label));
        let trust = match launch.audience {
            // Only a program to run makes it worth asking git.
            Audience::Dashboard | Audience::Headless
                if (has_agent || Equipment::is_configured(launch)) && is_own_work(launch, change) =>
            {
                Trust::OwnWork
            }
            Audience::Dashboard | Audience::Headless => Trust::OthersWork,
            Audience::Ci => Trust::Unattended,
        };
        let mut models = launch.models.clone().for_change(trust, &launch.repo.root);
        let mut admit = |who: &str, label: &str, family: Option<&str>| {
            let (id, own_family) = (models.id(label), models.family(label));
            if [label, id, family.unwrap_or(&own_family)].iter().any(|name| excluded.is_match(name)) {
                notes.push(format!("`exclude` rules out {label} for {who}."));
                return Ok(None);
            }
            match models.model(label) {
                Err(ModelError::NotConfined { why, hint }) => {
                    notes.push(format!("{why}. That rules out {label} for {who}. {hint}"));
                    Ok(None)
                }
                opened => opened.map(Some),
            }
        };

        let mut seats = Vec::new();
        for SeatConfig { name, model, family, lens, prompt } in chosen {
            let (who, is_discovered) = (format!("the seat {name}"), launch.config.seats.is_empty());
            let mut admitted = admit(&who, &model, family.as_deref())?;
            // Discovery passed over the same family's API for this agent.
            if admitted.is_none()
                && is_discovered
                && let Some(api) = launch.models.api_in_place_of(&model)
            {
                admitted = admit(&who, &api, None)?;
            }
            if let Some(mut model) = admitted {
                model.family = family.unwrap_or(model.family);
                seats.push(Seat { name, model, lens, prompt });
            }
        }
        let mut names = BTreeSet::new();
        let pool: Vec<_> =
            seats.iter().map(|seat| seat.model.clone()).filter(|model| names.insert(model.name.clone())).collect();
        let Some(first) = pool.first() else {
            return Err(SetupError::AllLeftOut { why: notes.join(" ") });
        };

        let has_roles = depth != Depth::Quick;
        let mut role = |who: &str, label: &Option<String>, is_wanted: bool, default: &[Model]| match label {
            _ if !is_wanted => Ok(Vec::new()),
            Some(label) => {
                admit(who, label, None).map(|model| model.map_or_else(|| default.to_vec(), |model| vec![model]))
            }
            None => Ok(default.to_vec()),
        };
        let first = std::slice::from_ref(first);
        let analyzer = role("the analyzer", &roles.analyzer, has_roles || change.is_whole_repository, first)?.pop();
        let verifiers = role("the verifier", &roles.verifier, has_roles, &pool)?;
        let summarizer = role("the summarizer", &roles.summarizer, has_roles && !settings.no_conclusion, first)?.pop();

        let lenses = match depth {
            Depth::Quick | Depth::Standard => Vec::new(),
            Depth::Deep => lenses::called_for(change, touches_risk_path),
            Depth::Panel => {
                let mut families = BTreeSet::new();
                let seconds =
                    seats.extract_if(.., |seat| seat.lens.is_none() && !families.insert(seat.model.family.clone()));
                notes.extend(seconds.map(|seat| format!("{} sits out: this depth seats each family once.", seat.name)));
                lenses::PERSONAS.to_vec()
            }
        };
        for (lens, model) in lenses.into_iter().zip(pool.iter().cycle()) {
            if seats.iter().all(|seat| seat.lens.as_deref() != Some(lens)) {
                let name =
                    if seats.iter().any(|seat| seat.name == lens) { format!("{lens} lens") } else { lens.to_owned() };
                seats.push(Seat { name, model: model.clone(), lens: Some(lens.to_owned()), prompt: None });
            }
        }
        if seats.len() > MAX_SEATS {
            return Err(SetupError::TooManySeats { seats: seats.len() });
        }
        let equipment = Equipment::of(launch, trust, &mut notes);
        let mut panel = Self { seats, analyzer, verifiers, summarizer, equipment, notes, trust };
        let places: BTreeSet<_> = panel.models().filter_map(|model| model.note.clone()).collect();
        panel.notes.extend(places);
        Ok(panel)
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.seats.iter().map(|seat| &seat.model).chain(&self.analyzer).chain(&self.verifiers).chain(&self.summarizer)
    }

    /// From another family than the author's where there is one, else another model.
    pub fn verifier_for(&self, author: &Model) -> Option<&Model> {
        self.verifiers.iter().min_by_key(|model| (model.family == author.family, model.name == author.name))
    }
}

fn is_own_work(launch: &Launch, change: &Change) -> bool {
    // Anyone can put the user's address on a commit of a pull request.
    launch.pull.is_none()
        && !matches!(launch.target, Target::Patch { .. })
        && launch.is_own_work.unwrap_or_else(|| launch.repo.is_own_work(change).unwrap_or(false))
}

fn chosen_seats(launch: &Launch) -> Result<Vec<SeatConfig>, SetupError> {
    let (all, wanted) = (launch.models.seats(), &launch.settings.reviewers);
    let mut names = BTreeSet::new();
    if let Some(seat) = all.iter().find(|seat| seat.name.trim().is_empty() || !names.insert(&seat.name)) {
        return Err(SetupError::BadSeatName { name: seat.name.clone() });
    }
    if let Some(name) = wanted.iter().find(|name| !all.is_empty() && !names.contains(name)) {
        return Err(SetupError::UnknownSeat { name: name.clone(), seats: names.into_iter().cloned().collect() });
    }
    Ok(all.iter().filter(|seat| wanted.is_empty() || wanted.contains(&seat.name)).cloned().collect())
}
