//! Input past a stated limit is refused, or named as unread, without first being held in memory.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::Command;

use crate::support::{Outcome, Reply, Scratch, Server};

/// With 400 MB for the program, and for each git that it starts.
fn capped(scratch: &Scratch, args: &str) -> Outcome {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("ulimit -d 400000; exec \"$0\" {args} -f json"), env!("CARGO_BIN_EXE_magpie-tui")]);
    Outcome::of(shell.current_dir(&scratch.repo).env_clear().envs(scratch.env()))
}

#[test]
fn an_endless_config_patch_topic_or_repository_setting_is_refused() {
    let scratch = Scratch::edited();
    for (args, limit) in
        [("review -c /dev/zero", "1 MB"), ("review --patch /dev/zero", "128 MB"), ("discuss /dev/zero", "256")]
    {
        assert!(capped(&scratch, args).refusal().contains(limit), "{args}");
    }
    scratch.sh("ln -s /dev/zero .magpie.toml");
    assert!(capped(&scratch, "review").refusal().contains("1 MB"));
}

#[test]
fn a_withhold_list_past_the_size_limit_is_not_lost() {
    let scratch = Scratch::edited();
    scratch.write(".magpie.toml", format!("{}withhold = ['a.rs']\n", "# padding\n".repeat(110_000)));
    assert!(capped(&scratch, "review").refusal().contains("1 MB"));
}

#[test]
fn a_source_file_of_gigabytes_is_unreviewed() {
    let scratch = Scratch::new();
    File::create(scratch.repo.join("a.rs")).unwrap().set_len(3 << 30).unwrap();
    for args in ["review", "review --files a.rs", "review --repo --deep"] {
        assert_eq!(capped(&scratch, args).verdict(), "incomplete 3", "{args}");
    }
}

#[test]
fn a_patch_with_millions_of_lines_in_one_file_names_that_file_as_unreviewed() {
    let (scratch, lines) = (Scratch::new(), 8_000_000);
    let small = "--- /dev/null\n+++ b/small.rs\n@@ -0,0 +1 @@\n+small();\n";
    scratch.write("../p", format!("--- /dev/null\n+++ b/x.rs\n@@ -0,0 +1,{lines} @@\n{}{small}", "+\n".repeat(lines)));
    let outcome = capped(&scratch, "review --patch ../p");
    assert_eq!(outcome.verdict(), "incomplete 3");
    assert_eq!(outcome.rows("files", &["path", "status"]), ["small.rs reviewed", "x.rs unreviewed"]);
}

#[test]
fn too_many_lines_files_or_seats_are_refused_before_any_call() {
    let (scratch, server) = (Scratch::new(), Server::start(|_| Reply::done()));
    scratch.seat(&server, &["a"], "");
    (0..30).for_each(|file| scratch.write(&format!("many/{file}.rs"), "a\n".repeat(400_000)));
    assert!(capped(&scratch, "review").refusal().contains("500,000 lines"));
    assert!(capped(&scratch, "review --repo --deep").refusal().contains("10,000,000 lines"));
    (0..10_001).for_each(|file| scratch.write(&format!("many/{file}.rs"), ""));
    assert!(capped(&scratch, "review").refusal().contains("10,000 files"));
    let planned = capped(&scratch, "review --files a.rs --plan-only");
    assert_eq!(planned.code, Some(0), "{}", planned.stderr);

    let names: Vec<_> = (0..33).map(|seat| seat.to_string()).collect();
    scratch.seat(&server, &names.iter().map(String::as_str).collect::<Vec<_>>(), "");
    assert!(capped(&scratch, "review --files a.rs").refusal().contains("32"));
    assert!(server.requests().is_empty());
}

#[test]
fn a_repository_of_too_many_files_is_refused_and_a_folder_of_it_is_not() {
    let scratch = Scratch::new();
    // As in a sparse checkout, git holds them and the disk does not.
    scratch.sh("blob=$(git rev-parse :a.rs) && seq 100000 | sed \"s|.*|100644 $blob\tmany/&.rs|\" | git update-index --index-info \
                && git ls-files many | git update-index --skip-worktree --stdin && git -c gc.auto=0 commit -qm many");
    assert!(capped(&scratch, "review --repo --deep").refusal().contains("100,000 files"));
    let planned = capped(&scratch, "review --repo --path a.rs --plan-only");
    assert_eq!(planned.code, Some(0), "{}", planned.stderr);
}

#[test]
fn a_reply_past_the_limit_fails_its_seat() {
    let (scratch, words) = (Scratch::edited(), "word ".repeat(100_000));
    let server = Server::reading(move |_| (0..12).fold(Reply::stream(), |reply, _| reply.say(&words)).hang());
    scratch.seat(&server, &["a"], "");
    let outcome = capped(&scratch, "review");
    assert_eq!(outcome.verdict(), "incomplete 3");
    assert!(outcome.stdout.contains("4 MB"), "{}", outcome.stderr);
}
