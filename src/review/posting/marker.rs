//! The state that our comments carry, in an HTML comment at their very start: `<!-- magpie-tui KIND v1 DATA -->`.
//!
//! `DATA` is JSON, deflated, in Base64. Renaming a field here, or in a type that these hold, breaks posted comments.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::forge::{Comment, MARKER_START as START};
use crate::git::ObjectId;
use crate::review::Report;
use crate::review::last_review::LastReview;
use crate::review::stats::Origin;
use crate::text::Digest;

const VERSION: &str = "v1";
const MAX_STATE_BYTES: u64 = 8 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct SummaryMark {
    /// The commit that the summary speaks of. A forge's own record of that can change with a push.
    pub head: Option<ObjectId>,
    pub memory: Option<Memory>,
    /// The commit of a later review that failed, which the summary then starts by saying.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed: Option<ObjectId>,
    /// Of the last review, failed or not. Against another branch, the same commit is another change.
    #[serde(default)]
    pub base_branch: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Memory {
    /// Of the panel, prompts and rules. Only under the same ones does a file need no second reading.
    pub setup: Digest,
    pub last: LastReview,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ThreadMark {
    pub head: ObjectId,
    pub report: Report,
    /// The file as it was, for a key: another key would look the same once masked.
    pub blob: Option<ObjectId>,
    pub closed: Option<Closed>,
    #[serde(default)]
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closed {
    Fixed,
    Dismissed,
    /// Another run opened the same thread at the same moment.
    Repeated,
}

/// Heads a review that holds threads.
#[derive(Serialize, Deserialize)]
pub struct IntroMark;

pub trait Mark: Serialize + DeserializeOwned {
    const KIND: &str;

    /// Ends with a blank line.
    fn write(&self) -> String {
        let mut deflated = DeflateEncoder::new(Vec::new(), Compression::best());
        let json = serde_json::to_vec(self).expect("a mark has only string keys");
        let bytes = deflated.write_all(&json).and_then(|()| deflated.finish()).expect("writing to memory succeeds");
        format!("{START}{} {VERSION} {} -->\n\n", Self::KIND, BASE64_STANDARD.encode(bytes))
    }

    /// Anyone can type a marker, so one counts only in a comment that we wrote.
    fn heads(comment: &Comment) -> bool {
        comment.is_ours && comment.body.strip_prefix(START).is_some_and(|rest| rest.starts_with(Self::KIND))
    }

    fn read(comment: &Comment) -> Option<Self> {
        let [_, VERSION, data] = line_of(&comment.body)?.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let bytes = BASE64_STANDARD.decode(data).ok().filter(|_| Self::heads(comment))?;
        let mut json = Vec::new();
        DeflateDecoder::new(&bytes[..]).take(MAX_STATE_BYTES).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }
}

impl Mark for SummaryMark {
    const KIND: &str = "summary";
}

impl Mark for ThreadMark {
    const KIND: &str = "finding";
}

impl Mark for IntroMark {
    const KIND: &str = "review";
}

/// What the marker at the start of a body holds.
pub fn line_of(body: &str) -> Option<&str> {
    Some(body.strip_prefix(START)?.split_once(" -->")?.0)
}

pub fn without_marker(body: &str) -> &str {
    line_of(body).and(body.split_once(" -->")).map_or(body, |(_, rest)| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::Account;

    fn comment(body: String, is_ours: bool) -> Comment {
        let author = Account { id: "1".into(), name: "ada".into() };
        Comment { id: "1".into(), url: String::new(), author, is_ours, body }
    }

    #[test]
    fn the_markers_of_format_one_are_read_whole() {
        let ours = |body: &str| comment(body.to_owned(), true);
        let thread = ThreadMark::read(&ours(include_str!("../../../tests/fixtures/stored/v1/thread.md"))).unwrap();
        let summary = SummaryMark::read(&ours(include_str!("../../../tests/fixtures/stored/v1/summary.md"))).unwrap();
        assert_eq!((summary.head, summary.base_branch.as_str()), (Some(thread.head), "main"));
        assert_eq!(
            (thread.report.claim.title.as_str(), thread.report.location()),
            ("Divides by zero", "a.rs:100".into())
        );
        let last = summary.memory.unwrap().last;
        assert!(last.files["a.rs"].diff.is_some() && last.findings[0].status() == crate::review::Status::Confirmed);
    }

    #[test]
    fn a_marker_counts_only_at_the_start_of_our_own_comment() {
        let head = ObjectId::parse(&"a".repeat(40)).unwrap();
        let marker = SummaryMark { head: Some(head), ..SummaryMark::default() }.write();
        assert_eq!(SummaryMark::read(&comment(format!("{marker}text"), true)).and_then(|mark| mark.head), Some(head));
        assert!(SummaryMark::read(&comment(marker.clone(), false)).is_none());
        assert!(SummaryMark::read(&comment(format!("> {marker}"), true)).is_none());
    }
}
