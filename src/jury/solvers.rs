//! Cross-checks and times solvers in this process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;

use super::{
    Answers, Check, Effort, Evaluation, Expected, Finding, Jury, Outcome, Subject, Test, Unchecked,
    Watch, timeouts,
};
use crate::problem::file::{self, FileLimits, Written};
use crate::problem::reader::Found;
use crate::problem::solver::{AnySolver, Author, SolverEntry, Timer};
use crate::problem::{Case, JudgeError, Problem, Rejection, Verdict, largest_size};
use crate::report::SolverTime;
use crate::system::clock::thread_cpu_time;
use crate::system::interrupt::StopToken;
use crate::system::panics::catch;
use crate::system::watchdog::{self, Heartbeat, Place, Watched};
use crate::text::Input;

/// So many cases at a time are few enough to stay in cache, and enough to time.
const CASES_AT_A_TIME: usize = 256;
/// A kernel that was not asked for gets one case in this many, so that it costs little. The number
/// is prime, so that it falls in step with no pattern in the mix of cases.
const SPOT_CHECK_EVERY: usize = 61;

/// Solvers that are checked against the first of them.
pub(crate) struct Panel {
    problem: Arc<dyn Problem>,
    /// The one that is trusted comes first, and those that only get spot checks last.
    solvers: Vec<SolverEntry>,
    /// So many of them get every case, and a row in the table.
    timed: usize,
    /// A thread that hangs keeps its core, so screening stops at the first.
    has_hung: AtomicBool,
}

/// Says how many of the cases the kernels that were not asked for get.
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

impl From<Panel> for Subject {
    fn from(panel: Panel) -> Self {
        Self::Solvers(Arc::new(panel))
    }
}

impl Panel {
    /// Checks `solvers` against the first of them, and the `spot_checked` ones on a few cases.
    pub fn new(
        problem: &Arc<dyn Problem>,
        solvers: Vec<SolverEntry>,
        spot_checked: Vec<SolverEntry>,
    ) -> Self {
        let mut distinct: Vec<SolverEntry> = Vec::new();
        for solver in solvers {
            if distinct.iter().all(|earlier| earlier.label != solver.label) {
                distinct.push(solver);
            }
        }
        let timed = distinct.len();
        distinct.extend(spot_checked);
        Self { problem: Arc::clone(problem), solvers: distinct, timed, has_hung: false.into() }
    }

    /// Solvers take many cases at a time, even where a file holds one.
    pub fn file_limits(&self) -> FileLimits {
        FileLimits::USUAL.with_at_most(CASES_AT_A_TIME)
    }

    /// Makes the finding of a solver that has stayed at `place` among `cases` for all of `patience`.
    pub fn hang_at(&self, place: Place, cases: &[Case], patience: Duration) -> Option<Finding> {
        self.has_hung.store(true, Relaxed);
        let rejection =
            Rejection::new(Verdict::TimeLimit, format!("it gave no answer in {patience:.1?}"));
        let name = &self.solvers.get(place.solver)?.label;
        let mut finding = self.finding(cases.get(place.case..=place.case)?, name, rejection);
        finding.is_hung = true;
        Some(finding)
    }

    pub(super) fn cross_check(
        self: &Arc<Self>,
        jury: &Jury,
        test: Test,
        effort: Effort,
        watch: Watch,
    ) -> Result<Evaluation> {
        let agreement = match (watch.heartbeat, test.written) {
            (Some(heartbeat), Some(written)) => {
                self.agreement(test.cases, written, SpotChecks::Few, heartbeat)
            }
            _ if !effort.confirms() && self.has_hung.load(Relaxed) => {
                return Ok(Evaluation::of(Outcome::Unchecked(Unchecked::NoAnswer)));
            }
            _ => self.watched(jury, test.cases, watch.stop, |panel, cases, heartbeat| {
                panel.agreement(
                    cases,
                    &Written::new(&*panel.problem, cases),
                    SpotChecks::All,
                    heartbeat,
                )
            })?,
        };
        Ok(match agreement {
            Ok(Agreement { lengths, times }) => Evaluation {
                expected: Expected::Known(Answers { lengths, ..Answers::default() }),
                solver_times: times,
                ..Evaluation::of(Outcome::Pass)
            },
            Err(finding) => Evaluation::of((*finding).into()),
        })
    }

    /// Hands `rounds` a timer for each solver. The inner error is a solver's panic or hang.
    pub fn time<T: Send + 'static>(
        self,
        jury: &Jury,
        cases: &[Case],
        stop: StopToken,
        rounds: impl FnOnce(Vec<SolverTimer>) -> Result<T, Box<Finding>> + Send + 'static,
    ) -> Result<Result<T, Box<Finding>>> {
        Arc::new(self).watched(jury, cases, stop, |panel, cases, heartbeat| {
            let timer = |(number, entry): (usize, &SolverEntry)| SolverTimer {
                panel,
                heartbeat,
                number,
                timer: entry.start().into_timer(cases),
            };
            rounds(panel.solvers.iter().enumerate().map(timer).collect())
        })
    }

    /// Does `work` on a thread of its own, which is left behind if a solver hangs.
    fn watched<T: Send + 'static>(
        self: &Arc<Self>,
        jury: &Jury,
        cases: &[Case],
        stop: StopToken,
        work: impl FnOnce(&Self, &[Case], &Heartbeat) -> Result<T, Box<Finding>> + Send + 'static,
    ) -> Result<Result<T, Box<Finding>>> {
        let patience = timeouts::of_solver(jury, largest_size(cases));
        let (panel, theirs) = (Arc::clone(self), cases.to_vec());
        Ok(
            match watchdog::watch(patience, stop, move |heartbeat| {
                work(&panel, &theirs, heartbeat)
            })? {
                Watched::Done(result) => result,
                Watched::Hung(place) => {
                    let finding = self.hang_at(place, cases, patience);
                    Err(Box::new(
                        finding.ok_or_else(|| JudgeError::new("a solver hung outside any case"))?,
                    ))
                }
            },
        )
    }

    fn finding(&self, cases: &[Case], solver: &str, rejection: Rejection) -> Finding {
        let input = file::write(&*self.problem, cases);
        Finding::new(Test::generated(&input, cases, Check::Ending), solver, rejection)
    }

    /// Reads each case back from its text, which must give the very same case.
    fn read_back(&self, cases: &[Case], written: &Written) -> Result<(), Box<Finding>> {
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
            let rejection = JudgeError::new(reason).into();
            return Err(Box::new(self.finding(&cases[..=place], "writer and parser", rejection)));
        }
        Ok(())
    }

    fn agreement(
        &self,
        cases: &[Case],
        written: &Written,
        spot_checks: SpotChecks,
        heartbeat: &Heartbeat,
    ) -> Result<Agreement, Box<Finding>> {
        self.read_back(cases, written)?;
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
                self.with_outputs(&cases[..=place], entry, rejection, None, trusted.as_deref())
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
            // A new solver each time, so that a leak shows the same on any thread.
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
    ) -> Result<(), Box<Finding>> {
        let difference = trusted.map(|trusted| solver.first_difference(trusted));
        if difference == Some(None) {
            return Ok(());
        }
        let best = trusted.unwrap_or(solver);
        let (place, culprit, rejection) =
            match (solver.first_flaw(cases, best), difference.flatten()) {
                (Some((place, flaw)), _) if flaw.refutes_best => {
                    (place, &self.solvers[0], JudgeError::new(flaw.reason).into())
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
        Err(self.with_outputs(&cases[..=place], culprit, rejection, Some(solver), Some(best)))
    }

    fn with_outputs(
        &self,
        cases: &[Case],
        entry: &SolverEntry,
        rejection: Rejection,
        solver: Option<&dyn AnySolver>,
        trusted: Option<&dyn AnySolver>,
    ) -> Box<Finding> {
        let text = |solver: &dyn AnySolver| {
            let mut text = Vec::new();
            solver.write_answers(cases, cases.len(), &mut text);
            text
        };
        let mut finding = self.finding(cases, &entry.label, rejection);
        (finding.expected, finding.output) =
            (trusted.map(text), solver.map(text).unwrap_or_default());
        Box::new(finding)
    }
}

/// Times one solver's passes over a workload.
pub(crate) struct SolverTimer<'a> {
    panel: &'a Panel,
    heartbeat: &'a Heartbeat,
    number: usize,
    timer: Timer,
}

impl SolverTimer<'_> {
    pub fn label(&self) -> &str {
        &self.panel.solvers[self.number].label
    }

    /// Gives the time of one pass, and its CPU time if that is known. The error is a panic.
    pub fn pass(&mut self) -> Result<(Duration, Option<Duration>), Box<Finding>> {
        self.heartbeat.begin(self.number);
        let cpu_before = thread_cpu_time();
        let timed = catch(|| (self.timer)(self.heartbeat));
        let cpu = thread_cpu_time().zip(cpu_before).map(|(after, before)| after - before);
        self.heartbeat.end();
        let crash = |panic| {
            self.panel.finding(&[], self.label(), Rejection::new(Verdict::RuntimeError, panic))
        };
        Ok((timed.map_err(crash)?, cpu))
    }
}
