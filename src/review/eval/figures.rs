//! Rates and means with their 95% intervals. Findings of one case are not independent, so whole cases are resampled.

use serde::Serialize;

use super::Tally;
use crate::review::stats::Rate;

/// A figure that rests on fewer cases has no interval: it is too few to tell.
pub const MIN_CASES: usize = 10;
pub const RESAMPLES: usize = 2_000;
/// If fewer cases differ, chance would have them all lean one way more than one time in twenty.
pub const MIN_DIFFERING: usize = 6;
const SEED: u64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Precision,
    Recall,
    F1,
    /// The share of clean cases with a finding.
    FalseAlarms,
    /// The share of known false findings that were raised again.
    KnownFalse,
    /// This and the next two are means for a case.
    Usd,
    Tokens,
    Seconds,
}

impl Metric {
    pub const ALL: [Self; 8] = [
        Self::Precision,
        Self::Recall,
        Self::F1,
        Self::FalseAlarms,
        Self::KnownFalse,
        Self::Usd,
        Self::Tokens,
        Self::Seconds,
    ];

    pub fn is_effort(self) -> bool {
        matches!(self, Self::Usd | Self::Tokens | Self::Seconds)
    }

    fn counts(self, tally: &Tally) -> Option<[usize; 2]> {
        match self {
            Self::Precision => Some([tally.right, tally.findings]),
            Self::Recall => Some([tally.found, tally.bugs]),
            Self::FalseAlarms => Some([tally.alarmed, tally.clean]),
            Self::KnownFalse => Some([tally.repeated, tally.known_false]),
            Self::F1 | Self::Usd | Self::Tokens | Self::Seconds => None,
        }
    }

    /// `None` where there is nothing to divide by, or a price is unknown.
    pub fn of(self, tally: &Tally) -> Option<f64> {
        let share = |part: f64, whole: usize| (whole > 0).then(|| part / whole as f64);
        match self {
            Self::F1 => Some(harmonic(Self::Precision.of(tally).unwrap_or(0.0), Self::Recall.of(tally)?)),
            Self::Usd => share(tally.usage.cost_usd?, tally.cases),
            Self::Tokens => share(tally.usage.tokens() as f64, tally.cases),
            Self::Seconds => share(tally.seconds, tally.cases),
            _ => self.counts(tally).and_then(|[part, whole]| share(part as f64, whole)),
        }
    }

    fn cases_behind(self, cases: &[Tally]) -> usize {
        cases.iter().filter(|case| self.of(case).is_some()).count()
    }

    fn wilson(self, total: &Tally) -> Option<[f64; 2]> {
        if self == Self::F1 {
            let (precision, recall) =
                (Self::Precision.wilson(total).unwrap_or([0.0, 1.0]), Self::Recall.wilson(total)?);
            return Some([0, 1].map(|end| harmonic(precision[end], recall[end])));
        }
        self.counts(total).and_then(|[part, whole]| Rate { part, whole }.interval())
    }
}

fn harmonic(a: f64, b: f64) -> f64 {
    if a + b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Figure {
    pub value: f64,
    /// For a rate: so many of so many.
    pub counts: Option<[usize; 2]>,
    /// Those that have a part in it.
    pub cases: usize,
    /// `None` is too few to tell.
    pub interval: Option<[f64; 2]>,
}

/// A variant's figure less the first variant's, over the cases that both have scored.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Difference {
    pub from: Figure,
    pub to: Figure,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub leaning: Leaning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Leaning {
    Better,
    Worse,
    /// The interval holds zero.
    Unclear,
    TooFewToTell,
}

pub(super) struct Sample {
    cases: Vec<Tally>,
    total: Tally,
    /// Samples of one length draw the same cases, which is what pairs them.
    resampled: Vec<Tally>,
}

impl Sample {
    pub fn new(cases: Vec<Tally>) -> Self {
        let mut random = fastrand::Rng::with_seed(SEED);
        let draw = |_| cases.iter().map(|_| cases[random.u32(..cases.len() as u32) as usize]).sum();
        Self { total: cases.iter().copied().sum(), resampled: (0..RESAMPLES).map(draw).collect(), cases }
    }

    pub fn figure(&self, metric: Metric) -> Option<Figure> {
        let (value, cases) = (metric.of(&self.total)?, metric.cases_behind(&self.cases));
        let drawn = middle(self.resampled.iter().filter_map(|total| metric.of(total))).filter(|_| cases >= MIN_CASES);
        // Where all cases agree the bootstrap has no width, and ten of ten is no proof of always.
        let interval =
            drawn.map(|[low, high]| metric.wilson(&self.total).filter(|_| high - low < 1e-9).unwrap_or([low, high]));
        Some(Figure { value, counts: metric.counts(&self.total), cases, interval })
    }

    /// `first` has the same cases in the same order.
    pub fn less(&self, first: &Self, metric: Metric) -> Option<Difference> {
        let (from, to) = (first.figure(metric)?, self.figure(metric)?);
        let drawn = self
            .resampled
            .iter()
            .zip(&first.resampled)
            .filter_map(|(to, from)| Some(metric.of(to)? - metric.of(from)?));
        let interval = middle(drawn).filter(|_| from.cases.max(to.cases) >= MIN_CASES);
        let parts = |case: &Tally| match metric {
            Metric::F1 => (Metric::Precision.counts(case), Metric::Recall.of(case)),
            _ => (metric.counts(case), metric.of(case)),
        };
        let differing = self.cases.iter().zip(&first.cases).filter(|(to, from)| parts(to) != parts(from)).count();
        let is_more_better = matches!(metric, Metric::Precision | Metric::Recall | Metric::F1);
        let leaning = match interval {
            Some([low, high]) if low <= 0.0 && high >= 0.0 => Leaning::Unclear,
            Some([low, _]) if differing >= MIN_DIFFERING && (low > 0.0) == is_more_better => Leaning::Better,
            Some(_) if differing >= MIN_DIFFERING => Leaning::Worse,
            _ => Leaning::TooFewToTell,
        };
        Some(Difference { from, to, value: to.value - from.value, interval, leaning })
    }
}

/// The ends of the middle 95%.
fn middle(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some([*values.get(tail)?, values[values.len() - 1 - tail]])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Cases with one bug each, of which the first `found` are found.
    fn sample(found: usize, cases: usize) -> Sample {
        let case = |n| Tally { cases: 1, bugs: 1, found: usize::from(n < found), ..Tally::default() };
        Sample::new((0..cases).map(case).collect())
    }

    fn recall(sample: &Sample) -> Option<[f64; 2]> {
        sample.figure(Metric::Recall).unwrap().interval
    }

    #[test]
    fn the_interval_of_a_coin_is_the_binomial_one() {
        let [low, high] = recall(&sample(50, 100)).unwrap();
        assert!((low - 0.40).abs() < 0.015 && (high - 0.60).abs() < 0.015, "{low} {high}");
    }

    #[test]
    fn ten_of_ten_is_not_certainty_and_nine_cases_are_too_few() {
        let [low, high] = recall(&sample(10, 10)).unwrap();
        assert!((low - 0.7225).abs() < 0.001 && high > 0.999, "{low} {high}");
        assert_eq!(recall(&sample(9, 9)), None);
    }

    #[test]
    fn pairing_shows_a_gain_that_the_two_intervals_would_hide() {
        let (first, second) = (sample(50, 100), sample(58, 100));
        assert!(recall(&second).unwrap()[0] < recall(&first).unwrap()[1]);
        assert_eq!(second.less(&first, Metric::Recall).unwrap().leaning, Leaning::Better);
        assert_eq!(first.less(&second, Metric::Recall).unwrap().leaning, Leaning::Worse);
        assert_eq!(first.less(&first, Metric::Recall).unwrap().leaning, Leaning::Unclear);
    }

    #[test]
    fn a_gain_in_five_cases_is_too_few_to_tell() {
        assert_eq!(sample(7, 10).less(&sample(2, 10), Metric::Recall).unwrap().leaning, Leaning::TooFewToTell);
    }
}
