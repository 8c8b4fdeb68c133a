//! `completions` and `man`, made from the same definitions as `--help`.

use std::io::{self, Write};
use std::path::Path;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::Cli;
use super::exit::UsageError;

/// Without the hidden commands, which completions would offer.
pub fn public_commands() -> Command {
    let all = Cli::command();
    Command::new(env!("CARGO_PKG_NAME"))
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .args(all.get_arguments().cloned())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()).cloned())
}

pub fn completions(shell: Shell) -> io::Result<()> {
    // Not straight to the output, since the generator panics if that is closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public_commands(), env!("CARGO_PKG_NAME"), &mut script);
    // For bash it spells the hyphen of our name in two ways, so that nothing after a command would be completed.
    let script = String::from_utf8_lossy(&script).replace("magpie__subcmd__tui", "magpie__tui");
    unless_closed(io::stdout().write_all(script.as_bytes()))
}

pub fn print_man_page() -> io::Result<()> {
    unless_closed(Man::new(public_commands().disable_help_subcommand(true)).render(&mut io::stdout()))
}

/// One for the program, and one for each command.
pub fn write_man_pages(folder: &Path) -> Result<(), UsageError> {
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(public_commands(), folder));
    written.map_err(|cause| UsageError::UnwritableFolder { path: folder.to_owned(), cause })
}

/// A reader that has seen enough, such as `head`, is no failure.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
