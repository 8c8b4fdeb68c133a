//! Finds what a model quotes. Models miscount lines, so a cited line only breaks ties.

use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};

use super::{Anchor, Claim, Report};
use crate::git::{Change, ChangedFile, DiffLine, LineKind, Side, Snapshot};

const EXCERPT_MARGIN: usize = 4;

pub struct Code<'a> {
    pub change: &'a Change,
    pub snapshot: &'a Snapshot,
}

impl Code<'_> {
    /// Finds the claim's quote, and mends its path if the model garbled it.
    pub fn anchor(&self, claim: &mut Claim) -> Option<Anchor> {
        claim.path = claim.path.as_deref().map(|path| self.real_path(path));
        let readings = readings(claim.quote.as_deref()?);
        let find_in = |lines: &[DiffLine]| readings.iter().find_map(|quote| best_match(lines, quote, claim.line));
        if let Some(anchor) = claim.path.as_deref().and_then(|path| find_in(&self.lines_of(path))) {
            return Some(anchor);
        }
        let holds_it =
            |file: &&ChangedFile| readings.iter().any(|quote| holds_whole_lines(diff_texts(file), quote).is_some());
        let [file] = self.change.reviewable().filter(holds_it).take(2).collect::<Vec<_>>()[..] else {
            return None;
        };
        let anchor = find_in(&self.lines_of(&file.path))?;
        claim.path = Some(file.path.clone());
        Some(anchor)
    }

    /// For a claim that names the wrong file, where there is no diff to search: the one of `paths` that has its quote.
    pub fn anchor_among(&self, claim: &mut Claim, paths: &[String]) -> Option<Anchor> {
        let readings = readings(claim.quote.as_deref()?);
        let holds_it = |path: &&String| {
            let text = self.snapshot.read(Side::New, path).unwrap_or_default();
            readings.iter().any(|quote| holds_whole_lines((1..).zip(text.lines()), quote).is_some())
        };
        let [path] = paths.iter().filter(holds_it).take(2).collect::<Vec<_>>()[..] else {
            return None;
        };
        claim.path = Some(path.clone());
        self.anchor(claim)
    }

    /// An earlier review's report, on the lines where its code is now. `None` if that has been edited away.
    pub fn find_again(&self, earlier: &Report) -> Option<Report> {
        let mut report = Report { carried: true, shard: None, ..earlier.clone() };
        report.anchor = self.anchor(&mut report.claim);
        // A quote that is now found only among the removed lines is gone too.
        let gist = |anchor: &Anchor| {
            let words = anchor.quoted_lines().flat_map(|line| line.text.split_whitespace());
            (anchor.side, words.map(String::from).collect::<Vec<_>>())
        };
        let was_renamed =
            |now: &String| self.change.file(now).map(ChangedFile::old_path) == earlier.claim.path.as_deref();
        let left = |then: &String| !self.snapshot.has(then);
        let is_same_file = report.claim.path == earlier.claim.path
            || report.claim.path.as_ref().is_some_and(was_renamed)
            || earlier.claim.path.as_ref().is_some_and(left);
        (is_same_file && report.anchor.as_ref().map(gist) == earlier.anchor.as_ref().map(gist)).then_some(report)
    }

    /// Where a check's quote stands, as `path:line`, if it is made of whole lines that say something.
    pub fn evidence(&self, path: Option<&str>, quote: &str) -> Option<String> {
        let readings = readings(quote);
        let find_in = |path: &str, lines: &[DiffLine]| {
            let texts = lines.iter().map(|line| (line.shown_number(), line.text.as_str()));
            Some(format!("{path}:{}", readings.iter().find_map(|quote| holds_whole_lines(texts.clone(), quote))?))
        };
        let named = path.map(|path| self.real_path(path)).and_then(|path| find_in(&path, &self.lines_of(&path)));
        let in_diff = || {
            self.change.files.iter().find_map(|file| {
                Some(format!(
                    "{}:{}",
                    file.path,
                    readings.iter().find_map(|quote| holds_whole_lines(diff_texts(file), quote))?
                ))
            })
        };
        named.or_else(in_diff).or_else(|| {
            let longest_word =
                readings.last()?.iter().flat_map(|line| line.split(' ')).max_by_key(|word| word.len())?;
            let word = regex::bytes::Regex::new(&regex::escape(longest_word)).ok()?;
            let mut found = None;
            self.snapshot.scan(
                self.snapshot.files().iter(),
                |bytes| word.is_match(bytes),
                |file, text| {
                    found = find_in(&file.path, &overlay(text, None));
                    if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
            found
        })
    }

    /// The lines within `margin` of an anchor.
    pub fn around(&self, path: &str, anchor: &Anchor, margin: usize) -> Vec<DiffLine> {
        let lines = self.lines_of(path);
        let first = lines.iter().position(|line| anchor.covers(line)).unwrap_or(0);
        let last = lines.iter().rposition(|line| anchor.covers(line)).unwrap_or(0);
        widen(&lines, first..last + 1, margin).to_vec()
    }

    /// The whole file, with its diff laid over it.
    pub fn lines_of(&self, path: &str) -> Vec<DiffLine> {
        overlay(&self.snapshot.read(Side::New, path).unwrap_or_default(), self.change.file(path))
    }

    /// Models write `./a.rs`, `b/a.rs`, `a.rs:41`, a file's old name and the end of its path.
    pub fn real_path(&self, written: &str) -> String {
        let path = written.trim_start_matches("./").trim_matches('/');
        if self.change.file(path).is_some() || self.snapshot.has(path) {
            return path.to_owned();
        }
        let is_place = |place: &str| place.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | ':'));
        let path = path.split_once(':').filter(|(_, place)| is_place(place)).map_or(path, |(path, _)| path);
        if self.change.file(path).is_some() {
            return path.to_owned();
        }
        let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
        let is_meant =
            |file: &&ChangedFile| file.old_path() == path || ends_with(&file.path, path) || ends_with(path, &file.path);
        match self.change.files.iter().filter(is_meant).take(2).collect::<Vec<_>>()[..] {
            [file] => file.path.clone(),
            _ => path.to_owned(),
        }
    }
}

fn diff_texts(file: &ChangedFile) -> impl Iterator<Item = (u32, &str)> {
    file.lines().map(|line| (line.shown_number(), line.text.as_str()))
}

fn overlay(text: &str, file: Option<&ChangedFile>) -> Vec<DiffLine> {
    let (mut lines, mut rest) = (Vec::new(), (1u32..).zip(text.lines()).peekable());
    let unchanged = |(new, text): (u32, &str), shift: u32| DiffLine {
        kind: LineKind::Context,
        old: new.wrapping_add(shift),
        new,
        text: text.to_owned(),
    };
    let mut shift = 0;
    for line in file.into_iter().flat_map(ChangedFile::lines) {
        lines.extend(
            std::iter::from_fn(|| rest.next_if(|(number, _)| *number < line.new)).map(|line| unchanged(line, shift)),
        );
        if line.kind != LineKind::Removed {
            rest.next();
        }
        let next = |side| u32::from(line.number(side).is_some());
        shift = line.old.wrapping_add(next(Side::Old)).wrapping_sub(line.new.wrapping_add(next(Side::New)));
        lines.push(line.clone());
    }
    lines.extend(rest.map(|line| unchanged(line, shift)));
    lines
}

fn squeeze(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The quote's lines as written, and again without Markdown's code marks and the numbers and signs of our listings.
fn readings(quote: &str) -> Vec<Vec<String>> {
    let lines_of = |quote: &str| {
        let is_gap = |line: &String| matches!(line.as_str(), "..." | "…" | "// ...");
        let lines = quote.lines().map(squeeze).filter(|line| !line.is_empty());
        lines.skip_while(is_gap).take_while(|line| !is_gap(line)).collect::<Vec<_>>()
    };
    let quote = quote.trim();
    let fenced = quote.strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    let code = fenced.map(|(_, code)| code).or_else(|| quote.strip_prefix('`')?.strip_suffix('`'));
    let (written, unmarked) = (lines_of(quote), lines_of(code.unwrap_or(quote)));
    let unnumbered = unmarked.iter().map(|line| match line.trim_start_matches(|c: char| c.is_ascii_digit()) {
        rest if rest.len() < line.len() => rest.trim_start().trim_start_matches([':', '|']).trim_start(),
        rest => rest,
    });
    let (removed, kept): (Vec<_>, Vec<_>) = unnumbered.partition(|line| line.starts_with('-'));
    let bare = (if kept.is_empty() { removed } else { kept }).into_iter();
    let bare = bare.map(|line| line.strip_prefix(['+', '-']).unwrap_or(line).trim_start().to_owned());
    let bare: Vec<_> = bare.filter(|line| !line.is_empty()).collect();
    let mut readings = vec![written, unmarked, bare];
    readings.dedup();
    readings.retain(|lines| !lines.is_empty());
    readings
}

/// A quote may start and end in mid-line.
fn best_match(lines: &[DiffLine], quote: &[String], cited: Option<u32>) -> Option<Anchor> {
    let squeezed: Vec<_> = lines.iter().map(|line| squeeze(&line.text)).collect();
    let mut matches = Vec::new();
    for side in [Side::New, Side::Old] {
        let rows: Vec<_> =
            (0..lines.len()).filter(|row| lines[*row].number(side).is_some() && !squeezed[*row].is_empty()).collect();
        for rows in rows.windows(quote.len()) {
            let fits = |(at, (row, quoted)): (usize, (&usize, &String))| match (at == 0, at + 1 == quote.len()) {
                (true, true) => squeezed[*row].contains(quoted),
                (true, false) => squeezed[*row].ends_with(quoted),
                (false, true) => squeezed[*row].starts_with(quoted),
                (false, false) => squeezed[*row] == *quoted,
            };
            let is_changed = rows.iter().any(|row| lines[*row].kind != LineKind::Context);
            if !rows.iter().zip(quote).enumerate().all(fits) || (side == Side::Old && !is_changed) {
                continue;
            }
            let (first, last) = (rows[0], rows[rows.len() - 1]);
            let (line, end_line) = (lines[first].number(side)?, lines[last].number(side)?);
            let distance =
                cited.map_or(u32::MAX, |cited| line.saturating_sub(cited).max(cited.saturating_sub(end_line)));
            let is_whole = rows.iter().zip(quote).all(|(row, quoted)| squeezed[*row] == *quoted);
            let is_new = side == Side::New;
            let rank = (
                distance == 0 && (is_new || is_whole),
                is_changed && is_new,
                is_changed,
                is_whole,
                Reverse(distance),
                is_new,
                Reverse(line),
            );
            matches.push((rank, side, line, end_line, first..last + 1));
        }
    }
    let (_, side, line, end_line, rows) = matches.into_iter().max_by_key(|found| found.0)?;
    Some(Anchor { side, line, end_line, excerpt: widen(lines, rows, EXCERPT_MARGIN).to_vec() })
}

pub fn widen(lines: &[DiffLine], rows: Range<usize>, margin: usize) -> &[DiffLine] {
    &lines[rows.start.saturating_sub(margin)..lines.len().min(rows.end + margin)]
}

/// The number of the quote's first line of substance, if the file has every such line whole.
fn holds_whole_lines<'a>(lines: impl Iterator<Item = (u32, &'a str)>, quote: &[String]) -> Option<u32> {
    let mut wanted: Vec<_> = quote.iter().filter(|line| !is_trivial(line)).map(|line| (line, None)).collect();
    for (number, text) in lines {
        for (line, found) in wanted.iter_mut().filter(|(_, found)| found.is_none()) {
            *found = text.split_whitespace().eq(line.split(' ')).then_some(number);
        }
    }
    wanted.iter().all(|(_, found)| found.is_some()).then(|| wanted.first()?.1).flatten()
}

/// A line such as `}` or `else {` can be quoted without having read anything.
fn is_trivial(line: &str) -> bool {
    const FILLER: &[&str] = &[
        "else", "end", "return", "break", "continue", "pass", "try", "finally", "done", "then", "esac", "default",
        "loop", "true", "false", "null", "nil", "None", "Ok",
    ];
    let words = line
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty() && !FILLER.contains(word));
    match words.collect::<Vec<_>>()[..] {
        [] => true,
        [word] => word.len() < 3 && !line.contains(' '),
        _ => false,
    }
}
