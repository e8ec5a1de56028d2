//! Times solvers and programs side by side on one workload, after checking their answers.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::workload::Workload;
use crate::exec::{Job, Program, Timing};
use crate::grid::order::sort_by_rank;
use crate::harness::jury::Jury;
use crate::problems::checker::TestText;
use crate::problems::file::{self, FileLimits, Origin};
use crate::problems::solver::{AnySolver, Role, SolverEntry, Timer};
use crate::puzzle::{Rejection, Verdict};
use crate::report::BenchRow;
use crate::system::interrupt::{self, Cancelled};
use crate::system::panics::catch;
use crate::system::watchdog::Heartbeat;

const ROUNDS: usize = 21;
/// After three rounds, a contender that has had this much time sits out the rest.
const TIME_EACH: Duration = Duration::from_millis(400);
/// The same within the first three rounds.
const TIME_EACH_AT_FIRST: Duration = Duration::from_secs(10);
/// A program gets at most this many files of a workload.
const MAX_FILES: usize = 16;
const MAX_PROGRAM_TIME: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct Contest {
    pub jury: Arc<Jury>,
    pub workload: Arc<Workload>,
    /// A heartbeat numbers the solvers as they are here.
    pub solvers: Vec<SolverEntry>,
    pub programs: Arc<Vec<Program>>,
}

#[derive(Default)]
pub(super) struct Measured {
    /// One for each contender that got every answer right.
    pub rows: Vec<BenchRow>,
    pub failures: Vec<String>,
}

enum Runner<'a> {
    Solver { number: usize, timer: Timer },
    Program(&'a Program),
}

struct Contender<'a> {
    name: &'a str,
    runner: Runner<'a>,
    /// Per case, for each round.
    nanoseconds: Vec<f64>,
    cases: usize,
    spent: Duration,
}

/// One of the files that programs are timed on.
struct Test {
    input: Vec<u8>,
    expected: Vec<u8>,
    cases: usize,
}

/// One pass over the workload.
enum Pass {
    Timed { took: Duration, cases: usize },
    Rejected(Rejection),
}

/// A heartbeat's number for a solver that only checks the others.
const CHECKING: usize = usize::MAX;

impl Contest {
    pub fn failure(&self, name: &str, rejection: &Rejection) -> String {
        let Workload { family, size, .. } = *self.workload;
        format!("{name} on {} {family} {size}: {rejection}", self.jury.problem.name())
    }

    pub fn measure(&self, heartbeat: &Heartbeat) -> Result<Measured> {
        let mut measured = Measured::default();
        let mut contenders = self.verified_solvers(heartbeat, &mut measured.failures);
        let tests = self.tests()?;
        for program in self.programs.iter() {
            contenders.push(Contender::new(&program.name, Runner::Program(program)));
        }
        // Interleave the contenders, so that drift affects all alike.
        for round in 0..ROUNDS {
            for mut contender in std::mem::take(&mut contenders) {
                if interrupt::requested() || heartbeat.is_abandoned() {
                    return Err(Cancelled.into());
                }
                let enough = if round < 3 { TIME_EACH_AT_FIRST } else { TIME_EACH };
                if contender.spent <= enough {
                    match self.pass(&mut contender.runner, &tests, heartbeat)? {
                        Pass::Timed { took, cases } => contender.record(took, cases),
                        Pass::Rejected(rejection) => {
                            measured.failures.push(self.failure(contender.name, &rejection));
                            continue;
                        }
                    }
                }
                contenders.push(contender);
            }
        }
        measured.rows = contenders.into_iter().map(|contender| self.row(contender)).collect();
        Ok(measured)
    }

    fn solve(
        &self,
        entry: &SolverEntry,
        number: usize,
        heartbeat: &Heartbeat,
    ) -> Result<Box<dyn AnySolver>, Rejection> {
        let cases = &self.workload.cases;
        let places: Vec<usize> = (0..cases.len()).collect();
        heartbeat.begin(number);
        let solved = catch(|| {
            let mut solver = entry.start();
            solver.solve_batch(cases, &places, heartbeat);
            solver
        });
        heartbeat.end();
        solved.map_err(|panic| Rejection::new(Verdict::RuntimeError, panic))
    }

    /// Every solver is checked against one that the fastest shares no search with. That one is in
    /// turn checked by the fastest and its other second opinions, whether or not they are timed.
    fn verified_solvers(
        &self,
        heartbeat: &Heartbeat,
        failures: &mut Vec<String>,
    ) -> Vec<Contender<'_>> {
        let problem = &self.jury.problem;
        let Some(fastest) = problem.solver_in_role(Role::Fastest) else { return Vec::new() };
        let mut checkers = problem.second_opinions(&fastest.label, self.workload.size);
        checkers.push(fastest);
        let mut entries: Vec<&SolverEntry> = checkers.clone();
        entries.extend(
            self.solvers
                .iter()
                .filter(|solver| checkers.iter().all(|other| other.label != solver.label)),
        );

        let mut solved: Vec<(usize, Box<dyn AnySolver>)> = Vec::new();
        for entry in entries {
            let number = self.solvers.iter().position(|solver| solver.label == entry.label);
            let number = number.unwrap_or(CHECKING);
            let verified = self.solve(entry, number, heartbeat).and_then(|solver| {
                let trusted = solved.first().map_or(&*solver, |(_, trusted)| &**trusted);
                match solver.first_flaw(&self.workload.cases, trusted) {
                    Some((_, flaw)) => Err(Rejection::new(Verdict::WrongAnswer, flaw.reason)),
                    None => Ok(solver),
                }
            });
            match verified {
                _ if heartbeat.is_abandoned() => return Vec::new(),
                Ok(solver) => solved.push((number, solver)),
                Err(rejection) => failures.push(self.failure(&entry.label, &rejection)),
            }
        }
        solved.retain(|(number, _)| *number != CHECKING);
        sort_by_rank(&mut solved, |(number, _)| *number);
        let contender = |(number, solver): (usize, Box<dyn AnySolver>)| {
            let timer = solver.into_timer(&self.workload.cases);
            Contender::new(&self.solvers[number].label, Runner::Solver { number, timer })
        };
        solved.into_iter().map(contender).collect()
    }

    /// As few files as the problem allows, so that starting a process counts for little.
    fn tests(&self) -> Result<Vec<Test>> {
        if self.programs.is_empty() {
            return Ok(Vec::new());
        }
        let problem = &*self.jury.problem;
        let mut limits = problem.file_limits();
        if limits.origin == Origin::Batching && problem.framing().holds_many() {
            limits = FileLimits::batches(usize::MAX, usize::MAX);
        }
        let mut cases = self.workload.cases.iter().cloned();
        let mut tests = Vec::new();
        for cases in file::in_files(problem, &mut cases, &limits).take(MAX_FILES) {
            let input = file::write(problem, &cases);
            let expected = self.jury.solve(&input)?.text;
            tests.push(Test { input, expected, cases: cases.len() });
        }
        Ok(tests)
    }

    fn pass(&self, runner: &mut Runner, tests: &[Test], heartbeat: &Heartbeat) -> Result<Pass> {
        match runner {
            Runner::Program(program) => self.program_pass(program, tests),
            Runner::Solver { number, timer } => {
                heartbeat.begin(*number);
                let timed = catch(|| timer(heartbeat));
                heartbeat.end();
                Ok(match timed {
                    Ok(took) => Pass::Timed { took, cases: self.workload.cases.len() },
                    Err(panic) => Pass::Rejected(Rejection::new(Verdict::RuntimeError, panic)),
                })
            }
        }
    }

    /// Times whole processes, and checks the output of every one.
    fn program_pass(&self, program: &Program, tests: &[Test]) -> Result<Pass> {
        let mut took = Duration::ZERO;
        for test in tests {
            let limit = program.limits.time;
            let time = limit.saturating_mul(test.cases as u32).min(MAX_PROGRAM_TIME).max(limit);
            let run =
                program.run(Job::new(&test.input, Timing::Trial(time), &interrupt::requested))?;
            let text = TestText { input: &test.input, expected: &test.expected };
            if let Some(rejection) =
                self.jury.compare_run(text, &run, program, &interrupt::requested)?
            {
                return Ok(Pass::Rejected(self.jury.confirm(
                    text,
                    rejection,
                    &interrupt::requested,
                )?));
            }
            took += run.wall;
        }
        Ok(Pass::Timed { took, cases: tests.iter().map(|test| test.cases).sum() })
    }

    fn row(&self, mut contender: Contender) -> BenchRow {
        contender.nanoseconds.sort_by(f64::total_cmp);
        let times = &contender.nanoseconds;
        let quartile = |which: usize| times[((times.len() - 1) * which + 1) / 4];
        let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
        let Workload { family, size, .. } = *self.workload;
        BenchRow {
            puzzle: self.jury.problem.name().to_owned(),
            family: family.to_owned(),
            size: size.longer_side(),
            rows: size.rows,
            columns: size.cols,
            median_ns: rounded(quartile(2)),
            fastest_ns: rounded(quartile(0)),
            spread: rounded((quartile(3) - quartile(1)) / quartile(2).max(1e-3)),
            puzzles: contender.cases,
            solver: contender.name.to_owned(),
            ..BenchRow::default()
        }
    }
}

impl<'a> Contender<'a> {
    fn new(name: &'a str, runner: Runner<'a>) -> Self {
        Self { name, runner, nanoseconds: Vec::new(), cases: 0, spent: Duration::ZERO }
    }

    fn record(&mut self, took: Duration, cases: usize) {
        self.nanoseconds.push(took.as_nanos() as f64 / cases.max(1) as f64);
        self.spent += took;
        self.cases = cases;
    }
}
