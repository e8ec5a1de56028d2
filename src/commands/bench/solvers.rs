//! Times solvers in this process on one workload, after the jury has checked their answers.

use std::time::Duration;

use anyhow::{Result, bail};

use super::allotment::Allotment;
use super::timings::{MAX_ROUNDS, Measured, Timings};
use crate::jury::{Check, Effort, Finding, Jury, Panel, SolverTimer, Test};
use crate::problem::solver::SolverEntry;
use crate::problem::{Case, JudgeError, largest_size};
use crate::system::budget::Share;

const FIRST_ROUNDS: usize = 3;
/// After the first rounds, a solver that has had this much time sits out the rest.
const TIME_EACH: Duration = Duration::from_millis(400);
/// The same holds within the first rounds.
const TIME_EACH_AT_FIRST: Duration = Duration::from_secs(10);

/// Leaves out each solver that fails, and starts again with the others.
pub(super) fn time_solvers(
    jury: &Jury,
    mut solvers: Vec<SolverEntry>,
    cases: &[Case],
    allotment: Allotment,
) -> Result<Measured> {
    let problem = &jury.problem;
    // The one that is trusted shares no search with the fastest. It is in turn checked by the
    // fastest and its other second opinions, whether or not they are timed.
    let mut checkers: Vec<SolverEntry> = Vec::new();
    if let Some(fastest) = problem.own_solver() {
        checkers.extend(
            problem
                .second_opinions(&fastest.label, largest_size(cases))
                .into_iter()
                .chain([fastest])
                .cloned(),
        );
    }
    let mut measured = Measured::default();
    while !solvers.is_empty() {
        let all =
            Panel::new(problem, [checkers.clone(), solvers.clone()].concat(), Vec::new()).into();
        let test = Test::generated(&[], cases, Check::Reference(None));
        let timed = match jury.evaluate(&all, test, Effort::Judge, allotment.stop)?.finding() {
            Some(finding) => Err(Box::new(finding)),
            None => {
                let (count, each) =
                    (cases.len(), Share::one_of(solvers.len()).of(allotment.left()));
                let panel = Panel::new(problem, solvers.clone(), Vec::new());
                panel.time(jury, cases, allotment.stop, move |timers| {
                    take_rounds(timers, count, each)
                })?
            }
        };
        let finding = match timed {
            Ok(timings) => return Ok(Measured { timings, ..measured }),
            Err(finding) => *finding,
        };
        let before = checkers.len() + solvers.len();
        checkers.retain(|solver| solver.label != finding.subject);
        solvers.retain(|solver| solver.label != finding.subject);
        if checkers.len() + solvers.len() == before {
            bail!(JudgeError::new(finding.rejection.reason));
        }
        measured.disqualify(&finding.subject, finding.rejection);
    }
    Ok(measured)
}

/// The solvers take turns, so that drift affects all alike. Each can afford about `affordable`.
fn take_rounds(
    mut timers: Vec<SolverTimer>,
    cases: usize,
    affordable: Duration,
) -> Result<Vec<Timings>, Box<Finding>> {
    let blank = |timer: &SolverTimer| {
        (Timings { solver: timer.label().to_owned(), cases, ..Timings::default() }, Duration::ZERO)
    };
    let mut all: Vec<(Timings, Duration)> = timers.iter().map(blank).collect();
    for round in 0..MAX_ROUNDS {
        let enough = match round < FIRST_ROUNDS {
            true => TIME_EACH_AT_FIRST.min(affordable * FIRST_ROUNDS as u32),
            false => TIME_EACH.min(affordable),
        };
        for (timer, (timings, spent)) in
            timers.iter_mut().zip(&mut all).filter(|(_, (_, spent))| *spent <= enough)
        {
            let (took, cpu) = timer.pass()?;
            timings.nanoseconds.push(timings.per_case(took));
            timings.cpu_nanoseconds.extend(cpu.map(|cpu| timings.per_case(cpu)));
            *spent += took;
        }
    }
    Ok(all.into_iter().map(|(timings, _)| timings).collect())
}
