//! An MCP server of the user's, for as long as a review lasts. It runs in an empty folder, and is given no roots.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ResourceContents, Tool};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Map, Value};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::config::McpServerConfig;
use crate::programs::{Group, Pipes, tail};
use crate::providers::ToolSpec;
use crate::sandbox::{Errand, ErrandError, private_folder};
use crate::text::{one_line, truncate};

/// All that it may send in one review.
const MAX_BYTES: u64 = 64 << 20;
/// Every request to a model carries each tool's description and schema.
const MAX_TOOLS: usize = 40;
const MAX_SCHEMA_BYTES: usize = 16 << 10;
const MAX_NAME_BYTES: usize = 64;

pub struct Server {
    name: String,
    client: RunningService<RoleClient, ()>,
    /// Each with the name that the server knows it by.
    tools: Vec<(ToolSpec, String)>,
    patience: Duration,
    /// `None` once it has been cut off.
    process: Mutex<Option<Group>>,
    _folder: TempDir,
}

#[derive(Debug, thiserror::Error)]
#[error("The MCP server {name} is of no use: {why}")]
pub struct ServerError {
    name: String,
    why: Why,
}

#[derive(Debug, thiserror::Error)]
enum Why {
    #[error(transparent)]
    Errand(#[from] ErrandError),
    #[error("it did not list its tools ({0})")]
    Mute(String),
    #[error("it has no tool {0}")]
    Lacks(String),
    #[error("it calls none of its tools read-only")]
    NoneReadOnly,
    #[error("it offers over {MAX_TOOLS} tools, or one whose schema is over 16 KB")]
    TooMany,
}

impl ServerError {
    pub fn hint(&self) -> String {
        match &self.why {
            Why::Errand(error) => error.hint(),
            Why::Mute(_) => "Run its command by hand, and see that it speaks MCP on standard output.".to_owned(),
            _ => format!("List those that seats may call in `tools`, under [mcp_servers.{}].", self.name),
        }
    }
}

impl Server {
    pub async fn start(name: &str, config: &McpServerConfig) -> Result<Self, ServerError> {
        Self::try_to_start(name, config).await.map_err(|why| ServerError { name: name.to_owned(), why })
    }

    async fn try_to_start(name: &str, config: &McpServerConfig) -> Result<Self, Why> {
        let McpServerConfig { command, env, pass_env, timeout_seconds: seconds, .. } = config;
        let (folder, patience) =
            (private_folder().map_err(ErrandError::Io)?, Duration::from_secs(seconds.get().into()));
        let errand =
            Errand { program: &command.program, args: command.args.clone(), folder: folder.path(), env, pass_env };
        let (mut process, Pipes { stdin, stdout, stderr }) =
            Group::start(errand.on_this_machine()?).map_err(ErrandError::Io)?;
        let complaints = tokio::spawn(tail(stderr));
        let greeting = async {
            let client = ().serve((stdout.take(MAX_BYTES), stdin)).await.map_err(|error| error.to_string())?;
            let listed = client.list_all_tools().await.map_err(|error| error.to_string())?;
            Ok::<_, String>((client, listed))
        };
        let (client, listed) = match timeout(patience, greeting).await {
            Ok(Ok(greeted)) => greeted,
            Err(_) => return Err(ErrandError::TimedOut { seconds: *seconds }.into()),
            Ok(Err(problem)) => {
                process.kill();
                let said = timeout(patience, complaints).await.ok().and_then(Result::ok).unwrap_or_default();
                let said = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or(&problem);
                return Err(Why::Mute(truncate(&one_line(said), 300).into_owned()));
            }
        };
        let tools = offer(name, listed, config.tools.as_deref())?;
        Ok(Self { name: name.to_owned(), client, tools, patience, process: Mutex::new(Some(process)), _folder: folder })
    }

    pub fn specs(&self) -> impl Iterator<Item = &ToolSpec> {
        self.tools.iter().map(|(spec, _)| spec)
    }

    /// The error is for the model. A server that hangs or floods is ended, so that no other call waits for it, and `tell` hears of it.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        tell: impl FnOnce(String),
    ) -> Result<String, String> {
        let own_name = self.tools.iter().find(|(spec, _)| spec.name == tool).map(|(_, own)| own.clone());
        let request = CallToolRequestParams::new(own_name.unwrap_or_default()).with_arguments(arguments);
        let why = match timeout(self.patience, self.client.call_tool(request)).await {
            Ok(Ok(result)) if result.is_error == Some(true) => {
                return Err(format!("The tool failed: {}", text_of(result)));
            }
            Ok(Ok(result)) => return Ok(text_of(result)),
            Ok(Err(ServiceError::McpError(refusal))) => return Err(format!("The tool failed: {}", refusal.message)),
            Ok(Err(_)) => "it broke off, or sent too much".to_owned(),
            Err(_) => format!("it gave no answer in {} seconds", self.patience.as_secs()),
        };
        if self.process.lock().unwrap_or_else(PoisonError::into_inner).take().is_some() {
            tell(format!("The MCP server {} was cut off: {why}.", self.name));
        }
        Err("The tool's server was cut off. Go on without it.".to_owned())
    }
}

fn offer(server: &str, mut listed: Vec<Tool>, wanted: Option<&[String]>) -> Result<Vec<(ToolSpec, String)>, Why> {
    if let Some(name) = wanted.into_iter().flatten().find(|name| listed.iter().all(|tool| tool.name != **name)) {
        return Err(Why::Lacks(name.clone()));
    }
    listed.retain(|tool| match wanted {
        Some(wanted) => wanted.iter().any(|name| tool.name == *name),
        None => tool.annotations.as_ref().is_some_and(|hints| hints.read_only_hint == Some(true)),
    });
    let describe = |tool: Tool| {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let name = format!("{server}__{}", tool.name).chars().map(plain).take(MAX_NAME_BYTES).collect();
        let description = truncate(tool.description.as_deref().unwrap_or_default(), 1000).into_owned();
        let mut schema = Map::clone(&tool.input_schema);
        // Gemini refuses it, and no other needs it.
        schema.remove("$schema");
        let parameters = serde_json::value::to_raw_value(&schema).expect("a value is JSON");
        (ToolSpec { name, description, parameters }, tool.name.into_owned())
    };
    let mut tools: Vec<_> = listed.into_iter().map(describe).collect();
    // A vendor refuses a request in which two tools share a name.
    tools.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
    tools.dedup_by(|(a, _), (b, _)| a.name == b.name);
    match tools.len() {
        0 if wanted.is_none() => Err(Why::NoneReadOnly),
        many if many > MAX_TOOLS || tools.iter().any(|(spec, _)| spec.parameters.get().len() > MAX_SCHEMA_BYTES) => {
            Err(Why::TooMany)
        }
        _ => Ok(tools),
    }
}

fn text_of(result: CallToolResult) -> String {
    let text = |block: &ContentBlock| match (block.as_text(), block.as_resource().map(|held| &held.resource)) {
        (Some(text), _) => text.text.clone(),
        (_, Some(ResourceContents::TextResourceContents { text, .. })) => text.clone(),
        _ => "[Something that is not text.]".to_owned(),
    };
    match result.structured_content {
        Some(structured) if result.content.is_empty() => structured.to_string(),
        _ => result.content.iter().map(text).collect::<Vec<_>>().join("\n"),
    }
}
