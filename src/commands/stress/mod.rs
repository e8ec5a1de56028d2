//! `stress`: generates cases, checks a program or the solvers on them, and shrinks what fails.

pub(super) mod hunt;
mod large;
mod opening;
mod questions;
mod search;
mod slowest;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::search::Search;
use super::follow_up::Accused;
use crate::config::Setup;
use crate::exec::{Built, Exec};
use crate::findings::ShrinkPlan;
use crate::grid::geometry::Size;
use crate::jury::subject::{ProgramSubject, Relation, SelfCheck, SolverSubject, Subject};
use crate::jury::{Care, Comparison, Jury};
use crate::problem::doubt::{Guesses, LooseComparison};
use crate::problem::size_limits::SizeLimits;
use crate::problem::solver::Role;
use crate::problem::{Case, Problem, Verdict, file};
use crate::report::{Failure, Shard, Stress, StressedPuzzle};
use crate::runner::time_budget::TimeBudget;
use crate::system::interrupt::{self, StopToken};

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

/// Also gives the program that was tested, if one was.
pub(crate) fn stress(setup: &Setup, request: &Request) -> Result<(Stress, Option<Accused>)> {
    let problems = setup.problems_with(request.family.as_slice())?;
    ensure!(request.max_size.is_none_or(|side| side >= 2), "--max-size must be at least 2");
    let has_program = request.exec.is_some();
    ensure!(has_program || !setup.has_own_jury(), "give --exec the program to test");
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
    let mut accused = None;
    let mut budget = TimeBudget::new(request.time, request.cases);
    for (index, problem) in problems.iter().enumerate() {
        let search = match prepare(setup, request, problem)? {
            Prepared::Ready(search) => search,
            Prepared::Failed(failure) => {
                let puzzle = problem.name().to_owned();
                report.puzzles.push(StressedPuzzle {
                    puzzle,
                    failure: Some(*failure),
                    ..Default::default()
                });
                break;
            }
        };
        report.time_limit_ms =
            search.subject.program().map(|program| program.limits.time.as_secs_f64() * 1e3);
        interrupt::allow_summing_up();

        let totals = search.run(budget.share(problems.len() - index))?;
        budget.spend(Duration::from_secs_f64(totals.seconds));
        if let Some(program) = search.subject.program() {
            setup.note_disagreements(program);
        }
        // A solver that hangs keeps a core busy, which would spoil the times of what follows.
        let is_stuck = request.exec.is_none()
            && totals.failure.as_ref().is_some_and(|failure| failure.verdict == Verdict::TimeLimit);
        report.puzzles.push(totals);
        accused = search
            .program
            .clone()
            .map(|subject| Accused { jury: Arc::clone(&search.jury), subject });
        if is_stuck || interrupt::requested() {
            break;
        }
    }
    Ok((report, accused))
}

enum Prepared<'a> {
    Ready(Box<Search<'a>>),
    Failed(Box<Failure>),
}

fn prepare<'a>(
    setup: &'a Setup,
    request: &'a Request,
    problem: &Arc<dyn Problem>,
) -> Result<Prepared<'a>> {
    let Some(exec) = &request.exec else {
        let is_default = setup.settings.solvers.is_empty();
        let kernels =
            problem.solvers().iter().filter(|solver| is_default && solver.role == Role::Kernel);
        let chosen = setup.chosen_solvers(&**problem)?;
        let slowdown = problem.slowdown_at(Size::square(request.max_size.unwrap_or(0)));
        let patience = setup.limits.wall_time().saturating_mul(slowdown);
        let subject =
            Arc::new(SolverSubject::new(problem, chosen, kernels.cloned().collect(), patience)?);
        let jury = Arc::new(setup.jury_of_solvers(problem));
        return Ok(Prepared::Ready(Box::new(Search {
            setup,
            request,
            jury,
            subject,
            program: None,
            guesses: None,
        })));
    };
    let samples = setup.sample_cases(&**problem)?;
    let guesses = problem.guesses(&samples).filter(|_| !request.slowest);
    let jury = Arc::new(match &guesses {
        Some(Guesses { sure, doubt, .. }) => {
            let scrutiny =
                samples.first().and_then(|case| setup.scrutiny(file::write_one(&**sure, case)));
            setup.wary_jury(sure, doubt.as_ref().map(|(_, doubt)| *doubt), &scrutiny)?
        }
        None => setup.jury(problem)?,
    });
    Ok(match setup.build(exec)? {
        Built::Ready(program) => {
            let program = Arc::new(ProgramSubject::new(*program, Arc::clone(&jury)));
            let subject = match jury.oracle.is_none() && !request.slowest {
                true => without_reference(setup, &jury, &program, &samples)?,
                false => program.clone(),
            };
            Prepared::Ready(Box::new(Search {
                setup,
                request,
                jury,
                subject,
                program: Some(program),
                guesses,
            }))
        }
        Built::CompileError(said) => {
            Prepared::Failed(Box::new(Failure::of_compiling(&exec.name(), said)))
        }
    })
}

/// Checks the program against itself, by all that needs no guess.
fn without_reference(
    setup: &Setup,
    jury: &Arc<Jury>,
    program: &Arc<ProgramSubject>,
    samples: &[Case],
) -> Result<Arc<dyn Subject>> {
    let symmetries = jury.problem.symmetries();
    let turns = symmetries.map(|symmetries| symmetries.stated()).unwrap_or_default();
    let has_one_answer = !matches!(jury.comparison, Comparison::Program(_))
        && jury.doubt != Some(LooseComparison::AnyConstruction);
    ensure!(
        has_one_answer || turns.is_empty(),
        "`symmetry` is not for a problem with several right answers"
    );
    let mut itself = SelfCheck {
        subject: Arc::clone(program),
        jury: Arc::clone(jury),
        relations: turns.iter().copied().map(Relation::Turn).collect(),
    };
    // A format may sum its cases up at the end, which the samples then show.
    if has_one_answer
        && jury.problem.framing().holds_many()
        && (samples.is_empty()
            || itself
                .check(samples, &[Relation::Alone], Care::Full, StopToken::INTERRUPT)?
                .is_none())
    {
        itself.relations.push(Relation::Alone);
    }
    let advice = match symmetries.is_some() && turns.is_empty() && has_one_answer {
        true => {
            "; if the answer stays the same when the grid is turned, a description with `symmetry = \"transpose mirror flip\"` finds more"
        }
        false => "",
    };
    let found = if itself.relations.is_empty() {
        "crashes and limits"
    } else {
        "crashes, limits and answers that contradict each other"
    };
    setup.observer.warn(&format!("there is no reference, so only {found} can be found{advice}"));
    Ok(if itself.relations.is_empty() { program.clone() } else { Arc::new(itself) })
}
