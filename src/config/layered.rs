//! A TOML file that states only how it differs from a built-in one.

use std::path::Path;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::error::parse_toml;
use super::{ConfigError, user};

pub fn load_over<T: DeserializeOwned>(path: &Path, base: &'static str) -> Result<T, ConfigError> {
    parse_over(&path.display().to_string(), &user::read(path)?.unwrap_or_default(), base)
}

pub fn parse_over<T: DeserializeOwned>(file: &str, text: &str, base: &'static str) -> Result<T, ConfigError> {
    parse_toml(file, text, |table| {
        fill(table, DeTable::parse(base).expect("an embedded file is valid").into_inner());
        Ok(())
    })
}

fn fill<'a>(table: &mut DeTable<'a>, base: DeTable<'a>) {
    for (key, value) in base {
        match table.get_mut(&key).map(|own| own.get_mut()) {
            None => drop(table.insert(key, value)),
            Some(own) => {
                if let (DeValue::Table(own), DeValue::Table(inner)) = (own, value.into_inner()) {
                    fill(own, inner);
                }
            }
        }
    }
}
