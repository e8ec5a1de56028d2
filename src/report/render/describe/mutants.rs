//! Holes and fixes in words and diffs.

use super::line;
use crate::report::render::document::{Block, Tone, grouped};
use crate::report::{ChangedLine, Failure, Hole, MutantResults};
use crate::text::{Name, counted};

/// A terminal has no room for more.
const MAX_HOLES_SHOWN: usize = 8;

fn diff(change: &ChangedLine, remark: &str) -> [Block; 2] {
    let indent = change.before.len() - change.before.trim_start().len();
    let unindented = |text: &str| text.get(indent..).unwrap_or(text).to_owned();
    [
        Block::Heading(format!("Line {}, {remark}", change.line)),
        Block::Diff { before: unindented(&change.before), after: unindented(&change.after) },
    ]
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
            let passed = |cases: u64| {
                format!("edited so, passed {} in a fresh search", counted(grouped(cases), "case"))
            };
            let mut blocks: Vec<Block> =
                fixes.iter().flat_map(|fix| diff(&fix.change, &passed(fix.cases))).collect();
            let remark =
                format!("A fix is a suggestion, and {} is unchanged.", failure.solver.shown());
            blocks.push(line(remark, Tone::Plain));
            blocks
        }
    }
}

fn hole(hole: &Hole) -> Vec<Block> {
    let mut blocks = Vec::from(diff(&hole.change, "edited so, is wrong and passes every test"));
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
