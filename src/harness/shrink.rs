//! `shrink`: minimises a failing input that the user already has.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::command_line::Arguments;
use super::failure::{Reducer, ShrinkPlan};
use super::setup::Setup;
use super::shrinker::FreshFiles;
use super::subject::ProgramSubject;
use crate::exec::Built;
use crate::problems::file;
use crate::report::{Failure, Shrink};
use crate::system::interrupt::{self, unless_cancelled};

pub(crate) fn shrink(
    setup: &mut Setup,
    path: &Path,
    exec: &str,
    plan: &ShrinkPlan,
) -> Result<Shrink> {
    let entry = setup.single_input(path)?;
    let original = entry.load()?;
    let input = setup.parse_input(&entry.name, &original)?;
    let problem = &*input.problem;
    let report = |failure: Option<Failure>| Shrink {
        puzzle: problem.name().to_owned(),
        file: entry.name.clone(),
        failure,
    };
    let program = match setup.build(exec)? {
        Built::Ready(program) => program,
        Built::CompileError(said) => return Ok(report(Some(Failure::of_compiling(exec, said)))),
    };
    let jury = Arc::new(setup.jury(&input.problem)?);
    let cases = file::read_in_order(problem, &input.text)?;
    if !jury.is_valid(&cases, &interrupt::requested)? {
        setup.observer.warn(
            "the input is outside the judge's limits, so a right program may fail on it; see `mazebench validate`",
        );
    }

    interrupt::allow_summing_up();
    let subject = ProgramSubject::new(program, Arc::clone(&jury));
    let found = unless_cancelled(subject.try_in_full(&cases, &interrupt::requested))?;
    let Some(found) = found.flatten() else { return Ok(report(None)) };
    let index = found.suspect() as u64;
    let reducer = Reducer { jury: &jury, subject: &subject, plan, observer: setup.observer };
    let name = format!("{}-shrunk", problem.name());
    let failure = reducer.shrink_and_save(found, &original, &name, FreshFiles::tiny(&jury))?;

    let mut replay = Arguments::default();
    replay.word("judge");
    replay.word(Path::new(&failure.folder).join("minimal.in").display());
    replay.option("--puzzle", setup.chosen.as_ref().and_then(|_| setup.puzzle_argument(problem)));
    replay.option("--exec", Some(exec));
    replay.extend(setup.arguments());
    Ok(report(Some(Failure { index, replay: replay.command_line(), ..failure })))
}
