//! A report of `stress` in words and tables.

use super::{evidence, line, percent, ratio, row, table};
use crate::report::render::document::{Block, Illustrate, Text, Tone, duration, grouped};
use crate::report::{Failure, Stress, StressedPuzzle, Verdict};
use crate::text::counted;

pub(super) fn describe(stress: &Stress, illustrate: Illustrate) -> Vec<Block> {
    let shard = stress
        .shard
        .map_or(String::new(), |shard| format!(", shard {}/{}", shard.index, shard.count));
    let subject = stress.exec.as_ref().map_or(String::new(), |exec| format!(" of {exec}"));
    let mut blocks = vec![Block::Heading(format!("stress{subject}, seed {}{shard}", stress.seed))];
    let reach = |each: &StressedPuzzle| {
        let failed = Text(
            usize::from(each.failure.is_some()).to_string(),
            Tone::good_if(each.failure.is_none()),
        );
        let rate = grouped((each.cases as f64 / each.seconds.max(1e-6)) as u64);
        let largest = if each.most_rows == 0 {
            "-".to_owned()
        } else {
            format!("{}x{}", each.most_rows, each.most_columns)
        };
        row![
            &each.puzzle,
            grouped(each.cases),
            percent(each.solvable, each.cases),
            failed,
            largest,
            grouped(each.longest_answer as u64),
            rate
        ]
    };
    let titles = [
        "puzzle",
        ">cases",
        ">solvable",
        ">disagreements",
        ">largest",
        ">longest answer",
        ">cases/s",
    ];
    blocks.extend(table(&titles, stress.puzzles.iter().map(reach)));
    let times = stress.puzzles.iter().flat_map(|each| {
        each.solvers.iter().map(move |time| {
            let mean = |total: u64, cases: u64| {
                if cases == 0 { "-".to_owned() } else { duration(total as f64 / cases as f64) }
            };
            let (all, full, slowest) = (
                mean(time.total_ns, each.cases),
                mean(time.judge_size_ns, each.judge_size_cases),
                &each.solvers[0],
            );
            let full_ratio = ratio(
                slowest.judge_size_ns as f64,
                if each.judge_size_cases == 0 { 0.0 } else { time.judge_size_ns as f64 },
            );
            row![
                &each.puzzle,
                &time.solver,
                all,
                ratio(slowest.total_ns as f64, time.total_ns as f64),
                full,
                full_ratio
            ]
        })
    });
    blocks.extend(table(
        &["puzzle", "solver", ">per case", ">speed-up", ">at judge size", ">speed-up"],
        times,
    ));
    for each in &stress.puzzles {
        blocks
            .extend(each.failure.iter().flat_map(|found| failure(&each.puzzle, found, illustrate)));
    }
    if stress.puzzles.iter().all(|each| each.failure.is_none()) {
        let cases = stress.puzzles.iter().fold(0, |sum: u64, each| sum.saturating_add(each.cases));
        blocks
            .push(line(format!("No failure in {}.", counted(grouped(cases), "case")), Tone::Good));
    }
    blocks
}

pub(super) fn failure(puzzle: &str, failure: &Failure, illustrate: Illustrate) -> Vec<Block> {
    let mut blocks = vec![line(
        format!("{} from {} on {puzzle}: {}", failure.verdict, failure.solver, failure.reason),
        Tone::Bad,
    )];
    if failure.verdict != Verdict::CompileError {
        if failure.minimal_cells < failure.original_cells {
            let [before, after] =
                [failure.original_cells, failure.minimal_cells].map(|cells| grouped(cells as u64));
            blocks.push(line(format!("Shrunk from {before} cells to {after}."), Tone::Plain));
        }
        blocks.extend(evidence(puzzle, &failure.evidence, illustrate));
        blocks.extend([
            Block::Command("saved in", failure.folder.clone()),
            Block::Command("replay", failure.replay.clone()),
        ]);
    }
    blocks
}
