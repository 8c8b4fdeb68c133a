//! Choosing a branch or a commit by typing part of it.

use std::cmp::Reverse;
use std::ops::Range;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use jiff::Timestamp;

use super::field::Edit;
use super::{Field, Motion, Survey};
use crate::git::ObjectId;
use crate::text::one_line;

pub const PICKER_ROWS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Picking {
    Base,
    Commit,
}

#[derive(Debug, Clone)]
pub struct Choice {
    /// What is shown and searched.
    pub label: String,
    /// `remote`, `local` or a commit's author.
    pub origin: String,
    pub at: Timestamp,
    pub tip: ObjectId,
    revision: String,
}

#[derive(Debug)]
pub struct Picker {
    pub picking: Picking,
    pub query: Field,
    /// `None` until the repository has been read.
    choices: Option<Vec<Choice>>,
    /// Places in `choices`, the best match first.
    matches: Vec<usize>,
    /// A place in `matches`.
    pub selected: usize,
}

impl Picker {
    pub(super) fn new(picking: Picking) -> Self {
        let placeholder = match picking {
            Picking::Base => "type to filter",
            Picking::Commit => "type to filter, or a range such as HEAD~3..HEAD",
        };
        Self { picking, query: Field::line("", placeholder), choices: None, matches: Vec::new(), selected: 0 }
    }

    pub(super) fn fill(&mut self, survey: &Survey) {
        self.choices = Some(match self.picking {
            Picking::Base => bases(survey),
            Picking::Commit => commits(survey),
        });
        self.filter();
    }

    pub(super) fn edit(&mut self, edit: Edit) {
        let before = self.query.text();
        self.query.edit(edit);
        if self.query.text() != before {
            self.filter();
        }
    }

    pub(super) fn step(&mut self, motion: Motion) {
        self.selected = motion.in_list(self.selected, self.matches.len());
    }

    fn filter(&mut self) {
        let (query, matcher) = (self.query.text(), SkimMatcherV2::default());
        let score = |label: &str| match label == query {
            true => Some(i64::MAX),
            false => query.split_whitespace().map(|word| matcher.fuzzy_match(label, word)).sum(),
        };
        // A range could match some subject by chance, and the wrong commit would be reviewed.
        let choices = self.choices.iter().flatten().filter(|_| !query.contains(".."));
        let mut scored: Vec<_> =
            choices.enumerate().filter_map(|(place, choice)| Some((Reverse(score(&choice.label)?), place))).collect();
        scored.sort_unstable();
        self.matches = scored.into_iter().map(|(_, place)| place).collect();
        self.selected = 0;
    }

    /// How many match, and of how many.
    pub fn tally(&self) -> Option<(usize, usize)> {
        Some((self.matches.len(), self.choices.as_ref()?.len()))
    }

    /// The matches in view when there is room for `rows`.
    pub fn window(&self, rows: usize) -> Range<usize> {
        let top = self.selected.saturating_sub(rows / 2).min(self.matches.len().saturating_sub(rows));
        top..self.matches.len().min(top + rows)
    }

    pub fn choice(&self, place: usize) -> Option<&Choice> {
        self.choices.as_ref()?.get(*self.matches.get(place)?)
    }

    /// The places, in characters, of the letters that the query matched.
    pub fn lit_letters(&self, choice: &Choice) -> Vec<usize> {
        let (query, matcher) = (self.query.text(), SkimMatcherV2::default());
        let matched = query.split_whitespace().filter_map(|word| matcher.fuzzy_indices(&choice.label, word));
        matched.flat_map(|(_, letters)| letters).collect()
    }

    /// The selected row or, when nothing matches, what was typed: git knows tags and ranges that are not listed.
    pub(super) fn revision(&self) -> Option<String> {
        let typed = || Some(self.query.text()).filter(|typed| !typed.is_empty());
        self.choice(self.selected).map(|choice| choice.revision.clone()).or_else(typed)
    }
}

fn bases(survey: &Survey) -> Vec<Choice> {
    let is_likely = |name: &String| survey.likely_base.as_ref() == Some(name);
    let others = survey.branches.iter().filter(|b| is_likely(&b.name) || survey.branch.as_ref() != Some(&b.name));
    let mut choices: Vec<_> = others
        .map(|branch| Choice {
            label: one_line(&branch.name),
            origin: if branch.is_remote { "remote" } else { "local" }.to_owned(),
            at: branch.updated,
            tip: branch.tip,
            revision: branch.name.clone(),
        })
        .collect();
    choices.sort_by_key(|choice| !is_likely(&choice.revision));
    choices
}

fn commits(survey: &Survey) -> Vec<Choice> {
    let choices = survey.commits.iter().map(|commit| Choice {
        label: format!("{} {}", commit.id.short(), one_line(&commit.subject)),
        origin: one_line(&commit.author),
        at: commit.at,
        tip: commit.id,
        revision: commit.id.to_string(),
    });
    choices.collect()
}
