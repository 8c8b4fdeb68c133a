//! The tools that the user's config lends to API seats, beside the built-in ones: commands, and those of MCP servers.

mod command;
mod server;

use futures_util::future::join_all;
use serde_json::{Map, Value};
use tokio::sync::OnceCell;

pub use self::server::Server;
use super::call::Caller;
use super::equipment::{Copy, CopyError, Equipment};
use crate::providers::{ToolCall, ToolSpec};
use crate::review::Event;
use crate::review::tools::{MAX_ANSWER_BYTES, SPECS};
use crate::sandbox::{Errand, ErrandError, Printed, Venue, private_folder};
use crate::text::{secrets, truncate};

const MAX_OUTPUT_MEGABYTES: u64 = 1;

pub struct Toolbox {
    pub(super) equipment: Equipment,
    /// Servers start with the first call to a model that could use them.
    opened: OnceCell<Opened>,
    code: OnceCell<Result<Copy, CopyError>>,
}

struct Opened {
    /// The built-in ones first.
    specs: Vec<ToolSpec>,
    servers: Vec<Server>,
}

impl Toolbox {
    pub fn new(equipment: Equipment) -> Self {
        Self { equipment, opened: OnceCell::new(), code: OnceCell::new() }
    }

    /// Whether `name` is a tool on offer, and not a built-in one.
    pub fn lends(&self, name: &str) -> bool {
        self.opened.get().is_some_and(|opened| opened.specs[SPECS.len()..].iter().any(|spec| spec.name == name))
    }
}

/// For a pane.
pub fn summary(call: &ToolCall) -> String {
    truncate(&secrets::mask(&format!("{} {}", call.name, call.arguments)), 200).into_owned()
}

impl Caller {
    pub(super) async fn tool_specs(&self) -> &[ToolSpec] {
        &self.toolbox.opened.get_or_init(|| self.open_toolbox()).await.specs
    }

    async fn open_toolbox(&self) -> Opened {
        let Equipment { tools, servers, .. } = &self.toolbox.equipment;
        let mut opened = Opened { specs: SPECS.clone(), servers: Vec::new() };
        opened.specs.extend(tools.iter().map(|(name, tool)| command::spec(name, tool)));
        for started in join_all(servers.iter().map(|(name, config)| Server::start(name, config))).await {
            match started {
                Ok(server) => {
                    opened.specs.extend(server.specs().cloned());
                    opened.servers.push(server);
                }
                Err(error) => self.note(format!("{error}. The seats go without it. {}", error.hint())),
            }
        }
        opened
    }

    fn note(&self, note: String) {
        self.journal.record(Event::Noted { note: secrets::mask(&note).into_owned() });
    }

    /// The answer for the model, which a failure is too.
    pub(super) async fn use_lent_tool(&self, call: &ToolCall) -> String {
        let answer = self.try_lent_tool(call).await.unwrap_or_else(|problem| problem);
        let answer = secrets::mask(&answer).into_owned();
        match answer.floor_char_boundary(MAX_ANSWER_BYTES) {
            _ if answer.trim().is_empty() => "[It printed nothing.]".to_owned(),
            end if end < answer.len() => format!("{}\n[Cut short: {} bytes in all.]", &answer[..end], answer.len()),
            _ => answer,
        }
    }

    async fn try_lent_tool(&self, call: &ToolCall) -> Result<String, String> {
        let written = Some(call.arguments.trim()).filter(|written| !written.is_empty()).unwrap_or("{}");
        let arguments: Map<String, Value> =
            serde_json::from_str(written).map_err(|error| format!("This call cannot be read: {error}"))?;
        let Some((_, tool)) = self.toolbox.equipment.tools.iter().find(|(name, _)| *name == call.name) else {
            let mut servers = self.toolbox.opened.get().into_iter().flat_map(|opened| &opened.servers);
            let server = servers.find(|server| server.specs().any(|spec| spec.name == call.name));
            return server.ok_or("There is no such tool.")?.call(&call.name, arguments, |note| self.note(note)).await;
        };
        let filled = tool.clone();
        let args = self.with_code(move |code| command::fill(&filled, &arguments, code)).await?;
        let failed = |error: &dyn std::fmt::Display| format!("The tool failed: {error}.");
        let (venue, empty);
        let folder = if let Some(among_the_code) = self.toolbox.equipment.venue.as_ref().filter(|_| !tool.trusted) {
            venue = among_the_code;
            self.toolbox.code.get_or_init(|| self.copy_of_the_code()).await.as_ref().map_err(|e| failed(e))?.root()
        } else {
            (venue, empty) = (&Venue::Machine, private_folder().map_err(|error| failed(&error))?);
            empty.path()
        };
        let errand = Errand { program: &tool.command.program, args, folder, env: &tool.env, pass_env: &tool.pass_env };
        match venue.run(&errand, tool.timeout_seconds, MAX_OUTPUT_MEGABYTES).await {
            Ok(Printed { code: Some(0), stdout, .. }) => Ok(String::from_utf8_lossy(&stdout).into_owned()),
            Ok(Printed { code, stdout, stderr }) => {
                let ending = code.map_or("It was killed".to_owned(), |code| format!("It exited with code {code}"));
                Err(format!("[{ending}.]\n{}{}", String::from_utf8_lossy(&stdout), truncate(&stderr, 4000)))
            }
            Err(error) => {
                let note = format!("The tool {} failed: {error}. {}", call.name, error.hint());
                // A model's own arguments can make it print too much, and it can ask for less.
                let is_known = self.journal.read(|review| review.notes().any(|known| known == note));
                if !is_known && !matches!(error, ErrandError::Flooded { .. }) {
                    self.note(note);
                }
                Err(failed(&error))
            }
        }
    }
}
