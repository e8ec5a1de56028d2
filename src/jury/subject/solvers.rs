//! Cross-checks and times solvers in this process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result};

use super::{BatchResult, Care, Outcome, Subject, Watch};
use crate::jury::counterexample::Counterexample;
use crate::problem::file::{FileLimits, Written};
use crate::problem::reader::Found;
use crate::problem::solver::{AnySolver, Author, Role, SolverEntry};
use crate::problem::{Case, Problem, Rejection, Verdict};
use crate::report::SolverTime;
use crate::system::interrupt::StopToken;
use crate::system::panics::catch;
use crate::system::watchdog::{Heartbeat, Watched, watch};
use crate::text::Input;

/// Few enough to stay in cache, and enough to time.
const BATCH_CASES: usize = 256;
/// A kernel that was not asked for gets one case in this many, so that it costs little. The number
/// is prime, so that it falls in step with no pattern in the mix of cases.
const SPOT_CHECK_EVERY: usize = 61;

pub(crate) struct SolverSubject {
    panel: Arc<Panel>,
    /// How long a solver may stay on one case.
    patience: Duration,
    /// A thread that hangs keeps its core, so shrinking stops at the first.
    has_hung: AtomicBool,
}

struct Panel {
    problem: Arc<dyn Problem>,
    /// The one that is trusted comes first, and those that only get spot checks last.
    solvers: Vec<SolverEntry>,
    /// How many of them get every case, and a row in the table.
    timed: usize,
}

/// How many of a batch's cases the kernels that were not asked for get.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SpotChecks {
    Few,
    All,
}

/// What the solvers agree on.
struct Agreement {
    lengths: Vec<Option<usize>>,
    times: Vec<SolverTime>,
}

impl SolverSubject {
    /// Checks the `chosen` solvers against the reference, and the `spot_checked` ones on a few cases.
    pub fn new(
        problem: &Arc<dyn Problem>,
        chosen: Vec<SolverEntry>,
        spot_checked: Vec<SolverEntry>,
        patience: Duration,
    ) -> Result<Self> {
        let trusted =
            problem.solver_in_role(Role::Reference).or(problem.solver_in_role(Role::Fastest));
        let advice = || format!("{} has no solver of its own to test; give --exec", problem.name());
        let trusted = trusted.with_context(advice)?;
        let mut solvers = vec![trusted.clone()];
        solvers.extend(chosen.into_iter().filter(|solver| solver.label != trusted.label));
        let timed = solvers.len();
        solvers.extend(spot_checked);
        let panel = Arc::new(Panel { problem: Arc::clone(problem), solvers, timed });
        Ok(Self { panel, patience, has_hung: AtomicBool::new(false) })
    }
}

impl Panel {
    /// Reads each case back from its text, which must give the very same case.
    fn read_back(
        &self,
        cases: &[Case],
        written: &Written,
    ) -> Result<(), (usize, Box<Counterexample>)> {
        let mut parser = None;
        for (place, case) in cases.iter().enumerate() {
            // Fast paths look ahead, so a case has the next ones after it wherever a file could.
            let end = if self.problem.framing().holds_many() { cases.len() } else { place + 1 };
            let read = catch(|| {
                let parser = parser.get_or_insert_with(|| self.solvers[0].start());
                let found = parser.read(&mut Input::from_text(written.text(place..end)));
                found.map(|found| found == Found::Case && parser.has_read(case))
            });
            let reason = match read {
                Ok(Ok(true)) => continue,
                Ok(Ok(false)) => "the case reads back as another".to_owned(),
                Ok(Err(error)) => format!("the case does not read back: {}", error.message()),
                Err(panic) => panic,
            };
            let rejection = Rejection::judge_error(reason);
            let found = Counterexample::new(&cases[place..=place], "writer and parser", rejection);
            return Err((place, Box::new(found)));
        }
        Ok(())
    }

    fn cross_check(
        &self,
        cases: &[Case],
        spot_checks: SpotChecks,
        heartbeat: &Heartbeat,
    ) -> Result<Agreement, Box<Counterexample>> {
        let mut trusted: Option<Box<dyn AnySolver>> = None;
        let mut times = Vec::new();
        for (number, entry) in self.solvers.iter().enumerate() {
            let is_timed = number < self.timed;
            let step =
                if is_timed || spot_checks == SpotChecks::All { 1 } else { SPOT_CHECK_EVERY };
            let places = (0..cases.len()).rev().step_by(step).rev();
            let places: Vec<usize> =
                places.filter(|&place| entry.supports(cases[place].size())).collect();
            heartbeat.begin(number);
            let solved = self.solve(entry, cases, &places, heartbeat);
            heartbeat.end();
            if heartbeat.is_abandoned() {
                return Ok(Agreement { lengths: Vec::new(), times: Vec::new() });
            }
            let (solver, time) = solved.map_err(|(place, panic)| {
                let rejection = Rejection::new(Verdict::RuntimeError, panic);
                self.counterexample(&cases[..=place], entry, rejection, None, trusted.as_deref())
            })?;
            self.check(entry, cases, &*solver, trusted.as_deref())?;
            times.extend(is_timed.then_some(time));
            trusted.get_or_insert(solver);
        }
        Ok(Agreement { lengths: trusted.map(|solver| solver.lengths()).unwrap_or_default(), times })
    }

    /// The error is a panic, with the place of its case.
    fn solve(
        &self,
        entry: &SolverEntry,
        cases: &[Case],
        places: &[usize],
        heartbeat: &Heartbeat,
    ) -> Result<(Box<dyn AnySolver>, SolverTime), (usize, String)> {
        let is_full_size = |place: &usize| Some(cases[*place].size()) == self.problem.largest();
        let (full_size, others) =
            places.split_at(places.iter().take_while(|place| is_full_size(place)).count());
        let solved = catch(|| {
            // A new solver for each batch, so that a leak shows the same on any thread.
            let mut solver = entry.start();
            let judge_size_ns = solver.solve_batch(cases, full_size, heartbeat).as_nanos() as u64;
            let other_ns = solver.solve_batch(cases, others, heartbeat).as_nanos() as u64;
            let total_ns = judge_size_ns + other_ns;
            (solver, SolverTime { solver: entry.label.clone(), total_ns, judge_size_ns })
        });
        solved.map_err(|panic| (heartbeat.place().map_or(0, |place| place.case), panic))
    }

    /// Sends the answers through the writer and the checker, unless they are the trusted ones.
    fn check(
        &self,
        entry: &SolverEntry,
        cases: &[Case],
        solver: &dyn AnySolver,
        trusted: Option<&dyn AnySolver>,
    ) -> Result<(), Box<Counterexample>> {
        let difference = trusted.map(|trusted| solver.first_difference(trusted));
        if difference == Some(None) {
            return Ok(());
        }
        let best = trusted.unwrap_or(solver);
        let (place, culprit, rejection) =
            match (solver.first_flaw(cases, best), difference.flatten()) {
                (Some((place, flaw)), _) if flaw.refutes_best => {
                    (place, &self.solvers[0], Rejection::judge_error(flaw.reason))
                }
                (Some((place, flaw)), _) => {
                    (place, entry, Rejection::new(Verdict::WrongAnswer, flaw.reason))
                }
                (None, Some(place)) if entry.author == Author::Mazebench => {
                    let reason = "the answer is right, but not the one that the reference prefers";
                    (place, entry, Rejection::new(Verdict::WrongAnswer, reason))
                }
                (None, _) => return Ok(()),
            };
        Err(self.counterexample(&cases[..=place], culprit, rejection, Some(solver), Some(best)))
    }

    fn counterexample(
        &self,
        cases: &[Case],
        entry: &SolverEntry,
        rejection: Rejection,
        solver: Option<&dyn AnySolver>,
        trusted: Option<&dyn AnySolver>,
    ) -> Box<Counterexample> {
        let text = |solver: &dyn AnySolver| {
            let mut text = Vec::new();
            solver.write_answers(cases, cases.len(), &mut text);
            text
        };
        Box::new(Counterexample {
            expected: trusted.map(text),
            output: solver.map(text).unwrap_or_default(),
            ..Counterexample::new(cases, &entry.label, rejection)
        })
    }

    fn try_file(&self, cases: &[Case], heartbeat: &Heartbeat) -> Option<Counterexample> {
        if let Err((_, found)) = self.read_back(cases, &Written::new(&*self.problem, cases)) {
            return Some(*found);
        }
        self.cross_check(cases, SpotChecks::All, heartbeat).err().map(|found| *found)
    }
}

impl Subject for SolverSubject {
    fn name(&self, solver: usize) -> &str {
        &self.panel.solvers[solver].label
    }

    fn batch_limits(&self) -> FileLimits {
        FileLimits::USUAL.with_at_most(BATCH_CASES)
    }

    fn puts_full_size_first(&self) -> bool {
        true
    }

    fn examine(&self, cases: &[Case], written: &Written, watch: &Watch) -> Result<BatchResult> {
        if let Err((place, found)) = self.panel.read_back(cases, written) {
            return Ok(BatchResult { failure: Some((place, *found)), ..BatchResult::default() });
        }
        Ok(match self.panel.cross_check(cases, SpotChecks::Few, watch.heartbeat) {
            Ok(Agreement { lengths, times }) => {
                let outcomes =
                    lengths.into_iter().map(|length| Outcome::Checked { length }).collect();
                BatchResult { outcomes, times, ..BatchResult::default() }
            }
            Err(found) => BatchResult { failure: Some((0, *found)), ..BatchResult::default() },
        })
    }

    fn retry(
        &self,
        cases: &[Case],
        _: &Counterexample,
        care: Care,
        stop: StopToken,
    ) -> Result<Option<Counterexample>> {
        if care == Care::Quick && self.has_hung.load(Relaxed) {
            return Ok(None);
        }
        let panel = Arc::clone(&self.panel);
        let cases = cases.to_vec();
        match watch(self.patience, stop, move |heartbeat| panel.try_file(&cases, heartbeat))? {
            Watched::Done(found) => Ok(found),
            Watched::Hung(_) => {
                self.has_hung.store(true, Relaxed);
                Ok(None)
            }
        }
    }
}
