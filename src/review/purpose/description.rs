//! A drafted title and description, and how they join what a pull request's author wrote.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::review::{Review, Task, TurnId};
use crate::text::{Digest, comment, one_line};

static OUR_PART: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<!-- magpie-tui description v1 (\w+) -->(.*?)<!-- magpie-tui description end -->")
        .expect("a valid pattern")
});

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub title: String,
    /// Markdown.
    pub body: String,
}

impl Description {
    /// The first line is the title. Words that a model puts before a `# Title` line are dropped.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = match text.split_once("\n# ") {
            Some((preamble, rest)) if preamble.trim_end().ends_with(':') && !preamble.trim().contains('\n') => rest,
            _ => text,
        };
        Some(Self::typed(text)).filter(|draft| !draft.title.is_empty() && !draft.body.is_empty())
    }

    /// A person's text, all of which is kept.
    pub fn typed(text: &str) -> Self {
        let (title, body) = text.split_once('\n').unwrap_or((text, ""));
        Self { title: one_line(title.strip_prefix("# ").unwrap_or(title)), body: body.trim().to_owned() }
    }

    /// What [`Self::parse`] reads.
    pub fn text(&self) -> String {
        format!("# {}\n\n{}\n", self.title, self.body)
    }

    /// A pull request's description without the part that we added. Once someone edits that part, it is theirs.
    pub fn authors_part(existing: &str) -> String {
        let kept = |found: &regex::Captures| {
            if found[1] == seal(&found[2]).to_string() { String::new() } else { found[2].trim().to_owned() }
        };
        OUR_PART.replace_all(existing, kept).trim().to_owned()
    }

    /// The author's words first, then ours.
    pub fn joined_to(&self, existing: &str) -> String {
        let body = comment::prose(&self.body);
        let ours = format!(
            "<!-- magpie-tui description v1 {} -->\n\n{body}\n\n<!-- magpie-tui description end -->",
            seal(&body)
        );
        format!("{}\n\n{ours}", Self::authors_part(existing)).trim_start().to_owned()
    }
}

/// A forge may change line ends, and its adapter may escape a slash.
fn seal(text: &str) -> Digest {
    Digest::of(&text.replace('\\', "").split_whitespace().collect::<Vec<_>>())
}

impl Review {
    /// The user's edit of the newest draft, or else that draft.
    pub fn description(&self) -> Option<Description> {
        match (&self.edited_description, self.newest_draft()) {
            (Some((of, edited)), draft) if *of == draft => Some(edited.clone()),
            (_, draft) => Description::parse(&self.turn(draft?)?.answer()),
        }
    }

    pub(in crate::review) fn newest_draft(&self) -> Option<TurnId> {
        self.turns
            .iter()
            .rfind(|turn| matches!(turn.task, Task::Describe { .. }) && turn.is_finished())
            .map(|turn| turn.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(body: &str) -> Description {
        Description { title: "Title".into(), body: body.into() }
    }

    #[test]
    fn a_second_draft_replaces_the_first_and_keeps_what_the_author_wrote_around_it() {
        let first = draft("One.").joined_to("Why I did it.").replace('\n', "\r\n") + "\r\nAn afterthought.";
        let second = draft("Two.").joined_to(&first);
        assert_eq!(comment::visible(&second).split_whitespace().collect::<String>(), "WhyIdidit.Anafterthought.Two.");
    }

    #[test]
    fn a_draft_that_the_author_has_edited_is_kept_as_theirs() {
        let edited = draft("One.").joined_to("").replace("One.", "One, corrected.");
        assert!(draft("Two.").joined_to(&edited).starts_with("One, corrected.\n\n<!--"));
    }

    #[test]
    fn a_preamble_is_not_taken_for_the_title() {
        assert_eq!(Description::parse("Here it is:\n\n# Title\n\nBody"), Some(draft("Body")));
        assert_eq!(Description::parse("Title\n\n# Summary\nBody"), Some(draft("# Summary\nBody")));
    }
}
