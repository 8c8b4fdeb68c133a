//! The keys as they stand with the user's `[keys]` laid over them. Dispatch, the footer and the help all read this.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::bindings::DIGITS;
use super::scope::stack;
use super::{Action, Binding, KEYS, Scope};
use crate::config::{ConfigError, Remap};
use crate::text::nearest;

const NAMED_KEYS: &str = "enter esc tab shift-tab space backspace delete insert up down left right home end pgup pgdn";

#[derive(Debug, Clone)]
pub struct Keymap(Vec<Bound>);

#[derive(Debug, Clone)]
pub struct Bound {
    pub scope: Scope,
    pub binding: &'static Binding,
    pub keys: Vec<String>,
}

impl Bound {
    /// What the config calls it: `triage.queue`.
    pub fn name(&self) -> String {
        let action = format!("{:?}", self.binding.action);
        let variant = action.trim_end_matches(')').rsplit('(').next().unwrap_or_default();
        format!("{}.{}", snake_case(&format!("{:?}", self.scope)), snake_case(variant))
    }

    /// The keys as people read them, with a run of digits as `1-9`.
    pub fn labels(&self) -> Vec<&str> {
        if self.keys == DIGITS { vec!["1-9"] } else { self.keys.iter().map(String::as_str).collect() }
    }

    fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|own| own == key)
    }
}

impl Default for Keymap {
    fn default() -> Self {
        let bound = |scope, binding: &'static Binding| Bound {
            scope,
            binding,
            keys: binding.keys.iter().map(ToString::to_string).collect(),
        };
        Self(KEYS.iter().flat_map(|(scope, bindings)| bindings.iter().map(|binding| bound(*scope, binding))).collect())
    }
}

impl Keymap {
    pub fn new(remaps: &[Remap]) -> Result<Self, ConfigError> {
        let mut keymap = Self::default();
        let names: Vec<_> = keymap.0.iter().map(Bound::name).collect();
        let mut places = Vec::new();
        for remap in remaps {
            let Some(place) = names.iter().position(|name| *name == remap.action) else {
                let nearest = nearest(&remap.action, names.iter().map(String::as_str)).unwrap_or_default();
                return Err(remap.error(format!("there is no action `{}`; the nearest is `{nearest}`", remap.action)));
            };
            keymap.0[place].keys.clone_from(&remap.keys);
            places.push(place);
        }
        // Only now, so that two actions can swap their keys.
        for (remap, place) in remaps.iter().zip(places) {
            if let Some(problem) = remap.keys.iter().find_map(|key| keymap.objection(&keymap.0[place], key)) {
                return Err(remap.error(problem));
            }
        }
        Ok(keymap)
    }

    fn objection(&self, bound: &Bound, key: &str) -> Option<String> {
        let stacks =
            || stack::ALL.iter().filter(|stack| bound.scope == Scope::Everywhere || stack.contains(&bound.scope));
        let is_default = |bound: &Bound| bound.binding.keys.contains(&key);
        let meets =
            |other: &Bound| other.scope == Scope::Everywhere || stacks().any(|stack| stack.contains(&other.scope));
        let clashes = |other: &&Bound| {
            other.has(key)
                && other.binding.action != bound.binding.action
                && meets(other)
                && !(is_default(bound) && is_default(other))
        };
        let is_letter = key == "space" || key.chars().count() == 1;
        if !is_key(key) {
            Some(format!("`{key}` is no key; write one such as `p`, `P`, `ctrl-p`, `enter` or `f5`"))
        } else if bound.binding.keys == DIGITS && !is_default(bound) {
            Some(format!("`{}` takes only digits", bound.name()))
        } else if is_letter && !is_default(bound) && stacks().any(|stack| stack.contains(&Scope::Typing)) {
            Some(format!("`{key}` could no longer be typed if it were `{}`", bound.name()))
        } else {
            self.0
                .iter()
                .find(clashes)
                .map(|other| format!("`{key}` is both `{}` and `{}`", bound.name(), other.name()))
        }
    }

    pub fn all(&self) -> &[Bound] {
        &self.0
    }

    pub fn in_scopes<'a>(&'a self, scopes: &[Scope]) -> impl Iterator<Item = &'a Bound> {
        scopes.iter().flat_map(|scope| self.0.iter().filter(|bound| bound.scope == *scope))
    }

    /// What a key press reaches.
    pub(super) fn lookup(&self, scopes: &[Scope], key: &str) -> Option<Action> {
        self.in_scopes(scopes).find(|bound| bound.has(key)).map(|bound| bound.binding.action)
    }

    /// The first key for an action, for text that points to it.
    pub fn key_for(&self, action: Action) -> &str {
        // The table ends with the scopes that apply most widely.
        self.0
            .iter()
            .rev()
            .filter(|bound| bound.binding.action == action)
            .find_map(|bound| bound.keys.first())
            .map_or("", String::as_str)
    }
}

fn snake_case(name: &str) -> String {
    let parted = name
        .char_indices()
        .flat_map(|(at, letter)| (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain([letter]));
    parted.collect::<String>().to_lowercase()
}

fn is_key(key: &str) -> bool {
    let key = key.strip_prefix("ctrl-").unwrap_or(key);
    let key = key.strip_prefix("alt-").unwrap_or(key);
    (key.chars().count() == 1 && key != " ")
        || NAMED_KEYS.split(' ').any(|name| name == key)
        || (1..=12).any(|number| key == format!("f{number}"))
}

/// A key press as [`KEYS`] spells it.
pub(super) fn name_of(key: KeyEvent) -> String {
    let name = match key.code {
        KeyCode::Char(' ') => "space".to_owned(),
        KeyCode::Char(letter) => letter.to_string(),
        KeyCode::BackTab => "shift-tab".to_owned(),
        KeyCode::PageUp => "pgup".to_owned(),
        KeyCode::PageDown => "pgdn".to_owned(),
        KeyCode::F(number) => format!("f{number}"),
        other => format!("{other:?}").to_lowercase(),
    };
    let held = |modifier, prefix| if key.modifiers.contains(modifier) { prefix } else { "" };
    format!("{}{}{name}", held(KeyModifiers::CONTROL, "ctrl-"), held(KeyModifiers::ALT, "alt-"))
}
