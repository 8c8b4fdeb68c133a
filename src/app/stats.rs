//! The stats screen: a table of seats, lenses or severities, and the selected row over time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Effect, Motion, Problem, Question, Screen, Scroll, StatsAction, Step, Viewport};
use crate::review::stats::{Count, Figures, Inquiry, Period, Row, Start, Tally, ThreadSearch, Threads};

const PERIODS: [Start; 5] = [Start::Ever, Start::Days(365), Start::Days(90), Start::Days(30), Start::Days(7)];

/// What the command line asked for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StatsRequest {
    pub inquiry: Inquiry,
    /// `None` outside a repository.
    pub root: Option<PathBuf>,
    pub search: ThreadSearch,
    pub reads_forge: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Counting {
    pub inquiry: Inquiry,
    pub threads: Option<Arc<Threads>>,
    /// Whether the sessions may have changed since they were last counted.
    pub rereads: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Seats,
    Lenses,
    Severities,
    Notes,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Seats, Self::Lenses, Self::Severities, Self::Notes];

    /// The panel's row heads each table.
    pub fn rows(self, figures: &Figures) -> Vec<&Row> {
        let rows = match self {
            Self::Seats => &figures.seats,
            Self::Lenses => &figures.lenses,
            Self::Severities => &figures.severities,
            Self::Notes => return Vec::new(),
        };
        std::iter::once(&figures.panel).chain(rows).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chart {
    /// All that was raised, by what became of it.
    Outcomes,
    WrongRate,
    Cost,
    Of(Count),
}

impl Chart {
    const ALL: [Self; 10] = [
        Self::Outcomes,
        Self::WrongRate,
        Self::Cost,
        Self::Of(Count::Confirmed),
        Self::Of(Count::Refuted),
        Self::Of(Count::Posted),
        Self::Of(Count::Fixed),
        Self::Of(Count::Dismissed),
        Self::Of(Count::Accepted),
        Self::Of(Count::Alone),
    ];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Staleness {
    Current,
    Recount,
    Reread,
}

#[derive(Debug)]
pub struct StatsScreen {
    /// `None` until they have been counted. The old ones show while new ones are.
    pub figures: Option<Figures>,
    pub inquiry: Inquiry,
    pub tab: Tab,
    pub selected: usize,
    pub chart: Chart,
    /// The bar whose figures show in place of the whole period's.
    pub bar: Option<usize>,
    pub notes: Scroll,
    pub is_asking_forge: bool,
    pub(super) shows_forge: bool,
    threads: Option<Arc<Threads>>,
    search: ThreadSearch,
    root: Option<PathBuf>,
    /// The table that the notes were opened from.
    last_table: Tab,
    /// With no start screen behind it, going back is leaving.
    is_alone: bool,
    staleness: Staleness,
    is_counting: bool,
}

/// The one after `now`, or with `is_forward` false the one before, going round.
fn cycled<T: Copy + PartialEq>(all: &[T], now: T, is_forward: bool) -> T {
    let step = if is_forward { 1 } else { all.len() - 1 };
    all[all.iter().position(|one| *one == now).map_or(0, |place| (place + step) % all.len())]
}

impl StatsScreen {
    pub(super) fn new(request: Option<StatsRequest>, root: &Path) -> Self {
        let is_alone = request.is_some();
        let StatsRequest { inquiry, root, search, reads_forge } = request.unwrap_or_else(|| StatsRequest {
            inquiry: Inquiry { repository: Some(root.to_owned()), period: Period::default() },
            root: Some(root.to_owned()),
            ..StatsRequest::default()
        });
        Self {
            figures: None,
            inquiry,
            tab: Tab::Seats,
            selected: 0,
            chart: Chart::Outcomes,
            bar: None,
            notes: Scroll::default(),
            is_asking_forge: false,
            shows_forge: reads_forge,
            threads: None,
            search,
            root,
            last_table: Tab::Seats,
            is_alone,
            staleness: Staleness::Reread,
            is_counting: false,
        }
    }

    pub fn rows(&self) -> Vec<&Row> {
        self.figures.as_ref().map(|figures| self.tab.rows(figures)).unwrap_or_default()
    }

    /// Of the selected bar, or else of the whole period.
    pub fn tally_of<'a>(&self, row: &'a Row) -> &'a Tally {
        self.bar.and_then(|bar| row.over_time.get(bar)).unwrap_or(&row.total)
    }

    /// One of each at a time, so that holding a key down does not pile up work.
    pub(super) fn queries(&mut self) -> Vec<Effect> {
        let mut effects = Vec::new();
        if self.staleness != Staleness::Current && !self.is_counting {
            let threads = self.threads.clone().filter(|_| self.shows_forge);
            let rereads = self.staleness == Staleness::Reread;
            effects.push(Effect::Count(Counting { inquiry: self.inquiry.clone(), threads, rereads }));
            (self.staleness, self.is_counting) = (Staleness::Current, true);
        }
        if self.shows_forge && self.threads.is_none() && !std::mem::replace(&mut self.is_asking_forge, true) {
            effects.push(Effect::ReadThreads(self.search.clone()));
        }
        effects
    }

    pub(super) fn learn(&mut self, figures: Figures) {
        // The order can change, and the selection stays with its row.
        let key = |row: &Row| (row.name.clone(), row.model.clone(), row.lens.clone());
        let selected = self.rows().get(self.selected).map(|row| key(row));
        self.selected = self.tab.rows(&figures).iter().position(|row| Some(key(row)) == selected).unwrap_or(0);
        self.bar = self.bar.filter(|_| self.figures.as_ref().is_some_and(|old| old.calendar == figures.calendar));
        (self.figures, self.is_counting) = (Some(figures), false);
    }

    /// Returns what went wrong.
    pub(super) fn learn_threads(&mut self, threads: Result<Threads, Problem>) -> Option<Problem> {
        (self.is_asking_forge, self.shows_forge) = (false, self.shows_forge && threads.is_ok());
        self.recount();
        threads.map(|threads| self.threads = Some(Arc::new(threads))).err()
    }

    /// Has the sessions read again when it is next on screen.
    pub(super) fn forget(&mut self) {
        self.staleness = Staleness::Reread;
    }

    fn recount(&mut self) {
        self.staleness = self.staleness.max(Staleness::Recount);
    }

    pub(super) fn obstacle(&self, action: StatsAction) -> Option<&'static str> {
        use StatsAction::{Earlier, Later, NextChart, PreviousChart, ToggleAll, ToggleForge};

        let has_chart = self.tab != Tab::Notes && self.figures.as_ref().is_some_and(|figures| !figures.is_empty());
        match action {
            ToggleAll | ToggleForge if self.root.is_none() => Some("That needs a repository. Start it in one."),
            Earlier | Later | NextChart | PreviousChart if !has_chart => Some("There is no chart here."),
            _ => None,
        }
    }

    pub(super) fn update(&mut self, action: StatsAction) -> Option<Step> {
        let last_bar = self.figures.as_ref().map_or(0, |figures| figures.calendar.starts.len() - 1);
        match action {
            StatsAction::NextTab | StatsAction::PreviousTab => {
                self.show(cycled(&Tab::ALL, self.tab, action == StatsAction::NextTab));
            }
            StatsAction::Notes | StatsAction::Back if self.tab == Tab::Notes => self.show(self.last_table),
            StatsAction::Notes => self.show(Tab::Notes),
            StatsAction::Earlier => self.bar = Some(self.bar.map_or(last_bar, |bar| bar.saturating_sub(1))),
            StatsAction::Later => self.bar = Some(self.bar.map_or(0, |bar| bar + 1)).filter(|bar| *bar <= last_bar),
            StatsAction::NextChart | StatsAction::PreviousChart => {
                self.chart = cycled(&Chart::ALL, self.chart, action == StatsAction::NextChart);
            }
            StatsAction::CyclePeriod => {
                self.inquiry.period = Period { start: cycled(&PERIODS, self.inquiry.period.start, true), end: None };
                self.recount();
            }
            StatsAction::ToggleAll => {
                self.inquiry.repository = self.root.clone().filter(|_| self.inquiry.repository.is_none());
                self.recount();
            }
            StatsAction::ToggleForge => {
                self.shows_forge = !self.shows_forge;
                self.recount();
            }
            StatsAction::Refresh => {
                self.threads = None;
                self.forget();
            }
            StatsAction::Back if self.bar.is_some() => self.bar = None,
            StatsAction::Back if self.is_alone => return Some(Step::Leave(Question::Quit)),
            StatsAction::Back => return Some(Step::Show(Screen::Start)),
        }
        None
    }

    fn show(&mut self, tab: Tab) {
        if tab != Tab::Notes && std::mem::replace(&mut self.last_table, tab) != tab {
            self.selected = 0;
        }
        self.tab = tab;
    }

    pub(super) fn select(&mut self, row: usize) {
        if row < self.rows().len() {
            self.selected = row;
        }
    }

    pub(super) fn step(&mut self, motion: Motion, viewport: Option<Viewport>) {
        match self.tab {
            Tab::Notes => self.notes.apply(motion, viewport),
            _ => self.select(motion.in_list(self.selected, self.rows().len())),
        }
    }
}
