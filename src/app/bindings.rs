//! Every key of the dashboard. The keymap starts from [`KEYS`], and `docs/keys.md` is checked against it.

use super::action::{
    Action, ChatAction, DialogAction, DiffAction, FeatureAction, HistoryAction, LiveAction, OutcomeAction, PullAction,
    ReviewAction, StartAction, StatsAction, TriageAction,
};
use super::{Motion, Scope};

#[derive(Debug)]
pub struct Binding {
    pub keys: &'static [&'static str],
    pub action: Action,
    /// A word or two for the footer. Without it, the key shows only in the help.
    pub hint: Option<&'static str>,
    pub help: &'static str,
}

impl Binding {
    const fn new(keys: &'static [&'static str], action: Action, help: &'static str) -> Self {
        Self { keys, action, hint: None, help }
    }

    const fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }
}

pub(super) const DIGITS: &[&str] = &["1", "2", "3", "4", "5", "6", "7", "8", "9"];

#[rustfmt::skip]
pub const KEYS: &[(Scope, &[Binding])] = {
    use Action::{Chat, Dialog, Diff, Feature, History, Live, Move, Outcome, Pull, Review, Start, Stats, Triage};
    &[
        (Scope::Modes, &[
            Binding::new(&["enter"], Start(StartAction::Choose), "review the selected entry").hint("choose"),
            Binding::new(&["tab", "l", "right"], Start(StartAction::SwitchBox), "go to the panel").hint("panel"),
        ]),
        (Scope::Panel, &[
            Binding::new(&["space", "enter"], Start(StartAction::ToggleSeat), "in the panel, take a seat in or out").hint("seat in/out"),
            Binding::new(&["tab", "h", "left", "esc"], Start(StartAction::SwitchBox), "go back to the menu").hint("menu"),
        ]),
        (Scope::Start, &[
            Binding::new(&["d"], Start(StartAction::CycleDepth), "cycle the depth").hint("depth"),
            Binding::new(&["i"], Start(StartAction::Instruct), "write instructions for the panel").hint("instructions"),
            Binding::new(&["c"], Start(StartAction::Chat), "chat about the selected entry before its review starts").hint("chat"),
            Binding::new(&["s"], Start(StartAction::Describe), "draft a title and description for the selected entry"),
            Binding::new(&["z"], Start(StartAction::Quiz), "take a quiz on it"),
            Binding::new(&["w"], Start(StartAction::ToggleDisk), "take uncommitted work in or out of a branch review").hint("disk in/out"),
            Binding::new(&["h"], Start(StartAction::History), "from the menu, open the history").hint("history"),
            Binding::new(&["S"], Start(StartAction::Stats), "open the stats").hint("stats"),
            Binding::new(&["r"], Start(StartAction::Refresh), "read the repository again"),
        ]),
        (Scope::Vacant, &[
            Binding::new(&["a"], Start(StartAction::AddKey), "with no seat, add an API key").hint("add a key"),
            Binding::new(&["e"], Start(StartAction::AddEndpoint), "with no seat, add a server").hint("add a server"),
            Binding::new(&["D"], Start(StartAction::Demo), "with no seat, watch the demo").hint("demo"),
        ]),
        (Scope::History, &[
            Binding::new(&["enter"], History(HistoryAction::Open), "open the review; one that was cut short asks whether to go on").hint("open"),
            Binding::new(&["x"], History(HistoryAction::Remove), "remove it").hint("remove"),
            Binding::new(&["a"], History(HistoryAction::ToggleAll), "list every repository, or only this one").hint("all/this repository"),
            Binding::new(&["esc", "h"], History(HistoryAction::Back), "go back").hint("back"),
        ]),
        (Scope::Stats, &[
            Binding::new(&["tab"], Stats(StatsAction::NextTab), "next of seats, lenses, severities and notes").hint("next"),
            Binding::new(&["shift-tab"], Stats(StatsAction::PreviousTab), "the one before"),
            Binding::new(&["h", "left"], Stats(StatsAction::Earlier), "show the figures of one bar, then of an earlier one").hint("one bar"),
            Binding::new(&["l", "right"], Stats(StatsAction::Later), "a later bar; after the last, the whole period"),
            Binding::new(&["c"], Stats(StatsAction::NextChart), "chart the next measure").hint("chart"),
            Binding::new(&["C"], Stats(StatsAction::PreviousChart), "chart the one before"),
            Binding::new(&["p"], Stats(StatsAction::CyclePeriod), "cycle the period: a year, 90, 30 or 7 days, or all time").hint("period"),
            Binding::new(&["a"], Stats(StatsAction::ToggleAll), "count every repository, or only this one").hint("all/this"),
            Binding::new(&["f"], Stats(StatsAction::ToggleForge), "take our threads on the forge in or out").hint("forge"),
            Binding::new(&["n"], Stats(StatsAction::Notes), "warnings, advice, and what the words mean").hint("notes"),
            Binding::new(&["r"], Stats(StatsAction::Refresh), "read the sessions again, and the forge if it is taken in"),
            Binding::new(&["esc"], Stats(StatsAction::Back), "leave the notes, then the bar, then the screen").hint("back"),
        ]),
        (Scope::Picker, &[
            Binding::new(&["enter"], Dialog(DialogAction::Accept), "review the selected row").hint("review"),
            Binding::new(&["ctrl-t"], Dialog(DialogAction::Chat), "chat about it before its review starts").hint("chat first"),
            Binding::new(&["down", "ctrl-n", "tab"], Move(Motion::Down), "next row"),
            Binding::new(&["up", "ctrl-p", "shift-tab"], Move(Motion::Up), "previous row"),
            Binding::new(&["pgdn"], Move(Motion::PageDown), "page down"),
            Binding::new(&["pgup"], Move(Motion::PageUp), "page up"),
            Binding::new(&["esc"], Dialog(DialogAction::Cancel), "go back").hint("back"),
        ]),
        (Scope::Features, &[
            Binding::new(&["enter"], Feature(FeatureAction::Start), "review what is taken in").hint("start"),
            Binding::new(&["space"], Feature(FeatureAction::Toggle), "take a feature or a focus in or out").hint("in/out"),
            Binding::new(&["*"], Feature(FeatureAction::ToggleAll), "take all out, or all features in").hint("all/none"),
            Binding::new(&["tab", "shift-tab"], Feature(FeatureAction::SwitchBox), "move between the features and the focus").hint("focus"),
        ]),
        (Scope::Live, &[
            Binding::new(&["space"], Live(LiveAction::Proceed), "start a review that waits, or with `--interactive` its next round").hint("go on"),
            Binding::new(&["p"], Live(LiveAction::Pause), "pause a whole repository's review, once the calls under way have ended").hint("pause"),
            Binding::new(&["t", "enter"], Review(ReviewAction::Triage), "triage, from the first finding on").hint("triage"),
            Binding::new(&["r"], Live(LiveAction::RetrySeat), "retry the seat that has the focus, if it failed or was stopped").hint("retry seat"),
            Binding::new(&["tab", "l", "right"], Live(LiveAction::NextPane), "next pane").hint("pane"),
            Binding::new(&["shift-tab", "h", "left"], Live(LiveAction::PreviousPane), "previous pane"),
            Binding::new(DIGITS, Live(LiveAction::Jump), "go to a pane by its number"),
            Binding::new(&["z"], Review(ReviewAction::Zoom), "zoom the pane in or out").hint("zoom"),
            Binding::new(&["a"], Live(LiveAction::ToggleRoles), "show the analyzer and other roles, or the seats").hint("roles"),
            Binding::new(&["K"], Live(LiveAction::StopSeat), "stop the seat that has the focus"),
            Binding::new(&["esc"], Review(ReviewAction::Back), "zoom out"),
        ]),
        (Scope::Questions, &[
            Binding::new(&["enter"], Review(ReviewAction::Submit), "ask; on an empty line, start the seats").hint("ask, or start the seats"),
            Binding::new(&["pgup"], Move(Motion::PageUp), "scroll up").hint("scroll"),
            Binding::new(&["pgdn"], Move(Motion::PageDown), "scroll down"),
            Binding::new(&["ctrl-c"], Action::Quit, "quit").hint("quit"),
        ]),
        (Scope::Triage, &[
            Binding::new(&["p"], Triage(TriageAction::Queue), "queue the finding").hint("queue"),
            Binding::new(&["e"], Triage(TriageAction::Edit), "edit its comment, and queue it").hint("edit"),
            Binding::new(&["E"], Triage(TriageAction::EditOutside), "the same, in your editor"),
            Binding::new(&["d"], Triage(TriageAction::Discuss), "discuss it with whoever knows it best").hint("discuss"),
            Binding::new(&["s"], Triage(TriageAction::Skip), "skip it").hint("skip"),
            Binding::new(&["x"], Triage(TriageAction::Dismiss), "dismiss it as wrong, in later reviews too").hint("dismiss"),
            Binding::new(&["a"], Triage(TriageAction::Fix), "apply its fix, take the fix back, or ask for one").hint("fix"),
            Binding::new(&["P"], Triage(TriageAction::Export), "preview the queue, to save or copy it").hint("save"),
            Binding::new(&["u"], Triage(TriageAction::Undo), "undo the last decision, edit or fix").hint("undo"),
            Binding::new(&["r"], Triage(TriageAction::Reproduce), "reproduce it: run a script for it in the sandbox"),
            Binding::new(&["+"], Triage(TriageAction::Raise), "raise its severity"),
            Binding::new(&["-"], Triage(TriageAction::Lower), "lower its severity"),
            Binding::new(&["A"], Triage(TriageAction::Add), "add a finding of your own on the whole change"),
            Binding::new(&["space"], Triage(TriageAction::Mark), "mark it, to act on several at once"),
            Binding::new(&["*"], Triage(TriageAction::MarkAll), "mark all that are listed, or none"),
            Binding::new(&["/"], Triage(TriageAction::Filter), "filter and search"),
            Binding::new(&["W"], Triage(TriageAction::Restyle), "rewrite every queued comment in one style"),
            Binding::new(&["f"], Triage(TriageAction::ToggleRefuted), "show or fold refuted findings"),
            Binding::new(&["tab", "shift-tab"], Triage(TriageAction::SwitchPane), "move between the list and the finding"),
            Binding::new(&["z"], Review(ReviewAction::Zoom), "zoom the finding in or out"),
            Binding::new(&["esc", "t"], Review(ReviewAction::Back), "clear the marks, then the filter, then go back to the live panes").hint("live"),
        ]),
        (Scope::Diff, &[
            Binding::new(&["enter", "space"], Diff(DiffAction::Open), "show more of the hidden lines, or triage the finding").hint("open"),
            Binding::new(&["]"], Diff(DiffAction::NextHunk), "next hunk").hint("hunk"),
            Binding::new(&["["], Diff(DiffAction::PreviousHunk), "previous hunk"),
            Binding::new(&["n"], Diff(DiffAction::NextFinding), "next finding").hint("finding"),
            Binding::new(&["N"], Diff(DiffAction::PreviousFinding), "previous finding"),
            Binding::new(&["}"], Diff(DiffAction::NextFile), "next file"),
            Binding::new(&["{"], Diff(DiffAction::PreviousFile), "previous file"),
            Binding::new(&["s"], Diff(DiffAction::ToggleSplit), "side by side, or unified").hint("split"),
            Binding::new(&["w"], Diff(DiffAction::WholeFile), "show the whole file, or only its hunks"),
            Binding::new(&["a"], Diff(DiffAction::AddFinding), "add a finding of your own on this line").hint("add"),
            Binding::new(&["e"], Diff(DiffAction::Editor), "open your editor at this line").hint("editor"),
            Binding::new(&["tab", "shift-tab"], Diff(DiffAction::SwitchPane), "move between the files and the diff").hint("files"),
            Binding::new(&["z"], Review(ReviewAction::Zoom), "hide or show the files"),
            Binding::new(&["t"], Review(ReviewAction::Triage), "triage"),
            Binding::new(&["esc", "v"], Review(ReviewAction::Back), "go back").hint("back"),
        ]),
        (Scope::Overview, &[
            Binding::new(&["esc", "o"], Review(ReviewAction::Back), "go back").hint("back"),
            Binding::new(&["t"], Review(ReviewAction::Triage), "triage").hint("triage"),
            Binding::new(&["y"], Outcome(OutcomeAction::Copy), "export: copy the whole report as Markdown").hint("copy report"),
        ]),
        (Scope::Review, &[
            Binding::new(&["v"], Review(ReviewAction::Diff), "the diff; from triage, at the finding").hint("diff"),
            Binding::new(&["c"], Review(ReviewAction::Chat), "chat with any seat or role").hint("chat"),
            Binding::new(&["o"], Review(ReviewAction::Overview), "overview: conclusion, timeline, cost, context and coverage").hint("overview"),
            Binding::new(&["S"], Review(ReviewAction::Stop), "stop the review, and keep what it found").hint("stop"),
            Binding::new(&["ctrl-r"], Review(ReviewAction::Retry), "retry all that failed or was stopped").hint("retry all"),
            Binding::new(&["R"], Review(ReviewAction::Again), "review again what has changed since; of a pull request, its new head").hint("again"),
            Binding::new(&["n"], Review(ReviewAction::New), "go to the start screen for a new review").hint("new"),
        ]),
        (Scope::Discussion, &[
            Binding::new(&["f", "enter"], Outcome(OutcomeAction::FollowUp), "ask the panel a follow-up question").hint("follow up"),
            Binding::new(&["y"], Outcome(OutcomeAction::Copy), "copy the discussion as Markdown").hint("copy"),
        ]),
        (Scope::Description, &[
            Binding::new(&["e", "enter"], Outcome(OutcomeAction::Edit), "edit the description").hint("edit"),
            Binding::new(&["E"], Outcome(OutcomeAction::EditOutside), "the same, in your editor"),
            Binding::new(&["f"], Outcome(OutcomeAction::FollowUp), "have it drafted again, saying what to change").hint("redraft"),
            Binding::new(&["y"], Outcome(OutcomeAction::Copy), "copy it").hint("copy"),
        ]),
        (Scope::Quiz, &[
            Binding::new(&["enter", "a"], Outcome(OutcomeAction::Answer), "answer the quiz's selected question").hint("answer"),
            Binding::new(&["y"], Outcome(OutcomeAction::Copy), "copy the questions and grades"),
        ]),
        (Scope::Pull, &[
            Binding::new(&["P"], Pull(PullAction::Preview), "preview what would be posted").hint("post"),
            Binding::new(&["L"], Pull(PullAction::CopyLink), "copy the link of the finding, the summary or the pull request"),
        ]),
        (Scope::Preview, &[
            Binding::new(&["enter"], Pull(PullAction::Post), "in the preview, post it").hint("post"),
            Binding::new(&["j", "down"], Move(Motion::Down), "scroll it").hint("scroll"),
        ]),
        (Scope::Unposted, &[
            Binding::new(&["r"], Pull(PullAction::Preview), "after a failure, preview what is left to post").hint("try again"),
        ]),
        (Scope::Receipt, &[
            Binding::new(&["L"], Pull(PullAction::CopyLink), "after posting, copy the summary's link").hint("copy link"),
        ]),
        (Scope::Chat, &[
            Binding::new(&["enter"], Chat(ChatAction::Send), "send").hint("send"),
            Binding::new(&["tab"], Chat(ChatAction::Complete), "complete a name or command; on an empty line, talk to the next member").hint("who"),
            Binding::new(&["pgup"], Move(Motion::PageUp), "scroll up"),
            Binding::new(&["pgdn"], Move(Motion::PageDown), "scroll down"),
            Binding::new(&["esc"], Dialog(DialogAction::Cancel), "close; an answer goes on arriving").hint("close"),
        ]),
        (Scope::Queue, &[
            Binding::new(&["s"], Dialog(DialogAction::Save), "save it as a Markdown file").hint("save"),
            Binding::new(&["y"], Dialog(DialogAction::Copy), "copy it as Markdown").hint("copy"),
        ]),
        (Scope::Help, &[
            Binding::new(&["down", "ctrl-n"], Move(Motion::Down), "down").hint("scroll"),
            Binding::new(&["up", "ctrl-p"], Move(Motion::Up), "up"),
            Binding::new(&["pgdn"], Move(Motion::PageDown), "page down"),
            Binding::new(&["pgup"], Move(Motion::PageUp), "page up"),
            Binding::new(&["esc", "enter", "?"], Dialog(DialogAction::Cancel), "close").hint("close"),
        ]),
        (Scope::Themes, &[
            Binding::new(&["enter"], Dialog(DialogAction::Accept), "keep this theme, and save it in the config").hint("keep"),
            Binding::new(&["esc", "q"], Dialog(DialogAction::Cancel), "go back to the theme you had").hint("cancel"),
        ]),
        (Scope::Prompt, &[
            Binding::new(&["enter"], Dialog(DialogAction::Accept), "accept").hint("accept"),
            Binding::new(&["esc"], Dialog(DialogAction::Cancel), "cancel").hint("cancel"),
        ]),
        (Scope::Paragraphs, &[
            Binding::new(&["alt-enter", "ctrl-j"], Dialog(DialogAction::BreakLine), "new line").hint("new line"),
            Binding::new(&["ctrl-g"], Dialog(DialogAction::Editor), "go on in your editor").hint("editor"),
        ]),
        (Scope::Typing, &[
            Binding::new(&["ctrl-u"], Dialog(DialogAction::Clear), "clear").hint("clear"),
        ]),
        (Scope::Confirm, &[
            Binding::new(&["y"], Dialog(DialogAction::Accept), "yes").hint("yes"),
            Binding::new(&["n", "esc"], Dialog(DialogAction::Cancel), "no").hint("no"),
        ]),
        (Scope::CutShort, &[
            Binding::new(&["y"], Dialog(DialogAction::Accept), "finish a review that was cut short").hint("finish it"),
            Binding::new(&["r", "enter"], Dialog(DialogAction::Read), "open it only to read").hint("only read it"),
            Binding::new(&["esc", "n"], Dialog(DialogAction::Cancel), "leave it").hint("back"),
        ]),
        (Scope::Waiting, &[
            Binding::new(&["esc", "q"], Dialog(DialogAction::Cancel), "stop collecting or fetching the change").hint("cancel"),
        ]),
        (Scope::Notice, &[
            Binding::new(&["esc", "enter", "q", "?"], Dialog(DialogAction::Cancel), "close").hint("close"),
        ]),
        (Scope::Moving, &[
            Binding::new(&["j", "down"], Move(Motion::Down), "down"),
            Binding::new(&["k", "up"], Move(Motion::Up), "up"),
            Binding::new(&["ctrl-d", "pgdn"], Move(Motion::PageDown), "half a page down"),
            Binding::new(&["ctrl-u", "pgup"], Move(Motion::PageUp), "half a page up"),
            Binding::new(&["g", "home"], Move(Motion::First), "to the top"),
            Binding::new(&["G", "end"], Move(Motion::Last), "to the end, where a pane follows new output"),
        ]),
        (Scope::Screens, &[
            Binding::new(&["T"], Action::Themes, "switch the theme"),
            Binding::new(&["m"], Action::ToggleMouse, "release the mouse to select text, or take it back"),
            Binding::new(&["q"], Action::Quit, "quit").hint("quit"),
            Binding::new(&["?"], Action::Help, "show and search the keys").hint("help"),
        ]),
        (Scope::Everywhere, &[
            Binding::new(&["ctrl-c"], Action::Quit, "quit, even while typing"),
            Binding::new(&["ctrl-z"], Action::Suspend, "suspend"),
        ]),
    ]
};
