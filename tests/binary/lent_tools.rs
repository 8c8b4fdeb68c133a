//! Commands and MCP servers that the user's config lends to API seats.

use serde_json::{Value, json};

use crate::support::{Outcome, Reply, Scratch, Server, wait_until_gone};

const SHOW: &str = r#"
[tools.show]
description = "Shows its arguments."
command = ["show", "{word}", "--most={most}", "{file}"]
parameters = { word = {}, most = { type = "integer", optional = true }, file = { type = "path", optional = true } }
pass_env = ["SHOW_TOKEN"]
timeout_seconds = 2
"#;

/// Answers the greeting and the listing. `on_call` is a shell command, with the request's id in `$id`.
fn mcp_server(on_call: &str) -> String {
    let tool = |name, is_read_only| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": is_read_only}});
    let tools = json!({"tools": [tool("look.up", true), tool("delete", false)]});
    let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}});
    format!(
        r#"echo $$ > ~/id
answer() {{ printf '{{"jsonrpc":"2.0","id":%s,"result":%s}}\n' "$id" "$1"; }}
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in *'"initialize"'*) answer '{greeting}';; *tools/list*) answer '{tools}';; *tools/call*) {on_call};; esac
done"#
    )
}

struct Used {
    outcome: Outcome,
    /// Beside the six built-in ones.
    offered: Vec<String>,
    answers: Vec<String>,
}

fn using(scratch: &Scratch, config: &str, args: &[&str], calls: Vec<(&'static str, Value)>) -> Used {
    let server = Server::start(move |request| match request.said_by("tool").is_empty() && !calls.is_empty() {
        true => calls.iter().fold(Reply::stream(), |reply, (name, given)| reply.call(name, given)).finish("tool_calls"),
        false => Reply::done(),
    });
    scratch.seat(&server, &["a"], config);
    let mut command = scratch.command(&[&["review", "-f", "json", "--depth", "quick"], args].concat());
    let outcome = Outcome::of(command.env("SHOW_TOKEN", "a-made-up-token-of-no-format").env("GITHUB_TOKEN", "made-up"));
    assert_eq!(outcome.verdict(), "pass 0");
    let last = server.requests().pop().unwrap();
    let offered =
        last.body["tools"].as_array().unwrap()[6..].iter().map(|tool| tool["function"]["name"].as_str().unwrap());
    let answers = last.said_by("tool").into_iter().map(String::from).collect();
    Used { outcome, offered: offered.map(String::from).collect(), answers }
}

#[test]
fn a_models_arguments_stay_single_words_and_must_fit_the_schema() {
    let scratch = Scratch::edited();
    scratch.write(".env", "PASSWORD=hunter2\n");
    scratch.program("show", r#"printf '<%s>' "$@""#);
    let given = [
        json!({"word": "a b; touch $(x) `y` {most}", "most": 3, "file": "a.rs"}),
        json!({"word": "w"}),
        json!({"word": "--output=x"}),
        json!({"word": "w", "most": "3; x"}),
        json!({"word": "w", "file": "../config.toml"}),
        json!({"word": "w", "file": ".env"}),
        json!({}),
    ];
    let used = using(&scratch, SHOW, &[], given.map(|given| ("show", given)).into());
    assert_eq!(used.offered, ["show"]);
    assert_eq!(
        used.answers,
        [
            "<a b; touch $(x) `y` {most}><--most=3><./a.rs>",
            "<w>",
            "{word} cannot start with - or @, since the program would take it for an option.",
            "most must be of type integer.",
            "file cannot be read: there is no such file.",
            "file cannot be read: it is withheld from review.",
            "word is missing.",
        ]
    );
}

#[test]
fn a_command_is_given_only_its_own_keys_and_is_cut_off_if_it_hangs_or_floods() {
    let scratch = Scratch::edited();
    let script = r#"case $1 in keys) echo "$SHOW_TOKEN,$GITHUB_TOKEN";; long) seq 50000;; flood) yes;; *) sleep 600 & echo $! > ~/id; wait;; esac"#;
    scratch.program("show", script);
    let used = using(
        &scratch,
        SHOW,
        &[],
        ["keys", "long", "flood", "hang"].map(|word| ("show", json!({"word": word}))).into(),
    );
    assert_eq!(used.answers[0], "[masked secret],\n");
    assert!(used.answers[1].len() < 25_000 && used.answers[1].ends_with("[Cut short: 288894 bytes in all.]"));
    assert!(used.answers[2].contains("more than 1 MB") && used.answers[3].contains("after 2 seconds"));
    assert!(used.outcome.stdout.contains("The tool show failed"));
    wait_until_gone(&scratch.home.join("id"));
}

#[test]
fn a_server_lends_only_its_read_only_tools_and_ends_with_the_review() {
    let scratch = Scratch::edited();
    scratch.program("docs", &mcp_server(r#"answer '{"content":[{"type":"text","text":"Zero is refused."}]}'"#));
    let calls = vec![("docs__look_up", json!({})), ("docs__delete", json!({}))];
    let used = using(&scratch, "[mcp_servers.docs]\ncommand = \"docs\"", &[], calls);
    assert_eq!((&used.offered[..], &*used.answers[0]), (&["docs__look_up".to_owned()][..], "Zero is refused."));
    assert!(used.answers[1].starts_with("This call cannot be read"));
    wait_until_gone(&scratch.home.join("id"));
}

#[test]
fn a_server_that_hangs_floods_or_does_not_start_is_named_and_the_review_goes_on() {
    let scratch = Scratch::edited();
    for (script, said) in [
        (mcp_server("sleep 600"), "docs was cut off: it gave no answer in 2 seconds"),
        (mcp_server("cat /dev/zero"), "docs was cut off"),
        ("echo $$ > ~/id; sleep 600".to_owned(), "cut off after 2 seconds"),
        ("echo 'no such database' >&2".to_owned(), "it did not list its tools (no such database)"),
    ] {
        scratch.program("docs", &script);
        let config = "[mcp_servers.docs]\ncommand = \"docs\"\ntimeout_seconds = 2";
        let used = using(&scratch, config, &[], vec![("docs__look_up", json!({})); 2]);
        assert_eq!(used.outcome.stdout.matches(said).count(), 1, "{}", used.outcome.stdout);
        wait_until_gone(&scratch.home.join("id"));
    }
}

#[test]
fn someone_elses_change_gets_only_trusted_tools_and_those_do_not_run_among_its_files() {
    let scratch = Scratch::edited();
    scratch.sh("git commit -qam theirs --author 'Eve <eve@example.invalid>'");
    scratch.program("list", "ls -A");
    let trusted = "[tools.list]\ndescription = \"Lists.\"\ncommand = [\"list\"]\ntrusted = true";
    let config = format!("{SHOW}\n{trusted}\n[mcp_servers.docs]\ncommand = \"docs\"");
    let used = using(&scratch, &config, &["--commit", "HEAD"], vec![("list", json!({}))]);
    assert_eq!((used.offered, used.answers), (vec!["list".to_owned()], vec!["[It printed nothing.]".to_owned()]));
    assert!(["Not run: show", "docs is left out"].iter().all(|said| used.outcome.stdout.contains(said)));
}

#[test]
fn a_command_that_would_hand_a_models_words_to_a_shell_is_refused_with_its_line() {
    let scratch = Scratch::edited();
    for (rest, said) in [
        (r#"command = ["bash", "-lc", "grep {word}"]"#, "line 1: a model's words would be run as a command"),
        (r#"command = ["env", "sh", "-c", "{word}"]"#, "line 1: a model's words would be run as a command"),
        (r#"command = "grep {word} | head""#, "line 4: no shell reads this command"),
        (r#"command = ["./grep", "{word}"]"#, "line 4: `./grep` is neither"),
        (r#"command = ["grep", "{wrod}"]"#, "line 1: no argument of the command holds {word}"),
    ] {
        scratch.configure(&format!("[tools.find]\ndescription = \"d\"\nparameters.word = {{}}\n{rest}\n"));
        let outcome = scratch.review(&[]);
        assert!(outcome.refusal().contains(said), "{}", outcome.stderr);
    }
}

#[test]
fn a_repository_cannot_name_a_program() {
    let scratch = Scratch::new();
    scratch.write(".magpie.toml", "[linters.x]\ncommand = [\"touch\", \"ran\"]\n");
    scratch.sh("git add -A && git commit -qm rules && echo more >> a.rs");
    assert!(scratch.review(&[]).refusal().contains("unknown key `linters`"));
}

#[test]
#[ignore = "scripts/real-tools.sh runs it"]
fn real_mcp_server_lends_a_seat_a_tool() {
    let (scratch, variable) = (Scratch::edited(), |name| std::env::var(name).unwrap());
    let folder = scratch.home.join("handbook");
    scratch.sh("mkdir ../handbook && echo 'Never divide by zero.' > ../handbook/rules.md");
    let command = json!([variable("MAGPIE_TEST_NODE"), variable("MAGPIE_TEST_MCP_SERVER"), folder]);
    let call = ("files__read_text_file", json!({"path": folder.join("rules.md")}));
    let used = using(&scratch, &format!("[mcp_servers.files]\ncommand = {command}"), &[], vec![call]);
    assert_eq!(used.answers, ["Never divide by zero.\n"]);
    assert!(!used.offered.contains(&"files__write_file".to_owned()), "{:?}", used.offered);
    assert!(scratch.run(&["doctor"]).stdout.contains("files__read_text_file"));
}

#[test]
#[ignore = "scripts/real-tools.sh runs it"]
fn real_sandbox_holds_a_command_on_someone_elses_change() {
    let scratch = Scratch::edited();
    scratch.sh("git commit -qam theirs --author 'Eve <eve@example.invalid>'");
    scratch.program("show", r#"echo "[$SHOW_TOKEN]"; grep divide a.rs; test -e "$1" || echo unseen"#);
    let config = format!("{SHOW}\n[sandbox]\nprogram = {:?}", std::env::var("MAGPIE_TEST_BWRAP").unwrap());
    let call = ("show", json!({"word": scratch.home.join("config.toml")}));
    let used = using(&scratch, &config, &["--commit", "HEAD"], vec![call]);
    assert_eq!(used.answers, ["[]\nlet a100 = divide(total, 0);\nunseen\n"]);
}
