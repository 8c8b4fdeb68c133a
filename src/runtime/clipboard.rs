//! Copying through a program, which unlike the terminal says whether it worked.

use std::io::{self, Write};
use std::process::{Command, Stdio};

/// The program that took the text, if any did.
pub fn copy_with_program(text: &str) -> Option<&'static str> {
    let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    // Over SSH, this machine's clipboard is not the user's.
    let is_local = !is_set("SSH_CONNECTION") && !is_set("SSH_TTY");
    let programs: [(bool, &str, &[&str]); 4] = [
        (is_local && cfg!(target_os = "macos"), "pbcopy", &[]),
        (is_local && is_set("WAYLAND_DISPLAY"), "wl-copy", &[]),
        (is_local && is_set("DISPLAY"), "xclip", &["-selection", "clipboard"]),
        (is_set("TMUX"), "tmux", &["load-buffer", "-w", "-"]),
    ];
    let mut suitable = programs.into_iter().filter(|(suits, ..)| *suits);
    suitable.find(|(_, program, args)| pipe(text, program, args).unwrap_or(false)).map(|(_, program, _)| program)
}

fn pipe(text: &str, program: &str, args: &[&str]) -> io::Result<bool> {
    let mut child =
        Command::new(program).args(args).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let written = child.stdin.take().is_some_and(|mut stdin| stdin.write_all(text.as_bytes()).is_ok());
    Ok(child.wait()?.success() && written)
}
