//! The user's own editor.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{env, io};

#[derive(Debug, thiserror::Error)]
#[error("the editor `{editor}` failed: {cause}")]
pub struct EditorError {
    editor: String,
    cause: String,
}

impl EditorError {
    pub const HINT: &str = "Name your editor in VISUAL or EDITOR.";
}

/// A command line, which may carry options.
pub struct Editor(String);

impl Editor {
    pub fn chosen() -> Self {
        let named =
            ["VISUAL", "EDITOR"].iter().filter_map(|name| env::var(name).ok()).find(|editor| !editor.trim().is_empty());
        Self(named.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned()))
    }

    pub fn command(&self, file: &Path, line: Option<u32>) -> Result<Command, EditorError> {
        // On Windows a backslash parts folders, and an editor may be a `.cmd` file, which `Command` does not look for.
        let typed = if cfg!(windows) { self.0.replace('\\', "/") } else { self.0.clone() };
        let words = shell_words::split(&typed).map_err(|error| self.failed(error))?;
        let (program, arguments) = words.split_first().ok_or_else(|| self.failed("it names no program"))?;
        let found = cfg!(windows).then(|| crate::programs::installed(program).into_iter().next()).flatten();
        let mut command = Command::new(found.unwrap_or_else(|| program.into()));
        command.args(arguments);
        let place = |line| format!("{}:{line}", file.display());
        match (Path::new(program).file_stem().and_then(|name| name.to_str()), line) {
            (Some("notepad"), _) | (_, None) => command.arg(file),
            (Some("code" | "code-insiders" | "codium" | "cursor"), Some(line)) => {
                command.arg("--goto").arg(place(line))
            }
            (Some("hx" | "helix" | "subl" | "zed"), Some(line)) => command.arg(place(line)),
            (_, Some(line)) => command.arg(format!("+{line}")).arg(file),
        };
        Ok(command)
    }

    pub fn judge(&self, ended: io::Result<ExitStatus>) -> Result<(), EditorError> {
        let status = ended.map_err(|error| self.failed(error))?;
        if status.success() { Ok(()) } else { Err(self.failed(status)) }
    }

    fn failed(&self, cause: impl ToString) -> EditorError {
        EditorError { editor: self.0.clone(), cause: cause.to_string() }
    }
}
