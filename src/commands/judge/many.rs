//! Judges many programs on the same tests.
//!
//! Builds and runs share one queue, so no core waits for the last compiler. The runs go program by
//! program, so only a few programs have processes and folders at any time.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::system::ordered;
use anyhow::Result;

use super::{Prepared, TestBank};
use crate::config::submissions::Submission;
use crate::exec::Built;
use crate::jury::Subject;
use crate::problem::{JudgeError, Rejection};
use crate::report::{JudgedFile, JudgedProgram};
use crate::system::interrupt::{self, Cancelled, unless_cancelled};
use crate::system::observer::Stage;

/// So many failures of each program keep their input, output and stderr.
const DETAILED_FAILURES: usize = 3;

pub(super) struct ClassResults {
    /// After an interruption, only those that had run on every test.
    pub programs: Vec<JudgedProgram>,
    /// A program that the user named could not be handed to a compiler.
    pub has_unusable_named: bool,
}

#[derive(Clone, Copy)]
enum Task {
    BuildTool(usize),
    Build(usize),
    Prepare(usize),
    Run { program: usize, test: usize },
}

/// One program and its results so far.
struct Judging<'a> {
    submission: &'a Submission,
    /// False if it could not be handed to a compiler.
    is_usable: OnceLock<bool>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// None once it has no more tests to run.
    program: Option<Subject>,
    rows: BTreeMap<usize, JudgedFile>,
}

pub(super) fn judge_all(bank: &TestBank, submissions: &[Submission]) -> Result<ClassResults> {
    let programs: Vec<Judging> = submissions.iter().map(Judging::new).collect();
    let tools = bank.setup.judging_tools();
    let tests = bank.tests.len();
    let mut before_runs: Vec<Task> = (0..tools.len()).map(Task::BuildTool).collect();
    before_runs.extend((0..programs.len()).map(Task::Build));
    before_runs.extend((0..tests).filter(|&test| bank.originals[test] == test).map(Task::Prepare));
    let task = |index: usize| match index.checked_sub(before_runs.len()) {
        None => before_runs[index],
        Some(run) => Task::Run { program: run / tests, test: run % tests },
    };
    let count = before_runs.len() + programs.len() * tests;

    interrupt::allow_summing_up();
    let stage = Stage::of_steps(bank.setup.observer, "judge", count);
    let work = |index: usize| {
        let done = match task(index) {
            Task::BuildTool(tool) => tools[tool].program().map(drop),
            Task::Build(program) => {
                stage.say(&format!("building {}", submissions[program].name));
                programs[program].build(bank);
                Ok(())
            }
            Task::Prepare(test) => bank.get(test).map(drop),
            Task::Run { program, test } => {
                stage.say(&submissions[program].name);
                programs[program].run(bank, test)
            }
        };
        done.inspect(|()| stage.step())
    };
    unless_cancelled(ordered::map(0..count, work))?;
    let is_unusable = |judging: &Judging| judging.is_usable.get() == Some(&false);
    Ok(ClassResults {
        has_unusable_named: programs
            .iter()
            .any(|each| is_unusable(each) && each.submission.is_named()),
        programs: programs.into_iter().filter_map(|judging| judging.finish(bank)).collect(),
    })
}

impl<'a> Judging<'a> {
    fn new(submission: &'a Submission) -> Self {
        Self { submission, is_usable: OnceLock::new(), progress: Mutex::default() }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the build if another thread is at it.
    fn build(&self, bank: &TestBank) {
        let give_up = |why: Rejection| {
            self.progress().rows = bank.unrun(&why).into_iter().enumerate().collect();
        };
        self.is_usable.get_or_init(|| {
            match self.submission.build(&bank.setup.limits) {
                _ if interrupt::requested() => {}
                Ok(Built::Ready(program)) => {
                    program.note().inspect(|note| bank.setup.observer.note(note));
                    self.progress().program = Some((*program).into());
                }
                Ok(Built::CompileError(rejection)) => give_up(rejection),
                Err(error) => {
                    give_up(JudgeError::new(format!("{error:#}")).into());
                    return false;
                }
            }
            true
        });
    }

    fn run(&self, bank: &TestBank, index: usize) -> Result<()> {
        if bank.originals[index] != index {
            return Ok(());
        }
        self.build(bank);
        let Some(program) = self.progress().program.clone() else { return Ok(()) };
        let is_early_failure = || {
            let progress = self.progress();
            let mut earlier = progress.rows.range(..index).filter(|(_, row)| !row.is_passed());
            earlier.nth(DETAILED_FAILURES - 1).is_none()
        };
        let row = match bank.get(index)? {
            Prepared::Refused(row) => JudgedFile::clone(row),
            Prepared::Ready(test) => match test.judge(&program, &is_early_failure) {
                Ok(row) => row,
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) => {
                    test.passed.clone().rejected(JudgeError::new(format!("{error:#}")).into())
                }
            },
        };
        let mut progress = self.progress();
        for same in (index..bank.tests.len()).filter(|&later| bank.originals[later] == index) {
            progress.add(same, bank.repeated(&row, same));
        }
        if progress.rows.len() == bank.tests.len() {
            progress.program = None;
        }
        Ok(())
    }

    fn finish(self, bank: &TestBank) -> Option<JudgedProgram> {
        let files: Vec<JudgedFile> =
            std::mem::take(&mut self.progress().rows).into_values().collect();
        (files.len() == bank.tests.len()).then(|| bank.conclude(self.submission, files))
    }
}

impl Progress {
    /// Which failures keep their details depends on the order of the tests, and not of the runs.
    fn add(&mut self, index: usize, row: JudgedFile) {
        let is_passed = row.is_passed();
        self.rows.insert(index, row);
        if is_passed {
            return;
        }
        for row in self.rows.values_mut().filter(|row| !row.is_passed()).skip(DETAILED_FAILURES) {
            row.leaks_state = false;
            row.stderr = String::new();
        }
        let with_evidence = self.rows.values_mut().filter(|row| row.evidence.is_some());
        for row in with_evidence.skip(DETAILED_FAILURES) {
            row.evidence = None;
        }
    }
}
