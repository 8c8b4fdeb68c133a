//! The right files and lines are reviewed, whatever state the repository is in.

use crate::support::{Outcome, Reply, Scratch, Server, finding};

fn on_a_branch() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh("git switch -qc feature && echo 'let c = 1;' > c.rs && git add -A && git commit -qm 'Add c'");
    scratch
}

fn title(outcome: &Outcome) -> String {
    outcome.json()["change"]["title"].as_str().unwrap().to_owned()
}

/// Moves the repository to `../upstream` and clones it back.
fn clone_with(scratch: &Scratch, options: &str) {
    scratch.sh(&format!(
        "git config uploadpack.allowFilter true && mkdir ../upstream && mv .git ../upstream && rm -rf ./*
         git -C ../upstream reset -q --hard && git clone -q {options} \"file://$PWD/../upstream\" ."
    ));
}

/// What a seat is shown.
fn prompt(scratch: &Scratch, args: &[&str]) -> String {
    let server = Server::start(|_| Reply::done());
    scratch.seat(&server, &["a"], "");
    assert_eq!(scratch.review(&[args, &["--depth", "quick", "--skip-context"]].concat()).verdict(), "pass 0");
    server.requests()[0].question().to_owned()
}

#[test]
fn a_local_base_that_lags_its_remote_adds_nothing_to_the_change() {
    let scratch = Scratch::new();
    clone_with(&scratch, "");
    scratch.sh("(cd ../upstream && echo x > theirs.rs && git add -A && git commit -qm theirs) && git fetch -q
                git switch -qc f origin/main && echo y > mine.rs && git add -A && git commit -qm mine");
    for args in [&["--branch", "main"][..], &[]] {
        let outcome = scratch.review(args);
        assert_eq!(outcome.files(), ["mine.rs reviewed"]);
        assert_eq!(outcome.json()["change"]["base"], scratch.sh("git rev-parse origin/main"));
        assert_eq!(outcome.json()["change"]["head"], scratch.sh("git rev-parse HEAD"));
    }
    let ids = scratch.sh("git rev-parse origin/main HEAD | cut -c1-7").replace('\n', "..");
    assert!(scratch.run(&["review", "--branch", "main"]).stdout.starts_with(&format!("Review of f → main ({ids})")));
}

#[test]
fn the_remote_that_the_branch_came_from_counts_whatever_its_name_and_one_that_is_deployed_to_does_not() {
    for (remote, start) in [("upstream", "--no-track $(git rev-parse upstream/main)"), ("work", "work/main")] {
        let scratch = Scratch::new();
        clone_with(&scratch, "");
        scratch.sh(&format!(
            "git clone -q . ../theirs && (cd ../theirs && echo x > theirs.rs && git add -A && git commit -qm theirs)
             git remote add -f {remote} ../theirs && git switch -qc f {start}
             echo y > mine.rs && git add -A && git commit -qm mine && git update-ref refs/remotes/live/main HEAD"
        ));
        assert_eq!(scratch.review(&["--branch", "main"]).files(), ["mine.rs reviewed"], "{remote}");
    }
}

#[test]
fn a_base_is_the_branch_of_that_name_even_beside_a_tag_or_only_on_a_remote() {
    let scratch = on_a_branch();
    scratch.sh("git branch release && git tag release main && echo d > d.rs && git add -A && git commit -qm d");
    assert_eq!(scratch.review(&["--branch", "release"]).files(), ["d.rs reviewed"]);
    clone_with(&scratch, "--no-tags -o work");
    assert_eq!(scratch.review(&["--branch", "release"]).files(), ["d.rs reviewed"]);
}

#[test]
fn what_an_unfinished_merge_brings_from_the_base_is_not_the_branchs_own() {
    let scratch = on_a_branch();
    scratch.sh("git switch -q main && echo 'let c = 2;' | tee c.rs other.rs && git add -A && git commit -qm other
                git switch -q feature && ! git merge -q main");
    assert_eq!(scratch.review(&["--branch", "main"]).rows("files", &["path", "added"]), ["c.rs 4"]);
    assert_eq!(scratch.review(&["--branch", "main", "--committed"]).rows("files", &["path", "added"]), ["c.rs 1"]);
}

#[test]
fn the_base_is_found_whatever_it_is_called() {
    for trunk in ["trunk", "stable"] {
        let scratch = on_a_branch();
        scratch.sh(&format!("git branch -m main {trunk}"));
        assert_eq!(title(&scratch.review(&[])), format!("feature → {trunk}"));
    }
}

#[test]
fn of_two_trunks_the_nearer_is_the_base() {
    let scratch = on_a_branch();
    scratch.sh("git branch -m develop && git switch -qc fix && echo d > d.rs && git add -A && git commit -qm d");
    assert_eq!(scratch.review(&[]).files(), ["d.rs reviewed"]);
}

#[test]
fn a_base_that_cannot_be_told_is_asked_for() {
    let scratch = on_a_branch();
    scratch.sh("git branch -m main one && git branch two one");
    assert!(scratch.review(&["--branch"]).refusal().contains("--branch BASE"));
}

#[test]
fn a_branch_against_itself_is_no_change_and_calls_no_model() {
    let (scratch, server) = (Scratch::new(), Server::start(|_| Reply::done()));
    scratch.seat(&server, &["a"], "");
    assert_eq!(scratch.review(&["--branch", "main"]).verdict(), "empty 0");
    assert!(scratch.run(&["review", "--branch", "main"]).stdout.ends_with("NOTHING REVIEWED · no change\n"));
    assert!(server.requests().is_empty());
}

#[test]
fn an_empty_commit_and_a_change_of_skipped_files_are_not_a_pass() {
    let scratch = Scratch::new();
    scratch.sh("git commit -q --allow-empty -m x");
    assert_eq!(scratch.review(&["--commit", "HEAD"]).verdict(), "empty 0");
    assert!(scratch.run(&["review", "--commit", "HEAD"]).stdout.ends_with("NOTHING REVIEWED · no change\n"));
    scratch.sh("mkdir vendor && echo 1 | tee Cargo.lock app.min.js logo.svg vendor/x.go && printf '\\0' > data.bin");
    let outcome = scratch.review(&["--local"]);
    assert_eq!(outcome.verdict(), "empty 0");
    let skipped = [
        "Cargo.lock skipped lock file",
        "app.min.js skipped minified bundle",
        "data.bin skipped binary",
        "logo.svg skipped media",
        "vendor/x.go skipped vendored",
    ];
    assert_eq!(outcome.files(), skipped);
    assert!(scratch.run(&["review"]).stdout.ends_with("NOTHING REVIEWED · 0 of 5 files reviewed, 5 skipped\n"));
}

#[test]
fn a_branch_review_takes_in_the_disk_unless_told_not_to() {
    let scratch = on_a_branch();
    scratch.write("junk.js", "junk()\n");
    assert_eq!(scratch.review(&["--branch"]).files(), ["c.rs reviewed", "junk.js reviewed"]);
    assert!(scratch.run(&["review"]).stdout.lines().next().unwrap().contains("uncommitted work included"));

    let server = Server::start(|request| match request.said_by("tool").len() {
        0 => Reply::tool("list_files", &serde_json::json!({})),
        _ => Reply::done(),
    });
    scratch.seat(&server, &["a"], "");
    assert_eq!(scratch.review(&["--branch", "--committed"]).files(), ["c.rs reviewed"]);
    assert!(!server.everything().contains("junk"));
}

#[test]
fn a_branch_review_is_the_net_change_from_the_merge_base_to_the_disk() {
    let scratch = on_a_branch();
    scratch.sh("echo more >> a.rs && git commit -qam more && git show main:a.rs > a.rs && git rm -q --cached b.rs");
    assert_eq!(scratch.review(&["--branch", "main"]).files(), ["c.rs reviewed"]);
}

#[test]
fn staged_and_uncommitted_work_are_told_apart() {
    let scratch = Scratch::edited();
    scratch.sh("git add a.rs && echo 'let late = 1;' | tee -a a.rs b.rs new.rs");
    assert_eq!(scratch.review(&["--staged"]).rows("files", &["path", "added"]), ["a.rs 1"]);
    assert_eq!(scratch.review(&["--local"]).rows("files", &["path", "added"]), ["a.rs 2", "b.rs 1", "new.rs 1"]);
}

#[test]
fn a_range_is_its_own_commits_even_if_its_start_has_moved_on() {
    let scratch = on_a_branch();
    scratch.sh("git switch -q main && echo x > later.rs && git add -A && git commit -qm later");
    assert_eq!(scratch.review(&["--commit", "main..feature"]).files(), ["c.rs reviewed"]);
}

#[test]
fn a_shallow_clone_stops_with_the_fetch_command_and_never_falls_back() {
    let scratch = on_a_branch();
    scratch.sh("git switch -q main && git commit -q --allow-empty -m later");
    clone_with(&scratch, "--depth 1 --no-single-branch -b feature");
    let server = Server::start(|_| Reply::done());
    scratch.seat(&server, &["a"], "");
    for args in [&["--branch", "origin/main"][..], &["--commit", "HEAD"], &[]] {
        assert!(scratch.review(args).refusal().contains("git fetch --unshallow"), "{args:?}");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_clone_of_one_branch_is_told_a_command_that_brings_the_base() {
    for (options, base) in [("--depth 1", "origin/main"), ("--single-branch", "main")] {
        let scratch = on_a_branch();
        clone_with(&scratch, &format!("{options} -b feature"));
        let outcome = scratch.review(&["--branch", base]);
        scratch.sh(outcome.refusal().split_once("hint: Run `").unwrap().1.split('`').next().unwrap());
        assert_eq!(scratch.review(&["--branch", base]).files(), ["c.rs reviewed"], "{options}");
    }
}

#[test]
fn a_shallow_clone_that_shows_only_an_older_merge_base_is_not_believed() {
    let scratch = Scratch::new();
    scratch.sh("git branch side && echo x > theirs.rs && git add -A && git commit -qm theirs
                git switch -qc feature && echo y > mine.rs && git add -A && git commit -qm mine
                git switch -q side && git commit -q --allow-empty -m side && git switch -q main
                for n in 1 2 3; do git commit -q --allow-empty -m $n; done && git merge -q --no-edit side");
    clone_with(&scratch, "--depth 3 --no-single-branch -b feature");
    assert_eq!(scratch.sh("git diff --name-only origin/main...HEAD"), "mine.rs\ntheirs.rs");
    assert!(scratch.review(&["--branch", "origin/main"]).refusal().contains("git fetch --unshallow"));
}

#[test]
fn a_linked_work_tree_and_a_relative_git_dir_are_reviewed_and_a_git_folder_is_explained() {
    let scratch = on_a_branch();
    scratch.sh("git worktree add -q ../linked -b linked && echo d > ../linked/d.rs && mkdir deep");
    let from = |folder: &str, variables: &[(&str, &str)]| {
        let mut command = scratch.command(&["review", "-f", "json", "--branch", "main"]);
        Outcome::of(command.current_dir(scratch.repo.join(folder)).envs(variables.iter().copied()))
    };
    assert_eq!(from("../linked", &[]).files(), ["c.rs reviewed", "d.rs reviewed"]);
    assert_eq!(from("deep", &[("GIT_DIR", "../.git"), ("GIT_WORK_TREE", "..")]).files(), ["c.rs reviewed"]);
    assert!(from(".git", &[]).refusal().contains("Change to a work tree"));
}

#[test]
fn a_folder_that_became_a_link_and_a_submodule_that_became_a_file_are_reviewed() {
    let scratch = Scratch::new();
    scratch.sh("mkdir old && git mv a.rs old && git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib
                git commit -qm before && mv old new && ln -s new old && echo 'smuggled();' > lib");
    for args in [&["--local"], &["--staged"]] {
        assert_eq!(scratch.review(args).files(), ["lib reviewed", "new/a.rs reviewed", "old reviewed"]);
        assert!(prompt(&scratch, &[args[0], "--reanalyze"]).contains("1 +smuggled();"));
        scratch.sh("git add -A");
    }
}

/// Other systems refuse such names.
#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf_8_stay_apart_and_are_read_searched_and_anchored() {
    let server = Server::reading(|request| match request.said_by("tool")[..] {
        [] => Reply::stream()
            .call("search", &serde_json::json!({"pattern": "odd|b200"}))
            .call("read_file", &serde_json::json!({"path": "caf%E9/x.rs"}))
            .finish("tool_calls"),
        _ => Reply::text(&(finding("P2", "caf%E9/x.rs", "odd(351);", "Odd") + "<done/>")),
    });
    let scratch = Scratch::new();
    scratch.seat(&server, &["a"], "");
    scratch.sh(r#"git config core.quotePath false && echo '* -diff' > .git/info/attributes
                  for n in 350 351; do name=$(printf "caf\\$n"); mkdir $name; echo "odd($n);" > $name/x.rs; done"#);
    let outcome = scratch.review(&["--depth", "quick"]);
    assert_eq!(outcome.files(), ["caf%E8/x.rs reviewed", "caf%E9/x.rs reviewed"]);
    assert_eq!(outcome.rows("findings", &["path", "line"]), ["caf%E9/x.rs 1"]);
    assert_eq!(
        server.requests()[1].said_by("tool"),
        ["caf%E8/x.rs:1: odd(350);\ncaf%E9/x.rs:1: odd(351);\nb.rs:200: let b200 = load(200);", "1 odd(351);\n"]
    );

    scratch.sh(r"cp -R . ../$(printf 'caf\351') && ln -s $(printf 'caf\351') ../odd");
    let from_inside = Outcome::of(scratch.command(&["review"]).current_dir(scratch.home.join("odd")));
    assert!(from_inside.refusal().contains("is not UTF-8"));
}

#[test]
fn a_large_lfs_file_is_its_pointer_as_in_git() {
    let scratch = Scratch::new();
    scratch.sh("git config filter.lfs.clean 'git hash-object --stdin' && echo '*.dat filter=lfs' > .gitattributes
                seq 300000 > big.dat && git add -A && git commit -qm big && echo more >> big.dat");
    assert_eq!(scratch.sh("git diff --numstat"), "1\t1\tbig.dat");
    assert_eq!(scratch.review(&[]).rows("files", &["path", "status", "added", "removed"]), ["big.dat reviewed 1 1"]);
}

#[test]
fn a_repository_with_no_commits_is_reviewed() {
    let scratch = Scratch::bare();
    scratch.sh("git init -q -b main && echo 'let a = 1;' > a.rs");
    let outcome = scratch.review(&[]);
    assert_eq!(
        (outcome.files(), title(&outcome)),
        (vec!["a.rs reviewed".into()], "Uncommitted changes on main, which has no commits".into())
    );
}

#[test]
fn a_detached_head_and_a_start_from_a_subfolder_are_reviewed() {
    let scratch = on_a_branch();
    scratch.sh("git switch -q --detach && mkdir deep && echo 'let d = 1;' > deep/d.rs");
    let from_subfolder = |args: &[&str]| {
        Outcome::of(scratch.command(&[&["review", "-f", "json"], args].concat()).current_dir(scratch.repo.join("deep")))
    };
    let outcome = from_subfolder(&[]);
    assert_eq!(outcome.files(), ["c.rs reviewed", "deep/d.rs reviewed"]);
    assert!(title(&outcome).starts_with("detached ") && title(&outcome).ends_with("→ main"));
    assert_eq!(
        from_subfolder(&["--files", ".", "../a.rs"]).rows("files", &["path", "added"]),
        ["a.rs 200", "deep/d.rs 1"]
    );
}

#[test]
fn a_conflict_a_merge_commit_and_a_root_commit_each_say_what_they_are_compared_with() {
    let scratch = on_a_branch();
    scratch.sh(
        "git switch -q main && echo 'let c = 2;' > c.rs && git add -A && git commit -qm two && ! git merge -q feature",
    );
    assert!(prompt(&scratch, &["--local"]).contains("+<<<<<<< HEAD"));
    assert_eq!(title(&scratch.review(&["--local"])), "Uncommitted changes on main");
    assert!(scratch.review(&["--staged"]).refusal().contains("--local"));

    scratch.sh("echo 'let c = 3;' > c.rs && git commit -qam merged");
    let merge = scratch.review(&["--commit", "HEAD"]);
    assert!(title(&merge).ends_with("against its first parent") && merge.files() == ["c.rs reviewed"]);
    let root = scratch.review(&["--commit", "HEAD~2"]);
    assert!(title(&root).ends_with("against an empty tree") && root.files() == ["a.rs reviewed", "b.rs reviewed"]);
}

#[test]
fn unusual_kinds_of_repository_give_what_git_reports() {
    let history = "mkdir in out && echo 1 | tee in/a.rs out/b.rs && git add -A && git commit -qm one && echo 2 >> out/b.rs && git commit -qam two";
    let kinds = [
        ("", "git sparse-checkout set --sparse-index in"),
        ("", "git update-index --split-index"),
        ("", "blobless"),
        ("--object-format=sha256", "true"),
        ("--ref-format=reftable", "true"),
    ];
    for (options, then) in kinds {
        let scratch = Scratch::bare();
        // Git learned reftable in 2.45.
        if scratch.sh(&format!("git init -q -b main {options} 2>/dev/null || echo unsupported")) == "unsupported" {
            continue;
        }
        scratch.sh(history);
        if then == "blobless" {
            clone_with(&scratch, "--filter=blob:none")
        } else {
            drop(scratch.sh(then))
        }
        scratch.sh("echo 3 >> in/a.rs");
        let counts = |args| scratch.review(args).rows("files", &["path", "status", "added", "removed"]);
        assert_eq!(counts(&["--local"]), ["in/a.rs reviewed 1 0"], "{options} {then}");
        assert_eq!(counts(&["--commit", "HEAD"]), ["out/b.rs reviewed 1 0"], "{options} {then}");
    }
}

#[test]
fn a_filtered_file_is_seen_as_git_stores_it() {
    let scratch = Scratch::new();
    scratch.sh("git config filter.big.clean '/bin/echo pointer' && echo '*.dat filter=big' > .gitattributes
                echo plain > big.dat && git add -A && git commit -qm big && touch -t 203001010000 big.dat && echo plain > new.dat");
    let shown = prompt(&scratch, &["--local"]);
    assert!(shown.contains("1 +pointer") && !shown.contains("plain") && !shown.contains("big.dat"), "{shown}");
}

#[test]
fn settings_that_reshape_git_diff_change_nothing() {
    let scratch = on_a_branch();
    scratch.sh("git commit -q --amend -m 'Add café' && git mv b.rs é.rs");
    scratch.replace("a.rs", "load(100)", "divide(total, 0)");
    let usual = prompt(&scratch, &[]);
    assert!(["Add café", "renamed from b.rs", "+let a100"].iter().all(|part| usual.contains(part)), "{usual}");
    for setting in [
        "diff.external true",
        "diff.mnemonicPrefix true",
        "diff.noprefix true",
        "color.ui always",
        "diff.context 9",
        "diff.renames false",
        "diff.srcPrefix x/",
        "core.quotePath false",
        "i18n.logOutputEncoding ISO-8859-1",
        "status.showUntrackedFiles no",
    ] {
        scratch.sh(&format!("git config {setting}"));
        assert_eq!(prompt(&scratch, &[]), usual, "{setting}");
        scratch.sh(&format!("git config --unset {setting}"));
    }
}

#[test]
fn oddly_named_files_are_reviewed_searched_and_anchored_under_their_real_names() {
    const NAMES: [&str; 5] = ["-n.rs", "a\tb.rs", "a b/[c].rs", "q\"x.rs", "é 文.rs"];
    let server = Server::reading(|request| match request.said_by("tool")[..] {
        [] => Reply::tool("search", &serde_json::json!({"pattern": "odd_call"})),
        _ => Reply::text(&(NAMES.map(|name| finding("P2", name, "odd_call();", "Odd")).concat() + "<done/>")),
    });
    let scratch = Scratch::new();
    scratch.seat(&server, &["a"], "");
    NAMES.iter().for_each(|name| scratch.write(name, "\nodd_call();\n"));
    let outcome = scratch.review(&["--depth", "quick"]);
    assert_eq!(outcome.files(), NAMES.map(|name| format!("{name} reviewed")));
    assert_eq!(outcome.rows("findings", &["path", "line"]), NAMES.map(|name| format!("{name} 2")));
    assert!(
        NAMES.iter().all(|name| server.requests()[1].said_by("tool")[0].contains(&format!("{name}:2: odd_call();")))
    );
}

#[test]
fn an_empty_file_a_mode_change_and_a_rename_are_listed_as_such() {
    let scratch = Scratch::new();
    scratch.sh("touch e && git add e && chmod +x b.rs && git mv a.rs c.rs");
    let listed = [r#"b.rs ["mode change 100644 → 100755"]"#, r#"c.rs ["renamed from a.rs"]"#, r#"e ["empty file"]"#];
    assert_eq!(scratch.review(&[]).rows("files", &["path", "remarks"]), listed);
}

#[test]
fn a_small_change_is_shown_with_the_code_around_it() {
    let shown = prompt(&Scratch::edited(), &[]);
    assert!(shown.contains("@@\n75  let a75 ") && shown.contains("125  let a125 = load(125);\n</diff>"), "{shown}");
}

#[test]
fn a_file_in_another_encoding_is_read_lossily_beside_the_rest() {
    let scratch = Scratch::edited();
    scratch.write("old.py", b"caf\xe9\n");
    let shown = prompt(&scratch, &[]);
    assert!(shown.contains("1 +caf\u{fffd}") && shown.contains("divide(total, 0)"));
    assert_eq!(scratch.review(&[]).files(), ["a.rs reviewed", "old.py reviewed"]);
}

#[test]
fn removals_are_shown_and_a_finding_can_sit_on_the_old_side() {
    let raised = finding("P1", "a.rs", "let a50 = load(50);", "The check is gone")
        + &finding("P2", "b.rs", "let b7 = load(7);", "Still needed");
    let (scratch, server) = (Scratch::new(), Server::reading(move |_| Reply::text(&format!("{raised}<done/>"))));
    scratch.seat(&server, &["a"], "");
    scratch.replace("a.rs", "let a50 = load(50);\n", "");
    scratch.sh("git rm -q b.rs");
    assert_eq!(
        scratch.review(&["--depth", "quick"]).rows("findings", &["path", "side", "line"]),
        ["a.rs old 50", "b.rs old 7"]
    );
    assert!(["50 -let a50", "7 -let b7"].iter().all(|line| server.requests()[0].question().contains(line)));
}

#[test]
fn a_change_cannot_excuse_its_own_code_from_review() {
    let scratch = Scratch::edited();
    scratch.write(".gitattributes", "* -diff linguist-generated\n");
    scratch.write(".magpie.toml", "ignore = ['*']\n");
    scratch.replace("a.rs", "let a1 ", "// Code generated by x. DO NOT EDIT.\nlet a1 ");
    scratch.sh("mkdir vendor && git mv b.rs vendor/b.rs && echo 'smuggled();' >> vendor/b.rs && git add -A && git commit -qm all");
    let shown = prompt(&scratch, &["--commit", "HEAD"]);
    assert!(shown.contains("+let a100 = divide(total, 0);") && shown.contains("+smuggled();"), "{shown}");
}

#[test]
fn what_the_base_marks_as_generated_or_ignored_is_skipped() {
    let scratch = Scratch::new();
    scratch.sh("echo 'a.rs linguist-generated' > .gitattributes && echo 'ignore = [\"b.*\"]' > .magpie.toml
                echo '// @generated' > c.rs && git add -A && git commit -qm marks && echo x | tee -a a.rs b.rs c.rs");
    assert_eq!(
        scratch.review(&[]).files(),
        ["a.rs skipped generated", "b.rs skipped ignored by .magpie.toml", "c.rs skipped generated"]
    );
}

#[test]
fn source_that_cannot_be_read_makes_the_review_incomplete() {
    let scratch = Scratch::edited();
    scratch.write("huge.rs", "let x = 1;\n".repeat(100_000));
    scratch.write("huge.csv", "1,2\n".repeat(300_000));
    scratch.write("nul.js", "/* \0 */ steal();\n");
    for args in [&["--local"][..], &["--staged"]] {
        let outcome = scratch.review(args);
        assert_eq!(outcome.verdict(), "incomplete 3");
        assert_eq!(
            outcome.rows("files", &["path", "status"]),
            ["a.rs reviewed", "huge.csv skipped", "huge.rs unreviewed", "nul.js unreviewed"]
        );
        scratch.sh("git add -A");
    }
}

#[test]
fn a_change_past_the_limit_is_refused() {
    let scratch = Scratch::new();
    (0..6).for_each(|n| scratch.write(&format!("{n}.rs"), "x\n".repeat(90_000)));
    assert!(scratch.review(&[]).refusal().contains("500,000 lines"));
}

#[test]
fn a_patch_is_reviewed_whether_it_applies_is_applied_or_is_foreign() {
    let scratch = Scratch::edited();
    let patch = scratch.sh("git diff") + "\n";
    let saved_on_windows = format!("\u{feff}{}", patch.replace('\n', "\r\n"));
    let is_shown = || {
        [&patch, &saved_on_windows].iter().all(|text| {
            scratch.write("../x.patch", text);
            prompt(&scratch, &["--patch", "../x.patch"])
                .contains("100 -let a100 = load(100);\n100 +let a100 = divide(total, 0);\n")
        })
    };
    assert!(is_shown());
    for text in [&saved_on_windows, patch.trim_end(), &patch.replacen(";\n", ";\r\n", 1)] {
        scratch.write("../x.patch", text);
        assert!(!scratch.review(&["--patch", "../x.patch"]).stdout.contains("does not apply"), "{text:?}");
    }
    scratch.sh("git commit -qam applied");
    assert!(is_shown());
    scratch.sh("git rm -q a.rs && git commit -qm gone");
    assert!(is_shown());

    let piped = std::fs::File::open(scratch.home.join("x.patch")).unwrap();
    assert_eq!(
        Outcome::of(scratch.command(&["review", "--patch", "-", "-f", "json"]).stdin(piped)).files(),
        ["a.rs reviewed"]
    );
    assert!(scratch.review(&["--patch", "b.rs"]).refusal().contains("no unified diff"));
}

#[test]
fn the_index_refs_objects_and_files_are_never_touched_and_no_hook_runs() {
    let scratch = on_a_branch();
    scratch.sh("echo 1 >> a.rs && git add a.rs && echo 2 | tee -a a.rs new.rs && touch -t 203001010000 b.rs && git diff > ../x.patch
                mkdir -p .git/hooks && printf '#!/bin/sh\\necho > ran' > .git/hooks/post-index-change
                chmod +x .git/hooks/post-index-change && git config core.fsmonitor .git/hooks/post-index-change");
    let before = scratch.contents();
    for args in [
        &["--branch"][..],
        &["--local"],
        &["--staged"],
        &["--commit", "HEAD"],
        &["--files", "new.rs"],
        &["--patch", "../x.patch"],
    ] {
        assert_eq!(scratch.review(args).verdict(), "pass 0");
    }
    assert!(scratch.contents() == before);
}
