//! Gives shards to seats, and estimates the bill.

use std::collections::BTreeSet;

use super::linters;
use super::panel::{Panel, Seat};
use super::shards::SHARD_BYTES;
use crate::config::{Depth, Settings};
use crate::git::Change;
use crate::providers::{BYTES_PER_TOKEN, Model, Usage};
use crate::review::prompt::listing::Piece;
use crate::review::prompt::repository::MAX_OUTLINE_BYTES;
use crate::review::{Plan, PlannedRole, PlannedSeat, Role, SeatId, Shard};

/// Rough sizes in bytes, for the estimate alone.
const PROMPT_OVERHEAD: usize = 5_000;
const REVIEW_REPLY: usize = 6_000;
const SHORT_REPLY: usize = 2_000;

/// The diff gets half of the smallest known context. The rest is for prompts, tools and replies.
pub fn max_shard_bytes(panel: &Panel) -> usize {
    let contexts = panel.seats.iter().filter_map(|seat| seat.model.limits.context);
    contexts
        .map(|tokens| (tokens.get() as usize).saturating_mul(BYTES_PER_TOKEN) / 2)
        .fold(SHARD_BYTES, usize::min)
        .max(2_000)
}

pub fn plan(change: &Change, panel: &Panel, shards: &[Vec<Piece>], settings: &Settings) -> Plan {
    let mut notes = panel.notes.clone();
    let families = settings.families.filter(|_| settings.depth != Depth::Panel).map(usize::from);
    let planned: Vec<_> = (shards.iter().enumerate())
        .map(|(index, pieces)| Shard {
            paths: paths_of(change, pieces),
            changed_lines: pieces.iter().map(|piece| piece.changed_lines(change)).sum(),
            readers: readers(&panel.seats, index, families),
        })
        .collect();
    if let Some(wanted) = families.filter(|wanted| *wanted > families_of(&panel.seats).len()) {
        notes
            .push(format!("`families` asks for {wanted}, but the panel has only {}.", families_of(&panel.seats).len()));
    }
    if let Some(wanted) = settings.shards.filter(|wanted| !shards.is_empty() && wanted.get() > shards.len()) {
        notes.push(format!("`shards` asks for {wanted}, but there are files for only {}.", shards.len()));
    }

    let checks = matches!(settings.depth, Depth::Standard | Depth::Deep)
        && !settings.no_cross_check
        && settings.rounds.get() > 1;
    let passes = if checks && planned.iter().any(|shard| shard.readers.len() > 1) { 2 } else { 1 };
    let roles = [
        (Role::Analyzer, panel.analyzer.as_slice()),
        (Role::Verifier, panel.verifiers.as_slice()),
        (Role::Summarizer, panel.summarizer.as_slice()),
    ];
    let roles: Vec<_> = roles.into_iter().filter(|(_, models)| !models.is_empty() && !shards.is_empty()).collect();

    let sizes: Vec<usize> = shards.iter().map(|pieces| pieces.iter().map(|piece| piece.bytes(change)).sum()).collect();
    let call = |model: &Model, input, output| Usage::estimated(PROMPT_OVERHEAD + input, output).priced(model.price);
    let readings = planned
        .iter()
        .zip(&sizes)
        .flat_map(|(shard, bytes)| shard.readers.iter().map(move |seat| (&panel.seats[seat.0].model, *bytes)));
    let by_seats = readings.flat_map(|(model, bytes)| {
        [call(model, bytes, REVIEW_REPLY), call(model, bytes + 2 * REVIEW_REPLY, SHORT_REPLY)].into_iter().take(passes)
    });
    let by_roles = roles.iter().map(|(role, models)| {
        call(&models[0], if *role == Role::Analyzer { sizes[0] } else { REVIEW_REPLY }, SHORT_REPLY)
    });

    let describe = |seat: &Seat| PlannedSeat {
        name: seat.name.clone(),
        model: seat.model.label.clone(),
        family: seat.model.family.clone(),
        lens: seat.lens.clone(),
    };
    let mut plan = Plan {
        depth: settings.depth,
        seats: panel.seats.iter().map(describe).collect(),
        estimate: by_seats.chain(by_roles).sum(),
        roles: roles
            .iter()
            .map(|(role, models)| PlannedRole {
                role: *role,
                models: models.iter().map(|model| model.label.clone()).collect(),
            })
            .collect(),
        linters: linters::planned(&panel.equipment),
        shards: planned,
        passes,
        notes,
        ..Plan::default()
    };
    // One model with no price must not hide what the others are known to cost.
    let priced_readings = plan.shards.iter().zip(&sizes).flat_map(|(shard, bytes)| {
        shard.readers.iter().filter_map(|seat| call(&panel.seats[seat.0].model, *bytes, REVIEW_REPLY).cost_usd)
    });
    let known_usd = plan.estimate.cost_usd.unwrap_or_else(|| priced_readings.sum::<f64>() * passes as f64);
    plan.needs_consent = plan.runs() > settings.confirm_above_runs || known_usd > settings.confirm_above_usd;
    plan
}

/// A call that is shown the outline of a repository of this many files.
pub fn outline_call(model: &Model, files: usize) -> Usage {
    Usage::estimated(PROMPT_OVERHEAD + MAX_OUTLINE_BYTES.min(files * 20), REVIEW_REPLY).priced(model.price)
}

pub fn paths_of(change: &Change, pieces: &[Piece]) -> Vec<String> {
    let mut paths: Vec<_> = pieces.iter().map(|piece| piece.path(change).to_owned()).collect();
    paths.dedup();
    paths
}

/// Takes off the panel the seats that `families` gives nothing to read, so that none looks as if it had finished.
pub fn release_idle_seats(panel: &mut Panel, shards: usize, settings: &Settings) {
    let Some(families) = settings.families.filter(|_| settings.depth != Depth::Panel && shards > 0) else {
        return;
    };
    let busy: BTreeSet<_> = (0..shards).flat_map(|shard| readers(&panel.seats, shard, Some(families.get()))).collect();
    let mut ids = (0..).map(SeatId);
    let idle = panel.seats.extract_if(.., |_| ids.next().is_some_and(|id| !busy.contains(&id)));
    panel.notes.extend(idle.map(|seat| format!("{} sits out: `families` is {families}.", seat.name)));
}

/// The seats without a lens, by family, in the config's order.
fn families_of(seats: &[Seat]) -> Vec<Vec<SeatId>> {
    let mut families: Vec<Vec<SeatId>> = Vec::new();
    for (index, seat) in seats.iter().enumerate().filter(|(_, seat)| seat.lens.is_none()) {
        match families.iter_mut().find(|family| seats[family[0].0].model.family == seat.model.family) {
            Some(family) => family.push(SeatId(index)),
            None => families.push(vec![SeatId(index)]),
        }
    }
    families
}

/// Families take turns from shard to shard, and so do the seats of a family. A lens reads every shard.
fn readers(seats: &[Seat], shard: usize, families_each: Option<usize>) -> Vec<SeatId> {
    let all = (0..seats.len()).map(SeatId);
    let Some(each) = families_each else {
        return all.collect();
    };
    let families = families_of(seats);
    let each = each.min(families.len());
    let in_turn = (shard * each..(shard + 1) * each).map(|turn| {
        let family = &families[turn % families.len()];
        family[turn / families.len() % family.len()]
    });
    in_turn.chain(all.filter(|seat| seats[seat.0].lens.is_some())).collect::<BTreeSet<_>>().into_iter().collect()
}
