//! Where a result goes, in the format that was asked for.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::args::{Format, OutputArgs};
use super::exit::UsageError;
use super::text_report;
use crate::review::Review;
use crate::review::export::{JsonReport, report_markdown};

/// The last of the JSON Lines.
#[derive(Serialize)]
#[serde(tag = "type", rename = "report")]
struct FinalLine<'a> {
    #[serde(flatten)]
    report: JsonReport<'a>,
}

/// Opened before any model is called, so that a wrong path costs nothing.
pub struct Output {
    sink: Box<dyn Write>,
    name: PathBuf,
    format: Format,
    error: Option<io::Error>,
}

impl Output {
    pub fn open(args: &OutputArgs) -> Result<Self, UsageError> {
        let sink: Box<dyn Write> = match &args.output {
            Some(path) => {
                Box::new(File::create(path).map_err(|cause| UsageError::Unwritable { path: path.clone(), cause })?)
            }
            None => Box::new(io::stdout()),
        };
        let name = args.output.clone().unwrap_or_else(|| "standard output".into());
        Ok(Self { sink, name, format: args.format(), error: None })
    }

    pub fn write(&mut self, text: &str) {
        if self.error.is_none() {
            self.error = self.sink.write_all(text.as_bytes()).and_then(|()| self.sink.flush()).err();
        }
    }

    pub fn json(&mut self, value: &impl Serialize) {
        match if self.format == Format::Json {
            serde_json::to_string_pretty(value)
        } else {
            serde_json::to_string(value)
        } {
            Ok(json) => self.write(&(json + "\n")),
            Err(error) => self.error = Some(error.into()),
        }
    }

    pub fn report(&mut self, review: &Review) {
        match self.format {
            Format::Text => self.write(&text_report::review(review)),
            Format::Markdown => self.write(&report_markdown(review)),
            Format::Json => self.json(&JsonReport::new(review)),
            Format::Jsonl => self.json(&FinalLine { report: JsonReport::new(review) }),
        }
    }

    pub fn is_broken(&self) -> bool {
        self.error.is_some()
    }

    /// A reader that has seen enough, such as `head`, is no error.
    pub fn close(self) -> Result<(), UsageError> {
        let error = self.error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        error.map_or(Ok(()), |cause| Err(UsageError::Unwritable { path: self.name, cause }))
    }
}
