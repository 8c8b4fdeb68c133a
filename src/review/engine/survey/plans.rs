//! Draws up the plan of a repository from its files' sizes alone.

use std::sync::Arc;

use super::features;
use crate::config::Settings;
use crate::context::Rules;
use crate::git::Change;
use crate::review::engine::panel::Panel;
use crate::review::engine::resume::{self, Intent};
use crate::review::engine::{Audience, Launch, Prepared, planner, shards};
use crate::review::prompt::listing::Piece;
use crate::review::survey::grouping::{Grouping, Proposal};
use crate::review::survey::{Batch, Extent, Feature, GroupedBy, Statistics, Survey, folders};
use crate::review::{Plan, Role, Stage, sessions};
use crate::store::Cache;
use crate::text::Digest;

/// About eight shards. A batch's conversations are held until its checks are over.
const BATCH_LINES: usize = 4_800;

/// The plan before any model is called: by the grouping that these files had last time, or else by folder.
pub fn first_plan(base: &Plan, launch: &Launch, change: &Change, panel: &Panel, rules: &Rules) -> Plan {
    let cached = (!launch.reanalyze)
        .then(|| Cache::at(launch.dirs.last_reviews()).get::<Proposal>(&features::cache_key(change))?.check(change));
    let (grouping, grouped_by) = match cached.flatten() {
        Some(grouping) => (grouping, GroupedBy::Model),
        None => {
            let features = folders::as_features(change).check(change).map_or(Vec::new(), |folders| folders.features);
            (Grouping { features, corrections: Vec::new() }, GroupedBy::Pending)
        }
    };
    let survey = Survey { request: launch.survey.clone(), statistics: Statistics::of(change), ..Survey::default() };
    let mut survey = survey.regrouped(grouping, grouped_by);
    if survey.choice.features.is_empty() && survey.request.extent != Extent::Overview {
        survey.choice.features = survey.feature_ids().collect();
    }
    let mut base = base.clone();
    base.roles.retain(|planned| survey.request.extent != Extent::Overview || planned.role == Role::Analyzer);
    let plan = draw(&base, survey, change, panel, rules, &launch.settings);
    Plan { needs_consent: plan.survey.as_ref().is_some_and(|survey| survey.is_costly), ..plan }
}

/// `base`, with the shards and the estimate of the survey's choice.
pub fn draw(
    base: &Plan,
    mut survey: Survey,
    change: &Change,
    panel: &Panel,
    rules: &Rules,
    settings: &Settings,
) -> Plan {
    let max_bytes = planner::max_shard_bytes(panel);
    let seats = Panel {
        seats: panel.seats.clone(),
        analyzer: None,
        verifiers: Vec::new(),
        summarizer: None,
        equipment: Default::default(),
        notes: Vec::new(),
        trust: panel.trust,
    };
    (survey.batches, survey.pieces) = Default::default();
    for (id, feature) in survey.feature_ids().zip(&mut survey.features) {
        let split = |files| shards::split(change, files, rules, None, max_bytes);
        let batches: Vec<_> = batches_of(feature, change).into_iter().map(split).collect();
        let alone = planner::plan(change, &seats, &batches.concat(), settings);
        (feature.runs, feature.estimate) = (alone.runs(), alone.estimate);
        for batch in batches.into_iter().filter(|_| survey.choice.features.contains(&id)) {
            let first = survey.pieces.len();
            survey.pieces.extend(batch);
            survey.batches.push(Batch { feature: id, shards: first..survey.pieces.len() });
        }
    }
    let Plan { shards, passes, mut estimate, needs_consent, .. } =
        planner::plan(change, panel, &survey.pieces, settings);
    if let Some(analyzer) = panel.analyzer.as_ref().filter(|_| !survey.features.is_empty()) {
        let calls = usize::from(survey.grouped_by == GroupedBy::Pending) + usize::from(shards.is_empty());
        estimate += (0..calls).map(|_| planner::outline_call(analyzer, survey.statistics.readable_files)).sum();
    }
    survey.is_costly = needs_consent;
    Plan { shards, passes, estimate, needs_consent: false, survey: Some(Arc::new(survey)), ..base.clone() }
}

/// A file is never spread over two batches, so all that is said of it is merged and checked together.
fn batches_of(feature: &Feature, change: &Change) -> Vec<Vec<Piece>> {
    let readable = feature.files.iter().filter(|file| change.files[**file].omission.is_none());
    let mut files: Vec<_> = readable.map(|file| Piece::whole(*file, &change.files[*file])).collect();
    files.sort_by_cached_key(|piece| shards::kinship(piece.path(change)));
    let (mut batches, mut lines): (Vec<Vec<Piece>>, _) = (Vec::new(), 0);
    for file in files {
        lines += file.rows.len();
        match batches.last_mut().filter(|_| lines <= BATCH_LINES) {
            Some(batch) => batch.push(file),
            None => {
                lines = file.rows.len();
                batches.push(vec![file]);
            }
        }
    }
    batches
}

/// The session that was last asked the same of the same code. If there is none, `session` will be that one.
///
/// A new session would reuse its readings but number their findings otherwise, and so pay for the cross-checks again.
pub fn earlier_session(launch: &Launch, asked: &Digest, session: &str) -> Option<Prepared> {
    if !launch.survey.goes_on {
        return None;
    }
    let Settings { fail_on, fail_fast, no_conclusion, no_converge, .. } = launch.settings;
    let roles = &launch.config.roles;
    let key = Digest::of(&(
        (asked, launch.repo.root.to_string_lossy(), &launch.survey),
        (fail_on, fail_fast, no_conclusion, no_converge),
        (&roles.analyzer, &roles.verifier, &roles.summarizer),
    ));
    let known = Cache::at(launch.dirs.last_reviews());
    let earlier = known.get::<String>(&key).filter(|_| !launch.reanalyze).filter(|id| {
        // Someone who comes back to the dashboard after a finished review wants to pick other features.
        launch.audience != Audience::Dashboard
            || sessions::load(&launch.dirs, id).is_ok_and(|review| review.halt.is_some() || review.stage != Stage::Done)
    });
    let reopened = earlier.and_then(|id| resume::reopen(launch, &id, Intent::RetryAll).ok());
    if reopened.is_none() {
        known.put(&key, &session);
    }
    reopened
}
