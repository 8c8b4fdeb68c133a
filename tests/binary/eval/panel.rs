//! Commits that each add one file, and models that say of it what a table tells them to.

use serde_json::{Value, json};

use crate::support::{Outcome, Reply, Request, Scratch, Server, check, finding};

pub const CASES: usize = 16;
/// The first so many cases have a bug. The rest are clean.
pub const BUGGY: usize = 12;
/// What every call reports. At [`PRICES`] it costs a cent.
pub const TOKENS: u64 = 10_000;
pub const PRICES: &str = "
[models]
'fake:seat-a'.price = { input = 1, output = 1 }
'fake:seat-b'.price = { input = 1, output = 1 }
'fake:analyzer'.price = { input = 1, output = 1 }
'fake:verifier'.price = { input = 1, output = 1 }
'fake:summarizer'.price = { input = 1, output = 1 }
";

/// What can be said of a case. Each has a line of its own in the case's file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Bug,
    /// Wrong, and the verifier refutes it.
    Mirage,
    /// Wrong, and the verifier lets it stand.
    Nit,
}

impl Remark {
    pub const ALL: [Self; 3] = [Self::Bug, Self::Mirage, Self::Nit];

    pub fn title(self) -> &'static str {
        ["Divides by zero", "Lock is never released", "Magic number in timeout"][self as usize]
    }

    pub fn line(self, case: usize) -> String {
        format!("let v{case} = {};", ["divide(total, 0)", "mutex.lock()", "wait_for(3600)"][self as usize])
    }

    pub fn line_number(self) -> usize {
        1 + 20 * self as usize
    }

    pub fn block(self, case: usize) -> String {
        finding("P1", &format!("case{case}.rs"), &self.line(case), self.title())
    }
}

pub fn file_of(case: usize) -> String {
    Remark::ALL.map(|remark| remark.line(case) + &"\n".repeat(20)).concat()
}

/// The case that a request is about.
pub fn case_in(request: &Request) -> usize {
    regex::Regex::new(r"case(\d+)\.rs").unwrap().captures(request.said_by("user")[0]).unwrap()[1].parse().unwrap()
}

pub fn is_judging(request: &Request) -> bool {
    request.said_by("system")[0].starts_with("You help to score")
}

/// The lines of JSON in a question whose ids start so.
pub fn listed(request: &Request, prefix: &str) -> Vec<Value> {
    let lines = request.said_by("user")[0].lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    lines.filter(|item| item["id"].as_str().is_some_and(|id| id.starts_with(prefix))).collect()
}

pub fn billed(text: &str) -> Reply {
    Reply::stream().say(&format!("{text}\n<done/>")).using(TOKENS).finish("stop")
}

/// Seats raise what `reading` gives them. The judge matches by title, and the verifier refutes only a mirage.
pub fn answer(request: &Request, reading: impl Fn(&str, usize) -> Vec<Remark>) -> Reply {
    if is_judging(request) {
        let title = |item: &Value| item["says"].as_str().unwrap().lines().next().unwrap().to_owned();
        let known = listed(request, "K");
        let matches = listed(request, "R").into_iter().map(|report| {
            let repeats = known.iter().filter(|known| title(known) == title(&report)).map(|known| &known["id"]);
            json!({"report": report["id"], "reason": "Same title.", "repeats": repeats.collect::<Vec<_>>()})
        });
        return billed(&format!("```json\n{}\n```", Value::from_iter(matches)));
    }
    billed(&match request.model() {
        seat if request.is_reading() => {
            let case = case_in(request);
            reading(seat.trim_start_matches("seat-"), case).iter().map(|remark| remark.block(case)).collect()
        }
        "verifier" => {
            let candidate = request.question().split("<candidate id").nth(1).unwrap();
            let stance = if candidate.contains(Remark::Mirage.title()) { "refute" } else { "confirm" };
            check(request.candidates()[0], stance, &Remark::Bug.line(case_in(request)))
        }
        _ => request.candidates().into_iter().map(|id| check(id, "unsure", "")).collect::<String>() + "Noted.",
    })
}

/// Seat `a` finds most bugs and sees mirages. Seat `b` finds fewer, some of them alone, and has nits.
pub fn script(seat: &str, case: usize) -> Vec<Remark> {
    let says = |remark: &Remark| match (seat, remark) {
        ("a", Remark::Bug) => case < 8,
        ("a", Remark::Mirage) => case.is_multiple_of(2),
        ("b", Remark::Bug) => (6..10).contains(&case),
        ("b", Remark::Nit) => case % 4 == 1,
        _ => false,
    };
    Remark::ALL.into_iter().filter(says).collect()
}

pub fn scripted() -> Server {
    Server::start(|request| answer(request, script))
}

/// A repository with so many cases, listed in `../cases.toml`. Every third is known to draw the nit.
pub fn with_cases(cases: usize, server: &Server) -> Scratch {
    let (scratch, mut listing) = (Scratch::new(), String::new());
    for case in 0..cases {
        scratch.write(&format!("case{case}.rs"), file_of(case));
        let head = scratch.sh("git add -A && git commit -qm change && git rev-parse HEAD");
        listing += &format!("[[cases]]\nname = 'secret name {case}'\nhead = '{head}'\n");
        listing += &match case < BUGGY {
            true => {
                format!("bugs = [{{ description = \"{}\\nOnly the judge may read this.\" }}]\n", Remark::Bug.title())
            }
            false => "clean = true\n".to_owned(),
        };
        if case.is_multiple_of(3) {
            listing += &format!("false_findings = [{{ description = '{}' }}]\n", Remark::Nit.title());
        }
    }
    scratch.write("../cases.toml", listing);
    scratch.seat(server, &["a", "b"], PRICES);
    scratch
}

pub fn evaluate(scratch: &Scratch, args: &[&str]) -> Outcome {
    scratch.run(&[&["eval", "../cases.toml", "--yes", "--format", "json"], args].concat())
}

/// Of the first variant. The panel has no name.
#[track_caller]
pub fn row(card: &Value, name: Option<&str>, checking: &str) -> Value {
    let mut rows = card["variants"][0]["rows"].as_array().unwrap().iter();
    rows.find(|row| row["name"].as_str() == name && row["checking"] == checking).unwrap().clone()
}

/// Every row's counts, which unlike cost and time do not depend on how often a run was cut short.
pub fn counts(card: &Value) -> Vec<String> {
    let rows = card["variants"][0]["rows"].as_array().unwrap().iter();
    rows.map(|row| {
        format!("{} {} {} {}", row["name"], row["cases"], row["precision"]["counts"], row["recall"]["counts"])
    })
    .collect()
}
