//! `audit`: scores a test set by the wrong programs that it rejects and the limits that it reaches.

pub(super) mod holes;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use self::holes::HoleFinder;
use super::judge::{Prepared, TestBank, settle_terms};
use super::matrix::{Goal, Matrix};
use super::searcher::Searcher;
use super::survey::{self, KINDS_SEED, KnownKind};
use crate::config::Setup;
use crate::config::submissions::Submission;
use crate::exec::{Built, Exec};
use crate::jury::StoredTest;
use crate::problem::coverage::{Boundary, FaultId};
use crate::problem::{Case, JudgeError, Problem, file};
use crate::report::{
    Audit, AuditedFault, AuditedLimit, AuditedProgram, AuditedPuzzle, MutantResults,
};
use crate::runner::first_rejection;
use crate::system::files::safe_name;
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered;
use crate::system::shell::command_line::Arguments;
use crate::system::spool::Spool;
use crate::testset::{Naming, TestFiles};
use crate::text::Input;

pub(crate) struct Audited {
    pub report: Audit,
    pub has_unreadable: bool,
}

struct LoadedTest {
    test: TestFiles,
    problem: Arc<dyn Problem>,
    cases: Vec<Case>,
    /// A judge may send it, so it can show a program wrong.
    is_valid: bool,
}

/// Says how mutants of the reference are tried.
#[derive(Clone, Copy)]
pub(crate) struct MutantSearch {
    pub seed: u64,
    /// This is None for the usual effort.
    pub time: Option<Duration>,
}

pub(crate) fn audit(
    setup: &mut Setup,
    paths: &[PathBuf],
    wrong: &[Exec],
    mutants: Option<MutantSearch>,
) -> Result<Audited> {
    if let Some(problem) = &setup.chosen {
        ensure!(
            problem.coverage().is_some() || !wrong.is_empty() || mutants.is_some(),
            "{} has no catalogue of faults and no known limits; give --wrong the programs that the tests must reject",
            problem.name()
        );
    }
    let set = setup.find_tests(paths, Naming::Short)?;
    for note in &set.notes {
        setup.observer.warn(note);
    }
    if !wrong.is_empty() || mutants.is_some() {
        settle_terms(setup, &set, paths)?;
    }
    ensure!(
        mutants.is_none() || setup.reference().is_some(),
        "--mutants needs a --reference that is a source file"
    );
    let wrong = setup.wrong_programs(wrong, set.sole_package())?;
    let audited = score(setup, set.tests, &wrong, &learn_kinds(setup)?, mutants)?;
    Ok(Audited { has_unreadable: audited.has_unreadable || !set.errors.is_empty(), ..audited })
}

/// None are learnt without a reference program, and a description or a generator.
fn learn_kinds(setup: &Setup) -> Result<Vec<KnownKind>> {
    let Some(jury) = setup.chosen.as_ref().map(|problem| setup.jury(problem)).transpose()? else {
        return Ok(Vec::new());
    };
    if jury.reference().is_none() || jury.problem.generation().is_none() && jury.generator.is_none()
    {
        return Ok(Vec::new());
    }
    let searcher = Searcher::new(setup, jury)?;
    Ok(survey::kinds(&*searcher.jury.problem, &survey::survey(&searcher, KINDS_SEED)?))
}

pub(super) fn score(
    setup: &Setup,
    tests: Vec<TestFiles>,
    wrong: &[Submission],
    kinds: &[KnownKind],
    mutants: Option<MutantSearch>,
) -> Result<Audited> {
    let mut has_unreadable = false;
    let mut loaded = Vec::new();
    for test in ordered::map(&tests, |test| Ok(load(setup, test)))? {
        match test {
            Ok(test) => loaded.push(test),
            Err(error) => {
                setup.observer.error(&error);
                has_unreadable = true;
            }
        }
    }
    ensure!(!loaded.is_empty(), "found no test that can be scored");

    let needs_answers = !wrong.is_empty() || mutants.is_some() || !kinds.is_empty();
    let answered = loaded.iter().filter(|each| each.is_valid && needs_answers);
    let answered: Vec<TestFiles> = answered.map(|each| each.test.clone()).collect();
    let bank = TestBank::new(setup, &answered, HashMap::new(), Spool::new()?);
    let ready = ready_tests(&bank)?;
    has_unreadable |= ready.len() < answered.len();

    interrupt::allow_summing_up();
    let mut report = Audit::default();
    for problem in setup.problems() {
        let own = || loaded.iter().filter(|each| each.problem.name() == problem.name());
        if own().next().is_some() {
            let matrix =
                Matrix::new(&setup.jury(&problem)?.within_guesses().problem, kinds.to_vec());
            let valid: Vec<&LoadedTest> = own().filter(|each| each.is_valid).collect();
            report.puzzles.extend(unless_cancelled(score_problem(setup, &matrix, &valid, &ready))?);
        }
    }
    run_wrong_programs(setup, wrong, &ready, &mut report)?;
    if let Some(search) = mutants {
        report.mutants = unless_cancelled(try_mutants(setup, &loaded[0].problem, &ready, search))?;
    }
    list_names(&mut report);
    Ok(Audited { report, has_unreadable })
}

fn try_mutants(
    setup: &Setup,
    problem: &Arc<dyn Problem>,
    tests: &[&StoredTest],
    search: MutantSearch,
) -> Result<MutantResults> {
    let searcher = Searcher::new(setup, setup.jury(problem)?)?;
    searcher.jury.guesses.require_all_read()?;
    let mut finder = HoleFinder::new(&searcher)?;
    finder.shrinks = true;
    Ok(finder.report(&finder.try_mutants(tests, search)?))
}

fn load(setup: &Setup, test: &TestFiles) -> Result<LoadedTest> {
    let loaded = setup.load_input(&test.input)?;
    let problem = loaded.problem;
    let cases = file::read(&*problem, Input::from_text(&loaded.text))?;
    let is_valid = setup.jury(&problem)?.may_be_legal(&cases, StopToken::INTERRUPT)?;
    if !is_valid {
        setup.observer.warn(&format!(
            "{}: it is not valid, so it rejects no program and reaches no limit; see `validate`",
            test.input.name
        ));
    }
    Ok(LoadedTest { test: test.clone(), problem, cases, is_valid })
}

/// Gives the tests that have a right answer. The others are reported.
fn ready_tests<'a>(bank: &'a TestBank) -> Result<Vec<&'a StoredTest>> {
    let stage = Stage::of_steps(bank.setup.observer, "checking the answers", bank.tests.len());
    let mut ready = Vec::new();
    let prepare = |index: usize| bank.get(index).inspect(|_| stage.step());
    for prepared in ordered::map(0..bank.tests.len(), prepare)? {
        match prepared {
            Prepared::Ready(each) => ready.push(&each.test),
            Prepared::Refused(row) => {
                let why = row.reason.as_deref().unwrap_or_default();
                bank.setup
                    .observer
                    .error(&anyhow!(JudgeError::new(format!("{}: {why}", row.name))));
            }
        }
    }
    Ok(ready)
}

/// Reads the matrix of one problem's valid tests by its columns. Each kind of answer counts as a limit.
fn score_problem(
    setup: &Setup,
    matrix: &Matrix,
    tests: &[&LoadedTest],
    ready: &[&StoredTest],
) -> Result<AuditedPuzzle> {
    let jury = &matrix.own_jury;
    let stage = Stage::of_steps(setup.observer, jury.problem.name(), tests.len());
    // A fault that an earlier test exposes need not run on a later one.
    let first_exposing: Vec<AtomicUsize> =
        matrix.faults.iter().map(|_| usize::MAX.into()).collect();
    let rows = ordered::map(tests.iter().enumerate(), |(place, each)| {
        let answer = ready
            .iter()
            .find(|test| test.name == each.test.input.label)
            .and_then(|test| test.expected.as_ref());
        let answer = answer.map(|text| text.load()).transpose()?;
        let is_open = |fault: FaultId| first_exposing[fault.0].load(Relaxed) > place;
        let row = matrix.row(&each.cases, answer.as_deref(), &is_open)?;
        for goal in &row {
            if let Goal::Fault(fault) = goal {
                first_exposing[fault.0].fetch_min(place, Relaxed);
            }
        }
        let solved = jury
            .oracle
            .as_ref()
            .map(|_| jury.solve(&file::write(&*jury.problem, &each.cases)))
            .transpose()?;
        stage.step();
        Ok((row, matrix.boundaries(&each.cases), solved.map_or(0, |answers| answers.solvable)))
    })?;
    let first_meeting = |goal: Goal| rows.iter().position(|(row, ..)| row.contains(&goal));
    let faults = matrix.faults.iter().map(|fault| AuditedFault {
        name: fault.name.to_owned(),
        description: fault.description.to_owned(),
        caught_by: first_meeting(Goal::Fault(fault.deviation))
            .map(|place| tests[place].test.input.name.clone()),
    });
    let faults: Vec<AuditedFault> = faults.collect();
    let mut boundaries =
        rows.iter().map(|(_, own, _)| own.clone()).fold(matrix.boundaries(&[]), Boundary::highest);
    let of_kind = |(index, kind): (usize, &KnownKind)| {
        Boundary::whether(kind.name.clone(), first_meeting(Goal::KindOfAnswer(index)).is_some())
    };
    boundaries.extend(matrix.kinds.iter().enumerate().map(of_kind));
    let has_gaps = faults.iter().any(|fault| fault.caught_by.is_none())
        || !boundaries.iter().all(Boundary::is_reached);
    let limit = |boundary: Boundary| AuditedLimit {
        name: boundary.name.into_owned(),
        reached: boundary.value,
        limit: boundary.limit,
    };
    Ok(AuditedPuzzle {
        puzzle: jury.problem.name().to_owned(),
        files: tests.len(),
        cases: tests.iter().map(|each| each.cases.len()).sum(),
        solvable: rows.iter().map(|(.., solvable)| solvable).sum(),
        solvable_unknown: jury.oracle.is_none(),
        faults,
        limits: boundaries.into_iter().map(limit).collect(),
        remedy: has_gaps.then(|| remedy(setup, &*jury.problem)),
    })
}

/// Gives the command that writes better tests.
fn remedy(setup: &Setup, problem: &dyn Problem) -> String {
    let replay = setup.replay(problem, None);
    let mut remedy = Arguments::default();
    remedy.word("suite");
    remedy.named("--puzzle", replay.puzzle);
    remedy.extend(replay.options);
    remedy.option("--out", Some(format!("{}-suite", safe_name(problem.name()))));
    remedy.command_line()
}

/// Leaves out those that are not finished when the user interrupts.
fn run_wrong_programs(
    setup: &Setup,
    wrong: &[Submission],
    tests: &[&StoredTest],
    report: &mut Audit,
) -> Result<()> {
    let stage = Stage::of_steps(setup.observer, "running the wrong programs", wrong.len());
    let built = unless_cancelled(ordered::map(wrong, |wrong| wrong.build(&setup.limits)))?;
    for (submission, built) in wrong.iter().zip(built.unwrap_or_default()) {
        let name = &submission.name;
        stage.say(name);
        let rejected = match built {
            Built::CompileError(rejection) => Some((None, rejection)),
            Built::Ready(program) => {
                match unless_cancelled(first_rejection(&(*program).into(), tests))? {
                    None => break,
                    Some(Some((_, found))) if found.guess.is_some() => {
                        report.questions.extend(found.question());
                        continue;
                    }
                    Some(found) => found
                        .map(|(place, found)| (Some(tests[place].name.clone()), found.rejection)),
                }
            }
        };
        report.programs.push(AuditedProgram::new(name, rejected));
        stage.step();
    }
    Ok(())
}

fn list_names(report: &mut Audit) {
    let mut outcomes = Vec::new();
    for each in &report.puzzles {
        let prefix =
            if report.puzzles.len() > 1 { format!("{}/", each.puzzle) } else { String::new() };
        outcomes.extend(
            each.faults.iter().map(|fault| (format!("{prefix}{}", fault.name), &fault.caught_by)),
        );
    }
    outcomes
        .extend(report.programs.iter().map(|program| (program.name.clone(), &program.caught_by)));
    for (name, caught_by) in outcomes {
        let list = if caught_by.is_some() { &mut report.caught } else { &mut report.survived };
        list.push(name);
    }
}
