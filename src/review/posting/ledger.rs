//! What a pull request's comments say: ours of earlier reviews, and other people's of the change.

use std::collections::HashSet;

use futures_util::future::join_all;

use super::marker::{self, Closed, Mark, Memory, SummaryMark, ThreadMark};
use super::tie::Tie;
use crate::forge::{Account, Comment, Conversation, Forge, Pull, Resolution, Thread};
use crate::git::{ObjectId, Remark};
use crate::review::last_review::LastReview;
use crate::review::quotes::Code;
use crate::review::{Finding, Status};
use crate::text::{Digest, comment, secrets, truncate};

const MAX_REMARK_WIDTH: usize = 800;
const MAX_REMARKS: usize = 200;
/// A reply that starts with this word vouches for a resolve where the forge does not say whose it was.
pub(super) const DISMISS: &str = "/dismiss";

pub struct Ledger {
    pub(super) summary: Option<Comment>,
    /// Left by runs that posted at the same moment.
    pub extra_summaries: Vec<Comment>,
    /// The commit that the summary speaks of.
    pub(super) summarized: Option<ObjectId>,
    pub(super) memory: Option<Memory>,
    /// Those closed as fixed are left out. If the fault comes back, it gets a new thread.
    pub(super) threads: Vec<OurThread>,
    /// Marked as fixed by a run that ended before it resolved them, so the summary still holds their findings.
    pub(super) half_closed: Vec<Thread>,
    pub has_own_draft: bool,
    pub notes: Vec<String>,
}

pub(super) struct OurThread {
    pub thread: Thread,
    pub mark: ThreadMark,
    pub dismissed_by: Option<String>,
}

impl OurThread {
    /// Resolved, but by nobody that we can name, so its finding still counts.
    pub fn lacks_a_voucher(&self) -> bool {
        self.dismissed_by.is_none() && matches!(self.thread.resolution, Some(Resolution { by: None }))
    }
}

/// Who has dismissed the thread, if they can write. Any other reply may well agree with the finding.
fn dismissers(thread: &Thread) -> Vec<&Account> {
    let vouches = |reply: &&Comment| {
        let word = reply.body.split_whitespace().next().unwrap_or_default();
        word.trim_matches(['`', ':', ',', '.']).eq_ignore_ascii_case(DISMISS)
    };
    match &thread.resolution {
        Some(Resolution { by: Some(account) }) => vec![account],
        Some(Resolution { by: None }) => thread.replies.iter().filter(vouches).map(|reply| &reply.author).collect(),
        None => Vec::new(),
    }
}

impl Ledger {
    pub async fn of(conversation: Conversation, forge: &dyn Forge) -> Self {
        let mut summaries = conversation.notes.into_iter().filter(SummaryMark::heads);
        let summary = summaries.next();
        let mark = summary.as_ref().and_then(SummaryMark::read);
        let marked =
            conversation.threads.into_iter().filter_map(|thread| Some((ThreadMark::read(&thread.opener)?, thread)));
        let (fixed, marked): (Vec<_>, Vec<_>) =
            marked.partition(|(mark, _)| matches!(mark.closed, Some(Closed::Fixed | Closed::Repeated)));
        let summarized = || mark.iter().flat_map(|mark| &mark.memory).flat_map(|memory| &memory.last.findings);
        let half_closed = fixed.into_iter().filter(|(ThreadMark { report, .. }, thread)| {
            thread.resolution.is_none()
                && summarized().any(|finding| finding.lead().fingerprint() == report.fingerprint())
        });
        let half_closed = half_closed.map(|(_, thread)| thread).collect();

        let claimants: HashSet<&Account> = marked.iter().flat_map(|(_, thread)| dismissers(thread)).collect();
        let asked = claimants.into_iter().map(|account| async move { (account, forge.can_write(account).await) });
        let (mut writers, mut notes) = (HashSet::new(), Vec::new());
        for (account, answer) in join_all(asked.collect::<Vec<_>>()).await {
            match answer {
                Ok(can_write) => writers.extend(can_write.then(|| account.clone())),
                Err(error) => notes.push(format!(
                    "The threads that {} resolved still count, since their access could not be checked: {error}.",
                    account.name
                )),
            }
        }

        let threads = marked.into_iter().map(|(mark, thread)| {
            let writer = || dismissers(&thread).into_iter().find(|account| writers.contains(*account));
            let dismisser = if mark.closed.is_some() { Some(&thread.opener.author) } else { writer() };
            let dismissed_by = dismisser.map(|account| account.name.clone());
            OurThread { thread, mark, dismissed_by }
        });
        Self {
            summary,
            extra_summaries: summaries.collect(),
            summarized: mark.as_ref().and_then(|mark| mark.head),
            memory: mark.and_then(|mark| mark.memory),
            threads: threads.collect(),
            half_closed,
            has_own_draft: conversation.has_own_draft,
            notes,
        }
    }

    pub fn has_judged(&self, pull: &Pull) -> bool {
        let mark = self.summary.as_ref().and_then(SummaryMark::read);
        mark.is_some_and(|mark| mark.head == Some(pull.head) && mark.base_branch == pull.base_branch)
    }

    pub fn speaks_of(&self, commit: ObjectId) -> bool {
        self.summarized == Some(commit)
    }

    /// What the last posted review leaves for one under `setup`.
    pub fn last_review(&self, setup: Option<&Digest>) -> Option<LastReview> {
        let Memory { setup: then, last } = self.memory.clone()?;
        Some(if setup == Some(&then) { last } else { last.by_others() })
    }

    /// Those of our threads, then those of the findings that only the summary gives. Blocks.
    pub fn all_ties(&self, code: &Code) -> Vec<Tie> {
        let mut ties = self.ties(code);
        let (Some(summary), Some(Memory { last, .. })) = (&self.summary, &self.memory) else {
            return ties;
        };
        let threads = || self.threads.iter().map(|ours| &ours.thread).chain(&self.half_closed);
        let has_thread = |finding: &Finding| threads().any(|thread| Some(&thread.opener.url) == finding.url.as_ref());
        let alone = last.findings.iter().filter(|finding| !has_thread(finding) && finding.status() != Status::Refuted);
        ties.extend(alone.map(|finding| Tie::of_summary(finding, last, &summary.author.name, code)));
        ties
    }

    /// One for each of our threads, in their order. Blocks.
    pub(super) fn ties(&self, code: &Code) -> Vec<Tie> {
        let ties: Vec<_> = self.threads.iter().map(|thread| (Tie::new(thread, code), thread.mark.head)).collect();
        let own_line = |(tie, head): &(Tie, ObjectId)| {
            let has_twin = ties.iter().any(|(other, its_head)| its_head == head && other.is_nearer_than(tie));
            Tie { now: tie.now.clone().filter(|_| !has_twin), ..tie.clone() }
        };
        ties.iter().map(own_line).collect()
    }
}

/// What people have written. Our own words are left out, unless someone answered them.
pub fn remarks(conversation: &Conversation) -> Vec<Remark> {
    let is_marked = |said: &Comment| marker::line_of(&said.body).is_some();
    let remark = |said: &Comment, thread: Option<&Thread>| Remark {
        // Under the name of the token's owner, a model would take our words for a person's.
        author: if said.is_ours && is_marked(said) { "an earlier review".to_owned() } else { said.author.name.clone() },
        path: thread.map(|thread| thread.path.clone()),
        line: thread.and_then(|thread| thread.line),
        text: truncate(&secrets::mask(&comment::visible(&said.body)), MAX_REMARK_WIDTH).into_owned(),
        replies_to: thread.filter(|thread| thread.opener != *said).map(|thread| thread.opener.url.clone()),
    };
    let notes = conversation.notes.iter().filter(|note| !is_marked(note)).map(|note| remark(note, None));
    let threads = conversation.threads.iter().filter(|thread| !is_marked(&thread.opener) || !thread.replies.is_empty());
    let on_lines = threads.flat_map(|thread| {
        std::iter::once(&thread.opener).chain(&thread.replies).map(move |said| remark(said, Some(thread)))
    });
    let mut remarks: Vec<_> = notes.chain(on_lines).filter(|remark| !remark.text.is_empty()).collect();
    remarks.split_off(remarks.len().saturating_sub(MAX_REMARKS))
}
