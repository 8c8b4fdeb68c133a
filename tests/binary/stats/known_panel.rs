//! A panel, an author and a reviewer whose every move is in one table, from which the test works out each figure.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::stats;
use crate::pty::Pty;
use crate::support::{Reply, Request, Scratch, Server, check, finding};

const ROUNDS: usize = 4;
const TOKENS_A_CALL: u64 = 1000;
/// Dollars for a million tokens. Seat `c` has no price.
const PRICES: [(&str, f64); 2] = [("a", 3.0), ("b", 10.0)];
const LENSES: [(&str, &[&str]); 3] = [("no lens", &["a", "b"]), ("security", &["c"]), ("linters", &["lint"])];

#[derive(Clone, Copy, PartialEq)]
enum Then {
    Nothing,
    Queued,
    Dismissed,
    Mended,
}

struct Fault {
    title: &'static str,
    by: &'static [&'static str],
    severity: &'static str,
    stance: &'static str,
    then: Then,
}

/// Each round brings them all anew, on lines of its own.
#[rustfmt::skip]
const FAULTS: [Fault; 7] = [
    Fault { title: "Overflow wraps", by: &["a", "b"], severity: "P1", stance: "confirm", then: Then::Mended },
    Fault { title: "Handle leaks", by: &["a"], severity: "P2", stance: "confirm", then: Then::Queued },
    Fault { title: "Cursor skips", by: &["b"], severity: "P2", stance: "refute", then: Then::Nothing },
    Fault { title: "Tenants mix", by: &["c"], severity: "P0", stance: "confirm", then: Then::Dismissed },
    Fault { title: "Token logged", by: &["a", "c"], severity: "P1", stance: "confirm", then: Then::Queued },
    Fault { title: "Name misleads", by: &["a"], severity: "P3", stance: "unsure", then: Then::Nothing },
    Fault { title: "Unused result", by: &["lint"], severity: "P2", stance: "confirm", then: Then::Mended },
];

fn line_of(round: usize, fault: usize) -> usize {
    10 + 20 * fault + 4 * round
}

fn code_of(round: usize, fault: usize) -> String {
    format!("let a{0} = risk({0});", line_of(round, fault))
}

fn answer(request: &Request) -> Reply {
    let (seat, asked) = (request.model().trim_start_matches("seat-"), request.question());
    let places = (0..ROUNDS).flat_map(|round| FAULTS.iter().enumerate().map(move |fault| (round, fault)));
    let is_added = |code: &String| asked.lines().any(|line| line.contains('+') && line.ends_with(code));
    let own = places.filter(|(_, (_, fault))| request.is_reading() && fault.by.contains(&seat));
    let reports = own.filter_map(|(round, (place, Fault { severity, title, .. }))| {
        Some(finding(severity, "a.rs", &Some(code_of(round, place)).filter(is_added)?, title))
    });
    let checks = asked.split("<candidate id=\"").skip(1).map(|candidate| {
        let (id, said) = candidate.split("</candidate>").next().unwrap().split_once('"').unwrap();
        check(id, FAULTS.iter().find(|fault| said.contains(fault.title)).unwrap().stance, "let a1 = load(1);")
    });
    Reply::stream().say(&(reports.chain(checks).collect::<String>() + "<done/>")).using(TOKENS_A_CALL).finish("stop")
}

fn lint(scratch: &Scratch, line: Option<usize>) {
    let result = |line| {
        let place = json!({"artifactLocation": {"uri": "a.rs"}, "region": {"startLine": line}});
        json!({"level": "error", "message": {"text": FAULTS[6].title}, "locations": [{"physicalLocation": place}]})
    };
    let sarif = json!({"runs": [{"results": line.into_iter().map(result).collect::<Vec<_>>()}]});
    std::fs::write(scratch.home.join("sarif"), sarif.to_string()).unwrap();
}

/// A review, its triage, the author's fixes, and a second review.
fn play(scratch: &Scratch, round: usize) {
    let call = |fault, name| format!("{name}({})", line_of(round, fault));
    (0..FAULTS.len()).for_each(|fault| scratch.replace("a.rs", &call(fault, "load"), &call(fault, "risk")));
    lint(scratch, Some(line_of(round, 6)));
    let mut pty = Pty::spawn(&scratch.command(&["review", "--local", "--yes"]), 140, 40);
    pty.wait_for("n new").send("t");
    let decisions = [(1, "p", "queued 1"), (4, "p", "queued 2"), (3, "x\r", "dismissed 1")];
    for (fault, keys, receipt) in decisions {
        pty.send(&format!("/\x15{}\r{keys}", FAULTS[fault].title)).wait_for(receipt);
    }
    pty.send("\x03\x03").wait_for_exit();
    for (fault, _) in FAULTS.iter().enumerate().filter(|(_, fault)| fault.then == Then::Mended) {
        scratch.replace("a.rs", &call(fault, "risk"), &call(fault, "safe"));
    }
    lint(scratch, None);
    scratch.review(&["--local", "--yes"]);
    scratch.sh("git commit -qam round");
}

/// `is_sole` says whether no one outside the row raised a fault.
#[track_caller]
fn assert_counts(row: &Value, is_its: impl Fn(&Fault) -> bool, is_sole: impl Fn(&Fault) -> bool) {
    let count = |holds: &dyn Fn(&Fault) -> bool| ROUNDS * FAULTS.iter().filter(|it| is_its(it) && holds(it)).count();
    let is_accepted = |fault: &Fault| matches!(fault.then, Then::Queued | Then::Mended);
    let is_wrong = |fault: &Fault| fault.stance == "refute" || fault.then == Then::Dismissed;
    let (raised, refuted) = (count(&|_| true), count(&|fault| fault.stance == "refute"));
    let (confirmed, accepted) = (count(&|fault| fault.stance == "confirm"), count(&is_accepted));
    let dismissed = count(&|fault| fault.then == Then::Dismissed);
    let counts = [
        ("raised", raised),
        ("confirmed", confirmed),
        ("refuted", refuted),
        ("posted", 0),
        ("fixed", count(&|fault| fault.then == Then::Mended)),
        ("dismissed", dismissed),
        ("accepted", accepted),
        ("alone", count(&|fault| is_sole(fault) && !is_wrong(fault))),
        ("alone_accepted", count(&|fault| is_sole(fault) && is_accepted(fault))),
    ];
    for (name, expected) in counts {
        let over_time: u64 = row["over_time"].as_array().unwrap().iter().map(|bar| bar[name].as_u64().unwrap()).sum();
        assert_eq!((&row[name], over_time as usize), (&json!(expected), expected), "{name} of {}", row["name"]);
    }
    let rates = [
        ("confirmed", confirmed, raised),
        ("wrong", count(&is_wrong), raised),
        ("accepted", accepted, raised - refuted),
        ("dismissed", dismissed, raised - refuted),
    ];
    for (name, part, whole) in rates {
        let rate = &row["rates"][name];
        assert_eq!([&rate["part"], &rate["whole"]], [part, whole], "{name} of {}", row["name"]);
        assert_near(&rate["value"], (whole >= 10).then(|| part as f64 / whole as f64));
    }
}

#[track_caller]
fn assert_near(figure: &Value, expected: Option<f64>) {
    let is_near = figure.as_f64().zip(expected).map(|(figure, expected)| (figure - expected).abs() < 1e-6);
    assert!(is_near.unwrap_or(figure.is_null() && expected.is_none()), "{figure} is not {expected:?}");
}

/// From each start of one of the seat's turns to its end, as the sessions have them.
fn seconds_of(scratch: &Scratch, seat: usize) -> f64 {
    let (mut started, mut seconds) = (HashMap::new(), 0.0);
    for event in scratch.sessions().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (turn, at) = (event["turn"].as_u64(), || event["at"].as_str().unwrap().parse::<Timestamp>().unwrap());
        if event["type"] == "turn_started" && event["member"]["seat"] == seat {
            started.insert(turn, at());
        } else if let Some(start) = started.remove(&turn.filter(|_| event["type"] == "turn_finished")) {
            seconds += at().duration_since(start).as_secs_f64();
        }
    }
    seconds
}

#[test]
fn every_figure_is_what_the_script_of_the_panel_adds_up_to() {
    let (scratch, server) = (Scratch::new(), Server::start(answer));
    let prices = PRICES
        .map(|(seat, price)| format!("[models.\"fake:seat-{seat}\"]\nprice = {{ input = {price}, output = 0 }}\n"));
    scratch.seat(&server, &["a", "b", "c"], &format!("[linters.lint]\ncommand = [\"lint\"]\n{}", prices.concat()));
    let config = std::fs::read_to_string(scratch.home.join("config.toml")).unwrap();
    scratch.configure(&(config + "lens = \"security\"\n"));
    scratch.program("lint", "cat ~/sarif");
    (0..ROUNDS).for_each(|round| play(&scratch, round));

    let (outcome, requests) = (stats(&scratch, &[]), server.requests());
    let figures = outcome.json();
    let row =
        |list: &str, name: &str| figures[list].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
    let is_one_seats = |fault: &Fault| fault.by.len() == 1;
    assert_counts(&figures["panel"], |_| true, is_one_seats);
    assert_eq!(BTreeSet::from_iter(outcome.rows("seats", &["name"])), ["a", "b", "c", "lint"].map(String::from).into());
    for seat in ["a", "b", "c", "lint"] {
        assert_counts(row("seats", seat), |fault| fault.by.contains(&seat), is_one_seats);
        assert_eq!(row("seats", seat)["reviews"], 2 * ROUNDS);
    }
    for (lens, seats) in LENSES {
        let has_it = |seat: &&str| seats.contains(seat);
        assert_counts(row("lenses", lens), |fault| fault.by.iter().any(has_it), |fault| fault.by.iter().all(has_it));
    }
    for severity in ["P0", "P1", "P2", "P3"] {
        assert_counts(row("severities", severity), |fault| fault.severity == severity, is_one_seats);
    }

    for (place, seat) in ["a", "b", "c"].into_iter().enumerate() {
        let calls = requests.iter().filter(|request| request.model() == format!("seat-{seat}")).count();
        let (row, tokens) = (row("seats", seat), calls as u64 * TOKENS_A_CALL);
        let usd = PRICES.iter().find(|(name, _)| *name == seat).map(|(_, price)| price * tokens as f64 / 1e6);
        let accepted = row["accepted"].as_f64().unwrap();
        assert_eq!(row["spent"]["tokens"], tokens);
        assert_near(&row["spent"]["usd"], usd);
        assert_near(&row["per_accepted"]["usd"], usd.map(|usd| usd / accepted));
        assert_near(&row["per_accepted"]["seconds"], Some(seconds_of(&scratch, place) / accepted));
    }
    assert_eq!(figures["panel"]["spent"]["tokens"], requests.len() as u64 * TOKENS_A_CALL);
    assert_near(&figures["panel"]["spent"]["usd"], None);
    assert_near(&row("seats", "lint")["per_accepted"]["usd"], Some(0.0));

    let text = scratch.run(&["stats"]).stdout;
    let lines_of =
        |seat: &str| text.lines().filter(|line| line.starts_with(&format!("  {seat} "))).collect::<Vec<_>>().concat();
    assert!(lines_of("a").contains("75% 12/16") && lines_of("b").contains("4/8 too few to tell"), "{text}");
    assert!(lines_of("c").contains("unknown") && !lines_of("c").contains('$') && !text.contains("Advice"), "{text}");
}
