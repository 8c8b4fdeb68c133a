//! `${NAME}` in the user's config. A repository's settings never get this: they could read any key.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// `$${NAME}` is the text `${NAME}`.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}").expect("a valid pattern"));

/// A variable that is not set, and the offset of the value that names it.
pub(super) struct Unset(pub String, pub usize);

pub(super) fn expand_table(table: &mut DeTable) -> Result<(), Unset> {
    // Left for the provider to look up, so that the key of one that is not used need not be set.
    let key_variable = table.get("api_key").and_then(|key| key.get_ref().as_str()).and_then(sole_variable);
    if let Some(variable) = key_variable.filter(|_| !table.contains_key("api_key_env"))
        && let Some(key) = table.remove("api_key")
    {
        table.insert(
            Spanned::new(key.span(), "api_key_env".into()),
            Spanned::new(key.span(), DeValue::String(variable.into())),
        );
    }
    table.iter_mut().try_for_each(|(_, value)| expand(value))
}

fn sole_variable(text: &str) -> Option<String> {
    let found = REFERENCE.captures(Some(text.trim()).filter(|text| text.starts_with("${"))?)?;
    (found[0] == *text.trim()).then(|| found[2].to_owned())
}

fn expand(value: &mut Spanned<DeValue>) -> Result<(), Unset> {
    let (offset, mut unset) = (value.span().start, None);
    match value.get_mut() {
        DeValue::Table(table) => return expand_table(table),
        DeValue::Array(items) => return items.iter_mut().try_for_each(expand),
        DeValue::String(text) if text.contains("${") => {
            let look_up = |found: &Captures| match (&found[1], std::env::var(&found[2])) {
                ("$", _) => found[0][1..].to_owned(),
                (_, Ok(value)) => value,
                (_, Err(_)) => unset.insert(found[2].to_owned()).clone(),
            };
            *text = REFERENCE.replace_all(text, look_up).into_owned().into();
        }
        _ => {}
    }
    unset.map_or(Ok(()), |variable| Err(Unset(variable, offset)))
}
