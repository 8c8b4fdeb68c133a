//! Holds the manual to the code. The keys are held in `tests/screens/keys.rs`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Arg, Command};
use magpie_tui::cli::public_commands;
use magpie_tui::config::{Config, RepoConfig};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde::de::DeserializeOwned;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain([root().join("README.md")]).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn row(arg: &Arg) -> String {
    let value = arg.get_value_names().into_iter().flatten().filter(|_| arg.get_action().takes_values());
    let range = arg.get_num_args().unwrap_or_default();
    let value = value.map(|name| match (range.min_values(), range.max_values()) {
        (0, _) => format!("[{name}]"),
        (_, 1) => name.to_string(),
        _ => format!("{name}…"),
    });
    let names = arg.get_short().map(|short| format!("-{short},")).into_iter();
    let names: Vec<_> = names.chain(arg.get_long().map(|long| format!("--{long}"))).chain(value).collect();
    let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    if arg.get_action().takes_values() {
        let choices: Vec<_> = arg.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        if !choices.is_empty() && !arg.is_hide_possible_values_set() {
            write!(help, " [one of: {}]", choices.join(", ")).unwrap();
        }
        help.extend(arg.get_default_values().iter().map(|default| format!(" [default: {}]", default.display())));
    }
    format!("| `{}` | {} |\n", names.join(" ").replace('|', "\\|"), help.trim().replace('|', "\\|"))
}

fn describe(command: &Command, name: &str, page: &mut String) {
    let is_own = |arg: &&Arg| !arg.is_hide_set() && arg.get_id() != "help" && arg.is_global_set() == name.is_empty();
    let rows: String = command.get_arguments().filter(is_own).map(row).collect();
    match name {
        "" => page.push_str("\n## With any command\n"),
        _ => write!(page, "\n## {name}\n\n{}.\n", command.get_about().unwrap()).unwrap(),
    }
    if !rows.is_empty() {
        write!(page, "\n| Option | Meaning |\n|---|---|\n{rows}").unwrap();
    }
    for inner in command.get_subcommands().filter(|inner| inner.get_name() != "help") {
        describe(inner, format!("{name} {}", inner.get_name()).trim_start(), page);
    }
}

fn commands() -> Command {
    let mut commands = public_commands();
    commands.build();
    commands
}

#[test]
fn the_command_reference_is_what_the_program_takes() {
    let mut page =
        "# Commands\n\nThis is `--help`, on one page. With no command, `magpie-tui` opens the start screen.\n"
            .to_owned();
    describe(&commands(), "", &mut page);
    let path = root().join("docs/commands.md");
    if std::env::var_os("MAGPIE_TEST_REWRITE").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run this test with MAGPIE_TEST_REWRITE=1");
}

#[test]
fn every_example_uses_only_options_that_its_command_has() {
    let (commands, mut seen) = (commands(), 0);
    for (path, text) in pages() {
        for event in Parser::new(&text) {
            let (Event::Code(code) | Event::Text(code)) = event else { continue };
            for line in code.lines().map(|line| line.split(['#', '|']).next().unwrap()) {
                let mut words = line.trim_start_matches("magpie-tui ").split(' ').peekable();
                let mut command = &commands;
                while let Some(inner) = words.peek().and_then(|word| command.find_subcommand(word)) {
                    (command, _) = (inner, words.next());
                }
                for option in
                    words.filter_map(|word| word.strip_prefix("--")).filter(|_| !std::ptr::eq(command, &commands))
                {
                    let option = option.split(|c: char| !c.is_alphanumeric() && c != '-').next();
                    assert!(
                        command.get_arguments().any(|arg| arg.get_long() == option),
                        "{line} in {}",
                        path.display()
                    );
                    seen += 1;
                }
            }
        }
    }
    assert!(seen > 20);
}

/// The keys that may stand where `{}` does, as the refusal of another names them.
fn keys_at<T: DeserializeOwned>(place: &str) -> Vec<String> {
    let error = toml::from_str::<T>(&place.replace("{}", "unheard_of = 1")).err().expect(place);
    let (_, expected) = error.message().split_once("`unheard_of`, expected").expect(place);
    expected.split('`').skip(1).step_by(2).map(String::from).collect()
}

/// Each table of the config, with the page that has its keys.
const TABLES: [(&str, &str); 16] = [
    ("{}", "config"),
    ("[defaults]\n{}", "config"),
    ("[[seats]]\n{}", "config"),
    ("[providers.a]\n{}", "config"),
    ("[roles]\n{}", "config"),
    ("[models.a]\n{}", "config"),
    ("[models.a.price]\n{}", "config"),
    ("[context]\n{}", "context"),
    ("[forges.a]\n{}", "forges"),
    ("[bot]\n{}", "bot"),
    ("[bot.github_app]\n{}", "bot"),
    ("[sandbox]\n{}", "sandbox"),
    ("[linters.a]\n{}", "tools"),
    ("[tools.a]\n{}", "tools"),
    ("[tools.a.parameters.b]\n{}", "tools"),
    ("[mcp_servers.a]\n{}", "tools"),
];

#[test]
fn the_manual_has_every_key_of_the_config_and_no_other() {
    let own = TABLES.map(|(place, page)| (keys_at::<Config>(place), page));
    let repositorys = ["{}", "[[risks]]\n{}"].map(|place| (keys_at::<RepoConfig>(place), "context"));
    let (mut known, mut missing) = (BTreeSet::new(), Vec::new());
    for (keys, page) in own.into_iter().chain(repositorys) {
        let text = fs::read_to_string(root().join(format!("docs/{page}.md"))).unwrap();
        let is_there =
            |key: &str| regex::Regex::new(&format!(r"(?m)`\[*{key}[`\]. ]|^\[*{key}[\]. ]")).unwrap().is_match(&text);
        missing.extend(keys.iter().filter(|key| !is_there(key)).map(|key| format!("{key} in {page}")));
        known.extend(keys);
    }
    assert_eq!(missing, [""; 0]);

    // The keys of a file of cases are not the config's.
    for (path, text) in pages().into_iter().filter(|(path, _)| !path.ends_with("eval.md")) {
        let tables =
            text.split("\n\n").filter(|block| block.starts_with("| Key |") || block.starts_with("| `[bot]` |"));
        let cells = tables.flat_map(|table| table.lines().skip(2)).map(|row| row.split('|').nth(1).unwrap());
        for key in cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)) {
            assert!(known.contains(key), "{key} in {}", path.display());
        }
    }
}

#[test]
fn every_example_of_a_config_can_be_read() {
    let others = ["eval.md", "themes.md", "mcp.md"];
    for (path, text) in pages().into_iter().filter(|(path, _)| !others.iter().any(|name| path.ends_with(name))) {
        let mut events = Parser::new(&text);
        while let Some(event) = events.next() {
            if event == Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("toml".into())))
                && let Some(Event::Text(example)) = events.next()
                && let Err(error) = Config::parse("the example", &example.replace("${", "/$${"))
            {
                assert!(RepoConfig::parse("", &example).is_ok(), "{}: {error}", path.display());
            }
        }
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let (readme, mut broken) = (fs::read_to_string(root().join("README.md")).unwrap(), Vec::new());
    for (path, text) in pages() {
        let name = path.file_name().unwrap().to_string_lossy();
        broken.extend((name != "README.md" && !readme.contains(&format!("(docs/{name})"))).then(|| name.to_string()));
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url: link, .. }) = event else { continue };
            let (file, part) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_part =
                || fs::read_to_string(&target).unwrap().lines().any(|it| it.starts_with('#') && anchor(it) == part);
            let leads_somewhere = link.contains("://") || (target.exists() && (part.is_empty() || has_part()));
            broken.extend((!leads_somewhere).then(|| format!("{link} in {name}")));
        }
    }
    assert_eq!(broken, [""; 0]);
}
