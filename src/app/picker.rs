//! Choosing a branch, a commit or a pull request by typing part of it.

use std::cmp::Reverse;
use std::ops::Range;

use jiff::Timestamp;

use super::field::Edit;
use super::fuzzy::Fuzzy;
use super::{Field, Motion, Survey};
use crate::forge::ListedPull;
use crate::git::ObjectId;
use crate::text::one_line;

pub const PICKER_ROWS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Picking {
    Base,
    Commit,
    Pull,
}

#[derive(Debug, Clone)]
pub struct Choice {
    /// What is shown and searched.
    pub label: String,
    pub detail: Detail,
    /// What git or the forge knows it by.
    revision: String,
}

#[derive(Debug, Clone)]
pub enum Detail {
    Branch { is_remote: bool, at: Timestamp, tip: ObjectId },
    Commit { author: String, at: Timestamp },
    Pull { pull: ListedPull, is_current: bool },
}

impl Choice {
    /// A pull request is also found by its branch and its author.
    fn score(&self, fuzzy: &mut Fuzzy) -> Option<u32> {
        match &self.detail {
            Detail::Pull { pull, .. } => fuzzy.score(&[&self.label, &pull.head_branch, &pull.author]),
            _ => fuzzy.score(&[&self.label]),
        }
    }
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
            Picking::Pull => "type to filter, or a number or an address",
        };
        Self { picking, query: Field::line("", placeholder), choices: None, matches: Vec::new(), selected: 0 }
    }

    pub(super) fn fill(&mut self, survey: &Survey, listed: &[ListedPull]) {
        self.choices = Some(match self.picking {
            Picking::Base => bases(survey),
            Picking::Commit => commits(survey),
            Picking::Pull => pulls(survey, listed),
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
        let query = self.query.text();
        let mut fuzzy = Fuzzy::new(&query);
        // A range, a number or an address could match some title by chance, and the wrong change would be reviewed.
        let number = query.trim_start_matches(['#', '!']);
        let is_literal = match self.picking {
            Picking::Base | Picking::Commit => query.contains(".."),
            Picking::Pull => number.parse::<u64>().is_ok() || query.contains("://") || query.contains("/pull"),
        };
        let mut score = |choice: &Choice| match choice.label == query {
            _ if is_literal => (choice.revision == number).then_some(0),
            true => Some(u32::MAX),
            false => choice.score(&mut fuzzy),
        };
        let choices = self.choices.iter().flatten().enumerate();
        let mut scored: Vec<_> = choices.filter_map(|(place, choice)| Some((Reverse(score(choice)?), place))).collect();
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
        Fuzzy::new(&self.query.text()).places(&choice.label)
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
            detail: Detail::Branch { is_remote: branch.is_remote, at: branch.updated, tip: branch.tip },
            revision: branch.name.clone(),
        })
        .collect();
    choices.sort_by_key(|choice| !is_likely(&choice.revision));
    choices
}

fn commits(survey: &Survey) -> Vec<Choice> {
    let choices = survey.commits.iter().map(|commit| Choice {
        label: format!("{} {}", commit.id.short(), one_line(&commit.subject)),
        detail: Detail::Commit { author: one_line(&commit.author), at: commit.at },
        revision: commit.id.to_string(),
    });
    choices.collect()
}

fn pulls(survey: &Survey, listed: &[ListedPull]) -> Vec<Choice> {
    // Many forks propose their own trunk, which is no work of this clone's.
    let is_trunk = |name: &str| survey.likely_base.as_ref().is_some_and(|base| base.rsplit('/').next() == Some(name));
    let is_current = |pull: &ListedPull| {
        survey.branch.as_ref() == Some(&pull.head_branch) && !(pull.is_fork && is_trunk(&pull.head_branch))
    };
    let mut listed: Vec<_> = listed.iter().collect();
    listed.sort_by_key(|pull| !is_current(pull));
    let choice = |pull: &ListedPull| Choice {
        label: format!("#{} {}", pull.number, one_line(&pull.title)),
        detail: Detail::Pull { pull: pull.clone(), is_current: is_current(pull) },
        revision: pull.number.to_string(),
    };
    listed.into_iter().map(choice).collect()
}
