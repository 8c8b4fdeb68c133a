//! The right change is reviewed, from any clone or none, and the user's own work is left alone.

use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use super::host::{Call, Kind, Person, Proposal, Scope};
use super::panel::report;
use super::stage::{BUG, Stage, TOKEN_ENV};
use crate::support::{Outcome, Reply};

on_every_forge!(
    the_diff_is_against_the_branch_that_the_pull_request_targets,
    a_fork_whose_branch_is_named_main_moves_no_branch_and_touches_no_file,
    a_shallow_clone_is_deepened_to_the_merge_base,
    a_url_works_outside_any_clone,
    a_public_repository_is_reviewed_without_a_token,
    the_remote_and_the_platform_can_be_named,
    every_one_of_301_files_is_reviewed_and_the_last_gets_its_thread,
    independent_reads_go_out_together,
);

fn the_diff_is_against_the_branch_that_the_pull_request_targets(kind: Kind) {
    let stage = Stage::new(kind).edit("b.rs", "load(50)", "only_on_dev(50)");
    let dev = stage.author.sh("git commit -qam dev; git rev-parse HEAD");
    stage.host.push(&stage.author, "dev", false);
    let stage = stage.plant_bug().proposing(Proposal { base: "dev", ..Proposal::default() }).open();
    let outcome = stage.review(&[]);
    assert_eq!((outcome.files(), &outcome.json()["change"]["base"]), (vec!["a.rs reviewed".into()], &dev.into()));
}

fn a_fork_whose_branch_is_named_main_moves_no_branch_and_touches_no_file(kind: Kind) {
    let stage = Stage::new(kind)
        .plant_bug()
        .proposing(Proposal { branch: "main", is_fork: true, ..Proposal::default() })
        .open();
    stage.user.sh("echo 'my_own_work();' | tee -a a.rs b.rs junk.js; git add b.rs");
    let state =
        "git for-each-ref refs/heads refs/remotes refs/tags; git status -sb; git diff HEAD; cat .git/config .git/HEAD";
    let before = stage.user.sh(state);
    let outcome = stage.post();
    assert_eq!(
        (outcome.files(), &outcome.json()["change"]["head"]),
        (vec!["a.rs reviewed".into()], &stage.head().into())
    );
    assert_eq!((stage.user.sh(state), stage.places()), (before, vec!["a.rs:100".into()]));
    assert!(!stage.panel.server.everything().contains("my_own_work"));
}

fn a_shallow_clone_is_deepened_to_the_merge_base(kind: Kind) {
    let stage = Stage::with_bug(kind);
    let base = stage.author.sh("git rev-parse main");
    stage.author.sh("git switch -q main; for n in 1 2 3; do echo $n > other.rs; git add -A; git commit -qm $n; done");
    stage.host.push(&stage.author, "main", false);
    stage.author.sh("git switch -q work; git commit -q --allow-empty -m more");
    stage.push();
    for branch in ["main", "work"] {
        stage.clone_with(&format!("--depth 1 -b {branch}"));
        let outcome = stage.review(&[]);
        assert_eq!(
            (outcome.files(), &outcome.json()["change"]["base"]),
            (vec!["a.rs reviewed".into()], &base.as_str().into())
        );
    }
}

fn a_url_works_outside_any_clone(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.user.sh("rm -rf .git ./*");
    let url = stage.host.pull_url(stage.number);
    assert_eq!(Outcome::of(&mut stage.command(&["review", &url, "--post", "--format", "json"])).verdict(), "block 1");
    assert_eq!((stage.places(), stage.user.contents()), (vec!["a.rs:100".into()], vec![]));

    // The same goes for a clone of something else.
    stage.user.sh("git init -q; git commit -q --allow-empty -m unrelated");
    let before = stage.user.contents();
    assert_eq!(Outcome::of(&mut stage.command(&["review", &url, "--format", "json"])).verdict(), "block 1");
    assert_eq!(stage.user.contents(), before);
}

fn a_public_repository_is_reviewed_without_a_token(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.host.make_public();
    stage.host.comment(stage.number, Person::Maintainer, Some(("a.rs", 100)), "Mind the rounding.");
    let without_token = |args| Outcome::of(stage.review_command(args).env_remove(TOKEN_ENV));
    assert!(without_token(&["--post"]).refusal().contains(TOKEN_ENV));
    assert_eq!(stage.panel.server.requests().len(), 0);
    assert_eq!(without_token(&[]).verdict(), "block 1");
}

fn the_remote_and_the_platform_can_be_named(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.user.seat(&stage.panel.server, &["a"], "");
    stage.user.sh("git remote rename origin work; git remote add origin ../elsewhere");
    // The shape of its address gives Azure DevOps away, but that is no reason to send it a token.
    let advice = if kind == Kind::Azure { "[forges." } else { "--platform" };
    assert!(stage.review(&["--git-remote", "work"]).refusal().contains(advice));

    let variable = ["GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "AZURE_DEVOPS_EXT_PAT", "GITEA_TOKEN"][kind as usize];
    let mut command = stage.review_command(&["--git-remote", "work", "--platform", &kind.name()]);
    assert_eq!(Outcome::of(command.env(variable, stage.host.token(Scope::Read))).verdict(), "block 1");
}

fn every_one_of_301_files_is_reviewed_and_the_last_gets_its_thread(kind: Kind) {
    let stage = Stage::new(kind);
    (0..300).for_each(|n| stage.author.write(&format!("f{n}.txt"), format!("step {n}\n")));
    stage.author.write("zz.rs", format!("{BUG}\n"));
    stage.panel.finds([report("P1", "zz.rs", BUG, "Divides by zero")]);
    let stage = stage.open();
    let files = stage.review(&["--post", "--yes"]).files();
    assert_eq!(files.iter().filter(|file| file.ends_with(" reviewed")).count(), 301);
    assert_eq!(stage.places(), ["zz.rs:1"]);
}

fn independent_reads_go_out_together(kind: Kind) {
    let stage = Stage::with_bug(kind);
    stage.review(&[]);
    stage.empty_home();
    let (front, before_reading) = (stage.host.front().clone(), Arc::new(OnceLock::new()));
    front.forget_calls();
    // Long enough for requests that were sent together to overlap on a busy machine.
    front.slow_down(Duration::from_millis(700));
    let seen = Arc::clone(&before_reading);
    stage.panel.reads(move |_| {
        seen.get_or_init(|| front.in_a_row());
        Reply::done()
    });
    stage.review(&[]);
    let calls: Vec<_> = stage.host.front().calls().iter().map(|call| call.url.to_string()).collect();
    assert!(matches!(before_reading.get(), Some(1..=2)), "{before_reading:?} in a row: {calls:#?}");
    assert_eq!(stage.host.front().count(Call::is_git), 0);
}

#[test]
fn a_pull_ref_that_is_not_at_the_named_head_is_never_reviewed_in_its_place() {
    // Only the newer protocol serves a commit that no ref leads to.
    for (commit, protocol, is_served) in [("-m later", 2, true), ("--amend --no-edit", 0, false)] {
        let proposal = Proposal { branch: "main", is_fork: true, ..Proposal::default() };
        let stage = Arc::new(Stage::new(Kind::Github).plant_bug().proposing(proposal).open());
        stage.user.sh(&format!("git config protocol.version {protocol}"));
        let (named, shared, once) = (stage.head(), Arc::downgrade(&stage), Once::new());
        stage.host.front().fail(move |call| {
            if call.is_git() {
                once.call_once(|| {
                    let stage = shared.upgrade().unwrap();
                    stage.author.sh(&format!("echo 'later();' > later.rs; git add -A; git commit -q {commit}"));
                    stage.push();
                });
            }
            None
        });
        let outcome = stage.review(&[]);
        if is_served {
            assert_eq!(
                (outcome.files(), &outcome.json()["change"]["head"]),
                (vec!["a.rs reviewed".into()], &named.into())
            );
        } else {
            assert!(outcome.refusal().contains(&format!("names {} as the pull request's head", &named[..7])));
            assert!(stage.panel.server.requests().is_empty());
        }
    }
}
