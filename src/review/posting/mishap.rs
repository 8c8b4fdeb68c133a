//! Says on a pull request that its review failed. It goes at the top of the summary, which the next review rewrites.

use super::marker::{self, Mark, SummaryMark};
use super::{Courier, Ledger, Words};
use crate::forge::{Check, CommitState, CommitStatus, Conversation, Forge, ForgeError, Pull};
use crate::text::comment::line;

/// What follows it is the last summary, as it was.
const EARLIER: &str = "\n\n<!-- earlier -->\n\n---\n\n";

/// Why there is no verdict. Anyone may read it, so nothing here tells of the machine that ran the review.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mishap {
    OutOfTime {
        seconds: u32,
    },
    Crashed,
    /// A fault of the change or of the repository's settings, which its people can mend.
    Unreviewable {
        why: String,
    },
    /// Only the log says what it was.
    OnOurSide,
}

/// Whether a verdict or a failure has been posted for the pull request as it now is.
pub fn has_outcome(conversation: &Conversation, pull: &Pull) -> bool {
    let mark = conversation.notes.iter().find_map(SummaryMark::read);
    mark.is_some_and(|mark| mark.failed.or(mark.head) == Some(pull.head) && mark.base_branch == pull.base_branch)
}

impl Mishap {
    /// Can be repeated. The comment goes last, so once it is there, so is the status.
    pub async fn post(&self, forge: &dyn Forge, pull: &Pull, language: Option<&str>) -> Result<(), ForgeError> {
        let words = &Words::of(language);
        let why = match self {
            Self::OutOfTime { seconds } => words.out_of_time.with(&[seconds]),
            Self::Crashed => words.crashed.to_string(),
            Self::Unreviewable { why } => words.unreviewable.with(&[&line(why)]),
            Self::OnOurSide => words.on_our_side.to_string(),
        };
        let description = format!("{}: {why}", words.failed);
        let status = CommitStatus { check: Check::Review, state: CommitState::Broken, description, url: None };
        let marked = forge.set_status(pull, &status).await;

        let ledger = Ledger::of(forge.conversation(pull.address.number).await?, forge).await;
        let mark = ledger.summary.as_ref().and_then(SummaryMark::read).unwrap_or_default();
        let earlier = ledger.summary.as_ref().map(|summary| marker::without_marker(&summary.body)).and_then(|text| {
            if mark.failed.is_some() { text.split_once(EARLIER).map(|(_, earlier)| earlier) } else { Some(text) }
        });
        let body = format!(
            "{}## {}: {}\n\n{why} {}{}",
            SummaryMark { failed: Some(pull.head), base_branch: pull.base_branch.clone(), ..mark }.write(),
            words.review_of.with(&[&pull.head.short()]),
            words.failed,
            words.how_to_retry,
            earlier.map(|earlier| format!("{EARLIER}{earlier}")).unwrap_or_default(),
        );
        if ledger.summary.as_ref().is_none_or(|summary| summary.body != body) {
            Courier { forge, pull, words }.summarize(&ledger, &body).await?;
        }
        marked
    }
}
