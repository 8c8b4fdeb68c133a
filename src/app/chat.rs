//! Talking to a member of the panel, about the change or about one finding.

use std::collections::BTreeMap;

use super::field::Edit;
use super::{Field, Scroll};
use crate::review::{Command, FindingId, Member, Review, SeatId, Task, TurnId, TurnState};

/// What a line that starts with a slash can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Slash {
    Revise,
    Take,
    Edit,
    Original,
    Queue,
    Skip,
    Drop,
    Steer,
    Start,
}

const SLASHES: &[(&str, Slash, &str)] = &[
    ("/take", Slash::Take, "queue the draft"),
    ("/edit", Slash::Edit, "edit it first"),
    ("/revise", Slash::Revise, "draft a comment"),
    ("/original", Slash::Original, "queue the panel's"),
    ("/queue", Slash::Queue, "as it is"),
    ("/skip", Slash::Skip, "it"),
    ("/drop", Slash::Drop, "dismiss it"),
    ("/start", Slash::Start, "the review"),
    ("/steer", Slash::Steer, "the whole panel"),
];

#[derive(Debug)]
pub struct Chat {
    pub with: Member,
    pub about: Option<FindingId>,
    pub field: Field,
    pub scroll: Scroll,
    /// For each finding with an open draft, how many turns there were when it was asked for.
    pub(super) revisions: BTreeMap<FindingId, TurnId>,
}

/// What a line leads to. All but the first two end the discussion of a finding.
#[derive(Debug)]
pub(super) enum Said {
    Nothing,
    Send(Command),
    /// With this comment, or with the panel's if it is empty.
    Reword(FindingId, String),
    Edit(FindingId, String),
    Queue(FindingId),
    Skip(FindingId),
    Dismiss(FindingId, String),
}

impl Default for Chat {
    fn default() -> Self {
        let field = Field::paragraphs("", "Ask anything. @name picks who, and / lists the commands.");
        Self {
            with: Member::Seat(SeatId(0)),
            about: None,
            field,
            scroll: Scroll::Following,
            revisions: BTreeMap::new(),
        }
    }
}

/// Whether a turn belongs to the talk about this finding, or with `None` to the talk about the change.
pub fn is_in_chat(task: &Task, subject: Option<FindingId>) -> bool {
    match task {
        Task::Chat { about, .. } => *about == subject,
        Task::Revise { finding } => Some(*finding) == subject,
        _ => false,
    }
}

impl Chat {
    pub(super) fn turn_to(&mut self, with: Member, about: Option<FindingId>) {
        if about != self.about {
            (self.about, self.field) = (about, Self::default().field);
        }
        (self.with, self.scroll) = (with, Scroll::Following);
    }

    /// The comment that `/revise` last asked for, once it is whole.
    pub fn draft(&self, review: &Review) -> Option<String> {
        let task = Task::Revise { finding: self.about? };
        let asked_at = *self.revisions.get(&self.about?)?;
        let turn = review.turns.iter().rfind(|turn| turn.task == task && turn.id >= asked_at)?;
        matches!(turn.state, TurnState::Finished { .. }).then(|| turn.answer()).filter(|draft| !draft.is_empty())
    }

    fn slashes(&self, review: &Review) -> impl Iterator<Item = &'static (&'static str, Slash, &'static str)> {
        let (is_held, is_judged) = (review.is_held, review.judged.is_some());
        let (has_draft, has_finding) = (self.draft(review).is_some(), self.about.is_some());
        SLASHES.iter().filter(move |(_, slash, _)| match slash {
            Slash::Start => is_held,
            Slash::Steer => !is_judged,
            Slash::Take | Slash::Edit | Slash::Original => has_draft,
            Slash::Queue => has_finding && !has_draft,
            Slash::Revise | Slash::Skip | Slash::Drop => has_finding,
        })
    }

    /// The names or commands that what is typed could become, each with what it does.
    pub fn offers(&self, review: &Review) -> Vec<(String, &'static str)> {
        let typed = self.field.text().to_lowercase();
        let mut offers: Vec<_> = match typed.starts_with('@') {
            true => review.plan.members().map(|member| (format!("@{}", review.plan.name_of(member)), "")).collect(),
            false => self.slashes(review).map(|(word, _, what)| (word.to_string(), *what)).collect(),
        };
        offers.retain(|(word, _)| word.to_lowercase().starts_with(&typed));
        offers
    }

    pub(super) fn complete(&mut self, review: &Review) {
        if self.field.text().is_empty() {
            let mut after = review.plan.members().skip_while(|member| *member != self.with).skip(1);
            self.with = after.next().unwrap_or(Member::Seat(SeatId(0)));
        } else if let Some((word, _)) = self.offers(review).first() {
            self.field.edit(Edit::Clear);
            self.field.edit(Edit::Insert(&format!("{word} ")));
        }
    }

    /// A line that is refused stays, to be mended.
    pub(super) fn send(&mut self, review: &Review) -> Result<Said, &'static str> {
        let line = self.field.text();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let said = match word.chars().next() {
            // A path is no command.
            Some('/') if word.matches('/').count() == 1 => self.obey(word, rest.trim().to_owned(), review)?,
            Some('@') => {
                let (member, message) = addressee(&line[1..], review).ok_or("Nobody on the panel has that name.")?;
                self.with = member;
                self.say(message)
            }
            _ => self.say(&line),
        };
        self.field.edit(Edit::Clear);
        self.scroll = Scroll::Following;
        Ok(said)
    }

    fn say(&self, message: &str) -> Said {
        match message {
            "" => Said::Nothing,
            _ => Said::Send(Command::Chat { with: self.with, about: self.about, message: message.to_owned() }),
        }
    }

    fn obey(&mut self, word: &str, rest: String, review: &Review) -> Result<Said, &'static str> {
        let (_, slash, _) = SLASHES
            .iter()
            .find(|(known, ..)| *known == word)
            .ok_or("There is no such command. A lone / lists them.")?;
        let id = self.about.ok_or("That is for the discussion of a finding, which starts in triage.");
        let draft = self.draft(review).ok_or("There is no draft yet. /revise asks for one.");
        let said = match slash {
            Slash::Start if !review.is_held => return Err("The review has started already."),
            Slash::Start => return Ok(Said::Send(Command::Proceed)),
            Slash::Steer if rest.is_empty() => return Err("Write the instruction after /steer."),
            Slash::Steer if review.judged.is_some() => return Err("The panel has no turn left to steer."),
            Slash::Steer => return Ok(Said::Send(Command::Steer { instruction: rest })),
            Slash::Revise => Said::Send(Command::Revise { id: id?, instruction: rest, apply: false }),
            Slash::Take => Said::Reword(id?, draft?),
            Slash::Edit => return Ok(Said::Edit(id?, draft?)),
            Slash::Original => Said::Reword(id?, String::new()),
            Slash::Queue => Said::Queue(id?),
            Slash::Skip => Said::Skip(id?),
            Slash::Drop => Said::Dismiss(id?, rest),
        };
        match slash {
            Slash::Revise => self.revisions.insert(id?, review.next_turn),
            _ => self.revisions.remove(&id?),
        };
        Ok(said)
    }
}

/// The member whose name `text` starts with, and the rest of it. One name may be the start of another.
fn addressee<'a>(text: &'a str, review: &Review) -> Option<(Member, &'a str)> {
    let named = review.plan.members().filter_map(|member| {
        let name = review.plan.name_of(member);
        let (head, rest) = text.split_at_checked(name.len())?;
        let is_whole = head.eq_ignore_ascii_case(&name) && !rest.starts_with(char::is_alphanumeric);
        is_whole.then(|| (member, rest.trim_start_matches([',', ':']).trim()))
    });
    named.min_by_key(|(_, rest)| rest.len())
}
