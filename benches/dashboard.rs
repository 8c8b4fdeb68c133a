//! Times the dashboard as a person meets it: the built program, on a terminal, against a model server on loopback.
//!
//! Run it with `cargo bench --bench dashboard`, and name groups after `--` to run only those. It reads `/proc`, so it needs Linux.

#[cfg(target_os = "linux")]
#[path = "../tests/binary/pty.rs"]
pub mod pty;
#[cfg(target_os = "linux")]
#[path = "../tests/binary/support/mod.rs"]
pub mod support;
#[cfg(target_os = "linux")]
pub mod watching;

fn main() {
    #[cfg(target_os = "linux")]
    linux::measure();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::time::{Duration, Instant};

    use crate::pty::Pty;
    use crate::support::{Reply, Scratch, Server, finding};
    use crate::watching::{cpu_time, resident_mb, wake_ups, watch};

    const BYTES_PER_TOKEN: usize = 4;
    const REVIEW: &[&str] = &["review", "--local", "--reanalyze", "--yes"];
    const RUNS: usize = 9;

    pub fn measure() {
        let groups: [(&str, fn()); 7] = [
            ("start", || {
                first_frame("2 files", &Scratch::edited());
                first_frame("50,000 files", &with_many_files());
            }),
            ("output", first_output),
            ("picker", filtering),
            ("streaming", || {
                streaming("an empty transcript", 0);
                streaming("1 MB in each transcript", 1 << 20);
            }),
            ("diff", big_diff),
            ("findings", many_findings),
            ("idle", idling),
        ];
        let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
        let wanted =
            groups.into_iter().filter(|(name, _)| named.is_empty() || named.iter().any(|wanted| wanted == name));
        wanted.for_each(|(_, run)| run());
    }

    fn open(scratch: &Scratch, args: &[&str]) -> Pty {
        Pty::spawn(&scratch.command(args), 200, 50)
    }

    fn close(mut pty: Pty) {
        pty.send("\x03\x03").wait_for_exit();
    }

    fn report(what: &str, mut times: Vec<Duration>) {
        times.sort_unstable();
        let [median, p99, worst] =
            [50, 99, 100].map(|rank| times[(times.len() * rank).div_ceil(100) - 1].as_secs_f64() * 1e3);
        let tail = if times.len() >= 100 { format!(", 99th percentile {p99:.1} ms") } else { String::new() };
        println!("{what}: median {median:.1} ms{tail}, worst of {} {worst:.1} ms", times.len());
    }

    /// How long after its start the program showed each group of texts.
    fn times_to_show<const N: usize>(scratch: &Scratch, args: &[&str], groups: [&[&str]; N]) -> [Vec<Duration>; N] {
        let mut times = [const { Vec::new() }; N];
        for _ in 0..RUNS {
            let (started, mut pty) = (Instant::now(), open(scratch, args));
            for (texts, times) in groups.iter().zip(&mut times) {
                texts.iter().for_each(|text| _ = pty.wait_for(text));
                times.push(started.elapsed());
            }
            close(pty);
        }
        times
    }

    fn with_many_files() -> Scratch {
        let scratch = Scratch::new();
        (0..50_000).for_each(|n| scratch.write(&format!("m{}/f{n}.rs", n % 250), format!("let v = {n};\n")));
        scratch.sh("git add -A && git -c gc.auto=0 commit -qm many && sleep 1 && git status");
        scratch.replace("a.rs", "load(100)", "divide(total, 0)");
        scratch
    }

    fn first_frame(size: &str, scratch: &Scratch) {
        let [frame, counts] = times_to_show(scratch, &[], [&["Against a base branch", "? help"], &["1 file +1 −1"]]);
        report(&format!("first frame, {size}"), frame);
        report(&format!("first count, {size}"), counts);
    }

    /// Streams `text` at `rate` tokens a second, `tokens` at a time.
    fn paced(reply: Reply, text: &str, rate: u32, tokens: usize) -> Reply {
        let pause = Duration::from_secs(tokens as u64) / rate;
        text.as_bytes()
            .chunks(tokens * BYTES_PER_TOKEN)
            .fold(reply, |reply, chunk| reply.say(str::from_utf8(chunk).unwrap()).wait(pause))
    }

    /// The model answers after 500 ms at 100 tokens a second, and its first finding closes at token 199.
    fn first_output() {
        let server = Server::start(|request| {
            let block = finding("P1", "a.rs", "let a100 = divide(total, 0);", "Divides by zero");
            let mut text = format!("From {}. {}", request.model(), "Reading the code around it. ".repeat(40));
            text.truncate(199 * BYTES_PER_TOKEN - block.len());
            text += if request.is_reading() { &block } else { "" };
            paced(Reply::stream().wait(Duration::from_millis(500)), &text, 100, 5).hang()
        });
        let scratch = Scratch::edited();
        scratch.seat(&server, &["a", "b", "c"], "");
        let groups: [&[&str]; 2] = [&["From seat-a", "From seat-b", "From seat-c"], &["Divides by zero", "t triage"]];
        let [text, raised] = times_to_show(&scratch, REVIEW, groups);
        report("text from all three seats", text);
        report("first finding", raised);
    }

    fn time_key(pty: &mut Pty, key: &str, result: &str) -> Duration {
        let pressed = Instant::now();
        pty.send(key).wait_for(result);
        pressed.elapsed()
    }

    fn filtering() {
        let scratch = Scratch::edited();
        scratch.sh("git switch -qc feature && tip=$(git rev-parse HEAD) && seq 10000 \
                    | sed \"s|.*|$tip refs/remotes/origin/team/fix-the-cart-&|\" > .git/packed-refs");
        let mut pty = open(&scratch, &[]);
        pty.wait_for("A commit or range").send("g\r").wait_for("of 10001");
        let query = "fix-cart-77";
        let times = (1..=query.len()).map(|typed| {
            watch(&mut pty, Duration::from_millis(200));
            time_key(&mut pty, &query[typed - 1..typed], &format!("› {}", &query[..typed]))
        });
        report("a key in a picker of 10,000 branches", times.collect());
        close(pty);
    }

    /// Eight seats stream Markdown at 200 tokens a second each, after `backlog` bytes that came at once.
    fn streaming(name: &str, backlog: usize) {
        const PASSAGE: &str = "The **total** is read before the `lock` is taken, so two checkouts can both pass.\n\n\
                               - a retry charges again\n- the ledger drifts\n\n```rust\nlet total = cart.sum()?;\n```\n\n";
        let server = Server::reading(move |_| {
            let earlier = Reply::stream().say(&PASSAGE.repeat(backlog / PASSAGE.len())).wait(Duration::from_secs(3));
            paced(earlier, &format!("Caught up. {PASSAGE}").repeat(120), 200, 1).hang()
        });
        let scratch = Scratch::edited();
        scratch.seat(&server, &["a", "b", "c", "d", "e", "f", "g", "h"], "[defaults]\ndepth = \"quick\"");
        let mut pty = open(&scratch, REVIEW);
        pty.wait_for("Caught up.");
        watch(&mut pty, Duration::from_secs(2));
        let (started, cpu) = (Instant::now(), cpu_time(&pty));
        watch(&mut pty, Duration::from_secs(4));
        let share = (cpu_time(&pty) - cpu).div_duration_f64(started.elapsed()) * 100.0;
        let times = (0..200).map(|press| {
            watch(&mut pty, Duration::from_millis(23));
            let number = (2 + press % 7).to_string();
            time_key(&mut pty, &number, &format!("[{number}]"))
        });
        report(&format!("key to frame while 8 seats stream, {name}"), times.collect());
        println!("  {share:.1}% of a core, {} MB", resident_mb(&pty));
        let zooms = (0..20).map(|press| {
            watch(&mut pty, Duration::from_millis(23));
            time_key(&mut pty, "z", if press % 2 == 0 { "▸ " } else { "Findings" })
        });
        report("  zooming in or out, which wraps the text anew", zooms.collect());
        close(pty);
    }

    /// Each key is timed to the end of the frame that it leads to.
    fn time_frames(pty: &mut Pty, key: &str, presses: usize) -> Vec<Duration> {
        const FRAME_END: &[u8] = b"\x1b[?2026l";
        let press = |_| {
            watch(pty, Duration::from_millis(10));
            let (pressed, seen) = (Instant::now(), pty.written.len());
            pty.send(key).wait_until("a frame", |pty| pty.written[seen..].ends_with(FRAME_END));
            pressed.elapsed()
        };
        (0..presses).map(press).collect()
    }

    fn quick_review(scratch: &Scratch, server: &Server) -> Pty {
        scratch.seat(server, &["a"], "[defaults]\ndepth = \"quick\"");
        let mut pty = open(scratch, REVIEW);
        pty.wait_for("n new");
        pty
    }

    fn big_diff() {
        let (scratch, server) = (Scratch::new(), Server::reading(|_| Reply::done()));
        let write = |call: &str| {
            let line = |n| format!("let total_{n} = cart.{call}(\"line {n}\", {n}).map(|sum| sum + 1)?; // step\n");
            (0..10)
                .for_each(|file| scratch.write(&format!("src/f{file}.rs"), (0..1_000).map(line).collect::<String>()));
        };
        write("sum");
        scratch.sh("git add -A && git commit -qm sums");
        write("checked_sum");
        let mut pty = quick_review(&scratch, &server);
        report("opening a diff of 20,000 lines", time_frames(&mut pty, "v", 1));
        report("a line down in it", time_frames(&mut pty, "j", 300));
        report("half a page down in it", time_frames(&mut pty, "\x04", 300));
        time_frames(&mut pty, "s", 1);
        report("half a page down, side by side", time_frames(&mut pty, "\x04", 200));
        close(pty);
    }

    fn many_findings() {
        let scratch = Scratch::new();
        let raise = |n| finding("P2", &format!("f{n}.rs"), &format!("let v = {n};"), &format!("Value{n} is unused"));
        (0..500).for_each(|n| scratch.write(&format!("f{n}.rs"), format!("let v = {n};\n")));
        let server = Server::reading(move |request| {
            let prompt = request.said_by("user").concat();
            let shown = (0..500).filter(|n| prompt.contains(&format!("let v = {n};")));
            Reply::text(&(shown.map(raise).collect::<String>() + "<done/>"))
        });
        let mut pty = quick_review(&scratch, &server);
        pty.send("t").wait_for("1 of 500");
        report("the next of 500 findings", time_frames(&mut pty, "j", 200));
        report("a decision among 500 findings", time_frames(&mut pty, "s", 200));
        close(pty);
    }

    fn idling() {
        let server = Server::reading(|_| {
            Reply::text(&(finding("P1", "a.rs", "divide(total, 0)", "Divides by zero") + "<done/>"))
        });
        let scratch = Scratch::edited();
        scratch.seat(&server, &["a", "b", "c"], "");
        let (mut start, mut triage) = (open(&scratch, &[]), open(&scratch, REVIEW));
        start.wait_for("3 seats ×");
        triage.wait_for("n new").send("t").wait_for("p queue");
        // Spare threads of the blocking pool end after ten seconds.
        watch(&mut start, Duration::from_secs(11));
        let before = [wake_ups(&start), wake_ups(&triage)];
        watch(&mut start, Duration::from_secs(10));
        for ((name, pty), before) in [("the start screen", start), ("triage", triage)].into_iter().zip(before) {
            println!("idle on {name}: {} wake-ups in 10 s, {} MB", wake_ups(&pty) - before, resident_mb(&pty));
            close(pty);
        }
    }
}
