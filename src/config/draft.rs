//! Changes the user's config file, keeping its comments.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use secrecy::ExposeSecret;
use tempfile::NamedTempFile;
use toml_edit::{DocumentMut, Item, Table, Value};

use super::{Config, ConfigError, Dirs, ProviderConfig, SeatConfig, user};

pub const CONFIG_TEMPLATE: &str = include_str!("../../assets/config.toml");

pub struct ConfigDraft {
    path: PathBuf,
    /// Comments that go above everything else. `toml_edit` would move them below the first table.
    heading: String,
    document: DocumentMut,
}

impl ConfigDraft {
    pub fn blank(dirs: &Dirs) -> Self {
        Self { path: dirs.config_file.clone(), heading: CONFIG_TEMPLATE.to_owned(), document: DocumentMut::new() }
    }

    /// The file as it is, or a blank one if there is none.
    pub fn open(dirs: &Dirs) -> Result<Self, ConfigError> {
        let (blank, file) = (Self::blank(dirs), dirs.config_file.display().to_string());
        let Some(text) = user::read(&dirs.config_file)? else {
            return Ok(blank);
        };
        let document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            ConfigError::at(&file, &text, error.span().map_or(0, |span| span.start), error.message())
        })?;
        Ok(if document.is_empty() {
            Self { heading: text + "\n", ..blank }
        } else {
            Self { heading: String::new(), document, ..blank }
        })
    }

    /// Sets `key` in the table that `path` leads to.
    pub fn set(&mut self, path: &[&str], key: &str, value: impl Into<Value>) {
        self.table(path)[key] = Item::Value(value.into());
    }

    fn table(&mut self, path: &[&str]) -> &mut Item {
        path.iter().fold(self.document.as_item_mut(), |parent, name| {
            let mut table = Table::new();
            table.set_implicit(true);
            parent[name].or_insert(Item::Table(table))
        })
    }

    pub fn set_provider(&mut self, name: &str, provider: &ProviderConfig) {
        let key = provider.api_key.as_ref().map(|key| key.expose_secret());
        for (field, value) in
            [("kind", Some(provider.kind.name())), ("base_url", provider.base_url.as_deref()), ("api_key", key)]
        {
            match (value, self.table(&["providers", name]).as_table_like_mut()) {
                (Some(value), _) => self.set(&["providers", name], field, value),
                // What is left of an earlier entry would send the new key to the old address, or the old key to the new.
                (None, Some(entry)) => drop(entry.remove(field)),
                (None, None) => {}
            }
        }
        self.table(&["providers", name]).as_table_like_mut().map(|entry| entry.remove("api_key_env"));
    }

    pub fn add_seat(&mut self, seat: &SeatConfig) {
        let fields = [("name", Some(&seat.name)), ("model", Some(&seat.model)), ("prompt", seat.prompt.as_ref())];
        let table: Table = fields.into_iter().filter_map(|(key, value)| Some((key, Value::from(value?)))).collect();
        let mut seats =
            self.document.remove("seats").and_then(|seats| seats.into_array_of_tables().ok()).unwrap_or_default();
        seats.push(table);
        self.document["seats"] = Item::ArrayOfTables(seats);
    }

    pub fn save(self) -> Result<Config, ConfigError> {
        save_config(&self.path, &format!("{}{}", self.heading, self.document))
    }
}

/// Checks `text`, then replaces the file in one step. It may hold a key, so only the user can read it.
pub fn save_config(path: &Path, text: &str) -> Result<Config, ConfigError> {
    let config = Config::parse(&path.display().to_string(), text)?;
    let write = || -> io::Result<()> {
        // A link into someone's dotfiles stays a link.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|cause| ConfigError::Unwritable { path: path.to_owned(), cause })?;
    Ok(config)
}
