//! All the evidence that there is, and the part of it that was asked for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::Minutes;
use crate::config::Dirs;
use crate::review::sessions::{Precis, SessionError};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    /// The root of a work tree. `None` is every repository.
    pub repository: Option<PathBuf>,
    pub since: Option<Timestamp>,
    /// The first moment that is left out.
    pub until: Option<Timestamp>,
}

impl Filter {
    pub(super) fn spans(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time < until)
    }
}

#[derive(Debug, Default)]
pub struct Archive {
    /// Oldest first.
    pub(super) reviews: Vec<SavedReview>,
    /// Why each unreadable session is left out. Every one names its session.
    pub skipped: Vec<SessionError>,
    /// The project that each work tree's pull requests belong to.
    projects: HashMap<PathBuf, String>,
}

#[derive(Debug)]
pub(super) struct SavedReview {
    pub id: String,
    pub repository: PathBuf,
    pub started: Timestamp,
    pub minutes: Minutes,
}

/// Clones of one project are one repository, so a pull request counts once wherever it was reviewed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Home<'a> {
    Project(&'a str),
    Folder(&'a Path),
}

impl Archive {
    /// Blocks.
    pub fn read(dirs: &Dirs) -> Self {
        let mut archive = Self::default();
        for (id, precis) in Precis::all(dirs).into_iter().rev() {
            match precis {
                Ok(Precis { summary, minutes }) => archive.reviews.extend(minutes.map(|minutes| SavedReview {
                    id,
                    repository: summary.repository,
                    started: summary.started,
                    minutes,
                })),
                Err(error) => archive.skipped.push(error),
            }
        }
        archive.reviews.sort_by_key(|review| review.started);
        let projects =
            archive.reviews.iter().map(|review| Some((review.repository.clone(), review.minutes.project.clone()?)));
        archive.projects = projects.flatten().collect();
        archive
    }

    pub(super) fn home_at<'a>(&'a self, root: &'a Path) -> Home<'a> {
        self.projects.get(root).map_or(Home::Folder(root), |project| Home::Project(project))
    }

    pub(super) fn home_of<'a>(&'a self, review: &'a SavedReview) -> Home<'a> {
        review.minutes.project.as_deref().map_or_else(|| self.home_at(&review.repository), Home::Project)
    }

    /// Those of the filter's repository, of any time: what became of a finding may lie outside the period.
    pub(super) fn reviews_in<'a>(&'a self, filter: &'a Filter) -> impl Iterator<Item = &'a SavedReview> {
        let wanted = filter.repository.as_deref().map(|root| (root, self.home_at(root)));
        let is_wanted = move |review: &&SavedReview| {
            wanted.is_none_or(|(root, home)| review.repository == root || self.home_of(review) == home)
        };
        self.reviews.iter().filter(is_wanted)
    }
}
