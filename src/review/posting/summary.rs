//! The one comment that gives the verdict, and that later runs edit.

use std::collections::BTreeMap;

use super::draft::{Closing, Draft, Threads};
use super::ledger::{DISMISS, OurThread};
use super::marker::Closed;
use super::tie::Tie;
use super::{Posting, Words, wording};
use crate::config::FailOn;
use crate::forge::{Check, CommitState, CommitStatus};
use crate::review::{FileStatus, Finding, FindingId, Halt, Member, Review, SeatState, Status, Triage, Verdict};
use crate::text::comment::line;
use crate::text::markdown::code;
use crate::text::{dollars, tokens, truncate};

/// GitHub's limit, the lowest that we know, less room for what an adapter escapes.
const MAX_BYTES: usize = 64_000;
const MAX_FINDINGS_BYTES: usize = 26_000;
/// For findings that there is no room to give in full.
const MAX_NAMES_BYTES: usize = 6_000;
const MAX_LISTED: usize = 40;

pub struct Summary {
    pub body: String,
    /// The findings that it gives in full.
    pub gives: Vec<FindingId>,
}

impl Draft<'_> {
    /// `coming` are findings whose threads are yet to be opened.
    pub fn summary(&self, coming: &[FindingId], closings: &[Closing]) -> Summary {
        let (threads, words) = (self.threads(), self.words);
        let (mut linked, mut main, mut lesser) = (Vec::new(), Vec::new(), Vec::new());
        let (mut refuted, mut dismissed, mut withheld) = (0, 0, 0);
        for finding in self.ranked() {
            let place = wording::location(finding, words);
            match threads.of(finding) {
                _ if finding.triage == Triage::Dismissed => dismissed += 1,
                _ if finding.status() == Status::Refuted && finding.triage != Triage::Queued => refuted += 1,
                Some(tie) => {
                    let title = line(&tie.posted.claim.title);
                    let proved =
                        if finding.is_reproduced() { format!(" · {}", words.reproduced) } else { String::new() };
                    linked.push(format!("**{}** {title} · {}{proved}", finding.severity(), link(&place, Some(tie))));
                }
                None if coming.contains(&finding.id) => {
                    linked.push(format!("{} · {place}", wording::headline(finding)))
                }
                None if self.is_chosen(finding) => {
                    let is_main = self.posting != Posting::Unattended || self.deserves_a_thread(finding);
                    if is_main { &mut main } else { &mut lesser }.push((finding.id, finding));
                }
                None => match self.as_summarized(finding) {
                    Some(public) => main.push((finding.id, public)),
                    None => withheld += 1,
                },
            }
        }

        let (mut gives, mut room, mut room_for_names) = (Vec::new(), MAX_FINDINGS_BYTES, MAX_NAMES_BYTES);
        let mut in_full = |findings: &[(FindingId, &Finding)]| {
            let mut parts = Vec::new();
            for (id, finding) in findings {
                let head = [wording::headline(finding), wording::location(finding, words)];
                let head = head.into_iter().chain(wording::labels(finding, words)).collect::<Vec<_>>().join(" · ");
                let text = format!("{head}\n\n{}", wording::argument(finding, words, true));
                if let Some(left) = room.checked_sub(text.len()) {
                    room = left;
                    parts.push(text);
                    gives.push(*id);
                } else if let Some(left) = room_for_names.checked_sub(head.len()) {
                    room_for_names = left;
                    parts.push(head);
                }
            }
            let left_out = findings.len() - parts.len();
            parts.extend((left_out > 0).then(|| words.more.with(&[&left_out])));
            parts.join("\n\n")
        };
        let fixed = closings.iter().filter(|closing| closing.closed == Closed::Fixed).count();
        let counts =
            [(fixed, &words.fixed_count), (refuted, &words.refuted_count), (dismissed, &words.dismissed_count)];
        let counts = counts.into_iter().chain([(withheld, &words.withheld_count)]);
        let counts: Vec<_> = counts.filter(|(n, _)| *n > 0).map(|(n, phrase)| phrase.with(&[&n])).collect();
        let [unreviewed, skipped] = self.unread_files();
        let notes = self.review.change.notes.iter().map(|note| line(note)).collect();
        let models: Vec<_> = self.review.plan.seats.iter().map(|seat| line(&seat.name)).collect();
        let parts = [
            format!("## {}: {}", words.review_of.with(&[&self.pull.head.short()]), words.verdict(verdict(self.review))),
            format!("{} · {}", tally(self.review, words), cost(self.review, words)),
            self.warnings(),
            section(&words.unreviewed_files, &self.list(unreviewed)),
            section(&words.in_threads, &self.list(linked)),
            section(&words.without_thread, &in_full(&main)),
            section(&words.lifted, &self.list(self.lifted(&threads))),
            folded(&format!("{} ({})", words.lesser, lesser.len()), &in_full(&lesser)),
            folded(&words.skipped_files.to_string(), &self.list(skipped)),
            folded(&words.notes.to_string(), &self.list(notes)),
            counts.into_iter().chain([words.panel.with(&[&models.join(", ")])]).collect::<Vec<_>>().join(" · "),
        ];
        let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        Summary { body: self.summary_marker(&threads, MAX_BYTES.saturating_sub(text.len())) + &text, gives }
    }

    fn warnings(&self) -> String {
        let (review, words) = (self.review, self.words);
        let failed = review.plan.seat_ids().filter(|seat| matches!(review.seat_state(*seat), SeatState::Failed(_)));
        let failed = failed.map(Member::Seat).chain(review.failed_linters());
        let failed: Vec<_> = failed.map(|member| line(&review.plan.name_of(member))).collect();
        let warnings = [
            self.moved_to.map(|head| words.head_moved.with(&[&head.short()])),
            (review.halt == Some(Halt::BudgetSpent)).then(|| words.budget_spent.to_string()),
            (!self.is_finished()).then(|| words.unfinished.to_string()),
            self.ledger.threads.iter().any(OurThread::lacks_a_voucher).then(|| words.unvouched.with(&[&code(DISMISS)])),
            (!failed.is_empty()).then(|| words.seats_failed.with(&[&failed.join(", ")])),
        ];
        warnings.into_iter().flatten().map(|warning| format!("> {warning}")).collect::<Vec<_>>().join("\n>\n")
    }

    fn unread_files(&self) -> [Vec<String>; 2] {
        let mut lists = [Vec::new(), Vec::new()];
        for (path, status) in &self.review.coverage.0 {
            let (list, reason) = match status {
                FileStatus::Reviewed => continue,
                FileStatus::Unreviewed { reason } => (0, reason),
                FileStatus::Skipped { reason } => (1, reason),
            };
            lists[list].push(format!("{} ({})", code(&truncate(path, 120)), line(reason)));
        }
        lists
    }

    /// Those that would block under the usual line are named even in a trial, where nothing blocks.
    fn lifted(&self, threads: &Threads) -> Vec<String> {
        let would_block = |finding: &&Finding| {
            let standing = Finding { triage: Triage::Undecided, ..Finding::clone(finding) };
            [self.review.fail_on, FailOn::default()].into_iter().any(|line| standing.blocks(line))
        };
        let lifted =
            self.ranked().into_iter().filter(|finding| finding.triage == Triage::Dismissed).filter(would_block);
        let lifted = lifted.filter_map(|finding| {
            let tie = threads.of(finding);
            let who = match tie.and_then(|tie| tie.dismissed_by.as_ref()) {
                Some(name) => code(name),
                None => self
                    .ledger
                    .summary
                    .as_ref()
                    .map_or(self.words.the_reviewer.to_string(), |ours| code(&ours.author.name)),
            };
            let title = tie
                .map(|tie| tie.posted.claim.title.as_str())
                .or_else(|| Some(self.as_summarized(finding)?.title()))?;
            Some(format!(
                "**{}** {} · {}",
                finding.severity(),
                line(title),
                link(&self.words.lifted_by.with(&[&who]), tie)
            ))
        });
        lifted.collect()
    }

    fn list(&self, items: Vec<String>) -> String {
        let more = items.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
        let items = items.into_iter().take(MAX_LISTED).chain(more.map(|more| self.words.more.with(&[&more])));
        items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
    }
}

fn link(text: &str, tie: Option<&Tie>) -> String {
    tie.and_then(|tie| tie.thread.as_ref()).map_or(text.to_owned(), |url| format!("[{text}](<{url}>)"))
}

fn section(title: &impl std::fmt::Display, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("### {title}\n\n{body}") }
}

fn folded(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<details><summary>{title}</summary>\n\n{body}\n\n</details>") }
}

fn verdict(review: &Review) -> Verdict {
    review.verdict().unwrap_or(Verdict::Incomplete)
}

/// `1 P1, 2 P2 · 8 of 9 files reviewed`
fn tally(review: &Review, words: &Words) -> String {
    let mut by_severity = BTreeMap::new();
    for finding in review.findings().filter(|f| f.status() != Status::Refuted && f.triage != Triage::Dismissed) {
        *by_severity.entry(finding.severity()).or_insert(0) += 1;
    }
    let counts: Vec<_> = by_severity.iter().rev().map(|(severity, n)| format!("{n} {severity}")).collect();
    let dismissed = review.findings().filter(|finding| finding.triage == Triage::Dismissed).count();
    let findings = match verdict(review) {
        _ if !counts.is_empty() => Some(counts.join(", ")),
        Verdict::Pass if dismissed > 0 => Some(words.dismissed_count.with(&[&dismissed])),
        Verdict::Pass => Some(words.no_findings.to_string()),
        _ => None,
    };
    let (all, reviewed, unreviewed) =
        (review.coverage.0.len(), review.coverage.reviewed(), review.coverage.unreviewed());
    let unread = [(unreviewed, &words.unreviewed), (all - reviewed - unreviewed, &words.skipped)];
    let unread = unread.into_iter().filter(|(n, _)| *n > 0).map(|(n, phrase)| phrase.with(&[&n]));
    let parts = findings.into_iter().chain([words.files_reviewed.with(&[&reviewed, &all])]).chain(unread);
    parts.collect::<Vec<_>>().join(" · ")
}

fn cost(review: &Review, words: &Words) -> String {
    let usage = review.usage();
    let price = usage.cost_usd.filter(|_| usage.tokens() > 0).map(|usd| format!(" · {}", dollars(usd)));
    words.cost.with(&[&tokens(usage.tokens())]) + &price.unwrap_or_default()
}

/// `url` is the summary's.
pub fn commit_status(review: &Review, words: &Words, url: Option<String>) -> CommitStatus {
    let Some(verdict) = review.verdict() else {
        return CommitStatus {
            check: Check::Review,
            state: CommitState::Pending,
            description: words.reviewing.to_string(),
            url,
        };
    };
    let state = match verdict {
        Verdict::Block => CommitState::Failed,
        Verdict::Empty => CommitState::NotApplicable,
        Verdict::Incomplete => CommitState::Broken,
        Verdict::Pass | Verdict::Done => CommitState::Passed,
    };
    let description = format!("{}: {}", words.verdict(verdict), tally(review, words));
    CommitStatus { check: Check::Review, state, description: truncate(&description, 140).into_owned(), url }
}
