//! What the user has decided, written and added in triage stays when they review the same change again.

use serde::{Deserialize, Serialize};

use super::run::Engine;
use super::span::Span;
use crate::config::{Dirs, Severity};
use crate::review::merge::say_the_same;
use crate::review::{Claim, Event, Finding, Member, Report, Review, Status, Triage};
use crate::store::Cache;
use crate::text::Digest;

/// For each change, a file for each fingerprint, and one for the user's own findings.
#[derive(Clone)]
pub struct Decisions(Cache);

#[derive(Serialize, Deserialize)]
struct Decision {
    claim: Claim,
    /// The worst that any model had made of it.
    reported: Severity,
    triage: Triage,
    comment: Option<String>,
    severity: Option<Severity>,
}

fn key(review: &Review, part: impl Serialize) -> Digest {
    match &review.pull {
        Some(pull) => Digest::of(&(&pull.address, part)),
        None => Digest::of(&(&review.change.repository, &review.change.title, part)),
    }
}

/// One may quote no code that could go away, so they end with the base.
fn key_of_own(review: &Review) -> Digest {
    key(review, review.change.base)
}

impl Decisions {
    pub fn new(dirs: &Dirs) -> Self {
        Self(Cache::at(dirs.last_reviews()))
    }

    fn at(&self, review: &Review, fingerprint: &Digest) -> Vec<Decision> {
        self.0.get(&key(review, fingerprint)).unwrap_or_default()
    }

    /// `review` has had the event.
    pub fn note(&self, event: &Event, review: &Review) {
        let id = match event {
            Event::FindingTriaged { id, .. }
            | Event::FindingDismissed { id, .. }
            | Event::FindingPosted { id, .. }
            | Event::CommentEdited { id, .. }
            | Event::SeveritySet { id, .. } => id,
            Event::ReportRaised { id, report, .. } if report.by == Member::User && !report.carried => id,
            _ => return,
        };
        let Some(finding) = review.finding(*id) else { return };
        for report in &finding.reports {
            let mut decisions = self.at(review, &report.fingerprint());
            decisions.retain(|decision| !say_the_same(&decision.claim, &report.claim));
            decisions.push(Decision {
                claim: report.claim.clone(),
                reported: finding.lead().claim.severity,
                triage: finding.triage,
                comment: finding.edited_comment.clone(),
                severity: finding.set_severity,
            });
            self.0.put(&key(review, report.fingerprint()), &decisions);
        }
        if finding.is_by(Member::User) {
            let mut own = self.own(review);
            own.retain(|report| !is_repeat(report, finding.lead()));
            own.extend((finding.triage != Triage::Dismissed).then(|| finding.lead().clone()));
            self.0.put(&key_of_own(review), &own);
        }
    }

    fn own(&self, review: &Review) -> Vec<Report> {
        self.0.get(&key_of_own(review)).unwrap_or_default()
    }

    /// Nothing that the user has done in this review is undone.
    fn events_for(&self, finding: &Finding, review: &Review, is_checked: bool) -> Vec<Event> {
        let made = finding.reports.iter().find_map(|report| {
            self.at(review, &report.fingerprint())
                .into_iter()
                .rfind(|decision| say_the_same(&decision.claim, &report.claim))
        });
        // Another key looks the same once masked.
        let Some(made) = made.filter(|_| !finding.is_by(Member::KeyScan)) else {
            return Vec::new();
        };
        let (id, has_grown) = (finding.id, finding.lead().claim.severity > made.reported);
        let holds = match made.triage {
            // One that no seat raised again may have been cured elsewhere, which only its check will tell.
            Triage::Queued => match finding.status() {
                Status::Refuted => false,
                _ => is_checked || finding.is_by(Member::User) || finding.reports.iter().any(|report| !report.carried),
            },
            Triage::Skipped => !has_grown,
            // Those have records of their own.
            Triage::Undecided | Triage::Posted | Triage::Dismissed => false,
        };
        let events = [
            (holds && finding.triage == Triage::Undecided).then_some(Event::FindingTriaged { id, triage: made.triage }),
            (made.severity.is_some() && finding.set_severity.is_none() && !has_grown)
                .then_some(Event::SeveritySet { id, severity: made.severity }),
            (made.comment.is_some() && finding.edited_comment.is_none())
                .then_some(Event::CommentEdited { id, comment: made.comment }),
        ];
        events.into_iter().flatten().collect()
    }
}

fn is_repeat(one: &Report, other: &Report) -> bool {
    one.claim.title == other.claim.title && one.fingerprint() == other.fingerprint()
}

impl Engine {
    /// Until then, the user would think them lost.
    pub(super) fn promise_decisions(&self) {
        let journal = &self.caller.journal;
        let Some(decisions) = journal.decisions() else { return };
        let has_any = |review: &Review| {
            let mut fingerprints = review.plan.earlier.iter().flatten().flat_map(|earlier| &earlier.fingerprints);
            !decisions.own(review).is_empty() || fingerprints.any(|it| !decisions.at(review, it).is_empty())
        };
        if journal.read(has_any) {
            let note = "Your earlier decisions come back when the seats have read.".to_owned();
            self.record(Event::Noted { note });
        }
    }

    /// No sooner than the end of the first pass, when each finding is whole.
    pub(super) async fn take_up_decisions(&self, span: Span<'_>, is_checked: bool) {
        let journal = &self.caller.journal;
        let Some(decisions) = journal.decisions() else { return };
        let own = journal.read(|review| decisions.own(review));
        if span.batch.is_none() && !own.is_empty() {
            let still_there =
                self.caller.with_code(move |code| Vec::from_iter(own.iter().filter_map(|it| code.find_again(it))));
            for report in still_there.await {
                let is_here = |finding: &Finding| finding.is_by(Member::User) && is_repeat(finding.lead(), &report);
                if !journal.read(|review| review.findings().any(is_here)) {
                    journal.raise_apart(None, report);
                }
            }
        }
        let events: Vec<_> = journal.read(|review| {
            let here = review.findings().filter(|finding| review.plan.batch_that_raised(finding) == span.batch);
            here.flat_map(|finding| decisions.events_for(finding, review, is_checked)).collect()
        });
        events.into_iter().for_each(|event| self.record(event));
    }
}
