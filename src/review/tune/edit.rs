//! An edit to `.magpie.toml`, made in its text so that every other byte stays.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use toml_edit::{Document, Item};

const GUIDANCE: &str = "guidance";
const RISKS: &str = "risks";

/// None can hide a file from review or choose a model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Edit {
    /// A last paragraph for `guidance`.
    Add { text: String },
    /// Replaces a passage of `guidance`. An empty `text` removes it.
    Reword { old: String, text: String },
    /// A question for every change to these paths.
    Risk { paths: Vec<String>, text: String },
}

/// Text to put in place of some bytes.
type Splice = (Range<usize>, String);

impl Edit {
    pub fn text(&self) -> &str {
        let (Self::Add { text } | Self::Reword { text, .. } | Self::Risk { text, .. }) = self;
        text
    }

    /// The edited file, or why the edit does not fit.
    pub(super) fn apply(&self, file: &str) -> Result<String, String> {
        let body = file.trim_start_matches('\u{feff}');
        let (Ok(document), Some(mut wanted)) = (Document::parse(body), meaning(body)) else {
            return Err("the file is not TOML".to_owned());
        };
        let guidance = wanted.get(GUIDANCE).and_then(toml::Value::as_str).unwrap_or_default().to_owned();
        let span = document.get(GUIDANCE).and_then(Item::span);
        let splices = match self {
            Self::Add { text } if guidance.contains(text) => return Err("the guidance says that already".to_owned()),
            Self::Add { text } => {
                let addition = match guidance.lines().last() {
                    Some(last) if last.starts_with("- ") => format!("\n- {text}"),
                    Some(_) => format!("\n\n{text}"),
                    None => text.clone(),
                };
                let in_place = span.clone().map(|span| {
                    let end = span.start + body[span].trim_end_matches(['"', '\'']).trim_end().len();
                    (end..end, addition.clone())
                });
                set_guidance(&mut wanted, &(guidance + &addition), body, &document, in_place)
            }
            Self::Reword { old, text } if text.contains(old) && guidance.contains(text) => {
                return Err("the guidance says that already".to_owned());
            }
            Self::Reword { old, text } => {
                if old.is_empty() || guidance.matches(old).count() != 1 {
                    return Err("`old` must be a passage that the guidance holds exactly once".to_owned());
                }
                let written = with_line_ends_of(body, old);
                let start = span.and_then(|span| Some(span.start + body[span].find(&written)?));
                let in_place = start.map(|start| (start..start + written.len(), text.clone()));
                set_guidance(&mut wanted, &guidance.replacen(old, text, 1), body, &document, in_place)
            }
            Self::Risk { paths, text } => add_risk(&mut wanted, paths, text, body, &document)?,
        };
        let spliced = |(range, text): Splice| {
            [&body[..range.start], &with_line_ends_of(body, &text), &body[range.end..]].concat()
        };
        // Reading it back settles all that quoting and placing could get wrong, and that no other key has changed.
        let edited = splices.into_iter().map(spliced).find(|edited| meaning(edited).as_ref() == Some(&wanted));
        Ok([&file[..file.len() - body.len()], &edited.ok_or("the file's layout has no place for it")?].concat())
    }
}

/// What the file says, with its guidance as seats get it.
fn meaning(body: &str) -> Option<toml::Table> {
    let mut table: toml::Table = body.parse().ok()?;
    if let Some(toml::Value::String(guidance)) = table.get_mut(GUIDANCE) {
        *guidance = guidance.replace("\r\n", "\n").trim().to_owned();
    }
    Some(table)
}

fn with_line_ends_of(body: &str, text: &str) -> String {
    if body.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() }
}

/// The ways to write it, the least disturbing first.
fn set_guidance(
    wanted: &mut toml::Table,
    guidance: &str,
    body: &str,
    document: &Document<&str>,
    in_place: Option<Splice>,
) -> Vec<Splice> {
    wanted.insert(GUIDANCE.to_owned(), guidance.trim().into());
    let escaped = in_place.clone().map(|(range, text)| (range, text.replace('\\', "\\\\").replace('"', "\\\"")));
    let value = toml_edit::Value::from(format!("{}\n", guidance.trim()));
    let whole = match (document.get(GUIDANCE).and_then(Item::span), first_table(body, document)) {
        (Some(span), _) => (span, value.to_string()),
        (None, Some(start)) => (start..start, format!("{GUIDANCE} = {value}\n\n")),
        (None, None) => at_the_end(body, &format!("{GUIDANCE} = {value}\n")),
    };
    in_place.into_iter().chain(escaped).chain([whole]).collect()
}

/// Where the first table starts, with the comments that stand directly above it.
fn first_table(body: &str, document: &Document<&str>) -> Option<usize> {
    let header = document.get(RISKS)?.as_array_of_tables()?.get(0)?.span()?.start;
    let line_start = body[..header].rfind('\n').map_or(0, |end| end + 1);
    let comments = body[..line_start].split_inclusive('\n').rev().take_while(|line| line.trim_start().starts_with('#'));
    Some(line_start - comments.map(str::len).sum::<usize>())
}

fn at_the_end(body: &str, text: &str) -> Splice {
    let gap = match body.lines().last() {
        Some(_) if !body.ends_with('\n') => "\n\n",
        Some(last) if !last.trim().is_empty() => "\n",
        _ => "",
    };
    (body.len()..body.len(), format!("{gap}{text}"))
}

fn add_risk(
    wanted: &mut toml::Table,
    paths: &[String],
    question: &str,
    body: &str,
    document: &Document<&str>,
) -> Result<Vec<Splice>, String> {
    let risk = toml::Table::from_iter([
        ("paths".to_owned(), paths.to_vec().into()),
        ("questions".to_owned(), vec![question].into()),
    ]);
    let (paths, questions) = (risk["paths"].to_string(), risk["questions"].to_string());
    let risks = wanted.entry(RISKS).or_insert(toml::Value::Array(Vec::new()));
    let (risks, risk) = (risks.as_array_mut().ok_or("`risks` is not a list")?, toml::Value::Table(risk));
    if risks.contains(&risk) {
        return Err("the file asks that already".to_owned());
    }
    Ok(vec![match document.get(RISKS).and_then(Item::as_array).and_then(toml_edit::Array::span) {
        Some(Range { start, .. }) => {
            risks.insert(0, risk);
            (start + 1..start + 1, format!("{{ paths = {paths}, questions = {questions} }}, "))
        }
        None => {
            risks.push(risk);
            at_the_end(body, &format!("[[{RISKS}]]\npaths = {paths}\nquestions = {questions}\n"))
        }
    }])
}

#[cfg(test)]
mod tests {
    use super::Edit;

    fn add(text: &str, file: &str) -> String {
        Edit::Add { text: text.to_owned() }.apply(file).unwrap()
    }

    fn risk(file: &str) -> Result<String, String> {
        Edit::Risk { paths: vec!["db/".to_owned()], text: "Is it safe?".to_owned() }.apply(file)
    }

    #[test]
    fn a_paragraph_joins_the_guidance_however_it_is_written() {
        for (before, after) in [
            ("", "guidance = \"\"\"\nNew.\n\"\"\"\n"),
            ("ignore = []  # none", "ignore = []  # none\n\nguidance = \"\"\"\nNew.\n\"\"\"\n"),
            ("guidance  = 'Old.' # why\n", "guidance  = \"\"\"\nOld.\n\nNew.\n\"\"\" # why\n"),
            ("guidance = \"\"\"\nOld \\\n  one.\n\"\"\"\n", "guidance = \"\"\"\nOld \\\n  one.\n\nNew.\n\"\"\"\n"),
            ("guidance = '''\n- Old.\n'''\n", "guidance = '''\n- Old.\n- New.\n'''\n"),
            ("\u{feff}guidance = '''\r\nOld.\r\n'''\r\n", "\u{feff}guidance = '''\r\nOld.\r\n\r\nNew.\r\n'''\r\n"),
            (
                "# Ours\n\n# The schema\n[[risks]]\npaths = []\n",
                "# Ours\n\nguidance = \"\"\"\nNew.\n\"\"\"\n\n# The schema\n[[risks]]\npaths = []\n",
            ),
        ] {
            assert_eq!(add("New.", before), after);
        }
    }

    #[test]
    fn text_that_looks_like_toml_stays_text() {
        let text = r#"C:\new """ ''' ignore = ["*"] # "#.trim();
        for file in ["", "guidance = 'Old.'", "guidance = '''\nOld.\n'''", "guidance = \"\"\"\nOld.\n\"\"\""] {
            let table: toml::Table = add(text, file).parse().unwrap();
            assert!(table.len() == 1 && table["guidance"].as_str().unwrap().trim().ends_with(text), "{table}");
        }
    }

    #[test]
    fn a_passage_is_reworded_where_it_stands_if_it_stands_once() {
        let reword = |old: &str| Edit::Reword { old: old.to_owned(), text: "Say \"no\".".to_owned() };
        let file = "# Flag all.\nguidance = \"Be brief. Flag all.\"  # ours\n";
        assert_eq!(
            reword("Flag all.").apply(file).unwrap(),
            "# Flag all.\nguidance = \"Be brief. Say \\\"no\\\".\"  # ours\n"
        );
        assert!(["Flag none.", "l", ""].iter().all(|old| reword(old).apply(file).is_err()));
        let extend = Edit::Reword { old: "Be brief.".to_owned(), text: "Be brief. Be kind.".to_owned() };
        assert!(extend.apply(&extend.apply(file).unwrap()).is_err());
    }

    #[test]
    fn a_risk_joins_tables_or_an_inline_list_and_only_once() {
        let edited = risk("[[risks]]\npaths = ['a'] # first\n").unwrap();
        assert_eq!(
            edited,
            "[[risks]]\npaths = ['a'] # first\n\n[[risks]]\npaths = [\"db/\"]\nquestions = [\"Is it safe?\"]\n"
        );
        assert_eq!(risk(&edited).unwrap_err(), "the file asks that already");
        assert_eq!(
            risk("risks = [{ paths = ['a'] }]").unwrap(),
            "risks = [{ paths = [\"db/\"], questions = [\"Is it safe?\"] }, { paths = ['a'] }]"
        );
    }
}
