//! The jobs, one for each pull request, and the deliveries that we have seen. Nothing counts until [`Queue::save`].

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::BotError;
use super::job::Job;
use super::journal::Journal;
use crate::forge::PullAddress;
use crate::text::Digest;

/// A delivery leaves two marks: of its id, and of its body.
const MOST_MARKS: usize = 20_000;

/// A delivery's marks share a line with its job, so that a crash cannot keep them and lose the job.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Entry {
    Stored { job: Job, marks: Vec<Digest> },
    Ended { pull: PullAddress },
    Seen { marks: Vec<Digest> },
}

pub struct Queue {
    jobs: Vec<Job>,
    /// Oldest first.
    marks: VecDeque<Digest>,
    seen: HashSet<Digest>,
    unsaved: Vec<Entry>,
    journal: Journal,
}

impl Queue {
    pub fn open(folder: &Path) -> Result<Self, BotError> {
        let (journal, entries) = Journal::open(folder)?;
        let (jobs, marks, seen, unsaved) = Default::default();
        let mut queue = Self { jobs, marks, seen, unsaved, journal };
        entries.iter().for_each(|entry| queue.apply(entry));
        queue.rewrite().map_err(|cause| BotError::Storage { folder: folder.to_owned(), cause })?;
        Ok(queue)
    }

    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    pub fn job(&self, pull: &PullAddress) -> Option<&Job> {
        self.jobs.iter().find(|job| job.pull == *pull)
    }

    pub fn has_seen(&self, marks: &[Digest]) -> bool {
        marks.iter().any(|mark| self.seen.contains(mark))
    }

    /// Adds it, or replaces the job of the same pull request.
    pub fn store(&mut self, job: Job, marks: Vec<Digest>) {
        self.record(Entry::Stored { job, marks });
    }

    pub fn end(&mut self, pull: PullAddress) {
        self.record(Entry::Ended { pull });
    }

    fn record(&mut self, entry: Entry) {
        self.apply(&entry);
        self.unsaved.push(entry);
    }

    fn apply(&mut self, entry: &Entry) {
        match entry {
            Entry::Stored { job, .. } => match self.jobs.iter_mut().find(|kept| kept.pull == job.pull) {
                Some(kept) => *kept = job.clone(),
                None => self.jobs.push(job.clone()),
            },
            Entry::Ended { pull } => self.jobs.retain(|job| job.pull != *pull),
            Entry::Seen { .. } => {}
        }
        for mark in entry.marks().iter().filter(|mark| self.seen.insert((*mark).clone())) {
            self.marks.push_back(mark.clone());
        }
        for mark in self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS)) {
            self.seen.remove(&mark);
        }
    }

    /// If it fails, the deliveries since the last save are forgotten, so that the forge can send them again.
    pub fn save(&mut self) -> io::Result<()> {
        let unsaved = std::mem::take(&mut self.unsaved);
        let saved = match self.journal.is_due_for_rewriting() {
            true => self.rewrite(),
            false if unsaved.is_empty() => Ok(()),
            false => self.journal.append(&unsaved),
        };
        if saved.is_err() {
            unsaved.iter().flat_map(Entry::marks).for_each(|mark| _ = self.seen.remove(mark));
            self.marks.retain(|mark| self.seen.contains(mark));
        }
        saved
    }

    fn rewrite(&mut self) -> io::Result<()> {
        let jobs = self.jobs.iter().map(|job| Entry::Stored { job: job.clone(), marks: Vec::new() });
        let seen = Entry::Seen { marks: self.marks.iter().cloned().collect() };
        self.journal.rewrite(&jobs.chain([seen]).collect::<Vec<_>>())
    }
}

impl Entry {
    fn marks(&self) -> &[Digest] {
        match self {
            Self::Stored { marks, .. } | Self::Seen { marks } => marks,
            Self::Ended { .. } => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::config::ForgeKind;
    use crate::forge::{Project, PullNumber};

    fn job(number: u64) -> Job {
        let project = Project { kind: ForgeKind::Gitea, site: "https://example.com".into(), path: "a/b".into() };
        let pull = PullAddress { project, number: PullNumber(number) };
        Job { pull, prompts: Default::default(), starts: 0, retries: 0, due: None }
    }

    fn numbers(queue: &Queue) -> Vec<u64> {
        queue.jobs().iter().map(|job| job.pull.number.0).collect()
    }

    #[test]
    fn a_queue_of_format_one_opens_whole() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("queue.jsonl"), include_str!("../../tests/fixtures/stored/v1/queue.jsonl"))
            .unwrap();
        let queue = Queue::open(folder.path()).unwrap();
        let [Job { pull, prompts, starts: 1, retries: 2, .. }] = queue.jobs() else { panic!("{:?}", queue.jobs()) };
        assert_eq!((pull, prompts.has_changed, prompts.head.is_some()), (&job(2).pull, true, true));
        assert_eq!(prompts.requests, ["77"]);
        assert_eq!([1, 2, 3].map(|mark| queue.has_seen(&[Digest::of(&mark)])), [true, true, false]);
    }

    #[test]
    fn a_line_that_a_crash_tore_costs_neither_the_earlier_jobs_nor_the_later() {
        let folder = tempfile::tempdir().unwrap();
        let mut queue = Queue::open(folder.path()).unwrap();
        (1..=3).for_each(|number| queue.store(job(number), vec![Digest::of(&number)]));
        queue.save().unwrap();
        drop(queue);
        let text = fs::read_to_string(folder.path().join("queue.jsonl")).unwrap();
        fs::write(folder.path().join("queue.jsonl"), &text[..text.len() - 9]).unwrap();

        let mut queue = Queue::open(folder.path()).unwrap();
        assert_eq!([2, 3].map(|number| queue.has_seen(&[Digest::of(&number)])), [true, false]);
        queue.store(job(4), Vec::new());
        queue.end(job(1).pull);
        queue.save().unwrap();
        drop(queue);
        assert_eq!(numbers(&Queue::open(folder.path()).unwrap()), [2, 4]);
    }

    #[test]
    fn the_file_and_the_memory_of_deliveries_stay_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let mut queue = Queue::open(folder.path()).unwrap();
        (0..MOST_MARKS + 1).for_each(|mark| queue.store(job(1), vec![Digest::of(&mark)]));
        queue.save().and_then(|()| queue.save()).unwrap();
        assert_eq!(fs::read_to_string(folder.path().join("queue.jsonl")).unwrap().lines().count(), 3);
        assert_eq!([0, 1, MOST_MARKS].map(|mark| queue.has_seen(&[Digest::of(&mark)])), [false, true, true]);
    }

    #[test]
    fn a_delivery_that_could_not_be_stored_can_be_sent_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut queue = Queue::open(folder.path()).unwrap();
        (0..10_000).for_each(|_| queue.store(job(1), Vec::new()));
        queue.save().unwrap();
        // The rewrite that is now due cannot make its file.
        fs::create_dir(folder.path().join("queue.new")).unwrap();
        queue.store(job(2), vec![Digest::of(&2)]);
        assert!(queue.save().is_err() && !queue.has_seen(&[Digest::of(&2)]));
        fs::remove_dir(folder.path().join("queue.new")).unwrap();
        queue.save().unwrap();
    }
}
