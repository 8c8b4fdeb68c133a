//! Git names a file with any bytes, and we name it with text. A byte that is not UTF-8 is written as `%E9`.

use std::fmt::Write;
use std::path::PathBuf;

pub(super) fn shown(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            write!(text, "%{byte:02X}").ok();
        }
    }
    text
}

/// The name that is not UTF-8 for which `path` may stand. No other spelling is decoded, so none gets past a pattern.
pub(super) fn undecodable(path: &str) -> Option<PathBuf> {
    let name: Vec<u8> = percent_encoding::percent_decode_str(path).collect();
    if name == path.as_bytes() || shown(&name) != path {
        return None;
    }
    #[cfg(unix)]
    return Some(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name).into());
    #[cfg(not(unix))]
    None
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_byte_that_is_not_text_is_escaped_and_only_that_is_read_back() {
        assert_eq!(shown(b"caf\xe9/\xc3\xa9 100%.rs"), "caf%E9/é 100%.rs");
        assert_eq!(undecodable("caf%E9.rs").unwrap().as_os_str().as_encoded_bytes(), b"caf\xe9.rs");
        assert_eq!(["a.rs", "%2Eenv", "s%C3%A9crets", "caf%e9.rs"].map(undecodable), [const { None }; 4]);
    }
}
