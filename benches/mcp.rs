//! Times `magpie-tui mcp` as a client sees it, against a model server on loopback that answers at once.
//!
//!     cargo bench --bench mcp

#[path = "../tests/binary/mcp/client.rs"]
pub mod client;
#[path = "../tests/binary/support/mod.rs"]
pub mod support;

use std::time::{Duration, Instant};

use client::Client;
use serde_json::json;
use support::{Reply, Scratch, Server, finding};

const RUNS: usize = 21;
const STEPS: [&str; 6] = [
    "start to the end of the handshake",
    "list the tools",
    "start a review",
    "follow it to its verdict",
    "read a finding",
    "ask about it",
];

fn once(server: &Server) -> [Duration; STEPS.len()] {
    let scratch = Scratch::edited();
    scratch.seat(server, &["a", "b", "c"], "");
    let mut began = Instant::now();
    let mut lap = || std::mem::replace(&mut began, Instant::now()).elapsed();

    let mut agent = Client::of(&scratch);
    let started = lap();
    assert!(agent.request("tools/list", json!({}))["result"]["tools"].is_array());
    let listed = lap();
    let session = agent.call("review", json!({"wait_seconds": 0}))["session"].take();
    let begun = lap();
    assert_eq!(agent.call("follow_review", json!({"session": session}))["verdict"], "block");
    let judged = lap();
    agent.call("read_finding", json!({"session": session, "finding": "F1"}));
    let read = lap();
    let question = json!({"session": session, "finding": "F1", "question": "Why?"});
    assert_eq!(agent.call("ask_about_finding", question)["state"], "answered");
    [started, listed, begun, judged, read, lap()]
}

fn main() {
    let fault = finding("P1", "a.rs", "let a100 = divide(total, 0);", "Divides by zero");
    let server =
        Server::start(move |it| Reply::text(&format!("{}<done/>", if it.is_reading() { &fault } else { "So." })));
    let runs = [(); RUNS].map(|()| once(&server));
    println!("Three seats, one changed line, {RUNS} runs: median (slowest)");
    for (place, step) in STEPS.iter().enumerate() {
        let mut times = runs.map(|run| run[place].as_secs_f64() * 1000.0);
        times.sort_by(f64::total_cmp);
        println!("  {step}: {:.1} ms ({:.1})", times[RUNS / 2], times[RUNS - 1]);
    }
}
