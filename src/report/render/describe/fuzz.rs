//! A report of `fuzz` in words and tables.

use super::{aside, line, percent, row, table};
use crate::report::render::document::{Block, Text, Tone, grouped};
use crate::report::{Fuzz, FuzzFinding, FuzzedPuzzle};
use crate::text::{Name, counted};

pub(super) fn describe(fuzz: &Fuzz) -> Vec<Block> {
    let subject = fuzz.exec.as_ref().map(|exec| format!(" {}", exec.shown())).unwrap_or_default();
    let mut blocks = vec![Block::Heading(format!("fuzz{subject}, seed {}", fuzz.seed))];
    blocks.extend(totals(fuzz));
    for each in &fuzz.puzzles {
        blocks.extend(error_kinds(each));
        for found in &each.findings {
            blocks.extend(finding(&each.puzzle, found));
        }
        if each.saved_passed > 0 {
            let saved = counted(each.saved_passed, "saved finding");
            blocks.push(line(format!("The program now passes {saved}."), Tone::Good));
        }
    }
    if !fuzz.skipped.is_empty() {
        blocks.push(line(format!("Turned off: {}.", fuzz.skipped.join(", ")), Tone::Plain));
    }
    if all_findings(fuzz).any(is_on_damaged_file) {
        let advice = "A judge sends no damaged file. To leave those out, add --skip damage.";
        blocks.push(line(advice, Tone::Plain));
    }
    blocks
}

pub(super) fn all_findings(fuzz: &Fuzz) -> impl Iterator<Item = &FuzzFinding> {
    fuzz.puzzles.iter().flat_map(|puzzle| &puzzle.findings)
}

pub(super) fn is_on_damaged_file(found: &FuzzFinding) -> bool {
    found.form.as_deref() == Some("damaged")
}

fn totals(fuzz: &Fuzz) -> Option<Block> {
    const ERROR_KINDS: usize = 3;
    let mut titles = vec!["problem", ">inputs", ">refused as invalid", ">findings"];
    // Only our own parsers' errors can be told apart.
    let has_error_kinds = fuzz.exec.is_none();
    if has_error_kinds {
        titles.insert(ERROR_KINDS, ">error kinds");
    }
    let rows = fuzz.puzzles.iter().map(|each| {
        let count = each.findings.len();
        let findings = Text(count.to_string(), Tone::good_if(count == 0));
        let rejected = percent(each.rejected, each.inputs);
        let mut row = row![&each.puzzle, grouped(each.inputs), rejected, findings];
        if has_error_kinds {
            row.insert(ERROR_KINDS, Text::from(each.error_kinds.len()));
        }
        row
    });
    table(&titles, rows)
}

fn error_kinds(each: &FuzzedPuzzle) -> Option<Block> {
    let rows = each.error_kinds.iter().map(|(kind, &count)| row![grouped(count), kind]);
    let kinds = table(&[">times", "error"], rows)?;
    Some(Block::Folded(format!("error kinds reached in {}", each.puzzle), vec![kinds]))
}

fn title_of(kind: &str) -> &str {
    match kind {
        "answer" => "changed answer",
        "compile" => "compile error",
        "exception" => "uncaught exception or panic",
        "memory" => "out of memory",
        "refusal" => "valid file refused",
        "sanitizer" => "sanitizer report",
        "signal" => "crash",
        other => other,
    }
}

fn finding(puzzle: &str, found: &FuzzFinding) -> Vec<Block> {
    let FuzzFinding { reason, original_bytes, minimal_bytes, .. } = found;
    let title = match (&found.kind, &found.place) {
        (Some(kind), Some(place)) => format!("{} at {place}", title_of(kind)),
        (Some(kind), None) => title_of(kind).to_owned(),
        (None, _) => format!("{puzzle}, input {}", found.index),
    };
    let mut blocks = vec![Block::Heading(title), line(reason, Tone::Bad)];
    if found.kind.is_some() && found.form.is_none() {
        return blocks;
    }
    if found.was_saved {
        blocks.push(line("It failed on a saved input.", Tone::Plain));
    }
    if minimal_bytes < original_bytes {
        let before = counted(grouped(*original_bytes as u64), "byte");
        let after = grouped(*minimal_bytes as u64);
        blocks.push(aside(format!("Shrunk from {before} to {after}.")));
    }
    match found.input.is_empty() {
        true => blocks.push(line("The input is an empty file.", Tone::Plain)),
        false => blocks.push(Block::Listings(vec![("input, escaped", found.input.clone())])),
    }
    if let (Some(expected), Some(actual)) = (&found.expected, &found.actual) {
        let outputs =
            vec![("for the clean file", expected.clone()), ("for this one", actual.clone())];
        blocks.push(Block::Listings(outputs));
    }
    if !found.stderr.is_empty() {
        blocks.push(Block::Listings(vec![("stderr", found.stderr.clone())]));
    }
    for (label, text) in [("saved in", &found.folder), ("replay", &found.replay)] {
        blocks.extend((!text.is_empty()).then(|| Block::Command(label, text.clone())));
    }
    blocks
}
