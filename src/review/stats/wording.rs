//! The figures in words, the same on the screen and in a report.

use super::advice::ENOUGH_FOR_ADVICE;
use super::{Count, ENOUGH, Figures, Inquiry, Price, Spend, TOO_FEW};
use crate::text::{count, dollars, tokens};

const UNKNOWN: &str = "unknown";

fn duration(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.1} s"),
        ..100.0 => format!("{seconds:.0} s"),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

impl Spend {
    /// `$1.20`, `over $1.20` or `unknown`.
    pub fn cost(self) -> String {
        match self.usd() {
            Some(usd) => dollars(usd),
            None if self.priced_usd >= 0.001 => format!("over {}", dollars(self.priced_usd)),
            None => UNKNOWN.to_owned(),
        }
    }

    pub fn time(self) -> String {
        duration(self.seconds)
    }
}

impl Price {
    pub fn cost(self) -> String {
        self.usd.map_or_else(|| UNKNOWN.to_owned(), dollars)
    }

    pub fn time(self) -> String {
        duration(self.seconds)
    }

    /// `of 14 accepted`, `of 3, too few to tell`
    pub fn basis(self) -> String {
        if self.is_too_few {
            format!("of {}, {TOO_FEW}", self.findings)
        } else {
            format!("of {} accepted", self.findings)
        }
    }
}

impl Inquiry {
    /// `shop · last 30 days`
    pub fn title(&self) -> String {
        let name = self.repository.as_ref().map(|root| root.file_name().unwrap_or(root.as_os_str()).to_string_lossy());
        format!("{} · {}", name.as_deref().unwrap_or("every repository"), self.period)
    }
}

impl Figures {
    pub const LEGEND: [(&str, &str); 6] = [
        ("accepted", "Fixed, or queued by a person and not dismissed."),
        ("fixed", "Its fix was applied, or a review of the edited change no longer held it."),
        ("alone", "No other seat raised it, though one read the same files. Refuted and dismissed ones are left out."),
        ("wrong", "Refuted or dismissed. This rate and that of confirmed are of all that saved reviews raised."),
        ("rates", "Those of accepted and dismissed are of the findings that the checks left for a person."),
        ("cost", "A seat's is of its first passes and its checks. The panel's adds the roles. Chats are left out."),
    ];

    /// `42 reviews · 120 findings · $3.20`
    pub fn headline(&self) -> String {
        let total = &self.panel.total;
        let cost = total.spend.map(|spend| match spend.cost() {
            cost if cost == UNKNOWN => format!("cost {UNKNOWN}"),
            cost => cost,
        });
        let pulls = self.forge.as_ref().map(|forge| count(forge.pulls, "pull request"));
        let parts =
            [Some(count(total.reviews, "review")), pulls, Some(count(total.count(Count::Raised), "finding")), cost];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// What keeps the figures from being whole.
    pub fn warnings(&self) -> Vec<String> {
        let forge = self.forge.iter().flat_map(|forge| forge.notes.clone());
        self.skipped.iter().map(|why| format!("Skipped: {why}.")).chain(forge).collect()
    }

    pub fn notes(&self) -> Vec<String> {
        let (total, roles) = (&self.panel.total, self.roles);
        let raised = total.count(Count::Raised);
        let unpriced = total.spend.map_or(0, |spend| spend.unpriced_calls);
        let notes = [
            (!self.is_empty() && raised < ENOUGH_FOR_ADVICE).then(|| {
                let findings = count(raised, "finding");
                format!("{findings} so far. A rate needs {ENOUGH} behind it, and advice {ENOUGH_FOR_ADVICE}; fewer are {TOO_FEW}.")
            }),
            (unpriced > 0).then(|| {
                format!("No price is known for {}. The config can give a model its price.", count(unpriced, "call"))
            }),
            (self.missed > 0).then(|| format!("People added {} that the panel missed.", count(self.missed, "finding"))),
            self.forge.as_ref().map(|forge| {
                let added = format!("The threads of {} add {}", forge.project, count(forge.only_there, "finding"));
                format!("{added}. A thread does not tell what was refuted, or what a review cost.")
            }),
            (roles.tokens > 0).then(|| {
                let (cost, time, tokens) = (roles.cost(), roles.time(), tokens(roles.tokens));
                format!("The analyzer, verifier and summarizer took {time} and {tokens} tokens. Their cost is {cost}.")
            }),
        ];
        notes.into_iter().flatten().collect()
    }
}
