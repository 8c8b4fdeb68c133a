//! A client that writes the protocol's lines itself, and fails on any line of output that is not the protocol's.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Scratch;

pub struct Client {
    pub process: Child,
    pub greeting: Value,
    /// Every message so far.
    pub heard: Vec<Value>,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    last_id: u64,
}

impl Client {
    pub fn of(scratch: &Scratch) -> Self {
        Self::start(&mut scratch.command(&["mcp"]))
    }

    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output, (said, lines)) = (process.stdin.take(), process.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || BufReader::new(output).lines().try_for_each(|line| said.send(line.unwrap())));
        let mut client = Self { process, greeting: Value::Null, heard: Vec::new(), input, lines, last_id: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        client.greeting = client.request("initialize", hello)["result"].take();
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub fn write(&mut self, line: &str) {
        self.input.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.hear(|message| message["id"] == id)
    }

    #[track_caller]
    pub fn hear(&mut self, is_meant: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(message) = self.heard.iter().find(|message| is_meant(message)) {
                return message.clone();
            }
            let line = self.lines.recv_timeout(Duration::from_secs(60)).expect("a message");
            let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not the protocol: {line}"));
            assert_eq!(message["jsonrpc"], "2.0");
            self.heard.push(message);
        }
    }

    /// Calls a tool and asks for its progress, without waiting.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let meta = json!({"progressToken": self.last_id + 1});
        self.send("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}))
    }

    #[track_caller]
    fn text(&mut self, id: u64, is_error: bool) -> String {
        let result = self.hear(|message| message["id"] == id)["result"].take();
        assert_eq!(result["isError"], is_error, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn answer(&mut self, id: u64) -> Value {
        serde_json::from_str(&self.text(id, false)).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments);
        self.answer(id)
    }

    #[track_caller]
    pub fn review(&mut self) -> Value {
        self.call("review", json!({}))
    }

    /// Asserts that the call is refused with a hint, and returns the words.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let id = self.begin(tool, arguments);
        let text = self.text(id, true);
        assert!(text.starts_with("error: ") && text.contains("\nhint: "), "{text}");
        text
    }

    /// Closes the server's input, and returns its exit code.
    pub fn leave(&mut self) -> Option<i32> {
        self.input = None;
        self.process.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// The named fields, joined by blanks.
pub fn fields(value: &Value, names: &[&str]) -> String {
    let word = |name: &&str| value[name].as_str().map_or_else(|| value[name].to_string(), String::from);
    names.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_holds(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "no `{words}` in {value:#}");
}
