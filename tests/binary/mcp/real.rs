//! The official TypeScript client. `scripts/real-mcp-client.sh` installs it.

use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::{finds_the_bug, seated};
use crate::support::Outcome;

#[test]
#[ignore = "scripts/real-mcp-client.sh runs it"]
fn the_official_client_drives_a_review_that_outlasts_its_time_out() {
    let (scratch, server) = seated(
        |request| {
            if request.is_reading() && request.model() == "seat-b" {
                std::thread::sleep(Duration::from_secs(12));
            }
            finds_the_bug(request)
        },
        "",
    );
    let [node, sdk] = ["MAGPIE_TEST_NODE", "MAGPIE_TEST_MCP_SDK"].map(|name| std::env::var(name).expect(name));
    let mut client = Command::new(node);
    client
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/real-mcp-client.cjs"), env!("CARGO_BIN_EXE_magpie-tui")]);
    let outcome = Outcome::of(client.current_dir(&scratch.repo).env_clear().envs(scratch.env()).env("NODE_PATH", sdk));
    let expected = json!({
        "server": "magpie-tui",
        "tools": ["review", "follow_review", "read_finding", "ask_about_finding", "stop_review", "list_reviews"],
        "impatient": "RequestTimeout",
        "heardOfTheQuickSeat": true,
        "verdict": "block",
        "line": 100,
        "answer": "It is so: zero",
        "refused": true,
        "protocolErrors": [],
    });
    assert_eq!(outcome.json(), expected);
    assert_eq!(server.requests().iter().filter(|request| request.is_reading()).count(), 2);
}
