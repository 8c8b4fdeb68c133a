use std::collections::BTreeSet;

use magpie_tui::app::{KEYS, Keymap};
use magpie_tui::config::Config;

use crate::sample::judged;

fn keymap(lines: &str) -> Result<Keymap, String> {
    let config = Config::parse("config.toml", &format!("[keys]\n{lines}")).unwrap();
    Keymap::new(&config.remaps).map_err(|error| error.to_string())
}

#[test]
fn the_manual_lists_exactly_the_keys_of_the_table() {
    let mut expected = Vec::new();
    for bound in Keymap::default().all() {
        let keys: Vec<_> = bound.labels().iter().map(|key| format!("`{key}`")).collect();
        expected.push((
            bound.scope.title(),
            format!("| {} | {} | `{}` |", keys.join(" "), bound.binding.help, bound.name()),
        ));
    }
    let (mut section, mut listed) = ("", Vec::new());
    for line in include_str!("../../docs/keys.md").lines() {
        section = line.strip_prefix("## ").unwrap_or(section);
        listed.extend(line.starts_with("| `").then(|| (section, line.to_owned())));
    }
    assert_eq!(listed, expected);
}

#[test]
fn no_key_has_two_meanings_in_one_scope() {
    for (scope, bindings) in KEYS {
        let keys: Vec<_> = bindings.iter().flat_map(|binding| binding.keys).collect();
        assert_eq!(keys.iter().collect::<BTreeSet<_>>().len(), keys.len(), "{scope:?}");
    }
}

#[test]
fn every_action_has_a_name_of_its_own() {
    let keymap = Keymap::default();
    assert_eq!(keymap.all().iter().map(|bound| bound.name()).collect::<BTreeSet<_>>().len(), keymap.all().len());
}

#[test]
fn a_remapped_key_replaces_the_old_one_in_dispatch_the_footer_and_the_help() {
    let mut window = judged();
    window.app.keymap = keymap("triage.queue = ['s']\ntriage.skip = ['y']\ntriage.dismiss = []").unwrap();
    window.press("t").shows("s queue").shows("y skip").lacks("dismiss");
    assert_eq!(window.press("p x").take_effects(), []);
    window.press("s").shows("queued 1").press("?").paste("triage.skip").shows("y                    skip it");
}

#[test]
fn a_broken_keymap_names_its_line() {
    for (lines, complaint) in [
        ("\ntriage.queue = ['j']", "line 3: `j` is both `triage.queue` and `moving.down`"),
        ("triage.queu = ['y']", "line 2: there is no action `triage.queu`; the nearest is `triage.queue`"),
        ("triage.queue = ['control-p']", "line 2: `control-p` is no key"),
        ("chat.send = ['s']", "line 2: `s` could no longer be typed"),
        ("everywhere.suspend = ['ctrl-d']", "is both `everywhere.suspend` and `moving.page_down`"),
    ] {
        let error = keymap(lines).unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn the_help_searches_the_keys_of_every_screen() {
    let mut window = judged();
    window.press("?").lacks("next hunk").press("h u n k").shows("next hunk").lacks("next pane");
    window.press("q").shows("No key matches.").press("esc").lacks("Keys");
}
