//! A tuning's plan, edits and figures, for a person.

use crate::cli::eval::report::{cost, earlier};
use crate::cli::page::{Block, Page};
use crate::config::REPO_CONFIG;
use crate::review::eval::{Known, MIN_CASES, MIN_DIFFERING};
use crate::review::stats::TOO_FEW;
use crate::review::tune::{Advice, Aim, Assessment, Census, Count, Figures, Lesson, TriedEdit, Tuning};
use crate::text::{count, one_line};

const MAX_LISTED: usize = 10;

pub fn plan(tuning: &Tuning, census: &Census) -> Vec<String> {
    let (model, changes, outlook) = (&tuning.model, count(tuning.changes(), "past change"), &tuning.outlook);
    let work =
        format!("{model} suggests up to three edits, and each is tried on {changes}. Still to do: {}.", cost(outlook));
    let lines = [evidence(census), work].into_iter().chain(earlier(outlook)).chain(outlook.notes.iter().cloned());
    lines.map(|line| one_line(&line)).collect()
}

fn evidence(census: &Census) -> String {
    let Census { dismissed, accepted, missed, since, .. } = census;
    let period =
        if since.is_zero() { "Ever".to_owned() } else { since.strftime("Since %Y-%m-%d %H:%M UTC").to_string() };
    format!(
        "{period}, in {}: {} dismissed, {accepted} accepted and {missed} added by people, on {}.",
        count(census.reviews, "review"),
        count(*dismissed, "finding"),
        count(census.changes, "change"),
    )
}

pub fn page(assessment: &Assessment) -> Page {
    let Assessment { evidence: census, edits, unfinished, usage, .. } = assessment;
    let mut blocks = Vec::from_iter(assessment.id.iter().map(|id| Block::Heading(format!("Tuning {id}"))));
    blocks.push(Block::Sentence(evidence(census)));
    let mut notes = Vec::new();
    match (&assessment.id, &assessment.model) {
        (Some(id), Some(model)) => {
            blocks.extend(match unfinished {
                Some(why) => Some(Block::Sentence(format!("INCOMPLETE. {why}"))),
                None => edits.is_empty().then(|| Block::Sentence(format!("{model} suggested no edit that the cases bear out."))),
            });
            blocks.extend(edits.iter().flat_map(|edit| edit_blocks(edit, id)));
            notes.extend(assessment.set_aside.iter().map(|problem| format!("Not tried: {problem}.")));
            if let Some(evaluation) = &assessment.evaluation {
                notes.extend([
                    format!("{model} wrote the edits. Its matches of new findings to old ones are model-labelled."),
                    "Each edit was tried alone, on changes that it was drawn from, so expect less of it on new ones.".to_owned(),
                    format!("`magpie-tui eval --report {evaluation}` has each seat's figures, and the intervals."),
                ]);
            }
            notes.push(format!("In all: {usage}."));
        }
        _ => blocks.push(Block::Sentence(format!(
            "That is {TOO_FEW}. It takes {MIN_CASES} changes, {MIN_DIFFERING} of them with a finding that was dismissed or \
             added; there are {} and {}. Triage more reviews, or give an earlier --since.",
            census.changes, census.faulted_changes
        ))),
    }
    notes.extend((census.left_out > 0).then(|| {
        format!(
            "Left out: {} on a withheld file, or on a change that cannot be reviewed again.",
            count(census.left_out, "finding")
        )
    }));
    notes.extend(census.damaged.iter().cloned());
    if !notes.is_empty() {
        blocks.extend([Block::Heading("Notes".to_owned()), Block::List(notes)]);
    }
    Page(blocks)
}

fn edit_blocks(edit: &TriedEdit, id: &str) -> Vec<Block> {
    let TriedEdit { number, suggestion, trial, .. } = edit;
    let aim = if suggestion.aim == Aim::Quiet { "fewer dismissed findings" } else { "more wanted findings" };
    let mut blocks = vec![
        Block::Heading(format!("Edit {number}, for {aim}")),
        Block::Sentence(suggestion.why.clone()),
        edit.diff.clone().map_or_else(
            || {
                Block::Sentence(format!(
                    "{REPO_CONFIG} has it already, or it no longer fits: {}",
                    suggestion.edit.text()
                ))
            },
            Block::Diff,
        ),
    ];
    blocks.extend(list("The cases behind it:", suggestion.cases.iter().map(case).collect()));
    let header = ["Raised again, today → with the edit", "Changes", "Dismissed", "Accepted or added"].map(String::from);
    let mut rows = vec![header.to_vec(), row("All", &trial.all), row("Not among its cases", &trial.others)];
    rows.extend((edit.advice == Advice::CountsDiffer).then(|| row("All, as first counted", &edit.first_count)));
    blocks.push(Block::Table(rows));
    blocks.extend(list("No longer raised, though wanted:", trial.lost.iter().map(lost).collect()));
    blocks.extend(list("In no figure:", trial.unscored.clone()));
    let split = format!("{} got better and {} worse", count(trial.better, "change"), trial.worse);
    blocks.push(Block::Sentence(match edit.advice {
        Advice::Accept => format!("ADVISED: {split}. To make it: `magpie-tui tune --report {id} --accept {number}`"),
        Advice::LosesFindings => {
            format!("Not advised: {split}, and it raises fewer of the findings that people wanted.")
        }
        Advice::Worse => format!("Not advised: {split}."),
        Advice::Unclear => format!("No advice: {split}, which chance could explain."),
        Advice::TooFewToTell => format!("No advice: {split}, which is {TOO_FEW}."),
        Advice::Unfinished => "No advice: the trial is unfinished.".to_owned(),
        Advice::CountsDiffer => {
            "No advice: the saved runs no longer give the figures first counted. Run it again.".to_owned()
        }
    }));
    blocks
}

fn list(title: &str, mut items: Vec<String>) -> Vec<Block> {
    if items.len() > MAX_LISTED {
        let more = items.drain(MAX_LISTED - 1..).len();
        items.push(format!("and {more} more, which --format json lists"));
    }
    if items.is_empty() { Vec::new() } else { vec![Block::Sentence(title.to_owned()), Block::List(items)] }
}

fn case(lesson: &Lesson) -> String {
    let Lesson { session, finding, title, .. } = lesson;
    let reason = lesson.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{session} {finding} {} {title} ({}{reason})", lesson.known().location(), lesson.ruling.word())
}

fn lost(known: &Known) -> String {
    format!("{} {}", known.location(), known.description.lines().next().unwrap_or_default())
}

fn row(name: &str, Figures { changes, dismissed, wanted }: &Figures) -> Vec<String> {
    let cell = |Count { before, after, of }: &Count| {
        if *of == 0 { "none".to_owned() } else { format!("{before} → {after} of {of}") }
    };
    vec![name.to_owned(), changes.to_string(), cell(dismissed), cell(wanted)]
}
