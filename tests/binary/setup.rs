//! Getting a panel: model names, discovery, `init`, `config` and `doctor`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use crate::forges::host::{Kind, Person};
use crate::forges::stage::{Stage, TOKEN_ENV};
use crate::pty::Pty;
use crate::support::{Outcome, Reply, Scratch, Server};

const KEYS: [(&str, &str); 5] = [
    ("ANTHROPIC_API_KEY", "made-up"),
    ("OPENAI_API_KEY", "made-up"),
    ("GEMINI_API_KEY", "made-up"),
    ("MINIMAX_API_KEY", "made-up"),
    ("OPENROUTER_API_KEY", "made-up"),
];

fn with_no_config() -> Scratch {
    let scratch = Scratch::edited();
    std::fs::remove_file(scratch.home.join("config.toml")).unwrap();
    scratch
}

fn install(scratch: &Scratch, program: &str, script: &str) {
    scratch.write(&format!("../bin/{program}"), format!("#!/bin/sh\n{script}\n"));
    scratch.sh(&format!("chmod +x '../bin/{program}'"));
}

/// A plan calls nobody, so made-up keys can name the real vendors.
fn plan(scratch: &Scratch, variables: &[(&str, &str)], args: &[&str]) -> Outcome {
    Outcome::of(
        scratch.command(&[&["review", "--plan-only", "-f", "json"], args].concat()).envs(variables.iter().copied()),
    )
}

/// Lists these models, and finds nothing in any review.
fn server_with(models: &'static [&str]) -> Server {
    Server::start(move |request| match request.headers.starts_with("GET") {
        true => Reply::status(
            200,
            "",
            &json!({"data": models.iter().map(|id| json!({"id": id})).collect::<Vec<_>>()}).to_string(),
        ),
        false => Reply::done(),
    })
}

fn config_of(scratch: &Scratch) -> String {
    let path = scratch.home.join("config.toml");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::read_to_string(path).unwrap()
}

fn typing(scratch: &Scratch, answers: &str, mut command: Command) -> Outcome {
    scratch.write("../answers", answers);
    Outcome::of(command.stdin(std::fs::File::open(scratch.home.join("answers")).unwrap()))
}

#[test]
fn a_model_is_named_as_people_write_it_and_its_family_follows() {
    let scratch = with_no_config();
    ["claude", "codex", "opencode"].iter().for_each(|program| install(&scratch, program, ""));
    for (name, family) in [
        ("claude-code", "claude"),
        ("codex-cli:gpt-5.5", "gpt"),
        ("opencode-cli:openrouter/qwen/qwen3-coder", "qwen"),
        ("claude-sonnet-5-5", "claude"),
        ("gpt-7-unheard-of", "gpt"),
        ("gemini-pro-latest", "gemini"),
        ("minimax", "minimax"),
        ("openrouter/anthropic/claude-sonnet-5.5", "claude"),
        ("openai:gpt-6.1-sol", "gpt"),
        ("ollama:qwen3:8b", "qwen"),
        ("openrouter/acme/new-9", "new-9"),
    ] {
        assert_eq!(plan(&scratch, &KEYS, &["--model", name]).rows("seats", &["family"]), [family], "{name}");
    }
    assert!(plan(&scratch, &KEYS, &["--model", "claude-cod"]).refusal().contains("`claude-code`"));
    assert!(plan(&scratch, &KEYS, &["--model", "openrouter"]).refusal().contains("`openrouter:MODEL`"));
    assert!(plan(&scratch, &[], &["--model", "gpt-6.1-sol"]).refusal().contains("OPENAI_API_KEY"));
}

#[test]
fn prices_come_from_the_catalog_unless_the_config_states_them() {
    let scratch = with_no_config();
    let cost = |model| plan(&scratch, &KEYS, &["--model", model]).json()["estimate"]["cost_usd"].as_f64();
    assert!(cost("claude-sonnet-5-5").is_some_and(|usd| usd > 0.0));
    assert_eq!(cost("claude-sonnet-5-5"), cost("openrouter/anthropic/claude-sonnet-5.5"));
    assert_eq!(cost("claude-unheard-of"), None);
    scratch.configure("[models.claude-sonnet-5-5]\nprice = { input = 0, output = 0 }");
    assert_eq!(cost("claude-sonnet-5-5"), Some(0.0));
}

#[test]
fn discovery_seats_up_to_three_families_with_subscriptions_first_and_starts_no_program() {
    let scratch = with_no_config();
    let models = |variables| plan(&scratch, variables, &[]).rows("seats", &["model"]);
    assert!(plan(&scratch, &[], &[]).refusal().contains("magpie-tui demo"));
    assert_eq!(models(&KEYS[..1]), ["anthropic:claude-sonnet-5-5"]);
    assert_eq!(plan(&scratch, &KEYS[4..], &[]).rows("seats", &["family"]), ["claude", "gpt", "gemini"]);
    install(&scratch, "codex", "echo > \"$HOME/ran\"");
    assert_eq!(models(&KEYS), ["codex-cli", "anthropic:claude-sonnet-5-5", "gemini:gemini-pro-latest"]);
    assert!(!scratch.home.join("ran").exists());
}

#[test]
fn an_agent_that_cannot_be_confined_gets_other_peoples_commits_only_where_it_is_trusted() {
    let scratch = Scratch::edited();
    install(&scratch, "agent", "");
    let config = "[[seats]]\nname = 'm'\nmodel = 'mock'\n[[seats]]\nname = 'x'\nmodel = 'x'\n[providers.x]\nkind = 'acp'\ncommand = ['agent']\n";
    scratch.configure(config);
    let seats = |variables, args| plan(&scratch, variables, args).rows("seats", &["name"]).concat();
    assert_eq!([seats(&[], &["--local"]), seats(&[], &["--commit", "HEAD"])], ["mx", "mx"]);
    scratch.sh(
        "git switch -qc theirs && git commit -qam theirs --author 'Other <other@example.invalid>' && echo x >> b.rs",
    );
    assert_eq!([seats(&[], &["--commit", "HEAD"]), seats(&[], &["--branch"])], ["m", "m"]);
    let outcome = scratch.review(&[]);
    assert!(
        outcome.verdict() == "pass 0" && outcome.json()["notes"].to_string().contains("rules out x for the seat x")
    );
    scratch.configure(&format!("{config}trusted_in = ['{}']", scratch.repo.display()));
    assert_eq!([seats(&[], &["--branch"]), seats(&[("CI", "true")], &["--branch"])], ["mx", "m"]);
}

#[test]
fn ollama_is_asked_for_its_models_when_its_address_is_set() {
    let (scratch, server) =
        (with_no_config(), server_with(&["nomic-embed-text", "llama3:8b", "qwen3-coder:30b", "glm-5:cloud"]));
    let address = server.url.trim_start_matches("http://").trim_end_matches("/v1");
    assert_eq!(
        plan(&scratch, &[("OLLAMA_HOST", address)], &[]).rows("seats", &["model"]),
        ["ollama:qwen3-coder:30b", "ollama:llama3:8b"]
    );
}

#[test]
fn a_discovered_provider_gets_code_only_after_the_user_has_agreed_once() {
    let (scratch, server) = (with_no_config(), Server::start(|_| Reply::status(401, "", "{}")));
    let review = |args: &[&str], more: &[(&str, &str)]| {
        let mut command = scratch.command(&[&["review", "--depth", "quick"], args].concat());
        Outcome::of(command.envs([KEYS[0], ("ANTHROPIC_BASE_URL", &server.url)]).envs(more.iter().copied()))
    };
    let origin = server.url.trim_end_matches("/v1");
    assert!(
        review(&[], &[])
            .refusal()
            .contains(&format!("would send your code to: {origin}, with the key in ANTHROPIC_API_KEY"))
    );
    assert!(review(&[], &[("CI", "true")]).refusal().contains("--yes") && server.requests().is_empty());
    assert_eq!((review(&["--yes"], &[]).code, review(&[], &[]).code, server.requests().len()), (Some(3), Some(3), 2));
    assert!(
        review(&[], &[("ANTHROPIC_BASE_URL", &server.url.replace("127.0.0.1", "localhost"))])
            .refusal()
            .contains("localhost")
    );
    assert!(review(&[], &[("MAGPIE_CONFIG", "mistyped.toml")]).refusal().contains("would send"));
}

#[test]
fn the_dashboard_shows_who_will_get_the_code_and_waits_for_a_yes() {
    let (scratch, server) = (with_no_config(), Server::start(|_| Reply::status(401, "", "{}")));
    let mut pty = Pty::spawn(scratch.command(&[]).envs([KEYS[0], ("ANTHROPIC_BASE_URL", &server.url)]), 120, 35);
    pty.wait_for("anthropic:claude-sonnet-5-5")
        .wait_for("4 runs")
        .send("\r")
        .wait_for("Your code will go to")
        .wait_for("ANTHROPIC_API_KEY");
    assert!(server.requests().is_empty());
    pty.send("y").wait_for("rejected the API key");
}

#[test]
fn with_nothing_found_a_server_can_be_added_on_the_start_screen() {
    let (scratch, server) = (with_no_config(), server_with(&["new-9"]));
    let mut pty = Pty::spawn(&scratch.command(&[]), 120, 35);
    pty.wait_for("No agent CLI, API key or Ollama").send("e").wait_for("Add a server").paste(&server.url).send("\r");
    pty.wait_for("server:new-9").wait_for("4 runs").send("\r").wait_for("PASS");
    assert!(config_of(&scratch).contains(&server.url));
}

#[test]
fn several_models_of_a_server_are_seated_without_typing_its_address_again() {
    let (scratch, server) = (with_no_config(), server_with(&["qwen3-a", "qwen3-b", "other"]));
    let mut pty = Pty::spawn(&scratch.command(&[]), 120, 35);
    pty.wait_for("No agent CLI").send("e").wait_for("Add a server").paste(&server.url).send("\r");
    pty.wait_for("qwen3-a, qwen3-b, other").send("\re").wait_for("Add a server").paste(" qwen3-a, qwen3-b").send("\r");
    pty.wait_for("server:qwen3-a").wait_for("server:qwen3-b").wait_for("2 seats");
}

#[test]
fn with_nothing_found_a_key_can_be_added_unseen_or_the_demo_watched() {
    let scratch = with_no_config();
    Pty::spawn(&scratch.command(&[]), 120, 35)
        .wait_for("watch a scripted demo")
        .send("D")
        .wait_for("the panel is scripted");

    let mut pty = Pty::spawn(&scratch.command(&[]), 120, 35);
    pty.wait_for("add an API key")
        .send("a")
        .wait_for("Paste a key")
        .paste("sk-made-up")
        .send("\r")
        .wait_for("cannot tell whose key");
    pty.send("\ra").wait_for("Paste a key").paste("sk-ant-made-up").wait_for("••••••••••••••");
    assert!(!pty.text().contains("made-up"));
    pty.send("\r").wait_for("ready");
    assert!(config_of(&scratch).contains("[providers.anthropic]\nkind = \"anthropic\"\napi_key = \"sk-ant-made-up\""));
}

#[test]
fn init_seats_what_the_user_picks_and_never_loses_a_config() {
    let scratch = with_no_config();
    let init = |args: &[&str], answers| {
        let mut command = scratch.command(&[&["init"], args].concat());
        command.envs(KEYS);
        typing(&scratch, answers, command)
    };
    assert!(init(&[], "").stderr.contains("add -y") && !scratch.home.join("config.toml").exists());
    assert!(init(&[], "\nn\ny\n").stdout.contains("seating claude, gemini"));
    assert!(config_of(&scratch).starts_with("# magpie-tui's settings") && !config_of(&scratch).contains("made-up"));
    assert!(init(&["-y"], "").refusal().contains("--force"));
    assert!(init(&["-y", "--force"], "").stdout.contains("seating claude, gpt, gemini"));
    assert_eq!(scratch.sh("grep -c '^name' ../config-*.toml.bak"), "2");
}

#[test]
fn init_with_nothing_found_takes_an_endpoint() {
    let (scratch, server) = (with_no_config(), server_with(&["one", "two"]));
    let outcome = typing(&scratch, &format!("e\n{0}\ne\n{0} two opaque-key\n", server.url), scratch.command(&["init"]));
    assert!(
        outcome.stdout.contains("the server has these models: one, two") && outcome.stdout.contains("seating two"),
        "{outcome:?}"
    );
    assert_eq!(scratch.review(&[]).verdict(), "pass 0");
    assert!(server.requests().last().unwrap().headers.contains("Bearer opaque-key"));
}

#[test]
fn init_converts_magpies_config_and_names_what_it_drops() {
    let (scratch, server) = (with_no_config(), server_with(&[]));
    let yaml = format!(
        "providers:\n  openai: {{api_key: '${{LAB_KEY}}', base_url: '{}'}}\n  google:\n    api_key: ${{UNSET_KEY}}\n  acme: {{api_key: x}}\n\
         defaults: {{max_rounds: 4, output_format: markdown, language: zh}}\n\
         reviewers:\n  first:\n    model: gpt-5.5\n    prompt: |\n      Mind ${{braces}}.\n\
         analyzer: {{model: gpt-5.5, prompt: Explain.}}\n\
         contextGatherer: {{model: gpt-5.5, callChain: {{maxDepth: 1}}, docs: {{patterns: [docs], maxSize: 9000}}}}\n",
        server.url
    );
    scratch.write("../.magpie/config.yaml", format!("\u{feff}{}", yaml.replace('\n', "\r\n")));
    let told = scratch.run(&["init", "-y"]).stdout;
    assert!(told.contains("providers.acme, analyzer.prompt, defaults.output_format, contextGatherer.model."), "{told}");
    assert!(["rounds = 4", "depth = 1", "docs_max_kb = 9"].iter().all(|line| config_of(&scratch).contains(line)));
    assert_eq!(Outcome::of(scratch.command(&["review", "-f", "json"]).env("LAB_KEY", "from-env")).verdict(), "pass 0");
    assert!(
        server.everything().contains("Mind ${braces}.") && server.requests()[0].headers.contains("Bearer from-env")
    );
}

#[test]
fn config_saves_a_valid_edit_and_keeps_an_invalid_one_aside() {
    let scratch = with_no_config();
    let edit = |script: &str| {
        install(&scratch, "my editor", script);
        Outcome::of(scratch.command(&["config"]).env("EDITOR", "'my editor' --wait"))
    };
    assert_eq!(edit("echo 'mock = true' >> \"$2\"").code, Some(0));
    let saved = config_of(&scratch);
    assert!(saved.starts_with("# magpie-tui's settings") && saved.ends_with("mock = true\n"));
    for (script, told) in [
        ("echo 'mokc = true' > \"$2\"", "line 1: unknown key `mokc`"),
        ("printf '[[seats]]\\nname=\"a\"\\nmodel=\"nowhere:m\"' > \"$2\"", "names no provider"),
        ("echo 'mock = false' > \"$2\"; exit 1", "the editor"),
    ] {
        let outcome = edit(script);
        assert!(
            outcome.code == Some(2)
                && outcome.stderr.contains(told)
                && outcome.stdout.contains("Your edits are kept in"),
            "{outcome:?}"
        );
        assert_eq!(config_of(&scratch), saved);
    }
    assert!(scratch.stored().iter().any(|(_, text)| text == "mokc = true\n"));
}

#[test]
fn a_variable_works_in_any_value_of_the_users_config_and_in_none_of_a_repositorys() {
    let (scratch, server) = (Scratch::new(), server_with(&[]));
    scratch.write(".magpie.toml", "guidance = 'Say ${LAB_URL}.'\n");
    scratch.sh("git add -A && git commit -qm rules && echo x >> a.rs");
    scratch.configure("[[seats]]\nname = 'a'\nmodel = 'lab:m'\n[providers.lab]\nbase_url = '${LAB_URL}/v1'\n");
    assert!(scratch.review(&[]).refusal().contains("line 5: the variable LAB_URL is not set"));
    assert_eq!(
        Outcome::of(scratch.command(&["review", "-f", "json"]).env("LAB_URL", server.url.trim_end_matches("/v1")))
            .verdict(),
        "pass 0"
    );
    assert!(server.everything().contains("Say ${LAB_URL}."));
}

#[test]
fn doctor_tries_each_seat_and_says_how_to_mend_what_fails() {
    let (scratch, server) = (Scratch::edited(), server_with(&["seat-a", "analyzer", "verifier", "summarizer"]));
    scratch.seat(&server, &["a"], "");
    let well = scratch.run(&["doctor"]);
    assert!(
        well.code == Some(0) && well.stdout.contains("ok    git: git version") && well.stdout.contains("ok    seat a"),
        "{well:?}"
    );

    scratch.seat(
        &server,
        &["a", "b"],
        "[[seats]]\nname = 'c'\nmodel = 'claude-code'\n[[seats]]\nname = 'd'\nmodel = 'gpt-6.1-sol'",
    );
    let ill = scratch.run(&["doctor"]);
    assert_eq!((ill.code, ill.stdout.matches("FAIL").count()), (Some(1), 3), "{ill:?}");
    assert!(
        ["The nearest that it has is `seat-a`", "OPENAI_API_KEY", "claude"]
            .iter()
            .all(|hint| ill.stdout.contains(hint))
    );
    assert!(server.requests().iter().all(|request| request.headers.starts_with("GET")));

    scratch.configure("mock = yes");
    assert!(scratch.run(&["doctor"]).stdout.contains("FAIL  config: "));
}

#[test]
fn doctor_tells_whose_token_reads_the_forge_and_fails_only_for_one_that_does_not_work() {
    let forge_line = |command: &mut Command| {
        let said = Outcome::of(command).stdout;
        said.lines().find(|line| line.contains("  forge: ")).unwrap_or_else(|| panic!("{said}")).to_owned()
    };
    for kind in [Kind::Github, Kind::Gitlab, Kind::Azure] {
        let stage = Stage::new(kind);
        stage.user.sh("{ echo 'mock = true'; cat ../config.toml; } >../mocked && mv ../mocked ../config.toml");
        let well = forge_line(&mut stage.command(&["doctor"]));
        assert!(
            well.starts_with("ok") && well.to_lowercase().contains(&format!(" as {}", Person::Bot.name())),
            "{well}"
        );
        assert!(well.contains(stage.host.path().rsplit('/').next().unwrap()) && well.contains(TOKEN_ENV), "{well}");
        let without = forge_line(&mut stage.user.command(&["doctor"]));
        assert!(without.starts_with("ok") && without.contains("no token") && without.contains(TOKEN_ENV), "{without}");
        let wrong = forge_line(stage.command(&["doctor"]).env(TOKEN_ENV, "made-up"));
        assert!(wrong.starts_with("FAIL") && wrong.contains("rejected the token"), "{wrong}");
    }
    assert!(forge_line(&mut Scratch::new().command(&["doctor"])).starts_with("ok    forge: no remote"));
}

#[test]
fn doctor_tells_a_server_with_no_list_of_models_from_a_wrong_model() {
    let (scratch, server) = (Scratch::edited(), Server::start(|_| Reply::status(404, "", "{}")));
    scratch.seat(&server, &["a"], "");
    let said = scratch.run(&["doctor"]).stdout;
    assert!(said.contains("404 when asked for its models") && !said.contains("model's name"), "{said}");
}
