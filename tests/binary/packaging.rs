//! What ships beside the program. `scripts/check-install.sh` installs it, and `scripts/notices.sh` checks the notices.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Outcome, Scratch};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{path}")).unwrap()
}

fn commands(scratch: &Scratch) -> Vec<String> {
    let help = scratch.run(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_shell_completes_every_command_that_help_lists_and_no_hidden_one() {
    let scratch = Scratch::bare();
    let commands = commands(&scratch);
    assert!(commands.contains(&"review".to_owned()));
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = scratch.run(&["completions", shell]).stdout;
        assert!(commands.iter().all(|command| script.contains(command)), "{shell}");
        assert!(
            script.contains("no-cross-check") && script.contains("base-url") && !script.contains("relay"),
            "{shell}"
        );
    }
    assert_eq!(scratch.run(&["completions", "cmd"]).code, Some(2));
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_and_their_options_and_values() {
    let scratch = Scratch::bare();
    scratch.write("script", scratch.run(&["completions", "bash"]).stdout);
    let completed = |typed: &str| {
        let complete = r#". ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            $(complete -p magpie-tui | grep -o "_magpie[^ ]*") "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
        scratch.sh(&format!("bash -c '{complete}' bash magpie-tui {typed}"))
    };
    assert_eq!(
        ["rev", "review --dep", "review --depth q", "sessions res"].map(completed),
        ["review", "--depth", "quick", "resume"]
    );
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    for args in [&["completions", "zsh"][..], &["man"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(Scratch::bare().command(args).stdout(Stdio::from(writer)));
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
    }
}

#[test]
fn each_command_has_a_man_page_with_every_option_of_its_help() {
    let scratch = Scratch::bare();
    assert_eq!(scratch.run(&["man", "pages/man1"]).code, Some(0));
    let page = |name: &str| fs::read_to_string(scratch.repo.join(format!("pages/man1/{name}.1"))).unwrap();
    assert_eq!(scratch.run(&["man"]).stdout, page("magpie-tui"));
    for command in commands(&scratch) {
        let (help, page) =
            (scratch.run(&[&command, "-h"]).stdout, page(&format!("magpie-tui-{command}")).replace('\\', ""));
        let options = help.split_whitespace().filter(|word| word.starts_with("--"));
        let mut options = options.map(|word| word.trim_end_matches(|c: char| !c.is_alphanumeric()));
        assert_eq!(options.find(|option| !page.contains(option)), None, "{command}");
    }
    assert!(scratch.run(&["man", "pages/man1/magpie-tui.1"]).refusal().contains("cannot write in"));
}

#[test]
#[ignore = "needs bash and tar"]
fn a_release_archive_holds_the_program_and_all_that_goes_with_it() {
    let scratch = Scratch::bare();
    // The program itself is large, and slow to compress.
    scratch.program("magpie-tui", &format!("exec '{}' \"$@\"", env!("CARGO_BIN_EXE_magpie-tui")));
    let listed = scratch.sh(&format!("'{ROOT}/scripts/pack-release.sh' ../bin/magpie-tui here out; tar -tzf out/*"));
    for file in
        ["magpie-tui", "LICENSE", "THIRD-PARTY-NOTICES.txt", "SKILL.md", "man/magpie-tui.1", "completions/_magpie-tui"]
    {
        let path = format!("magpie-tui-{}-here/{file}", env!("CARGO_PKG_VERSION"));
        assert!(listed.lines().any(|line| line == path), "no {path} in {listed}");
    }
}

#[test]
fn the_package_holds_every_asset_and_no_tests_or_docs() {
    let mut cargo = Command::new(env!("CARGO"));
    let listed = Outcome::of(cargo.args(["package", "--list", "--allow-dirty", "--offline"]).current_dir(ROOT));
    let packed: Vec<_> = listed.stdout.lines().collect();
    let assets = ignore::Walk::new(format!("{ROOT}/assets")).flatten().filter(|entry| entry.path().is_file());
    for asset in assets {
        let path = asset.path().strip_prefix(ROOT).unwrap().to_str().unwrap();
        assert!(packed.contains(&path), "no {path}: {}", listed.stderr);
    }
    assert!(packed.contains(&"THIRD-PARTY-NOTICES.txt"));
    assert!(packed.iter().all(|path| path.starts_with("src/") || path.starts_with("assets/") || !path.contains('/')));
}

#[test]
fn the_release_the_action_and_the_templates_install_the_same_way() {
    let workflow = ".github/workflows/release.yml";
    for path in [workflow, "action.yml", "assets/ci/gitlab.yml", "assets/ci/azure.yml"] {
        assert!(read(path).replace(" --force", "").contains("cargo install --locked --path . --root "), "{path}");
    }
    let rust = env!("CARGO_PKG_RUST_VERSION");
    assert!(read(workflow).contains(&format!("RUSTUP_TOOLCHAIN: \"{rust}\"")));
    assert!(["action.yml", "docs/install.md"].iter().all(|path| read(path).contains(&format!("Rust {rust} "))));
}
