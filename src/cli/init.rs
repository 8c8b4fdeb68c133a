//! `magpie-tui init`: writes a first config.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::args::InitArgs;
use super::console::{ask, confirm, say};
use super::exit::UsageError;
use crate::config::{Config, ConfigDraft, Dirs, convert_magpie};
use crate::providers::{Addition, Registry};

pub fn run(args: &InitArgs, dirs: &Dirs) -> anyhow::Result<()> {
    let path = &dirs.config_file;
    if path.exists() && !args.force {
        return Err(UsageError::ConfigExists { path: path.clone() }.into());
    }
    let agrees = |question: &str| if args.yes { Ok(true) } else { confirm(question) };
    let mut draft = ConfigDraft::blank(dirs);
    let magpie = match &args.from {
        Some(path) => Some(path.clone()),
        None => match magpies_config() {
            Some(path) if agrees(&format!("Convert Magpie's config, {}?", path.display()))? => Some(path),
            _ => None,
        },
    };
    if let Some(magpie) = &magpie {
        let dropped = convert_magpie(magpie, &mut draft)?;
        say(&format!("Converted {}.", magpie.display()));
        if !dropped.is_empty() {
            say(&format!("Dropped, since nothing here corresponds: {}.", dropped.join(", ")));
        }
    } else {
        let mut models = Registry::new(Arc::default());
        for seat in models.discovered().to_vec() {
            let offer =
                format!("{} ({}) sends code to {}.", seat.name, seat.model, models.model(&seat.model)?.recipient);
            say(&offer);
            if agrees("  Seat it?")? {
                draft.add_seat(&seat);
            }
        }
    }

    if path.exists() {
        let backup = tempfile::Builder::new()
            .prefix("config-")
            .suffix(".toml.bak")
            .tempfile_in(std::path::absolute(path)?.with_file_name(""))?;
        std::fs::write(backup.path(), std::fs::read(path)?)?;
        say(&format!("The old config is kept as {}.", backup.keep()?.1.display()));
    }
    let mut config = draft.save()?;
    if config.seats.is_empty() && !args.yes {
        config = first_seat(dirs)?.unwrap_or(config);
    }
    let names: Vec<_> = config.seats.iter().map(|seat| seat.name.as_str()).collect();
    say(&match names[..] {
        [] => format!(
            "Wrote {}, with no seats yet. Its comments show how to add one, and `magpie-tui config` opens it.",
            path.display()
        ),
        _ => format!("Wrote {}, seating {}. `magpie-tui doctor` tries each seat.", path.display(), names.join(", ")),
    });
    Ok(())
}

fn magpies_config() -> Option<PathBuf> {
    Some(directories::BaseDirs::new()?.home_dir().join(".magpie/config.yaml")).filter(|path| path.is_file())
}

fn first_seat(dirs: &Dirs) -> anyhow::Result<Option<Config>> {
    say("No seat yet. You can install an agent CLI such as Claude Code or Codex, or give an API key or a server now.");
    loop {
        let addition = match ask("Add an API [k]ey, an OpenAI-compatible [e]ndpoint, or [n]othing?")?
            .to_lowercase()
            .chars()
            .next()
        {
            Some('k') if io::stdin().is_terminal() => {
                write!(io::stdout(), "The key, which is not shown: ").and_then(|()| io::stdout().flush())?;
                Addition::Key(rpassword::read_password()?)
            }
            Some('k') => Addition::Key(ask("The key:")?),
            Some('e') => Addition::Endpoint(ask("Its address, then if needed a model and a key:")?),
            _ => return Ok(None),
        };
        match addition.save(dirs) {
            Ok(config) => return Ok(Some(config)),
            Err(error) => say(&format!("That did not work: {error}. {}", error.hint())),
        }
    }
}
