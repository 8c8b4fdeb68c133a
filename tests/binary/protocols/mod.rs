//! Every HTTP protocol, against a server that streams as its vendor does.

mod addresses;
mod conversations;
mod faults;
mod ollama;
mod streams;

use std::sync::atomic::{AtomicUsize, Ordering};

use magpie_tui::config::{ProviderConfig, ProviderKind};

use self::streams::{Api, End, Part};
use crate::support::{Outcome, Reply, Request, Scratch, Server};

const QUOTE: &str = "let a100 = divide(total, 0);";
const KEY: &str = "made-up-for-a-test";

/// Gives these replies in turn, and then the last one for ever.
fn serve(replies: &[Reply]) -> Server {
    let (replies, asked) = (replies.to_vec(), AtomicUsize::new(0));
    Server::start(move |_| replies[asked.fetch_add(1, Ordering::SeqCst).min(replies.len() - 1)].clone())
}

fn origin(server: &Server) -> &str {
    server.url.trim_end_matches("/v1")
}

/// The provider `p`.
fn provider(kind: &str, address: &str) -> String {
    format!("[providers.p]\nkind = \"{kind}\"\nbase_url = \"{address}\"\napi_key = \"{KEY}\"\n")
}

fn provider_config(kind: ProviderKind, address: &str) -> ProviderConfig {
    ProviderConfig { base_url: Some(address.to_owned()), api_key: Some(KEY.into()), ..ProviderConfig::of_kind(kind) }
}

/// A quick review by one model of `p`.
fn review(scratch: &Scratch, config: &str, model: &str) -> Outcome {
    scratch.configure(config);
    scratch.review(&["--yes", "--depth", "quick", "--model", &format!("p:{model}")])
}

/// How a review ends that gets these replies, and what it asked.
fn converse(kind: &str, model: &str, replies: &[Reply]) -> (Outcome, Vec<Request>) {
    let server = serve(replies);
    (review(&Scratch::edited(), &provider(kind, origin(&server)), model), server.requests())
}

/// Runs `test` for every protocol at once, each on a thread with its name, which a failure prints.
fn for_each_api(test: impl Fn(Api) + Sync) {
    std::thread::scope(|scope| {
        for api in Api::ALL {
            let (thread, test) = (std::thread::Builder::new().name(format!("{api:?}")), &test);
            thread.spawn_scoped(scope, move || test(api)).unwrap();
        }
    });
}
