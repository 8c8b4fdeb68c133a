//! What became of each of our threads on a pull request, as its comments alone tell.

use super::Ledger;
use super::marker::{self, Closed, Mark, ThreadMark};
use crate::forge::{Account, Conversation, Forge, Thread};
use crate::review::Report;
use crate::review::stats::{Fate, Origin};
use crate::text::Digest;

pub struct ThreadFate {
    pub url: String,
    pub report: Report,
    pub origin: Option<Origin>,
    pub fate: Fate,
}

impl ThreadFate {
    fn of(thread: &Thread, ThreadMark { report, origin, .. }: ThreadMark, fate: Fate) -> Self {
        Self { url: thread.opener.url.clone(), report, origin, fate }
    }
}

/// With the ledger's notes. A thread that only repeats another is left out.
pub async fn thread_fates(conversation: Conversation, forge: &dyn Forge) -> (Vec<ThreadFate>, Vec<String>) {
    let fixed = conversation.threads.iter().filter_map(|thread| {
        let mark = ThreadMark::read(&thread.opener).filter(|mark| mark.closed == Some(Closed::Fixed))?;
        Some(ThreadFate::of(thread, mark, Fate::Fixed))
    });
    let mut fates: Vec<_> = fixed.collect();
    let ledger = Ledger::of(conversation, forge).await;
    let newest = ledger.memory.as_ref().map(|memory| &memory.last).zip(ledger.summarized);
    let newest = newest.filter(|(last, head)| last.state == Digest::of(head));
    fates.extend(ledger.threads.iter().map(|ours| {
        // People also resolve a thread that they have mended, and the next review then finds its lines gone.
        let is_gone = newest.is_some_and(|(last, head)| {
            let url = Some(&ours.thread.opener.url);
            head != ours.mark.head && last.findings.iter().all(|finding| finding.url.as_ref() != url)
        });
        let fate = match ours.dismissed_by {
            Some(_) if is_gone && ours.mark.closed.is_none() => Fate::Fixed,
            Some(_) => Fate::Dismissed,
            None => Fate::Open,
        };
        ThreadFate::of(&ours.thread, ours.mark.clone(), fate)
    }));
    (fates, ledger.notes)
}

/// The authors of threads that start with a marker and are not ours.
pub fn marked_by_others(conversation: &Conversation) -> impl Iterator<Item = &Account> {
    let openers = conversation.threads.iter().map(|thread| &thread.opener);
    openers.filter(|opener| !opener.is_ours && marker::line_of(&opener.body).is_some()).map(|opener| &opener.author)
}
