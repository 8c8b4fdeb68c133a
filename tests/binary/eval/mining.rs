//! Cases from a repository's own history.

use super::panel::scripted;
use crate::support::Scratch;

#[test]
fn a_fix_is_traced_to_the_commit_that_brought_its_fault_and_to_no_other() {
    let scratch = Scratch::new();
    let commit = |year: u32, message: &str| {
        scratch.sh(&format!(
            "git add -A; GIT_COMMITTER_DATE={year}-01-01T00:00:00Z git commit -qm '{message}'; git rev-parse HEAD"
        ))
    };
    assert!(scratch.run(&["eval", "--mine"]).refusal().contains("no fix in the last 1 commit"));
    scratch.write("calm.rs", (1..=9).map(|n| format!("let calm{n} = keep({n});\n")).collect::<String>());
    let clean = commit(2020, "Add what stays");
    for (from, to, message) in [
        ("load(10)", "slice(start.., 0)", "Take a slice"),
        ("slice(", "slice_of(", "Rename slice"),
        ("start..,", "start..end,", "Fix the end of the slice"),
        ("load(20)", "greet(\"helo\")", "Greet"),
        ("helo", "hello", "Fix a typo"),
        ("load(25)", "say(\"not not done\")", "Say so"),
        ("not not", "not", "Fix the double negative"),
        ("load(27)", "sign(file)", "Sign"),
        ("sign(file)", "seal(it)", "Final fixes"),
        ("load(30)", "search(text)", "Search"),
        ("search(text)", "find(literal)", "Add --fixed-strings"),
    ] {
        scratch.replace("a.rs", from, to);
        commit(2021, message);
    }
    scratch.replace("a.rs", "load(100)", "divide(total, 0)");
    let fault = commit(2021, "Share the total");
    scratch.replace("a.rs", "divide(total, 0)", "divide(total, people)");
    commit(2021, "Fix a crash when sharing");
    scratch.write("lost.rs", "let lost = true;\n");
    commit(2021, "Fix what this clone lacks");
    scratch.sh("rm -f .git/objects/$(git rev-parse HEAD:lost.rs | sed 's,..,&/,')");

    assert_eq!(scratch.run(&["eval", "--mine", "-o", "../cases.toml"]).code, Some(0));
    let written = scratch.sh("cat ../cases.toml");
    let cases = &written.parse::<toml::Table>().unwrap()["cases"];
    let heads: Vec<_> = cases.as_array().unwrap().iter().map(|case| case["head"].as_str().unwrap()).collect();
    assert_eq!(heads, [&fault, &clean]);
    let bug = &cases[0]["bugs"][0];
    assert_eq!((bug["path"].as_str(), bug["line"].as_integer()), (Some("a.rs"), Some(100)));
    assert!(bug["description"].as_str().unwrap().contains("+let a100 = divide(total, people);"));

    assert!(scratch.run(&["eval", "--mine", "-o", "../cases.toml"]).refusal().contains("exists already"));
    assert_eq!(scratch.sh("cat ../cases.toml"), written);
    scratch.seat(&scripted(), &["a"], "");
    assert_eq!(scratch.run(&["eval", "../cases.toml", "--plan-only", "-f", "json"]).json()["reviews"], 2);
}
