use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How much a finding matters. A greater value is worse, so `max` gives the highest severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Severity {
    /// Minor.
    #[serde(alias = "p3")]
    P3,
    /// Worth fixing.
    #[serde(alias = "p2")]
    P2,
    /// Wrong behaviour that users will meet.
    #[serde(alias = "p1")]
    P1,
    /// Data loss, a security hole or an outage.
    #[serde(alias = "p0")]
    P0,
}

impl Severity {
    /// The worst first.
    pub const ALL: [Self; 4] = [Self::P0, Self::P1, Self::P2, Self::P3];
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// The least severity that blocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum FailOn {
    AtLeast(Severity),
    Never,
}

impl FailOn {
    pub fn blocks(self, severity: Severity) -> bool {
        matches!(self, Self::AtLeast(least) if severity >= least)
    }
}

impl Default for FailOn {
    fn default() -> Self {
        Self::AtLeast(Severity::P1)
    }
}

impl FromStr for FailOn {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "p0" => Ok(Self::AtLeast(Severity::P0)),
            "p1" => Ok(Self::AtLeast(Severity::P1)),
            "p2" => Ok(Self::AtLeast(Severity::P2)),
            "p3" => Ok(Self::AtLeast(Severity::P3)),
            "never" => Ok(Self::Never),
            _ => Err("expected P0, P1, P2, P3 or never"),
        }
    }
}

impl TryFrom<String> for FailOn {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<FailOn> for String {
    fn from(fail_on: FailOn) -> Self {
        match fail_on {
            FailOn::AtLeast(severity) => severity.to_string(),
            FailOn::Never => "never".to_owned(),
        }
    }
}
