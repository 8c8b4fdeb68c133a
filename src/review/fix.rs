//! Turns a model's "replacement for the quote" into whole lines.

use super::{Anchor, Finding, Report};
use crate::git::Side;
use crate::text::secrets;

impl Finding {
    /// As a model wrote it: the one that the user asked for, else the lead's.
    pub fn fix(&self) -> Option<&str> {
        self.requested_fix.as_deref().or(self.lead().claim.fix.as_deref())
    }

    /// The lines that would take the place of the lead's quoted ones. `None` with no fix, or none that fits them exactly.
    pub fn replacement(&self) -> Option<Vec<String>> {
        let lead = self.lead();
        let anchor = lead.anchor.as_ref().filter(|anchor| anchor.side == Side::New)?;
        let old: Vec<_> = anchor.quoted_lines().map(|line| line.text.as_str()).collect();
        let on_the_same_lines = |report: &&Report| {
            report.claim.path == lead.claim.path && report.anchor.as_ref().map(span) == Some(span(anchor))
        };
        let offered = std::iter::once(lead).chain(&self.reports).filter(on_the_same_lines);
        let mut offered =
            offered.filter_map(|report| fitted(&old, report.claim.quote.as_deref()?, report.claim.fix.as_deref()?));
        let requested = self.requested_fix.as_deref().and_then(|fix| fitted(&old, &old.join("\n"), fix));
        // A mask would be written over the user's key, and a byte that was not UTF-8 over what it stood for.
        let is_lossless =
            !old.iter().any(|line| line.contains(secrets::MASK) || line.contains(char::REPLACEMENT_CHARACTER));
        requested
            .or_else(|| offered.next())
            .filter(|new| is_lossless && *new != old && !new.concat().contains(secrets::MASK))
    }
}

fn span(anchor: &Anchor) -> (Side, u32, u32) {
    (anchor.side, anchor.line, anchor.end_line)
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn fitted(old: &[&str], quote: &str, fix: &str) -> Option<Vec<String>> {
    let (whole, fix) = (old.join("\n"), fix.trim_end().trim_start_matches(['\n', '\r']));
    if !whole.split_whitespace().eq(quote.split_whitespace()) {
        let (quote, fix) = (quote.trim(), fix.trim());
        return (whole.matches(quote).count() == 1)
            .then(|| whole.replacen(quote, fix, 1).lines().map(String::from).collect());
    }
    // Models leave out the indentation: of the first line alone, or of them all.
    let margin = indent(old.first()?);
    let is_flush = indent(fix).is_empty();
    let is_all_flush = is_flush && fix.lines().skip(1).any(|line| !line.is_empty() && !line.starts_with(margin));
    let lines =
        fix.lines().enumerate().map(|(row, line)| match !line.is_empty() && (is_all_flush || (row == 0 && is_flush)) {
            true => format!("{margin}{line}"),
            false => line.to_owned(),
        });
    Some(lines.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_gets_the_indentation_that_its_model_left_out() {
        let wanted = ["    if ok {", "        go();", "    }"].map(String::from).to_vec();
        for fix in ["    if ok {\n        go();\n    }\n", "if ok {\n        go();\n    }", "if ok {\n    go();\n}"] {
            assert_eq!(fitted(&["    go();"], "go();", fix).as_ref(), Some(&wanted), "{fix}");
        }
    }

    #[test]
    fn a_fix_of_part_of_a_line_keeps_the_rest_unless_the_part_is_there_twice() {
        assert_eq!(
            fitted(&["  let a = b / c; // why"], "b / c", "div(b, c)"),
            Some(vec!["  let a = div(b, c); // why".into()])
        );
        assert_eq!(fitted(&["f(x) + f(x)"], "f(x)", "g(x)"), None);
    }
}
