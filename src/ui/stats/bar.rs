//! A tally as a bar, upright or lying. The parts of a stacked one differ in their glyph as well as in their colour.

use crate::app::Chart;
use crate::review::stats::{Count, Tally};
use crate::text::dollars;
use crate::ui::theme::{Ink, Theme};

/// A cell that is filled by one eighth more each time.
pub type Eighths = [&'static str; 8];
pub const UPWARD: Eighths = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
pub const RIGHTWARD: Eighths = ["▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"];
/// The caption of a bar whose length is not known.
pub const UNKNOWN: &str = "?";

#[derive(Default)]
pub struct Bar {
    /// From its foot.
    parts: Vec<f64>,
    pub caption: String,
}

impl Bar {
    pub fn of(tally: &Tally, chart: Chart) -> Self {
        let counted = |parts: &[usize]| Self {
            parts: parts.iter().map(|part| *part as f64).collect(),
            caption: Some(parts.iter().sum::<usize>())
                .filter(|sum| *sum > 0)
                .map(|sum| sum.to_string())
                .unwrap_or_default(),
        };
        let measured = |value: f64, caption: Option<String>| Self {
            parts: vec![value],
            caption: caption.unwrap_or_else(|| UNKNOWN.to_owned()),
        };
        match (chart, tally.rates().wrong, tally.spend) {
            (Chart::Outcomes, ..) => {
                counted(&[tally.count(Count::Accepted), tally.open(), tally.count(Count::Dismissed), tally.folded])
            }
            (Chart::Of(count), ..) => counted(&[tally.count(count)]),
            (Chart::WrongRate, rate, _) if rate.whole > 0 => measured(rate.value().unwrap_or(0.0), rate.percent()),
            (Chart::Cost, _, Some(spend)) => measured(spend.priced_usd, spend.usd().map(dollars)),
            (Chart::Cost, _, None) if tally.count(Count::Raised) > 0 => measured(0.0, None),
            (Chart::WrongRate | Chart::Cost, ..) => Self::default(),
        }
    }

    pub fn value(&self) -> f64 {
        self.parts.iter().sum()
    }

    /// Its cells from its foot. Whatever is more than nothing shows.
    pub fn cells(&self, cells_per_unit: f64, key: &[Part], way: Eighths) -> Vec<(&'static str, Ink)> {
        let steps = |value: f64, per_cell: f64| {
            ((value * cells_per_unit * per_cell).round() as usize).max((value > 0.0).into())
        };
        if let [Part { ink, .. }] = key {
            let eighths = steps(self.value(), 8.0);
            return (0..eighths.div_ceil(8)).map(|cell| (way[(eighths - cell * 8).min(8) - 1], *ink)).collect();
        }
        // Each cell is of the part that lies at its middle.
        let length = steps(self.value(), 1.0);
        let part_at = |cell: usize| {
            let mut left = (cell as f64 + 0.5) / length as f64 * self.value();
            let holds_it = |(size, _): &(&f64, &Part)| {
                left -= **size;
                left < 0.0
            };
            self.parts.iter().zip(key).find(holds_it).map(|(_, part)| (part.glyph, part.ink))
        };
        (0..length).filter_map(part_at).collect()
    }
}

pub struct Part {
    pub glyph: &'static str,
    pub ink: Ink,
    /// `None` for the findings that are still open.
    pub count: Option<Count>,
}

pub fn key(chart: Chart, theme: &Theme) -> Vec<Part> {
    let part = |glyph, ink, count| Part { glyph, ink, count };
    let whole = |ink| vec![part("█", ink, None)];
    match chart {
        Chart::Outcomes => vec![
            part("█", theme.good, Some(Count::Accepted)),
            part("▓", theme.accent, None),
            part("▒", theme.bad, Some(Count::Dismissed)),
            part("░", theme.muted, Some(Count::Refuted)),
        ],
        Chart::WrongRate | Chart::Of(Count::Refuted | Count::Dismissed) => whole(theme.bad),
        Chart::Of(Count::Confirmed | Count::Fixed | Count::Accepted) => whole(theme.good),
        Chart::Cost | Chart::Of(_) => whole(theme.accent),
    }
}

pub fn title(chart: Chart) -> String {
    match chart {
        Chart::Outcomes => "Raised".to_owned(),
        Chart::WrongRate => "Share that was wrong".to_owned(),
        Chart::Cost => "Cost".to_owned(),
        Chart::Of(count) => format!("{count:?}"),
    }
}
