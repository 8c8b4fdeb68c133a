//! Dialogs, drawn over a dimmed screen.

use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::{Color, Modifier};
use ratatui::widgets::{Clear, Widget};

use super::canvas::{Canvas, Labels, inner_width, take_bottom, take_top};
use super::clock::spinner;
use super::hints::{help, hints};
use super::memo::Memo;
use super::wrap::{Row, wrap};
use super::{markdown, marks, picker, posting, questions};
use crate::app::{App, Asking, Field, Overlay, PICKER_ROWS, Pane, Scroll, Spot, Subject};
use crate::text::count;

const SLIM: u16 = 32;
const NARROW: u16 = 68;
const WIDE: u16 = 92;
/// Kept blank around a dialog, so that its border is not taken for one behind it.
const HALO: Margin = Margin::new(2, 1);
const EDITOR_ROWS: usize = 10;

#[derive(Default)]
pub struct Memos {
    queue: Memo<(String, usize)>,
    preview: posting::Previewed,
}

pub fn draw(canvas: &mut Canvas, area: Rect, app: &App, overlay: &Overlay, memos: &mut Memos) {
    // A theme is judged by the screen behind the switcher, and a chat is about what is above it.
    for place in area.positions().filter(|_| !matches!(overlay, Overlay::Themes(_) | Overlay::Chat)) {
        let behind = &mut canvas.buffer[place];
        (behind.fg, behind.modifier) = (Color::Reset, Modifier::DIM);
    }
    let theme = canvas.theme;
    let widest = match overlay {
        Overlay::Help(..) | Overlay::Picker(_) | Overlay::Queue(_) | Overlay::Post(_) => WIDE,
        Overlay::Prompt(Asking::Comment(_) | Asking::Finding(_) | Asking::Description | Asking::Answer(_), _) => WIDE,
        // It hides as little as it can of the screen that shows the theme.
        Overlay::Themes(row) if app.themes.get(*row).is_none_or(|choice| choice.problem.is_none()) => SLIM,
        _ => NARROW,
    };
    let inset = if area.width >= NARROW { area.width - 2 * HALO.horizontal } else { area.width };
    let column = area.centered_horizontally(Constraint::Length(inset.min(widest)));
    let (mut dialog, width) = (Dialog { canvas, column, app }, inner_width(column));
    match overlay {
        Overlay::Help(query, scroll) => {
            // As high as the whole list, so that it does not jump while the user types.
            let mut inner = dialog.open("Keys", help(app, "", width, theme).len() + 1);
            canvas.field(take_top(&mut inner, 1), query);
            canvas.scrolled(Pane::Dialog, inner, &[&help(app, &query.text(), width, theme)], *scroll);
        }
        Overlay::Themes(selected) => dialog.themes(*selected),
        Overlay::Queue(scroll) => {
            let text = app.queue_markdown();
            dialog.text(
                "Queue",
                memos.queue.rows((text.clone(), width), || markdown::render(&text, width, theme)),
                *scroll,
            );
        }
        Overlay::Post(scroll) => {
            if let Some(screen) = app.review_screen()
                && let Some(pull) = &screen.review.pull
            {
                let (title, rows) = posting::dialog(screen, pull, width, dialog.canvas, &mut memos.preview);
                dialog.text(&title, &rows, *scroll);
            }
        }
        Overlay::Picker(choosing) => {
            let inner = dialog.open(&picker::title(choosing, &app.start), PICKER_ROWS + 1);
            picker::draw(canvas, inner, choosing, &app.start);
        }
        Overlay::Prompt(asking, field) => dialog.prompt(asking, field),
        Overlay::Chat => {}
        Overlay::Preparing => {
            let doing = match app.subject() {
                Some(Subject::Pull(address)) => format!("Fetching pull request #{}…", address.number),
                Some(Subject::NamedPull(_)) => "Fetching the pull request…".to_owned(),
                Some(Subject::Session(..)) | None => "Opening the saved review…".to_owned(),
                Some(_) => "Collecting the change and planning its review…".to_owned(),
            };
            let said = [theme.accent.on(spinner(app.now)), theme.text.on(format!(" {doing}"))];
            dialog.text("Starting", &wrap(&said, width), Scroll::default());
        }
        Overlay::Confirm(question) => {
            let (title, rows) = questions::ask(question, app, width, theme);
            dialog.text(title, &rows, Scroll::default());
        }
        Overlay::Problem(problem) => {
            dialog.text(
                "That did not work",
                &marks::trouble(&problem.message, &problem.hint, width, theme),
                Scroll::default(),
            );
        }
    }
}

struct Dialog<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    column: Rect,
    app: &'a App,
}

impl Dialog<'_, '_> {
    /// Draws an empty dialog with its keys, and returns the room inside it.
    fn open(&mut self, title: &str, rows: usize) -> Rect {
        let (theme, height) = (self.canvas.theme, (rows + 2).min(self.column.height.into()) as u16);
        let area = Rect { y: self.column.y + (self.column.height - height) * 2 / 5, height, ..self.column };
        let halo = area.outer(HALO).intersection(Rect {
            y: self.column.y,
            height: self.column.height,
            ..self.canvas.buffer.area
        });
        Clear.render(halo, self.canvas.buffer);
        // The half of a wide glyph that lies outside the dialog would reach into it.
        for row in halo.rows().filter(|row| row.x > 0) {
            let beside = &mut self.canvas.buffer[(row.x - 1, row.y)];
            if theme.text.on(beside.symbol()).width() > 1 {
                beside.reset();
            }
        }
        let labels = Labels { bottom: hints(self.app, inner_width(area), theme), ..Labels::titled(title, true, theme) };
        self.canvas.frame(area, labels)
    }

    fn text(&mut self, title: &str, rows: &[Row], scroll: Scroll) {
        let inner = self.open(title, rows.len());
        self.canvas.scrolled(Pane::Dialog, inner, &[rows], scroll);
    }

    fn themes(&mut self, selected: usize) {
        let (theme, choices) = (self.canvas.theme, &self.app.themes);
        let problem = choices.get(selected).and_then(|choice| choice.problem.as_ref());
        let trouble = problem
            .map(|problem| marks::trouble(&problem.message, &problem.hint, inner_width(self.column), theme))
            .unwrap_or_default();
        let mut inner = self.open("Theme", choices.len() + trouble.len());
        self.canvas.rows(take_bottom(&mut inner, trouble.len()), &trouble);
        self.canvas.list(Pane::Dialog, inner, choices.len(), selected, |row| {
            let (cursor, ink) = theme.cursor(row == selected, true);
            let broken = theme.bad.on(if choices[row].problem.is_some() { "  broken" } else { "" });
            vec![cursor, ink.on(&choices[row].name), broken].into()
        });
    }

    fn prompt(&mut self, asking: &Asking, field: &Field) {
        let review = self.app.review_screen().map(|screen| &screen.review);
        let (title, guidance) = match asking {
            Asking::Topic => ("Discuss a question".to_owned(), "The panel answers in the language that you ask in."),
            Asking::FollowUp if review.is_some_and(|review| review.debates().is_empty()) => {
                ("Draft it again".to_owned(), "What should be different, such as \"shorter\" or \"in German\".")
            }
            Asking::FollowUp => {
                ("A follow-up question".to_owned(), "The panel debates it, knowing what it has concluded.")
            }
            Asking::Description => ("The description".to_owned(), "The first line is the title."),
            Asking::Answer(number) => {
                let item = review.and_then(|review| review.quiz().into_iter().nth(number.checked_sub(1)?));
                (format!("Question {number}"), item.map_or("", |item| &item.question.question))
            }
            Asking::Files => {
                ("Named files".to_owned(), "Files or folders, with blanks between. A dot means this folder.")
            }
            Asking::Patch => ("A patch file".to_owned(), "The path of a unified diff."),
            Asking::Instructions => ("Custom instructions".to_owned(), "They go with whatever you review."),
            Asking::Comment(id) => (format!("Comment for {id}"), "Accepting also queues the finding."),
            Asking::Key => (
                "Add an API key".to_owned(),
                "Paste a key of Anthropic, OpenAI, Google or OpenRouter; for MiniMax, type minimax and a blank first. \
                 It is kept in your config file, which only you can read, and reviews will send code to that vendor.",
            ),
            Asking::Endpoint => (
                "Add a server".to_owned(),
                "The address of an OpenAI-compatible server. To name its models, put them after it: http://127.0.0.1:8080/v1 one,two",
            ),
            Asking::Filter => return,
            Asking::Dismissal => {
                let targets =
                    self.app.review_screen().map(|screen| screen.triage.targets(&screen.review)).unwrap_or_default();
                let what = if let [only] = targets[..] { only.id.to_string() } else { count(targets.len(), "finding") };
                (
                    format!("Dismiss {what}"),
                    "A dismissed finding does not block, and stays quiet in this repository until the code that it quotes changes.",
                )
            }
            Asking::Finding(spot) => {
                let place = match spot {
                    Some(Spot { path, line: Some((line, _)) }) => format!("{path}:{line}"),
                    Some(Spot { path, .. }) => path.clone(),
                    None => "the whole change".to_owned(),
                };
                (
                    format!("Your finding on {place}"),
                    "The first line is its title, and may start with a severity from P0 to P3.",
                )
            }
            Asking::Style => (
                "Rewrite the queue".to_owned(),
                "How every queued comment should read, such as \"be brief\" or \"in Chinese\".",
            ),
            Asking::SavePath => ("Save the queue".to_owned(), "The path of the Markdown file to write."),
        };
        let mut guidance = wrap(&[self.canvas.theme.muted.on(guidance)], inner_width(self.column));
        guidance.push(Row::default());
        let mut inner = self.open(&title, guidance.len() + if field.has_lines() { EDITOR_ROWS } else { 1 });
        if usize::from(inner.height) > guidance.len() {
            self.canvas.rows(take_top(&mut inner, guidance.len()), &guidance);
        }
        field.widget().render(inner, self.canvas.buffer);
    }
}
