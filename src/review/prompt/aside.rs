//! What a model is asked on the user's behalf, outside the plan.

use super::listing::{self, Piece};
use super::{Brief, brief};
use crate::review::purpose::Purpose;
use crate::review::{Finding, Member, Review, Stance, Task, Turn, export};
use crate::text::{markdown, truncate};

pub const EXPLAIN: &str = "Explain this finding: where it is, why it matters, and how to fix it.";

const APPLIED: &str = "Its fix has since been applied. You and your tools still see the code from before.\n";

impl Brief {
    pub fn chat_system(&self) -> String {
        self.system("chat", "", "")
    }

    /// The change, which opens every conversation.
    pub fn chat_opening(&self, review: &Review) -> String {
        if let Purpose::Discussion(topic) = &review.plan.purpose {
            return format!("The panel is not reviewing a change, but discussing this:\n{}", topic.text);
        }
        if review.change.is_whole_repository {
            return super::repository::outline(&review.change);
        }
        let files = review.change.files.iter().enumerate().filter(|(_, file)| file.omission.is_none());
        self.overview(files.map(|(index, file)| Piece::whole(index, file))).0
    }
}

/// Where the review stands, and what `member` has said in it.
pub fn standing(review: &Review, member: Member) -> String {
    const MAX_FINDINGS: usize = 60;
    let own_words =
        review.turns_of(member).filter(|turn| !turn.task.is_aside() && !matches!(turn.task, Task::CrossCheck { .. }));
    let own_words = own_words.map(Turn::text).collect::<Vec<_>>().join("\n");
    let line = |finding: &&Finding| {
        let stance = finding
            .check_by(member)
            .filter(|check| check.stance != Stance::Duplicate)
            .map(|check| format!(" You said that it {}: {}", check.stance.as_verdict(), brief::json(&check.reason)));
        let own = finding
            .reports
            .iter()
            .find(|report| report.by == member)
            .map(|report| format!(" You raised it: {}", brief::json(&report.claim.body)));
        format!("{}{}{}", headline(finding), own.unwrap_or_default(), stance.unwrap_or_default())
    };
    let findings: Vec<_> = review.ranked().iter().take(MAX_FINDINGS).map(line).collect();
    brief::paragraphs([
        &format!("On this panel you are {}.", review.plan.name_of(member)),
        &brief::labelled("What you have written so far:", &truncate(own_words.trim(), 4000)),
        &brief::labelled("The findings so far:", &findings.join("\n")),
    ])
}

fn headline(finding: &Finding) -> String {
    let (location, labels) = (finding.lead().location(), export::labels(finding).join(", "));
    format!("{} {} {location} ({labels}) {}", finding.id, finding.severity(), brief::json(&finding.title()))
}

pub fn about(finding: &Finding) -> String {
    let code = finding.lead().anchor.as_ref().map(|anchor| listing::lines(&anchor.excerpt)).unwrap_or_default();
    let since = if finding.is_fix_applied { APPLIED } else { "" };
    format!("This is about {}\nIts comment: {}\n{since}{code}", headline(finding), brief::json(&finding.comment()))
}

pub fn revision(finding: &Finding, instruction: &str) -> String {
    let instruction =
        Some(instruction.trim()).filter(|text| !text.is_empty()).unwrap_or("Take in what we have discussed.");
    format!(
        "{}\nRewrite its comment, for the change's author. {instruction}\nKeep it true to the code. Reply with the new comment alone, and then <done/>.",
        about(finding)
    )
}

/// `None` if the finding quotes no code that is still there.
pub fn fix(finding: &Finding) -> Option<String> {
    let anchor = finding.lead().anchor.as_ref().filter(|anchor| anchor.side == crate::git::Side::New)?;
    let lines: Vec<_> = anchor.quoted_lines().map(|line| line.text.as_str()).collect();
    Some(format!(
        "{}\nWrite the code that should replace exactly these lines, with their indentation:\n{}\n\
         Reply with one fenced block that holds it, and then <done/>. If replacing those lines cannot mend it, say why and give no block.",
        about(finding),
        markdown::fenced("", &lines.join("\n")),
    ))
}
