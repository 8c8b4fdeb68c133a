//! A small shop's change, its panel, and a review of it at several points.

use std::sync::Arc;

use jiff::SignedDuration;
use magpie_tui::app::{Answer, Effect, Message, Problem, Query, Setup, Survey};
use magpie_tui::config::{FailOn, SeatConfig, Severity};
use magpie_tui::context::{Context, Doc, Module};
use magpie_tui::git::{
    Branch, Change, ChangedFile, Commit, DiffLine, Hunk, LineKind, ObjectId, Omission, Side, Target,
};
use magpie_tui::providers::Usage;
use magpie_tui::review::{
    Anchor, Check, Claim, Event, FindingId, Member, Plan, PlannedRole, PlannedSeat, Report, Role, SeatId, Shard,
    ShardId, Stage, Stance, Task, TurnId,
};
use magpie_tui::ui::Themes;

use crate::window::{NOON, Window};

pub const SEATS: [&str; 3] = ["ada", "bo", "cy"];

pub fn id(number: usize) -> ObjectId {
    ObjectId::parse(&format!("{:07x}{:033}", 0xa41_f9c2 + number * 0x1357, 0)).unwrap()
}

pub fn setup() -> Setup {
    Setup {
        repository: "shop".into(),
        root: "/shop".into(),
        config_file: "~/.config/magpie-tui/config.toml".into(),
        seats: SEATS.map(|name| SeatConfig::new(name, &format!("lab:{name}-1"))).into(),
        themes: Themes::default().choices(),
        ..Setup::default()
    }
}

pub fn survey() -> Survey {
    let named = ["feature/coupons", "origin/staging", "fix/stale-tags", "main"].map(String::from);
    let names = named.into_iter().chain((1..=20).map(|n| format!("origin/old-{n}")));
    let days_ago = |days: usize| NOON - SignedDuration::from_hours(24 * days as i64);
    let branches = names.enumerate().map(|(n, name)| Branch {
        is_remote: name.starts_with("origin/"),
        name,
        tip: id(n),
        updated: days_ago(n * n),
    });
    let subjects = ["Round the discount", "Add coupons", "Start the shop"].into_iter().enumerate();
    let commits = subjects.map(|(n, subject)| Commit {
        id: id(n),
        author: "Ada".into(),
        at: days_ago(n),
        subject: subject.into(),
        body: String::new(),
    });
    Survey {
        branch: Some("feature/coupons".into()),
        likely_base: Some("main".into()),
        branches: branches.collect(),
        commits: commits.collect(),
    }
}

/// The whole of `src/cart.rs`, with its diff laid over it.
pub fn cart() -> Vec<DiffLine> {
    let line = |kind, number, text: &str| DiffLine { kind, old: number, new: number, text: text.into() };
    let lines = (1..=120).flat_map(|number| match number {
        58 => vec![line(LineKind::Removed, 58, "if coupon.claim() {"), line(LineKind::Added, 58, "if !coupon.used {")],
        90 => vec![line(LineKind::Removed, 90, "let tax = 19;"), line(LineKind::Added, 90, "let tax = 20;")],
        _ => vec![line(LineKind::Context, number, &format!("step({number});"))],
    });
    lines.collect()
}

fn cart_hunks() -> Vec<Hunk> {
    let around = |changed: u32| cart().into_iter().filter(|line| line.new.abs_diff(changed) <= 3).collect();
    [58, 90].map(|changed| Hunk { heading: "fn apply".into(), lines: around(changed) }).into()
}

pub fn change() -> Change {
    let file = |path: &str, added, omission| ChangedFile {
        path: path.into(),
        added,
        removed: added / 3,
        omission,
        ..ChangedFile::default()
    };
    Change {
        title: "feature/coupons → main".into(),
        base: Some(id(3)),
        head: Some(id(0)),
        includes_uncommitted: true,
        files: vec![
            file("Cargo.lock", 90, Some(Omission::LockFile)),
            ChangedFile { hunks: cart_hunks(), ..file("src/cart.rs", 41, None) },
            file("src/price.rs", 12, None),
        ],
        ..Change::default()
    }
}

pub fn plan(seats: &[&str]) -> Plan {
    let seat = |name: &&str| PlannedSeat {
        name: name.to_string(),
        model: format!("lab:{name}-1"),
        family: name.to_string(),
        lens: None,
    };
    let readers = (0..seats.len()).map(SeatId).collect();
    Plan {
        seats: seats.iter().map(seat).collect(),
        roles: [Role::Analyzer, Role::Verifier]
            .map(|role| PlannedRole { role, models: vec!["lab:ada-1".into()] })
            .into(),
        shards: vec![Shard { paths: vec!["src/cart.rs".into(), "src/price.rs".into()], changed_lines: 70, readers }],
        passes: 2,
        estimate: usage(Some(0.06)),
        ..Plan::default()
    }
}

pub fn usage(cost_usd: Option<f64>) -> Usage {
    Usage { input_tokens: 12_000, cached_tokens: 4_000, output_tokens: 600, cost_usd, ..Usage::default() }
}

/// Answers what the start screen has asked, and what that leads it to ask.
pub fn answer_queries(window: &mut Window, survey: &Survey) {
    while let Some(place) = window.effects.iter().position(|effect| matches!(effect, Effect::Ask(_))) {
        let Effect::Ask(query) = window.effects.remove(place) else { unreachable!() };
        window.tell(Message::Answered(match query {
            Query::Survey => Answer::Survey(Ok(survey.clone())),
            Query::Readiness => {
                let problems = [None, None, Some(Problem::new("LAB_KEY is not set", "Export LAB_KEY."))];
                Answer::Readiness(setup().seats.into_iter().zip(problems).collect())
            }
            Query::Outline(Target::Staged) => Answer::Outline(Target::Staged, Ok(Change::default())),
            Query::Outline(target) => Answer::Outline(target, Ok(change())),
            Query::Distances(tips) => Answer::Distances(tips.into_iter().zip((4..).map(Some)).collect()),
            Query::Plan(request) => {
                let plan = plan(&request.reviewers.iter().map(String::as_str).collect::<Vec<_>>());
                Answer::Plan(request, Ok(Arc::new(plan)))
            }
        }));
    }
}

pub fn start_screen() -> Window {
    let mut window = Window::open(setup(), None);
    answer_queries(&mut window, &survey());
    window
}

pub fn started(change: Change, plan: Plan) -> Event {
    Event::ReviewStarted {
        session: "sample".into(),
        fail_on: FailOn::default(),
        change: change.into(),
        plan: plan.into(),
    }
}

pub fn review_of(change: Change, plan: Plan) -> Window {
    let mut window = Window::open(setup(), Some(Target::Likeliest));
    window.see([started(change, plan)]).take_effects();
    window
}

pub fn stage(stage: Stage) -> Event {
    Event::StageEntered { stage }
}

pub fn seat(index: usize) -> Member {
    Member::Seat(SeatId(index))
}

/// Each seat has begun its first pass, in the turn of its own number.
pub fn reading(seats: &[&str]) -> Window {
    let mut window = review_of(change(), plan(seats));
    let turns = (0..seats.len()).map(|n| Event::TurnStarted {
        turn: TurnId(n),
        member: seat(n),
        task: Task::Read { shard: ShardId(0) },
    });
    window.see([stage(Stage::FirstPass)]).see(turns);
    window
}

pub fn streams(turn: usize, text: &str) -> Event {
    Event::TextStreamed { turn: TurnId(turn), text: text.into() }
}

pub fn writes(turn: usize, text: &str) -> Event {
    Event::PassageWritten { turn: TurnId(turn), text: text.into() }
}

pub fn raises(by: usize, id: u32, severity: Severity, title: &str, body: &str) -> Event {
    let line = |kind, number, text: &str| DiffLine { kind, old: number, new: number, text: format!("        {text}") };
    let excerpt = vec![
        line(LineKind::Context, 57, "let coupon = self.coupons.get(code)?;"),
        line(LineKind::Removed, 58, "if coupon.claim() {"),
        line(LineKind::Added, 58, "if !coupon.used {"),
        line(LineKind::Added, 59, "\tself.charge(coupon).await?;"),
    ];
    let claim = Claim {
        title: title.into(),
        body: body.into(),
        severity,
        category: Some("correctness".into()),
        path: Some("src/cart.rs".into()),
        line: Some(58),
        quote: Some("if !coupon.used {".into()),
        fix: Some("if self.coupons.claim(code)? {".into()),
        question: false,
        pre_existing: false,
    };
    let anchor = Some(Anchor { side: Side::New, line: 58, end_line: 58, excerpt });
    let report = Report { by: seat(by), model: format!("model-{by}"), shard: None, claim, anchor, carried: false };
    Event::ReportRaised { turn: Some(TurnId(by)), id: FindingId(id), report: Box::new(report) }
}

pub fn checks(by: Member, id: u32, stance: Stance, reason: &str) -> Event {
    let (quote, location) = (Some("drop(guard);".into()), Some("src/checkout.rs:21".into()));
    let check = Check {
        by,
        model: format!("{by:?}"),
        stance,
        reason: reason.into(),
        quote,
        location,
        severity: None,
        pre_existing: false,
    };
    Event::FindingChecked { turn: None, id: FindingId(id), check }
}

pub fn finishes(index: usize) -> [Event; 2] {
    [
        Event::TurnFinished { turn: TurnId(index), reused: false },
        Event::ShardRead { seat: SeatId(index), shard: ShardId(0), unread: Vec::new(), failure: None },
    ]
}

pub fn midway() -> Window {
    let mut window = reading(&SEATS);
    window.see([
        Event::ToolCalled { turn: TurnId(0), summary: "read src/cart.rs:30-90".into() },
        writes(0, "The total is read **before** the `lock` is taken."),
        raises(
            0,
            1,
            Severity::P1,
            "Coupon can be used twice",
            "Two checkouts both pass this test before either sets `used`.",
        ),
        streams(0, "Two things follow:\n\n- a retry charges again\n- the ledger"),
        Event::ToolCalled { turn: TurnId(1), summary: "search apply_coupon".into() },
        Event::CallFailed {
            turn: TurnId(1),
            reason: "the service answered 429".into(),
            retry_at: NOON + SignedDuration::from_secs(9),
        },
        writes(2, "The discount is rounded per line."),
        raises(2, 2, Severity::P2, "Rounding drifts by a cent", "Each line is rounded before the sum."),
        raises(2, 1, Severity::P1, "The used flag is a race", "Nothing holds a lock between the test and the charge."),
        Event::UsageCounted { turn: TurnId(2), usage: usage(Some(0.04)) },
    ]);
    window.wait(2).see(finishes(2));
    window
}

/// F1 is confirmed, F2 unchecked and F3 refuted.
pub fn judged() -> Window {
    let context = Context {
        modules: vec![Module { folder: "src".into(), changed_lines: 70, callers: 2 }],
        docs: vec![Doc { path: "README.md".into(), bytes: 900 }],
        ..Context::default()
    };
    let mut window = midway();
    window.see([raises(1, 3, Severity::P2, "Expiry ignores the zone", "It compares local times.")]);
    window.wait(40).see(finishes(0)).see(finishes(1)).see([
        Event::ContextGathered { context: context.into() },
        Event::TurnStarted { turn: TurnId(3), member: Member::ANALYZER, task: Task::Analyze },
        writes(3, "Adds **coupons** to the cart."),
        Event::TurnFinished { turn: TurnId(3), reused: false },
        stage(Stage::CrossCheck { round: 2 }),
        checks(Member::VERIFIER, 1, Stance::Confirm, "No lock is held."),
        checks(Member::VERIFIER, 3, Stance::Refute, "Both are UTC."),
        Event::Noted { note: "The change edits .magpie.toml; the base's rules apply.".into() },
        stage(Stage::Judged),
        stage(Stage::Done),
    ]);
    window.take_effects();
    window
}
