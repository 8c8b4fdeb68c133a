//! The footer and the help overlay, both read off the key table.

use super::theme::Theme;
use super::wrap::{Row, Spans, fit, hang, width_of};
use crate::app::{Action, App, Flash, KEYS, Scope};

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
        None if app.overlay.is_some() => Vec::new(),
        None => hints(app, width, theme),
    })
}

/// The first key for an action, for text that points to it.
pub fn key_for(action: Action) -> &'static str {
    // The table ends with the scopes that apply most widely.
    let mut bindings = KEYS.iter().rev().flat_map(|(_, bindings)| *bindings);
    bindings.find(|binding| binding.action == action).map_or("", |binding| binding.keys[0])
}

pub fn help(app: &App, width: usize, theme: &Theme) -> Vec<Row> {
    const KEY_COLUMN: usize = 21;
    let mut rows = Vec::new();
    for section in app.screen_scopes().chunk_by(|a: &Scope, b| a.title() == b.title()) {
        rows.extend([Row::default(), theme.strong.on(section[0].title()).into()]);
        for binding in section.iter().flat_map(|scope| scope.bindings()) {
            let keys = fit(vec![theme.accent.on(binding.labels().join(", "))], KEY_COLUMN);
            rows.extend(hang(&keys, &[theme.text.on(binding.help)], width));
        }
    }
    rows.split_off(1)
}
