//! `shrink`: minimises a failing input that the user already has.

use std::path::Path;

use anyhow::{Result, bail};

use super::postmortem::Tested;
use crate::config::Setup;
use crate::exec::{Built, Exec};
use crate::findings::saved::{ProblemIdentity, Record};
use crate::findings::{Destination, Reducer, ShrinkPlan};
use crate::jury::{Check, Effort, Expected, Finding, Outcome, Test};
use crate::problem::file;
use crate::report::{Failure, Shrink};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::testset::{Entry, TestFiles, package_around};

pub(crate) fn shrink(
    setup: &mut Setup,
    path: &Path,
    exec: &Exec,
    plan: &ShrinkPlan,
) -> Result<(Shrink, Option<Tested>)> {
    if package_around(path).is_none() {
        let tests = [TestFiles::new(Entry::named(path))];
        setup.choose_description_here(&|described| described.fits(&tests))?;
    }
    let entry = setup.single_input(path)?;
    let original = entry.load()?;
    let input = setup.parse_input(&entry.name, &original)?;
    let problem = &*input.problem;
    let (puzzle, file) = (problem.name().to_owned(), entry.label.clone());
    let mut report = Shrink { puzzle, file, failure: None, questions: Vec::new(), unchecked: None };
    let tested = match setup.build(exec)? {
        Built::Ready(program) => {
            Tested { jury: setup.jury(&input.problem)?, subject: (*program).into() }
        }
        Built::CompileError(rejection) => {
            return Ok((
                Shrink { failure: Some(Failure::new(&exec.name(), rejection)), ..report },
                None,
            ));
        }
    };
    let Tested { jury, subject } = &tested;
    let cases = file::read_in_order(problem, &input.text)?;
    if !jury.may_be_legal(&cases, StopToken::INTERRUPT)? {
        setup.observer.warn(
            "the input is outside the judge's limits, so a right program may fail on it, and it may not shrink; see `mazebench validate`",
        );
    }
    let clean = file::write(problem, &cases);
    let as_saved = Some(&original[..]).filter(|_| clean != original && setup.settings.raw);
    if clean != original && as_saved.is_none() {
        setup.observer.note(&format!("{} had to be cleaned into the judge's exact format; --raw gives the program the bytes as they were saved", entry.name));
    }

    interrupt::allow_summing_up();
    let test = Test::given(&clean, &cases, Check::Reference(None));
    let Some(finding) =
        unless_cancelled(failure_on(setup, &tested, test, as_saved, &mut report))?.flatten()
    else {
        return Ok((report, None));
    };
    let reducer = Reducer::new(jury, subject, setup.budget(plan.time), setup.observer);
    let finding = if finding.guess.is_some() { reducer.reduce(&finding).finding } else { finding };
    if let Some(question) = finding.question() {
        return Ok((Shrink { questions: vec![question], ..report }, None));
    }
    let record = Record::new(
        ProblemIdentity::of_run(setup, problem, Some(exec)),
        None,
        finding.suspect() as u64,
    );
    let destination = Destination {
        parent: &plan.failures,
        name: format!("{}-shrunk", problem.name()),
        record: Some(record.answered_by(setup.settings.reference.as_ref())),
        original: Some(&original),
    };
    let failure = reducer.reduce_and_save(&finding, &destination);
    drop(reducer);
    let replay = failure
        .minimal_input()
        .or_else(|| entry.source.path().cloned())
        .map(|input| setup.replay_on_file("judge", problem, &input, exec))
        .unwrap_or_default();
    Ok((Shrink { failure: Some(Failure { replay, ..failure }), ..report }, Some(tested)))
}

/// Gives the finding to shrink. If the output cannot be checked, the `report` says why.
fn failure_on(
    setup: &Setup,
    Tested { jury, subject }: &Tested,
    clean: Test,
    as_saved: Option<&[u8]>,
    report: &mut Shrink,
) -> Result<Option<Finding>> {
    let evaluate = |test: Test| jury.evaluate(subject, test, Effort::Judge, StopToken::INTERRUPT);
    let evaluation = evaluate(clean.as_saved(as_saved))?;
    match (&evaluation.outcome, &evaluation.expected) {
        (_, Expected::Failed(error)) => bail!(error.clone()),
        (Outcome::Unchecked(_), Expected::TooLarge(why)) => report.unchecked = Some(why.clone()),
        (Outcome::Unchecked(_), _) => _ = jury.required_oracle()?,
        _ => {}
    }
    let finding = evaluation.finding();
    let Some(finding) = finding.as_ref().filter(|_| as_saved.is_some()) else { return Ok(finding) };
    let on_clean = evaluate(clean)?.finding().filter(|found| found.fails_like(finding));
    if on_clean.is_none() {
        setup
            .observer
            .note("it fails so only on the bytes as they were saved, which cannot be shrunk");
    }
    Ok(on_clean.or_else(|| Some(finding.clone())))
}
