//! A side of the snapshot on disk, to be run in a sandbox.
//!
//! It is fuller than an agent's checkout, since programs need their data, links and executable bits. What a script
//! prints reaches models and forges, so it is withheld and masked like all else.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};

use super::checkout::is_about_the_name;
use super::objects::is_binary;
use super::{GitError, Side, Snapshot};
use crate::text::secrets;

const MAX_COPIED_BYTES: u64 = 32 << 20;

/// A text to write in place of a file's own.
pub struct Rewrite {
    pub path: String,
    pub text: String,
}

impl Snapshot {
    /// Fills an empty `folder`. Blocks, and leaves off once `is_stopped`.
    pub fn copy_to(
        &self,
        folder: &Path,
        side: Side,
        rewrite: Option<&Rewrite>,
        is_stopped: impl Fn() -> bool,
    ) -> Result<(), GitError> {
        let mut links = Vec::new();
        for file in self.visible_files(side).iter().filter(|file| is_inside(&file.path)).take_while(|_| !is_stopped()) {
            let content = match rewrite.filter(|rewrite| rewrite.path == file.path) {
                Some(rewrite) => Some(rewrite.text.clone().into_bytes()),
                None => self.blob(file, MAX_COPIED_BYTES)?.and_then(without_keys),
            };
            let (Some(content), path) = (content, folder.join(&file.path)) else { continue };
            unless_misnamed(path.parent().map_or(Ok(()), fs::create_dir_all))?;
            if file.is_link {
                links.push((path, content));
            } else {
                unless_misnamed(create(&path, file.is_executable, &content))?;
            }
        }
        // Last, when every folder is there, so that nothing is written through one.
        Ok(links.iter().try_for_each(|(path, target)| unless_misnamed(link(path, target)))?)
    }
}

/// A file that is not text cannot be masked, so one that holds a key is left out.
fn without_keys(bytes: Vec<u8>) -> Option<Vec<u8>> {
    let text = String::from_utf8_lossy(&bytes);
    let masked = secrets::mask(&text);
    if masked == text { Some(bytes) } else { (!is_binary(&bytes)).then(|| masked.into_owned().into_bytes()) }
}

/// A tree can be made to hold any name, `..` included.
fn is_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

fn unless_misnamed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if is_about_the_name(&error) { Ok(()) } else { Err(error) })
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create(path: &Path, is_executable: bool, content: &[u8]) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_executable { 0o755 } else { 0o644 });
    options.write(true).create_new(true).open(path)?.write_all(content)
}

#[cfg(unix)]
fn link(path: &Path, target: &[u8]) -> io::Result<()> {
    std::os::unix::fs::symlink(&*String::from_utf8_lossy(target), path)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &[u8]) -> io::Result<()> {
    Ok(())
}
