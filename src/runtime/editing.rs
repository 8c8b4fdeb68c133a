//! Runs the user's editor while the review goes on. The terminal must have been given back first.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::signals::{Signal, Signals};
use crate::app::{Editing, Message, Problem};
use crate::editor::{Editor, EditorError};

pub enum Outcome {
    Closed(Option<Box<Message>>),
    /// The program was told to end meanwhile.
    Ended,
}

pub async fn run(editing: Editing, signals: &mut Signals) -> Outcome {
    let mut edit = std::pin::pin!(edit(editing));
    loop {
        tokio::select! {
            biased;
            signal = signals.next() => match signal {
                Signal::End => return Outcome::Ended,
                // Ctrl-C reaches the whole job, and is meant for the editor.
                #[cfg(unix)]
                Signal::Interrupt => {}
                #[cfg(unix)]
                Signal::Suspend => drop(super::signals::stop_until_resumed()),
            },
            message = &mut edit => return Outcome::Closed(message.map(Box::new)),
        }
    }
}

async fn edit(editing: Editing) -> Option<Message> {
    match editing {
        Editing::File { path, .. } if !path.is_file() => Some(Message::Failed(Problem::new(
            format!("{} is not on disk", path.display()),
            "Check out the change to edit it.",
        ))),
        Editing::File { path, line } => open(&path, Some(line)).await.err().map(Message::Failed),
        Editing::Text(text) => Some(Message::Edited(rewrite(&text).await)),
    }
}

async fn rewrite(text: &str) -> Result<String, Problem> {
    let lost = |error: std::io::Error| Problem::new(format!("cannot keep a draft: {error}"), "Check TMPDIR.");
    let mut draft = tempfile::Builder::new().prefix("magpie-").suffix(".md").tempfile().map_err(lost)?;
    writeln!(draft, "{text}").map_err(lost)?;
    let draft = draft.into_temp_path();
    open(&draft, None).await?;
    Ok(String::from_utf8_lossy(&fs::read(&draft).map_err(lost)?).into_owned())
}

async fn open(file: &Path, line: Option<u32>) -> Result<(), Problem> {
    let (editor, problem) = (Editor::chosen(), |error: EditorError| Problem::new(error, EditorError::HINT));
    let mut command = tokio::process::Command::from(editor.command(file, line).map_err(problem)?);
    editor.judge(command.kill_on_drop(true).status().await).map_err(problem)
}
