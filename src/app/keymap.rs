//! Every key of the dashboard. Dispatch, the footer, the help overlay and `docs/keys.md` all read [`KEYS`].

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::Motion;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Move(Motion),
    Start(StartAction),
    Live(LiveAction),
    Triage(TriageAction),
    Review(ReviewAction),
    Dialog(DialogAction),
    Help,
    ToggleMouse,
    Suspend,
    Quit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartAction {
    AddKey,
    AddEndpoint,
    Demo,
    Choose,
    SwitchBox,
    ToggleSeat,
    CycleDepth,
    ToggleDisk,
    Instruct,
    Refresh,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiveAction {
    NextPane,
    PreviousPane,
    /// The digit that was pressed names the pane.
    Jump,
    ToggleRoles,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TriageAction {
    Queue,
    Edit,
    Skip,
    Undo,
    ToggleRefuted,
    SwitchPane,
    Export,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewAction {
    Triage,
    Overview,
    Back,
    Zoom,
    Submit,
    Stop,
    New,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DialogAction {
    Accept,
    Cancel,
    Copy,
    Save,
    Clear,
    BreakLine,
}

/// Where a key applies. Several scopes are active at once, and the first that binds a key gets it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Modes,
    Panel,
    Start,
    Vacant,
    Picker,
    Live,
    Questions,
    Triage,
    Overview,
    Review,
    Queue,
    Prompt,
    Paragraphs,
    Typing,
    Confirm,
    Waiting,
    Notice,
    Moving,
    Screens,
    Everywhere,
}

impl Scope {
    pub fn title(self) -> &'static str {
        match self {
            Self::Modes | Self::Panel | Self::Start | Self::Vacant => "Start screen",
            Self::Picker => "Pickers",
            Self::Live => "Live",
            Self::Questions => "Questions for the analyzer",
            Self::Triage => "Triage",
            Self::Overview => "Overview",
            Self::Review => "During a review",
            Self::Queue => "The queue",
            Self::Prompt | Self::Paragraphs | Self::Typing => "Typing",
            Self::Confirm | Self::Waiting | Self::Notice => "Dialogs",
            Self::Moving => "Moving",
            Self::Screens | Self::Everywhere => "General",
        }
    }

    pub fn bindings(self) -> impl Iterator<Item = &'static Binding> {
        KEYS.iter().filter(move |(scope, _)| *scope == self).flat_map(|(_, bindings)| *bindings)
    }
}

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

    /// The keys as people read them, with a run of digits as `1-9`.
    pub fn labels(&self) -> &'static [&'static str] {
        if self.keys == DIGITS { &["1-9"] } else { self.keys }
    }
}

const DIGITS: &[&str] = &["1", "2", "3", "4", "5", "6", "7", "8", "9"];

#[rustfmt::skip]
pub const KEYS: &[(Scope, &[Binding])] = {
    use Action::{Dialog, Live, Move, Review, Start, Triage};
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
            Binding::new(&["w"], Start(StartAction::ToggleDisk), "take uncommitted work in or out of a branch review").hint("disk in/out"),
            Binding::new(&["r"], Start(StartAction::Refresh), "read the repository again"),
        ]),
        (Scope::Vacant, &[
            Binding::new(&["a"], Start(StartAction::AddKey), "with no seat, add an API key").hint("add a key"),
            Binding::new(&["e"], Start(StartAction::AddEndpoint), "with no seat, add a server").hint("add a server"),
            Binding::new(&["D"], Start(StartAction::Demo), "with no seat, watch the demo").hint("demo"),
        ]),
        (Scope::Picker, &[
            Binding::new(&["enter"], Dialog(DialogAction::Accept), "review the selected row").hint("review"),
            Binding::new(&["down", "ctrl-n", "tab"], Move(Motion::Down), "next row"),
            Binding::new(&["up", "ctrl-p", "shift-tab"], Move(Motion::Up), "previous row"),
            Binding::new(&["pgdn"], Move(Motion::PageDown), "page down"),
            Binding::new(&["pgup"], Move(Motion::PageUp), "page up"),
            Binding::new(&["esc"], Dialog(DialogAction::Cancel), "go back").hint("back"),
        ]),
        (Scope::Live, &[
            Binding::new(&["t", "enter"], Review(ReviewAction::Triage), "triage, from the first finding on").hint("triage"),
            Binding::new(&["tab", "l", "right"], Live(LiveAction::NextPane), "next pane").hint("pane"),
            Binding::new(&["shift-tab", "h", "left"], Live(LiveAction::PreviousPane), "previous pane"),
            Binding::new(DIGITS, Live(LiveAction::Jump), "go to a pane by its number"),
            Binding::new(&["z"], Review(ReviewAction::Zoom), "zoom the pane in or out").hint("zoom"),
            Binding::new(&["a"], Live(LiveAction::ToggleRoles), "show the analyzer and other roles, or the seats").hint("roles"),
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
            Binding::new(&["s"], Triage(TriageAction::Skip), "skip it").hint("skip"),
            Binding::new(&["u"], Triage(TriageAction::Undo), "undo the last decision or edit").hint("undo"),
            Binding::new(&["P"], Triage(TriageAction::Export), "preview the queue, to save or copy it").hint("save/copy"),
            Binding::new(&["f"], Triage(TriageAction::ToggleRefuted), "show or fold refuted findings"),
            Binding::new(&["tab", "shift-tab"], Triage(TriageAction::SwitchPane), "move between the list and the finding"),
            Binding::new(&["z"], Review(ReviewAction::Zoom), "zoom the finding in or out"),
            Binding::new(&["esc", "t"], Review(ReviewAction::Back), "go back to the live panes").hint("live"),
        ]),
        (Scope::Overview, &[
            Binding::new(&["esc", "o"], Review(ReviewAction::Back), "go back").hint("back"),
            Binding::new(&["t"], Review(ReviewAction::Triage), "triage").hint("triage"),
        ]),
        (Scope::Review, &[
            Binding::new(&["o"], Review(ReviewAction::Overview), "overview: conclusion, cost, context and coverage").hint("overview"),
            Binding::new(&["S"], Review(ReviewAction::Stop), "stop the review, and keep what it found").hint("stop"),
            Binding::new(&["n"], Review(ReviewAction::New), "go to the start screen for a new review").hint("new"),
        ]),
        (Scope::Queue, &[
            Binding::new(&["s"], Dialog(DialogAction::Save), "save it as a Markdown file").hint("save"),
            Binding::new(&["y"], Dialog(DialogAction::Copy), "copy it as Markdown").hint("copy"),
        ]),
        (Scope::Prompt, &[
            Binding::new(&["enter"], Dialog(DialogAction::Accept), "accept").hint("accept"),
            Binding::new(&["esc"], Dialog(DialogAction::Cancel), "cancel").hint("cancel"),
        ]),
        (Scope::Paragraphs, &[
            Binding::new(&["alt-enter", "ctrl-j"], Dialog(DialogAction::BreakLine), "new line").hint("new line"),
        ]),
        (Scope::Typing, &[
            Binding::new(&["ctrl-u"], Dialog(DialogAction::Clear), "clear").hint("clear"),
        ]),
        (Scope::Confirm, &[
            Binding::new(&["y"], Dialog(DialogAction::Accept), "yes").hint("yes"),
            Binding::new(&["n", "esc"], Dialog(DialogAction::Cancel), "no").hint("no"),
        ]),
        (Scope::Waiting, &[
            Binding::new(&["esc", "q"], Dialog(DialogAction::Cancel), "stop collecting the change").hint("cancel"),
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
            Binding::new(&["m"], Action::ToggleMouse, "release the mouse to select text, or take it back"),
            Binding::new(&["q"], Action::Quit, "quit").hint("quit"),
            Binding::new(&["?"], Action::Help, "show the keys").hint("help"),
        ]),
        (Scope::Everywhere, &[
            Binding::new(&["ctrl-c"], Action::Quit, "quit, even while typing"),
            Binding::new(&["ctrl-z"], Action::Suspend, "suspend"),
        ]),
    ]
};

/// The binding that a key press reaches.
pub(super) fn lookup(scopes: &[Scope], key: &str) -> Option<&'static Binding> {
    scopes.iter().flat_map(|scope| scope.bindings()).find(|binding| binding.keys.contains(&key))
}

/// A key press as [`KEYS`] spells it.
pub(super) fn name_of(key: KeyEvent) -> String {
    let name = match key.code {
        KeyCode::Char(' ') => "space".to_owned(),
        KeyCode::Char(letter) => letter.to_string(),
        KeyCode::BackTab => "shift-tab".to_owned(),
        KeyCode::PageUp => "pgup".to_owned(),
        KeyCode::PageDown => "pgdn".to_owned(),
        other => format!("{other:?}").to_lowercase(),
    };
    let held = |modifier, prefix| if key.modifiers.contains(modifier) { prefix } else { "" };
    format!("{}{}{name}", held(KeyModifiers::CONTROL, "ctrl-"), held(KeyModifiers::ALT, "alt-"))
}
