//! What must hold of a server's stream, whatever it says.

use std::convert::Infallible;
use std::sync::LazyLock;

use futures_util::{FutureExt, stream};

use super::client::Client;
use super::draft::Draft;
use super::protocol::Protocol;
use super::{Endpoint, chat, interactions, messages, ollama, responses};
use crate::providers::{Delta, Reply};

type Reader = Box<dyn Fn(&[u8], usize) -> Option<Reply> + Send + Sync>;

static READERS: LazyLock<[Reader; 5]> = LazyLock::new(|| {
    [
        reader(chat::Chat::OpenRouter),
        reader(messages::Messages),
        reader(responses::Responses),
        reader(interactions::Interactions),
        reader(ollama::Ollama::default()),
    ]
});

/// However the network cuts a stream, each protocol reads the same reply, and has shown all of its text.
pub fn streams(input: &[u8]) {
    for read in READERS.iter() {
        assert_eq!(read(input, 13), read(input, usize::MAX));
    }
}

fn reader<P: Protocol>(protocol: P) -> Reader {
    let config = toml::from_str("base_url = 'http://localhost/v1'").expect("a provider");
    let client = Client::new(Endpoint::new("fuzz", &config).expect("an endpoint"), protocol);
    Box::new(move |body, size| {
        let chunks: Vec<_> = body.chunks(size).map(|chunk| Ok::<_, Infallible>(chunk.to_vec())).collect();
        let response = hyper::Response::new(reqwest::Body::wrap_stream(stream::iter(chunks)));
        let (deltas, mut heard) = tokio::sync::mpsc::unbounded_channel();
        let mut draft = Draft::new(1, deltas);
        let items = client.receive(response.into(), &mut draft).now_or_never().expect("the body is in memory");
        let reply = draft.finish(&items.ok()?).ok()?;
        let shown = std::iter::from_fn(|| heard.try_recv().ok());
        let shown = shown.filter_map(|delta| if let Delta::Text(text) = delta { Some(text) } else { None });
        assert_eq!(shown.collect::<String>(), reply.text);
        Some(reply)
    })
}
