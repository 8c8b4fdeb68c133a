//! What only a real terminal shows.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use magpie_tui::config::{Config, Dirs};
use magpie_tui::git::{Repo, Target};
use magpie_tui::review::{Audience, Launch};
use magpie_tui::runtime::{self, Dashboard, Opening};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use crate::pty::Pty;
use crate::support::{Reply, Scratch, Server, check, finding, wait_until};

const QUOTE: &str = "let a100 = divide(total, 0);";
const REVIEW: &[&str] = &["review", "--local"];

fn open(scratch: &Scratch, args: &[&str]) -> Pty {
    Pty::spawn(&scratch.command(args), 120, 35)
}

/// Seat `a` raises two findings, and every checker confirms them.
fn finishing_panel() -> (Scratch, Server) {
    let server = Server::start(|request| {
        let raised = finding("P1", "a.rs", QUOTE, "Divides by zero")
            + &finding("P3", "a.rs", "let a99 = load(99);", "A vague name");
        let raised = if request.is_reading() && request.model() == "seat-a" { raised } else { String::new() };
        let checks: String = request.candidates().iter().map(|id| check(id, "confirm", QUOTE)).collect();
        Reply::text(&format!("Words of **{}**. {raised}{checks}<done/>", request.model()))
    });
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a", "b", "c"], "");
    (scratch, server)
}

/// Its one seat raises a finding, and then never ends.
fn stuck_panel() -> (Scratch, Server) {
    let said = format!("{}Still 文 reading on. ", finding("P2", "a.rs", QUOTE, "Divides by zero"));
    let server = Server::reading(move |_| Reply::stream().say(&said).hang());
    let scratch = Scratch::edited();
    scratch.seat(&server, &["a"], "");
    (scratch, server)
}

fn mid_review(scratch: &Scratch) -> Pty {
    let mut pty = open(scratch, REVIEW);
    pty.wait_for("Divides by zero").wait_for("Still");
    assert!(!is_restored(&pty));
    pty
}

fn is_restored(pty: &Pty) -> bool {
    let screen = pty.terminal.screen();
    let is_cooked = format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON");
    let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
    is_cooked && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
}

fn pid(pty: &Pty) -> Pid {
    Pid::from_raw(pty.child.process_id().unwrap() as i32).unwrap()
}

#[track_caller]
fn assert_session_is_whole(scratch: &Scratch) {
    let session = scratch.sessions();
    for saved in ["Divides by zero", r#""halt":"stopped""#, r#""stage":"done""#] {
        assert!(session.contains(saved), "{saved} is not in\n{session}");
    }
}

#[test]
fn from_the_start_screen_to_a_saved_queue() {
    let (scratch, server) = finishing_panel();
    scratch.sh("git switch -qc feature && git commit -qam divide && echo mine > ../queue.md");
    let mut pty = open(&scratch, &[]);
    pty.wait_for("main · 1 file +1 −1").wait_for("3 seats × 1 shard × 2 passes");
    pty.send("i")
        .wait_for("They go with")
        .paste("Mind the\rquotient")
        .send("\r\r")
        .wait_for("Base branch for feature")
        .send("\r");
    for seat in ["a", "b", "c"] {
        pty.wait_for(&format!("Words of seat-{seat}."));
    }
    pty.wait_for("BLOCK").wait_for("n new").send("t").wait_for(&format!("100 + {QUOTE}"));
    pty.send("e\x15").paste("Guard the divisor. q s p").send("\rs").wait_for("queued 1 · skipped 1 · left 0");
    pty.send("q").wait_for("not saved or copied").send("nPs\x15~/queue.md\r").wait_for("already exists");
    assert_eq!(fs::read_to_string(scratch.home.join("queue.md")).unwrap(), "mine\n");
    pty.send("y").wait_for("Saved the queue").send("q");

    assert_eq!(pty.wait_for_exit(), 1);
    assert!(is_restored(&pty) && pty.text().starts_with("BLOCK · 1 P1, 1 P3"), "{}", pty.text());
    let queue = fs::read_to_string(scratch.home.join("queue.md")).unwrap();
    assert!(queue.contains("Guard the divisor. q s p") && !queue.contains("A vague name"), "{queue}");
    assert!(server.everything().contains(r"Mind the\nquotient"));
    assert!(scratch.sessions().contains(r#""triage":"skipped""#));
}

#[test]
fn with_no_clipboard_program_the_queue_goes_to_the_terminal() {
    let (scratch, _server) = finishing_panel();
    let mut pty = open(&scratch, REVIEW);
    pty.wait_for("BLOCK").send("tpPy").wait_for("Sent the queue to the terminal");
    // `# 1 finding` in Base64.
    assert!(String::from_utf8_lossy(&pty.written).contains("\x1b]52;c;IyAxIGZpbmRpbm"));
}

#[test]
#[cfg(not(target_os = "macos"))]
fn the_queue_goes_to_the_first_clipboard_program_that_takes_it() {
    let (scratch, _server) = finishing_panel();
    scratch.write("../bin/wl-copy", "#!/bin/sh\nexit 1\n");
    scratch.write("../bin/xclip", "#!/bin/sh\necho \"$@\" > \"$HOME/copied\"\n/bin/cat >> \"$HOME/copied\"\n");
    scratch.sh("chmod +x ../bin/wl-copy ../bin/xclip");
    let mut pty = Pty::spawn(scratch.command(REVIEW).env("WAYLAND_DISPLAY", "none").env("DISPLAY", "none"), 120, 35);
    pty.wait_for("BLOCK").send("tpPy").wait_for("Copied the queue with xclip");
    assert!(scratch.sh("cat ../copied").starts_with("-selection clipboard\n# 1 finding"));
    assert!(!String::from_utf8_lossy(&pty.written).contains("\x1b]52"));
}

#[test]
fn a_patch_file_is_reviewed_from_the_start_screen_after_a_slip_in_its_name() {
    let (scratch, _server) = finishing_panel();
    scratch.sh("git diff > ../fix.patch && git checkout -q .");
    let mut pty = open(&scratch, &[]);
    pty.wait_for("A patch file").send("Gkkk\r../fix.patc\r").wait_for("cannot read ../fix.patc");
    pty.send("\r\rh\r").wait_for("Patch ../fix.patch on main").wait_for("BLOCK");
}

#[test]
fn the_seats_wait_for_questions_to_the_analyzer_and_then_see_them() {
    let (scratch, server) = finishing_panel();
    let mut pty = open(&scratch, &["review", "--local", "--interactive"]);
    pty.wait_for("Words of analyzer.").wait_for("enter ask").send("Is quitting safe?\r");
    pty.wait_until("the answer", |pty| pty.text().matches("Words of analyzer.").count() == 2).wait_for("enter ask");
    assert!(!server.requests().iter().any(|request| request.is_reading()));
    pty.send("\r").wait_for("paused").send(" ").wait_for("BLOCK");
    assert!(
        server
            .requests()
            .iter()
            .any(|request| request.is_reading() && request.body.to_string().contains("Is quitting safe?"))
    );
}

#[test]
fn a_kill_while_paused_between_rounds_loses_no_decision_and_repeats_no_call() {
    let (scratch, server) = finishing_panel();
    let mut pty = open(&scratch, &["review", "--local", "-i"]);
    pty.wait_for("enter ask").send("\r").wait_for("paused").send("tp");
    wait_until("the decision is saved", || scratch.sessions().contains("finding_triaged"));
    pty.kill();
    assert!(!scratch.sessions().contains("cross_check"));

    let mut pty = open(&scratch, &["sessions", "resume"]);
    pty.wait_for("queued 1");
    // The saved pause is on screen a moment before the new one takes the key.
    wait_until("the review has gone on", || {
        pty.send(" ");
        scratch.sessions().contains(r#""stage":"judged""#)
    });
    pty.wait_for("BLOCK").wait_for("queued 1");
    assert_eq!(server.requests().iter().filter(|request| request.is_reading()).count(), 3);
}

#[test]
fn declining_a_large_plan_calls_no_model_and_is_no_pass() {
    let (scratch, server) = finishing_panel();
    scratch.seat(&server, &["a", "b"], "[defaults]\nconfirm_above_runs = 1");
    let mut pty = open(&scratch, REVIEW);
    pty.wait_for("Start this review?").send("n");
    assert_eq!((pty.wait_for_exit(), server.requests().len()), (2, 0));
    assert!(is_restored(&pty));
}

#[test]
fn a_review_that_cannot_be_prepared_is_reported_on_the_restored_terminal() {
    let scratch = Scratch::edited();
    let mut pty = open(&scratch, &["review", "--branch", "mainn"]);
    assert_eq!(pty.wait_for_exit(), 2);
    assert!(is_restored(&pty) && pty.text().contains("hint: Did you mean `main`?"), "{}", pty.text());
}

#[test]
fn no_color_sends_no_colour() {
    let (scratch, _server) = finishing_panel();
    let has_colour = |command: &mut Command| {
        let mut pty = Pty::spawn(command, 120, 35);
        pty.wait_for("BLOCK").send("t").wait_for(QUOTE);
        String::from_utf8_lossy(&pty.written).contains("38;5;")
    };
    assert!(has_colour(&mut scratch.command(REVIEW)));
    assert!(!has_colour(scratch.command(REVIEW).env("NO_COLOR", "1")));
}

#[test]
fn the_layout_follows_the_window_down_to_one_cell_and_back() {
    let (scratch, _server) = stuck_panel();
    let mut pty = mid_review(&scratch);
    let before = pty.written.len();
    // The emulator keeps its size, as it cannot hold a wide glyph in one cell.
    pty.master.resize(portable_pty::PtySize { rows: 1, cols: 1, ..Default::default() }).unwrap();
    pty.wait_until("an empty screen", |pty| pty.written.len() > before && !pty.text().contains("Still"));
    pty.send("t?").resize(60, 20).wait_for("queue the finding").send("?");
    pty.wait_until("a border at the new edge", |pty| {
        pty.text().lines().any(|row| row.chars().count() == 60 && row.ends_with('╮'))
    });
    pty.send("q").wait_for("still running").send("y");
    assert_eq!(pty.wait_for_exit(), 3);
    assert!(is_restored(&pty));
    assert_session_is_whole(&scratch);
}

#[test]
fn a_wide_title_is_cut_and_a_diff_that_comes_back_shorter_takes_the_cursor_with_it() {
    let raised = finding("P2", "a.rs", QUOTE, &"文".repeat(70)) + "<done/>";
    let (scratch, server) = (Scratch::edited(), Server::reading(move |_| Reply::text(&raised)));
    scratch.seat(&server, &["a"], "");
    scratch.sh("seq 300 | sed 's/.*/step(&);/' > z.rs");
    let mut pty = open(&scratch, REVIEW);
    pty.wait_for("n new").wait_for("文…").send("vG").wait_for("step(300);");
    scratch.write("z.rs", "shorter();\n");
    pty.send("R").wait_until("the second review", |pty| pty.text().contains("n new") && !pty.text().contains("step("));
    pty.send("v\x1b[B\x1b[B").wait_for("shorter();").send("G\x1b[Bq");
    assert_eq!(pty.wait_for_exit(), 0);
    assert!(is_restored(&pty));
}

#[test]
fn a_key_that_arrives_with_a_resize_is_not_held_back() {
    let (scratch, _server) = stuck_panel();
    let mut pty = mid_review(&scratch);
    for columns in 100..120 {
        pty.send("o").resize(columns, 35);
        pty.wait_until("the key", |pty| {
            pty.text().contains("Overview") == (columns % 2 == 0) && pty.text().contains("? help")
        });
    }
}

#[test]
fn a_long_paste_arrives_whole() {
    let (scratch, server) = finishing_panel();
    let pasted = format!("{}the end", "q 文\t".repeat(3_000));
    let mut pty = open(&scratch, &[]);
    pty.wait_for("▸ Uncommitted").send("i").paste(&pasted).wait_for("the end").send("\r\r").wait_for("BLOCK");
    assert_eq!(
        server.requests().iter().find(|request| request.is_reading()).unwrap().body.to_string().matches("q 文").count(),
        3_000
    );
}

#[test]
fn a_signal_mid_review_restores_the_terminal_and_saves_the_session() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let (scratch, _server) = stuck_panel();
        let mut pty = mid_review(&scratch);
        kill_process(pid(&pty), signal).unwrap();
        assert_eq!(pty.wait_for_exit(), 3, "{signal:?}");
        assert!(is_restored(&pty) && pty.text().starts_with("INCOMPLETE"), "{signal:?}\n{}", pty.text());
        assert_session_is_whole(&scratch);
    }
}

#[test]
fn closing_the_terminal_mid_review_saves_the_session_without_a_panic() {
    let (scratch, _server) = stuck_panel();
    assert_eq!(mid_review(&scratch).hang_up(), 3);
    assert_session_is_whole(&scratch);
}

#[test]
fn suspending_gives_the_terminal_back_and_resuming_draws_everything_again() {
    let (scratch, _server) = stuck_panel();
    let mut pty = mid_review(&scratch);
    let suspenders: [fn(&mut Pty); 2] =
        [|pty| _ = pty.send("\x1a"), |pty| kill_process(pid(pty), Signal::TSTP).unwrap()];
    for suspend in suspenders {
        suspend(&mut pty);
        let has_stopped = || waitpid(Some(pid(&pty)), WaitOptions::UNTRACED | WaitOptions::NOHANG).unwrap();
        wait_until("it has stopped", || has_stopped().is_some_and(|(_, status)| status.stopped()));
        pty.wait_until("a restored terminal", is_restored);
        assert!(scratch.sessions().contains("Divides by zero"));
        kill_process(pid(&pty), Signal::CONT).unwrap();
        pty.wait_for("Still").wait_for("? help");
    }
    pty.send("qy");
    assert_eq!(pty.wait_for_exit(), 3);
    assert!(is_restored(&pty));
}

/// The program has no way to be made to panic, so this test runs itself again on a terminal, as the dashboard.
#[test]
fn a_panic_mid_review_restores_the_terminal_and_saves_the_session() {
    const AS_DASHBOARD: &str = "BE_THE_DASHBOARD";
    if std::env::var_os(AS_DASHBOARD).is_some() {
        return run_dashboard_that_panics_on_resize();
    }
    let (scratch, _server) = stuck_panel();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    let mut pty = Pty::spawn(command.current_dir(&scratch.repo).envs(scratch.env()).env(AS_DASHBOARD, "1"), 120, 35);
    pty.wait_for("Divides by zero").resize(110, 35);
    assert_eq!(pty.wait_for_exit(), 101);
    assert!(is_restored(&pty) && pty.text().contains("the log is broken"), "{}", pty.text());
    assert_session_is_whole(&scratch);
}

fn run_dashboard_that_panics_on_resize() {
    let dirs = Dirs::locate(None).unwrap();
    let config = Arc::new(Config::load(&dirs.config_file, true).unwrap());
    let engine = tokio::runtime::Runtime::new().unwrap();
    let usual = Launch::new(Repo::discover(".".as_ref()).unwrap(), config, dirs, engine.handle().clone());
    let launch = Launch { target: Target::Uncommitted, audience: Audience::Dashboard, ..usual };
    // A resize is logged on the drawing thread.
    let broken = || -> std::io::Sink { panic!("the log is broken") };
    let log = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(broken).finish();
    let dashboard = Dashboard { launch, opens_on: Opening::Review, consented: true, banner: None };
    tracing::subscriber::with_default(log, || runtime::run(dashboard, engine.handle())).unwrap();
}
