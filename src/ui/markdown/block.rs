//! Lays out one block of Markdown.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::Span;

use crate::text::for_terminal;
use crate::ui::theme::{Ink, Theme};
use crate::ui::wrap::{Row, Spans, blanks, fit, width_of, wrap_behind};

pub(super) fn lay_out(source: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let mut layout = Layout {
        theme,
        width,
        rows: Vec::new(),
        inline: Vec::new(),
        inks: Vec::new(),
        margins: Vec::new(),
        numbers: Vec::new(),
        links: Vec::new(),
        code: None,
        table: Vec::new(),
    };
    super::parser(&for_terminal(source)).for_each(|event| layout.take(event));
    layout.rows
}

struct Layout<'a> {
    theme: &'a Theme,
    width: usize,
    rows: Vec<Row>,
    /// Text that has not been wrapped yet.
    inline: Spans,
    inks: Vec<Ink>,
    /// One for each quote and list item that is open.
    margins: Vec<Margin>,
    /// For each open list, its next number.
    numbers: Vec<Option<u64>>,
    links: Vec<String>,
    code: Option<Code>,
    table: Vec<Vec<Spans>>,
}

enum Margin {
    Quote,
    /// The marker shows on the item's first row only.
    Item {
        marker: String,
        is_shown: bool,
    },
}

struct Code {
    language: String,
    text: String,
}

impl Layout<'_> {
    fn take(&mut self, event: Event) {
        let theme = self.theme;
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Text(text) | Event::InlineHtml(text) | Event::InlineMath(text) | Event::DisplayMath(text) => {
                match &mut self.code {
                    Some(code) => code.text += &text,
                    None => self.write(theme.text, &text),
                }
            }
            Event::Html(line) => {
                self.write(theme.text, line.trim_end());
                self.flush();
            }
            Event::Code(text) => self.write(theme.markdown.code, &text),
            Event::SoftBreak => self.write(theme.text, " "),
            Event::HardBreak => self.flush(),
            Event::Rule => self.emit(&[theme.muted.on("───")]),
            Event::TaskListMarker(is_done) => self.write(theme.muted, if is_done { "[x] " } else { "[ ] " }),
            Event::FootnoteReference(_) => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        let inks = &self.theme.markdown;
        let mut ink = Ink::default();
        match tag {
            Tag::Emphasis => ink = Ink(Style::new().italic()),
            Tag::Strikethrough => ink = Ink(Style::new().crossed_out()),
            Tag::Strong => ink = self.theme.strong,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                ink = inks.link;
                self.links.push(dest_url.into_string());
            }
            block => {
                self.flush();
                match block {
                    Tag::Heading { .. } => ink = inks.heading,
                    Tag::BlockQuote(_) => {
                        ink = inks.quote;
                        self.margins.push(Margin::Quote);
                    }
                    Tag::List(first) => self.numbers.push(first),
                    Tag::Item => self.open_item(),
                    Tag::CodeBlock(kind) => {
                        let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                        let language = info.split([' ', ',']).next().unwrap_or_default().to_owned();
                        self.code = Some(Code { language, text: String::new() });
                    }
                    Tag::TableHead | Tag::TableRow => {
                        ink = if self.table.is_empty() { self.theme.strong } else { ink };
                        self.table.push(Vec::new());
                    }
                    _ => {}
                }
            }
        }
        self.inks.push(self.ink().with(ink));
    }

    fn open_item(&mut self) {
        let marker = match self.numbers.last_mut() {
            Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
            _ => "• ".to_owned(),
        };
        self.margins.push(Margin::Item { marker, is_shown: false });
    }

    fn close(&mut self, tag: TagEnd) {
        self.inks.pop();
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {}
            TagEnd::Link | TagEnd::Image => {
                // Where a link leads is never hidden behind its words.
                let is_shown = |address: &String| self.inline.last().is_some_and(|words| words.content == *address);
                if let Some(address) = self.links.pop().filter(|address| !is_shown(address)) {
                    self.write(self.theme.muted, &format!(" ({address})"));
                }
            }
            TagEnd::TableCell => {
                self.table.last_mut().into_iter().for_each(|row| row.push(std::mem::take(&mut self.inline)))
            }
            TagEnd::Table => self.close_table(),
            TagEnd::CodeBlock => self.close_code(),
            TagEnd::List(_) => drop(self.numbers.pop()),
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.flush();
                self.margins.pop();
            }
            _ => self.flush(),
        }
    }

    fn close_code(&mut self) {
        let Some(Code { language, text }) = self.code.take() else {
            return;
        };
        self.margins.push(Margin::Quote);
        for line in self.theme.syntax.highlight(&language, text.lines()) {
            self.emit(&line);
        }
        self.margins.pop();
    }

    /// Columns line up where the table fits. Otherwise each of its rows wraps as text.
    fn close_table(&mut self) {
        let (table, bar) = (std::mem::take(&mut self.table), self.theme.muted.on(" │ "));
        let widest = |column| table.iter().filter_map(|row| row.get(column)).map(|cell: &Spans| width_of(cell)).max();
        let widths: Vec<_> = (0..).map_while(widest).collect();
        let fits = widths.iter().map(|width| width + bar.width()).sum::<usize>() <= self.width + bar.width();
        for row in table {
            let cells = row.into_iter().zip(&widths).map(|(cell, width)| if fits { fit(cell, *width) } else { cell });
            self.emit(&cells.collect::<Vec<_>>().join(&bar));
        }
    }

    fn ink(&self) -> Ink {
        self.inks.last().copied().unwrap_or_default()
    }

    fn write(&mut self, ink: Ink, text: &str) {
        self.inline.push(self.ink().with(ink).on(text));
    }

    fn flush(&mut self) {
        let inline = std::mem::take(&mut self.inline);
        if !inline.is_empty() {
            self.emit(&inline);
        }
    }

    fn emit(&mut self, spans: &[Span<'static>]) {
        let (lead, margin) = (self.margin(), self.margin());
        self.rows.extend(wrap_behind(&lead, &margin, spans, self.width));
    }

    /// What stands before the next row.
    fn margin(&mut self) -> Spans {
        let muted = self.theme.muted;
        let spans = self.margins.iter_mut().map(|margin| match margin {
            Margin::Quote => muted.on("│ "),
            Margin::Item { marker, is_shown } => match std::mem::replace(is_shown, true) {
                true => blanks(marker.chars().count()),
                false => muted.on(marker),
            },
        });
        spans.collect()
    }
}
