//! Routes keys, pastes and the mouse to whatever has the focus.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position};

use super::field::Edit;
use super::keymap::{LiveAction, lookup, name_of};
use super::{Action, App, Binding, Effect, Flash, Motion, Overlay, Pane, Question, Scope, Screen, Scroll, Step};

const ROWS_PER_NOTCH: usize = 3;

impl App {
    /// The scopes of the screen itself, whatever lies over it.
    pub fn screen_scopes(&self) -> Vec<Scope> {
        let scopes: &[Scope] = match &self.screen {
            Screen::Blank => &[],
            Screen::Start if self.start.panel.is_vacant() => {
                &[Scope::Vacant, Scope::Modes, Scope::Start, Scope::Moving, Scope::Screens]
            }
            Screen::Start if self.start.focus == Pane::Panel => {
                &[Scope::Panel, Scope::Start, Scope::Moving, Scope::Screens]
            }
            Screen::Start => &[Scope::Modes, Scope::Start, Scope::Moving, Scope::Screens],
            Screen::Review(screen) => screen.scopes(),
        };
        [scopes, &[Scope::Everywhere]].concat()
    }

    fn scopes(&self) -> Vec<Scope> {
        self.overlay
            .as_ref()
            .map_or_else(|| self.screen_scopes(), |overlay| [overlay.scopes(), &[Scope::Everywhere]].concat())
    }

    /// The keys worth naming that would work right now, each with its word.
    pub fn hints(&self) -> Vec<(&'static str, &'static str)> {
        let scopes = self.scopes();
        let is_reached =
            |binding: &&Binding| lookup(&scopes, binding.keys[0]).is_some_and(|hit| hit.action == binding.action);
        let bindings = scopes.iter().flat_map(|scope| scope.bindings()).filter(|binding| binding.hint.is_some());
        let usable = bindings.filter(is_reached).filter(|binding| self.obstacle(binding.action).is_none());
        usable.filter_map(|binding| Some((binding.labels()[0], binding.hint?))).collect()
    }

    /// Why an action would do nothing now.
    fn obstacle(&self, action: Action) -> Option<&'static str> {
        match (action, &self.screen) {
            (Action::Start(action), _) => self.start.obstacle(action),
            (Action::Review(action), Screen::Review(screen)) => screen.obstacle(action),
            (Action::Triage(action), Screen::Review(screen)) => screen.triage.obstacle(action, &screen.review),
            (Action::Live(LiveAction::ToggleRoles), Screen::Review(screen)) if screen.review.plan.roles.is_empty() => {
                Some("This review has seats only.")
            }
            _ => None,
        }
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Vec<Effect> {
        (self.flash, self.start.is_untouched) = (None, false);
        let name = name_of(key);
        let Some(&Binding { action, .. }) = lookup(&self.scopes(), &name) else {
            return self.press_unbound(key);
        };
        if let Some(reason) = self.obstacle(action) {
            self.flash = Some(Flash::Refused(reason));
            return Vec::new();
        }
        let step = match (action, &mut self.screen) {
            (Action::Dialog(action), _) => return self.in_dialog(action),
            (Action::Suspend, _) => return vec![Effect::Suspend],
            (Action::ToggleMouse, _) => return vec![self.toggle_mouse()],
            (Action::Quit, _) if matches!(self.overlay, Some(Overlay::Confirm(Question::Quit))) => {
                return vec![Effect::Quit];
            }
            (Action::Quit, _) => Some(Step::Leave(Question::Quit)),
            (Action::Help, _) => Some(Step::Open(Overlay::Help(Scroll::default()))),
            (Action::Start(action), _) => self.start.update(action),
            (Action::Review(action), Screen::Review(screen)) => screen.update(action),
            (Action::Triage(action), Screen::Review(screen)) => screen.triage.update(action, &screen.review),
            (Action::Live(action), Screen::Review(screen)) => {
                screen.update_live(action, &name);
                None
            }
            (Action::Move(motion), _) => {
                self.step(self.pane_for(motion), motion);
                None
            }
            (Action::Review(_) | Action::Triage(_) | Action::Live(_), Screen::Blank | Screen::Start) => None,
        };
        self.take(step)
    }

    fn press_unbound(&mut self, key: KeyEvent) -> Vec<Effect> {
        // Over a slow link, Esc and the key after it arrive together, and read as Alt with that key.
        if key.modifiers.contains(KeyModifiers::ALT) && !self.scopes().contains(&Scope::Typing) {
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
        match (&mut self.overlay, &mut self.screen) {
            (Some(Overlay::Picker(picker)), _) => picker.edit(edit),
            (Some(Overlay::Prompt(_, field)), _) => field.edit(edit),
            (None, Screen::Review(screen)) if screen.is_questioning() => screen.question.edit(edit),
            _ => {}
        }
    }

    fn pane_for(&self, motion: Motion) -> Pane {
        match (&self.overlay, &self.screen) {
            (Some(_), _) => Pane::Dialog,
            (None, Screen::Review(screen)) => screen.pane_for(motion),
            (None, _) => self.start.focus,
        }
    }

    fn step(&mut self, pane: Pane, motion: Motion) {
        let viewport = self.viewports.iter().copied().find(|viewport| viewport.pane == pane);
        match (&mut self.overlay, &mut self.screen) {
            (Some(Overlay::Picker(picker)), _) => picker.step(motion),
            (Some(Overlay::Help(scroll) | Overlay::Queue(scroll)), _) => scroll.apply(motion, viewport),
            (Some(_), _) => {}
            (None, Screen::Review(screen)) => screen.step(pane, motion, viewport),
            (None, _) => self.start.step(pane, motion),
        }
    }

    pub(super) fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let mut reachable =
            self.viewports.iter().filter(|viewport| (viewport.pane == Pane::Dialog) == self.overlay.is_some());
        let Some(&viewport) = reachable.find(|viewport| viewport.area.outer(Margin::new(1, 1)).contains(at)) else {
            return;
        };
        self.start.is_untouched = false;
        let is_list = matches!(viewport.pane, Pane::Modes | Pane::Panel | Pane::Findings);
        let notch = if is_list { 1 } else { ROWS_PER_NOTCH };
        let row = viewport.top + usize::from(at.y.saturating_sub(viewport.area.y));
        match (mouse.kind, &mut self.screen) {
            (MouseEventKind::ScrollUp, _) => (0..notch).for_each(|_| self.step(viewport.pane, Motion::Up)),
            (MouseEventKind::ScrollDown, _) => (0..notch).for_each(|_| self.step(viewport.pane, Motion::Down)),
            _ if self.overlay.is_some() => {}
            (MouseEventKind::Down(MouseButton::Left), Screen::Review(screen)) => screen.click(viewport.pane, row),
            (MouseEventKind::Down(MouseButton::Left), _) => self.start.select(viewport.pane, row),
            _ => {}
        }
    }
}
