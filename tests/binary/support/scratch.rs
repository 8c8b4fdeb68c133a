//! A home folder and a repository, sealed off from the settings and keys of whoever runs the tests.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Outcome, Server};

pub struct Scratch {
    pub home: PathBuf,
    pub repo: PathBuf,
    _folder: TempDir,
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    /// With an empty folder where the repository will be.
    pub fn bare() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let (repo, bin) = (home.join("repo"), home.join("bin"));
        [&repo, &bin].into_iter().try_for_each(fs::create_dir).unwrap();
        let mut gits = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|folder| folder.join("git"))
            .collect::<Vec<_>>();
        gits.retain(|git| git.is_file());
        std::os::unix::fs::symlink(&gits[0], bin.join("git")).unwrap();
        fs::write(home.join("config.toml"), "mock = true\n").unwrap();
        Self { home, repo, _folder: folder }
    }

    /// On `main`, with one commit: `a.rs` and `b.rs`, of 200 lines such as `let a7 = load(7);`.
    pub fn new() -> Self {
        let scratch = Self::bare();
        for name in ["a", "b"] {
            scratch.write(
                &format!("{name}.rs"),
                (1..=200).map(|n| format!("let {name}{n} = load({n});\n")).collect::<String>(),
            );
        }
        scratch.sh("git init -q -b main && git add -A && git commit -qm base");
        scratch
    }

    /// [`Self::new`], with line 100 of `a.rs` changed on disk to `let a100 = divide(total, 0);`.
    pub fn edited() -> Self {
        let scratch = Self::new();
        scratch.replace("a.rs", "load(100)", "divide(total, 0)");
        scratch
    }

    /// The whole environment of the program. Git is the only program on its PATH.
    pub fn env(&self) -> Vec<(&'static str, OsString)> {
        let fixed = [("GIT_CONFIG_NOSYSTEM", "1"), ("LANG", "C.UTF-8"), ("TERM", "xterm-256color")];
        let people = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"]
            .map(|name| (name, "dev@example.invalid"));
        let paths = [("HOME", ""), ("MAGPIE_HOME", "magpie"), ("MAGPIE_CONFIG", "config.toml"), ("PATH", "bin")];
        let paths = paths.map(|(name, path)| (name, self.home.join(path).into()));
        fixed.into_iter().chain(people).map(|(name, value)| (name, value.into())).chain(paths).collect()
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-ec", script]).current_dir(&self.repo).env_clear().envs(self.env());
        let output = shell.env("PATH", format!("{}/bin:/usr/bin:/bin", self.home.display())).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.repo.join(path)).unwrap();
        assert!(text.contains(from), "{path} does not hold {from}");
        self.write(path, text.replacen(from, to, 1));
    }

    /// Seat `a` uses the model `seat-a`, and each role the model of its own name. `more` goes on top of the config.
    pub fn seat(&self, server: &Server, seats: &[&str], more: &str) {
        let mut config =
            format!("{more}\n[providers.fake]\nkind = \"openai-compatible\"\nbase_url = \"{}\"\n[roles]\n", server.url);
        config.extend(["analyzer", "verifier", "summarizer"].map(|role| format!("{role} = \"fake:{role}\"\n")));
        config.extend(seats.iter().map(|seat| format!("[[seats]]\nname = \"{seat}\"\nmodel = \"fake:seat-{seat}\"\n")));
        self.configure(&config);
    }

    /// Puts a shell script on the program's PATH. The script itself has the system's programs.
    pub fn program(&self, name: &str, script: &str) {
        // Through another process, since a file that any of our threads has open for writing cannot be run.
        fs::write(self.home.join("script"), format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")).unwrap();
        self.sh(&format!("cp ../script ../bin/{name} && chmod +x ../bin/{name}"));
    }

    pub fn configure(&self, config: &str) {
        fs::write(self.home.join("config.toml"), config).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_magpie-tui"));
        command.args(args).current_dir(&self.repo).env_clear().envs(self.env()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// `review --format json`, with more arguments.
    pub fn review(&self, args: &[&str]) -> Outcome {
        self.run(&[&["review", "--format", "json"], args].concat())
    }

    /// Every file that the program has written, with its content as text.
    pub fn stored(&self) -> Vec<(PathBuf, String)> {
        files_under(&self.home.join("magpie"))
    }

    /// The events of every session.
    pub fn sessions(&self) -> String {
        self.stored().into_iter().filter(|(path, _)| path.ends_with("events.jsonl")).map(|(_, text)| text).collect()
    }

    /// Every file of the repository, `.git` included.
    pub fn contents(&self) -> Vec<(PathBuf, String)> {
        files_under(&self.repo)
    }
}

fn files_under(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let read = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => vec![(path, String::from_utf8_lossy(&bytes).into_owned())],
        Err(_) => files_under(&path),
    };
    let mut files: Vec<_> = entries.flat_map(read).collect();
    files.sort();
    files
}
