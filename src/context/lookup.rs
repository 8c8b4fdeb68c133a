//! The `find_symbol` tool.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::paths::{self, Dialect};
use super::syntax::{Access, Definition, Mention, Outline, has_any, identifiers};
use crate::git::{Snapshot, Unreadable};
use crate::text::{count, one_line, truncate};

const MAX_DEFINITIONS: usize = 15;
const MAX_USES: usize = 40;
/// So that one file cannot crowd out the others.
const FIRST_USES_IN_A_FILE: usize = 4;
const MAX_PARSED_FILES: usize = 150;

/// The definitions of `name`, `Type::name` or `Type.name`, and then its uses.
pub fn find_symbol(snapshot: &Snapshot, name: &str) -> String {
    let asked = name.split('(').next().unwrap_or_default();
    let mut words: Vec<_> = identifiers(asked).map(|(_, word)| word).collect();
    let Some(name) = words.pop() else {
        return "Give a name such as `total`, `Cart::total` or `Cart.total`.".to_owned();
    };
    let mut lookup = Lookup { name, owner: words.pop(), definitions: Vec::new(), uses: Vec::new(), use_count: 0 };

    let listed = snapshot.files();
    let mut files: Vec<_> = Dialect::of_each(&listed).collect();
    // A file named after the symbol most likely defines it, and must not fall to the limit.
    files.sort_by_cached_key(|(file, dialect)| {
        let is_named_after = paths::stem(&file.path).eq_ignore_ascii_case(lookup.owner.unwrap_or(name));
        (dialect.is_none(), !is_named_after, paths::is_test(&file.path))
    });
    let names = HashSet::from([name]);
    let is_wanted = |bytes: &[u8]| has_any(bytes, &names);
    let (mut parsed, mut unparsed) = (0, 0);
    let passed_over = snapshot.scan(files.into_iter().map(|(file, _)| file), is_wanted, |file, text| {
        if parsed < MAX_PARSED_FILES || lookup.is_still_missing_from(text) {
            parsed += 1;
            lookup.search(&file.path, text);
        } else {
            unparsed += 1;
        }
        ControlFlow::Continue(())
    });

    let mut lines = lookup.answer();
    if unparsed > 0 {
        lines.push(format!("Not examined: {} with this name. Narrow it with `search`.", count(unparsed, "more file")));
    }
    let unread = passed_over.iter().filter(|(_, reason)| *reason != Unreadable::Withheld);
    if let Some((file, reason)) = unread.clone().next() {
        lines.push(format!("Not searched: {}, such as {} ({reason}).", count(unread.count(), "file"), file.path));
    }
    lines.join("\n")
}

struct Lookup<'a> {
    name: &'a str,
    owner: Option<&'a str>,
    /// Each with whether it belongs to `owner`.
    definitions: Vec<(bool, String)>,
    uses: Vec<(Rank, String)>,
    use_count: usize,
}

/// Lower ranks are shown first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_stranger_to_owner: bool,
    is_import: bool,
    is_late_in_file: bool,
}

impl Lookup<'_> {
    /// Past the limit, a file is still worth parsing if a cheap look says that it holds the first definition.
    fn is_still_missing_from(&self, text: &str) -> bool {
        let defines = |line: &str| Outline::of("", line, None).definitions.iter().any(|found| found.name == self.name);
        !self.definitions.iter().any(|(is_owned, _)| *is_owned)
            && self.owner.is_none_or(|owner| text.contains(owner))
            && text.lines().filter(|line| line.contains(self.name)).any(defines)
    }

    fn search(&mut self, path: &str, text: &str) {
        let outline = Outline::of(path, text, None);
        let lines: Vec<_> = text.lines().collect();
        let quote = |line: u32| {
            let start: String = lines.get(line as usize - 1).unwrap_or(&"").trim().chars().take(400).collect();
            truncate(&one_line(&start), 160).into_owned()
        };
        for found in outline.definitions.iter().filter(|found| found.name == self.name) {
            let is_owned = self.owner.is_none_or(|owner| match &found.owner {
                Some(actual) => actual == owner,
                None => path.split('/').any(|part| paths::stem(part) == owner),
            });
            let (first, last) = (found.lines.start(), found.lines.end());
            self.definitions
                .push((is_owned, format!("{path}:{first}-{last} {}: {}", found.full_name(), quote(found.line()))));
        }
        let knows_owner = self.owner.is_none_or(|owner| text.contains(owner));
        let mut mentions = outline.mentions(text, |word| word == self.name);
        mentions.retain(|mention| !self.is_of_another_type(mention));
        mentions.dedup_by_key(|mention| mention.line);
        self.use_count += mentions.len();
        for (index, mention) in mentions.iter().take(MAX_USES).enumerate() {
            let within = outline.enclosing(mention.line).map(Definition::full_name);
            let within = within.map(|name| format!(" in {name}")).unwrap_or_default();
            let rank = Rank {
                is_stranger_to_owner: !knows_owner,
                is_import: mention.is_import,
                is_late_in_file: index >= FIRST_USES_IN_A_FILE,
            };
            self.uses.push((rank, format!("{path}:{}{within}: {}", mention.line, quote(mention.line))));
        }
    }

    /// `Vec::new`, when `Cart::new` was asked for.
    fn is_of_another_type(&self, mention: &Mention) -> bool {
        matches!((self.owner, mention.access), (Some(owner), Access::Path(other)) if other != owner && other != "Self")
    }

    fn answer(mut self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.definitions.iter().any(|(is_owned, _)| *is_owned) {
            self.definitions.retain(|(is_owned, _)| *is_owned);
            lines.push("Definitions:".to_owned());
        } else if let Some(owner) = self.owner.filter(|_| !self.definitions.is_empty()) {
            lines.push(format!("{owner} has no definition of {}. Others of that name:", self.name));
        } else {
            lines.push(format!("No definition of {} was found.", self.name));
        }
        let left_out = |total: usize, shown: usize, noun| {
            (total > shown).then(|| format!("Left out: {}.", count(total - shown, noun)))
        };
        let definitions_left_out = left_out(self.definitions.len(), MAX_DEFINITIONS, "more definition");
        lines.extend(self.definitions.into_iter().take(MAX_DEFINITIONS).map(|(_, line)| line));
        lines.extend(definitions_left_out);

        lines.push(if self.uses.is_empty() { "No use was found." } else { "Uses, matched by name:" }.to_owned());
        self.uses.sort_by_key(|(rank, _)| *rank);
        lines.extend(self.uses.into_iter().take(MAX_USES).map(|(_, line)| line));
        lines.extend(left_out(self.use_count, MAX_USES, "more use"));
        lines
    }
}
