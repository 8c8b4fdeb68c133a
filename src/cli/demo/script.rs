//! Plays `assets/demo/panel.toml`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::providers::{Beat, Message, Request, Scripted};

const CHAT_PROMPT: &str = include_str!("../../../assets/prompts/chat.md").trim_ascii();
const CHAT_ANSWER: &str = "I am scripted, so this is all that I can say. A real model would answer here, knowing the change \
                           and its own review, and would read more of the code with its tools.";

#[derive(Deserialize)]
struct Part {
    /// Thinking time before each reply, in words.
    pause: u32,
    #[serde(default)]
    steps: Vec<Step>,
    #[serde(default)]
    checks: Vec<Check>,
}

/// One reply of a first turn.
#[derive(Deserialize)]
struct Step {
    text: String,
    #[serde(default)]
    tools: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Check {
    /// Words of the candidate that it answers.
    about: String,
    /// The block's fields, less the id.
    fields: String,
}

/// Each model's part, by its id. `pace` is the time that a word takes.
pub fn panel(pace: Duration) -> Result<Scripted, toml::de::Error> {
    let parts: BTreeMap<String, Part> = toml::from_str(include_str!("../../../assets/demo/panel.toml"))?;
    Ok(Scripted::new(move |request| parts.get(request.model).map(|part| part.reply(request, pace)).unwrap_or_default()))
}

impl Part {
    fn reply(&self, request: Request, pace: Duration) -> Vec<Beat> {
        if request.system.starts_with(CHAT_PROMPT) {
            return vec![Beat::Wait(pace * self.pause), Beat::Say { text: CHAT_ANSWER.to_owned(), pause: pace }];
        }
        let candidates = request.question().split("<candidate id=").skip(1);
        let checks: String = candidates.filter_map(|candidate| self.answer(candidate)).collect();
        let replies = request.messages.iter().filter(|message| matches!(message, Message::Assistant { .. })).count();
        let (text, tools) = match self.steps.get(replies) {
            Some(step) if checks.is_empty() => (still_true(&step.text, request), step.tools.as_slice()),
            _ => (checks + "<done/>", [].as_slice()),
        };
        let calls = tools.iter().cloned().map(|(name, arguments)| Beat::CallTool { name, arguments });
        [Beat::Wait(pace * self.pause), Beat::Say { text, pause: pace }].into_iter().chain(calls).collect()
    }

    fn answer(&self, candidate: &str) -> Option<String> {
        let (id, content) = candidate.split_once('>')?;
        let (content, _) = content.split_once("</candidate>")?;
        let check = self.checks.iter().find(|check| content.contains(&check.about))?;
        Some(format!("<check>{{\"id\":{id},{}}}</check>\n", check.fields))
    }
}

/// Leaves out the findings whose code is no longer in the diff, so that applying a fix and reviewing again shows it fixed.
fn still_true(text: &str, request: Request) -> String {
    #[derive(Deserialize)]
    struct Quoting {
        quote: String,
    }
    let diff = Request { messages: &request.messages[..1], ..request };
    let is_gone = |line: &&str| {
        let json = line.trim().trim_start_matches("<finding>").trim_end_matches("</finding>");
        serde_json::from_str(json).is_ok_and(|Quoting { quote }| !diff.question().contains(quote.trim()))
    };
    text.split_inclusive('\n').filter(|line| !is_gone(line)).collect()
}
