//! So many of so many.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

/// A figure that rests on fewer findings is too few to tell.
pub const ENOUGH: usize = 10;
pub const TOO_FEW: &str = "too few to tell";
const Z: f64 = 1.96;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub part: usize,
    pub whole: usize,
}

impl Rate {
    /// `None` is too few to tell.
    pub fn value(self) -> Option<f64> {
        (self.whole >= ENOUGH).then(|| self.part as f64 / self.whole as f64)
    }

    pub fn percent(self) -> Option<String> {
        self.value().map(|value| format!("{:.0}%", value * 100.0))
    }

    /// `8/13`
    pub fn counts(self) -> String {
        format!("{}/{}", self.part, self.whole)
    }

    /// Wilson's, at 95%. `None` for a rate of nothing.
    pub fn interval(self) -> Option<[f64; 2]> {
        let (rate, n) = (self.part as f64 / self.whole as f64, self.whole as f64);
        let reach = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let end = |reach: f64| ((rate + Z * Z / (2.0 * n) + reach) / (1.0 + Z * Z / n)).clamp(0.0, 1.0);
        (self.whole > 0).then(|| [end(-reach), end(reach)])
    }
}

/// `62% 8/13`, `2/3 too few to tell`
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.percent() {
            Some(percent) => write!(f, "{percent} {}", self.counts()),
            None => write!(f, "{} {TOO_FEW}", self.counts()),
        }
    }
}

impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_struct("Rate", 4)?;
        fields.serialize_field("part", &self.part)?;
        fields.serialize_field("whole", &self.whole)?;
        fields.serialize_field("value", &self.value())?;
        fields.serialize_field("interval", &self.value().and(self.interval()))?;
        fields.end()
    }
}
