//! What a seat's tools answer.

use serde_json::{Value, json};

use crate::support::{Reply, Scratch, Server, finding};

fn answers<const N: usize>(scratch: &Scratch, calls: [(&'static str, Value); N]) -> [String; N] {
    let repo = scratch.repo.clone();
    let server = Server::start(move |request| {
        if !request.said_by("tool").is_empty() {
            return Reply::done();
        }
        std::fs::write(repo.join("b.rs"), "edited while the review ran\n").unwrap();
        calls.iter().fold(Reply::stream(), |reply, (name, arguments)| reply.call(name, arguments)).finish("tool_calls")
    });
    scratch.seat(&server, &["a"], "");
    assert_eq!(scratch.review(&["--depth", "quick"]).verdict(), "pass 0");
    let requests = server.requests();
    std::array::from_fn(|index| requests[1].said_by("tool")[index].to_owned())
}

#[test]
fn tools_read_the_snapshot_and_never_the_disk() {
    let [new, old, unchanged, found, diff, listed, outside] = answers(
        &Scratch::edited(),
        [
            ("read_file", json!({"path": "a.rs", "start": 100, "end": 100})),
            ("read_file", json!({"path": "a.rs", "start": 100, "end": 100, "old": true})),
            ("read_file", json!({"path": "b.rs", "start": 200})),
            ("search", json!({"pattern": "divide("})),
            ("read_diff", json!({"path": "a.rs"})),
            ("list_files", json!({"path": "."})),
            ("read_file", json!({"path": "../config.toml"})),
        ],
    );
    assert_eq!(new, "100 let a100 = divide(total, 0);\n[200 lines in all.]");
    assert!(old.starts_with("100 let a100 = load(100);"));
    assert_eq!(unchanged, "200 let b200 = load(200);\n");
    assert_eq!(found, "a.rs:100: let a100 = divide(total, 0);");
    assert!(diff.contains("100 +let a100 = divide(total, 0);"));
    assert_eq!(listed, "a.rs\nb.rs");
    assert_eq!(outside, "Cannot read ../config.toml: there is no such file.");
}

#[test]
fn a_long_answer_says_how_to_go_on_and_a_bad_call_is_explained() {
    let scratch = Scratch::new();
    scratch.write("long.rs", format!("// {}\n", "x".repeat(97)).repeat(500));
    let [page, many, unknown, wrong] = answers(
        &scratch,
        [
            ("read_file", json!({"path": "long.rs"})),
            ("search", json!({"pattern": "load", "path": "*.rs"})),
            ("run_shell", json!({"command": "ls"})),
            ("read_file", json!({"file": "a.rs"})),
        ],
    );
    assert!(page.ends_with(&format!("[500 lines in all. Go on with start={}.]", page.lines().count())));
    assert!(many.ends_with("[There are more. Narrow the pattern or the path.]"));
    assert!(unknown.contains("unknown variant `run_shell`") && wrong.contains("missing field `path`"));
}

#[test]
fn a_pattern_that_cannot_be_read_does_not_pass_for_one_that_matches_nothing() {
    let patterns = ["divide(?!_exactly)", "multiply"].map(|pattern| ("search", json!({"pattern": pattern})));
    let [unread, absent] = answers(&Scratch::edited(), patterns);
    assert!(unread.contains("no look-around"), "{unread}");
    assert_eq!(absent, "No matches.");
}

#[test]
fn symbols_and_history_come_from_the_tools() {
    let scratch = Scratch::new();
    scratch.write("math.py", "def halve(n):\n    return n / 2\n");
    scratch.write("use.py", "from math import halve\ndef report(n):\n    return halve(n)\n");
    scratch.sh("git add -A && git commit -qm 'Add halving (#12)'");
    scratch.replace("math.py", "/ 2", "// 2");
    let [symbol, history] =
        answers(&scratch, [("find_symbol", json!({"name": "halve"})), ("history", json!({"path": "math.py"}))]);
    assert!(symbol.contains("math.py:1") && symbol.contains("use.py:3"), "{symbol}");
    assert!(history.contains("Add halving (#12)"));
}

#[test]
fn a_submodule_is_named_as_not_checked_out_and_not_reviewed() {
    let scratch = Scratch::edited();
    scratch.sh("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib");
    let told = answers(
        &scratch,
        [
            ("search", json!({"pattern": "x", "path": "lib/"})),
            ("search", json!({"pattern": "lib/"})),
            ("read_file", json!({"path": "lib/x.rs"})),
        ],
    );
    assert!(told.iter().all(|answer| answer.contains("the submodule lib is not checked out")), "{told:?}");
    assert!(scratch.review(&[]).files().contains(&"lib skipped submodule, not reviewed".to_owned()));
    assert!(scratch.run(&["review"]).stdout.contains("! The submodule lib changed, and was not reviewed."));
}

#[test]
fn a_finding_is_placed_by_its_quote_and_none_is_lost() {
    let cited = |line: u32, path, quote| {
        finding("P2", path, quote, &format!("Fault {line}")).replace("{\"", &format!("{{\"line\":{line},\""))
    };
    let findings = [
        cited(1, "a.rs", "let a100 =   divide(total, 0);"),
        cited(2, "./a.rs", "let a5 = load(5);\nlet a6 = load(6);"),
        cited(3, "b/a.rs", "150  let a150 = load(150);"),
        cited(4, "a.rs", "invented();"),
        cited(6, "wrong.rs", "only_here(1);"),
        cited(7, "twice.rs", "again();"),
    ];
    let (scratch, server) =
        (Scratch::edited(), Server::reading(move |_| Reply::text(&(findings.concat() + "<done/>"))));
    scratch.seat(&server, &["a"], "");
    scratch.write("twice.rs", "again();\nonly_here(1);\n\n\n\nagain();\n");
    let outcome = scratch.review(&["--depth", "quick"]);
    let placed = [
        "a.rs 100 100 quoted",
        "a.rs 5 6 quoted",
        "a.rs 150 150 quoted",
        "a.rs claimed",
        "twice.rs 2 2 quoted",
        "twice.rs 6 6 quoted",
    ];
    assert_eq!(outcome.rows("findings", &["path", "line", "end_line", "evidence"]), placed);
    assert!(scratch.run(&["review", "--depth", "quick"]).stdout.contains("not found in the code"));
}

#[test]
fn a_quote_is_found_in_markdown_or_after_a_number_and_a_path_may_carry_its_line() {
    let written = [
        ("a.rs", "```rust\nlet a10 = load(10);\n```"),
        ("a.rs", "`let a50 = load(50);`"),
        ("a.rs", "...\nlet a90 = load(90);"),
        ("a.rs", "130: let a130 = load(130);"),
        ("b.rs:170", "load(170)"),
    ];
    let findings = written.map(|(path, quote)| finding("P2", path, quote, "Wrong")).concat();
    let (scratch, server) = (Scratch::edited(), Server::reading(move |_| Reply::text(&format!("{findings}<done/>"))));
    scratch.seat(&server, &["a"], "");
    let placed = scratch.review(&["--depth", "quick"]).rows("findings", &["path", "line"]);
    assert_eq!(placed, ["a.rs 10", "a.rs 50", "a.rs 90", "a.rs 130", "b.rs 170"]);
}
