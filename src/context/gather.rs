//! Runs the steps side by side, and keeps what they have found when time is up.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::callers::{self, Trails};
use super::{Context, Doc, RelatedCommit, docs, history, impact, trail};
use crate::config::ContextSettings;
use crate::git::{Change, Snapshot};

const TIME_TO_SUM_UP: Duration = Duration::from_millis(5);

/// A step's last word.
enum Outcome {
    Callers { is_whole: bool },
    History { commits: Vec<RelatedCommit>, pull_requests: Vec<u64> },
    Docs(Vec<Doc>),
}

type Step = fn(&Change, &Snapshot, &ContextSettings, Instant, &Trails) -> Outcome;

const STEPS: [Step; 3] = [
    |change, snapshot, settings, deadline, trails| Outcome::Callers {
        is_whole: callers::search(change, snapshot, settings, deadline, trails),
    },
    |change, snapshot, settings, deadline, _| {
        let (commits, pull_requests) = history::related(change, snapshot, settings, deadline);
        Outcome::History { commits, pull_requests }
    },
    |change, snapshot, settings, deadline, _| Outcome::Docs(docs::nearest(change, snapshot, settings, deadline)),
];

/// Returns by `deadline` with whatever is ready. The steps watch the same deadline, and stop by themselves.
pub fn gather(
    change: &Arc<Change>,
    snapshot: &Arc<Snapshot>,
    settings: &ContextSettings,
    deadline: Instant,
) -> Context {
    let deadline = deadline.checked_sub(TIME_TO_SUM_UP).unwrap_or(deadline);
    let trails = Arc::new(Trails::default());
    let (sender, outcomes) = mpsc::channel();
    for step in STEPS {
        let (change, snapshot, settings) = (Arc::clone(change), Arc::clone(snapshot), settings.clone());
        let (trails, sender) = (Arc::clone(&trails), sender.clone());
        thread::spawn(move || sender.send(step(&change, &snapshot, &settings, deadline, &trails)).ok());
    }
    drop(sender);

    let mut context = Context { languages: languages(change), ..Context::default() };
    for _ in STEPS {
        match outcomes.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Outcome::Callers { is_whole }) => context.cut_short |= !is_whole,
            Ok(Outcome::History { commits, pull_requests }) => {
                (context.commits, context.pull_requests) = (commits, pull_requests);
            }
            Ok(Outcome::Docs(docs)) => context.docs = docs,
            Err(_) => context.cut_short = true,
        }
    }
    context.symbols = trail::touched_symbols(&trails.lock(), settings.depth);
    context.modules = impact::modules(change, &context.symbols);
    context
}

fn languages(change: &Change) -> BTreeMap<String, Vec<String>> {
    let mut languages: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (file, language) in change.reviewable().filter_map(|file| Some((file, file.language()?))) {
        languages.entry(language.name.to_owned()).or_default().push(file.path.clone());
    }
    languages
}
