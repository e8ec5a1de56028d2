//! `fuzz`: mutation fuzzing of the parsers and checkers, or of a user's program.

mod program;
pub(crate) mod search;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

pub(crate) use self::program::Skip;
use self::search::{Inputs, minimise, try_input};
use crate::config::Setup;
use crate::exec::Exec;
use crate::findings::ShrinkPlan;
use crate::findings::saved::FailureFolder;
use crate::fuzzing::properties::check_input;
use crate::problem::Problem;
use crate::report::{Fuzz, FuzzFinding, FuzzedPuzzle};
use crate::runner::time_budget::TimeBudget;
use crate::system::interrupt;
use crate::system::observer::Stage;
use crate::system::panics::catch;
use crate::system::shell::command_line::Arguments;
use crate::testset::Entry;
use crate::text::Name;

const MAX_QUOTED: usize = 2000;

pub(crate) struct Request {
    pub exec: Option<Exec>,
    pub skipped: Vec<Skip>,
    pub seed: u64,
    pub runs: Option<u64>,
    pub time: Option<Duration>,
    pub shrinking: ShrinkPlan,
    /// One saved input to check, in place of a search.
    pub replay: Option<PathBuf>,
}

pub(crate) fn fuzz(setup: &Setup, request: &Request) -> Result<Fuzz> {
    let problems = setup.problems();
    let mut report = Fuzz {
        seed: request.seed,
        exec: request.exec.as_ref().map(Exec::name),
        skipped: request.skipped.iter().map(|skip| skip.name().to_owned()).collect(),
        ..Fuzz::default()
    };
    let mut budget = TimeBudget::new(request.time, request.runs);
    for (index, problem) in problems.iter().enumerate().take_while(|_| !interrupt::requested()) {
        let started = Instant::now();
        let time = budget.share(problems.len() - index);
        let totals = match (&request.exec, &request.replay) {
            (Some(exec), _) => program::fuzz(setup, request, exec, problem, time)?,
            (None, Some(path)) => replay(setup, problem, path)?,
            (None, None) => fuzz_problem(setup, request, problem, time)?,
        };
        budget.spend(started.elapsed());
        report.inputs += totals.inputs;
        report.rejected += totals.rejected;
        report.findings += totals.findings.len() as u64;
        report.puzzles.push(totals);
    }
    Ok(report)
}

fn fuzz_problem(
    setup: &Setup,
    request: &Request,
    problem: &Arc<dyn Problem>,
    time: Option<Duration>,
) -> Result<FuzzedPuzzle> {
    interrupt::allow_summing_up();
    let stage = Stage::of_search(setup.observer, problem.name(), request.runs, time);
    let inputs = Inputs::new(problem, request.seed)?;
    let probe = |bytes: &[u8]| check_input(problem, bytes);
    let deadline = time.map(|time| Instant::now() + time);
    let progress = |done: u64| stage.show(done, &format!("{done} inputs"));
    let (totals, broken) = search::search(&inputs, request.runs, deadline, &probe, &progress);
    let Some(property) = broken else { return Ok(totals) };

    let index = totals.inputs - 1;
    let original = catch(|| inputs.get(index)).unwrap_or_default();
    let (minimal, property) = minimise(&probe, original.clone(), property, request.shrinking.time);
    let name = format!("fuzz-{}-{}-{index}", problem.name(), request.seed);
    let mut folder = FailureFolder::create(&request.shrinking.failures, &name);
    folder.save("original.in", &original);
    folder.save("minimal.in", &minimal);
    let path = folder.finish(setup.observer).map(|folder| folder.join("minimal.in"));
    let found = finding(setup, &**problem, property, &minimal, path.as_deref());
    Ok(totals.with_findings(vec![FuzzFinding { index, ..found }]))
}

fn replay(setup: &Setup, problem: &Arc<dyn Problem>, path: &Path) -> Result<FuzzedPuzzle> {
    interrupt::allow_summing_up();
    let bytes = Entry::named(path).load()?;
    let outcome = try_input(&|bytes| check_input(problem, bytes), &bytes);
    let totals = FuzzedPuzzle {
        puzzle: problem.name().to_owned(),
        inputs: 1,
        rejected: u64::from(matches!(outcome, Ok(Some(_)))),
        ..FuzzedPuzzle::default()
    };
    let found = outcome.err().map(|broken| finding(setup, &**problem, broken, &bytes, Some(path)));
    Ok(totals.with_findings(found.into_iter().collect()))
}

fn finding(
    setup: &Setup,
    problem: &dyn Problem,
    reason: String,
    bytes: &[u8],
    saved_as: Option<&Path>,
) -> FuzzFinding {
    let mut replay = Arguments::default();
    replay.word("fuzz");
    replay.named("--puzzle", setup.replay(problem, saved_as.and_then(Path::parent)).puzzle);
    replay.named("--replay", saved_as);
    FuzzFinding { reason, ..shown(bytes, saved_as, &replay) }
}

/// What every finding says of its input.
fn shown(bytes: &[u8], saved_as: Option<&Path>, replay: &Arguments) -> FuzzFinding {
    FuzzFinding {
        input: quoted(bytes),
        folder: saved_as.and_then(Path::parent).map(Name::spelled).unwrap_or_default(),
        replay: saved_as.map(|_| replay.command_line()).unwrap_or_default(),
        ..FuzzFinding::default()
    }
}

fn quoted(bytes: &[u8]) -> String {
    bytes[..bytes.len().min(MAX_QUOTED)].escape_ascii().to_string()
}
