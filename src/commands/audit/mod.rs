//! `audit`: scores a test set by the wrong programs that it rejects and the limits that it reaches.

mod built_in;
pub(crate) mod catalogue;
pub(super) mod holes;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;

use self::catalogue::Catalogue;
use self::holes::HoleFinder;
use super::judge::{Prepared, ReadyTest, TestBank, first_rejection, settle_terms};
use super::stress::hunt::{Hunt, measure_pace, sample_files};
use crate::commands::survey::{self, KINDS_SEED, KnownKind};
use crate::config::Setup;
use crate::config::submissions::Submission;
use crate::exec::{Built, Exec};
use crate::problem::extremes::Boundary;
use crate::problem::{Case, Problem, Verdict, file};
use crate::report::{Audit, AuditedLimit, AuditedProgram, AuditedPuzzle, MutantResults};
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

struct TestFile {
    test: TestFiles,
    problem: Arc<dyn Problem>,
    cases: Vec<Case>,
    /// A judge may send it, so it can show a program wrong.
    is_valid: bool,
}

/// How mutants of the reference are tried.
#[derive(Clone, Copy)]
pub(crate) struct MutantSearch {
    pub seed: u64,
    /// None for the usual effort.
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
            problem.mutants().is_some()
                || problem.extremes().is_some()
                || !wrong.is_empty()
                || mutants.is_some(),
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

/// None are learnt without a reference, and a description or a generator.
fn learn_kinds(setup: &Setup) -> Result<Vec<KnownKind>> {
    let makes_cases = |problem: &&Arc<dyn Problem>| {
        problem.extremes().is_some() || problem.mutants().is_none() && setup.generator.is_some()
    };
    let Some(problem) = setup.chosen.as_ref().filter(makes_cases) else {
        return Ok(Vec::new());
    };
    let jury = Arc::new(setup.jury(problem)?);
    if jury.oracle.is_none() {
        return Ok(Vec::new());
    }
    let samples = sample_files(setup, &jury)?.concat();
    let size_limits = measure_pace(setup, &jury)?;
    Ok(survey::kinds(&survey::survey(setup, &jury, KINDS_SEED, size_limits, &samples)?))
}

pub(super) fn score(
    setup: &Setup,
    tests: Vec<TestFiles>,
    wrong: &[Submission],
    kinds: &[KnownKind],
    mutants: Option<MutantSearch>,
) -> Result<Audited> {
    let runs_programs = !wrong.is_empty() || mutants.is_some();
    let mut has_unreadable = false;
    let mut files = Vec::new();
    for loaded in ordered::map(&tests, |test| Ok(load(setup, test, runs_programs)))? {
        match loaded {
            Ok(file) => files.extend(file),
            Err(error) => {
                setup.observer.error(&error);
                has_unreadable = true;
            }
        }
    }
    ensure!(!files.is_empty(), "found no test that can be scored");

    let needs_answers = runs_programs || !kinds.is_empty();
    let answered = files.iter().filter(|file| file.is_valid && needs_answers);
    let answered: Vec<TestFiles> = answered.map(|file| file.test.clone()).collect();
    let bank = TestBank::new(setup, &answered, HashMap::new(), Spool::new()?);
    let ready = ready_tests(&bank)?;
    has_unreadable |= ready.len() < answered.len();

    interrupt::allow_summing_up();
    let mut report = Audit::default();
    for problem in setup.problems() {
        let own: Vec<&TestFile> =
            files.iter().filter(|file| file.problem.name() == problem.name()).collect();
        if !own.is_empty() {
            report.puzzles.push(match problem.mutants() {
                Some(_) => built_in::score(setup, &Catalogue::of(&problem)?, &own),
                None => score_limits(setup, &*problem, &own, &ready, kinds)?,
            });
        }
    }
    report.programs = run_wrong_programs(setup, wrong, &ready)?;
    if let Some(search) = mutants {
        report.mutants = unless_cancelled(try_mutants(setup, &files[0].problem, &ready, search))?;
    }
    list_names(&mut report);
    Ok(Audited { report, has_unreadable })
}

fn try_mutants(
    setup: &Setup,
    problem: &Arc<dyn Problem>,
    tests: &[&ReadyTest],
    search: MutantSearch,
) -> Result<MutantResults> {
    let jury = Arc::new(setup.jury(problem)?);
    let samples = sample_files(setup, &jury)?.concat();
    let hunt =
        Hunt { setup, jury: &jury, size_limits: measure_pace(setup, &jury)?, samples: &samples };
    let mut finder = HoleFinder::new(hunt)?;
    finder.shrinks = true;
    let fates = finder.fates(tests, search.seed, search.time)?;
    Ok(finder.report(&fates))
}

/// None if the file cannot be scored, which is then said.
fn load(setup: &Setup, test: &TestFiles, runs_programs: bool) -> Result<Option<TestFile>> {
    let name = &test.input.name;
    let loaded = setup.load_input(&test.input)?;
    let problem = loaded.problem;
    let cases = file::read(&*problem, Input::from_text(&loaded.text))?;
    let has_catalogue = problem.mutants().is_some();
    let judge_side = problem.largest().map_or(0, |size| size.longer_side());
    if has_catalogue && cases.iter().any(|case| case.size().longer_side() > judge_side) {
        setup
            .observer
            .warn(&format!("{name}: not scored, since it is larger than the judge's limits"));
        return Ok(None);
    }
    let is_valid = setup.jury(&problem)?.is_valid(&cases, StopToken::INTERRUPT)?;
    if !is_valid && (runs_programs || !has_catalogue) {
        setup.observer.warn(&format!(
            "{name}: it is not valid, so it rejects no program and reaches no limit; see `validate`"
        ));
    }
    Ok(Some(TestFile { test: test.clone(), problem, cases, is_valid }))
}

/// Those that have a right answer. The others are reported.
fn ready_tests<'a>(bank: &'a TestBank) -> Result<Vec<&'a ReadyTest>> {
    let stage = Stage::of_steps(bank.setup.observer, "checking the answers", bank.tests.len());
    let mut ready = Vec::new();
    let prepare = |index: usize| bank.get(index).inspect(|_| stage.step());
    for prepared in ordered::map(0..bank.tests.len(), prepare)? {
        match prepared {
            Prepared::Ready(test) => ready.push(&**test),
            Prepared::Refused(row) => {
                let why = row.reason.as_deref().unwrap_or_default();
                bank.setup.observer.error(&anyhow!("JE: {}: {why}", row.name));
            }
        }
    }
    Ok(ready)
}

fn audited(boundaries: Vec<Boundary>) -> Vec<AuditedLimit> {
    let limit = |boundary: Boundary| AuditedLimit {
        name: boundary.name.into_owned(),
        reached: boundary.value,
        limit: boundary.limit,
    };
    boundaries.into_iter().map(limit).collect()
}

/// For a problem with no catalogue. Each kind of answer counts as a limit.
fn score_limits(
    setup: &Setup,
    problem: &dyn Problem,
    files: &[&TestFile],
    ready: &[&ReadyTest],
    kinds: &[KnownKind],
) -> Result<AuditedPuzzle> {
    let mut boundaries = problem.extremes().map_or(Vec::new(), |extremes| {
        let valid = files.iter().filter(|file| file.is_valid);
        valid
            .map(|file| extremes.boundaries(&file.cases))
            .fold(extremes.boundaries(&[]), Boundary::highest)
    });
    let mut of_kinds: Vec<Boundary> =
        kinds.iter().map(|known| Boundary::whether(known.name.clone(), false)).collect();
    for answer in ready.iter().flat_map(|test| &test.expected) {
        for (boundary, is_present) in
            of_kinds.iter_mut().zip(survey::kinds_in(&answer.load()?, kinds))
        {
            boundary.value |= usize::from(is_present);
        }
    }
    boundaries.extend(of_kinds);
    let mut remedy = Arguments::default();
    remedy.word("suite");
    let replay = setup.replay(problem, None);
    remedy.named("--puzzle", replay.puzzle);
    remedy.extend(replay.options);
    remedy.option("--out", Some(format!("{}-suite", safe_name(problem.name()))));
    Ok(AuditedPuzzle {
        puzzle: problem.name().to_owned(),
        files: files.len(),
        cases: files.iter().map(|file| file.cases.len()).sum(),
        solvable_unknown: true,
        remedy: (!boundaries.iter().all(Boundary::is_reached)).then(|| remedy.command_line()),
        limits: audited(boundaries),
        ..AuditedPuzzle::default()
    })
}

/// Leaves out those that are not finished when the user interrupts.
fn run_wrong_programs(
    setup: &Setup,
    wrong: &[Submission],
    tests: &[&ReadyTest],
) -> Result<Vec<AuditedProgram>> {
    let stage = Stage::of_steps(setup.observer, "running the wrong programs", wrong.len());
    let built = wrong
        .par_iter()
        .with_max_len(1)
        .map(|wrong| wrong.build(&setup.limits))
        .collect::<Vec<_>>();
    let mut audited = Vec::new();
    for (submission, built) in wrong.iter().zip(built) {
        let name = submission.name.clone();
        stage.say(&name);
        let unrejected = |verdict: Verdict, reason: Option<String>| AuditedProgram {
            name: name.clone(),
            verdict,
            caught_by: None,
            reason,
        };
        let outcome = built.and_then(|built| match built {
            Built::CompileError(said) => Ok(unrejected(Verdict::CompileError, Some(said))),
            Built::Ready(program) => Ok(match first_rejection(&program, tests)? {
                Some((_, row)) => AuditedProgram {
                    caught_by: Some(row.name),
                    ..unrejected(row.verdict, row.reason)
                },
                None => unrejected(Verdict::Accepted, None),
            }),
        });
        audited.extend(unless_cancelled(outcome)?);
        stage.step();
    }
    Ok(audited)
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
