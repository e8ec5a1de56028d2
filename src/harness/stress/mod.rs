//! `stress`: generates cases, checks a program or the solvers on them, and shrinks what fails.

pub(crate) mod runner;
pub(crate) mod tally;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use self::runner::Plan;
use self::tally::{Located, Tally};
use super::campaign::{Campaign, Drawing};
use super::command_line::Arguments;
use super::failure::{Reducer, ShrinkPlan};
use super::jury::Jury;
use super::observer::Stage;
use super::setup::Setup;
use super::shrinker::FreshFiles;
use super::subject::{ProgramSubject, SolverSubject, Subject};
use super::time_budget::TimeBudget;
use crate::exec::Built;
use crate::grid::geometry::Size;
use crate::problems::generator::Options;
use crate::problems::solver::Role;
use crate::problems::{Problem, file};
use crate::puzzle::{Rejection, Verdict};
use crate::report::{Evidence, Failure, Shard, Stress, StressedPuzzle};
use crate::system::interrupt;

#[derive(Default)]
pub(crate) struct Request {
    pub exec: Option<String>,
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub seed: u64,
    pub family: Option<String>,
    pub max_size: Option<usize>,
    pub loose: bool,
    pub shard: Option<Shard>,
    pub shrinking: ShrinkPlan,
}

pub(crate) fn stress(setup: &Setup, request: &Request) -> Result<Stress> {
    let problems = setup.problems_with(request.family.as_slice())?;
    ensure!(request.max_size.is_none_or(|side| side >= 2), "--max-size must be at least 2");
    let has_program = request.exec.is_some();
    ensure!(has_program || !setup.has_own_jury(), "give --exec the program to test");
    let mut report = Stress {
        seed: request.seed,
        family: request.family.clone(),
        max_size: request.max_size,
        loose: request.loose,
        exec: request.exec.clone(),
        options: setup.arguments().0,
        time_limit_ms: request.exec.as_ref().map(|_| setup.limits.time.as_secs_f64() * 1e3),
        planned_cases: request.cases,
        shard: request.shard,
        puzzles: Vec::new(),
    };
    let mut budget = TimeBudget::new(request.time, request.cases);
    for (index, problem) in problems.iter().enumerate() {
        let (jury, subject) = match prepare(setup, request, problem)? {
            Prepared::Ready(jury, subject) => (jury, subject),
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
        interrupt::allow_summing_up();
        let search = Search { setup, request, jury, subject };
        let totals = search.run(budget.share(problems.len() - index))?;
        budget.spend(Duration::from_secs_f64(totals.seconds));
        // A solver that hangs keeps a core busy, which would spoil the times of what follows.
        let is_stuck = request.exec.is_none()
            && totals.failure.as_ref().is_some_and(|failure| failure.verdict == Verdict::TimeLimit);
        report.puzzles.push(totals);
        if is_stuck || interrupt::requested() {
            break;
        }
    }
    Ok(report)
}

enum Prepared {
    Ready(Arc<Jury>, Arc<dyn Subject>),
    Failed(Box<Failure>),
}

fn prepare(setup: &Setup, request: &Request, problem: &Arc<dyn Problem>) -> Result<Prepared> {
    let Some(exec) = &request.exec else {
        let is_default = setup.choices.solvers.is_empty();
        let kernels =
            problem.solvers().iter().filter(|solver| is_default && solver.role == Role::Kernel);
        let chosen = setup.chosen_solvers(&**problem)?;
        let patience = setup.limits.wall_time().saturating_mul(problem.slowdown_at(sides(request)));
        let subject = SolverSubject::new(problem, chosen, kernels.cloned().collect(), patience)?;
        return Ok(Prepared::Ready(Arc::new(setup.jury_of_solvers(problem)), Arc::new(subject)));
    };
    let jury = Arc::new(setup.jury(problem)?);
    if jury.oracle.is_none() {
        setup.observer.warn("there is no reference, so only crashes and limits can be found");
    }
    Ok(match setup.build(exec)? {
        Built::Ready(program) => {
            let subject = ProgramSubject::new(program, Arc::clone(&jury));
            Prepared::Ready(jury, Arc::new(subject))
        }
        Built::CompileError(said) => Prepared::Failed(Box::new(Failure::of_compiling(exec, said))),
    })
}

fn sides(request: &Request) -> Size {
    Size::square(request.max_size.unwrap_or(0))
}

/// The search on one problem.
struct Search<'a> {
    setup: &'a Setup<'a>,
    request: &'a Request,
    jury: Arc<Jury>,
    subject: Arc<dyn Subject>,
}

impl Search<'_> {
    fn run(&self, time: Option<Duration>) -> Result<StressedPuzzle> {
        let Request { cases, shard, .. } = *self.request;
        let name = self.jury.problem.name();
        let campaign =
            Campaign::new(Arc::clone(&self.jury), &self.options(), self.setup.generator.clone())?;
        let campaign = Arc::new(campaign);
        let started = Instant::now();
        let plan = Plan {
            cases,
            deadline: time.map(|time| started + time),
            shard,
            patience: self.setup.limits.wall_time(),
            workers: self.setup.choices.jobs,
        };
        let own_cases = cases.map(|cases| cases.div_ceil(shard.map_or(1, |shard| shard.count)));
        let stage = Stage::of_search(self.setup.observer, name, own_cases, time);
        let progress = |done: u64| stage.show(done, &format!("{done} cases"));
        let mut tally =
            runner::run(Arc::clone(&campaign), Arc::clone(&self.subject), plan, &progress)?;
        let seconds = started.elapsed().as_secs_f64();
        drop(stage);

        let failure = match tally.failure.take() {
            Some(found) => Some(self.reduce(found, &campaign)?),
            None if interrupt::requested() => None,
            None => tally.jury_fault(&self.jury).map(|fault| self.jury_failure(fault, &tally)),
        };
        Ok(StressedPuzzle {
            puzzle: name.to_owned(),
            discarded: tally.discards.total(),
            why_discarded: tally.discards.why().map(str::to_owned),
            seconds,
            failure,
            ..tally.totals
        })
    }

    fn options(&self) -> Options {
        let Request { seed, loose, max_size, .. } = *self.request;
        let mut max_side = max_size;
        let judge_side = self.jury.problem.largest().map(|size| size.longer_side());
        if let (Some(side), Some(judge_side)) = (max_size, judge_side)
            && side > judge_side
            && self.request.exec.is_some()
            && !loose
        {
            let warning = format!(
                "sides stay within the judge's limit of {judge_side}; add --loose to go beyond it"
            );
            self.setup.observer.warn(&warning);
            max_side = Some(judge_side);
        }
        Options { seed, family: self.request.family.clone(), size: None, max_side, loose }
    }

    fn jury_failure(&self, fault: Rejection, tally: &Tally) -> Failure {
        let problem = &*self.jury.problem;
        let input = tally.discards.broken_case.as_ref().map(|case| file::write_one(problem, case));
        let evidence = Evidence::new(&input.unwrap_or_default(), &[], &[]);
        Failure { evidence, ..Failure::new("the jury", fault) }
    }

    fn reduce(&self, found: Located, campaign: &Campaign) -> Result<Failure> {
        let Located { index, block_end, counterexample } = found;
        let problem = &*self.jury.problem;
        let reducer = Reducer {
            jury: &self.jury,
            subject: &*self.subject,
            plan: &self.request.shrinking,
            observer: self.setup.observer,
        };
        let fresh = match campaign.has_own_families() {
            true => FreshFiles::tiny(&self.jury),
            false => Some(later_files(campaign, index)),
        };
        let original = file::write(problem, &counterexample.cases);
        let name = format!("{}-{}-{index}", problem.name(), self.request.seed);
        let failure = reducer.shrink_and_save(counterexample, &original, &name, fresh)?;
        Ok(Failure { index, replay: self.replay(block_end), ..failure })
    }

    fn replay(&self, cases: u64) -> String {
        let request = self.request;
        let mut replay = Arguments::default();
        replay.word("stress");
        replay.option("--puzzle", Some(self.setup.puzzle_argument(&*self.jury.problem)));
        replay.option("--exec", request.exec.as_ref());
        replay.option("--seed", Some(request.seed));
        replay.option("--cases", Some(cases));
        replay.option("--family", request.family.as_ref());
        replay.option("--max-size", request.max_size);
        replay.flag("--loose", request.loose);
        replay.extend(self.setup.arguments());
        replay.command_line()
    }
}

/// What the generator program makes after the file that failed at `index`. The longer that took
/// to find, the longer a smaller one is looked for.
fn later_files(campaign: &Campaign, index: u64) -> FreshFiles<'_> {
    const PATIENCE: std::ops::RangeInclusive<usize> = 200..=5000;
    let make = move |offset: u64| {
        let later = index + 1 + offset;
        campaign.draw(later, later, &mut Drawing::new(&interrupt::requested)).ok()
    };
    let patience = (index as usize).saturating_mul(8).clamp(*PATIENCE.start(), *PATIENCE.end());
    FreshFiles { make: Box::new(make), patience, small_enough: 0 }
}
