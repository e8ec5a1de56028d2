//! `shrink`: minimises a failing input that the user already has.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::follow_up::Accused;
use crate::config::Setup;
use crate::exec::{Built, Exec};
use crate::findings::saved::{ProblemIdentity, Record};
use crate::findings::shrinker::FreshFiles;
use crate::findings::{Found, Reducer, ShrinkPlan};
use crate::jury::subject::ProgramSubject;
use crate::problem::file;
use crate::report::{Failure, Shrink};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::testset::{Entry, TestFiles, package_around};

pub(crate) fn shrink(
    setup: &mut Setup,
    path: &Path,
    exec: &Exec,
    plan: &ShrinkPlan,
) -> Result<(Shrink, Option<Accused>)> {
    if package_around(path).is_none() {
        let tests = [TestFiles::new(Entry::named(path))];
        setup.choose_description_here(&|described| described.fits(&tests))?;
    }
    let entry = setup.single_input(path)?;
    let original = entry.load()?;
    let input = setup.parse_input(&entry.name, &original)?;
    let problem = &*input.problem;
    let report = |failure: Option<Failure>| Shrink {
        puzzle: problem.name().to_owned(),
        file: entry.label.clone(),
        failure,
    };
    let program = match setup.build(exec)? {
        Built::Ready(program) => *program,
        Built::CompileError(said) => {
            return Ok((report(Some(Failure::of_compiling(&exec.name(), said))), None));
        }
    };
    let jury = Arc::new(setup.jury(&input.problem)?);
    let cases = file::read_in_order(problem, &input.text)?;
    if !jury.is_valid(&cases, StopToken::INTERRUPT)? {
        setup.observer.warn(
            "the input is outside the judge's limits, so a right program may fail on it, and it may not shrink; see `mazebench validate`",
        );
    }

    interrupt::allow_summing_up();
    let subject = ProgramSubject::new(program, Arc::clone(&jury));
    let attempt = |raw_input: Option<&[u8]>| {
        unless_cancelled(subject.try_in_full(&cases, raw_input, StopToken::INTERRUPT))
            .map(Option::flatten)
    };
    let is_cleaned = file::write(problem, &cases) != original;
    let is_raw = is_cleaned && setup.settings.raw;
    if is_cleaned && !is_raw {
        setup.observer.note(&format!("{} had to be cleaned into the judge's exact format; --raw gives the program the bytes as they were saved", entry.name));
    }
    let Some(mut counterexample) = attempt(is_raw.then_some(&original))? else {
        return Ok((report(None), None));
    };
    if is_raw {
        match attempt(None)? {
            Some(clean) if clean.fails_like(&counterexample) => counterexample = clean,
            _ => setup
                .observer
                .note("it fails so only on the bytes as they were saved, which cannot be shrunk"),
        }
    }
    let record = Record::new(
        ProblemIdentity::of_run(setup, problem, Some(exec)),
        None,
        counterexample.suspect() as u64,
    )
    .answered_by(setup.settings.reference.as_ref());
    let reducer = Reducer { jury: &jury, subject: &subject, plan, observer: setup.observer };
    let name = format!("{}-shrunk", problem.name());
    let found =
        Found { counterexample, original: &original, name, record, fresh: FreshFiles::tiny(&jury) };
    let failure = reducer.shrink_and_save(found);
    let replay = failure
        .minimal_input()
        .or_else(|| entry.source.path().cloned())
        .map(|input| setup.replay_on_file("judge", problem, &input, exec))
        .unwrap_or_default();
    Ok((
        report(Some(Failure { replay, ..failure })),
        Some(Accused { jury: Arc::clone(&jury), subject: Arc::new(subject) }),
    ))
}
