//! The figures, for a person or a program.

use std::borrow::Cow;

use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde::Serialize;

use crate::cli::page::{Block, Page};
use crate::review::stats::{Count, Figures, Row, Tally};
use crate::text::tokens;

const NONE: &str = "-";

#[derive(Serialize)]
pub struct Json<'a> {
    version: u32,
    repository: Option<Cow<'a, str>>,
    since: Option<Date>,
    until: Option<Date>,
    #[serde(flatten)]
    figures: &'a Figures,
}

impl<'a> Json<'a> {
    pub fn of(figures: &'a Figures, now: &ZonedDateTime) -> Self {
        let (repository, period) = (figures.inquiry.repository.as_ref(), figures.inquiry.period);
        let repository = repository.map(|root| root.to_string_lossy());
        Self { version: 1, repository, since: period.first_day(now.date()), until: period.end, figures }
    }
}

pub fn page(figures: &Figures) -> Page {
    let mut blocks = vec![Block::Heading(format!("Stats: {}", figures.inquiry.title()))];
    if figures.is_empty() {
        let what_else = "Try an earlier --since, --all-repos, or --forge for reviews in CI or by the bot.";
        blocks.push(Block::Sentence(format!("No review is on record. {what_else}")));
    } else {
        blocks.push(Block::Sentence(figures.headline()));
    }
    let section = |title: &str, items: Vec<String>| match items.is_empty() {
        true => Vec::new(),
        false => vec![Block::Heading(title.to_owned()), Block::List(items)],
    };
    blocks.extend(section("Warnings", figures.warnings()));
    if figures.is_empty() {
        return Page(blocks);
    }
    blocks.extend(section("Advice", figures.advice.clone()));
    let seats: Vec<_> = labelled(std::slice::from_ref(&figures.panel)).chain(labelled(&figures.seats)).collect();
    let (lenses, severities): (Vec<_>, Vec<_>) =
        (labelled(&figures.lenses).collect(), labelled(&figures.severities).collect());
    for (title, rows) in [("Seats", seats), ("Lenses", lenses), ("Severities", severities)] {
        if !rows.is_empty() {
            blocks.extend([Block::Heading(title.to_owned()), counts(&rows), rates(&rows)]);
            blocks.extend(costs(&rows));
        }
    }
    let bars = figures.panel.over_time.iter().enumerate().filter(|(_, tally)| **tally != Tally::default());
    let bars: Vec<_> = bars.map(|(bar, tally)| (figures.calendar.starts[bar].to_string(), tally)).collect();
    let title = format!("The panel by {}", figures.calendar.grain.noun());
    blocks.extend([Block::Heading(title), counts(&bars), rates(&bars)]);
    blocks.extend(costs(&bars));
    let legend = Figures::LEGEND.iter().map(|(word, meaning)| format!("{}: {meaning}", capital(word)));
    blocks.extend(section("Notes", figures.notes().into_iter().chain(legend).collect()));
    Page(blocks)
}

fn labelled(rows: &[Row]) -> impl Iterator<Item = (String, &Tally)> {
    rows.iter().map(|row| (row.label.clone(), &row.total))
}

fn capital(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

fn table<const N: usize>(rows: &[(String, &Tally)], header: [&str; N], cells: impl Fn(&Tally) -> [String; N]) -> Block {
    let header = std::iter::once(String::new()).chain(header.map(capital)).collect();
    let line = |(label, tally): &(String, &Tally)| std::iter::once(label.clone()).chain(cells(tally)).collect();
    Block::Table(std::iter::once(header).chain(rows.iter().map(line)).collect())
}

fn counts(rows: &[(String, &Tally)]) -> Block {
    table(rows, Count::ALL.map(Count::word), |tally| {
        Count::ALL.map(|count| match (count, tally.count(count)) {
            (Count::Alone, alone @ 1..) => format!("{alone} ({} accepted)", tally.alone_accepted),
            (_, number) => number.to_string(),
        })
    })
}

fn rates(rows: &[(String, &Tally)]) -> Block {
    table(rows, Tally::default().rates().named().map(|(name, _)| name), |tally| {
        tally.rates().named().map(|(_, rate)| if rate.whole == 0 { NONE.to_owned() } else { rate.to_string() })
    })
}

/// Of the rows that have a cost on record.
fn costs(rows: &[(String, &Tally)]) -> Option<Block> {
    let rows: Vec<_> = rows.iter().filter(|(_, tally)| tally.spend.is_some()).cloned().collect();
    (!rows.is_empty()).then(|| {
        table(&rows, ["reviews", "cost", "tokens", "time", "for each accepted finding"], |tally| {
            let spend = tally.spend.unwrap_or_default();
            let each = tally.price().map(|price| format!("{}, {} ({})", price.cost(), price.time(), price.basis()));
            let each = each.unwrap_or_else(|| "none accepted".to_owned());
            [tally.reviews.to_string(), spend.cost(), tokens(spend.tokens), spend.time(), each]
        })
    })
}
