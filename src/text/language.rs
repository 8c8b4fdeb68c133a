/// The language of a file, judged by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Language {
    pub name: &'static str,
    pub kind: LanguageKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LanguageKind {
    Code,
    Data,
    Prose,
}

/// Each language with its extensions, and whole file names that have none.
const CODE: &[(&str, &str)] = &[
    ("C", "c h"),
    ("C#", "cs"),
    ("C++", "cc cpp cxx hh hpp hxx"),
    ("Clojure", "clj cljs cljc"),
    ("CMake", "cmake cmakelists.txt"),
    ("CSS", "css scss sass less"),
    ("Dart", "dart"),
    ("Dockerfile", "dockerfile containerfile"),
    ("Elixir", "ex exs"),
    ("Erlang", "erl hrl"),
    ("Go", "go"),
    ("GraphQL", "graphql gql"),
    ("Groovy", "groovy gradle jenkinsfile"),
    ("Haskell", "hs"),
    ("HTML", "html htm erb hbs"),
    ("Java", "java"),
    ("JavaScript", "js jsx mjs cjs"),
    ("Julia", "jl"),
    ("Kotlin", "kt kts"),
    ("Lua", "lua"),
    ("Make", "mk makefile gnumakefile justfile"),
    ("Nix", "nix"),
    ("Objective-C", "m mm"),
    ("OCaml", "ml mli"),
    ("Perl", "pl pm"),
    ("PHP", "php"),
    ("PowerShell", "ps1 psm1"),
    ("Proto", "proto"),
    ("Python", "py pyi"),
    ("R", "r"),
    ("Ruby", "rb rake gemfile rakefile"),
    ("Rust", "rs"),
    ("Scala", "scala sc sbt"),
    ("Shell", "sh bash zsh fish bat cmd"),
    ("Solidity", "sol"),
    ("SQL", "sql"),
    ("Svelte", "svelte"),
    ("Swift", "swift"),
    ("Terraform", "tf hcl"),
    ("TSX", "tsx"),
    ("TypeScript", "ts mts cts"),
    ("Vue", "vue"),
    ("Zig", "zig"),
];
const DATA: &[(&str, &str)] = &[
    ("CSV", "csv tsv"),
    ("INI", "ini cfg properties"),
    ("JSON", "json jsonl jsonc ndjson geojson"),
    ("TOML", "toml"),
    ("XML", "xml plist"),
    ("YAML", "yaml yml"),
];
const PROSE: &[(&str, &str)] =
    &[("AsciiDoc", "adoc"), ("Markdown", "md mdx mdc markdown"), ("reStructuredText", "rst"), ("Text", "txt log")];

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let file = path.rsplit('/').next()?.to_ascii_lowercase();
        Self::named_by(&file).or_else(|| Self::named_by(file.rsplit_once('.')?.1))
    }

    fn named_by(ending: &str) -> Option<Self> {
        [(CODE, LanguageKind::Code), (DATA, LanguageKind::Data), (PROSE, LanguageKind::Prose)].into_iter().find_map(
            |(table, kind)| {
                let (name, _) = table.iter().find(|(_, endings)| endings.split(' ').any(|e| e == ending))?;
                Some(Self { name, kind })
            },
        )
    }
}
