//! The overview: all of a review but its findings.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Labels, inner_width};
use super::memo::Memo;
use super::theme::Theme;
use super::wrap::{Row, Spans, blanks, clip, fit, hang, wrap};
use super::{features, header, markdown, marks, timeline};
use crate::app::{Pane, ReviewScreen};
use crate::context::{Context, Place, SymbolEdit};
use crate::forge::Pull;
use crate::providers::Usage;
use crate::review::export::heading;
use crate::review::posting::Delivery;
use crate::review::{FileStatus, Member, Review, Stage};
use crate::text::{count, dollars, tokens};

const WIDEST_TEXT: usize = 120;
/// From this width on, the figures stand beside the prose.
const TWO_COLUMNS: usize = 170;
const GUTTER: usize = 4;
const MOST_LISTED: usize = 12;

/// All that the overview's rows depend on. Streamed text is no part of it.
#[derive(PartialEq)]
pub struct Revision {
    width: usize,
    is_wide: bool,
    stage: Stage,
    has_context: bool,
    ended_turns: usize,
    usage: Usage,
    delivery: Delivery,
    remarks: Vec<Row>,
    second: i64,
}

pub fn draw(canvas: &mut Canvas, area: Rect, screen: &ReviewScreen, memo: &mut Memo<Revision>) {
    let (theme, review, is_wide) = (canvas.theme, &screen.review, inner_width(area) >= TWO_COLUMNS);
    let width = if is_wide { (inner_width(area) - GUTTER) / 2 } else { inner_width(area) }.min(WIDEST_TEXT);
    let remarks = header::remarks(review, width, theme);
    let end = timeline::end(review, screen.is_running().then_some(canvas.now));
    let revision = Revision {
        second: end.as_second(),
        width,
        is_wide,
        stage: review.stage,
        has_context: review.context.is_some(),
        ended_turns: review.turns.iter().filter(|turn| !turn.is_running()).count(),
        usage: review.usage(),
        delivery: review.delivery.clone(),
        remarks: remarks.clone(),
    };
    let rows = memo.rows(revision, || {
        let prose = titled(
            theme,
            [
                (
                    "Pull request",
                    review.pull.as_ref().map(|pull| pull_request(pull, review, width, theme)).unwrap_or_default(),
                ),
                ("Caveats and notes", remarks),
                ("Conclusion", answer(review, Member::SUMMARIZER, review.conclusion(), width, theme)),
                ("Analysis", answer(review, Member::ANALYZER, review.analysis(), width, theme)),
            ],
        );
        let figures = titled(
            theme,
            [
                (
                    "Features",
                    review.survey().map(|survey| features::rows(screen, survey, width, theme)).unwrap_or_default(),
                ),
                ("Timeline", timeline::rows(review, end, width, theme)),
                ("Cost", cost(review, width, theme)),
                (
                    "Context",
                    context(&review.context.clone().unwrap_or_default(), &review.plan.rule_files, width, theme),
                ),
                ("Coverage", coverage(review, width, theme)),
            ],
        );
        match prose.is_empty() {
            true => figures,
            false if is_wide => side_by_side(&prose, &figures, width + GUTTER),
            false => [prose, figures].join(&Row::default()),
        }
    });
    let inner = canvas.frame(area, Labels::titled("Overview", true, theme));
    canvas.scrolled(Pane::Overview, inner, &[rows], screen.overview);
}

/// An empty section is left out.
fn titled<const N: usize>(theme: &Theme, sections: [(&str, Vec<Row>); N]) -> Vec<Row> {
    let sections = sections.into_iter().filter(|(_, rows)| !rows.is_empty());
    let titled: Vec<_> = sections.map(|(title, rows)| [vec![theme.selected.on(title).into()], rows].concat()).collect();
    titled.join(&Row::default())
}

fn side_by_side(left: &[Row], right: &[Row], column: usize) -> Vec<Row> {
    let spans = |rows: &[Row], place: usize| rows.get(place).map(|row| row.spans.clone()).unwrap_or_default();
    let row = |place| [fit(spans(left, place), column), spans(right, place)].concat().into();
    (0..left.len().max(right.len())).map(row).collect()
}

fn pull_request(pull: &Pull, review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let states = [(pull.is_draft, " · draft"), (pull.is_fork, " · from a fork"), (!pull.is_open, " · no longer open")];
    let states: String = states.into_iter().filter_map(|(holds, state)| holds.then_some(state)).collect();
    let about = format!("by {} · {} → {}{states}", pull.author.name, pull.head_branch, pull.base_branch);
    let mut lines = vec![
        vec![theme.strong.on(format!("#{} {}", pull.address.number, pull.title))],
        vec![theme.muted.on(about)],
        vec![theme.markdown.link.on(&pull.url)],
    ];
    if let Delivery::Posted(receipt) = &review.delivery {
        lines.push(vec![theme.muted.on("The summary is at "), theme.markdown.link.on(&receipt.url)]);
    }
    lines.iter().flat_map(|line| wrap(line, width)).collect()
}

fn answer(review: &Review, role: Member, text: Option<String>, width: usize, theme: &Theme) -> Vec<Row> {
    let is_coming = review.stage < Stage::Done && review.plan.members().any(|member| member == role);
    match text {
        Some(text) => markdown::render(&text, width, theme),
        None if is_coming => {
            wrap(&[theme.muted.on(format!("The {} has not finished yet.", review.plan.name_of(role)))], width)
        }
        None => Vec::new(),
    }
}

fn cost(review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    const NAME_COLUMN: usize = 14;
    let columns = |[input, cached, output, price]: [&str; 4]| format!("{input:>8}{cached:>8}{output:>8}{price:>9}");
    let row = |name: Spans, usage: Usage, model: String| {
        let [input, cached, output] = [usage.input_tokens, usage.cached_tokens, usage.output_tokens].map(tokens);
        let price = match usage.cost_usd {
            None => "unknown".to_owned(),
            Some(_) if usage.tokens() == 0 => "–".to_owned(),
            Some(usd) => dollars(usd),
        };
        let figures =
            vec![theme.text.on(columns([&input, &cached, &output, &price])), blanks(3), theme.muted.on(model)];
        Row::from(clip([fit(name, NAME_COLUMN), figures].concat(), width))
    };
    let plan = &review.plan;
    let models =
        plan.seats.iter().map(|seat| seat.model.clone()).chain(plan.roles.iter().map(|role| role.models.join(", ")));
    let members = plan
        .members()
        .zip(models)
        .map(|(member, model)| row(vec![marks::name(member, plan, theme)], review.usage_of(member), model));
    let headings =
        vec![theme.muted.on(format!("{:NAME_COLUMN$}{}", "tokens", columns(["in", "cached", "out", "dollars"])))];
    let total = row(vec![theme.strong.on("total")], review.usage(), format!("at {} depth", plan.depth));
    std::iter::once(headings.into()).chain(members).chain([total]).collect()
}

fn context(context: &Context, rule_files: &[String], width: usize, theme: &Theme) -> Vec<Row> {
    let symbols = context.symbols.iter().map(|symbol| {
        let edit = match symbol.edit {
            SymbolEdit::Removed => "removed",
            SymbolEdit::Signature => "new signature",
            SymbolEdit::Moved => "moved",
            SymbolEdit::Body => "changed",
            SymbolEdit::Added => "new",
        };
        let outside = symbol.callers.iter().filter(|caller| caller.place == Place::OutsideChange).count();
        let callers =
            if outside > 0 { format!(", {} outside the change", count(outside, "caller")) } else { String::new() };
        (symbol.name.clone(), format!("{}:{} · {edit}{callers}", symbol.path, symbol.line))
    });
    let modules = context.modules.iter().map(|module| {
        let (lines, callers) =
            (count(module.changed_lines as usize, "changed line"), count(module.callers as usize, "caller"));
        (module.folder.clone(), format!("{lines}, {callers}"))
    });
    let groups: [(&str, Vec<_>); 5] = [
        ("rules", rule_files.iter().map(|path| (path.clone(), String::new())).collect()),
        ("symbols", symbols.collect()),
        ("folders", modules.collect()),
        ("history", context.commits.iter().map(|commit| (commit.id.short(), commit.subject.clone())).collect()),
        ("docs", context.docs.iter().map(|doc| (doc.path.clone(), String::new())).collect()),
    ];
    let mut rows = Vec::new();
    for (title, mut items) in groups {
        if items.len() > MOST_LISTED {
            let more = items.split_off(MOST_LISTED).len();
            items.push((format!("and {more} more"), String::new()));
        }
        for (place, (name, about)) in items.into_iter().enumerate() {
            let lead = fit(vec![theme.muted.on(if place == 0 { title } else { "" })], 9);
            rows.extend(hang(&lead, &[theme.text.on(name), blanks(2), theme.muted.on(about)], width));
        }
    }
    if context.cut_short {
        rows.extend(marks::note("Gathering was cut short, so this may lack something.", width, theme));
    }
    rows
}

fn coverage(review: &Review, width: usize, theme: &Theme) -> Vec<Row> {
    let mut files: Vec<_> = review.coverage.0.iter().collect();
    files.sort_by_key(|(_, status)| (**status == FileStatus::Reviewed, matches!(status, FileStatus::Skipped { .. })));
    let files = files.into_iter().flat_map(|(path, status)| {
        let (mark, why) = marks::coverage(status, review, theme);
        hang(&[mark], &[theme.text.on(path), blanks(2), why], width)
    });
    wrap(&[theme.muted.on(heading(review))], width).into_iter().chain(files).collect()
}
