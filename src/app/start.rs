//! The start screen: what to review, and with whom. It draws at once, and asks for what it does not know yet.

use std::path::PathBuf;

use super::action::StartAction;
use super::known::Known;
use super::{
    Asking, Field, Motion, Overlay, Pane, Panel, Picker, Picking, Pulls, Request, Screen, Setup, Step, Subject, Survey,
};
use crate::git::Target;
use crate::review::purpose::{Purpose, Topic};
use crate::text::secrets;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Branch,
    Uncommitted,
    Staged,
    Commit,
    Pull,
    Files,
    Patch,
    Repository,
    Discussion,
    Instructions,
}

impl Mode {
    pub const ALL: [Self; 10] = [
        Self::Branch,
        Self::Uncommitted,
        Self::Staged,
        Self::Commit,
        Self::Pull,
        Self::Files,
        Self::Patch,
        Self::Repository,
        Self::Discussion,
        Self::Instructions,
    ];
    /// Those that need no more input, and so can be counted, in the order that they are offered by default.
    pub(super) const COUNTED: [Self; 4] = [Self::Branch, Self::Uncommitted, Self::Staged, Self::Commit];
}

#[derive(Debug)]
pub struct StartScreen {
    pub repository: String,
    pub config_file: PathBuf,
    pub mode: Mode,
    pub focus: Pane,
    pub panel: Panel,
    pub leaves_disk_out: bool,
    pub instructions: Option<String>,
    /// What was last typed, so that a slip can be mended.
    pub typed_files: String,
    pub typed_patch: String,
    typed_topic: String,
    pub(super) typed_server: String,
    pub pulls: Pulls,
    /// Until the user does something, the selection goes to the first entry that has changes.
    pub(super) is_untouched: bool,
    pub(super) known: Known,
}

impl StartScreen {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            repository: setup.repository.clone(),
            config_file: setup.config_file.clone(),
            mode: Mode::Branch,
            focus: Pane::Modes,
            panel: Panel::new(&setup.seats, &setup.settings),
            leaves_disk_out: false,
            instructions: setup.settings.instructions.clone(),
            typed_files: String::new(),
            typed_patch: String::new(),
            typed_topic: String::new(),
            typed_server: String::new(),
            pulls: Pulls::default(),
            is_untouched: true,
            known: Known::default(),
        }
    }

    /// What an entry would review if the user took the first offer.
    pub fn target(&self, mode: Mode) -> Option<Target> {
        match mode {
            Mode::Branch => Some(self.against(self.surveyed()?.likely_base.clone()?)),
            Mode::Uncommitted => Some(Target::Uncommitted),
            Mode::Staged => Some(Target::Staged),
            Mode::Commit => Some(Target::Commit(self.surveyed()?.commits.first()?.id.to_string())),
            Mode::Pull | Mode::Files | Mode::Patch | Mode::Repository | Mode::Discussion | Mode::Instructions => None,
        }
    }

    fn against(&self, base: String) -> Target {
        Target::Branch { base: Some(base), committed: self.leaves_disk_out }
    }

    pub(super) fn preview(&self) -> Option<Request> {
        Some(self.request(Subject::Target(self.target(self.mode)?))).filter(|request| !request.reviewers.is_empty())
    }

    pub(super) fn request(&self, subject: Subject) -> Request {
        Request {
            purpose: Purpose::Review,
            subject,
            reviewers: self.panel.reviewers(),
            depth: self.panel.depth,
            instructions: self.instructions.clone(),
        }
    }

    pub(super) fn obstacle(&self, action: StartAction) -> Option<&'static str> {
        match action {
            StartAction::Choose if self.mode == Mode::Instructions => None,
            StartAction::Choose | StartAction::Chat | StartAction::SwitchBox | StartAction::CycleDepth
                if self.panel.seats.is_empty() =>
            {
                Some("There is no seat yet. The panel says how to get one.")
            }
            StartAction::Choose | StartAction::Chat if self.panel.reviewers().is_empty() => {
                Some("Take at least one seat in.")
            }
            StartAction::Describe | StartAction::Quiz if self.preview().is_none() => {
                Some("Select a branch, uncommitted or staged work, or the last commit, with a seat taken in.")
            }
            StartAction::Chat if !matches!(self.outline(self.mode), Some(Ok(change)) if !change.files.is_empty()) => {
                Some("Select an entry whose files are listed, or chat from its picker.")
            }
            StartAction::ToggleDisk if self.mode != Mode::Branch => Some("That is for a review against a base branch."),
            _ => None,
        }
    }

    pub(super) fn update(&mut self, action: StartAction) -> Option<Step> {
        match action {
            StartAction::Choose => return Some(self.choose(self.mode)),
            StartAction::Instruct => return Some(self.choose(Mode::Instructions)),
            StartAction::AddKey => return Some(Step::Open(Overlay::Prompt(Asking::Key, Field::secret()))),
            StartAction::AddEndpoint => {
                return Some(Step::Open(Overlay::Prompt(
                    Asking::Endpoint,
                    Field::line(&self.typed_server, "http://127.0.0.1:8080/v1"),
                )));
            }
            StartAction::History => return Some(Step::Show(Screen::History)),
            StartAction::Stats => return Some(Step::Show(Screen::Stats)),
            StartAction::Chat => return self.preview().map(Step::Hold),
            StartAction::Describe => return self.previewed_for(Purpose::Description { retitles: false }),
            StartAction::Quiz => {
                let questions = Purpose::QUIZ_QUESTIONS.into();
                return self.previewed_for(Purpose::Quiz { questions, is_required: false, posted: None });
            }
            StartAction::Demo => return Some(Step::Demo),
            StartAction::SwitchBox => self.focus = if self.focus == Pane::Modes { Pane::Panel } else { Pane::Modes },
            StartAction::ToggleSeat => self.panel.toggle_seat(),
            StartAction::CycleDepth => self.panel.cycle_depth(),
            StartAction::Refresh => self.forget(),
            StartAction::ToggleDisk => self.leaves_disk_out = !self.leaves_disk_out,
        }
        None
    }

    pub(super) fn step(&mut self, pane: Pane, motion: Motion) {
        let (index, length) = match pane {
            Pane::Panel => (self.panel.selected, self.panel.seats.len()),
            _ => (self.mode as usize, Mode::ALL.len()),
        };
        self.select(pane, motion.in_list(index, length));
    }

    pub(super) fn select(&mut self, pane: Pane, row: usize) {
        match pane {
            Pane::Panel if row < self.panel.seats.len() => (self.focus, self.panel.selected) = (pane, row),
            Pane::Modes if row < Mode::ALL.len() => (self.focus, self.mode) = (pane, Mode::ALL[row]),
            _ => {}
        }
    }

    fn choose(&mut self, mode: Mode) -> Step {
        let prompt = |asking, field| Step::Open(Overlay::Prompt(asking, field));
        match mode {
            Mode::Branch => self.open_picker(Picking::Base),
            Mode::Commit => self.open_picker(Picking::Commit),
            Mode::Pull => {
                self.pulls.forget();
                self.open_picker(Picking::Pull)
            }
            Mode::Uncommitted => self.review(Target::Uncommitted),
            Mode::Repository => self.review(Target::Repository { paths: Vec::new(), ignore: Vec::new() }),
            Mode::Staged => self.review(Target::Staged),
            Mode::Files => prompt(Asking::Files, Field::line(&self.typed_files, "src/cart.rs src/checkout/")),
            Mode::Patch => prompt(Asking::Patch, Field::line(&self.typed_patch, "fix.patch")),
            Mode::Discussion => {
                prompt(Asking::Topic, Field::paragraphs(&self.typed_topic, "Should the cache be write-through?"))
            }
            Mode::Instructions => {
                let written = self.instructions.as_deref().unwrap_or_default();
                prompt(Asking::Instructions, Field::paragraphs(written, "What should the panel look at hardest?"))
            }
        }
    }

    fn open_picker(&self, picking: Picking) -> Step {
        let mut picker = Picker::new(picking);
        self.fill(&mut picker);
        Step::Open(Overlay::Picker(picker))
    }

    pub(super) fn fill(&self, picker: &mut Picker) {
        let pulls = match &self.pulls {
            Pulls::Listed(pulls) => pulls.as_slice(),
            _ if picker.picking == Picking::Pull => return,
            _ => &[],
        };
        if let (Some(survey), None) = (self.survey(), picker.tally()) {
            picker.fill(survey.as_ref().unwrap_or(&Survey::default()), pulls);
        }
    }

    fn review(&self, target: Target) -> Step {
        Step::Prepare(self.request(Subject::Target(target)))
    }

    pub(super) fn picked(&self, picker: &Picker) -> Option<Request> {
        let named = picker.revision()?;
        Some(self.request(match picker.picking {
            Picking::Base => Subject::Target(self.against(named)),
            Picking::Commit => Subject::Target(Target::Commit(named)),
            Picking::Pull => Subject::NamedPull(named),
        }))
    }

    pub(super) fn named_files(&mut self, typed: String) -> Step {
        // A lone quote is more likely part of a name than a slip.
        let paths = shell_words::split(&typed).unwrap_or_else(|_| vec![typed.clone()]);
        self.typed_files = typed;
        self.review(Target::Files(paths.into_iter().map(PathBuf::from).collect()))
    }

    fn previewed_for(&self, purpose: Purpose) -> Option<Step> {
        Some(Step::Prepare(Request { purpose, ..self.preview()? }))
    }

    pub(super) fn named_topic(&mut self, typed: String) -> Option<Step> {
        let purpose = Purpose::Discussion(Topic::new(secrets::mask(&typed).into_owned()));
        self.typed_topic = typed;
        let request = Request { purpose, ..self.request(Subject::Target(Target::Uncommitted)) };
        (!self.typed_topic.is_empty()).then_some(Step::Prepare(request))
    }

    pub(super) fn named_patch(&mut self, typed: String) -> Step {
        self.typed_patch = typed;
        Step::Prepare(self.request(Subject::PatchFile(self.typed_patch.clone().into())))
    }
}
