//! What became of our threads on a forge: all that is left of a review in CI, or of one that the bot has pruned.

use std::collections::BTreeSet;
use std::path::PathBuf;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::Fate;
use super::minutes::{Author, Likeness, Origin};
use crate::config::{ForgeKind, Severity};
use crate::forge::{Connection, Conversation, Forge, ForgeError, PullAddress, RecentPull};
use crate::review::Status;
use crate::review::posting::{ThreadFate, marked_by_others, thread_fates};
use crate::text::{Digest, count};

const READS_AT_ONCE: usize = 4;
/// With more pull requests unread than this, the fault is the forge's and not theirs.
const MOST_SKIPPED: usize = 5;
const MOST_NAMED: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub struct ThreadSearch {
    /// How many pull requests are read, the most recent first.
    pub most_pulls: usize,
    /// Accounts whose markers count as ours, beside the token's own.
    pub posters: Vec<String>,
}

impl Default for ThreadSearch {
    fn default() -> Self {
        Self { most_pulls: 100, posters: Vec::new() }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Threads {
    /// The work tree whose remote led to them.
    pub(super) root: PathBuf,
    pub(super) project: String,
    /// Each by what [`Minutes::change`](super::Minutes::change) calls it.
    pub(super) pulls: Vec<(Digest, Vec<PostedFinding>)>,
    pub(super) skipped: Vec<String>,
    pub(super) notes: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(super) struct PostedFinding {
    pub url: String,
    pub likeness: Likeness,
    pub author: Author,
    pub origin: Origin,
    pub severity: Severity,
    pub fate: Fate,
}

impl PostedFinding {
    fn of(ThreadFate { url, report, origin, fate }: ThreadFate, pull: &RecentPull) -> Self {
        let unknown = || Origin {
            raised: pull.touched.unwrap_or_else(Timestamp::now),
            seats: Vec::new(),
            had_rivals: false,
            status: Status::Unchecked,
        };
        Self {
            url,
            likeness: Likeness::of(&report, [&report]),
            author: Author::off_the_panel(&report),
            origin: origin.unwrap_or_else(unknown),
            severity: report.claim.severity,
            fate,
        }
    }
}

impl Threads {
    /// Of open and closed pull requests, but for those untouched `since`. It only reads.
    pub async fn read(
        connection: &Connection,
        root: PathBuf,
        search: &ThreadSearch,
        since: Option<Timestamp>,
    ) -> Result<Self, ForgeError> {
        connection.require_token()?;
        let (forge, project) = (&*connection.forge, connection.forge.project());
        let mut threads = Self { root, project: project.path.clone(), ..Self::default() };
        let mut pulls = forge.recent_pulls(search.most_pulls + 1).await?;
        let may_count = |pull: &RecentPull| pull.touched.zip(since).is_none_or(|(touched, since)| since <= touched);
        if pulls.len() > search.most_pulls && pulls.pop().is_some_and(|next| may_count(&next)) {
            let read = count(search.most_pulls, "pull request");
            threads.notes.push(format!("The forge was read no further back than {read}. `stats --pulls` reads more."));
        }
        pulls.retain(may_count);

        let reads = stream::iter(pulls).map(|pull| async move { (read_pull(forge, &pull, search).await, pull) });
        let (mut reads, mut strangers) = (reads.buffered(READS_AT_ONCE), BTreeSet::new());
        while let Some((read, RecentPull { number, .. })) = reads.next().await {
            match read {
                Ok(Reading { findings, others, notes }) => {
                    threads.pulls.push((Digest::of(&PullAddress { project: project.clone(), number }), findings));
                    threads.notes.extend(notes.iter().map(|note| format!("Pull request {number}: {note}")));
                    strangers.extend(others);
                }
                Err(
                    error @ (ForgeError::NotFound { .. }
                    | ForgeError::Unanswered { .. }
                    | ForgeError::Unreadable { .. }
                    | ForgeError::TooLarge { .. }),
                ) if threads.skipped.len() < MOST_SKIPPED => {
                    threads.skipped.push(format!("pull request {number}, as {error}"));
                }
                Err(error) => return Err(error),
            }
        }
        if !strangers.is_empty() {
            let names = strangers.into_iter().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
            threads.notes.push(format!(
                "Marked threads by {names} are left out, as they are not this token's. \
                 If that is your CI or bot, name it with `stats --posted-by`."
            ));
        }
        Ok(threads)
    }
}

struct Reading {
    findings: Vec<PostedFinding>,
    /// Who else has opened threads with a marker.
    others: Vec<String>,
    notes: Vec<String>,
}

async fn read_pull(forge: &dyn Forge, pull: &RecentPull, search: &ThreadSearch) -> Result<Reading, ForgeError> {
    let mut conversation = forge.conversation(pull.number).await?;
    // On Azure DevOps anyone can take any name.
    let is_by_id = forge.project().kind == ForgeKind::Azure;
    let Conversation { threads, notes, .. } = &mut conversation;
    for comment in threads.iter_mut().map(|thread| &mut thread.opener).chain(notes) {
        let handle = if is_by_id { &comment.author.id } else { &comment.author.name };
        comment.is_ours |= search.posters.iter().any(|poster| poster.eq_ignore_ascii_case(handle));
    }
    let others = marked_by_others(&conversation)
        .map(|account| if is_by_id { format!("{} ({})", account.id, account.name) } else { account.name.clone() })
        .collect();
    let (fates, notes) = thread_fates(conversation, forge).await;
    Ok(Reading { findings: fates.into_iter().map(|fate| PostedFinding::of(fate, pull)).collect(), others, notes })
}
