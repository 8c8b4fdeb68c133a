use std::collections::BTreeSet;

use magpie_tui::app::KEYS;

#[test]
fn the_manual_lists_exactly_the_keys_of_the_table() {
    let mut expected = Vec::new();
    for (scope, bindings) in KEYS {
        for binding in *bindings {
            let keys: Vec<_> = binding.labels().iter().map(|key| format!("`{key}`")).collect();
            expected.push((scope.title(), format!("| {} | {} |", keys.join(" "), binding.help)));
        }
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
