//! Lines to and from a person, for the commands that have no screen.

use std::io::{self, Write};

use super::exit::UsageError;
use crate::text::{for_terminal, secrets};

pub fn say(line: &str) {
    writeln!(io::stdout(), "{}", for_terminal(&secrets::mask(line))).ok();
}

pub fn ask(question: &str) -> Result<String, UsageError> {
    write!(io::stdout(), "{} ", for_terminal(question)).and_then(|()| io::stdout().flush()).ok();
    io::stdin().lines().next().and_then(Result::ok).map(|answer| answer.trim().to_owned()).ok_or(UsageError::NoAnswer)
}

/// Enter means yes. The end of the input does not.
pub fn confirm(question: &str) -> Result<bool, UsageError> {
    Ok(matches!(ask(&format!("{question} [Y/n]"))?.to_lowercase().as_str(), "" | "y" | "yes"))
}
