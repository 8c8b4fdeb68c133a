//! Finding a program of the user's, and starting it so that it cannot outlive us or see our keys.

mod environment;
mod group;
#[cfg(target_os = "linux")]
mod strays;

use std::env;
use std::path::{Path, PathBuf};

pub use environment::inherited;
pub use group::{Group, Pipes, tail};

/// Every program that `name` can mean, in the order of PATH.
pub fn installed(name: &str) -> Vec<PathBuf> {
    let places: Vec<_> = if Path::new(name).components().count() > 1 {
        std::path::absolute(name).into_iter().collect()
    } else {
        // A relative entry would find a program of the repository under review.
        let folders = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|folder| folder.join(name)).collect()
    };
    places.into_iter().filter_map(runnable).collect()
}

#[cfg(unix)]
fn runnable(path: PathBuf) -> Option<PathBuf> {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0).then_some(path)
}

#[cfg(not(unix))]
fn runnable(path: PathBuf) -> Option<PathBuf> {
    const ENDINGS: [&str; 3] = ["exe", "cmd", "bat"];
    let has_ending = path.extension().is_some_and(|own| ENDINGS.iter().any(|ending| own.eq_ignore_ascii_case(ending)));
    let names = if has_ending { vec![path] } else { ENDINGS.map(|ending| path.with_added_extension(ending)).into() };
    names.into_iter().find(|path| path.is_file())
}
