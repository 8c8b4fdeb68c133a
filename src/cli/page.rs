//! Headings, sentences and tables, written as plain text or as Markdown. Whatever they hold stays text.

use unicode_width::UnicodeWidthStr;

use super::args::Format;
use crate::text::{for_terminal, markdown, one_line};

/// The forms that a report of figures comes in.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ReportFormat {
    Text,
    Markdown,
    Json,
}

impl From<ReportFormat> for Format {
    fn from(format: ReportFormat) -> Self {
        match format {
            ReportFormat::Text => Self::Text,
            ReportFormat::Markdown => Self::Markdown,
            ReportFormat::Json => Self::Json,
        }
    }
}

#[derive(Default)]
pub struct Page(pub Vec<Block>);

pub enum Block {
    Heading(String),
    Sentence(String),
    List(Vec<String>),
    /// The first row is the header.
    Table(Vec<Vec<String>>),
    Diff(String),
}

impl Page {
    pub fn written_as(&self, format: Format) -> String {
        if format == Format::Markdown { self.markdown() } else { self.text() }
    }

    pub fn text(&self) -> String {
        self.join(|block| match block {
            Block::Heading(text) | Block::Sentence(text) => vec![one_line(text)],
            Block::List(items) => items.iter().map(|item| format!("  - {}", one_line(item))).collect(),
            Block::Diff(diff) => for_terminal(diff).lines().map(|line| format!("    {line}")).collect(),
            Block::Table(rows) => {
                let width = |column: usize| rows.iter().map(|row| one_line(&row[column]).width()).max().unwrap_or(0);
                let padded = |(column, cell): (usize, &String)| {
                    let cell = one_line(cell);
                    format!("  {cell}{}", " ".repeat(width(column) - cell.width()))
                };
                rows.iter()
                    .map(|row| row.iter().enumerate().map(padded).collect::<String>().trim_end().to_owned())
                    .collect()
            }
        })
    }

    fn markdown(&self) -> String {
        let plain = |text: &String| markdown::plain(&one_line(text));
        self.join(|block| match block {
            Block::Heading(text) => vec![format!("## {}", plain(text))],
            Block::Sentence(text) => vec![plain(text)],
            Block::List(items) => items.iter().map(|item| format!("- {}", plain(item))).collect(),
            Block::Diff(diff) => vec![markdown::fenced("diff", diff.trim_end_matches('\n'))],
            Block::Table(rows) => {
                let cell = |text: &String| plain(text).replace('|', "\\|");
                let line = |row: &Vec<String>| format!("| {} |", row.iter().map(cell).collect::<Vec<_>>().join(" | "));
                let mut lines: Vec<_> = rows.iter().map(line).collect();
                lines.insert(1, format!("|{}", "---|".repeat(rows[0].len())));
                lines
            }
        })
    }

    fn join(&self, lines: impl Fn(&Block) -> Vec<String>) -> String {
        self.0.iter().map(|block| lines(block).join("\n") + "\n").collect::<Vec<_>>().join("\n")
    }
}
