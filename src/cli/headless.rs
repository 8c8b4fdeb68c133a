//! A review with no dashboard: the result goes to stdout or a file, and progress to stderr.

use std::io;
use std::time::Duration;

use serde::Serialize;
use tokio::runtime::Runtime;

use super::args::{Format, OutputArgs};
use super::exit::UsageError;
use super::output::Output;
use super::{progress, survey, text_report};
use crate::forge::ci::Job;
use crate::review::survey::GroupedBy;
use crate::review::{Command, Event, Handle, Launch, Plan, Prepared, Review, Stage, prepare};
use crate::store::{SESSION_VERSION, SessionHeader};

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
    let (plan, mut output) = (&*prepared.plan, Output::open_plain(args)?);
    if let Some(survey) = plan.survey.as_ref().filter(|survey| survey.grouped_by != GroupedBy::Pending) {
        survey.resolve(&launch.survey)?;
    }
    match args.format() {
        Format::Json | Format::Jsonl if let Some(survey) = &plan.survey => {
            output.json(&survey::JsonPlan::new(&prepared.change, plan, survey))
        }
        Format::Json | Format::Jsonl => {
            output.json(&JsonPlan { version: 1, runs: plan.runs(), arithmetic: plan.arithmetic(), plan })
        }
        _ => output.write(&text_report::plan(&prepared.change, plan)),
    }
    Ok(output.close()?)
}

pub fn review(launch: &Launch, args: &OutputArgs, consented: bool, runtime: &Runtime) -> anyhow::Result<Review> {
    let prepared = prepare_for_job(launch)?;
    if !prepared.plan.new_recipients.is_empty() && !consented {
        return Err(UsageError::NeedsAgreement { recipients: prepared.plan.new_recipients.clone() }.into());
    }
    if prepared.plan.needs_consent && !consented {
        return Err(
            UsageError::NeedsConsent { arithmetic: prepared.plan.arithmetic(), cost: prepared.plan.cost() }.into()
        );
    }
    let mut output = Output::open_for(&prepared.plan.purpose, args)?;
    let takes_follow_ups = launch.interactive && !prepared.plan.purpose.is_review();
    let interrupted = runtime.block_on(async { interruption() })?;
    let began = jiff::Timestamp::now();
    let Handle { commands, mut events } = prepared.start(runtime.handle());
    let send = move |command| commands.send(command).is_ok();
    let on_signal = send.clone();
    runtime.spawn(async move {
        interrupted.await;
        on_signal(Command::Leave);
    });

    if takes_follow_ups {
        relay_questions(send.clone());
    }

    let (mut review, mut refusal) = (Review::default(), None);
    output.stream(&SessionHeader { version: SESSION_VERSION });
    while let Some(record) = events.blocking_recv() {
        review.apply(&record);
        // How an earlier run ended is no news, and what it did of a whole repository could fill thousands of lines.
        let is_an_ending = matches!(record.event, Event::StageEntered { .. } | Event::ReviewPosted { .. });
        if record.at >= began || (review.survey().is_none() && !is_an_ending) {
            progress::tell(&review, &record.event, launch.interactive);
        }
        if record.event.is_saved() {
            output.stream(&record);
        }
        if let Some(answer) = survey::answer(&review, &record.event, launch, consented) {
            send(answer.unwrap_or_else(|error| {
                refusal = Some(error);
                Command::Stop
            }));
        }
        if output.is_broken() {
            send(Command::Stop);
        } else if launch.interactive
            && launch.resume.is_none()
            && record.event == (Event::StageEntered { stage: Stage::Questions })
        {
            relay_questions(send.clone());
        }
    }
    refusal.map_or(Ok(()), Err)?;
    output.report(&review);
    output.close()?;
    Ok(review)
}

/// A forge can start a job before its API names the new head. The job's pass would then speak for a commit that nobody read.
fn prepare_for_job(launch: &Launch) -> anyhow::Result<Prepared> {
    let job = Job::detect().ok().flatten().filter(|job| job.pull == launch.pull);
    let mut waits = [1, 3].into_iter().map(Duration::from_secs);
    loop {
        let prepared = prepare(launch)?;
        match (job.as_ref().and_then(|job| job.head), &prepared.plan.pull) {
            (Some(head), Some(pull)) if head != pull.head && launch.resume.is_none() => {
                let error = UsageError::OtherHead { job: head.short(), now: pull.head.short() };
                std::thread::sleep(waits.next().ok_or(error)?);
            }
            _ => return Ok(prepared),
        }
    }
}

/// Each line of standard input is a question for the analyzer, or a follow-up. An empty one, or the end, goes on.
fn relay_questions(send: impl Fn(Command) -> bool + Send + 'static) {
    std::thread::spawn(move || {
        for question in io::stdin().lines().map_while(Result::ok).take_while(|line| !line.trim().is_empty()) {
            send(Command::Ask { question });
        }
        send(Command::Proceed);
    });
}

#[cfg(unix)]
pub(super) fn interruption() -> io::Result<impl Future<Output = ()>> {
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
pub(super) fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
