//! Times `stats` over 2,000 sessions: headless, and in the dashboard up to the frame that has the figures.
//!
//!     cargo bench --bench stats
//!
//! The sessions are copies of one real review, each with findings, decisions and a date of its own.

#[cfg(unix)]
#[path = "../tests/binary/pty.rs"]
pub mod pty;
#[cfg(unix)]
#[path = "../tests/binary/support/mod.rs"]
pub mod support;

fn main() {
    #[cfg(unix)]
    unix::measure();
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::time::{Duration, Instant};

    use jiff::{SignedDuration, Timestamp};
    use magpie_tui::config::Dirs;
    use magpie_tui::review::sessions;
    use magpie_tui::store::SavedSession;
    use serde_json::json;

    use crate::pty::Pty;
    use crate::support::{Reply, Request, Scratch, Server, check, finding};

    const SESSIONS: usize = 2_000;
    const RUNS: usize = 5;
    const FILES: usize = 8;
    const FINDINGS: usize = 7;

    /// Each of three seats writes 2 kB a turn, and raises one fault that all see and two of its own.
    fn answer(request: &Request) -> Reply {
        let quote = |file| format!("let item20 = store{file}.load(20);");
        let blocks: String = if request.is_reading() {
            let own = 1 + 2 * usize::from(request.model().as_bytes()[5] - b'a');
            [0, own, own + 1]
                .map(|n| finding("P1", &format!("copy/m{n}.rs"), &quote(n), "The wrong row is loaded"))
                .concat()
        } else {
            let stance = |id: &str| if id == "F7" { "refute" } else { "confirm" };
            request.candidates().iter().map(|id| check(id, stance(id), &quote(0))).collect()
        };
        Reply::text(&format!("{}{blocks}<done/>", "Reading the code around it. ".repeat(70)))
    }

    /// Returns the size of each, and leaves no summary.
    fn fill(scratch: &Scratch, dirs: &Dirs) -> usize {
        for file in 0..FILES {
            let lines: String = (0..40).map(|line| format!("let item{line} = store{file}.load({line});\n")).collect();
            scratch.write(&format!("copy/m{file}.rs"), lines);
        }
        scratch.seat(&Server::start(answer), &["a", "b", "c"], "");
        scratch.review(&["--local", "--yes"]);
        let real = SavedSession::all(&dirs.sessions()).remove(0);
        let events = fs::read_to_string(real.folder.join("events.jsonl")).unwrap();
        let (days, now) = (regex::Regex::new(r#""at":"[\d-]+T"#).unwrap(), Timestamp::now());
        for copy in 0..SESSIONS {
            let at = now - SignedDuration::from_hours(24 + 4 * copy as i64);
            let folder = dirs.sessions().join(format!("{}-copy", at.strftime("%Y%m%d-%H%M%S")));
            let mut text = days.replace_all(&events, at.strftime(r#""at":"%FT"#).to_string()).into_owned();
            text = text.replace("copy/", &format!("copy{copy}/"));
            for (id, triage) in [(1, "queued"), (2 + copy % 5, if copy % 3 == 0 { "dismissed" } else { "queued" })] {
                text += &format!(
                    "{}\n",
                    json!({"at": at, "type": "finding_triaged", "id": format!("F{id}"), "triage": triage})
                );
            }
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("events.jsonl"), text).unwrap();
            fs::write(folder.join("recipe.json"), "{}").unwrap();
        }
        real.remove().unwrap();
        events.len()
    }

    fn report(what: &str, time: impl FnMut() -> Duration) {
        let mut times: Vec<_> = std::iter::repeat_with(time).take(RUNS).collect();
        times.sort_unstable();
        let [median, worst] = [RUNS / 2, RUNS - 1].map(|rank| times[rank].as_secs_f64() * 1e3);
        println!("{what}: median {median:.1} ms, worst of {RUNS} {worst:.1} ms");
    }

    fn opening(what: &str, scratch: &Scratch, prepare: impl Fn()) {
        let whole = format!("{SESSIONS} reviews · {} findings", SESSIONS * FINDINGS);
        report(&format!("{what}, headless"), || {
            prepare();
            let (started, printed) = (Instant::now(), scratch.run(&["stats"]).stdout);
            assert!(printed.contains(&whole), "{printed}");
            started.elapsed()
        });
        report(&format!("{what}, dashboard"), || {
            prepare();
            let (started, mut pty) = (Instant::now(), Pty::spawn(&scratch.command(&["stats"]), 200, 50));
            pty.wait_for(&whole);
            let time = started.elapsed();
            pty.send("q").wait_for_exit();
            time
        });
    }

    pub fn measure() {
        let scratch = Scratch::new();
        let dirs = Dirs::under(&scratch.home.join("magpie"));
        let bytes = fill(&scratch, &dirs);
        println!("{SESSIONS} sessions of {} kB, with {} findings each", bytes / 1000, FINDINGS);
        let drop_index = || _ = fs::remove_dir_all(dirs.cache.join("index"));
        opening("no index and no summaries, as after an upgrade", &scratch, drop_index);
        SavedSession::all(&dirs.sessions()).iter().for_each(sessions::sum_up);
        opening("cold index", &scratch, drop_index);
        opening("warm index", &scratch, || ());

        let mut pty = Pty::spawn(&scratch.command(&["stats"]), 200, 50);
        pty.wait_for("[Seats]").wait_for("findings");
        let mut places = ["every repository", "› repo"].into_iter().cycle();
        report("counting again on a key", || {
            let started = Instant::now();
            pty.send("a").wait_for(places.next().unwrap());
            started.elapsed()
        });
        pty.send("q").wait_for_exit();
    }
}
