//! Asks a model for edits, and keeps those that the cases bear out.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{Edit, Evidence, Lesson, RulesFile, Ruling};
use crate::config::PathPatterns;
use crate::review::prompt::{reply_list, tune};
use crate::review::{Consultant, Failure, FailureKind};
use crate::text::{one_line, secrets, truncate};

pub(super) const MAX_EDITS: usize = 3;
/// Fewer is an accident, not a habit. The prompt states this and the next.
const MIN_CHANGES_BEHIND: usize = 3;
const MAX_CHARACTERS: usize = 400;
const MAX_FAULTS_SHOWN: usize = 80;
const MAX_ACCEPTED_SHOWN: usize = 40;

/// A model would read them, and whoever accepts the diff would not. Some scripts need the two joiners.
static UNSEEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[[\p{Cf}\p{Cc}]--[\u{200c}\u{200d}]]").expect("a valid pattern"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    /// To stop findings that people dismiss.
    Quiet,
    /// To find what people add or accept.
    Catch,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub edit: Edit,
    pub aim: Aim,
    /// In the model's words.
    pub why: String,
    pub cases: Vec<Lesson>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Suggestions {
    pub kept: Vec<Suggestion>,
    /// Why each of the others is not tried.
    pub set_aside: Vec<String>,
}

#[derive(Deserialize)]
struct Said {
    #[serde(flatten)]
    edit: Edit,
    aim: Aim,
    #[serde(default)]
    why: String,
    cases: Vec<String>,
}

/// The rules, and the newest findings that fit in a prompt.
pub(super) struct Question<'a> {
    pub text: String,
    rules: &'a RulesFile,
    shown: Vec<&'a Lesson>,
}

impl<'a> Question<'a> {
    pub fn new(evidence: &'a Evidence, rules: &'a RulesFile) -> Self {
        let lessons = evidence.changes.iter().flat_map(|change| &change.lessons);
        let (accepted, faults): (Vec<_>, Vec<_>) = lessons.partition(|lesson| lesson.ruling == Ruling::Accepted);
        let shown: Vec<_> =
            faults.into_iter().take(MAX_FAULTS_SHOWN).chain(accepted.into_iter().take(MAX_ACCEPTED_SHOWN)).collect();
        let listed = shown.iter().map(|lesson| tune::Triaged {
            change: 1 + evidence.changes.iter().take_while(|change| change.name != lesson.change).count(),
            outcome: lesson.ruling.word(),
            reason: lesson.reason.as_deref(),
            severity: lesson.severity,
            path: lesson.path.as_deref(),
            code: lesson.quote.as_deref(),
            title: &lesson.title,
            body: &lesson.body,
        });
        Self { text: tune::question(&rules.settings, &evidence.other_rules, listed), rules, shown }
    }

    /// The model hears once what is wrong with its edits. After that they are set aside.
    pub async fn put_to(&self, model: &Consultant, stop: &CancellationToken) -> Result<Suggestions, Failure> {
        let flawed = RefCell::new(None);
        let read = |reply: &str| {
            let suggestions = self.read(reply)?;
            if suggestions.set_aside.is_empty() {
                return Ok(suggestions);
            }
            let problems = suggestions.set_aside.join("; ");
            flawed.replace(Some(suggestions));
            Err(problems)
        };
        match (model.ask(tune::SYSTEM, self.text.clone(), stop, read).await, flawed.into_inner()) {
            (Err(Failure { kind: FailureKind::BadReply, .. }), Some(suggestions)) => Ok(suggestions),
            (answer, _) => answer,
        }
    }

    fn read(&self, reply: &str) -> Result<Suggestions, String> {
        let mut suggestions = Suggestions::default();
        for (said, number) in reply_list::<serde_json::Value>(reply)?.into_iter().zip(1..) {
            if suggestions.kept.len() == MAX_EDITS || suggestions.set_aside.len() == MAX_EDITS {
                suggestions
                    .set_aside
                    .push(format!("suggestion {number} and any after it: only {MAX_EDITS} are asked for"));
                break;
            }
            match serde_json::from_value(said).map_err(|error| error.to_string()).and_then(|said| self.check(said)) {
                Ok(suggestion) if suggestions.kept.iter().any(|kept| kept.edit == suggestion.edit) => {}
                Ok(suggestion) => suggestions.kept.push(suggestion),
                Err(problem) => {
                    suggestions.set_aside.push(format!("suggestion {number}: {}", truncate(&one_line(&problem), 200)));
                }
            }
        }
        Ok(suggestions)
    }

    fn check(&self, Said { mut edit, aim, why, cases: ids }: Said) -> Result<Suggestion, String> {
        let (Edit::Add { text } | Edit::Reword { text, .. } | Edit::Risk { text, .. }) = &mut edit;
        *text = one_line(text);
        check_wording(&edit)?;
        let risk_paths = match &edit {
            Edit::Risk { paths, .. } => Some(PathPatterns::new(paths).map_err(|error| error.to_string())?),
            _ => None,
        };
        let mut cases = Vec::<Lesson>::new();
        for id in &ids {
            let place = (0..self.shown.len()).find(|place| tune::id_of(*place) == *id);
            let lesson = self.shown[place.ok_or_else(|| format!("there is no finding {id}"))?];
            if (lesson.ruling == Ruling::Dismissed) != (aim == Aim::Quiet) {
                return Err(format!("{id} was {}, which speaks against its aim", lesson.ruling.word()));
            }
            if risk_paths.as_ref().is_some_and(|paths| !lesson.path.as_ref().is_some_and(|path| paths.matches(path))) {
                return Err(format!("its paths do not cover the file of {id}"));
            }
            cases.extend((!cases.contains(lesson)).then(|| lesson.clone()));
        }
        if cases.iter().map(|lesson| &lesson.change).collect::<BTreeSet<_>>().len() < MIN_CHANGES_BEHIND {
            return Err(format!("its cases come from fewer than {MIN_CHANGES_BEHIND} changes"));
        }
        self.rules.edited(&edit)?;
        Ok(Suggestion { edit, aim, why: truncate(&one_line(&why), MAX_CHARACTERS).into_owned(), cases })
    }
}

fn check_wording(edit: &Edit) -> Result<(), String> {
    let paths = if let Edit::Risk { paths, .. } = edit { &paths[..] } else { &[] };
    let written = || paths.iter().map(String::as_str).chain([edit.text()]);
    if edit.text().is_empty() && !matches!(edit, Edit::Reword { .. }) {
        Err("its text is empty".to_owned())
    } else if written().map(|text| text.chars().count()).sum::<usize>() > MAX_CHARACTERS {
        Err(format!("it is longer than {MAX_CHARACTERS} characters"))
    } else if written().any(|text| UNSEEN.is_match(text)) {
        Err("it holds invisible characters".to_owned())
    } else if written().any(|text| secrets::mask(text) != text) {
        Err("it holds a key".to_owned())
    } else {
        Ok(())
    }
}
