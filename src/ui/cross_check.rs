//! The cross-check pane, which is also triage's list: a row for each finding, and a column for each who can check it.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::{Canvas, Labels, inner_width, take_left};
use super::marks;
use super::standing::{planned_turns, standing};
use super::theme::{Ink, Theme};
use super::wrap::{Row, Spans, blanks, clip, fit, spread, width_of, wrap};
use crate::app::{Action, Pane, ReviewScreen, TriageAction, View};
use crate::review::{Finding, Member, Review, SeatId, Stance, Status, Triage, Verdict};
use crate::text::{one_line, truncate_start};

const LONGEST_NAME: usize = 10;
const STATUS_COLUMN: usize = 10;
const LEAST_TITLE_COLUMN: usize = 44;
const LOCATION_COLUMN: usize = 24;
/// The eye loses its row across a wider gap.
const WIDEST_ROW: usize = 136;

struct Column {
    member: Member,
    heading: Spans,
}

pub fn draw(canvas: &mut Canvas, area: Rect, screen: &ReviewScreen) {
    let (theme, review, has_focus) = (canvas.theme, &screen.review, screen.focus() == Pane::Findings);
    let is_triage = screen.view == View::Triage;
    let (listed, width) = (screen.triage.listed(review), inner_width(area).min(WIDEST_ROW));
    let selected = screen.triage.row(&listed, review).filter(|_| has_focus || is_triage);
    let title = if review.plan.passes > 1 && !is_triage { "Cross-check" } else { "Findings" };
    let mut labels = Labels::titled(title, has_focus, theme);
    labels.title.extend(selected.map(|row| theme.muted.on(format!(" {} of {}", row + 1, listed.len()))));
    let (filter, marked) = (&screen.triage.filter, &screen.triage.marked);
    labels.title.extend((!filter.is_empty()).then(|| theme.accent.on(format!(" · /{filter}"))));
    labels.title.extend((!marked.is_empty()).then(|| theme.accent.on(format!(" · {} marked", marked.len()))));
    let (fixed, titled): (Vec<_>, _) = (review.fixed().collect(), width_of(&labels.title));
    labels.bottom = legend(canvas, screen, listed.len(), width);
    let inner = canvas.frame(area, labels);
    if listed.is_empty() && fixed.is_empty() {
        return canvas.rows(inner, &wrap(&[theme.muted.on(why_empty(screen))], width));
    }

    let columns = columns(review, width.saturating_sub(LEAST_TITLE_COLUMN + STATUS_COLUMN), theme);
    let headings = columns.iter().map(|column| column.heading.clone()).collect::<Vec<_>>().join(&blanks(1));
    if let Some(indent) = width.checked_sub(width_of(&headings) + STATUS_COLUMN + 1).filter(|indent| *indent > titled) {
        let mut border = Rect { y: area.y, ..inner };
        take_left(&mut border, indent as u16);
        canvas.label(border, headings);
    }

    canvas.list(Pane::Findings, inner, listed.len() + fixed.len(), selected.unwrap_or(0), |place| {
        let Some(finding) = listed.get(place) else {
            let gone = fixed[place - listed.len()];
            let left = vec![
                blanks(2),
                theme.good.on("✓ "),
                theme.muted.on(format!("{}     {}  {}", gone.severity, gone.title, gone.location)),
            ];
            return spread(left, fit(vec![theme.good.on(" fixed")], STATUS_COLUMN), width);
        };
        let (mut cursor, ink) = theme.cursor(selected == Some(place), has_focus);
        if marked.contains(&finding.id) {
            cursor = theme.selected.on(if selected == Some(place) { "▸*" } else { " *" });
        }
        row(finding, review, (cursor, ink), &columns, width, theme)
    });
}

pub fn why_empty(screen: &ReviewScreen) -> &'static str {
    match screen.review.verdict() {
        _ if !screen.triage.filter.is_empty() => "No finding matches the filter.",
        _ if screen.review.findings().len() > 0 => "Every finding so far was refuted. They can be read in triage.",
        None => "Findings appear here as the seats raise them.",
        Some(Verdict::Pass | Verdict::Block | Verdict::Done) => "The panel raised nothing.",
        Some(Verdict::Empty) => "There was nothing to review, so no model was called.",
        Some(Verdict::Incomplete) => "Nothing was raised, but the change was not fully reviewed.",
    }
}

/// Headed by name where there is room, else by number, else left out.
fn columns(review: &Review, room: usize, theme: &Theme) -> Vec<Column> {
    let named = |member| clip(vec![theme.member(member).on(review.plan.name_of(member))], LONGEST_NAME);
    let numbered = |member| match member {
        Member::Seat(SeatId(index)) => vec![theme.member(member).on((index + 1).to_string())],
        _ => vec![theme.member(member).on(review.plan.name_of(member).chars().take(1).collect::<String>())],
    };
    let headed = |heading: &dyn Fn(Member) -> Spans| {
        let members = marks::checkers(&review.plan).into_iter();
        let columns: Vec<_> = members.map(|member| Column { member, heading: heading(member) }).collect();
        Some(columns)
            .filter(|columns| columns.iter().map(|column| width_of(&column.heading) + 1).sum::<usize>() <= room)
    };
    headed(&named).or_else(|| headed(&numbered)).unwrap_or_default()
}

fn row(
    finding: &Finding,
    review: &Review,
    (cursor, ink): (Span<'static>, Ink),
    columns: &[Column],
    width: usize,
    theme: &Theme,
) -> Row {
    let mut right = Vec::new();
    for Column { member, heading } in columns {
        let cells = width_of(heading);
        right.extend(fit(vec![blanks(cells.div_ceil(2)), marks::position(finding, *member, theme)], cells + 1));
    }
    let status = finding.status();
    right.extend(fit(vec![marks::status_ink(status, theme).on(format!(" {status}"))], STATUS_COLUMN));
    if width >= width_of(&right) + LEAST_TITLE_COLUMN * 5 / 4 + LOCATION_COLUMN {
        let cells = LOCATION_COLUMN.max(width / 5);
        right.splice(
            0..0,
            fit(vec![theme.muted.on(truncate_start(&one_line(&finding.lead().location()), cells))], cells),
        );
    }
    let is_set_aside = status == Status::Refuted || matches!(finding.triage, Triage::Skipped | Triage::Dismissed);
    let ink = if is_set_aside && ink == theme.text { theme.muted } else { ink };
    let id = theme.muted.on(format!(" {:<4}", finding.id.to_string()));
    let lead = vec![cursor, marks::decision(finding.triage, theme).0, blanks(1), marks::severity(finding, theme), id];
    let age = match review.is_new(finding) {
        _ if finding.is_fix_applied => theme.good.on("fix applied · "),
        Some(true) => theme.accent.on("new · "),
        Some(false) => theme.warning.on("still there · "),
        None => blanks(0),
    };
    spread([lead, vec![age], marks::with_code(finding.title(), ink, theme)].concat(), right, width)
}

/// How many findings are folded away and which roles are at work; and if there is room, what the marks mean.
fn legend(canvas: &Canvas, screen: &ReviewScreen, listed: usize, width: usize) -> Spans {
    let (theme, review) = (canvas.theme, &screen.review);
    let key = [(Stance::Confirm, " confirms"), (Stance::Refute, " refutes"), (Stance::Unsure, " unsure")];
    let key = key.into_iter().map(|(stance, word)| vec![marks::stance(stance, theme), theme.muted.on(word)]);
    let key =
        std::iter::once(vec![theme.muted.on(format!("{} raised", marks::RAISED))]).chain(key).filter(|_| listed > 0);
    let roles = review.plan.roles.iter().map(|planned| Member::Role(planned.role));
    let at_work = roles.filter(|role| planned_turns(review, *role).any(|turn| turn.is_running())).map(|role| {
        let mark = standing(review, role, canvas.now, theme).swap_remove(0);
        vec![mark, theme.text.on(format!(" {}", review.plan.name_of(role)))]
    });
    let folded = Some(review.findings().len() - listed)
        .filter(|folded| *folded > 0 && screen.triage.filter.is_empty())
        .map(|folded| {
            let unfold = canvas.keymap.key_for(Action::Triage(TriageAction::ToggleRefuted));
            let how = [theme.muted.on(", "), theme.accent.on(unfold), theme.muted.on(" to read")];
            let how = how.into_iter().filter(|_| screen.view == View::Triage);
            std::iter::once(theme.text.on(format!("{folded} refuted"))).chain(how).collect()
        });
    let mut parts: Vec<Spans> = folded.into_iter().chain(at_work).collect();
    let key: Vec<_> = key.collect();
    if parts.iter().chain(&key).map(|part| width_of(part) + 2).sum::<usize>() <= width {
        parts.splice(0..0, key);
    }
    parts.join(&blanks(2))
}
