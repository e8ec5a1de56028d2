//! Times solvers in this process on one workload, after checking their answers.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::budget::Share;
use super::timings::{MAX_ROUNDS, Measured, Timings};
use crate::grid::geometry::Size;
use crate::jury::Jury;
use crate::problem::solver::{AnySolver, Role, SolverEntry, Timer};
use crate::problem::{Case, Rejection, Verdict};
use crate::system::clock::thread_cpu_time;
use crate::system::interrupt::Cancelled;
use crate::system::panics::catch;
use crate::system::watchdog::Heartbeat;

const FIRST_ROUNDS: usize = 3;
/// After the first rounds, a solver that has had this much time sits out the rest.
const TIME_EACH: Duration = Duration::from_millis(400);
/// The same within the first rounds.
const TIME_EACH_AT_FIRST: Duration = Duration::from_secs(10);
/// A heartbeat's number for a solver that only checks the others.
const CHECKING: usize = usize::MAX;

#[derive(Clone)]
pub(super) struct Contest {
    pub jury: Arc<Jury>,
    pub cases: Arc<[Case]>,
    /// That of the largest case.
    pub size: Size,
    /// A heartbeat numbers the solvers as they are here.
    pub solvers: Vec<SolverEntry>,
    pub share: Share,
}

struct Contender {
    number: usize,
    timer: Timer,
    timings: Timings,
    spent: Duration,
}

impl Contender {
    fn take_turn(&mut self, heartbeat: &Heartbeat) -> Result<(), Rejection> {
        heartbeat.begin(self.number);
        let cpu_before = thread_cpu_time();
        let timed = catch(|| (self.timer)(heartbeat));
        let cpu = thread_cpu_time().zip(cpu_before).map(|(after, before)| after - before);
        heartbeat.end();
        let took = timed.map_err(|panic| Rejection::new(Verdict::RuntimeError, panic))?;
        self.timings.nanoseconds.push(self.timings.per_case(took));
        let cpu = cpu.map(|cpu| self.timings.per_case(cpu));
        self.timings.cpu_nanoseconds.extend(cpu);
        self.spent += took;
        Ok(())
    }
}

impl Contest {
    pub fn measure(&self, heartbeat: &Heartbeat) -> Result<Measured> {
        let mut measured = Measured::default();
        let mut contenders = self.verified_solvers(heartbeat, &mut measured);
        let affordable = self.share.left() / contenders.len().max(1) as u32;
        // Interleave the contenders, so that drift affects all alike.
        for round in 0..MAX_ROUNDS {
            let enough = match round < FIRST_ROUNDS {
                true => TIME_EACH_AT_FIRST.min(affordable * FIRST_ROUNDS as u32),
                false => TIME_EACH.min(affordable),
            };
            for mut contender in std::mem::take(&mut contenders) {
                if heartbeat.is_abandoned() {
                    return Err(Cancelled.into());
                }
                if contender.spent <= enough
                    && let Err(rejection) = contender.take_turn(heartbeat)
                {
                    measured.disqualify(&contender.timings.solver, rejection);
                } else {
                    contenders.push(contender);
                }
            }
        }
        measured.timings = contenders.into_iter().map(|contender| contender.timings).collect();
        Ok(measured)
    }

    fn solve(
        &self,
        entry: &SolverEntry,
        number: usize,
        heartbeat: &Heartbeat,
    ) -> Result<Box<dyn AnySolver>, Rejection> {
        let cases = &self.cases;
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
    fn verified_solvers(&self, heartbeat: &Heartbeat, measured: &mut Measured) -> Vec<Contender> {
        let problem = &self.jury.problem;
        let Some(fastest) = problem.solver_in_role(Role::Fastest) else { return Vec::new() };
        let mut checkers = problem.second_opinions(&fastest.label, self.size);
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
                match solver.first_flaw(&self.cases, trusted) {
                    Some((_, flaw)) => Err(Rejection::new(Verdict::WrongAnswer, flaw.reason)),
                    None => Ok(solver),
                }
            });
            match verified {
                _ if heartbeat.is_abandoned() => return Vec::new(),
                Ok(solver) => solved.push((number, solver)),
                Err(rejection) => measured.disqualify(&entry.label, rejection),
            }
        }
        solved.retain(|(number, _)| *number != CHECKING);
        solved.sort_by_key(|(number, _)| *number);
        let contender = |(number, solver): (usize, Box<dyn AnySolver>)| Contender {
            number,
            timer: solver.into_timer(&self.cases),
            timings: Timings {
                solver: self.solvers[number].label.clone(),
                cases: self.cases.len(),
                ..Timings::default()
            },
            spent: Duration::ZERO,
        };
        solved.into_iter().map(contender).collect()
    }
}
