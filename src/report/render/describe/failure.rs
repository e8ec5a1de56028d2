//! A shrunk failure in words and a picture.

use super::{evidence, line};
use crate::report::Failure;
use crate::report::render::document::{Block, Illustrate, Tone, grouped};

/// The name of a problem that is known only by its programs. Its sizes are in bytes.
const NO_PUZZLE: &str = "none";

pub(super) fn describe(puzzle: &str, failure: &Failure, illustrate: Illustrate) -> Vec<Block> {
    let Failure { verdict, solver, reason, .. } = failure;
    let place = if puzzle == NO_PUZZLE { String::new() } else { format!(" on {puzzle}") };
    let mut blocks = vec![line(format!("{verdict} from {solver}{place}: {reason}"), Tone::Bad)];
    if failure.minimal_cells < failure.original_cells {
        let before = grouped(failure.original_cells as u64);
        let after = grouped(failure.minimal_cells as u64);
        let unit = if puzzle == NO_PUZZLE { "bytes" } else { "cells" };
        blocks.push(line(format!("Shrunk from {before} {unit} to {after}."), Tone::Plain));
    }
    if failure.unconfirmed {
        let remark =
            "The expected answer is the reference's, and no second solver has confirmed it.";
        blocks.push(line(remark, Tone::Plain));
    }
    if !failure.evidence.input.is_empty() {
        blocks.extend(evidence(puzzle, &failure.evidence, illustrate));
    }
    for (label, text) in [("saved in", &failure.folder), ("replay", &failure.replay)] {
        if !text.is_empty() {
            blocks.push(Block::Command(label, text.clone()));
        }
    }
    blocks
}
