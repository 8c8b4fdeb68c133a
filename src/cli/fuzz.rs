//! What must hold of a saved session, however it was damaged.

use std::fs;

use super::text_report;
use crate::config::Dirs;
use crate::review::export::{CodeQualityReport, JsonReport, PurposeReport, report_markdown, sarif_log};
use crate::review::sessions;

/// It is refused, or it can be listed and written out in every format, with nothing that a terminal would obey.
pub fn sessions(input: &[u8]) {
    let home = tempfile::tempdir().expect("a folder");
    let dirs = Dirs::under(home.path());
    let folder = dirs.sessions().join("a");
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join("events.jsonl"), input)).expect("a session");
    let Ok(review) = sessions::load(&dirs, "a") else { return };
    assert!(sessions::list(&dirs)[0].summary.is_ok());
    let reports = (JsonReport::new(&review), PurposeReport::new(&review), CodeQualityReport::new(&review));
    serde_json::to_vec(&(reports, sarif_log(&review))).expect("reports");
    for text in [text_report::review(&review), report_markdown(&review)] {
        assert!(!text.contains(['\x1b', '\x07', '\r']), "{text:?}");
    }
}
