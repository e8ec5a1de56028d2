//! Times solvers and outside programs side by side on one workload.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;

use super::campaign::{Campaign, Options, cases_per_file};
use super::judge::rule_on_run;
use super::lineup::{Entrant, solve_all};
use super::ruling::Solved;
use crate::exec::{Program, Timing};
use crate::grid::geometry::Size;
use crate::puzzle::Rules;
use crate::puzzle::reader::write_file;
use crate::report::BenchRow;
use crate::system::interrupt;
use crate::system::panics::catch;

/// A workload has about this many cells, in enough puzzles that no branch predictor learns them.
const WORKLOAD_CELLS: usize = 3_000_000;
const PUZZLES: std::ops::RangeInclusive<usize> = 2..=4096;
const ROUNDS: usize = 21;
/// After three rounds, a contender that has had this much time sits out the rest.
const TIME_EACH: Duration = Duration::from_millis(400);
/// Where a file holds one puzzle, a program gets this many of the workload's.
const LONE_FILES: usize = 16;
const MAX_PROGRAM_TIME: Duration = Duration::from_secs(60);
/// Two runs of the same code on a busy machine differ by up to this much.
const NOISE: f64 = 0.25;

pub(crate) struct Workload<P: Rules> {
    family: &'static str,
    size: Size,
    pub cases: Vec<P::Case>,
}

impl<P: Rules> Workload<P> {
    pub fn new(seed: u64, family: &'static str, size: Size) -> Result<Self> {
        let campaign = Campaign::<P>::new(&Options {
            seed,
            family: Some(family.to_owned()),
            size: Some(size),
            ..Options::default()
        })?;
        let count = (WORKLOAD_CELLS / size.area()).clamp(*PUZZLES.start(), *PUZZLES.end());
        // A search that fails at once would flatter nobody, so `random` keeps solvable cases only.
        let keep = |case: &P::Case| {
            family != P::FAMILIES[0].name || P::length(&P::solver().solve(case)).is_some()
        };
        let batch = |number: u64| -> Vec<P::Case> {
            (number * count as u64..(number + 1) * count as u64)
                .into_par_iter()
                .map(|index| campaign.case(index))
                .filter(keep)
                .collect()
        };
        Ok(Self { family, size, cases: (0..100).flat_map(batch).take(count).collect() })
    }
}

/// One pass over a workload gives its time and the puzzles solved, or what went wrong.
type Pass<'a> = Box<dyn FnMut() -> Result<Result<(Duration, usize), String>> + 'a>;

struct Contender<'a> {
    name: String,
    pass: Pass<'a>,
    nanoseconds: Vec<f64>,
    puzzles: usize,
    spent: Duration,
}

/// Verifies the solver's answers on its first pass, which is not timed.
fn solver_pass<'a, P: Rules>(entrant: &'a Entrant<P>, solved: &'a Solved<P>) -> Pass<'a> {
    let mut verified = None;
    let mut pass = move || -> Result<(Duration, usize), String> {
        let mut solver = match verified.take() {
            Some(solver) => solver,
            None => {
                let mut solver = (entrant.make)();
                for ((case, answer), best) in solved
                    .cases
                    .iter()
                    .zip(solve_all(&mut *solver, solved.cases))
                    .zip(&*solved.answers)
                {
                    P::check(case, &answer, best).map_err(|flaw| format!("WA: {}", flaw.reason))?;
                }
                solver
            }
        };
        let started = Instant::now();
        solved.cases.iter().for_each(|case| drop(black_box(solver.solve(black_box(case)))));
        let took = started.elapsed();
        verified = Some(solver);
        Ok((took, solved.cases.len()))
    };
    Box::new(move || Ok(catch(&mut pass).unwrap_or_else(|panic| Err(format!("RE: {panic}")))))
}

/// Times whole processes, and checks the output of every one.
fn program_pass<'a, P: Rules>(program: &'a Program, solved: &'a Solved<P>) -> Pass<'a> {
    let (per_file, files) =
        if cases_per_file::<P>() == 1 { (1, LONE_FILES) } else { (solved.cases.len(), 1) };
    Box::new(move || {
        let (mut took, mut puzzles) = (Duration::ZERO, 0);
        for (cases, answers) in
            solved.cases.chunks(per_file).zip(solved.answers.chunks(per_file)).take(files)
        {
            let time = program
                .limits
                .time
                .saturating_mul(cases.len() as u32)
                .min(MAX_PROGRAM_TIME)
                .max(program.limits.time);
            let Some(run) =
                program.run(&write_file::<P>(cases), Timing::Trial(time), &interrupt::requested)?
            else {
                break;
            };
            if let Err(objection) =
                rule_on_run(&Solved::<P>::with_answers(cases, answers), &run, program, false)
            {
                return Ok(Err(format!("{}: {}", objection.verdict, objection.reason)));
            }
            (took, puzzles) = (took + run.wall, puzzles + cases.len());
        }
        Ok(Ok((took, puzzles)))
    })
}

/// Gives a row for each contender that got every answer right, and a message for each other.
pub(crate) fn measure<P: Rules>(
    workload: &Workload<P>,
    entrants: &[Entrant<P>],
    programs: &[(String, Program)],
) -> Result<(Vec<BenchRow>, Vec<String>)> {
    let solved = Solved::<P>::new(&workload.cases);
    let solvers =
        entrants.iter().map(|entrant| (entrant.name.clone(), solver_pass(entrant, &solved)));
    let passes = solvers.chain(
        programs.iter().map(|(name, program)| (name.clone(), program_pass(program, &solved))),
    );
    let contender = |(name, pass)| Contender {
        name,
        pass,
        nanoseconds: Vec::new(),
        puzzles: 0,
        spent: Duration::ZERO,
    };
    let (mut contenders, mut failures): (Vec<Contender>, _) =
        (passes.map(contender).collect(), Vec::new());
    // Taking turns spreads the machine's moods over everyone alike.
    for round in 0..ROUNDS {
        for mut contender in std::mem::take(&mut contenders) {
            if interrupt::requested() {
                return Ok((Vec::new(), failures));
            }
            let has_had_enough = contender.spent > TIME_EACH * if round < 3 { 25 } else { 1 };
            match (!has_had_enough).then(&mut contender.pass).transpose()? {
                Some(Err(why)) => {
                    failures.push(format!(
                        "{} on {} {} {}: {why}",
                        contender.name,
                        P::NAME,
                        workload.family,
                        workload.size
                    ));
                    continue;
                }
                Some(Ok((took, puzzles))) => {
                    contender.nanoseconds.push(took.as_nanos() as f64 / puzzles.max(1) as f64);
                    (contender.spent, contender.puzzles) = (contender.spent + took, puzzles);
                }
                None => {}
            }
            contenders.push(contender);
        }
    }
    Ok((contenders.into_iter().map(|contender| row(workload, contender)).collect(), failures))
}

fn row<P: Rules>(workload: &Workload<P>, mut contender: Contender) -> BenchRow {
    contender.nanoseconds.sort_by(f64::total_cmp);
    let quartile =
        |which: usize| contender.nanoseconds[((contender.nanoseconds.len() - 1) * which + 1) / 4];
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    BenchRow {
        puzzle: P::NAME.to_owned(),
        family: workload.family.to_owned(),
        size: workload.size.longer_side(),
        rows: workload.size.rows,
        columns: workload.size.cols,
        median_ns: rounded(quartile(2)),
        fastest_ns: rounded(quartile(0)),
        spread: rounded((quartile(3) - quartile(1)) / quartile(2).max(1e-3)),
        puzzles: contender.puzzles,
        solver: contender.name,
        ..BenchRow::default()
    }
}

/// A row has regressed if even its fastest round is slower than the baseline by more than noise.
pub(crate) fn compare(rows: &mut [BenchRow], baseline: &[BenchRow]) {
    for row in rows {
        if let Some(old) =
            baseline.iter().find(|old| old.solver == row.solver && old.shares_workload(row))
        {
            row.baseline_ns = Some(old.median_ns);
            row.regressed = row.fastest_ns > old.median_ns * (1.0 + NOISE + old.spread.min(NOISE));
        }
    }
}
