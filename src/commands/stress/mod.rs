//! `stress`: generates cases, checks a program or the solvers on them, and shrinks what fails.

mod failures;
mod greatest;
mod large;
mod relaxed;
mod search;
mod seeds;
mod slowest;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::search::Search;
use super::postmortem::Tested;
use crate::config::Setup;
use crate::exec::{Built, Exec};
use crate::findings::ShrinkPlan;
use crate::jury::Panel;
use crate::problem::size_limits::SizeLimits;
use crate::problem::solver::Role;
use crate::problem::{Problem, Verdict};
use crate::report::{Failure, Shard, Stress, StressedPuzzle};
use crate::runner::shares;
use crate::system::interrupt;

#[derive(Default)]
pub(crate) struct Request {
    pub exec: Option<Exec>,
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub seed: u64,
    pub family: Option<String>,
    pub max_size: Option<usize>,
    pub loose: bool,
    /// The run looks for the slowest input, in place of the campaign.
    pub slowest: bool,
    pub shard: Option<Shard>,
    pub size_limits: Option<SizeLimits>,
    pub shrinking: ShrinkPlan,
}

impl Request {
    fn is_narrowed(&self) -> bool {
        self.family.is_some() || self.max_size.is_some()
    }
}

/// Also gives what was tested last.
pub(crate) fn stress(setup: &Setup, request: &Request) -> Result<(Stress, Option<Tested>)> {
    let problems = setup.problems_with(request.family.as_slice())?;
    ensure!(request.max_size.is_none_or(|side| side >= 2), "--max-size must be at least 2");
    ensure!(request.exec.is_some() || !setup.has_own_jury(), "give --exec the program to test");
    let mut report = Stress {
        seed: request.seed,
        family: request.family.clone(),
        max_size: request.max_size,
        loose: request.loose,
        slowest: request.slowest,
        exec: request.exec.as_ref().map(Exec::name),
        options: setup.choices.flags.arguments().spelled(),
        time_limit_ms: None,
        planned_cases: request.cases,
        shard: request.shard,
        puzzles: Vec::new(),
    };
    let mut last = None;
    for problem in &problems {
        let tested = match &request.exec {
            None => solvers_of(setup, problem)?,
            Some(exec) => match setup.build(exec)? {
                Built::Ready(program) => {
                    report.time_limit_ms = Some(program.limits.time.as_secs_f64() * 1e3);
                    Tested { jury: setup.jury(problem)?, subject: (*program).into() }
                }
                Built::CompileError(rejection) => {
                    let (puzzle, failure) =
                        (problem.name().to_owned(), Some(Failure::new(&exec.name(), rejection)));
                    report.puzzles.push(StressedPuzzle { puzzle, failure, ..Default::default() });
                    break;
                }
            },
        };
        interrupt::allow_summing_up();
        let drafting = setup.description.as_ref().map_or(Duration::ZERO, |source| source.drafting);
        let time = shares::search_time(request.time, request.cases, problems.len()).map(|time| {
            time.saturating_sub(drafting).max(shares::stress::LEAST_AFTER_DRAFTING.of(time))
        });
        let totals = Search::new(setup, request, &tested, time)?.run()?;
        tested.subject.program().inspect(|program| setup.note_disagreements(program));
        // A solver that hangs keeps a core busy, which would spoil the times of what follows.
        let is_stuck =
            totals.failure.as_ref().is_some_and(|failure| failure.verdict == Verdict::TimeLimit);
        report.puzzles.push(totals);
        last = Some(tested);
        if is_stuck || interrupt::requested() {
            break;
        }
    }
    Ok((report, last))
}

/// Puts the chosen solvers against the problem's reference. By default its kernels get spot checks.
fn solvers_of(setup: &Setup, problem: &Arc<dyn Problem>) -> Result<Tested> {
    let trusted = problem.solver_in_role(Role::Reference).or(problem.own_solver());
    let advice = || format!("{} has no solver of its own to test; give --exec", problem.name());
    let solvers =
        [vec![trusted.with_context(advice)?.clone()], setup.chosen_solvers(&**problem)?].concat();
    let is_default = setup.settings.solvers.is_empty();
    let kernels =
        problem.solvers().iter().filter(|solver| is_default && solver.role == Role::Kernel);
    let subject = Panel::new(problem, solvers, kernels.cloned().collect()).into();
    Ok(Tested { jury: setup.jury_of_solvers(problem), subject })
}
