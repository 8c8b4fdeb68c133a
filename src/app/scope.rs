//! Which keys are active together.

/// Where a key applies. Several scopes are active at once, and the first that binds a key gets it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Modes,
    Panel,
    Start,
    Vacant,
    History,
    Stats,
    Picker,
    Features,
    Live,
    Questions,
    Triage,
    Diff,
    Overview,
    Review,
    Discussion,
    Description,
    Quiz,
    Pull,
    Preview,
    Unposted,
    Receipt,
    Chat,
    Queue,
    Help,
    Themes,
    Prompt,
    Paragraphs,
    Typing,
    Confirm,
    CutShort,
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
            Self::History => "History",
            Self::Stats => "Stats",
            Self::Chat => "Chat",
            Self::Picker => "Pickers",
            Self::Features => "Features",
            Self::Live => "Live",
            Self::Questions => "Questions for the analyzer",
            Self::Triage => "Triage",
            Self::Diff => "Diff",
            Self::Help => "Help",
            Self::Themes => "Themes",
            Self::Overview => "Overview",
            Self::Review => "During a review",
            Self::Pull | Self::Preview | Self::Unposted | Self::Receipt => "On a pull request",
            Self::Discussion | Self::Description | Self::Quiz => "Discuss, describe and quiz",
            Self::Queue => "The queue",
            Self::Prompt | Self::Paragraphs | Self::Typing => "Typing",
            Self::Confirm | Self::CutShort | Self::Waiting | Self::Notice => "Dialogs",
            Self::Moving => "Moving",
            Self::Screens | Self::Everywhere => "General",
        }
    }
}

/// The scopes of whatever has the focus, nearest first. [`Scope::Everywhere`] lies under each.
pub(super) mod stack {
    use super::Scope::{self, *};

    pub const VACANT: &[Scope] = &[Vacant, Modes, Start, Moving, Screens];
    pub const MODES: &[Scope] = &[Modes, Start, Moving, Screens];
    pub const PANEL: &[Scope] = &[Panel, Start, Moving, Screens];
    pub const QUESTIONS: &[Scope] = &[Questions, Typing];
    // `Pull` is left out of a review that has no pull request.
    pub const LIVE: &[Scope] = &[Pull, Live, Review, Moving, Screens];
    pub const TRIAGE: &[Scope] = &[Pull, Triage, Review, Moving, Screens];
    pub const DIFF: &[Scope] = &[Pull, Diff, Review, Moving, Screens];
    pub const OVERVIEW: &[Scope] = &[Pull, Overview, Review, Moving, Screens];
    pub const DISCUSSION: &[Scope] = &[Discussion, Live, Review, Moving, Screens];
    pub const DESCRIPTION: &[Scope] = &[Pull, Description, Review, Moving, Screens];
    pub const QUIZ: &[Scope] = &[Quiz, Review, Moving, Screens];
    pub const FEATURES: &[Scope] = &[Features, Review, Moving, Screens];
    pub const HISTORY: &[Scope] = &[History, Moving, Screens];
    pub const STATS: &[Scope] = &[Stats, Moving, Screens];
    pub const CHAT: &[Scope] = &[Chat, Paragraphs, Typing];
    pub const PICKER: &[Scope] = &[Picker, Typing];
    pub const HELP: &[Scope] = &[Help, Typing];
    pub const THEMES: &[Scope] = &[Themes, Moving];
    pub const LINE: &[Scope] = &[Prompt, Typing];
    pub const PARAGRAPHS: &[Scope] = &[Prompt, Paragraphs, Typing];
    pub const WAITING: &[Scope] = &[Waiting];
    pub const CONFIRM: &[Scope] = &[Confirm];
    pub const CUT_SHORT: &[Scope] = &[CutShort];
    pub const QUEUE: &[Scope] = &[Queue, Notice, Moving];
    pub const PREVIEW: &[Scope] = &[Preview, Queue, Notice, Moving];
    pub const UNPOSTED: &[Scope] = &[Unposted, Queue, Notice, Moving];
    pub const RECEIPT: &[Scope] = &[Receipt, Notice, Moving];
    pub const NOTICE: &[Scope] = &[Notice];

    pub const ALL: &[&[Scope]] = &[
        VACANT,
        MODES,
        PANEL,
        QUESTIONS,
        LIVE,
        TRIAGE,
        DIFF,
        OVERVIEW,
        HISTORY,
        STATS,
        CHAT,
        PICKER,
        HELP,
        THEMES,
        LINE,
        PARAGRAPHS,
        WAITING,
        CONFIRM,
        CUT_SHORT,
        QUEUE,
        PREVIEW,
        UNPOSTED,
        RECEIPT,
        NOTICE,
        DISCUSSION,
        DESCRIPTION,
        QUIZ,
        FEATURES,
    ];
}
