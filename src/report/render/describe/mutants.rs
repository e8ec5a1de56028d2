//! Holes and fixes in words and diffs.

use super::line;
use crate::report::render::document::{Block, Tone, grouped};
use crate::report::{ChangedLine, Failure, Fix, Hole, MutantResults};
use crate::text::{Name, counted};

/// A terminal has no room for more.
const MAX_HOLES_SHOWN: usize = 8;

fn diff(first: &ChangedLine, others: &[ChangedLine], remark: &str) -> Vec<Block> {
    let all = || [first].into_iter().chain(others);
    let texts =
        all().flat_map(|change| [&change.before, &change.after]).filter(|text| !text.is_empty());
    let indent = texts.map(|text| text.len() - text.trim_start().len()).min().unwrap_or(0);
    let unindented = |text: &str| text.get(indent..).unwrap_or(text).to_owned();
    let numbers: Vec<String> = all().map(|change| change.line.to_string()).collect();
    let noun = if others.is_empty() { "Line" } else { "Lines" };
    let sides = all().map(|change| Block::Diff {
        before: unindented(&change.before),
        after: unindented(&change.after),
    });
    [Block::Heading(format!("{noun} {}, {remark}", numbers.join(", ")))]
        .into_iter()
        .chain(sides)
        .collect()
}

fn fix(fix: &Fix) -> Vec<Block> {
    let how = if fix.change.after.is_empty() { "deleted" } else { "edited so" };
    let remark = format!("{how}, passed {} in a fresh search", counted(grouped(fix.cases), "case"));
    let mut blocks = diff(&fix.change, &fix.other_lines, &remark);
    let caveat = "This cures the wrong answers, but the program still exceeds a limit.";
    blocks.extend(fix.still_exceeds_limit.then(|| line(caveat, Tone::Bad)));
    blocks
}

pub(super) fn fixes(failure: &Failure) -> Vec<Block> {
    let tried = counted(failure.edits_tried, "small edit");
    match failure.fixes.as_deref() {
        None if failure.editable => {
            vec![line("Add --fix to look for a small edit that cures it.", Tone::Plain)]
        }
        None => Vec::new(),
        Some([]) if failure.edits_tried == 0 => {
            vec![line("No edit could be tried, so there may still be a fix.", Tone::Plain)]
        }
        Some([]) => vec![line(
            format!("No fix was found among the {tried} that could be tried."),
            Tone::Plain,
        )],
        Some(fixes) => {
            let mut blocks: Vec<Block> = fixes.iter().flat_map(fix).collect();
            let remark =
                format!("A fix is a suggestion, and {} is unchanged.", failure.solver.shown());
            blocks.push(line(remark, Tone::Plain));
            blocks
        }
    }
}

fn hole(hole: &Hole) -> Vec<Block> {
    let mut blocks = diff(&hole.change, &[], "edited so, is wrong and passes every test");
    blocks.push(line(format!("{}: {}", hole.verdict, hole.reason), Tone::Bad));
    blocks.push(Block::Listings(vec![("input", hole.input.clone())]));
    blocks
}

pub(super) fn holes(mutants: &MutantResults) -> Vec<Block> {
    let MutantResults { source, tried, killed, holes, undecided, .. } = mutants;
    if *tried == 0 {
        return Vec::new();
    }
    let (shown, rest) = holes.split_at(holes.len().min(MAX_HOLES_SHOWN));
    let mut blocks: Vec<Block> = shown.iter().flat_map(hole).collect();
    let mut found = match holes.len() {
        0 if *undecided > 0 => "The search for holes was cut short".to_owned(),
        0 => "No hole was found".to_owned(),
        count => format!("Found {}", counted(count, "hole")),
    };
    if !rest.is_empty() {
        blocks.push(Block::Folded("more holes".to_owned(), rest.iter().flat_map(hole).collect()));
        found += " (--json and --html have them all)";
    }
    let harmless = tried.saturating_sub(killed + holes.len());
    let text = format!(
        "{found}. The tests reject {killed} of {} of {}, and {harmless} passed every input that was tried.",
        counted(tried, "mutant"),
        source.shown(),
    );
    blocks.push(line(text, Tone::good_if(holes.is_empty() && *undecided == 0)));
    blocks
}
