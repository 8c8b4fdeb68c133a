//! What keys do. The config names an action by its variant, so renaming one breaks keymaps.

use super::Motion;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Move(Motion),
    Start(StartAction),
    Live(LiveAction),
    Triage(TriageAction),
    Diff(DiffAction),
    Chat(ChatAction),
    History(HistoryAction),
    Stats(StatsAction),
    Review(ReviewAction),
    Pull(PullAction),
    Feature(FeatureAction),
    Outcome(OutcomeAction),
    Dialog(DialogAction),
    Help,
    Themes,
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
    Chat,
    Describe,
    Quiz,
    History,
    Stats,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiveAction {
    NextPane,
    PreviousPane,
    /// The digit that was pressed names the pane.
    Jump,
    ToggleRoles,
    Proceed,
    Pause,
    StopSeat,
    RetrySeat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TriageAction {
    Queue,
    Edit,
    EditOutside,
    Discuss,
    Skip,
    Dismiss,
    Fix,
    Reproduce,
    Raise,
    Lower,
    Add,
    Mark,
    MarkAll,
    Filter,
    Restyle,
    Undo,
    ToggleRefuted,
    SwitchPane,
    Export,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewAction {
    Triage,
    Overview,
    Diff,
    Back,
    Zoom,
    Submit,
    Stop,
    New,
    Chat,
    Retry,
    Again,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DialogAction {
    Accept,
    Cancel,
    Copy,
    Save,
    Clear,
    BreakLine,
    Read,
    Chat,
    Editor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DiffAction {
    Open,
    NextHunk,
    PreviousHunk,
    NextFile,
    PreviousFile,
    NextFinding,
    PreviousFinding,
    ToggleSplit,
    WholeFile,
    AddFinding,
    Editor,
    SwitchPane,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChatAction {
    Send,
    Complete,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HistoryAction {
    Open,
    Remove,
    ToggleAll,
    Back,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatsAction {
    NextTab,
    PreviousTab,
    Earlier,
    Later,
    NextChart,
    PreviousChart,
    CyclePeriod,
    ToggleAll,
    ToggleForge,
    Notes,
    Refresh,
    Back,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PullAction {
    Preview,
    Post,
    CopyLink,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutcomeAction {
    FollowUp,
    Edit,
    EditOutside,
    Answer,
    Copy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FeatureAction {
    Start,
    Toggle,
    ToggleAll,
    SwitchBox,
}
