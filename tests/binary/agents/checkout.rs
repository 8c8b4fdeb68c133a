//! What an agent finds in its working folder, and what becomes of that folder.

use super::stand_in::{RECORD, command, install, left_behind, noted, peer, replay, review, seat_alone, seat_beside};
use crate::support::{Outcome, Scratch};

#[test]
fn what_an_agent_writes_goes_with_its_checkout_and_never_reaches_the_repository() {
    let scratch = Scratch::edited();
    let reply = replay(&scratch, "claude-ok", "<done/>");
    install(&scratch, "claude", &format!("{RECORD}\ncat a.rs > ~/read; echo broken > a.rs; {reply}"));
    seat_alone(&scratch, "claude-code", "");
    let before = scratch.contents();
    assert_eq!(review(&scratch).verdict(), "pass 0");
    assert!(noted(&scratch, "args1").contains("--tools\nRead,Grep,Glob\n--permission-mode\ndontAsk\n"));
    assert!(noted(&scratch, "read").contains("divide(total, 0)"));
    assert!(scratch.contents() == before && left_behind(&scratch).is_empty());
}

#[test]
fn the_checkout_holds_no_secret_no_link_and_nothing_that_an_agent_obeys() {
    let (scratch, key) = (Scratch::new(), format!("ghp_{}", "Zq7Lm2Xw9Tb4".repeat(3)));
    for path in [".env", "secrets/c.txt", ".mcp.json", ".claude/settings.json", "src/AGENTS.md", "src/.codex/x"] {
        scratch.write(path, "unwanted\n");
    }
    scratch.write(".magpie.toml", "withhold = ['secrets/']\n");
    scratch.write("src/key.rs", format!("let key = \"{key}\";\n"));
    scratch.sh("ln -s ~/config.toml link && git add -A && git commit -qm more && echo changed >> a.rs");
    let reply = replay(&scratch, "claude-ok", "<done/>");
    let look = "find . ! -type d | LC_ALL=C sort | xargs > ~/files; cat src/key.rs .magpie-change.diff > ~/read";
    install(&scratch, "claude", &format!("{look}; ls -ld .. > ~/mode; {reply}"));
    seat_alone(&scratch, "claude-code", "");
    assert_eq!(review(&scratch).verdict(), "pass 0");
    assert_eq!(noted(&scratch, "files"), "./.magpie-change.diff ./.magpie.toml ./a.rs ./b.rs ./src/key.rs\n");
    let read = noted(&scratch, "read");
    assert!(read.starts_with("let key = \"[masked secret]\";") && read.contains("changed"), "{read}");
    assert!(noted(&scratch, "mode").starts_with("drwx------"));
}

#[test]
fn every_agent_and_role_of_a_review_shares_one_checkout() {
    let scratch = Scratch::edited();
    for program in ["claude", "codex"] {
        let reply = replay(&scratch, &format!("{program}-ok"), "<done/>");
        install(&scratch, program, &format!("pwd >> ~/folders; {reply}"));
    }
    let seat =
        |kind| format!("[providers.{kind}]\nkind = '{kind}'\n[[seats]]\nname = '{kind}'\nmodel = '{kind}:{kind}'\n");
    scratch.configure(&["claude-code", "codex-cli"].map(seat).concat());
    assert_eq!(review(&scratch).verdict(), "pass 0");
    let folders = noted(&scratch, "folders");
    let folders: Vec<_> = folders.lines().collect();
    assert!(folders.len() > 2 && folders.iter().all(|folder| *folder == folders[0]), "{folders:?}");
}

#[test]
fn an_api_seat_needs_no_checkout() {
    let (scratch, peer) = (Scratch::edited(), peer());
    install(&scratch, "claude", RECORD);
    seat_beside(&scratch, &peer, "agent:m1", "[providers.agent]\nkind = 'claude-code'");
    let outcome = Outcome::of(command(&scratch, &[]).env("TMPDIR", scratch.home.join("config.toml")));
    assert_eq!(outcome.rows("seats", &["name", "status"]), ["agent failed", "peer finished"]);
    assert!(outcome.stderr.contains("cannot write the checkout for agents"), "{}", outcome.stderr);
}
