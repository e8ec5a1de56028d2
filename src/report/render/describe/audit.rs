//! A report of `audit` in words and tables.

use super::{line, mutants, row, table};
use crate::report::render::document::{Block, Text, Tone};
use crate::report::{Audit, AuditedLimit, AuditedProgram, AuditedPuzzle, Verdict};
use crate::text::{Name, counted};

pub(super) fn describe(audit: &Audit) -> Vec<Block> {
    let mut blocks: Vec<Block> = audit.puzzles.iter().flat_map(of_puzzle).collect();
    if !audit.programs.is_empty() {
        blocks.extend(of_programs(&audit.programs));
    }
    blocks.extend(audit.mutants.iter().flat_map(mutants::holes));
    blocks
}

fn of_puzzle(each: &AuditedPuzzle) -> Vec<Block> {
    let (files, cases) = (counted(each.files, "file"), counted(each.cases, "case"));
    let mut blocks = vec![Block::Heading(format!("audit of {}: {files}, {cases}", each.puzzle))];
    blocks.extend((!each.solvable_unknown && each.cases > 0).then(|| outcomes(each)));
    let survivors = || each.faults.iter().filter(|fault| fault.caught_by.is_none());
    blocks.extend(table(
        &["surviving fault", "a program that"],
        survivors().map(|fault| row![Text(fault.name.clone(), Tone::Bad), &fault.description]),
    ));
    let unreached = || each.limits.iter().filter(|limit| limit.reached < limit.limit);
    blocks.extend(table(
        &["limit never reached", ">the tests reach"],
        unreached().map(|limit| row![&limit.name, reach(limit)]),
    ));
    let caught = each
        .faults
        .iter()
        .filter_map(|fault| Some(row![&fault.name, &fault.description, fault.caught_by.as_ref()?]));
    let caught = table(&["fault", "a program that", "first caught by"], caught);
    blocks.extend(caught.map(|table| Block::Folded("faults caught".to_owned(), vec![table])));
    let (faults, limits) = (each.faults.len(), each.limits.len());
    let reached = limits - unreached().count();
    let score = match (faults, limits) {
        (0, 0) => return blocks,
        (0, _) => format!("Reached {reached} of {limits} limits and kinds of answer."),
        _ => format!(
            "Caught {} of {faults} faults, and reached {reached} of {limits} limits.",
            faults - survivors().count()
        ),
    };
    blocks.push(line(score, Tone::good_if(reached == limits && survivors().count() == 0)));
    blocks.extend(
        each.remedy.clone().map(|command| Block::Command("to write better tests", command)),
    );
    blocks
}

/// A limit of 1 is something that a test either has or lacks.
fn reach(limit: &AuditedLimit) -> String {
    if limit.limit == 1 { "-".to_owned() } else { format!("{} of {}", limit.reached, limit.limit) }
}

fn outcomes(each: &AuditedPuzzle) -> Block {
    let unsolvable = each.cases.saturating_sub(each.solvable);
    let (remark, tone) = match (each.solvable, unsolvable) {
        (0, _) => (" A program that always says there is no solution passes them all.", Tone::Bad),
        (_, 0) => (" Nothing tests the answer for no solution.", Tone::Bad),
        _ => ("", Tone::Plain),
    };
    line(format!("Outcomes: {} solvable, {unsolvable} unsolvable.{remark}", each.solvable), tone)
}

fn of_programs(programs: &[AuditedProgram]) -> Vec<Block> {
    let cells = |program: &AuditedProgram| {
        let verdict = Text(program.verdict.to_string(), Tone::good_if(program.caught_by.is_some()));
        row![&program.name, verdict, program.caught_by.as_deref().unwrap_or("no test")]
    };
    let titles = ["wrong program", "verdict", "first rejected by"];
    let mut blocks: Vec<Block> = table(&titles, programs.iter().map(cells)).into_iter().collect();
    let survivors: Vec<_> = programs.iter().filter(|program| program.caught_by.is_none()).collect();
    for program in &survivors {
        let why = match (program.verdict, &program.reason) {
            (Verdict::CompileError, Some(said)) => format!("it was never run, since {said}"),
            _ => "it passes every test".to_owned(),
        };
        blocks.push(line(format!("{} is not rejected: {why}", program.name.shown()), Tone::Bad));
    }
    let rejected = programs.len() - survivors.len();
    let all = counted(programs.len(), "wrong program");
    blocks
        .push(line(format!("Rejected {rejected} of {all}."), Tone::good_if(survivors.is_empty())));
    blocks
}
