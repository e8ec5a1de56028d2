//! A report of `audit` in words and tables.

use super::{line, row, table};
use crate::report::Audit;
use crate::report::render::document::{Block, Text, Tone};
use crate::text::counted;

pub(super) fn describe(audit: &Audit) -> Vec<Block> {
    let mut blocks = Vec::new();
    for each in &audit.puzzles {
        blocks.push(Block::Heading(format!(
            "audit of {}: {}, {}",
            each.puzzle,
            counted(each.files, "file"),
            counted(each.cases, "puzzle")
        )));
        let unsolvable = each.cases.saturating_sub(each.solvable);
        let (remark, tone) = match (each.solvable, unsolvable) {
            (0, _) => {
                (" A program that always says there is no solution passes them all.", Tone::Bad)
            }
            (_, 0) => (" Nothing tests the answer for no solution.", Tone::Bad),
            _ => ("", Tone::Plain),
        };
        blocks.push(line(
            format!("Outcomes: {} solvable, {unsolvable} unsolvable.{remark}", each.solvable),
            tone,
        ));
        let survivors = || each.faults.iter().filter(|fault| fault.caught_by.is_none());
        blocks.extend(table(
            &["surviving fault", "a program that"],
            survivors().map(|fault| row![Text(fault.name.clone(), Tone::Bad), &fault.description]),
        ));
        let unreached = || each.limits.iter().filter(|limit| limit.reached < limit.limit);
        blocks.extend(table(
            &["limit never reached", ">reached", ">of"],
            unreached().map(|limit| row![&limit.name, limit.reached, limit.limit]),
        ));
        let caught = each.faults.iter().filter_map(|fault| {
            Some(row![&fault.name, &fault.description, fault.caught_by.as_ref()?])
        });
        blocks.push(Block::Folded(
            "faults caught".to_owned(),
            table(&["fault", "a program that", "first caught by"], caught).into_iter().collect(),
        ));
        let (faults, limits) = (each.faults.len(), each.limits.len());
        let score = format!(
            "Caught {} of {faults} faults, and reached {} of {limits} limits.",
            faults - survivors().count(),
            limits - unreached().count()
        );
        blocks.push(line(score, Tone::good_if(each.remedy.is_none())));
        blocks
            .extend(each.remedy.clone().map(|command| Block::Command("to close the gap", command)));
    }
    blocks
}
