//! Picking a pull request, and posting on it.

use std::sync::Arc;

use magpie_tui::app::{Clipboard, Effect, Message, Problem, Setup, Subject};
use magpie_tui::config::{ForgeKind, Severity};
use magpie_tui::forge::{Account, ListedPull, Project, Pull, PullAddress, PullNumber};
use magpie_tui::git::{Change, Remark, Target};
use magpie_tui::review::posting::{Posting, Preview, PreviewedThread, Receipt};
use magpie_tui::review::{Command, Event, FindingId, Plan, Record, Stage};

use crate::history::reopened;
use crate::sample::{SEATS, change, finishes, id, plan, raises, setup, stage, start_screen, started};
use crate::window::{NOON, Window};

const F1: FindingId = FindingId(1);
const PAGE: &str = "https://example.com/team/shop/pulls/482";

pub fn pull() -> Pull {
    let project = Project { kind: ForgeKind::Gitea, site: "https://example.com".into(), path: "team/shop".into() };
    Pull {
        address: PullAddress { project, number: PullNumber(482) },
        url: PAGE.into(),
        title: "Add coupons".into(),
        description: String::new(),
        author: Account { id: "7".into(), name: "maya".into() },
        is_open: true,
        is_draft: false,
        is_fork: false,
        base_branch: "main".into(),
        head_branch: "feature/coupons".into(),
        head: id(0),
        default_branch: None,
        head_ref: "refs/pull/482/head".into(),
        base: None,
    }
}

pub fn listed(title: &str) -> Message {
    let listed = |number, title: &str, branch: &str, is_draft| ListedPull {
        number: PullNumber(number),
        title: title.into(),
        author: "maya".into(),
        head_branch: branch.into(),
        is_draft,
        is_fork: false,
    };
    let pulls = [
        (490, "Try a new ledger", "spike", true),
        (482, title, "feature/coupons", false),
        (7, "Fix 48 typos", "words", false),
    ];
    Message::PullsListed(Ok(pulls
        .map(|(number, title, branch, is_draft)| listed(number, title, branch, is_draft))
        .into()))
}

pub fn previewed(body: &str) -> Event {
    let suggestion = Some(vec!["if self.coupons.claim(code)? {".into()]);
    let preview = Preview {
        threads: vec![PreviewedThread { id: F1, body: body.into(), suggestion }],
        in_summary: vec![FindingId(2)],
        closing: vec!["Expiry ignores the zone".into()],
        summary: "## Review: Blocked\n\n<details><summary>Skipped files</summary>\n\n- `Cargo.lock`\n\n</details>"
            .into(),
        moved_to: Some(id(1)),
    };
    Event::PostPreviewed { preview: Arc::new(preview) }
}

pub fn posted() -> [Event; 2] {
    let receipt = Receipt { url: format!("{PAGE}#summary"), opened: 1, closed: 1, notes: Vec::new() };
    [Event::FindingPosted { id: F1, url: format!("{PAGE}#thread") }, Event::ReviewPosted { receipt }]
}

fn picking() -> Window {
    let mut window = start_screen();
    assert_eq!(window.press("j j j j").shows("▸ A pull request").take_effects(), []);
    assert_eq!(window.press("enter").shows("Asking the forge").take_effects(), [Effect::ListPulls]);
    window
}

fn reviewed(posting: Posting) -> Window {
    reviewed_after(Vec::new(), posting)
}

fn reviewed_after(remarks: Vec<Remark>, posting: Posting) -> Window {
    let mut window = Window::open(Setup { pull: Some(pull().address), posting, ..setup() }, Some(Target::Likeliest));
    assert_eq!(reopened(window.shows("Fetching pull request #482")), Subject::Pull(pull().address));
    let change = Change { title: "#482 Add coupons → main".into(), includes_uncommitted: false, remarks, ..change() };
    window.see([
        started(change, Plan { pull: Some(pull().into()), ..plan(&SEATS) }),
        raises(0, 1, Severity::P1, "Coupon can be used twice", "Two checkouts both pass."),
        raises(0, 2, Severity::P2, "Rounding drifts by a cent", "Each line is rounded."),
    ]);
    window.see((0..3).flat_map(finishes)).see([stage(Stage::Judged), stage(Stage::Done)]).take_effects();
    window
}

#[test]
fn the_picker_puts_this_branch_on_top_and_finds_by_title_branch_number_or_address() {
    insta::assert_snapshot!(picking().tell(listed("Add coupons")).text());
    for (typed, named) in [("", "482"), ("ledg", "490"), ("words", "7"), ("#7", "7"), ("48", "48"), (PAGE, PAGE)] {
        let mut window = picking();
        assert_eq!(reopened(window.tell(listed("Add coupons")).enter(typed)), Subject::NamedPull(named.into()));
        window.shows("Fetching the pull request");
    }
}

#[test]
fn a_pull_request_can_be_held_for_a_chat_which_opens_however_late_its_events_are_seen() {
    let mut window = picking();
    assert_eq!(reopened(window.tell(listed("Add coupons")).press("ctrl-t")), Subject::NamedPull("482".into()));
    assert_eq!(window.tell(Message::Prepared(Ok(plan(&SEATS).into()))).take_effects(), [Effect::Hold]);
    for event in [started(change(), plan(&SEATS)), Event::ReviewHeld] {
        window.wait(1).tell(Message::Happened(Record { at: NOON, event }));
    }
    window.shows("Chat · ada").shows("src/price.rs");
}

#[test]
fn a_forge_that_cannot_be_asked_says_why_takes_a_typed_number_and_is_asked_again() {
    let mut window = picking();
    window.tell(Message::PullsListed(Err(Problem::new("the token was refused", "Set GITEA_TOKEN."))));
    assert_eq!(window.shows("token was refused").shows("Set GITEA_TOKEN.").take_effects(), []);
    assert_eq!(window.press("esc enter").take_effects(), [Effect::ListPulls]);
    assert_eq!(reopened(window.enter("12")), Subject::NamedPull("12".into()));
}

#[test]
fn nothing_is_posted_until_its_preview_has_been_seen_and_confirmed() {
    let mut window = reviewed(Posting::OnRequest);
    window.resize(100, 36).press("t p p").take_effects();
    assert_eq!(window.press("P").shows("Reading what is on").press("enter").take_commands(), [Command::PreviewPost]);
    window.press("P").see([previewed("**P1** Coupon can be used twice\n\nTwo checkouts both pass.")]).take_effects();
    insta::assert_snapshot!(window.text());
    assert_eq!(window.press("enter").shows("Sending 2 findings").take_commands(), [Command::Post]);
    assert_eq!(window.press("esc").shows("posting").press("P").take_commands(), []);
    window.see(posted()).shows("Opened 1 thread.").shows("Closed 1 thread.");
    assert_eq!(window.press("L").take_effects(), [Effect::Copy(format!("{PAGE}#summary"))]);
}

#[test]
fn a_posted_finding_has_a_link_and_is_past_editing_and_undoing() {
    let mut window = reviewed(Posting::OnRequest);
    window.press("t p k").see(posted()).shows("posted 1 · queued 0").shows("pulls/482#thread").take_effects();
    assert_eq!(window.press("e").shows("on the pull request already").press("s p u").take_effects(), []);
    assert_eq!(window.press("L").take_effects(), [Effect::Copy(format!("{PAGE}#thread"))]);
    window.tell(Message::Copied(Clipboard::Terminal)).shows("Sent the link");
    window.see([Event::FindingDismissed { id: F1, reason: Some("maya resolved its thread".into()) }]);
    window.shows("Dismissed: maya resolved its thread").press("o").shows("by maya · feature/coupons → main");
}

#[test]
fn a_failure_keeps_the_queue_and_quitting_asks_even_if_it_was_copied() {
    let mut window = reviewed(Posting::OnRequest);
    let failed = Event::PostFailed { reason: "the token may not write".into(), hint: "Give it that scope.".into() };
    window.press("t p P").see([previewed("")]).press("enter").see([failed.clone()]).take_effects();
    window.shows("Give it that scope.").shows("The queue still holds 1 finding");
    assert_eq!(window.press("r").take_commands(), [Command::PreviewPost]);
    window.see([previewed("")]).press("enter esc").see([failed]).shows("Posting failed: the token may not write");
    window.press("P").see([previewed("")]).press("y").tell(Message::Copied(Clipboard::Terminal));
    window.press("q").shows("1 finding that you have not posted");
}

#[test]
fn with_posting_off_the_key_says_so_and_offers_the_queue() {
    let mut window = reviewed(Posting::Off);
    window.press("t P").shows("Posting is off").press("p").take_effects();
    assert_eq!(window.press("P").shows("Posting is off").shows("s save").take_effects(), []);
}

#[test]
fn reviewing_again_fetches_the_same_pull_request() {
    assert_eq!(reopened(reviewed(Posting::OnRequest).press("R")), Subject::Pull(pull().address));
}

#[test]
fn a_posted_finding_shows_the_replies_in_its_own_thread() {
    let reply = |thread: &str, text: &str| Remark {
        author: "robin".into(),
        path: None,
        line: None,
        text: text.into(),
        replies_to: Some(format!("{PAGE}#{thread}")),
    };
    let mut window =
        reviewed_after(vec![reply("thread", "It is locked."), reply("other", "Agreed.")], Posting::OnRequest);
    window.press("t").lacks("replied").see(posted()).shows("robin replied: It is locked.").lacks("Agreed.");
}
