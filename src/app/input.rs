//! Routes keys, pastes and the mouse to whatever has the focus.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position};

use super::action::{DialogAction, HistoryAction};
use super::field::Edit;
use super::keymap::name_of;
use super::scope::stack;
use super::{
    Action, App, Asking, Effect, Field, Flash, Motion, Overlay, Pane, Question, Scope, Screen, Scroll, Step, Viewport,
};

const ROWS_PER_NOTCH: usize = 3;

impl App {
    /// The scopes of the screen itself, whatever lies over it.
    pub fn screen_scopes(&self) -> Vec<Scope> {
        let scopes: &[Scope] = match &self.screen {
            Screen::Blank => &[],
            Screen::History => stack::HISTORY,
            Screen::Stats => stack::STATS,
            Screen::Start if self.start.panel.is_vacant() => stack::VACANT,
            Screen::Start if self.start.focus == Pane::Panel => stack::PANEL,
            Screen::Start => stack::MODES,
            Screen::Review(screen) => screen.scopes(),
        };
        let has_pull = self.review_screen().is_some_and(|screen| screen.review.pull.is_some());
        scopes.iter().copied().filter(|scope| has_pull || *scope != Scope::Pull).chain([Scope::Everywhere]).collect()
    }

    fn scopes(&self) -> Vec<Scope> {
        let scopes = match (&self.overlay, &self.screen) {
            (None, _) => return self.screen_scopes(),
            (Some(Overlay::Post(_)), Screen::Review(screen)) => screen.delivery_scopes(),
            (Some(overlay), _) => overlay.scopes(),
        };
        [scopes, &[Scope::Everywhere]].concat()
    }

    /// The keys worth naming that would work right now, each with its word.
    pub fn hints(&self) -> Vec<(&str, &'static str)> {
        let scopes = self.scopes();
        let hinted = self.keymap.in_scopes(&scopes).filter_map(|bound| {
            let (hint, action) = (bound.binding.hint?, bound.binding.action);
            let is_usable =
                self.keymap.lookup(&scopes, bound.keys.first()?) == Some(action) && self.obstacle(action).is_none();
            is_usable.then(|| (bound.labels()[0], hint))
        });
        hinted.collect()
    }

    /// Why an action would do nothing now.
    fn obstacle(&self, action: Action) -> Option<&'static str> {
        match (action, &self.screen) {
            (Action::Start(action), _) => self.start.obstacle(action),
            (Action::Stats(action), _) => self.stats.obstacle(action),
            (Action::Review(action), Screen::Review(screen)) => screen.obstacle(action),
            (Action::Triage(action), Screen::Review(screen)) => screen.triage.obstacle(action, &screen.review),
            (Action::Diff(action), Screen::Review(screen)) => screen.diff.obstacle(action, &screen.review),
            (Action::Live(action), Screen::Review(screen)) => screen.live_obstacle(action),
            (Action::Outcome(action), Screen::Review(screen)) => screen.outcome_obstacle(action),
            (Action::Feature(action), Screen::Review(screen)) => screen.features.obstacle(action),
            (Action::Pull(action), Screen::Review(screen)) => self.pull_obstacle(action, screen),
            (Action::Dialog(DialogAction::Save | DialogAction::Copy), Screen::Review(screen))
                if screen.queued() == 0 =>
            {
                Some("The queue is empty.")
            }
            (Action::History(HistoryAction::Open | HistoryAction::Remove), _)
                if self.history.selected_id().is_none() =>
            {
                Some("No review is listed.")
            }
            _ => None,
        }
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Vec<Effect> {
        (self.flash, self.start.is_untouched) = (None, false);
        let name = name_of(key);
        let Some(action) = self.keymap.lookup(&self.scopes(), &name) else {
            return self.press_unbound(key);
        };
        if let Some(reason) = self.obstacle(action) {
            self.flash = Some(Flash::Refused(reason));
            return Vec::new();
        }
        let step = match (action, &mut self.screen) {
            (Action::Dialog(action), _) => return self.in_dialog(action),
            (Action::Pull(action), _) => return self.on_pull(action),
            (Action::Outcome(action), _) => return self.on_outcome(action),
            (Action::Suspend, _) => return vec![Effect::Suspend],
            (Action::ToggleMouse, _) => return vec![self.toggle_mouse()],
            (Action::Quit, _) if matches!(self.overlay, Some(Overlay::Confirm(Question::Quit))) => {
                return vec![Effect::Quit];
            }
            (Action::Quit, _) => Some(Step::Leave(Question::Quit)),
            (Action::Help, _) => Some(Step::Open(Overlay::Help(
                Field::line("", "Type to search every screen's keys"),
                Scroll::default(),
            ))),
            (Action::Themes, _) => self
                .themes
                .iter()
                .position(|choice| choice.name == self.theme)
                .map(|row| Step::Open(Overlay::Themes(row))),
            (Action::Diff(action), Screen::Review(screen)) => screen.update_diff(action),
            (Action::Start(action), _) => self.start.update(action),
            (Action::Review(action), Screen::Review(screen)) => screen.update(action),
            (Action::Triage(action), Screen::Review(screen)) => screen.triage.update(action, &screen.review),
            (Action::Live(action), Screen::Review(screen)) => screen.update_live(action, &name),
            (Action::Feature(action), Screen::Review(screen)) => screen.features.update(action, &screen.review),
            (Action::Chat(action), _) => self.in_chat(action),
            (Action::History(action), _) => self.history.update(action),
            (Action::Stats(action), _) => self.stats.update(action),
            (Action::Move(motion), _) => {
                self.step(self.pane_for(motion), motion);
                None
            }
            (Action::Review(_) | Action::Triage(_) | Action::Live(_) | Action::Diff(_) | Action::Feature(_), _) => None,
        };
        self.take(step)
    }

    fn press_unbound(&mut self, key: KeyEvent) -> Vec<Effect> {
        // Over a slow link, Esc and the key after it arrive together, and read as Alt with that key.
        let is_writing = self.scopes().contains(&Scope::Typing) && !matches!(self.overlay, Some(Overlay::Help(..)));
        if key.modifiers.contains(KeyModifiers::ALT) && !is_writing {
            let after = KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT);
            return [self.press(KeyCode::Esc.into()), self.press(after)].concat();
        }
        self.edit(Edit::Key(key));
        Vec::new()
    }

    fn toggle_mouse(&mut self) -> Effect {
        self.captures_mouse = !self.captures_mouse;
        let now = if self.captures_mouse { "The mouse scrolls and selects panes." } else { "The mouse selects text." };
        self.flash = Some(Flash::Done(now.to_owned()));
        Effect::CaptureMouse(self.captures_mouse)
    }

    /// With nowhere to type, the text is dropped. It must never be read as shortcuts.
    pub(super) fn edit(&mut self, edit: Edit) {
        match &mut self.overlay {
            Some(Overlay::Picker(picker)) => picker.edit(edit),
            _ => self.field().into_iter().for_each(|field| field.edit(edit)),
        }
        if let (Some(Overlay::Prompt(Asking::Filter, field)), Screen::Review(screen)) =
            (&self.overlay, &mut self.screen)
        {
            screen.triage.set_filter(field.text(), &screen.review);
        }
    }

    pub(super) fn field(&mut self) -> Option<&mut Field> {
        match (&mut self.overlay, &mut self.screen) {
            (Some(Overlay::Prompt(_, field) | Overlay::Help(field, _)), _) => Some(field),
            (Some(Overlay::Chat), Screen::Review(screen)) => Some(&mut screen.chat.field),
            (None, Screen::Review(screen)) if screen.is_questioning() => Some(&mut screen.question),
            _ => None,
        }
    }

    fn pane_for(&self, motion: Motion) -> Pane {
        match (&self.overlay, &self.screen) {
            (Some(_), _) => Pane::Dialog,
            (None, Screen::Review(screen)) => screen.pane_for(motion),
            (None, Screen::Stats) => Pane::Stats,
            (None, _) => self.start.focus,
        }
    }

    fn step(&mut self, pane: Pane, motion: Motion) {
        let viewport = self.viewports.iter().copied().find(|viewport| viewport.pane == pane);
        match (&mut self.overlay, &mut self.screen) {
            (Some(Overlay::Picker(picker)), _) => picker.step(motion),
            (Some(Overlay::Help(_, scroll) | Overlay::Queue(scroll) | Overlay::Post(scroll)), _) => {
                scroll.apply(motion, viewport)
            }
            (Some(Overlay::Themes(row)), _) => *row = motion.in_list(*row, self.themes.len()),
            (Some(Overlay::Chat), Screen::Review(screen)) => screen.chat.scroll.apply(motion, viewport),
            (Some(_), _) => {}
            (None, Screen::History) => self.history.step(motion),
            (None, Screen::Stats) => self.stats.step(motion, viewport),
            (None, Screen::Review(screen)) => screen.step(pane, motion, viewport),
            (None, _) => self.start.step(pane, motion),
        }
    }

    pub(super) fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let reachable =
            self.viewports.iter().filter(|viewport| (viewport.pane == Pane::Dialog) == self.overlay.is_some());
        let is_hit = |viewport: &&Viewport| match viewport.pane {
            Pane::DiffRow(_) => matches!(mouse.kind, MouseEventKind::Down(_)) && viewport.area.contains(at),
            _ => viewport.area.outer(Margin::new(1, 1)).contains(at),
        };
        let Some(&viewport) = reachable.into_iter().find(is_hit) else {
            return;
        };
        self.start.is_untouched = false;
        let is_list = matches!(
            viewport.pane,
            Pane::Modes | Pane::Panel | Pane::Findings | Pane::Files | Pane::History | Pane::Stats
        );
        let notch = if is_list { 1 } else { ROWS_PER_NOTCH };
        let row = viewport.top + usize::from(at.y.saturating_sub(viewport.area.y));
        match (mouse.kind, &mut self.screen) {
            (MouseEventKind::ScrollUp, _) => (0..notch).for_each(|_| self.step(viewport.pane, Motion::Up)),
            (MouseEventKind::ScrollDown, _) => (0..notch).for_each(|_| self.step(viewport.pane, Motion::Down)),
            _ if self.overlay.is_some() => {}
            (MouseEventKind::Down(MouseButton::Left), Screen::Review(screen)) => screen.click(viewport.pane, row),
            (MouseEventKind::Down(MouseButton::Left), Screen::History) => self.history.select(row),
            (MouseEventKind::Down(MouseButton::Left), Screen::Stats) => self.stats.select(row),
            (MouseEventKind::Down(MouseButton::Left), _) => self.start.select(viewport.pane, row),
            _ => {}
        }
    }
}
