//! An evaluation's plan and figures, for a person.

use std::collections::BTreeMap;

use crate::cli::page::{Block, Page};
use crate::config::Severity;
use crate::review::eval::{
    Checking, Comparison, Contender, Difference, Evaluation, Figure, Leaning, MIN_CASES, Metric, Outlook, RESAMPLES,
    Row, Scorecard, VariantCard,
};
use crate::review::stats::TOO_FEW;
use crate::text::{count, dollars, one_line, tokens};

const TABLES: [&[Metric]; 3] = [
    &[Metric::Precision, Metric::Recall, Metric::F1],
    &[Metric::FalseAlarms, Metric::KnownFalse],
    &[Metric::Usd, Metric::Tokens, Metric::Seconds],
];

pub fn cost(outlook: &Outlook) -> String {
    format!("{} · about {}", count(outlook.runs, "run"), outlook.estimate)
}

pub fn plan(evaluation: &Evaluation) -> Vec<String> {
    let outlook = &evaluation.outlook;
    let (judge, left) = (evaluation.judge(), count(outlook.reviews - outlook.finished, "review"));
    let work = format!("{left} to finish, judged by {judge}: {}.", cost(outlook));
    [work].iter().chain(&earlier(outlook)).chain(&outlook.notes).map(|line| one_line(line)).collect()
}

pub fn earlier(Outlook { finished, spent, .. }: &Outlook) -> Option<String> {
    let finished_reviews = count(*finished, "review");
    (spent.tokens() > 0 || *finished > 0)
        .then(|| format!("{finished_reviews} finished earlier. Already spent, which counts towards a budget: {spent}."))
}

pub fn page(card: &Scorecard) -> Page {
    let mut blocks = vec![Block::Heading(format!("Evaluation {}", card.id))];
    card.variants.iter().for_each(|variant| blocks.extend(variant_blocks(variant)));
    for comparison in card.comparisons.iter().filter(|comparison| comparison.checking == Checking::After) {
        blocks.extend(comparison_blocks(&card.variants[0].name, comparison));
    }
    let mut notes = vec![
        format!("Matches between findings and known bugs are model-labelled, by {}.", card.judge),
        "A true finding that is not among the known bugs counts as wrong. A clean case only has no known bug."
            .to_owned(),
        format!("Ranges are 95% intervals, from a seeded bootstrap of {RESAMPLES} draws of whole cases."),
        format!("Where all cases agree, a rate has Wilson's interval. Under {MIN_CASES} cases is {TOO_FEW}."),
        "A seat's or linter's rows are its own first pass, and what the panel's checks left of that.".to_owned(),
    ];
    notes
        .extend((card.least_severity > Severity::P3).then(|| format!("Only {} and worse count.", card.least_severity)));
    notes.extend(card.damaged.iter().cloned());
    blocks.extend([Block::Heading("Notes".to_owned()), Block::List(notes)]);
    Page(blocks)
}

fn variant_blocks(variant: &VariantCard) -> Vec<Block> {
    let mut unscored = BTreeMap::<&str, Vec<&str>>::new();
    for case in &variant.cases {
        case.unscored.iter().for_each(|why| unscored.entry(why).or_default().push(&case.name));
    }
    let (cases, scored) = (variant.cases.len(), variant.rows[0].cases);
    let mut blocks = vec![Block::Heading(format!("{}: {scored} of {} scored", variant.name, count(cases, "case")))];
    if !unscored.is_empty() {
        let [found, bugs] = variant.found_of_all;
        blocks.push(Block::Sentence(format!(
            "INCOMPLETE. The figures leave out these cases. With their bugs as missed, the panel found {found} of {bugs}."
        )));
        blocks.push(Block::List(unscored.iter().map(|(why, names)| format!("{}: {why}", names.join(", "))).collect()));
    }
    blocks.extend(TABLES.iter().filter_map(|metrics| table(&variant.rows, metrics)));
    blocks.push(Block::Sentence(format!("Reviews: {}. The judge: {}.", variant.reviewing, variant.judging)));
    blocks.extend((!variant.notes.is_empty()).then(|| Block::List(variant.notes.iter().cloned().collect())));
    blocks
}

/// Without the rows and columns that would be empty.
fn table(rows: &[Row], metrics: &[Metric]) -> Option<Block> {
    let metrics: Vec<_> =
        metrics.iter().filter(|metric| rows.iter().any(|row| row.figures.contains_key(metric))).collect();
    let header = ["", "Checks"].into_iter().chain(metrics.iter().map(|metric| name(**metric))).map(String::from);
    let line = |row: &Row| {
        let mut who = match &row.contender {
            Contender::Panel => "Panel".to_owned(),
            Contender::Seat(name) => format!("{name} alone"),
            Contender::Linter(name) => format!("{name} (linter) alone"),
        };
        if row.cases < rows[0].cases {
            who += &format!(", in {}", count(row.cases, "case"));
        }
        let when = if row.checking == Checking::Before { "before" } else { "after" };
        let cell =
            |metric: &&Metric| row.figures.get(metric).map_or_else(|| "none".to_owned(), |it| figure(**metric, it));
        [who, when.to_owned()].into_iter().chain(metrics.iter().map(cell)).collect()
    };
    let filled = rows.iter().filter(|row| metrics.iter().any(|metric| row.figures.contains_key(metric)));
    (!metrics.is_empty()).then(|| Block::Table(std::iter::once(header.collect()).chain(filled.map(line)).collect()))
}

fn comparison_blocks(first: &str, Comparison { variant, cases, differences, .. }: &Comparison) -> Vec<Block> {
    let line = |(metric, difference): (&Metric, &Difference)| {
        let signed = |value: f64| format!("{}{}", if value < 0.0 { '-' } else { '+' }, amount(*metric, value.abs()));
        let range = difference.interval.map(|[low, high]| format!(" ({} to {})", signed(low), signed(high)));
        let leaning = match difference.leaning {
            Leaning::Better => "better",
            Leaning::Worse => "worse",
            Leaning::Unclear => "no clear difference",
            Leaning::TooFewToTell => TOO_FEW,
        };
        let [from, to] = [&difference.from, &difference.to].map(|figure| counted(*metric, figure));
        vec![
            name(*metric).to_owned(),
            from,
            to,
            signed(difference.value) + &range.unwrap_or_default(),
            leaning.to_owned(),
        ]
    };
    let header = ["", first, variant, "Paired difference", ""].map(String::from).to_vec();
    let heading = format!("{variant} against {first}, after checks, on the {} that both scored", count(*cases, "case"));
    vec![Block::Heading(heading), Block::Table(std::iter::once(header).chain(differences.iter().map(line)).collect())]
}

fn name(metric: Metric) -> &'static str {
    match metric {
        Metric::Precision => "Precision",
        Metric::Recall => "Recall",
        Metric::F1 => "F1",
        Metric::FalseAlarms => "Clean cases flagged",
        Metric::KnownFalse => "Known false, raised again",
        Metric::Usd => "Cost a case",
        Metric::Tokens => "Tokens a case",
        Metric::Seconds => "Time a case",
    }
}

fn amount(metric: Metric, value: f64) -> String {
    match metric {
        Metric::Usd => dollars(value),
        Metric::Tokens => tokens(value.round() as u64),
        Metric::Seconds => format!("{value:.1} s"),
        _ => format!("{:.0}%", value * 100.0),
    }
}

/// `62% 8/13`
fn counted(metric: Metric, figure: &Figure) -> String {
    amount(metric, figure.value) + &figure.counts.map(|[part, whole]| format!(" {part}/{whole}")).unwrap_or_default()
}

/// `62% 8/13 (38%–85%)`
fn figure(metric: Metric, figure: &Figure) -> String {
    let range = figure.interval.map(|ends| ends.map(|end| amount(metric, end)).join("–"));
    format!("{} ({})", counted(metric, figure), range.as_deref().unwrap_or(TOO_FEW))
}
