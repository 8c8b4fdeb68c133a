//! Picks the project's docs that are nearest to a change.

use std::collections::HashSet;
use std::time::Instant;

use super::Doc;
use super::paths::{self, Neighbourhood};
use crate::config::{ContextSettings, PathPatterns};
use crate::git::{Change, Snapshot};

const MAX_DOCS: usize = 20;

pub fn nearest(change: &Change, snapshot: &Snapshot, settings: &ContextSettings, deadline: Instant) -> Vec<Doc> {
    let patterns = PathPatterns::new(&settings.docs)
        .inspect_err(|error| tracing::warn!(%error, "bad pattern in context.docs"))
        .unwrap_or_default();
    let topics = Topics::of(change.reviewable().map(|file| file.path.as_str()));
    let files = snapshot.files();
    let in_time = files.iter().take_while(|_| Instant::now() < deadline);
    let mut files: Vec<_> = in_time.filter(|file| patterns.matches(&file.path)).collect();
    files.sort_by_cached_key(|file| (!topics.cover(&file.path), topics.near.distance(&file.path)));
    let docs = files.into_iter().filter_map(|file| Some(Doc { path: file.path.clone(), bytes: snapshot.size(file)? }));
    docs.filter(|doc| doc.bytes <= settings.docs_max_kb.saturating_mul(1024)).take(MAX_DOCS).collect()
}

/// What some changed paths are about.
pub struct Topics<'a> {
    near: Neighbourhood<'a>,
    names: HashSet<&'a str>,
}

impl<'a> Topics<'a> {
    pub fn of(changed: impl Iterator<Item = &'a str>) -> Self {
        let changed: Vec<_> = changed.collect();
        let names = changed.iter().flat_map(|path| path.split('/')).map(paths::stem).collect();
        Self { near: Neighbourhood::around(changed), names }
    }

    /// Whether a doc lies in a folder above one of the paths, or is named after a part of one.
    pub fn cover(&self, doc: &str) -> bool {
        self.near.holds(paths::folder(doc)) || (paths::stem(doc) != "README" && self.names.contains(paths::stem(doc)))
    }
}
