//! A report of `fuzz` in words and tables.

use super::{line, percent, row, table};
use crate::report::Fuzz;
use crate::report::render::document::{Block, Text, Tone, grouped};
use crate::text::counted;

pub(super) fn describe(fuzz: &Fuzz) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(format!("fuzz, seed {}", fuzz.seed))];
    let rows = fuzz.puzzles.iter().map(|each| {
        let findings = Text(
            usize::from(each.finding.is_some()).to_string(),
            Tone::good_if(each.finding.is_none()),
        );
        row![
            &each.puzzle,
            grouped(each.inputs),
            percent(each.rejected, each.inputs),
            each.error_kinds.len(),
            findings
        ]
    });
    blocks.extend(table(&["puzzle", ">inputs", ">rejected", ">error kinds", ">findings"], rows));
    for each in &fuzz.puzzles {
        let kinds = table(
            &[">times", "error"],
            each.error_kinds.iter().map(|(kind, &count)| row![grouped(count), kind]),
        );
        blocks.push(Block::Folded(
            format!("error kinds reached in {}", each.puzzle),
            kinds.into_iter().collect(),
        ));
        if let Some(finding) = &each.finding {
            blocks.push(line(
                format!("{}, input {}: {}", each.puzzle, finding.index, finding.reason),
                Tone::Bad,
            ));
            blocks.push(Block::Listings(vec![("input, escaped", finding.input.clone())]));
            for (label, text) in [("saved in", &finding.folder), ("replay", &finding.replay)] {
                blocks.extend((!text.is_empty()).then(|| Block::Command(label, text.clone())));
            }
        }
    }
    blocks.push(line(
        format!(
            "{} in {}.",
            counted(fuzz.findings, "finding"),
            counted(grouped(fuzz.inputs), "input")
        ),
        Tone::good_if(fuzz.findings == 0),
    ));
    blocks
}
