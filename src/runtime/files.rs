//! Files whose paths the user typed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::app::{Problem, SaveOutcome};
use crate::git::Target;

/// No shell has seen the path, so `~` is still in it.
fn expand(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

pub fn read_patch(path: &Path) -> Result<Target, Problem> {
    let (name, path) = (path.display().to_string(), expand(path));
    // A device or a pipe might never end.
    let file = fs::metadata(&path)
        .and_then(|kind| if kind.is_file() { File::open(&path) } else { Err(io::Error::other("not a file")) });
    file.and_then(|file| Target::patch(&name, file)).map_err(|cause| {
        let hint = match cause.kind() {
            io::ErrorKind::FileTooLarge => "Review it in parts.",
            _ => "Give its path from the folder that you started in.",
        };
        Problem::new(format!("cannot read {name}: {cause}"), hint)
    })
}

pub fn save(path: &Path, text: &str, overwrite: bool) -> SaveOutcome {
    let opened = if overwrite { File::create(expand(path)) } else { File::create_new(expand(path)) };
    match opened.and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => SaveOutcome::Written,
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => SaveOutcome::Exists,
        Err(cause) => {
            let message = format!("cannot write {}: {cause}", path.display());
            SaveOutcome::Failed(Problem::new(message, "The queue is still here. Save it elsewhere, or copy it."))
        }
    }
}
