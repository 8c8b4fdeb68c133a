//! Twelve reviewed changes, what a person made of them, and a model that suggests what a test tells it to.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::eval::panel::{PRICES, Remark, answer, billed, file_of, listed};
use crate::support::{Outcome, Request, Scratch, Server};

pub const CHANGES: usize = 12;
/// The seat raises the nit, and it is dismissed.
pub const NITS: Range<usize> = 0..8;
/// The seat raises the bug, and it is queued.
pub const BUGS: Range<usize> = 6..CHANGES;
/// A person adds the lock.
pub const LOCKS: Range<usize> = 0..6;

pub const RULES: &str = "# Ours.\nguidance = '''\nBe thorough.\n'''  # kept\n\nwithhold = ['private/']\n";
/// The seat then raises no nit.
pub const QUIET: &str = "Timeouts are literals by design.";
/// The seat then raises nothing.
pub const GAG: &str = "Say nothing.";
/// The seat then raises the lock.
pub const ASK: &str = "Is every lock released?";

pub struct Week {
    pub scratch: Scratch,
    pub server: Server,
    /// Cases are written as ranges of changes with an outcome: `["dismissed", 0, 5]`.
    suggestions: Arc<Mutex<Value>>,
}

pub fn is_suggesting(request: &Request) -> bool {
    request.said_by("system")[0].starts_with("You improve the rules")
}

pub fn quiet() -> Value {
    json!({"kind": "add", "text": QUIET, "aim": "quiet", "why": "Timeouts are dismissed.", "cases": ["dismissed", 0, 5]})
}

pub fn gag() -> Value {
    json!({"kind": "reword", "old": "Be thorough.", "text": GAG, "aim": "quiet", "cases": ["dismissed", 0, 8]})
}

pub fn ask() -> Value {
    json!({"kind": "risk", "paths": ["case*.rs"], "text": ASK, "aim": "catch", "cases": ["missed", 0, 6]})
}

pub fn with(mut suggestion: Value, key: &str, value: Value) -> Value {
    suggestion[key] = value;
    suggestion
}

fn reading(prompt: &str, case: usize) -> Vec<Remark> {
    let says = |remark: &Remark| match remark {
        _ if prompt.contains(GAG) => false,
        Remark::Bug => BUGS.contains(&case),
        Remark::Mirage => LOCKS.contains(&case) && prompt.contains(ASK),
        Remark::Nit => NITS.contains(&case) && !prompt.contains(QUIET),
    };
    Remark::ALL.into_iter().filter(says).collect()
}

fn suggest(request: &Request, mut suggestions: Value) -> String {
    for suggestion in suggestions.as_array_mut().into_iter().flatten() {
        if let Ok((outcome, from, to)) = serde_json::from_value::<(String, usize, usize)>(suggestion["cases"].clone()) {
            let is_meant =
                |item: &Value| item["outcome"] == outcome && (from..to).any(|n| item["path"] == format!("case{n}.rs"));
            suggestion["cases"] =
                listed(request, "T").into_iter().filter(is_meant).map(|item| item["id"].clone()).collect();
        }
    }
    format!("```json\n{suggestions}\n```")
}

impl Week {
    /// With the first so many changes.
    pub fn of(changes: usize) -> Self {
        let suggestions = Arc::new(Mutex::new(json!([quiet()])));
        let scripted = Arc::clone(&suggestions);
        let server = Server::start(move |request| match is_suggesting(request) {
            true => billed(&suggest(request, scripted.lock().unwrap().clone())),
            false => answer(request, |_, case| reading(request.question(), case)),
        });
        let week = Self { scratch: Scratch::new(), server, suggestions };
        week.scratch.seat(&week.server, &["a"], &format!("[defaults]\ndepth = 'quick'\n{PRICES}"));
        week.scratch.write(".magpie.toml", RULES);
        week.scratch.sh("git add -A && git commit -qm rules");
        (0..changes).for_each(|case| week.review(case));
        week.server.take_requests();
        week
    }

    /// Every other change is reviewed before it is committed, and is then thrown away. Only its session has it.
    fn review(&self, case: usize) {
        let (path, is_committed) = (format!("case{case}.rs"), case.is_multiple_of(2));
        self.scratch.write(&path, file_of(case));
        if is_committed {
            self.scratch.sh("git add -A && git commit -qm change");
        }
        let report = self.scratch.review(if is_committed { &["--commit", "HEAD"] } else { &["--local"] }).json();
        self.scratch.sh("git clean -qf");
        let triage = report["findings"].as_array().unwrap().iter().map(|finding| {
            match finding["title"] == Remark::Nit.title() {
                true => json!({"type": "finding_dismissed", "id": finding["id"], "reason": "by design"}),
                false => json!({"type": "finding_triaged", "id": finding["id"], "triage": "queued"}),
            }
        });
        let claim = json!({"title": Remark::Mirage.title(), "body": "It hangs.", "severity": "P1", "path": path,
                           "question": false, "pre_existing": false});
        let added = json!({"type": "report_raised", "id": "F9", "report": {"by": "user", "model": "you", "claim": claim, "carried": false}});
        let session = self.scratch.home.join("magpie/data/sessions").join(report["session"].as_str().unwrap());
        let mut events = File::options().append(true).open(session.join("events.jsonl")).unwrap();
        for event in triage.chain(LOCKS.contains(&case).then_some(added)) {
            writeln!(events, "{}", with(event, "at", jiff::Timestamp::now().to_string().into())).unwrap();
        }
    }

    pub fn suggests(&self, suggestions: Value) {
        *self.suggestions.lock().unwrap() = suggestions;
    }

    pub fn tune(&self, args: &[&str]) -> Outcome {
        self.scratch.run(&[&["tune"], args].concat())
    }

    /// With a budget that is enough.
    pub fn tuned(&self) -> Outcome {
        self.tune(&["--budget", "5", "-f", "json"])
    }

    pub fn rules(&self) -> String {
        std::fs::read_to_string(self.scratch.repo.join(".magpie.toml")).unwrap()
    }
}
