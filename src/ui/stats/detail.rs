//! One row's rates, each with the counts behind it, and what it cost.

use ratatui::layout::Rect;

use crate::review::stats::{self, Count, Rate, Tally};
use crate::text::{count, tokens};
use crate::ui::canvas::{Canvas, Labels, inner_width};
use crate::ui::theme::{Ink, Theme};
use crate::ui::wrap::{Row, Spans, fit, hang};

const NAME_COLUMN: usize = 10;
/// Room for ` 100% 1000/1000`.
const FIGURES_COLUMN: usize = 15;

pub fn draw(canvas: &mut Canvas, area: Rect, row: &stats::Row, ink: Ink, tally: &Tally) {
    let (theme, width) = (canvas.theme, inner_width(area));
    let about: Vec<_> = row.model.iter().filter(|model| **model != row.name).chain(&row.lens).cloned().collect();
    let labels = Labels {
        title: vec![ink.bold().on(&row.name)],
        bottom: vec![theme.muted.on(about.join(" · "))],
        ..Labels::default()
    };
    let entry = |name: &str, spans: Spans| hang(&fit(vec![theme.muted.on(name)], NAME_COLUMN), &spans, width);
    let inks = [theme.good, theme.bad, theme.good, theme.bad];
    let rates = tally.rates().named().into_iter().zip(inks).flat_map(|((name, rate), ink)| {
        entry(name, gauge(rate, ink, width.saturating_sub(NAME_COLUMN + FIGURES_COLUMN), theme))
    });
    let alone = match tally.count(Count::Alone) {
        0 => theme.muted.on("none"),
        alone => theme.text.on(format!("{alone}, {} accepted", tally.alone_accepted)),
    };
    let spent = tally.spend.map(|spend| {
        let each = match tally.price() {
            Some(price) => [
                entry("each", vec![theme.strong.on(format!("{} · {}", price.cost(), price.time()))]),
                entry("", vec![theme.muted.on(price.basis())]),
            ]
            .concat(),
            None => entry("each", vec![theme.muted.on("none accepted")]),
        };
        let reviews = theme.muted.on(format!(" in {}", count(tally.reviews, "review")));
        let time = format!("{} · {} tokens", spend.time(), tokens(spend.tokens));
        [each, entry("cost", vec![theme.text.on(spend.cost()), reviews]), entry("time", vec![theme.text.on(time)])]
            .concat()
    });
    let parts = [rates.collect(), entry("alone", vec![alone]), spent.unwrap_or_default()];
    let inner = canvas.frame(area, labels);
    let spaced = parts.join(&Row::default());
    canvas.rows(inner, &if spaced.len() <= inner.height.into() { spaced } else { parts.concat() });
}

fn gauge(rate: Rate, ink: Ink, cells: usize, theme: &Theme) -> Spans {
    let Some((value, percent)) = rate.value().zip(rate.percent()) else {
        return vec![theme.muted.on(if rate.whole == 0 { "–".to_owned() } else { rate.to_string() })];
    };
    let filled = (value * cells as f64).round() as usize;
    vec![
        ink.on("━".repeat(filled)),
        theme.muted.on("─".repeat(cells - filled)),
        theme.strong.on(format!(" {percent:>4}")),
        theme.muted.on(format!(" {}", rate.counts())),
    ]
}
