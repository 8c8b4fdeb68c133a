//! Runs the dashboard: owns the terminal and the event loop, and performs the app's effects.

mod clipboard;
mod drafts;
mod editing;
mod event_loop;
mod files;
mod queries;
mod signals;
mod terminal;
mod work;

use std::panic::{AssertUnwindSafe, resume_unwind};

use anyhow::Context;
use futures_util::FutureExt;
use jiff::Timestamp;

use event_loop::EventLoop;
use signals::Signals;
use terminal::Terminal;
use work::Work;

use crate::app::{App, Keymap, Message, Parting, Setup, StatsRequest};
use crate::review::Launch;
use crate::ui::{Colours, Themes, Ui};

pub struct Dashboard {
    pub launch: Launch,
    pub opens_on: Opening,
    /// Whether a plan that needs consent may start without asking.
    pub consented: bool,
    /// A label that stays on screen throughout.
    pub banner: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Opening {
    StartScreen,
    /// Reviews the launch's target at once. If it cannot be prepared, [`run`] returns that error.
    Review,
    Stats(StatsRequest),
}

/// However the dashboard ends, the terminal is restored and the session is saved first.
pub fn run(dashboard: Dashboard, engine: &tokio::runtime::Handle) -> anyhow::Result<Parting> {
    let Dashboard { launch, opens_on, consented, banner } = dashboard;
    let themes = Themes::load(&launch.dirs.themes(), &launch.settings.theme)?;
    let setup = Setup {
        keymap: Keymap::new(&launch.config.remaps)?,
        themes: themes.choices(),
        repository: launch.repo.name(),
        config_file: launch.dirs.config_file.clone(),
        seats: launch.config.seats.clone(),
        settings: launch.settings.clone(),
        root: launch.repo.root.clone(),
        resume: launch.resume.clone(),
        pull: launch.pull.clone(),
        purpose: launch.purpose.clone(),
        posting: launch.posting,
        consented,
        banner,
        stats: if let Opening::Stats(request) = &opens_on { Some(request.clone()) } else { None },
    };
    let target = (opens_on == Opening::Review).then(|| launch.target.clone());
    let (mut app, opening) = App::open(setup, target, Timestamp::now());
    let wants_no_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let ui = Ui::new(if wants_no_colour { Colours::None } else { Colours::Palette }, themes);

    engine.block_on(async {
        let signals = Signals::listen().context("cannot listen for signals")?;
        let terminal = Terminal::take(launch.settings.mouse).context("cannot take over the terminal")?;
        let mut work = Work::new(launch);
        let event_loop = EventLoop { app: &mut app, work: &mut work, terminal, ui, editing: None };
        let ended = AssertUnwindSafe(event_loop.run(opening, signals)).catch_unwind().await;
        // After a panic the app's state cannot be trusted with more events.
        work.finish(|record| drop(ended.is_ok().then(|| app.update(Message::Happened(record))))).await;
        ended.unwrap_or_else(|panic| resume_unwind(panic))
    })?;
    Ok(app.part())
}
