//! Times the release binary against a model server on loopback. Needs GNU time at /usr/bin/time.
//!
//!     cargo bench --bench review

#[path = "../tests/binary/support/mod.rs"]
pub mod support;

use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use support::{Outcome, Reply, Request, Scratch, Server, check, finding};

const FAULTS: [&str; 7] = [
    "Overflow wraps the total",
    "A closed file is read",
    "The cursor skips a row",
    "Tenants share one cache entry",
    "Backoff never resets",
    "Dates lose their zone",
    "Cancelling leaves the lease held",
];

struct Measured {
    seconds: f64,
    first_request: f64,
    cpu: f64,
    peak_mb: f64,
    requests: usize,
    summary: String,
}

fn measure(scratch: &Scratch, answer: fn(&Request) -> Reply, args: &[&str]) -> [Measured; 2] {
    let first = Arc::new(OnceLock::new());
    let noted = Arc::clone(&first);
    let server = Server::start(move |request| {
        noted.get_or_init(Instant::now);
        answer(request)
    });
    scratch.seat(&server, &["a", "b", "c"], "");
    [(); 2].map(|()| {
        let mut timed = Command::new("/usr/bin/time");
        timed.args(["-qf", "%U %S %M", env!("CARGO_BIN_EXE_magpie-tui"), "review", "--yes", "-f", "json"]).args(args);
        let start = Instant::now();
        let outcome = Outcome::of(timed.current_dir(&scratch.repo).env_clear().envs(scratch.env()));
        let seconds = start.elapsed().as_secs_f64();
        let used: Vec<f64> =
            outcome.stderr.lines().last().unwrap().split(' ').map(|figure| figure.parse().unwrap()).collect();
        Measured {
            seconds,
            first_request: first.get().unwrap().saturating_duration_since(start).as_secs_f64(),
            cpu: used[0] + used[1],
            peak_mb: used[2] / 1024.0,
            requests: server.take_requests().len(),
            summary: outcome.json()["summary"].as_str().unwrap().to_owned(),
        }
    })
}

fn print(name: &str, [first, again]: &[Measured; 2]) {
    let Measured { seconds, first_request, cpu, peak_mb, requests, summary } = first;
    println!("{name}: {summary}");
    println!("  {seconds:.2} s, first request {first_request:.2} s, CPU {cpu:.2} s, {peak_mb:.0} MB, {requests} calls");
    println!("  again: {:.2} s, {} calls", again.seconds, again.requests);
}

fn module(file: usize, lines: usize, version: usize) -> String {
    let function = |n: usize| {
        let body: String = (0..18)
            .map(|line| format!("  const item{line} = await store{file}.load({n}, {});\n", line * version))
            .collect();
        format!("export async function step{file}x{n}() {{\n{body}}}\n")
    };
    (0..lines / 20).map(function).collect()
}

/// A first token after 500 ms, then 100 tokens a second: 600 for a review, 300 for anything else.
fn at_a_models_pace(request: &Request) -> Reply {
    let quote = |file| format!("export async function step{file}x0() {{");
    let blocks = if request.is_reading() {
        let own = 1 + 2 * usize::from(request.model().as_bytes()[5] - b'a');
        [0, own, own + 1]
            .map(|n| finding(if n == 0 { "P1" } else { "P2" }, &format!("src/m{n}.ts"), &quote(n), FAULTS[n]))
            .to_vec()
    } else {
        vec![request.candidates().iter().map(|id| check(id, "confirm", &quote(0))).collect()]
    };
    let bytes_each = if request.is_reading() { 800 } else { 1200 };
    let text: String = blocks.iter().map(|block| format!("{block:.>bytes_each$}")).collect();
    let chunks = text.as_bytes().chunks(20).map(|chunk| str::from_utf8(chunk).unwrap());
    let start = Reply::stream().wait(Duration::from_millis(500));
    chunks.fold(start, |reply, chunk| reply.say(chunk).wait(Duration::from_millis(50))).say("<done/>").finish("stop")
}

fn small_change() {
    let scratch = Scratch::new();
    (0..8).for_each(|file| scratch.write(&format!("src/m{file}.ts"), module(file, 40, 1)));
    print("Three seats, 8 files", &measure(&scratch, at_a_models_pace, &["--local", "--no-conclusion"]));
}

fn large_changes() {
    let [small, large] = [22_000, 220_000].map(|lines| {
        let scratch = Scratch::new();
        (0..lines / 360)
            .for_each(|file| scratch.write(&format!("src/d{}/m{file}.ts", file % 20), module(file, 360, 1)));
        let measured = measure(&scratch, |_| Reply::done(), &["--local"]);
        print(&format!("{lines} lines, instant model"), &measured);
        measured
    });
    println!(
        "Ten times the lines: {:.1} times the time, {:.1} times the memory",
        large[0].seconds / small[0].seconds,
        large[0].peak_mb / small[0].peak_mb
    );
}

fn many_files() {
    let scratch = Scratch::new();
    let path = |file: usize| format!("d{}/e{}/m{file}.ts", file % 50, file / 50 % 100);
    (0..50_000).for_each(|file| scratch.write(&path(file), module(file, 20, 1)));
    scratch.sh("git add -A && git -c gc.auto=0 commit -qm many && git repack -qad && sleep 1 && git status");
    (0..100).for_each(|file| scratch.write(&path(file * 499), module(file * 499, 20, 2)));
    let mut times: Vec<_> = (0..9)
        .map(|_| {
            let start = Instant::now();
            scratch.sh("git status --porcelain && git diff");
            let git = start.elapsed();
            assert_eq!(scratch.run(&["review", "--local", "--plan-only"]).code, Some(0));
            (git.as_secs_f64(), (start.elapsed() - git).as_secs_f64())
        })
        .collect();
    times.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (git, ours) = times[times.len() / 2];
    println!("100 of 50,000 files changed: planned in {ours:.3} s, {:.2} times git status plus git diff", ours / git);
}

fn main() {
    small_change();
    large_changes();
    many_files();
}
