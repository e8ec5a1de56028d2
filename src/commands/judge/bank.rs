//! The tests that programs are judged on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow};

use super::ready::{Prepared, ReadyTest, row};
use crate::config::Setup;
use crate::config::inputs::LoadedInput;
use crate::config::submissions::Submission;
use crate::findings::saved::SavedAnswer;
use crate::problem::{JudgeError, Rejection};
use crate::report::{JudgedFile, JudgedProgram};
use crate::system::interrupt::{Cancelled, unless_cancelled};
use crate::system::spool::Spool;
use crate::testset::{Package, TestFiles, originals};

pub(crate) struct TestBank<'a> {
    pub setup: &'a Setup<'a>,
    pub tests: &'a [TestFiles],
    /// This has, for each test, the place of the first that is the same.
    pub(super) originals: Vec<usize>,
    pub(super) package: Option<&'a Package>,
    /// The inputs that are saved failures.
    saved: HashMap<PathBuf, SavedAnswer>,
    /// One is None if preparing it was interrupted.
    prepared: Vec<OnceLock<Result<Option<Prepared>, String>>>,
    spool: Spool,
    has_unreadable: AtomicBool,
}

impl<'a> TestBank<'a> {
    pub fn new(
        setup: &'a Setup,
        tests: &'a [TestFiles],
        saved: HashMap<PathBuf, SavedAnswer>,
        spool: Spool,
    ) -> Self {
        let prepared = tests.iter().map(|_| OnceLock::new()).collect();
        Self {
            setup,
            tests,
            originals: originals(tests),
            package: None,
            saved,
            prepared,
            spool,
            has_unreadable: AtomicBool::new(false),
        }
    }

    pub(super) fn of_package(self, package: Option<&'a Package>) -> Self {
        Self { package, ..self }
    }

    /// Gives the row of the test at `index`, which is the same as that of `original`.
    pub(super) fn repeated(&self, original: &JudgedFile, index: usize) -> JudgedFile {
        let test = &self.tests[index];
        JudgedFile { name: test.input.label.clone(), sample: test.is_sample, ..original.clone() }
    }

    /// Gives a program's rows, with its score and with what its package requires of it.
    pub(super) fn conclude(
        &self,
        submission: &Submission,
        files: Vec<JudgedFile>,
    ) -> JudgedProgram {
        let Submission { exec, name, expected, requirements, .. } = submission;
        let is_whole = files.len() == self.tests.len();
        let mut program =
            JudgedProgram { expected: *expected, ..JudgedProgram::new(&exec.name(), name, files) };
        if let Some(package) = self.package.filter(|_| is_whole) {
            let mut groups =
                package.groups.as_ref().map(|all| all.score(&program.files)).unwrap_or_default();
            if let Some(whole) = groups.pop() {
                program.verdict = whole.verdict;
                program.score = package.is_scored.then_some(whole.score);
            }
            let has_inner = groups.iter().any(|group| group.name.starts_with("secret/"));
            groups.retain(|group| package.is_scored && !(has_inner && group.name == "secret"));
            program.groups = groups;
        }
        program.breaches = requirements.as_ref().map(|all| {
            let unrun = program
                .files
                .iter()
                .find(|file| file.is_unrun && !all.is_empty())
                .map(|file| file.verdict.to_string());
            unrun
                .into_iter()
                .chain(all.iter().filter_map(|each| each.breach(&program, self.tests)))
                .collect()
        });
        program
    }

    pub fn has_unreadable(&self) -> bool {
        self.has_unreadable.load(Relaxed)
    }

    /// The error is the row of an input that cannot be read.
    pub(super) fn load(&self, test: &TestFiles) -> Result<LoadedInput, Box<JudgedFile>> {
        self.setup.load_input(&test.input).map_err(|error| {
            self.has_unreadable.store(true, Relaxed);
            self.setup.observer.error(&error);
            let first_line = format!("{error:#}").lines().next().unwrap_or_default().to_owned();
            Box::new(row(test, Some(JudgeError::new(format!("bad input: {first_line}")).into())))
        })
    }

    /// Prepares a test that is used once.
    pub(super) fn prepare(&self, index: usize) -> Result<Prepared> {
        let test = &self.tests[index];
        let saved = test.input.source.path().and_then(|path| self.saved.get(path));
        match self.load(test) {
            Ok(loaded) => {
                let mut prepared =
                    ReadyTest::prepare(self.setup, test, loaded, saved, &self.spool)?;
                if let Prepared::Ready(test) = &mut prepared {
                    test.wants_feedback = self.package.is_some_and(Package::wants_feedback);
                }
                Ok(prepared)
            }
            Err(row) => Ok(Prepared::Refused(row)),
        }
    }

    /// Prepares a test that is used again and again, and keeps it.
    pub fn get(&self, index: usize) -> Result<&Prepared> {
        let prepare =
            || unless_cancelled(self.prepare(index)).map_err(|error| format!("{error:#}"));
        match self.prepared[index].get_or_init(prepare) {
            Ok(Some(prepared)) => Ok(prepared),
            Ok(None) => Err(Cancelled.into()),
            Err(why) => Err(anyhow!("{why}")),
        }
    }

    /// Gives the rows of a program that never runs. The first says why.
    pub(super) fn unrun(&self, why: &Rejection) -> Vec<JudgedFile> {
        let mut reason = Some(why.reason.clone());
        self.tests
            .iter()
            .map(|test| JudgedFile {
                is_unrun: true,
                reason: reason.take(),
                ..row(test, Some(why.clone()))
            })
            .collect()
    }
}
