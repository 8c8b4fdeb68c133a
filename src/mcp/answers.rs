//! What the tools answer. Outside [`Untrusted`] there are only our own words, and `next` says what to do with them.

use jiff::Timestamp;
use serde::Serialize;

use super::inquiry::Question;
use super::progress;
use super::untrusted::{Untrusted, clip};
use crate::config::Severity;
use crate::providers::Usage;
use crate::review::export::{self, JsonFinding};
use crate::review::sessions::Summary;
use crate::review::{FileStatus, Finding, FindingId, Halt, Review, Status, Task, Triage, Turn, Verdict};
use crate::text::count;

const FINDINGS_A_PAGE: usize = 20;
const GIST_BYTES: usize = 400;
const LIST_LENGTH: usize = 10;
const EXCHANGES_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Running,
    Finished,
    /// By a person, the agent or a budget.
    Stopped,
    /// Its process was killed, or is another one and still at work.
    Unfinished,
}

impl State {
    pub fn of(review: &Review, is_running: bool) -> Self {
        match (review.halt, review.judged) {
            _ if is_running => Self::Running,
            (Some(_), _) => Self::Stopped,
            (None, Some(_)) => Self::Finished,
            (None, None) => Self::Unfinished,
        }
    }
}

#[derive(Serialize)]
pub struct Overview {
    session: String,
    state: State,
    /// `None` while it runs.
    verdict: Option<Verdict>,
    summary: String,
    next: String,
    findings: usize,
    blocking: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    usage: Usage,
    #[serde(flatten)]
    details: Untrusted,
}

#[derive(Serialize)]
struct Details<'a> {
    change: String,
    findings: Vec<Headline<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreviewed_files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped_files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixed_since_last_review: Vec<String>,
}

#[derive(Serialize)]
struct Headline<'a> {
    id: FindingId,
    severity: Severity,
    blocks: bool,
    labels: Vec<String>,
    location: String,
    title: &'a str,
    /// The start of its body, unless it was refuted or dismissed.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
}

impl Overview {
    pub fn new(review: &Review, state: State, offset: usize) -> Self {
        let is_running = state == State::Running;
        let verdict = (!is_running).then(|| review.verdict().unwrap_or(Verdict::Incomplete));
        let mut ranked = review.ranked();
        // Or dismissed findings could push one that blocks off the first page.
        ranked.sort_by_key(|finding| !finding.blocks(review.fail_on));
        // Until the checks are over they would only be read twice, and some of them are about to be refuted.
        let shown = if is_running { &[][..] } else { ranked.get(offset..).unwrap_or_default() };
        let files = |is_meant: fn(&FileStatus) -> Option<&String>| {
            let files = review.coverage.0.iter().filter(|_| !is_running);
            first_few(files.filter_map(|(path, status)| Some(format!("{path} ({})", is_meant(status)?))))
        };
        let details = Details {
            change: export::heading(review),
            findings: shown.iter().take(FINDINGS_A_PAGE).map(|finding| Headline::new(review, finding)).collect(),
            caveats: first_few(review.caveats().into_iter()),
            notes: first_few(review.notes().map(String::from)),
            unreviewed_files: files(|it| if let FileStatus::Unreviewed { reason } = it { Some(reason) } else { None }),
            skipped_files: files(|it| if let FileStatus::Skipped { reason } = it { Some(reason) } else { None }),
            fixed_since_last_review: first_few(review.fixed().map(|it| format!("{} ({})", it.title, it.location))),
        };
        Self {
            session: review.session.clone(),
            state,
            verdict,
            summary: if is_running { progress::line(review) } else { review.summary() },
            next: advice(review, state, verdict),
            findings: ranked.len(),
            blocking: ranked.iter().filter(|finding| finding.blocks(review.fail_on)).count(),
            next_offset: (shown.len() > FINDINGS_A_PAGE).then(|| offset + FINDINGS_A_PAGE),
            usage: review.usage(),
            details: Untrusted::new(&details),
        }
    }
}

impl<'a> Headline<'a> {
    fn new(review: &Review, finding: &'a Finding) -> Self {
        Self {
            id: finding.id,
            severity: finding.severity(),
            blocks: finding.blocks(review.fail_on),
            labels: export::labels(finding),
            location: finding.lead().location(),
            title: finding.title(),
            why: stands(finding).then(|| clip(finding.comment(), GIST_BYTES)),
        }
    }
}

fn stands(finding: &Finding) -> bool {
    finding.status() != Status::Refuted && finding.triage != Triage::Dismissed
}

fn first_few(mut lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut few: Vec<_> = lines.by_ref().take(LIST_LENGTH).collect();
    few.extend(Some(lines.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
    few
}

fn advice(review: &Review, state: State, verdict: Option<Verdict>) -> String {
    let Some(verdict) = verdict else {
        return "There is no verdict yet, and findings are listed only with it. Call `follow_review` with this session to wait.".to_owned();
    };
    let meaning = match verdict {
        Verdict::Block => {
            "Check each finding that blocks against the code; `read_finding` has its evidence. Fix those that are real \
             and call `review` again. Tell the user of any that you hold to be wrong."
        }
        Verdict::Pass if review.findings().any(stands) => "Nothing blocks, but weigh the findings that stand.",
        Verdict::Pass => "The panel found nothing that stands. That is no proof that the code is right.",
        Verdict::Empty | Verdict::Done => {
            "NOTHING WAS REVIEWED, so this is not a pass. See `change` and `skipped_files`, and name the change that you meant."
        }
        Verdict::Incomplete => "THE REVIEW IS INCOMPLETE, so this is not a pass. Tell the user so.",
    };
    let unread = review.coverage.unreviewed();
    let unread = (unread > 0).then(|| format!("{} went unreviewed.", count(unread, "file")));
    let remedy = match (state, review.halt) {
        (State::Unfinished, _) => Some("It was cut short, or another process is still running it."),
        (_, Some(Halt::BudgetSpent)) => Some(
            "The user's budget for this server is spent. Another call gets no more, and only the user may raise it.",
        ),
        (_, Some(Halt::Stopped)) => Some("It was stopped. The same `review` goes on from the calls that had finished."),
        _ => (!review.caveats().is_empty()).then_some("`caveats` says what fell short; pass that on."),
    };
    [Some(meaning), unread.as_deref(), remedy].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[derive(Serialize)]
struct Exchange<'a> {
    question: &'a str,
    by: String,
    answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

impl<'a> Exchange<'a> {
    fn of(review: &Review, turn: &'a Turn, finding: FindingId) -> Option<Self> {
        let Task::Chat { about: Some(about), message } = &turn.task else { return None };
        (review.finding(*about)?.id == finding).then(|| Self {
            question: message,
            by: review.plan.name_of(turn.member),
            answer: turn.is_finished().then(|| turn.answer()),
            failure: turn.failure().map(ToString::to_string),
        })
    }
}

#[derive(Serialize)]
pub struct WholeFinding {
    session: String,
    /// While the review runs, the finding's status may yet change.
    state: State,
    blocks: bool,
    #[serde(flatten)]
    details: Untrusted,
}

impl WholeFinding {
    pub fn new(review: &Review, state: State, finding: &Finding) -> Self {
        #[derive(Serialize)]
        struct Details<'a> {
            finding: JsonFinding<'a>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            questions: &'a [Exchange<'a>],
        }
        let exchanges: Vec<_> = review.turns.iter().filter_map(|turn| Exchange::of(review, turn, finding.id)).collect();
        let questions = &exchanges[exchanges.len().saturating_sub(EXCHANGES_SHOWN)..];
        Self {
            session: review.session.clone(),
            state,
            blocks: finding.blocks(review.fail_on),
            details: Untrusted::new(&Details { finding: JsonFinding::new(review, finding), questions }),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Reply {
    Running {
        next: &'static str,
    },
    Answered(Untrusted),
    Failed {
        next: &'static str,
        #[serde(flatten)]
        details: Option<Untrusted>,
    },
}

impl Reply {
    pub const AWAITED: Self =
        Self::Running { next: "Call again with the same question to go on waiting. It is not paid for twice." };

    pub fn new(review: &Review, question: &Question) -> Self {
        match question.turn(review).and_then(|turn| Exchange::of(review, turn, question.finding)) {
            Some(exchange) if exchange.answer.is_some() => Self::Answered(Untrusted::new(&exchange)),
            exchange => Self::Failed {
                next: "No answer came, which says nothing of the finding.",
                details: exchange.map(|exchange| Untrusted::new(&exchange)),
            },
        }
    }
}

#[derive(Serialize)]
pub struct Catalog {
    /// Of which the newest are listed.
    reviews: usize,
    #[serde(flatten)]
    details: Untrusted,
}

impl Catalog {
    pub fn new(all: &[(String, Summary)], is_running: impl Fn(&str) -> bool) -> Self {
        #[derive(Serialize)]
        struct Row<'a> {
            session: &'a str,
            started: Timestamp,
            change: &'a str,
            running: bool,
            verdict: Option<Verdict>,
            findings: usize,
        }
        let rows = all.iter().take(LIST_LENGTH).map(|(session, summary)| {
            let running = is_running(session);
            let verdict = (!running).then(|| summary.verdict.unwrap_or(Verdict::Incomplete));
            let Summary { started, title, findings, .. } = summary;
            Row { session, started: *started, change: title, running, verdict, findings: *findings }
        });
        Self { reviews: all.len(), details: Untrusted::new(&rows.collect::<Vec<_>>()) }
    }
}
