//! Opens every case and prepares every review, so that what is wrong and what it will cost are known first.

use std::collections::BTreeSet;

use serde::Serialize;

use super::judge::Docket;
use super::place::Opened;
use super::saved::{Attempts, Entry, Manifest, Slot};
use super::{Case, EvalError, Place, Progress};
use crate::config::Dirs;
use crate::git::Target;
use crate::providers::{Model, Usage};
use crate::review::posting::Posting;
use crate::review::prompt::judge;
use crate::review::purpose::Purpose;
use crate::review::{Audience, Budget, Launch, Limits, Prepared, SetupError, prepare};
use crate::store::Agreements;
use crate::text::{Digest, secrets};

/// Rough sizes in bytes, for the estimate alone.
const JUDGE_QUESTION: usize = 8_000;
const JUDGE_REPLY: usize = 1_500;

/// One way of reviewing. The first of an evaluation is what the others are compared with.
#[derive(Clone)]
pub struct Variant {
    pub name: String,
    /// Its panel, settings and `trial_rules` count. Its repository, target, limits and posting do not.
    pub launch: Launch,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// A model of the first variant's config. By default its verifier, else its first seat.
    pub judge: Option<String>,
    /// For all reviews and the judge together. What their saved runs have cost counts too.
    pub limits: Limits,
    /// What the budget has had to pay for besides.
    pub spent: Usage,
    /// Saved reviews are reused only within one take.
    pub take: u32,
}

/// What running an evaluation would do.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Outlook {
    pub reviews: usize,
    /// Those that are saved and judged already.
    pub finished: usize,
    /// Model runs that are still to come, the judge's included.
    pub runs: usize,
    pub estimate: Usage,
    pub spent: Usage,
    pub needs_consent: bool,
    /// Who would get code without the user having named them or agreed to them. Running is agreeing.
    pub new_recipients: BTreeSet<String>,
    pub notes: BTreeSet<String>,
}

pub struct Evaluation {
    pub outlook: Outlook,
    pub(super) manifest: Manifest,
    pub(super) variants: Vec<Variant>,
    /// For each case, unless it cannot be reviewed.
    pub(super) opened: Vec<Option<(Opened, Model)>>,
    pub(super) budget: Budget,
}

impl Evaluation {
    /// Fetches what is not on this machine, and calls no model. Blocks.
    pub fn plan(
        cases: Vec<Case>,
        variants: Vec<Variant>,
        options: &Options,
        tell: &mut dyn FnMut(Progress),
    ) -> Result<Self, EvalError> {
        let mut names = BTreeSet::new();
        if let Some(case) = cases.iter().find(|case| !names.insert(&case.name)) {
            return Err(EvalError::SameName { name: case.name.clone() });
        }
        let first = &variants.first().filter(|_| !cases.is_empty()).ok_or(EvalError::NoCases)?.launch;
        let budget = Budget::new(options.limits, [])?;
        let judge = options.judge.clone().or(first.config.roles.verifier.clone());
        let outlook = Outlook { spent: options.spent, ..Outlook::default() };
        let mut planner =
            Planner { variants: &variants, options, judge, outlook, budget: &budget, seen: BTreeSet::new() };
        let (mut entries, mut opened, mut changes) = (Vec::<Entry>::new(), Vec::new(), Vec::new());
        for Case { name, place, bugs, false_findings } in cases {
            if matches!(place, Place::Remote { .. } | Place::Pull { .. }) {
                tell(Progress::Fetching { case: &name });
            }
            let mut entry = Entry { name, bugs, false_findings, slots: Ok(Vec::new()) };
            let planned = place.open(first).and_then(|change| {
                // Counting one change twice would narrow the intervals for nothing.
                if let Some((_, twin)) = changes.iter().find(|(ends, _)| *ends == [change.base, change.head]) {
                    return Ok(Err(format!("it is the same change as `{twin}`")));
                }
                changes.push(([change.base, change.head], entry.name.clone()));
                planner.add(&entry, &change).map(|(slots, judge)| Ok((slots, (change, judge))))
            });
            let planned = match planned {
                Err(error @ (SetupError::Git(_) | SetupError::Forge(_))) => {
                    Err(secrets::mask(&error.to_string()).into_owned())
                }
                planned => planned?,
            };
            opened.push(planned.as_ref().ok().map(|(_, opened)| opened.clone()));
            entry.slots = planned.map(|(slots, _)| slots);
            entries.push(entry);
        }
        if let (Entry { name, slots: Err(problem), .. }, true) = (&entries[0], opened.iter().all(Option::is_none)) {
            return Err(EvalError::NoneOpened { name: name.clone(), problem: problem.clone() });
        }
        let Planner { mut outlook, judge, .. } = planner;
        let left_out = entries.iter().filter_map(|entry| Some((&entry.name, entry.slots.as_ref().err()?)));
        outlook.notes.extend(left_out.map(|(name, problem)| format!("`{name}` cannot be reviewed: {problem}")));
        outlook.needs_consent |= outlook.runs > first.settings.confirm_above_runs
            || outlook.estimate.cost_usd.is_some_and(|usd| usd > first.settings.confirm_above_usd);
        let names = variants.iter().map(|variant| variant.name.clone()).collect();
        let manifest = Manifest { judge: judge.unwrap_or_default(), variants: names, cases: entries };
        Ok(Self { budget: budget.less(outlook.spent), outlook, manifest, variants, opened })
    }

    /// What [`Results::load`](super::Results::load) takes, once it has run.
    pub fn id(&self) -> String {
        self.manifest.id()
    }

    pub fn judge(&self) -> &str {
        &self.manifest.judge
    }

    /// What a question of this many bytes to the judge's model would cost.
    pub fn estimate_of(&self, question: usize, reply: usize) -> Usage {
        Usage::estimated(question, reply).priced(self.first_opened().1.price)
    }

    pub(super) fn first_opened(&self) -> &(Opened, Model) {
        self.opened.iter().flatten().next().expect("a plan has a case that can be reviewed")
    }
}

/// A review of the case that knows nothing of the user's other reviews, and has nowhere to post.
pub(super) fn launch_for(launch: &Launch, change: &Opened, dirs: Dirs) -> Launch {
    let Opened { repo, base, head, frozen_in, is_own_work } = change.clone();
    Launch {
        purpose: Purpose::Review,
        repo,
        target: match frozen_in {
            Some(folder) => Target::Frozen { base, tree: head, folder },
            // A case's name could tell what to look for.
            None => Target::Between { title: format!("Commits {}..{}", base.short(), head.short()), base, head },
        },
        is_own_work,
        settings: Limits::NONE.put_in(launch.settings.clone()),
        dirs,
        interactive: false,
        reanalyze: false,
        audience: match launch.audience {
            Audience::Dashboard => Audience::Headless,
            audience => audience,
        },
        resume: None,
        pull: None,
        posting: Posting::Off,
        ..launch.clone()
    }
}

struct Planner<'a> {
    variants: &'a [Variant],
    options: &'a Options,
    judge: Option<String>,
    outlook: Outlook,
    budget: &'a Budget,
    /// Two variants may come to the same review, which is paid for once.
    seen: BTreeSet<Slot>,
}

impl Planner<'_> {
    fn add(&mut self, entry: &Entry, change: &Opened) -> Result<(Vec<Slot>, Model), SetupError> {
        let dirs = &self.variants[0].launch.dirs;
        let mut all = Vec::new();
        for variant in self.variants {
            let mut launch = launch_for(&variant.launch, change, dirs.apart(&dirs.evals().join("planning")));
            // So that a model with no price is refused now.
            launch.settings = self.options.limits.put_in(launch.settings);
            launch.shared_budget = Some(self.budget.clone());
            all.push((prepare(&launch)?, launch));
        }
        let (first, launch) = &all[0];
        let judge = first.model(launch, self.judge.get_or_insert_with(|| first.plan.seats[0].model.clone()))?;
        Budget::new(self.options.limits, [&judge])?;
        let judging = Digest::of(&(judge.identity(), judge::SYSTEM, &entry.bugs, &entry.false_findings));
        let mut slots = Vec::new();
        for ((prepared, _), variant) in all.iter().zip(self.variants) {
            let slot = Slot { review: Digest::of(&(prepared.identity(), self.options.take)), judging: judging.clone() };
            if self.seen.insert(slot.clone()) {
                self.count(&slot, entry, prepared, &judge, &variant.launch.dirs);
            }
            slots.push(slot);
        }
        Ok((slots, judge))
    }

    fn count(&mut self, slot: &Slot, entry: &Entry, prepared: &Prepared, judge: &Model, own: &Dirs) {
        let (outlook, plan, dirs) = (&mut self.outlook, &prepared.plan, &self.variants[0].launch.dirs);
        let (attempts, judge_dirs) = (Attempts::read(&slot.review_dirs(dirs)), slot.judge_dirs(dirs));
        outlook.reviews += 1;
        outlook.spent += attempts.usage() + Attempts::read(&judge_dirs).usage();
        outlook.notes.extend(plan.notes.iter().cloned());
        if judge.is_mock {
            outlook.notes.insert("The judge is the mock model, which gives a fixed answer.".to_owned());
        }
        match attempts.whole() {
            Ok(review) if Docket::new(&judge_dirs, entry, review).matches().is_ok() => return outlook.finished += 1,
            Ok(_) => {}
            Err(_) => {
                outlook.runs += plan.runs();
                outlook.estimate += plan.estimate;
                outlook.needs_consent |= plan.needs_consent;
            }
        }
        let agreements = Agreements::new(own);
        outlook.new_recipients.extend(plan.new_recipients.iter().filter(|to| !agreements.has(to)).cloned());
        if !entry.bugs.is_empty() || !entry.false_findings.is_empty() {
            outlook.runs += 1;
            outlook.estimate += Usage::estimated(JUDGE_QUESTION, JUDGE_REPLY).priced(judge.price);
        }
    }
}
