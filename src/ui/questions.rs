//! The words of each question that a dialog asks.

use super::marks;
use super::theme::Theme;
use super::wrap::{Row, hang, wrap};
use crate::app::{App, Question};
use crate::review::Member;
use crate::text::count;

pub fn ask(question: &Question, app: &App, width: usize, theme: &Theme) -> (&'static str, Vec<Row>) {
    let said = |text: &str| wrap(&[theme.text.on(text)], width);
    match question {
        Question::Spend(plan) => {
            let mut parts = Vec::new();
            if !plan.new_recipients.is_empty() {
                let bullet = |to: &String| hang(&[theme.accent.on("• ")], &[theme.strong.on(to)], width);
                parts.push(said("This panel was found on your machine. Your code will go to:"));
                parts.push(plan.new_recipients.iter().flat_map(bullet).collect());
                parts.push(said("You are asked this once."));
            }
            parts
                .extend(plan.needs_consent.then(|| said("This review is larger than your config lets start unasked.")));
            parts.push(marks::plan(plan, width, theme));
            ("Start this review?", parts.join(&Row::default()))
        }
        Question::Read(quote) => {
            let parts = ["This is larger than your config lets start unasked.", &quote.arithmetic, &quote.cost];
            ("Review these features?", parts.map(said).concat())
        }
        Question::Stop => ("Stop the review?", said("Every model stops. What was found stays, and triage goes on.")),
        Question::Overwrite(path) => ("Overwrite the file?", said(&format!("{} already exists.", path.display()))),
        Question::Quit => ("Quit?", losses(app).iter().flat_map(|loss| said(loss)).collect()),
        Question::StopSeat(seat) => {
            let name =
                app.review_screen().map(|screen| screen.review.plan.name_of(Member::Seat(*seat))).unwrap_or_default();
            ("Stop this seat?", said(&format!("{name} stops, and the others go on. What it found stays.")))
        }
        Question::Remove { session } => {
            ("Remove this review?", said(&format!("{session} and its triage are deleted for good.")))
        }
        Question::Finish { .. } => (
            "This review was cut short",
            said(
                "Finishing it calls its models for what is missing, and repeats no finished call. Reading it calls none.",
            ),
        ),
        Question::NewReview => ("Leave this review?", losses(app).iter().flat_map(|loss| said(loss)).collect()),
    }
}

fn losses(app: &App) -> Vec<String> {
    let Some(screen) = app.review_screen() else {
        return Vec::new();
    };
    let running = "The review is still running, and will be stopped. The history can take it up again.";
    let mut losses: Vec<_> = screen.is_running().then(|| running.to_owned()).into_iter().collect();
    losses.extend(
        screen.is_posting().then(|| "A post is under way. If it is cut off, post again from the history.".to_owned()),
    );
    if let queued @ 1.. = app.undelivered() {
        let how = if app.may_post() { "posted. The history keeps the queue" } else { "saved or copied" };
        losses.push(format!("The queue holds {} that you have not {how}.", count(queued, "finding")));
    }
    if losses.is_empty() { vec!["The review has just ended.".to_owned()] } else { losses }
}
