//! A review with no dashboard: the result goes to stdout or a file, and progress to stderr.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedSender;

use super::args::{Format, OutputArgs};
use super::exit::UsageError;
use super::{progress, text_report};
use crate::review::export::{JsonReport, report_markdown};
use crate::review::{Command, Event, Handle, Launch, Plan, Review, Stage, prepare};
use crate::store::{SESSION_VERSION, SessionHeader};

/// The last of the JSON Lines.
#[derive(Serialize)]
#[serde(tag = "type", rename = "report")]
struct FinalLine<'a> {
    #[serde(flatten)]
    report: JsonReport<'a>,
}

pub fn print_plan(launch: &Launch, args: &OutputArgs) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct JsonPlan<'a> {
        version: u32,
        runs: usize,
        arithmetic: String,
        #[serde(flatten)]
        plan: &'a Plan,
    }
    let prepared = prepare(launch)?;
    let (plan, mut output) = (&*prepared.plan, Output::open(args)?);
    match args.format() {
        Format::Json | Format::Jsonl => {
            output.json(&JsonPlan { version: 1, runs: plan.runs(), arithmetic: plan.arithmetic(), plan })
        }
        Format::Text | Format::Markdown => output.write(&text_report::plan(&prepared.change, plan)),
    }
    Ok(output.close()?)
}

pub fn review(launch: &Launch, args: &OutputArgs, consented: bool, runtime: &Runtime) -> anyhow::Result<Review> {
    let prepared = prepare(launch)?;
    if !prepared.plan.new_recipients.is_empty() && !consented {
        return Err(UsageError::NeedsAgreement { recipients: prepared.plan.new_recipients.clone() }.into());
    }
    if prepared.plan.needs_consent && !consented {
        return Err(
            UsageError::NeedsConsent { arithmetic: prepared.plan.arithmetic(), cost: prepared.plan.cost() }.into()
        );
    }
    let (mut output, format) = (Output::open(args)?, args.format());
    let interrupted = runtime.block_on(async { interruption() })?;
    let Handle { commands, mut events } = prepared.start(runtime.handle());
    // The engine saves until every sender is gone, so the others must not keep it waiting.
    let weak = commands.downgrade();
    let send =
        move |command| weak.upgrade().is_some_and(|commands: UnboundedSender<Command>| commands.send(command).is_ok());
    let on_signal = send.clone();
    runtime.spawn(async move {
        interrupted.await;
        on_signal(Command::Stop);
    });

    let (mut review, mut commands) = (Review::default(), Some(commands));
    if format == Format::Jsonl {
        output.json(&SessionHeader { version: SESSION_VERSION });
    }
    while let Some(record) = events.blocking_recv() {
        review.apply(&record);
        progress::tell(&review, &record.event, launch.interactive);
        if format == Format::Jsonl && record.event.is_saved() {
            output.json(&record);
        }
        match record.event {
            Event::StageEntered { stage: Stage::Questions } => relay_questions(send.clone()),
            Event::StageEntered { stage: Stage::Done } => drop(commands.take()),
            _ if output.error.is_some() => drop(commands.take()),
            _ => {}
        }
    }
    match format {
        Format::Text => output.write(&text_report::review(&review)),
        Format::Markdown => output.write(&report_markdown(&review)),
        Format::Json => output.json(&JsonReport::new(&review)),
        Format::Jsonl => output.json(&FinalLine { report: JsonReport::new(&review) }),
    }
    output.close()?;
    Ok(review)
}

/// Each line of standard input is a question for the analyzer. An empty one, or the end, starts the seats.
fn relay_questions(send: impl Fn(Command) -> bool + Send + 'static) {
    std::thread::spawn(move || {
        for question in io::stdin().lines().map_while(Result::ok).take_while(|line| !line.trim().is_empty()) {
            send(Command::Ask { question });
        }
        send(Command::Proceed);
    });
}

#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let [interrupt, terminate, hang_up] =
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal);
    let (mut interrupt, mut terminate, mut hang_up) = (interrupt?, terminate?, hang_up?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// Opened before any model is called, so that a wrong path costs nothing.
struct Output {
    sink: Box<dyn Write>,
    name: PathBuf,
    is_pretty: bool,
    error: Option<io::Error>,
}

impl Output {
    fn open(args: &OutputArgs) -> Result<Self, UsageError> {
        let sink: Box<dyn Write> = match &args.output {
            Some(path) => {
                Box::new(File::create(path).map_err(|cause| UsageError::Unwritable { path: path.clone(), cause })?)
            }
            None => Box::new(io::stdout()),
        };
        let name = args.output.clone().unwrap_or_else(|| "standard output".into());
        Ok(Self { sink, name, is_pretty: args.format() == Format::Json, error: None })
    }

    fn write(&mut self, text: &str) {
        if self.error.is_none() {
            self.error = self.sink.write_all(text.as_bytes()).and_then(|()| self.sink.flush()).err();
        }
    }

    fn json(&mut self, value: &impl Serialize) {
        match if self.is_pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) } {
            Ok(json) => self.write(&(json + "\n")),
            Err(error) => self.error = Some(error.into()),
        }
    }

    /// A reader that has seen enough, such as `head`, is no error.
    fn close(self) -> Result<(), UsageError> {
        let error = self.error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        error.map_or(Ok(()), |cause| Err(UsageError::Unwritable { path: self.name, cause }))
    }
}
