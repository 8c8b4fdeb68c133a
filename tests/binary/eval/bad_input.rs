//! Wrong files, and saved runs that have been damaged.

use serde_json::json;

use super::panel::{counts, evaluate, scripted, with_cases};

#[test]
fn a_wrong_file_of_cases_is_refused_with_its_fault() {
    let server = scripted();
    let scratch = with_cases(1, &server);
    let clean = "[[cases]]\nhead = 'HEAD'\nclean = true\n";
    for (name, text, fault) in [
        ("x.toml", "", "it has no [[cases]]"),
        ("x.toml", "[[cases]]\nhead = 'HEAD'\n", "case 1 needs `bugs`, or `clean = true`"),
        ("x.toml", "[[cases]]\nhead = 'HEAD'\nbug = []\n", "line 3: unknown field `bug`"),
        ("x.toml", "[[cases]]\nhead = 'nowhere'\nclean = true\n", "no case can be reviewed"),
        ("x.toml", &clean.repeat(2), "two cases are named `HEAD`"),
        ("x.json", "[{\"other\": 1}]", "neither AACR-Bench's samples nor"),
        ("x.json", "[{\"pr_title\": \"cut", "EOF while parsing"),
    ] {
        scratch.write(name, text);
        let outcome = scratch.run(&["eval", name]);
        assert!(
            outcome.code == Some(2) && outcome.stderr.contains(fault) && outcome.stderr.contains("hint: "),
            "{outcome:?}"
        );
    }
    assert!(scratch.run(&["eval", "--report", "../x"]).refusal().contains("no saved evaluation"));
    assert_eq!(server.requests().len(), 0);
    scratch.write("x.toml", format!("\u{feff}{clean}").replace('\n', "\r\n"));
    assert_eq!(scratch.run(&["eval", "x.toml"]).code, Some(0));
}

#[test]
fn a_change_counts_once_and_one_with_nothing_to_read_is_not_clean() {
    let server = scripted();
    let scratch = with_cases(1, &server);
    scratch.sh("echo x > Cargo.lock; git add -A; git commit -qm lock");
    scratch.sh("printf '[[cases]]\\nhead = \"%s\"\\nclean = true\\n' HEAD~ HEAD >> ../cases.toml");
    let outcome = evaluate(&scratch, &[]);
    let variant = &outcome.json()["variants"][0];
    assert_eq!((outcome.code, &variant["rows"][0]["cases"]), (Some(3), &json!(1)));
    assert_eq!(variant["cases"][1]["unscored"], "it is the same change as `secret name 0`");
    assert!(variant["cases"][2]["unscored"].is_string());
}

#[test]
fn a_damaged_review_is_named_and_then_made_again() {
    let server = scripted();
    let scratch = with_cases(2, &server);
    let card = evaluate(&scratch, &[]).json();
    scratch.sh("for file in ../magpie/data/evals/reviews/*/sessions/*/events.jsonl; do :; done; sed -i.old '3s/.*/junk/' $file");
    let outcome = scratch.run(&["eval", "--report", card["id"].as_str().unwrap()]);
    assert!(outcome.code == Some(3) && outcome.stdout.contains("1 of 2 cases scored"), "{outcome:?}");
    assert!(outcome.stdout.contains("so its cost and time are not counted"));
    assert_eq!(counts(&evaluate(&scratch, &[]).json()), counts(&card));
}
