//! From evidence to a record: one question to a model, then one evaluation of today's rules and of each edit.

use tokio_util::sync::CancellationToken;

use super::evidence::PastChange;
use super::suggestion::{MAX_EDITS, Question, Suggestions};
use super::{Edit, Evidence, Figures, Record, RulesFile, Ruling, Suggestion, TuneError};
use crate::config::{Dirs, RepoConfig, Settings, Severity};
use crate::providers::Usage;
use crate::review::eval::{
    Attempts, Case, Ending, Evaluation, Options, Outlook, Progress, Results, Scorecard, Variant,
};
use crate::review::prompt::tune;
use crate::review::{Budget, Launch, Limits, TrialRules};
use crate::store::Cache;
use crate::text::Digest;

/// A rough size in bytes, for the estimate alone.
const REPLY: usize = 3_000;

pub struct Tuning {
    /// Until the edits are known, for as many as there can be.
    pub outlook: Outlook,
    /// It suggests the edits, and judges the trials.
    pub model: String,
    ground: Ground,
    /// Of the question and the model.
    key: Digest,
}

/// What edits are tried on.
struct Ground {
    launch: Launch,
    evidence: Evidence,
    rules: RulesFile,
    changes: usize,
}

impl Tuning {
    /// Each edit is to be tried on at most so many `changes`. Calls no model. Blocks.
    pub fn plan(launch: Launch, evidence: Evidence, model: Option<String>, changes: usize) -> Result<Self, TuneError> {
        let rules = RulesFile::read(&launch.repo)?;
        // Nobody reads a trial's conclusion.
        let launch = Launch { settings: Settings { no_conclusion: true, ..launch.settings }, ..launch };
        let ground = Ground { changes: changes.min(evidence.changes.len()), launch, evidence, rules };
        let probe = ground.evaluation(&[], &[], &Options { judge: model, ..Options::default() })?;
        let (model, question) = (probe.judge().to_owned(), Question::new(&ground.evidence, &ground.rules).text);
        let key = Digest::of(&(tune::SYSTEM, &question, &model, ground.launch.repo.identity()));
        let mut tuning = Self { outlook: Outlook::default(), model, ground, key };
        let options = tuning.options(Limits::NONE);
        tuning.outlook = match tuning.saved_suggestions() {
            Some(Suggestions { kept, .. }) if kept.is_empty() => Outlook { spent: options.spent, ..Outlook::default() },
            Some(Suggestions { kept, .. }) => tuning.ground.trial_of(&kept, &options)?.outlook,
            None => {
                let stand_ins: Vec<_> =
                    (0..MAX_EDITS).map(|n| Edit::Add { text: format!("{n}{}", tuning.key) }).collect();
                let mut outlook = tuning.ground.evaluation(&[], &stand_ins, &options)?.outlook;
                outlook.runs += 1;
                outlook.estimate += probe.estimate_of(tune::SYSTEM.len() + question.len(), REPLY);
                outlook
            }
        };
        Ok(tuning)
    }

    /// How many each edit is tried on.
    pub fn changes(&self) -> usize {
        self.ground.changes
    }

    /// Does what its saved runs lack. `limits` are for the suggestions, the reviews and the judge together, saved runs
    /// included. Blocks, so call it outside the runtime.
    pub fn run(
        &self,
        limits: Limits,
        stop: &CancellationToken,
        tell: &mut dyn FnMut(Progress),
    ) -> Result<Record, TuneError> {
        let mut record = Record {
            repository: self.ground.launch.repo.identity(),
            key: self.key.clone(),
            census: self.ground.evidence.census.clone(),
            model: self.model.clone(),
            suggestions: Suggestions::default(),
            evaluation: None,
            figures: Vec::new(),
            unfinished: None,
            usage: Usage::default(),
        };
        match self.saved_suggestions().map_or_else(|| self.ask(limits, stop), |saved| Ok(Ok(saved)))? {
            Ok(suggestions) => record.suggestions = suggestions,
            Err(why) => record.unfinished = Some(why),
        }
        record.usage = self.advising();
        if !record.suggestions.kept.is_empty() {
            let evaluation = self.ground.trial_of(&record.suggestions.kept, &self.options(limits))?;
            record.unfinished = match evaluation.run(stop, tell)? {
                Ending::Finished => None,
                Ending::BudgetSpent => Some("The budget ran out. Raise it and run this again.".to_owned()),
                Ending::Stopped => Some("It was stopped. Run this again to go on.".to_owned()),
            };
            let card = Scorecard::of(&Results::load(&self.ground.launch.dirs, &evaluation.id())?, Severity::P3);
            record.usage += card.variants.iter().map(|variant| variant.reviewing + variant.judging).sum();
            (record.evaluation, record.figures) = (Some(evaluation.id()), Figures::in_scorecard(&card));
        }
        record.save(&self.ground.launch.dirs)?;
        Ok(record)
    }

    fn ask(&self, limits: Limits, stop: &CancellationToken) -> Result<Result<Suggestions, String>, TuneError> {
        // Planning first refuses a seat with no price before anything is paid for.
        let probe = self.ground.evaluation(&[], &[], &self.options(limits))?;
        let budget = Budget::new(limits, [])?.less(probe.outlook.spent);
        let model = probe.consultant(self.own_dirs(), budget)?;
        let answer = self
            .ground
            .launch
            .runtime
            .block_on(Question::new(&self.ground.evidence, &self.ground.rules).put_to(&model, stop));
        answer.iter().for_each(|suggestions| Cache::at(self.own_dirs().data).put(&self.key, suggestions));
        Ok(answer.map_err(|failure| format!("{} suggested nothing: {failure}", self.model)))
    }

    fn own_dirs(&self) -> Dirs {
        self.ground.launch.dirs.apart(&self.ground.launch.dirs.evals().join("suggestions").join(self.key.to_string()))
    }

    fn saved_suggestions(&self) -> Option<Suggestions> {
        Cache::at(self.own_dirs().data).get(&self.key)
    }

    fn advising(&self) -> Usage {
        Attempts::read(&self.own_dirs()).usage()
    }

    fn options(&self, limits: Limits) -> Options {
        Options { judge: Some(self.model.clone()), limits, spent: self.advising(), take: 0 }
    }
}

impl Ground {
    /// The changes behind the edits show a gain. A quarter of the room is kept for others, which show what it costs.
    fn cases(&self, suggestions: &[Suggestion]) -> Vec<Case> {
        let rank = |change: &PastChange| {
            let places =
                suggestions.iter().filter_map(|it| it.cases.iter().position(|lesson| lesson.change == change.name));
            places.min()
        };
        let (mut cited, mut others): (Vec<_>, Vec<_>) =
            self.evidence.changes.iter().partition(|change| rank(change).is_some());
        // Each edit's first case, then each one's second, so that none goes without.
        cited.sort_by_key(|change| rank(change));
        others.sort_by_key(|change| !change.has_other_than(Ruling::Dismissed));
        cited.truncate(self.changes - others.len().min(self.changes / 4));
        cited.into_iter().chain(others).take(self.changes).map(PastChange::case).collect()
    }

    fn trial_of(&self, suggestions: &[Suggestion], options: &Options) -> Result<Evaluation, TuneError> {
        let edits: Vec<_> = suggestions.iter().map(|suggestion| suggestion.edit.clone()).collect();
        self.evaluation(suggestions, &edits, options)
    }

    /// Of today's rules and each of `edits`, on the changes that suit `suggestions`.
    fn evaluation(
        &self,
        suggestions: &[Suggestion],
        edits: &[Edit],
        options: &Options,
    ) -> Result<Evaluation, TuneError> {
        let variant = |name: String, settings: RepoConfig| {
            let trial_rules = TrialRules { commit: self.evidence.tip, settings: Some(settings) };
            Variant { name, launch: Launch { trial_rules, ..self.launch.clone() } }
        };
        let mut variants = vec![variant("today's rules".to_owned(), self.rules.settings.clone())];
        for (edit, number) in edits.iter().zip(1..) {
            let edited = self.rules.edited(edit).map_err(|problem| TuneError::Unfit { number, problem })?;
            variants.push(variant(format!("edit {number}"), edited.settings));
        }
        Ok(Evaluation::plan(self.cases(suggestions), variants, options, &mut |_| {})?)
    }
}
