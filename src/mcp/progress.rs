//! Tells a client that waits how the work stands. No text of a model's goes this way.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::watch;

use crate::review::{Review, SeatState, Stage};
use crate::text::count;

/// A client may give up a request that has been silent, and a model can think for minutes.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// `first pass · 1 of 3 seats finished · 2 findings so far`
pub fn line(review: &Review) -> String {
    let stage = match review.stage {
        Stage::Context | Stage::Analysis | Stage::Questions => "gathering context".to_owned(),
        Stage::FirstPass => "first pass".to_owned(),
        Stage::CrossCheck { round } => format!("checking, round {round}"),
        Stage::Judged | Stage::Done => "finishing".to_owned(),
    };
    let finished = review.plan.seat_ids().filter(|seat| review.seat_state(*seat) == SeatState::Finished).count();
    let (seats, findings) = (count(review.plan.seats.len(), "seat"), count(review.findings().len(), "finding"));
    format!("{stage} · {finished} of {seats} finished · {findings} so far")
}

pub struct Progress(watch::Sender<String>);

impl Progress {
    pub fn new() -> Self {
        Self(watch::Sender::new("preparing".to_owned()))
    }

    pub fn tell(&self, line: String) {
        self.0.send_if_modified(|told| std::mem::replace(told, line) != *told);
    }

    /// Until the review ends.
    pub async fn follow(&self, mut review: watch::Receiver<Review>) {
        loop {
            self.tell(line(&review.borrow_and_update()));
            if review.changed().await.is_err() {
                return;
            }
        }
    }

    /// Sends each new line, if the client asked for them. Never ends.
    pub async fn send<Never>(&self, context: &RequestContext<RoleServer>) -> Never {
        if let Some(token) = context.meta.get_progress_token() {
            let mut lines = self.0.subscribe();
            // Nobody knows the total, and the protocol asks only that the number grows.
            for sent in 1_u32.. {
                tokio::time::timeout(HEARTBEAT, lines.changed()).await.ok();
                let line = lines.borrow_and_update().clone();
                let notice = ProgressNotificationParam::new(token.clone(), sent.into()).with_message(line);
                context.peer.notify_progress(notice).await.ok();
            }
        }
        std::future::pending().await
    }
}
