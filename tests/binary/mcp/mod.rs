//! `magpie-tui mcp`, as a coding agent meets it.

mod client;
mod guards;
mod long_reviews;
mod questions;
mod real;
mod reviewing;

use crate::support::{Reply, Request, Scratch, Server, check, finding};

const QUOTE: &str = "let a100 = divide(total, 0);";

fn is_question(request: &Request) -> bool {
    request.question().contains("Is it so")
}

/// Seats that find a P1 and confirm it, and answer a question with its last word.
fn finds_the_bug(request: &Request) -> Reply {
    let said: String = match request.candidates() {
        _ if is_question(request) => format!("It is so: {}", request.question().rsplit(' ').next().unwrap()),
        _ if request.is_reading() => finding("P1", "a.rs", QUOTE, "Divides by zero"),
        ids => ids.iter().map(|id| check(id, "confirm", QUOTE)).collect(),
    };
    Reply::text(&format!("{said}<done/>"))
}

/// [`Scratch::edited`], with the seats `a` and `b`. `more` goes on top of the config.
fn seated(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static, more: &str) -> (Scratch, Server) {
    let (scratch, server) = (Scratch::edited(), Server::start(answer));
    scratch.seat(&server, &["a", "b"], more);
    (scratch, server)
}
