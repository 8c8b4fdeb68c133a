//! The JSON report. Scripts depend on it, so add to it and keep its names.

use serde::Serialize;

use super::JsonSurvey;
use crate::config::Severity;
use crate::git::{ObjectId, Side};
use crate::providers::Usage;
use crate::review::reproduction::{Conclusion, Run, Script};
use crate::review::{
    EarlierFinding, Evidence, Failure, FileStatus, Finding, FindingId, Member, Review, Role, SeatState, Stance, Status,
    Task, Triage, Turn, Verdict,
};
use crate::text::Digest;

#[derive(Serialize)]
pub struct JsonReport<'a> {
    version: u32,
    session: &'a str,
    verdict: Verdict,
    summary: String,
    analysis: Option<String>,
    conclusion: Option<String>,
    change: JsonChange<'a>,
    #[serde(flatten)]
    survey: Option<JsonSurvey<'a>>,
    files: Vec<JsonFile<'a>>,
    seats: Vec<JsonSeat<'a>>,
    roles: Vec<JsonRole<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    linters: Vec<JsonLinter<'a>>,
    findings: Vec<JsonFinding<'a>>,
    fixed: Vec<&'a EarlierFinding>,
    notes: Vec<String>,
    usage: Usage,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    base: Option<ObjectId>,
    head: Option<ObjectId>,
    title: &'a str,
    uncommitted: bool,
}

#[derive(Serialize)]
struct JsonFile<'a> {
    path: &'a str,
    #[serde(flatten)]
    status: &'a FileStatus,
    added: u32,
    removed: u32,
    language: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct JsonSeat<'a> {
    name: &'a str,
    #[serde(flatten)]
    outcome: Outcome<'a>,
    model: &'a str,
    family: &'a str,
    lens: Option<&'a str>,
    /// What it wrote outside its blocks in the first pass.
    text: String,
    usage: Usage,
}

#[derive(Serialize)]
struct JsonLinter<'a> {
    name: &'a str,
    #[serde(flatten)]
    outcome: Outcome<'a>,
    sandboxed: bool,
}

#[derive(Serialize)]
struct JsonRole<'a> {
    name: Role,
    #[serde(flatten)]
    outcome: Outcome<'a>,
    usage: Usage,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
enum Outcome<'a> {
    Finished,
    Failed { reason: &'a str, hint: &'a str },
    Unfinished,
    Unused,
}

impl<'a> Outcome<'a> {
    /// For a member that reads no shards.
    fn of(member: Member, review: &'a Review) -> Self {
        let turns = || review.turns_of(member).filter(|turn| !turn.task.is_aside());
        match review.current_turns().filter(|turn| turn.member == member).find_map(Turn::failure) {
            Some(failure) => failure.into(),
            None if turns().any(Turn::is_running) => Self::Unfinished,
            None if turns().next().is_some() => Self::Finished,
            None => Self::Unused,
        }
    }
}

impl<'a> From<&'a Failure> for Outcome<'a> {
    fn from(failure: &'a Failure) -> Self {
        Self::Failed { reason: &failure.message, hint: &failure.hint }
    }
}

#[derive(Serialize)]
pub struct JsonFinding<'a> {
    id: FindingId,
    severity: Severity,
    status: Status,
    evidence: Evidence,
    path: Option<&'a str>,
    line: Option<u32>,
    end_line: Option<u32>,
    side: Option<Side>,
    title: &'a str,
    body: &'a str,
    category: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feature: Option<String>,
    quote: Option<&'a str>,
    fix: Option<&'a str>,
    question: bool,
    pre_existing: bool,
    triage: Triage,
    dismissal_reason: Option<&'a str>,
    new: Option<bool>,
    fingerprint: Digest,
    reports: Vec<JsonSeatReport<'a>>,
    checks: Vec<JsonCheck<'a>>,
    reproduction: Option<JsonReproduction<'a>>,
}

/// One that was not run has only its summary.
#[derive(Serialize)]
struct JsonReproduction<'a> {
    summary: String,
    result: Option<Conclusion>,
    fix_cures: Option<bool>,
    #[serde(flatten)]
    script: Option<&'a Script>,
    runs: &'a [Run],
}

#[derive(Serialize)]
struct JsonSeatReport<'a> {
    seat: String,
    title: &'a str,
    body: &'a str,
    severity: Severity,
    location: String,
    carried: bool,
}

#[derive(Serialize)]
struct JsonCheck<'a> {
    by: String,
    stance: Stance,
    reason: &'a str,
    quote: Option<&'a str>,
    location: Option<&'a str>,
}

impl<'a> JsonReport<'a> {
    pub fn new(review: &'a Review) -> Self {
        let change = &review.change;
        let files = change.files.iter().filter_map(|file| {
            Some(JsonFile {
                path: &file.path,
                status: review.coverage.0.get(&file.path)?,
                added: file.added,
                removed: file.removed,
                language: file.language().map(|language| language.name),
                remarks: if change.is_whole_repository { Vec::new() } else { file.remarks() },
            })
        });
        let seats = review.plan.seat_ids().zip(&review.plan.seats).map(|(id, seat)| {
            // Of a whole repository there is too much to keep.
            let is_kept = |turn: &&Turn| matches!(turn.task, Task::Read { .. }) && !change.is_whole_repository;
            let first_pass = review.turns_of(Member::Seat(id)).filter(is_kept);
            JsonSeat {
                name: &seat.name,
                outcome: match review.seat_state(id) {
                    SeatState::Finished => Outcome::Finished,
                    SeatState::Failed(failure) => failure.into(),
                    SeatState::Reading { .. } => Outcome::Unfinished,
                },
                model: &seat.model,
                family: &seat.family,
                lens: seat.lens.as_deref(),
                text: first_pass.map(Turn::text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n"),
                usage: review.usage_of(Member::Seat(id)),
            }
        });
        let roles = review.plan.roles.iter().map(|planned| {
            let member = Member::Role(planned.role);
            JsonRole { name: planned.role, outcome: Outcome::of(member, review), usage: review.usage_of(member) }
        });
        let linters = review.plan.linter_ids().zip(&review.plan.linters).map(|(id, linter)| JsonLinter {
            name: &linter.name,
            outcome: Outcome::of(Member::Linter(id), review),
            sandboxed: linter.is_sandboxed,
        });
        Self {
            version: 1,
            session: &review.session,
            verdict: review.verdict().unwrap_or(Verdict::Incomplete),
            summary: review.summary(),
            analysis: review.analysis(),
            conclusion: review.conclusion(),
            change: JsonChange {
                base: change.base,
                head: change.head,
                title: &change.title,
                uncommitted: change.includes_uncommitted,
            },
            survey: review.survey().map(|survey| JsonSurvey::new(change, survey, review.feature_progress())),
            files: files.collect(),
            seats: seats.collect(),
            roles: roles.collect(),
            linters: linters.collect(),
            findings: review.ranked().into_iter().map(|finding| JsonFinding::new(review, finding)).collect(),
            fixed: review.fixed().collect(),
            notes: review.caveats().into_iter().chain(review.notes().map(String::from)).collect(),
            usage: review.usage(),
        }
    }
}

impl<'a> JsonFinding<'a> {
    pub fn new(review: &Review, finding: &'a Finding) -> Self {
        let lead = finding.lead();
        let (claim, anchor) = (&lead.claim, lead.anchor.as_ref());
        let reports = finding.reports.iter().map(|report| JsonSeatReport {
            seat: review.plan.name_of(report.by),
            title: &report.claim.title,
            body: &report.claim.body,
            severity: report.claim.severity,
            location: report.location(),
            carried: report.carried,
        });
        let checks = finding.checks.iter().map(|check| JsonCheck {
            by: review.plan.name_of(check.by),
            stance: check.stance,
            reason: &check.reason,
            quote: check.quote.as_deref(),
            location: check.location.as_deref(),
        });
        Self {
            id: finding.id,
            severity: finding.severity(),
            status: finding.status(),
            evidence: finding.evidence(),
            path: claim.path.as_deref(),
            line: anchor.map(|anchor| anchor.line),
            end_line: anchor.map(|anchor| anchor.end_line),
            side: anchor.map(|anchor| anchor.side),
            title: &claim.title,
            body: finding.comment(),
            category: claim.category.as_deref(),
            feature: review.survey().and_then(|survey| Some(survey.features[review.feature_of(finding)?.0].key())),
            quote: claim.quote.as_deref(),
            fix: claim.fix.as_deref(),
            question: finding.is_question(),
            pre_existing: finding.is_pre_existing(),
            triage: finding.triage,
            dismissal_reason: finding.dismissal_reason.as_deref(),
            new: review.is_new(finding),
            fingerprint: lead.fingerprint(),
            reports: reports.collect(),
            checks: checks.collect(),
            reproduction: finding.reproduction.as_ref().map(|reproduction| JsonReproduction {
                summary: reproduction.to_string(),
                result: finding.trial().map(|trial| trial.conclusion()),
                fix_cures: finding.trial().and_then(|trial| trial.fix_cures()),
                script: finding.trial().map(|trial| &trial.script),
                runs: finding.trial().map_or(&[], |trial| &trial.runs),
            }),
        }
    }
}
