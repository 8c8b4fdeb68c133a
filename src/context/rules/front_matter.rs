//! The header of a Cursor or Copilot rule. It only resembles YAML: a parser would reject the usual `globs: *.ts`.

#[derive(Debug, PartialEq, Eq)]
pub enum Activation {
    Always,
    Globs(Vec<String>),
    /// The editor applies it only when someone asks for it.
    OnRequest,
}

/// When a rule applies, and its text. `None` if the header never ends.
pub fn split(text: &str) -> Option<(Activation, &str)> {
    let Some(rest) = text.trim_start().strip_prefix("---") else {
        return Some((Activation::Always, text));
    };
    let (header, body) = rest.split_once("\n---")?;
    let globs = [values(header, "globs"), values(header, "applyTo")].concat();
    let activation = if values(header, "excludeAgent").iter().any(|agent| agent == "code-review") {
        Activation::OnRequest
    } else if values(header, "alwaysApply").iter().any(|value| value.eq_ignore_ascii_case("true")) {
        Activation::Always
    } else if globs.is_empty() {
        Activation::OnRequest
    } else {
        Activation::Globs(globs)
    };
    Some((activation, body))
}

/// The items of `key`, written with commas, in brackets or as a list of dashes.
fn values(header: &str, key: &str) -> Vec<String> {
    let mut lines = header.lines();
    let Some(first) = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':')) else {
        return Vec::new();
    };
    let more = lines.take_while(|line| line.starts_with([' ', '\t', '-', ']']));
    let parts = std::iter::once(first).chain(more).map(|line| line.split(" #").next().unwrap_or_default().trim());
    let joined = parts.map(|part| part.strip_prefix("- ").unwrap_or(part)).collect::<Vec<_>>().join(",");
    let joined = joined.trim_matches(',');
    let list = joined.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(joined);
    // The comma in `*.{ts,tsx}` separates nothing.
    let mut braces = 0;
    let items = list.split(|c| {
        braces += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && braces == 0
    });
    items.map(|item| item.trim().trim_matches(['"', '\''])).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
