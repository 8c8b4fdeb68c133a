//! `magpie-tui sessions`: the saved reviews.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::args::{Format, OutputArgs};
use super::console::say;
use super::output::Output;
use crate::config::Dirs;
use crate::git::Repo;
use crate::review::Review;
use crate::review::sessions::{self, Listing, Summary};
use crate::store::{Cache, SavedSession};
use crate::text::{count, one_line};

/// `last`, and no id at all, mean the newest session of the repository that we are in.
pub fn load(dirs: &Dirs, id: Option<&str>) -> anyhow::Result<Review> {
    Ok(match id.filter(|id| *id != "last") {
        Some(id) => sessions::load(dirs, id)?,
        None => sessions::last(dirs, &Repo::discover(&std::env::current_dir()?)?.root)?,
    })
}

pub fn list(dirs: &Dirs, args: &OutputArgs, only: Option<&str>) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Row<'a> {
        id: &'a str,
        #[serde(flatten)]
        summary: Option<&'a Summary>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    }
    let (mut listings, mut output) = (sessions::list(dirs), Output::open_plain(args)?);
    listings
        .retain(|listing| only.is_none_or(|kind| listing.summary.as_ref().is_ok_and(|summary| summary.kind == kind)));
    let rows = listings.iter().map(|Listing { id, summary }| Row {
        id,
        summary: summary.as_ref().ok(),
        error: summary.as_ref().err().map(ToString::to_string),
    });
    match args.format() {
        Format::Json => output.json(&rows.collect::<Vec<_>>()),
        Format::Jsonl => rows.for_each(|row| output.json(&row)),
        _ if listings.is_empty() && only.is_some() => output.write("There are none yet.\n"),
        _ if listings.is_empty() => output.write("No sessions yet. Every review makes one.\n"),
        _ => {
            let lines: Vec<_> = listings.iter().map(columns).collect();
            let width = lines.iter().map(|[_, verdict, _]| verdict.len()).fold(10, usize::max);
            lines.iter().for_each(|[id, verdict, rest]| output.write(&format!("{id}  {verdict:width$}  {rest}\n")));
        }
    }
    Ok(output.close()?)
}

fn columns(Listing { id, summary }: &Listing) -> [String; 3] {
    let (verdict, rest) = match summary {
        Ok(Summary { repository, title, verdict, findings, undecided, is_held, .. }) => {
            let name = Path::new(repository).file_name().unwrap_or_default().to_string_lossy();
            let left = if *findings > 0 {
                format!(" · {undecided} of {} left to triage", count(*findings, "finding"))
            } else {
                String::new()
            };
            let unfinished = if *is_held { "NOT STARTED" } else { "CUT SHORT" };
            (verdict.map_or(unfinished.to_owned(), |verdict| verdict.to_string()), format!("{name} › {title}{left}"))
        }
        Err(error) => ("UNREADABLE".to_owned(), error.to_string()),
    };
    [one_line(id), verdict, one_line(&rest)]
}

pub fn export(dirs: &Dirs, id: Option<&str>, args: &OutputArgs) -> anyhow::Result<()> {
    let review = load(dirs, id)?;
    let mut output = Output::open_for(&review.plan.purpose, args)?;
    output.report(&review);
    Ok(output.close()?)
}

pub fn remove(dirs: &Dirs, ids: &[String]) -> anyhow::Result<()> {
    // All are looked up first, so that a slip in one removes none.
    let found = ids.iter().map(|id| SavedSession::find(&dirs.sessions(), id)).collect::<Result<Vec<_>, _>>()?;
    let removed =
        found.iter().try_for_each(|session| session.remove().map(|()| say(&format!("Removed {}.", session.id))));
    sessions::forget_removed(dirs);
    Ok(removed?)
}

pub fn prune(dirs: &Dirs, days: u32) {
    let line = SystemTime::now()
        .checked_sub(Duration::from_secs(u64::from(days) * 24 * 3600))
        .unwrap_or(SystemTime::UNIX_EPOCH);
    [dirs.finished_calls(), dirs.last_reviews()].map(Cache::at).iter().for_each(|cache| cache.prune(line));
    let is_old = |session: &SavedSession| session.touched().is_some_and(|touched| touched < line);
    let mut removed = 0;
    for session in SavedSession::all(&dirs.sessions()).into_iter().filter(is_old) {
        match session.remove() {
            Ok(()) => removed += 1,
            Err(error) => say(&format!("Kept: {error}.")),
        }
    }
    sessions::forget_removed(dirs);
    say(&format!("Removed {}, untouched for {}.", count(removed, "session"), count(days as usize, "day")));
}
