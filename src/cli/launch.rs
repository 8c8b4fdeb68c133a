//! Lays the arguments over the config.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::runtime::Runtime;

use super::args::{Cli, PanelArgs, ReviewArgs};
use super::exit::UsageError;
use super::purposes::Errand;
use crate::config::{Config, ConfigError, Dirs, ProviderConfig, ProviderKind, Roles, SeatConfig, Settings};
use crate::forge::ci::Job;
use crate::git::{GitError, Repo, Target};
use crate::review::posting::Posting;
use crate::review::purpose::{Purpose, Topic};
use crate::review::{Audience, Launch, Resume, pull_address, pull_of_branch, repo_for};

/// The name that the server of `--base-url` goes by.
const SERVER: &str = "server";

pub fn from_arguments(
    cli: &Cli,
    args: &ReviewArgs,
    Errand { mut purpose, follow_up }: Errand,
    dirs: Dirs,
    audience: Audience,
    runtime: &Runtime,
) -> anyhow::Result<Launch> {
    let config = Arc::new(config(&cli.panel, &dirs)?);
    let (forges, target) = (cli.forge.forges(&config), target(args)?);
    let saved = args.target.session.as_deref().map(|id| super::sessions::load(&dirs, Some(id))).transpose()?;
    let folder = saved.as_ref().map(|review| PathBuf::from(&review.change.repository)).filter(|root| root.is_dir());
    let folder = folder.map_or_else(std::env::current_dir, Ok)?;
    let pull = match &args.target.pull {
        Some(typed) => Some(pull_address(typed, &forges, || Ok(Repo::discover(&folder)?))?),
        None if target == Target::Likeliest && saved.is_none() && audience != Audience::Dashboard => {
            Job::detect()?.and_then(|job| job.pull)
        }
        None => None,
    };
    let repo = match (&pull, Repo::discover(&folder), &mut purpose) {
        (Some(pull), here, _) => repo_for(&pull.project, here.ok(), &forges, &dirs)?,
        // The engine always stands on a snapshot, so a discussion with no code gets an empty one.
        (None, Err(GitError::NotARepository { .. }), Purpose::Discussion(topic))
        | (None, _, Purpose::Discussion(topic @ Topic { reads_code: false, .. })) => {
            topic.reads_code = false;
            Repo::keep_at(&dirs.no_repository())?
        }
        (None, here, _) => here?,
    };
    let pull = match pull {
        None if args.post && !purpose.is_review() => pull_of_branch(&repo, &forges, runtime.handle())?,
        pull => pull,
    };
    let posting = match (args.no_post || config.defaults.no_post || args.plan_only, args.post) {
        (true, _) => Posting::Off,
        (false, true) => Posting::Unattended,
        (false, false) => Posting::OnRequest,
    };
    if args.post && posting == Posting::Off {
        super::console::note("Posting is off, so --post does nothing.");
    }
    Ok(Launch {
        purpose,
        resume: saved.map(|review| Resume { session: review.session, follow_up }),
        target,
        pull,
        survey: args.survey.request(args.target.repo && !args.plan_only),
        forges,
        posting,
        settings: settings(config.defaults.clone(), args),
        interactive: args.interactive,
        reanalyze: args.reanalyze,
        audience,
        ..Launch::new(repo, config, dirs, runtime.handle().clone())
    })
}

pub fn config(panel: &PanelArgs, dirs: &Dirs) -> Result<Config, ConfigError> {
    let mut config = Config::load(&dirs.config_file, panel.config.is_some())?;
    choose_seats(&mut config, panel);
    Ok(config)
}

fn choose_seats(config: &mut Config, panel: &PanelArgs) {
    if panel.all || !panel.model.is_empty() || !panel.reviewers.is_empty() {
        config.defaults.reviewers = panel.reviewers.iter().map(|name| name.trim().to_owned()).collect();
    }
    if panel.model.is_empty() {
        return;
    }
    config.seats.clear();
    for model in &panel.model {
        let label = panel.base_url.as_deref().map_or_else(|| model.clone(), |url| serve(config, model, url));
        config.seats.push(SeatConfig::new(model, &label));
    }
    // Someone who names the models expects the code to go to no others.
    config.roles = Roles::default();
}

/// Adds the server of `--base-url`, and returns the model's name there. `anthropic:MODEL` and the like choose the protocol.
fn serve(config: &mut Config, model: &str, url: &str) -> String {
    let stated = model
        .split_once(':')
        .and_then(|(name, id)| Some((ProviderKind::built_in(name).filter(|kind| !kind.is_agent())?, id)));
    let (name, kind, id) =
        stated.map_or((SERVER, ProviderKind::likeliest_at(url), model), |(kind, id)| (kind.name(), kind, id));
    config.providers.insert(name.to_owned(), ProviderConfig::at(url, kind));
    format!("{name}:{id}")
}

fn target(args: &ReviewArgs) -> Result<Target, UsageError> {
    let chosen = &args.target;
    if let Some(option) = args.survey.stray(chosen.session.is_some()).filter(|_| !chosen.repo) {
        return Err(UsageError::NeedsRepo { option });
    }
    Ok(if chosen.repo {
        Target::Repository { paths: args.survey.path.clone(), ignore: args.survey.ignore.clone() }
    } else if chosen.branch.is_some() || args.committed {
        Target::Branch { base: chosen.branch.clone().flatten(), committed: args.committed }
    } else if chosen.local {
        Target::Uncommitted
    } else if chosen.staged {
        Target::Staged
    } else if let Some(revision) = &chosen.commit {
        Target::Commit(revision.clone())
    } else if !chosen.files.is_empty() {
        Target::Files(chosen.files.clone())
    } else if let Some(path) = &chosen.patch {
        patch(path).map_err(|cause| UsageError::Unreadable { path: path.clone(), cause })?
    } else {
        Target::Likeliest
    })
}

fn patch(path: &Path) -> io::Result<Target> {
    if path == Path::new("-") {
        return Target::patch("standard input", io::stdin());
    }
    Target::patch(&path.file_name().unwrap_or_default().to_string_lossy(), File::open(path)?)
}

fn settings(defaults: Settings, args: &ReviewArgs) -> Settings {
    Settings {
        instructions: args.instructions.clone().or(defaults.instructions),
        language: args.language.clone().or(defaults.language),
        depth: args.depth.unwrap_or(defaults.depth),
        rounds: args.rounds.unwrap_or(defaults.rounds),
        no_converge: args.no_converge || defaults.no_converge,
        no_cross_check: args.no_cross_check || defaults.no_cross_check,
        no_conclusion: args.no_conclusion || defaults.no_conclusion,
        skip_context: args.skip_context || defaults.skip_context,
        fail_fast: args.fail_fast || defaults.fail_fast,
        reproduce: args.reproduce || defaults.reproduce,
        fail_on: args.fail_on.unwrap_or(defaults.fail_on),
        max_steps: args.max_steps.unwrap_or(defaults.max_steps),
        budget: args.budget.or(defaults.budget),
        max_tokens: args.max_tokens.or(defaults.max_tokens),
        ..defaults
    }
}
