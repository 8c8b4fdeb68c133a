//! Times each command, tool and front end on the last commit of a real repository, against a model that answers at once.
//! Needs Linux, and GNU time at /usr/bin/time.
//!
//!     MAGPIE_BENCH_REPOSITORY=~/src/linux cargo bench --bench commands
//!
//! Without the variable it takes this repository. It works in a clone.

#[path = "../tests/binary/bot"]
pub mod bot {
    pub mod hooks;
    pub mod running;
}
#[path = "../tests/binary/mcp/client.rs"]
pub mod client;
#[path = "../tests/binary/forges"]
pub mod forges {
    pub mod host;
    pub mod panel;
    pub mod stage;
}
#[path = "../tests/binary/pty.rs"]
pub mod pty;
#[path = "../tests/binary/support/mod.rs"]
pub mod support;
pub mod watching;

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bot::hooks::Action;
use bot::running::Bot;
use client::Client;
use forges::host::Kind;
use forges::stage::Stage;
use pty::Pty;
use serde_json::{Value, json};
use support::{Outcome, Reply, Request, Scratch, Server};

const RUNS: usize = 5;
const REVIEW: &str = "review --commit HEAD --yes --reanalyze";

fn median(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    format!("{:.0} ms", times[times.len() / 2].as_secs_f64() * 1e3)
}

fn report(what: &str, time: impl FnMut() -> Duration) {
    println!("  {what}: {}", median(std::iter::repeat_with(time).take(RUNS).collect()));
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn answer(request: &Request) -> Reply {
    let asks_for = |tag| request.body["messages"].to_string().contains(tag);
    Reply::text(match () {
        () if asks_for("<finding>") => "Nothing.<done/>",
        () if asks_for("<position>") => r#"<position>{"position":"Yes","changed":false}</position><done/>"#,
        () if asks_for("<question>") => r#"<question>{"question":"Why?"}</question><done/>"#,
        () => "A title\n\nSome words.<done/>",
    })
}

fn headless(scratch: &Scratch, file: &str) {
    let first = Arc::new(Mutex::new(None));
    let noted = Arc::clone(&first);
    let server = Server::start(move |request| {
        noted.lock().unwrap().get_or_insert_with(Instant::now);
        answer(request)
    });
    scratch.seat(&server, &["a", "b", "c"], "");
    let run = |line: &str| {
        let (mut times, mut waits, mut megabytes) = (Vec::new(), Vec::new(), 0);
        for _ in 0..RUNS {
            let mut command = Command::new("/usr/bin/time");
            command.args(["-qf", "%M", env!("CARGO_BIN_EXE_magpie-tui")]).args(line.split(' '));
            let start = Instant::now();
            let outcome = Outcome::of(command.current_dir(&scratch.repo).env_clear().envs(scratch.env()));
            times.push(start.elapsed());
            waits.extend(first.lock().unwrap().take().map(|first| first - start));
            megabytes = megabytes.max(outcome.stderr.lines().last().unwrap().parse::<u64>().unwrap() / 1024);
            if outcome.code != Some(0) {
                return println!("  {line}: exit {:?}, {}", outcome.code, outcome.stderr.lines().next().unwrap());
            }
        }
        let wait = if waits.is_empty() { String::new() } else { format!(", first request {}", median(waits)) };
        println!("  {line}: {}{wait}, {megabytes} MB, {} calls", median(times), server.take_requests().len() / RUNS);
    };
    [
        "--version",
        "completions zsh",
        "review --commit HEAD --plan-only",
        REVIEW,
        "review --commit HEAD --yes",
        &format!("review --files {file} --yes --reanalyze"),
        "review --repo --plan-only",
        "describe --commit HEAD --yes --reanalyze",
        "quiz --commit HEAD --yes --reanalyze",
        "discuss Why? --reanalyze",
        "sessions",
        "sessions export",
        "stats",
    ]
    .into_iter()
    .for_each(run);

    scratch.sh("git reset -q HEAD~ && sleep 1 && git status");
    report("git status and git diff", || timed(|| drop(scratch.sh("git status --porcelain && git diff"))));
    ["review --local --plan-only", "review --local --yes --reanalyze"].into_iter().for_each(run);
    scratch.sh("git reset -q ORIG_HEAD && git status");
}

/// From a model's call of a tool to the request that holds its answer.
fn tools(scratch: &Scratch, file: &str) {
    let time = |(tool, arguments): (&'static str, Value)| {
        let (moments, what) = (Arc::new(Mutex::new(Vec::new())), format!("{tool} {arguments}"));
        let noted = Arc::clone(&moments);
        let server = Server::start(move |request| {
            let mut moments = noted.lock().unwrap();
            let is_answer = !request.said_by("tool").is_empty();
            let calls = moments.is_empty();
            moments.extend((calls || is_answer).then(Instant::now));
            if calls { Reply::tool(tool, &arguments) } else { Reply::done() }
        });
        scratch.seat(&server, &["a"], "");
        report(&what, || {
            scratch.run(&format!("{REVIEW} --depth quick").split(' ').collect::<Vec<_>>());
            let moments = std::mem::take(&mut *moments.lock().unwrap());
            moments[1] - moments[0]
        });
    };
    [
        ("read_file", json!({"path": file})),
        ("list_files", json!({})),
        ("search", json!({"pattern": "return"})),
        ("search", json!({"pattern": "in_no_file_[0-9]"})),
        ("find_symbol", json!({"name": "main"})),
        ("history", json!({"path": file})),
    ]
    .into_iter()
    .for_each(time);
    report("git grep, for what is in no file", || {
        timed(|| drop(scratch.sh("git grep 'in_no_file_[0-9]' HEAD || true")))
    });
}

fn dashboard(scratch: &Scratch) {
    let server = Server::start(answer);
    scratch.seat(&server, &["a", "b", "c"], "");
    let until = |line: &str, text: &str| {
        let args: Vec<_> = line.split_whitespace().collect();
        let (start, mut pty) = (Instant::now(), Pty::spawn(&scratch.command(&args), 200, 50));
        pty.wait_for(text);
        (start.elapsed(), pty)
    };
    let ended = |(time, pty): (Duration, Pty)| {
        pty.kill();
        time
    };
    report("the first frame", || ended(until("", "? help")));
    report("the start screen's counts", || ended(until("", "no changes")));
    report("a verdict", || ended(until(REVIEW, "PASS")));
    for (screen, key, text) in [("the diff", "v", "hunk"), ("the overview", "o", "Timeline"), ("the help", "?", "Keys")]
    {
        report(screen, || {
            let (_, mut pty) = until(REVIEW, "PASS");
            ended((timed(|| _ = pty.send(key).wait_for(text)), pty))
        });
    }
    let (_, mut pty) = until(REVIEW, "n new");
    pty.send("v").wait_for("hunk");
    watching::watch(&mut pty, Duration::from_secs(2));
    println!("  idle in the diff, after the review: {} MB", watching::resident_mb(&pty));
    pty.kill();
}

fn over_mcp(scratch: &Scratch) {
    let server = Server::start(answer);
    scratch.seat(&server, &["a", "b", "c"], "[defaults]\nconfirm_above_runs = 10000");
    let (mut agent, mut run) = (Client::of(scratch), 0);
    report("a review, to its verdict", || {
        run += 1;
        let asked = json!({"commit": "HEAD", "instructions": format!("Run {run}.")});
        timed(|| assert_eq!(agent.call("review", asked)["verdict"], "pass"))
    });
}

fn through_the_bot(source: &str, file: &str) {
    let stage = Stage::new(Kind::Gitlab);
    stage.author.sh(&format!("git fetch -q '{source}' HEAD:source && git checkout -q source~"));
    stage.host.push(&stage.author, "main", false);
    stage.author.sh("git checkout -q source");
    let stage = stage.open();
    let bot = Bot::start(&stage, Kind::Gitlab, "max_tokens = 100000000");
    let job = |nth, action| {
        timed(|| {
            bot.tell(&stage, action);
            bot.wait_for(nth, "reviewed");
        })
    };
    println!("  a first job, which clones: {}", median(vec![job(1, Action::Opened)]));
    let mut jobs = 1;
    report("a job after a push", || {
        jobs += 1;
        stage.author.sh(&format!("echo {jobs} >> '{file}'"));
        stage.push();
        job(jobs, Action::Pushed)
    });
}

fn main() {
    let source = std::env::var("MAGPIE_BENCH_REPOSITORY").unwrap_or(env!("CARGO_MANIFEST_DIR").to_owned());
    let scratch = Scratch::bare();
    scratch.sh(&format!("git clone -q '{source}' . && git config gc.auto 0 && sleep 1 && git status"));
    let (files, change) = (scratch.sh("git ls-files").lines().count(), scratch.sh("git show --shortstat --format="));
    let file = scratch.sh("git diff --name-only --diff-filter=M HEAD~ | tail -1");
    println!("{files} files. The last commit:{change}. Three seats; the median of {RUNS}.");
    let groups: [(&str, &dyn Fn()); 5] = [
        ("headless", &|| headless(&scratch, &file)),
        ("tools", &|| tools(&scratch, &file)),
        ("dashboard", &|| dashboard(&scratch)),
        ("mcp", &|| over_mcp(&scratch)),
        ("bot", &|| through_the_bot(&source, &file)),
    ];
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in groups.into_iter().filter(|(name, _)| named.is_empty() || named.iter().any(|it| it == name)) {
        println!("{name}");
        run();
    }
}
