//! The footer and the help overlay, both read off the key table.

use super::theme::Theme;
use super::wrap::{Row, Spans, fit, hang, width_of};
use crate::app::{App, Bound, Flash};

/// As many hints as fit. The last one leads to the rest, so it is the last to go.
pub fn hints(app: &App, width: usize, theme: &Theme) -> Spans {
    let spans = |(key, word): (&str, &str)| vec![theme.accent.on(key), theme.muted.on(format!(" {word}"))];
    let mut hints: Vec<_> = app.hints().into_iter().map(spans).collect();
    let gap = theme.muted.on(" · ");
    while hints.len() > 1 && width_of(&hints.join(&gap)) > width {
        hints.remove(hints.len() - 2);
    }
    hints.join(&gap)
}

pub fn footer(app: &App, width: usize, theme: &Theme) -> Row {
    Row::from(match &app.flash {
        Some(Flash::Done(receipt)) => vec![theme.good.on("✓ "), theme.text.on(receipt)],
        Some(Flash::Refused(reason)) => vec![theme.warning.bold().on("! "), theme.text.on(reason)],
        Some(Flash::Failed(reason)) => vec![theme.bad.on("✗ "), theme.text.on(reason)],
        None if app.overlay.is_some() => Vec::new(),
        None => hints(app, width, theme),
    })
}

/// The keys of this screen, or those of any screen that match every word of `query`.
pub fn help(app: &App, query: &str, width: usize, theme: &Theme) -> Vec<Row> {
    const KEY_COLUMN: usize = 21;
    let query = query.to_lowercase();
    let matches = |bound: &&Bound| {
        let text =
            format!("{} {} {} {}", bound.scope.title(), bound.name(), bound.labels().join(" "), bound.binding.help)
                .to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    };
    let listed: Vec<_> = match query.is_empty() {
        true => app.keymap.in_scopes(&app.screen_scopes()).collect(),
        false => app.keymap.all().iter().filter(matches).collect(),
    };
    let mut rows = Vec::new();
    for section in listed.chunk_by(|a, b| a.scope.title() == b.scope.title()) {
        rows.extend([Row::default(), theme.strong.on(section[0].scope.title()).into()]);
        for bound in section {
            let keys = fit(vec![theme.accent.on(bound.labels().join(", "))], KEY_COLUMN);
            rows.extend(hang(&keys, &[theme.text.on(bound.binding.help)], width));
        }
    }
    if rows.is_empty() { vec![theme.muted.on("No key matches.").into()] } else { rows.split_off(1) }
}
