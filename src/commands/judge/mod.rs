//! `judge`: a verdict for each test, on one program, on many, or on the answer files themselves.

mod bank;
mod many;
mod ready;
mod time_limit;

use std::path::PathBuf;

use anyhow::{Result, ensure};

pub(crate) use self::bank::TestBank;
pub(crate) use self::ready::Prepared;
use crate::config::Setup;
use crate::config::submissions::Submission;
use crate::exec::{Built, Exec};
use crate::findings::saved::select_for_judging;
use crate::problem::Verdict;
use crate::report::{Judge, JudgedFile};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::ordered;
use crate::system::spool::Spool;
use crate::testset::{Naming, Package, TestSet, Unclear, package_around};
use crate::text::Name;

/// What is judged. With none of these, the answer files are.
pub(crate) struct Programs {
    pub execs: Vec<Exec>,
    /// Folders, zips and packages.
    pub classes: Vec<PathBuf>,
}

pub(crate) struct Judged {
    pub report: Judge,
    /// A test, or a program that the user named, could not be read.
    pub has_unreadable: bool,
}

pub(crate) fn judge(setup: &mut Setup, paths: &[PathBuf], programs: &Programs) -> Result<Judged> {
    let exec = if let ([exec], []) = (&programs.execs[..], &programs.classes[..]) {
        Some(exec)
    } else {
        None
    };
    let mut set = setup.find_tests(paths, Naming::Short)?;
    let saved = select_for_judging(setup, &mut set.tests, paths, exec)?;
    if saved.is_empty() {
        choose_description_for(setup, &set, paths)?;
    }
    if programs.execs.is_empty() && programs.classes.is_empty() {
        setup.fall_back_to_own_jury(&set.tests)?;
        ensure!(
            set.packages.is_empty() || !setup.fall_back_to_bare(&set.tests)?,
            "there is nothing to judge: name a program, give the package as --submissions to judge its own, or check its answer files with a --reference"
        );
    } else {
        settle_terms(setup, &set, paths)?;
    }
    let package = set.sole_package();
    let mut report =
        Judge { exec: exec.map(Exec::name), unpaired: set.notes.clone(), ..Judge::default() };
    let submissions = gather(setup, programs, package, &mut report.passed_over)?;
    let is_many = exec.is_none() && !submissions.is_empty();
    let spool = if is_many { Spool::new()? } else { Spool::in_memory() };
    let bank = TestBank::new(setup, &set.tests, saved, spool).of_package(package);
    let mut has_unreadable = !set.errors.is_empty();
    match &submissions[..] {
        [] => report.files = judge_answer_files(&bank)?,
        [only] if !is_many => {
            let judged = bank.conclude(only, judge_program(&bank, only)?);
            (report.files, report.score, report.groups) =
                (judged.files, judged.score, judged.groups);
        }
        _ => {
            let outcome = many::judge_all(&bank, &submissions)?;
            has_unreadable |= outcome.has_unusable_named;
            let advice = time_limit::advise(&bank, &submissions, &outcome.programs);
            report.time_limit = unless_cancelled(advice)?.flatten();
            report.programs = Some(outcome.programs);
        }
    }
    Ok(Judged { report, has_unreadable: has_unreadable || bank.has_unreadable() })
}

fn gather(
    setup: &Setup,
    programs: &Programs,
    package: Option<&Package>,
    passed_over: &mut Vec<String>,
) -> Result<Vec<Submission>> {
    let mut all: Vec<Submission> =
        programs.execs.iter().map(|exec| setup.named_submission(exec, package)).collect();
    let is_alone = programs.execs.len() + programs.classes.len() == 1;
    for path in &programs.classes {
        let (found, others) = setup.submissions_at(path, Unclear::OneRow, package)?;
        passed_over.extend(others);
        // Two folders may have files of one name.
        let in_full = |found: Submission| match found.is_named() || is_alone {
            true => found,
            false => Submission {
                name: path.join(&found.name).spelled().replace(std::path::MAIN_SEPARATOR, "/"),
                ..found
            },
        };
        all.extend(found.into_iter().map(in_full));
    }
    Ok(all)
}

/// A package has rules of its own.
fn choose_description_for(setup: &mut Setup, set: &TestSet, paths: &[PathBuf]) -> Result<()> {
    if !set.packages.is_empty() || paths.iter().any(|path| package_around(path).is_some()) {
        return Ok(());
    }
    setup.choose_description_here(&|described| described.fits(&set.tests))
}

/// Decides how programs are judged on `set`, where the user has not said.
pub(super) fn settle_terms(setup: &mut Setup, set: &TestSet, paths: &[PathBuf]) -> Result<()> {
    let has_answer_files = set.tests.iter().any(|test| test.answer.is_some());
    let may_be_bare = setup.has_own_jury() || has_answer_files;
    if may_be_bare && setup.fall_back_to_bare(&set.tests)? && has_answer_files {
        let note = "no test is a built-in puzzle, so outputs are judged by the answer files";
        setup.observer.note(note);
    }
    setup.adopt_package(set, paths)?;
    time_limit::infer(setup, set)
}

fn judge_answer_files(bank: &TestBank) -> Result<Vec<JudgedFile>> {
    for_each_test(bank, &|index| {
        let test = &bank.tests[index];
        match bank.load(test) {
            Ok(loaded) => ready::judge_answer_file(bank.setup, test, loaded),
            Err(row) => Ok(*row),
        }
    })
}

fn judge_program(bank: &TestBank, submission: &Submission) -> Result<Vec<JudgedFile>> {
    let built = match submission.unfit {
        Some(_) => submission.build(&bank.setup.limits)?,
        None => bank.setup.build(&submission.exec)?,
    };
    let program = match built {
        Built::Ready(program) => *program,
        Built::CompileError(rejection) => return Ok(bank.unrun(&rejection)),
    };
    let (could_be_sanitized, subject) = (program.could_be_sanitized(), program.into());
    let files = for_each_test(bank, &|index| match bank.prepare(index)? {
        Prepared::Ready(test) => test.judge(&subject, &|| true),
        Prepared::Refused(row) => Ok(*row),
    })?;
    let has_crashed = files.iter().any(|file| file.verdict == Verdict::RuntimeError);
    if has_crashed && could_be_sanitized {
        bank.setup.observer.note("--sanitize may show the line on which the program goes wrong");
    }
    Ok(files)
}

/// The rows of the tests that are finished when the user interrupts, or else of all.
fn for_each_test(
    bank: &TestBank,
    judge: &(dyn Fn(usize) -> Result<JudgedFile> + Sync),
) -> Result<Vec<JudgedFile>> {
    interrupt::allow_summing_up();
    let stage = Stage::of_steps(bank.setup.observer, "judge", bank.tests.len());
    let mut rows: Vec<JudgedFile> = Vec::new();
    let work = |index: usize, _: StopToken| {
        let row = (bank.originals[index] == index).then(|| judge(index)).transpose();
        row.inspect(|_| stage.step())
    };
    unless_cancelled(ordered::for_each(0..bank.tests.len(), StopToken::INTERRUPT, work, |row| {
        let index = rows.len();
        rows.push(row.unwrap_or_else(|| bank.repeated(&rows[bank.originals[index]], index)));
        ordered::break_if(false)
    }))?;
    Ok(rows)
}
