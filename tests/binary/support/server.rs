//! A loopback server that speaks streaming Chat Completions and answers from a function.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub headers: String,
    pub body: Value,
}

impl Request {
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap()
    }

    pub fn said_by(&self, role: &str) -> Vec<&str> {
        let messages = self.body["messages"].as_array().unwrap().iter();
        messages.filter(|message| message["role"] == role).map(|message| message["content"].as_str().unwrap()).collect()
    }

    /// The newest user message.
    pub fn question(&self) -> &str {
        self.said_by("user").pop().unwrap()
    }

    /// The ids of the findings that it asks to have checked.
    pub fn candidates(&self) -> Vec<&str> {
        self.question().split("<candidate id=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
    }

    /// Whether it is a seat's first pass.
    pub fn is_reading(&self) -> bool {
        self.model().starts_with("seat-") && self.candidates().is_empty()
    }
}

/// What the server sends, step by step.
#[derive(Debug, Clone, Default)]
pub struct Reply(Vec<Step>);

#[derive(Debug, Clone)]
enum Step {
    Send(String),
    Wait(Duration),
    /// Until the client goes.
    Hang,
}

impl Reply {
    /// A whole reply.
    pub fn text(text: &str) -> Self {
        Self::stream().say(text).finish("stop")
    }

    pub fn done() -> Self {
        Self::text("<done/>")
    }

    pub fn tool(name: &str, arguments: &Value) -> Self {
        Self::stream().call(name, arguments).finish("tool_calls")
    }

    /// `headers` are whole lines, each with its line end.
    pub fn status(status: u16, headers: &str, body: &str) -> Self {
        Self::default().send(format!(
            "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    /// The start of a stream. Unless [`Self::finish`] follows, it breaks off.
    pub fn stream() -> Self {
        Self::default()
            .send("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\r\n".to_owned())
    }

    pub fn send(self, bytes: String) -> Self {
        self.then(Step::Send(bytes))
    }

    pub fn event(self, data: &Value) -> Self {
        self.send(format!("data: {data}\n\n"))
    }

    pub fn say(self, text: &str) -> Self {
        self.event(&json!({"choices": [{"delta": {"content": text}}]}))
    }

    pub fn call(self, name: &str, arguments: &Value) -> Self {
        let (index, function) = (self.0.len(), json!({"name": name, "arguments": arguments.to_string()}));
        self.event(&json!({"choices": [{"delta": {"tool_calls": [{"index": index, "id": format!("call_{index}"), "function": function}]}}]}))
    }

    pub fn using(self, input_tokens: u64) -> Self {
        self.event(&json!({"choices": [], "usage": {"prompt_tokens": input_tokens, "completion_tokens": 0}}))
    }

    pub fn wait(self, time: Duration) -> Self {
        self.then(Step::Wait(time))
    }

    pub fn after(mut self, time: Duration) -> Self {
        self.0.insert(0, Step::Wait(time));
        self
    }

    pub fn hang(self) -> Self {
        self.then(Step::Hang)
    }

    pub fn finish(self, reason: &str) -> Self {
        self.event(&json!({"choices": [{"delta": {}, "finish_reason": reason}]})).send("data: [DONE]\n\n".to_owned())
    }

    fn then(mut self, step: Step) -> Self {
        self.0.push(step);
        self
    }
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let (answer, requests) = (Arc::new(answer), Arc::clone(&server.requests));
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let (answer, requests) = (Arc::clone(&answer), Arc::clone(&requests));
                thread::spawn(move || {
                    let request = read_request(&connection)?;
                    requests.lock().unwrap().push(request.clone());
                    play(answer(&request), connection)
                });
            }
        });
        server
    }

    /// Every seat's first pass is `reading`, and every other reply is `<done/>`.
    pub fn reading(reading: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(move |request| if request.is_reading() { reading(request) } else { Reply::done() })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The requests since the last call of this.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// All that it has been sent.
    pub fn everything(&self) -> String {
        self.requests().iter().map(|request| request.body.to_string()).collect()
    }
}

fn read_request(connection: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(connection);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let headers = lines.collect::<Vec<_>>().join("\n");
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
    // A client that leaves before it asks anything has made no request.
    let body = if headers.starts_with("GET") {
        Value::Null
    } else {
        serde_json::from_reader(BufReader::new(reader.take(length)))?
    };
    Ok(Request { headers, body })
}

fn play(reply: Reply, mut connection: TcpStream) -> io::Result<()> {
    connection.set_nodelay(true)?;
    reply.0.into_iter().try_for_each(|step| match step {
        Step::Send(bytes) => connection.write_all(bytes.as_bytes()),
        Step::Wait(time) => {
            thread::sleep(time);
            Ok(())
        }
        Step::Hang => connection.read(&mut [0]).map(drop),
    })
}
