//! Samples in the shape of the two public benchmarks.

use serde_json::{Value, json};

use super::panel::{Remark, answer, billed, is_judging, row, scripted, with_cases};
use crate::forges::host::Kind;
use crate::forges::stage::{BUG, Stage};
use crate::support::{Outcome, Scratch, Server, finding};

/// The case that is `back` commits before the head. Its repository is on this machine.
fn aacr_pull(scratch: &Scratch, back: usize, notes: &[&str]) -> Value {
    let comment = |note: &&str| {
        json!({"is_ai_comment": false, "note": note, "path": "case0.rs", "side": "right", "source_model": "",
               "from_line": 1, "to_line": 1, "category": "Code Defect", "context": "Diff Level"})
    };
    let [base, head] = [back + 1, back].map(|back| scratch.sh(&format!("git rev-parse HEAD~{back}")));
    json!({"change_line_count": 60, "project_main_language": "Rust", "source_commit": base, "target_commit": head,
           "githubPrUrl": format!("file://{}/pull/{back}", scratch.repo.display()),
           "comments": notes.iter().map(comment).collect::<Vec<_>>()})
}

#[test]
fn aacr_benchs_right_and_wrong_comments_join_on_their_pull_request() {
    let server = scripted();
    let scratch = with_cases(3, &server);
    let (bug, nit) = (Remark::Bug.title(), Remark::Nit.title());
    let right = json!([aacr_pull(&scratch, 2, &[bug, "A fault that nobody finds"]), aacr_pull(&scratch, 1, &[bug])]);
    scratch.write("../positive_samples.json", format!("\u{feff}{right:#}").replace('\n', "\r\n"));
    scratch.write(
        "../negative_samples.json",
        json!([aacr_pull(&scratch, 1, &[nit]), aacr_pull(&scratch, 0, &[nit])]).to_string(),
    );
    let args = ["eval", "../negative_samples.json", "../positive_samples.json", "-f", "json"];
    let outcome = scratch.run(&args);
    assert!(outcome.stderr.starts_with("3 cases: 3 known bugs, 2 known false findings."), "{}", outcome.stderr);
    let panel = row(&outcome.json(), None, "after");
    assert_eq!(json!([panel["recall"]["counts"], panel["known_false"]["counts"]]), json!([[2, 3], [1, 2]]));

    scratch.sh("rm -rf .git");
    assert_eq!(scratch.run(&args).json(), outcome.json());
    assert!(scratch.run(&args[..2]).refusal().contains("would make every case look clean"));
    scratch.sh("mv ../positive_samples.json ../samples.json");
    assert!(scratch.run(&["eval", "../samples.json"]).refusal().contains("Name it as published"));
}

#[test]
fn code_review_benchs_golden_comments_go_with_a_pull_request_and_a_lost_one_is_named() {
    let stage = Stage::with_bug(Kind::Github);
    let server = Server::start(|request| match is_judging(request) {
        true => answer(request, |_, _| Vec::new()),
        false if request.is_reading() => billed(&finding("P2", "a.rs", BUG, "Divides by zero")),
        false => billed("Noted."),
    });
    stage.user.sh(&format!("sed -i.old 's,{},{},' ../config.toml", stage.panel.server.url, server.url));
    let pull = |number| {
        let comments = [("Divides by zero", "High"), ("Another", "Low")]
            .map(|(comment, severity)| json!({"comment": comment, "severity": severity}));
        json!({"pr_title": "Share", "url": stage.host.pull_url(number), "original_url": null, "az_comment": "", "comments": comments})
    };
    stage.user.write("../golden.json", json!([pull(stage.number), pull(999)]).to_string());
    let outcome = Outcome::of(&mut stage.command(&["eval", "../golden.json", "--depth", "quick", "-f", "json"]));
    let card = outcome.json();
    assert_eq!((outcome.code, &row(&card, None, "after")["recall"]["counts"]), (Some(3), &json!([1, 2])));
    assert!(card["variants"][0]["cases"][1]["unscored"].is_string());
    assert_eq!(card["variants"][0]["found_of_all"], json!([1, 4]));
}
