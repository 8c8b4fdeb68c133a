//! Prints `THIRD-PARTY-NOTICES.txt`. `scripts/notices.sh` runs it.
//!
//! It takes the crates' own licence files, since a crate's manifest says nothing of the C code and data inside it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const PREAMBLE: &str = "\
Third-party notices for magpie-tui

The program holds the work of others, under the licences below. scripts/notices.sh writes this file.

The source of each crate, with the C libraries inside it, is published under its name and version, unchanged: `cargo vendor`
fetches it. That includes what is under the MPL-2.0, and libgit2, which is under the GPL-2.0 with a linking exception.
Where MIT is one of a crate's choices, it is the one taken. Rust's standard library is under MIT or Apache-2.0.
";

/// A crate under any other needs a look before it ships.
const ACCEPTED: &str = "MIT MIT-0 Apache-2.0 LLVM-exception ISC 0BSD BSD-2-Clause BSD-3-Clause BSL-1.0 Zlib Unlicense \
                        Unicode-3.0 MPL-2.0";
const LICENCE_NAMES: [&str; 5] = ["license", "licence", "copying", "copyright", "notice"];
/// Folders inside crates that no released target compiles.
const NOT_BUILT: [&str; 5] = ["tests", "contrib", "zlib-ng", "winhttp", "wasm-stdlib"];
/// Crates under MIT that were published without their licence. These lines are from the same versions' npm packages.
const MISSING: [(&str, &str); 3] = [
    ("tree-sitter-cpp", "Copyright (c) 2014 Max Brunsfeld"),
    ("tree-sitter-java", "Copyright (c) 2017 Ayman Nadeem"),
    ("tree-sitter-typescript", "Copyright (c) 2017 Max Brunsfeld"),
];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    manifest_path: PathBuf,
}

fn cargo(args: &str) -> Result<String> {
    let output = Command::new(env!("CARGO")).args(args.split(' ')).arg("--locked").output()?;
    ensure!(output.status.success(), "cargo {args}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Those that are linked into the program on any target of the release workflow.
fn linked_crates() -> Result<Vec<Package>> {
    let workflow = fs::read_to_string(".github/workflows/release.yml")?;
    let targets: Vec<_> = workflow.lines().filter_map(|line| line.trim().strip_prefix("- target: ")).collect();
    ensure!(!targets.is_empty(), "the release workflow names no target");
    let tree =
        cargo(&format!("tree --edges normal,no-proc-macro --prefix none --target {}", targets.join(" --target ")))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let Metadata { mut packages } = serde_json::from_str(&cargo("metadata --format-version 1")?)?;
    packages.retain(|package| linked.contains(&*format!("{} v{}", package.name, package.version)));
    packages.sort_by(|a, b| (&a.name, &a.version).cmp(&(&b.name, &b.version)));
    Ok(packages)
}

/// Each by its path below `folder`, with its text.
fn licence_files(folder: &Path) -> Result<BTreeMap<String, String>> {
    let is_built = |entry: &ignore::DirEntry| NOT_BUILT.iter().all(|name| entry.file_name() != *name);
    let mut files = BTreeMap::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).filter_entry(is_built).build() {
        let path = entry?.into_path();
        let below = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
        let is_named = |part: &str| LICENCE_NAMES.iter().any(|name| part.trim_start_matches('.').starts_with(name));
        if path.is_file() && below.to_lowercase().split('/').any(is_named) && !below.ends_with(".rs") {
            files.insert(below, String::from_utf8_lossy(&fs::read(path)?).into_owned());
        }
    }
    Ok(files)
}

fn licences_of(package: &Package) -> Result<BTreeMap<String, String>> {
    let (name, terms) = (&package.name, package.license.as_deref().unwrap_or("no licence"));
    let words: Vec<_> = terms.split([' ', '/', '(', ')']).filter(|word| !word.is_empty()).collect();
    let is_known = |word: &&str| ACCEPTED.split(' ').chain(["OR", "AND", "WITH"]).any(|known| known == *word);
    ensure!(words.iter().all(is_known), "{name} is under {terms}, which is not among the accepted licences");

    let mut files = licence_files(package.manifest_path.parent().context("a manifest is in a folder")?)?;
    let is_own = |path: &str, word: &str| !path.contains('/') && path.to_lowercase().contains(word);
    if !words.contains(&"AND") && files.keys().any(|path| is_own(path, "mit")) {
        files.retain(|path, _| !is_own(path, "apache"));
    }
    if files.is_empty() {
        let (_, holder) =
            MISSING.iter().find(|it| it.0 == name).with_context(|| format!("{name} has no licence file"))?;
        let ours = fs::read_to_string("LICENSE")?;
        let grant = &ours[ours.find("Permission is").context("our own licence is MIT")?..];
        files.insert("LICENSE".to_owned(), format!("MIT License\n\n{holder}\n\n{grant}"));
    }
    Ok(files)
}

/// Prints each text once, under all that it covers.
fn print_section(title: &str, notices: Vec<(String, String)>) {
    let mut groups: Vec<(Vec<String>, String)> = Vec::new();
    for (covered, text) in notices {
        match groups.iter_mut().find(|(_, known)| known.split_whitespace().eq(text.split_whitespace())) {
            Some((all, _)) => all.push(covered),
            None => groups.push((vec![covered], text)),
        }
    }
    println!("\n{0}\n{title}\n{0}", "=".repeat(80));
    for (covered, text) in groups {
        let lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
        println!("\n{0}\n{1}\n{0}\n\n{2}", "-".repeat(80), covered.join("\n"), lines.join("\n"));
    }
}

fn main() -> Result<()> {
    let mut crates = Vec::new();
    for package in linked_crates()? {
        let Package { name, version, license, .. } = &package;
        let covered = |path| format!("{name} {version} ({}): {path}", license.as_deref().unwrap_or_default());
        crates.extend(licences_of(&package)?.into_iter().map(|(path, text)| (covered(path), text)));
    }
    let data = licence_files(Path::new("assets"))?.into_iter().map(|(path, text)| (format!("assets/{path}"), text));
    let listing = two_face::acknowledgement::listing();
    let syntaxes = listing.for_syntaxes().iter().map(|it| (it.rel_path.display().to_string(), it.text.clone()));

    print!("{PREAMBLE}");
    print_section("Data", data.collect());
    print_section("Crates, with the grammars and C libraries inside them", crates);
    print_section("Syntaxes for highlighting, as the bat project collects them", syntaxes.collect());
    Ok(())
}
