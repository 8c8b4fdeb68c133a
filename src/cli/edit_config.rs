//! `magpie-tui config`: edits a draft, so that the file itself is never half written or invalid.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use super::console::{confirm, say};
use super::exit::{UsageError, describe};
use crate::app::Keymap;
use crate::config::{CONFIG_TEMPLATE, Config, ConfigError, Dirs, save_config};
use crate::editor::Editor;
use crate::providers::Registry;
use crate::store::create_private_folder;

pub fn run(dirs: &Dirs) -> anyhow::Result<()> {
    let path = &dirs.config_file;
    let original = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        read => Some(read.map_err(|cause| ConfigError::Unreadable { path: path.clone(), cause })?),
    };
    create_private_folder(&dirs.data)?;
    let mut draft = tempfile::Builder::new().prefix("config-draft-").suffix(".toml").tempfile_in(&dirs.data)?;
    draft.write_all(original.as_deref().unwrap_or(CONFIG_TEMPLATE.as_bytes()))?;
    let draft = draft.into_temp_path();
    loop {
        let edited = edit(&draft).map_err(anyhow::Error::from);
        let is_editable = edited.is_ok() && io::stdin().is_terminal();
        let Err(error) = edited.and_then(|()| save(&draft, path, original.as_deref())) else {
            say(&format!("Saved {}.", path.display()));
            return Ok(());
        };
        if is_editable {
            say(&describe(&error));
            if confirm("Edit it again?").unwrap_or(false) {
                continue;
            }
        }
        if fs::read(&draft).ok().as_deref() != Some(original.as_deref().unwrap_or(CONFIG_TEMPLATE.as_bytes())) {
            say(&format!("The config is unchanged. Your edits are kept in {}.", draft.keep()?.display()));
        }
        return Err(error);
    }
}

fn edit(draft: &Path) -> Result<(), UsageError> {
    let editor = Editor::chosen();
    Ok(editor.judge(editor.command(draft, None)?.status())?)
}

fn save(draft: &Path, path: &Path, original: Option<&[u8]>) -> anyhow::Result<()> {
    let text = fs::read_to_string(draft).map_err(|cause| ConfigError::Unreadable { path: draft.to_owned(), cause })?;
    let config = Arc::new(Config::parse(&path.display().to_string(), &text)?);
    Keymap::new(&config.remaps)?;
    let models = Registry::new(Arc::clone(&config));
    config
        .seats
        .iter()
        .map(|seat| &seat.model)
        .chain(config.roles.named().map(|(_, model)| model))
        .try_for_each(|label| models.check_name(label))?;
    if fs::read(path).ok().as_deref() != original {
        return Err(UsageError::ConfigChanged.into());
    }
    Ok(save_config(path, &text).map(drop)?)
}
