//! Compares what we collect with what git reports, over a real repository's history.
//!
//!     MAGPIE_TEST_REPO=path/to/clone cargo test --test real_history -- --ignored --nocapture

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use magpie_tui::git::{LineKind, Repo, Side, Target, collect};

const COMMITS: usize = 200;

fn git(repo: &Repo, args: &[&str]) -> String {
    let output = Command::new("git").current_dir(&repo.root).args(args).output().unwrap();
    assert!(output.status.success(), "git {args:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Lines added and removed, by path. A binary file has none.
fn numstat(repo: &Repo, commit: &str) -> BTreeMap<String, (u32, u32)> {
    let output =
        git(repo, &["show", "--first-parent", "--diff-algorithm=myers", "-M", "--numstat", "-z", "--format=", commit]);
    let mut fields = output.trim_start().split_terminator('\0');
    let files = std::iter::from_fn(|| {
        let [added, removed, path] = fields.next()?.splitn(3, '\t').collect::<Vec<_>>()[..] else { panic!("{output}") };
        let path = if path.is_empty() { fields.nth(1)? } else { path };
        Some((path.to_owned(), (added.parse().unwrap_or(0), removed.parse().unwrap_or(0))))
    });
    files.collect()
}

#[test]
#[ignore = "needs a real repository in MAGPIE_TEST_REPO"]
fn the_files_and_lines_of_real_commits_equal_gits_own() {
    let repo = Repo::discover(Path::new(&std::env::var("MAGPIE_TEST_REPO").unwrap())).unwrap();
    let history = git(&repo, &["rev-list", "HEAD"]);
    let commits: Vec<_> = history.lines().step_by((history.lines().count() / COMMITS).max(1)).take(COMMITS).collect();
    let (mut files, mut lines) = (0, 0);
    for commit in &commits {
        let folder = tempfile::tempdir().unwrap();
        let (change, snapshot) = collect(&repo, &Target::Commit((*commit).to_owned()), folder.path()).unwrap();
        let ours: BTreeMap<_, _> =
            change.files.iter().map(|file| (file.path.clone(), (file.added, file.removed))).collect();
        assert_eq!(ours, numstat(&repo, commit), "{commit}");
        files += ours.len();
        for file in change.reviewable() {
            let [old, new] = [(Side::Old, file.old_path()), (Side::New, &file.path)]
                .map(|(side, path)| snapshot.read(side, path).unwrap_or_default());
            let [old, new]: [Vec<_>; 2] = [&old, &new].map(|text| text.lines().collect());
            for line in file.lines() {
                let whole_file = if line.kind == LineKind::Removed { &old } else { &new };
                assert_eq!(
                    whole_file[line.shown_number() as usize - 1].trim_end_matches('\r'),
                    line.text,
                    "{commit} {}",
                    file.path
                );
                lines += usize::from(line.kind != LineKind::Context);
            }
        }
    }
    println!("{} commits, {files} files, {lines} changed lines", commits.len());
}
