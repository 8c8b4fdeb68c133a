//! `magpie-tui doctor`: tries everything that a review needs, sending no code and paying for nothing.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use futures_util::future::{join, join_all};
use tokio::runtime::Runtime;

use super::args::Cli;
use super::console::say;
use super::launch;
use crate::config::{Config, Dirs};
use crate::forge::{Access, ForgeError, Forges};
use crate::git::{self, GitError, Repo};
use crate::programs::installed;
use crate::providers::{Problem, Registry};
use crate::review::{SetupError, ToolServer, project_of};
use crate::sandbox::{ErrandError, Sandbox};
use crate::store::NewSession;
use crate::text::one_line;

/// What is fine, or what is wrong and how to mend it.
type Health = Result<String, Problem>;

pub fn run(cli: &Cli, dirs: &Dirs, runtime: &Runtime) -> ExitCode {
    let mut all_well = true;
    let mut report = |subject: &str, health: Health| {
        all_well &= health.is_ok();
        say(&match health {
            Ok(fact) => {
                let mut lines = fact.lines();
                let first = one_line(&format!("{subject}: {}", lines.next().unwrap_or_default()));
                format!("ok    {first}{}", indented(lines))
            }
            Err(Problem { message, hint }) => {
                format!("FAIL  {}{}", one_line(&format!("{subject}: {message}")), indented(hint.lines()))
            }
        });
    };
    let in_git = |error: GitError| Problem::new(&error, error.hint());
    report("git", git::version().map_err(in_git));
    report(
        "repository",
        match Repo::discover(Path::new(".")) {
            Ok(repo) => Ok(repo.root.display().to_string()),
            Err(GitError::NotARepository { .. } | GitError::NotRunnable(_)) => {
                Ok("none here, so none was checked".to_owned())
            }
            Err(error) => Err(in_git(error)),
        },
    );
    let in_setup = |error: SetupError| Problem::new(&error, error.hint());
    let sessions = NewSession::create(&dirs.sessions())
        .map_err(|cause| in_setup(SetupError::Session { folder: dirs.sessions(), cause }));
    report("sessions", sessions.map(|_| dirs.sessions().display().to_string()));

    match launch::config(&cli.panel, dirs) {
        Err(error) => report("config", Err(Problem::new(&error, error.hint()))),
        Ok(config) => {
            let presence = if dirs.config_file.exists() { "" } else { " does not exist, and need not" };
            report("config", Ok(format!("{}{presence}", dirs.config_file.display())));
            let (forges, config) = (cli.forge.forges(&config), Arc::new(config));
            let (members, forge) = runtime.block_on(join(examine_panel(&config), examine_forge(&forges)));
            if members.is_empty() {
                report("seats", Err(in_setup(SetupError::NoSeats { config: dirs.config_file.clone() })));
            }
            members.into_iter().for_each(|(subject, health)| report(&subject, health));
            runtime
                .block_on(examine_programs(&config))
                .into_iter()
                .for_each(|(subject, health)| report(&subject, health));
            report("forge", forge);
            report("sandbox", examine_sandbox(&config));
        }
    }
    if all_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A hint may hold lines to paste into the config. Indented, none can pass for a result.
fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.filter(|line| !line.is_empty()).map(|line| format!("\n      {}", one_line(line))).collect()
}

async fn examine_panel(config: &Arc<Config>) -> Vec<(String, Health)> {
    let models = Registry::new(Arc::clone(config));
    let seats = models.seats().iter().map(|seat| (format!("seat {}", seat.name), &seat.model));
    let members = seats.chain(config.roles.named().map(|(role, model)| (role.to_owned(), model)));
    let examine = async |(who, label): (String, &String)| (format!("{who} ({label})"), models.examine(label).await);
    join_all(members.map(examine)).await
}

/// Linters and commands are only looked for. A server is started, and asked for its tools.
async fn examine_programs(config: &Config) -> Vec<(String, Health)> {
    let linters = config.linters.iter().map(|(name, linter)| (format!("linter {name}"), &linter.command.program));
    let tools = config.tools.iter().map(|(name, tool)| (format!("tool {name}"), &tool.command.program));
    let find = |(who, program): (String, &String)| {
        let missing = ErrandError::Missing { program: program.clone() };
        let path = installed(program).first().map(|path| format!("{} is installed; it was not run", path.display()));
        (who, path.ok_or_else(|| Problem::new(&missing, missing.hint())))
    };
    let servers = config.mcp_servers.iter().map(|(name, server)| async move {
        let started =
            ToolServer::start(name.get_ref(), server).await.map_err(|error| Problem::new(&error, error.hint()));
        let names = started.map(|server| server.specs().map(|spec| spec.name.clone()).collect::<Vec<_>>());
        (format!("MCP server {name}"), names.map(|names| format!("lends {}", names.join(", "))))
    });
    linters.chain(tools).map(find).chain(join_all(servers).await).collect()
}

/// Reviews need no sandbox, so a missing one is a failure only if the config counts on it.
fn examine_sandbox(config: &Config) -> Health {
    let is_asked_for = config.defaults.reproduce || config.sandbox.image.is_some() || config.sandbox.program.is_some();
    match Sandbox::probe(&config.sandbox) {
        Ok(sandbox) if sandbox.has_limits() => {
            Ok(format!("{} works, with limits on memory and processes", sandbox.tier()))
        }
        Ok(sandbox) => Ok(format!("{} works, but nothing limits a script's total memory or processes", sandbox.tier())),
        Err(error) if is_asked_for => Err(Problem::new(&error, error.hint())),
        Err(error) => Ok(format!("findings cannot be reproduced, as {error}. {}", error.hint())),
    }
}

/// Local reviews need no forge, so only a token that does not work is a failure.
async fn examine_forge(forges: &Forges) -> Health {
    let Ok(repo) = Repo::discover(Path::new(".")) else {
        return Ok("no repository here, so none was checked".to_owned());
    };
    let project = match project_of(&repo, forges) {
        Ok(project) => project,
        Err(SetupError::Forge(ForgeError::NoRemote)) => return Ok("no remote here, so none was checked".to_owned()),
        Err(error) => return Ok(format!("not checked: {error}. {}", error.hint())),
    };
    let place = format!("{} at {}", project.kind, project.url());
    match forges.check(&project).await {
        Ok(Access { token_origin: Some(origin), account, .. }) => {
            let who = account.map_or_else(String::new, |account| format!(" as {}", account.name));
            Ok(format!("{place} can be read{who}, with the token from {origin}; posting was not tried"))
        }
        Ok(Access { advice, .. }) => Ok(format!("{place} can be read, but there is no token to post with. {advice}")),
        Err(error) if forges.connect(&project).is_ok_and(|connection| !connection.has_token) => {
            Ok(format!("{place} has no token, and was not read: {error}. {}", error.hint()))
        }
        Err(error) => Err(Problem::new(format!("{place}: {error}"), error.hint())),
    }
}
